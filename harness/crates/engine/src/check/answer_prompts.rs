//! Takes the prompts out of answers that were captured from a program which asks for its input.
//!
//! An answer has no marks of where its program read. What is known instead is that a prompt is the
//! same in every answer, so taking it out can make no two results alike.

use std::collections::BTreeSet;

use serde::Serialize;

use super::prompts::{ResultLines, first_word, line_form, starts_by_asking, without_closing};

#[derive(Clone, Copy, PartialEq)]
pub enum AnswerReading {
    /// As `Usual`, and without the typed input if the answer was copied from a terminal.
    Transcript,
    Usual,
    /// Also without a last "Sum:", which could be a prompt or a label, and without the sentences
    /// that every answer starts with, which could be prompts or a heading.
    Unlabelled,
    AsSaved,
}

impl AnswerReading {
    /// The first is the one that a failure shows.
    pub const ALL: [Self; 4] = [Self::Transcript, Self::Usual, Self::Unlabelled, Self::AsSaved];
}

/// The prompts of one problem's answers, as [`key`] spells them.
#[derive(Debug, Default, Serialize)]
pub struct AnswerPrompts {
    sure: BTreeSet<Vec<u8>>,
    label: Option<Vec<u8>>,
    opening: BTreeSet<Vec<u8>>,
    pub result_lines: ResultLines,
}

/// The start of a text up to its first `:`, `?` or `>`, or else to the end of its line.
fn first_piece(text: &[u8]) -> &[u8] {
    let end = text.iter().position(|byte| b":?>\n".contains(byte));
    &text[..end.map_or(text.len(), |at| at + 1)]
}

/// A piece without its spacing and its digits, so that "Score 1:" and "Score 2:" are one prompt.
fn key(piece: &[u8]) -> Vec<u8> {
    piece.trim_ascii().iter().copied().filter(|byte| !byte.is_ascii_digit()).collect()
}

fn is_request(piece: &[u8]) -> bool {
    starts_by_asking(piece) || (piece.ends_with(b"?") && starts_with_word(piece))
}

/// Whether a piece is a prompt even if other answers lack it. "Please pay:" is none.
fn asks_for_input(piece: &[u8]) -> bool {
    let form = line_form(piece);
    first_word(piece) == "enter"
        || form.strip_prefix("please ").is_some_and(|rest| starts_by_asking(rest.as_bytes()))
}

fn starts_with_word(piece: &[u8]) -> bool {
    piece.trim_ascii_start().first().is_some_and(|byte| byte.is_ascii_alphabetic() || *byte > 127)
}

fn is_open(piece: &[u8]) -> bool {
    piece.last().is_some_and(|byte| b":?>".contains(byte))
}

/// The pieces that every answer starts with, other than blank lines.
fn common_pieces(answers: &[Vec<u8>]) -> Vec<&[u8]> {
    let (mut pieces, mut at) = (Vec::new(), 0);
    while let Some(piece @ [_, ..]) = answers.first().map(|first| first_piece(&first[at..])) {
        if !answers.iter().all(|answer| answer[at..].starts_with(piece)) {
            break;
        }
        at += piece.len();
        if !piece.trim_ascii().is_empty() {
            pieces.push(piece);
        }
    }
    pieces
}

/// The requests that some line of the answer starts with.
fn requests(answer: &[u8]) -> BTreeSet<Vec<u8>> {
    let starts = answer.split_inclusive(|&byte| byte == b'\n').map(first_piece);
    starts.filter(|piece| is_request(piece)).map(key).collect()
}

/// The answer without each "Enter n: 5" whose 5 is the next line of the input, if it has them all.
fn without_typed_lines(answer: &[u8], input: &[u8]) -> Option<Vec<u8>> {
    let mut typed = input.trim_ascii_end().split(|&byte| byte == b'\n').peekable();
    let (mut kept, mut has_asked) = (Vec::new(), false);
    for line in answer.split_inclusive(|&byte| byte == b'\n') {
        let prompt =
            typed.peek().and_then(|next| line.trim_ascii().strip_suffix(next.trim_ascii()));
        match prompt.map(<[u8]>::trim_ascii) {
            Some(prompt) if is_open(prompt) && (has_asked || is_request(prompt)) => {
                has_asked = true;
                typed.next();
            }
            _ => kept.extend(line),
        }
    }
    typed.peek().is_none().then_some(kept)
}

impl AnswerPrompts {
    /// `answers` may be only the starts of the files.
    pub fn of(answers: &[Vec<u8>]) -> Self {
        let mut prompts = Self::default();
        if let Some(shared) = answers.iter().map(|answer| requests(answer)).reduce(|a, b| &a & &b) {
            prompts.sure = shared;
        }
        // With only one answer, being in all of them says nothing, so there must be a request.
        let have_differed = answers.iter().any(|answer| *answer != answers[0]);
        let pieces = common_pieces(answers);
        let first_request = pieces.iter().position(|piece| is_request(piece));
        let greeting = &pieces[..first_request.unwrap_or(0)];
        let mut rest = &pieces[greeting.len()..];
        if have_differed && !greeting.iter().any(|piece| is_open(piece)) {
            prompts.sure.extend(greeting.iter().map(|piece| key(piece)));
        } else if !greeting.is_empty() {
            rest = &pieces;
        }
        let mut has_asked = false;
        for piece in rest {
            has_asked |= is_request(piece);
            let may_be_prompt = is_open(piece) && (starts_with_word(piece) || key(piece) == b">");
            if !(is_request(piece) || (may_be_prompt && (has_asked || have_differed))) {
                break;
            }
            prompts.sure.extend(prompts.label.take());
            if is_request(piece) || (has_asked && piece.ends_with(b">")) {
                prompts.sure.insert(key(piece));
            } else {
                prompts.label = Some(key(piece));
            }
        }
        if have_differed {
            let is_sentence = |piece: &&&[u8]| {
                piece.ends_with(b"\n")
                    && line_form(piece).contains(' ')
                    && !piece.iter().any(u8::is_ascii_digit)
            };
            prompts.opening =
                pieces.iter().take_while(is_sentence).map(|piece| key(piece)).collect();
        }
        for answer in answers {
            let rest = prompts.remove(answer, b"", AnswerReading::Usual);
            let lines = rest.split(|&byte| byte == b'\n');
            let lines = lines.filter(|line| !prompts.opening.contains(&key(line)));
            prompts.result_lines.extend(lines.map(line_form).filter(|form| !form.is_empty()));
        }
        prompts
    }

    fn is_prompt(&self, piece: &[u8], reading: AnswerReading) -> bool {
        let key = key(piece);
        self.sure.contains(&key)
            || (reading == AnswerReading::Unlabelled
                && (self.opening.contains(&key) || self.label == Some(key)))
            || (is_open(piece) && asks_for_input(piece))
    }

    /// An answer that would be left empty is given as it is.
    pub fn remove(&self, answer: &[u8], input: &[u8], reading: AnswerReading) -> Vec<u8> {
        if reading == AnswerReading::AsSaved {
            return answer.into();
        }
        let mut untyped = None;
        if reading == AnswerReading::Transcript {
            untyped = without_typed_lines(answer, input);
        }
        let mut kept = Vec::new();
        for mut line in untyped.as_deref().unwrap_or(answer).split_inclusive(|&byte| byte == b'\n')
        {
            while let piece @ [_, ..] = first_piece(line)
                && self.is_prompt(piece, reading)
            {
                if kept.trim_ascii().is_empty() {
                    kept.clear();
                }
                // A line break straight after a prompt is its own. After a space, it is the result's.
                line = &line[piece.len()..];
                line = line.strip_prefix(b"\n").or(line.strip_prefix(b" ")).unwrap_or(line);
            }
            kept.extend(line);
        }
        kept.truncate(without_closing(&kept).len());
        if kept.trim_ascii().is_empty() { answer.into() } else { kept }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_asks_or_is_in_every_answer_is_taken_out() {
        // Each row has a problem's answers, and the distinct readings of the first, whose input is 5.
        for (answers, expected) in [
            ("Enter n: 2\nEnter n: 4\n", "2\n4\n"),
            ("Enter the limit\nas a number > Thanks. Now more >high\n", "high\n"),
            ("Name: Age: Hi Al\n|Name: Age: Hi Bo\n", "Age: Hi Al\n|Hi Al\n"),
            ("Adder 2\nGive a number\nSum: 3\n|Adder 2\nGive a number\nSum: 4\n", "Sum: 3\n|3\n"),
            ("\nEnter an integer > \n4\n3\n", "\n4\n3\n"),
            ("How many? 2\nAgain? 3\nPress Enter", "2\n3\n"),
            ("Enter n: 5\nSquare 25\n", "Square 25\n|5\nSquare 25\n"),
            ("Min: 1\nMax: 5\n|Min: 1\nMax: 6\n", "Min: 1\nMax: 5\n|1\nMax: 5\n"),
            ("Een getal\nNog een\n3\n|Een getal\nNog een\n4\n", "Een getal\nNog een\n3\n|3\n"),
            ("YES\n3\n|YES\n4\n", "YES\n3\n"),
            ("Error: 5\n", "Error: 5\n"),
            ("Prime: 7\n|Composite: 9\n", "Prime: 7\n"),
            ("Please pay: 5\n|Please take: 7\n", "Please pay: 5\n"),
            ("Please type n: 2\n|4\n", "2\n"),
            ("Type A\n|Type B\n", "Type A\n"),
            ("Enter a name:\n", "Enter a name:\n"),
        ] {
            let answers: Vec<_> = answers.split('|').map(Vec::from).collect();
            let prompts = AnswerPrompts::of(&answers);
            let read = |reading| prompts.remove(&answers[0], b"5\n", reading);
            let mut readings: Vec<_> = AnswerReading::ALL[..3].iter().copied().map(read).collect();
            readings.dedup();
            assert_eq!(String::from_utf8(readings.join(&b'|')).unwrap(), expected);
        }
    }
}
