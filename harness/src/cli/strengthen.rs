//! `judge strengthen`.

use std::path::PathBuf;

use anyhow::Result;
use judge_base::{Exit, Time};
use judge_model::ReportKind;
use judge_search::strengthen::{StrengthenRequest, check_folder, strengthen};

use super::flags::{CommonFlags, ValidatorFlag};
use super::outputs::ReportFlags;
use super::session;
use crate::report::{self, progress};

#[derive(clap::Args)]
pub struct StrengthenArgs {
    /// A problem's name, a folder of cases, a package or a zip; left out, it is this folder
    target: Option<PathBuf>,
    /// Programs to suspect, besides mutants of the accepted solutions
    #[arg(value_name = "SUB")]
    listed: Vec<PathBuf>,
    /// One more of them
    #[arg(short, long = "submission", value_name = "SUB")]
    submissions: Vec<PathBuf>,
    #[command(flatten)]
    validator: ValidatorFlag,
    /// How long to work, at most
    #[arg(long = "for", value_name = "TIME", default_value = "60s")]
    time_allowed: Time,
    /// Decides the order of the mutants, and the random inputs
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

pub fn run(args: &StrengthenArgs) -> Result<Exit> {
    args.outputs.reserve()?;
    let mut loader = args.validator.loader(&args.common)?;
    let (first, target): (Vec<_>, Vec<_>) =
        args.target.iter().cloned().partition(|path| crate::load::is_program(path));
    let named = args.common.submissions(
        &loader,
        &[first, args.listed.clone(), args.submissions.clone()].concat(),
        &[],
    )?;
    let mut problems =
        vec![session::one_problem(&mut loader, target.first().map_or(".".as_ref(), |path| path))?];
    session::choose_cases(&mut problems, &[])?;
    args.save.iter().try_for_each(|folder| check_folder(&problems[0], folder))?;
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
    report::verify::show_strengthened(
        &problems[0].problem.meta.name,
        &outcome,
        args.save.is_some(),
    );
    report.toolchains = judge.builder.versions();
    report.kind = ReportKind::Review(outcome.findings);
    args.outputs.save(&mut report)?;
    Ok(report.exit())
}
