//! `new --language`: a small, whole problem for a setter to change into their own.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::settings::project::{Project, create_file};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum ScaffoldLanguage {
    #[value(alias = "c++")]
    Cpp,
    #[value(alias = "py")]
    Python,
}

/// Pairs the places of a language's programs in a problem with their texts.
macro_rules! programs {
    ($language:literal, $end:literal, $($folder:literal / $name:literal),*) => {
        [$((
            concat!($folder, "/", $name, $end),
            include_str!(concat!("../../../templates/problem/", $language, "/", $name, $end)),
        )),*]
    };
    ($language:literal, $end:literal) => {
        programs!(
            $language, $end,
            "tools" / "generator", "tools" / "validator", "tools" / "checker",
            "submissions/accepted" / "sorting",
            "submissions/time_limit_exceeded" / "every_pair",
            "submissions/wrong_answer" / "neighbours"
        )
    };
}

const COMMON: [(&str, &str); 8] = [
    ("statement.md", include_str!("../../../templates/problem/statement.md")),
    ("plan.toml", include_str!("../../../templates/problem/plan.toml")),
    ("sample/1.in", "4\n10 3 20 12\n"),
    ("sample/1.ans", "1 4\n"),
    ("tools/invalid_input/one-number.in", "1\n5\n"),
    ("tools/invalid_input/sorted/falling.in", "2\n2 1\n"),
    ("tools/invalid_output/same-place.out", "1 1\n"),
    ("tools/valid_output/other-order.out", "4 1\n"),
];

/// Makes the problem `name`, and gives the files that it made.
pub fn create(project: &Project, name: &str, language: ScaffoldLanguage) -> Result<Vec<PathBuf>> {
    let folder = project.case_folder(name);
    ensure!(folder.symlink_metadata().is_err(), "{} exists, and was kept", folder.display());
    let mut made = project.add_problem(name)?;
    let programs = match language {
        ScaffoldLanguage::Cpp => programs!("cpp", ".cpp"),
        ScaffoldLanguage::Python => programs!("python", ".py"),
    };
    for (place, text) in COMMON.into_iter().chain(programs) {
        create_file(&folder.join(place), text.as_bytes())?;
        made.push(folder.join(place));
    }
    project.add_settings(name, vec![("time", "1s".into()), ("memory", "256MiB".into())])?;
    Ok(made)
}
