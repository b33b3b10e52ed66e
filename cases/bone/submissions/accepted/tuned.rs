// Tempter of the Bone (HDU 1010): is there a path from S to D of exactly T
// steps that repeats no cell?
//
// A maze fits in one 64-bit word, so before every step the search can afford
// to ask which cells are still of use: those joined to the door, less the dead
// ends. A path alternates between the colours of a chessboard, so it needs a
// known number of each, and a shortage of either ends the branch. Hugging the
// walls wastes few cells, which finds the long paths early. On large boards
// it also pays to remember the positions that failed.
//
// The cost is exponential in the worst case, with a few dozen word operations
// a step. Boards may be up to 8 by 8.

use std::collections::HashSet;
use std::io::{self, Read, Write};
use std::process::ExitCode;

const MAX_SIDE: usize = 8;
/// Keeps the record of failed positions to a few MiB.
const MAX_REMEMBERED: usize = 100_000;
const LONG_WAY: u32 = 28;

/// A set of cells: bit `8 * row + column`.
type Cells = u64;

const FIRST_COLUMN: Cells = 0x0101_0101_0101_0101;
const LAST_COLUMN: Cells = FIRST_COLUMN << 7;
const BLACK: Cells = 0xaa55_aa55_aa55_aa55;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Maze {
    /// The `.` cells.
    floor: Cells,
    start: Cells,
    door: Cells,
    steps: u32,
}

fn number(word: Option<&str>, name: &str) -> Result<u32, String> {
    let word = word.ok_or_else(|| format!("{name} is missing"))?;
    word.parse()
        .map_err(|_| format!("{name} must be a whole number below 2^32, not {word:?}"))
}

fn parse_grid<'a>(
    words: &mut impl Iterator<Item = &'a str>,
    rows: usize,
    columns: usize,
) -> Result<Maze, String> {
    if !(1..=MAX_SIDE).contains(&rows) || !(1..=MAX_SIDE).contains(&columns) {
        return Err(format!("N and M must be 1 to 8, not {rows} and {columns}"));
    }
    let mut maze = Maze::default();
    for row in 0..rows {
        let mut column = 0;
        // A row may have spaces between its cells.
        while column < columns {
            for symbol in words.next().ok_or("a maze is cut short")?.chars() {
                if column == columns {
                    return Err(format!("a row is longer than {columns} cells"));
                }
                let cell = 1 << (MAX_SIDE * row + column);
                match symbol {
                    '.' => maze.floor |= cell,
                    'S' => maze.start |= cell,
                    'D' => maze.door |= cell,
                    'X' => {}
                    _ => return Err(format!("a cell must be X, S, D or ., not {symbol:?}")),
                }
                column += 1;
            }
        }
    }
    if !maze.start.is_power_of_two() || !maze.door.is_power_of_two() {
        return Err("a maze must have exactly one S and one D".into());
    }
    Ok(maze)
}

fn parse(input: &str) -> Result<Vec<Maze>, String> {
    let text = input.strip_prefix('\u{feff}').unwrap_or(input);
    let mut words = text.split_whitespace();
    let mut mazes = Vec::new();
    while let first @ Some(_) = words.next() {
        let rows = number(first, "N")?;
        let columns = number(words.next(), "M")?;
        let steps = number(words.next(), "T")?;
        if (rows, columns, steps) == (0, 0, 0) {
            break;
        }
        let grid = parse_grid(&mut words, rows as usize, columns as usize)?;
        mazes.push(Maze { steps, ..grid });
    }
    Ok(mazes)
}

fn solve(mazes: &[Maze]) -> String {
    let verdict = |maze| if escapes(maze) { "YES\n" } else { "NO\n" };
    mazes.iter().map(verdict).collect()
}

/// The cells moved one step in each direction.
fn shifts(cells: Cells) -> [Cells; 4] {
    [
        (cells & !LAST_COLUMN) << 1,
        (cells & !FIRST_COLUMN) >> 1,
        cells << MAX_SIDE,
        cells >> MAX_SIDE,
    ]
}

fn neighbours(cells: Cells) -> Cells {
    let [east, west, south, north] = shifts(cells);
    east | west | south | north
}

/// Everything that has at least two neighbours among `cells`.
fn beside_two(cells: Cells) -> Cells {
    let [east, west, south, north] = shifts(cells);
    (east & west) | (south & north) | ((east | west) & (south | north))
}

fn escapes(maze: &Maze) -> bool {
    let same_colour = (maze.start & BLACK == 0) == (maze.door & BLACK == 0);
    maze.steps > 0 && same_colour == (maze.steps & 1 == 0) && walk(*maze, &mut HashSet::new())
}

/// The floor that a path may use, or `None` if the door is too far away.
fn useful_floor(maze: &Maze) -> Option<Cells> {
    let mut floor = maze.floor;
    loop {
        let passable = floor & beside_two(floor | maze.start | maze.door);
        if passable == floor {
            break;
        }
        floor = passable;
    }
    // Flood from the door: what only the start is joined to leads nowhere.
    let mut reached = 0;
    let mut frontier = maze.door;
    let mut in_time = false;
    for _ in 0..maze.steps {
        let next = neighbours(frontier);
        in_time |= next & maze.start != 0;
        frontier = next & floor & !reached;
        if frontier == 0 {
            break;
        }
        reached |= frontier;
    }
    in_time.then_some(reached)
}

/// Searches a maze whose number of steps is positive and of the right parity.
fn walk(maze: Maze, tried: &mut HashSet<Maze>) -> bool {
    let Some(floor) = useful_floor(&maze) else {
        return false;
    };
    if maze.steps == 1 {
        return true;
    }
    // The cells between start and door alternate, from the other colour on.
    let own = if maze.start & BLACK == 0 {
        !BLACK
    } else {
        BLACK
    };
    if (floor & !own).count_ones() < maze.steps / 2
        || (floor & own).count_ones() < (maze.steps - 1) / 2
    {
        return false;
    }
    let moves = neighbours(maze.start) & floor;
    // Many routes leave the same useful floor behind; a position met again has
    // failed before. Only forks with a long way to go repay the look-up.
    if moves.count_ones() > 1 && maze.steps >= LONG_WAY {
        if tried.len() == MAX_REMEMBERED {
            tried.clear();
        }
        if !tried.insert(Maze { floor, ..maze }) {
            return false;
        }
    }
    let cramped = moves & !beside_two(floor);
    for mut choices in [cramped, moves & !cramped] {
        while choices != 0 {
            let start = choices & choices.wrapping_neg();
            choices ^= start;
            let rest = Maze {
                floor: floor ^ start,
                start,
                door: maze.door,
                steps: maze.steps - 1,
            };
            if walk(rest, tried) {
                return true;
            }
        }
    }
    false
}

fn main() -> ExitCode {
    let mut input = String::new();
    let outcome = io::stdin()
        .read_to_string(&mut input)
        .and_then(|_| parse(&input).map_err(io::Error::other))
        .and_then(|mazes| io::stdout().write_all(solve(&mazes).as_bytes()));
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("bone: {error}");
            ExitCode::FAILURE
        }
    }
}
