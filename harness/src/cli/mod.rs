//! The flags and steps that several commands share.
//!
//! `flags` has those of every judging command, `outputs` those that save a report, and `marks` those
//! that write a class's marks. `session` starts the judge, `watch` repeats a command whenever a file
//! that it read is saved, and `paste` reads a case from the terminal.

pub mod flags;
pub mod marks;
pub mod outputs;
pub mod paste;
pub mod session;
pub mod watch;
