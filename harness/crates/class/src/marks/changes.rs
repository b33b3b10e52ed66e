//! What a regrade changed.

use std::collections::BTreeMap;

use anyhow::Result;
use judge_model::{Gradebook, Report, show_score};

/// A class's marks as they are shown, by student and then by problem or `total`.
pub struct MarkRecord(Vec<(String, Vec<(String, String)>)>);

fn shown(score: f64, is_excused: bool, is_final: bool) -> String {
    if is_excused {
        "excused".into()
    } else if is_final {
        show_score(score)
    } else {
        "not final".into()
    }
}

/// The total, unless it is 0, as it is for those whom a roster adds.
fn earned(marks: &[(String, String)]) -> Option<&str> {
    marks.last().map(|(_, total)| total.as_str()).filter(|total| *total != "0")
}

impl MarkRecord {
    pub fn of(report: &Report) -> Self {
        let mut students = Vec::new();
        for row in Gradebook::of(report).rows {
            let mut marks = Vec::new();
            // With one problem, the total says all.
            if row.marks.len() > 1 {
                for graded in row.marks.iter().map(|mark| mark.graded) {
                    let mark = shown(graded.score, graded.is_excused(), graded.is_final());
                    marks.push((graded.problem.clone(), mark));
                }
            }
            marks.push(("total".into(), shown(row.total(), row.is_excused(), row.is_final())));
            students.push((row.name.to_owned(), marks));
        }
        Self(students)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(serde_json::to_vec(&self.0)?)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Ok(Self(serde_json::from_slice(bytes)?))
    }

    /// A line such as `ann: sum 5 to 10, total 15 to 20` for each student who has other marks than
    /// in the `earlier` grading of the same problems, or who has a mark above 0 in only one of the two.
    pub fn changes_since(&self, earlier: &Self) -> Vec<String> {
        let mut earlier: BTreeMap<_, _> =
            earlier.0.iter().map(|(name, marks)| (name, marks)).collect();
        // With no student in common, it was another class.
        if !self.0.iter().any(|(name, _)| earlier.contains_key(name)) {
            return Vec::new();
        }
        let mut lines = Vec::new();
        for (name, marks) in &self.0 {
            let Some(old_marks) = earlier.remove(name) else {
                lines.extend(earned(marks).map(|total| format!("{name}: new, with total {total}")));
                continue;
            };
            let changed = marks.iter().zip(old_marks).filter(|(new, old)| new != old);
            let parts: Vec<_> = changed
                .map(|((subject, new), (_, old))| format!("{subject} {old} to {new}"))
                .collect();
            if !parts.is_empty() {
                lines.push(format!("{name}: {}", parts.join(", ")));
            }
        }
        for (name, marks) in earlier {
            lines.extend(earned(marks).map(|total| format!("{name}: gone, and had total {total}")));
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::report;

    #[test]
    fn a_student_who_came_or_went_is_listed_unless_the_class_is_another() {
        let record = |scores: &[(&str, &[f64])]| MarkRecord::of(&report(scores));
        let earlier = record(&[("ann", &[5.0]), ("bo", &[7.0])]);
        assert_eq!(
            record(&[("ann", &[5.0]), ("cy", &[3.0])]).changes_since(&earlier),
            ["cy: new, with total 3", "bo: gone, and had total 7"]
        );
        assert_eq!(record(&[("cy", &[3.0])]).changes_since(&earlier), [""; 0]);
    }

    #[test]
    fn each_mark_that_changed_is_listed_even_if_the_total_did_not() {
        let earlier = report(&[("ann", &[5.0, 10.0]), ("bo", &[1.0, 2.0]), ("cy", &[1.0, 2.0])]);
        let now = report(&[
            ("al", &[0.0, 0.0]),
            ("ann", &[10.0, 10.0]),
            ("bo", &[2.0, 1.0]),
            ("cy", &[1.0, 2.0]),
        ]);
        assert_eq!(
            MarkRecord::of(&now).changes_since(&MarkRecord::of(&earlier)),
            ["ann: a 5 to 10, total 15 to 20", "bo: a 1 to 2, b 2 to 1"]
        );
    }
}
