// Sudoku (POJ 2676): print the lexicographically smallest completion of each
// grid, and nothing for a grid that has none.
//
// A digit's candidates in a band of three rows fit in one word, and singles and
// locked candidates then follow from shifts and masks alone. With no branch and
// no table in the way, sixteen grids take each round of deduction together, one
// in each SIMD lane, and only guessing and backtracking go lane by lane. A
// search counts to two; only a grid with several completions then has its cells
// lowered one by one in reading order.
//
// The search is exponential at worst, and keeps one board for each open guess.

use std::array::from_fn;
use std::cmp::Reverse;
use std::io::{self, Read, Write};
use std::process::ExitCode;

/// Digits in reading order, 0 for a blank.
type Grid = [u8; 81];

/// A set of cells, as a word for each band. A row takes ten bits: nine cells,
/// then a guard bit that keeps a carry out of the next row.
type Cells = [u32; 3];

/// The cells where each digit, counted from 0, may still stand.
type Board = [Cells; 9];

const LANES: usize = 16;
const FIRST_COLUMN: u32 = 1 | 1 << 10 | 1 << 20;
const ROW: u32 = 0o777;
const BAND: u32 = ROW * FIRST_COLUMN;
const GUARDS: u32 = FIRST_COLUMN << 9;

/// Marks a board that has just changed. No round leaves these cells open, so the
/// next one counts as progress.
const FRESH: u32 = u32::MAX;

/// How many dead ends a search may meet before it turns to the cells to blame.
const PATIENCE: u32 = 400;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(reason) => {
            eprintln!("sudoku: {reason}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    let completions = solve(&parse(&input)?);
    Ok(io::stdout().write_all(&render(&completions))?)
}

/// After the count, white space carries no meaning.
fn parse(input: &[u8]) -> Result<Vec<Grid>, String> {
    let input = input.strip_prefix(b"\xef\xbb\xbf").unwrap_or(input);
    let input = input.trim_ascii_start();
    let count_len = input.iter().take_while(|b| !b.is_ascii_whitespace());
    let (count, rest) = input.split_at(count_len.count());
    let count: usize = String::from_utf8_lossy(count)
        .parse()
        .map_err(|_| "the input must start with the number of grids")?;
    let mut symbols = rest.iter().filter(|byte| !byte.is_ascii_whitespace());
    let mut grids = Vec::with_capacity(count.min(rest.len() / 81));
    for number in 1..=count {
        let mut grid = [0; 81];
        for (at, cell) in grid.iter_mut().enumerate() {
            let Some(symbol @ b'0'..=b'9') = symbols.next() else {
                let (row, column) = (at / 9 + 1, at % 9 + 1);
                return Err(format!(
                    "grid {number}, row {row}, column {column}: expected a digit"
                ));
            };
            *cell = symbol - b'0';
        }
        grids.push(grid);
    }
    match symbols.next() {
        None => Ok(grids),
        Some(_) => Err(format!("the input goes on after {count} grid(s)")),
    }
}

fn render(completions: &[Option<Grid>]) -> Vec<u8> {
    let mut text = Vec::with_capacity(90 * completions.len());
    for row in completions.iter().flatten().flat_map(|g| g.chunks_exact(9)) {
        let mut line = [b'\n'; 10];
        line[..9].copy_from_slice(&from_fn::<_, 9, _>(|column| b'0' + row[column]));
        text.extend_from_slice(&line);
    }
    text
}

/// The smallest completion of each grid.
fn solve(grids: &[Grid]) -> Vec<Option<Grid>> {
    solve_avx512(grids)
        .or_else(|| solve_avx2(grids))
        .unwrap_or_else(|| solve_portable(grids))
}

/// Defines a copy of `solve_portable` that is vectorised for the given CPU
/// features, and gives `None` on a CPU without them.
macro_rules! solve_with_features {
    ($name:ident, $($feature:tt),+) => {
        #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
        fn $name(grids: &[Grid]) -> Option<Vec<Option<Grid>>> {
            #[cfg(target_arch = "x86_64")]
            if $(is_x86_feature_detected!($feature))&&+ {
                $(#[target_feature(enable = $feature)])+
                unsafe fn vectorised(grids: &[Grid]) -> Vec<Option<Grid>> {
                    solve_portable(grids)
                }
                // SAFETY: the CPU has every feature that the function enables.
                return Some(unsafe { vectorised(grids) });
            }
            None
        }
    };
}

solve_with_features!(solve_avx512, "avx512f", "avx512vl", "bmi1", "popcnt");
solve_with_features!(solve_avx2, "avx2", "bmi1", "popcnt");

/// Keeps every lane busy with a grid until none is left. What is hot below is
/// `inline(always)`, so that it is compiled with the features of each copy.
#[inline(always)]
fn solve_portable(grids: &[Grid]) -> Vec<Option<Grid>> {
    let mut completions = vec![None; grids.len()];
    let mut waiting = grids
        .iter()
        .enumerate()
        .map(|(index, grid)| Search::new(index, grid));
    let mut searches: Vec<Search> = waiting.by_ref().take(LANES).collect();
    let mut batch = Batch::default();
    let mut busy = 0u32;
    for (lane, search) in searches.iter().enumerate() {
        batch.set(lane, &search.settled);
        busy |= 1 << lane;
    }
    while busy != 0 {
        let (dead, stuck) = batch.deduce();
        let mut ended = dead & busy;
        for lane in ones(stuck & busy) {
            let search = &mut searches[lane];
            let open = cells_in(&batch.open, lane);
            if open == [0; 3] {
                search.record(&batch.get(lane));
                ended |= 1 << lane;
            } else {
                let cell = search.choose(open, cells_in(&batch.pairs, lane));
                search.guessed = cell;
                search.untried.push((batch.guess(lane, cell), cell));
            }
        }
        for lane in ones(ended) {
            let search = &mut searches[lane];
            if let Some(board) = search.backtrack() {
                batch.set(lane, &board);
            } else if let Some(board) = search.next_trial() {
                batch.set(lane, &board);
            } else {
                completions[search.index] = search.best;
                match waiting.next() {
                    Some(next) => {
                        batch.set(lane, &next.settled);
                        *search = next;
                    }
                    None => busy ^= 1 << lane,
                }
            }
        }
    }
    completions
}

/// The progress of one grid.
struct Search {
    /// The grid's place in the input.
    index: usize,
    /// The clues, and the cells before `lowering` as they are in `best`.
    settled: Board,
    /// The other branch of each open guess, and the guess's cell.
    untried: Vec<(Board, usize)>,
    /// The cell of the guess that led to the present board.
    guessed: usize,
    dead_ends: u32,
    /// For each cell, `dead_ends` as it was when a guess there last failed.
    blame: [u32; 81],
    /// The smallest completion so far.
    best: Option<Grid>,
    /// After a second completion: the first cell of `best` that may be too large.
    lowering: Option<usize>,
    /// Whether a trial at `lowering` is under way and has found nothing yet.
    on_trial: bool,
}

impl Search {
    fn new(index: usize, grid: &Grid) -> Self {
        // Slot 0 gathers the blanks.
        let mut holding = [[0; 3]; 10];
        for (&digit, &(band, bit)) in grid.iter().zip(&PLACES) {
            holding[usize::from(digit)][band] |= bit;
        }
        Self {
            index,
            settled: from_fn(|digit| from_fn(|band| holding[0][band] | holding[digit + 1][band])),
            untried: Vec::new(),
            guessed: 0,
            dead_ends: 0,
            blame: [0; 81],
            best: None,
            lowering: None,
            on_trial: false,
        }
    }

    /// The cell to guess. A sparse grid can hide a small contradiction behind
    /// many idle guesses, so a search that drags on returns to where it last
    /// failed (conflict ordering), and one with no lead goes in reading order.
    #[inline(always)]
    fn choose(&self, open: Cells, pairs: Cells) -> usize {
        if pairs != [0; 3] && self.dead_ends < PATIENCE {
            return busiest_pair(open, pairs);
        }
        let cells = (0..3).flat_map(|band| ones(open[band]).map(move |bit| cell_at(band, bit)));
        cells
            .min_by_key(|&cell| Reverse(self.blame[cell]))
            .unwrap_or(0)
    }

    /// Leaves a dead end for the other branch of the latest open guess.
    #[inline(always)]
    fn backtrack(&mut self) -> Option<Board> {
        let (board, cell) = self.untried.pop()?;
        self.dead_ends = self.dead_ends.saturating_add(1);
        self.blame[self.guessed] = self.dead_ends;
        // Blame can circle among bystanders, so every cell gets a turn at the front.
        if self.dead_ends >= PATIENCE && self.dead_ends & 7 == 0 {
            self.blame[(self.dead_ends / 8 % 81) as usize] = self.dead_ends + 1;
        }
        self.guessed = cell;
        Some(board)
    }

    /// Notes a completion. Any but the first ends the search or trial under way.
    fn record(&mut self, solved: &Board) {
        let mut grid = [0; 81];
        for (digit, cells) in (1..).zip(solved) {
            for (band, &word) in cells.iter().enumerate() {
                for bit in ones(word) {
                    grid[cell_at(band, bit)] = digit;
                }
            }
        }
        if let Some(best) = self.best {
            grid = grid.min(best);
            self.untried.clear();
            self.lowering.get_or_insert(0);
            self.on_trial = false;
        }
        self.best = Some(grid);
    }

    /// A board whose completions agree with `best` up to some cell and are
    /// smaller there, or `None` once `best` is the smallest.
    fn next_trial(&mut self) -> Option<Board> {
        let (first, best) = (self.lowering?, self.best?);
        for (cell, &(band, bit)) in PLACES.iter().enumerate().skip(first) {
            let digit = usize::from(best[cell] - 1);
            let refuted = std::mem::take(&mut self.on_trial);
            if !refuted && self.settled[..digit].iter().any(|c| c[band] & bit != 0) {
                (self.lowering, self.on_trial) = (Some(cell), true);
                let mut trial = self.settled;
                trial[digit..].iter_mut().for_each(|c| c[band] &= !bit);
                return Some(trial);
            }
            self.settled.iter_mut().for_each(|c| c[band] &= !bit);
            let peers = PEERS[cell];
            self.settled[digit] = from_fn(|band| self.settled[digit][band] & !peers[band]);
            self.settled[digit][band] |= bit;
        }
        None
    }
}

/// `Cells` for every lane.
type LaneCells = [[u32; LANES]; 3];

/// A board in each lane, laid out so that loops over lanes become vector code.
#[derive(Default)]
#[repr(align(64))]
struct Batch {
    digits: [LaneCells; 9],
    /// The cells that had several candidates after the last round.
    open: LaneCells,
    /// Those of them that had exactly two.
    pairs: LaneCells,
}

impl Batch {
    #[inline(always)]
    fn get(&self, lane: usize) -> Board {
        let mut board = Board::default();
        for (cells, lanes) in board.iter_mut().zip(&self.digits) {
            *cells = cells_in(lanes, lane);
        }
        board
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, board: &Board) {
        for (lanes, cells) in self.digits.iter_mut().zip(board) {
            for band in 0..3 {
                lanes[band][lane] = cells[band];
            }
        }
        self.open[0][lane] = FRESH;
    }

    /// One round of deduction. Returns two sets of lanes: those that met a
    /// contradiction, and those that are solved or need a guess.
    #[inline(always)]
    #[allow(clippy::needless_range_loop)] // One index runs through several arrays.
    fn deduce(&mut self) -> (u32, u32) {
        // A naked single is a cell that no earlier and no later digit can take.
        let mut later = [LaneCells::default(); 9];
        for digit in (0..8).rev() {
            for band in 0..3 {
                for lane in 0..LANES {
                    later[digit][band][lane] =
                        later[digit + 1][band][lane] | self.digits[digit + 1][band][lane];
                }
            }
        }
        let mut earlier = LaneCells::default();
        // A digit alone in its row is placed, and the next digits see that at once.
        let mut taken = LaneCells::default();
        let mut placed = [LaneCells::default(); 9];
        let mut faults = [0; LANES];
        for digit in 0..9 {
            for lane in 0..LANES {
                let mut cells = [0; 3];
                for band in 0..3 {
                    let word = self.digits[digit][band][lane] & !taken[band][lane];
                    let naked = word & !(earlier[band][lane] | later[digit][band][lane]);
                    // Adding `BAND` takes one from each row, so this finds two in a row.
                    faults[lane] |= naked & (naked + BAND);
                    cells[band] = lock_in_band(word & (naked | !whole_rows(naked)));
                }
                let cells = lock_in_stacks(cells);
                for band in 0..3 {
                    let word = cells[band];
                    // Only an empty row borrows from its guard.
                    let lowered = word.wrapping_sub(FIRST_COLUMN);
                    faults[lane] |= lowered & GUARDS;
                    let alone = word & !whole_rows(word & lowered);
                    self.digits[digit][band][lane] = word;
                    placed[digit][band][lane] = alone;
                    taken[band][lane] |= alone;
                    earlier[band][lane] |= word;
                }
            }
        }
        // Clear the taken cells for the earlier digits too, and count what is left.
        let mut progress = [0; LANES];
        for band in 0..3 {
            for lane in 0..LANES {
                let (mut once, mut twice, mut thrice) = (0, 0, 0);
                for digit in 0..9 {
                    let word = &mut self.digits[digit][band][lane];
                    *word &= placed[digit][band][lane] | !taken[band][lane];
                    thrice |= twice & *word;
                    twice |= once & *word;
                    once |= *word;
                }
                faults[lane] |= once ^ BAND;
                progress[lane] |= twice ^ self.open[band][lane];
                self.open[band][lane] = twice;
                self.pairs[band][lane] = twice & !thrice;
            }
        }
        let dead = nonzero_lanes(&faults);
        (dead, !dead & !nonzero_lanes(&progress))
    }

    /// Gives a cell its least candidate. Returns the other branch: the board
    /// without that candidate.
    #[inline(always)]
    fn guess(&mut self, lane: usize, cell: usize) -> Board {
        let (band, bit) = PLACES[cell];
        let mut other = self.get(lane);
        let mut candidates = 0u32;
        for (digit, cells) in other.iter().enumerate() {
            candidates |= u32::from(cells[band] & bit != 0) << digit;
            self.digits[digit][band][lane] &= !bit;
        }
        let digit = candidates.trailing_zeros() as usize;
        self.digits[digit][band][lane] |= bit;
        self.open[0][lane] = FRESH;
        other[digit][band] &= !bit;
        other
    }
}

/// The two-candidate cell whose guess is likely to settle the most others.
#[inline(always)]
fn busiest_pair(open: Cells, pairs: Cells) -> usize {
    let (open, pairs) = (joined(open), joined(pairs));
    let (mut left, mut best) = (pairs, (0, 0));
    while left != 0 {
        let bit = left.trailing_zeros() as usize;
        left &= left - 1;
        let cell = cell_at(bit / 32, bit % 32);
        let peers = joined(PEERS[cell]);
        let score = (peers & open).count_ones() + (peers & pairs).count_ones();
        if score > best.0 {
            best = (score, cell);
        }
    }
    best.1
}

#[inline(always)]
fn joined(cells: Cells) -> u128 {
    u128::from(cells[0]) | u128::from(cells[1]) << 32 | u128::from(cells[2]) << 64
}

#[inline(always)]
fn cell_at(band: usize, bit: usize) -> usize {
    27 * band + bit - bit / 10
}

#[inline(always)]
fn cells_in(lanes: &LaneCells, lane: usize) -> Cells {
    [lanes[0][lane], lanes[1][lane], lanes[2][lane]]
}

#[inline(always)]
fn nonzero_lanes(words: &[u32; LANES]) -> u32 {
    let mut lanes = 0;
    for (lane, &word) in words.iter().enumerate() {
        lanes |= u32::from(word != 0) << lane;
    }
    lanes
}

/// Every row of a band that holds one of the given cells.
#[inline(always)]
fn whole_rows(word: u32) -> u32 {
    let carries = (word + BAND) & GUARDS;
    carries - (carries >> 9)
}

/// Rotates fields of a word: the bits of `low` come from `down` places above,
/// and the others from `up` places below.
#[inline(always)]
fn rotate(word: u32, down: u32, up: u32, low: u32) -> u32 {
    (word >> down) & low | (word << up) & !low
}

/// A digit pairs a band's three rows with its three boxes. Keeps the
/// candidates whose row and box meet in some such pairing.
#[inline(always)]
fn lock_in_band(word: u32) -> u32 {
    let next_row = |word| rotate(word, 10, 20, (1 << 20) - 1);
    // The first cell of each three stands for all of them.
    let meets = word | word >> 1 | word >> 2;
    let second = rotate(meets, 3, 6, 0o077 * FIRST_COLUMN);
    let third = rotate(meets, 6, 3, 0o007 * FIRST_COLUMN);
    let paired = next_row(second & next_row(third) | third & next_row(second));
    word & ((paired & (0o111 * FIRST_COLUMN)) * 0b111)
}

/// The same for the three columns and three boxes of each stack.
#[inline(always)]
fn lock_in_stacks(mut cells: Cells) -> Cells {
    let (mut second, mut third) = ([0; 3], [0; 3]);
    for band in 0..3 {
        let columns = cells[band] | cells[band] >> 10 | cells[band] >> 20;
        second[band] = rotate(columns, 1, 2, 0o333);
        third[band] = rotate(columns, 2, 1, 0o111);
    }
    for (band, one, other) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
        let paired = second[one] & third[other] | third[one] & second[other];
        cells[band] &= (paired & ROW) * FIRST_COLUMN;
    }
    cells
}

/// The positions of the set bits, lowest first.
#[inline(always)]
fn ones(mut word: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then_some(word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}

/// The band and the bit of each cell in reading order.
const PLACES: [(usize, u32); 81] = {
    let mut places = [(0, 0); 81];
    let mut cell = 0;
    while cell < 81 {
        places[cell] = (cell / 27, 1 << (cell / 9 % 3 * 10 + cell % 9));
        cell += 1;
    }
    places
};

/// For each cell, those in the same row, column or box.
static PEERS: [Cells; 81] = {
    let mut peers = [[0; 3]; 81];
    let mut cell = 0;
    while cell < 81 {
        let (band, row, column) = (cell / 27, cell / 9 % 3, cell % 9);
        let mut cells = [FIRST_COLUMN << column; 3];
        cells[band] = ROW << (10 * row) | (0b111 * FIRST_COLUMN) << (column / 3 * 3);
        peers[cell] = cells;
        cell += 1;
    }
    peers
};
