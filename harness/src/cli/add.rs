//! `judge add`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::flags::Common;
use super::session;
use crate::model::Exit;
use crate::process::Existing;
use crate::report;
use crate::workflows::add::{AddRequest, PendingCases};

#[derive(clap::Args)]
pub struct AddArgs {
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

pub fn run(args: &AddArgs) -> Result<Exit> {
    let mut loader = args.common.loader()?;
    let mut problem = session::one_problem(&mut loader, &args.target)?;
    let request = AddRequest {
        name: args.name.as_deref(),
        input: &args.input,
        answer: args.answer.as_deref(),
        existing: if args.force { Existing::Replace } else { Existing::Keep },
    };
    let cases = PendingCases::read(&request, &problem)?;
    let reference = match &args.submission {
        _ if !cases.lack_answers() => None,
        Some(path) => Some(args.common.submission(&loader, path)?),
        None => Some(
            session::solver(&problem)
                .context("there is no --answer, and nothing to record one with")?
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
