//! A text file for each student. Of hidden cases it gives only counts of verdicts: their
//! names, messages, times and exit codes could all carry what a program read.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write as _;
use std::fs;
use std::io::{Cursor, Write as _};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use judge_base::text;
use judge_model::{
    CaseResult, Detail, Gradebook, GradebookRow, Lms, Report, SampleInfo, StudentInfo,
    SubmissionResult, Verdict, show_score,
};

use super::hand_edits::write_keeping_edits;
use super::save::check_destination;
use super::style::without_colours;
use super::terminal;

const START: &str = "Feedback for ";
/// The comment by which a zip of feedback is known from any other.
const ZIP_COMMENT: &str = "judge feedback";
/// The exceptions that may be named for a hidden case. Any other name could be made from the input.
const COMMON_EXCEPTIONS: [&str; 23] = [
    "AssertionError",
    "AttributeError",
    "EOFError",
    "FileNotFoundError",
    "IndexError",
    "KeyError",
    "ModuleNotFoundError",
    "NameError",
    "RecursionError",
    "ReferenceError",
    "TypeError",
    "UnboundLocalError",
    "ValueError",
    "ZeroDivisionError",
    "java.lang.ArithmeticException",
    "java.lang.ArrayIndexOutOfBoundsException",
    "java.lang.NullPointerException",
    "java.lang.NumberFormatException",
    "java.lang.StackOverflowError",
    "java.util.InputMismatchException",
    "java.util.NoSuchElementException",
    "std::invalid_argument",
    "std::out_of_range",
];

fn quoted(title: &str, body: &str) -> String {
    let lines: String = text::visible(body).lines().map(|line| format!("    {line}\n")).collect();
    format!("  {title}\n{lines}")
}

/// All that a student may know of a sample case.
pub fn sample(result: &CaseResult, graded: &SubmissionResult, report: &Report) -> String {
    let problem = report.problems.iter().find(|problem| problem.name == graded.problem);
    let files =
        problem.and_then(|problem| problem.samples.iter().find(|one| *one.name == *result.name));
    let mut shown = result.clone();
    shown.detail = shown.detail.map(|detail| {
        // Results of older versions have only this excerpt of the input.
        let input = if files.is_some() { String::new() } else { detail.input.clone() };
        Detail { input, again: String::new(), ..*detail }.into()
    });
    if shown.verdict == Verdict::Je {
        (shown.message, shown.detail) = (String::new(), None);
    }
    let mut account = without_colours(&terminal::failure(&shown)) + "\n";
    if let Some(SampleInfo { input, answer, .. }) = files {
        account += &quoted("input", input);
        account.extend(answer.iter().map(|answer| quoted("answer", answer)));
    }
    account
}

/// `2 accepted, 1 crashed (IndexError)`.
fn hidden_counts(graded: &SubmissionResult) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    for case in graded.cases.iter().filter(|case| !case.sample) {
        let exception = COMMON_EXCEPTIONS
            .iter()
            .find(|name| case.verdict == Verdict::Re && case.message.starts_with(*name));
        *counts.entry((case.verdict, exception)).or_default() += 1;
    }
    let count = |((verdict, exception), count): ((Verdict, Option<&&str>), _)| {
        format!(
            "{count} {}{}",
            verdict.meaning(),
            exception.map(|name| format!(" ({name})")).unwrap_or_default()
        )
    };
    counts.into_iter().map(count).collect::<Vec<_>>().join(", ")
}

/// Which file was graded and how it did, in words that give away nothing of the hidden cases.
pub fn overview(graded: &SubmissionResult) -> Result<String> {
    let mut page = String::new();
    if let Some(file) = graded.submission.rsplit('/').next().filter(|file| !file.is_empty()) {
        writeln!(page, "Graded: {}", text::inline(file))?;
    }
    if !graded.note.is_empty() {
        writeln!(page, "Note: {}", text::inline(&graded.note))?;
    }
    if !graded.is_final() {
        writeln!(page, "The judge failed, so this mark is not final.")?;
    }
    if !was_run(graded) {
        let lead = if graded.verdict == Verdict::Ce { "It does not compile:\n" } else { "" };
        return Ok(page + lead + &text::visible(&graded.message) + "\n");
    }
    if graded.cases.iter().any(|case| !case.sample) {
        writeln!(page, "Hidden cases: {}", hidden_counts(graded))?;
    }
    for subtask in &graded.subtasks {
        let [score, most] = [subtask.score, subtask.max_score].map(show_score);
        writeln!(page, "Subtask {}: {score} of {most}", text::inline(&subtask.name))?;
    }
    Ok(page)
}

fn was_run(graded: &SubmissionResult) -> bool {
    graded.cases.iter().any(|case| case.verdict != Verdict::Skip)
}

fn of_problem(graded: &SubmissionResult, report: &Report) -> Result<String> {
    let [score, most] = [graded.score, graded.max_score].map(show_score);
    let mark = if graded.is_excused() { "excused".into() } else { format!("{score} of {most}") };
    let mut page =
        format!("\n== {}: {mark} ==\n{}", text::inline(&graded.problem), overview(graded)?);
    for case in graded.cases.iter().filter(|case| case.sample && was_run(graded)) {
        write!(page, "\nSample {}", sample(case, graded, report))?;
    }
    Ok(page)
}

fn page(row: &GradebookRow, report: &Report) -> Result<String> {
    let [total, most] = [row.total(), row.max_total()].map(show_score);
    let total = if row.is_excused() { "excused".into() } else { format!("{total} of {most}") };
    let name = row.student.map_or(row.name, StudentInfo::display_name);
    let mut page = format!("{START}{}\nTotal: {total}\n", text::inline(name));
    for line in row.adjustment_lines() {
        writeln!(page, "From your teacher, on {}", text::visible(line))?;
    }
    for mark in &row.marks {
        page += &of_problem(mark.graded, report)?;
    }
    Ok(page)
}

/// A safe file name for each student, without an extension. No two are alike, even in letter case.
fn file_stems<'a>(students: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = HashSet::new();
    let stem = |student: &str| {
        let is_safe = |c: char| c.is_alphanumeric() || " _-.()'".contains(c);
        let name: String =
            student.chars().take(60).map(|c| if is_safe(c) { c } else { '_' }).collect();
        let mut name = name.trim_start_matches(['.', '-', ' ']).to_owned();
        while name.is_empty() || !taken.insert(name.to_lowercase()) {
            name.push('_');
        }
        name
    };
    students.map(stem).collect()
}

/// Moodle takes the student's number from the second part of the folder's name, split at underscores.
fn entry_name(stem: &str, student: Option<&StudentInfo>) -> String {
    match student.filter(|student| student.lms == Some(Lms::Moodle)) {
        Some(student) => {
            let id: String = student.id.chars().filter(char::is_ascii_digit).collect();
            format!("{}_{id}_assignsubmission_file_/feedback.txt", stem.replace('_', " "))
        }
        None => format!("{stem}.txt"),
    }
}

fn is_zip(place: &Path) -> bool {
    place.extension().is_some_and(|end| end.eq_ignore_ascii_case("zip")) && !place.is_dir()
}

/// Checks that the students' feedback can go to `place`, and would replace only earlier feedback.
pub fn check<'a>(place: &Path, students: impl Iterator<Item = &'a str>) -> Result<()> {
    if is_zip(place) {
        let zip = fs::File::open(place).ok().and_then(|file| zip::ZipArchive::new(file).ok());
        let is_own = zip.is_some_and(|zip| zip.comment() == ZIP_COMMENT.as_bytes());
        return check_destination(place, |_| is_own);
    }
    ensure!(place != "-", "feedback needs a folder or a zip, and cannot go to standard output");
    fs::create_dir_all(place).with_context(|| format!("cannot make {}", place.display()))?;
    let check = |stem: String| {
        check_destination(&place.join(stem + ".txt"), |start| start.starts_with(START.as_bytes()))
    };
    file_stems(students).into_iter().try_for_each(check)
}

/// `place` is a folder, or a zip if its name ends so. `class` has every student, even if the report
/// is one shard, so that two shards never choose the same file.
pub fn save(report: &Report, class: &[StudentInfo], place: &Path) -> Result<()> {
    let rows = Gradebook::of(report).rows;
    let names = || class.iter().map(|student| student.name.as_str());
    let stem_of: BTreeMap<_, _> = names().zip(file_stems(names())).collect();
    let mut stems = rows.iter().map(|row| (stem_of[row.name].clone(), row));
    if !is_zip(place) {
        return stems.try_for_each(|(stem, row)| {
            write_keeping_edits(&place.join(stem + ".txt"), page(row, report)?.as_bytes())
        });
    }
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let _ = zip.set_comment(ZIP_COMMENT);
    for (stem, row) in stems {
        zip.start_file(entry_name(&stem, row.student), zip::write::SimpleFileOptions::default())?;
        zip.write_all(page(row, report)?.as_bytes())?;
    }
    write_keeping_edits(place, &zip.finish()?.into_inner())
}
