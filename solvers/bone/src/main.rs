//! Tempter of the Bone (HDU 1010): is there a path from S to D of exactly T
//! steps that repeats no cell? Boards may be up to 8 by 8.
//!
//! A maze fits in one 64-bit word, so before every step the search can afford to
//! flood it from the door. A path alternates between the colours of a chessboard,
//! so it needs a known number of each, and a shortage among the flooded cells ends
//! the branch. The cost is exponential in the worst case.

use std::io::{self, Write};
use std::process::ExitCode;

/// A set of cells: bit `8 * row + column`.
type Cells = u64;

const FIRST_COLUMN: Cells = 0x0101_0101_0101_0101;
const BLACK: Cells = 0xaa55_aa55_aa55_aa55;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Maze {
    /// The `.` cells.
    floor: Cells,
    start: Cells,
    door: Cells,
    steps: u32,
}

fn parse(input: &str) -> Result<Vec<Maze>, String> {
    let text = input.trim_start_matches('\u{feff}');
    let (mut words, mut mazes) = (text.split_whitespace().peekable(), Vec::new());
    while words.peek().is_some() {
        let mut number = |name: &str| {
            let word = words.next().ok_or(format!("{name} is missing"))?;
            let reason = format!("{name} must be a whole number below 2^32, not {word:?}");
            word.parse::<u32>().or(Err(reason))
        };
        let mut maze = Maze::default();
        let (rows, columns) = (number("N")?, number("M")?);
        maze.steps = number("T")?;
        match (rows, columns, maze.steps) {
            (0, 0, 0) => break,
            (1..=8, 1..=8, _) => {}
            _ => return Err(format!("N and M must be 1 to 8, not {rows} and {columns}")),
        }
        for row in 0..rows {
            // A row may have spaces between its cells.
            let mut symbols = Vec::new();
            while symbols.len() < columns as usize {
                symbols.extend(words.next().ok_or("a maze is cut short")?.chars());
            }
            for (column, symbol) in (0..).zip(symbols) {
                match symbol {
                    _ if column == columns => {
                        return Err(format!("a row is longer than {columns} cells"))
                    }
                    '.' => maze.floor |= 1 << (8 * row + column),
                    'S' => maze.start |= 1 << (8 * row + column),
                    'D' => maze.door |= 1 << (8 * row + column),
                    'X' => {}
                    _ => return Err(format!("a cell must be X, S, D or ., not {symbol:?}")),
                }
            }
        }
        if maze.start.count_ones() != 1 || maze.door.count_ones() != 1 {
            return Err("a maze must have exactly one S and one D".into());
        }
        mazes.push(maze);
    }
    Ok(mazes)
}

/// The cells moved one step east, west, south and north.
fn moves(cells: Cells) -> [Cells; 4] {
    let (east, west) = ((cells << 1) & !FIRST_COLUMN, (cells & !FIRST_COLUMN) >> 1);
    [east, west, cells << 8, cells >> 8]
}

fn neighbours(cells: Cells) -> Cells {
    moves(cells).into_iter().fold(0, |all, moved| all | moved)
}

/// The floor that is near enough to the door for a path to use it, less dead ends.
fn usable_floor(maze: &Maze) -> Cells {
    let [east, west, south, north] = moves(maze.floor | maze.start | maze.door);
    let has_two_exits = (east | west) & (south | north) | east & west | south & north;
    let mut flooded = 0;
    for _ in 1..maze.steps {
        let wider = neighbours(flooded | maze.door) & maze.floor & has_two_exits;
        if wider == flooded {
            break;
        }
        flooded = wider;
    }
    flooded
}

fn escapes(maze: &Maze) -> bool {
    let is_black = maze.start & BLACK != 0;
    let own_colour = if is_black { BLACK } else { !BLACK };
    if maze.steps == 0 || (maze.door & own_colour != 0) != (maze.steps % 2 == 0) {
        return false;
    }
    if maze.steps == 1 {
        return neighbours(maze.start) & maze.door != 0;
    }
    let floor = usable_floor(maze);
    let try_move = |start: Cells| {
        let mut rest = *maze;
        (rest.floor, rest.start, rest.steps) = (floor ^ start, start, maze.steps - 1);
        start & floor != 0 && escapes(&rest)
    };
    // The cells between start and door alternate, from the other colour on.
    (floor & !own_colour).count_ones() >= maze.steps / 2
        && (floor & own_colour).count_ones() >= (maze.steps - 1) / 2
        && moves(maze.start).iter().any(|&start| try_move(start))
}

fn solve(mazes: &[Maze]) -> String {
    let answer = |maze| if escapes(maze) { "YES\n" } else { "NO\n" };
    mazes.iter().map(answer).collect()
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let mazes = parse(&io::read_to_string(io::stdin())?)?;
    Ok(io::stdout().write_all(solve(&mazes).as_bytes())?)
}

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("bone: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests;
