//! Finds an output in which two units have changed places, however it spells them, as "2m 5h" has
//! for "2 hours 5 minutes".

use std::collections::BTreeMap;

use super::items::Item;
use super::wording::Wording;

/// These stand between a number and its unit.
const DEGREES: [&str; 3] = ["deg", "degree", "degrees"];
/// Each differing pair of units is compared with every other, so only so many are kept.
const MAX_PAIRS: usize = 100;

/// The numbers of a text, each with the word that directly follows it, in lower case.
#[derive(Default)]
struct Quantities {
    /// The last word before the first number.
    opening: String,
    all: Vec<(f64, String)>,
}

impl Quantities {
    fn of(text: &str, wording: &Wording) -> Self {
        let (mut found, mut awaits_unit) = (Self::default(), false);
        for (gap, item) in wording.items(text).with_gaps() {
            match item {
                Item::Number(number) => {
                    found.all.push((number.plain().parse().unwrap_or(0.0), String::new()));
                    awaits_unit = true;
                }
                Item::Word(word) if word.starts_with(char::is_alphabetic) => {
                    let word = word.to_lowercase();
                    awaits_unit &= gap.chars().all(|c| c == ' ' || c == '°');
                    match found.all.last_mut() {
                        None => found.opening = word,
                        Some((_, unit)) if awaits_unit && !DEGREES.contains(&&*word) => {
                            (*unit, awaits_unit) = (word, false);
                        }
                        Some(_) => {}
                    }
                }
                Item::Word(_) => awaits_unit = false,
            }
        }
        found
    }

    /// Whether its words stand before their numbers, as in "h 2 m 5", going by the `other` text's units.
    fn has_labels_first(&self, other: &Self) -> bool {
        other.all.first().is_some_and(|(_, unit)| may_be_one_unit(&self.opening, unit))
    }
}

/// Whether one word could be short for the other, as "hrs" is for "hours".
fn may_be_one_unit(a: &str, b: &str) -> bool {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let mut letters = long.chars();
    short.chars().next() == long.chars().next()
        && !short.is_empty()
        && short.chars().all(|letter| letters.any(|other| other == letter))
}

/// Says which two units of the output have changed places. The numbers themselves have matched.
pub fn exchanged_unit(answer: &str, output: &str, wording: &Wording) -> Option<String> {
    if !answer.contains(char::is_alphabetic) || !output.contains(char::is_alphabetic) {
        return None;
    }
    let (answer, output) = (Quantities::of(answer, wording), Quantities::of(output, wording));
    if answer.all.len() != output.all.len()
        || answer.has_labels_first(&output)
        || output.has_labels_first(&answer)
    {
        return None;
    }
    let mut differing = BTreeMap::new();
    for ((value, expected), (_, got)) in answer.all.iter().zip(&output.all) {
        if !may_be_one_unit(expected, got) && differing.len() < MAX_PAIRS {
            differing.insert((expected, got), value);
        }
    }
    for ((expected, got), value) in &differing {
        for ((other_expected, other_got), other_value) in &differing {
            if value != other_value
                && may_be_one_unit(got, other_expected)
                && may_be_one_unit(other_got, expected)
            {
                return Some(format!("{got} and {other_got} have changed places"));
            }
        }
    }
    None
}
