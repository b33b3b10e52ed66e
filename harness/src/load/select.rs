//! Chooses cases by name.

use anyhow::{Context, Result, ensure};
use globset::{Glob, GlobMatcher};

use crate::model::{Case, Problem, text};

/// A case's name, a folder of cases, or a glob.
pub struct CasePattern<'a> {
    text: &'a str,
    glob: Option<GlobMatcher>,
}

impl<'a> CasePattern<'a> {
    fn new(text: &'a str) -> Self {
        let text = text.trim_start_matches("./").trim_end_matches('/');
        // A name with a stray bracket is no glob, but may still be a case's.
        Self { text, glob: Glob::new(text).ok().map(|glob| glob.compile_matcher()) }
    }

    fn matches(&self, name: &str) -> bool {
        let is_within = name
            .strip_prefix(self.text)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        is_within
            || self.text.strip_suffix(".in") == Some(name)
            || self.glob.as_ref().is_some_and(|glob| glob.is_match(name))
    }

    fn ensure_some_match<'b>(&self, cases: impl Iterator<Item = &'b Case> + Clone) -> Result<()> {
        let names = cases.map(|case| &*case.name);
        let hint = || text::suggestion(self.text, names.clone().take(10_000));
        ensure!(
            names.clone().any(|name| self.matches(name)),
            "no case matches `{}`{}",
            self.text,
            hint()
        );
        Ok(())
    }

    /// The indices of the cases that match any of `texts`, each of which must match one.
    pub fn select(texts: &'a [String], cases: &[Case]) -> Result<Vec<usize>> {
        let patterns: Vec<_> = texts.iter().map(|text| Self::new(text)).collect();
        patterns.iter().try_for_each(|pattern| pattern.ensure_some_match(cases.iter()))?;
        Ok((0..cases.len())
            .filter(|&at| patterns.iter().any(|pattern| pattern.matches(&cases[at].name)))
            .collect())
    }
}

/// Keeps only the `wanted` cases. Subtasks mean nothing on a part of the cases, so the score becomes the share passed.
pub fn keep(problem: &mut Problem, wanted: impl Fn(&Case) -> bool) {
    if problem.tests.cases.iter().all(&wanted) {
        return;
    }
    problem.tests.scoring = None;
    problem.jury.submissions.iter_mut().for_each(|filed| filed.expectation.allow_for_fewer_cases());
    // For each case, where the first kept one with its files now stands.
    let mut places = vec![None; problem.tests.cases.len()];
    for (at, case) in std::mem::take(&mut problem.tests.cases)
        .into_iter()
        .enumerate()
        .filter(|(_, case)| wanted(case))
    {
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
            .ensure_some_match(problems.iter().flat_map(|problem| &problem.tests.cases))
            .with_context(|| names.join(", "))?;
    }
    for problem in problems.iter_mut() {
        keep(problem, |case| patterns.iter().any(|pattern| pattern.matches(&case.name)));
    }
    problems.retain(|problem| !problem.tests.cases.is_empty());
    Ok(())
}
