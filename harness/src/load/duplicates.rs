//! Finds the cases that are links to one file, so that each is run once.

use std::collections::HashMap;
use std::path::Path;

use crate::model::{Case, CaseFile, CaseOptions, ScorePolicy};

pub fn same_contents(a: &Path, b: &Path) -> bool {
    let size = |path: &Path| path.metadata().map(|data| data.len()).ok();
    let digest = |path: &Path| {
        let file = std::fs::File::open(path).ok()?;
        Some(blake3::Hasher::new().update_reader(file).ok()?.finalize())
    };
    size(a) == size(b) && digest(a).is_some_and(|first| digest(b) == Some(first))
}

fn judged_alike(a: &Case, b: &Case) -> bool {
    let settings = |case: &Case| CaseOptions {
        validator_calls: None,
        scores: ScorePolicy::Free,
        ..case.options().clone()
    };
    let same_answer = match (&a.answer, &b.answer) {
        (CaseFile::File(a), CaseFile::File(b)) => {
            a.canonicalize().ok() == b.canonicalize().ok() || same_contents(a, b)
        }
        _ => false,
    };
    same_answer && settings(a) == settings(b)
}

/// Sets `same_as` on each case that repeats an earlier one.
pub fn mark(cases: &mut [Case]) {
    let mut firsts = HashMap::<_, Vec<usize>>::new();
    for at in 0..cases.len() {
        let Some(real) = cases[at].input.path().and_then(|path| path.canonicalize().ok()) else {
            continue;
        };
        let earlier = firsts.entry(real).or_default();
        cases[at].same_as =
            earlier.iter().copied().find(|&first| judged_alike(&cases[first], &cases[at]));
        earlier.extend(cases[at].same_as.is_none().then_some(at));
    }
}
