//! Finds an output that has the answer's number but another quantity, as "5i", "√5" and "5 km" have
//! for "5 m".

use std::collections::BTreeSet;

use super::items::Item;
use super::wording::Wording;

/// These stand between a number and its unit.
const DEGREES: [&str; 3] = ["deg", "degree", "degrees"];
const FACTORS: [&str; 8] =
    ["pi", "π", "dozen", "hundred", "thousand", "million", "billion", "trillion"];
/// Such a letter on a number is a unit. Any other small one multiplies it, as in `5i` or `5k`.
const UNIT_LETTERS: &str = "ghlms";
const IMAGINARY: [&str; 2] = ["i", "j"];
const PREFIX_SIGNS: [char; 3] = ['√', '∛', '±'];
/// For each thing that is measured, its units with their spellings. A plural's "s" is left off.
const UNITS: [&str; 7] = [
    "mm millimeter millimetre|cm centimeter centimetre|m meter metre|km kilometer kilometre|\
     inch inches|ft foot feet|yd yard|mi mile",
    "mg milligram|g gram|kg kilo kilogram|oz ounce|lb pound",
    "ms millisecond|s sec second|m min minute|h hr hour|d day|week|month|y yr year",
    "c celsius|f fahrenheit|k kelvin",
    "ml milliliter millilitre|l liter litre|gal gallon",
    "bit|byte|kb kilobyte|mb megabyte|gb gigabyte",
    "cent|dollar usd|euro eur",
];

/// A number with what stands next to it.
#[derive(Default)]
struct Quantity {
    value: f64,
    /// A sign that touches it, as in `√5` or `5²`.
    sign: Option<char>,
    /// The word that directly follows it, in lower case.
    unit: String,
    /// Whether that word is one small letter that touches it and no other number, as in `5i`.
    is_term: bool,
}

#[derive(Default)]
struct Quantities {
    /// The last word before the first number.
    opening: String,
    all: Vec<Quantity>,
    /// Each word that does not touch a number before it.
    words: BTreeSet<String>,
}

impl Quantities {
    fn of(text: &str, wording: &Wording) -> Self {
        let (mut found, mut follows_number, mut awaits_unit) = (Self::default(), false, false);
        let mut is_unit = false;
        // The closing word gives the last number a gap after it.
        let text = format!("{text}\n=");
        for (gap, item) in wording.items(&text).with_gaps() {
            if follows_number && let Some(last) = found.all.last_mut() {
                last.sign = last.sign.or(gap.chars().next().filter(|c| c.is_numeric()));
            }
            let is_joined = follows_number && gap.is_empty();
            follows_number = matches!(item, Item::Number(_));
            let follows_unit = std::mem::take(&mut is_unit);
            match item {
                Item::Number(number) => {
                    if gap.is_empty()
                        && let Some(last) = found.all.last_mut()
                        && follows_unit
                    {
                        last.is_term = false;
                    }
                    let sign = gap
                        .trim_end_matches([' ', '('])
                        .chars()
                        .last()
                        .filter(|c| PREFIX_SIGNS.contains(c));
                    let value = number.plain().parse().unwrap_or(0.0);
                    found.all.push(Quantity { value, sign, ..Quantity::default() });
                    awaits_unit = true;
                }
                Item::Word(word) if word.starts_with(char::is_alphabetic) => {
                    let is_letter = word.parse().is_ok_and(char::is_lowercase);
                    let word = word.to_lowercase();
                    if !is_joined {
                        found.words.insert(word.clone());
                    }
                    awaits_unit &= gap.chars().all(|c| c == ' ' || c == '°');
                    match found.all.last_mut() {
                        None => found.opening = word,
                        Some(last) if awaits_unit && !DEGREES.contains(&&*word) => {
                            last.is_term = is_joined && is_letter && !UNIT_LETTERS.contains(&word);
                            (last.unit, is_unit, awaits_unit) = (word, true, false);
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
        let Some(first) = other.all.first() else { return false };
        is_same_unit(&self.opening, &first.unit) == Some(true)
    }
}

/// Gives nothing unless both words are units of one thing.
fn is_same_unit(a: &str, b: &str) -> Option<bool> {
    let place = |units: &str, word: &str| {
        let is_it =
            |name: &str| name == word || (name.len() > 1 && word.strip_suffix('s') == Some(name));
        units.split('|').position(|spellings| spellings.split(' ').any(is_it))
    };
    UNITS.iter().find_map(|units| Some(place(units, a)? == place(units, b)?))
}

/// Says which number of the output is another quantity. The numbers themselves have matched.
pub fn other_quantity(answer: &str, output: &str, wording: &Wording) -> Option<String> {
    if output.is_ascii() && !output.contains(char::is_alphabetic) && !answer.contains(['i', 'j']) {
        return None;
    }
    let (answer, output) = (Quantities::of(answer, wording), Quantities::of(output, wording));
    // Where `100,200` is a list on one side only, the numbers do not pair up.
    if answer.all.len() != output.all.len() {
        return None;
    }
    let has_labels_first = answer.has_labels_first(&output) || output.has_labels_first(&answer);
    let mut named_units = answer.words;
    named_units.retain(|word| is_same_unit(word, word).is_some());
    for (at, (expected, got)) in answer.all.iter().zip(&output.all).enumerate() {
        let unit = &got.unit;
        if let Some(sign) = got.sign.filter(|sign| expected.sign != Some(*sign)) {
            return Some(format!("only the output has {sign} on number {}", at + 1));
        } else if expected.is_term && IMAGINARY.contains(&&*expected.unit) {
            // The letter may also stand apart, as in `5*i`.
            if IMAGINARY.iter().any(|letter| letter == unit || output.words.contains(*letter)) {
                continue;
            }
            return Some(format!("number {} is not imaginary", at + 1));
        } else if *unit == expected.unit {
            continue;
        }
        // "5m 5h" is "5 hours 5 minutes" in another order.
        let mut near = answer.all.iter().skip(at.saturating_sub(2)).take(5);
        if near.any(|one| one.value == got.value && is_same_unit(&one.unit, unit) == Some(true)) {
            continue;
        }
        let is_unexplained = got.is_term
            && !(expected.unit.starts_with(unit) && expected.unit.len() > 2)
            && !named_units.iter().any(|word| is_same_unit(word, unit) == Some(true));
        if !has_labels_first && is_same_unit(&expected.unit, unit) == Some(false) {
            return Some(format!("expected {}, got {unit}", expected.unit));
        } else if is_unexplained || FACTORS.contains(&&**unit) {
            return Some(format!("only the output has {unit} after number {}", at + 1));
        }
    }
    None
}
