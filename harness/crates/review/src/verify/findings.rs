//! The list that every check adds to.

use judge_model::{Case, CaseFile, Finding, Level, Problem};

/// How many findings of one kind are listed.
const MAX_LISTED: usize = 10;

pub struct Findings<'a> {
    pub problem: &'a Problem,
    pub list: Vec<Finding>,
}

/// Why the case lacks a file that it needs, if it does.
pub fn missing_file<'a>(problem: &Problem, case: &'a Case) -> Option<&'a str> {
    match (&case.input, &case.answer) {
        (CaseFile::Missing(why), _) => Some(why),
        (_, CaseFile::Missing(why)) if problem.needs_answer(case) => Some(why),
        _ => None,
    }
}

impl Findings<'_> {
    pub fn add(&mut self, level: Level, check: &str, message: String) {
        let problem = self.problem.meta.name.clone();
        self.list.push(Finding { problem, level, check: check.into(), message });
    }

    /// Adds the first few of some messages, and says how many more there are.
    pub fn add_first_few(&mut self, level: Level, check: &str, messages: Vec<String>) {
        let rest = messages.len().saturating_sub(MAX_LISTED);
        for message in messages.into_iter().take(MAX_LISTED) {
            self.add(level, check, message);
        }
        if rest > 0 {
            self.add(level, check, format!("and {rest} more"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_is_cut_short() {
        for (count, last) in [(10, "10"), (13, "and 3 more")] {
            let mut findings = Findings { problem: &Problem::default(), list: Vec::new() };
            findings.add_first_few(
                Level::Error,
                "inputs",
                (1..=count).map(|n| n.to_string()).collect(),
            );
            assert_eq!(findings.list.last().unwrap().message, last);
        }
    }
}
