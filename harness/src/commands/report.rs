//! `judge report`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use judge_base::Exit;
use judge_model::{Finding, Report, ReportKind, SubmissionResult, merge};

use crate::cli::flags::ColorFlag;
use crate::cli::marks::{AssignmentNames, MarkFlags, Marking};
use crate::cli::outputs::ReportFlags;
use crate::report::terminal::{self, Columns};
use crate::report::{self, console};

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Results that --json saved, such as all the shards of a class
    #[arg(value_name = "RESULTS.json", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    color: ColorFlag,
    #[command(flatten)]
    marks: MarkFlags,
    #[command(flatten)]
    outputs: ReportFlags,
}

fn findings_view(findings: &[Finding]) -> String {
    let problems: Vec<_> = findings.chunk_by(|a, b| a.problem == b.problem).collect();
    let mut parts: Vec<_> =
        problems.iter().map(|own| report::verify::problem(&own[0].problem, own)).collect();
    parts.push(report::verify::summary(problems.len(), findings));
    parts.join("\n")
}

fn results_view(results: &[SubmissionResult]) -> String {
    let columns =
        Columns::fitting(results.iter().map(|graded| (&*graded.problem, &*graded.submission)));
    let lines = results.iter().map(|graded| terminal::result(graded, columns));
    lines.chain([terminal::summary(results)]).collect::<Vec<_>>().join("\n")
}

fn open_marks<'a>(flags: &'a MarkFlags, report: &Report) -> Result<Marking<'a>> {
    let students = report.students().to_vec();
    let problems: Vec<_> = report.problems.iter().map(|problem| problem.name.clone()).collect();
    let marking = flags
        .open(students, AssignmentNames { graded: &problems, known: &problems, class: None })?;
    for choice in marking.plan.iter().flat_map(|plan| plan.file_choices()) {
        // A download adds to the name of a file, and a conversion changes its extension.
        let stem = Path::new(choice.file).with_extension("");
        let mut own = report
            .results
            .iter()
            .filter(|graded| graded.who() == choice.student && graded.problem == choice.problem);
        ensure!(
            own.any(|graded| graded.submission.contains(&*stem.to_string_lossy())),
            "{}: {} is not the file that was graded, so run `judge grade` with --adjust",
            choice.place,
            choice.file
        );
    }
    Ok(marking)
}

pub fn run(args: &ReportArgs) -> Result<Exit> {
    args.color.apply();
    args.marks.reserve(&args.outputs)?;
    let mut report = merge(&args.files)?;
    report.notes.iter().for_each(console::advise);
    if report.was_interrupted {
        console::advise("the command was interrupted, so these are only a part of its results");
    }
    let view = match &report.kind {
        ReportKind::Class { .. } => {
            return open_marks(&args.marks, &report)?.finish(report, &args.outputs);
        }
        ReportKind::Results => results_view(&report.results),
        ReportKind::Comparison(standings) => {
            report::compare::standings(&report.results, standings, false).trim_start().into()
        }
        ReportKind::Review(findings) => findings_view(findings),
        ReportKind::Similarity(similarity) => {
            report::similar::summary(similarity, args.outputs.html.is_some())
        }
    };
    ensure!(
        args.marks.paths().next().is_none(),
        "marks and feedback need results that `judge grade` saved"
    );
    console::say(view);
    args.outputs.save(&mut report)?;
    Ok(report.exit_whatever_the_marks())
}
