//! The `STEM.testcases` files of competitest.nvim: MessagePack, from a case's number to its texts.
//!
//! Neovim writes only maps, arrays, strings, small numbers and nil here, so those are all that is read.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use judge_base::read;

use super::{EditorCases, EmbeddedCase, MAX_SIZE};

/// The file is a table of tables of texts.
const MAX_DEPTH: usize = 2;

enum PackedValue<'a> {
    Nil,
    Number(usize),
    Text(&'a [u8]),
    /// An array is read as a Lua table, with keys from 1.
    Table(Vec<(PackedValue<'a>, PackedValue<'a>)>),
}

struct Unpacker<'a>(&'a [u8]);

impl<'a> Unpacker<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).context("it ends too soon")
    }

    fn number(&mut self, bytes: usize) -> Result<usize> {
        Ok(self.take(bytes)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    fn value(&mut self, depth: usize) -> Result<PackedValue<'a>> {
        let tag = self.number(1)?;
        let length = match tag {
            0x00..=0x7f => return Ok(PackedValue::Number(tag)),
            0xcc..=0xce => return self.number(1 << (tag - 0xcc)).map(PackedValue::Number),
            0xc0 => return Ok(PackedValue::Nil),
            0x80..=0x9f => tag & 0x0f,
            0xa0..=0xbf => tag & 0x1f,
            0xc4 | 0xd9 => self.number(1)?,
            0xc5 | 0xda | 0xdc | 0xde => self.number(2)?,
            0xc6 | 0xdb | 0xdd | 0xdf => self.number(4)?,
            _ => bail!("it is not competitest's MessagePack"),
        };
        let is_map = matches!(tag, 0x80..=0x8f | 0xde | 0xdf);
        if !is_map && !matches!(tag, 0x90..=0x9f | 0xdc | 0xdd) {
            return self.take(length).map(PackedValue::Text);
        }
        ensure!(depth < MAX_DEPTH, "its tables are nested too deeply");
        let entry = |index| {
            let key = if is_map { self.value(depth + 1)? } else { PackedValue::Number(index) };
            Ok((key, self.value(depth + 1)?))
        };
        (1..=length).map(entry).collect::<Result<_>>().map(PackedValue::Table)
    }
}

fn unpack(bytes: &[u8]) -> Result<Vec<EmbeddedCase>> {
    let PackedValue::Table(entries) = Unpacker(bytes).value(0)? else { bail!("it holds no table") };
    let mut cases = Vec::new();
    for entry in entries {
        let (number, fields) = match entry {
            (PackedValue::Number(number), PackedValue::Table(fields)) => (number, fields),
            (_, PackedValue::Nil) => continue,
            _ => bail!("it holds something other than numbered cases"),
        };
        let field = |name: &str| {
            fields.iter().find_map(|field| match field {
                (PackedValue::Text(key), PackedValue::Text(text)) if *key == name.as_bytes() => {
                    Some(text.to_vec())
                }
                _ => None,
            })
        };
        let (input, answer) = (field("input").unwrap_or_default(), field("output"));
        let answer = answer.filter(|answer| !answer.is_empty());
        cases.push((number, EmbeddedCase { name: format!("competitest/{number}"), input, answer }));
    }
    cases.sort_by_key(|(number, _)| *number);
    Ok(cases.into_iter().map(|(_, case)| case).collect())
}

pub fn read(path: &Path, saved: &mut EditorCases) -> Result<()> {
    if !path.is_file() {
        return Ok(());
    }
    let cases = read::whole(path, MAX_SIZE).and_then(|bytes| unpack(&bytes));
    saved.embedded.extend(cases.with_context(|| format!("cannot read {}", path.display()))?);
    saved.bundles.push(path.to_owned());
    Ok(())
}
