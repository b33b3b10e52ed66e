//! Gives a problem the tests of a suite as its cases.
//!
//! Only the suite's framework knows what its tests are, and subtasks and samples name them. So the
//! framework is asked, in the sandbox, before the problem's settings are applied.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use judge_engine::Judge;
use judge_formats::{suites, table};
use judge_model::Problem;

use super::loader::Loader;
use crate::settings::ProblemSettings;

/// Settings, with the folder that their paths start from.
pub type Layer<'a> = (&'a ProblemSettings, &'a Path);

fn first_path(layers: &[Layer], key: fn(&ProblemSettings) -> &Option<PathBuf>) -> Option<PathBuf> {
    layers.iter().find_map(|(settings, folder)| Some(folder.join(key(settings).as_ref()?)))
}

impl Loader {
    /// Of the `layers`, the first that has a key wins. With no suite, the problem stays as it is.
    pub fn load_suite(&self, problem: &mut Problem, layers: &[Layer]) -> Result<()> {
        let root = &problem.meta.root;
        let path = match first_path(layers, |settings| &settings.tests) {
            Some(path) => path,
            None => match suites::found_by_name(root, &self.languages) {
                Some(path) if !table::is_package(root) => path,
                _ => return Ok(()),
            },
        };
        let solver = first_path(layers, |settings| &settings.solver);
        let modules = suites::module_names(problem, solver.as_deref(), &self.languages);
        let label = path.strip_prefix(&self.here).unwrap_or(&path).display().to_string();
        let (suite, language) = suites::gather(&path, label, &modules, &self.languages)?;
        suites::note_replaced_cases(problem, &suite);
        let machine = self.machine.clone().context("this command cannot run tests")?;
        let judge = Judge::new(machine, std::slice::from_ref(problem), &[])?;
        Ok(judge_engine::list_tests(&judge, problem, &language, suite, &modules)?)
    }
}
