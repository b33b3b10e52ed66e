//! `problem.yaml`, and DOMjudge's files for the time limit.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;

use anyhow::Result;
use judge_base::{Size, Time};
use serde::Serialize;
use serde_saphyr::FlowSeq;

use super::data_yaml::as_line;
use super::writer::KattisWriter;
use crate::export::ExportedPackage;
use crate::export::values::{Number, mebibytes};
use crate::kattis::languages::language_code;

#[derive(Serialize)]
struct LegacyYaml<'a> {
    name: &'a str,
    #[serde(flatten)]
    credits: BTreeMap<&'a str, String>,
    r#type: String,
    validation: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    validator_flags: String,
    limits: Limits<LegacyTime>,
}

#[derive(Serialize)]
struct CurrentYaml<'a> {
    problem_format_version: &'a str,
    /// The title in each language that has a statement.
    name: BTreeMap<&'a str, &'a str>,
    #[serde(flatten)]
    credits: BTreeMap<&'a str, String>,
    r#type: FlowSeq<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    languages: Option<BTreeSet<&'a str>>,
    limits: Limits<CurrentTime>,
}

#[derive(Serialize)]
struct Limits<T> {
    #[serde(flatten)]
    time: T,
    memory: u64,
    output: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    compilation_time: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    compilation_memory: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    validation_time: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    validation_memory: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    validation_passes: Option<u32>,
}

#[derive(Serialize)]
struct LegacyTime {
    time_multiplier: Number,
    time_safety_margin: Number,
}

#[derive(Serialize)]
struct CurrentTime {
    time_limit: f64,
    time_resolution: f64,
    time_multipliers: TimeMultipliers,
}

#[derive(Serialize)]
struct TimeMultipliers {
    ac_to_time_limit: f64,
    time_limit_to_tle: f64,
}

/// Rounds up, so that a tool never gets less time than it had.
fn whole_seconds(time: Time) -> u64 {
    time.0.as_secs_f64().ceil() as u64
}

impl KattisWriter<'_> {
    /// An identifier that stays the same when the problem is exported again, by any build of the judge.
    /// A `Digest` would not, as it is salted with the build.
    fn uuid(&self) -> Result<String> {
        let mut hasher = blake3::Hasher::new();
        hasher.update(self.export.title().as_bytes()).update(b"\0");
        if let Some(first_input) = self.export.cases()[0].input.path() {
            hasher.update_reader(File::open(first_input)?)?;
        }
        let hex = hasher.finalize().to_hex();
        Ok(format!(
            "{}-{}-4{}-8{}-{}",
            &hex[..8],
            &hex[8..12],
            &hex[12..15],
            &hex[15..18],
            &hex[18..30]
        ))
    }

    fn credits(&self) -> Result<BTreeMap<&str, String>> {
        let description = &self.export.description;
        let mut credits = description.credits.clone();
        if !credits.contains_key("uuid") {
            credits.insert("uuid", self.uuid()?);
        }
        if let Some(names) = &description.author {
            credits.insert(if self.is_legacy { "author" } else { "credits" }, names.clone());
        }
        if let Some(source) = &description.source {
            credits.insert("source", source.clone());
        }
        Ok(credits)
    }

    fn limits<T>(&self, time: T, package: &mut ExportedPackage) -> Limits<T> {
        let rules = &self.export.problem.rules;
        Limits {
            time,
            memory: self.export.memory_mib(package),
            output: mebibytes(self.export.output_limit()),
            code: rules.build.code_size.map(Size::in_kib),
            compilation_time: rules.build.compiler.time.map(whole_seconds),
            compilation_memory: rules.build.compiler.memory.map(mebibytes),
            validation_time: rules.tool_limits.time.map(whole_seconds),
            validation_memory: rules.tool_limits.memory.map(mebibytes),
            validation_passes: if rules.passes > 1 { Some(rules.passes) } else { None },
        }
    }

    fn scoring_kind(&self) -> &'static str {
        if self.groups.is_empty() { "pass-fail" } else { "scoring" }
    }

    /// The word `first`, and then the words that say how a submission is run.
    fn with_ways_to_run(&self, first: &'static str) -> Vec<&'static str> {
        let (rules, mut words) = (&self.export.problem.rules, vec![first]);
        if self.is_interactive() {
            words.push("interactive");
        }
        if rules.passes > 1 {
            words.push("multi-pass");
        }
        words
    }

    fn add_legacy_yaml(&self, package: &mut ExportedPackage) -> Result<()> {
        let (rules, margins) = (&self.export.problem.rules, self.export.problem.timing.margins);
        let seconds = rules.limits.time.millis() / 1000.0;
        if self.suits_domjudge() {
            package.add_text("domjudge-problem.ini", format!("timelimit = {seconds}\n"));
            if !self.groups.is_empty() {
                package.warn_of_loss("DOMjudge 9.0 has no subtasks: it accepts only a submission that passes every case");
            }
        }
        package.add_text(".timelimit", format!("{seconds}\n"));
        package.warn_of_loss("the time limit is stated for DOMjudge; Kattis derives its own from the accepted submissions");
        if rules.build.languages.is_some() {
            package.warn_of_loss("the list of allowed languages is not included");
        }
        let time = LegacyTime {
            time_multiplier: Number(margins.accepted),
            time_safety_margin: Number(margins.slow),
        };
        let yaml = LegacyYaml {
            name: self.export.title(),
            credits: self.credits()?,
            // DOMjudge knows a problem that is both interactive and multi-pass only by its type.
            r#type: if self.is_interactive() && rules.passes > 1 {
                self.with_ways_to_run(self.scoring_kind()).join(" ")
            } else {
                self.scoring_kind().into()
            },
            validator_flags: match &self.shared_args {
                Some(args) if !self.is_interactive() => as_line(args)?,
                _ => String::new(),
            },
            validation: self
                .with_ways_to_run(if self.is_custom { "custom" } else { "default" })
                .join(" "),
            limits: self.limits(time, package),
        };
        package.add_yaml("problem.yaml", &yaml)
    }

    /// `languages` are those of the statements.
    pub(super) fn add_problem_yaml(
        &self,
        languages: &[String],
        package: &mut ExportedPackage,
    ) -> Result<()> {
        if self.is_legacy {
            return self.add_legacy_yaml(package);
        }
        let (rules, margins) = (&self.export.problem.rules, self.export.problem.timing.margins);
        let millis = rules.limits.time.millis();
        // The limit must be a multiple of the resolution.
        let step = [1000.0, 500.0, 100.0].into_iter().find(|step| millis % step == 0.0);
        let time = CurrentTime {
            time_limit: millis / 1000.0,
            time_resolution: step.unwrap_or(millis) / 1000.0,
            time_multipliers: TimeMultipliers {
                ac_to_time_limit: margins.accepted,
                time_limit_to_tle: margins.slow,
            },
        };
        let allowed = rules.build.languages.as_ref();
        let yaml = CurrentYaml {
            problem_format_version: "2025-09",
            name: languages.iter().map(|code| (code.as_str(), self.export.title())).collect(),
            credits: self.credits()?,
            r#type: FlowSeq(self.with_ways_to_run(self.scoring_kind())),
            languages: allowed.map(|ids| ids.iter().map(|id| language_code(id)).collect()),
            limits: self.limits(time, package),
        };
        package.add_yaml("problem.yaml", &yaml)
    }
}
