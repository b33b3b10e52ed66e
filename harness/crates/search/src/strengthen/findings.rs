//! Words the report of `strengthen`. A wrong program that the cases pass is an error.

use std::collections::BTreeSet;

use judge_base::text;
use judge_model::{Finding, Level};

use super::features::InputFeature;
use super::placement::PlacedCase;
use super::search::{AnswerConflict, CaseSearch, NewCase};
use super::slow::SlowestRuns;
use super::suspects::{Screening, SuspectKind};
use crate::oracle::INPUT_LINES;
use crate::tokens::count_tokens;

/// A list of names is cut off at about this many characters.
const LIST_LENGTH: usize = 200;

/// One line of a section of the report.
type Message = (Level, String);

fn conflict(conflict: &AnswerConflict) -> Message {
    let what = if conflict.suspect.is_some() {
        "the accepted solutions disagree"
    } else {
        "a legal input has no answer"
    };
    let input = text::head(&conflict.input, INPUT_LINES);
    (Level::Error, format!("{what}: {}\non this input:\n{input}", conflict.message))
}

/// The suspect's verdict on the first new case that fails it, with that case's number.
fn caught_by(chosen: &[NewCase], suspect: usize) -> Option<String> {
    chosen.iter().enumerate().find_map(|(index, case)| {
        Some(format!("{} on new case {}", case.fails.get(&suspect)?.verdict, index + 1))
    })
}

fn named_programs(screening: &Screening, chosen: &[NewCase]) -> Vec<Message> {
    let mut messages = Vec::new();
    for (index, label) in screening.labels_of(SuspectKind::Named) {
        messages.push(match caught_by(chosen, index) {
            Some(how) => (Level::Error, format!("{label} passes every case, but gets {how}")),
            None => (Level::Ok, format!("no input was found that {label} fails")),
        });
    }
    if !screening.already_failed.is_empty() {
        let labels = text::some_of(&screening.already_failed, LIST_LENGTH);
        messages.push((Level::Ok, format!("the cases already fail {labels}")));
    }
    messages
}

fn mutants(screening: &Screening, chosen: &[NewCase]) -> Vec<Message> {
    let (mut caught, mut survivors) = (Vec::new(), Vec::new());
    for (index, label) in screening.labels_of(SuspectKind::Mutant) {
        match caught_by(chosen, index) {
            Some(how) => caught.push(format!("{label}  ({how})")),
            None => survivors.push(label),
        }
    }
    let mut messages = Vec::new();
    let tally = &screening.mutants;
    if tally.made > 0 {
        let all_but = |uncaught: usize| {
            let count = tally.tried - uncaught;
            format!("{count} ({:.0}%)", 100.0 * count as f64 / tally.tried.max(1) as f64)
        };
        let finished = tally.tried + tally.uncompilable;
        let mut message = format!(
            "of {}, the cases catch {}, and with the new cases {}\ntried at {:.1} a second",
            text::count(tally.tried, "mutant"),
            all_but(caught.len() + survivors.len()),
            all_but(survivors.len()),
            finished as f64 / tally.time.as_secs_f64()
        );
        if finished < tally.made {
            message += &format!("; {} more were not reached in time", tally.made - finished);
        }
        messages.push((Level::Ok, message));
    }
    if !caught.is_empty() {
        let list = caught.join("\n");
        messages.push((Level::Error, format!("these pass every case, but are wrong:\n{list}")));
    }
    if !survivors.is_empty() {
        let list = survivors.join("\n");
        messages.push((Level::Warning, format!("these survive, and may well be right:\n{list}")));
    }
    messages
}

fn slow_submission(runs: &SlowestRuns) -> Message {
    let SlowestRuns { label, on_cases, on_new_input, is_partial } = runs;
    let cases = if *is_partial { "the cases that there was time for" } else { "the cases" };
    let old = format!("{label} runs for {on_cases:.1} times the time limit on {cases}");
    let Some(new) = on_new_input else { return (Level::Ok, old) };
    let level = if *on_cases <= 1.0 && *new > 1.0 { Level::Error } else { Level::Warning };
    (level, format!("{old}, and for {new:.1} times on a new one"))
}

fn bounds(search: &CaseSearch, chosen: &[NewCase]) -> Message {
    let Some(space) = search.space.filter(|space| space.is_learned) else {
        return (Level::Warning, "not probed: no format could be learned from the inputs".into());
    };
    if search.oracle.validators.is_empty() {
        let message = "not probed: there is no validator. New inputs keep to the format of the known ones, but may be illegal";
        return (Level::Warning, message.into());
    }
    let limits = space.limits().map(|(quantity, end, _)| InputFeature::AtBound(quantity, end));
    let (touched, untouched): (Vec<_>, Vec<_>) =
        limits.partition(|limit| search.old_features.contains(limit));
    if touched.is_empty() && untouched.is_empty() {
        return (Level::Warning, "no bound could be proved".into());
    }
    if untouched.is_empty() {
        let count = text::count(touched.len(), "bound");
        return (Level::Ok, format!("{count} proved by probing, and the cases touch them all"));
    }
    let mut message = String::from("no case touches:");
    for limit in untouched {
        message += &format!("\n{}", space.describe(&limit));
        if let Some(index) = chosen.iter().position(|case| case.features.contains(&limit)) {
            message += &format!("  (new case {} does)", index + 1);
        }
    }
    (Level::Warning, message)
}

/// The start of an input on one line, with its size if it had to be cut.
fn preview(input: &[u8]) -> String {
    let start = text::clip(&text::inline(input[..input.len().min(200)].trim_ascii_end()), 32);
    if start.ends_with('…') {
        format!("`{start}` ({})", text::count(count_tokens(input), "token"))
    } else {
        format!("`{start}`")
    }
}

fn new_cases(
    search: &CaseSearch,
    chosen: &[NewCase],
    placed: Option<&[PlacedCase]>,
) -> Vec<Message> {
    let tried = text::count(search.legal_inputs, "input");
    let mut list = format!("{} worth keeping, of {tried} tried", chosen.len());
    let mut failed = BTreeSet::<&usize>::new();
    let mut reached = BTreeSet::<&InputFeature>::new();
    for (index, case) in chosen.iter().enumerate() {
        // A case is credited only with what no earlier one does.
        let newly_failed = case.fails.keys().filter(|suspect| !failed.contains(suspect)).count();
        let new_feature = case.features.iter().find(|feature| !reached.contains(feature));
        failed.extend(case.fails.keys());
        reached.extend(&case.features);
        let purpose = if let Some(label) = &case.slows {
            format!("slows {label}")
        } else if newly_failed > 0 {
            format!("fails {}", text::count(newly_failed, "suspect"))
        } else if let Some((space, feature)) = search.space.zip(new_feature) {
            space.describe(feature)
        } else {
            "for variety".into()
        };
        list += &format!("\n{:>2}. {}: {purpose}", index + 1, preview(&case.input));
        if let Some(placed) = placed {
            list += &format!("; saved as {}", placed[index].names.join(" and "));
        }
    }
    let mut messages = vec![(Level::Ok, list)];
    let unscored = placed.into_iter().flatten().filter(|case| case.is_unscored);
    let unscored: Vec<_> = unscored.flat_map(|case| &case.names).collect();
    if !unscored.is_empty() {
        let names = text::some_of(&unscored, LIST_LENGTH);
        messages.push((Level::Warning, format!("no subtask's folder could take {names}")));
    }
    messages
}

pub fn describe(
    search: &CaseSearch,
    chosen: &[NewCase],
    slowest: &[SlowestRuns],
    placed: Option<&[PlacedCase]>,
) -> Vec<Finding> {
    let (problem, screening) = (&search.oracle.prepared.problem.meta.name, search.screening);
    let mut findings = Vec::new();
    let mut add = |check: &str, messages: Vec<Message>| {
        for (level, message) in messages {
            findings.push(Finding {
                problem: problem.clone(),
                level,
                check: check.into(),
                message,
            });
        }
    };
    add("accepted", search.conflicts.values().map(conflict).collect());
    add("programs", named_programs(screening, chosen));
    add("mutants", mutants(screening, chosen));
    add("slow", slowest.iter().map(slow_submission).collect());
    add("bounds", vec![bounds(search, chosen)]);
    add("new cases", new_cases(search, chosen, placed));
    add("skipped", screening.skipped.iter().map(|why| (Level::Warning, why.clone())).collect());
    if search.ran_out_of_time {
        let message = "the search was cut short; a longer --for may find more";
        add("time", vec![(Level::Warning, message.into())]);
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_submission_is_an_error_only_if_it_takes_a_new_input_to_fail_it() {
        for (on_cases, on_new_input, level) in [
            (0.5, None, Level::Ok),
            (0.5, Some(0.9), Level::Warning),
            (0.5, Some(1.1), Level::Error),
            (1.2, Some(2.0), Level::Warning),
        ] {
            let runs =
                SlowestRuns { label: "a.py".into(), on_cases, on_new_input, is_partial: false };
            assert_eq!(slow_submission(&runs).0, level, "{on_cases} {on_new_input:?}");
        }
    }
}
