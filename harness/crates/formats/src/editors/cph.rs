//! The `.prob` files of cph, the Competitive Programming Helper for VS Code.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use judge_base::clean;
use serde::Deserialize;

use super::saved::{EditorCases, EmbeddedCase, MAX_SIZE};
use crate::companion::CompanionProblem;
use crate::reading::package_files::parse_json;

/// cph saves what Competitive Companion sent it, with a few fields of its own.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ProbFile {
    #[serde(flatten)]
    problem: CompanionProblem,
    #[serde(default)]
    src_path: PathBuf,
    custom_checker_path: Option<String>,
}

/// The files called `.cph/.NAME_HASH.prob`, the newest first. HASH is that of the source's path, so
/// a folder that was moved can have several.
fn candidates(source: &Path) -> Vec<PathBuf> {
    let start = format!(".{}_", source.file_name().unwrap_or_default().to_string_lossy());
    let is_own = |name: &str| {
        let hash = name.strip_prefix(&start).and_then(|rest| rest.strip_suffix(".prob"));
        hash.is_some_and(|hash| hash.chars().all(|c| c.is_ascii_alphanumeric()))
    };
    let entries = fs::read_dir(source.with_file_name(".cph")).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries
        .filter(|entry| is_own(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
        .collect();
    paths.sort_by_key(|path| std::cmp::Reverse(path.metadata().and_then(|it| it.modified()).ok()));
    paths
}

pub fn read(source: &Path, saved: &mut EditorCases) -> Result<()> {
    let parse = |path: PathBuf| -> Result<(ProbFile, PathBuf)> {
        let file = parse_json(&clean::read_text(&path, MAX_SIZE)?);
        Ok((file.with_context(|| format!("cannot read {}", path.display()))?, path))
    };
    let files = candidates(source).into_iter().map(parse).collect::<Result<Vec<_>>>()?;
    let Some((file, path)) = files.into_iter().min_by_key(|(file, _)| file.src_path != source)
    else {
        return Ok(());
    };
    if let Some(checker) = file.custom_checker_path.filter(|checker| !checker.is_empty()) {
        saved.notes.push(format!(
            "skipped the checker {checker}, which {} names; give a checker with --checker",
            path.display()
        ));
    }
    let problem = file.problem;
    (saved.time, saved.memory) = (problem.time(), problem.memory());
    saved.is_interactive |= problem.is_interactive();
    saved.embedded.extend(problem.tests.into_iter().zip(1..).map(|(test, number)| EmbeddedCase {
        name: format!("cph/{number}"),
        input: test.input.into(),
        // cph saves an answer that was never typed as an empty one.
        answer: if test.output.is_empty() { None } else { Some(test.output.into()) },
    }));
    saved.bundles.push(path);
    Ok(())
}
