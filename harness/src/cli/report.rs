//! `judge report`.

use std::path::PathBuf;

use anyhow::Result;

use super::flags::Color;
use super::outputs::Outputs;
use crate::model::{Exit, Report};
use crate::report::terminal::{self, Columns};
use crate::report::{self, console};
use crate::workflows::merge::merge;

#[derive(clap::Args)]
pub struct Args {
    /// Results that --json saved, such as all the shards of a class
    #[arg(value_name = "RESULTS.json", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    color: Color,
    #[command(flatten)]
    outputs: Outputs,
}

/// The results in the view of the command that saved them.
fn shown(report: &Report) -> String {
    let results = &report.results;
    if report.is_of_class() {
        return report::class::results(report);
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

pub fn run(args: &Args) -> Result<Exit> {
    args.color.apply();
    args.outputs.reserve()?;
    let report = merge(&args.files)?;
    report.notes.iter().for_each(console::note);
    console::say(shown(&report));
    args.outputs.save(&report)?;
    Ok(report.exit_whatever_the_marks())
}
