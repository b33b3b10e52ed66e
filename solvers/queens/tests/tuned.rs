//! The tuned program must pass the plain solver's tests, and count right with
//! each instruction set.
#![allow(clippy::incompatible_msrv)] // Only the plain solver is held to an old Rust.

include!("../../../cases/queens/submissions/accepted/tuned.rs");

#[path = "../src/tests.rs"]
mod tests;

use tests::{toolkit, PUBLISHED};

fn solve(puzzle: &Puzzle) -> Vec<u8> {
    solve_with(puzzle, Simd::widest_present().step().unwrap())
}

fn naive_completions(rows: &[Row], placed: &mut Vec<(u32, u32)>) -> u64 {
    let Some((row, below)) = rows.split_first() else {
        return 1;
    };
    let y = placed.last().map_or(0, |queen| queen.0) + row.gap;
    let mut found = 0;
    for x in (0..32).filter(|x| row.safe >> x & 1 == 1) {
        if placed
            .iter()
            .all(|&(qy, qx)| qx != x && qx.abs_diff(x) != y - qy)
        {
            placed.push((y, x));
            found += naive_completions(below, placed);
            placed.pop();
        }
    }
    found
}

fn check_path(simd: Simd) {
    let Some(step) = simd.step() else {
        // Written directly, because the test runner hides a passing test's `eprintln!`.
        let notice = format!("skipped queens with {simd:?}: this CPU lacks it\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
        return;
    };
    for (side, expected) in (1..).zip(PUBLISHED) {
        assert_eq!(count(side, step), expected, "n = {side}");
    }

    // The largest boards take too long, so fill a few rows of their width.
    let mut rng = toolkit::Rng::new(1);
    let mut stacks = vec![Stack::EMPTY; MAX_SIDE];
    for round in 0..40 {
        let mut columns: Vec<usize> = (0..MAX_SIDE).collect();
        rng.shuffle(&mut columns);
        columns.truncate(rng.range(1..=8) as usize);
        let mut row = || Row {
            safe: (columns.iter().filter(|_| rng.chance(90))).fold(0, |safe, at| safe | 1 << at),
            gap: rng.range(1..=3) as u32,
        };
        let rows: Vec<Row> = columns.iter().map(|_| row()).collect();
        let expected = naive_completions(&rows, &mut Vec::new());
        assert_eq!(
            completions(&rows, &mut stacks, step),
            expected,
            "round {round}"
        );
    }
}

#[test]
fn portable_path_counts_correctly() {
    check_path(Simd::Portable);
}

#[test]
fn avx2_path_counts_correctly() {
    check_path(Simd::Avx2);
}

#[test]
fn avx512_path_counts_correctly() {
    check_path(Simd::Avx512);
}

#[test]
fn a_named_instruction_set_is_never_swapped_for_another() {
    assert_eq!(Simd::named("portable"), Ok(Simd::Portable));
    assert_eq!(Simd::named("avx2"), Ok(Simd::Avx2));
    assert_eq!(Simd::named("avx512"), Ok(Simd::Avx512));
    assert!(Simd::named("sse2").is_err());
}

#[test]
fn the_default_is_the_widest_instruction_set_present() {
    let sets = [Simd::Portable, Simd::Avx2, Simd::Avx512];
    let widest = sets.into_iter().rfind(|simd| simd.step().is_some());
    assert_eq!(Simd::named("").ok(), widest);
}
