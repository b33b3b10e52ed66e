use super::*;

#[path = "../../../cases/toolkit.rs"]
pub mod toolkit;

/// OEIS A000170, from n = 1.
pub const PUBLISHED: [u64; 13] = [1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712];

fn answer(input: &str) -> String {
    String::from_utf8(solve(&parse(input).unwrap())).unwrap()
}

fn peaceful(columns: &[usize], column: usize) -> bool {
    let mut above = columns.iter().rev().zip(1..);
    above.all(|(&other, distance)| other != column && other.abs_diff(column) != distance)
}

/// Every solution in order, grown a row at a time.
fn naive(side: usize) -> Vec<String> {
    let mut boards = vec![Vec::new()];
    for _ in 0..side {
        let grow = |board: &Vec<usize>| -> Vec<_> {
            let safe = (1..=side).filter(|&column| peaceful(board, column));
            safe.map(|column| [&board[..], &[column]].concat())
                .collect()
        };
        boards = boards.iter().flat_map(grow).collect();
    }
    let words = |board: &Vec<usize>| board.iter().map(usize::to_string).collect::<Vec<_>>();
    boards
        .iter()
        .map(|board| words(board).join(" ") + "\n")
        .collect()
}

#[test]
fn counts_are_the_published_ones() {
    for (side, expected) in (1..).zip(PUBLISHED) {
        assert_eq!(answer(&format!("{side} 0")), format!("{expected}\n"));
    }
}

#[test]
fn solves_the_sample_in_any_spacing() {
    for input in ["4 5\n", "4 5", "\u{feff} 4\r\n\t5\r\n\r\n"] {
        assert_eq!(answer(input), "2\n2 4 1 3\n3 1 4 2\n");
    }
}

#[test]
fn lists_what_a_naive_search_finds() {
    let mut rng = toolkit::Rng::new(2);
    for side in 1..=10 {
        let all = naive(side);
        let total = all.len();
        for listed in [0, rng.below(total + 1), total, total + 1] {
            let expected = format!("{total}\n{}", all[..listed.min(total)].concat());
            assert_eq!(answer(&format!("{side} {listed}")), expected);
        }
    }
}

#[test]
fn lists_on_the_largest_board() {
    let first = "1 3 5 2 4 13 15 12 18 20 17 9 16 19 8 10 7 14 6 11\n";
    assert_eq!(list(&parse("20 1").unwrap(), Vec::new()), first.as_bytes());
}

#[test]
fn refuses_malformed_boards() {
    for input in ["", "4", "0 1", "21 1", "4 -1", "4 100001", "4 x", "4 5 6"] {
        assert!(parse(input).is_err(), "{input:?}");
    }
}
