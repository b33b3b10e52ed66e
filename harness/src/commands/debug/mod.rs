//! `judge debug`.

mod view;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use judge_base::{Exit, TempDir};
use judge_class::hand_ins::{self, Class};
use judge_engine::Submission;
use judge_model::{Problem, Program};
use judge_review::debug::{DebugOutcome, choose_case, debug, use_input};

use crate::cli::flags::{CommonFlags, ProgramFlags};
use crate::cli::outputs::ReportFlags;
use crate::cli::watch::{self, WatchState};
use crate::cli::{paste, session};
use crate::targets::{Loader, ProblemNeeds, TypedWords, solver};

#[derive(clap::Args)]
pub struct DebugArgs {
    /// A problem's name, a folder of cases, a package or a zip; or a source, for its problem
    target: PathBuf,
    /// A case's name, an input file, or - to type the input
    case: String,
    /// The program to run [default: the problem's solver]
    #[arg(value_name = "SUB")]
    program: Option<PathBuf>,
    #[command(flatten)]
    programs: ProgramFlags,
    /// Take SUB from this class's folder or zip, under the name that a report gives it
    #[arg(long, value_name = "CLASS")]
    class: Option<PathBuf>,
    /// Take CLASS as one student's files
    #[arg(long, requires = "class")]
    one_student: bool,
    /// Start a folder from this file of it
    #[arg(long, value_name = "FILE")]
    entry: Option<String>,
    /// Give the program its own files that are named like a trial run's input, such as input.txt
    #[arg(long)]
    trial_inputs: bool,
    /// Start the program N folders above its main file, and link no outer files there
    #[arg(long, value_name = "N")]
    start_above: Option<usize>,
    /// Run the program inside this command, like valgrind or gdb, with no sandbox and no limits
    #[arg(long, value_name = "LINE", conflicts_with_all = ["json", "junit", "html", "csv"])]
    wrap: Option<String>,
    /// Run again whenever a source or the case is saved
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    common: CommonFlags,
    #[command(flatten)]
    outputs: ReportFlags,
}

pub fn run(args: &DebugArgs) -> Result<Exit> {
    args.outputs.reserve()?;
    let scratch = TempDir::new()?;
    watch::repeat(args.watch, |watching| once(args, &scratch.path().join("typed"), watching))
}

/// Under `--class`, the SUB is no path but a label in that class.
fn student_program(
    args: &DebugArgs,
    loader: &Loader,
    class: &Path,
    needs: ProblemNeeds,
) -> Result<(Problem, Program, Class)> {
    let labels: Vec<_> = args.program.iter().chain(&args.programs.submissions).collect();
    let ([label], []) = (&labels[..], &args.programs.commands[..]) else {
        bail!("--class needs one SUB, under the name that a report gives it");
    };
    let target = TypedWords { bare: vec![args.target.clone()], ..TypedWords::default() };
    let (problem, _) = loader.resolve_one_problem(&target, needs)?;
    let mut course = loader.course(std::slice::from_ref(&problem), args.common.language(loader)?);
    course.is_one_student = args.one_student;
    let class = hand_ins::read(class, &course)?;
    let program = class.program_labelled(&label.to_string_lossy(), &course)?;
    Ok((problem, program, class))
}

/// Typed input is saved at `typed`, and under `--watch` is asked for only once.
fn once(args: &DebugArgs, typed: &Path, watching: &mut WatchState) -> Result<Exit> {
    let bare = [&args.target].into_iter().chain(&args.program).cloned().collect();
    let words = args.common.typed_words(bare, &args.programs);
    watching.watch_arguments(words.paths(), &args.outputs);
    let loader = args.common.loader()?;
    let is_typed = args.case == "-";
    let needs = if is_typed { ProblemNeeds::Nothing } else { ProblemNeeds::Tools };
    // The class must outlive the run, as it holds the files that were unpacked for the program.
    let (mut problem, program, _class) = match &args.class {
        Some(path) => {
            let (problem, program, class) = student_program(args, &loader, path, needs)?;
            (problem, program, Some(class))
        }
        None => match loader.resolve_one_program(&words, needs)? {
            (problem, Some(program)) => (problem, program, None),
            (problem, None) => {
                let program = solver(&problem)?.clone();
                (problem, program, None)
            }
        },
    };
    let entry = args.entry.clone().or(program.entry.clone());
    let (with_trial_inputs, start_above) = (args.trial_inputs, args.start_above);
    let programs = [Program { entry, with_trial_inputs, start_above, ..program }];
    if is_typed {
        if !typed.exists() {
            std::fs::write(typed, paste::text("the input")?)?;
        }
        use_input(&mut problem, "typed input", typed.to_owned());
    } else {
        choose_case(&mut problem, &args.case)?;
    }
    watching.depends_on(&loader, std::slice::from_ref(&problem), &programs);
    let (judge, problems) = session::start(
        args.common.settings(&loader)?,
        vec![problem],
        &session::paths_of(&programs),
    )?;
    watching.follow_includes(&judge);

    let [program] = programs;
    let submission = Submission::new(&problems[0], program);
    let outcome = debug(&judge, &submission, args.wrap.as_deref(), &view::follow)?;
    view::show(&outcome);
    match outcome {
        DebugOutcome::Wrapped(run) => Ok(run.exit()),
        DebugOutcome::Judged(result) => {
            let mut report = judge_engine::report(&judge, "debug", &problems, vec![*result]);
            judge_engine::attach_sources(&judge, &[submission], &mut report.results);
            args.outputs.save(&mut report)?;
            Ok(report.exit())
        }
    }
}
