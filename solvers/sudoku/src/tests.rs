use super::*;
use std::sync::OnceLock;

#[path = "../../../cases/sudoku/tools/search.rs"]
mod search;
#[path = "../../../cases/toolkit.rs"]
mod toolkit;

use search::Partial;
use toolkit::Rng;

const SAMPLE: &str = include_str!("../../../cases/sudoku/sample/1.in");
const SAMPLE_ANSWER: &str = include_str!("../../../cases/sudoku/sample/1.ans");

fn answer(input: &str) -> Result<String, String> {
    let text = render(&solve(&parse(input.as_bytes())?));
    Ok(String::from_utf8(text).unwrap())
}

/// Grids, and the smallest completion of each.
type Family = (Vec<Grid>, Vec<Option<Grid>>);

/// Checks `solve`, or one instruction set's version of it, on every family of grids.
pub fn assert_solves_every_family(solve: impl Fn(&[Grid]) -> Vec<Option<Grid>>) {
    static FAMILIES: OnceLock<[Family; 5]> = OnceLock::new();
    let families = FAMILIES.get_or_init(|| {
        [
            solved_naively(),
            sparse(),
            needing_many_guesses(),
            hiding_a_contradiction(),
            with_clashing_clues(),
        ]
    });
    for (grids, expected) in families {
        let completions = solve(grids);
        assert_eq!(completions.len(), expected.len());
        for (at, grid) in grids.iter().enumerate() {
            assert_eq!(completions[at], expected[at], "\n{}", search::text(grid));
        }
    }
}

/// Tries the digits upwards in reading order, so it meets the smallest first.
fn naive(partial: Partial) -> Option<Grid> {
    match partial.grid.iter().position(|&digit| digit == 0) {
        Some(cell) => (1..=9).find_map(|digit| naive(partial.with(cell, digit)?)),
        None => Some(partial.grid),
    }
}

fn with_random_clues(rng: &mut Rng, tries: usize) -> Partial {
    (0..tries).fold(Partial::EMPTY, |partial, _| {
        let (cell, digit) = (rng.below(81), rng.range(1..=9) as u8);
        partial.with(cell, digit).unwrap_or(partial)
    })
}

fn solved_naively() -> Family {
    let mut rng = Rng::new(1);
    let mut grids = Vec::new();
    for _ in 0..30 {
        let full = with_random_clues(&mut rng, 6).search(1).completions[0];
        for _ in 0..12 {
            let blank = rng.range(0..=62);
            let mut grid = full.map(|digit| if rng.chance(blank) { 0 } else { digit });
            if rng.chance(30) {
                grid[rng.below(81)] = rng.range(1..=9) as u8;
            }
            grids.push(grid);
        }
    }
    let expected: Vec<_> = grids
        .iter()
        .map(|grid| naive(Partial::new(grid)?))
        .collect();
    assert!(expected.contains(&None) && expected.iter().any(Option::is_some));
    (grids, expected)
}

fn sparse() -> Family {
    let mut rng = Rng::new(2);
    let partials: Vec<_> = (0..32)
        .map(|tries| with_random_clues(&mut rng, tries))
        .collect();
    let grids: Vec<_> = partials.iter().map(|partial| partial.grid).collect();
    let expected: Vec<_> = partials
        .into_iter()
        .map(Partial::smallest_completion)
        .collect();
    (grids, expected)
}

fn needing_many_guesses() -> Family {
    let grids = parse(include_bytes!("../../../cases/sudoku/edge/many-guesses.in")).unwrap();
    let expected: Vec<_> = grids
        .iter()
        .map(|grid| Partial::new(grid)?.smallest_completion())
        .collect();
    (grids, expected)
}

fn hiding_a_contradiction() -> Family {
    // 1, 2 and 3 have only two cells of the last box between them.
    let mut grid = [0; 81];
    for start in [54, 66] {
        grid[start..start + 3].copy_from_slice(&[1, 2, 3]);
    }
    (grid[6], grid[15], grid[24]) = (1, 2, 3);
    (vec![grid], vec![None])
}

fn with_clashing_clues() -> Family {
    // The same row, the same column and the same box as the first cell.
    let grids = [1, 8, 72, 20]
        .map(|other| std::array::from_fn(|cell| 5 * u8::from(cell == 0 || cell == other)));
    (grids.to_vec(), vec![None; 4])
}

#[test]
fn solves_the_sample() {
    assert_eq!(answer(SAMPLE).unwrap(), SAMPLE_ANSWER);
}

#[test]
fn finds_the_smallest_completion_or_none() {
    assert_solves_every_family(solve);
}

#[test]
fn takes_any_spacing() {
    let spread: String = SAMPLE.chars().flat_map(|symbol| [symbol, ' ']).collect();
    let windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    let one_line = format!("\n\t{}", SAMPLE.replace('\n', " "));
    for input in [&spread, &windows, &one_line, SAMPLE.trim_end()] {
        assert_eq!(answer(input).unwrap(), SAMPLE_ANSWER);
    }
    assert_eq!(answer("0").unwrap(), "");
}

#[test]
fn says_where_input_is_malformed() {
    for (input, reason) in [
        ("", "number of grids"),
        ("-1", "number of grids"),
        ("99999999999999999999999", "number of grids"),
        ("4000000000 12", "grid 1, row 1, column 3"),
        (&SAMPLE.replace("060", "0.0"), "grid 1, row 5, column 2"),
        (&SAMPLE.replacen('1', "2", 1), "grid 2, row 1, column 1"),
        (&format!("{SAMPLE}7"), "goes on after 1"),
    ] {
        let error = answer(input).unwrap_err();
        assert!(error.contains(reason), "{input:?} gave {error:?}");
    }
}
