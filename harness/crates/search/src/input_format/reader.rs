//! Reads an input by following a layout.

use super::layout::{ColumnId, CountRule, LayoutPart, RepeatId, RepeatLength};
use super::parsed::{InputCell, ItemList, ParsedInput};
use crate::tokens::{SplitLines, parse_integer};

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

    /// The length that `count` gives at this position.
    pub fn length_by(&self, count: CountRule) -> Option<usize> {
        count.length((*self.latest.get(count.column)?)?)
    }

    fn read_token(&mut self, column: ColumnId, out: Option<&mut ParsedInput>) -> Option<&'a [u8]> {
        let text = *self.rest_of_line().first()?;
        self.token += 1;
        self.latest.resize(self.latest.len().max(column + 1), None);
        self.latest[column] = parse_integer(text);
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
        let mut list = 0;
        if let Some(out) = out.as_deref_mut() {
            list = out.lists.len();
            out.lists.push(ItemList {
                repeat: id,
                length,
                start: out.cells.len(),
                items: Vec::new(),
            });
        }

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
            if let Some(out) = out.as_deref_mut() {
                out.close_item(list, start);
            }
        }
        Some(())
    }

    /// Moves past `parts`, and adds what it read to `out`. Returns `None` if the input does not fit.
    pub fn read(&mut self, parts: &[LayoutPart], mut out: Option<&mut ParsedInput>) -> Option<()> {
        for part in parts {
            let mut out = out.as_deref_mut();
            match part {
                LayoutPart::Token(column) => {
                    self.read_token(*column, out)?;
                }
                LayoutPart::LineEnd => {
                    // An empty list may end the input, and its blank line has been trimmed away.
                    if !self.rest_of_line().is_empty() || self.line > self.lines.len() + 1 {
                        return None;
                    }
                    (self.line, self.token) = (self.line + 1, 0);
                    if let Some(out) = out {
                        out.push(InputCell::line_end());
                    }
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

/// Returns `None` unless `layout` accounts for every line.
pub fn read_whole(
    layout: &[LayoutPart],
    lines: &SplitLines,
    columns: usize,
) -> Option<ParsedInput> {
    let (mut reader, mut input) = (LayoutReader::new(lines), ParsedInput::new(columns));
    reader.read(layout, Some(&mut input))?;
    reader.lines_left().is_empty().then_some(input)
}
