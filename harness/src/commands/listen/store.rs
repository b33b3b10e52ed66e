//! Turns what Competitive Companion sends into a problem and a source.
//!
//! It only ever adds. A problem can be sent twice, and whatever the user wrote meanwhile stays.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use judge_base::{Existing, clean, text, walk};
use judge_formats::companion::{CompanionProblem, problem_name};
use judge_formats::store::CaseDestination;
use judge_model::{CaseFile, Limits, Problem};
use toml_edit::Value;

use crate::settings::project::{Project, create_file};
use crate::settings::{ProblemSettings, starter};
use crate::targets::Loader;

/// The most characters of a title or an address that are kept.
const MAX_TEXT: usize = 300;

/// A problem that has been stored.
pub struct ReceivedProblem {
    pub name: String,
    pub title: String,
    /// The limits now in force, which are the user's where the user set any.
    pub limits: Limits,
    pub samples: usize,
    pub new_samples: usize,
    pub source: PathBuf,
    pub is_source_new: bool,
    pub notes: Vec<String>,
}

/// A page's text, as it can stand on one line of a file.
fn one_line(text: &str) -> String {
    text::inline(text::clip(&text.split_whitespace().collect::<Vec<_>>().join(" "), MAX_TEXT))
}

fn has_text(path: &Path, text: &str) -> bool {
    let trimmed = |bytes: &[u8]| clean::bytes(bytes).trim_ascii_end().to_vec();
    fs::read(path).is_ok_and(|stored| trimmed(&stored) == trimmed(text.as_bytes()))
}

/// The name from the title, or `NAME-2` and so on where another problem has that name already.
fn free_name(project: &Project, sent: &CompanionProblem) -> Result<String> {
    let base = problem_name(&sent.name, &sent.url);
    let (mut name, mut number) = (base.clone(), 1);
    while let Some(url) = project.setting(&name, "url")? {
        // One problem can have several addresses, or a title in each language, so it is the same
        // problem if two of its address, its title and its first sample agree.
        let first = project.case_folder(&name).join("sample/1.in");
        let has_sample = sent.tests.first().is_some_and(|test| has_text(&first, &test.input));
        let has_title = project.setting(&name, "title")? == Some(one_line(&sent.name));
        let is_same_judge = url.split('/').nth(2) == sent.url.split('/').nth(2);
        let agreements = [url == one_line(&sent.url), has_title, has_sample];
        if is_same_judge && agreements.into_iter().filter(|&agrees| agrees).count() >= 2 {
            break;
        }
        number += 1;
        name = format!("{base}-{number}");
    }
    Ok(name)
}

fn settings(sent: &CompanionProblem, notes: &mut Vec<String>) -> Vec<(&'static str, Value)> {
    let mut keys: Vec<(_, Value)> = vec![("title", one_line(&sent.name).into())];
    if !sent.group.is_empty() {
        keys.push(("source", one_line(&sent.group).into()));
    }
    keys.push(("url", one_line(&sent.url).into()));
    keys.extend(sent.time().map(|time| ("time", format!("{}s", time.millis() / 1000.0).into())));
    let mib = sent.memory().map(|size| size.0 as f64 / f64::from(1 << 20));
    keys.extend(mib.map(|mib| ("memory", format!("{mib}MiB").into())));
    if sent.time().is_none() || mib.is_none() {
        notes.push("the page does not give both limits, so the default stands in".into());
    }
    for (key, stream) in [("input_file", &sent.input), ("output_file", &sent.output)] {
        let Some(name) = &stream.file_name else { continue };
        match walk::plain_name(name) {
            Ok(name) if one_line(&name) == name => keys.push((key, name.into())),
            _ => notes.push(format!("skipped the {key} `{}`: it is no plain name", one_line(name))),
        }
    }
    if sent.input.pattern.is_some() {
        notes.push("its judge has you download the input; here it is on standard input".into());
    }
    if sent.is_interactive() {
        keys.push(("interactive", true.into()));
        notes.push("it is interactive, so judging it takes an interactor of your own".into());
    }
    keys
}

/// Stores each sample whose input the problem lacks, under the next free number. Gives how many those were.
fn add_samples(
    problem: &Problem,
    sent: &CompanionProblem,
    notes: &mut Vec<String>,
) -> Result<usize> {
    let mut places = (1..100_000).filter_map(|number| {
        CaseDestination::new(problem, &format!("sample/{number}"), None, Existing::Keep).ok()
    });
    let mut added = 0;
    for test in &sent.tests {
        let holds =
            |file: &CaseFile, text: &str| file.path().is_some_and(|path| has_text(path, text));
        let known: Vec<_> =
            problem.tests.cases.iter().filter(|case| holds(&case.input, &test.input)).collect();
        if let Some(first) = known.first() {
            // The user may have mended the answer, or the site may have.
            if !known.iter().any(|case| holds(&case.answer, &test.output)) {
                let answer = one_line(&test.output);
                notes.push(format!(
                    "kept the answer of {}, though the page now gives `{answer}`",
                    first.name
                ));
            }
            continue;
        }
        let place =
            places.next().with_context(|| format!("{} takes no cases", problem.meta.name))?;
        create_file(&place.answer, test.output.as_bytes())?;
        create_file(&place.input, test.input.as_bytes())?;
        added += 1;
    }
    Ok(added)
}

/// Stores the samples and limits, and starts a source with this `extension` unless the problem has one.
pub fn store(sent: &CompanionProblem, extension: &str) -> Result<ReceivedProblem> {
    let (project, mut notes) = (Project::here()?, Vec::new());
    let name = free_name(&project, sent)?;
    project.add_problem(&name)?;
    project.add_settings(&name, settings(sent, &mut notes))?;
    let loader = Loader::new(ProblemSettings::default())?;
    let problem = loader.problems(&[&name])?.remove(0);
    let new_samples = add_samples(&problem, sent, &mut notes)?;
    let written = loader.source_called(&name);
    let source = written.clone().unwrap_or_else(|| format!("{name}.{extension}").into());
    if written.is_none() {
        create_file(&source, &starter::text_for(&source, &loader.languages)?)?;
    }
    Ok(ReceivedProblem {
        name,
        title: one_line(&sent.name),
        limits: problem.rules.limits,
        samples: sent.tests.len(),
        new_samples,
        source,
        is_source_new: written.is_none(),
        notes,
    })
}
