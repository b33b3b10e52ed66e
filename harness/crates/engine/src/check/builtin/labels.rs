//! Finds an output that has the answer's numbers and the answer's words, but pairs them otherwise,
//! as "max 1 min 9" does for "min 1 max 9". A label may be left out or reworded, but not moved.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};

use super::items::Item;
use super::wording::Wording;

/// These join a label to its number, and say nothing of which number it is.
const JOINING: [&str; 12] =
    ["the", "an", "is", "are", "was", "were", "of", "in", "to", "for", "and", "="];
/// A sign between two numbers may not become another of its family.
const SIGN_FAMILIES: [&[&str]; 2] = [&["<", ">", "<=", ">=", "!="], &["+", "-", "*", "/", "^"]];
/// Followed by "than", these stand for a sign.
const COMPARATIVES: [(&str, [&str; 5]); 2] = [
    (">", ["greater", "larger", "bigger", "higher", "more"]),
    ("<", ["less", "lesser", "smaller", "lower", "fewer"]),
];
/// "min" is short for "minimum", but "m" is not.
const SHORTEST_ABBREVIATION: usize = 3;

/// A label or a sign, and where it stands.
struct Use {
    word: String,
    /// How many numbers stand before it.
    gap: usize,
    /// The index of the number that it names.
    number: usize,
}

/// The numbers of a text, and its words other than the joining ones.
#[derive(Default)]
struct Labelled {
    numbers: Vec<f64>,
    uses: Vec<Use>,
    /// The words that stand in each gap, in lower case, whether they are kept or not.
    phrases: BTreeMap<usize, Vec<String>>,
}

impl Labelled {
    /// `as_label` gives the spelling of a word that is to be kept.
    fn of(
        text: &str,
        wording: &Wording,
        mut as_label: impl FnMut(String) -> Option<String>,
    ) -> Self {
        let (mut found, mut clause) = (Self::default(), (0, 0));
        let mut items = wording.items(text).with_gaps().peekable();
        while let Some((gap, item)) = items.next() {
            if gap.contains(['\n', ',', ';', '.', '|']) || item == Item::Word("and") {
                found.end_clause(clause);
                clause = (found.uses.len(), found.numbers.len());
            }
            match item {
                Item::Number(number) => found.numbers.push(number.plain().parse().unwrap_or(0.0)),
                Item::Word(word) => {
                    let is_article = word.eq_ignore_ascii_case("a")
                        && matches!(items.peek(), Some((" ", Item::Word(next))) if !JOINING.contains(next));
                    let (key, gap) = (wording.key(word), found.numbers.len());
                    if !JOINING.contains(&&*key) {
                        found.phrases.entry(gap).or_default().push(word.to_lowercase());
                    }
                    if !is_article
                        && !JOINING.contains(&&*key)
                        && let Some(word) = as_label(key)
                    {
                        found.uses.push(Use { word, gap, number: gap });
                    }
                }
            }
        }
        found.end_clause(clause);
        found
    }

    /// A word names the next number. But as many words as follow the last number of a clause also
    /// belong to each earlier one, as "cm" does in "width 3 cm height 4 cm".
    fn end_clause(&mut self, (first_use, numbers_before): (usize, usize)) {
        let (uses, numbers) = (&mut self.uses[first_use..], self.numbers.len());
        let trailing = uses.iter().filter(|one| one.gap == numbers && is_label(&one.word)).count();
        for run in uses.chunk_by_mut(|a, b| a.gap == b.gap) {
            let labels = run.iter_mut().filter(|one| is_label(&one.word));
            for one in labels.take(trailing).filter(|one| one.gap > numbers_before) {
                one.number -= 1;
            }
        }
    }

    fn places(&self, place: impl Fn(&Use) -> usize) -> BTreeMap<&str, BTreeSet<usize>> {
        let mut places = BTreeMap::<_, BTreeSet<_>>::new();
        for one in self.uses.iter().filter(|one| is_label(&one.word)) {
            places.entry(one.word.as_str()).or_default().insert(place(one));
        }
        places
    }

    fn words_by_number(&self) -> BTreeMap<usize, Vec<&str>> {
        let mut words = BTreeMap::<_, Vec<_>>::new();
        for one in self.uses.iter().filter(|one| is_label(&one.word)) {
            words.entry(one.number).or_default().push(one.word.as_str());
        }
        words
    }

    /// The signs that stand alone between two numbers, as such or in words, by their gaps.
    fn signs(&self) -> BTreeMap<usize, &str> {
        let lone = self.uses.chunk_by(|a, b| a.gap == b.gap).filter(|run| run.len() == 1);
        let mut signs = BTreeMap::from_iter(lone.map(|run| (run[0].gap, run[0].word.as_str())));
        for (gap, phrase) in &self.phrases {
            if let [word, than] = &phrase[..]
                && than == "than"
                && let Some((sign, _)) = COMPARATIVES.iter().find(|(_, all)| all.contains(&&**word))
            {
                signs.insert(*gap, sign);
            }
        }
        signs.retain(|gap, _| (1..self.numbers.len()).contains(gap));
        signs
    }
}

fn family(word: &str) -> Option<usize> {
    SIGN_FAMILIES.iter().position(|family| family.contains(&word))
}

fn is_label(word: &str) -> bool {
    word.starts_with(char::is_alphabetic)
}

/// The answer's label that a word is, in full or cut short, unless that could be several.
fn label_for<'a>(word: &str, labels: &BTreeSet<&'a str>) -> Option<&'a str> {
    if let Some(label) = labels.get(word) {
        return Some(label);
    }
    let shorter =
        (SHORTEST_ABBREVIATION..word.len()).filter_map(|end| labels.get(word.get(..end)?));
    let longer = labels.range::<str, _>((Excluded(word), Unbounded));
    let longer =
        longer.take_while(|label| word.len() >= SHORTEST_ABBREVIATION && label.starts_with(word));
    let mut found = shorter.chain(longer);
    match (found.next(), found.next()) {
        (Some(label), None) => Some(label),
        _ => None,
    }
}

/// A label that has left its own numbers, and stands where another number's label should.
fn moved_label<'a>(answer: &Labelled, output: &'a Labelled) -> Option<&'a str> {
    let (homes, places) = (answer.places(|one| one.number), output.places(|one| one.number));
    let (expected, got) = (answer.words_by_number(), output.words_by_number());
    let mut have_left = BTreeMap::new();
    for (&number, words) in &got {
        let (word, Some(own)) = (words[0], expected.get(&number)) else { continue };
        let Some(home) = homes.get(word) else { continue };
        let has_left = *have_left.entry(word).or_insert_with(|| home.is_disjoint(&places[word]));
        if !has_left {
            continue;
        }
        let value = |at: &usize| answer.numbers.get(*at);
        let is_other_value = value(&number).is_some()
            && home.iter().all(|at| value(at).is_some() && value(at) != value(&number));
        // In "max and min: 1 9" the labels are all there, but in the wrong order.
        let heads_list = home.iter().all(|at| *at > number && !got.contains_key(at));
        if is_other_value && (heads_list || !own.iter().any(|label| words.contains(label))) {
            return Some(word);
        }
    }
    None
}

/// One of two labels of which each stands exactly where the other should.
fn exchanged_label<'a>(answer: &Labelled, output: &'a Labelled) -> Option<&'a str> {
    let (homes, places) = (answer.places(|one| one.gap), output.places(|one| one.gap));
    let mut moves = BTreeSet::new();
    for (word, place) in &places {
        let Some(home) = homes.get(word).filter(|home| *home != place) else { continue };
        if moves.contains(&(place, home)) {
            return Some(word);
        }
        moves.insert((home, place));
    }
    None
}

/// Says which word of the output goes with the wrong number. The numbers themselves have matched.
pub fn mislabelling(answer: &str, output: &str, wording: &Wording) -> Option<String> {
    let is_word = |item: Item| matches!(item, Item::Word(_));
    if !wording.items(answer).any(is_word) || !wording.items(output).any(is_word) {
        return None;
    }
    let answer = Labelled::of(answer, wording, Some);
    let labels = BTreeSet::from_iter(answer.uses.iter().map(|one| one.word.as_str()));
    let output = Labelled::of(output, wording, |key| {
        if is_label(&key) { label_for(&key, &labels).map(String::from) } else { Some(key) }
    });
    let (expected, mut got) = (answer.signs(), output.signs());
    got.retain(|gap, sign| {
        let differs = |own: &&str| own != sign && family(own) == family(sign);
        family(sign).is_some() && expected.get(gap).is_some_and(differs)
    });
    if let Some((gap, sign)) = got.first_key_value() {
        return Some(format!("expected {}, got {sign}", expected[gap]));
    } else if answer.numbers.windows(2).all(|pair| pair[0] == pair[1]) {
        return None;
    }
    let word = moved_label(&answer, &output).or_else(|| exchanged_label(&answer, &output))?;
    Some(format!("{word} goes with another number"))
}
