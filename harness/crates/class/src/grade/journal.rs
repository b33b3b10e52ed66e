//! A submission's journal: a file in the cache that gains a line as each case ends, so that
//! grading can resume after it was interrupted, and repeats only what has changed.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use judge_base::Digest;
use judge_engine::CompileError;
use judge_model::{CaseResult, EarnedResult};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum JournalRecord {
    CompileError(CompileError),
    Case(Digest, CaseResult),
}

pub struct Journal {
    file: File,
    /// The compiler's message, if the submission is known not to build.
    pub compile_error: Option<CompileError>,
    /// The results so far, by the digest of their case.
    pub cases: HashMap<Digest, CaseResult>,
}

impl Journal {
    /// Opens or makes the journal at `path`. With `fresh`, its earlier records are dropped.
    pub fn open(path: &Path, fresh: bool) -> io::Result<Self> {
        if fresh {
            let _ = fs::remove_file(path);
        }
        let file = File::options().append(true).create(true).open(path)?;
        // The cache removes journals that have long been unused, which it tells by this time.
        let _ = file.set_modified(SystemTime::now());
        let mut journal = Self { file, compile_error: None, cases: HashMap::new() };
        // A line that a kill cut short does not parse, and its case is run again.
        for record in fs::read(path)?.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice)
        {
            match record {
                JournalRecord::CompileError(error) => journal.compile_error = Some(error),
                JournalRecord::Case(digest, result) => {
                    journal.cases.insert(digest, result);
                }
            }
        }
        Ok(journal)
    }

    /// Appends a record in one write. It starts with a line feed, in case the last write was cut short.
    fn add(&self, record: &JournalRecord) -> io::Result<()> {
        (&self.file).write_all(format!("\n{}", serde_json::to_string(record)?).as_bytes())
    }

    pub fn add_compile_error(&self, error: &CompileError) -> io::Result<()> {
        self.add(&JournalRecord::CompileError(error.clone()))
    }

    pub fn add_case(&self, digest: &Digest, result: EarnedResult) -> io::Result<()> {
        self.add(&JournalRecord::Case(digest.clone(), result.get().clone()))
    }
}
