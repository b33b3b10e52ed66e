//! `judge run`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::Exit;
use judge_engine::{Event, GradingPlan, StopPolicy, Submission};

use crate::cli::flags::{CaseFlags, CommonFlags, ProgramFlags};
use crate::cli::outputs::ReportFlags;
use crate::cli::session;
use crate::cli::watch::{self, WatchState};
use crate::report::terminal::{self, Columns};
use crate::report::{console, events, progress};
use crate::targets::{Selection, solver};

#[derive(clap::Args)]
pub struct RunArgs {
    /// The problems, and the programs to run on them. A source alone, like a.cpp, runs on the problem of its name
    /// [default: the problems of judge.toml, or this folder; and each one's solver]
    #[arg(value_name = "TARGET|SUB")]
    words: Vec<PathBuf>,
    #[command(flatten)]
    programs: ProgramFlags,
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
            words: vec![source.strip_prefix(here).unwrap_or(source).to_owned()],
            programs: ProgramFlags::default(),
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
    let words = args.common.typed_words(args.words.clone(), &args.programs);
    watching.watch_arguments(words.paths(), &args.outputs);
    let loader = args.common.loader()?;
    let Selection { mut problems, programs: assigned } = loader.resolve(&words)?;
    let programs: Vec<_> = assigned.iter().map(|(_, program)| program.clone()).collect();
    session::note_nested_submissions(&programs);
    watching.depends_on(&loader, &problems, &programs);
    session::choose_cases(&mut problems, &args.cases.globs)?;
    if programs.is_empty() {
        for problem in &problems {
            solver(problem)?;
        }
    }
    let (judge, problems) =
        session::start(args.common.settings(&loader)?, problems, &session::paths_of(&programs))?;
    watching.follow_includes(&judge);

    let mut submissions = Vec::new();
    for prepared in &problems {
        if programs.is_empty() {
            submissions.push(Submission::new(prepared, solver(&prepared.problem)?.clone()));
        }
        for (problem, program) in &assigned {
            if *problem == prepared.problem.meta.name {
                let mut submission = Submission::new(prepared, program.clone());
                judge_engine::settle_folder(&judge, &mut submission);
                submissions.push(submission);
            }
        }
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
