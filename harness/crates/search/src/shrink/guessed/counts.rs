//! Guesses which numbers count which lines, tokens or letters.

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};
use std::ops::Range;

use super::token_lines::{TokenLines, TokenPosition};

/// A longer line is data, and holds no counts but perhaps its own.
pub const HEADER_TOKENS: usize = 6;
/// How many runs of lines after a count are searched for what it counts.
const RUNS_SEARCHED: usize = 4;
/// In an input this short, any line may hold a count.
const FEW_LINES: usize = 40;

/// What a number counts. The ranges are of lines.
#[derive(Clone, Debug)]
pub enum CountedItems {
    Lines(Range<usize>),
    /// The edges of a tree, which take one line fewer than the count.
    Tree(Range<usize>),
    /// Records that each have so many lines, such as grids of a fixed size.
    Records(Range<usize>, usize),
    /// The tokens of each of the lines, after the first so many.
    Tokens(Range<usize>, usize),
    /// The letters of the only token in each of the lines.
    Letters(Range<usize>),
}

/// A guess: the number at `count` is the length of each of `items`.
#[derive(Clone, Debug)]
pub struct CountedList {
    pub count: TokenPosition,
    pub length: usize,
    pub items: Vec<CountedItems>,
}

/// What the number `length` at `count` might be the length of.
fn items_counted_by(
    document: &TokenLines,
    runs: &[Range<usize>],
    (line, token): TokenPosition,
    length: usize,
    is_strict: bool,
) -> Vec<CountedItems> {
    let mut found = Vec::new();
    let own = &document.lines[line];
    if own.len() - token - 1 == length && (token == 0 || !is_strict) {
        found.push(CountedItems::Tokens(line..line + 1, token + 1));
    } else if own.len() > HEADER_TOKENS {
        return found;
    }
    let later = runs[runs.partition_point(|run| run.end <= line + 1)..].iter().take(RUNS_SEARCHED);
    for run in later.map(|run| run.start.max(line + 1)..run.end) {
        if run.len() == length {
            found.push(CountedItems::Lines(run.clone()));
        } else if run.len() + 1 == length {
            found.push(CountedItems::Tree(run.clone()));
        }
        if document.lines[run.start].len() == length {
            found.push(CountedItems::Tokens(run.clone(), 0));
        }
        let is_row =
            |&line: &usize| matches!(&document.lines[line][..], [word] if word.len() == length);
        let rows = run.clone().take_while(is_row).count();
        if rows > 0 && !(is_strict && document.number((run.start, 0)).is_some()) {
            found.push(CountedItems::Letters(run.start..run.start + rows));
        }
    }
    // The counted lines may also have several shapes, or be followed by more of their shape.
    let rest = document.lines.len() - line - 1;
    let has_lines = found.iter().any(|items| matches!(items, CountedItems::Lines(_)));
    if !has_lines && (length == rest || (length < rest && !is_strict)) {
        found.push(CountedItems::Lines(line + 1..line + 1 + length));
    }
    if length > 1 && rest > length && rest.is_multiple_of(length) && (!is_strict || own.len() == 1)
    {
        found.push(CountedItems::Records(line + 1..document.lines.len(), rest / length));
    }
    if !has_lines && !is_strict && length < rest {
        found.push(CountedItems::Lines(document.lines.len() - length..document.lines.len()));
    }
    found
}

/// Where a count stands and what it counts, in terms that stay true while the input shrinks.
#[derive(PartialEq, Eq, Hash)]
struct CountKind {
    is_on_first_line: bool,
    token: usize,
    items: Discriminant<CountedItems>,
}

impl CountKind {
    fn of((line, token): TokenPosition, items: &CountedItems) -> Self {
        Self { is_on_first_line: line == 0, token, items: discriminant(items) }
    }
}

/// The kinds of count that fit the original input exactly.
struct OriginalCounts {
    kinds: HashSet<CountKind>,
    runs: usize,
}

/// Which guesses may be made. With a validator any may, since a wrong one costs only a try. With
/// none, guessing is strict: it keeps to what fitted the original, as in a small input much fits by chance.
pub struct Guessing {
    strict: Option<OriginalCounts>,
}

impl Guessing {
    pub fn new(original: &TokenLines, has_validator: bool) -> Self {
        if has_validator {
            return Self { strict: None };
        }
        let mut kinds = HashSet::new();
        for CountedList { count, length, items } in all_guesses(original, true) {
            // After the first line, a 1 or a 2 fits something by chance.
            if count.0 > 0 && length <= 2 {
                continue;
            }
            for one in &items {
                // Many numbers divide the lines by chance, so records count only if nothing else fits.
                if items.len() == 1 || !matches!(one, CountedItems::Records(..)) {
                    kinds.insert(CountKind::of(count, one));
                }
            }
        }
        Self { strict: Some(OriginalCounts { kinds, runs: original.runs().len() }) }
    }

    pub fn is_strict(&self) -> bool {
        self.strict.is_some()
    }

    /// Whether there are counts that must stay true, with no validator to check them.
    pub fn must_keep_counts(&self) -> bool {
        self.strict.as_ref().is_some_and(|original| !original.kinds.is_empty())
    }

    pub fn lists(&self, document: &TokenLines) -> Vec<CountedList> {
        let mut lists = all_guesses(document, self.is_strict());
        if let Some(original) = &self.strict {
            for CountedList { count, items, .. } in &mut lists {
                items.retain(|one| original.kinds.contains(&CountKind::of(*count, one)));
            }
            lists.retain(|list| !list.items.is_empty());
        }
        lists
    }

    /// If guessing is strict, the numbers of the first line must still count what they did.
    pub fn allows(&self, document: &TokenLines) -> bool {
        let Some(original) = &self.strict else { return true };
        let lists = self.lists(document);
        let records = discriminant(&CountedItems::Records(0..0, 0));
        let still_counts = |kind: &CountKind| {
            let place = (0, kind.token);
            (kind.items == records && document.number(place) == Some(1))
                || lists.iter().any(|list| list.count == place)
        };
        let counts = || original.kinds.iter().filter(|kind| kind.is_on_first_line);
        // Two counts must not come to share lines that were apart.
        let has_several = counts().any(|kind| kind.token > 0);
        counts().all(still_counts) && !(has_several && document.runs().len() < original.runs)
    }
}

/// The numbers that could be counts. If `is_strict`, they must fit exactly.
fn all_guesses(document: &TokenLines, is_strict: bool) -> Vec<CountedList> {
    let (runs, mut lists) = (document.runs(), Vec::new());
    let starts_or_ends_run = |line| {
        runs.binary_search_by(|run| run.start.cmp(&line)).is_ok()
            || runs.binary_search_by(|run| run.end.cmp(&(line + 1))).is_ok()
    };
    let is_short = !is_strict && document.lines.len() <= FEW_LINES;
    for line in (0..document.lines.len()).filter(|&line| is_short || starts_or_ends_run(line)) {
        for token in 0..document.lines[line].len().min(HEADER_TOKENS) {
            let count = (line, token);
            let Some(length) =
                document.number(count).and_then(|number| usize::try_from(number).ok())
            else {
                continue;
            };
            let items = items_counted_by(document, &runs, count, length, is_strict);
            if length == 0 || items.is_empty() {
                continue;
            }
            // A square, or parallel arrays, must lose items together.
            lists.push(CountedList { count, length, items: items.clone() });
            // Or else all but one of the matches are chance.
            if items.len() > 1 && !is_strict {
                for one in items {
                    lists.push(CountedList { count, length, items: vec![one] });
                }
            }
        }
    }
    lists
}
