//! Sudoku (POJ 2676): print the lexicographically smallest completion of each
//! grid, and nothing for a grid that has none.
//!
//! Each digit keeps the cells open to it as a bit set. The search plays every forced
//! move, and then guesses where there are two choices. If it finds a second completion,
//! each cell in reading order takes the least digit that still leaves one.

use std::io::{self, Write};
use std::process::ExitCode;

/// Digits in reading order, 0 for a blank.
type Grid = [u8; 81];
/// A set of cells, one bit each in reading order.
type Cells = u128;

const ALL: Cells = (1 << 81) - 1;
/// The rows, the columns and the boxes.
const UNITS: [Cells; 27] = {
    let (mut units, mut at) = ([0; 27], 0);
    while at < 9 {
        units[at] = 0o777 << (9 * at);
        units[9 + at] = (ALL / 0o777) << at;
        units[18 + at] = 0o007_007_007 << (at / 3 * 27 + at % 3 * 3);
        at += 1;
    }
    units
};

/// After the count, white space carries no meaning.
fn parse(input: &[u8]) -> Result<Vec<Grid>, String> {
    let input = String::from_utf8_lossy(input);
    let text = input.trim_start_matches('\u{feff}');
    let mut words = text.split_ascii_whitespace();
    let count = words.next().and_then(|word| word.parse().ok());
    let count: usize = count.ok_or("the input must start with the number of grids")?;
    let (mut symbols, mut grids) = (words.flat_map(str::bytes), Vec::new());
    for number in 1..=count {
        let mut grid = [0; 81];
        for (cell, digit) in grid.iter_mut().enumerate() {
            let Some(symbol @ b'0'..=b'9') = symbols.next() else {
                let place = format!("row {}, column {}", cell / 9 + 1, cell % 9 + 1);
                return Err(format!("grid {number}, {place}: expected a digit"));
            };
            *digit = symbol - b'0';
        }
        grids.push(grid);
    }
    let stray = |_| Err(format!("the input goes on after {count} grid(s)"));
    symbols.next().map_or(Ok(grids), stray)
}

#[derive(Clone, Copy)]
struct Board {
    /// The cells where each digit, counted from 0, stands or may still stand.
    places: [Cells; 9],
    filled: Cells,
}

impl Board {
    /// A digit that may not stand in the cell leaves the cell with no candidate.
    fn with(mut self, cell: usize, digit: usize) -> Self {
        let block = 18 + cell / 27 * 3 + cell % 9 / 3;
        let peers = (UNITS[cell / 9] | UNITS[9 + cell % 9] | UNITS[block]) ^ 1 << cell;
        let own = self.places[digit] & !peers;
        self.places = self.places.map(|cells| cells & !(1 << cell));
        self.places[digit] = own;
        self.filled |= 1 << cell;
        self
    }

    fn least_digit(&self, cell: usize) -> usize {
        let lacks_cell = |cells: &&Cells| *cells & 1 << cell == 0;
        self.places.iter().take_while(lacks_cell).count()
    }

    /// The first completion that `wanted` accepts.
    fn find(mut self, wanted: &mut impl FnMut(Self) -> bool) -> Option<Self> {
        // The cells that have at least one, two and three candidates.
        let (mut one, mut two, mut three) = (0, 0, 0);
        for cells in self.places {
            (one, two, three) = (one | cells, two | one & cells, three | two & cells);
        }
        if one != ALL || self.filled == ALL {
            return (one == ALL && wanted(self)).then_some(self);
        }
        let (before, singles, pairs) = (self.filled, ALL & !two & !self.filled, two & !three);
        let tightest = [singles, pairs, two]
            .iter()
            .copied()
            .find(|&cells| cells != 0);
        let cell = tightest?.trailing_zeros() as usize;
        let mut guess = (cell, self.least_digit(cell));
        if singles != 0 {
            return self.with(guess.0, guess.1).find(wanted);
        }
        for digit in 0..9 {
            for unit in UNITS {
                let cells = self.places[digit] & unit;
                let after_first = cells & cells.checked_sub(1)?;
                if after_first == 0 && cells & self.filled == 0 {
                    self = self.with(cells.trailing_zeros() as usize, digit);
                } else if pairs == 0 && after_first.is_power_of_two() {
                    guess = (cells.trailing_zeros() as usize, digit);
                }
            }
        }
        if self.filled == before {
            if let found @ Some(_) = self.with(guess.0, guess.1).find(wanted) {
                return found;
            }
            self.places[guess.1] &= !(1 << guess.0);
        }
        self.find(wanted)
    }
}

fn smallest_completion(grid: &Grid) -> Option<Grid> {
    let (places, filled) = ([ALL; 9], 0);
    let mut board = Board { places, filled };
    for cell in (0..81).filter(|&cell| grid[cell] != 0) {
        board = board.with(cell, usize::from(grid[cell] - 1));
    }
    let mut latest = None;
    let second = board.find(&mut |found| latest.replace(found).is_some());
    let mut best = latest?;
    if second.is_some() {
        for cell in 0..81 {
            let attempt = |digit| board.with(cell, digit).find(&mut |_| true);
            best = (0..best.least_digit(cell))
                .find_map(attempt)
                .unwrap_or(best);
            board = board.with(cell, best.least_digit(cell));
        }
    }
    Some(std::array::from_fn(|cell| best.least_digit(cell) as u8 + 1))
}

fn solve(grids: &[Grid]) -> Vec<Option<Grid>> {
    grids.iter().map(smallest_completion).collect()
}

fn render(completions: &[Option<Grid>]) -> Vec<u8> {
    let rows = completions.iter().flatten().flat_map(|grid| grid.chunks(9));
    let lines = rows.map(|row| row.iter().map(|digit| b'0' + digit).chain([b'\n']));
    lines.flatten().collect()
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let grids = parse(io::read_to_string(io::stdin())?.as_bytes())?;
    Ok(io::stdout().write_all(&render(&solve(&grids)))?)
}

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("sudoku: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests;
