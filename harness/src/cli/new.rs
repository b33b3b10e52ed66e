//! `judge new`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::load::{Loader, ProblemSettings};
use crate::model::{Exit, text};
use crate::report::{console, style};
use crate::workflows::new;
use crate::workflows::project::Project;

#[derive(clap::Args)]
pub struct NewArgs {
    /// A source to start from your template, like a.cpp; or with no extension, the name of a crate
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
}

pub fn run(NewArgs { names }: &NewArgs) -> Result<Exit> {
    let (project, mut next) = (Project::here()?, String::new());
    let show = |made: Vec<PathBuf>| {
        made.iter().for_each(|path| console::say(format!("made {}", style::path(path))))
    };
    for name in names {
        let (source, word) = (Path::new(name), text::inline(text::shell_word(name)));
        if source.extension().is_some() {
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
