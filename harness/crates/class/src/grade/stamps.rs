//! Notices a case that is edited while a class is graded.
//!
//! A journal files each result under the digest that its case had at the start. A result from an
//! edited case would come back as the truth once the edit was undone.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use judge_model::{Case, JudgingRules};
use walkdir::WalkDir;

/// The inode, size and time of last change of each file that a run reads afresh. Any write changes
/// it, even one that is undone, and it costs far less than a digest.
#[derive(PartialEq)]
pub struct CaseStamp(Vec<Option<(u64, u64, i64, i64)>>);

impl CaseStamp {
    pub fn of(case: &Case, rules: &JudgingRules) -> Self {
        let included = rules.included.folders.iter().map(|(_, folder)| folder.as_path());
        let folders = included.chain(case.options().files.as_deref());
        let in_folders = folders.flat_map(|folder| WalkDir::new(folder).sort_by_file_name());
        let stamp = |path: &Path| {
            let data = path.metadata().ok()?;
            Some((data.ino(), data.len(), data.ctime(), data.ctime_nsec()))
        };
        let own = case.files().map(|file| stamp(file.path()?));
        Self(in_folders.map(|entry| stamp(entry.ok()?.path())).chain(own).collect())
    }
}
