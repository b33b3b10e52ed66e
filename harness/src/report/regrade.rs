//! Lists the marks that a regrade changed. The cache holds each class's marks from the time before.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::{Digest, Existing, Size, write_whole};
use judge_class::marks::MarkRecord;
use judge_engine::Cache;
use judge_model::Report;

use super::console;

/// A browser saves a second download of `lab.zip` as `lab (1).zip`, which is the same class.
fn first_download(class: &Path) -> Option<PathBuf> {
    let name = class.file_name()?.to_str()?;
    let (stem, rest) = name.rsplit_once('(')?;
    let (number, extension) = rest.split_once(')')?;
    number.parse::<u8>().ok()?;
    Some(class.with_file_name(format!("{}{extension}", stem.trim_end())))
}

/// `class` is the folder or archive that the report is of.
pub fn note_changes(report: &Report, class: &Path) -> Result<()> {
    let class = class.canonicalize()?;
    let mut key = first_download(&class).unwrap_or(class).into_os_string().into_encoded_bytes();
    for problem in &report.problems {
        key.push(0);
        key.extend(problem.name.as_bytes());
    }
    let folder = Cache::open(Size(u64::MAX))?.swept_folder("marks")?;
    let (path, marks) = (folder.join(Digest::of_bytes(&key).as_str()), MarkRecord::of(report));
    if let Ok(bytes) = fs::read(&path)
        && let Ok(earlier) = MarkRecord::from_bytes(&bytes)
    {
        for change in marks.changes_since(&earlier) {
            console::note(format!("changed since the last grading, for {change}"));
        }
    }
    write_whole(&path, Existing::Replace, |to| Ok(to.write_all(&marks.to_bytes()?)?))
}
