//! How the results of cases add up to a score.

use judge_base::contents;
use serde::{Deserialize, Serialize, Serializer};

use crate::Program;

/// A subtask, or at the root the whole problem.
#[derive(Clone, Debug, Serialize)]
pub struct Group {
    pub name: String,
    pub members: Vec<Member>,
    pub rule: ScoringRule,
    pub max_score: f64,
    /// Earlier groups that must be passed whole before this one scores.
    pub requires: Vec<String>,
    /// If unset, the group's verdict is its first failure.
    pub grader: Option<GroupGrader>,
    /// Takes the place of `rule`, and of the way in which `grader` reaches a verdict.
    pub custom_grader: Option<Box<CustomGrader>>,
    /// What the group scores when it is passed whole and the checker scored none of its cases.
    pub score_if_unscored: Option<f64>,
    /// How many decimal places its score is rounded to.
    pub decimals: Option<u8>,
}

#[derive(Clone, Debug, Serialize)]
pub enum Member {
    /// An index into the problem's cases, and what passing it is worth.
    Case {
        index: usize,
        points: f64,
    },
    Group(Group),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ScoringRule {
    #[default]
    AllOrNothing,
    Sum,
    Min,
    #[serde(skip_deserializing)]
    Max,
    #[serde(skip_deserializing)]
    Average,
    /// The group's points, times the share of theirs that each member earned.
    #[serde(skip_deserializing)]
    Product,
}

impl Group {
    /// The programs that score this group and those within it.
    pub fn custom_graders(&self) -> Vec<&Program> {
        let inner = self.members.iter().flat_map(|member| match member {
            Member::Group(group) => group.custom_graders(),
            Member::Case { .. } => Vec::new(),
        });
        inner.chain(self.custom_grader.as_ref().map(|grader| &grader.program)).collect()
    }

    pub fn new(name: &str, members: Vec<Member>, rule: ScoringRule, max_score: f64) -> Self {
        Self {
            name: name.to_owned(),
            members,
            rule,
            max_score,
            requires: Vec::new(),
            grader: None,
            custom_grader: None,
            score_if_unscored: None,
            decimals: None,
        }
    }
}

/// How a group of a legacy Kattis package reaches its verdict.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct GroupGrader {
    pub verdict_mode: VerdictMode,
    /// Whether one accepted member makes the group accepted.
    pub any_accepted: bool,
    /// Whether the members after a failed one count for nothing.
    pub stops: bool,
    /// What a failed case scores.
    pub failed_points: f64,
}

/// A program that reads a verdict and a score for each member of a group, and prints the group's.
#[derive(Clone, Debug, Serialize)]
pub struct CustomGrader {
    #[serde(serialize_with = "by_contents")]
    pub program: Program,
    pub args: Vec<String>,
}

fn by_contents<S: Serializer>(program: &Program, serializer: S) -> Result<S::Ok, S::Error> {
    contents::of_optional_path(&program.path(), serializer)
}

/// Which of its members' failures becomes a group's verdict.
#[derive(Clone, Copy, Debug, Serialize)]
pub enum VerdictMode {
    First,
    Worst,
    /// The group is accepted whatever its members get.
    AlwaysAccept,
}

impl Member {
    pub fn worth(&self) -> f64 {
        match self {
            Self::Case { points, .. } => *points,
            Self::Group(group) => group.max_score,
        }
    }
}

impl ScoringRule {
    /// Combines the members' scores. A group with no members scores 0. A product needs the
    /// group's points as well, so this gives only its upper bound.
    pub fn combine(self, scores: impl ExactSizeIterator<Item = f64>) -> f64 {
        let count = scores.len().max(1) as f64;
        match self {
            Self::Sum => scores.sum(),
            Self::Average => scores.sum::<f64>() / count,
            Self::Max => scores.reduce(f64::max).unwrap_or(0.0),
            Self::Min | Self::AllOrNothing | Self::Product => {
                scores.reduce(f64::min).unwrap_or(0.0)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::ScoringRule::*;

    #[test]
    fn each_rule_combines_scores_in_its_own_way() {
        for (rule, score) in
            [(Sum, 9.0), (Average, 3.0), (Max, 6.0), (Min, 1.0), (AllOrNothing, 1.0)]
        {
            assert_eq!(rule.combine([2.0, 1.0, 6.0].into_iter()), score, "{rule:?}");
            assert_eq!(rule.combine([].into_iter()), 0.0, "{rule:?}");
        }
    }
}
