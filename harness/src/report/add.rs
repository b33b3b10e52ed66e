//! What `add` shows.

use judge_base::text;

use super::{console, progress, style};
use crate::workflows::add::AddEvent;

pub fn follow(event: AddEvent) {
    match event {
        AddEvent::Checking => progress::stage("checking"),
        AddEvent::Doubt(message) => console::note(message),
        AddEvent::Added { input, answered_by } => {
            progress::clear();
            let advice = answered_by.map(|program| {
                let label = text::inline(&program.label);
                format!("; its answer is recorded from {label}, so check it")
            });
            console::say(format!("added {}{}", style::path(input), advice.unwrap_or_default()));
        }
    }
}
