// N queens: count the solutions, and list the first `k` in lexicographic order.
//
// The count places the queens of the board's border first. The eight
// symmetries of the square map borders to borders, so only one border of each
// class is completed, and its queens prune every inner row from the start.
//
// The inner search has no branch per queen. Each row keeps a stack of partial
// placements; a step puts one more queen on a whole batch of them and packs the
// survivors together, 16 at a time with AVX-512 and 8 with AVX2. The widest
// that the CPU has is used, unless `QUEENS_SIMD` names `avx512`, `avx2` or
// `portable`. Naming one that the CPU lacks is an error.
//
// Time grows about sevenfold with each `n`. The search takes under 200 KiB.

use std::io::{Read, Write};
use std::process::ExitCode;

const MAX_SIDE: usize = 20;
const MAX_LISTED: usize = 100_000;

/// How many placements a row gathers before the search goes down to it.
const BATCH: usize = 256;
/// The lanes of the widest vector.
const LANES: usize = 16;
/// A row that is just short of a batch may receive a whole one, and a vector
/// store may run past the last placement.
const CAPACITY: usize = 2 * BATCH + LANES;

#[derive(Debug, PartialEq)]
struct Puzzle {
    side: usize,
    listed: usize,
}

fn parse(input: &str) -> Result<Puzzle, String> {
    let mut tokens = input.trim_start_matches('\u{feff}').split_whitespace();
    let mut number = |name: &str, low: usize, high: usize| {
        let value = tokens.next().and_then(|token| token.parse().ok());
        value
            .filter(|value| (low..=high).contains(value))
            .ok_or(format!("expected {name}, from {low} to {high}"))
    };
    let side = number("n", 1, MAX_SIDE)?;
    let listed = number("k", 0, MAX_LISTED)?;
    match tokens.next() {
        None => Ok(Puzzle { side, listed }),
        Some(_) => Err("expected nothing after k".into()),
    }
}

/// The columns of the top and bottom queens, and the rows of the left and right
/// ones. A queen in a corner serves two sides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Border {
    top: usize,
    bottom: usize,
    left: usize,
    right: usize,
}

impl Border {
    fn all(side: usize) -> impl Iterator<Item = Self> {
        (0..side.pow(4)).map(move |code| Self {
            top: code % side,
            bottom: code / side % side,
            left: code / side.pow(2) % side,
            right: code / side.pow(3),
        })
    }

    /// How many borders this one stands for: its whole symmetry class if it is
    /// the least of them, else none.
    fn weight(self, side: usize) -> u64 {
        let mut image = self;
        let mut unchanged = 0;
        // Two reflections taken in turn walk through all eight symmetries.
        for turn in 0..8 {
            image = if turn % 2 == 0 {
                image.mirrored(side)
            } else {
                image.transposed()
            };
            if image < self {
                return 0;
            }
            unchanged += u64::from(image == self);
        }
        8 / unchanged
    }

    fn mirrored(self, side: usize) -> Self {
        Self {
            top: side - 1 - self.top,
            bottom: side - 1 - self.bottom,
            left: self.right,
            right: self.left,
        }
    }

    fn transposed(self) -> Self {
        Self {
            top: self.left,
            bottom: self.right,
            left: self.top,
            right: self.bottom,
        }
    }

    /// The rows still to fill, or `None` if these queens attack each other.
    fn open_rows(self, side: usize) -> Option<Vec<Row>> {
        let last = side - 1;
        let mut queens = vec![
            (0, self.top),
            (last, self.bottom),
            (self.left, 0),
            (self.right, last),
        ];
        queens.sort_unstable();
        queens.dedup();

        let mut safe = vec![(1u32 << side) - 1; side];
        for &(row, column) in &queens {
            let queen = 1 << column;
            if safe[row] & queen == 0 {
                return None;
            }
            for (other, squares) in safe.iter_mut().enumerate() {
                let distance = other.abs_diff(row);
                *squares &= !(queen | queen << distance | queen >> distance);
            }
            safe[row] = 0;
        }

        let mut above = 0;
        let open = (0..side).filter(|&row| queens.iter().all(|queen| queen.0 != row));
        let rows = open.map(|row| Row {
            safe: safe[row],
            gap: (row - std::mem::replace(&mut above, row)) as u32,
        });
        Some(rows.collect())
    }
}

/// A row with no border queen.
#[derive(Clone, Copy)]
struct Row {
    /// The squares that no border queen attacks.
    safe: u32,
    /// The distance from the open row above, by which the diagonals shift.
    gap: u32,
}

/// A partial placement, as masks over the row that it has reached: the free
/// columns, the squares attacked along each diagonal, and those yet to be tried.
type Placement = [u32; 4];

/// The placements that have reached one row, stored by field for vector loads.
#[derive(Clone)]
struct Stack {
    fields: [[u32; CAPACITY]; 4],
    len: usize,
}

impl Stack {
    const EMPTY: Self = Self {
        fields: [[0; CAPACITY]; 4],
        len: 0,
    };

    /// Pushes the placement if it has a square to try, without a branch.
    #[inline(always)]
    fn keep(&mut self, len: &mut usize, placement: Placement) {
        for (field, mask) in self.fields.iter_mut().zip(placement) {
            field[*len] = mask;
        }
        *len += usize::from(placement[3] != 0);
    }

    /// Pops up to a batch, and returns where it lies. Placements with no free
    /// column follow it, so the spare lanes of its last vector yield nothing.
    fn pop_batch(&mut self) -> std::ops::Range<usize> {
        let end = self.len;
        for field in &mut self.fields {
            field[end..end + LANES].fill(0);
        }
        self.len = end.saturating_sub(BATCH);
        self.len..end
    }
}

/// Tries one square for each placement in a batch of the first stack. Those with
/// squares left return to it, and the children that can go on in the given row
/// join the second stack, which must hold less than a batch.
type Step = fn(&mut Stack, &mut Stack, Row);

fn step_portable(parents: &mut Stack, children: &mut Stack, row: Row) {
    let batch = parents.pop_batch();
    let (mut kept, mut born) = (parents.len, children.len);
    for at in batch {
        let [free, up, down, untried] = std::array::from_fn(|field| parents.fields[field][at]);
        let queen = untried & untried.wrapping_neg();
        parents.keep(&mut kept, [free, up, down, untried ^ queen]);

        let (free, up, down) = (
            free ^ queen,
            (up | queen) << row.gap,
            (down | queen) >> row.gap,
        );
        children.keep(&mut born, [free, up, down, free & row.safe & !(up | down)]);
    }
    (parents.len, children.len) = (kept, born);
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use super::{Row, Stack, Step};
    use std::arch::x86_64::*;

    pub fn detect() -> Option<Step> {
        let present = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("popcnt");
        // SAFETY: the closure is handed out only if the CPU has the features.
        present.then_some(|parents, children, row| unsafe { step(parents, children, row) })
    }

    #[target_feature(enable = "avx512f,popcnt")]
    fn keep(stack: &mut Stack, len: &mut usize, placements: [__m512i; 4]) {
        let alive = _mm512_test_epi32_mask(placements[3], placements[3]);
        for (field, masks) in stack.fields.iter_mut().zip(placements) {
            // Compressing straight to memory is many times slower on Zen 4.
            let packed = _mm512_maskz_compress_epi32(alive, masks);
            // SAFETY: the slice is one vector long.
            unsafe { _mm512_storeu_si512(field[*len..*len + 16].as_mut_ptr().cast(), packed) };
        }
        *len += alive.count_ones() as usize;
    }

    #[target_feature(enable = "avx512f,popcnt")]
    fn step(parents: &mut Stack, children: &mut Stack, row: Row) {
        let safe = _mm512_set1_epi32(row.safe as i32);
        let gap = _mm512_set1_epi32(row.gap as i32);
        let batch = parents.pop_batch();
        let (mut kept, mut born) = (parents.len, children.len);
        for at in batch.step_by(16) {
            // SAFETY: the slice is one vector long.
            let [free, up, down, untried] = std::array::from_fn(|field| unsafe {
                _mm512_loadu_si512(parents.fields[field][at..at + 16].as_ptr().cast())
            });
            let rest = _mm512_and_si512(untried, _mm512_sub_epi32(untried, _mm512_set1_epi32(1)));
            keep(parents, &mut kept, [free, up, down, rest]);

            let queen = _mm512_xor_si512(untried, rest);
            let free = _mm512_xor_si512(free, queen);
            let up = _mm512_sllv_epi32(_mm512_or_si512(up, queen), gap);
            let down = _mm512_srlv_epi32(_mm512_or_si512(down, queen), gap);
            let open = _mm512_andnot_si512(_mm512_or_si512(up, down), _mm512_and_si512(free, safe));
            keep(children, &mut born, [free, up, down, open]);
        }
        (parents.len, children.len) = (kept, born);
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use super::{Row, Stack, Step};
    use std::arch::x86_64::*;

    /// AVX2 cannot compress, so this lists the lanes left by each set of dead ones.
    static SURVIVORS: [[u8; 8]; 256] = {
        let mut table = [[0; 8]; 256];
        let mut dead = 0;
        while dead < 256 {
            let (mut lane, mut len) = (0, 0);
            while lane < 8 {
                table[dead][len] = lane;
                len += !dead >> lane & 1;
                lane += 1;
            }
            dead += 1;
        }
        table
    };

    pub fn detect() -> Option<Step> {
        let present = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt");
        // SAFETY: the closure is handed out only if the CPU has the features.
        present.then_some(|parents, children, row| unsafe { step(parents, children, row) })
    }

    #[target_feature(enable = "avx2,popcnt")]
    fn keep(stack: &mut Stack, len: &mut usize, placements: [__m256i; 4]) {
        let exhausted = _mm256_cmpeq_epi32(placements[3], _mm256_setzero_si256());
        let dead = _mm256_movemask_ps(_mm256_castsi256_ps(exhausted)) as u8;
        let lanes = i64::from_le_bytes(SURVIVORS[usize::from(dead)]);
        let order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(lanes));
        for (field, masks) in stack.fields.iter_mut().zip(placements) {
            let packed = _mm256_permutevar8x32_epi32(masks, order);
            // SAFETY: the slice is one vector long.
            unsafe { _mm256_storeu_si256(field[*len..*len + 8].as_mut_ptr().cast(), packed) };
        }
        *len += dead.count_zeros() as usize;
    }

    #[target_feature(enable = "avx2,popcnt")]
    fn step(parents: &mut Stack, children: &mut Stack, row: Row) {
        let safe = _mm256_set1_epi32(row.safe as i32);
        let gap = _mm256_set1_epi32(row.gap as i32);
        let batch = parents.pop_batch();
        let (mut kept, mut born) = (parents.len, children.len);
        for at in batch.step_by(8) {
            // SAFETY: the slice is one vector long.
            let [free, up, down, untried] = std::array::from_fn(|field| unsafe {
                _mm256_loadu_si256(parents.fields[field][at..at + 8].as_ptr().cast())
            });
            let rest = _mm256_and_si256(untried, _mm256_sub_epi32(untried, _mm256_set1_epi32(1)));
            keep(parents, &mut kept, [free, up, down, rest]);

            let queen = _mm256_xor_si256(untried, rest);
            let free = _mm256_xor_si256(free, queen);
            let up = _mm256_sllv_epi32(_mm256_or_si256(up, queen), gap);
            let down = _mm256_srlv_epi32(_mm256_or_si256(down, queen), gap);
            let open = _mm256_andnot_si256(_mm256_or_si256(up, down), _mm256_and_si256(free, safe));
            keep(children, &mut born, [free, up, down, open]);
        }
        (parents.len, children.len) = (kept, born);
    }
}

/// The instruction sets that have a step.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Simd {
    Portable,
    Avx2,
    Avx512,
}

impl Simd {
    /// The set that a value of `QUEENS_SIMD` asks for.
    fn named(name: &str) -> Result<Self, String> {
        match name {
            "portable" => Ok(Self::Portable),
            "avx2" => Ok(Self::Avx2),
            "avx512" => Ok(Self::Avx512),
            "" => Ok(Self::widest_present()),
            _ => Err("QUEENS_SIMD must be avx512, avx2 or portable".into()),
        }
    }

    /// The step for this instruction set, if the CPU has it.
    fn step(self) -> Option<Step> {
        match self {
            Self::Portable => Some(step_portable),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => avx2::detect(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => avx512::detect(),
            #[cfg(not(target_arch = "x86_64"))]
            _ => None,
        }
    }

    /// The widest set that the CPU has.
    fn widest_present() -> Self {
        [Self::Avx512, Self::Avx2]
            .iter()
            .copied()
            .find(|simd| simd.step().is_some())
            .unwrap_or(Self::Portable)
    }
}

/// Steps the first stack until it holds fewer than `least` placements, and
/// returns how many solutions that completed. `below` has the rows after its own.
fn advance(stacks: &mut [Stack], below: &[Row], least: usize, step: Step) -> u64 {
    let (stack, deeper) = stacks.split_at_mut(1);
    let stack = &mut stack[0];
    let Some((&row, below)) = below.split_first() else {
        // One column is left for the last row, so to get there is to finish.
        return std::mem::take(&mut stack.len) as u64;
    };
    let mut found = 0;
    while stack.len >= least {
        step(stack, &mut deeper[0], row);
        if deeper[0].len >= BATCH {
            found += advance(deeper, below, BATCH, step);
        }
    }
    found
}

/// The ways to fill the open rows. The stacks start and end empty.
fn completions(rows: &[Row], stacks: &mut [Stack], step: Step) -> u64 {
    let Some(first) = rows.first() else {
        return 1;
    };
    let mut len = 0;
    stacks[0].keep(&mut len, [u32::MAX, 0, 0, first.safe]);
    stacks[0].len = len;
    (0..rows.len())
        .map(|depth| advance(&mut stacks[depth..], &rows[depth + 1..], 1, step))
        .sum()
}

fn count(side: usize, step: Step) -> u64 {
    let mut stacks = vec![Stack::EMPTY; side];
    Border::all(side)
        .map(|border| (border, border.weight(side)))
        .filter(|&(_, weight)| weight > 0)
        .filter_map(|(border, weight)| Some((border.open_rows(side)?, weight)))
        .map(|(rows, weight)| weight * completions(&rows, &mut stacks, step))
        .sum()
}

/// Writes solutions in lexicographic order. That order rules out symmetry and
/// batches, but the search stops at the last one wanted.
struct Lister {
    wanted: usize,
    /// The column of each queen placed so far, from 0.
    columns: Vec<u8>,
    text: Vec<u8>,
}

impl Lister {
    fn extend(&mut self, row: usize, [free, up, down, mut untried]: Placement) {
        while untried != 0 && self.wanted > 0 {
            let queen = untried & untried.wrapping_neg();
            untried ^= queen;
            self.columns[row] = queen.trailing_zeros() as u8;
            let (free, up, down) = (free ^ queen, (up | queen) << 1, (down | queen) >> 1);
            let open = free & !(up | down);
            if open != 0 {
                self.extend(row + 1, [free, up, down, open]);
            } else if free == 0 {
                self.write_solution();
            }
        }
    }

    fn write_solution(&mut self) {
        for number in self.columns.iter().map(|column| column + 1) {
            if number >= 10 {
                self.text.push(b'0' + number / 10);
            }
            self.text.extend([b'0' + number % 10, b' ']);
        }
        self.text.pop();
        self.text.push(b'\n');
        self.wanted -= 1;
    }
}

/// Appends the first solutions to `text`.
fn list(puzzle: &Puzzle, text: Vec<u8>) -> Vec<u8> {
    let mut lister = Lister {
        wanted: puzzle.listed,
        columns: vec![0; puzzle.side],
        text,
    };
    let board = (1 << puzzle.side) - 1;
    lister.extend(0, [board, 0, 0, board]);
    lister.text
}

fn solve_with(puzzle: &Puzzle, step: Step) -> Vec<u8> {
    list(puzzle, format!("{}\n", count(puzzle.side, step)).into())
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let name = std::env::var_os("QUEENS_SIMD").unwrap_or_default();
    let simd = Simd::named(&name.to_string_lossy())?;
    let step = simd.step().ok_or(format!("this CPU lacks {simd:?}"))?;
    let mut input = String::new();
    std::io::stdin().read_to_string(&mut input)?;
    Ok(std::io::stdout().write_all(&solve_with(&parse(&input)?, step))?)
}

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("queens: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
