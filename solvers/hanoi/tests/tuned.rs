//! The tuned program must pass the plain solver's tests.
#![allow(clippy::incompatible_msrv)] // Only the plain solver is held to an old Rust.

include!("../../../cases/hanoi/submissions/accepted/tuned.rs");

#[path = "../src/tests.rs"]
mod tests;
