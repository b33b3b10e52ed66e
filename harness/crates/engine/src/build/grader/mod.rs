//! Builds a submission together with the problem's grader, which holds `main` and calls the submission.
//!
//! `files` gathers the grader with its helpers, `module_name` finds the name under which it imports
//! the submission, and `blame` tries whether it builds by itself.

mod blame;
mod files;
mod module_name;

use std::sync::Arc;

use judge_base::{Digest, Fault, text};
use judge_languages::extension_of;
use judge_model::Problem;

use self::files::Grader;
use super::sources::{JoinedGrader, Sources};
use super::{Build, BuildFailure, BuildProfile, Builder, Runnable};

/// The grader that a submission is built with.
pub struct GraderInUse {
    /// The name of its main file.
    pub name: String,
    pub language: String,
    pub extension: String,
}

impl GraderInUse {
    pub(super) fn of(sources: &Sources) -> Option<Self> {
        Some(Self {
            name: sources.grader.as_ref()?.name.clone(),
            language: sources.language.clone(),
            extension: extension_of(&sources.main).to_owned(),
        })
    }
}

impl Builder {
    /// Adds the grader of the submission's language, if the problem has one.
    pub(super) fn add_grader(
        &self,
        sources: &mut Sources,
        problem: &Problem,
    ) -> Result<(), BuildFailure> {
        let row = &self.languages[&sources.language];
        let Some(mut grader) = Grader::read(problem, row, &sources.main)? else { return Ok(()) };

        // A folder may hold a sample grader beside the solution, which must not be taken for it.
        if sources.units.len() > 1 {
            sources.units.retain(|unit| !grader.files.contents.contains_key(unit));
        }
        let submitted = sources.units.iter().find(|unit| **unit == sources.main);
        let mut submitted = (submitted.or(sources.units.first()).cloned())
            .ok_or_else(|| BuildFailure::rejected("it holds nothing but a copy of the grader"))?;
        let imported = self.submission_file_name(&grader, sources, &submitted)?;
        grader.add_imported_helpers(imported.as_slice())?;
        grader.add_linked_helpers(sources)?;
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
        sources.grader = Some(JoinedGrader {
            name: grader.name(),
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
        let build = setup.compile(&sources, profile);
        let Some(grader) = &sources.grader else { return build.map(Arc::new) };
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
            _ => Ok(Runnable { has_grader: true, ..build? }.into()),
        }
    }
}
