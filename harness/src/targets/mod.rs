//! Finds the problems and programs that the words of a command line mean.
//!
//! `resolve` is the one reading of TARGET and SUB: it takes [`TypedWords`], and gives a [`Selection`].
//! It asks `by_path` for the problem that a name or a path means, and `by_source` for the one that a
//! source solves. Both have `open` load it and apply its settings. All are methods of the [`Loader`].

mod by_path;
mod by_source;
mod loader;
pub mod namesake;
mod open;
mod resolve;
mod suite;
mod words;
mod zips;

pub use loader::Loader;
pub use resolve::{ProblemNeeds, Selection, make_solver, only_problem, solver};
pub use words::TypedWords;
