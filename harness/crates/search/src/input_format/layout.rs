//! Which lines and tokens an input has, and the reader that follows such a layout.

use super::parsed::{InputCell, ItemList, ParsedInput};

/// Columns and repeats are numbered together, in the order in which the layout names them.
pub type ColumnId = usize;
pub type RepeatId = usize;
/// The tokens of each line of an input.
pub type SplitLines<'a> = Vec<Vec<&'a [u8]>>;

#[derive(Clone, Debug, PartialEq)]
pub enum LayoutPart {
    Token(ColumnId),
    LineEnd,
    /// The tokens of a list, or the lines of several records.
    Repeat {
        id: RepeatId,
        length: RepeatLength,
        body: Vec<LayoutPart>,
    },
    /// A line whose first token says what the rest of it holds.
    Tagged {
        tag: ColumnId,
        variants: Vec<(Vec<u8>, Vec<LayoutPart>)>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RepeatLength {
    Counted(CountRule),
    Fixed(usize),
    /// It goes on until this many tokens of the line are left, such as a closing 0.
    RestOfLine {
        leaving: usize,
    },
    /// It goes on until this many lines are left.
    RestOfInput {
        leaving: usize,
    },
}

/// A length that follows from an earlier number: `scale` times that number, plus `offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CountRule {
    pub column: ColumnId,
    pub scale: i128,
    pub offset: i128,
}

impl CountRule {
    /// The lengths that inputs use, the likeliest first: n, n − 1, n + 1 and 2n.
    pub fn all_for(columns: &[ColumnId]) -> Vec<Self> {
        let rules =
            |(scale, offset)| columns.iter().map(move |&column| Self { column, scale, offset });
        [(1, 0), (1, -1), (1, 1), (2, 0)].into_iter().flat_map(rules).collect()
    }

    pub fn length(self, count: i128) -> Option<usize> {
        usize::try_from(count * self.scale + self.offset).ok()
    }

    pub fn is_plain(self) -> bool {
        (self.scale, self.offset) == (1, 0)
    }
}

/// Reads an integer only as a program would print it, so `007` is a word. So is one past 64 bits.
pub fn integer(token: &[u8]) -> Option<i128> {
    let digits = token.strip_prefix(b"-").unwrap_or(token);
    let is_plain = matches!(digits, [b'1'..=b'9', ..]) || token == b"0";
    let number: i128 = str::from_utf8(token).ok().filter(|_| is_plain)?.parse().ok()?;
    (number.unsigned_abs() <= u64::MAX.into()).then_some(number)
}

/// Gives nothing if spacing matters in the input, as it may where a line has two spaces in a row.
pub fn split_lines(bytes: &[u8]) -> Option<SplitLines<'_>> {
    let text = bytes.trim_ascii_end();
    let lines = text.split(|&byte| byte == b'\n').filter(|_| !text.is_empty());
    lines
        .map(<[u8]>::trim_ascii_end)
        .map(|line| {
            let tokens: Vec<_> =
                line.split(|&byte| byte == b' ').filter(|_| !line.is_empty()).collect();
            tokens
                .iter()
                .all(|token| !token.is_empty() && !token.contains(&b'\t'))
                .then_some(tokens)
        })
        .collect()
}

/// A position in an input, with the numbers that were read on the way there.
#[derive(Clone)]
pub struct LayoutReader<'a> {
    lines: &'a [Vec<&'a [u8]>],
    pub line: usize,
    token: usize,
    /// The last integer that each column had.
    latest: Vec<Option<i128>>,
}

impl<'a> LayoutReader<'a> {
    pub fn new(lines: &'a [Vec<&'a [u8]>]) -> Self {
        Self { lines, line: 0, token: 0, latest: Vec::new() }
    }

    pub fn lines_left(&self) -> &'a [Vec<&'a [u8]>] {
        self.lines.get(self.line..).unwrap_or_default()
    }

    pub fn rest_of_line(&self) -> &'a [&'a [u8]] {
        self.lines.get(self.line).map_or(&[], |line| &line[self.token..])
    }

    /// A reader at the start of the line that is this many further on.
    pub fn skipping(&self, lines: usize) -> Self {
        Self { line: self.line + lines, token: 0, ..self.clone() }
    }

    pub fn length_by(&self, count: CountRule) -> Option<usize> {
        count.length((*self.latest.get(count.column)?)?)
    }

    fn read_token(&mut self, column: ColumnId, out: Option<&mut ParsedInput>) -> Option<&'a [u8]> {
        let text = *self.rest_of_line().first()?;
        self.token += 1;
        self.latest.resize(self.latest.len().max(column + 1), None);
        self.latest[column] = integer(text);
        if let Some(out) = out {
            let number = self.latest[column];
            out.push(InputCell { column: Some(column), text: text.to_vec(), number, item: None });
        }
        Some(text)
    }

    fn read_repeat(
        &mut self,
        id: RepeatId,
        length: RepeatLength,
        body: &[LayoutPart],
        mut out: Option<&mut ParsedInput>,
    ) -> Option<()> {
        let items = match length {
            RepeatLength::Counted(count) => Some(self.length_by(count)?),
            RepeatLength::Fixed(items) => Some(items),
            RepeatLength::RestOfLine { leaving } => {
                Some(self.rest_of_line().len().checked_sub(leaving)?)
            }
            RepeatLength::RestOfInput { .. } => None,
        };
        let list = out.as_deref_mut().map(|out| {
            let start = out.cells.len();
            out.lists.push(ItemList { repeat: id, length, start, items: Vec::new() });
            out.lists.len() - 1
        });
        for index in 0.. {
            let is_over = match length {
                RepeatLength::RestOfInput { leaving } => self.lines_left().len() <= leaving,
                _ => Some(index) == items,
            };
            if is_over {
                break;
            }
            let start = out.as_ref().map_or(0, |out| out.cells.len());
            self.read(body, out.as_deref_mut())?;
            if let Some((out, list)) = out.as_deref_mut().zip(list) {
                out.close_item(list, start);
            }
        }
        Some(())
    }

    /// Moves past `parts`, and adds what it read to `out`. Gives nothing if the input does not fit.
    pub fn read(&mut self, parts: &[LayoutPart], mut out: Option<&mut ParsedInput>) -> Option<()> {
        for part in parts {
            let mut out = out.as_deref_mut();
            match part {
                LayoutPart::Token(column) => _ = self.read_token(*column, out)?,
                LayoutPart::LineEnd => {
                    // An empty list may end the input, and its blank line has been trimmed away.
                    if !self.rest_of_line().is_empty() || self.line > self.lines.len() + 1 {
                        return None;
                    }
                    (self.line, self.token) = (self.line + 1, 0);
                    out.into_iter().for_each(|out| out.push(InputCell::line_end()));
                }
                LayoutPart::Repeat { id, length, body } => {
                    self.read_repeat(*id, *length, body, out)?
                }
                LayoutPart::Tagged { tag, variants } => {
                    let text = self.read_token(*tag, out.as_deref_mut())?;
                    self.read(&variants.iter().find(|(known, _)| known == text)?.1, out)?;
                }
            }
        }
        Some(())
    }
}

pub fn read_whole(
    layout: &[LayoutPart],
    lines: &SplitLines,
    columns: usize,
) -> Option<ParsedInput> {
    let (mut reader, mut input) = (LayoutReader::new(lines), ParsedInput::new(columns));
    reader.read(layout, Some(&mut input))?;
    reader.lines_left().is_empty().then_some(input)
}
