//! What is already known of one submission: a line for each finished case, added as it ends.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::judging::{CompileError, Digest};
use crate::model::{CaseResult, EarnedResult};

/// A journal that has not been used for this long is removed.
const LIFETIME: Duration = Duration::from_secs(90 * 86_400);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    CompileError(CompileError),
    Case(Digest, CaseResult),
}

pub struct Journal {
    file: File,
    /// The compiler's words, if it does not build.
    pub compile_error: Option<CompileError>,
    /// By the digest of the case.
    pub cases: HashMap<Digest, CaseResult>,
}

impl Journal {
    /// With `fresh`, it forgets what it held.
    pub fn open(path: &Path, fresh: bool) -> io::Result<Self> {
        if fresh {
            let _ = fs::remove_file(path);
        }
        let file = File::options().append(true).create(true).open(path)?;
        let _ = file.set_modified(SystemTime::now());
        let mut journal = Self { file, compile_error: None, cases: HashMap::new() };
        // A line that a kill cut short does not parse, and its case is run again.
        for line in fs::read(path)?.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice) {
            match line {
                Line::CompileError(error) => journal.compile_error = Some(error),
                Line::Case(digest, result) => _ = journal.cases.insert(digest, result),
            }
        }
        Ok(journal)
    }

    /// One write, which starts a new line whatever came before.
    fn add(&self, line: &Line) -> io::Result<()> {
        (&self.file).write_all(format!("\n{}", serde_json::to_string(line)?).as_bytes())
    }

    pub fn add_compile_error(&self, error: &CompileError) -> io::Result<()> {
        self.add(&Line::CompileError(error.clone()))
    }

    pub fn add_case(&self, digest: &Digest, result: EarnedResult) -> io::Result<()> {
        self.add(&Line::Case(digest.clone(), result.get().clone()))
    }
}

pub fn remove_stale(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|data| data.modified()).map(|time| time.elapsed());
        if matches!(age, Ok(Ok(age)) if age > LIFETIME) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
