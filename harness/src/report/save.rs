//! Writes a report to a file, and never over anything but an earlier report.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Result, ensure};

use super::{console, csv, html, json, junit};
use crate::model::Report;
use crate::process::{Existing, write_whole};

#[derive(Clone, Copy)]
pub enum ReportFormat {
    Json,
    Junit,
    Html,
    Csv,
}

impl ReportFormat {
    fn write(self, report: &Report, to: &mut dyn Write) -> Result<()> {
        match self {
            Self::Json => json::write(report, to),
            Self::Junit => junit::write(report, to),
            Self::Html => html::write(report, to),
            Self::Csv => csv::write(report, to),
        }
    }

    fn is_own_report(self, start: &[u8]) -> bool {
        match self {
            Self::Json => json::is_own_report(start),
            Self::Junit => junit::is_own_report(start),
            Self::Html => html::is_own_report(start),
            Self::Csv => csv::is_own_report(start),
        }
    }

    /// Fails now, and not after the judging, if the report could not go to `path`.
    pub fn check_destination(self, path: &Path) -> Result<()> {
        if path == "-" {
            console::leave_stdout_alone();
            return Ok(());
        }
        let name = path.display();
        ensure!(!path.is_dir(), "cannot write the report to {name}: it is a folder");
        if !path.exists() {
            let folder = path.parent().filter(|folder| *folder != "").unwrap_or(".".as_ref());
            let writable =
                folder.is_dir() && rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).is_ok();
            ensure!(
                writable,
                "cannot write {name}: the folder {} is missing or read-only",
                folder.display()
            );
        } else if path.is_file() {
            let mut start = Vec::new();
            let read = File::open(path).and_then(|file| file.take(1024).read_to_end(&mut start));
            // `judge run --json a.cpp` must not cost anyone their source.
            ensure!(
                read.is_ok() && (start.is_empty() || self.is_own_report(&start)),
                "{name} is not such a report, so it was kept; choose another name, or remove it"
            );
        }
        Ok(())
    }

    /// Writes the report to `path`, or to standard output if that is `-`.
    pub fn save(self, report: &Report, path: &Path) -> Result<()> {
        if path != "-" {
            return write_whole(path, Existing::Replace, |to| self.write(report, to));
        }
        let mut stdout = IgnoreClosedPipe(BufWriter::with_capacity(1 << 16, io::stdout().lock()));
        self.write(report, &mut stdout)?;
        Ok(stdout.flush()?)
    }
}

/// A writer that goes on quietly when its reader has closed the pipe, as `head` does.
struct IgnoreClosedPipe<W>(W);

fn unless_closed<T>(result: io::Result<T>, otherwise: T) -> io::Result<T> {
    result.or_else(|error| {
        if error.kind() == io::ErrorKind::BrokenPipe { Ok(otherwise) } else { Err(error) }
    })
}

impl<W: Write> Write for IgnoreClosedPipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}
