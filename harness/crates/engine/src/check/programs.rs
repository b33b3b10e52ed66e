//! Runs checker programs, and gives an interactor or a manager its files.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use judge_base::{Fault, Size, Time, text};
use judge_languages::messages::UncaughtException;
use judge_model::{Objective, Protocol, Role, Verdict};
use judge_sandbox::{Finished, Job, Launcher, ResourceLimits, Running, StopReason};

use super::checker_files::CheckerFiles;
use super::protocols::{self, MESSAGE_LINES};
use super::testlib::{self, TestlibReply};
use crate::files::open;
use crate::judgement::Judgement;
use crate::resources::{default_tool_resources, raised_to};
use crate::tool_end::tool_failure;
use crate::{Runnable, explain};

/// A checker, interactor or manager that has been built.
#[derive(Debug)]
pub struct BuiltTool {
    pub role: Role,
    pub label: String,
    pub runnable: Arc<Runnable>,
    pub protocol: Protocol,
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
    fn run(
        job: Job,
        stdin: BorrowedFd,
        launcher: &mut Launcher,
    ) -> Result<(Finished, Vec<u8>), Fault> {
        let mut running = Running::start(launcher, job, stdin, Size::mib(64).0)?;
        let mut stdout = Vec::new();
        running.by_ref().take(4096).read_to_end(&mut stdout)?;
        Ok((running.finish()?, stdout))
    }

    /// Unless `with_answer` is set, the checker gets only the input and the output.
    fn run_checker(
        &self,
        files: &CheckerFiles,
        with_answer: bool,
        launcher: &mut Launcher,
    ) -> Result<(Finished, Vec<u8>), Fault> {
        let stdin = open(if self.protocol == Protocol::Kattis {
            &files.output
        } else {
            "/dev/null".as_ref()
        })?;
        let mut job = self.job(files, launcher)?;
        if !with_answer {
            job.argv.remove(job.argv.len() - files.options.checker_args.len() - 1);
        }
        Self::run(job, stdin.as_fd(), launcher)
    }

    pub(super) fn check(
        &self,
        files: &CheckerFiles,
        launcher: &mut Launcher,
    ) -> Result<Judgement, Fault> {
        match self.check_with(files, true, launcher) {
            // The scorers of heuristic contests refuse a third argument.
            Err(Fault::Problem(first))
                if self.raw_objective.is_some() && self.protocol == Protocol::Testlib =>
            {
                self.check_with(files, false, launcher).map_err(|_| Fault::Problem(first))
            }
            judgement => judgement,
        }
    }

    fn check_with(
        &self,
        files: &CheckerFiles,
        with_answer: bool,
        launcher: &mut Launcher,
    ) -> Result<Judgement, Fault> {
        let (finished, stdout) = self.run_checker(files, with_answer, launcher)?;
        if !self.may_have_crashed(&finished) {
            return self.judgement(&finished, &stdout, files);
        }
        // A control run on the jury's own answer, in which the submission has no say, shows whose fault it is.
        let (control, _) =
            self.run_checker(&files.with_answer_as_output()?, with_answer, launcher)?;
        let crashes_alike = self.may_have_crashed(&control) && crashed_alike(&finished, &control);
        let is_empty = |path: &Path| path.metadata().is_ok_and(|data| data.len() == 0);
        let works_on_the_answer = if self.raw_objective.is_some() && is_empty(&files.answer) {
            // With no answer to try, it is enough that the output made a difference.
            !crashes_alike || is_empty(&files.output)
        } else {
            control.outcome.exit_code().is_some_and(|code| self.accepts(code))
        };
        match self.uncaught(&finished) {
            Some(uncaught) if works_on_the_answer && uncaught.may_be_about_the_output() => {
                Ok(self.rejection(&uncaught))
            }
            None if !crashes_alike => self.judgement(&finished, &stdout, files),
            _ => Err(self.crash(&finished, files)),
        }
    }

    /// Whether an interactor that failed as `finished` does so again with no submission at all:
    /// its input stays open and empty.
    pub fn fails_by_itself(
        &self,
        finished: &Finished,
        files: &CheckerFiles,
        launcher: &mut Launcher,
    ) -> Result<bool, Fault> {
        let (stdin, _kept_open) = std::io::pipe()?;
        let mut job = self.job(files, launcher)?;
        // A working interactor waits for ever, and a broken one ends as soon as it did before.
        job.resources.idle =
            finished.outcome.wall.min(job.resources.idle) + Duration::from_millis(50);
        let (alone, _) = Self::run(job, stdin.as_fd(), launcher)?;
        Ok(alone.outcome.stop_reason != Some(StopReason::Idle)
            && alone.outcome.end == finished.outcome.end)
    }

    /// Reads the verdict of an interactor that has ended.
    pub fn interactor_judgement(
        &self,
        finished: &Finished,
        files: &CheckerFiles,
        launcher: &mut Launcher,
    ) -> Result<Judgement, Fault> {
        if !self.may_have_crashed(finished) {
            return self.judgement(finished, &[], files);
        }
        if self.fails_by_itself(finished, files, launcher)? {
            return Err(self.crash(finished, files));
        }
        match self.uncaught(finished) {
            Some(uncaught) if uncaught.may_be_about_the_output() => Ok(self.rejection(&uncaught)),
            Some(_) => Err(self.crash(finished, files)),
            None => self.judgement(finished, &[], files),
        }
    }

    /// Whether this exit code accepts the output, wholly or in part.
    pub fn accepts(&self, code: i32) -> bool {
        if self.protocol == Protocol::Kattis {
            code == 42
        } else {
            code == 0 || code == testlib::POINTS
        }
    }

    /// Whether the exit code is a verdict that a runtime also gives when it dies, and something
    /// looks like a stack trace.
    fn may_have_crashed(&self, finished: &Finished) -> bool {
        let is_ambiguous = self.protocol == Protocol::Testlib
            && matches!(finished.outcome.exit_code(), Some(1 | 2));
        is_ambiguous && (explain::shows_crash(finished) || self.uncaught(finished).is_some())
    }

    fn uncaught(&self, finished: &Finished) -> Option<UncaughtException> {
        UncaughtException::find(
            &both_ends(finished),
            self.runnable.folder(),
            self.runnable.language.as_deref(),
        )
    }

    fn rejection(&self, uncaught: &UncaughtException) -> Judgement {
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
        let mut description = tool_failure(finished, &resources(files));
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
                let reply = TestlibReply { code, printed: &printed, message, is_quoted };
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
        let judgement = judgement
            .ok_or_else(|| self.crash(finished, files))?
            .map_err(|what| self.fault(&what))?;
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
