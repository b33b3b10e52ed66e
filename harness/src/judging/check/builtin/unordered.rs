//! Compares two files as collections of lines, in any order.
//!
//! Each line's hash is added to one of many sums for the answer, and taken away
//! for the output. Only a sum that is left over needs a second look.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::sync::LazyLock;

use super::cursor::around;
use super::{Difference, is_space};
use crate::model::Verdict;

const SUMS: usize = 4096;
const SHOWN: usize = 96;

struct Line<'a> {
    number: u64,
    slot: usize,
    hash: u128,
    start: &'a [u8],
}

/// Visits each line that is not blank.
fn each_line(
    file: &mut (impl Read + Seek),
    ignore_case: bool,
    mut visit: impl FnMut(Line),
) -> io::Result<()> {
    // Salted afresh for each process, so that no output can be made to collide.
    static SALT: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    file.rewind()?;
    let mut reader = BufReader::with_capacity(1 << 16, file);
    let mut hasher = blake3::Hasher::new();
    let (mut number, mut start, mut plain, mut gap) = (1, Vec::new(), Vec::new(), false);
    loop {
        let chunk = reader.fill_buf()?;
        let (length, ended) = (chunk.len(), chunk.is_empty());
        for &byte in if ended { b"\n" } else { chunk } {
            if byte == b'\n' {
                if !start.is_empty() {
                    let digest = hasher.update(&plain).finalize();
                    let salted = |half: u8| u128::from(SALT.hash_one((half, digest.as_bytes())));
                    // The sum is chosen without the salt, so that every run names the same line.
                    let slot = usize::from(u16::from_le_bytes([
                        digest.as_bytes()[0],
                        digest.as_bytes()[1],
                    ])) % SUMS;
                    visit(Line { number, slot, hash: salted(0) << 64 | salted(1), start: &start });
                }
                hasher.reset();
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
            return Ok(());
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
    let mut sums = vec![0u128; SUMS];
    each_line(&mut answer, ignore_case, |line| {
        sums[line.slot] = sums[line.slot].wrapping_add(line.hash)
    })?;
    each_line(&mut output, ignore_case, |line| {
        sums[line.slot] = sums[line.slot].wrapping_sub(line.hash)
    })?;
    let Some(uneven) = sums.iter().position(|&sum| sum != 0) else { return Ok(None) };

    let mut lines: HashMap<u128, (i64, u64, String)> = HashMap::new();
    let mut tally = |weight: i64, Line { number, slot, hash, start }: Line| {
        if slot == uneven {
            let line = lines.entry(hash).or_insert_with(|| (0, number, around(start, 0, SHOWN)));
            line.0 += weight;
            line.1 = if line.0 < 0 { number } else { line.1 };
        }
    };
    each_line(&mut answer, ignore_case, |line| tally(1, line))?;
    each_line(&mut output, ignore_case, |line| tally(-1, line))?;
    let (surplus, number, line) = lines
        .into_values()
        .filter(|line| line.0 != 0)
        .min_by_key(|line| (line.1, line.0))
        .unwrap_or_default();
    let (message, expected, output) = match surplus > 0 {
        true => (
            format!("line {number} of the answer is missing from the output: {line}"),
            line + "\n",
            String::new(),
        ),
        false => (
            format!("line {number} of the output has no match in the answer: {line}"),
            String::new(),
            line + "\n",
        ),
    };
    Ok(Some(Difference { verdict: Verdict::Wa, message, expected, output }))
}
