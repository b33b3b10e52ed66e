//! Builds a submission together with the problem's grader, which holds `main` and calls the submission.

use std::path::{Path, PathBuf};

use judge_base::{Fault, text};
use judge_languages::messages::{is_error_besides_missing_name, is_syntax_error};
use judge_languages::{Language, extension_of};
use judge_model::Graders;

use super::sources::{JoinedGrader, Sources};
use super::staged::StagedFiles;
use super::{Build, BuildFailure, BuildProfile, Builder, Runnable};

/// The file name under which the grader imports or includes the submission, if it does.
fn imported_name(
    graders: &Graders,
    grader: &StagedFiles,
    main: &Path,
    submitted: &Path,
    row: &Language,
) -> Option<String> {
    let is_graders = |name: &String| {
        grader
            .contents
            .keys()
            .any(|path| path.ends_with(name) || path.with_extension("").ends_with(name))
    };
    let code = row.syntax().without_comments(&grader.text(main));
    let names = row.included_names(&code).into_iter();
    let mut names: Vec<_> = names.map(|name| name.trim_start_matches("./").to_owned()).collect();
    names.retain(|name| !is_graders(name) && !name.contains('/'));
    if let Some(source) = names.iter().find(|name| row.has_extension(extension_of(name.as_ref()))) {
        return Some(source.clone());
    }
    // Where the compiler is given every source, the two are linked and no name matters.
    if ![&row.build, &row.run].into_iter().flatten().any(|line| line.contains("{main}")) {
        return None;
    }
    let stem = submitted.file_stem().and_then(|stem| stem.to_str());
    let known = [graders.submission_name.as_deref(), stem]
        .into_iter()
        .flatten()
        .find(|known| names.iter().any(|name| name == known));
    let is_library = |name: &&str| {
        name.contains('.') || row.rules.library_modules.split(' ').any(|module| module == *name)
    };
    let name = known.or_else(|| names.iter().map(String::as_str).rfind(|name| !is_library(name)));
    Some(format!("{}.{}", name.or(graders.submission_name.as_deref())?, extension_of(main)))
}

impl Builder {
    /// Adds the grader of the submission's language, if the problem has one.
    pub(super) fn add_grader(
        &self,
        sources: &mut Sources,
        graders: &Graders,
    ) -> Result<(), BuildFailure> {
        let row = &self.languages[&sources.language];
        let is_source = |path: &Path| {
            row.has_extension(extension_of(path))
                || extension_of(path) == extension_of(&sources.main)
        };
        let mut grader = StagedFiles::default();
        for (name, path) in
            graders.files.iter().filter(|(_, path)| is_source(path) || row.is_header(path))
        {
            grader.add(sources.main.with_file_name(name), path, true)?;
        }
        let units: Vec<_> =
            grader.contents.keys().filter(|path| is_source(path)).cloned().collect();
        let is_named = |path: &&PathBuf| {
            path.file_stem().is_some_and(|stem| {
                ["grader", "stub", "main"].iter().any(|name| stem.eq_ignore_ascii_case(name))
            })
        };
        let has_main = |path: &&PathBuf| row.has_main(&grader.text(path));
        let Some(main) =
            units.iter().find(has_main).or(units.iter().find(is_named)).or(units.first()).cloned()
        else {
            return Ok(());
        };

        // A folder may hold a sample grader beside the solution, which must not be taken for it.
        if sources.units.len() > 1 {
            sources.units.retain(|unit| !grader.contents.contains_key(unit));
        }
        let submitted = sources
            .units
            .iter()
            .find(|unit| **unit == sources.main)
            .or(sources.units.first())
            .cloned();
        let mut submitted = submitted
            .ok_or_else(|| BuildFailure::rejected("it holds nothing but a copy of the grader"))?;
        let imported = imported_name(graders, &grader, &main, &submitted, row);
        let free_name = grader
            .contents
            .contains_key(&submitted)
            .then(|| format!("submission.{}", extension_of(&submitted)));
        if let Some(name) = imported.as_ref().or(free_name.as_ref()) {
            sources.rename(&submitted, name);
            submitted.set_file_name(name);
        }
        let includes_text = imported.is_some() && row.rules.includes_text;
        let name = main.file_name().unwrap_or_default().to_string_lossy().into_owned();
        sources.grader = Some(JoinedGrader {
            name,
            files: grader.contents.keys().cloned().collect(),
            includes_text,
        });
        sources.units.retain(|unit| !(includes_text && *unit == submitted));
        sources.units.extend(units);
        sources.files.contents.append(&mut grader.contents);
        sources.main = main;
        Ok(())
    }

    /// Builds a submission that may have a grader. An error that the grader also has by itself is the problem's fault.
    pub(super) fn compile_with_grader(&self, mut sources: Sources, profile: BuildProfile) -> Build {
        let setup = self.setup(&sources.language)?;
        let build = setup
            .compile(&sources, profile)
            .map(|runnable| Runnable { has_grader: sources.grader.is_some(), ..runnable }.into());
        let (Err(BuildFailure::Rejected(error)), Some(grader)) = (&build, sources.grader.clone())
        else {
            return build;
        };
        for (path, text) in &mut sources.files.contents {
            if !grader.files.contains(path) {
                text.clear();
            }
        }
        let Err(BuildFailure::Rejected(alone)) = setup.compile(&sources, profile) else {
            return build;
        };
        // Without the submission's text, a grader that includes it has errors of every kind but syntax.
        let is_own = |line: &str| {
            is_error_besides_missing_name(line)
                && (!grader.includes_text || is_syntax_error(line))
                && error.0.contains(line)
        };
        if !alone.0.lines().any(is_own) {
            return build;
        }
        let name = text::inline(&grader.name);
        Err(Fault::Problem(format!("the grader {name} does not build: {}", alone.0)).into())
    }
}
