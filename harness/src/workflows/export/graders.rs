//! What the targets ask of a grader, which they build together with each submission.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};
use judge_base::{Size, clean};
use judge_languages::languages_of;

use super::Export;
use super::inline::included_names;

/// The languages in which a grader is linked to a submission, so that neither needs the other's file name.
pub const LINKED_LANGUAGES: [&str; 2] = ["c", "cpp"];

impl Export<'_> {
    /// The language of one of the graders' files. A header has none.
    pub(super) fn language_of_file(&self, name: &str) -> Option<&str> {
        languages_of(&self.judge.settings.languages, Path::new(name)).first().copied()
    }

    /// The names of the graders' sources, by their language.
    pub(super) fn grader_sources(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut sources = BTreeMap::<_, Vec<_>>::new();
        for (name, _) in &self.problem.rules.graders.files {
            if let Some(language) = self.language_of_file(name) {
                sources.entry(language).or_default().push(name.as_str());
            }
        }
        sources
    }

    /// Refuses a grader that includes the submission's text. Other judges would compile that twice, or not find it.
    pub(super) fn ensure_graders_link(&self) -> Result<()> {
        let files = &self.problem.rules.graders.files;
        let is_linked = |name: &str| {
            self.language_of_file(name).is_some_and(|id| LINKED_LANGUAGES.contains(&id))
        };
        for (name, path) in files.iter().filter(|(name, _)| is_linked(name)) {
            let text = clean::read_text(path, Size::mib(16))?;
            let is_submission = |included: &&str| {
                is_linked(included) && files.iter().all(|(own, _)| own != included)
            };
            if let Some(included) = included_names(&text).find(is_submission) {
                bail!(
                    "{name} includes the submission as {included}; let it declare the functions instead"
                );
            }
        }
        Ok(())
    }
}
