//! Finds the setting under which a wrong output would have passed. It never changes a verdict.
//!
//! A teacher who takes the advice changes every mark, so a setting is named only where there is
//! evidence that what it forgives is form, and not meaning.

use std::collections::BTreeSet;
use std::io::{self, Read};

use judge_base::{clean, encoding};
use judge_model::{Comparison, Layout, NearMiss, Tolerance};

use super::builtin::{self, Wording};
use super::prompts::{self, PromptGuess};

/// Larger outputs and answers are not looked at again.
pub const MAX_BYTES: u64 = 256 << 10;

/// Passes a stream on, and keeps its start.
pub struct RememberingReader<R> {
    stream: R,
    kept: Vec<u8>,
}

impl<R: Read> RememberingReader<R> {
    pub fn new(stream: R) -> Self {
        Self { stream, kept: Vec::new() }
    }

    /// The whole stream, unless it is too large.
    pub fn into_whole(mut self) -> io::Result<Option<Vec<u8>>> {
        let room = (MAX_BYTES + 1).saturating_sub(self.kept.len() as u64);
        self.stream.take(room).read_to_end(&mut self.kept)?;
        Ok((self.kept.len() as u64 <= MAX_BYTES).then_some(self.kept))
    }
}

impl<R: Read> Read for RememberingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        if self.kept.len() as u64 <= MAX_BYTES {
            self.kept.extend(&buffer[..length]);
        }
        Ok(length)
    }
}

fn tokens(text: &[u8]) -> impl Iterator<Item = &str> {
    str::from_utf8(text).unwrap_or_default().split_ascii_whitespace()
}

/// Whether two different tokens are one number, printed with more or fewer decimals.
fn differ_by_rounding(expected: &str, got: &str) -> bool {
    let (Ok(a), Ok(b)) = (expected.parse::<f64>(), got.parse::<f64>()) else { return false };
    let decimals = |text: &str| text.split_once('.').map_or(0, |(_, rest)| rest.len() as i32);
    let (few, many) =
        (decimals(expected).min(decimals(got)), decimals(expected).max(decimals(got)));
    let is_noise = many > 0 && (a - b).abs() <= 1.001e-6 * a.abs().clamp(1.0, 1e3);
    is_noise || (few > 0 && (a - b).abs() <= 0.501 * 0.1f64.powi(few))
}

/// The only words that may be added to a sentence of the answer's, or left out of it. Any other
/// could change its meaning, as "hardly" would.
const FILLERS: [&str; 12] =
    ["a", "an", "the", "is", "are", "of", "and", "so", "your", "number", "answer", "result"];

/// Whether a word beside a bare number says that the result is another.
fn may_deny(key: &str) -> bool {
    builtin::is_negation(key)
        || ["minus", "negative", "impossible", "than", "below", "above"].contains(&key)
}

/// A text with a space for each mark that only ends a sentence or a part of one.
fn without_punctuation(text: &[u8]) -> Vec<u8> {
    let mut bare = text.to_vec();
    for at in 1..text.len() {
        let (before, after) = (text[at - 1], text.get(at + 1).copied().unwrap_or(b' '));
        let ends_word = before.is_ascii_alphanumeric() || !before.is_ascii();
        if b".,:;!".contains(&text[at]) && ends_word && after.is_ascii_whitespace() {
            bare[at] = b' ';
        }
    }
    bare
}

/// An output that the checker rejected.
pub struct Rejected<'a> {
    pub input: &'a [u8],
    pub answer: &'a [u8],
    pub output: &'a [u8],
    pub rules: Comparison,
    /// Whether the output's prompts are gone already.
    pub ignores_prompts: bool,
    /// The answers of the problem's cases, this one included. With none, this is only a first look,
    /// which finds all that a closer one would.
    pub answers: &'a [Vec<u8>],
    pub wording: &'a Wording,
}

impl Rejected<'_> {
    fn passes(&self, output: &[u8], rules: Comparison) -> bool {
        builtin::accepts(self.answer, output, rules, self.wording)
    }

    fn other_answers(&self) -> impl Iterator<Item = &Vec<u8>> {
        let own = clean::bytes(self.answer);
        self.answers.iter().filter(move |answer| **answer != own)
    }

    /// Whether `rules` accept the output, and no other case's answer that now fails.
    fn is_forgiven(&self, output: &[u8], rules: Comparison) -> bool {
        let slips_in =
            |other: &Vec<u8>| self.passes(other, rules) && !self.passes(other, self.rules);
        self.passes(output, rules) && !self.other_answers().any(slips_in)
    }

    fn laid_out(&self, layout: Layout) -> Comparison {
        Comparison { layout, ..self.rules }
    }

    /// Where the words that differ come from the input, their letter case may be the very task.
    fn is_letter_case(&self) -> bool {
        if !self.is_forgiven(self.output, Comparison { ignore_case: true, ..self.rules }) {
            return false;
        }
        let word = |token: &str| token.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        let of_input: BTreeSet<_> = tokens(self.input).map(word).collect();
        let mut pairs = tokens(self.answer).zip(tokens(self.output));
        pairs.all(|(expected, got)| expected == got || !of_input.contains(&word(expected)))
    }

    /// The most decimals that the numbers agree to, if they differ only by rounding.
    fn rounding(&self) -> Option<u8> {
        let mut pairs = tokens(self.answer).zip(tokens(self.output));
        if !self.rules.layout.takes_tolerance()
            || !pairs.all(|(a, b)| a == b || differ_by_rounding(a, b))
        {
            return None;
        }
        // A tolerance is relative too, so beside a large number it would pass much more than rounding.
        let numbers = tokens(self.answer).flat_map(str::parse::<f64>);
        let largest = numbers.map(f64::abs).fold(0.0, f64::max);
        (1..=6).rev().find(|&decimals| {
            let error = 0.1f64.powi(decimals.into());
            let tolerance = Some(Tolerance { absolute: error, relative: error });
            error * largest < 0.5
                && self.is_forgiven(self.output, Comparison { tolerance, ..self.rules })
        })
    }

    fn words(&self, text: &[u8]) -> BTreeSet<String> {
        let keys = self.wording.keys(&encoding::decode(text)).into_iter();
        keys.filter(|key| key.contains(char::is_alphabetic)).collect()
    }

    /// Whether `numbers` would accept the output, although its words are not the answer's.
    fn has_other_words(&self, output: &[u8]) -> bool {
        self.passes(output, self.laid_out(Layout::Numbers))
            && self.words(self.answer) != self.words(output)
    }

    /// Whether one side is bare numbers, or the two differ only in [`FILLERS`].
    fn is_wording(&self, output: &[u8]) -> bool {
        let (expected, got) = (self.words(self.answer), self.words(output));
        if expected == got || !self.is_forgiven(output, self.laid_out(Layout::Numbers)) {
            return false;
        }
        // Only other answers can show that the words of this one are not its result.
        let is_one_of_many = self.answers.is_empty()
            || self.other_answers().any(|other| !self.passes(other, self.rules));
        if !is_one_of_many && !expected.is_subset(&got) {
            return false;
        }
        let mut differing = expected.symmetric_difference(&got);
        if expected.is_empty() || got.is_empty() {
            !differing.any(|word| may_deny(word))
        } else {
            differing.all(|word| FILLERS.contains(&&**word))
        }
    }

    fn is_punctuation(&self) -> bool {
        let [answer, output] = [self.answer, self.output].map(without_punctuation);
        builtin::accepts(&answer, &output, self.laid_out(Layout::Tokens), self.wording)
    }

    fn without_prompts(&self, guess: PromptGuess) -> Option<Vec<u8>> {
        let rest = prompts::remove_by_wording(self.output, guess, &prompts::ResultLines::new());
        (!self.ignores_prompts && rest != self.output).then_some(rest)
    }

    pub fn near_miss(&self) -> Option<NearMiss> {
        if self.is_letter_case() {
            return Some(NearMiss::LetterCase);
        }
        if let Some(decimals) = self.rounding() {
            return Some(NearMiss::Rounding(decimals));
        }
        if self.passes(self.output, self.laid_out(Layout::Tokens)) {
            let is_line_ends = self.rules.layout == Layout::Exact
                && self.is_forgiven(self.output, self.laid_out(Layout::Trimmed));
            return is_line_ends.then_some(NearMiss::LineEnds);
        }
        let unordered = Comparison { tolerance: None, ..self.laid_out(Layout::Unordered) };
        if self.passes(self.output, unordered) {
            return Some(NearMiss::LineOrder);
        }
        let numbers = self.laid_out(Layout::Numbers);
        if self.is_punctuation() {
            return Some(NearMiss::Punctuation {
                is_forgiven: self.is_forgiven(self.output, numbers),
            });
        }
        let [likely, possible] =
            [PromptGuess::Likely, PromptGuess::Possible].map(|guess| self.without_prompts(guess));
        if likely.as_ref().is_some_and(|rest| self.passes(rest, self.rules)) {
            Some(NearMiss::Prompts)
        } else if self.is_wording(self.output) {
            Some(NearMiss::Wording)
        } else if likely.as_ref().is_some_and(|rest| self.is_wording(rest)) {
            Some(NearMiss::PromptsAndWording)
        } else if possible.is_some_and(|rest| self.passes(&rest, self.rules) && !self.negates()) {
            Some(NearMiss::Prompts)
        } else if self.has_other_words(likely.as_deref().unwrap_or(self.output)) {
            Some(NearMiss::OtherWords)
        } else {
            None
        }
    }

    /// Whether the output is the answer's text in UTF-8, while the answer is in an old code page.
    pub fn is_answer_recoded(&self) -> bool {
        if str::from_utf8(self.answer).is_ok() || str::from_utf8(self.output).is_err() {
            return false;
        }
        // The detector has little to go by in a short answer, and Latin-1 is the commonest.
        let latin = String::from_iter(self.answer.iter().copied().map(char::from));
        [encoding::decode(self.answer), latin.into()]
            .iter()
            .any(|text| builtin::accepts(text.as_bytes(), self.output, self.rules, self.wording))
    }

    fn negates(&self) -> bool {
        let words = self.wording.keys(&encoding::decode(self.output));
        words.iter().any(|word| may_deny(word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first of the `answers` is the case's, whose input is "7 hello".
    fn advice(answers: &str, output: &str) -> String {
        let texts = answers.split('|').map(|answer| Ok::<_, ()>(answer.to_owned()));
        let wording = &Wording::of(texts, false).unwrap();
        let answers: &Vec<_> = &answers.split('|').map(Vec::from).collect();
        let rejected = Rejected {
            input: b"7 hello",
            answer: &answers[0],
            output: output.as_bytes(),
            rules: Comparison::default(),
            ignores_prompts: false,
            answers,
            wording,
        };
        rejected.near_miss().and_then(NearMiss::flags).unwrap_or_default()
    }

    #[test]
    fn a_difference_of_form_names_its_flag() {
        for (answers, output, flags) in [
            ("YES|NO", "Yes", "--ignore-case"),
            ("0.333333", "0.33333333", "--tolerance 1e-6"),
            ("0.3333", "0.33", "--tolerance 1e-2"),
            ("10", "Enter 2 numbers: 10\nPress Enter to exit", "--ignore-prompts"),
            ("Hi Al", "Name? Hi Al", "--ignore-prompts"),
            ("10", "The sum is 10.", "--checker numbers"),
            ("The sum is 10|The sum is 3", "Sum: 10", "--checker numbers"),
            ("10", "10.", "--checker numbers"),
            ("Sum: 10|Sum: 3", "Sum 10.", "--checker numbers"),
            ("Not found|Found", "Not found.", "--checker numbers"),
            ("10", "Enter 2 numbers: The sum is 10.", "--ignore-prompts --checker numbers"),
        ] {
            assert_eq!(advice(answers, output), flags, "{output}");
        }
    }

    #[test]
    fn a_difference_that_may_be_of_meaning_names_none() {
        for (answers, output) in [
            ("1000000000", "1000000001"),
            ("0.50", "0.51"),
            ("0.3333|0.3351", "0.33"),
            ("1000 0.3333", "1000 0.33"),
            ("YES 3", "NO 3"),
            ("10", "Enter 2 numbers: 11"),
            ("9 is not prime", "9 is prime"),
            ("9 is not prime|15 is not prime", "9 is prime"),
            ("7 is prime", "7 isn't prime"),
            ("7 is odd|9 is odd", "7 is even"),
            ("7 is odd|8 is even", "7"),
            ("7 is odd", "7"),
            ("7 is odd|9 is odd", "7 is hardly odd"),
            ("7 on pariton|9 on pariton", "7 ei on pariton"),
            ("7 is almost prime|9 is almost prime", "7 is prime"),
            ("5|6", "less than 5"),
            ("5|6", "5i"),
            ("0011|0100", "11"),
            ("3 < 5|5 > 3", "3 > 5"),
            ("9", "Not prime: 9"),
            ("7 is prime|5 is prime", "7 is prime? No"),
            ("min 1 max 9|min 2 max 3", "the max 1 the min 9"),
            ("Hi|Hi.", "Hi."),
            ("1.5", "1. 5"),
            ("HELLO", "hello"),
            ("A|a", "a"),
            ("1\n2\n", "2\n1\n"),
        ] {
            assert_eq!(advice(answers, output), "", "{answers}: {output}");
        }
    }
}
