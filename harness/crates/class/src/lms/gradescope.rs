//! Gradescope: the export of an assignment's submissions, and the `results.json` that an autograder
//! leaves for one student.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use judge_base::{Size, clean, text};
use judge_model::{CaseResult, Gradebook, StudentInfo, SubmissionResult, Verdict, round_score};
use serde::Deserialize;
use serde_json::{Value, json};

use super::download::{Download, LmsEntry};
use super::rules::{DownloadRules, Lms};
use crate::feedback::{self, Feedback};
use crate::names;

pub(super) const LMS: Lms = Lms {
    download: DownloadRules {
        records: Some(RECORDS),
        read: read_download,
        ..DownloadRules::DEFAULT
    },
    ..Lms::with_key("gradescope")
};

const RECORDS: &str = "submission_metadata.yml";
/// The field by which the judge knows results of its own. Gradescope keeps it, and shows it to nobody.
const SIGNATURE: &str = r#"{"extra_data":{"judge":"#;

#[derive(Deserialize)]
struct Record {
    #[serde(rename = ":submitters", default)]
    submitters: Vec<Submitter>,
}

#[derive(Deserialize)]
struct Submitter {
    #[serde(rename = ":name")]
    name: Option<String>,
    #[serde(rename = ":sid")]
    sid: Option<String>,
    #[serde(rename = ":email")]
    email: Option<String>,
}

impl Submitter {
    fn into_student(self) -> Option<StudentInfo> {
        let [name, id, email] = [self.name, self.sid, self.email].map(Option::unwrap_or_default);
        let name = [&name, &email, &id].into_iter().find(|name| !name.is_empty())?.clone();
        Some(StudentInfo { id, email, ..StudentInfo::named(name) })
    }
}

/// Blanks all of each record but its submitters, which keeps the line numbers of errors right.
/// The rest holds every test's output for every attempt, and would pass the YAML reader's limits.
fn only_submitters(records: &str) -> String {
    let (mut kept, mut is_kept) = (String::new(), false);
    for line in records.lines() {
        if !line.starts_with(' ') {
            is_kept = true;
        } else if line.starts_with("  :") {
            is_kept = line.starts_with("  :submitters:");
        }
        if is_kept {
            kept += line;
        }
        kept.push('\n');
    }
    kept
}

/// The record of each folder, by the folder's name.
fn read_records(path: &Path) -> Result<BTreeMap<String, Option<Record>>> {
    let text = only_submitters(&clean::read_text(path, Size::mib(512))?);
    serde_saphyr::from_str(&text)
        .map_err(|error| anyhow!("{error}"))
        .with_context(|| format!("cannot read {RECORDS}, which says whose work each folder is"))
}

fn read_download(download: &Download) -> Result<Vec<LmsEntry>> {
    let path = download.folder.join(RECORDS);
    if path.symlink_metadata().is_err() {
        return Ok(Vec::new());
    }
    let (mut records, mut entries) = (read_records(&path)?, Vec::new());
    for &path in &download.entries {
        let Some(record) = records.remove(&names::of(path)).flatten() else { continue };
        let students: Vec<_> =
            record.submitters.into_iter().filter_map(Submitter::into_student).collect();
        if !students.is_empty() {
            entries.push(LmsEntry { path: path.into(), students, ..LmsEntry::default() });
        }
    }
    Ok(entries)
}

fn status(verdict: Verdict) -> &'static str {
    if verdict == Verdict::Ac { "passed" } else { "failed" }
}

fn case_test(case: &CaseResult, graded: &SubmissionResult, feedback: &Feedback) -> Value {
    let (visibility, output) = if case.sample {
        ("visible", feedback.sample(case, graded))
    } else {
        ("hidden", (feedback.describe_case)(case))
    };
    let name = text::inline(format!("{}: {}", graded.problem, case.name));
    json!({"name": name, "status": status(case.verdict), "visibility": visibility, "output": output})
}

/// The test that carries a problem's mark.
fn problem_test(graded: &SubmissionResult) -> Value {
    let [score, most] = if graded.is_excused() {
        [0.0; 2]
    } else {
        [graded.score, graded.max_score].map(round_score)
    };
    json!({
        "name": text::inline(&graded.problem),
        "score": score,
        "max_score": most,
        "status": status(graded.verdict),
        "visibility": "visible",
        "output": feedback::overview(graded),
    })
}

/// Fails unless there is just one student, as an autograder has.
pub fn check_one_student(students: &[StudentInfo]) -> Result<()> {
    let names: Vec<_> = students.iter().map(|student| &student.name).collect();
    ensure!(
        names.len() == 1,
        "Gradescope's results are for one student, but these were found: {}",
        text::some_of(&names, 100)
    );
    Ok(())
}

/// Whether a file that starts with these bytes was made by [`results`].
pub fn is_own_results(start: &[u8]) -> bool {
    start.starts_with(SIGNATURE.as_bytes())
}

/// The `results.json` of the report's student. There is none if the mark is not final, because
/// Gradescope would record it.
pub fn results(feedback: &Feedback) -> Option<String> {
    let book = Gradebook::of(feedback.report);
    let row = book.rows.first().filter(|row| row.is_final())?;
    let mut tests = Vec::new();
    for graded in row.marks.iter().map(|mark| mark.graded) {
        tests.push(problem_test(graded));
        let judged = graded.cases.iter().filter(|case| case.verdict != Verdict::Skip);
        tests.extend(judged.map(|case| case_test(case, graded, feedback)));
    }
    // Unless told that it is text, Gradescope shows output as HTML.
    let results = json!({
        "extra_data": {"judge": feedback.report.judge},
        "score": round_score(row.total()),
        "output": text::visible(row.adjustment_lines().join("\n")),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
    });
    Some(format!("{results}\n"))
}

#[cfg(test)]
mod tests {
    use judge_base::TempDir;

    use super::*;
    use crate::test_support::{download, identity, report};

    #[test]
    fn the_records_give_each_folder_its_submitters() {
        let folder = TempDir::new().unwrap();
        let records = "submission_1:\n  :submitters:\n  - :name: Ann Lee\n    :sid: '007'\n  \
            - :email: bo@example.org\n  :results:\n    output: [never closed\nsubmission_2:\n  :score: 1\n";
        std::fs::write(folder.path().join(RECORDS), records).unwrap();
        let entries = download(folder.path(), &["submission_1", "submission_2"]);
        let [Some(team), None] = &entries[..] else { panic!() };
        let students: Vec<_> = team.students.iter().map(identity).collect();
        assert_eq!(students, ["gradescope/007/Ann Lee", "gradescope//bo@example.org"]);
    }

    #[test]
    fn results_carry_the_total_and_are_made_only_for_a_final_mark() {
        let mut report = report(&[("ann", &[10.0, 2.5])]);
        let describe_case = |_: &CaseResult| String::new();
        let text = results(&Feedback { report: &report, describe_case }).unwrap();
        assert!(is_own_results(text.as_bytes()));
        let json: Value = serde_json::from_str(&text).unwrap();
        assert_eq!([&json["score"], &json["tests"][1]["score"]], [12.5, 2.5]);
        report.results[1].verdict = Verdict::Je;
        assert_eq!(results(&Feedback { report: &report, describe_case }), None);
    }
}
