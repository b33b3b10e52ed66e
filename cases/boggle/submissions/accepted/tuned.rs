// XJT Loves Boggle: score each word by its length, if it can be traced on a
// 3 by 3 board through touching dice with none used twice.
//
// A board has only 10,305 paths, so everything that it spells is listed once,
// in a hash set. A word of up to nine letters packs into one integer, which the
// parser cuts out of the input with no loop over its letters.
//
// The cost is 10,305 insertions a board and at most one lookup a word. Words are
// scored a batch at a time, since holding them all would cost more in page faults.

use std::io::{self, Read, Write};
use std::process::ExitCode;

const SIDE: usize = 3;
const DICE: usize = SIDE * SIDE;

/// The given byte in each of eight places.
const fn splat(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// Up to nine capitals. The low five bits of a capital tell it apart and are
/// never all zero. Those of the first eight take a byte each, and those of the
/// ninth fill the gaps in the first two bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Word(u64);

impl Word {
    const EMPTY: Self = Self(0);
    /// The gaps that hold the ninth letter.
    const NINTH: u64 = 0x60e0;

    /// The bits that a word of each length may use.
    const BITS: [u64; DICE + 1] = {
        let mut bits = [splat(0x1f) | Self::NINTH; DICE + 1];
        let mut len = 0;
        while len < DICE {
            bits[len] = splat(0x1f) & ((1u128 << (8 * len)) - 1) as u64;
            len += 1;
        }
        bits
    };

    /// The word in the first `len` of these bytes.
    fn pack(bytes: &[u8; DICE], len: usize) -> Self {
        let [first_eight @ .., ninth] = *bytes;
        let first_eight = u64::from_le_bytes(first_eight) & splat(0x1f);
        // Two copies side by side, of which the gaps keep three bits and two.
        let ninth = (u64::from(ninth & 0x1f) * 0x0420) & Self::NINTH;
        Self((first_eight | ninth) & Self::BITS[len])
    }

    /// Its first three letters, as a word and a bit of a 32 by 32 table.
    fn opening(self) -> (usize, u32) {
        let letter = |place: u32| (self.0 >> (8 * place) & 0x1f) as usize;
        (letter(0) << 5 | letter(1), 1 << letter(2))
    }
}

#[derive(Clone, Copy)]
struct Guess {
    word: Word,
    len: usize,
}

impl Guess {
    /// `bytes` must run on to nine. A word with more letters than there are dice
    /// counts as the empty word, which also scores nothing.
    #[inline(always)]
    fn new(bytes: &[u8], len: usize) -> Self {
        let len = if len > DICE { 0 } else { len };
        let word = Word::pack(bytes.first_chunk().unwrap_or(&[0; DICE]), len);
        Self { word, len }
    }
}

/// Parses the input a piece at a time.
struct Scanner<R> {
    source: R,
    buffer: Vec<u8>,
    at: usize,
    end: usize,
}

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

impl<R: Read> Scanner<R> {
    fn new(source: R) -> Fallible<Self> {
        let mut scanner = Self {
            source,
            buffer: vec![0; 1 << 15],
            at: 0,
            end: 0,
        };
        if scanner.peek()? == Some(0xef) {
            for expected in "\u{feff}".bytes() {
                if scanner.peek()? != Some(expected) {
                    return Err("expected the number of boards".into());
                }
                scanner.at += 1;
            }
        }
        Ok(scanner)
    }

    fn peek(&mut self) -> io::Result<Option<u8>> {
        if self.at == self.end {
            (self.at, self.end) = (0, self.source.read(&mut self.buffer)?);
        }
        Ok(self.buffer[self.at..self.end].first().copied())
    }

    /// The next run of bytes between spaces; empty at the end of the input.
    fn token(&mut self) -> io::Result<Vec<u8>> {
        let mut token = Vec::new();
        while let Some(byte) = self.peek()? {
            self.at += 1;
            if !byte.is_ascii_whitespace() {
                token.push(byte);
            } else if !token.is_empty() {
                break;
            }
        }
        Ok(token)
    }

    fn number(&mut self, name: &str) -> Fallible<usize> {
        let number = String::from_utf8_lossy(&self.token()?).parse();
        Ok(number.map_err(|_| format!("expected the number of {name}"))?)
    }

    fn capitals(&mut self, name: &str) -> Fallible<Vec<u8>> {
        let token = self.token()?;
        if token.is_empty() || !token.iter().all(u8::is_ascii_uppercase) {
            return Err(format!("expected {name}, in capital letters").into());
        }
        Ok(token)
    }

    fn board(&mut self) -> Fallible<[u8; DICE]> {
        let mut dice = [0; DICE];
        for row in dice.chunks_mut(SIDE) {
            let letters = self.capitals("a row of the board")?;
            if letters.len() != SIDE {
                return Err("expected 3 letters in each row of the board".into());
            }
            row.copy_from_slice(&letters);
        }
        Ok(dice)
    }

    /// Takes one word in any spacing, slowly.
    fn guess(&mut self) -> Fallible<Guess> {
        let mut letters = self.capitals("a word")?;
        let len = letters.len();
        letters.extend([0; DICE]);
        Ok(Guess::new(&letters, len))
    }

    /// Takes words a block of input at a time, while the buffer holds blocks of
    /// nothing but capitals and line ends. Returns how many it took.
    #[inline(never)] // Alone, the loop keeps its constants in registers.
    fn buffered_guesses(&mut self, guesses: &mut [Guess]) -> usize {
        let mut taken = 0;
        while let Some(block) = self.buffer[self.at..self.end].first_chunk() {
            let capitals = capital_bits(block).unwrap_or(0);
            let mut starts = capitals & !(capitals << 1);
            let mut ends = !capitals & capitals << 1;
            let mut consumed = 0;
            while ends != 0 && taken < guesses.len() {
                let start = starts.trailing_zeros() as usize % BLOCK;
                consumed = ends.trailing_zeros() as usize;
                guesses[taken] = Guess::new(&block[start..], consumed - start);
                taken += 1;
                starts &= starts - 1;
                ends &= ends - 1;
            }
            if consumed == 0 {
                break;
            }
            self.at += consumed;
        }
        taken
    }

    fn guesses(&mut self, mut guesses: &mut [Guess]) -> Fallible<()> {
        loop {
            let taken = self.buffered_guesses(guesses);
            let Some((next, rest)) = guesses[taken..].split_first_mut() else {
                return Ok(());
            };
            *next = self.guess()?;
            guesses = rest;
        }
    }
}

/// The bytes that one mask describes.
const BLOCK: usize = 64;

/// One bit for each capital in the block, unless it has a byte that is neither a
/// capital nor a line end. The bytes after it are for reading its last word.
fn capital_bits(block: &[u8; BLOCK + DICE]) -> Option<u64> {
    let mut flags = [0; BLOCK];
    let mut ordinary = true;
    // No early exit, so that the compiler can use vectors.
    for (flag, &byte) in flags.iter_mut().zip(block) {
        *flag = u8::from(byte.is_ascii_uppercase());
        ordinary &= byte.is_ascii_uppercase() | (byte == b'\n') | (byte == b'\r');
    }
    let mut bits = 0;
    for (eighth, flags) in flags.as_chunks().0.iter().enumerate() {
        // The product gathers the low bits of eight bytes in its top byte.
        let gathered = u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080);
        bits |= gathered >> 56 << (8 * eighth);
    }
    ordinary.then_some(bits)
}

/// The dice that touch each die, one bit a die in reading order.
const TOUCHING: [u16; DICE] = [
    0b000_011_010,
    0b000_111_101,
    0b000_110_010,
    0b011_010_011,
    0b111_101_111,
    0b110_010_110,
    0b010_011_000,
    0b101_111_000,
    0b010_110_000,
];

/// A path, as a die added to the latest path of `depth` dice.
struct Extension {
    depth: u8,
    die: u8,
}

/// Lists in depth-first order the paths that go on to one of the `next` dice.
fn list_paths(depth: u8, mut next: u16, unused: u16, paths: &mut Vec<Extension>) {
    while next != 0 {
        let die = next.trailing_zeros() as u8;
        next &= next - 1;
        paths.push(Extension { depth, die });
        let unused = unused & !(1 << die);
        let onward = TOUCHING[usize::from(die)] & unused;
        list_paths(depth + 1, onward, unused, paths);
    }
}

const BUCKET_BITS: u32 = 13;
const BUCKETS: usize = 1 << BUCKET_BITS;

/// The newest word first. Aligned so as to lie in one cache line.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Bucket([Word; 4]);

impl Bucket {
    const EMPTY: Self = Self([Word::EMPTY; 4]);
}

/// Every word that a board spells, in a hash set. A bucket is compared whole, so
/// that hits and misses, which are unpredictable, take the same branches. The few
/// that fill up spill into the next.
struct Spellings {
    paths: Vec<Extension>,
    buckets: Vec<Bucket>,
    /// How the words that score begin, which turns most others away without a lookup.
    openings: [u32; 1024],
}

impl Spellings {
    fn new() -> Self {
        let (all, mut paths) = ((1 << DICE) - 1, Vec::new());
        list_paths(0, all, all, &mut paths);
        let buckets = vec![Bucket::EMPTY; BUCKETS];
        Self {
            paths,
            buckets,
            openings: [0; 1024],
        }
    }

    fn set_board(&mut self, dice: [u8; DICE]) {
        self.buckets.fill(Bucket::EMPTY);
        self.openings.fill(0);
        // Each die's letter at each place in a word.
        let placed = Word::BITS.windows(2).map(|bits| {
            dice.map(|letter| Word::pack(&[letter; DICE], DICE).0 & (bits[1] ^ bits[0]))
        });
        let placed: Vec<_> = placed.collect();
        let mut prefixes = [Word::EMPTY; DICE + 1];
        for path in &self.paths {
            let depth = usize::from(path.depth);
            let word = Word(prefixes[depth].0 | placed[depth][usize::from(path.die)]);
            prefixes[depth + 1] = word;
            if depth == 2 {
                let (at, bit) = word.opening();
                self.openings[at] |= bit;
            }
            if let (at, false) = self.find(word) {
                let Bucket([a, b, c, _]) = self.buckets[at];
                self.buckets[at] = Bucket([word, a, b, c]);
            }
        }
    }

    /// Whether the word is on the board, and has three letters or more.
    fn scores(&self, word: Word) -> bool {
        let (at, bit) = word.opening();
        self.openings[at] & bit != 0 && self.find(word).1
    }

    /// The bucket where the word belongs, and whether it is there.
    fn find(&self, word: Word) -> (usize, bool) {
        let mut at = (word.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - BUCKET_BITS)) as usize;
        loop {
            let Bucket([a, b, c, last]) = self.buckets[at];
            let found = (a == word) | (b == word) | (c == word);
            if last == Word::EMPTY {
                return (at, found);
            }
            if found || last == word {
                return (at, true);
            }
            at = (at + 1) % BUCKETS;
        }
    }
}

/// The points of a word, by whether it is on the board and by its length.
const POINTS: [[u8; DICE + 1]; 2] = [[0; DICE + 1], [0, 0, 0, 1, 1, 2, 3, 5, 11, 11]];

/// Appends each word's score to `text`, as a line.
#[inline(never)] // As for `buffered_guesses`.
fn score(spellings: &Spellings, guesses: &[Guess], text: &mut Vec<u8>) {
    let lines = POINTS.map(|by_len| {
        by_len.map(|points| match points {
            ..10 => ([b'0' + points, b'\n', 0, 0], 2u32),
            _ => ([b'0' + points / 10, b'0' + points % 10, b'\n', 0], 3),
        })
    });
    let start = text.len();
    text.resize(start + 3 * guesses.len() + 1, 0);
    let room = &mut text[start..];
    let mut filled = 0;
    for &Guess { word, len } in guesses {
        let (padded, size) = lines[usize::from(spellings.scores(word))][len];
        room[filled..filled + 4].copy_from_slice(&padded);
        filled += size as usize;
    }
    text.truncate(start + filled);
}

/// How many words are parsed before they are scored. Lookups overlap their cache
/// misses only in a loop of their own.
const BATCH: usize = 512;
/// How much output gathers before it is written.
const OUTPUT_CHUNK: usize = 30_000;

fn solve(input: impl Read, mut out: impl Write) -> Fallible<()> {
    let mut scanner = Scanner::new(input)?;
    let mut spellings = Spellings::new();
    let mut batch = [Guess::new(&[0; DICE], 0); BATCH];
    let mut text = Vec::with_capacity(1 << 15);
    for number in 1..=scanner.number("boards")? {
        spellings.set_board(scanner.board()?);
        let count = scanner.number("words")?;
        writeln!(text, "Case #{number}:")?;
        for done in (0..count).step_by(BATCH) {
            let guesses = &mut batch[..BATCH.min(count - done)];
            scanner.guesses(guesses)?;
            score(&spellings, guesses, &mut text);
            if text.len() >= OUTPUT_CHUNK {
                out.write_all(&text)?;
                text.clear();
            }
        }
    }
    if !scanner.token()?.is_empty() {
        return Err("expected nothing after the last word".into());
    }
    Ok(out.write_all(&text)?)
}

fn main() -> ExitCode {
    match solve(io::stdin().lock(), io::stdout().lock()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("boggle: {error}");
            ExitCode::FAILURE
        }
    }
}
