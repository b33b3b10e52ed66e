// Anniversary Cake (POJ 1020): do up to 16 squares, of sides 1 to 10, tile a
// square cake exactly?
//
// The insight is to fix every piece's column before any piece's row (Huang
// and Korf, 2012). Going left to right, the pieces that start at a column must
// be exactly as tall, together, as those that ended just before it. That picks
// a *set* of pieces at each step where a skyline search tries every order, and
// hardly any set of pieces survives it. The few layouts that do are stacked
// from the bottom up, with almost no choice left.
//
// The cost is exponential in the number of pieces, and the memory beyond the
// input is constant.

use std::io::{self, Read, Write};
use std::process::ExitCode;

const MAX_PIECES: usize = 16;
const MAX_PIECE: usize = 10;
/// No larger cake can be covered: 16 pieces of side 10 make one of side 40.
const MAX_SIDE: usize = 40;

/// How many pieces there are of each side.
type Stock = [u8; MAX_PIECE + 1];

#[derive(Clone, Copy, Debug, PartialEq)]
struct Cake {
    /// Saturates, since the statement sets no bound.
    side: usize,
    stock: Stock,
}

fn next_number<'a>(
    words: &mut impl Iterator<Item = &'a str>,
    name: &str,
    (low, high): (usize, usize),
) -> Result<usize, String> {
    let word = words.next().ok_or_else(|| format!("{name} is missing"))?;
    let value = word.chars().try_fold(0usize, |value, digit| {
        let digit = digit.to_digit(10)? as usize;
        Some(value.saturating_mul(10).saturating_add(digit))
    });
    match value {
        Some(value) if (low..=high).contains(&value) => Ok(value),
        Some(_) => Err(format!("{name} is out of range: {word}")),
        None => Err(format!("{name} must be a whole number, not {word:?}")),
    }
}

fn parse(input: &str) -> Result<Vec<Cake>, String> {
    let words = &mut input.trim_start_matches('\u{feff}').split_whitespace();
    let mut cakes = Vec::new();
    for _ in 0..next_number(words, "the number of cakes", (0, usize::MAX))? {
        let side = next_number(words, "the cake's side", (0, usize::MAX))?;
        let mut stock = Stock::default();
        for _ in 0..next_number(words, "the number of pieces (1 to 16)", (1, MAX_PIECES))? {
            stock[next_number(words, "a piece's side (1 to 10)", (1, MAX_PIECE))?] += 1;
        }
        cakes.push(Cake { side, stock });
    }
    match words.next() {
        Some(word) => Err(format!("unexpected {word:?} after the last cake")),
        None => Ok(cakes),
    }
}

fn solve(cakes: &[Cake]) -> String {
    let verdict = |cake| match tiles(cake) {
        true => "KHOOOOB!\n",
        false => "HUTUTU!\n",
    };
    cakes.iter().map(verdict).collect()
}

fn tiles(&Cake { side, stock }: &Cake) -> bool {
    // How many points of a lattice with this spacing the pieces cover at least.
    let covered = |spacing: usize| -> usize {
        (spacing..=MAX_PIECE)
            .map(|piece| usize::from(stock[piece]) * (piece / spacing).pow(2))
            .sum()
    };
    if side > MAX_SIDE || covered(1) != side * side {
        return false;
    }
    if (2..=MAX_PIECE).any(|spacing| covered(spacing) > (side / spacing).pow(2)) {
        return false;
    }
    let largest = stock.iter().rposition(|&count| count > 0).unwrap_or(0);
    let mut layout = Layout {
        side,
        largest: (largest, stock[largest]),
        stock,
        starting: [Stock::default(); MAX_SIDE],
        freed: [0; MAX_SIDE + 1],
    };
    layout.freed[0] = side;
    layout.advance(0)
}

/// A choice of columns for the pieces, made from left to right.
struct Layout {
    side: usize,
    /// The largest side among all the pieces, and how many have it.
    largest: (usize, u8),
    /// The pieces that have no column yet.
    stock: Stock,
    /// The pieces whose left edge is at each column.
    starting: [Stock; MAX_SIDE],
    /// The total height of the pieces that end just before each column.
    freed: [usize; MAX_SIDE + 1],
}

/// For each side, a bit set of the sums that pieces up to that side can make.
type Sums = [u64; MAX_PIECE + 1];
/// For each side, the total area of the pieces up to that side.
type Areas = [usize; MAX_PIECE + 1];

impl Layout {
    /// Completes a layout in which all columns before `from` are full.
    fn advance(&mut self, from: usize) -> bool {
        let Some(column) = (from..self.side).find(|&column| self.freed[column] > 0) else {
            return self.stack([0; MAX_SIDE]);
        };
        // Of a tiling and its mirror image, one has a largest piece on the left.
        let (largest, copies) = self.largest;
        if self.stock[largest] == copies && 2 * column + largest > self.side {
            return false;
        }
        let mut sums: Sums = [1; MAX_PIECE + 1];
        let mut areas: Areas = [0; MAX_PIECE + 1];
        for piece in 1..=MAX_PIECE {
            let count = self.stock[piece];
            if count > 0 && column + piece > self.side {
                return false;
            }
            sums[piece] = (0..count).fold(sums[piece - 1], |sums, _| sums | sums << piece);
            areas[piece] = areas[piece - 1] + usize::from(count) * piece * piece;
        }
        self.may_finish(column, sums[MAX_PIECE], &areas)
            && self.fill(column, self.freed[column], MAX_PIECE, &sums)
    }

    /// Cuts the uncovered area into columns, then into rows. Each strip's length
    /// must be a sum of pieces, and short strips need enough small pieces.
    fn may_finish(&self, column: usize, sums: u64, areas: &Areas) -> bool {
        let coverable = |length: usize, area_so_far: usize| {
            sums >> length & 1 == 1 && area_so_far <= areas[length.min(MAX_PIECE)]
        };
        let (mut height, mut area) = (0, 0);
        for at in column..self.side {
            height += self.freed[at];
            area += height;
            if !coverable(height, area) {
                return false;
            }
        }
        area = 0;
        for at in (column..self.side).rev() {
            area += self.freed[at] * (self.side - at);
            if self.freed[at] > 0 && !coverable(self.side - at, area) {
                return false;
            }
        }
        true
    }

    /// Tries each set of pieces, none above `largest`, that is `height` tall.
    fn fill(&mut self, column: usize, height: usize, largest: usize, sums: &Sums) -> bool {
        if height == 0 {
            return self.advance(column + 1);
        }
        for piece in (1..=largest.min(height)).rev() {
            if self.stock[piece] == 0 || sums[piece] >> (height - piece) & 1 == 0 {
                continue;
            }
            self.stock[piece] -= 1;
            self.starting[column][piece] += 1;
            self.freed[column + piece] += piece;
            if self.fill(column, height - piece, piece, sums) {
                return true;
            }
            self.freed[column + piece] -= piece;
            self.starting[column][piece] -= 1;
            self.stock[piece] += 1;
        }
        false
    }

    /// Gives the pieces rows, by always covering the lowest, leftmost cell.
    fn stack(&mut self, skyline: [u8; MAX_SIDE]) -> bool {
        let lowest = (0..self.side).min_by_key(|&column| skyline[column]);
        let Some(column) = lowest.filter(|&column| usize::from(skyline[column]) < self.side) else {
            return true;
        };
        let floor = skyline[column];
        let valley = skyline[column..self.side].iter();
        let width = valley.take_while(|&&height| height == floor).count();
        for piece in 1..=width.min(MAX_PIECE) {
            if self.starting[column][piece] == 0 {
                continue;
            }
            // Each column's pieces add up to the side, so none can stick out.
            let mut raised = skyline;
            raised[column..column + piece].fill(floor + piece as u8);
            self.starting[column][piece] -= 1;
            if self.stack(raised) {
                return true;
            }
            self.starting[column][piece] += 1;
        }
        false
    }
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let mut input = String::new();
    io::stdin().read_to_string(&mut input)?;
    let cakes = parse(&input)?;
    drop(input);
    Ok(io::stdout().write_all(solve(&cakes).as_bytes())?)
}

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("cake: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
