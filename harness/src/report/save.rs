//! Writes a report to a file, and never over anything but an earlier report.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use judge_base::{Existing, read, write_whole};
use judge_model::{Report, saved};

use super::hand_edits::write_keeping_edits;
use super::{console, csv, html, junit};

#[derive(Clone, Copy)]
pub enum ReportFormat {
    Json,
    Junit,
    Html,
    Csv,
}

/// The reports that the user asked for, each with its file.
#[derive(Clone)]
pub struct Destinations(pub Vec<(ReportFormat, PathBuf)>);

impl Destinations {
    /// Adds the notes that were shown to the report, and writes it in every format, even if one fails.
    pub fn save(&self, report: &mut Report) -> Result<()> {
        for note in console::take_notes() {
            if !report.notes.contains(&note) {
                report.notes.push(note);
            }
        }
        let saved: Vec<_> = self.0.iter().map(|(format, path)| format.save(report, path)).collect();
        saved.into_iter().collect()
    }
}

/// Fails unless `path` is free, or holds a file whose first bytes `is_own` knows for an earlier report.
pub fn check_destination(path: &Path, is_own: impl Fn(&[u8]) -> bool) -> Result<()> {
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
        // `judge run --json a.cpp` must not cost anyone their source.
        ensure!(
            read::start(path, 1024).is_ok_and(|start| start.is_empty() || is_own(&start)),
            "{name} is not such a report, so it was kept; choose another name, or remove it"
        );
    }
    Ok(())
}

impl ReportFormat {
    fn write(self, report: &Report, to: &mut dyn Write) -> Result<()> {
        match self {
            Self::Json => saved::write(report, to),
            Self::Junit => junit::write(report, to),
            Self::Html => html::write(report, to),
            Self::Csv => csv::write(report, to),
        }
    }

    fn is_own_report(self, start: &[u8]) -> bool {
        match self {
            Self::Json => saved::is_report(start),
            Self::Junit => junit::is_own_report(start),
            Self::Html => html::is_own_report(start),
            Self::Csv => csv::is_own_report(start),
        }
    }

    /// Fails now, and not after the judging, if the report could not go to `path`.
    pub fn check_destination(self, path: &Path) -> Result<()> {
        check_destination(path, |start| self.is_own_report(start))
    }

    /// Writes the report to `path`, or to standard output if that is `-`.
    fn save(self, report: &Report, path: &Path) -> Result<()> {
        if !matches!(self, Self::Csv) {
            return save_with(path, |to| self.write(report, to));
        }
        let mut bytes = Vec::new();
        self.write(report, &mut bytes)?;
        save_editable(path, &bytes)
    }
}

fn save_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    if path != "-" {
        return write_whole(path, Existing::Replace, fill);
    }
    let mut stdout = IgnoreClosedPipe(BufWriter::with_capacity(1 << 16, io::stdout().lock()));
    fill(&mut stdout)?;
    Ok(stdout.flush()?)
}

pub fn save_bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    save_with(path, |to| Ok(to.write_all(bytes)?))
}

/// Saves a file that people go on to edit, and keeps a copy of an edited one that it replaces.
pub fn save_editable(path: &Path, bytes: &[u8]) -> Result<()> {
    if path == "-" { save_bytes(path, bytes) } else { write_keeping_edits(path, bytes) }
}

/// A writer that goes on quietly when its reader has closed the pipe, as `head` does.
struct IgnoreClosedPipe<W>(W);

fn unless_closed<T>(result: io::Result<T>, otherwise: T) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(otherwise),
        other => other,
    }
}

impl<W: Write> Write for IgnoreClosedPipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}
