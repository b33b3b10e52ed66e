//! Writes the students' feedback, as a folder or as a zip.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use judge_base::text;
use judge_class::feedback::{self, Feedback};
use judge_class::marks::ClassList;
use judge_model::Report;

use super::hand_edits::write_keeping_edits;
use super::save::check_destination;
use super::{console, style, terminal};

/// The feedback on a report, in which a case reads as it does in the terminal.
pub fn of(report: &Report) -> Feedback<'_> {
    Feedback { report, describe_case: |case| style::without_colours(&terminal::failure(case)) }
}

/// Names the cases that feedback shows, so that the teacher can check them before it goes out.
pub fn say_what_is_shown(report: &Report) {
    for problem in &report.problems {
        let names: Vec<_> = problem.samples.iter().map(|sample| sample.name.as_str()).collect();
        let shown = if names.is_empty() { "no case".into() } else { text::some_of(&names, 2000) };
        console::say(text::inline(format!("{}: feedback shows {shown}", problem.name)));
    }
}

fn is_zip(place: &Path) -> bool {
    place.extension().is_some_and(|end| end.eq_ignore_ascii_case("zip")) && !place.is_dir()
}

/// Checks that the class's feedback can go to `place`, and would replace only earlier feedback.
pub fn check(class: &ClassList, place: &Path) -> Result<()> {
    if is_zip(place) {
        return check_destination(place, |_| feedback::is_own_zip(place));
    }
    ensure!(place != "-", "feedback needs a folder or a zip, and cannot go to standard output");
    fs::create_dir_all(place).with_context(|| format!("cannot make {}", place.display()))?;
    for name in feedback::file_names(&class.students) {
        check_destination(&place.join(name), feedback::is_own_page)?;
    }
    Ok(())
}

/// `place` is a folder, or a zip if its name ends so.
pub fn save(report: &Report, class: &ClassList, place: &Path) -> Result<()> {
    if is_zip(place) {
        return write_keeping_edits(place, &class.feedback_zip(&of(report))?);
    }
    for page in of(report).pages(&class.students) {
        write_keeping_edits(&place.join(page.file_name()), page.text.as_bytes())?;
    }
    Ok(())
}
