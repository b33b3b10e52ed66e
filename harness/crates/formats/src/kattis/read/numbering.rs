//! The names and seeds that BAPCtools gives the cases of `generators.yaml`.

use anyhow::Result;
use sha2::{Digest, Sha512};

use crate::reading::yaml::YamlValue;

/// A map with one of these keys is a case, and any other is a folder.
const CASE_KEYS: [&str; 9] =
    ["copy", "generate", "count", "match", "in", "ans", "out", "in.statement", "interaction"];
/// The order in which the folders of `data/` are read, wherever the file lists them.
const TOP_FOLDERS: [&str; 6] =
    ["sample", "secret", "invalid_output", "invalid_answer", "invalid_input", "valid_output"];
const MAX_COUNT: usize = 100;

pub fn is_case(node: YamlValue) -> bool {
    !node.is_map() || node.entries().any(|(key, _)| CASE_KEYS.contains(&key))
}

/// A folder's entries, in the order in which they are numbered and may be included.
pub fn children<'a>(folder: YamlValue<'a>) -> Vec<(&'a str, YamlValue<'a>)> {
    let data = folder.get("data");
    let mut children: Vec<_> =
        data.entries().chain(data.items().flat_map(YamlValue::entries)).collect();
    if data.is_map() {
        children.sort_by_key(|(key, _)| {
            TOP_FOLDERS.iter().position(|top| top == key).unwrap_or(TOP_FOLDERS.len())
        });
    }
    children
}

/// The values of `count`, or nothing if the case has none.
pub fn counts(case: YamlValue) -> Result<Option<Vec<i64>>> {
    let node = case.get("count");
    let number = |word: &str| word.parse::<i32>().ok().map(i64::from);
    let values = match &node.words()?[..] {
        [] if !node.is_set() => return Ok(None),
        [word] if !node.is_list() => {
            let (low, high) = word.split_once("..=").unwrap_or(("1", word));
            number(low)
                .zip(number(high))
                .map(|(low, high)| (low..=high).take(MAX_COUNT + 1).collect())
        }
        words => words.iter().map(|word| number(word)).collect::<Option<Vec<_>>>(),
    };
    let values = values.filter(|values| (1..=MAX_COUNT).contains(&values.len()));
    values.map(Some).ok_or_else(|| node.error("a number, list or range of 1 to 100 values"))
}

/// How many cases are in lists, at any depth. Only those are numbered.
pub fn count_numbered(folder: YamlValue) -> Result<usize> {
    let mut total = 0;
    for (_, child) in children(folder) {
        if !is_case(child) {
            total += count_numbered(child)?;
        } else if folder.get("data").is_list() {
            total += counts(child)?.map_or(1, |values| values.len());
        }
    }
    Ok(total)
}

pub fn seed(salt: &str, count: i64, command: &str) -> u32 {
    let count = if count == 1 { String::new() } else { format!(":{}", count - 1) };
    let hash = Sha512::digest(format!("{salt}{count}{}", command.trim()));
    u32::from_be_bytes([hash[60], hash[61], hash[62], hash[63]]) % (1 << 31)
}

pub fn numbered_name(number: usize, digits: usize, key: &str) -> String {
    match key {
        "" => format!("{number:0digits$}"),
        key => format!("{number:0digits$}-{key}"),
    }
}

/// Each value of a case's `count`, and what it adds to the case's name.
pub fn count_suffixes(counts: Option<Vec<i64>>) -> Vec<(i64, String)> {
    let Some(counts) = counts else { return vec![(1, String::new())] };
    let span = counts.iter().max().zip(counts.iter().min()).map_or(0, |(high, low)| high - low + 1);
    let widest = counts.iter().map(|count| count.to_string().len()).max();
    // BAPCtools pads the values only if they are consecutive.
    let digits = if span == counts.len() as i64 { widest.unwrap_or(0) } else { 0 };
    counts.iter().map(|&count| (count, format!("-{count:0digits$}"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::yaml;

    #[test]
    fn a_count_is_a_number_a_range_or_a_list() {
        for (count, expected) in [("2", "-1 -2"), ("8..=10", "-08 -09 -10"), ("[1, 10]", "-1 -10")]
        {
            let values = counts(yaml(&format!("count: {count}")).top()).unwrap();
            let suffixes: Vec<_> =
                count_suffixes(values).into_iter().map(|(_, suffix)| suffix).collect();
            assert_eq!(suffixes.join(" "), expected);
        }
        for count in ["0", "101", "x", "[]"] {
            assert!(counts(yaml(&format!("count: {count}")).top()).is_err(), "{count}");
        }
    }

    #[test]
    fn a_seed_is_the_hash_of_the_salt_the_count_and_the_command() {
        // The SHA-512 of `gen {seed}` and of `s:2gen {seed}`, modulo 2^31.
        assert_eq!(
            [seed("", 1, " gen {seed} "), seed("s", 3, "gen {seed}")],
            [33027537, 2080885548]
        );
    }
}
