//! The test suites of cargo-compete: `testcases/a.yml`, for the source `src/bin/a.rs`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use globset::Glob;
use judge_base::{Time, clean, walk};
use judge_model::{Comparison, Layout, Tolerance};
use serde::Deserialize;
use serde_json::Value;

use super::saved::{EditorCases, EmbeddedCase, MAX_SIZE, plain_case};

#[derive(Deserialize)]
struct TestSuite {
    #[serde(rename = "type")]
    kind: String,
    timelimit: Option<String>,
    #[serde(default, rename = "match")]
    matching: Value,
    #[serde(default)]
    cases: Vec<SuiteCase>,
    #[serde(default)]
    extend: Vec<SuiteExtension>,
}

#[derive(Deserialize)]
struct SuiteCase {
    name: Option<String>,
    #[serde(rename = "in")]
    input: String,
    out: Option<String>,
}

/// More cases: files below `path` that match two globs, or a judge's own, which are downloaded.
#[derive(Deserialize)]
struct SuiteExtension {
    path: Option<PathBuf>,
    #[serde(default, rename = "in")]
    input: String,
    #[serde(default)]
    out: String,
}

/// Reads a time such as `2s` or `2s 500ms`.
fn time(text: &str) -> Result<Time> {
    let parts = text.split_whitespace().map(|part| part.parse().map(|Time(part)| part));
    let total = parts.sum::<Result<std::time::Duration, String>>();
    total.and_then(|total| Time::from_seconds(total.as_secs_f64())).map_err(|why| anyhow!(why))
}

/// Gives nothing for a checker, which is a shell command.
fn comparison(matching: &Value) -> Result<Option<Comparison>> {
    let layout = |layout| Some(Comparison { layout, ..Comparison::default() });
    Ok(match (matching.as_str(), matching.get("Float")) {
        (Some("Exact"), _) => layout(Layout::Exact),
        (Some("Lines"), _) => layout(Layout::Lines),
        (Some("SplitWhitespace"), _) => layout(Layout::Tokens),
        (Some(other), _) => bail!("`{other}` is not a way to match"),
        (None, Some(errors)) => {
            let error = |key: &str| errors[key].as_f64().unwrap_or(0.0);
            let (absolute, relative) = (error("absolute_error"), error("relative_error"));
            let tolerance = Some(Tolerance { absolute, relative });
            Some(Comparison { tolerance, ..Comparison::default() })
        }
        (None, None) => None,
    })
}

/// Pairs the files of an extension by their stems.
fn extend(folder: &Path, extension: &SuiteExtension, saved: &mut EditorCases) -> Result<()> {
    let Ok(folder) = folder.canonicalize() else { return Ok(()) };
    let files = walk::files(&folder, &folder, |_| false)?.files;
    let matching = |glob: &str| -> Result<BTreeMap<String, PathBuf>> {
        let glob = Glob::new(glob.trim_start_matches('/'))?.compile_matcher();
        let named = |file: &walk::ListedFile| {
            let stem = file.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            Ok((stem, file.usable()?.to_owned()))
        };
        files.iter().filter(|file| glob.is_match(&file.name)).map(named).collect()
    };
    let mut answers = matching(&extension.out)?;
    for (name, input) in matching(&extension.input)? {
        saved.plain.push(plain_case(&name, input, answers.remove(&name)));
    }
    Ok(())
}

fn read_suite(path: &Path, text: &str, saved: &mut EditorCases) -> Result<()> {
    let suite: TestSuite = serde_saphyr::from_str(text).map_err(|error| anyhow!("{error}"))?;
    saved.is_interactive |= suite.kind == "Interactive";
    saved.time = suite.timelimit.as_deref().map(time).transpose()?.or(saved.time);
    saved.comparison = comparison(&suite.matching)?;
    let skipped = |what: &str| format!("skipped {what} that {} names", path.display());
    if suite.matching.get("Checker").is_some() {
        saved.notes.push(skipped("the checker command") + "; give a checker with --checker");
    }
    saved.embedded.extend(suite.cases.into_iter().zip(1..).map(|(case, number)| EmbeddedCase {
        name: case.name.unwrap_or_else(|| number.to_string()),
        input: case.input.into(),
        answer: case.out.map(Into::into),
    }));
    for extension in &suite.extend {
        match &extension.path {
            Some(folder) => extend(&path.with_file_name("").join(folder), extension, saved)?,
            None => saved.notes.push(skipped("the system test cases")),
        }
    }
    Ok(())
}

/// `folder` holds the source.
pub fn read(folder: &Path, stem: &str, saved: &mut EditorCases) -> Result<()> {
    let package = folder.ancestors().nth(if folder.ends_with("src/bin") { 2 } else { 0 });
    let path = package.unwrap_or(folder).join(format!("testcases/{stem}.yml"));
    if path.is_file() {
        read_suite(&path, &clean::read_text(&path, MAX_SIZE)?, saved)
            .with_context(|| format!("cannot read {}", path.display()))?;
        saved.bundles.push(path);
    }
    Ok(())
}
