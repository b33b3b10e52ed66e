//! What the targets ask of a grader, which they build together with each submission.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};
use judge_base::{Size, clean};
use judge_languages::languages_of;

use super::Export;

impl Export<'_> {
    /// Whether a grader in this language is linked to a submission, so that neither needs the other's file name.
    pub(crate) fn links_graders(&self, language: &str) -> bool {
        self.languages.get(language).is_some_and(|row| row.rules.includes_text)
    }

    /// The language of one of the graders' files. A header has none.
    pub(crate) fn language_of_file(&self, name: &str) -> Option<&str> {
        languages_of(self.languages, Path::new(name)).first().copied()
    }

    /// The names of the graders' sources, by their language.
    pub(crate) fn grader_sources(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut sources = BTreeMap::<_, Vec<_>>::new();
        for (name, _) in &self.problem.rules.graders.files {
            if let Some(language) = self.language_of_file(name) {
                sources.entry(language).or_default().push(name.as_str());
            }
        }
        sources
    }

    /// Refuses a grader that includes the submission's text. Other judges would compile that twice, or not find it.
    pub(crate) fn ensure_graders_link(&self) -> Result<()> {
        let files = &self.problem.rules.graders.files;
        let linked_language =
            |name: &str| self.language_of_file(name).filter(|id| self.links_graders(id));
        let is_submission = |included: &String| {
            linked_language(included).is_some() && files.iter().all(|(own, _)| own != included)
        };
        for (name, path) in files {
            let Some(language) = linked_language(name).map(|id| &self.languages[id]) else {
                continue;
            };
            let code = language.syntax().without_comments(&clean::read_text(path, Size::mib(16))?);
            if let Some(included) = language.included_names(&code).into_iter().find(is_submission) {
                bail!(
                    "{name} includes the submission as {included}; let it declare the functions instead"
                );
            }
        }
        Ok(())
    }
}
