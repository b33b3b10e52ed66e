//! Asks the languages which of a student's files make the program.

use std::path::Path;

use judge_base::{Size, clean};
use judge_languages::{
    Fit, Languages, ProgramFinder, Purpose, SourceFile, is_any_header, languages_of,
};

use super::gather::{HandIn, StudentFile};

/// A student's program, as files of the hand-in.
pub struct ProgramFiles<'a> {
    pub main: &'a StudentFile,
    /// The files that must be compiled with the main one.
    pub companions: Vec<&'a StudentFile>,
    /// Which other files could have started the program, and why they did not.
    pub passed_over: Vec<&'a StudentFile>,
    pub reason: &'static str,
}

/// Only a file that has a `fit` may start the program, and only one that `may_help` is built with it.
pub fn find<'a>(
    hand_in: &'a HandIn,
    problem: &str,
    languages: &Languages,
    fit: impl Fn(&StudentFile) -> Option<Fit>,
    may_help: impl Fn(&StudentFile) -> bool,
) -> Option<ProgramFiles<'a>> {
    let mut files = Vec::new();
    for file in &hand_in.files {
        let StudentFile { path, name, root, .. } = file;
        let language = languages_of(languages, path).first().copied();
        let (fit, is_header) = (fit(file), language.is_none() && is_any_header(languages, path));
        if fit.is_some() || (language.is_some() && may_help(file)) || is_header {
            files.push(SourceFile { path, name, language, root: root.as_deref(), fit });
        }
    }
    let read = &|path: &Path| clean::read_text(path, Size::mib(8)).unwrap_or_default();
    let purpose = Purpose::Submission(problem);
    let found = ProgramFinder { languages, files: &files, purpose, read }.find()?;
    let own = |found: &SourceFile| hand_in.files.iter().find(|file| file.path == found.path);
    let companions = found.units.iter().filter(|unit| unit.path != found.main.path);
    Some(ProgramFiles {
        main: own(found.main)?,
        companions: companions.filter_map(|unit| own(unit)).collect(),
        passed_over: found.passed_over.iter().filter_map(|other| own(other)).collect(),
        reason: found.reason,
    })
}
