//! `judge run`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::Exit;
use judge_engine::{Event, GradingPlan, StopPolicy, Submission};

use super::flags::{CaseFlags, CommonFlags};
use super::outputs::ReportFlags;
use super::session;
use super::watch::{self, WatchState};
use crate::report::terminal::{self, Columns};
use crate::report::{console, events, progress};

#[derive(clap::Args)]
pub struct RunArgs {
    /// A problem's name, a folder of cases, a package or a zip. A source file here counts as -s,
    /// and a.cpp alone runs on the problem called a
    /// [default: the problems of judge.toml, or this folder]
    #[arg(value_name = "TARGET")]
    targets: Vec<PathBuf>,
    /// A program to grade: a source file, a folder, a crate or an executable [default: the problem's solver]
    #[arg(short, long = "submission", value_name = "SUB")]
    submissions: Vec<PathBuf>,
    /// Grade this shell command as a program
    #[arg(long, value_name = "LINE")]
    cmd: Vec<String>,

    /// Stop at the first failure
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    cases: CaseFlags,
    #[command(flatten)]
    common: CommonFlags,
    #[command(flatten)]
    outputs: ReportFlags,
}

impl RunArgs {
    /// The arguments of `judge SOURCE`.
    pub fn of_source(source: &Path, common: CommonFlags) -> Self {
        let here = std::env::current_dir().unwrap_or_default();
        Self {
            targets: vec![source.strip_prefix(here).unwrap_or(source).to_owned()],
            submissions: Vec::new(),
            cmd: Vec::new(),
            fail_fast: false,
            cases: CaseFlags { globs: Vec::new(), watch: false },
            common,
            outputs: ReportFlags::default(),
        }
    }
}

pub fn run(args: &RunArgs) -> Result<Exit> {
    args.outputs.reserve()?;
    watch::repeat(args.cases.watch, |watching| once(args, watching))
}

pub fn once(args: &RunArgs, watching: &mut WatchState) -> Result<Exit> {
    watching.watch_arguments(args.targets.iter().chain(&args.submissions), &args.outputs);
    let mut loader = args.common.loader()?;
    let (sources, targets): (Vec<_>, Vec<_>) =
        args.targets.iter().cloned().partition(|target| crate::load::is_program(target));
    let programs = args.common.submissions(
        &loader,
        &[sources, args.submissions.clone()].concat(),
        &args.cmd,
    )?;
    let (mut problems, assigned) = loader.assign(&targets, &programs)?;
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
        let solver = prepared.problem.jury.solver.iter().filter(|_| programs.is_empty());
        let own = assigned.iter().filter(|(name, _)| *name == prepared.problem.meta.name);
        let chosen = solver.chain(own.map(|(_, program)| program));
        submissions.extend(chosen.map(|program| Submission::new(prepared, program.clone())));
    }
    let columns = Columns::fitting(submissions.iter().map(|submission| {
        (submission.prepared.problem.meta.name.as_str(), submission.program.label.as_str())
    }));
    args.outputs.save_if_interrupted(&judge_engine::report(&judge, "run", &problems, Vec::new()));
    let first = watching.last_failures(&submissions);
    let plan = GradingPlan {
        first: &first,
        stop: if args.fail_fast { StopPolicy::Everything } else { StopPolicy::Nothing },
        ..GradingPlan::default()
    };
    let results = judge_engine::grade(&judge, &submissions, plan, &|event| match event {
        Event::Graded(graded) => console::say(terminal::result(graded, columns)),
        other => {
            watch::follow(&other, &submissions, &first);
            events::follow(&other);
        }
    });
    watching.remember(&results);
    progress::clear();
    let gap = if results.last().and_then(terminal::explanation).is_some() { "" } else { "\n" };
    console::say(format!("{gap}{}", terminal::summary(&results)));

    let mut report = judge_engine::report(&judge, "run", &problems, results);
    if !args.outputs.wanted().is_empty() {
        judge_engine::attach_sources(&judge, &submissions, &mut report.results);
    }
    args.outputs.save(&mut report)?;
    Ok(report.exit())
}
