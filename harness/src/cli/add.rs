//! `judge add`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use judge_base::{Existing, Exit, TempDir};

use super::flags::CommonFlags;
use super::{paste, session};
use crate::load::{Loader, namesake};
use crate::report::{self, console, style};
use crate::workflows::add::{AddRequest, PendingCases};
use crate::workflows::project::Project;

#[derive(clap::Args)]
pub struct AddArgs {
    /// The problem to add to: its name, its folder, or a source such as a.cpp
    target: PathBuf,
    /// The new case's name, like edge/empty, or the new group's if --input is a folder [default: added/N, or the folder's name]
    name: Option<String>,
    /// The input, or a folder of cases; - is standard input [default: you paste it]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// The answer; - is standard input [default: the solver's output]
    #[arg(long, value_name = "FILE", requires = "input")]
    answer: Option<PathBuf>,
    /// The program whose output becomes the answer [default: the problem's solver]
    #[arg(short, long = "submission", value_name = "SUB")]
    submission: Option<PathBuf>,
    /// Replace a case of the same name
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    common: CommonFlags,
}

/// Saves a pasted case in `folder`, and gives its input and, if one was pasted, its answer.
fn pasted_case(folder: &Path) -> Result<(PathBuf, Option<PathBuf>)> {
    let (input, answer) = paste::case()?;
    ensure!(!input.trim_ascii().is_empty(), "no input was pasted, so nothing was added");
    let save = |name, text| std::fs::write(folder.join(name), text).map(|()| folder.join(name));
    let has_answer = !answer.trim_ascii().is_empty();
    Ok((save("input", input)?, has_answer.then(|| save("answer", answer)).transpose()?))
}

/// The name of the problem that must be made before `target` can take a case.
fn missing_problem(loader: &mut Loader, target: &Path) -> Result<Option<String>> {
    let name = target.to_string_lossy().into_owned();
    Ok(match loader.source_named_by(target) {
        Some(source) => loader.problem_of(&source)?.is_none().then(|| namesake::stem(&source)),
        None => (!target.exists() && !loader.problem_names().contains(&name)).then_some(name),
    })
}

pub fn run(args: &AddArgs) -> Result<Exit> {
    let (mut loader, scratch) = (args.common.loader()?, TempDir::new()?);
    let (input, answer) = match &args.input {
        Some(input) => (input.clone(), args.answer.clone()),
        None => {
            let missing = missing_problem(&mut loader, &args.target)?;
            let pasted = pasted_case(scratch.path())?;
            if let Some(name) = missing {
                for path in Project::here()?.add_problem(&name)? {
                    console::say(format!("made {}", style::path(&path)));
                }
                loader = args.common.loader()?;
            }
            pasted
        }
    };
    let mut problem = session::one_problem(&mut loader, &args.target)?;
    let request = AddRequest {
        name: args.name.as_deref(),
        input: &input,
        answer: answer.as_deref(),
        existing: if args.force { Existing::Replace } else { Existing::Keep },
    };
    let cases = PendingCases::read(&request, &problem)?;
    let reference = match &args.submission {
        _ if !cases.lack_answers() => None,
        Some(path) => Some(args.common.submission(&loader, path)?),
        None => Some(
            session::solver(&problem)
                .context(if args.input.is_some() {
                    "there is no --answer, and nothing to record one with"
                } else {
                    "no answer was pasted, and there is nothing to record one with"
                })?
                .clone(),
        ),
    };
    // Adding a case needs neither the problem's other cases nor its derived time limit.
    (problem.tests, problem.timing.derivation) = Default::default();
    problem.notes.clear();
    let (judge, problems) = session::start(args.common.settings(&loader)?, vec![problem], &[])?;
    cases.store(&judge, &problems[0], reference.as_ref(), &report::add::follow)?;
    Ok(Exit::AsExpected)
}
