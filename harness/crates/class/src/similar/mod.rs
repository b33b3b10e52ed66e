//! Ranks pairs of students by how alike their programs are, and flags those that chance does not explain.
//!
//! 1. `sources` and `known` read the programs, and `tokens` and `unused` keep the tokens that matter.
//! 2. `profile` masks their names, and `starter` marks the code that does not count.
//! 3. `score` measures every pair, and `chance` says which to flag.
//! 4. `matches` finds the passages to show, and `students` sums up the pairs.

mod chance;
mod known;
mod matches;
mod profile;
mod score;
mod sources;
mod starter;
mod students;
mod tokens;
mod unused;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use judge_base::text;
use judge_engine::Judge;
use judge_model::{ComparedProblem, ComparedSource, SimilarGroup, SimilarPair, Similarity};

use self::chance::Bar;
use self::profile::TokenStream;
use self::score::Comparison;
use self::sources::NamedProgram;
use self::students::Standings;
use crate::course::Course;
use crate::hand_ins::Class;

/// A report keeps this many pairs of each problem, which is all of them for up to 1,000 students.
const MAX_PAIRS: usize = 500_000;
/// This many of each problem's first pairs are reported with their sources and matching lines.
const SHOWN_PAIRS: usize = 50;
/// So are its further flagged pairs, up to this many in all.
const SHOWN_FLAGGED: usize = 200;

/// Two indices among a problem's programs.
struct ScoredPair {
    a: usize,
    b: usize,
    score: f32,
    is_flagged: bool,
}

/// The pairs that a report keeps, flagged ones first and then by score, and the number of all pairs.
fn closest_pairs(comparison: &Comparison, bar: &Bar) -> (Vec<ScoredPair>, usize) {
    let keep_closest = |pairs: &mut Vec<ScoredPair>| {
        pairs.sort_unstable_by(|x, y| {
            let by_flag = y.is_flagged.cmp(&x.is_flagged);
            by_flag.then(y.score.total_cmp(&x.score)).then((x.a, x.b).cmp(&(y.a, y.b)))
        });
        pairs.truncate(MAX_PAIRS);
    };
    let (mut pairs, mut count) = (Vec::new(), 0);
    for (a, b, likeness) in comparison.pairs() {
        pairs.push(ScoredPair { a, b, score: likeness.score, is_flagged: bar.flags(&likeness) });
        count += 1;
        if pairs.len() == 2 * MAX_PAIRS {
            keep_closest(&mut pairs);
        }
    }
    keep_closest(&mut pairs);
    (pairs, count)
}

/// The first `students` of the `programs` are the class's, and the others are known ones.
fn compare_programs(
    problem: Arc<str>,
    programs: &[NamedProgram],
    students: usize,
    starters: &[TokenStream],
    into: &mut Similarity,
    standings: &mut Standings,
) {
    let name = |at: usize| programs[at].0.clone();
    let names = |indices: Vec<usize>| indices.into_iter().map(name).collect();
    let mut streams: Vec<_> = programs
        .iter()
        .map(|(_, source)| TokenStream::of_program(&source.text, source.syntax))
        .collect();
    starter::mark_handed_out(&mut streams, starters);
    let mut copies = starter::identical_sets(&streams[..students]);
    let majority = copies.iter().position(|same| 2 * same.len() > students);
    let identical = majority.map(|at| copies.remove(at)).unwrap_or_default();
    let mostly_common = starter::mark_common(&mut streams, students);

    let comparison = Comparison::new(&streams, students);
    let bar = Bar::new(programs.len(), comparison.pairs().map(|(.., likeness)| likeness.share));
    let (scored, count) = closest_pairs(&comparison, &bar);
    let flagged = || scored.iter().filter(|pair| pair.is_flagged).map(|pair| (pair.a, pair.b));
    // What most of the class has weighs little, however long it is.
    let is_too_short = identical.is_empty() && chance::is_too_short(comparison.whole_copies());
    // Enough edited copies make any program common, and then its plain copies must not go unsaid.
    // A few strangers in a large class do write the same short program.
    copies.retain(|same| 10 * same.len() >= students);
    copies.retain(|same| !is_too_short && !flagged().any(|pair| pair == (same[0], same[1])));
    into.compared_problems.push(ComparedProblem {
        problem: problem.clone(),
        is_too_short,
        identical: names(identical),
        unflagged_copies: copies.into_iter().map(names).collect(),
        mostly_common: names(mostly_common),
    });
    for members in students::groups(programs.len(), flagged()) {
        into.groups.push(SimilarGroup { problem: problem.clone(), students: names(members) });
    }

    let (mut pairs, mut shown) = (Vec::new(), BTreeSet::new());
    for (rank, ScoredPair { a, b, score, is_flagged }) in scored.into_iter().enumerate() {
        let mut matches = Vec::new();
        let most_shown = if is_flagged { SHOWN_FLAGGED } else { SHOWN_PAIRS };
        if rank < most_shown && score > 0.0 {
            shown.extend([a, b]);
            matches = matches::matched_lines(&streams[a], &streams[b]);
        }
        let (is_known, problem) = (b >= students, problem.clone());
        let (a, b) = (name(a), name(b));
        pairs.push(SimilarPair { problem, a, b, score, is_flagged, is_known, matches });
    }
    pairs.sort_by(|x, y| y.score.total_cmp(&x.score));
    standings.add(&pairs, count);
    into.pairs.extend(pairs);
    into.compared_sources.extend(shown.into_iter().map(|at| ComparedSource {
        problem: problem.clone(),
        student: name(at),
        text: text::visible(&programs[at].1.text),
        files: programs[at].1.files.clone(),
    }));
}

/// `base` holds starter code, and `known` programs from outside the class. `notes` gains each
/// hand-in that was left out, and why.
pub fn find_similar(
    judge: &Judge,
    class: &Class,
    course: &Course,
    base: &[PathBuf],
    known: &[PathBuf],
    notes: &mut Vec<String>,
) -> Result<Similarity> {
    let starters = sources::starter_code(base, &judge.settings.languages)?;
    let (mut similarity, mut standings) = (Similarity::default(), Standings::default());
    for (at, known) in known::read(judge, known, course, notes)?.into_iter().enumerate() {
        let mut programs = sources::of_class(judge, class, course, at, notes);
        let (problem, students) = (course.graded[at].as_str().into(), programs.len());
        programs.extend(known);
        if students > 0 && programs.len() > 1 {
            compare_programs(
                problem,
                &programs,
                students,
                &starters,
                &mut similarity,
                &mut standings,
            );
        }
    }
    similarity.pairs.sort_by(|x, y| y.score.total_cmp(&x.score));
    similarity.student_pairs = standings.ranked();
    Ok(similarity)
}
