//! What the generators, validators and solver tests share: seeded random
//! numbers and a strict input reader.
#![allow(dead_code)] // Each program uses a part of it.

use std::io::Read;
use std::ops::RangeInclusive;

/// SplitMix64, so that a seed gives the same case on every machine.
pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut z = self.0;
        z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    pub fn range(&mut self, range: RangeInclusive<u64>) -> u64 {
        let width = u128::from(range.end() - range.start()) + 1;
        range.start() + ((u128::from(self.bits()) * width) >> 64) as u64
    }

    /// An index into something of length `len`.
    pub fn below(&mut self, len: usize) -> usize {
        self.range(0..=len as u64 - 1) as usize
    }

    pub fn chance(&mut self, percent: u64) -> bool {
        self.range(0..=99) < percent
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// A generator's command line: `SEED SIZE [SHAPE]`.
pub struct Order {
    pub rng: Rng,
    /// From 1, a tiny input, to 100, the stated limits.
    pub size: u64,
    /// A family of inputs that a recipe asks for by name; empty for random ones.
    pub shape: String,
}

impl Order {
    pub fn from_args() -> Self {
        let args: Vec<String> = std::env::args().skip(1).collect();
        let number = |at: usize| args.get(at).and_then(|word| word.parse().ok());
        let (Some(seed), Some(size @ 1..=100)) = (number(0), number(1)) else {
            fail("usage: generator SEED SIZE [SHAPE], with SIZE from 1 to 100");
        };
        Self {
            rng: Rng::new(seed),
            size,
            shape: args.get(2).cloned().unwrap_or_default(),
        }
    }

    /// The share of the way from `low` to `high` that the size asks for.
    pub fn scale(&self, low: u64, high: u64) -> u64 {
        low + (u128::from(high - low) * u128::from(self.size - 1) / 99) as u64
    }
}

/// Ends the program with a one-line reason.
pub fn fail(reason: &str) -> ! {
    eprintln!("{reason}");
    std::process::exit(1)
}

/// Standard input, read to the letter: every space and line end is asked for.
pub struct Strict {
    bytes: Vec<u8>,
    at: usize,
}

impl Strict {
    pub fn stdin() -> Self {
        let mut bytes = Vec::new();
        if let Err(error) = std::io::stdin().read_to_end(&mut bytes) {
            fail(&format!("cannot read the input: {error}"));
        }
        Self { bytes, at: 0 }
    }

    pub fn reject(&self, reason: &str) -> ! {
        let line = self.bytes[..self.at].split(|&byte| byte == b'\n').count();
        fail(&format!("line {line}: {reason}"))
    }

    pub fn require(&self, holds: bool, reason: &str) {
        if !holds {
            self.reject(reason);
        }
    }

    pub fn peek(&self) -> Option<u8> {
        self.bytes.get(self.at).copied()
    }

    fn token(&mut self) -> Vec<u8> {
        let start = self.at;
        while self.peek().is_some_and(|byte| !byte.is_ascii_whitespace()) {
            self.at += 1;
        }
        self.bytes[start..self.at].to_vec()
    }

    /// An integer with no sign and no leading zero.
    pub fn number(&mut self, name: &str, range: RangeInclusive<u64>) -> u64 {
        let text = String::from_utf8_lossy(&self.token()).into_owned();
        match text.parse::<u64>() {
            Ok(value) if value.to_string() == text && range.contains(&value) => value,
            _ => self.reject(&format!("{name} must be in {range:?}, not {text:?}")),
        }
    }

    pub fn word(&mut self, name: &str, len: RangeInclusive<usize>, alphabet: &[u8]) -> Vec<u8> {
        let word = self.token();
        if !len.contains(&word.len()) || !word.iter().all(|byte| alphabet.contains(byte)) {
            let alphabet = String::from_utf8_lossy(alphabet);
            self.reject(&format!("{name} must be {len:?} of {alphabet:?}"));
        }
        word
    }

    fn byte(&mut self, byte: u8, reason: &str) {
        self.require(self.peek() == Some(byte), reason);
        self.at += 1;
    }

    pub fn space(&mut self) {
        self.byte(b' ', "expected a space");
    }

    pub fn newline(&mut self) {
        self.byte(b'\n', "expected the end of the line");
    }

    pub fn end(&self) {
        self.require(self.peek().is_none(), "expected the end of the input");
    }
}

/// The subtask that the judge names to a validator, with `--group NAME`.
pub fn subtask() -> Option<String> {
    std::env::args().skip_while(|word| word != "--group").nth(1)
}
