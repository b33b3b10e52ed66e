//! The `STEM.testcases` files of competitest.nvim: MessagePack, from a case's number to its texts.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use judge_base::read;
use rmpv::Value;

use super::saved::{EditorCases, EmbeddedCase, MAX_SIZE};

/// The file is a table of tables of texts. The decoder counts each level more than once.
const MAX_DEPTH: usize = 16;

/// The keys and values of a Lua table. Neovim writes one whose keys count from 1 as an array.
fn entries(table: Value) -> Option<Vec<(Value, Value)>> {
    match table {
        Value::Map(entries) => Some(entries),
        Value::Array(items) => Some((1_u64..).map(Value::from).zip(items).collect()),
        _ => None,
    }
}

fn unpack(mut bytes: &[u8]) -> Result<Vec<EmbeddedCase>> {
    let table = rmpv::decode::read_value_with_max_depth(&mut bytes, MAX_DEPTH)
        .map_err(|error| anyhow!("it is not competitest's MessagePack: {error}"))?;
    let mut cases = Vec::new();
    for (number, fields) in entries(table).context("it holds no table")? {
        if fields.is_nil() {
            continue;
        }
        let (Some(number), Some(fields)) = (number.as_u64(), entries(fields)) else {
            bail!("it holds something other than numbered cases");
        };
        let field = |name: &str| {
            let (_, text) =
                fields.iter().find(|(key, _)| key.as_slice() == Some(name.as_bytes()))?;
            text.as_slice().map(<[u8]>::to_vec)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cases_are_read_from_a_map_or_an_array_whatever_their_bytes() {
        let read = |bytes: &[u8]| -> Vec<_> {
            unpack(bytes)
                .unwrap()
                .into_iter()
                .map(|case| (case.name, case.input, case.answer))
                .collect()
        };
        let map = b"\x82\x05\x81\xa5input\xa1\xff\x00\x82\xa5input\xc4\x011\xa6output\xa12";
        assert_eq!(
            read(map),
            [
                ("competitest/0".into(), b"1".into(), Some(b"2".into())),
                ("competitest/5".into(), vec![0xff], None)
            ]
        );
        assert_eq!(
            read(b"\x92\xc0\x81\xa6output\xa0"),
            [("competitest/2".into(), Vec::new(), None)]
        );
        for broken in [
            &map[..9],
            b"\xa1a",
            b"\x91\x01",
            &[0x91; 1000],
            b"\xdd\xff\xff\xff\xff",
            b"\xdb\xff\xff\xff\xff",
        ] {
            assert!(unpack(broken).is_err(), "{broken:?}");
        }
    }
}
