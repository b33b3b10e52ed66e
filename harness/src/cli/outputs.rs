//! The flags that save a report.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use judge_model::Report;

use crate::report::{Destinations, ReportFormat, console, unfinished};

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Reports (FILE may be - for standard output)")]
pub struct ReportFlags {
    /// Save the results as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Save the results as JUnit XML, for a CI server
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Save the results as one web page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Save the scores as a spreadsheet
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
}

impl ReportFlags {
    pub fn wanted(&self) -> Vec<(ReportFormat, &Path)> {
        let all = [
            (ReportFormat::Json, &self.json),
            (ReportFormat::Junit, &self.junit),
            (ReportFormat::Html, &self.html),
            (ReportFormat::Csv, &self.csv),
        ];
        all.into_iter().filter_map(|(format, path)| Some((format, path.as_deref()?))).collect()
    }

    /// Checks that every report can be written. Call it before any work, and before anything is printed.
    pub fn reserve(&self) -> Result<()> {
        console::keep_notes();
        let wanted = self.wanted();
        for (at, (format, path)) in wanted.iter().enumerate() {
            ensure!(
                wanted[..at].iter().all(|(_, other)| other != path),
                "two reports cannot both go to {}",
                path.display()
            );
            format.check_destination(path)?;
        }
        Ok(())
    }

    fn destinations(&self) -> Destinations {
        Destinations(
            self.wanted().into_iter().map(|(format, path)| (format, path.into())).collect(),
        )
    }

    /// From now on, an interrupt saves `report` and the results that come after it.
    pub fn save_if_interrupted(&self, report: &Report) {
        if !self.wanted().is_empty() {
            unfinished::keep(self.destinations(), report.clone());
        }
    }

    /// Writes every report, even if one of them fails.
    pub fn save(&self, report: &mut Report) -> Result<()> {
        unfinished::forget();
        self.destinations().save(report)
    }
}
