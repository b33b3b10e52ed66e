//! Compares two streams token by token.
//!
//! Equal bytes are equal under every rule, so they are skipped in bulk, and the
//! rules are consulted only where the streams part.

use std::cmp::Ordering;
use std::io::{self, Read, Seek};

use judge_model::{Comparison, Layout, Verdict};

use super::cursor::{StreamCursor, WINDOW};
use super::difference::{Difference, around};
use super::space::is_space;
use super::{excerpt, numbers, position};

/// A difference whose line and token are yet to be worked out.
struct UnplacedDifference {
    /// Where the difference is in the answer.
    offset: u64,
    inside_token: bool,
    /// How many lines further on the output has its extra token.
    lines_on: u64,
    difference: Difference,
}

struct StreamPair<A, O> {
    answer: StreamCursor<A>,
    output: StreamCursor<O>,
    rules: Comparison,
    /// The first difference in spacing, which counts only if all the tokens agree.
    spacing: Option<UnplacedDifference>,
}

/// `answer_length` only sizes the buffers.
pub fn compare(
    mut answer: impl Read + Seek,
    answer_length: u64,
    output: impl Read,
    rules: Comparison,
) -> io::Result<Option<Difference>> {
    let mut pair = StreamPair {
        answer: StreamCursor::new(&mut answer, answer_length),
        output: StreamCursor::new(output, answer_length),
        rules,
        spacing: None,
    };
    // Binary data has no words, and a byte that looks like a space is a value as any other is.
    pair.answer.fill(WINDOW)?;
    let is_binary = pair.answer.ahead().iter().take(WINDOW).any(|&byte| byte == 0);
    if is_binary && rules == Comparison::default() {
        pair.rules.layout = Layout::Exact;
    }
    let Some(UnplacedDifference { offset, inside_token, lines_on, mut difference }) =
        pair.first_difference()?
    else {
        return Ok(None);
    };
    let (line, tokens) = position::locate(&mut answer, offset)?;
    let token = if lines_on == 0 { tokens + u64::from(!inside_token) } else { 1 };
    difference.message = format!("line {}, token {token}: {}", line + lines_on, difference.message);
    Ok(Some(Difference { line: Some(line), ..difference }))
}

fn accepts_line(answer: &[u8], output: &[u8], rules: Comparison) -> bool {
    matches!(compare(io::Cursor::new(answer), answer.len() as u64, output, rules), Ok(None))
}

/// Names a character that may pass for the expected one, such as a Cyrillic `с` or a typeset minus.
fn lookalike(expected: &str, got: &str) -> String {
    let mut differing = expected.chars().zip(got.chars()).filter(|(a, b)| a != b);
    let is_same_length = expected.chars().count() == got.chars().count();
    match differing.next() {
        Some((a, b)) if is_same_length && a.is_ascii() && !b.is_ascii() && b != '…' => {
            format!(", whose {b} is U+{:04X}", b as u32)
        }
        _ => String::new(),
    }
}

fn eight_bytes(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(bytes[at..at + 8].try_into().unwrap_or_default())
}

/// How far into each slice the two surely agree. If `any_spacing`, any two stretches of
/// spacing agree.
fn agreement(a: &[u8], b: &[u8], any_spacing: bool) -> (usize, usize) {
    const BLOCK: usize = 512;
    let mut i = 0;
    while i + BLOCK <= a.len().min(b.len())
        && eight_bytes(a, i) == eight_bytes(b, i)
        && a[i..i + BLOCK] == b[i..i + BLOCK]
    {
        i += BLOCK;
    }
    let (mut j, mut unbroken) = (i, 0);
    while i + 8 <= a.len() && j + 8 <= b.len() {
        let differing = eight_bytes(a, i) ^ eight_bytes(b, j);
        if differing == 0 {
            (i, j, unbroken) = (i + 8, j + 8, unbroken + 8);
            // The caller comes straight back, and the loop over whole blocks above is faster.
            if unbroken > BLOCK {
                return (i, j);
            }
            continue;
        }
        let same = differing.trailing_zeros() as usize / 8;
        (i, j, unbroken) = (i + same, j + same, 0);
        let (x, y) = (is_space(a[i]), is_space(b[j]));
        if any_spacing && x && y {
            (i, j) = (i + 1, j + 1);
        } else if any_spacing && (x || y) && i > 0 && is_space(a[i - 1]) {
            (i, j) = (i + usize::from(x), j + usize::from(y));
        } else {
            return (i, j);
        }
    }
    let same = a[i..].iter().zip(&b[j..]).take_while(|(x, y)| x == y).count();
    (i + same, j + same)
}

impl<A: Read, O: Read> StreamPair<A, O> {
    fn first_difference(&mut self) -> io::Result<Option<UnplacedDifference>> {
        loop {
            let spacing_matters = self.rules.layout != Layout::Tokens && self.spacing.is_none();
            let (in_answer, in_output) =
                agreement(self.answer.ahead(), self.output.ahead(), !spacing_matters);
            self.answer.advance(in_answer);
            self.output.advance(in_output);

            let (x, y) = (self.answer.peek()?, self.output.peek()?);
            let in_token = self.answer.behind().last().is_some_and(|&byte| !is_space(byte));
            let both_end = x.is_none_or(is_space) && y.is_none_or(is_space);
            if x.is_none() && y.is_none() {
                return Ok(self.spacing.take());
            } else if x == y {
                continue;
            } else if both_end || (!in_token && [x, y].into_iter().flatten().any(is_space)) {
                self.skip_spacing(spacing_matters)?;
                if self.answer.peek()?.is_none() != self.output.peek()?.is_none() {
                    return self.length_difference().map(Some);
                }
            } else if !in_token && (x.is_none() || y.is_none()) {
                return self.length_difference().map(Some);
            } else if !self.skip_allowed_difference(x, y)? {
                return self.token_difference().map(Some);
            }
        }
    }

    /// Steps over spacing under `trimmed`, where all of it counts but what ends a line or the text.
    fn skip_trimmed_spacing(&mut self) -> io::Result<()> {
        let (expected, got) =
            (self.answer.skip_to_indented_token()?, self.output.skip_to_indented_token()?);
        if expected == got || self.answer.peek()?.is_none() {
            return Ok(());
        }
        let fault = match expected.0.cmp(&got.0) {
            Ordering::Greater => "a line break is missing",
            Ordering::Less => "there is an extra line break",
            Ordering::Equal => "the spacing differs",
        };
        let message = format!("{fault} before {}", around(self.answer.token()?.0, 0, 32));
        self.spacing = Some(self.found(self.answer.offset(), Verdict::Pe, message)?);
        Ok(())
    }

    fn skip_spacing(&mut self, matters: bool) -> io::Result<()> {
        if matters && self.rules.layout == Layout::Trimmed {
            return self.skip_trimmed_spacing();
        }
        if matters && !self.rules.layout.is_by_lines() {
            let show = |(run, _): (&[u8], usize)| {
                format!("{:?}", String::from_utf8_lossy(&run[..run.len().min(16)]))
            };
            let (expected, got) = (show(self.answer.spacing()?), show(self.output.spacing()?));
            let message = format!("the spacing differs: expected {expected}, got {got}");
            self.spacing =
                Some(self.found(self.answer.offset(), self.spacing_verdict(), message)?);
        }
        // Where blank lines do not count, a line that has ended already needs no further break.
        let most = match self.rules.layout {
            Layout::NonBlankLines => u64::from(!self.answer.is_at_line_start()),
            _ => u64::MAX,
        };
        let lines = (self.answer.skip_space()?.min(most), self.output.skip_space()?.min(most));
        if matters
            && self.rules.layout.is_by_lines()
            && lines.0 != lines.1
            && self.answer.peek()?.is_some()
        {
            let fault = if lines.0 > lines.1 {
                "a line break is missing"
            } else {
                "there is an extra line break"
            };
            let message = format!("{fault} before {}", around(self.answer.token()?.0, 0, 32));
            self.spacing = Some(self.found(self.answer.offset(), Verdict::Pe, message)?);
        }
        Ok(())
    }

    fn spacing_verdict(&self) -> Verdict {
        if self.rules.layout == Layout::Spacing { Verdict::Wa } else { Verdict::Pe }
    }

    /// Steps over a difference inside a token, if the rules allow it.
    fn skip_allowed_difference(&mut self, x: Option<u8>, y: Option<u8>) -> io::Result<bool> {
        let mut steps = None;
        if self.rules.ignore_case && x.zip(y).is_some_and(|(x, y)| x.eq_ignore_ascii_case(&y)) {
            steps = Some((1, 1));
        } else if let Some(tolerance) = self.rules.tolerance {
            let ((expected, behind), (got, _)) = (self.answer.token()?, self.output.token()?);
            if expected.len().max(got.len()) < WINDOW
                && numbers::are_close(expected, got, tolerance)
            {
                steps = Some((expected.len() - behind, got.len() - behind));
            }
        }
        let Some((in_answer, in_output)) = steps else { return Ok(false) };
        self.answer.advance(in_answer);
        self.output.advance(in_output);
        Ok(true)
    }

    fn token_difference(&mut self) -> io::Result<UnplacedDifference> {
        let ((expected, behind), (got, _)) = (self.answer.token()?, self.output.token()?);
        let (expected, got) = (around(expected, behind, 32), around(got, behind, 32));
        let message = format!("expected {expected}, got {got}{}", lookalike(&expected, &got));
        Ok(UnplacedDifference {
            inside_token: behind > 0,
            ..self.found(self.answer.offset(), Verdict::Wa, message)?
        })
    }

    /// One stream has ended, and the other is at the start of a token.
    fn length_difference(&mut self) -> io::Result<UnplacedDifference> {
        if self.answer.peek()?.is_some() {
            let fault =
                if self.output.offset() == 0 { "the output is empty" } else { "the output ended" };
            let message =
                format!("expected {}, but {fault}", around(self.answer.token()?.0, 0, 32));
            return self.found(self.answer.offset(), Verdict::Wa, message);
        }
        let message = format!(
            "expected the end of the output, got {}",
            around(self.output.token()?.0, 0, 32)
        );
        let lines_on =
            self.output.spacing()?.0.iter().filter(|&&byte| byte == b'\n').count() as u64;
        let after_last_token = self.answer.offset() - self.answer.spacing()?.1 as u64;
        Ok(UnplacedDifference { lines_on, ..self.found(after_last_token, Verdict::Wa, message)? })
    }

    fn found(
        &mut self,
        offset: u64,
        verdict: Verdict,
        message: String,
    ) -> io::Result<UnplacedDifference> {
        let (expected, output) = excerpt::show_both(
            self.answer.excerpt()?,
            self.output.excerpt()?,
            self.rules,
            accepts_line,
        );
        Ok(UnplacedDifference {
            offset,
            inside_token: false,
            lines_on: 0,
            difference: Difference { verdict, message, expected, output, line: None },
        })
    }
}
