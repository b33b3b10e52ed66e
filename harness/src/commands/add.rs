//! `judge add`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use judge_base::{Existing, Exit, TempDir, text};
use judge_review::add::{AddEvent, AddRequest, PendingCases};

use crate::cli::flags::{CommonFlags, ProgramFlags};
use crate::cli::{paste, session};
use crate::report::{console, progress, style};
use crate::settings::project::Project;
use crate::targets::{Loader, ProblemNeeds, TypedWords, solver};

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
    #[arg(value_name = "SUB")]
    program: Option<PathBuf>,
    /// Take this as the SUB, even where it could be a NAME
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
    let (input_file, answer_file) = (folder.join("input"), folder.join("answer"));
    fs::write(&input_file, input)?;
    if answer.trim_ascii().is_empty() {
        return Ok((input_file, None));
    }
    fs::write(&answer_file, answer)?;
    Ok((input_file, Some(answer_file)))
}

/// The case's name, and the words that name the problem and the program. In `add p a.py`, a source
/// stands where the name would.
fn name_and_words<'a>(args: &'a AddArgs, loader: &Loader) -> (Option<&'a str>, TypedWords) {
    let (mut name, mut bare) = (args.name.as_deref(), vec![args.target.clone()]);
    bare.extend(args.program.clone());
    if args.program.is_none()
        && let Some(word) = name
        && loader.source_at(word.as_ref()).is_some()
    {
        bare.push(word.into());
        name = None;
    }
    let flagged =
        ProgramFlags { submissions: Vec::from_iter(args.submission.clone()), commands: Vec::new() };
    (name, args.common.typed_words(bare, &flagged))
}

fn follow(event: AddEvent) {
    match event {
        AddEvent::Checking => progress::stage("checking"),
        AddEvent::Warning(message) => console::note(message),
        AddEvent::Added { input, answered_by } => {
            progress::clear();
            let advice = answered_by.map(|program| {
                let label = text::inline(&program.label);
                format!("; its answer is recorded from {label}, so check it")
            });
            console::say(format!("added {}{}", style::path(input), advice.unwrap_or_default()));
        }
    }
}

pub fn run(args: &AddArgs) -> Result<Exit> {
    let (mut loader, scratch) = (args.common.loader()?, TempDir::new()?);
    let (name, words) = name_and_words(args, &loader);
    let (input, answer) = match &args.input {
        Some(input) => (input.clone(), args.answer.clone()),
        None => {
            let missing = loader.missing_problem(&words)?;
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
    let (mut problem, named) = loader.resolve_one_program(&words, ProblemNeeds::Tools)?;
    let request = AddRequest {
        name,
        input: &input,
        answer: answer.as_deref(),
        existing: if args.force { Existing::Replace } else { Existing::Keep },
    };
    let cases = PendingCases::read(&request, &problem)?;
    let mut reference = named;
    if reference.is_none() && cases.lack_answers() {
        let why = if args.input.is_some() {
            "there is no --answer, and nothing to record one with"
        } else {
            "no answer was pasted, and there is nothing to record one with"
        };
        reference = Some(solver(&problem).context(why)?.clone());
    }
    // Adding a case needs neither the problem's other cases nor its derived time limit.
    (problem.tests, problem.timing.derivation) = Default::default();
    problem.notes.clear();
    let (judge, problems) = session::start(args.common.settings(&loader)?, vec![problem], &[])?;
    cases.store(&judge, &problems[0], reference.as_ref(), &follow)?;
    Ok(Exit::AsExpected)
}
