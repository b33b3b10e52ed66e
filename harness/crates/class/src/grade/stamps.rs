//! Notices a case that is edited while a class is graded.
//!
//! A journal files each result under the digest that its case had at the start. A result from an
//! edited case would come back as the truth once the edit was undone.

use judge_base::stamp::FileStamp;
use judge_model::{Case, JudgingRules};
use walkdir::WalkDir;

/// The stamp of each file that a run reads afresh, which costs far less than a digest.
#[derive(PartialEq)]
pub struct CaseStamp(Vec<Option<FileStamp>>);

impl CaseStamp {
    pub fn of(case: &Case, rules: &JudgingRules) -> Self {
        let included = rules.included.folders.iter().map(|(_, folder)| folder.as_path());
        let in_folders = included.flat_map(|folder| WalkDir::new(folder).sort_by_file_name());
        let own = case.files().map(|file| FileStamp::of(file.path()?));
        let own = own.into_iter().chain(case.options().paths().map(FileStamp::of));
        Self(in_folders.map(|entry| FileStamp::of(entry.ok()?.path())).chain(own).collect())
    }
}
