//! Finds the parts of a case for a program with a command line: `NAME.args`, `NAME.files/`,
//! `NAME.ans.files/` and `NAME.exit`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use judge_base::walk::ListedFile;

use super::schemes;

#[derive(Clone, Copy, PartialEq)]
pub enum PartKind {
    Args,
    Exit,
    Files,
    AnswerFiles,
}

pub struct Part {
    pub kind: PartKind,
    /// The NAME, with its folders.
    pub case: String,
    pub path: PathBuf,
}

/// `name` without `end`, in any letter case.
fn stem<'a>(name: &'a str, end: &str) -> Option<&'a str> {
    let (stem, last) = name.split_at_checked(name.len().checked_sub(end.len())?)?;
    last.eq_ignore_ascii_case(end).then_some(stem)
}

pub fn is_named_as_folder(name: &str) -> bool {
    stem(name, ".files").is_some()
}

/// What the names of a case and of its parts have in common, even across `in/` and `out/`.
pub fn key(name: &str) -> String {
    let is_role = |step: &&str| step.strip_suffix('/').and_then(schemes::role_of_word).is_some();
    name.split_inclusive('/').filter(|step| !is_role(step)).collect::<String>().to_lowercase()
}

impl Part {
    /// Takes the parts out of `files`, and adds the `folders` that are named as parts below `root`.
    pub fn take(
        files: &mut Vec<ListedFile>,
        folders: &[PathBuf],
        root: &Path,
    ) -> Result<Vec<Self>> {
        let (mut parts, mut others) = (Vec::new(), Vec::new());
        for file in files.drain(..) {
            let (name, path) = (schemes::without_text_end(&file.name), file.path.display());
            ensure!(!is_named_as_folder(&file.name), "{path} must be a folder of a case's files");
            let (kind, case) = match (stem(name, ".args"), stem(name, ".exit")) {
                (Some(case), _) => (PartKind::Args, case),
                (_, Some(case)) => (PartKind::Exit, case),
                _ => {
                    others.push(file);
                    continue;
                }
            };
            parts.push(Self { kind, case: case.into(), path: file.usable()?.into() });
        }
        *files = others;
        for path in folders {
            let name = path.strip_prefix(root)?.to_string_lossy();
            let (kind, case) = match stem(&name, ".ans.files") {
                Some(case) => (PartKind::AnswerFiles, case),
                None => (PartKind::Files, stem(&name, ".files").unwrap_or_default()),
            };
            parts.push(Self { kind, case: case.into(), path: path.clone() });
        }
        parts.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(parts)
    }

    pub fn key(&self) -> String {
        key(&self.case)
    }
}
