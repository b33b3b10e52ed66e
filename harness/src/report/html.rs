//! The page of a class or a run, which needs nothing else. The scoreboard is plain HTML; a script draws the
//! rest from data in the page, and puts users' text only into text nodes.

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::sync::Arc;

use ::similar::ChangeTag;
use anyhow::Result;
use askama::Template;
use judge_base::text;
use judge_model::{
    CaseResult, Detail, Gradebook, GradebookRow, LimitsInfo, Report, ReportKind, SubmissionResult,
    SubtaskResult, Verdict, show_score,
};
use serde::Serialize;

use super::{class, diff, review_page, similar, style, terminal};

const START: &str = "<!doctype html>\n<!-- judge report -->";

/// Stores each distinct text once, because a class shares its inputs and most of its mistakes.
#[derive(Default)]
struct TextTable(HashMap<String, usize>);

impl TextTable {
    fn id(&mut self, text: &str) -> usize {
        let next = self.0.len();
        *self.0.entry(text::visible(text)).or_insert(next)
    }

    fn into_list(self) -> Vec<String> {
        let mut list: Vec<_> = self.0.into_iter().collect();
        list.sort_by_key(|(_, id)| *id);
        list.into_iter().map(|(text, _)| text).collect()
    }
}

/// A case as the script reads it: its name, verdict, CPU time and memory, then its message, input,
/// diff, dialogue, stderr, command, arguments and files. Each text is an index into the [`TextTable`].
#[derive(Serialize)]
struct PageCase(usize, Verdict, f64, u64, Vec<usize>);

#[derive(Serialize)]
struct PageResult<'a> {
    row: usize,
    problem: usize,
    submission: String,
    verdict: Verdict,
    score: f64,
    max: f64,
    excused: bool,
    message: String,
    limits: LimitsInfo,
    subtasks: &'a [SubtaskResult],
    adjustment: String,
    /// The name and the text of each file, as indices into the [`TextTable`].
    sources: Vec<[usize; 2]>,
    cases: Vec<PageCase>,
}

/// A row of the scoreboard.
#[derive(Serialize)]
struct PageRow {
    total: f64,
    max: f64,
    /// Whether the total counts in the class's figures.
    counted: bool,
    adjustments: String,
    remark: Option<String>,
    /// What else the search finds the student by.
    other_names: String,
}

fn page_row(row: &GradebookRow) -> PageRow {
    let mut other_names = vec![row.name];
    if let Some(student) = row.student {
        other_names.extend(
            [&student.id, &student.email]
                .into_iter()
                .chain(&student.other_names)
                .map(String::as_str),
        );
    }
    PageRow {
        total: row.total(),
        max: row.max_total(),
        counted: class::counts_for_mean(row),
        remark: class::remark_on_student(row),
        adjustments: text::visible(row.adjustment_lines().join("\n")),
        other_names: text::inline(other_names.join(" ")),
    }
}

/// Each row's name as a person would use it. Those who share one get their ID or address too.
fn shown_names(book: &Gradebook) -> Vec<String> {
    let students = || book.rows.iter().filter_map(|row| row.student);
    let mut bearers = HashMap::<_, usize>::new();
    for student in students() {
        *bearers.entry(student.display_name()).or_default() += 1;
    }
    let shown = |row: &GradebookRow| {
        let Some(student) = row.student else { return text::inline(row.name) };
        let name = student.display_name();
        if bearers[name] == 1 {
            return text::inline(name);
        }
        let detail = [&student.id, &student.email].into_iter().find(|detail| !detail.is_empty());
        text::inline(format!("{name} ({})", detail.unwrap_or(&student.name)))
    };
    book.rows.iter().map(shown).collect()
}

/// The short words beside a name on the scoreboard.
fn row_flags(row: &GradebookRow) -> Vec<&'static str> {
    let is_close = row.marks.iter().any(|mark| mark.graded.cases.iter().any(|case| case.close));
    let flags = [
        (row.student.is_some_and(|student| student.late), "late"),
        (!row.is_final(), "not final"),
        (is_close, "close to the limit"),
    ];
    flags.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word).collect()
}

fn case_message(case: &CaseResult) -> String {
    let mut message = case.message.clone();
    if let Some(credit) = case.credit {
        message += &format!("\nthe checker gave {credit}");
    }
    if case.close {
        message += "\nclose to the time limit; another machine may judge it otherwise";
    }
    message.trim_start_matches('\n').into()
}

/// Why a result is what it is, with what the terminal remarks on it.
fn result_message(graded: &SubmissionResult) -> String {
    let mut lines = vec![graded.note.clone(), graded.shortfall().unwrap_or_default().into()];
    lines.push(graded.message.clone());
    if !graded.is_final() {
        lines.push("the judge failed, so the mark is not final".into());
    }
    lines.extend(terminal::partial_credit(graded));
    let close = graded.cases.iter().filter(|case| case.close);
    lines.extend(close.map(|case| format!("close to the time limit on {}", case.name)));
    lines.retain(|line| !line.is_empty());
    text::visible(lines.join("\n").trim())
}

fn page_case(case: &CaseResult, texts: &mut TextTable) -> PageCase {
    let mut parts = Vec::new();
    let message = case_message(case);
    if case.detail.is_some() || !message.is_empty() {
        parts.push(texts.id(&message));
    }
    if let Some(Detail { args, files, input, expected, output, stderr, dialogue, again }) =
        case.detail.as_deref()
    {
        let line = |(tag, line): (ChangeTag, String)| format!("{tag} {line}\n");
        let (changes, printed) = if case.verdict.leaves_output_unchecked() {
            (String::new(), output.as_str())
        } else {
            (diff::lines(expected, output).into_iter().map(line).collect(), "")
        };
        parts.extend(
            [input, &changes, printed, dialogue, stderr, again, args, files]
                .map(|text| texts.id(text)),
        );
    }
    PageCase(texts.id(&case.name), case.verdict, case.cpu_ms, case.memory_kib, parts)
}

fn page_result<'a>(
    graded: &'a SubmissionResult,
    row: usize,
    problem: usize,
    case_names: &[&Arc<str>],
    texts: &mut TextTable,
) -> PageResult<'a> {
    let own: HashMap<_, _> = graded.cases.iter().map(|case| (&case.name, case)).collect();
    let cases = case_names.iter().map(|name| match own.get(name) {
        Some(case) => page_case(case, texts),
        None => {
            page_case(&CaseResult::unrun(Arc::clone(name), Verdict::Skip, String::new()), texts)
        }
    });
    let cases = cases.collect();
    PageResult {
        row,
        problem,
        submission: text::inline(&graded.submission),
        verdict: graded.verdict,
        score: graded.score,
        max: graded.max_score,
        excused: graded.is_excused(),
        message: result_message(graded),
        limits: graded.limits,
        subtasks: &graded.subtasks,
        adjustment: graded.adjustment.as_ref().map_or(String::new(), |change| {
            let [judged, last] = [change.judged_score, change.final_score].map(show_score);
            text::visible(format!("judged {judged}, final {last}: {}", change.reason))
        }),
        sources: graded
            .sources
            .iter()
            .map(|file| [&file.name, &file.text].map(|text| texts.id(text)))
            .collect(),
        cases,
    }
}

/// For each problem, every case that any result has. Results that were joined may have different
/// ones, and the grid and the charts line a problem's results up by position.
fn case_names<'a>(book: &Gradebook<'a>) -> Vec<Vec<&'a Arc<str>>> {
    let mut names = vec![Vec::new(); book.problems.len()];
    let mut seen = HashSet::new();
    for mark in book.rows.iter().flat_map(|row| &row.marks) {
        for case in &mark.graded.cases {
            if seen.insert((mark.column, &case.name)) {
                names[mark.column].push(&case.name);
            }
        }
    }
    names
}

/// The JSON that the page's script reads. Its results are in the order of the scoreboard's cells.
fn data(book: &Gradebook) -> Result<String> {
    #[derive(Serialize)]
    struct PageData<'a> {
        people: Vec<PageRow>,
        sheets: Vec<PageResult<'a>>,
        texts: Vec<String>,
    }
    let mut texts = TextTable::default();
    let names = case_names(book);
    let marks = book
        .rows
        .iter()
        .enumerate()
        .flat_map(|(at, row)| row.marks.iter().map(move |mark| (at, mark)));
    let sheets = marks
        .map(|(row, mark)| {
            page_result(mark.graded, row, mark.column, &names[mark.column], &mut texts)
        })
        .collect();
    // An unescaped `<` in the JSON could end the script element that holds it.
    Ok(serde_json::to_string(&PageData {
        people: book.rows.iter().map(page_row).collect(),
        sheets,
        texts: texts.into_list(),
    })?
    .replace('<', "\\u003c"))
}

#[derive(Template)]
#[template(path = "report.html")]
struct HtmlPage<'a> {
    report: &'a Report,
    book: Gradebook<'a>,
    data: String,
}

impl HtmlPage<'_> {
    fn title(&self) -> String {
        let problems: Vec<_> = self.book.problems.iter().map(text::inline).collect();
        if problems.is_empty() { "Results".into() } else { text::some_of(&problems, 60) }
    }

    /// What the terminal says below the table of a class.
    fn commentary(&self) -> Vec<String> {
        if !matches!(self.report.kind, ReportKind::Class { .. }) {
            return Vec::new();
        }
        let lines = class::commentary(self.report, &self.book).concat();
        lines.iter().map(|line| style::without_colours(line)).collect()
    }

    fn remarks(&self) -> Vec<String> {
        let report = self.report;
        let mut remarks: Vec<_> =
            report.findings().into_iter().map(|finding| finding.message).collect();
        if let Some(shard) = report.shard() {
            remarks
                .push(format!("This is only shard {}/{} of the class.", shard.index, shard.count));
        }
        remarks
            .iter()
            .chain(&report.sandbox.missing)
            .chain(&report.notes)
            .map(text::visible)
            .collect()
    }
}

/// A mark on the scoreboard. As in the terminal, `*` follows one that the teacher changed.
fn mark(graded: &SubmissionResult) -> String {
    if graded.is_excused() {
        return "excused".into();
    }
    let is_changed = graded.score != graded.judged_score();
    format!("{}{}", show_score(graded.score), if is_changed { "*" } else { "" })
}

pub fn write(report: &Report, to: &mut dyn Write) -> Result<()> {
    match &report.kind {
        ReportKind::Similarity(similarity) => similar::write_page(similarity, &report.notes, to),
        ReportKind::Comparison(standings) => review_page::write(report, Some(standings), to),
        ReportKind::Review(_) => review_page::write(report, None, to),
        ReportKind::Results | ReportKind::Class { .. } => {
            let book = Gradebook::of(report);
            HtmlPage { report, data: data(&book)?, book }.write_into(to)?;
            Ok(writeln!(to)?)
        }
    }
}

pub fn is_own_report(start: &[u8]) -> bool {
    start.starts_with(START.as_bytes())
}
