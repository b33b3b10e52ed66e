//! `judge compare`.

mod grid;

use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use judge_base::{Exit, lock};
use judge_engine::{Event, GradingPlan, PreparedProblem, StopPolicy, Submission};
use judge_formats::store::is_same_program;
use judge_model::{Program, ReportKind};
use judge_review::compare::compare;

use self::grid::Grid;
use crate::cli::flags::{CaseFlags, CommonFlags, ProgramFlags};
use crate::cli::outputs::ReportFlags;
use crate::cli::session;
use crate::cli::watch::{self, WatchState};
use crate::report::{self, console, events, progress};
use crate::targets::ProblemNeeds;

#[derive(clap::Args)]
pub struct CompareArgs {
    /// The problem, and the programs to compare with its solver [default: this folder, and all in submissions/]
    #[arg(value_name = "TARGET|SUB")]
    words: Vec<PathBuf>,
    #[command(flatten)]
    programs: ProgramFlags,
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
    let solver = prepared.problem.jury.solver.as_ref();
    let mut programs = Vec::from_iter(solver);
    for program in chosen {
        // Naming the solver first does not add it again.
        let is_solver = solver.is_some_and(|solver| is_same_program(solver, program));
        if !(is_solver && programs.len() == 1) {
            programs.push(program);
        }
    }
    programs.into_iter().map(|program| Submission::new(prepared, program.clone())).collect()
}

pub fn run(args: &CompareArgs) -> Result<Exit> {
    args.outputs.reserve()?;
    watch::repeat(args.cases.watch, |watching| once(args, watching))
}

fn once(args: &CompareArgs, watching: &mut WatchState) -> Result<Exit> {
    let words = args.common.typed_words(args.words.clone(), &args.programs);
    watching.watch_arguments(words.paths(), &args.outputs);
    let loader = args.common.loader()?;
    let (problem, chosen) = loader.resolve_one_problem(&words, ProblemNeeds::Cases)?;
    session::note_nested_submissions(&chosen);
    let mut problems = vec![problem];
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
        for reason in skipped {
            console::note(format!("skipped {reason}"));
        }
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
    for (at, graded) in results.iter().enumerate() {
        grid.set_all(at, graded);
    }
    console::say(format!("{}\n{}", grid.draw(), grid.legend()));
    console::say(report::compare::standings(&results, &standings, args.repeat.is_some()));
    let mut report = judge_engine::report(&judge, "compare", &problems, results);
    report.kind = ReportKind::Comparison(standings);
    args.outputs.save(&mut report)?;
    Ok(report.exit())
}
