//! Anniversary Cake (POJ 1020): do up to 16 squares, of sides 1 to 10, tile a
//! square cake exactly?
//!
//! The search fixes every piece's column before any piece's row (Huang and Korf,
//! 2012). The pieces that start at a column must be exactly as tall, together, as
//! those that ended just before it. Few layouts survive that, and they are then
//! stacked from the bottom up. The cost is exponential in the number of pieces.

use std::io::{self, Write};
use std::process::ExitCode;

const MAX_PIECES: usize = 16;
const MAX_PIECE: usize = 10;
/// No larger cake can be covered: 16 pieces of side 10 make one of side 40.
const MAX_SIDE: usize = 40;

/// How many pieces there are of each side.
type Stock = [u8; MAX_PIECE + 1];

#[derive(Debug)]
struct Cake {
    side: usize,
    stock: Stock,
}

fn parse(input: &str) -> Result<Vec<Cake>, String> {
    let mut words = input.trim_start_matches('\u{feff}').split_whitespace();
    let mut number = |name: &str, low: usize, high: usize| match words.next() {
        None => Err(format!("{name} is missing")),
        Some(word) if !word.bytes().all(|byte| byte.is_ascii_digit()) => {
            Err(format!("{name} must be a whole number, not {word:?}"))
        }
        // The statement sets no bound on the cake's side, so a number saturates.
        Some(word) => Some(word.parse().unwrap_or(usize::MAX))
            .filter(|value| (low..=high).contains(value))
            .ok_or_else(|| format!("{name} is out of range: {word}")),
    };
    let mut cakes = Vec::new();
    for _ in 0..number("the number of cakes", 0, usize::MAX)? {
        let side = number("the cake's side", 0, usize::MAX)?;
        let mut stock = Stock::default();
        for _ in 0..number("the number of pieces (1 to 16)", 1, MAX_PIECES)? {
            stock[number("a piece's side (1 to 10)", 1, MAX_PIECE)?] += 1;
        }
        cakes.push(Cake { side, stock });
    }
    let stray = |word| Err(format!("unexpected {word:?} after the last cake"));
    words.next().map_or(Ok(cakes), stray)
}

struct Search {
    side: usize,
    /// The pieces that have no column yet.
    unplaced: Stock,
    /// The pieces whose left edge is at each column.
    starting: Vec<Stock>,
    /// The height that pieces starting at each column have yet to fill.
    gaps: Vec<usize>,
}

impl Search {
    /// Fills the gaps from `column` on. Pieces go largest first within a column,
    /// so that each set of them is tried once.
    fn choose_columns(&mut self, column: usize, largest: usize) -> bool {
        if column == self.side {
            return self.choose_rows(&mut vec![0; self.side]);
        }
        if self.gaps[column] == 0 {
            let too_wide = self.unplaced.iter().skip(self.side - column);
            return too_wide.sum::<u8>() == 0 && self.choose_columns(column + 1, MAX_PIECE);
        }
        for piece in (1..=largest.min(self.gaps[column])).rev() {
            if self.unplaced[piece] > 0 && column + piece <= self.side {
                self.unplaced[piece] -= 1;
                self.starting[column][piece] += 1;
                self.gaps[column] -= piece;
                self.gaps[column + piece] += piece;
                if self.choose_columns(column, piece) {
                    return true;
                }
                self.gaps[column + piece] -= piece;
                self.gaps[column] += piece;
                self.starting[column][piece] -= 1;
                self.unplaced[piece] += 1;
            }
        }
        false
    }

    /// Always covers the lowest, leftmost cell. Each column's pieces add up to
    /// the side, so none can stick out at the top.
    fn choose_rows(&mut self, heights: &mut [usize]) -> bool {
        let unfilled = (0..self.side).filter(|&column| heights[column] < self.side);
        let Some(column) = unfilled.min_by_key(|&column| heights[column]) else {
            return true;
        };
        let floor = heights[column];
        (1..=MAX_PIECE).any(|piece| {
            let mut span = column..column + piece;
            if self.starting[column][piece] == 0 || span.any(|at| heights[at] != floor) {
                return false;
            }
            self.starting[column][piece] -= 1;
            heights[column..column + piece].fill(floor + piece);
            let tiled = self.choose_rows(heights);
            heights[column..column + piece].fill(floor);
            self.starting[column][piece] += 1;
            tiled
        })
    }
}

fn tiles(&Cake { side, stock }: &Cake) -> bool {
    let areas = (1..=MAX_PIECE).map(|piece| usize::from(stock[piece]) * piece * piece);
    if side > MAX_SIDE || areas.sum::<usize>() != side * side {
        return false;
    }
    let mut search = Search {
        side,
        unplaced: stock,
        starting: vec![Stock::default(); side],
        gaps: vec![0; side + 1],
    };
    search.gaps[0] = side;
    search.choose_columns(0, MAX_PIECE)
}

fn solve(cakes: &[Cake]) -> String {
    let verdict = |cake| ["HUTUTU!\n", "KHOOOOB!\n"][usize::from(tiles(cake))];
    cakes.iter().map(verdict).collect()
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let cakes = parse(&io::read_to_string(io::stdin())?)?;
    Ok(io::stdout().write_all(solve(&cakes).as_bytes())?)
}

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("cake: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests;
