//! The pairs that `similar` found: in the terminal, and as a page.

use std::collections::{HashMap, HashSet};
use std::io::Write;

use anyhow::Result;
use askama::Template;
use judge_base::text;
use judge_class::similar::GROUP_SCORE;
use judge_model::{ComparedSource, MatchedLines, SimilarPair, Similarity};

use super::style::{self, BOLD, DIM, pad, paint};

const TERMINAL_PAIRS: usize = 20;
const CAUTION: &str = "A score is a lead and not proof: short or heavily guided programs are alike by nature. Read both before you act.";
/// The page has this many colours for telling matches apart.
const COLOURS: usize = 4;

pub fn summary(similarity: &Similarity, has_page: bool) -> String {
    let pairs = &similarity.pairs[..similarity.pairs.len().min(TERMINAL_PAIRS)];
    let cells = |pair: &SimilarPair| {
        [&pair.problem, &pair.a, &pair.b].map(|name| style::fit(&text::inline(&**name), 32))
    };
    let rows: Vec<_> = pairs.iter().map(cells).collect();
    let width =
        |column: usize| style::widest(rows.iter().map(|row| &row[column])).max("problem".len());
    let line = |score: &str, [problem, a, b]: [&str; 3]| {
        format!("{score:>5}  {}  {}  {b}", pad(problem, width(0)), pad(a, width(1)))
    };
    let mut lines = vec![paint(BOLD, line("score", ["problem", "student", "student"]))];
    lines.extend(pairs.iter().zip(&rows).map(|(pair, row)| {
        line(&format!("{:.2}", pair.score), row.each_ref().map(String::as_str))
    }));
    let rest = similarity.pairs.len() - pairs.len();
    if rest > 0 {
        lines.push(paint(DIM, format!("and {} with lower scores", text::count(rest, "pair"))));
    }
    if !similarity.groups.is_empty() {
        lines.push(paint(BOLD, format!("\nGroups that scores of {GROUP_SCORE} or more connect")));
    }
    for group in &similarity.groups {
        lines.push(text::inline(format!(
            "  {}: {}",
            group.problem,
            text::some_of(&group.students, 200)
        )));
    }
    lines.push(format!("\n{CAUTION}"));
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
    for pair in similarity.pairs.iter().filter(|pair| !pair.matches.is_empty()) {
        let source = |student| sources.get(&(&pair.problem, student)).copied();
        let sides = [
            (&*pair.a, marked(source(&pair.a), &pair.matches, |both| both.a)),
            (&*pair.b, marked(source(&pair.b), &pair.matches, |both| both.b)),
        ];
        views.push(PairView { pair, sides });
    }
    Ok(SimilarityPage { similarity, notes, views }.write_into(to)?)
}
