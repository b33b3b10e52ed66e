//! Tells a teacher when many students lost marks only for something that a setting would forgive.

use std::collections::BTreeMap;

use judge_base::text;
use judge_model::SubmissionResult;

/// Of the students who handed a problem in, at least one in this many, and at least two, are "many".
const ONE_IN: usize = 10;

/// The flags that would accept every failing case of a result, each with its value.
fn flags_needed(result: &SubmissionResult) -> Option<Vec<&str>> {
    let mut flags = Vec::new();
    for case in result.failures() {
        let needed = case.accepted_with.as_ref()?;
        flags.extend(needed.strip_prefix("--")?.split(" --"));
    }
    if flags.is_empty() { None } else { Some(flags) }
}

/// How `judge.toml` spells a flag.
fn key(flag: &str) -> String {
    match flag.split_once(' ') {
        Some((name, value)) if value.parse::<f64>().is_ok() => format!("{name} = {value}"),
        Some((name, value)) => format!("{name} = \"{value}\""),
        None => format!("{} = true", flag.replace('-', "_")),
    }
}

/// A line for each problem on which many students failed only on the form of their output.
pub fn advice(results: &[SubmissionResult]) -> Vec<String> {
    let mut problems = BTreeMap::<&str, Vec<_>>::new();
    let mut with_other_words = BTreeMap::<&str, usize>::new();
    for result in results.iter().filter(|result| result.has_run()) {
        problems.entry(&result.problem).or_default().push(flags_needed(result));
        if result.failures().any(|case| case.has_other_words) {
            *with_other_words.entry(&result.problem).or_default() += 1;
        }
    }
    let mut lines = Vec::new();
    for (problem, students) in problems {
        let count = students.iter().flatten().count();
        if count < 2 || count * ONE_IN < students.len() {
            continue;
        }
        let mut flags: Vec<_> = students.iter().flatten().flatten().copied().collect();
        // Of several tolerances the widest, such as 1e-2, sorts first and is kept.
        flags.sort();
        flags.dedup_by(|a, b| a == b || [a, b].iter().all(|flag| flag.starts_with("tolerance")));
        // A problem has one checker, and `numbers` forgives spacing too.
        if flags.contains(&"checker numbers") {
            flags.retain(|flag| *flag != "checker trimmed");
        }
        let keys: Vec<_> = flags.iter().map(|flag| key(flag)).collect();
        let handed_in = text::count(students.len(), "student");
        let (flags, keys) = (flags.join(" --"), keys.join(" and "));
        let advice = match with_other_words.get(problem) {
            Some(&others) if flags.contains("checker numbers") => format!(
                "but what accepts it would also accept {} whose words may mean something else",
                text::count(others, "student")
            ),
            _ => format!("to accept it, try --{flags} (in judge.toml, {keys})"),
        };
        lines.push(text::inline(format!(
            "{problem}: {count} of {handed_in} fail only on the form of their output; {advice}"
        )));
    }
    lines
}
