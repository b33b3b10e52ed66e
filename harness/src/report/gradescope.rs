//! Writes the `results.json` that a Gradescope autograder leaves for one student.

use std::path::Path;

use anyhow::{Result, bail};
use judge_base::Fault;
use judge_class::lms::gradescope;
use judge_model::{Report, StudentInfo};

use super::feedback;
use super::save::{check_destination, save_bytes};

/// Checks that the results are one student's, and would replace only earlier ones.
pub fn check(students: &[StudentInfo], path: &Path) -> Result<()> {
    gradescope::check_one_student(students)?;
    check_destination(path, gradescope::is_own_results)
}

pub fn save(report: &Report, path: &Path) -> Result<()> {
    let Some(results) = gradescope::results(&feedback::of(report)) else {
        let file = path.display();
        bail!(Fault::Machine(format!(
            "{file} was not written, as the mark is not final or is excused"
        )));
    };
    save_bytes(path, results.as_bytes())
}
