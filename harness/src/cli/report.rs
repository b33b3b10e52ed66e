//! `judge report`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use judge_base::Exit;
use judge_model::{Report, StudentInfo};

use super::flags::ColorFlag;
use super::marks::{AssignmentNames, MarkFlags, Marking};
use super::outputs::ReportFlags;
use crate::report::terminal::{self, Columns};
use crate::report::{self, console};
use crate::workflows::merge::merge;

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

/// The results in the view of the command that saved them.
fn shown(report: &Report, has_page: bool) -> String {
    let results = &report.results;
    if let Some(similarity) = &report.similarity {
        return report::similar::summary(similarity, has_page);
    } else if let Some(standings) = &report.comparison {
        return report::compare::standings(results, standings, false).trim_start().into();
    } else if !report.findings.is_empty() {
        let problems: Vec<_> = report.findings.chunk_by(|a, b| a.problem == b.problem).collect();
        let pages =
            problems.iter().map(|findings| report::verify::problem(&findings[0].problem, findings));
        return pages
            .chain([report::verify::summary(problems.len(), &report.findings)])
            .collect::<Vec<_>>()
            .join("\n");
    }
    let columns =
        Columns::fitting(results.iter().map(|graded| (&*graded.problem, &*graded.submission)));
    let lines = results.iter().map(|graded| terminal::result(graded, columns));
    lines.chain([terminal::summary(results)]).collect::<Vec<_>>().join("\n")
}

fn open_marks<'a>(flags: &'a MarkFlags, report: &Report) -> Result<Marking<'a>> {
    let mut students = report.students.clone();
    // Results of older versions have no list of students.
    for graded in &report.results {
        if students.iter().all(|student| student.name != graded.who()) {
            students.push(StudentInfo::named(graded.who()));
        }
    }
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
    let report = merge(&args.files)?;
    report.notes.iter().for_each(console::note);
    if report.is_of_class() {
        return open_marks(&args.marks, &report)?.finish(report, &args.outputs);
    }
    ensure!(
        args.marks.paths().next().is_none(),
        "marks and feedback need results that `judge grade` saved"
    );
    console::say(shown(&report, args.outputs.html.is_some()));
    args.outputs.save(&report)?;
    Ok(report.exit_whatever_the_marks())
}
