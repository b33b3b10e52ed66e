//! Finds the setting under which a wrong output would have passed. It never changes a verdict.

use std::io::{self, Read};

use judge_model::{Comparison, Layout, NearMiss, Tolerance};

use super::builtin;
use super::prompts::{self, PromptGuess};

/// Larger outputs and answers are not looked at again.
const MAX_BYTES: u64 = 256 << 10;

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
    fn into_whole(mut self) -> io::Result<Option<Vec<u8>>> {
        let room = (MAX_BYTES + 1).saturating_sub(self.kept.len() as u64);
        self.stream.take(room).read_to_end(&mut self.kept)?;
        Ok(Some(self.kept).filter(|kept| kept.len() as u64 <= MAX_BYTES))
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

/// Whether two different tokens could be one number, printed with more or fewer decimals.
fn differ_by_rounding(expected: &str, got: &str) -> bool {
    let (Ok(a), Ok(b)) = (expected.parse::<f64>(), got.parse::<f64>()) else { return false };
    let decimals = |text: &str| text.split_once('.').map_or(0, |(_, rest)| rest.len() as i32);
    let (few, many) =
        (decimals(expected).min(decimals(got)), decimals(expected).max(decimals(got)));
    let is_noise = many > 0 && (a - b).abs() <= 1e-6 * a.abs().clamp(1.0, 1e3);
    is_noise || (few > 0 && (a - b).abs() <= 1.001 * 0.1f64.powi(few))
}

fn word_count(text: &[u8]) -> usize {
    tokens(text).filter(|token| token.contains(char::is_alphabetic)).count()
}

/// `ignores_prompts` says that the output's prompts are gone already.
pub fn look_for(
    answer: impl Read,
    output: RememberingReader<impl Read>,
    rules: Comparison,
    ignores_prompts: bool,
) -> io::Result<Option<NearMiss>> {
    let Some(answer) = RememberingReader::new(answer).into_whole()? else { return Ok(None) };
    Ok(output.into_whole()?.and_then(|output| find(&answer, &output, rules, ignores_prompts)))
}

fn find(
    answer: &[u8],
    output: &[u8],
    rules: Comparison,
    ignores_prompts: bool,
) -> Option<NearMiss> {
    let passes = |output: &[u8], rules| builtin::accepts(answer, output, rules);
    let laid_out = |layout| Comparison { layout, ..rules };
    if passes(output, Comparison { ignore_case: true, ..rules }) {
        return Some(NearMiss::LetterCase);
    }
    let mut pairs = tokens(answer).zip(tokens(output));
    if !matches!(rules.layout, Layout::Exact | Layout::Unordered)
        && pairs.all(|(a, b)| a == b || differ_by_rounding(a, b))
        && let Some(decimals) = (1..=6).rev().find(|&decimals| {
            let error = 0.1f64.powi(decimals);
            let tolerance = Some(Tolerance { absolute: error, relative: error });
            passes(output, Comparison { tolerance, ..rules })
        })
    {
        return Some(NearMiss::Rounding(decimals as u8));
    }
    // Under a checker that minds the spacing, it may be that which differs.
    let is_spacing = passes(output, laid_out(Layout::Tokens));
    if !is_spacing && passes(output, Comparison { tolerance: None, ..laid_out(Layout::Unordered) })
    {
        return Some(NearMiss::LineOrder);
    }
    let unprompted = |guess, rules| {
        let rest = prompts::remove_by_wording(output, guess);
        !ignores_prompts && rest != output && passes(&rest, rules)
    };
    // In an answer such as "YES 3", the one word is part of the result.
    let is_wording = !is_spacing && word_count(output) > 0 && word_count(answer) != 1;
    if unprompted(PromptGuess::Likely, rules) {
        Some(NearMiss::Prompts)
    } else if is_wording && passes(output, laid_out(Layout::Numbers)) {
        Some(NearMiss::Wording)
    } else if is_wording && unprompted(PromptGuess::Likely, laid_out(Layout::Numbers)) {
        Some(NearMiss::PromptsAndWording)
    } else if unprompted(PromptGuess::Possible, rules) {
        Some(NearMiss::Prompts)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_difference_of_one_kind_names_its_flag() {
        for (answer, output, flags) in [
            ("YES\n", "Yes\n", "--ignore-case"),
            ("0.333333\n", "0.33333333\n", "--tolerance 1e-6"),
            ("0.3333\n", "0.33\n", "--tolerance 1e-2"),
            ("a\nb\n", "b\na\n", "--checker unordered"),
            ("10\n", "Enter 2 numbers: 10\nPress Enter to exit", "--ignore-prompts"),
            ("Hi Al\n", "Name? Hi Al\n", "--ignore-prompts"),
            ("10\n", "The sum is 10.\n", "--checker numbers"),
            ("10\n", "Enter 2 numbers: The sum is 10.\n", "--ignore-prompts --checker numbers"),
            ("1000000000\n", "1000000001\n", ""),
            ("0.50\n", "0.58\n", ""),
            ("YES 3\n", "NO 3\n", ""),
            ("10\n", "Enter 2 numbers: 11\n", ""),
        ] {
            let found = find(answer.as_bytes(), output.as_bytes(), Comparison::default(), false);
            assert_eq!(found.map(NearMiss::flags).unwrap_or_default(), flags, "{output}");
        }
    }
}
