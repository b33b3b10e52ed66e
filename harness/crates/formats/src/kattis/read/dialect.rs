//! Which system a package was made for.
//!
//! Kattis, DOMjudge and BAPCtools read the same files. They differ on how groups score, on when an
//! interactor and a submission learn that the other has closed its output, and on whether the
//! jury's submissions get the package's constants.

use std::path::Path;

use anyhow::Result;
use judge_model::{EarlyEof, Problem};

use super::domjudge;
use super::folders::FolderSettings;
use super::settings::PackageSettings;
use crate::context::{Dialect, LoadContext};

/// The flags of the default grader that DOMjudge does not have.
const KATTIS_GRADER_FLAGS: [&str; 5] =
    ["first_error", "worst_error", "no_errors", "always_accept", "accept_if_any_accepted"];

/// A way of scoring that only Kattis has, if the package uses one.
fn kattis_sign(package: &PackageSettings, folders: &FolderSettings) -> Result<Option<String>> {
    let flags = folders.all("grader_flags").map(|flags| flags.words());
    let flags = flags.collect::<Result<Vec<_>>>()?.concat();
    let flag = KATTIS_GRADER_FLAGS.into_iter().find(|flag| flags.iter().any(|used| used == flag));
    let key = ["grading", "reject_score"].into_iter().find(|key| folders.any_sets(&[key]));
    let setting = if package.has_custom_scores {
        Some("validation: custom score")
    } else if package.yaml.get("grading").is_set() {
        Some("grading")
    } else {
        None
    };
    Ok(flag.or(key).or(setting).map(|word| format!("scoring setting `{word}`")))
}

/// The dialect, and the part of the package that shows it.
fn detect(
    root: &Path,
    package: &PackageSettings,
    folders: &FolderSettings,
    context: &LoadContext,
) -> Result<Option<(Dialect, String)>> {
    let first_of = |names: &[&str]| {
        names.iter().find(|name| root.join(name).exists()).map(|name| name.to_string())
    };
    // DOMjudge comes last, since other tools write its files when they export. BAPCtools has no scoring.
    let own = if package.is_scored {
        kattis_sign(package, folders)?.map(|sign| (Dialect::Kattis, sign))
    } else {
        first_of(&["generators/generators.yaml", "answer_validators"])
            .map(|sign| (Dialect::Bapctools, sign))
    };
    Ok(own.or_else(|| {
        let comment =
            || domjudge::first_annotation(root, context).map(|mark| format!("{mark} comment"));
        let sign = first_of(&["domjudge-problem.ini", "submissions.json"]).or_else(comment)?;
        Some((Dialect::Domjudge, sign))
    }))
}

/// Chooses the dialect and sets its rule for EOF. Where the choice can change a result, a note says
/// what it was. With no dialect, the package is read by the specification alone.
pub fn choose(
    problem: &mut Problem,
    package: &PackageSettings,
    folders: &FolderSettings,
    context: &LoadContext,
) -> Result<Option<Dialect>> {
    let is_scored = super::groups::is_legacy_scored(package, folders);
    let matters = is_scored || package.is_interactive || !package.constants.0.is_empty();
    let mut dialect = context.dialect;
    if dialect.is_none() && matters {
        let detected = detect(&problem.meta.root, package, folders, context)?;
        dialect = detected.as_ref().map(|(dialect, _)| *dialect);
        let rules = match detected {
            Some((dialect, sign)) => format!("the rules of {dialect}, because of its {sign}"),
            None => "the format's specification, as it shows no sign of one system".into(),
        };
        let name = &problem.meta.name;
        problem.notes.push(format!("{name} is judged by {rules}; --dialect chooses another"));
    }
    problem.rules.early_eof = match dialect {
        Some(Dialect::Kattis) => EarlyEof::ReachesNeither,
        // The specification is silent, and on each side this is what two of the three systems do.
        Some(Dialect::Bapctools) | None => EarlyEof::ReachesSubmission,
        Some(Dialect::Domjudge) => EarlyEof::ReachesBoth,
    };
    Ok(dialect)
}
