//! Files that a problem adds to every submission, such as a grader.

use std::path::Path;

use judge_languages::{is_named_main, without_included};
use judge_model::IncludedFiles;

use super::sources::Sources;
use super::staged::StagedFiles;
use super::{BuildFailure, Builder};

impl Builder {
    /// Adds the problem's files. They replace the submission's files of the same name, and one of them may start the program.
    pub(super) fn add_problem_files(
        &self,
        sources: &mut Sources,
        included: &IncludedFiles,
    ) -> Result<(), BuildFailure> {
        let Some(folder) = included.folder_for(&sources.language) else { return Ok(()) };
        let languages = &self.languages;
        let row = &languages[&sources.language];
        let real = folder
            .canonicalize()
            .map_err(|error| BuildFailure::unreadable(folder.display(), error))?;
        let mut files = StagedFiles::default();
        files.add_folder(
            sources.main.parent().unwrap_or(Path::new("")),
            &real,
            languages,
            &self.access,
        )?;
        files.fill(&included.constants);

        // PyPy's row claims `.py` only as a header.
        let is_unit = |path: &Path| {
            path.extension().is_some_and(|end| {
                row.has_extension(&end.to_string_lossy()) || Some(end) == sources.main.extension()
            })
        };
        let units: Vec<_> = files.contents.keys().filter(|path| is_unit(path)).cloned().collect();
        let is_entry_point = |path: &&std::path::PathBuf| match row.main {
            Some(_) => row.has_main(&files.text(path)),
            None => is_named_main(path),
        };
        if let Some(main) = units.iter().find(is_entry_point) {
            sources.main.clone_from(main);
        }
        sources.files.contents.append(&mut files.contents);
        sources.units.extend(units);
        sources.units.sort();
        sources.units.dedup();
        let read = &|path: &Path| sources.files.text(path).into_owned();
        sources.units = without_included(row, sources.units.clone(), &sources.main, read);
        Ok(())
    }
}
