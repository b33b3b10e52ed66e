//! Finds a text that denies what another says, whether or not any answer of the problem does so.

use super::items::Item;
use super::wording::Wording;

/// As [`Wording::key`] spells them.
const NEGATIONS: [&str; 4] = ["not", "never", "neither", "no"];
/// These may stand between a negation and what it denies.
const FILLERS: [&str; 4] = ["a", "an", "the", "be"];

fn negation_count(words: &[String]) -> usize {
    words.iter().filter(|word| NEGATIONS.contains(&word.as_str())).count()
}

/// The words with which `text` denies a number, or a word of `other`. A negation of anything else,
/// as in "Enter a non-zero value", is only form.
pub fn denial(text: &str, other: &str, wording: &Wording) -> Option<String> {
    let negations = negation_count(&wording.keys(text));
    if negations == 0 {
        return None;
    }
    let said = wording.keys(other);
    if negations <= negation_count(&said) {
        return None;
    }
    let mut negation = None::<String>;
    for item in wording.items(text) {
        let (key, is_denied) = match item {
            // "No" is also short for "number", as in "No. 5" and "the no is even".
            Item::Word(word) if negation.as_deref() == Some("no") => {
                let key = wording.key(word);
                let is_denied = wording.counts(word) && said.contains(&key);
                (key, is_denied)
            }
            Item::Word(word) => {
                let key = wording.key(word);
                let is_denied = negation.is_some() && said.contains(&key);
                (key, is_denied)
            }
            Item::Number(number) => (number.text, negation.as_deref() != Some("no")),
        };
        if key == "-" || FILLERS.contains(&key.as_str()) {
            continue;
        }
        if is_denied && let Some(negation) = &negation {
            return Some(format!("{negation} {key}"));
        }
        negation = NEGATIONS.contains(&key.as_str()).then_some(key);
    }
    None
}
