//! `judge add`.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::flags::Common;
use super::session;
use crate::load;
use crate::model::{Exit, Problem, text};
use crate::process::{Existing, TempDir};
use crate::report::{console, progress, style};
use crate::workflows::add::{self, NewCase, Slot};

#[derive(clap::Args)]
pub struct Args {
    /// A problem's name, or a folder of cases
    target: PathBuf,
    /// The case's name, like edge/empty; for a folder, the group's [default: added/N, or the folder's name]
    name: Option<String>,
    /// The input, or a folder of cases; - is standard input
    #[arg(long, value_name = "FILE")]
    input: PathBuf,
    /// The answer; - is standard input [default: the solver's output]
    #[arg(long, value_name = "FILE")]
    answer: Option<PathBuf>,
    /// Record answers with this program instead of the solver
    #[arg(short, long = "submission", value_name = "SUB")]
    submission: Option<PathBuf>,
    /// Replace a case of the same name
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    common: Common,
}

/// `path` if it is a plain file, or else a copy at `spare`: a pipe can be read only once.
fn as_file(path: &Path, spare: PathBuf) -> Result<PathBuf> {
    let read = || -> io::Result<PathBuf> {
        if path == "-" {
            io::copy(&mut io::stdin(), &mut File::create(&spare)?)?;
        } else if File::open(path).and_then(|mut file| {
            Ok(file.metadata()?.is_file()
                || io::copy(&mut file, &mut File::create(&spare)?).map(|_| false)?)
        })? {
            return Ok(path.to_owned());
        }
        Ok(spare.clone())
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn new_cases(args: &Args, problem: &Problem, spare: &Path) -> Result<Vec<NewCase>> {
    if !args.input.is_dir() {
        ensure!(
            args.input != *"-" || args.answer.as_deref() != Some("-".as_ref()),
            "only one of --input and --answer can be standard input"
        );
        return Ok(vec![NewCase {
            name: args.name.clone().unwrap_or_else(|| add::free_name(problem)),
            input: as_file(&args.input, spare.join("input"))?,
            answer: args
                .answer
                .as_ref()
                .map(|path| as_file(path, spare.join("answer")))
                .transpose()?,
        }]);
    }
    ensure!(args.answer.is_none(), "a folder brings its own answers; leave --answer out");
    let real = args.input.canonicalize()?;
    let inside =
        problem.meta.case_folder.as_ref().and_then(|folder| real.strip_prefix(folder).ok());
    let group = args
        .name
        .as_ref()
        .map_or(inside.unwrap_or(real.file_name().unwrap_or_default().as_ref()), Path::new);
    let mut cases = Vec::new();
    for case in load::cases_in(&real)? {
        let input = case.input.path().with_context(|| {
            format!("{} is a recipe, which cannot be moved; copy it by hand", case.name)
        })?;
        let name = group.join(&*case.name).to_string_lossy().into_owned();
        cases.push(NewCase {
            name,
            input: input.to_owned(),
            answer: case.answer.path().map(Path::to_owned),
        });
    }
    ensure!(!cases.is_empty(), "found no inputs in {}", args.input.display());
    if inside == Some(group) {
        // They are in place already, and those with answers keep them.
        cases.retain(|case| case.answer.is_none());
        ensure!(
            !cases.is_empty(),
            "every case in {} is part of {} already",
            args.input.display(),
            problem.meta.name
        );
    }
    Ok(cases)
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut loader = args.common.loader()?;
    let mut problem = session::one_problem(&mut loader, &args.target)?;
    let spare = TempDir::new()?;
    let mut cases = new_cases(args, &problem, spare.path())?;
    let existing = if args.force { Existing::Replace } else { Existing::Keep };
    let slots = cases
        .iter()
        .map(|case| Slot::new(&problem, &case.name, Some(&case.input), existing))
        .collect::<Result<Vec<_>>>()?;

    let recorded: Vec<_> = cases.iter().map(|case| case.answer.is_none()).collect();
    let reference = match &args.submission {
        _ if !recorded.contains(&true) => None,
        Some(path) => Some(args.common.submission(&loader, path)?),
        None => Some(
            session::solver(&problem)
                .context("there is no --answer, and nothing to record one with")?
                .clone(),
        ),
    };
    // The other cases need not be made for this.
    (problem.tests, problem.timing.derivation) = Default::default();
    problem.notes.clear();
    let (judge, problems) = session::start(args.common.settings(&loader)?, vec![problem], &[])?;
    progress::stage("checking");
    add::objections(&judge, &problems[0].problem, &cases)?.into_iter().for_each(console::note);
    if let Some(reference) = &reference {
        add::record_answers(&judge, &problems[0], reference, &mut cases, spare.path())?;
    }
    progress::clear();

    for ((case, slot), recorded) in cases.iter().zip(slots).zip(recorded) {
        slot.fill(&case.input, case.answer.as_ref().context("no answer was recorded")?)?;
        let by = reference.as_ref().filter(|_| recorded).map(|program| {
            format!("; its answer is recorded from {}, so check it", text::inline(&program.label))
        });
        console::say(format!("added {}{}", style::path(&slot.input), by.unwrap_or_default()));
    }
    Ok(Exit::AsExpected)
}
