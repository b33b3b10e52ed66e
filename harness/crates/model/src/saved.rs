//! A report as JSON. Fields may be added, but never renamed or removed: scripts read them, and old
//! files must keep opening.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use judge_base::{Size, clean};
use serde::{Deserialize, Serialize};

use crate::conditions::{Host, ProblemInfo, SandboxInfo};
use crate::report::{Report, ReportKind, Shard};
use crate::result::SubmissionResult;
use crate::review::{Finding, Standings};
use crate::similarity::Similarity;
use crate::student::StudentInfo;

const SCHEMA: u32 = 1;

/// The file has the fields of every kind of report side by side. The large ones are borrowed for writing.
#[derive(Default, Serialize, Deserialize)]
struct ReportFile<'a> {
    schema: u32,
    #[serde(default)]
    judge: String,
    #[serde(default)]
    command: String,
    #[serde(default)]
    host: Host,
    #[serde(default)]
    sandbox: SandboxInfo,
    #[serde(default)]
    toolchains: BTreeMap<String, String>,
    #[serde(default)]
    problems: Cow<'a, [ProblemInfo]>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    interrupted: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    comparison: Option<Standings>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    findings: Vec<Finding>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shard: Option<Shard>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    students: Vec<StudentInfo>,
    #[serde(flatten)]
    similarity: Option<Cow<'a, Similarity>>,
    results: Cow<'a, [SubmissionResult]>,
}

pub fn write(report: &Report, to: &mut dyn Write) -> Result<()> {
    let mut file = ReportFile {
        schema: SCHEMA,
        judge: report.judge.clone(),
        command: report.command.clone(),
        host: report.host.clone(),
        sandbox: report.sandbox.clone(),
        toolchains: report.toolchains.clone(),
        problems: Cow::Borrowed(&report.problems),
        notes: report.notes.clone(),
        interrupted: report.was_interrupted,
        results: Cow::Borrowed(&report.results),
        ..ReportFile::default()
    };
    match &report.kind {
        ReportKind::Results => {}
        ReportKind::Comparison(standings) => file.comparison = Some(standings.clone()),
        ReportKind::Review(findings) => file.findings = findings.clone(),
        ReportKind::Class { students, shard } => {
            file.students = students.clone();
            file.shard = shard.clone();
        }
        ReportKind::Similarity(similarity) => file.similarity = Some(Cow::Borrowed(similarity)),
    }
    serde_json::to_writer(&mut *to, &file)?;
    Ok(writeln!(to)?)
}

/// Whether a file that begins with `start` is one that [`write`] wrote.
pub fn is_report(start: &[u8]) -> bool {
    start.strip_prefix(b"{").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"\"schema\""))
}

/// The `listed` students, and then any others who have a result. The list is optional in schema 1.
fn all_students(mut listed: Vec<StudentInfo>, results: &[SubmissionResult]) -> Vec<StudentInfo> {
    let mut names: HashSet<_> = listed.iter().map(|student| student.name.clone()).collect();
    for name in results.iter().filter_map(|graded| graded.student.as_ref()) {
        if names.insert(name.clone()) {
            listed.push(StudentInfo::named(name));
        }
    }
    listed
}

impl From<ReportFile<'_>> for Report {
    fn from(mut file: ReportFile) -> Self {
        let students = all_students(file.students, &file.results);
        let kind = if let Some(similarity) = file.similarity {
            ReportKind::Similarity(similarity.into_owned())
        } else if file.shard.is_some() || !students.is_empty() {
            ReportKind::Class { students, shard: file.shard }
        } else if let Some(standings) = file.comparison {
            ReportKind::Comparison(standings)
        } else if !file.findings.is_empty() {
            ReportKind::Review(std::mem::take(&mut file.findings))
        } else {
            ReportKind::Results
        };
        // Schema 1 allows findings in any kind of report.
        file.notes.extend(file.findings.iter().map(Finding::to_string));
        Self {
            judge: file.judge,
            command: file.command,
            host: file.host,
            sandbox: file.sandbox,
            toolchains: file.toolchains,
            problems: file.problems.into_owned(),
            notes: file.notes,
            was_interrupted: file.interrupted,
            results: file.results.into_owned(),
            kind,
        }
    }
}

pub fn read(path: &Path) -> Result<Report> {
    #[derive(Deserialize)]
    struct SchemaOnly {
        schema: u32,
    }
    let text = clean::read_text(path, Size::mib(2048))?;
    let not_a_report =
        || format!("{} is not results that the judge saved with --json", path.display());
    let SchemaOnly { schema } = serde_json::from_str(&text).with_context(not_a_report)?;
    ensure!(
        schema <= SCHEMA,
        "{} has schema {schema}, so it needs a newer judge; this one reads up to {SCHEMA}",
        path.display()
    );
    Ok(serde_json::from_str::<ReportFile>(&text).with_context(not_a_report)?.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn opened(fields: &str, results: &str) -> Report {
        let text = format!(r#"{{"schema": 1, {fields} "results": [{results}]}}"#);
        serde_json::from_str::<ReportFile>(&text).unwrap().into()
    }

    #[test]
    fn the_fields_of_a_file_decide_its_kind() {
        let findings =
            r#""findings": [{"problem": "p", "level": "error", "check": "c", "message": "m"}],"#;
        let anns = r#"{"problem": "p", "submission": "a.c", "student": "ann", "verdict": "AC",
            "as_expected": true, "score": 1, "max_score": 1, "cases": []}"#;
        assert!(matches!(opened("", "").kind, ReportKind::Results));
        assert!(matches!(opened(r#""comparison": {},"#, "").kind, ReportKind::Comparison(_)));
        assert!(matches!(opened(r#""pairs": [],"#, "").kind, ReportKind::Similarity(_)));
        assert_eq!(opened(findings, "").findings().len(), 1);
        assert_eq!(opened(r#""shard": {"index": 2},"#, "").shard().unwrap().index, 2);
        let mixed = opened(findings, anns);
        assert_eq!(mixed.students()[0].name, "ann");
        assert_eq!(mixed.notes, ["p: error: c: m"]);
    }
}
