//! Runs checker programs, and gives an interactor its files.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::fd::AsFd;
use std::sync::Arc;

use super::protocols::{self, MESSAGE_LINES};
use super::{CheckerFiles, Judgement};
use crate::judging::files::open;
use crate::judging::tool::default_tool_resources;
use crate::judging::{Runnable, explain};
use crate::model::{Fault, Protocol, Role, Size, Time, text};
use crate::process::{Finished, Job, Launcher, ResourceLimits, Running};

/// A checker or interactor that has been built.
#[derive(Debug)]
pub struct BuiltTool {
    pub role: Role,
    pub label: String,
    pub runnable: Arc<Runnable>,
    pub protocol: Protocol,
}

/// The limit grows with the submission's, so that a checker that hangs does not hold every case for a minute.
fn resources(submission_time: Time) -> ResourceLimits {
    let (usual, time) = (default_tool_resources(), submission_time.0);
    ResourceLimits { cpu: (time * 10).clamp(Time::secs(10).0, usual.cpu).max(time * 2), ..usual }
}

impl BuiltTool {
    /// Describes the tool's run, with the files as arguments in the order of its protocol.
    pub fn job(&self, files: &CheckerFiles, launcher: &mut Launcher) -> Result<Job, Fault> {
        let CheckerFiles { input, answer, output, .. } = files;
        // Kattis validators append file names to the folder's, so it must end with a slash.
        let folder = files.feedback().join("");
        let paths = match self.protocol {
            Protocol::Testlib => [input, output, answer],
            Protocol::Kattis => [input, answer, &folder],
            Protocol::Cms => [input, answer, output],
        };
        let args =
            paths.iter().map(Into::into).chain(files.options.checker_args.iter().map(Into::into));
        let args: Vec<OsString> = args.collect();
        let mut job = self.runnable.job(&args, resources(files.time), launcher.reset()?);
        job.given = [input, answer, output].map(Into::into).into();
        let writes = self.role != Role::Checker || self.protocol == Protocol::Kattis;
        job.write.extend(writes.then(|| files.feedback().into()));
        Ok(job)
    }

    pub(super) fn check(
        &self,
        files: &CheckerFiles,
        launcher: &mut Launcher,
    ) -> Result<Judgement, Fault> {
        let stdin = if self.protocol == Protocol::Kattis {
            open(&files.output)?
        } else {
            File::open("/dev/null")?
        };
        let job = self.job(files, launcher)?;
        let mut running = Running::start(launcher, job, stdin.as_fd(), Size::mib(64).0)?;
        let mut stdout = Vec::new();
        running.by_ref().take(4096).read_to_end(&mut stdout)?;
        self.judgement(&running.finish()?, &stdout, files)
    }

    /// Whether this exit code of the tool leaves the submission a chance.
    pub fn accepts(&self, code: i32) -> bool {
        if self.protocol == Protocol::Kattis { code == 42 } else { code == 0 || code == 7 }
    }

    /// Reads the verdict of a tool that has ended. A tool that broke its protocol is the problem's fault.
    pub fn judgement(
        &self,
        finished: &Finished,
        stdout: &[u8],
        files: &CheckerFiles,
    ) -> Result<Judgement, Fault> {
        let stderr = &finished.stderr;
        let said =
            text::head(if stderr.head.is_empty() { stdout } else { &stderr.head }, MESSAGE_LINES);
        let code = finished.outcome.exit_code();
        let judgement = code.and_then(|code| match self.protocol {
            // Interpreters die with exit code 1, and Go with 2, which testlib takes for verdicts.
            Protocol::Testlib if (1..=2).contains(&code) && explain::shows_crash(finished) => None,
            Protocol::Testlib => {
                protocols::testlib(code, said, &stderr.tail, files.options.scores).map(Ok)
            }
            Protocol::Kattis => protocols::kattis(code, said, files.feedback()),
            Protocol::Cms => (code == 0).then(|| protocols::cms(stdout, &stderr.head)),
        });
        let crash = || {
            let mut description = explain::tool_failure(finished, &resources(files.time));
            if self.protocol != Protocol::Kattis && matches!(code, Some(42 | 43)) {
                description += "\nif it speaks the Kattis protocol, say so with --protocol kattis";
            }
            Err(description)
        };
        judgement
            .unwrap_or_else(crash)
            .map_err(|what| Fault::Problem(format!("the {} {} {what}", self.role, self.label)))
    }
}
