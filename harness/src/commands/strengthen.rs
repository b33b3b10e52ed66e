//! `judge strengthen`.

use std::path::PathBuf;

use anyhow::Result;
use judge_base::{Exit, Time, text};
use judge_model::ReportKind;
use judge_search::strengthen::{StrengthenOutcome, StrengthenRequest, check_folder, strengthen};

use crate::cli::flags::{CommonFlags, ProgramFlags, ValidatorFlag};
use crate::cli::outputs::ReportFlags;
use crate::cli::session;
use crate::report::{self, console, progress};
use crate::targets::ProblemNeeds;

#[derive(clap::Args)]
pub struct StrengthenArgs {
    /// The problem, and any programs to suspect besides mutants of its accepted solutions [default: this folder]
    #[arg(value_name = "TARGET|SUB")]
    words: Vec<PathBuf>,
    /// Take this as a SUB, even where it could be a TARGET
    #[arg(short, long = "submission", value_name = "SUB")]
    submissions: Vec<PathBuf>,
    #[command(flatten)]
    validator: ValidatorFlag,
    /// How long to work, at most
    #[arg(long = "for", value_name = "TIME", default_value = "60s")]
    time_allowed: Time,
    /// The seed that decides the order of the mutants, and the random inputs
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(..1 << 63))]
    seed: u64,
    /// Store the new cases in this group, or under its name in the subtasks that they fit
    #[arg(long, value_name = "FOLDER")]
    save: Option<String>,
    #[command(flatten)]
    common: CommonFlags,
    #[command(flatten)]
    outputs: ReportFlags,
}

fn show(name: &str, outcome: &StrengthenOutcome, are_saved: bool) {
    progress::clear();
    console::say(report::verify::problem(name, &outcome.findings));
    let cases = text::count(outcome.new_cases, "new case");
    console::say_and_keep(match (outcome.new_cases, are_saved) {
        (0, _) => "no new case is worth keeping".into(),
        (_, true) => format!("saved {cases}"),
        (_, false) => format!("nothing was written; add --save FOLDER to keep {cases}"),
    });
}

pub fn run(args: &StrengthenArgs) -> Result<Exit> {
    args.outputs.reserve()?;
    let loader = args.validator.loader(&args.common)?;
    let flagged = ProgramFlags { submissions: args.submissions.clone(), commands: Vec::new() };
    let words = args.common.typed_words(args.words.clone(), &flagged);
    let (problem, named) = loader.resolve_one_problem(&words, ProblemNeeds::Cases)?;
    judge_search::refuse_command_lines(&problem, "strengthen")?;
    session::note_nested_submissions(&named);
    let mut problems = vec![problem];
    session::choose_cases(&mut problems, &[])?;
    if let Some(folder) = &args.save {
        check_folder(&problems[0], folder)?;
    }
    let (judge, problems) =
        session::start(args.common.settings(&loader)?, problems, &session::paths_of(&named))?;

    let request = StrengthenRequest {
        named: &named,
        time: args.time_allowed.0,
        seed: args.seed,
        save: args.save.as_deref(),
    };
    let mut report = judge_engine::report(&judge, "strengthen", &problems, Vec::new());
    args.outputs.save_if_interrupted(&report);
    progress::stage("building");
    let outcome = strengthen(&judge, &problems[0], &request, &progress::status)?;
    show(&problems[0].problem.meta.name, &outcome, args.save.is_some());
    report.toolchains = judge.builder.versions();
    report.kind = ReportKind::Review(outcome.findings);
    args.outputs.save(&mut report)?;
    Ok(report.exit())
}
