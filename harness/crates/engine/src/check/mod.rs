//! The one path from an output to a verdict, whether the output is fresh or was saved earlier.
//!
//! `builtin` compares outputs with answers, `built_tool` starts a problem's own programs, `testlib`
//! and `protocols` read what they say, `exception` knows a crash of theirs, and `checker_program` and
//! `interactor` find whose fault it is. `json` compares what a function returned, and `unprompted` an output that has
//! prompts in it. `answers` learns what is
//! only form from all of the problem's answers. `near_miss` and `failed_test` only explain a failure.

pub mod answer_form;
mod answer_prompts;
mod answers;
mod built_tool;
mod builtin;
mod checker_files;
mod checker_program;
pub mod failed_test;
mod interactor;
pub mod json;
mod near_miss;
mod prompts;
mod protocols;
mod testlib;
mod unprompted;

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use judge_base::{Digest, Fault, Size, Time, clean, encoding, read};
use judge_model::{Case, CaseOptions, Comparison, Layout, Problem, Task, ToolLimits, Verdict};
use judge_sandbox::Launcher;
use serde::{Deserialize, Serialize};

use self::answer_form::is_blank;
use self::answers::ProblemAnswers;
pub use self::built_tool::BuiltTool;
use self::builtin::Wording;
pub use self::checker_files::CheckerFiles;
pub use self::checker_program::Manner;
use self::near_miss::{Rejected, RememberingReader};
pub use self::protocols::{lone_share, share_of};
pub use self::unprompted::{hold_to_one_reading, remove_prompts, without_prompt_marks};
use crate::files::{cleaned_file, open, start_of};
pub use crate::judgement::Judgement;

/// What the file that a testlib interactor writes is for, where no checker program reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum InteractorOutput {
    /// The interactor's verdict is the whole verdict.
    #[default]
    Log,
    /// The built-in checker compares it with the answer.
    Result,
    /// Nothing shows which, so a dialogue gets a verdict only if both would give the same.
    Undecided,
}

/// A problem's checker, ready to use.
pub struct OutputChecker {
    /// Unset if the problem has checker programs, or if its task checks no output.
    comparison: Option<Comparison>,
    /// Every one of these must accept.
    programs: Vec<BuiltTool>,
    cleans_files: bool,
    tool_limits: ToolLimits,
    /// Whether the output is written by an interactor, and not by the judge.
    is_tool_output: bool,
    /// Whether it is unknown if a difference in the interactor's output file counts.
    is_undecided: bool,
    /// Whether the output is what a function returned.
    is_json: bool,
    answers: ProblemAnswers,
}

/// A built-in comparison that can read an output while the program prints it.
pub struct StreamingCheck<'a> {
    checker: &'a OutputChecker,
    answer: File,
    comparison: Comparison,
}

impl StreamingCheck<'_> {
    pub fn check(
        mut self,
        input: &Path,
        mut output: impl Read,
        answer_size: Size,
    ) -> io::Result<Result<Judgement, Fault>> {
        if self.checker.is_json {
            let (mut answer, mut result) = (Vec::new(), Vec::new());
            self.answer.read_to_end(&mut answer)?;
            output.read_to_end(&mut result)?;
            return Ok(json::compare(&answer, &result, self.comparison));
        }
        let mut output = RememberingReader::new(output);
        let judgement: Judgement =
            builtin::compare(&self.answer, answer_size.0, &mut output, self.comparison)?.into();
        if judgement.verdict == Verdict::Ac {
            return Ok(Ok(judgement));
        }
        self.answer.rewind()?;
        let texts = [RememberingReader::new(self.answer).into_whole()?, output.into_whole()?];
        Ok(self.checker.explain(judgement, input, texts, self.comparison))
    }
}

/// Whether `cleaned` is a copy of `answer` that has lost a byte order mark.
fn has_lost_bom(answer: &Path, cleaned: &Path) -> io::Result<bool> {
    Ok(cleaned != answer && encoding::has_bom(&read::start(answer, 3)?))
}

impl OutputChecker {
    /// `programs` are the problem's checker programs, built.
    pub fn new(problem: &Problem, programs: Vec<BuiltTool>) -> Self {
        let rules = &problem.rules;
        Self {
            comparison: if rules.task.checks_output() { rules.checker.comparison() } else { None },
            programs,
            cleans_files: rules.clean_input,
            tool_limits: rules.tool_limits,
            is_tool_output: !rules.task.checks_output(),
            is_undecided: false,
            is_json: matches!(rules.task, Task::Function(_)),
            answers: ProblemAnswers::new(
                rules,
                problem.tests.cases.iter().chain(&problem.unchosen_cases),
            ),
        }
    }

    pub fn set_interactor_output(&mut self, problem: &Problem, output: InteractorOutput) {
        if output != InteractorOutput::Log {
            self.comparison = problem.rules.checker.comparison();
            self.is_undecided = output == InteractorOutput::Undecided;
        }
    }

    /// Gives the verdict on a dialogue that the interactor has `accepted`.
    pub fn check_interactor_output(
        &self,
        accepted: Judgement,
        case: &Case,
        files: &CheckerFiles,
        launcher: &mut Launcher,
    ) -> Result<Judgement, Fault> {
        if self.comparison.is_none() {
            return self.ask_programs(accepted, files, launcher);
        } else if self.is_undecided && (is_blank(&files.output)? || is_blank(&files.answer)?) {
            return Ok(accepted);
        } else if case.answer.path().is_none() {
            let why = "there is no answer to compare the interactor's output file with";
            return Err(Fault::Problem(why.into()));
        }
        let compared = self.check_as_printed(files, true, launcher)?;
        if compared.verdict == Verdict::Ac {
            return Ok(accepted);
        } else if !self.is_undecided {
            return Ok(compared);
        }
        Err(Fault::Problem(format!(
            "the interactor accepted the program, but its output file is not the answer: {}\n\
             if the two must match, name a checker, as with --checker tokens; if the file is only \
             a log, a solution in submissions/accepted will show that",
            compared.message
        )))
    }

    pub fn programs(&self) -> &[BuiltTool] {
        &self.programs
    }

    /// The digest of what a verdict on one case takes from the answers of the others.
    pub fn learned_digest(&self) -> Result<Digest, Fault> {
        let (mut prompts, mut wording) = (None, None);
        if let Some(comparison) = self.comparison {
            if self.answers.ignores_prompts {
                prompts = Some(self.answers.prompts()?);
            }
            if comparison.layout == Layout::Numbers {
                wording = Some(self.answers.wording()?);
            }
        }
        if self.is_tool_output && self.comparison.is_some() {
            return Digest::of("learned, and compares", &(prompts, wording, self.is_undecided));
        }
        Digest::of("learned", &(prompts, wording))
    }

    /// Adds to a rejection the setting that would forgive it. `texts` are the answer and the output,
    /// each unless it is too large.
    fn explain(
        &self,
        mut judgement: Judgement,
        input: &Path,
        texts: [Option<Vec<u8>>; 2],
        rules: Comparison,
    ) -> Result<Judgement, Fault> {
        let [Some(answer), Some(output)] = &texts else { return Ok(judgement) };
        let first_look = Rejected {
            input: &[],
            answer,
            output,
            rules,
            ignores_prompts: self.answers.ignores_prompts,
            answers: &[],
            wording: &Wording::default(),
        };
        if self.cleans_files && rules.layout != Layout::Numbers && first_look.is_answer_recoded() {
            let why = "the output is the answer's text in UTF-8, but the answer is in another \
                encoding; save it as UTF-8, or compare the bytes with --raw-input";
            return Err(Fault::Problem(why.into()));
        }
        // Most wrong outputs are nowhere near, and for those no other file need be read.
        if first_look.near_miss().is_some()
            && let Some(answers @ [_, ..]) = self.answers.for_advice()
        {
            let input = &clean::bytes(&read::start(input, near_miss::MAX_BYTES)?);
            let wording = self.answers.wording()?;
            judgement.near_miss = Rejected { input, answers, wording, ..first_look }.near_miss();
        }
        Ok(judgement)
    }

    fn comparison_for(&self, options: &CaseOptions) -> Option<Comparison> {
        self.comparison.map(|comparison| options.comparison.unwrap_or(comparison))
    }

    fn clean_answer(
        &self,
        comparison: Comparison,
        answer: &Path,
        launcher: &Launcher,
    ) -> Result<(File, PathBuf), Fault> {
        // Under `tokens` a CR is spacing already, and under `exact` it is meant to count.
        let cleans_line_ends =
            self.cleans_files && !matches!(comparison.layout, Layout::Tokens | Layout::Exact);
        Ok(cleaned_file(answer, launcher.private_folder().join("answer"), cleans_line_ends)?)
    }

    /// Gives nothing if the check needs the whole output in a file.
    pub fn streaming(
        &self,
        case: &Case,
        answer: &Path,
        launcher: &Launcher,
    ) -> Result<Option<StreamingCheck<'_>>, Fault> {
        let Some(comparison) = self.comparison_for(case.options()) else { return Ok(None) };
        if !case.options().other_answers.is_empty()
            || self.answers.ignores_prompts
            || matches!(comparison.layout, Layout::Unordered | Layout::Numbers)
        {
            return Ok(None);
        }
        let (file, cleaned) = self.clean_answer(comparison, answer, launcher)?;
        if has_lost_bom(answer, &cleaned)? {
            return Ok(None);
        }
        Ok(Some(StreamingCheck { checker: self, answer: file, comparison }))
    }

    /// Lays out the files for [`Self::check`] in the launcher's private folder. The output is yet to be written.
    pub fn files<'a>(
        &self,
        case: &'a Case,
        input: &Path,
        answer: &Path,
        time: Time,
        launcher: &Launcher,
    ) -> Result<CheckerFiles<'a>, Fault> {
        let folder = launcher.private_folder();
        let cleaned = |path: &Path, name: &str| {
            if self.cleans_files {
                cleaned_file(path, folder.join(name), true).map(|(_, path)| path)
            } else {
                Ok(path.to_owned())
            }
        };
        let clean_answer = match self.comparison_for(case.options()) {
            Some(comparison) => self.clean_answer(comparison, answer, launcher)?.1,
            None => cleaned(answer, "answer")?,
        };
        let feedback = tempfile::tempdir_in(folder)?;
        // An interactor may write only in the feedback folder.
        let output = if self.is_tool_output { feedback.path() } else { folder }.join("output");
        Ok(CheckerFiles {
            input: cleaned(input, "input")?,
            answer_had_bom: has_lost_bom(answer, &clean_answer)?,
            answer: clean_answer,
            output,
            options: case.options(),
            time,
            tool_limits: self.tool_limits,
            feedback,
        })
    }

    pub fn check(&self, files: &CheckerFiles, launcher: &mut Launcher) -> Result<Judgement, Fault> {
        let mut best = self.check_against_one(files, launcher)?;
        for answer in &files.options.other_answers {
            if best.verdict == Verdict::Ac && best.credit.is_none() {
                break;
            }
            let spare = launcher.private_folder().join("other-answer");
            let is_exact = self.comparison.is_some_and(|rules| rules.layout == Layout::Exact);
            let (_, answer) = cleaned_file(answer, spare, self.cleans_files && !is_exact)?;
            let other = self.check_against_one(&files.with(&answer, &files.output)?, launcher)?;
            if other.worth() > best.worth() {
                best = other;
            }
        }
        Ok(best)
    }

    fn check_against_one(
        &self,
        files: &CheckerFiles,
        launcher: &mut Launcher,
    ) -> Result<Judgement, Fault> {
        let folder = launcher.private_folder().to_owned();
        // The answer has lost its mark, so an output that has the answer's very bytes must too.
        let decoded;
        let mut files = files;
        if files.answer_had_bom {
            let (_, output) = cleaned_file(&files.output, folder.join("decoded-output"), false)?;
            decoded = files.with(&files.answer, &output)?;
            files = &decoded;
        }
        if !self.answers.ignores_prompts {
            return self.check_as_printed(files, true, launcher);
        }
        let answers = self.programs.is_empty().then_some(&self.answers);
        unprompted::check(files, &folder, answers, |files, is_shown| {
            self.check_as_printed(files, is_shown, launcher)
        })
    }

    /// Only a failure that `is_shown` is explained.
    fn check_as_printed(
        &self,
        files: &CheckerFiles,
        is_shown: bool,
        launcher: &mut Launcher,
    ) -> Result<Judgement, Fault> {
        let Some(comparison) = self.comparison_for(files.options) else {
            return self.ask_programs(Judgement::accepted(), files, launcher);
        };
        let CheckerFiles { answer, output, .. } = files;
        if self.is_json {
            return json::compare(&fs::read(answer)?, &fs::read(output)?, comparison);
        }
        let is_numbers = comparison.layout == Layout::Numbers;
        let wording = if is_numbers { self.answers.wording()? } else { &Wording::default() };
        let judgement: Judgement =
            builtin::compare_files(open(answer)?, open(output)?, comparison, wording)?.into();
        if judgement.verdict == Verdict::Ac || !is_shown {
            return Ok(judgement);
        }
        let whole = |path| Ok::<_, Fault>(RememberingReader::new(open(path)?).into_whole()?);
        self.explain(judgement, &files.input, [whole(answer)?, whole(output)?], comparison)
    }

    /// Asks each checker program in turn, for as long as the output stands accepted.
    pub fn ask_programs(
        &self,
        mut judgement: Judgement,
        files: &CheckerFiles,
        launcher: &mut Launcher,
    ) -> Result<Judgement, Fault> {
        for program in &self.programs {
            let next = program.check(files, launcher)?.judgement?;
            judgement = Judgement { credit: next.credit.or(judgement.credit), ..next };
            if judgement.verdict != Verdict::Ac {
                judgement.excerpts =
                    Some((start_of(&files.answer, 5) + "\n", start_of(&files.output, 5) + "\n"));
                break;
            }
        }
        Ok(judgement)
    }
}
