//! What each student is told. Of hidden cases it gives only counts of verdicts: their
//! names, messages, times and exit codes could all carry what a program read. Whatever a compiler,
//! a program or a tool said is taken only from a result's `public` part.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::Result;
use judge_base::text;
use judge_languages::messages::COMMON_EXCEPTIONS;
use judge_model::{
    CaseResult, Detail, Gradebook, GradebookRow, PublicFailure, Report, StudentInfo,
    SubmissionResult, Verdict, show_score,
};

/// The words by which a page of feedback is known from any other file.
const START: &str = "Feedback for ";
/// The comment by which a zip of feedback is known from any other.
const ZIP_COMMENT: &str = "judge feedback";

/// Words a report's results for the students.
pub struct Feedback<'a> {
    pub report: &'a Report,
    /// Gives a case's verdict, message and excerpts as plain text.
    pub describe_case: fn(&CaseResult) -> String,
}

/// One student's feedback.
pub struct FeedbackPage<'a> {
    /// A form of the student's name that is safe in a path.
    stem: String,
    student: Option<&'a StudentInfo>,
    pub text: String,
}

fn quoted(title: &str, body: &str) -> String {
    let lines: String = text::visible(body).lines().map(|line| format!("    {line}\n")).collect();
    format!("  {title}\n{lines}")
}

/// The exception that a case crashed with, if its name is one that can carry nothing of the case.
pub(crate) fn common_exception(case: &CaseResult) -> Option<&'static str> {
    let is_its = |name: &&str| case.verdict == Verdict::Re && case.message.starts_with(name);
    COMMON_EXCEPTIONS.iter().copied().find(is_its)
}

/// `2 accepted, 1 crashed (IndexError)`.
fn hidden_counts(graded: &SubmissionResult) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    for case in graded.cases.iter().filter(|case| !case.sample) {
        *counts.entry((case.verdict, common_exception(case))).or_default() += 1;
    }
    let mut parts = Vec::new();
    for ((verdict, exception), count) in counts {
        parts.push(match exception {
            Some(name) => format!("{count} {} ({name})", verdict.meaning()),
            None => format!("{count} {}", verdict.meaning()),
        });
    }
    parts.join(", ")
}

fn was_run(graded: &SubmissionResult) -> bool {
    graded.cases.iter().any(|case| case.verdict != Verdict::Skip)
}

/// Which file was graded and how it did, in words that give away nothing of the hidden cases.
pub(crate) fn overview(graded: &SubmissionResult) -> String {
    let mut page = String::new();
    if let Some(file) = graded.submission.rsplit('/').next().filter(|file| !file.is_empty()) {
        page += &format!("Graded: {}\n", text::inline(file));
    }
    if !graded.note.is_empty() {
        page += &format!("Note: {}\n", text::inline(&graded.note));
    }
    if !graded.is_final() {
        page += "The judge failed, so this mark is not final.\n";
    }
    if !was_run(graded) {
        return match graded.verdict {
            Verdict::Ce => {
                let errors = text::visible(&graded.public.compile_errors);
                format!("{page}It does not compile:\n{errors}\n")
            }
            // These are the judge's own words for why no work was found.
            Verdict::Skip => format!("{page}{}\n", text::visible(&graded.message)),
            _ => page,
        };
    }
    if graded.cases.iter().any(|case| !case.sample) {
        page += &format!("Hidden cases: {}\n", hidden_counts(graded));
    }
    if !graded.partly_credited().is_empty() {
        page += "Every output was accepted, but the checker gave only partial credit.\n";
    }
    for subtask in &graded.subtasks {
        let [score, most] = [subtask.score, subtask.max_score].map(show_score);
        page += &format!("Subtask {}: {score} of {most}\n", text::inline(&subtask.name));
    }
    page
}

fn mark(score: f64, most: f64, is_excused: bool) -> String {
    if is_excused {
        "excused".into()
    } else {
        format!("{} of {}", show_score(score), show_score(most))
    }
}

impl<'a> Feedback<'a> {
    /// All that a student may know of a sample case.
    pub(crate) fn sample(&self, result: &CaseResult, graded: &SubmissionResult) -> String {
        let problem = self.report.problems.iter().find(|problem| problem.name == graded.problem);
        let files = problem
            .and_then(|problem| problem.samples.iter().find(|one| *one.name == *result.name));
        let mut shown = CaseResult::unrun(result.name.clone(), result.verdict, String::new());
        if let Some(failure) = graded.public.samples.iter().find(|one| *one.name == *result.name) {
            let PublicFailure { message, expected, output, stderr, dialogue, .. } = failure.clone();
            shown.message = message;
            shown.detail =
                Some(Box::new(Detail { expected, output, stderr, dialogue, ..Detail::default() }));
        }
        let mut account = (self.describe_case)(&shown) + "\n";
        if let Some(files) = files {
            if !files.args.is_empty() {
                account += &quoted("arguments", &files.args);
            }
            for (name, body) in &files.files {
                account += &quoted(&format!("the file {}", text::inline(name)), body);
            }
            account += &quoted("input", &files.input);
            if let Some(answer) = &files.answer {
                account += &quoted("answer", answer);
            }
            for (name, body) in &files.answer_files {
                account += &quoted(&format!("the file {} to leave", text::inline(name)), body);
            }
            if let Some(code) = files.exit_code {
                account += &quoted("exit code", &code.to_string());
            }
        }
        account
    }

    fn of_problem(&self, graded: &SubmissionResult) -> String {
        let mark = mark(graded.score, graded.max_score, graded.is_excused());
        let mut page =
            format!("\n== {}: {mark} ==\n{}", text::inline(&graded.problem), overview(graded));
        if was_run(graded) {
            for case in graded.cases.iter().filter(|case| case.sample) {
                page += &format!("\nSample {}", self.sample(case, graded));
            }
        }
        page
    }

    fn of_student(&self, row: &GradebookRow) -> String {
        let total = mark(row.total(), row.max_total(), row.is_excused());
        let name = row.student.map_or(row.name, StudentInfo::display_name);
        let mut page = format!("{START}{}\nTotal: {total}\n", text::inline(name));
        for line in row.adjustment_lines() {
            page += &format!("From your teacher, on {}\n", text::visible(line));
        }
        for mark in &row.marks {
            page += &self.of_problem(mark.graded);
        }
        page
    }

    /// A page for each student of the report. `class` has every student, even if the report is one
    /// shard, so that two shards never choose the same file.
    pub fn pages(&self, class: &[StudentInfo]) -> Vec<FeedbackPage<'a>> {
        let names = class.iter().map(|student| student.name.as_str());
        let stems: HashMap<_, _> = names.zip(file_stems(class)).collect();
        let page = |row: &GradebookRow<'a>| FeedbackPage {
            stem: stems[row.name].clone(),
            student: row.student,
            text: self.of_student(row),
        };
        Gradebook::of(self.report).rows.iter().map(page).collect()
    }
}

impl FeedbackPage<'_> {
    pub fn file_name(&self) -> String {
        format!("{}.txt", self.stem)
    }
}

/// A safe file name for each student, without an extension. No two are alike, even in letter case.
fn file_stems(students: &[StudentInfo]) -> Vec<String> {
    let mut taken = HashSet::new();
    let stem = |student: &StudentInfo| {
        let is_safe = |c: char| c.is_alphanumeric() || " _-.()'".contains(c);
        let name: String =
            student.name.chars().take(60).map(|c| if is_safe(c) { c } else { '_' }).collect();
        let mut name = name.trim_start_matches(['.', '-', ' ']).to_owned();
        while name.is_empty() || !taken.insert(name.to_lowercase()) {
            name.push('_');
        }
        name
    };
    students.iter().map(stem).collect()
}

/// The names that the pages of these students will have.
pub fn file_names(class: &[StudentInfo]) -> Vec<String> {
    file_stems(class).into_iter().map(|stem| stem + ".txt").collect()
}

/// Whether a file that starts with these bytes is a page of feedback.
pub fn is_own_page(start: &[u8]) -> bool {
    start.starts_with(START.as_bytes())
}

/// Whether a file is a zip of feedback that the judge made.
pub fn is_own_zip(path: &Path) -> bool {
    let zip = File::open(path).ok().and_then(|file| zip::ZipArchive::new(file).ok());
    zip.is_some_and(|zip| zip.comment() == ZIP_COMMENT.as_bytes())
}

/// Packs the pages. `path_for` may give one another path, from a safe form of the student's name.
pub(crate) fn zip(
    pages: &[FeedbackPage],
    path_for: impl Fn(&str, &StudentInfo) -> Option<String>,
) -> Result<Vec<u8>> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let _ = zip.set_comment(ZIP_COMMENT);
    for page in pages {
        let path = page.student.and_then(|student| path_for(&page.stem, student));
        zip.start_file(
            path.unwrap_or_else(|| page.file_name()),
            zip::write::SimpleFileOptions::default(),
        )?;
        zip.write_all(page.text.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::report;

    #[test]
    fn a_page_describes_samples_and_only_counts_hidden_cases() {
        let mut report = report(&[("ann", &[2.5])]);
        let case = |name: &str, verdict, message: &str| {
            CaseResult::unrun(name.into(), verdict, message.into())
        };
        report.results[0].cases = vec![
            CaseResult { sample: true, ..case("open", Verdict::Wa, "for the teacher") },
            case("secret1", Verdict::Re, "IndexError: secret"),
            case("secret2", Verdict::Re, "SecretError"),
        ];
        report.results[0].public.samples = vec![PublicFailure {
            name: "open".into(),
            message: "expected 3".into(),
            ..PublicFailure::default()
        }];
        let describe_case = |case: &CaseResult| format!("{}: {}", case.name, case.message);
        assert_eq!(
            Feedback { report: &report, describe_case }.pages(report.students())[0].text,
            "Feedback for ann\nTotal: 2.5 of 10\n\n== a: 2.5 of 10 ==\n\
             Hidden cases: 1 crashed, 1 crashed (IndexError)\n\nSample open: expected 3\n"
        );
    }

    #[test]
    fn file_names_are_safe_and_differ_in_more_than_letter_case() {
        let class = ["Ann", "ann", "../b/o", "..", "Zoë"].map(StudentInfo::named);
        assert_eq!(file_names(&class), ["Ann.txt", "ann_.txt", "_b_o.txt", "_.txt", "Zoë.txt"]);
    }
}
