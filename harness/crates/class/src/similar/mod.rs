//! Ranks pairs of students by how alike their programs are.
//!
//! `tokens` and `boilerplate` reduce a source to the tokens that matter, `profile` masks its names
//! and marks starter code, `score` scores every pair, and `matches` finds the passages to show.

mod boilerplate;
mod matches;
mod profile;
mod score;
mod tokens;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use judge_base::{Size, clean, text, walk};
use judge_engine::Judge;
use judge_languages::{Languages, Syntax, languages_of};
use judge_model::{ComparedSource, Program, SimilarGroup, SimilarPair, Similarity};

use self::profile::TokenStream;
use crate::hand_ins::{Class, Work};

/// A larger source was made by a program, so it says nothing of its author.
const MAX_SOURCE: Size = Size::mib(1);
/// A report keeps this many pairs of each problem, which is all of them for up to 1,000 students.
const MAX_PAIRS: usize = 500_000;
/// This many of each problem's closest pairs are reported with their sources and matching lines.
const SHOWN_PAIRS: usize = 50;
/// Pairs that score this much join their students into a group.
pub const GROUP_SCORE: f32 = 0.8;

/// All the source files of one program, one after another.
struct ProgramText<'a> {
    syntax: &'a Syntax,
    text: String,
    /// Each file's name, and the line that it starts on.
    files: Vec<(String, usize)>,
}

fn read_sources<'a>(
    files: &[PathBuf],
    language: Option<&str>,
    languages: &'a Languages,
) -> Result<Option<ProgramText<'a>>> {
    let of_file = |path: &PathBuf| languages_of(languages, path).first().copied();
    let Some(language) = language.or_else(|| files.iter().find_map(of_file)) else {
        return Ok(None);
    };
    let is_header = |path: &Path| languages[language].is_header(path);
    let sources =
        files.iter().filter(|path| files.len() == 1 || of_file(path).is_some() || is_header(path));
    let (mut texts, mut starts, mut line) = (Vec::new(), Vec::new(), 1);
    for path in sources {
        let text = clean::read_text(path, MAX_SOURCE)?;
        starts.push((crate::names::of(path), line));
        line += text.matches('\n').count() + 1;
        texts.push(text);
    }
    let text = texts.join("\n");
    ensure!(
        text.len() as u64 <= MAX_SOURCE.0,
        "its sources are larger than the limit of {MAX_SOURCE}"
    );
    Ok(Some(ProgramText { syntax: languages[language].syntax(), text, files: starts }))
}

fn read_program<'a>(judge: &'a Judge, program: &Program) -> Result<ProgramText<'a>> {
    let mut files = judge.builder.files_of(program);
    files.sort();
    files.dedup();
    read_sources(&files, program.language.as_deref(), &judge.settings.languages)?
        .context("it has no source that can be read")
}

fn starter_code(paths: &[PathBuf], languages: &Languages) -> Result<Vec<TokenStream>> {
    let mut streams = Vec::new();
    for path in paths {
        let real = path
            .canonicalize()
            .with_context(|| format!("cannot read the starter code {}", path.display()))?;
        let known = streams.len();
        for file in walk::files(&real, &real, |_| false)?.files {
            let header_of = |id: &&String| languages[*id].is_header(&file.path);
            let language = languages_of(languages, &file.path)
                .first()
                .copied()
                .or(languages.keys().find(header_of).map(String::as_str));
            if let Some(source) = read_sources(&[file.path], language, languages)? {
                streams.push(TokenStream::of_starter_code(&source.text, source.syntax));
            }
        }
        ensure!(
            streams.len() > known,
            "the starter code {} has no source in a known language",
            path.display()
        );
    }
    Ok(streams)
}

/// The sets of two or more indices that the pairs connect, the largest first.
fn groups(count: usize, pairs: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut group_of: Vec<_> = (0..count).collect();
    for (a, b) in pairs {
        let (kept, merged) = (group_of[a], group_of[b]);
        if kept != merged {
            for group in group_of.iter_mut().filter(|group| **group == merged) {
                *group = kept;
            }
        }
    }
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for (at, group) in group_of.into_iter().enumerate() {
        members.entry(group).or_default().push(at);
    }
    let mut groups: Vec<_> = members.into_values().filter(|members| members.len() > 1).collect();
    groups.sort_by_key(|members| std::cmp::Reverse(members.len()));
    groups
}

fn compare_programs(
    problem: Arc<str>,
    programs: &[(Arc<str>, ProgramText)],
    starters: &[TokenStream],
    into: &mut Similarity,
) {
    let mut streams: Vec<_> = programs
        .iter()
        .map(|(_, source)| TokenStream::of_program(&source.text, source.syntax))
        .collect();
    profile::mark_starter_code(&mut streams, starters);
    let keep_best = |scored: &mut Vec<(usize, usize, f32)>| {
        scored.sort_unstable_by(|x, y| y.2.total_cmp(&x.2).then((x.0, x.1).cmp(&(y.0, y.1))));
        scored.truncate(MAX_PAIRS);
    };
    let mut scored = Vec::new();
    score::each_pair(&streams, |a, b, score| {
        scored.push((a, b, score));
        if scored.len() == 2 * MAX_PAIRS {
            keep_best(&mut scored);
        }
    });
    keep_best(&mut scored);

    let student = |at: usize| programs[at].0.clone();
    let close =
        scored.iter().take_while(|(.., score)| *score >= GROUP_SCORE).map(|&(a, b, _)| (a, b));
    for members in groups(programs.len(), close) {
        into.groups.push(SimilarGroup {
            problem: problem.clone(),
            students: members.into_iter().map(student).collect(),
        });
    }
    let mut shown = BTreeSet::new();
    for (rank, (a, b, score)) in scored.into_iter().enumerate() {
        let mut matches = Vec::new();
        if rank < SHOWN_PAIRS && score > 0.0 {
            shown.extend([a, b]);
            matches = matches::matched_lines(&streams[a], &streams[b]);
        }
        into.pairs.push(SimilarPair {
            problem: problem.clone(),
            a: student(a),
            b: student(b),
            score,
            matches,
        });
    }
    let source = |at: usize| ComparedSource {
        problem: problem.clone(),
        student: student(at),
        text: text::visible(&programs[at].1.text),
        files: programs[at].1.files.clone(),
    };
    into.compared_sources.extend(shown.into_iter().map(source));
}

/// `problems` names what each student's work is for, in order. `notes` gains each hand-in that was left out, and why.
pub fn find_similar(
    judge: &Judge,
    class: &Class,
    problems: &[String],
    base: &[PathBuf],
    notes: &mut Vec<String>,
) -> Result<Similarity> {
    let starters = starter_code(base, &judge.settings.languages)?;
    let mut similarity = Similarity::default();
    for (at, problem) in problems.iter().enumerate() {
        let (mut programs, mut absent) = (Vec::new(), Vec::new());
        for student in &class.students {
            let program = student.work[at].as_ref().ok().and_then(Work::named_program);
            match program.map(|program| read_program(judge, program)) {
                Some(Ok(source)) => programs.push((student.info.name.as_str().into(), source)),
                Some(Err(error)) => notes.push(format!(
                    "skipped the program of {} for {problem}: {error:#}",
                    student.info.name
                )),
                None => absent.push(&student.info.name),
            }
        }
        if !absent.is_empty() {
            notes.push(format!(
                "found no program for {problem} from {}",
                text::some_of(&absent, 200)
            ));
        }
        compare_programs(problem.as_str().into(), &programs, &starters, &mut similarity);
    }
    similarity.pairs.sort_by(|x, y| y.score.total_cmp(&x.score));
    Ok(similarity)
}

#[cfg(test)]
mod tests {
    use judge_languages::built_in_languages;

    use super::*;

    fn score_of(a: &str, b: &str) -> f32 {
        let python = &built_in_languages()["python"];
        let streams = [a, b].map(|source| TokenStream::of_program(source, python.syntax()));
        let mut found = f32::NAN;
        score::each_pair(&streams, |_, _, score| found = score);
        found
    }

    #[test]
    fn new_names_and_comments_hide_nothing() {
        let original = "t = 0\nfor x in xs:\n    t += x * x\nprint(t)";
        let disguised = "import os\nsum = 0  # mine\nfor v in all:\n  sum += v*v\nprint(sum)";
        assert_eq!(score_of(original, disguised), 1.0);
        assert_eq!(score_of(original, "[1, 2] or {3}"), 0.0);
    }

    #[test]
    fn a_chain_of_pairs_is_one_group() {
        let pairs = [(0, 5), (1, 3), (4, 3)];
        assert_eq!(groups(6, pairs.into_iter()), [vec![1, 3, 4], vec![0, 5]]);
    }
}
