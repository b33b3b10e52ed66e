//! Flattens a problem's scoring into one list of groups, which is what every target has.

use anyhow::{Result, bail, ensure};
use judge_model::{Case, Group, Member, ScorePolicy, ScoringRule, ValidatorCall};

use super::Export;
use super::values::portable_name;

#[derive(Clone)]
pub struct FlatGroup {
    /// The subtask's name in the problem. It is empty for the cases that are in no subtask.
    pub original: String,
    /// A name that is fit for a folder, and that no other group has.
    pub name: String,
    pub points: f64,
    /// All or nothing, the sum of equal parts, or the lowest share.
    pub rule: ScoringRule,
    /// The `original` names of the groups that must be passed first.
    pub requires: Vec<String>,
    pub cases: Vec<usize>,
    /// How the validators check an input against this group's limits.
    pub validator_calls: Vec<ValidatorCall>,
}

/// Refuses any rule above the subtasks but a sum, which is all that the targets have there.
fn ensure_sums(group: &Group) -> Result<()> {
    let inner: Vec<_> = group
        .members
        .iter()
        .filter_map(|member| match member {
            Member::Group(inner) => Some(inner),
            Member::Case { .. } => None,
        })
        .collect();
    let adds_up = group.rule == ScoringRule::Sum || inner.len() == 1;
    ensure!(
        inner.is_empty() || (adds_up && inner.len() == group.members.len()),
        "its group `{}` does more than add up subtasks",
        group.name
    );
    ensure!(group.custom_grader.is_none(), "a program of its own scores its groups");
    ensure!(
        group.grader.is_none_or(|grader| grader.failed_points == 0.0),
        "it gives points for a failed case"
    );
    inner.into_iter().try_for_each(ensure_sums)
}

fn unused_name(groups: &[FlatGroup], mut name: String) -> String {
    while groups.iter().any(|group| group.name == name) {
        name.push('_');
    }
    name
}

impl FlatGroup {
    /// The same points as one group for each case, which is how a target with no sums can have them.
    fn case_by_case(&self, points: impl Iterator<Item = f64>) -> Vec<Self> {
        let width = self.cases.len().to_string().len();
        let one = |(number, (&case, points)): (usize, (&usize, f64))| Self {
            name: format!("{}-{number:0width$}", self.name),
            points,
            rule: ScoringRule::Min,
            cases: vec![case],
            ..self.clone()
        };
        (1..).zip(self.cases.iter().zip(points)).map(one).collect()
    }
}

/// For a target that knows only a group's lowest score: sums are split, and a group takes in the cases of those that it requires.
pub fn by_lowest_score(groups: &[FlatGroup]) -> Vec<FlatGroup> {
    let mut flat = Vec::<FlatGroup>::new();
    for group in groups {
        let each = std::iter::repeat(group.points / group.cases.len() as f64);
        let is_split = group.rule == ScoringRule::Sum && group.points > 0.0;
        for mut part in if is_split { group.case_by_case(each) } else { vec![group.clone()] } {
            let required = flat.iter().filter(|earlier| group.requires.contains(&earlier.original));
            part.cases.extend(required.flat_map(|earlier| earlier.cases.clone()));
            part.cases.sort_unstable();
            part.cases.dedup();
            flat.push(FlatGroup { requires: Vec::new(), ..part });
        }
    }
    flat
}

impl Export<'_> {
    /// A group worth nothing, of these cases.
    pub(crate) fn unscored_group(&self, name: &str, cases: Vec<usize>) -> FlatGroup {
        let usual = || self.usual_calls.clone();
        FlatGroup {
            original: String::new(),
            name: name.into(),
            points: 0.0,
            rule: ScoringRule::AllOrNothing,
            requires: Vec::new(),
            validator_calls: self.problem.tests.common_calls(&cases).unwrap_or_else(usual),
            cases,
        }
    }

    /// The cases that none of the `groups` holds.
    pub(crate) fn cases_outside<'a>(
        &self,
        groups: impl IntoIterator<Item = &'a FlatGroup>,
    ) -> Vec<usize> {
        let mut is_held = vec![false; self.cases().len()];
        for &index in groups.into_iter().flat_map(|group| &group.cases) {
            is_held[index] = true;
        }
        (0..is_held.len()).filter(|&index| !is_held[index]).collect()
    }

    /// The subtasks in their order, after a group for the hidden cases that are in none. It is empty if there are no subtasks.
    pub(crate) fn flat_groups(&self) -> Result<Vec<FlatGroup>> {
        let tests = &self.problem.tests;
        let is_unbounded = |case: &Case| matches!(case.options().scores, ScorePolicy::Unbounded);
        let Some(root) = &tests.scoring else {
            ensure!(!tests.cases.iter().any(is_unbounded), "its checker's points have no maximum");
            return Ok(Vec::new());
        };
        ensure_sums(root)?;
        let mut groups = Vec::<FlatGroup>::new();
        for (at, subtask) in tests.subtasks().iter().enumerate() {
            let (group, first) = (subtask.group, &tests.cases[subtask.cases[0]]);
            let has_own_points =
                first.options().scores == ScorePolicy::Required && group.max_score == 0.0;
            ensure!(
                first.sample || !has_own_points,
                "the points of `{}` have no maximum",
                group.name
            );
            let rule = match group.rule {
                // DOMjudge pays a group once, however its members add up.
                _ if group.score_if_unscored.is_some() => ScoringRule::Min,
                ScoringRule::Sum
                    if group.grader.is_some_and(|grader| grader.stops)
                        && subtask.cases.len() > 1
                        && group.max_score > 0.0 =>
                {
                    bail!(
                        "its group `{}` adds up only the cases before the first failure",
                        group.name
                    )
                }
                ScoringRule::Sum | ScoringRule::Average => ScoringRule::Sum,
                ScoringRule::Min | ScoringRule::Product => ScoringRule::Min,
                ScoringRule::AllOrNothing => ScoringRule::AllOrNothing,
                ScoringRule::Max => bail!("its group `{}` takes the best of its cases", group.name),
            };
            let stem = group.name.trim_start_matches("secret/");
            let flat = FlatGroup {
                original: group.name.clone(),
                name: unused_name(
                    &groups,
                    portable_name(if stem.is_empty() { "all" } else { stem }),
                ),
                points: group.max_score,
                rule,
                requires: group.requires.clone(),
                validator_calls: self.subtask_calls[at].clone(),
                cases: subtask.cases.clone(),
            };
            let worths = || group.members.iter().map(Member::worth);
            let is_uneven = worths().any(|worth| worth != group.members[0].worth());
            if group.rule == ScoringRule::Sum && is_uneven {
                groups.extend(flat.case_by_case(worths()));
            } else {
                groups.push(flat);
            }
        }
        let mut left = self.cases_outside(&groups);
        left.retain(|&index| !tests.cases[index].sample);
        if !left.is_empty() {
            groups.insert(0, self.unscored_group(&unused_name(&groups, "unscored".into()), left));
        }
        Ok(groups)
    }
}
