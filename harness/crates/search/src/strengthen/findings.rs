//! Says what `strengthen` found. A wrong program that the cases pass is an error.

use std::collections::BTreeSet;

use judge_base::text;
use judge_model::Level;
use judge_review::verify::Findings;

use super::features::InputFeature;
use super::hunt::{CaseHunt, NewCase};
use super::placement::PlacedCase;
use super::slow::SlowestRuns;
use super::suspects::SuspectKind;
use crate::shrink::count_tokens;

/// How many lines of a disputed input are shown.
const INPUT_LINES: usize = 30;

/// The first new case that fails a suspect, as its number from 1, with the verdict.
fn caught_by(chosen: &[NewCase], suspect: usize) -> Option<String> {
    let mut numbered = (1..).zip(chosen);
    numbered.find_map(|(number, case): (usize, _)| {
        Some(format!("{} on new case {number}", case.fails.get(&suspect)?.verdict))
    })
}

fn suspects(hunt: &CaseHunt, chosen: &[NewCase], findings: &mut Findings) {
    let lineup = hunt.lineup;
    let of_kind =
        |kind| lineup.suspects.iter().enumerate().filter(move |(_, one)| one.kind == kind);
    for (index, suspect) in of_kind(SuspectKind::Named) {
        match caught_by(chosen, index) {
            Some(how) => findings.add(
                Level::Error,
                "programs",
                format!("{} passes every case, but gets {how}", suspect.label),
            ),
            None => findings.add(
                Level::Ok,
                "programs",
                format!("no input was found that {} fails", suspect.label),
            ),
        }
    }
    if !lineup.already_failed.is_empty() {
        findings.add(
            Level::Ok,
            "programs",
            format!("the cases already fail {}", text::some_of(&lineup.already_failed, 200)),
        );
    }

    let (mut caught, mut survivors) = (Vec::new(), Vec::new());
    for (index, mutant) in of_kind(SuspectKind::Mutant) {
        match caught_by(chosen, index) {
            Some(how) => caught.push(format!("{}  ({how})", mutant.label)),
            None => survivors.push(mutant.label.clone()),
        }
    }
    let tally = &lineup.mutants;
    if tally.made > 0 {
        let share = |left: usize| {
            format!(
                "{} ({:.0}%)",
                tally.tried - left,
                100.0 * (tally.tried - left) as f64 / tally.tried.max(1) as f64
            )
        };
        let untried = tally.made - tally.tried - tally.uncompilable;
        let rest = if untried > 0 {
            format!("; {untried} more were not reached in time")
        } else {
            String::new()
        };
        let rate = (tally.tried + tally.uncompilable) as f64 / tally.time.as_secs_f64();
        let message = format!(
            "of {}, the cases catch {}, and with the new cases {}\ntried at {rate:.1} a second{rest}",
            text::count(tally.tried, "mutant"),
            share(caught.len() + survivors.len()),
            share(survivors.len())
        );
        findings.add(Level::Ok, "mutants", message);
    }
    let lists = [
        (Level::Error, "these pass every case, but are wrong", caught),
        (Level::Warning, "these survive, and may well be right", survivors),
    ];
    for (level, title, lines) in lists.into_iter().filter(|(.., lines)| !lines.is_empty()) {
        findings.add(level, "mutants", format!("{title}:\n{}", lines.join("\n")));
    }
}

fn bounds(hunt: &CaseHunt, chosen: &[NewCase], findings: &mut Findings) {
    let Some(space) = hunt.space.filter(|space| space.is_learned) else {
        return findings.add(
            Level::Warning,
            "bounds",
            "not probed: no format could be learned from the inputs".into(),
        );
    };
    if hunt.oracle.validators.is_empty() {
        let message = "not probed: there is no validator. New inputs keep to the format of the known ones, but may be illegal";
        return findings.add(Level::Warning, "bounds", message.into());
    }
    let limits = space.bounds.iter().flat_map(|(&quantity, bounds)| {
        (0..2)
            .filter(|&end| bounds[end].is_limit)
            .map(move |end| InputFeature::AtBound(quantity, end))
    });
    let (touched, untouched): (Vec<_>, Vec<_>) =
        limits.partition(|limit| hunt.old_features.contains(limit));
    if untouched.is_empty() {
        return findings.add(
            Level::Ok,
            "bounds",
            format!(
                "{} found by probing, and the cases touch them all",
                text::count(touched.len(), "bound")
            ),
        );
    }
    let line = |limit: &InputFeature| {
        let mender = chosen.iter().position(|case| case.features.contains(limit));
        format!(
            "\n{}{}",
            space.describe(limit),
            mender.map(|at| format!("  (new case {} does)", at + 1)).unwrap_or_default()
        )
    };
    findings.add(
        Level::Warning,
        "bounds",
        format!("no case touches:{}", untouched.iter().map(line).collect::<String>()),
    );
}

fn slow_submissions(slowest: &[SlowestRuns], findings: &mut Findings) {
    for SlowestRuns { label, on_cases, on_new_input, is_partial } in slowest {
        let cases = if *is_partial { "the cases that there was time for" } else { "the cases" };
        let old = format!("{label} runs for {on_cases:.1} times the time limit on {cases}");
        match on_new_input {
            Some(new) => {
                let level =
                    if *on_cases <= 1.0 && *new > 1.0 { Level::Error } else { Level::Warning };
                findings.add(level, "slow", format!("{old}, and for {new:.1} times on a new one"));
            }
            None => findings.add(Level::Ok, "slow", old),
        }
    }
}

fn new_cases(
    hunt: &CaseHunt,
    chosen: &[NewCase],
    placed: Option<&[PlacedCase]>,
    findings: &mut Findings,
) {
    let (mut lines, mut failed, mut reached) = (String::new(), BTreeSet::new(), BTreeSet::new());
    for (at, case) in chosen.iter().enumerate() {
        let fails = case.fails.keys().filter(|suspect| failed.insert(*suspect)).count();
        let features: Vec<_> =
            case.features.iter().filter(|feature| reached.insert(*feature)).collect();
        let purpose = match (&case.slows, hunt.space.zip(features.first())) {
            (Some(label), _) => format!("slows {label}"),
            (_, Some((space, feature))) if fails == 0 => space.describe(feature),
            _ => format!("fails {}", text::count(fails, "suspect")),
        };
        let tokens = count_tokens(&case.input);
        let start =
            text::clip(&text::inline(case.input[..case.input.len().min(200)].trim_ascii_end()), 32);
        let size = if start.ends_with('…') {
            format!(" ({})", text::count(tokens, "token"))
        } else {
            String::new()
        };
        let names = placed
            .map(|placed| format!("; saved as {}", placed[at].names.join(" and ")))
            .unwrap_or_default();
        lines += &format!("\n{:>2}. `{start}`{size}: {purpose}{names}", at + 1);
    }
    let tried = text::count(hunt.legal_inputs, "input");
    findings.add(
        Level::Ok,
        "new cases",
        format!("{} worth keeping, of {tried} tried{lines}", chosen.len()),
    );
    let unscored = placed
        .into_iter()
        .flatten()
        .filter(|case| case.is_unscored)
        .flat_map(|case| &case.names)
        .collect::<Vec<_>>();
    if !unscored.is_empty() {
        findings.add(
            Level::Warning,
            "new cases",
            format!("no subtask's folder could take {}", text::some_of(&unscored, 200)),
        );
    }
}

pub(super) fn describe(
    hunt: &CaseHunt,
    chosen: &[NewCase],
    slowest: &[SlowestRuns],
    placed: Option<&[PlacedCase]>,
) -> Vec<judge_model::Finding> {
    let mut findings = Findings { problem: &hunt.oracle.prepared.problem, list: Vec::new() };
    for dispute in hunt.disputes.values() {
        let what = if dispute.suspect.is_some() {
            "the accepted solutions disagree"
        } else {
            "a legal input has no answer"
        };
        let input = text::head(&dispute.input, INPUT_LINES);
        findings.add(
            Level::Error,
            "accepted",
            format!("{what}: {}\non this input:\n{input}", dispute.message),
        );
    }
    suspects(hunt, chosen, &mut findings);
    slow_submissions(slowest, &mut findings);
    bounds(hunt, chosen, &mut findings);
    new_cases(hunt, chosen, placed, &mut findings);
    hunt.lineup
        .skipped
        .iter()
        .for_each(|reason| findings.add(Level::Warning, "skipped", reason.clone()));
    if hunt.ran_out_of_time {
        findings.add(
            Level::Warning,
            "time",
            "the search was cut short; a longer --for may find more".into(),
        );
    }
    findings.list
}
