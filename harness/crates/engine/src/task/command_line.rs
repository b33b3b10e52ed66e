//! The ordinary task, on a case that also says which exit code to give or which files to leave.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use judge_base::{Fault, Size, text};
use judge_model::{Case, FolderFile, Verdict};
use judge_sandbox::Launcher;

use crate::case_run::{CaseRun, Pass};
use crate::check::remove_prompts;
use crate::files::{WorkingFolder, fresh_file};
use crate::judgement::Judgement;
use crate::prepared::PreparedProblem;

/// What a program left, if it neither crashed nor passed a limit.
pub struct Ending<'a> {
    /// The input that it was given.
    pub input: &'a Path,
    pub exit_code: i32,
    /// Unset if what it printed is not to be checked.
    pub output: Option<&'a Path>,
    pub folder: WorkingFolder,
}

pub fn run(run: &CaseRun, launcher: &mut Launcher) -> Result<Vec<Pass>, Fault> {
    let printed = launcher.private_folder().join("printed");
    let finished = run.save(launcher, run.record.unwrap_or(&printed))?;
    if let Some(to) = run.record
        && run.rules().removes_prompts()
    {
        remove_prompts(to)?;
    }
    let ending = Ending {
        input: run.input,
        exit_code: finished.outcome.exit_code().unwrap_or_default(),
        output: if run.record.is_none() { Some(&printed) } else { None },
        folder: run.working_folder(launcher),
    };
    let check = || ending.check(run.prepared, run.case, run.limits.output, launcher);
    Ok(vec![run.conclude(finished, check)])
}

/// In the judge's own words, which a student may read.
fn rejection(verdict: Verdict, message: String) -> Judgement {
    Judgement { for_contestant: message.clone(), ..Judgement::new(verdict, message) }
}

/// Words a judgement of a file, which a checker gives as if of the output.
fn of_file(mut judgement: Judgement, name: &str) -> Judgement {
    if judgement.verdict != Verdict::Ac || judgement.credit.is_some() {
        for message in [&mut judgement.message, &mut judgement.for_contestant] {
            let divider = if message.is_empty() { "" } else { ": " };
            *message = format!("in the file {}{divider}{message}", text::inline(name));
        }
    }
    Judgement { answer_line: None, near_miss: None, ..judgement }
}

impl Ending<'_> {
    /// Copies the file that the program left to `to`, or says why it is rejected unseen.
    fn take(
        &self,
        file: &FolderFile,
        to: PathBuf,
        limit: Size,
    ) -> io::Result<Result<PathBuf, Judgement>> {
        let name = text::inline(&file.name);
        let Some(left) = self.folder.open(&file.name) else {
            return Ok(Err(rejection(Verdict::Wa, format!("left no file {name}"))));
        };
        if io::copy(&mut left.take(limit.0 + 1), &mut fresh_file(&to)?)? > limit.0 {
            let why = format!("the file {name} passed the output limit of {limit}");
            return Ok(Err(rejection(Verdict::Ole, why)));
        }
        Ok(Ok(to))
    }

    /// Judges the exit code, the output and each file. The first that earns least gives the verdict.
    /// No file may be larger than `limit`.
    pub fn check(
        &self,
        prepared: &PreparedProblem,
        case: &Case,
        limit: Size,
        launcher: &mut Launcher,
    ) -> Result<Judgement, Fault> {
        let (options, mut judgements) = (case.options(), Vec::new());
        // A checker program starts in the same folder, so everything is taken out of it first.
        let (copies, mut left) = (tempfile::tempdir_in(launcher.private_folder())?, Vec::new());
        if let Some(expected) = &options.answer_files {
            for (at, file) in expected.files.iter().enumerate() {
                left.push((file, self.take(file, copies.path().join(at.to_string()), limit)?));
            }
            for name in expected.empty_folders.iter().filter(|name| !self.folder.has_folder(name)) {
                let why = format!("left no folder {}", text::inline(name));
                judgements.push(rejection(Verdict::Wa, why));
            }
        }

        let (input, time) = (self.input, prepared.problem.rules.limits.time);
        let mut of_output = Judgement::accepted();
        if let Some(output) = self.output
            && !options.ignores_output
        {
            let answer = case.answer.path().unwrap_or("/dev/null".as_ref());
            let checker = prepared.checker()?;
            let mut files = checker.files(case, input, answer, time, launcher)?;
            files.output = output.to_owned();
            of_output = checker.check(&files, launcher)?;
        }
        if self.exit_code != options.exit_code {
            let why =
                format!("exit code {}, but {} is expected", self.exit_code, options.exit_code);
            return Ok(Judgement { excerpts: of_output.excerpts, ..rejection(Verdict::Wa, why) });
        }
        for (file, copy) in left {
            judgements.push(match copy {
                Ok(copy) => {
                    let checker = prepared.file_checker()?;
                    let mut files = checker.files(case, input, &file.path, time, launcher)?;
                    files.output = copy;
                    of_file(checker.check(&files, launcher)?, &file.name)
                }
                Err(rejection) => rejection,
            });
        }

        let lesser = |a: Judgement, b: Judgement| if b.worth() < a.worth() { b } else { a };
        let Some(of_files) = judgements.into_iter().reduce(lesser) else { return Ok(of_output) };
        if of_files.verdict != Verdict::Ac {
            // No setting that forgives the output would let the case pass.
            of_output.near_miss = None;
        }
        if of_output.worth() <= of_files.worth() {
            return Ok(of_output);
        }
        let prompt_readings = if of_files.earns_anything() { of_output.prompt_readings } else { 0 };
        Ok(Judgement { prompt_readings, ..of_files })
    }
}
