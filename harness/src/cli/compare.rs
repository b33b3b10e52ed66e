//! `judge compare`.

use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use judge_base::{Exit, lock};
use judge_engine::{Event, GradingPlan, PreparedProblem, StopPolicy, Submission};
use judge_formats::store::is_same_program;
use judge_model::{Program, ReportKind};
use judge_review::compare::compare;

use super::flags::{CaseFlags, CommonFlags};
use super::outputs::ReportFlags;
use super::session;
use super::watch::{self, WatchState};
use crate::report::grid::Grid;
use crate::report::{self, console, events, progress};

#[derive(clap::Args)]
pub struct CompareArgs {
    /// A problem's name, a folder of cases, a package or a zip [default: this folder]
    target: Option<PathBuf>,
    /// The programs to compare with the problem's solver [default: all in submissions/]
    #[arg(value_name = "SUB")]
    listed: Vec<PathBuf>,
    /// A program to compare, the same as a SUB above
    #[arg(short, long = "submission", value_name = "SUB")]
    submissions: Vec<PathBuf>,
    /// Compare this shell command as a program
    #[arg(long, value_name = "LINE")]
    cmd: Vec<String>,
    /// Time the programs that pass in N more rounds, and give their speed ratios
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..))]
    repeat: Option<u16>,
    /// Stop each submission at its first failure
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    cases: CaseFlags,
    #[command(flatten)]
    common: CommonFlags,
    #[command(flatten)]
    outputs: ReportFlags,
}

/// The solver, and then the chosen programs.
fn with_solver<'a>(prepared: &'a PreparedProblem, chosen: &[Program]) -> Vec<Submission<'a>> {
    let mut submissions = Vec::<Submission>::new();
    for program in prepared.problem.jury.solver.iter().chain(chosen) {
        // Naming the solver does not add it again.
        if !(submissions.len() == 1
            && prepared
                .problem
                .jury
                .solver
                .as_ref()
                .is_some_and(|solver| is_same_program(solver, program)))
        {
            submissions.push(Submission::new(prepared, program.clone()));
        }
    }
    submissions
}

pub fn run(args: &CompareArgs) -> Result<Exit> {
    args.outputs.reserve()?;
    watch::repeat(args.cases.watch, |watching| once(args, watching))
}

fn once(args: &CompareArgs, watching: &mut WatchState) -> Result<Exit> {
    watching.watch_arguments(
        args.target.iter().chain(&args.listed).chain(&args.submissions),
        &args.outputs,
    );
    let mut loader = args.common.loader()?;
    let (first, target): (Vec<_>, Vec<_>) =
        args.target.iter().cloned().partition(|path| crate::load::is_program(path));
    let paths = [first, args.listed.clone(), args.submissions.clone()].concat();
    let chosen = args.common.submissions(&loader, &paths, &args.cmd)?;
    let source = paths.first().filter(|_| target.is_empty());
    let mut problems = match source.map(|source| loader.problem_of(source)).transpose()?.flatten() {
        Some(problem) => vec![problem],
        None => {
            vec![session::one_problem(&mut loader, target.first().map_or(".".as_ref(), |at| at))?]
        }
    };
    watching.depends_on(
        &loader,
        &problems,
        &[&chosen[..], &session::jury_programs(&problems)].concat(),
    );
    session::choose_cases(&mut problems, &args.cases.globs)?;

    let (judge, problems) =
        session::start(args.common.settings(&loader)?, problems, &session::paths_of(&chosen))?;
    watching.follow_includes(&judge);
    let prepared = &problems[0];
    let submissions = if chosen.is_empty() {
        let mut skipped = prepared.problem.left_out.clone();
        let filed = judge_engine::runnable_here(
            &judge,
            Submission::all_of_jury(prepared),
            &mut skipped,
            &|event| events::follow(&event),
        );
        skipped.iter().for_each(|reason| console::note(format!("skipped {reason}")));
        filed
    } else {
        with_solver(prepared, &chosen)
    };
    ensure!(
        !submissions.is_empty(),
        "{} has no submissions; name some after it",
        prepared.problem.meta.name
    );

    let labels: Vec<_> =
        submissions.iter().map(|submission| submission.program.label.as_str()).collect();
    let grid = Mutex::new(Grid::new(
        &labels,
        &prepared.problem.tests.cases,
        console::width().unwrap_or(80),
    ));
    args.outputs.save_if_interrupted(&judge_engine::report(
        &judge,
        "compare",
        &problems,
        Vec::new(),
    ));
    let first = watching.last_failures(&submissions);
    let plan = GradingPlan {
        first: &first,
        stop: if args.fail_fast { StopPolicy::Submission } else { StopPolicy::Nothing },
        ..GradingPlan::default()
    };
    let (results, standings) =
        compare(&judge, &submissions, plan, args.repeat.map(usize::from), &|event| {
            watch::follow(&event, &submissions, &first);
            events::follow(&event);
            if let Event::Case { submission, case, result } = event {
                lock(&grid).set(submission, case, result);
            }
            progress::picture(|| lock(&grid).draw());
        })?;
    watching.remember(&results);
    progress::clear();

    let mut grid = lock(&grid);
    results.iter().enumerate().for_each(|(at, graded)| grid.set_all(at, graded));
    console::say(format!("{}\n{}", grid.draw(), grid.legend()));
    console::say(report::compare::standings(&results, &standings, args.repeat.is_some()));
    let mut report = judge_engine::report(&judge, "compare", &problems, results);
    report.kind = ReportKind::Comparison(standings);
    args.outputs.save(&mut report)?;
    Ok(report.exit())
}
