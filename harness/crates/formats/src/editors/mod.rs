//! The cases that an editor's plug-in saved for one source file, read where they lie.
//!
//! cph, competitest and cargo-compete each keep all of a source's cases inside one file, so those
//! are copied out to a temporary folder. CP Editor, and competitest by default, keep plain files
//! beside the source.

mod cargo_compete;
mod competitest;
mod cph;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::{Size, TempDir, Time, walk};
use judge_model::{Case, CaseFile, Checker, Comparison, Problem};

/// The largest file of cases that is read.
const MAX_SIZE: Size = Size::mib(64);

/// A case that is stored inside an editor's file.
struct EmbeddedCase {
    name: String,
    input: Vec<u8>,
    answer: Option<Vec<u8>>,
}

/// All that editors saved for one source.
#[derive(Default)]
pub struct EditorCases {
    /// The files that hold several cases each.
    pub bundles: Vec<PathBuf>,
    pub is_interactive: bool,
    embedded: Vec<EmbeddedCase>,
    /// The cases that are plain files already.
    plain: Vec<Case>,
    time: Option<Time>,
    memory: Option<Size>,
    comparison: Option<Comparison>,
    notes: Vec<String>,
}

/// For `STEM_1.in` or `STEM_input1.txt`, gives STEM and the names that its answer may have.
pub fn owner_and_answers(input: &str) -> Option<(&str, Vec<String>)> {
    let (stem, rest) = input.rsplit_once('_')?;
    let is_number = |text: &&str| text.parse::<u32>().is_ok();
    if let Some(number) = rest.strip_suffix(".in").filter(is_number) {
        return Some((stem, ["ans", "out"].map(|end| format!("{stem}_{number}.{end}")).into()));
    }
    let number = rest.strip_prefix("input")?.strip_suffix(".txt").filter(is_number)?;
    Some((stem, vec![format!("{stem}_output{number}.txt")]))
}

/// A case whose answer is `answer`, if that file exists.
fn plain_case(name: &str, input: PathBuf, answer: Option<PathBuf>) -> Case {
    let answer = answer.filter(|path| path.is_file());
    let missing = || CaseFile::Missing(format!("{name} has no answer"));
    Case::new(name, CaseFile::File(input), answer.map_or_else(missing, CaseFile::File))
}

fn cases_beside(folder: &Path, stem: &str) -> Vec<Case> {
    let case = |path: PathBuf| {
        let (_, answers) = owner_and_answers(path.file_name()?.to_str()?)
            .filter(|(owner, _)| *owner == stem && path.is_file())?;
        let answer = answers.iter().map(|name| folder.join(name)).find(|path| path.is_file());
        Some(plain_case(path.file_stem()?.to_str()?, path.clone(), answer))
    };
    walk::entries(folder).into_iter().filter_map(case).collect()
}

impl EditorCases {
    /// `source` is an absolute path.
    pub fn of(source: &Path) -> Result<Self> {
        let mut saved = Self::default();
        if let Some((folder, stem)) =
            source.parent().zip(source.file_stem().and_then(|stem| stem.to_str()))
        {
            saved.plain = cases_beside(folder, stem);
            cph::read(source, &mut saved)?;
            competitest::read(&folder.join(format!("{stem}.testcases")), &mut saved)?;
            cargo_compete::read(folder, stem, &mut saved)?;
        }
        Ok(saved)
    }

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
        let folder = (!self.embedded.is_empty()).then(TempDir::new).transpose()?;
        for (index, case) in self.embedded.into_iter().enumerate() {
            let Some(folder) = &folder else { break };
            let write = |end: &str, bytes: Vec<u8>| {
                let path = folder.path().join(format!("{index}.{end}"));
                fs::write(&path, bytes).map(|()| path)
            };
            let answer = case.answer.map(|answer| write("ans", answer)).transpose()?;
            cases.push(plain_case(&case.name, write("in", case.input)?, answer));
        }
        let known = &problem.tests.cases;
        let is_new = |case: &Case| known.iter().all(|old| old.input.path() != case.input.path());
        cases.extend(self.plain.into_iter().filter(is_new));
        problem.tests.cases.extend(cases);
        Ok(folder)
    }
}
