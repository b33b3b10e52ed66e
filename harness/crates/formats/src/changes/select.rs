//! Chooses cases by name.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use globset::{Glob, GlobMatcher};
use judge_base::text;
use judge_model::{Case, Problem};

/// The characters that can make a pattern a glob.
const GLOB_SIGNS: [char; 7] = ['*', '?', '[', ']', '{', '}', '\\'];

/// A case's name, a folder of cases, or a glob.
pub(super) struct CasePattern<'a> {
    text: &'a str,
    glob: Option<GlobMatcher>,
    /// Some plain text that is in every name which the glob matches, as a quick first test.
    piece: &'a str,
}

impl<'a> CasePattern<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let text = text.trim_start_matches("./").trim_end_matches('/');
        // A name with a stray bracket is no glob, but may still be a case's.
        let glob = if text.contains(GLOB_SIGNS) { Glob::new(text).ok() } else { None };
        let plain = text.split(['[', '{', '\\']).next().unwrap_or_default();
        let pieces = plain.split(['*', '?', '/']);
        let piece = pieces.max_by_key(|piece| piece.len()).unwrap_or_default();
        Self { text, glob: glob.map(|glob| glob.compile_matcher()), piece }
    }

    pub(super) fn matches(&self, name: &str) -> bool {
        let is_within = name
            .strip_prefix(self.text)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        is_within
            || self.text.strip_suffix(".in") == Some(name)
            || self
                .glob
                .as_ref()
                .is_some_and(|glob| name.contains(self.piece) && glob.is_match(name))
    }

    /// The text that every matching name starts with.
    fn prefix(&self) -> &str {
        let plain = self.text.split(GLOB_SIGNS).next().unwrap_or_default();
        plain.strip_suffix(".in").unwrap_or(plain).trim_end_matches('/')
    }

    fn ensure_some_match<'b>(&self, names: impl Iterator<Item = &'b str> + Clone) -> Result<()> {
        let hint = || text::suggestion(self.text, names.clone().take(10_000));
        ensure!(
            names.clone().any(|name| self.matches(name)),
            "no case matches `{}`{}",
            self.text,
            hint()
        );
        Ok(())
    }
}

/// The cases' names in sorted order, so that thousands of subtasks need not each try every case.
pub struct CaseIndex(Vec<(Arc<str>, usize)>);

impl CaseIndex {
    pub fn new(cases: &[Case]) -> Self {
        let mut names: Vec<_> = cases.iter().map(|case| case.name.clone()).zip(0..).collect();
        names.sort_unstable();
        Self(names)
    }

    /// The indices of the cases that match any of `texts`, each of which must match some case.
    pub fn select(&self, texts: &[String]) -> Result<BTreeSet<usize>> {
        let mut chosen = BTreeSet::new();
        for pattern in texts.iter().map(|text| CasePattern::new(text)) {
            let prefix = pattern.prefix();
            let rest = &self.0[self.0.partition_point(|(name, _)| **name < *prefix)..];
            let near = &rest[..rest.partition_point(|(name, _)| name.starts_with(prefix))];
            let mut matching = near.iter().filter(|(name, _)| pattern.matches(name)).peekable();
            if matching.peek().is_none() {
                pattern.ensure_some_match(self.0.iter().map(|(name, _)| &**name))?;
            }
            chosen.extend(matching.map(|(_, index)| *index));
        }
        Ok(chosen)
    }
}

/// Keeps only the `wanted` cases. Subtasks mean nothing on a part of the cases, so the score becomes the share passed.
pub fn keep(problem: &mut Problem, wanted: impl Fn(&Case) -> bool) {
    if problem.tests.cases.iter().all(&wanted) {
        return;
    }
    problem.tests.scoring = None;
    for filed in &mut problem.jury.submissions {
        filed.expectation.allow_for_fewer_cases();
    }
    // For each set of cases that share a run, the new index of the first one that is kept.
    let mut places = vec![None; problem.tests.cases.len()];
    for (at, case) in std::mem::take(&mut problem.tests.cases).into_iter().enumerate() {
        if !wanted(&case) {
            problem.unchosen_cases.push(case);
            continue;
        }
        let first = &mut places[case.same_as.unwrap_or(at)];
        let same_as = *first;
        first.get_or_insert(problem.tests.cases.len());
        problem.tests.cases.push(Case { same_as, ..case });
    }
}

/// Keeps the cases that match any of `texts`, and the problems that have some.
pub fn keep_matching(problems: &mut Vec<Problem>, texts: &[String]) -> Result<()> {
    if texts.is_empty() {
        return Ok(());
    }
    let patterns: Vec<_> = texts.iter().map(|text| CasePattern::new(text)).collect();
    let names: Vec<_> = problems.iter().map(|problem| problem.meta.name.as_str()).collect();
    for pattern in &patterns {
        pattern
            .ensure_some_match(
                problems.iter().flat_map(|problem| &problem.tests.cases).map(|case| &*case.name),
            )
            .with_context(|| names.join(", "))?;
    }
    for problem in problems.iter_mut() {
        keep(problem, |case| patterns.iter().any(|pattern| pattern.matches(&case.name)));
    }
    problems.retain(|problem| !problem.tests.cases.is_empty());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use judge_model::CaseFile;

    #[test]
    fn the_index_finds_what_trying_every_case_would() {
        let names = ["g1/a", "g10/a", "g1", "g1/b/c", "a", "x[1", "g2/a", "g1.in", "b.in/1"];
        let missing = || CaseFile::Missing(String::new());
        let cases = names.map(|name| Case::new(name, missing(), missing()));
        let index = CaseIndex::new(&cases);
        for (pattern, expected) in [
            ("g1", &[0, 2, 3][..]),
            ("./g1/", &[0, 2, 3]),
            ("g1/*", &[0, 3]),
            ("g1.in", &[2, 7]),
            ("*/a", &[0, 1, 6]),
            ("**/a", &[0, 1, 4, 6]),
            ("g{10,2}/?", &[1, 6]),
            ("x[1", &[5]),
            ("b.in/*", &[8]),
        ] {
            let found = index.select(&[pattern.to_owned()]).unwrap();
            assert_eq!(Vec::from_iter(found), expected, "{pattern}");
        }
        assert!(index.select(&["g3".to_owned()]).is_err());
    }
}
