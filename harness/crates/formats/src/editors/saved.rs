//! The cases and limits that editors saved, in one form for all of them.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use judge_base::{Size, TempDir, Time};
use judge_model::{Case, CaseFile, Checker, Comparison, Problem};

/// The largest file of cases that is read.
pub(super) const MAX_SIZE: Size = Size::mib(64);

/// A case that is stored inside an editor's file.
pub(super) struct EmbeddedCase {
    pub(super) name: String,
    pub(super) input: Vec<u8>,
    pub(super) answer: Option<Vec<u8>>,
}

/// All that editors saved for one source.
#[derive(Default)]
pub struct EditorCases {
    /// The files that hold several cases each.
    pub bundles: Vec<PathBuf>,
    pub is_interactive: bool,
    pub(super) embedded: Vec<EmbeddedCase>,
    /// The cases that are plain files already.
    pub(super) plain: Vec<Case>,
    pub(super) time: Option<Time>,
    pub(super) memory: Option<Size>,
    pub(super) comparison: Option<Comparison>,
    pub(super) notes: Vec<String>,
}

/// A case whose answer is `answer`, if that file exists.
pub(super) fn plain_case(name: &str, input: PathBuf, answer: Option<PathBuf>) -> Case {
    let answer = answer.filter(|path| path.is_file());
    let missing = || CaseFile::Missing(format!("{name} has no answer"));
    Case::new(name, CaseFile::File(input), answer.map_or_else(missing, CaseFile::File))
}

impl EditorCases {
    pub fn is_empty(&self) -> bool {
        self.bundles.is_empty() && self.plain.is_empty()
    }

    /// Adds the cases and limits to `problem`. Gives the folder that its embedded cases were copied to.
    pub fn add_to(self, problem: &mut Problem) -> Result<Option<TempDir>> {
        let rules = &mut problem.rules;
        rules.limits.time = self.time.unwrap_or(rules.limits.time);
        rules.limits.memory = self.memory.unwrap_or(rules.limits.memory);
        if let (Checker::BuiltIn(own), Some(saved)) = (&mut rules.checker, self.comparison) {
            *own = saved;
        }
        problem.notes.extend(self.notes);
        problem.meta.editor_files = self.bundles;
        let mut cases = Vec::new();
        let folder = if self.embedded.is_empty() { None } else { Some(TempDir::new()?) };
        if let Some(folder) = &folder {
            for (index, case) in self.embedded.into_iter().enumerate() {
                let write = |end: &str, bytes: Vec<u8>| {
                    let path = folder.path().join(format!("{index}.{end}"));
                    fs::write(&path, bytes).map(|()| path)
                };
                let answer = case.answer.map(|answer| write("ans", answer)).transpose()?;
                cases.push(plain_case(&case.name, write("in", case.input)?, answer));
            }
        }
        let known = &problem.tests.cases;
        let is_new = |case: &Case| known.iter().all(|old| old.input.path() != case.input.path());
        cases.extend(self.plain.into_iter().filter(is_new));
        problem.tests.cases.extend(cases);
        Ok(folder)
    }
}
