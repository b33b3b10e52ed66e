//! The pairs that `similar` found: in the terminal, and as a page.

use std::collections::{HashMap, HashSet};
use std::io::Write;

use anyhow::Result;
use askama::Template;
use judge_base::text;
use judge_model::{ComparedSource, MatchedLines, SimilarPair, Similarity, StudentPair};

use super::style::{self, BOLD, DIM, pad, paint};

const TERMINAL_PAIRS: usize = 20;
const TERMINAL_STUDENT_PAIRS: usize = 10;
const PAGE_STUDENT_PAIRS: usize = 50;
const PAGE_NAMES_CHARS: usize = 20_000;
const CAUTION: &str = "A flag means that a pair shares more than strangers in this class would. It is a lead and not proof: read both programs before you act.";
const GROUPS_TITLE: &str = "Groups that flagged pairs connect";
const STUDENTS_TITLE: &str = "Pairs of students, over all problems";
const SURPRISE: &str = "A problem adds 1 to the surprise if the pair is among its closest tenth, 2 for a hundredth, and so on.";
/// The page has this many colours for telling matches apart.
const COLOURS: usize = 4;

/// The flagged pairs, and then the others, each by score.
fn flagged_first(similarity: &Similarity) -> impl Iterator<Item = &SimilarPair> {
    let flagged = similarity.pairs.iter().filter(|pair| pair.is_flagged);
    flagged.chain(similarity.pairs.iter().filter(|pair| !pair.is_flagged))
}

/// With one problem, they would only repeat its pairs.
fn student_pairs(similarity: &Similarity, most: usize) -> &[StudentPair] {
    let count = if similarity.compared_problems.len() > 1 { most } else { 0 };
    &similarity.student_pairs[..similarity.student_pairs.len().min(count)]
}

/// What the reader must know of whole problems, with each list of names cut to `chars`.
fn remarks(similarity: &Similarity, chars: usize) -> Vec<String> {
    let mut remarks = Vec::new();
    // A file from before there were flags has no `compared_problems`.
    if !similarity.compared_problems.is_empty() {
        let flagged = similarity.pairs.iter().filter(|pair| pair.is_flagged).count();
        remarks.push(format!(
            "Flagged: {flagged} of {}.",
            text::count(similarity.pairs.len(), "pair")
        ));
    }
    let short = similarity.compared_problems.iter().filter(|one| one.is_too_short);
    let short: Vec<_> = short.map(|one| &*one.problem).collect();
    if !short.is_empty() {
        remarks.push(format!(
            "Too short to tell: {}. Most programs there could be copied whole, and match no more than strangers' may.",
            text::some_of(&short, chars)
        ));
    }
    for one in &similarity.compared_problems {
        if !one.identical.is_empty() {
            remarks.push(format!(
                "{}: most of the class handed in identical programs, but for names, comments and layout: {}. If you handed that code out, name it with --base.",
                one.problem,
                text::some_of(&one.identical, chars)
            ));
        }
        for students in &one.unflagged_copies {
            remarks.push(format!(
                "{}: {} have one program, but for names, comments and layout. Its code is too common here for a flag, as that of a stock solution is, or of one that was widely copied: {}.",
                one.problem,
                text::count(students.len(), "student"),
                text::some_of(students, chars)
            ));
        }
        if !one.mostly_common.is_empty() {
            remarks.push(format!(
                "{}: code that most of the class has word for word was taken for starter code. If you did not hand it out, read the programs that are mostly that code: {}.",
                one.problem,
                text::some_of(&one.mostly_common, chars)
            ));
        }
    }
    remarks.iter().map(text::inline).collect()
}

/// Columns under bold titles. The first holds numbers, and is aligned to the right.
fn table<const N: usize>(titles: [&str; N], rows: &[[String; N]]) -> Vec<String> {
    let fitted = |row: &[String; N]| row.each_ref().map(|cell| style::fit(&text::inline(cell), 32));
    let rows: Vec<_> = [titles.map(String::from)].iter().chain(rows).map(fitted).collect();
    let width = |column: usize| style::widest(rows.iter().map(|row| &row[column]));
    let mut lines = Vec::new();
    for row in &rows {
        let mut line = format!("{:>1$}", row[0], width(0));
        for (column, cell) in row.iter().enumerate().skip(1) {
            line += &format!("  {}", pad(cell, width(column)));
        }
        lines.push(line.trim_end().to_owned());
    }
    lines[0] = paint(BOLD, &lines[0]);
    lines
}

pub fn summary(similarity: &Similarity, has_page: bool) -> String {
    let row = |pair: &SimilarPair| {
        let flag = if pair.is_flagged { "flagged" } else { "" };
        [&*format!("{:.2}", pair.score), &pair.problem, &pair.a, &pair.b, flag].map(String::from)
    };
    let rows: Vec<_> = flagged_first(similarity).take(TERMINAL_PAIRS).map(row).collect();
    let mut lines = table(["score", "problem", "student", "student", ""], &rows);
    let rest = similarity.pairs.len() - rows.len();
    if rest > 0 {
        lines.push(paint(DIM, format!("and {}", text::count(rest, "more pair"))));
    }
    let row = |pair: &StudentPair| {
        let flagged = format!("{} of {}", pair.flagged.len(), pair.problems);
        [&*format!("{:.1}", pair.surprise), &flagged, &pair.a, &pair.b].map(String::from)
    };
    let rows: Vec<_> = student_pairs(similarity, TERMINAL_STUDENT_PAIRS).iter().map(row).collect();
    if !rows.is_empty() {
        lines.push(paint(BOLD, format!("\n{STUDENTS_TITLE}")));
        lines.extend(table(["surprise", "flagged", "student", "student"], &rows));
        lines.push(paint(DIM, SURPRISE));
    }
    if !similarity.groups.is_empty() {
        lines.push(paint(BOLD, format!("\n{GROUPS_TITLE}")));
    }
    for group in &similarity.groups {
        let students = text::some_of(&group.students, 200);
        lines.push(text::inline(format!("  {}: {students}", group.problem)));
    }
    lines.push(String::new());
    lines.extend(remarks(similarity, 200));
    lines.push(CAUTION.into());
    if !has_page {
        lines.push("--html FILE shows the pairs side by side.".into());
    }
    lines.join("\n")
}

struct MarkedLine<'a> {
    text: &'a str,
    /// The number of the match that holds this line, counted from 1.
    mark: Option<usize>,
    /// The name of the file that starts with this line.
    file: Option<&'a str>,
}

struct PairView<'a> {
    pair: &'a SimilarPair,
    sides: [(&'a str, Vec<MarkedLine<'a>>); 2],
}

#[derive(Template)]
#[template(path = "similar.html")]
struct SimilarityPage<'a> {
    similarity: &'a Similarity,
    notes: &'a [String],
    remarks: Vec<String>,
    student_pairs: &'a [StudentPair],
    views: Vec<PairView<'a>>,
}

impl SimilarityPage<'_> {
    /// The problems that have pairs, in natural order.
    fn problems(&self) -> Vec<String> {
        let distinct: HashSet<_> = self.views.iter().map(|view| &*view.pair.problem).collect();
        let mut problems: Vec<_> = distinct.into_iter().map(text::inline).collect();
        problems.sort_by(|a, b| text::natural(a, b));
        problems
    }
}

fn marked<'a>(
    source: Option<&'a ComparedSource>,
    matches: &[MatchedLines],
    side: fn(&MatchedLines) -> (u32, u32),
) -> Vec<MarkedLine<'a>> {
    let Some(source) = source else { return Vec::new() };
    let mut lines: Vec<_> =
        source.text.lines().map(|text| MarkedLine { text, mark: None, file: None }).collect();
    for (name, first) in &source.files {
        if let Some(line) = lines.get_mut(first.saturating_sub(1)) {
            line.file = Some(name);
        }
    }
    for (number, (first, last)) in (1..).zip(matches.iter().map(side)) {
        for line in lines.iter_mut().take(last as usize).skip(first.saturating_sub(1) as usize) {
            line.mark = Some(number);
        }
    }
    lines
}

pub fn write_page(similarity: &Similarity, notes: &[String], to: &mut dyn Write) -> Result<()> {
    let sources: HashMap<_, _> = similarity
        .compared_sources
        .iter()
        .map(|source| ((&source.problem, &source.student), source))
        .collect();
    let mut views = Vec::new();
    for pair in flagged_first(similarity).filter(|pair| !pair.matches.is_empty()) {
        let source = |student| sources.get(&(&pair.problem, student)).copied();
        let sides = [
            (&*pair.a, marked(source(&pair.a), &pair.matches, |both| both.a)),
            (&*pair.b, marked(source(&pair.b), &pair.matches, |both| both.b)),
        ];
        views.push(PairView { pair, sides });
    }
    let remarks = remarks(similarity, PAGE_NAMES_CHARS);
    let student_pairs = student_pairs(similarity, PAGE_STUDENT_PAIRS);
    Ok(SimilarityPage { similarity, notes, remarks, student_pairs, views }.write_into(to)?)
}
