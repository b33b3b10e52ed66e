//! A position in a stream, with a little of what lies behind it.

use std::io::{self, Read};

use super::excerpt::Excerpt;
use super::space::is_space;

/// How far a cursor can see each way, and so the longest token that is read as a number.
pub const WINDOW: usize = 4096;
const CONTEXT_LINES: usize = 2;

pub struct StreamCursor<R> {
    reader: R,
    buffer: Vec<u8>,
    at: usize,
    end: usize,
    /// The stream offset of the buffer's start.
    base: u64,
    exhausted: bool,
}

impl<R: Read> StreamCursor<R> {
    pub fn new(reader: R, likely_length: u64) -> Self {
        let capacity = 3 * WINDOW + likely_length.min(1 << 18) as usize;
        Self { reader, buffer: vec![0; capacity], at: 0, end: 0, base: 0, exhausted: false }
    }

    /// Reads until at least `wanted` bytes are ahead, unless the stream ends first.
    #[inline]
    pub fn fill(&mut self, wanted: usize) -> io::Result<()> {
        while self.end - self.at < wanted && !self.exhausted {
            self.read_more()?;
        }
        Ok(())
    }

    #[cold]
    fn read_more(&mut self) -> io::Result<()> {
        let dropped = self.at.saturating_sub(WINDOW);
        self.buffer.copy_within(dropped..self.end, 0);
        (self.at, self.end, self.base) =
            (self.at - dropped, self.end - dropped, self.base + dropped as u64);
        let length = self.reader.read(&mut self.buffer[self.end..])?;
        self.end += length;
        self.exhausted = length == 0;
        Ok(())
    }

    pub fn ahead(&self) -> &[u8] {
        &self.buffer[self.at..self.end]
    }

    pub fn behind(&self) -> &[u8] {
        &self.buffer[self.at.saturating_sub(WINDOW)..self.at]
    }

    /// Whether only spacing lies between the start of the line and the position.
    pub fn is_at_line_start(&self) -> bool {
        let mut line = self.behind().iter().rev().take_while(|&&byte| byte != b'\n');
        line.all(|&byte| is_space(byte))
    }

    pub fn advance(&mut self, length: usize) {
        self.at += length;
    }

    pub fn offset(&self) -> u64 {
        self.base + self.at as u64
    }

    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        self.fill(1)?;
        Ok(self.ahead().first().copied())
    }

    /// Moves to the next token, and counts the line feeds on the way.
    pub fn skip_space(&mut self) -> io::Result<u64> {
        let mut lines = 0;
        while let Some(byte) = self.peek()?.filter(|&byte| is_space(byte)) {
            lines += u64::from(byte == b'\n');
            self.at += 1;
        }
        Ok(lines)
    }

    /// Like [`Self::skip_space`], and also gives the spacing that follows the last line feed.
    pub fn skip_to_indented_token(&mut self) -> io::Result<(u64, Vec<u8>)> {
        let (mut lines, mut indentation) = (0, Vec::new());
        while let Some(byte) = self.peek()?.filter(|&byte| is_space(byte)) {
            indentation.push(byte);
            if byte == b'\n' {
                lines += 1;
                indentation.clear();
            }
            self.at += 1;
        }
        Ok((lines, indentation))
    }

    /// The token that the position is in, and how much of it is behind.
    pub fn token(&mut self) -> io::Result<(&[u8], usize)> {
        self.span(false)
    }

    /// The spacing that the position is in, and how much of it is behind.
    pub fn spacing(&mut self) -> io::Result<(&[u8], usize)> {
        self.span(true)
    }

    fn span(&mut self, of_space: bool) -> io::Result<(&[u8], usize)> {
        self.fill(WINDOW)?;
        let belongs = |byte: &&u8| is_space(**byte) == of_space;
        let back = self.behind().iter().rev().take_while(belongs).count();
        let on = self.ahead().iter().take(WINDOW).take_while(belongs).count();
        Ok((&self.buffer[self.at - back..self.at + on], back))
    }

    /// The lines around the position.
    pub fn excerpt(&mut self) -> io::Result<Excerpt> {
        self.fill(WINDOW)?;
        let mut before: Vec<_> =
            self.behind().rsplit(|&byte| byte == b'\n').take(CONTEXT_LINES + 2).collect();
        let start = before.remove(0);
        if self.offset() > WINDOW as u64 {
            // The earliest line in the window may have lost its start.
            before.pop();
        }
        let ahead = &self.ahead()[..self.ahead().len().min(WINDOW)];
        let mut after = ahead.strip_suffix(b"\n").unwrap_or(ahead).split(|&byte| byte == b'\n');
        let rest = after.next().unwrap_or_default();

        let has_line = !start.is_empty() || !ahead.is_empty();
        Ok(Excerpt {
            before: before.into_iter().take(CONTEXT_LINES).map(Vec::from).collect(),
            line: if has_line { Some(([start, rest].concat(), start.len())) } else { None },
            after: after.take(CONTEXT_LINES).map(Vec::from).collect(),
        })
    }
}
