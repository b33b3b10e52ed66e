//! The cases that an editor's plug-in saved for one source file, read where they lie.
//!
//! cph, competitest and cargo-compete each keep all of a source's cases inside one file, so those
//! are copied out to a temporary folder. CP Editor, and competitest by default, keep plain files
//! beside the source.

mod cargo_compete;
mod competitest;
mod cph;
mod saved;

use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::walk;
use judge_model::Case;

pub use self::saved::EditorCases;
use self::saved::plain_case;

/// For `STEM_1.in` or `STEM_input1.txt`, gives STEM and the names that its answer may have.
pub fn owner_and_answers(input: &str) -> Option<(&str, Vec<String>)> {
    let (stem, rest) = input.rsplit_once('_')?;
    let is_number = |text: &&str| text.parse::<u32>().is_ok();
    if let Some(number) = rest.strip_suffix(".in").filter(is_number) {
        return Some((stem, ["ans", "out"].map(|end| format!("{stem}_{number}.{end}")).into()));
    }
    let number = rest.strip_prefix("input")?.strip_suffix(".txt").filter(is_number)?;
    Some((stem, vec![format!("{stem}_output{number}.txt")]))
}

fn cases_beside(folder: &Path, stem: &str) -> Vec<Case> {
    let case = |path: PathBuf| {
        let (_, answers) = owner_and_answers(path.file_name()?.to_str()?)
            .filter(|(owner, _)| *owner == stem && path.is_file())?;
        let answer = answers.iter().map(|name| folder.join(name)).find(|path| path.is_file());
        Some(plain_case(path.file_stem()?.to_str()?, path.clone(), answer))
    };
    walk::entries(folder).into_iter().filter_map(case).collect()
}

impl EditorCases {
    /// `source` is an absolute path.
    pub fn of(source: &Path) -> Result<Self> {
        let mut saved = Self::default();
        if let Some((folder, stem)) =
            source.parent().zip(source.file_stem().and_then(|stem| stem.to_str()))
        {
            saved.plain = cases_beside(folder, stem);
            cph::read(source, &mut saved)?;
            competitest::read(&folder.join(format!("{stem}.testcases")), &mut saved)?;
            cargo_compete::read(folder, stem, &mut saved)?;
        }
        Ok(saved)
    }
}
