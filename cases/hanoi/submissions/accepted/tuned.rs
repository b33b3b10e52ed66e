// Towers of Hanoi from any legal position: the shortest way to bring every disk
// to peg 3.
//
// The largest disk that is out of place must move exactly once, with all smaller
// disks waiting on the third peg; then they follow it as a tower. So the answer
// is at most one move and one tower transfer per disk, and the moves of a
// transfer can be read off the bits of a counter.
//
// Twenty disks take up to 2^20 - 1 lines, so the cost is in the printing. A line
// is three copies of fixed size: the word, a step number that is kept as text,
// and a ready-made ending. Memory is one 64 KiB buffer.

use std::io::{self, Write};
use std::process::ExitCode;

const MAX_DISKS: usize = 20;
const GOAL: usize = 3;

/// What a Linux pipe holds.
const BUFFER: usize = 1 << 16;
/// The bytes that writing one line may touch, padding included.
const LINE_ROOM: usize = 48;

/// The peg of each disk, smallest disk first.
fn parse(input: &str) -> Result<Vec<usize>, String> {
    let lines = input.trim_start_matches('\u{feff}').lines();
    let words = lines
        .take_while(|line| !line.trim().is_empty())
        .flat_map(str::split_whitespace);
    let peg = |(disk, word): (usize, &str)| match word.parse() {
        _ if disk > MAX_DISKS => Err(format!("expected at most {MAX_DISKS} disks")),
        Ok(peg @ 1..=3) => Ok(peg),
        _ => Err(format!("expected peg 1, 2 or 3 for disk {disk}")),
    };
    (1..).zip(words).map(peg).collect()
}

fn third_peg(one: usize, other: usize) -> usize {
    6 - one - other
}

/// A number below 10^8, kept in decimal so that printing it needs no division.
struct StepNumber {
    /// ASCII digits, the most significant in the highest byte, then zero bytes.
    digits: u64,
    len: usize,
}

impl StepNumber {
    const ZERO: Self = Self {
        digits: (b'0' as u64) << 56,
        len: 1,
    };

    fn increment(&mut self) {
        for place in (0..self.len).rev() {
            let shift = 56 - 8 * place;
            if (self.digits >> shift) as u8 != b'9' {
                self.digits += 1 << shift;
                return;
            }
            self.digits -= 9 << shift;
        }
        self.digits = u64::from(b'1') << 56 | self.digits >> 8;
        self.len += 1;
    }
}

/// The text of a line after its step number, padded to a size that copies fast.
#[derive(Clone, Copy)]
struct Ending {
    padded: [u8; 32],
    len: usize,
}

impl Ending {
    /// `disk` counts from 0.
    fn new(disk: usize, from: usize, to: usize) -> Self {
        let text = format!(": move disk {} from {from} to {to}\n", disk + 1);
        let mut padded = [0; 32];
        padded[..text.len()].copy_from_slice(text.as_bytes());
        Self {
            padded,
            len: text.len(),
        }
    }
}

struct Printer<W> {
    out: W,
    buffer: Vec<u8>,
    filled: usize,
    step: StepNumber,
}

impl<W: Write> Printer<W> {
    #[inline(always)]
    fn line(&mut self, ending: &Ending) -> io::Result<()> {
        if self.filled > BUFFER - LINE_ROOM {
            self.flush()?;
        }
        self.step.increment();
        let line = &mut self.buffer[self.filled..][..LINE_ROOM];
        let ending_at = 5 + self.step.len;
        // Each copy overwrites the padding of the one before.
        line[..5].copy_from_slice(b"Step ");
        line[5..13].copy_from_slice(&self.step.digits.to_be_bytes());
        line[ending_at..][..32].copy_from_slice(&ending.padded);
        self.filled += ending_at + ending.len;
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        let filled = std::mem::take(&mut self.filled);
        self.out.write_all(&self.buffer[..filled])
    }

    /// Moves a tower of the `height` smallest disks.
    ///
    /// Move `m` takes the disk that the trailing zeros of `m` number. Each disk
    /// circles the pegs in one direction, the opposite of its neighbours'.
    fn transfer(&mut self, height: usize, from: usize, to: usize) -> io::Result<()> {
        let spare = third_peg(from, to);
        let circle = |disk: usize| -> [Ending; 3] {
            let with_the_base = (height - disk) % 2 == 1;
            let pegs = if with_the_base {
                [from, to, spare]
            } else {
                [from, spare, to]
            };
            std::array::from_fn(|turn| Ending::new(disk, pegs[turn], pegs[(turn + 1) % 3]))
        };
        let circles: Vec<_> = (0..height).map(circle).collect();
        for m in 1..1u32 << height {
            let disk = m.trailing_zeros();
            let earlier_turns = m >> (disk + 1);
            self.line(&circles[disk as usize][earlier_turns as usize % 3])?;
        }
        Ok(())
    }

    /// Brings the smallest disks, which stand on `pegs`, to `goal`.
    fn gather(&mut self, pegs: &[usize], goal: usize) -> io::Result<()> {
        let Some(disk) = pegs.iter().rposition(|&peg| peg != goal) else {
            return Ok(());
        };
        let spare = third_peg(pegs[disk], goal);
        self.gather(&pegs[..disk], spare)?;
        self.line(&Ending::new(disk, pegs[disk], goal))?;
        self.transfer(disk, spare, goal)
    }
}

fn solve(pegs: &[usize], out: impl Write) -> io::Result<()> {
    let mut printer = Printer {
        out,
        buffer: vec![0; BUFFER],
        filled: 0,
        step: StepNumber::ZERO,
    };
    printer.gather(pegs, GOAL)?;
    printer.flush()?;
    writeln!(printer.out, "搬好了")
}

/// Reads as far as the blank line, so that disks can be typed at a terminal.
fn read_disks() -> io::Result<String> {
    let mut input = String::new();
    loop {
        let start = input.len();
        io::stdin().read_line(&mut input)?;
        if input[start..].trim().is_empty() {
            return Ok(input);
        }
    }
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    Ok(solve(&parse(&read_disks()?)?, io::stdout().lock())?)
}

fn main() -> ExitCode {
    let Err(error) = run() else {
        return ExitCode::SUCCESS;
    };
    eprintln!("hanoi: {error}");
    ExitCode::FAILURE
}
