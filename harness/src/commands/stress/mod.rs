//! `judge stress`.

mod view;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use judge_base::{Existing, Exit, Time};
use judge_formats::store::CaseDestination;
use judge_search::stress::{self, MAX_SIZE, SearchPlan, StressRequest};

use crate::cli::flags::{CommonFlags, ProgramFlags, ValidatorFlag};
use crate::cli::outputs::ReportFlags;
use crate::cli::session;
use crate::targets::{ProblemNeeds, solver};

const SEARCH: &str = "The search";

#[derive(clap::Args)]
#[command(mut_arg("generator", |flag| flag.help_heading(None)))]
pub struct StressArgs {
    /// The problem, and the program to test. A source alone, like a.cpp, is tested on the problem of its name
    /// [default: this folder, and the problem's solver]
    #[arg(value_name = "TARGET|SUB")]
    words: Vec<PathBuf>,
    #[command(flatten)]
    programs: ProgramFlags,
    /// A program that gives the right answers [default: the solver, or another accepted submission]
    #[arg(long, value_name = "SUB")]
    reference: Option<PathBuf>,
    #[command(flatten)]
    validator: ValidatorFlag,
    /// The generator's first SEED; each try takes the next
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(..1 << 63), help_heading = SEARCH)]
    seed: u64,
    /// The largest SIZE to ask the generator for
    #[arg(long, value_name = "N", default_value_t = MAX_SIZE, value_parser = clap::value_parser!(u64).range(1..=MAX_SIZE), help_heading = SEARCH)]
    max_size: u64,
    /// How long to search
    #[arg(long = "for", value_name = "TIME", default_value = "10s", help_heading = SEARCH)]
    search_for: Time,
    /// How long to shrink, at most
    #[arg(long, value_name = "TIME", default_value = "30s", help_heading = SEARCH)]
    shrink_for: Time,
    /// Add the failing input to the problem as this case, with the reference's answer
    #[arg(long, value_name = "NAME", help_heading = SEARCH)]
    save: Option<String>,
    /// Replace a case of the same name
    #[arg(long, requires = "save", help_heading = SEARCH)]
    force: bool,
    #[command(flatten)]
    common: CommonFlags,
    #[command(flatten)]
    outputs: ReportFlags,
}

pub fn run(args: &StressArgs) -> Result<Exit> {
    args.outputs.reserve()?;
    let loader = args.validator.loader(&args.common)?;
    let words = args.common.typed_words(args.words.clone(), &args.programs);
    let (mut problem, named) = loader.resolve_one_program(&words, ProblemNeeds::Tools)?;
    judge_search::refuse_command_lines(&problem, "stress")?;
    let program = match named {
        Some(program) => program,
        None => solver(&problem)?.clone(),
    };
    let reference = match &args.reference {
        Some(typed) => Some(loader.program(typed, &problem)?),
        None => stress::default_reference(&problem, &program)?,
    };
    ensure!(
        problem.tools.has_generator(),
        "{} has no generator; name one with --generator: it is called with a SEED and a SIZE from 1 to 100",
        problem.meta.name
    );
    let existing = if args.force { Existing::Replace } else { Existing::Keep };
    let destination = |name: &str| CaseDestination::new(&problem, name, None, existing);
    let save = args.save.as_deref().map(destination).transpose()?;
    // With no validator the shrunk input may be illegal, so the generator's own is saved too.
    let save_original = match &save {
        Some(save) if problem.tools.validators.is_empty() => {
            Some(destination(&format!("{}-original", save.name))?)
        }
        _ => None,
    };
    let inputs = problem.tests.cases.iter().filter_map(|case| case.input.path());
    let stored = inputs.filter(|path| path.is_file()).map(PathBuf::from).collect();
    // The problem's own cases are not run, so they need not be generated.
    let case_options = std::mem::take(&mut problem.tests).cases.pop().and_then(|case| case.options);

    let private = session::paths_of(&Vec::from_iter(reference.iter().chain([&program]).cloned()));
    let (judge, problems) =
        session::start(args.common.settings(&loader)?, vec![problem], &private)?;
    let request = StressRequest {
        submission: program.clone(),
        reference: reference.as_ref(),
        case_options: case_options.as_deref(),
        stored,
        search: SearchPlan { seed: args.seed, max_size: args.max_size, time: args.search_for.0 },
        shrink_time: args.shrink_for.0,
        save,
        save_original,
    };
    args.outputs.save_if_interrupted(&judge_engine::report(
        &judge,
        "stress",
        &problems,
        Vec::new(),
    ));
    let outcome = stress::stress(&judge, &problems[0], request, &view::follow)?;
    view::show(&outcome);
    let mut report = judge_engine::report(&judge, "stress", &problems, vec![outcome.result]);
    report.results[0].sources = judge_engine::sources_of(&judge, &program);
    args.outputs.save(&mut report)?;
    outcome.saved?;
    Ok(report.exit())
}
