use super::*;

#[path = "../../../cases/toolkit.rs"]
mod toolkit;

fn answer(input: &str) -> String {
    solve(&parse(input).unwrap())
}

/// Tries every piece on the first free cell of a grid, one bit a cell.
fn naive(side: usize, rows: &[u64], mut stock: Stock) -> bool {
    let Some(top) = rows.iter().position(|row| row.count_ones() < side as u32) else {
        return stock == Stock::default();
    };
    let left = rows[top].trailing_ones() as usize;
    (1..=MAX_PIECE.min(side - top.max(left))).any(|piece| {
        let cells = ((1 << piece) - 1) << left;
        let mut rows = rows.to_vec();
        let band = &mut rows[top..top + piece];
        if stock[piece] == 0 || band.iter().any(|row| row & cells != 0) {
            return false;
        }
        for row in band.iter_mut() {
            *row |= cells;
        }
        stock[piece] -= 1;
        let tiled = naive(side, &rows, stock);
        stock[piece] += 1;
        tiled
    })
}

/// Every legal cake that has the right area, and a side of at most `max_side`.
fn domain(max_side: usize) -> Vec<Cake> {
    let mut cakes = Vec::new();
    let mut pending = vec![(Stock::default(), MAX_PIECE, MAX_PIECES, 0usize)];
    while let Some((stock, largest, spare, area)) = pending.pop() {
        let side = area.isqrt();
        if side > 0 && side * side == area {
            cakes.push(Cake { side, stock });
        }
        for piece in 1..=largest {
            let area = area + piece * piece;
            if spare > 0 && area <= max_side * max_side {
                let mut stock = stock;
                stock[piece] += 1;
                pending.push((stock, piece, spare - 1, area));
            }
        }
    }
    cakes
}

#[test]
fn sample() {
    let input = "2\n4 8 1 1 1 1 1 3 1 1\n5 6 3 3 2 1 1 1\n";
    assert_eq!(answer(input), "KHOOOOB!\nHUTUTU!\n");
}

#[test]
fn agrees_with_a_naive_search() {
    let mut cakes = domain(12);
    toolkit::Rng::new(1020).shuffle(&mut cakes);
    let mut tileable = 0;
    for cake in &cakes[..500] {
        let expected = naive(cake.side, &vec![0; cake.side], cake.stock);
        assert_eq!(tiles(cake), expected, "{cake:?}");
        tileable += usize::from(expected);
    }
    assert!((30..470).contains(&tileable), "both answers are exercised");
}

#[test]
#[cfg_attr(debug_assertions, ignore = "quick only with --release")]
fn whole_domain() {
    let cakes = domain(MAX_SIDE);
    assert_eq!(cakes.len(), 118_485);
    assert_eq!(cakes.iter().filter(|cake| tiles(cake)).count(), 1_306);
}

#[test]
fn columns_that_add_up_are_not_enough() {
    let input = "1 13 16 7 4 4 4 3 3 3 3 3 3 2 2 2 2 1 1";
    assert_eq!(answer(input), "HUTUTU!\n");
}

#[test]
fn a_ledge_may_grow_before_it_is_faced() {
    assert_eq!(answer("1 20 13 9 7 7 7 6 6 5 5 4 4 4 1 1"), "KHOOOOB!\n");
}

#[test]
fn a_side_of_any_size_is_answered() {
    for side in ["0", "41", "4294967297", "99999999999999999999999999"] {
        assert_eq!(answer(&format!("1 {side} 1 1")), "HUTUTU!\n");
    }
}

#[test]
fn takes_any_spacing() {
    assert_eq!(answer("\u{feff} 1\r\n\r\n2\t4 1  1\r\n1 1"), "KHOOOOB!\n");
}

#[test]
fn refuses_malformed_input() {
    for (input, reason) in [
        ("", "the number of cakes is missing"),
        ("99999999999999999999", "the cake's side is missing"),
        ("1 2 2 1", "a piece's side (1 to 10) is missing"),
        ("1 -2 1 2", "whole number"),
        ("1 2 0", "out of range: 0"),
        ("1 2 17", "out of range: 17"),
        ("1 11 1 11", "out of range: 11"),
        ("1 1 1 1 1", "after the last cake"),
    ] {
        let error = parse(input).unwrap_err();
        assert!(error.contains(reason), "{input:?}: {error}");
    }
}
