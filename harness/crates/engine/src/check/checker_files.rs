//! What a checker, interactor or manager is given for one case.

use std::io;
use std::path::{Path, PathBuf};

use judge_base::Time;
use judge_model::{CaseOptions, ToolLimits};

/// The files of one check. The input and the answer are clean.
pub struct CheckerFiles<'a> {
    pub input: PathBuf,
    pub answer: PathBuf,
    pub(super) answer_had_bom: bool,
    pub output: PathBuf,
    pub options: &'a CaseOptions,
    /// The submission's time limit, which a checker's own limit grows with.
    pub time: Time,
    pub tool_limits: ToolLimits,
    pub(super) feedback: tempfile::TempDir,
}

impl CheckerFiles<'_> {
    /// The one folder that a checker or interactor may write to, besides its working folder.
    pub fn feedback(&self) -> &Path {
        self.feedback.path()
    }

    /// Removes what a checker has written, so that it can start again.
    pub(super) fn empty_feedback(&self) -> io::Result<()> {
        for entry in std::fs::read_dir(self.feedback())? {
            let path = entry?.path();
            if path.is_file() && path != self.output {
                std::fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// The same check, as if the submission had printed the jury's answer.
    pub(super) fn with_answer_as_output(&self) -> io::Result<Self> {
        self.with(&self.answer, &self.answer)
    }

    /// The same check on other files, with an empty feedback folder.
    pub(super) fn with(&self, answer: &Path, output: &Path) -> io::Result<Self> {
        let (input, answer, output) = (self.input.clone(), answer.into(), output.into());
        Ok(Self {
            input,
            answer,
            output,
            feedback: tempfile::tempdir_in(self.feedback())?,
            ..*self
        })
    }
}
