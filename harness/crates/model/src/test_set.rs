//! A problem's cases, and the subtasks that they form.

use crate::{Case, Group, Member, ValidatorCall};

/// Cases in judging order, and how their results add up.
#[derive(Clone, Debug, Default)]
pub struct TestSet {
    pub cases: Vec<Case>,
    /// If unset, the score is the percentage of cases passed.
    pub scoring: Option<Group>,
}

/// A group that holds cases, and no other groups.
#[derive(Clone, Debug)]
pub struct SubtaskCases<'a> {
    pub group: &'a Group,
    /// Indices into the problem's cases.
    pub cases: Vec<usize>,
}

fn collect_subtasks<'a>(group: &'a Group, found: &mut Vec<SubtaskCases<'a>>) {
    let mut cases = Vec::new();
    for member in &group.members {
        match member {
            Member::Case { index, .. } => cases.push(*index),
            Member::Group(inner) => collect_subtasks(inner, found),
        }
    }
    if !cases.is_empty() && cases.len() == group.members.len() {
        found.push(SubtaskCases { group, cases });
    }
}

impl TestSet {
    /// Cases with no subtasks.
    pub fn of(cases: Vec<Case>) -> Self {
        Self { cases, scoring: None }
    }

    /// The index of the case whose run gives the result of the case at `index`.
    pub fn run_of(&self, index: usize) -> usize {
        self.cases[index].same_as.unwrap_or(index)
    }

    /// How many cases are really run; the others share the result of an earlier one.
    pub fn runs(&self) -> usize {
        self.cases.iter().filter(|case| case.same_as.is_none()).count()
    }

    pub fn subtasks(&self) -> Vec<SubtaskCases<'_>> {
        let mut found = Vec::new();
        if let Some(root) = &self.scoring {
            collect_subtasks(root, &mut found);
        }
        found
    }

    /// The validator calls that a package makes for every one of these cases. Gives nothing if the
    /// cases have no calls of their own.
    pub fn common_calls(&self, cases: &[usize]) -> Option<Vec<ValidatorCall>> {
        let calls_of = |&index: &usize| self.cases[index].options().validator_calls.as_ref();
        let mut calls = calls_of(cases.last()?)?.clone();
        calls.retain(|call| {
            let is_same = |other: &ValidatorCall| {
                (other.validator, &other.args) == (call.validator, &call.args)
            };
            cases.iter().filter_map(calls_of).all(|others| others.iter().any(is_same))
        });
        Some(calls)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ScoringRule;

    #[test]
    fn only_a_group_of_nothing_but_cases_is_a_subtask() {
        let case = |index| Member::Case { index, points: 1.0 };
        let group = |name, members| Group::new(name, members, ScoringRule::Sum, 1.0);
        let small = Member::Group(group("small", vec![case(1), case(2)]));
        let empty = Member::Group(group("empty", Vec::new()));
        let tests = TestSet {
            cases: Vec::new(),
            scoring: Some(group("root", vec![case(0), small, empty])),
        };
        let found: Vec<_> =
            tests.subtasks().into_iter().map(|one| (&*one.group.name, one.cases)).collect();
        assert_eq!(found, [("small", vec![1, 2])]);
    }
}
