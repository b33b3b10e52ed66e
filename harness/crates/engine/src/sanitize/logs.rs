//! Has the sanitizers and valgrind write to files of their own. A program can close its standard
//! error, or print there what looks like their report.

use std::fs;
use std::io::{self, Read};
use std::sync::Mutex;

use judge_base::{Size, TempDir, lock, text};
use judge_sandbox::{Finished, Job, Termination, open_untrusted};

use crate::case_run::Instrument;

/// How many logs are read, and how much of each. Each process of a program may leave one.
const MAX_LOGS: usize = 16;
const MAX_LOG_SIZE: Size = Size(64 << 10);

/// Collects the evidence of one run.
pub struct LogCollector {
    folder: TempDir,
    seen: Mutex<Evidence>,
}

#[derive(Default)]
pub struct Evidence {
    /// What the sanitizers or valgrind wrote.
    pub log: String,
    /// How each pass ended.
    pub ends: Vec<Termination>,
    /// The end and then the start of the last pass's standard error, which only words a finding.
    pub stderr: String,
}

impl Instrument for LogCollector {
    fn attach(&self, job: &mut Job) {
        let log = self.folder.path().join("log");
        for variable in &mut job.env {
            let is = |name: &str| variable.as_encoded_bytes().starts_with(name.as_bytes());
            if is("ASAN_OPTIONS=") || is("UBSAN_OPTIONS=") {
                // GCC's undefined-behaviour sanitizer ignores `log_path`, so it is made to abort.
                // The address sanitizer logs that, whatever handler the program has set.
                let options = ":abort_on_error=1:allocator_may_return_null=1";
                let handler = if is("ASAN_OPTIONS=") { ":handle_abort=2" } else { "" };
                variable.push(format!("{options}{handler}:log_path=\"{}\"", log.display()));
            }
        }
        // Valgrind splits its options at spaces, so the path comes in a variable of its own.
        job.env.retain(|variable| !variable.as_encoded_bytes().starts_with(b"VALGRIND_OPTS="));
        job.env.push("VALGRIND_OPTS=--log-file=%q{JUDGE_LOG}.%p".into());
        job.env.push(format!("JUDGE_LOG={}", log.display()).into());
        job.write.push(self.folder.path().into());
    }

    fn observe(&self, Finished { outcome, stderr, .. }: &Finished) {
        let mut seen = lock(&self.seen);
        seen.ends.push(outcome.end);
        seen.stderr = format!("{}\n{}", text::visible(&stderr.tail), text::visible(&stderr.head));
    }
}

impl LogCollector {
    pub fn new() -> io::Result<Self> {
        Ok(Self { folder: TempDir::new()?, seen: Mutex::default() })
    }

    pub fn evidence(self) -> io::Result<Evidence> {
        let mut log = Vec::new();
        for entry in fs::read_dir(self.folder.path())?.take(MAX_LOGS) {
            if let Some(file) = open_untrusted(&entry?.path()) {
                file.take(MAX_LOG_SIZE.0).read_to_end(&mut log)?;
            }
        }
        Ok(Evidence { log: text::visible(log), ..std::mem::take(&mut lock(&self.seen)) })
    }
}
