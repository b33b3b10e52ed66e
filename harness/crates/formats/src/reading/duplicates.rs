//! Finds the cases that several groups share, as links to one file or by including one entry of a
//! list, so that each is run once.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use judge_base::read::same_contents;
use judge_model::{Case, CaseFile, CaseOptions, ScorePolicy};

/// Where a case's file comes from.
#[derive(PartialEq, Eq, Hash)]
enum FileOrigin {
    RealPath(PathBuf),
    /// The address of a recipe or a text. Cases have the same one only if one includes the other.
    Listed(*const ()),
}

fn origin(file: &CaseFile) -> Option<FileOrigin> {
    match file {
        CaseFile::File(path) => path.canonicalize().ok().map(FileOrigin::RealPath),
        CaseFile::Recipe(recipe) => Some(FileOrigin::Listed(Arc::as_ptr(recipe).cast())),
        CaseFile::Text(text) => Some(FileOrigin::Listed(Arc::as_ptr(text).cast())),
        CaseFile::Missing(_) => None,
    }
}

fn judged_alike(a: &Case, b: &Case) -> bool {
    let settings = |case: &Case| CaseOptions {
        validator_calls: None,
        scores: ScorePolicy::Free,
        ..case.options().clone()
    };
    let same_answer = origin(&a.answer).is_some_and(|first| origin(&b.answer) == Some(first))
        || a.answer.path().zip(b.answer.path()).is_some_and(|(a, b)| same_contents(a, b));
    same_answer && settings(a) == settings(b)
}

/// Sets `same_as` on each case that repeats an earlier one.
pub fn mark(cases: &mut [Case]) {
    let mut firsts = HashMap::<_, Vec<usize>>::new();
    for at in 0..cases.len() {
        let Some(input) = origin(&cases[at].input) else {
            continue;
        };
        let earlier = firsts.entry(input).or_default();
        cases[at].same_as =
            earlier.iter().copied().find(|&first| judged_alike(&cases[first], &cases[at]));
        if cases[at].same_as.is_none() {
            earlier.push(at);
        }
    }
}
