//! `judge run`.

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{Cases, Common};
use super::outputs::Outputs;
use super::session;
use super::watch::{self, WatchState};
use crate::judging::{self, Event, GradingPlan, StopPolicy, Submission};
use crate::load;
use crate::model::Exit;
use crate::report::terminal::{self, Columns};
use crate::report::{console, progress};

#[derive(clap::Args)]
pub struct RunArgs {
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

pub fn run(args: &RunArgs) -> Result<Exit> {
    args.outputs.reserve()?;
    watch::repeat(args.cases.watch, |watching| once(args, watching))
}

fn once(args: &RunArgs, watching: &mut WatchState) -> Result<Exit> {
    watching.watch_arguments(args.targets.iter().chain(&args.submissions), &args.outputs);
    let mut loader = args.common.loader()?;
    let (sources, targets): (Vec<_>, Vec<_>) =
        args.targets.iter().cloned().partition(|target| load::is_program(target));
    let programs = args.common.submissions(
        &loader,
        &[sources, args.submissions.clone()].concat(),
        &args.cmd,
    )?;
    let mut problems = loader.load(&targets, !programs.is_empty())?;
    watching.depends_on(&loader, &problems, &programs);
    session::choose_cases(&mut problems, &args.cases.globs)?;
    if programs.is_empty() {
        problems.iter().try_for_each(|problem| session::solver(problem).map(drop))?;
    }
    let (judge, problems) =
        session::start(args.common.settings(&loader)?, problems, &session::paths_of(&programs))?;
    watching.follow_includes(&judge);

    let mut submissions = Vec::new();
    for prepared in &problems {
        let chosen =
            if programs.is_empty() { prepared.problem.jury.solver.as_slice() } else { &programs };
        submissions.extend(chosen.iter().map(|program| Submission::new(prepared, program.clone())));
    }
    let columns = Columns::fitting(submissions.iter().map(|submission| {
        (submission.prepared.problem.meta.name.as_str(), submission.program.label.as_str())
    }));
    let first = watching.last_failures(&submissions);
    let plan = GradingPlan {
        first: &first,
        stop: if args.fail_fast { StopPolicy::Everything } else { StopPolicy::Nothing },
        ..GradingPlan::default()
    };
    let results = judging::grade(&judge, &submissions, plan, &|event| match event {
        Event::Graded(graded) => console::say(terminal::result(graded, columns)),
        other => {
            watch::follow(&other, &submissions, &first);
            progress::follow(&other);
        }
    });
    watching.remember(&results);
    progress::clear();
    let gap = if results.last().and_then(terminal::explanation).is_some() { "" } else { "\n" };
    console::say(format!("{gap}{}", terminal::summary(&results)));

    let report = judging::report(&judge, "run", &problems, results);
    args.outputs.save(&report)?;
    Ok(report.exit())
}
