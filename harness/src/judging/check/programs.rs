//! Runs checker programs, and gives an interactor its files.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::Arc;

use super::crash::Uncaught;
use super::protocols::{self, MESSAGE_LINES};
use super::testlib::{self, TestlibReply};
use super::{CheckerFiles, Judgement};
use crate::judging::files::open;
use crate::judging::tool::default_tool_resources;
use crate::judging::{Runnable, explain};
use crate::model::{Fault, Protocol, Role, Size, Time, Verdict, text};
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
        job.resources.disk += self.runnable.data_files.place(launcher.scratch(), None)?;
        job.given = [input, answer, output].map(Into::into).into();
        let writes = self.role != Role::Checker || self.protocol == Protocol::Kattis;
        job.write.extend(writes.then(|| files.feedback().into()));
        Ok(job)
    }

    /// Runs the tool by itself, with nothing to talk to. Gives how it ended, and the start of its standard output.
    fn run_alone(
        &self,
        files: &CheckerFiles,
        launcher: &mut Launcher,
    ) -> Result<(Finished, Vec<u8>), Fault> {
        let reads_output = self.protocol == Protocol::Kattis && self.role == Role::Checker;
        let stdin = open(if reads_output { &files.output } else { "/dev/null".as_ref() })?;
        let job = self.job(files, launcher)?;
        let mut running = Running::start(launcher, job, stdin.as_fd(), Size::mib(64).0)?;
        let mut stdout = Vec::new();
        running.by_ref().take(4096).read_to_end(&mut stdout)?;
        Ok((running.finish()?, stdout))
    }

    pub(super) fn check(
        &self,
        files: &CheckerFiles,
        launcher: &mut Launcher,
    ) -> Result<Judgement, Fault> {
        let (finished, stdout) = self.run_alone(files, launcher)?;
        if !self.may_have_crashed(&finished) {
            return self.judgement(&finished, &stdout, files);
        }
        // The submission has no say in how the checker treats the jury's own answer.
        let (control, _) = self.run_alone(&files.with_answer_as_output()?, launcher)?;
        let accepts_answer = control.outcome.exit_code().is_some_and(|code| self.accepts(code));
        match self.uncaught(&finished) {
            Some(uncaught) if accepts_answer && uncaught.may_be_about_the_output() => {
                Ok(self.rejection(&uncaught))
            }
            None if !self.may_have_crashed(&control) || !crashed_alike(&finished, &control) => {
                self.judgement(&finished, &stdout, files)
            }
            _ => Err(self.crash(&finished, files)),
        }
    }

    /// Reads the verdict of an interactor that has ended. `met_eof` says that it was waiting for a submission which had ended.
    pub fn interactor_judgement(
        &self,
        finished: &Finished,
        met_eof: bool,
        files: &CheckerFiles,
        launcher: &mut Launcher,
    ) -> Result<Judgement, Fault> {
        if !self.may_have_crashed(finished) {
            return self.judgement(finished, &[], files);
        }
        // A crash that also comes with no submission to talk to is not the submission's doing.
        let mut crashes_alone = || {
            Ok::<_, Fault>(!met_eof && crashed_alike(finished, &self.run_alone(files, launcher)?.0))
        };
        match self.uncaught(finished) {
            Some(uncaught) if uncaught.may_be_about_the_output() && !crashes_alone()? => {
                Ok(self.rejection(&uncaught))
            }
            None if !crashes_alone()? => self.judgement(finished, &[], files),
            _ => Err(self.crash(finished, files)),
        }
    }

    /// Whether this exit code of the tool leaves the submission a chance.
    pub fn accepts(&self, code: i32) -> bool {
        if self.protocol == Protocol::Kattis {
            code == 42
        } else {
            code == 0 || code == testlib::POINTS
        }
    }

    /// Whether the exit code is a verdict that a runtime also gives when it dies, and something looks like a stack trace.
    fn may_have_crashed(&self, finished: &Finished) -> bool {
        let is_ambiguous = self.protocol == Protocol::Testlib
            && matches!(finished.outcome.exit_code(), Some(1 | 2));
        is_ambiguous && (explain::shows_crash(finished) || self.uncaught(finished).is_some())
    }

    fn uncaught(&self, finished: &Finished) -> Option<Uncaught> {
        Uncaught::find(&both_ends(finished), self.runnable.folder())
    }

    fn rejection(&self, uncaught: &Uncaught) -> Judgement {
        let summary = text::head(uncaught.summary.as_bytes(), 1);
        Judgement::new(
            Verdict::Wa,
            format!("the {} stopped at the output with {summary}", self.role),
        )
    }

    fn fault(&self, what: &str) -> Fault {
        Fault::Problem(format!("the {} {} {what}", self.role, self.label))
    }

    fn crash(&self, finished: &Finished, files: &CheckerFiles) -> Fault {
        let mut description = explain::tool_failure(finished, &resources(files.time));
        if self.protocol != Protocol::Kattis
            && matches!(finished.outcome.exit_code(), Some(42 | 43))
        {
            description += "\nif it speaks the Kattis protocol, say so with --protocol kattis";
        }
        self.fault(&description)
    }

    /// Takes the tool's exit code at its word. A tool that broke its protocol is the problem's fault.
    pub fn judgement(
        &self,
        finished: &Finished,
        stdout: &[u8],
        files: &CheckerFiles,
    ) -> Result<Judgement, Fault> {
        let stderr = &finished.stderr.head;
        let message = text::head(if stderr.is_empty() { stdout } else { stderr }, MESSAGE_LINES);
        let judgement = finished.outcome.exit_code().and_then(|code| match self.protocol {
            Protocol::Testlib => {
                let printed = if stderr.is_empty() {
                    String::from_utf8_lossy(stdout).into()
                } else {
                    both_ends(finished)
                };
                let is_quoted = &|words: &str| file_holds(&files.output, words);
                TestlibReply { code, printed: &printed, message, is_quoted }
                    .judgement(files.options.scores)
            }
            Protocol::Kattis => protocols::kattis(code, message, files.feedback()),
            Protocol::Cms => (code == 0).then(|| protocols::cms(stdout, stderr)),
        });
        judgement.ok_or_else(|| self.crash(finished, files))?.map_err(|what| self.fault(&what))
    }
}

/// The start of a tool's standard error and, if it was too long to keep whole, its end.
fn both_ends(finished: &Finished) -> String {
    let (head, tail) = (&finished.stderr.head, &finished.stderr.tail);
    let parts: &[&[u8]] = if tail.starts_with(head) { &[tail] } else { &[head, tail] };
    String::from_utf8_lossy(&parts.join(&b'\n')).into()
}

fn crashed_alike(one: &Finished, other: &Finished) -> bool {
    one.outcome.exit_code() == other.outcome.exit_code() && one.stderr.tail == other.stderr.tail
}

fn file_holds(path: &Path, words: &str) -> bool {
    let Ok(mut file) = File::open(path) else { return false };
    let mut window = Vec::new();
    while file.by_ref().take(1 << 16).read_to_end(&mut window).is_ok_and(|length| length > 0) {
        if memchr::memmem::find(&window, words.as_bytes()).is_some() {
            return true;
        }
        window.drain(..window.len().saturating_sub(words.len()));
    }
    false
}
