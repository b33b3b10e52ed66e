//! Who a class's students are, and what the teacher changed in their marks. Both are saved with a
//! report, so fields may be added but never renamed or removed.

use serde::{Deserialize, Serialize};

use crate::score_text::plain_number;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StudentInfo {
    /// The `student` of their results. No two students have the same.
    pub name: String,
    /// Their name in the roster or in the download's records, where that is known.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub full_name: String,
    /// The learning management system that gave them `id`, by its key in the table of `judge-class`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lms: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub email: String,
    /// The name of one of their files or folders in that system's download.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub download_entry: String,
    /// What else the roster knows them by: other IDs, or for a team its members' names, IDs and addresses.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_names: Vec<String>,
    /// Whether the download or the roster marks their work as late.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
    /// How late it is, where that is stated. A day that has begun counts as a whole one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days_late: Option<u32>,
    /// Whether the download or the roster would say so if their work were late.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lateness_stated: bool,
    /// Whether the roster leaves it in doubt if their work is late.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lateness_unclear: bool,
    /// Whether they are only on the roster, and have no work in the download.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub absent: bool,
    /// Why an absent student may have handed in work all the same, so that their 0 is not final.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub doubt: String,
    /// What became of their total, if the teacher adjusted it or any of their results.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adjustment: Option<Adjustment>,
}

/// The teacher's change to one result, or to a student's total.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Adjustment {
    /// The mark that the cases gave.
    #[serde(serialize_with = "plain_number")]
    pub judged_score: f64,
    #[serde(serialize_with = "plain_number")]
    pub final_score: f64,
    /// What was done and why, with the teacher's comment.
    pub reason: String,
    /// Whether the teacher gave the mark, so that it does not depend on the judged one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_hand: bool,
    /// The teacher's mark before any penalty or bonus, if it was given in points out of no stated maximum.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given_points: Option<f64>,
    /// Whether a penalty or a bonus was given in such points.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub in_points: bool,
    /// Whether the work does not count, for or against the student.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub excused: bool,
}

impl StudentInfo {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// What is said of a student who is absent.
    pub fn absence(&self) -> String {
        if self.doubt.is_empty() {
            "missing: nothing was handed in".into()
        } else {
            format!("no work was found, but the mark is not final: {}", self.doubt)
        }
    }

    /// The name that a person would use.
    pub fn display_name(&self) -> &str {
        if self.full_name.is_empty() { &self.name } else { &self.full_name }
    }
}

impl Adjustment {
    /// Whether the mark stands even if the judge failed on the work.
    pub fn replaces_judging(&self) -> bool {
        self.by_hand || self.excused
    }
}
