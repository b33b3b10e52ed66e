//! `judge run`.

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{Cases, Common};
use super::outputs::Outputs;
use super::session;
use super::watch::{self, Round};
use crate::judging::{self, Event, GradingPlan, StopPolicy, Submission};
use crate::load;
use crate::model::Exit;
use crate::report::terminal::{self, Columns};
use crate::report::{console, progress};

#[derive(clap::Args)]
pub struct Args {
    /// A problem's name, a folder of cases, a package or a zip; or a source file, as with -s
    /// [default: the problems of judge.toml, or this folder]
    #[arg(value_name = "TARGET")]
    targets: Vec<PathBuf>,
    /// Grade this instead of the solver: a source file, a folder, a crate or an executable
    #[arg(short, long = "submission", value_name = "SUB")]
    submissions: Vec<PathBuf>,
    /// Grade a command line instead of the solver
    #[arg(long, value_name = "LINE")]
    cmd: Vec<String>,

    /// Stop at the first failure
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    cases: Cases,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    outputs: Outputs,
}

pub fn run(args: &Args) -> Result<Exit> {
    args.outputs.reserve()?;
    watch::repeat(args.cases.watch, |round| once(args, round))
}

fn once(args: &Args, round: &mut Round) -> Result<Exit> {
    round.names(args.targets.iter().chain(&args.submissions), &args.outputs);
    let mut loader = args.common.loader()?;
    let (sources, targets): (Vec<_>, Vec<_>) =
        args.targets.iter().cloned().partition(|target| load::is_program(target));
    let programs = args.common.submissions(
        &loader,
        &[sources, args.submissions.clone()].concat(),
        &args.cmd,
    )?;
    let mut problems = loader.load(&targets, !programs.is_empty())?;
    round.depends_on(&loader, &problems, &programs);
    session::choose_cases(&mut problems, &args.cases.globs)?;
    if programs.is_empty() {
        problems.iter().try_for_each(|problem| session::solver(problem).map(drop))?;
    }
    let (judge, problems) =
        session::start(args.common.settings(&loader)?, problems, &session::paths_of(&programs))?;
    round.follow_includes(&judge);

    let mut entries = Vec::new();
    for prepared in &problems {
        let chosen =
            if programs.is_empty() { prepared.problem.jury.solver.as_slice() } else { &programs };
        entries.extend(chosen.iter().map(|program| Submission::new(prepared, program.clone())));
    }
    let columns =
        Columns::fitting(entries.iter().map(|entry| {
            (entry.prepared.problem.meta.name.as_str(), entry.program.label.as_str())
        }));
    let first = round.failed_last(&entries);
    let plan = GradingPlan {
        first: &first,
        stop: if args.fail_fast { StopPolicy::Everything } else { StopPolicy::Nothing },
        ..GradingPlan::default()
    };
    let results = judging::grade(&judge, &entries, plan, &|event| match event {
        Event::Graded(graded) => console::say(terminal::result(graded, columns)),
        other => {
            watch::follow(&other, &entries, &first);
            progress::follow(&other);
        }
    });
    round.remember(&results);
    progress::clear();
    let gap = if results.last().and_then(terminal::explanation).is_some() { "" } else { "\n" };
    console::say(format!("{gap}{}", terminal::summary(&results)));

    let report = judging::report(&judge, "run", &problems, results);
    args.outputs.save(&report)?;
    Ok(report.exit())
}
