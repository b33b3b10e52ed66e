//! Passes the engine's events on to the progress bar, and to what is shown and saved on Ctrl-C.

use judge_engine::Event;

use super::{console, interrupted, progress, unfinished};

pub fn follow(event: &Event) {
    match event {
        Event::Stage(name) => progress::stage(name),
        Event::Warning(warning) => console::note(warning),
        Event::Submissions(submissions) => {
            interrupted::expect(submissions);
            unfinished::expect(submissions);
        }
        Event::Started { runs } => progress::start(*runs, "runs"),
        Event::Case { submission, case, result } => {
            interrupted::add_case(*submission, *case, result);
            unfinished::add_case(*submission, *case, result);
            progress::step();
        }
        Event::Step => progress::step(),
        Event::Cancelled => progress::shorten(1),
        Event::Graded(graded) => unfinished::add_result(graded),
    }
}

/// The last thing that the judge does when a signal ends it.
pub fn on_interrupt() {
    progress::interrupt();
    if let Err(error) = unfinished::save() {
        console::error(&error);
    }
}
