//! Reads an interactor's verdict, and tells its own crash from one that the submission caused.

use std::os::fd::AsFd;
use std::time::Duration;

use judge_base::Fault;
use judge_languages::crash_guard::Exception;
use judge_model::Verdict;
use judge_sandbox::{Finished, Launcher, StopReason};

use super::built_tool::{BuiltTool, IsQuoted};
use super::checker_files::CheckerFiles;
use crate::judgement::Judgement;

impl BuiltTool {
    /// Runs the interactor with no submission: its input stays open and empty. Gives nothing if it
    /// waits for `patience`, as one that works does.
    fn run_alone(
        &self,
        files: &CheckerFiles,
        patience: Duration,
        launcher: &mut Launcher,
    ) -> Result<Option<Finished>, Fault> {
        let (stdin, _kept_open) = std::io::pipe()?;
        let mut job = self.job(files, launcher)?;
        job.resources.idle = patience.min(job.resources.idle) + Duration::from_millis(50);
        let (alone, _) = Self::run(job, stdin.as_fd(), launcher)?;
        Ok(if alone.outcome.stop_reason == Some(StopReason::Idle) { None } else { Some(alone) })
    }

    /// Whether an interactor that failed as `finished` does so again with no submission at all.
    pub fn fails_by_itself(
        &self,
        finished: &Finished,
        files: &CheckerFiles,
        launcher: &mut Launcher,
    ) -> Result<bool, Fault> {
        let alone = self.run_alone(files, finished.outcome.wall, launcher)?;
        Ok(alone.is_some_and(|alone| alone.outcome.end == finished.outcome.end))
    }

    /// How the interactor fails a program that has yet to say anything, if it does.
    pub fn failure_before_any_reply(
        &self,
        files: &CheckerFiles,
        launcher: &mut Launcher,
    ) -> Result<Option<Fault>, Fault> {
        let Some(alone) = self.run_alone(files, Duration::ZERO, launcher)? else { return Ok(None) };
        let judgement = self.judgement(&alone, &[], files, &|_| false);
        if alone.outcome.stop_reason.is_some()
            || judgement.is_ok_and(|judgement| judgement.verdict == Verdict::Ac)
        {
            return Ok(None);
        }
        Ok(Some(self.crash(&alone, &[], files)))
    }

    /// Reads the verdict of an interactor that has ended.
    pub fn interactor_judgement(
        &self,
        finished: &Finished,
        files: &CheckerFiles,
        is_quoted: IsQuoted,
        launcher: &mut Launcher,
    ) -> Result<Judgement, Fault> {
        let is_in_doubt = self.exception(finished).is_some() || self.may_have_crashed(finished);
        if is_in_doubt && self.fails_by_itself(finished, files, launcher)? {
            return Err(self.crash(finished, &[], files));
        }
        self.partners_judgement(finished, &[], files, is_quoted)
    }

    /// The verdict of an interactor or a manager, which may reject a reply by an exception.
    pub fn partners_judgement(
        &self,
        finished: &Finished,
        stdout: &[u8],
        files: &CheckerFiles,
        is_quoted: IsQuoted,
    ) -> Result<Judgement, Fault> {
        match self.exception(finished) {
            Some(Exception::Assertion | Exception::Parsing) => Ok(self.rejection(finished)),
            Some(Exception::Bug) => Err(self.crash(finished, &[], files)),
            None => self.judgement(finished, stdout, files, is_quoted),
        }
    }
}
