//! Compares two files as collections of lines, in any order.
//!
//! Each line's hash is added to one of many sums for the answer, and taken away
//! for the output. Only a sum that is left over needs a second look.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::sync::LazyLock;

use judge_model::Verdict;

use super::difference::{Difference, around};
use super::space::is_space;

const SUMS: usize = 4096;
const SHOWN: usize = 96;

struct HashedLine<'a> {
    number: u64,
    slot: usize,
    hash: u128,
    start: &'a [u8],
}

/// Visits each line that is not blank, up to `most` of them, and says how many that was.
fn each_line(
    file: &mut (impl Read + Seek),
    ignore_case: bool,
    most: u64,
    mut visit: impl FnMut(HashedLine),
) -> io::Result<u64> {
    // Salted afresh for each process, so that no output can be made to collide.
    static SALT: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    file.rewind()?;
    let mut reader = BufReader::with_capacity(1 << 16, file);
    let (mut hasher, mut visited) = (blake3::Hasher::new(), 0);
    let (mut number, mut start, mut plain, mut gap) = (1, Vec::new(), Vec::new(), false);
    loop {
        let chunk = reader.fill_buf()?;
        let (length, ended) = (chunk.len(), chunk.is_empty());
        for &byte in if ended { b"\n" } else { chunk } {
            if byte == b'\n' {
                if !start.is_empty() {
                    let digest = hasher.update(&plain).finalize();
                    let salted = |half: u8| u128::from(SALT.hash_one((half, digest.as_bytes())));
                    // The slot is chosen without the salt, so that every run names the same line.
                    let slot = usize::from(u16::from_le_bytes([
                        digest.as_bytes()[0],
                        digest.as_bytes()[1],
                    ])) % SUMS;
                    visit(HashedLine {
                        number,
                        slot,
                        hash: salted(0) << 64 | salted(1),
                        start: &start,
                    });
                    visited += 1;
                    if visited == most {
                        return Ok(visited);
                    }
                    hasher.reset();
                }
                (number, gap) = (number + 1, false);
                start.clear();
                plain.clear();
            } else if is_space(byte) {
                gap = !start.is_empty();
            } else {
                let added = &[b' ', byte][usize::from(!gap)..];
                start.extend(added.iter().take((SHOWN + 4).saturating_sub(start.len())));
                plain.extend(
                    added
                        .iter()
                        .map(|byte| if ignore_case { byte.to_ascii_lowercase() } else { *byte }),
                );
                gap = false;
            }
        }
        if ended {
            return Ok(visited);
        }
        hasher.update(&plain);
        plain.clear();
        reader.consume(length);
    }
}

pub fn compare_unordered(
    mut answer: impl Read + Seek,
    mut output: impl Read + Seek,
    ignore_case: bool,
) -> io::Result<Option<Difference>> {
    let mut sums = vec![(0u128, 0i64); SUMS];
    let answer_lines = each_line(&mut answer, ignore_case, u64::MAX, |line| {
        let (sum, count) = sums[line.slot];
        sums[line.slot] = (sum.wrapping_add(line.hash), count + 1);
    })?;
    // One line more than the answer has is sure to be unmatched, so a flood is never read to its end.
    let most = answer_lines + 1;
    let output_lines = each_line(&mut output, ignore_case, most, |line| {
        let (sum, count) = sums[line.slot];
        sums[line.slot] = (sum.wrapping_sub(line.hash), count - 1);
    })?;
    // If the output was cut short, a line that seems missing may only be unread, so an extra one is named.
    let is_cut = output_lines == most;
    let is_uneven = |&(sum, count): &(u128, i64)| if is_cut { count < 0 } else { sum != 0 };
    let Some(uneven) = sums.iter().position(is_uneven) else { return Ok(None) };

    // For each line in that slot: how many more the answer has of it, its number, and its start.
    let mut lines: HashMap<u128, (i64, u64, String)> = HashMap::new();
    let mut tally = |weight: i64, HashedLine { number, slot, hash, start }: HashedLine| {
        if slot == uneven {
            let line = lines.entry(hash).or_insert_with(|| (0, number, around(start, 0, SHOWN)));
            line.0 += weight;
            if line.0 < 0 {
                line.1 = number;
            }
        }
    };
    each_line(&mut answer, ignore_case, u64::MAX, |line| tally(1, line))?;
    each_line(&mut output, ignore_case, most, |line| tally(-1, line))?;
    let (surplus, number, line) = lines
        .into_values()
        .filter(|line| if is_cut { line.0 < 0 } else { line.0 != 0 })
        .min_by_key(|line| (line.1, line.0))
        .unwrap_or_default();
    let (message, expected, output) = if surplus > 0 {
        (
            format!("line {number} of the answer is missing from the output: {line}"),
            line + "\n",
            String::new(),
        )
    } else {
        (
            format!("line {number} of the output has no match in the answer: {line}"),
            String::new(),
            line + "\n",
        )
    };
    Ok(Some(Difference { verdict: Verdict::Wa, message, expected, output, line: None }))
}
