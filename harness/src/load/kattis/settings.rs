//! `problem.yaml`, and DOMjudge's files beside it.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::yaml::{YamlFile, YamlValue};
use crate::load::{clean, walk};
use crate::model::{Constants, Problem, Size, Time, TimeMargins, text};

#[rustfmt::skip]
const KNOWN_KEYS: [&str; 22] = [
    "problem_format_version", "type", "name", "uuid", "version", "author", "credits", "source",
    "source_url", "license", "rights_owner", "embargo_until", "keywords", "languages", "limits",
    "allow_file_writing", "constants", "validation", "validator_flags", "grading", "scoring", "libraries",
];
#[rustfmt::skip]
const KNOWN_LIMITS: [&str; 15] = [
    "time_limit", "time_resolution", "time_multipliers", "time_multiplier", "time_safety_margin",
    "memory", "output", "code", "compilation_time", "compilation_memory", "validation_time",
    "validation_memory", "validation_output", "validation_passes", "time_for_AC_submissions",
];

/// What `problem.yaml` says about how to read the rest of the package.
pub struct PackageSettings {
    pub is_legacy: bool,
    pub is_scored: bool,
    pub is_interactive: bool,
    /// Whether a legacy package asks for its own output validator.
    pub is_custom: bool,
    /// Whether a legacy package's validator gives the scores.
    pub has_custom_scores: bool,
    pub validator_flags: Vec<String>,
    pub constants: Constants,
    /// Set when the package gives no time limit.
    pub time_resolution: Option<Time>,
}

fn seconds(node: YamlValue) -> Result<Option<Time>> {
    node.within(0.001, 86_400.0)?
        .map(|number| Time::from_seconds(number).map_err(|why| anyhow!(why)))
        .transpose()
}

fn mebibytes(node: YamlValue) -> Result<Option<Size>> {
    Ok(node.within(1.0, 1_048_576.0)?.map(|number| Size((number * 1_048_576.0) as u64)))
}

fn side_file(root: &Path, name: &str) -> Result<Option<String>> {
    let path = root.join(name);
    walk::exists_within(&path, root)?.then(|| clean::read_text(&path, Size::mib(1))).transpose()
}

fn domjudge_time(root: &Path) -> Result<Option<Time>> {
    let ini = side_file(root, "domjudge-problem.ini")?.unwrap_or_default();
    let setting = |wanted: &str| {
        let mut pairs = ini.lines().filter_map(|line| line.split_once('='));
        let (_, value) = pairs.find(|(key, _)| key.trim() == wanted)?;
        Some(value.trim().trim_matches(['\'', '"']).to_owned()).filter(|value| !value.is_empty())
    };
    for key in ["special_run", "special_compare"] {
        ensure!(
            setting(key).is_none(),
            "{}: {key} names a program on a DOMjudge server, which is not supported",
            root.join("domjudge-problem.ini").display()
        );
    }
    let (file, value) = match (setting("timelimit"), side_file(root, ".timelimit")?) {
        (Some(value), _) => ("domjudge-problem.ini", value),
        (None, Some(value)) => (".timelimit", value),
        (None, None) => return Ok(None),
    };
    let time = value.trim().parse().ok().and_then(|number| Time::from_seconds(number).ok());
    time.map(Some).with_context(|| {
        format!(
            "{}: {:?} is not a time limit in seconds",
            root.join(file).display(),
            text::clip(value.trim(), 40)
        )
    })
}

fn constants(node: YamlValue) -> Result<Constants> {
    let mut constants = Vec::new();
    for (name, node) in node.entries() {
        let plain = if node.is_map() { node.get("value") } else { node };
        constants.extend(plain.text()?.map(|value| (name.to_owned(), value)));
        for (variant, node) in node.entries() {
            constants.extend(node.text()?.map(|value| (format!("{name}.{variant}"), value)));
        }
    }
    Ok(Constants(constants))
}

/// Sets the problem's limits, and says how to read the rest.
pub fn read(problem: &mut Problem) -> Result<PackageSettings> {
    let file = problem.meta.root.join("problem.yaml");
    let yaml = YamlFile::read(file.clone(), &problem.meta.root)?;
    let limits = yaml.get("limits");
    problem.notes.extend(
        [yaml.top().unknown_keys(&KNOWN_KEYS), limits.unknown_keys(&KNOWN_LIMITS)].concat(),
    );
    let is_legacy = match yaml.get("problem_format_version").text()?.as_deref() {
        None | Some("legacy" | "legacy-icpc") => true,
        Some("2025-09" | "2025-09-draft" | "2023-07" | "2023-07-draft") => false,
        Some(_) => {
            return Err(yaml
                .get("problem_format_version")
                .error("legacy, legacy-icpc, 2023-07-draft or 2025-09"));
        }
    };
    let kinds = [yaml.get("type").words()?, yaml.get("validation").words()?].concat();
    let supported =
        ["pass-fail", "scoring", "interactive", "multi-pass", "default", "custom", "score"];
    if let Some(kind) = kinds.iter().find(|kind| !supported.contains(&kind.as_str())) {
        bail!("{}: problems of the kind `{kind}` are not supported", file.display());
    }
    let is = |kind: &str| kinds.iter().any(|word| word == kind);
    if yaml.get("grading").or(yaml.get("scoring")).get("objective").text()?.as_deref()
        == Some("min")
    {
        problem.notes.push(format!(
            "{} wants the lowest score, but rankings put the highest first",
            problem.meta.name
        ));
    }

    let factor =
        |node: YamlValue, otherwise| anyhow::Ok(node.within(1.0, 1000.0)?.unwrap_or(otherwise));
    let multipliers = limits.get("time_multipliers");
    let accepted = multipliers.get("ac_to_time_limit").or(limits.get("time_multiplier"));
    let slow = multipliers.get("time_limit_to_tle").or(limits.get("time_safety_margin"));
    problem.timing.margins = TimeMargins {
        accepted: factor(accepted, if is_legacy { 5.0 } else { 2.0 })?,
        slow: factor(slow, if is_legacy { 2.0 } else { 1.5 })?,
        is_binding: false,
    };
    let time = match seconds(limits.get("time_limit"))? {
        Some(time) => Some(time),
        None => domjudge_time(&problem.meta.root)?,
    };
    // DOMjudge's default, for a package that gives nothing to derive it from.
    problem.rules.limits.time = time.unwrap_or(Time::secs(10));
    problem.rules.limits.memory = mebibytes(limits.get("memory"))?.unwrap_or(Size::mib(2048));
    problem.rules.limits.output = mebibytes(limits.get("output"))?;
    if is("multi-pass") {
        problem.rules.passes =
            limits.get("validation_passes").within(2.0, 1000.0)?.unwrap_or(2.0) as u32;
    }
    let resolution = seconds(limits.get("time_resolution"))?.unwrap_or(Time::secs(1));
    Ok(PackageSettings {
        is_legacy,
        is_scored: is("scoring"),
        is_interactive: is("interactive"),
        is_custom: is("custom"),
        has_custom_scores: is("score"),
        validator_flags: yaml.get("validator_flags").words()?,
        constants: constants(yaml.get("constants"))?,
        time_resolution: time.is_none().then_some(resolution),
    })
}
