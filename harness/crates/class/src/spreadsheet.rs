//! A CSV file in whatever encoding and with whatever separator a spreadsheet saved it.
//!
//! It remembers where each cell lies, which the `csv` crate does not, so that a few cells can be
//! changed and every other byte written back as it was.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use judge_base::{Size, encoding, read};

use crate::names::fold;

const MAX_SIZE: Size = Size::mib(16);
const MAX_ROWS: usize = 100_000;
const MAX_COLUMNS: usize = 2000;
/// The separators that are tried. Of two that fit equally, the later is taken.
const SEPARATORS: [char; 4] = ['|', ',', ';', '\t'];
/// How far down a header may lie, below titles and remarks.
pub const HEADER_ROWS: usize = 20;

/// New text for cells, by their indices of row and column.
pub type CellChanges = BTreeMap<(usize, usize), String>;

pub struct Spreadsheet {
    pub path: PathBuf,
    /// The rows that have anything in them.
    pub rows: Vec<SheetRow>,
    pub separator: char,
    /// The whole file, with its byte order mark if it has one.
    text: String,
    encoding: &'static Encoding,
}

pub struct SheetRow {
    /// The line of the file that the row starts on, counted from 1.
    pub line: usize,
    /// The cells' text, without quotes and without spaces around it.
    pub cells: Vec<String>,
    /// Where each cell lies in the file's text, with its quotes.
    spans: Vec<Range<usize>>,
}

impl SheetRow {
    /// A row may stop short, and the cells past its end are empty.
    pub fn get(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// How many cells are not empty.
    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// The column whose title is the earliest of `titles` that this row has. They must be folded.
    pub fn column_titled(&self, titles: &[&str]) -> Option<usize> {
        let folded: Vec<_> = self.cells.iter().map(|cell| fold(cell)).collect();
        titles.iter().find_map(|title| folded.iter().position(|cell| cell == title))
    }
}

/// The cells of a column that are not empty.
pub fn filled_cells(rows: &[SheetRow], column: usize) -> impl Iterator<Item = &str> {
    rows.iter().map(move |row| row.get(column)).filter(|cell| !cell.is_empty())
}

/// Whether most rows differ in this column, as they do in a name or an ID.
pub fn is_varied(rows: &[SheetRow], column: usize) -> bool {
    2 * filled_cells(rows, column).collect::<HashSet<_>>().len() > rows.len()
}

/// Puts an apostrophe wherever a formula could start. That includes after a semicolon, where Excel
/// splits cells in much of the world, whatever the quotes.
pub fn without_formulas(text: &str) -> String {
    let guard = |part: &str| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    text.split(';').map(guard).collect::<Vec<_>>().join(";")
}

/// The text of the cell at the start of `rest`, and the length of the cell. `None` if a quote is left open.
fn next_cell(rest: &str, separator: char) -> Option<(String, usize)> {
    let (mut value, mut length) = (String::new(), 0);
    if let Some(mut inside) = rest.trim_start_matches(' ').strip_prefix('"') {
        loop {
            let (part, after) = inside.split_once('"')?;
            value += part;
            length = rest.len() - after.len();
            let Some(more) = after.strip_prefix('"') else { break };
            value.push('"');
            inside = more;
        }
    }
    let end = rest[length..].find([separator, '\r', '\n']).map_or(rest.len(), |end| length + end);
    value += &rest[length..end];
    let value =
        value.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'));
    // `="007"` is how some exports keep Excel from dropping the zeros.
    let as_text = value.strip_prefix("=\"").and_then(|value| value.strip_suffix('"'));
    Some((as_text.unwrap_or(value).into(), end))
}

fn parse(text: &str, separator: char) -> Result<Vec<SheetRow>> {
    let (mut rows, mut line) = (Vec::new(), 1);
    let mut at = text.len() - text.trim_start_matches('\u{feff}').len();
    while at < text.len() {
        let (mut row, start) = (SheetRow { line, cells: Vec::new(), spans: Vec::new() }, at);
        loop {
            let (value, length) = next_cell(&text[at..], separator)
                .with_context(|| format!("a quote on line {line} is never closed"))?;
            ensure!(
                rows.len() < MAX_ROWS && row.cells.len() < MAX_COLUMNS,
                "it passes the limit of {MAX_ROWS} rows or {MAX_COLUMNS} columns"
            );
            row.cells.push(value);
            row.spans.push(at..at + length);
            at += length;
            if !text[at..].starts_with(separator) {
                break;
            }
            at += 1;
        }
        line += 1 + text[start..at].matches('\n').count();
        at += if text[at..].starts_with("\r\n") { 2 } else { 1 };
        // Excel reads a first line such as `sep=;` as a setting.
        if row.filled() > 0 && !row.get(0).starts_with("sep=") {
            rows.push(row);
        }
    }
    Ok(rows)
}

/// How well a separator fits: how many rows it splits, and how many of those have the commonest width.
fn fit(rows: &[SheetRow]) -> (usize, usize) {
    let mut widths = HashMap::<_, usize>::new();
    for row in rows.iter().filter(|row| row.cells.len() > 1) {
        *widths.entry(row.cells.len()).or_default() += 1;
    }
    (widths.values().sum(), widths.into_values().max().unwrap_or(0))
}

impl Spreadsheet {
    pub fn read(path: &Path) -> Result<Self> {
        let sheet = read::whole(path, MAX_SIZE).and_then(|bytes| Self::decode(path, &bytes));
        sheet.with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn decode(path: &Path, bytes: &[u8]) -> Result<Self> {
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            bail!("it is a workbook or a zip; save the sheet as CSV");
        }
        let encoding = encoding::of(bytes);
        let text = encoding
            .decode_without_bom_handling_and_without_replacement(bytes)
            .filter(|text| !text.contains('\0'))
            .ok_or_else(|| {
                anyhow!("it is not text, or is cut short; save the sheet as CSV in UTF-8")
            })?;
        let readings =
            SEPARATORS.into_iter().filter_map(|one| Some((one, parse(&text, one).ok()?)));
        let best = readings.max_by_key(|(_, rows)| fit(rows)).filter(|(_, rows)| fit(rows).0 > 0);
        let (separator, rows) = match best {
            Some(reading) => reading,
            None => (',', parse(&text, ',')?),
        };
        ensure!(!rows.is_empty(), "it is empty");
        Ok(Self { path: path.into(), rows, separator, text: text.into(), encoding })
    }

    /// `FILE, line N`, for a message about a row.
    pub fn place(&self, row: &SheetRow) -> String {
        format!("{}, line {}", self.path.display(), row.line)
    }

    fn encode(&self, text: &str) -> Vec<u8> {
        // `encoding_rs` reads UTF-16, but would write UTF-8 in its place.
        if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            self.encoding.encode(text).0.into()
        }
    }

    /// The bytes of the file up to the end of its first cell, which a filled-in copy also starts with.
    pub fn opening(&self) -> Vec<u8> {
        let mut bytes = self.encode(&self.text[..self.rows[0].spans[0].end]);
        bytes.truncate(100);
        bytes
    }

    /// The file's bytes with these changes. A row that is too short for a change is made longer.
    pub fn with_changes(&self, changes: &CellChanges) -> Vec<u8> {
        let (mut text, mut copied, mut last_change) = (String::new(), 0, None);
        for (&(row, column), value) in changes {
            let spans = &self.rows[row].spans;
            let end = spans[spans.len() - 1].end;
            let span = spans.get(column).cloned().unwrap_or(end..end);
            text += &self.text[copied..span.start];
            let mut last_column = spans.len() - 1;
            if let Some((changed_row, changed_column)) = last_change
                && changed_row == row
            {
                last_column = last_column.max(changed_column);
            }
            let missing = column.saturating_sub(last_column);
            text.extend(std::iter::repeat_n(self.separator, missing));
            if self.text[span.clone()].starts_with('"')
                || value.contains([self.separator, '"', '\r', '\n'])
            {
                text += &format!("\"{}\"", value.replace('"', "\"\""));
            } else {
                text += value;
            }
            (copied, last_change) = (span.end, Some((row, column)));
        }
        self.encode(&(text + &self.text[copied..]))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::test_support::{seeded, sheet};

    #[test]
    fn cells_are_read_with_any_separator_and_quoting() {
        for text in [
            "id,name\n007,\"Lee, Ann\"",
            "\u{feff}id;name\r\n\r\n007; Lee, Ann \r\n",
            "sep=|\nid|name\n=\"007\"|Lee, Ann\n|\n",
            "\"id\"\t\"name\"\r\"007\"\t\"Lee, Ann\"\r",
        ] {
            let rows: Vec<_> = sheet(text).rows.into_iter().map(|row| row.cells).collect();
            assert_eq!(rows, [["id", "name"], ["007", "Lee, Ann"]], "{text}");
        }
    }

    #[test]
    fn a_row_knows_its_line_after_a_cell_of_several() {
        let rows = sheet("a,\"say \"\"hi\"\"\nagain\"\n\nb,c").rows;
        assert_eq!((rows[0].get(1), rows[1].line), ("say \"hi\"\nagain", 4));
    }

    #[test]
    fn what_is_no_sheet_is_refused_with_the_reason() {
        for (bytes, reason) in [
            (&b"PK\x03\x04"[..], "save the sheet as CSV"),
            (b"a\0,\0b\0", "it is not text"),
            (b"a\n\"b", "a quote on line 2 is never closed"),
            (b" \n\n", "it is empty"),
        ] {
            let error = Spreadsheet::decode("".as_ref(), bytes).err().unwrap().to_string();
            assert!(error.contains(reason), "{error}");
        }
    }

    #[test]
    fn a_change_is_written_in_the_sheets_own_encoding() {
        let sheet = Spreadsheet::decode("".as_ref(), b"\xfe\xff\0a\0;\0b").unwrap();
        let changed = sheet.with_changes(&BTreeMap::from([((0, 1), "é".into())]));
        assert_eq!(changed, b"\xfe\xff\0a\0;\0\xe9");
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn a_change_to_any_sheet_changes_only_its_cell(
            pieces in prop::collection::vec(prop::sample::select(vec!["a", "é", ",", ";", "\"", "\r\n", "\n", " "]), 0..14),
            row in 0..3usize,
            column in 0..4usize,
        ) {
            let text = pieces.concat();
            let Ok(sheet) = Spreadsheet::decode("".as_ref(), text.as_bytes()) else { return Ok(()) };
            prop_assert_eq!(sheet.with_changes(&BTreeMap::new()), text.as_bytes());
            let (row, value) = (row % sheet.rows.len(), "x;\"y\",z");
            let changes = BTreeMap::from([((row, column), value.into()), ((row, column + 2), "7".into())]);
            let after = parse(str::from_utf8(&sheet.with_changes(&changes)).unwrap(), sheet.separator).unwrap();
            prop_assert_eq!(after.len(), sheet.rows.len());
            for (at, column) in (0..after.len()).flat_map(|at| (0..15).map(move |column| (at, column))) {
                let expected = changes.get(&(at, column)).map_or(sheet.rows[at].get(column), String::as_str);
                prop_assert_eq!(after[at].get(column), expected);
            }
        }
    }
}
