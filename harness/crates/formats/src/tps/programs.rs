//! Finds the generators and validators that TPS's commands name.

use anyhow::Result;
use judge_model::Program;

use crate::reading::package_files::PackageFiles;

/// The program that a command's first word names in `folder`, with or without an extension.
pub fn program_for(files: &PackageFiles, folder: &str, word: &str) -> Result<Option<Program>> {
    let path = format!("{folder}/{}", word.trim_end_matches(".exe"));
    if files.is_source(path.as_ref()) {
        Ok(files.program(path)?.ok())
    } else {
        files.first_program(&path, &["sh", "py", "cpp"])
    }
}
