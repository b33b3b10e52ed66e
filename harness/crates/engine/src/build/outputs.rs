//! A submission to an output-only task, which has nothing to build.

use std::path::Path;
use std::sync::Arc;

use judge_base::contents::Contents;
use judge_base::{Digest, Fault};
use judge_languages::is_in_any_language;
use judge_model::{Problem, Program};

use super::host_tools::is_executable;
use super::{BuildFailure, Builder, Runnable};
use crate::handed_in_outputs::HandedInOutputs;

impl Builder {
    /// Gives nothing if `path` holds no outputs but a program, which is then run to make them.
    pub(super) fn handed_in_outputs(
        &self,
        program: &Program,
        path: &Path,
        problem: &Problem,
    ) -> Result<Option<Arc<Runnable>>, BuildFailure> {
        let real =
            path.canonicalize().map_err(|error| BuildFailure::unreadable(&program.label, error))?;
        let is_source = |path: &Path| is_in_any_language(&self.languages, path);
        if real.is_file() && is_source(path) {
            return Ok(None);
        }
        let outputs = HandedInOutputs::read(&real, &problem.tests.cases).map_err(|error| {
            if error.is::<Fault>() || error.is::<std::io::Error>() {
                Fault::from(error).into()
            } else {
                BuildFailure::rejected(format!("{error:#}"))
            }
        })?;
        let holds_source =
            real.is_dir() && outputs.unmatched.iter().any(|name| is_source(name.as_ref()));
        if outputs.files.is_empty() && (holds_source || is_executable(&real)) {
            return Ok(None);
        }
        let contents = outputs
            .files
            .iter()
            .flat_map(|(case, paths)| paths.iter().map(move |path| (case, Contents(path))));
        let digest = Digest::of("outputs", &(contents.collect::<Vec<_>>(), &outputs.unmatched))?;
        Ok(Some(
            Runnable {
                fingerprint: digest.clone(),
                source_digest: digest,
                outputs: Some(outputs),
                ..Runnable::default()
            }
            .into(),
        ))
    }
}
