//! Builds a submission together with the problem's grader, which holds `main` and calls the submission.

use std::path::{Path, PathBuf};

use judge_base::{Fault, text};
use judge_languages::{Language, extension_of};
use judge_model::Graders;

use super::sources::Sources;
use super::staged::StagedFiles;
use super::{Build, BuildFailure, BuildProfile, Builder, Runnable, imports};

/// Modules of Python's library that a grader may well import, and so are not the submission.
const LIBRARY_MODULES: &str = "__future__ abc array atexit base64 bisect builtins collections contextlib copy ctypes dataclasses \
    datetime decimal enum fractions functools gc hashlib heapq importlib inspect io itertools json math numbers numpy operator os \
    pathlib pickle queue random re resource select signal statistics string struct subprocess sys threading time traceback types typing warnings";
/// What compilers say of a name that the submission was to define.
const MISSING_NAME: [&str; 9] = [
    "undefined reference",
    "undefined symbol",
    "ld returned",
    "linker command",
    "cannot find",
    "does not exist",
    "unresolved",
    "failed to resolve",
    "aborting due to",
];

/// How a grader's files were joined to a submission's.
#[derive(Clone, serde::Serialize)]
pub struct JoinedGrader {
    /// The name of the grader's main file.
    name: String,
    /// Where the grader's own files are staged.
    #[serde(skip)]
    files: Vec<PathBuf>,
    /// Whether the grader includes the submission's text, and so can say nothing sensible without it.
    #[serde(skip)]
    includes_text: bool,
}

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
    let mut names = imports::names_in(row, &grader.text(main));
    names.iter_mut().for_each(|name| *name = name.trim_start_matches("./").to_owned());
    names.retain(|name| !is_graders(name) && !name.contains('/'));
    if let Some(source) = names.iter().find(|name| row.has_extension(extension_of(name.as_ref()))) {
        return Some(source.clone());
    }
    // Where the compiler is given every source, the two are linked and no name matters.
    [&row.build, &row.run].into_iter().flatten().find(|line| line.contains("{main}"))?;
    let stem = submitted.file_stem().and_then(|stem| stem.to_str());
    let known = [graders.submission_name.as_deref(), stem]
        .into_iter()
        .flatten()
        .find(|known| names.iter().any(|name| name == known));
    let is_library = |name: &&str| {
        name.contains('.') || LIBRARY_MODULES.split(' ').any(|module| module == *name)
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
        let clashes = grader
            .contents
            .contains_key(&submitted)
            .then(|| format!("submission.{}", extension_of(&submitted)));
        if let Some(name) = imported.as_ref().or(clashes.as_ref()) {
            sources.rename(&submitted, name);
            submitted.set_file_name(name);
        }
        let includes_text = imported.is_some() && row.has_header("h");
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
        sources
            .files
            .contents
            .iter_mut()
            .filter(|(path, _)| !grader.files.contains(path))
            .for_each(|(_, text)| text.clear());
        let Err(BuildFailure::Rejected(alone)) = setup.compile(&sources, profile) else {
            return build;
        };
        let is_own = |line: &&str| {
            let is_missing_name = MISSING_NAME.iter().any(|words| line.contains(words))
                || (grader.includes_text && !line.contains("expected"));
            let is_error =
                line.contains("error:") || line.contains("Error:") || line.contains("error[");
            is_error && !is_missing_name && error.0.contains(*line)
        };
        match alone.0.lines().any(|line| is_own(&line)) {
            true => Err(Fault::Problem(format!(
                "the grader {} does not build: {}",
                text::inline(&grader.name),
                alone.0
            ))
            .into()),
            false => build,
        }
    }
}
