//! A text file for each student. Of hidden cases it gives only counts of verdicts: their
//! names, messages, times and exit codes could all carry what a program read.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::gradebook::{Gradebook, GradebookRow};
use super::terminal;
use crate::load::clean;
use crate::model::{
    Case, CaseFile, CaseResult, Detail, Problem, Report, Size, SubmissionResult, Verdict,
    show_score, text,
};
use crate::process::{Existing, write_whole};

const START: &str = "Feedback for ";
const SAMPLE_SIZE: Size = Size::mib(1);

fn quoted(title: &str, data: &CaseFile) -> String {
    let Some(path) = data.path() else { return String::new() };
    let body = clean::read_text(path, SAMPLE_SIZE).unwrap_or(format!("(more than {SAMPLE_SIZE})"));
    format!("  {title}\n")
        + &text::visible(body).lines().map(|line| format!("    {line}\n")).collect::<String>()
}

fn sample(case: &Case, result: &CaseResult) -> String {
    let mut shown = result.clone();
    shown.detail = shown
        .detail
        .map(|detail| Detail { input: String::new(), again: String::new(), ..*detail }.into());
    if shown.verdict == Verdict::Je {
        (shown.message, shown.detail) = (String::new(), None);
    }
    let account = anstream::adapter::strip_str(&terminal::failure(&shown)).to_string();
    format!(
        "\nSample {account}\n{}{}",
        quoted("input", &case.input),
        quoted("answer", &case.answer)
    )
}

fn of_problem(graded: &SubmissionResult, problem: &Problem) -> Result<String> {
    let [score, most] = [graded.score, graded.max_score].map(show_score);
    let mut page = format!("\n== {}: {score} of {most} ==\n", text::inline(&graded.problem));
    if let Some(file) = graded.submission.rsplit('/').next().filter(|file| !file.is_empty()) {
        writeln!(page, "Graded: {}", text::inline(file))?;
    }
    if !graded.note.is_empty() {
        writeln!(page, "Note: {}", text::inline(&graded.note))?;
    }
    if graded.judge_failed() {
        writeln!(page, "The judge failed, so this mark is not final.")?;
    }
    if graded.cases.iter().all(|case| case.verdict == Verdict::Skip) {
        let lead = if graded.verdict == Verdict::Ce { "It does not compile:\n" } else { "" };
        return Ok(page + lead + &text::visible(&graded.message) + "\n");
    }

    let mut hidden = BTreeMap::<_, usize>::new();
    graded
        .cases
        .iter()
        .filter(|case| !case.sample)
        .for_each(|case| *hidden.entry(case.verdict).or_default() += 1);
    let counts: Vec<_> =
        hidden.iter().map(|(verdict, count)| format!("{count} {}", verdict.meaning())).collect();
    if !counts.is_empty() {
        writeln!(page, "Hidden cases: {}", counts.join(", "))?;
    }
    for subtask in &graded.subtasks {
        let [score, most] = [subtask.score, subtask.max_score].map(show_score);
        writeln!(page, "Subtask {}: {score} of {most}", text::inline(&subtask.name))?;
    }
    let samples = problem.tests.cases.iter().zip(&graded.cases).filter(|(case, _)| case.sample);
    Ok(page + &samples.map(|(case, result)| sample(case, result)).collect::<String>())
}

fn page(row: &GradebookRow, problems: &[&Problem]) -> Result<String> {
    let [total, most] = [row.total(), row.max_total()].map(show_score);
    let mut page = format!("{START}{}\nTotal: {total} of {most}\n", text::inline(row.name));
    for mark in &row.marks {
        page += &of_problem(mark.graded, problems[mark.column])?;
    }
    Ok(page)
}

/// Chooses a file in `folder` for each student, and checks that it holds nothing but earlier feedback.
pub fn reserve<'a>(
    folder: &Path,
    students: impl Iterator<Item = &'a str>,
) -> Result<BTreeMap<&'a str, PathBuf>> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let mut taken = HashSet::new();
    let place = |student: &'a str| {
        let is_safe = |c: char| c.is_alphanumeric() || " _-.()'".contains(c);
        let name: String =
            student.chars().take(60).map(|c| if is_safe(c) { c } else { '_' }).collect();
        let mut name = name.trim_start_matches(['.', '-', ' ']).to_owned();
        while name.is_empty() || !taken.insert(name.to_lowercase()) {
            name.push('_');
        }
        let (path, mut start) = (folder.join(name + ".txt"), String::new());
        let read = fs::File::open(&path)
            .and_then(|file| file.take(START.len() as u64).read_to_string(&mut start));
        ensure!(
            !path.exists() || (read.is_ok() && start == START),
            "{} is not feedback, so it was kept; choose another folder",
            path.display()
        );
        Ok((student, path))
    };
    students.map(place).collect()
}

pub fn save(
    report: &Report,
    problems: &[&Problem],
    places: &BTreeMap<&str, PathBuf>,
) -> Result<()> {
    Gradebook::of(report).rows.iter().try_for_each(|row| {
        let page = page(row, problems)?;
        write_whole(&places[row.name], Existing::Replace, |to| Ok(to.write_all(page.as_bytes())?))
    })
}
