//! The one path from an output to a verdict, whether the output is fresh or was saved earlier.
//!
//! `builtin` compares outputs with answers, `built_tool` starts a problem's own programs, `testlib`
//! and `protocols` read what they say, and `checker_program` and `interactor` find whose fault a
//! crash of theirs is. `json` compares what a function returned, and `unprompted` an output that has
//! prompts in it. `near_miss` and `failed_test` only explain a failure.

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

use judge_base::{Fault, Size, Time};
use judge_model::{Case, CaseOptions, Comparison, JudgingRules, Layout, Task, ToolLimits, Verdict};
use judge_sandbox::Launcher;

pub use self::built_tool::BuiltTool;
pub use self::checker_files::CheckerFiles;
pub use self::checker_program::Manner;
use self::near_miss::RememberingReader;
pub use self::protocols::{lone_share, share_of};
pub use self::unprompted::{remove_prompts, without_prompt_marks};
use crate::files::{cleaned_file, open, start_of};
pub use crate::judgement::Judgement;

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
    /// Whether the output is what a function returned.
    is_json: bool,
    ignores_prompts: bool,
}

/// A built-in comparison that can read an output while the program prints it.
pub struct StreamingCheck {
    answer: File,
    comparison: Comparison,
}

impl StreamingCheck {
    pub fn check(mut self, output: impl Read, answer_size: Size) -> io::Result<Judgement> {
        let mut output = RememberingReader::new(output);
        let mut judgement: Judgement =
            builtin::compare(&self.answer, answer_size.0, &mut output, self.comparison)?.into();
        if judgement.verdict != Verdict::Ac {
            self.answer.rewind()?;
            judgement.near_miss = near_miss::look_for(self.answer, output, self.comparison, false)?;
        }
        Ok(judgement)
    }
}

impl OutputChecker {
    /// `programs` are the problem's checker programs, built.
    pub fn new(rules: &JudgingRules, programs: Vec<BuiltTool>) -> Self {
        Self {
            comparison: if rules.task.checks_output() { rules.checker.comparison() } else { None },
            programs,
            cleans_files: rules.clean_input,
            tool_limits: rules.tool_limits,
            is_tool_output: !rules.task.checks_output(),
            is_json: matches!(rules.task, Task::Function(_)),
            ignores_prompts: rules.removes_prompts(),
        }
    }

    pub fn programs(&self) -> &[BuiltTool] {
        &self.programs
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
    ) -> Result<Option<StreamingCheck>, Fault> {
        let Some(comparison) = self.comparison_for(case.options()) else { return Ok(None) };
        if self.is_json
            || self.ignores_prompts
            || matches!(comparison.layout, Layout::Unordered | Layout::Numbers)
        {
            return Ok(None);
        }
        let (answer, _) = self.clean_answer(comparison, answer, launcher)?;
        Ok(Some(StreamingCheck { answer, comparison }))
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
        let answer = match self.comparison_for(case.options()) {
            Some(comparison) => self.clean_answer(comparison, answer, launcher)?.1,
            None => cleaned(answer, "answer")?,
        };
        let feedback = tempfile::tempdir_in(folder)?;
        // An interactor may write only in the feedback folder.
        let output = if self.is_tool_output { feedback.path() } else { folder }.join("output");
        Ok(CheckerFiles {
            input: cleaned(input, "input")?,
            answer,
            output,
            options: case.options(),
            time,
            tool_limits: self.tool_limits,
            feedback,
        })
    }

    pub fn check(&self, files: &CheckerFiles, launcher: &mut Launcher) -> Result<Judgement, Fault> {
        if !self.ignores_prompts {
            return self.check_as_printed(files, launcher);
        }
        let folder = launcher.private_folder().to_owned();
        unprompted::check(files, &folder, self.programs.is_empty(), |files| {
            self.check_as_printed(files, launcher)
        })
    }

    fn check_as_printed(
        &self,
        files: &CheckerFiles,
        launcher: &mut Launcher,
    ) -> Result<Judgement, Fault> {
        let Some(comparison) = self.comparison_for(files.options) else {
            return self.ask_programs(Judgement::accepted(), files, launcher);
        };
        let CheckerFiles { answer, output, .. } = files;
        if self.is_json {
            return json::compare(&fs::read(answer)?, &fs::read(output)?, comparison);
        }
        let mut judgement: Judgement =
            builtin::compare_files(open(answer)?, open(output)?, comparison)?.into();
        if judgement.verdict != Verdict::Ac {
            let output = RememberingReader::new(open(output)?);
            judgement.near_miss =
                near_miss::look_for(open(answer)?, output, comparison, self.ignores_prompts)?;
        }
        Ok(judgement)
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
