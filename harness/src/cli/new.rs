//! `judge new`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::{Exit, text};

use crate::load::{Loader, ProblemSettings};
use crate::report::{console, style};
use crate::workflows::new;
use crate::workflows::project::Project;
use crate::workflows::project::scaffold::{self, ScaffoldLanguage};

#[derive(clap::Args)]
pub struct NewArgs {
    /// With an extension, like a.cpp: a source from your template. With none: a Rust crate in solvers/
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// Make a whole example problem in cases/NAME instead, with its programs in this language
    #[arg(long, value_name = "LANGUAGE")]
    language: Option<ScaffoldLanguage>,
}

pub fn run(NewArgs { names, language }: &NewArgs) -> Result<Exit> {
    let (project, mut next) = (Project::here()?, String::new());
    let show = |made: Vec<PathBuf>| {
        made.iter().for_each(|path| console::say(format!("made {}", style::path(path))))
    };
    for name in names {
        let (source, word) = (Path::new(name), text::inline(text::shell_word(name)));
        if let Some(language) = *language {
            anyhow::ensure!(
                source.extension().is_none(),
                "with --language, {word} must be a problem's name, with no extension"
            );
            show(scaffold::create(&project, name, language)?);
            next = format!("judge verify {word}");
        } else if source.extension().is_some() {
            show(new::source(&project, source, &Loader::new(ProblemSettings::default())?)?);
            next = format!("judge add {word} to paste a sample, and judge {word} to run it");
        } else {
            show(new::solver_crate(&project, name)?);
            next = format!("judge run {word}");
        }
    }
    console::say(format!("\nnext: {next}"));
    Ok(Exit::AsExpected)
}
