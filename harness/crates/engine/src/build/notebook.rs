//! Turns the cells of a notebook into a program, with the student's own Python and its IPython.

use std::fs;
use std::path::{Path, PathBuf};

use judge_base::{Digest, Fault, text};
use judge_languages::notebook::{CELL, FAMILY, LACKS_IPYTHON, MODULE, SCRIPT, START};

use super::compiler::{compiler_resources, run_compiler};
use super::setup::LanguageSetup;
use super::sources::Sources;
use super::staged::StagedFiles;
use super::template::expand;
use super::{BuildFailure, Builder};
use crate::tool_end::tool_failure;

const CELLS_FILE: &str = "cells";
const PROGRAM_FILE: &str = "translated";

/// None of the notebook runs here, so a failure is never the student's.
fn translate(setup: &LanguageSetup, script: &Path, cells: &[u8]) -> Result<Vec<u8>, BuildFailure> {
    let mut files = StagedFiles::default();
    files.contents.extend([(script.into(), SCRIPT.into()), (CELLS_FILE.into(), cells.into())]);
    let tool = Sources::new(&setup.id, files, Vec::new(), script.into());
    let mut argv = expand(&setup.run_line(), &tool, &setup.toolchain, ".".as_ref());
    let python = text::shell_word(&argv[0].to_string_lossy());
    argv.push(CELLS_FILE.into());
    let (runnable, resources) =
        (setup.runnable(argv, &setup.toolchain, &[], []), compiler_resources(&setup.row));
    let (_sharing, mut launcher) = (setup.workers.share_machine(), setup.workers.launcher()?);
    tool.files.write_to(launcher.reset()?)?;
    let (finished, program) = run_compiler(&mut launcher, &runnable, "".as_ref(), resources, &[])?;
    match finished.outcome.exit_code() {
        Some(0) => Ok(program),
        Some(LACKS_IPYTHON) => Err(BuildFailure::NotInstalled(format!(
            "the notebook is not plain Python, and needs IPython; install it with: {python} -m pip install ipython"
        ))),
        _ => {
            let why = tool_failure(&finished, &resources);
            Err(Fault::Machine(format!("cannot translate the notebook: Python {why}")).into())
        }
    }
}

impl Builder {
    /// Does nothing unless the main source holds a notebook's cells.
    pub(super) fn translate_notebook(&self, sources: &mut Sources) -> Result<(), BuildFailure> {
        let files = &mut sources.files.contents;
        let is_notebook = self.languages[&sources.language].rules.family == FAMILY
            && files[&sources.main].starts_with(CELL.as_bytes());
        if !is_notebook {
            return Ok(());
        }
        let (setup, cells) = (self.setup(&sources.language)?, &files[&sources.main]);
        let inputs = (Digest::of_bytes(cells), &setup.row, &setup.toolchain, &setup.libraries);
        let script = PathBuf::from(format!("{MODULE}.py"));
        let entry = self.cache.get_or_make(&Digest::of("notebook", &inputs)?, |to| {
            fs::write(to.join(PROGRAM_FILE), translate(&setup, &script, cells)?)?;
            Ok::<_, BuildFailure>(())
        })?;
        let program = fs::read(entry.path().join(PROGRAM_FILE))?;
        if program.starts_with(START.as_bytes()) {
            // The script is trusted to say what its start cost, so no file may be imported in its place.
            let is_namesake = |part: &std::ffi::OsStr| part.to_string_lossy().starts_with(MODULE);
            files.retain(|path, _| *path == sources.main || !path.iter().any(is_namesake));
            files.insert(sources.main.with_file_name(script), SCRIPT.into());
            sources.reports_start = true;
        }
        files.insert(sources.main.clone(), program);
        Ok(())
    }
}
