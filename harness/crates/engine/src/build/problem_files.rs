//! Files that a problem adds to every submission, such as a grader.

use std::path::Path;

use judge_model::IncludedFiles;

use super::entry_point::is_named_main;
use super::sources::Sources;
use super::staged::StagedFiles;
use super::{BuildFailure, Builder, imports};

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
        let named = imports::stems_named_in(
            &sources.files,
            &units
                .iter()
                .chain(&sources.units)
                .map(|unit| (unit.clone(), sources.language.as_str()))
                .collect::<Vec<_>>(),
            languages,
        );
        sources.units.extend(units);
        sources.units.sort();
        sources.units.dedup();
        sources.units.retain(|unit| imports::is_unit(unit, &sources.main, &named));
        Ok(())
    }
}
