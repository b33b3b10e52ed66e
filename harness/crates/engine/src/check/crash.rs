//! Tells a tool that crashed from one that rejected an output.

pub use judge_languages::messages::UncaughtException;
