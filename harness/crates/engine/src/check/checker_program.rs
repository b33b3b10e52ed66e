//! Asks a checker program about an output.
//!
//! Where its reply alone does not give the verdict, it is also run on the jury's answer, in which the
//! submission has no say.

use std::mem::MaybeUninit;
use std::os::fd::AsFd;
use std::path::Path;

use judge_base::{Fault, text};
use judge_languages::crash_guard::Exception;
use judge_model::{Protocol, Verdict};
use judge_sandbox::{Finished, Job, Launcher};
use rustix::fs::inotify;
use serde::{Deserialize, Serialize};

use super::answer_form::{has_form_of, misspellings_with_same_signs, read_if_small};
use super::built_tool::{BuiltTool, all_printed, file_holds};
use super::checker_files::CheckerFiles;
use super::protocols::lone_number;
use super::testlib::{POINTS, leading_points, points_info};
use crate::files::{open, write_fresh};
use crate::judgement::Judgement;

/// How a checker came to its verdict, or to none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Manner {
    /// It said what it meant to say, perhaps by a failed assertion.
    Deliberate,
    Crashed,
    PassedLimit,
    OtherProtocol,
}

pub struct Reply {
    /// An error is the checker's own failure.
    pub judgement: Result<Judgement, Fault>,
    pub manner: Manner,
}

/// Which files a checker is given.
#[derive(Clone, Copy, PartialEq)]
enum Arguments {
    All,
    /// The input and the output alone, as the scorers of heuristic contests insist.
    NoAnswer,
}

fn is_empty(path: &Path) -> bool {
    path.metadata().is_ok_and(|data| data.len() == 0)
}

fn crashed_alike(one: &Finished, other: &Finished) -> bool {
    one.outcome.exit_code() == other.outcome.exit_code() && one.stderr.tail == other.stderr.tail
}

impl Reply {
    fn is_acceptance(&self) -> bool {
        self.judgement.as_ref().is_ok_and(|judgement| judgement.verdict == Verdict::Ac)
    }
}

impl BuiltTool {
    /// An error is the machine's.
    pub fn check(&self, files: &CheckerFiles, launcher: &mut Launcher) -> Result<Reply, Fault> {
        let reply = self.ask(files, Arguments::All, launcher)?;
        let may_be_scorer = self.raw_objective.is_some() && self.protocol == Protocol::Testlib;
        // A scorer's complaint about a third argument may have the exit code of a rejection.
        let may_be_complaint = reply.judgement.is_err() || is_empty(&files.answer);
        if may_be_scorer && may_be_complaint && !reply.is_acceptance() {
            let second = self.ask(files, Arguments::NoAnswer, launcher)?;
            if second.is_acceptance() || (reply.judgement.is_err() && second.judgement.is_ok()) {
                return Ok(second);
            }
        }
        Ok(reply)
    }

    /// Whether the checker is seen to give its reply without reading the output, which must not be empty.
    pub fn ignores_output(
        &self,
        files: &CheckerFiles,
        launcher: &mut Launcher,
    ) -> Result<bool, Fault> {
        // To map a file, a program need only open it. But it is the judge that opens standard input.
        let mut events = inotify::WatchFlags::ACCESS;
        events.set(inotify::WatchFlags::OPEN, self.protocol != Protocol::Kattis);
        let flags = inotify::CreateFlags::NONBLOCK | inotify::CreateFlags::CLOEXEC;
        let Ok(watcher) = inotify::init(flags) else { return Ok(false) };
        if inotify::add_watch(&watcher, &files.output, events).is_err() {
            return Ok(false);
        }
        self.run_checker(files, Arguments::All, launcher)?;
        if self.raw_objective.is_some() {
            self.run_checker(files, Arguments::NoAnswer, launcher)?;
        }
        let mut buffer = [MaybeUninit::uninit(); 512];
        let mut has_event = || inotify::Reader::new(&watcher, &mut buffer).next().is_ok();
        if has_event() {
            return Ok(false);
        }
        // Not every file system reports reads, so the judge makes one to see.
        std::fs::read(&files.output)?;
        Ok(has_event())
    }

    /// Gives how the checker ended, and the start of its standard output.
    fn run_checker(
        &self,
        files: &CheckerFiles,
        arguments: Arguments,
        launcher: &mut Launcher,
    ) -> Result<(Finished, Vec<u8>), Fault> {
        let is_on_stdin = self.protocol == Protocol::Kattis;
        let stdin = open(if is_on_stdin { &files.output } else { "/dev/null".as_ref() })?;
        let mut job = self.job(files, launcher)?;
        if arguments == Arguments::NoAnswer {
            job.argv.remove(job.argv.len() - files.options.checker_args.len() - 1);
        }
        let may_skip_view = self.runnable.uses_tmp.get().is_none();
        let ran = Self::run(Job { may_skip_view, ..job }, stdin.as_fd(), launcher)?;
        if !may_skip_view || !ran.0.outcome.used_stand_ins {
            return Ok(ran);
        }
        self.runnable.uses_tmp.get_or_init(|| ());
        files.empty_feedback()?;
        self.run_checker(files, arguments, launcher)
    }

    fn ask(
        &self,
        files: &CheckerFiles,
        arguments: Arguments,
        launcher: &mut Launcher,
    ) -> Result<Reply, Fault> {
        let (finished, stdout) = self.run_checker(files, arguments, launcher)?;
        let mut on_the_answer =
            || self.run_checker(&files.with_answer_as_output()?, arguments, launcher);
        if let Some(info) = self.points_info(&finished, &stdout) {
            let (control, control_stdout) = on_the_answer()?;
            let is_right = self.points_info(&control, &control_stdout).as_ref() == Some(&info);
            return Ok(Self::reply_without_points(&info, is_right));
        }
        if let Some(score) = self.unannounced_score(&finished, &stdout) {
            let (control, control_stdout) = on_the_answer()?;
            if self.unannounced_score(&control, &control_stdout).is_some_and(|full| score < full) {
                let fault = self.fault(&format!(
                    "gave {score}, which is less than it gives the answer, but exited with 0; to \
                     give a score, print `points P` and exit with 7, or else say --protocol testlib"
                ));
                return Ok(Reply { judgement: Err(fault), manner: Manner::OtherProtocol });
            }
        }
        if self.exception(&finished).is_some() || self.may_have_crashed(&finished) {
            let (control, _) = on_the_answer()?;
            if let Some(mut reply) = self.blame_crash(&finished, &control, files) {
                if reply.manner == Manner::Crashed
                    && reply.judgement.is_ok()
                    && control.outcome.exit_code().is_some_and(|code| self.accepts(code))
                    && self.should_have_coped(files, arguments, launcher)?
                {
                    reply.judgement = Err(self.crash(&finished, &[], files).reworded(|how| {
                        format!("{how}\nthe output has the answer's form, so the fault may be the checker's")
                    }));
                }
                return Ok(reply);
            }
        }
        let judgement =
            self.judgement(&finished, &stdout, files, &|words| file_holds(&files.output, words));
        let manner = if judgement.is_ok() {
            Manner::Deliberate
        } else if finished.outcome.stop_reason.is_some() {
            Manner::PassedLimit
        } else if self.other_protocol(&finished, &stdout).is_some() {
            Manner::OtherProtocol
        } else {
            Manner::Crashed
        };
        Ok(Reply { judgement, manner })
    }

    /// Whether the output has the answer's form, and the checker gets through wrong outputs of that
    /// form with no crash. Then to crash is not its way of rejecting one.
    fn should_have_coped(
        &self,
        files: &CheckerFiles,
        arguments: Arguments,
        launcher: &mut Launcher,
    ) -> Result<bool, Fault> {
        let texts = (read_if_small(&files.output)?, read_if_small(&files.answer)?);
        let (Some(output), Some(answer)) = texts else { return Ok(false) };
        if !has_form_of(&output, &answer) {
            return Ok(false);
        }
        let (wrong, path) =
            (misspellings_with_same_signs(&answer), launcher.private_folder().join("misspelt"));
        for text in &wrong {
            write_fresh(&path, text)?;
            let (finished, _) =
                self.run_checker(&files.with(&files.answer, &path)?, arguments, launcher)?;
            if self.exception(&finished).is_some_and(|kind| kind != Exception::Assertion) {
                return Ok(false);
            }
        }
        Ok(!wrong.is_empty())
    }

    /// What looks like a score from a checker that exited with 0, where nothing says that this is meant.
    fn unannounced_score(&self, finished: &Finished, stdout: &[u8]) -> Option<f64> {
        let is_assumed = self.is_protocol_assumed && self.protocol == Protocol::Testlib;
        if !is_assumed || self.raw_objective.is_some() || finished.outcome.exit_code() != Some(0) {
            return None;
        }
        leading_points(&all_printed(finished, stdout)).or(lone_number(stdout))
    }

    /// What a checker that ended with testlib's `quitpi` said in place of points.
    fn points_info(&self, finished: &Finished, stdout: &[u8]) -> Option<String> {
        let gives_points =
            self.protocol == Protocol::Testlib && finished.outcome.exit_code() == Some(POINTS);
        if !gives_points || self.raw_objective.is_some() {
            return None;
        }
        points_info(&all_printed(finished, stdout)).map(String::from)
    }

    /// With no number to go by, an output is right if the checker says of it what it says of the answer.
    fn reply_without_points(info: &str, is_right: bool) -> Reply {
        let (verdict, is) = if is_right { (Verdict::Ac, "is") } else { (Verdict::Wa, "is not") };
        let info = text::clip(&text::inline(info), 100);
        let message = format!("points_info={info}, which {is} what the answer gets");
        Reply { judgement: Ok(Judgement::new(verdict, message)), manner: Manner::Deliberate }
    }

    /// Decides by the `control` run on the answer. Gives nothing if the checker did not crash after all.
    fn blame_crash(
        &self,
        finished: &Finished,
        control: &Finished,
        files: &CheckerFiles,
    ) -> Option<Reply> {
        let crashes_alike = crashed_alike(finished, control);
        let works = if self.raw_objective.is_some() && is_empty(&files.answer) {
            // With no answer to try, it is enough that the output made a difference.
            !crashes_alike || is_empty(&files.output)
        } else {
            self.takes_answers_as_hints
                || (self.awaits_class && !crashes_alike)
                || control.outcome.exit_code().is_some_and(|code| self.accepts(code))
        };
        match self.exception(finished) {
            Some(kind) if works && kind != Exception::Bug => {
                let is_crash = kind == Exception::Parsing;
                // An empty output is at fault whatever the checker makes of it.
                let checker_crashed = is_crash && !is_empty(&files.output);
                Some(Reply {
                    judgement: Ok(Judgement { checker_crashed, ..self.rejection(finished) }),
                    manner: if is_crash { Manner::Crashed } else { Manner::Deliberate },
                })
            }
            None if !crashes_alike => None,
            _ => Some(Reply {
                judgement: Err(self.crash(finished, &[], files)),
                manner: Manner::Crashed,
            }),
        }
    }
}
