//! Files that a problem adds to every submission, such as a grader.

use std::path::Path;

use judge_languages::without_included;
use judge_model::Problem;

use super::grader::Grader;
use super::sources::Sources;
use super::staged::StagedFiles;
use super::{BuildFailure, Builder};

impl Builder {
    /// Adds the files that the problem includes. If one of them starts the program, they are a
    /// grader. Otherwise they replace the submission's files of the same name.
    pub(super) fn add_problem_files(
        &self,
        sources: &mut Sources,
        problem: &Problem,
    ) -> Result<(), BuildFailure> {
        let included = &problem.rules.included;
        let Some(folder) = included.folder_for(&sources.language) else { return Ok(()) };
        let languages = &self.languages;
        let row = &languages[&sources.language];
        let real = folder
            .canonicalize()
            .map_err(|error| BuildFailure::unreadable(folder.display(), error))?;
        let place = sources.main.with_file_name("");
        let mut files = StagedFiles::default();
        files.add_folder(&place, &real, languages, &self.access)?;
        if included.limits_names {
            files.limit_names(&place);
        }
        files.fill(&included.constants);

        // PyPy's row claims `.py` only as a header.
        let is_unit = |path: &Path| {
            path.extension().is_some_and(|end| {
                row.has_extension(&end.to_string_lossy()) || Some(end) == sources.main.extension()
            })
        };
        let units: Vec<_> = files.contents.keys().filter(|path| is_unit(path)).cloned().collect();
        let drivers = included.drivers.iter().filter_map(|path| path.strip_prefix(folder).ok());
        if let Some(main) = drivers.map(|name| place.join(name)).find(|path| units.contains(path)) {
            let read = &|path: &Path| files.text(path).into_owned();
            let units = without_included(row, units, &main, read);
            return self
                .join_grader(sources, Grader { problem, row, files, units, main, folder: real });
        }
        let first_source = files.contents.keys().find(|path| is_unit(path) || row.is_header(path));
        sources.library =
            first_source.and_then(|path| path.file_name()).map(|name| name.display().to_string());
        sources.files.contents.append(&mut files.contents);
        sources.units.extend(units);
        sources.units.sort();
        sources.units.dedup();
        let read = &|path: &Path| sources.files.text(path).into_owned();
        sources.units = without_included(row, sources.units.clone(), &sources.main, read);
        Ok(())
    }
}
