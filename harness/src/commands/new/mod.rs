//! `judge new`.

mod scaffold;
mod solver_crate;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use judge_base::{Exit, text};

use self::scaffold::ScaffoldLanguage;
use self::solver_crate::solver_crate;
use crate::report::{console, style};
use crate::settings::project::{Project, create_file};
use crate::settings::{ProblemSettings, starter};
use crate::targets::{Loader, namesake};

#[derive(clap::Args)]
pub struct NewArgs {
    /// A name with an extension, like a.cpp, makes a source from your template. One with none makes a Rust crate in solvers/
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// Make a whole example problem in cases/NAME instead, with its programs in this language
    #[arg(long, value_name = "LANGUAGE")]
    language: Option<ScaffoldLanguage>,
}

/// Makes `source` from the template, and its problem unless it has one. Gives what it made.
fn new_source(project: &Project, source: &Path) -> Result<Vec<PathBuf>> {
    let loader = Loader::new(ProblemSettings::default())?;
    let text = starter::text_for(source, &loader.languages)?;
    ensure!(source.symlink_metadata().is_err(), "{} exists, and was kept", source.display());
    let mut made = vec![source.to_owned()];
    if !loader.lists_problem_of(source) {
        made.extend(project.add_problem(&namesake::stem(source))?);
    }
    create_file(source, &text)?;
    Ok(made)
}

pub fn run(NewArgs { names, language }: &NewArgs) -> Result<Exit> {
    let (project, mut next) = (Project::here()?, String::new());
    let show = |made: Vec<PathBuf>| {
        for path in made {
            console::say(format!("made {}", style::path(&path)));
        }
    };
    for name in names {
        let (source, word) = (Path::new(name), text::inline(text::shell_word(name)));
        if let Some(language) = *language {
            ensure!(
                source.extension().is_none(),
                "with --language, {word} must be a problem's name, with no extension"
            );
            show(scaffold::create(&project, name, language)?);
            next = format!("judge verify {word}");
        } else if source.extension().is_some() {
            show(new_source(&project, source)?);
            next = format!("judge add {word} to paste a sample, and judge {word} to run it");
        } else {
            show(solver_crate(&project, name)?);
            next = format!("judge run {word}");
        }
    }
    console::say(format!("\nnext: {next}"));
    Ok(Exit::AsExpected)
}
