//! The judge's comment in a gradebook. It shares its cell with the teacher's words, which are kept.

use judge_base::text;
use judge_model::{GradebookRow, show_score};
use regex_lite::{NoExpand, Regex, RegexBuilder};

use crate::spreadsheet::without_formulas;

const ABSENT: &str = "nothing was handed in";

pub struct Comments {
    /// An LMS shows a comment as HTML.
    is_html: bool,
    /// It fits only what the judge writes of these problems, since a teacher too may write `[Marks: ...]`.
    earlier: Regex,
}

/// Text as it may stand between the brackets.
fn escaped(words: &str, is_html: bool) -> String {
    let mut words = text::inline(words.replace('\n', " ")).replace('[', "(").replace(']', ")");
    if is_html {
        words = words.replace('<', "&lt;");
    }
    without_formulas(&words)
}

impl Comments {
    pub fn new(problems: &[&str], is_html: bool) -> Self {
        let name = |name| regex_lite::escape(escaped(name, is_html).trim_start_matches('\''));
        let problem = problems.iter().copied().map(name).collect::<Vec<_>>().join("|");
        let mark = format!(r"'?(?:{problem}) -?\d+(?:\.\d+)? (?:of \d+(?:\.\d+)?|points)");
        let judged =
            format!(r"(?:{ABSENT}|{mark}(?:, {mark})*)(?:\. (?:{problem}|total): [^\[\]]*)?");
        let all_excused = format!(r"'?(?:{problem}): judged [-\d.]+, excused[^\[\]]*");
        let earlier = RegexBuilder::new(&format!(r"\[Marks: (?:{judged}|{all_excused})\]"))
            .size_limit(usize::MAX)
            .build()
            .expect("the names are escaped");
        Self { is_html, earlier }
    }

    /// The `old` cell with the comment on `row`, which takes the place of an earlier one.
    /// It holds nothing that a student wrote.
    pub fn merged(&self, old: &str, row: &GradebookRow) -> String {
        let mut marks = Vec::new();
        if row.student.is_some_and(|student| student.absent) {
            marks.push(ABSENT.into());
        } else {
            for graded in row.marks.iter().map(|mark| mark.graded).filter(|one| !one.is_excused()) {
                let [score, most] = [graded.score, graded.max_score].map(show_score);
                // Raw scores have no maximum.
                let end = if graded.max_score > 0.0 { &format!("of {most}") } else { "points" };
                marks.push(format!("{} {score} {end}", graded.problem));
            }
        }
        let mut parts = row.adjustment_lines();
        if !marks.is_empty() {
            parts.insert(0, marks.join(", "));
        }
        let comment = format!("[Marks: {}]", escaped(&parts.join(". "), self.is_html));
        if self.earlier.is_match(old) {
            return self.earlier.replace(old, NoExpand(&comment)).into();
        }
        format!("{old} {comment}").trim_start().into()
    }
}

#[cfg(test)]
mod tests {
    use crate::test_support::{filled, sheet};

    fn comment(old: &str, adjustments: &str) -> String {
        let upload = filled(&format!("name,mark,comment\nAnn,,\"{old}\""), adjustments);
        sheet(&upload.text()).rows[1].get(2).into()
    }

    #[test]
    fn the_judges_comment_is_replaced_and_the_teachers_is_kept_whatever_its_form() {
        let ours = "[Marks: a 10 of 10, b 5 of 10]";
        for teachers in [
            "Good.",
            "[Marks: you lose 2 for style]",
            "[Marks: style 3 of 5]",
            "[Marks: total: 8]",
            "[Marks: a 10 of 10, b 5 of 10. See me]",
            "[Marks: unclosed",
        ] {
            let once = comment(teachers, "");
            assert_eq!(once, format!("{teachers} {ours}"));
            assert_eq!(comment(&format!("{once} See [3]."), ""), format!("{once} See [3]."));
        }
        for adjustments in ["Ann,a,2.5", "Ann,,,10%,1", "Ann,a,EX", "Ann,a,EX\nAnn,b,EX"] {
            assert_eq!(comment(&comment("", adjustments), ""), ours, "{adjustments}");
        }
        for earlier in ["[Marks: nothing was handed in]", "[Marks: a 1500 points]"] {
            assert_eq!(comment(earlier, ""), ours);
        }
    }
}
