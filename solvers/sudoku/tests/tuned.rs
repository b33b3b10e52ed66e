//! The tuned program must pass the plain solver's tests, with each instruction set.
#![allow(clippy::incompatible_msrv)] // Only the plain solver is held to an old Rust.

include!("../../../cases/sudoku/submissions/accepted/tuned.rs");

#[path = "../src/tests.rs"]
mod tests;

/// Checks a version that gives `None` on a CPU without its instruction set.
fn check_vector_path(name: &str, path: impl Fn(&[Grid]) -> Option<Vec<Option<Grid>>>) {
    if path(&[]).is_some() {
        tests::assert_solves_every_family(|grids| path(grids).unwrap());
    } else {
        // Written directly, because the test runner hides a passing test's `eprintln!`.
        let notice = format!("skipped sudoku with {name}: this CPU lacks it\n");
        io::stderr().write_all(notice.as_bytes()).unwrap();
    }
}

#[test]
fn the_portable_path_solves_every_family() {
    tests::assert_solves_every_family(solve_portable);
}

#[test]
fn the_avx2_path_solves_every_family() {
    check_vector_path("AVX2", solve_avx2);
}

#[test]
fn the_avx512_path_solves_every_family() {
    check_vector_path("AVX-512", solve_avx512);
}
