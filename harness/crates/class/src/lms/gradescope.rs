//! Gradescope: the export of an assignment's submissions, the sheet of its grades, and what an
//! autograder is given and leaves for one student.
//!
//! Gradescope's source is closed. The autograder follows `docs/specs.md` and
//! `docs/submission_metadata.md` of `gradescope/autograder_samples`. Gradescope takes no sheet back.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, bail, ensure};
use judge_base::{Size, clean, text};
use judge_model::{CaseResult, Gradebook, StudentInfo, SubmissionResult, Verdict, round_score};
use regex_lite::Regex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::download::{Download, LmsEntry, pattern};
use super::rules::{DownloadRules, Lms, SheetRules};
use super::sheet::{ExportedSheet, RowMatch, RowStatus};
use crate::feedback::{self, Feedback};
use crate::names;
use crate::spreadsheet::SheetRow;

pub(super) const LMS: Lms = Lms {
    download: DownloadRules {
        records: Some(RECORDS),
        team: |student| Some(&student.download_entry),
        read: read_download,
        ..DownloadRules::DEFAULT
    },
    sheet: Some(SheetRules {
        is_header: |header| !lateness_columns(header).is_empty(),
        // Every student has an address, but not always an ID.
        id_column: |header, _| header.column_titled(&["email"]),
        match_download,
        statuses,
        notes,
        is_imported: false,
        excused_mark: Some("EX"),
        ..SheetRules::DEFAULT
    }),
    ..Lms::with_key("gradescope")
};

const RECORDS: &str = "submission_metadata.yml";
/// It lies beside the folder of the student's files that an autograder is given.
const METADATA: &str = "submission_metadata.json";
const DAY_SECONDS: i64 = 24 * 60 * 60;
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
    fn into_student(self, download_entry: String) -> Option<StudentInfo> {
        let [name, id, email] = [self.name, self.sid, self.email].map(Option::unwrap_or_default);
        let name = [&name, &email, &id].into_iter().find(|name| !name.is_empty())?.clone();
        Some(StudentInfo { id, email, download_entry, ..StudentInfo::named(name) })
    }
}

/// Blanks all of each record but its submitters, which keeps the line numbers of errors right.
/// The rest holds every test's output for every attempt, and would pass the YAML reader's limits.
fn only_submitters(records: &str) -> String {
    let (mut kept, mut is_kept) = (String::new(), false);
    for line in records.lines() {
        if line.starts_with("  :") {
            is_kept = line.starts_with("  :submitters:");
        }
        // Only a record's name counts among the lines that are not indented. An output may leave an
        // empty line there, its closing quote, or the `...` that ends it.
        let is_name = !line.starts_with([' ', '-']) && line.contains(':');
        if is_name || (is_kept && line.starts_with(' ')) {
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
        let submitters = record.submitters.into_iter();
        let students: Vec<_> =
            submitters.filter_map(|one| one.into_student(names::of(path))).collect();
        if !students.is_empty() {
            entries.push(LmsEntry { path: path.into(), students, ..LmsEntry::default() });
        }
    }
    Ok(entries)
}

/// The sheet of an assignment has one, and that of a course has one for each assignment.
fn lateness_columns(header: &SheetRow) -> Vec<usize> {
    let is_lateness =
        |title: &str| title.ends_with("Lateness (H:M:S)") && !title.starts_with("Total");
    (0..header.cells.len()).filter(|&column| is_lateness(header.get(column))).collect()
}

fn match_download(sheet: &ExportedSheet, hand_ins: &[&StudentInfo]) -> Result<Vec<RowMatch>> {
    let matched =
        |one: &&StudentInfo| sheet.with_id(&one.email).map_or(RowMatch::ByName, RowMatch::Student);
    Ok(hand_ins.iter().map(matched).collect())
}

fn days_begun(seconds_late: i64) -> Option<u32> {
    if seconds_late <= 0 {
        return None;
    }
    u32::try_from((seconds_late - 1) / DAY_SECONDS + 1).ok()
}

fn statuses(sheet: &ExportedSheet) -> Result<Vec<RowStatus>> {
    let [column] = lateness_columns(sheet.header)[..] else {
        return Ok(vec![RowStatus::default(); sheet.students.len()]);
    };
    let submitted = sheet.header.column_titled(&["submissionid"]);
    let read = |row: &&SheetRow| {
        let cell = row.get(column);
        let parts: Option<Vec<u32>> = cell.split(':').map(|part| part.parse().ok()).collect();
        let seconds = match parts.as_deref() {
            _ if cell.is_empty() => 0,
            Some(&[hours, minutes, seconds]) => {
                i64::from(hours) * 3600 + i64::from(minutes) * 60 + i64::from(seconds)
            }
            _ => bail!("{}: the lateness `{cell}` is not like 26:05:00", sheet.file.place(row)),
        };
        Ok(RowStatus {
            has_handed_in: submitted.is_some_and(|column| !row.get(column).is_empty()),
            is_late: Some(seconds > 0),
            days_late: days_begun(seconds),
            ..RowStatus::default()
        })
    };
    sheet.students.iter().map(read).collect()
}

fn notes(sheet: &ExportedSheet) -> Vec<String> {
    if lateness_columns(sheet.header).len() == 1 {
        return Vec::new();
    }
    let file = sheet.file.path.display();
    vec![format!(
        "{file} is of several assignments, so its lateness is not read; download this one's grades"
    )]
}

/// The seconds from a fixed day to a time such as `2031-01-30T23:00:00.000000-07:00`.
fn seconds_at(time: &str) -> Option<i64> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)(?:\.\d+)?(?:Z|([-+])(\d\d):(\d\d))$")
    });
    let found = TIME.captures(time)?;
    let part = |at| found.get(at).and_then(|part| part.as_str().parse().ok()).unwrap_or(0);
    let [year, month, day, hour, minute, second]: [i64; 6] = [1, 2, 3, 4, 5, 6].map(part);
    // In a year that starts with March, the leap day comes last.
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    let days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day;
    let is_behind = found.get(7).is_some_and(|sign| sign.as_str() == "-");
    let offset = (part(8) * 3600 + part(9) * 60) * if is_behind { -1 } else { 1 };
    Some(days * DAY_SECONDS + hour * 3600 + minute * 60 + second - offset)
}

fn seconds_late(metadata: &Value) -> Option<i64> {
    // A student who has an extension has a due date of their own. A team has its members' latest.
    let users = metadata["users"].as_array().into_iter().flatten();
    let mut dates: Vec<_> =
        users.filter_map(|user| user["assignment"]["due_date"].as_str()).collect();
    if dates.is_empty() {
        dates.extend(metadata["assignment"]["due_date"].as_str());
    }
    let dates: Option<Vec<_>> = dates.into_iter().map(seconds_at).collect();
    let Some(due) = dates?.into_iter().max() else { return Some(0) };
    Some(seconds_at(metadata["created_at"].as_str()?)? - due)
}

/// Notes how late the work in `submission` is, if Gradescope has put its record beside that folder.
pub fn read_lateness(submission: &Path, student: &mut StudentInfo) -> Result<()> {
    let path = submission.join("..").join(METADATA);
    if !path.is_file() {
        return Ok(());
    }
    let unreadable = || format!("cannot read the dates in {}", path.display());
    let metadata = clean::read_text(&path, Size::mib(512)).with_context(unreadable)?;
    let metadata = serde_json::from_str(&metadata).with_context(unreadable)?;
    student.days_late = days_begun(seconds_late(&metadata).with_context(unreadable)?);
    student.late = student.days_late.is_some();
    student.lateness_stated = true;
    Ok(())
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

/// The `results.json` of the report's student. There is none if the mark is not final or all is
/// excused, because Gradescope would record a number.
pub fn results(feedback: &Feedback) -> Option<String> {
    let book = Gradebook::of(feedback.report);
    let row = book.rows.first().filter(|row| row.is_final() && !row.is_excused())?;
    let mut tests = Vec::new();
    for graded in row.marks.iter().map(|mark| mark.graded) {
        tests.push(problem_test(graded));
        let judged = graded.cases.iter().filter(|case| case.verdict != Verdict::Skip);
        tests.extend(judged.map(|case| case_test(case, graded, feedback)));
    }
    // Unless told that it is text, Gradescope shows output as HTML.
    let results = json!({
        "extra_data": {"judge": feedback.report.judge},
        "score": round_score(row.total_out_of(row.full_mark())),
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
    use crate::test_support::{download, identity, report, roster};

    #[test]
    fn the_records_give_each_folder_its_submitters() {
        let folder = TempDir::new().unwrap();
        let records = "submission_1:\n  :submitters:\n  - :name: Ann Lee\n    :sid: '007'\n  \
            - :email: bo@example.org\n  :results:\n    output: |+\n      a\n\n      [never closed\n\n...\nsubmission_2:\n  :output: 'a\n\n'\n  :submitters: []\n  :score: 1\n";
        std::fs::write(folder.path().join(RECORDS), records).unwrap();
        let entries = download(folder.path(), &["submission_1", "submission_2"]);
        let [Some(team), None] = &entries[..] else { panic!() };
        let students: Vec<_> = team.students.iter().map(identity).collect();
        assert_eq!(students, ["gradescope/007/Ann Lee", "gradescope//bo@example.org"]);
    }

    #[test]
    fn the_sheet_of_grades_says_how_late_each_student_is() {
        let list = roster(
            "Name,SID,Email,Submission ID,Lateness (H:M:S),1: Sum (4.0 pts)\n\
             Ann,A1,a@example.org,7,00:00:00,\nBo,,b@example.org,8,24:00:01,\nCy,A3,c@example.org",
        );
        let statuses = list.entries.iter().map(|entry| entry.status);
        let found: Vec<_> = statuses.map(|one| (one.has_handed_in, one.days_late)).collect();
        assert_eq!(found, [(true, None), (true, Some(2)), (false, None)]);
    }

    #[test]
    fn an_autograder_counts_lateness_from_the_students_own_due_date() {
        let folder = TempDir::new().unwrap();
        let submission = folder.path().join("submission");
        std::fs::create_dir(&submission).unwrap();
        let days_late = |created: &str, own_due: Option<&str>| {
            let metadata = json!({
                "created_at": created,
                "assignment": {"due_date": "2032-02-28T23:00:00.000000-07:00"},
                "users": [{"assignment": {"due_date": own_due}}],
            });
            std::fs::write(folder.path().join(METADATA), metadata.to_string()).unwrap();
            let mut student = StudentInfo::default();
            read_lateness(&submission, &mut student).map(|()| student.days_late).ok()
        };
        assert_eq!(days_late("2032-02-29T06:00:00Z", None), Some(None));
        assert_eq!(days_late("2032-02-29T06:00:01Z", None), Some(Some(1)));
        assert_eq!(days_late("2032-03-01T08:00:00+01:00", None), Some(Some(2)));
        assert_eq!(days_late("2032-03-01T08:00:00Z", Some("2032-03-02T00:00:00Z")), Some(None));
        assert_eq!(days_late("yesterday", None), None);
    }

    #[test]
    fn an_excused_problem_costs_nothing_of_the_autograders_points() {
        let mut report = report(&[("ann", &[7.5, 0.0])]);
        let excused = judge_model::Adjustment { excused: true, ..Default::default() };
        report.results[1].adjustment = Some(excused);
        let text = results(&Feedback { report: &report, describe_case: |_| String::new() });
        assert_eq!(serde_json::from_str::<Value>(&text.unwrap()).unwrap()["score"], 15.0);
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
