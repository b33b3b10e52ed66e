//! What `stress` shows.

use judge_base::text;
use judge_search::stress::{StressEvent, StressOutcome};

use crate::report::style::{self, BAD, DIM, GOOD, hang, paint};
use crate::report::terminal::{self, Columns};
use crate::report::{console, progress};

pub fn follow(event: StressEvent) {
    match event {
        StressEvent::Building => progress::stage("building"),
        StressEvent::Searching { tries: 0 } => progress::stage("searching"),
        StressEvent::Searching { tries } => {
            progress::status(format!("searching: {tries} inputs passed"));
        }
        StressEvent::NothingFound { tries, distinct, largest_size, next_seed } => {
            progress::clear();
            if distinct == 1 && tries > 1 {
                console::note(format!(
                    "the generator gave the same input on all {tries} tries, so it ignores its seed, which is its first argument"
                ));
            } else if distinct * 2 < tries {
                console::note(format!(
                    "only {distinct} of {tries} tries had distinct inputs: the generator has few to give, or ignores its seed"
                ));
            }
            console::say_and_keep(format!(
                "{} on {}, up to size {largest_size}; --seed {next_seed} tries others",
                paint(GOOD.bold(), "no failure"),
                text::count(distinct as usize, "input")
            ));
        }
        StressEvent::Found { verdict, tries, tokens, command } => {
            progress::clear();
            console::say_and_keep(format!(
                "{} {} on input {tries}, {}: {}",
                paint(BAD.bold(), "found"),
                style::verdict(verdict),
                text::count(tokens, "token"),
                text::inline(command)
            ));
            progress::stage("shrinking");
        }
        StressEvent::Shrinking { tokens } => {
            progress::status(format!("shrinking: {tokens} tokens"));
        }
        StressEvent::Shrunk { tokens, is_finished, is_validated, learned_from } => {
            progress::clear();
            let rest = if is_finished { "" } else { "; a longer --shrink-for may get further" };
            console::say_and_keep(format!("shrunk to {}{rest}", text::count(tokens, "token")));
            if !is_validated {
                let basis = match learned_from {
                    Some(inputs) => format!(
                        "the shrunk input keeps to the format learned from {inputs} of the generator's inputs, but"
                    ),
                    None => {
                        "no format could be learned from the generator's inputs, so the shrunk one"
                            .into()
                    }
                };
                console::note(format!(
                    "{basis} may be illegal; --validator names a program that can tell"
                ));
            }
        }
    }
}

pub fn show(outcome: &StressOutcome) {
    progress::clear();
    if !outcome.was_built {
        return console::say(terminal::result(&outcome.result, Columns::default()));
    }
    let Some(case) = outcome.result.cases.first() else { return };
    if let Some(original) = &outcome.original {
        console::say_and_keep(hang(&paint(DIM, "  before  "), original));
    }
    console::say(format!("\n{}", terminal::failure(case)));
    match outcome.saved.as_deref() {
        Ok([]) => console::say("\nadd --save NAME to keep it as a case"),
        Ok(paths) => {
            let paths: Vec<_> = paths.iter().map(|path| style::path(path)).collect();
            console::say_and_keep(format!("\nsaved {}", paths.join(" and ")));
        }
        Err(_) => {}
    }
}
