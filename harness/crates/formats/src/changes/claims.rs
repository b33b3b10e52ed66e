//! What a filed submission claims of itself in a comment: `@score: 50`, `@passes: small` and `@fails: large`.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use judge_base::{Size, clean, text, walk};
use judge_languages::{Languages, languages_of};
use judge_model::Verdict::{Ac, Mle, Ole, Pe, Re, Tle, Wa};
use judge_model::{Problem, Requirement, TestSet};
use regex_lite::Regex;

use crate::reading::remarks::remarks;

/// The requirement that the subtask or group called `name` is passed whole, or that it is not.
fn on_subtask(name: &str, passes: bool, tests: &TestSet) -> Result<Requirement> {
    let subtasks = tests.subtasks();
    let cases: Vec<_> = match subtasks.iter().find(|subtask| subtask.group.name == name) {
        Some(subtask) => subtask.cases.iter().map(|&index| &tests.cases[index]).collect(),
        None => tests
            .cases
            .iter()
            .filter(|case| std::path::Path::new(&*case.name).starts_with(name))
            .collect(),
    };
    let hint = text::suggestion(name, subtasks.iter().map(|subtask| subtask.group.name.as_str()));
    anyhow::ensure!(!cases.is_empty(), "`{name}` is no subtask, group or case{hint}");
    let scope = Some((name.to_owned(), cases.iter().map(|case| case.name.clone()).collect()));
    Ok(if passes {
        Requirement { scope, permitted: vec![Ac], ..Requirement::default() }
    } else {
        Requirement { scope, required: vec![Wa, Pe, Tle, Mle, Ole, Re], ..Requirement::default() }
    })
}

fn stated_in(remarks: &str, tests: &TestSet) -> Result<Vec<Requirement>> {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^\W*@(score|passes|fails):(.*)$").expect("a constant"));
    let mut requirements = Vec::new();
    for found in PATTERN.captures_iter(remarks) {
        let value = found[2].trim();
        if &found[1] == "score" {
            let (low, high) = value.split_once("..").unwrap_or((value, value));
            let score = low.trim().parse().ok().zip(high.trim().parse().ok());
            score.with_context(|| {
                format!("`{value}` is not a score like 50, or a range like 40..60")
            })?;
            requirements.push(Requirement { score, ..Requirement::default() });
            continue;
        }
        for name in value.split([' ', '\t', ',']).filter(|name| !name.is_empty()) {
            requirements.push(on_subtask(name, &found[1] == "passes", tests)?);
        }
    }
    Ok(requirements)
}

/// Adds each filed submission's claims to what is expected of it. The subtasks must be final.
pub fn read(problem: &mut Problem, languages: &Languages) -> Result<()> {
    for filed in &mut problem.jury.submissions {
        let Some(path) = filed.program.path() else { continue };
        let files = if path.is_dir() { walk::entries(path) } else { vec![path.to_owned()] };
        for file in &files {
            let Some(&id) = languages_of(languages, file).first() else { continue };
            let source = clean::read_text(file, Size::mib(64))?;
            let stated = stated_in(&remarks(&languages[id], &source), &problem.tests);
            let stated = stated.with_context(|| file.display().to_string())?;
            filed.expectation.requirements.extend(stated);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::load;

    #[test]
    fn a_claim_starts_its_line_and_names_a_score_or_some_cases() {
        let tests = load(&[("a/1.in", ""), ("b/1.in", "")]).unwrap().tests;
        let stated = stated_in("# @score: 10..20\n * @fails: b\nx // @passes: a", &tests).unwrap();
        let [score, fails] = &stated[..] else { panic!("{stated:?}") };
        assert_eq!(score.score, Some((10.0, 20.0)));
        assert!(fails.covers("b/1") && !fails.covers("a/1") && fails.required.contains(&Wa));
        for wrong in ["@score: most", "@passes: c"] {
            assert!(stated_in(wrong, &tests).is_err(), "{wrong}");
        }
    }
}
