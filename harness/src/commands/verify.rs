//! `judge verify`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use judge_base::Exit;
use judge_model::{Problem, ReportKind};
use judge_review::verify::verify;

use crate::cli::flags::{CaseFlags, CommonFlags, ValidatorFlag};
use crate::cli::outputs::ReportFlags;
use crate::cli::session;
use crate::cli::watch::{self, WatchState};
use crate::report::{self, console, events, progress};

#[derive(clap::Args)]
pub struct VerifyArgs {
    /// A problem's name, a folder of cases, a package or a zip
    /// [default: the problems of judge.toml, or this folder]
    #[arg(value_name = "TARGET")]
    targets: Vec<PathBuf>,
    /// Stop after the first problem that has an error
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    cases: CaseFlags,
    #[command(flatten)]
    validator: ValidatorFlag,
    #[command(flatten)]
    common: CommonFlags,
    #[command(flatten)]
    outputs: ReportFlags,
}

pub fn run(args: &VerifyArgs) -> Result<Exit> {
    args.outputs.reserve()?;
    watch::repeat(args.cases.watch, |watching| once(args, watching))
}

fn once(args: &VerifyArgs, watching: &mut WatchState) -> Result<Exit> {
    watching.watch_arguments(&args.targets, &args.outputs);
    let loader = args.validator.loader(&args.common)?;
    let mut problems = loader.resolve_problems(&args.targets)?;
    let validators = problems.iter().flat_map(|problem| problem.tools.validators.clone()).collect();
    watching.depends_on(
        &loader,
        &problems,
        &[session::jury_programs(&problems), validators].concat(),
    );
    let as_loaded = problems.clone();
    session::choose_cases(&mut problems, &args.cases.globs)?;
    let (judge, problems) = session::start(args.common.settings(&loader)?, problems, &[])?;
    watching.follow_includes(&judge);

    let mut report = judge_engine::report(&judge, "verify", &problems, Vec::new());
    let (mut all_findings, mut verified) = (Vec::new(), 0);
    for prepared in &problems {
        args.outputs.save_if_interrupted(&report);
        let is_same = |problem: &&Problem| {
            problem.meta.root == prepared.problem.meta.root
                && problem.meta.name == prepared.problem.meta.name
        };
        let whole = as_loaded.iter().find(is_same).unwrap_or(&prepared.problem);
        let (results, findings) = verify(&judge, whole, prepared, &|event| events::follow(&event))?;
        progress::clear();
        console::say(report::verify::problem(&prepared.problem.meta.name, &findings));
        if let Some(table) = report::verify::subtask_table(&results) {
            console::say(table);
        }
        report.results.extend(results);
        all_findings.extend(findings);
        report.kind = ReportKind::Review(all_findings.clone());
        verified += 1;
        if args.fail_fast && report.exit() != Exit::AsExpected {
            break;
        }
    }
    let has_validators =
        problems.iter().any(|prepared| !prepared.problem.tools.validators.is_empty());
    ensure!(
        has_validators || !report.results.is_empty() || report.exit() != Exit::AsExpected,
        "nothing could be verified: there is no solver, no submissions/ folder and no tools/validator"
    );
    console::say(report::verify::summary(verified, &all_findings));
    report.toolchains = judge.builder.versions();
    args.outputs.save(&mut report)?;
    Ok(report.exit())
}
