//! The `results.json` that a Gradescope autograder leaves for one student.

use std::path::Path;

use anyhow::{Result, bail};
use judge_base::{Fault, text};
use judge_model::{CaseResult, Gradebook, Report, SubmissionResult, Verdict, round_score};
use serde_json::{Value, json};

use super::save::{check_destination, save_bytes};
use super::{feedback, style, terminal};

/// The field by which the judge knows a file of its own. Gradescope keeps it, and shows it to nobody.
const SIGNATURE: &str = r#"{"extra_data":{"judge":"#;

fn status(verdict: Verdict) -> &'static str {
    if verdict == Verdict::Ac { "passed" } else { "failed" }
}

fn case_test(case: &CaseResult, graded: &SubmissionResult, report: &Report) -> Value {
    let (visibility, output) = match case.sample {
        true => ("visible", feedback::sample(case, graded, report)),
        false => ("hidden", style::without_colours(&terminal::failure(case))),
    };
    let name = text::inline(format!("{}: {}", graded.problem, case.name));
    json!({"name": name, "status": status(case.verdict), "visibility": visibility, "output": output})
}

/// A test that carries the problem's mark, and then one for each case.
fn tests(graded: &SubmissionResult, report: &Report) -> Result<Vec<Value>> {
    let [score, most] = if graded.is_excused() {
        [0.0; 2]
    } else {
        [graded.score, graded.max_score].map(round_score)
    };
    let whole = json!({
        "name": text::inline(&graded.problem),
        "score": score,
        "max_score": most,
        "status": status(graded.verdict),
        "visibility": "visible",
        "output": feedback::overview(graded)?,
    });
    let cases = graded.cases.iter().filter(|case| case.verdict != Verdict::Skip);
    Ok([whole].into_iter().chain(cases.map(|case| case_test(case, graded, report))).collect())
}

/// Checks that the results are one student's, and would replace only earlier ones.
pub fn check(path: &Path, students: &[&str]) -> Result<()> {
    if students.len() != 1 {
        bail!(
            "Gradescope's results are for one student, but these were found: {}",
            text::some_of(students, 100)
        );
    }
    check_destination(path, |start| start.starts_with(SIGNATURE.as_bytes()))
}

pub fn save(report: &Report, path: &Path) -> Result<()> {
    let book = Gradebook::of(report);
    let Some(row) = book.rows.first().filter(|row| row.is_final()) else {
        bail!(Fault::Machine(format!(
            "{} was not written, as the mark is not final",
            path.display()
        )));
    };
    let tests: Vec<_> =
        row.marks.iter().map(|mark| tests(mark.graded, report)).collect::<Result<_>>()?;
    // Unless told that it is text, Gradescope shows output as HTML.
    let results = json!({
        "extra_data": {"judge": report.judge},
        "score": round_score(row.total()),
        "output": text::visible(row.adjustment_lines().join("\n")),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests.concat(),
    });
    save_bytes(path, format!("{results}\n").as_bytes())
}
