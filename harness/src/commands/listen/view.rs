//! What `listen` shows.

use std::path::Path;

use judge_base::text;

use super::store::ReceivedProblem;
use crate::report::console;
use crate::report::style::{self, BOLD, DIM, paint};

pub fn started(port: u16, project: &Path, is_watching: bool) {
    let folder = text::inline(project.display().to_string());
    console::say(format!("listening on port {port}; problems go to {folder}"));
    let saving = if is_watching { " Save a source to grade it." } else { "" };
    let advice =
        format!("Click Competitive Companion on a problem or contest.{saving} Ctrl-C ends it.");
    console::say(paint(DIM, advice));
}

pub fn received(problem: &ReceivedProblem) {
    let ReceivedProblem { name, title, limits, samples, new_samples, .. } = problem;
    let new = if new_samples < samples { format!(" ({new_samples} new)") } else { String::new() };
    console::say(format!(
        "{}  {}: {}{new}, {}, {}; {} {}",
        paint(BOLD, name),
        text::clip(title, 60),
        text::count(*samples, "sample"),
        limits.time,
        limits.memory,
        if problem.is_source_new { "made" } else { "kept" },
        style::path(&problem.source),
    ));
    for note in &problem.notes {
        console::note(format!("{name}: {note}"));
    }
}
