//! `judge debug`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::{Exit, TempDir};
use judge_class::hand_ins;
use judge_engine::Submission;

use super::flags::{CommonFlags, SubmissionFlags};
use super::outputs::ReportFlags;
use super::watch::{self, WatchState};
use super::{paste, session};
use crate::report;
use crate::workflows::debug::{DebugOutcome, choose_case, debug, use_input};

#[derive(clap::Args)]
pub struct DebugArgs {
    /// A problem's name, a folder of cases, a package or a zip; or a source, for its problem
    target: PathBuf,
    /// A case's name, an input file, or - to type the input
    case: String,
    #[command(flatten)]
    subject: SubmissionFlags,
    /// Take SUB from this class's folder or zip, under the name that a report gives it
    #[arg(long, value_name = "CLASS", requires = "submission")]
    class: Option<PathBuf>,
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

/// Typed input is saved at `typed`, and under `--watch` is asked for only once.
fn once(args: &DebugArgs, typed: &Path, watching: &mut WatchState) -> Result<Exit> {
    watching
        .watch_arguments([&args.target].into_iter().chain(&args.subject.submission), &args.outputs);
    let mut loader = args.common.loader()?;
    let is_typed = args.case == "-";
    let mut problem = match loader.source_named_by(&args.target).filter(|_| is_typed) {
        Some(source) => loader.solved_by(&source, false)?,
        None => session::one_problem(&mut loader, &args.target)?,
    };
    let course = loader.course(std::slice::from_ref(&problem), args.common.language(&loader)?);
    let class = args.class.as_ref().map(|path| hand_ins::read(path, &course)).transpose()?;
    let programs = [match class.as_ref().zip(args.subject.submission.as_ref()) {
        Some((class, label)) => class.program_labelled(&label.to_string_lossy(), &course)?,
        None => args.subject.program(&args.common, &loader, &problem)?,
    }];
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
    let outcome = debug(&judge, &submission, args.wrap.as_deref(), &report::debug::follow)?;
    report::debug::show(&outcome);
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
