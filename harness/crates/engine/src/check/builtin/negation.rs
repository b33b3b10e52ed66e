//! Finds a text that denies what another says, whether or not any answer of the problem does so.

use std::collections::BTreeSet;

use super::items::Item;
use super::wording::Wording;

/// As [`Wording::key`] spells them.
const NEGATIONS: &str = "not no nope never neither nor none false untrue \
    nicht nein kein keine pas não nao nunca niet nee nie не нет";
const DENYING_PREFIXES: [&str; 6] = ["non", "un", "in", "im", "ir", "dis"];
/// These may stand between a negation and what it denies.
const FILLERS: [&str; 5] = ["a", "an", "the", "be", "-"];
/// To deny one of these is to deny the rest of the sentence.
const AFFIRMATIONS: [&str; 3] = ["true", "correct", "right"];
/// Before one of these, "no" is short for "number".
const AFTER_NOUN: [&str; 5] = ["of", "is", "are", "s", "="];
/// Before a number, these make a bound of it. `>` is not among them, as it also ends a prompt.
const BOUNDS: [&str; 4] = ["<", "<=", ">=", "than"];
/// An answer with one of these may give a bound itself.
const BOUNDING_WORDS: &str = "> above after before below beyond exceed exceeds least most over \
    under until up within";

/// A negation reaches no further than this many words.
const LONGEST_CLAUSE: usize = 4;

/// A word, or else a number, with the spacing and punctuation before it.
struct Term<'a> {
    gap: &'a str,
    key: Option<String>,
    is_non: bool,
}

fn terms<'a>(text: &'a str, wording: &Wording) -> Vec<Term<'a>> {
    let term = |(gap, item)| match item {
        Item::Word(word) => {
            Term { gap, key: Some(wording.key(word)), is_non: word.eq_ignore_ascii_case("non") }
        }
        Item::Number(_) => Term { gap, key: None, is_non: false },
    };
    wording.items(text).with_gaps().map(term).collect()
}

fn words_of<'t>(terms: &'t [Term]) -> BTreeSet<&'t str> {
    terms.iter().filter_map(|term| term.key.as_deref()).collect()
}

pub fn is_negation(key: &str) -> bool {
    NEGATIONS.split_whitespace().any(|word| word == key)
}

/// Whether the "no" at `at` stands for "number", as in "No. 5", "total no: 5" and "the no is even".
fn is_short_for_number(terms: &[Term], at: usize) -> bool {
    let Some(next) = terms.get(at + 1) else { return false };
    match next.key.as_deref() {
        Some(word) => AFTER_NOUN.contains(&word) && !next.gap.contains([',', '\n']),
        None if terms[at].gap.contains(['?', ':']) || next.gap.contains([',', '\n']) => false,
        None => next.gap.starts_with('.') || (at > 0 && terms[at - 1].key.is_some()),
    }
}

/// Whether the term at `at` is a bare "n" that replies to a question on the result, as in "7 prime? n".
fn is_short_for_no(terms: &[Term], at: usize, said: &BTreeSet<&str>) -> bool {
    let (term, Some(before)) = (&terms[at], terms[..at].last()) else { return false };
    matches!(term.key.as_deref(), Some("n" | "N"))
        && !["n", "N"].iter().any(|key| said.contains(key))
        && term.gap.contains(['?', ':'])
        && before.key.as_deref().is_some_and(|key| said.contains(key))
        && terms.get(at + 1).is_none_or(|next| next.gap.contains('\n'))
}

/// Whether the term at `at` is the sign in "x != 5". In "5 != 120" and "n!= 120" it may be a factorial.
fn is_unequal_sign(terms: &[Term], at: usize) -> bool {
    let follows_word = terms[..at].last().is_some_and(|before| before.key.is_some());
    matches!(terms[at].key.as_deref(), Some("!=" | "≠"))
        && follows_word
        && terms[at].gap == " "
        && terms.get(at + 1).is_some_and(|next| next.key.is_none())
}

/// Whether the term at `at` denies the result, which is numbers and the words `said`.
fn denies(terms: &[Term], at: usize, said: &BTreeSet<&str>) -> bool {
    let (term, Some(key)) = (&terms[at], terms[at].key.as_deref()) else { return false };
    if is_short_for_no(terms, at, said) || (said.contains("=") && is_unequal_sign(terms, at)) {
        return true;
    }
    if !(is_negation(key) || key == "minus") || (key == "no" && is_short_for_number(terms, at)) {
        return false;
    }
    let is_in_clause = |one: &&Term| one.gap.chars().all(|c| c == ' ' || c == '_');
    let clause = terms[at + 1..].iter().take_while(is_in_clause).take(LONGEST_CLAUSE);
    let mut clause = Vec::from_iter(clause.map(|one| one.key.as_deref()));
    clause.retain(|key| !key.is_some_and(|key| FILLERS.contains(&key)));
    let is_said = |key: &Option<&str>| {
        key.is_some_and(|key| said.contains(key) || AFFIRMATIONS.contains(&key))
    };
    let has_words = said.iter().any(|word| word.contains(char::is_alphabetic));
    match clause.first() {
        Some(None) if key == "minus" => at == 0 || terms[at - 1].key.is_some(),
        _ if key == "minus" => false,
        Some(None) => has_words || key != "false",
        _ if term.gap.contains('?') => true,
        // A bare "No" is a reply, while "no divisors" denies something else.
        None => has_words,
        Some(first) if term.is_non => is_said(first),
        Some(_) => clause.iter().any(is_said),
    }
}

/// The negations of the result. A "No," that only announces another one is left out.
fn denials<'t>(terms: &'t [Term], said: &BTreeSet<&str>) -> Vec<&'t str> {
    let mut places = Vec::from_iter((0..terms.len()).filter(|&at| denies(terms, at, said)));
    if matches!(places[..], [0, _, ..]) && terms[1].gap != " " {
        places.remove(0);
    }
    places.iter().filter_map(|&at| terms[at].key.as_deref()).collect()
}

/// A word such as "unsorted" that takes the place of the `other` text's "sorted".
fn opposite<'t>(own: &BTreeSet<&'t str>, other: &BTreeSet<&str>) -> Option<&'t str> {
    own.iter().copied().find(|word| {
        let mut stems = DENYING_PREFIXES.iter().filter_map(|prefix| word.strip_prefix(prefix));
        !other.contains(word)
            && stems.any(|stem| stem.len() > 3 && other.contains(stem) && !own.contains(stem))
    })
}

/// Whether a text makes a mere bound of its only number, as `<12.5` does but not `<12.5>`.
fn is_bound(terms: &[Term], said: &BTreeSet<&str>) -> bool {
    let mut numbers = (0..terms.len()).filter(|&at| terms[at].key.is_none());
    let (Some(at @ 1..), None) = (numbers.next(), numbers.next()) else { return false };
    let has_sign = terms[at - 1].key.as_deref().is_some_and(|key| BOUNDS.contains(&key));
    let is_closed = terms[at..].iter().any(|term| term.key.as_deref() == Some(">"));
    let mut bounding = BOUNDING_WORDS.split_whitespace().chain(BOUNDS);
    let is_added = !bounding.any(|word| said.contains(word));
    let is_next_to_it = terms[at].gap.chars().all(|c| c == ' ');
    has_sign && is_next_to_it && !is_closed && is_added
}

/// Says how one of the two texts denies the other, if it does.
pub fn denial(answer: &str, output: &str, wording: &Wording) -> Option<String> {
    let has_words = output.contains(char::is_alphabetic);
    if !has_words && !output.contains(['<', '>', '≤', '≥']) {
        return None;
    }
    let (answer, output) = (terms(answer, wording), terms(output, wording));
    let (expected, got) = (words_of(&answer), words_of(&output));
    if is_bound(&output, &expected) {
        return Some("the output gives only a bound".into());
    } else if !has_words {
        return None;
    }
    let (of_answer, of_output) = (denials(&answer, &expected), denials(&output, &expected));
    if of_output.len() > of_answer.len() {
        let added = of_output.iter().find(|word| !of_answer.contains(word)).or(of_output.last());
        return added.map(|word| format!("only the output says {word}"));
    } else if let Some(word) = opposite(&got, &expected) {
        return Some(format!("only the output says {word}"));
    }
    // An output may leave out a negation that every answer has, if it also leaves out what that denies.
    let mut keys = answer.iter().filter_map(|term| term.key.as_deref());
    let has_negation = keys.any(is_negation);
    let keeps_denied = has_negation && keys.any(|denied| got.contains(denied));
    let mut dropped = opposite(&expected, &got);
    if keeps_denied && of_output.len() < of_answer.len() {
        dropped = of_answer.last().copied();
    }
    dropped.map(|word| format!("only the answer says {word}"))
}
