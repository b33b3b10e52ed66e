//! Change making: the fewest coins that sum to `n`, for `n` up to 10^18.
//!
//! Let `u` be the largest coin, and say that a coin `c` wastes `u - c`. Coins
//! that sum to `n` number `(n + waste) / u`, so the best choice is the one that
//! reaches `n` modulo `u` with the least waste: a shortest path over `u`
//! residues, topped up with the largest coin. That fails only if the path sums to
//! more than `n`. A path has fewer than `u` coins, so then `n < u^2`, and the
//! textbook table is small enough to fill with 16-bit vector arithmetic.
//!
//! With `k` coins the path costs O(k u log u). The table costs O(k n), and at
//! most 8 MB.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::Write;
use std::process::ExitCode;

const MAX_AMOUNT: u64 = 1_000_000_000_000_000_000;
const MAX_KINDS: u64 = 100;
const MAX_COIN: u64 = 2_000;

#[derive(Debug, PartialEq)]
struct Puzzle {
    amount: u64,
    /// Distinct and ascending, and at least one.
    coins: Vec<usize>,
}

fn parse(input: &str) -> Result<Puzzle, String> {
    let mut words = input.trim_start_matches('\u{feff}').split_whitespace();
    let mut positive = |name: &str, most: u64| match words.next().map(str::parse) {
        Some(Ok(value)) if (1..=most).contains(&value) => Ok(value),
        _ => Err(format!("expected {name}, from 1 to {most}")),
    };
    let amount = positive("n", MAX_AMOUNT)?;
    let mut coins = Vec::new();
    for _ in 0..positive("k", MAX_KINDS)? {
        coins.push(positive("a denomination", MAX_COIN)? as usize);
    }
    if words.next().is_some() {
        return Err("expected nothing after the k denominations".into());
    }
    coins.sort_unstable();
    coins.dedup();
    Ok(Puzzle { amount, coins })
}

/// A handful of coins. Less waste is better, and then a smaller sum.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Path {
    waste: usize,
    sum: usize,
}

/// The best handful whose sum is `target` modulo `largest`, by Dijkstra's method.
fn least_waste(coins: &[usize], largest: usize, target: usize) -> Option<Path> {
    let mut best = vec![None; largest];
    best[0] = Some(Path::default());
    let mut queue = BinaryHeap::from([Reverse(Path::default())]);
    while let Some(Reverse(path)) = queue.pop() {
        let residue = path.sum % largest;
        if residue == target {
            return Some(path);
        }
        if best[residue] != Some(path) {
            continue;
        }
        for coin in coins {
            let longer = Path {
                waste: path.waste + largest - coin,
                sum: path.sum + coin,
            };
            let known = &mut best[longer.sum % largest];
            if known.map_or(true, |known| longer < known) {
                *known = Some(longer);
                queue.push(Reverse(longer));
            }
        }
    }
    None
}

/// The textbook table, for an amount below the square of the largest coin.
///
/// Among any `c` coins some sum to a multiple of `c`, so a best choice has fewer
/// than `c` coins that are smaller than a coin `c`. That keeps its count within
/// 16 bits, and lets each coin's pass stop early.
fn fewest_by_table(coins: &[usize], amount: usize) -> Option<u64> {
    // Signed, because every x86-64 has a vector minimum for `i16` but not `u16`.
    const UNREACHED: i16 = i16::MAX;
    let mut fewest = vec![UNREACHED; amount + 1];
    fewest[0] = 0;
    for (at, &coin) in coins.iter().enumerate() {
        let next = coins.get(at + 1);
        let reach = next.map_or(amount, |next| amount.min(coin * next));
        // A block of `coin` entries depends only on the block before it.
        let mut previous: &[i16] = &[];
        for block in fewest[..=reach].chunks_mut(coin) {
            for (count, without) in block.iter_mut().zip(previous) {
                *count = without.saturating_add(1).min(*count);
            }
            previous = block;
        }
    }
    (fewest[amount] != UNREACHED).then_some(fewest[amount] as u64)
}

fn solve(Puzzle { amount, coins }: &Puzzle) -> Option<u64> {
    let largest = *coins.last()?;
    let path = least_waste(coins, largest, (amount % largest as u64) as usize)?;
    if path.sum as u64 <= *amount {
        Some((amount + path.waste as u64) / largest as u64)
    } else {
        fewest_by_table(coins, *amount as usize)
    }
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let puzzle = parse(&std::io::read_to_string(std::io::stdin())?)?;
    let answer = solve(&puzzle).map_or(-1, i128::from);
    Ok(writeln!(std::io::stdout(), "{answer}")?)
}

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("coins: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests;
