//! Writes the roster with the marks filled in, and says what went into it.

use std::path::Path;

use anyhow::Result;
use judge_base::text;
use judge_class::lms::MarkColumn;
use judge_class::marks::{FilledSheet, fill_sheet};
use judge_class::roster::{Enrolment, Roster};
use judge_model::{Report, show_score};

use super::save::{check_destination, save_editable};
use super::{console, style};

/// Checks that `path` is free, or holds this roster or an earlier copy of it.
pub fn check(roster: &Roster, path: &Path) -> Result<()> {
    check_destination(path, |start| roster.is_copy(start))
}

pub fn save(
    report: &Report,
    enrolment: &Enrolment,
    column: &MarkColumn,
    path: &Path,
) -> Result<()> {
    let FilledSheet { bytes, marked, left, replaced, limited } =
        fill_sheet(report, enrolment, column);
    save_editable(path, &bytes)?;
    let scale = match column.scale() {
        Some(max) => format!(", out of {}", show_score(max)),
        None => ", not scaled, as the sheet gives no maximum".into(),
    };
    console::aside(&format!(
        "{}: {} under `{}`{scale}",
        style::path(path),
        text::count(marked, "mark"),
        text::inline(&column.title)
    ));
    for (what, students) in [
        ("left as they were", left),
        ("replaced an earlier mark", replaced),
        ("out of the range that the LMS takes, so given the nearest mark", limited),
    ] {
        if !students.is_empty() {
            console::note(format!("{what} in {}: {}", path.display(), students.join(", ")));
        }
    }
    Ok(())
}
