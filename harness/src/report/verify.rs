//! What `verify` and `strengthen` show.

use judge_base::text;
use judge_model::{Finding, Level};

use super::style::{BAD, BOLD, GOOD, WARNING, hang, paint};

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
