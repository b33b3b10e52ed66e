//! Learns from a problem's answers which of their words are part of the result.
//!
//! A word that all the answers have, in the same places, cannot tell one result from another, so it
//! is only form. Any other word counts, as "not" does in "9 is not prime" beside "7 is prime".

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::items::{Item, Items, has_list_of_numbers};

/// The ends of a singular and of its plural.
#[rustfmt::skip]
const PLURAL_ENDS: [(&str, &str); 15] = [
    ("", "s"), ("", "es"), ("y", "ies"), ("f", "ves"), ("fe", "ves"), ("man", "men"), ("ex", "ices"),
    ("child", "children"), ("person", "people"), ("foot", "feet"), ("tooth", "teeth"), ("die", "dice"),
    ("is", "are"), ("was", "were"), ("has", "have"),
];

const ARTICLES: [&str; 3] = ["a", "an", "the"];
const OTHER_NOTS: [&str; 7] = ["cannot", "non", "isnt", "arent", "cant", "dont", "doesnt"];
/// Other ways to write a sign, each with the usual one.
const OTHER_SIGNS: [(&str, &str); 6] =
    [("×", "*"), ("÷", "/"), ("**", "^"), ("≤", "<="), ("≥", ">="), ("≠", "!=")];

#[derive(Debug, Default, Serialize)]
pub struct Wording {
    ignore_case: bool,
    /// The keys of the words that count.
    counted: BTreeSet<String>,
    /// The keys of the words of each answer that has no number, such as "Not found".
    phrases: BTreeSet<Vec<String>>,
    /// Whether the answers use commas to divide lists of numbers, and so not between thousands.
    has_lists: bool,
    /// Whether some answer has a number such as `0011`, which shows that leading zeros count.
    pub has_padding: bool,
    /// The singular of each plural that the answers use in both forms.
    singulars: BTreeMap<String, String>,
}

/// Where an answer has its words.
#[derive(Default)]
struct Outline {
    numbers: usize,
    has_one: bool,
    has_padding: bool,
    /// For each word, how many numbers stand before each use of it.
    places: BTreeMap<String, BTreeSet<usize>>,
    /// Each word with the next one, which is not an article.
    neighbours: BTreeSet<(String, String)>,
}

impl Outline {
    fn rename(&mut self, new_name: impl Fn(String) -> String) {
        for (word, places) in std::mem::take(&mut self.places) {
            self.places.entry(new_name(word)).or_default().extend(places);
        }
        let pairs = std::mem::take(&mut self.neighbours).into_iter();
        self.neighbours = pairs.map(|(word, next)| (new_name(word), new_name(next))).collect();
    }

    /// For each gap around the numbers, whether it holds the word.
    fn pattern(&self, word: &str) -> Vec<bool> {
        let mut pattern = vec![false; self.numbers + 1];
        for &place in self.places.get(word).into_iter().flatten() {
            pattern[place] = true;
        }
        pattern
    }
}

/// Whether a word keeps its places, allowing for lists that are longer in one answer than the other.
fn keeps_its_places(mut short: Vec<bool>, mut long: Vec<bool>) -> bool {
    if short.len() == long.len() {
        return short == long;
    }
    let from_start = short.iter().zip(&long).take_while(|(a, b)| a == b).count();
    let from_end = short.iter().rev().zip(long.iter().rev()).take_while(|(a, b)| a == b).count();
    if from_start + from_end >= short.len() {
        return true;
    }
    short.dedup();
    long.dedup();
    short == long
}

/// The words that some of the answers lack, or have in other places.
fn varying_words(outlines: &mut [Outline]) -> BTreeSet<String> {
    outlines.sort_by_key(|outline| outline.numbers);
    let is_fixed = |word: &str| {
        outlines.iter().all(|outline| outline.places.contains_key(word))
            && outlines
                .windows(2)
                .all(|pair| keeps_its_places(pair[0].pattern(word), pair[1].pattern(word)))
    };
    let all: BTreeSet<_> = outlines.iter().flat_map(|outline| outline.places.keys()).collect();
    all.into_iter().filter(|word| !is_fixed(word)).cloned().collect()
}

/// A word is taken for a singular only if every answer that has it also has the number 1.
fn singulars(outlines: &[Outline]) -> BTreeMap<String, String> {
    let mut is_singular = BTreeMap::new();
    for outline in outlines {
        for word in outline.places.keys() {
            *is_singular.entry(word).or_insert(true) &= outline.has_one;
        }
    }
    let mut singulars = BTreeMap::new();
    // "ms" is not the plural of "m".
    for (&word, _) in is_singular.iter().filter(|(word, is)| **is && word.len() > 1) {
        for (end, plural_end) in PLURAL_ENDS {
            let Some(stem) = word.strip_suffix(end) else { continue };
            let plural = [stem, plural_end].concat();
            if is_singular.contains_key(&plural) {
                singulars.insert(plural, word.clone());
            }
        }
    }
    singulars
}

impl Wording {
    pub fn of<E>(
        answers: impl Iterator<Item = Result<String, E>>,
        ignore_case: bool,
    ) -> Result<Self, E> {
        let mut wording = Self { ignore_case, ..Self::default() };
        let (mut outlines, mut phrases) = (Vec::new(), BTreeSet::new());
        for answer in answers {
            let answer = answer?;
            wording.has_lists |= has_list_of_numbers(&answer);
            let outline = wording.outline(&answer);
            wording.has_padding |= outline.has_padding;
            if outline.numbers > 0 {
                outlines.push(outline);
            } else if !outline.places.is_empty() {
                phrases.insert(wording.keys(&answer));
            }
        }
        wording.singulars = singulars(&outlines);
        for outline in &mut outlines {
            outline.rename(|word| wording.singular(word));
        }
        for phrase in phrases {
            let words = phrase.into_iter().map(|word| wording.singular(word)).collect();
            wording.phrases.insert(words);
        }
        let varying = varying_words(&mut outlines);
        // "7 is prime" says what it means by lacking "not". So would "7 is composite", unless the
        // word that "not" stands before counts too.
        if outlines.iter().any(|outline| !outline.places.keys().any(|word| varying.contains(word)))
        {
            for (word, next) in outlines.iter().flat_map(|outline| &outline.neighbours) {
                if varying.contains(word) {
                    wording.counted.insert(next.clone());
                }
            }
        }
        wording.counted.extend(varying);
        Ok(wording)
    }

    fn outline(&self, answer: &str) -> Outline {
        let (mut outline, mut waiting) = (Outline::default(), Vec::new());
        for item in Items::new(answer, true) {
            let word = match item {
                Item::Word(word) => word,
                Item::Number(number) => {
                    outline.numbers += 1;
                    outline.has_padding |= number.padding() > 0;
                    outline.has_one |=
                        number.text.parse::<f64>().is_ok_and(|value| value.abs() == 1.0);
                    waiting.clear();
                    continue;
                }
            };
            let key = self.key(word);
            outline.places.entry(key.clone()).or_default().insert(outline.numbers);
            if !ARTICLES.contains(&word) {
                outline.neighbours.extend(waiting.drain(..).map(|last| (last, key.clone())));
            }
            waiting.push(key);
        }
        outline
    }

    fn singular(&self, key: String) -> String {
        self.singulars.get(&key).cloned().unwrap_or(key)
    }

    /// One spelling for the ways of writing a word. A lone letter keeps its case, so that the
    /// article "a" is not the grade "A".
    pub fn key(&self, word: &str) -> String {
        let mut lower = word.to_lowercase();
        lower.retain(|c| c != '.');
        if lower.ends_with("n't") || lower.ends_with("n’t") || OTHER_NOTS.contains(&&*lower) {
            "not".into()
        } else if let Some((_, sign)) = OTHER_SIGNS.iter().find(|(other, _)| *other == word) {
            (*sign).into()
        } else if word.chars().nth(1).is_none() && !self.ignore_case {
            word.into()
        } else {
            self.singular(lower)
        }
    }

    /// The keys of all the words of a text, in order.
    pub fn keys(&self, text: &str) -> Vec<String> {
        let key = |item| if let Item::Word(word) = item { Some(self.key(word)) } else { None };
        self.items(text).filter_map(key).collect()
    }

    pub fn items<'a>(&self, text: &'a str) -> Items<'a> {
        Items::new(text, !self.has_lists)
    }

    pub fn counts(&self, word: &str) -> bool {
        !self.counted.is_empty() && self.counted.contains(&self.key(word))
    }

    /// The whole of another case's answer, if the output says it and this answer does not.
    pub fn stray_phrase(&self, answer: &str, output: &str) -> Option<String> {
        if self.phrases.is_empty() {
            return None;
        }
        let (answer, output) = (self.keys(answer), self.keys(output));
        let says = |words: &[String], phrase: &[String]| {
            words.windows(phrase.len()).any(|window| window == phrase)
        };
        let is_stray = |phrase: &&Vec<String>| says(&output, phrase) && !says(&answer, phrase);
        self.phrases.iter().find(is_stray).map(|phrase| phrase.join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_counts_if_some_answer_lacks_it_or_has_it_elsewhere() {
        for (answers, counted) in [
            ("The sum is 10|The sum is 7|Invalid input", ""),
            ("9 is not prime|7 is prime", "not prime"),
            ("4 is even|7 is odd", "even odd"),
            ("3 < 5|5 > 3", "< >"),
            ("1 odd 2 even|2 even 1 odd", "even odd"),
            ("1 odd 2 even 3 odd 4 even|2 even 3 odd 5 odd", "even odd"),
            ("Start item 1 Total 1|Start item 1 item 2 item 3 Total 6", ""),
            ("sum 1 max 1|sum 1 max 1 sum 2 max 2", ""),
            ("In 2 1 Sorted 1 2 done|In 4 3 2 1 Sorted 1 2 3 4 done", ""),
        ] {
            let texts = answers.split('|').map(|answer| Ok::<_, ()>(answer.to_owned()));
            let found = Vec::from_iter(Wording::of(texts, false).unwrap().counted);
            assert_eq!(found.join(" "), counted, "{answers}");
        }
    }
}
