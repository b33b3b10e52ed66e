//! What `verify` and `strengthen` show.

use judge_base::text;
use judge_model::{Finding, Level};
use judge_search::strengthen::StrengthenOutcome;

use super::style::{BAD, BOLD, GOOD, WARNING, hang, paint};
use super::{console, progress};

pub fn problem(name: &str, findings: &[Finding]) -> String {
    let line = |Finding { level, check, message, .. }: &Finding| {
        let mark = match level {
            Level::Ok => paint(GOOD, "ok     "),
            Level::Warning => paint(WARNING, "warning"),
            Level::Error => paint(BAD, "error  "),
            Level::Broken => paint(BAD, "broken "),
        };
        hang(&format!("  {mark}  {:<10}  ", text::inline(check)), &text::visible(message)) + "\n"
    };
    format!(
        "{}\n{}",
        paint(BOLD, text::inline(name)),
        findings.iter().map(line).collect::<String>()
    )
}

pub fn summary(problems: usize, findings: &[Finding]) -> String {
    let errors = findings.iter().filter(|finding| finding.level >= Level::Error).count();
    let warnings = findings.iter().filter(|finding| finding.level == Level::Warning).count();
    let [problems, errors_text, warnings] =
        [(problems, "problem"), (errors, "error"), (warnings, "warning")]
            .map(|(number, noun)| text::count(number, noun));
    paint(
        if errors == 0 { GOOD.bold() } else { BAD.bold() },
        format!("{problems} verified: {errors_text}, {warnings}"),
    )
}

pub fn show_strengthened(name: &str, outcome: &StrengthenOutcome, are_saved: bool) {
    progress::clear();
    console::say(problem(name, &outcome.findings));
    let cases = text::count(outcome.new_cases, "new case");
    console::say_and_keep(match (outcome.new_cases, are_saved) {
        (0, _) => "no new case is worth keeping".into(),
        (_, true) => format!("saved {cases}"),
        (_, false) => format!("nothing was written; add --save FOLDER to keep {cases}"),
    });
}
