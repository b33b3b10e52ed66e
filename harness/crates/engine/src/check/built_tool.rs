//! Starts a checker, interactor or manager as its protocol says, and reads its verdict.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::fd::BorrowedFd;
use std::path::Path;
use std::sync::Arc;

use judge_base::{Fault, Size, Time, text};
use judge_languages::crash_guard::Exception;
use judge_languages::messages::last_exception;
use judge_model::{Objective, Protocol, Role, Verdict};
use judge_sandbox::{Finished, Job, Launcher, ResourceLimits, Running};

use super::checker_files::CheckerFiles;
use super::protocols::{self, MESSAGE_LINES};
use super::testlib::{self, TestlibReply};
use crate::crash_guard::ReadyGuard;
use crate::judgement::Judgement;
use crate::resources::{default_tool_resources, raised_to};
use crate::tool_end::tool_failure;
use crate::{Runnable, explain};

/// Says whether the submission printed some words, which a tool's message may then only be quoting.
pub type IsQuoted<'a> = &'a dyn Fn(&str) -> bool;

/// A checker, interactor or manager that has been built.
#[derive(Clone, Debug)]
pub struct BuiltTool {
    pub role: Role,
    pub label: String,
    pub runnable: Arc<Runnable>,
    /// Set if its crash could be taken for a verdict, and its language has a guard.
    pub(crate) guard: Option<Arc<ReadyGuard>>,
    pub protocol: Protocol,
    /// Whether nothing names the protocol.
    pub is_protocol_assumed: bool,
    pub full_score: Option<f64>,
    /// Whether it has passed the reference where it does not pass the answer, which is only a hint.
    pub takes_answers_as_hints: bool,
    /// Whether a class's work will show if the answers that it fails are only hints.
    pub awaits_class: bool,
    /// Set if the points that it gives are a raw score.
    pub raw_objective: Option<Objective>,
}

/// The time limit follows the submission's, so that a checker that hangs does not hold every case
/// for a minute.
fn resources(files: &CheckerFiles) -> ResourceLimits {
    let (usual, time) = (default_tool_resources(), files.time.0);
    let cpu = (time * 10).clamp(Time::secs(10).0, usual.cpu).max(time * 2);
    raised_to(ResourceLimits { cpu, ..usual }, files.tool_limits)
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
        let mut job = self.runnable.job(&args, resources(files), launcher.reset()?);
        job.resources.disk += self.runnable.data_files.place(launcher.scratch(), None)?;
        if let Some(guard) = &self.guard {
            guard.attach_to_tool(&mut job, &self.runnable);
        }
        job.given = [input, answer, output].map(Into::into).into();
        if self.role != Role::Checker || self.protocol == Protocol::Kattis {
            job.write.push(files.feedback().into());
        }
        Ok(job)
    }

    /// Describes a manager's run. CMS gives it the FIFOs alone; under other protocols they follow
    /// the usual files.
    pub fn manager_job(
        &self,
        files: &CheckerFiles,
        fifos: &[&Path],
        launcher: &mut Launcher,
    ) -> Result<Job, Fault> {
        let mut job = self.job(files, launcher)?;
        let end = job.argv.len() - files.options.checker_args.len();
        let start = if self.protocol == Protocol::Cms { end - 3 } else { end };
        job.argv.splice(start..end, fifos.iter().map(Into::into));
        job.write.extend(fifos.iter().map(Into::into));
        Ok(job)
    }

    /// Runs a job to its end. Gives how it ended, and the start of its standard output.
    pub(super) fn run(
        job: Job,
        stdin: BorrowedFd,
        launcher: &mut Launcher,
    ) -> Result<(Finished, Vec<u8>), Fault> {
        let mut running = Running::start(launcher, job, stdin, Size::mib(64).0)?;
        let mut stdout = Vec::new();
        running.by_ref().take(4096).read_to_end(&mut stdout)?;
        Ok((running.finish()?, stdout))
    }

    /// Whether this exit code accepts the output, wholly or in part.
    pub fn accepts(&self, code: i32) -> bool {
        if self.protocol == Protocol::Kattis {
            code == 42
        } else {
            code == 0 || code == testlib::POINTS
        }
    }

    /// The exception that the tool died of, if it runs under a guard.
    pub(super) fn exception(&self, finished: &Finished) -> Option<Exception> {
        self.guard.as_ref()?;
        Exception::of(finished.outcome.exit_code()?)
    }

    /// Whether a tool that has no guard ended with a verdict that a runtime also gives when it
    /// dies, and printed a stack trace. This only calls for a control run, as the trace may be quoted.
    pub(super) fn may_have_crashed(&self, finished: &Finished) -> bool {
        self.protocol == Protocol::Testlib
            && self.guard.is_none()
            && matches!(finished.outcome.exit_code(), Some(1 | 2))
            && explain::shows_crash(finished)
    }

    /// The verdict on an output that made the tool die of an exception.
    pub(super) fn rejection(&self, finished: &Finished) -> Judgement {
        let (role, summary) = (self.role, summary(finished));
        Judgement::new(Verdict::Wa, format!("the {role} stopped at the output with {summary}"))
    }

    pub(super) fn fault(&self, what: &str) -> Fault {
        Fault::Problem(format!("the {} {} {what}", self.role, self.label))
    }

    /// How the tool replied, if that has the form of another protocol than its own.
    pub(super) fn other_protocol(&self, finished: &Finished, stdout: &[u8]) -> Option<String> {
        let code = finished.outcome.exit_code()?;
        if self.protocol != Protocol::Kattis && matches!(code, 42 | 43) {
            return Some("if it speaks the Kattis protocol, say so with --protocol kattis".into());
        }
        let is_assumed = self.is_protocol_assumed && self.protocol == Protocol::Testlib;
        if code != 0 || !(is_assumed || self.protocol == Protocol::Kattis) {
            return None;
        }
        let share = protocols::lone_share(stdout)?;
        let otherwise = if is_assumed { ", or else say --protocol testlib" } else { "" };
        Some(format!(
            "it printed the score {share}; if it speaks CMS's protocol, say so with --protocol cms{otherwise}"
        ))
    }

    pub(super) fn crash(&self, finished: &Finished, stdout: &[u8], files: &CheckerFiles) -> Fault {
        if self.exception(finished).is_some() {
            let (summary, trace) = (summary(finished), &finished.stderr.tail);
            return self.fault(&format!("died of {summary}\n{}", text::tail(trace, 6)));
        }
        let mut description = tool_failure(finished, &resources(files));
        // A guard may end it by a signal, after a list of threads that pushes the cause out of sight.
        if self.guard.is_some()
            && finished.outcome.exit_code().is_none()
            && finished.outcome.stop_reason.is_none()
            && let Some(cause) = last_exception(&finished.stderr.head)
        {
            description = format!("died of {cause}");
        }
        if let Some(advice) = self.other_protocol(finished, stdout) {
            description += &format!("\n{advice}");
        }
        self.fault(&description)
    }

    /// Takes the tool's exit code at its word. A tool that broke its protocol is the problem's fault.
    pub fn judgement(
        &self,
        finished: &Finished,
        stdout: &[u8],
        files: &CheckerFiles,
        is_quoted: IsQuoted,
    ) -> Result<Judgement, Fault> {
        let stderr = &finished.stderr.head;
        let message = text::head(if stderr.is_empty() { stdout } else { stderr }, MESSAGE_LINES);
        let judgement = finished.outcome.exit_code().and_then(|code| match self.protocol {
            // Exit code 0 would accept whatever such a checker thinks of the output.
            Protocol::Testlib if code == 0 && self.other_protocol(finished, stdout).is_some() => {
                None
            }
            Protocol::Testlib => {
                let (printed, full_score) = (&all_printed(finished, stdout), self.full_score);
                let reply = TestlibReply { code, printed, message, is_quoted, full_score };
                match self.raw_objective {
                    Some(objective) => reply.raw_score(&String::from_utf8_lossy(stdout), objective),
                    None => reply.judgement(files.options.scores),
                }
            }
            Protocol::Kattis => protocols::kattis(code, message, files.feedback()),
            Protocol::Cms if code != 0 => None,
            Protocol::Cms if self.raw_objective.is_some() => {
                Some(protocols::cms_raw_score(stdout, message))
            }
            Protocol::Cms => Some(protocols::cms(stdout, stderr)),
        });
        let mut judgement = judgement
            .ok_or_else(|| self.crash(finished, stdout, files))?
            .map_err(|what| self.fault(&what))?;
        // Kattis's protocol has one message for the jury, and another for the contestant.
        if self.protocol != Protocol::Kattis {
            judgement.for_contestant = judgement.message.clone();
        }
        // An interactor may leave the scoring to a checker.
        if self.raw_objective.is_some()
            && self.role == Role::Checker
            && judgement.verdict == Verdict::Ac
            && judgement.credit.is_none()
        {
            return Err(
                self.fault("accepted the output but gave no score, such as a line `Score = N`")
            );
        }
        Ok(judgement)
    }
}

/// The type and message of the exception that a tool died of, which are only for showing.
fn summary(finished: &Finished) -> String {
    // A deep stack trace pushes the exception out of the tail.
    let printed = last_exception(&finished.stderr.tail).or(last_exception(&finished.stderr.head));
    printed.unwrap_or_else(|| "an exception".into())
}

/// The start of a tool's standard error and, if it was too long to keep whole, its end.
fn both_ends(finished: &Finished) -> String {
    let (head, tail) = (&finished.stderr.head, &finished.stderr.tail);
    let parts: &[&[u8]] = if tail.starts_with(head) { &[tail] } else { &[head, tail] };
    String::from_utf8_lossy(&parts.join(&b'\n')).into()
}

/// A tool's message: its standard error or, if that is empty, its standard output.
pub(super) fn all_printed(finished: &Finished, stdout: &[u8]) -> String {
    if finished.stderr.head.is_empty() {
        String::from_utf8_lossy(stdout).into()
    } else {
        both_ends(finished)
    }
}

pub(super) fn file_holds(path: &Path, words: &str) -> bool {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_words_are_found_across_the_end_of_a_chunk() {
        let output = tempfile::NamedTempFile::new().unwrap();
        for padding in (1 << 16) - 9..=1 << 16 {
            std::fs::write(&output, " ".repeat(padding) + "points 1").unwrap();
            assert!(
                file_holds(output.path(), "points 1") && !file_holds(output.path(), "points 2")
            );
        }
    }
}
