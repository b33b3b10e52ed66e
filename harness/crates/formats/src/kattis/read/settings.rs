//! `problem.yaml`: the kind of problem, its limits and its constants.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use judge_base::walk::Bounds;
use judge_base::{Size, Time, skip};
use judge_model::{BuildRules, Constants, Problem, Task, TimeMargins, ToolLimits};

use super::domjudge_ini::DomjudgeSettings;
use crate::kattis::languages::language_ids;
use crate::reading::yaml::{YamlFile, YamlValue};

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
    pub yaml: YamlFile,
    pub domjudge: DomjudgeSettings,
    pub is_legacy: bool,
    /// Whether files whose names the format does not allow count as absent, as they do from 2025-09.
    pub limits_names: bool,
    pub is_scored: bool,
    pub is_interactive: bool,
    /// Whether a lower score is better.
    pub minimises: bool,
    /// Whether a legacy package asks for its own output validator.
    pub is_custom: bool,
    /// Whether a legacy package's validator gives the scores.
    pub has_custom_scores: bool,
    pub validator_flags: Vec<String>,
    pub constants: Constants,
    /// Set when the package gives no time limit.
    pub time_resolution: Option<Time>,
}

impl PackageSettings {
    /// Why the file at this path below the package's root counts as absent, if it does.
    pub fn ignores(&self, path: &Path) -> Option<&'static str> {
        if self.limits_names && !skip::is_portable(path) {
            return Some(
                "the format ignores a name with anything but letters, digits, `_`, `.` and `-`, or with `-` first",
            );
        }
        None
    }
}

fn seconds(node: YamlValue) -> Result<Option<Time>> {
    node.within(0.001, 86_400.0)?
        .map(|number| Time::from_seconds(number).map_err(|why| anyhow!(why)))
        .transpose()
}

fn mebibytes(node: YamlValue) -> Result<Option<Size>> {
    Ok(node.within(1.0, 1_048_576.0)?.map(|number| Size((number * 1_048_576.0) as u64)))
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

fn build_rules(yaml: &YamlFile) -> Result<BuildRules> {
    let limits = yaml.get("limits");
    let codes = yaml.get("languages").words()?;
    let is_restricted = !codes.is_empty() && codes.iter().all(|code| code != "all");
    Ok(BuildRules {
        judge_macro: None,
        languages: is_restricted
            .then(|| codes.iter().flat_map(|code| language_ids(code)).collect()),
        code_size: limits.get("code").within(1.0, 1e9)?.map(|kib| Size::kib(kib as u64)),
        compiler: ToolLimits {
            time: seconds(limits.get("compilation_time"))?,
            memory: mebibytes(limits.get("compilation_memory"))?,
        },
    })
}

/// Sets the problem's limits, and says how to read the rest.
pub fn read(problem: &mut Problem, bounds: Bounds) -> Result<PackageSettings> {
    let file = problem.meta.root.join("problem.yaml");
    let yaml = YamlFile::read(file.clone(), bounds)?;
    let limits = yaml.get("limits");
    problem.add_doubts(
        [yaml.top().unknown_keys(&KNOWN_KEYS), limits.unknown_keys(&KNOWN_LIMITS)].concat(),
    );
    let version = yaml.get("problem_format_version").text()?;
    let is_legacy = match version.as_deref() {
        None | Some("legacy" | "legacy-icpc") => true,
        Some("2025-09" | "2025-09-draft" | "2023-07" | "2023-07-draft" | "draft") => false,
        Some(_) => {
            return Err(yaml
                .get("problem_format_version")
                .error("legacy, legacy-icpc, 2023-07-draft or 2025-09"));
        }
    };
    let kinds = [yaml.get("type").words()?, yaml.get("validation").words()?].concat();
    let supported = [
        "pass-fail",
        "scoring",
        "interactive",
        "multi-pass",
        "submit-answer",
        "default",
        "custom",
        "score",
    ];
    if let Some(kind) = kinds.iter().find(|kind| !supported.contains(&kind.as_str())) {
        bail!("{}: problems of the kind `{kind}` are not supported", file.display());
    }
    let is = |kind: &str| kinds.iter().any(|word| word == kind);
    let objective = yaml.get("grading").or(yaml.get("scoring")).get("objective");
    let minimises = match objective.text()?.as_deref() {
        None | Some("max") => false,
        Some("min") => true,
        Some(_) => return Err(objective.error("min or max")),
    };
    if is("submit-answer") {
        if is("interactive") || is("multi-pass") {
            bail!(
                "{}: a submit-answer problem cannot be interactive or multi-pass",
                file.display()
            );
        }
        problem.rules.task = Task::OutputOnly;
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
    let domjudge = DomjudgeSettings::read(&problem.meta.root, bounds)?;
    let time = seconds(limits.get("time_limit"))?.or(domjudge.time);
    // DOMjudge's default, for a package that gives nothing to derive it from.
    problem.rules.limits.time = time.unwrap_or(Time::secs(10));
    problem.rules.limits.memory = mebibytes(limits.get("memory"))?.unwrap_or(Size::mib(2048));
    problem.rules.limits.output = mebibytes(limits.get("output"))?;
    problem.rules.tool_limits = ToolLimits {
        time: Some(seconds(limits.get("validation_time"))?.unwrap_or(Time::secs(60))),
        memory: mebibytes(limits.get("validation_memory"))?,
    };
    problem.rules.build = build_rules(&yaml)?;
    if is("multi-pass") {
        problem.rules.passes =
            limits.get("validation_passes").within(2.0, 1000.0)?.unwrap_or(2.0) as u32;
    }
    let resolution = seconds(limits.get("time_resolution"))?.unwrap_or(Time::secs(1));
    Ok(PackageSettings {
        is_legacy,
        limits_names: version.as_deref() == Some("2025-09"),
        minimises,
        is_scored: is("scoring"),
        is_interactive: is("interactive"),
        is_custom: is("custom") || domjudge.names_own_checker(),
        has_custom_scores: is("score")
            || yaml.get("grading").get("custom_scoring").as_bool() == Some(true),
        validator_flags: yaml.get("validator_flags").words()?,
        constants: constants(yaml.get("constants"))?,
        time_resolution: time.is_none().then_some(resolution),
        domjudge,
        yaml,
    })
}
