//! `submissions.yaml`: what the jury's submissions must get, on all the cases or on some.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use globset::{GlobBuilder, GlobMatcher};
use judge_base::text;
use judge_model::Verdict::{self, *};
use judge_model::{Case, Requirement, TimedCases};

use crate::reading::yaml::{YamlFile, YamlValue};

#[rustfmt::skip]
const RULE_KEYS: [&str; 9] = [
    "permitted", "required", "score", "message", "use_for_time_limit",
    "language", "entrypoint", "authors", "model_solution",
];

/// Our verdicts for one of the format's or DOMjudge's.
pub fn verdicts_called(name: &str) -> Option<&'static [Verdict]> {
    Some(match name.trim().to_uppercase().replace('-', "_").as_str() {
        "AC" | "CORRECT" | "ACCEPTED" => &[Ac],
        "WA" => &[Wa, Pe, Ole],
        "WRONG_ANSWER" | "NO_OUTPUT" => &[Wa, Pe],
        "TLE" | "TIMELIMIT" | "TIME_LIMIT_EXCEEDED" => &[Tle],
        "RTE" | "RUN_ERROR" | "RUN_TIME_ERROR" => &[Re, Mle],
        "MEMORY_LIMIT" => &[Mle],
        "COMPILER_ERROR" => &[Ce],
        "OUTPUT_LIMIT" => &[Ole],
        _ => return None,
    })
}

/// Our verdicts for the names in a list. Other words are passed over.
pub fn verdicts(names: &str) -> Vec<Verdict> {
    names.split([' ', ',']).filter_map(verdicts_called).flatten().copied().collect()
}

/// What 2025-09 asks of a standard folder.
fn standard_requirement(folder: &str) -> Option<Requirement> {
    let (permitted, required) = match folder {
        "accepted" => ("AC", ""),
        "wrong_answer" => ("AC WA", "WA"),
        "time_limit_exceeded" => ("AC TLE", "TLE"),
        "run_time_error" => ("AC RTE", "RTE"),
        "rejected" => ("", "WA TLE RTE"),
        "brute_force" => ("AC TLE RTE", "TLE RTE"),
        _ => return None,
    };
    Some(Requirement {
        permitted: verdicts(permitted),
        required: verdicts(required),
        ..Requirement::default()
    })
}

/// A pattern for submissions or cases, which also matches all that lies below a folder it matches.
struct PathGlob(Option<GlobMatcher>);

impl PathGlob {
    fn new(pattern: &str) -> Self {
        // BAPCtools allows spaces around the choices within braces.
        let pieces = pattern.trim_end_matches('/').split_inclusive(['{', ',', '}']);
        let pattern: String = pieces
            .map(|piece| match piece.strip_suffix([',', '}']) {
                Some(choice) => choice.trim().to_owned() + &piece[choice.len()..],
                None => piece.to_owned(),
            })
            .collect();
        let glob =
            GlobBuilder::new(&pattern).literal_separator(true).empty_alternates(true).build();
        Self(glob.ok().map(|glob| glob.compile_matcher()))
    }

    /// The part of `name` that matches: the whole of it, or a folder above it.
    fn matched<'a>(&self, name: &'a str) -> Option<&'a str> {
        let above = name.match_indices('/').map(|(slash, _)| &name[..slash]);
        above.chain([name]).find(|part| self.0.as_ref().is_some_and(|glob| glob.is_match(part)))
    }
}

/// All that `submissions.yaml` and the standard folders say about one submission.
#[derive(Default)]
pub struct SubmissionRules {
    pub requirements: Vec<Requirement>,
    pub timed_cases: TimedCases,
    /// Whether its folder has rules of its own, so that the folder's name does not give the verdict.
    pub redefines_folder: bool,
    pub is_model: bool,
    /// A code of the format's table of languages.
    pub language: Option<String>,
    pub entry_point: Option<String>,
    /// The rules that could not be applied, each with the reason.
    pub left_out: Vec<String>,
}

/// `base`, with what `rule` sets in its place.
fn requirement(rule: YamlValue, mut base: Requirement) -> Result<Requirement> {
    for (key, list) in [("permitted", &mut base.permitted), ("required", &mut base.required)] {
        let names = rule.get(key).words()?;
        if names.iter().any(|name| verdicts_called(name).is_none()) {
            return Err(rule.get(key).error("a list of AC, WA, TLE and RTE"));
        }
        if rule.get(key).is_set() {
            *list = verdicts(&names.join(" "));
        }
    }
    let score = rule.get("score").numbers()?;
    let score = score.first().zip(score.last()).map(|(low, high)| (*low, *high));
    Ok(Requirement { score, message: rule.get("message").text()?, ..base })
}

impl SubmissionRules {
    /// `name` is the submission's path below `submissions/`.
    pub fn read(file: &YamlFile, name: &str, cases: &[Case]) -> Result<Self> {
        let mut rules = Self::default();
        let folder = name.split('/').next().unwrap_or_default();
        let standard = standard_requirement(folder);
        if let Some(standard) = &standard {
            let own = requirement(file.get(folder), standard.clone())?;
            rules.redefines_folder =
                (&own.permitted, &own.required) != (&standard.permitted, &standard.required);
            rules.add(file.get(folder), own)?;
        }
        for (glob, rule) in file.top().entries() {
            if PathGlob::new(glob).matched(name).is_none() {
                continue;
            }
            if glob != folder || standard.is_none() {
                rules.add(rule, requirement(rule, Requirement::default())?)?;
            }
            for (key, rule) in rule.entries().filter(|(key, _)| !RULE_KEYS.contains(key)) {
                rules.add_for_cases(key, rule, cases)?;
            }
            rules.is_model |= rule.get("model_solution").as_bool() == Some(true);
            rules.entry_point = rule.get("entrypoint").text()?.or(rules.entry_point);
            rules.language = rule.get("language").text()?.or(rules.language);
        }
        Ok(rules)
    }

    /// Adds a requirement, and what its rule means for a derived time limit.
    fn add(&mut self, rule: YamlValue, requirement: Requirement) -> Result<()> {
        let bars_slowness =
            !requirement.permitted.is_empty() && !requirement.permitted.contains(&Tle);
        let blank = Requirement { scope: requirement.scope.clone(), ..Requirement::default() };
        let timing = rule.get("use_for_time_limit");
        let (is_timed, implied) = match (timing.text()?.as_deref(), timing.as_bool()) {
            (None, _) | (_, Some(true)) => (bars_slowness, blank.clone()),
            (_, Some(false)) => (false, blank.clone()),
            (Some("lower"), _) => {
                (true, Requirement { permitted: verdicts("AC WA RTE"), ..blank.clone() })
            }
            (Some("upper"), _) => (false, Requirement { required: vec![Tle], ..blank.clone() }),
            _ => return Err(timing.error("true, false, lower or upper")),
        };
        if is_timed {
            self.timed_cases.add(requirement.scope.as_ref().map(|(_, names)| names));
        }
        self.requirements.extend([requirement, implied].into_iter().filter(|one| *one != blank));
        Ok(())
    }

    /// Adds a rule for the cases and groups that `glob` matches.
    fn add_for_cases(&mut self, glob: &str, rule: YamlValue, cases: &[Case]) -> Result<()> {
        let matcher = PathGlob::new(glob);
        let matches: Vec<_> =
            cases.iter().filter_map(|case| Some((matcher.matched(&case.name)?, case))).collect();
        if matches.is_empty() || !rule.is_map() {
            let hint = text::suggestion(glob, RULE_KEYS);
            self.left_out.push(format!(
                "`{glob}` in submissions.yaml: it is no rule, and matches no case{hint}"
            ));
            return Ok(());
        }
        let scope = |name: &str, matches: &[(&str, &Case)]| {
            let names: BTreeSet<Arc<str>> =
                matches.iter().map(|(_, case)| case.name.clone()).collect();
            Requirement { scope: Some((name.to_owned(), names)), ..Requirement::default() }
        };
        // Verdicts are asked of all the matched cases together, but a score of each matched group.
        let whole = requirement(rule, scope(glob, &matches))?;
        if whole.score.is_some() {
            let groups = matches.chunk_by(|a, b| a.0 == b.0);
            self.requirements.extend(
                groups.map(|group| Requirement { score: whole.score, ..scope(group[0].0, group) }),
            );
        }
        self.left_out.extend(rule.unknown_keys(&RULE_KEYS));
        self.add(rule, Requirement { score: None, ..whole })
    }
}

/// The patterns of `submissions.yaml` that match none of the submissions' `names`, each with that reason.
pub fn unmatched_patterns(file: &YamlFile, names: &[String]) -> Vec<String> {
    let is_unmatched = |glob: &&str| {
        let matcher = PathGlob::new(glob);
        standard_requirement(glob).is_none()
            && names.iter().all(|name| matcher.matched(name).is_none())
    };
    let globs = file.top().entries().map(|(glob, _)| glob).filter(is_unmatched);
    globs.map(|glob| format!("`{glob}` in submissions.yaml: it matches no submission")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_matches_a_path_or_a_folder_above_it() {
        for (glob, name, expected) in [
            ("secret/g1", "secret/g1/a", Some("secret/g1")),
            ("secret/g1", "secret/g10/a", None),
            ("secret/*", "secret/g1/a", Some("secret/g1")),
            ("*.py", "accepted/a.py", None),
            ("accepted/{a, b}.py", "accepted/b.py", Some("accepted/b.py")),
        ] {
            assert_eq!(PathGlob::new(glob).matched(name), expected, "{glob}");
        }
    }
}
