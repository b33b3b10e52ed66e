//! Builds a submission together with the problem's grader, which holds `main` and calls the submission.
//!
//! `files` gathers the grader with its helpers, `module_name` finds the name under which it imports
//! the submission, `clashes` and `star_imports` keep their names apart, `blame` tries whether it builds
//! by itself, and `leftovers` explains a submission that is still a program of its own.

mod blame;
mod clashes;
mod files;
mod leftovers;
mod module_name;
mod star_imports;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::{Digest, Fault, Size, clean, text, walk};
use judge_languages::{Language, extension_of};
use judge_model::Problem;

pub(super) use self::files::Grader;
use super::sources::{JoinedGrader, Sources};
use super::{Build, BuildFailure, BuildProfile, Builder, Runnable};

/// The grader, or else the included library, that a submission is built with.
pub struct GraderInUse {
    /// The name of its main file.
    pub name: String,
    pub language: String,
    pub extension: String,
    /// The text of the file that starts the program.
    text: String,
    folder: Option<PathBuf>,
}

impl GraderInUse {
    /// Submissions whose functions do nothing, made from the `error` that an empty one gets.
    pub fn stubs(&self, error: &str, row: &Language) -> Vec<String> {
        let (Some(stubs), Some(folder)) = (row.rules.stubs, &self.folder) else {
            return Vec::new();
        };
        // An empty submission is given no helpers, and a stub must not take the place of one.
        let mut beside = BTreeSet::new();
        for path in walk::entries(folder) {
            if row.has_extension(extension_of(&path)) && !path.ends_with(&self.name) {
                let text = clean::read_text(&path, Size::mib(16)).unwrap_or_default();
                beside.extend(row.defined_names(&text));
            }
        }
        let mut lines = Vec::from_iter(error.lines());
        lines.retain(|line| {
            !line
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .any(|word| beside.contains(word))
        });
        stubs(&lines.join("\n"), &self.text)
    }

    pub(super) fn of(sources: &Sources) -> Option<Self> {
        let grader = sources.grader.as_ref().map(|grader| &grader.name);
        Some(Self {
            name: grader.or(sources.library.as_ref())?.clone(),
            language: sources.language.clone(),
            folder: sources.grader.as_ref().map(|grader| grader.folder.clone()),
            text: sources.files.text(&sources.main).into_owned(),
            extension: extension_of(&sources.main).to_owned(),
        })
    }
}

/// A grader's `helper` takes the place of the submission's file of that name, which is usually a
/// copy of it. If the submission needs something that only its own file has, neither can give way.
fn check_replaceable(
    helper: &Path,
    sources: &Sources,
    grader: &Grader,
) -> Result<(), BuildFailure> {
    let (row, files) = (grader.row, &sources.files);
    if !files.contents.contains_key(helper) {
        return Ok(());
    }
    let replacement = grader.files.text(helper);
    let mut lost = row.offered_names(&files.text(helper));
    for token in row.syntax().code(&replacement) {
        lost.remove(token.text);
    }
    for path in files.contents.keys() {
        if !row.is_source(path) || grader.files.contents.contains_key(path) {
            continue;
        }
        let code = files.text(path);
        if !code.contains(&*helper.file_stem().unwrap_or_default().to_string_lossy()) {
            continue;
        }
        let defined = row.offered_names(&code);
        let mut names = row.syntax().code(&code).map(|token| token.text);
        if let Some(name) = names.find(|name| lost.contains(*name) && !defined.contains(*name)) {
            let file = text::inline(helper.file_name().unwrap_or_default().as_encoded_bytes());
            return Err(BuildFailure::Unsupported(format!(
                "the grader's {file} would replace the submission's, whose {} the submission \
                 uses; rename one of the two files",
                text::inline(name)
            )));
        }
    }
    Ok(())
}

impl Builder {
    /// Adds the grader of the submission's language, if the problem has one.
    pub(super) fn add_grader(
        &self,
        sources: &mut Sources,
        problem: &Problem,
    ) -> Result<(), BuildFailure> {
        let row = &self.languages[&sources.language];
        match Grader::read(problem, row, &sources.main)? {
            Some(grader) => self.join_grader(sources, grader),
            None => Ok(()),
        }
    }

    pub(super) fn join_grader(
        &self,
        sources: &mut Sources,
        mut grader: Grader,
    ) -> Result<(), BuildFailure> {
        let row = grader.row;
        // A folder may hold a sample grader beside the solution, which must not be taken for it.
        if sources.units.len() > 1 {
            sources.units.retain(|unit| !grader.files.contents.contains_key(unit));
        }
        let submitted = sources.units.iter().find(|unit| **unit == sources.main);
        let mut submitted = (submitted.or(sources.units.first()).cloned())
            .ok_or_else(|| BuildFailure::rejected("it holds nothing but a copy of the grader"))?;
        let imported = self.submission_file_name(&grader, sources, &submitted)?;
        let listed: BTreeSet<_> = grader.files.contents.keys().cloned().collect();
        grader.add_imported_helpers(imported.as_slice())?;
        grader.add_linked_helpers(sources)?;
        for helper in grader.files.contents.keys() {
            if !listed.contains(helper) && *helper != submitted {
                check_replaceable(helper, sources, &grader)?;
            }
        }
        self.add_named_neighbours(&mut grader.files, &grader.main, &grader.folder, row)?;

        let mut new_name = imported.clone();
        if new_name.is_none() && grader.files.contents.contains_key(&submitted) {
            new_name = Some(format!("submission.{}", extension_of(&submitted)));
        }
        if let Some(name) = &new_name {
            sources.rename(&submitted, name);
            submitted.set_file_name(name);
        }
        // The text that a grader includes must not be compiled a second time.
        if imported.is_some() && row.rules.includes_text {
            sources.units.retain(|unit| *unit != submitted);
        }
        let doubt = self.guard_star_imports(&mut grader, sources)?;
        sources.grader = Some(JoinedGrader {
            doubt,
            name: grader.name(),
            folder: grader.folder.clone(),
            files: grader.files.contents.keys().cloned().collect(),
        });
        sources.units.retain(|unit| !grader.units.contains(unit));
        sources.units.extend(grader.units);
        sources.files.contents.append(&mut grader.files.contents);
        sources.main = grader.main;
        Ok(())
    }

    /// Builds a submission that may have a grader. An error that the grader has by itself is the problem's fault.
    pub(super) fn compile_with_grader(&self, sources: Sources, profile: BuildProfile) -> Build {
        let setup = self.setup(&sources.language)?;
        let Some(grader) = &sources.grader else {
            return setup.compile(&sources, profile).map(Arc::new);
        };
        let build = clashes::compile_apart(&setup, &sources, grader, profile);
        if build.as_ref().is_err_and(|failure| !matches!(failure, BuildFailure::Rejected(_))) {
            return build.map(Arc::new);
        }
        let alone = blame::grader_alone(&sources, grader);
        let folder = alone.main.with_file_name("");
        let key = Digest::of("grader", &(&alone.language, alone.files.digests_below(&folder)))?;
        // One build that succeeds clears the grader for the rest of the command.
        let own_error = || match &build {
            Ok(_) => Ok(None),
            Err(_) => blame::own_error(&setup, &sources, alone),
        };
        match self.grader_errors.get_or_compute(key, own_error)? {
            Some(error) if build.is_err() => {
                let name = text::inline(&grader.name);
                Err(Fault::Problem(format!("the grader {name} does not build: {error}")).into())
            }
            _ => match build {
                Ok(runnable) => {
                    let leftover = leftovers::top_level_code(&sources, grader, &setup.row);
                    let doubt = grader.doubt.clone();
                    Ok(Runnable { has_grader: true, leftover, doubt, ..runnable }.into())
                }
                Err(failure) => Err(leftovers::explain_main(failure, &sources, grader, &setup.row)),
            },
        }
    }
}
