//! The `numbers` checker: the numbers of the output, in order, whatever words stand around them.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};

use judge_base::text;
use judge_model::{Tolerance, Verdict};

use super::difference::Difference;
use super::numbers::{are_close, are_equal};

/// Gives the numbers in a stream. It holds one word at a time.
struct NumberScanner<R> {
    stream: BufReader<R>,
    word: Vec<u8>,
    /// The numbers of `word` that are yet to be given, the first at the front.
    found: VecDeque<std::ops::Range<usize>>,
    line: u64,
}

/// Where the number that starts at `at` ends, if one does.
fn number_end(word: &[u8], at: usize) -> Option<usize> {
    let digits = |from: usize| {
        from + word.iter().skip(from).take_while(|byte| byte.is_ascii_digit()).count()
    };
    // In "1-9" and "No.5", the sign and the point belong to the words.
    let stands_alone =
        at == 0 || !(word[at - 1].is_ascii_alphanumeric() || b".-".contains(&word[at - 1]));
    let start = at + usize::from(stands_alone && word[at] == b'-');
    let mut end = digits(start);
    if word.get(end) == Some(&b'.') && digits(end + 1) > end + 1 && (stands_alone || end > start) {
        end = digits(end + 1);
    }
    if end > start && matches!(word.get(end), Some(b'e' | b'E')) {
        let power = end + 1 + usize::from(matches!(word.get(end + 1), Some(b'+' | b'-')));
        end = if digits(power) > power { digits(power) } else { end };
    }
    (end > start).then_some(end)
}

impl<R: Read> NumberScanner<R> {
    fn new(stream: R) -> Self {
        Self { stream: BufReader::new(stream), word: Vec::new(), found: VecDeque::new(), line: 1 }
    }

    fn next(&mut self) -> io::Result<Option<&[u8]>> {
        while self.found.is_empty() {
            self.line += u64::from(self.word.last() == Some(&b'\n'));
            self.word.clear();
            while self.word.last().is_none_or(|last| !b" \n,".contains(last)) {
                let Some(&byte) = self.stream.fill_buf()?.first() else { break };
                self.word.push(byte);
                self.stream.consume(1);
            }
            if self.word.is_empty() {
                return Ok(None);
            }
            let mut at = 0;
            while at < self.word.len() {
                match number_end(&self.word, at) {
                    Some(end) => {
                        self.found.push_back(at..end);
                        at = end;
                    }
                    None => at += 1,
                }
            }
        }
        Ok(self.found.pop_front().map(|place| &self.word[place]))
    }
}

pub fn has_number(stream: impl Read) -> io::Result<bool> {
    Ok(NumberScanner::new(stream).next()?.is_some())
}

/// The excerpts of the difference are left for the caller to fill.
pub fn compare_numbers(
    answer: impl Read,
    output: impl Read,
    tolerance: Option<Tolerance>,
) -> io::Result<Option<Difference>> {
    let (mut answer, mut output) = (NumberScanner::new(answer), NumberScanner::new(output));
    let shown = |number: Option<&[u8]>| {
        number.map_or("no more numbers".into(), |number| text::clip(&text::inline(number), 40))
    };
    for count in 1u64.. {
        let message = match (answer.next()?, output.next()?) {
            (None, None) => break,
            (Some(a), Some(b))
                if are_equal(a, b) || tolerance.is_some_and(|error| are_close(a, b, error)) =>
            {
                continue;
            }
            (expected, got) => {
                format!("number {count}: expected {}, got {}", shown(expected), shown(got))
            }
        };
        let (expected, output) = Default::default();
        let line = Some(answer.line);
        return Ok(Some(Difference { verdict: Verdict::Wa, message, expected, output, line }));
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(answer: &str, output: &str) -> bool {
        compare_numbers(answer.as_bytes(), output.as_bytes(), None).unwrap().is_none()
    }

    #[test]
    fn words_and_punctuation_are_ignored() {
        assert!(accepts("10", "The sum is 10."));
        assert!(accepts("-3 0.5 1 9 5 2000 7", "x=-3, y=.50; range 1-9, No.5 (2e3) 7eggs"));
        assert!(accepts("0 7 12", "-0.00 007 ...12"));
    }

    #[test]
    fn every_number_counts() {
        for output in ["9 10 11", "10 10", "-10", "10.5", "1 0", "", "ten"] {
            assert!(!accepts("10", output), "{output}");
        }
        assert!(!accepts("100000000000000000000001", "100000000000000000000000"));
    }
}
