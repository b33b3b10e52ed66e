//! The lines around a difference, which reports show as a diff.
//!
//! A diff marks every line that differs, so lines that differ only in ways the checker allows are
//! left out. Otherwise they would seem to be the fault.

use judge_model::{Comparison, Layout};

use super::difference::around;

const CONTEXT_BYTES: usize = 48;

/// One stream's lines around a position.
pub struct Excerpt {
    /// The nearest line comes first.
    pub before: Vec<Vec<u8>>,
    /// The position's own line and the offset in it, unless the stream ended before that line.
    pub line: Option<(Vec<u8>, usize)>,
    pub after: Vec<Vec<u8>>,
}

impl Excerpt {
    fn trim_line_ends(&mut self) {
        let own = self.line.iter_mut().map(|(line, _)| line);
        for line in self.before.iter_mut().chain(own).chain(&mut self.after) {
            line.truncate(line.trim_ascii_end().len());
        }
    }

    /// The lines, escaped and clipped, with at most so many `before` and `after`.
    fn show(&self, before: usize, after: usize) -> String {
        let show = |line: &Vec<u8>| around(line, 0, 2 * CONTEXT_BYTES);
        let own =
            self.line.iter().map(|(line, at)| around(line, line.len().min(*at), CONTEXT_BYTES));
        let lines = self.before.iter().take(before).rev().map(show).chain(own);
        lines.chain(self.after.iter().take(after).map(show)).map(|line| line + "\n").collect()
    }
}

/// The texts to show for the answer and the output. `accepts` compares a line of each.
pub fn show_both(
    mut answer: Excerpt,
    mut output: Excerpt,
    rules: Comparison,
    accepts: fn(&[u8], &[u8], Comparison) -> bool,
) -> (String, String) {
    if matches!(rules.layout, Layout::Tokens | Layout::Trimmed) || rules.layout.is_by_lines() {
        answer.trim_line_ends();
        output.trim_line_ends();
    }
    // All that came before the difference was accepted.
    let before = answer.before.iter().zip(&output.before).take_while(|(a, b)| a == b).count();
    let is_allowed_difference = |(a, b): (&Vec<u8>, &Vec<u8>)| a != b && accepts(a, b, rules);
    let after = answer.after.iter().zip(&output.after).position(is_allowed_difference);
    let after = after.unwrap_or(usize::MAX);
    (answer.show(before, after), output.show(before, after))
}
