//! What the commands do beyond one round of judging. Nothing here prints: a workflow returns its
//! result, and tells a listener of its progress.
//!
//! Each public module is the policy of the command of that name. They share these helpers:
//!
//! - `validate` asks a problem's validators whether an input is legal.
//! - `generators` makes new inputs, and `oracle` gets the reference's answer to a legal one.
//! - `input_format` learns a format from examples, and `shrink` makes a failing input smaller.
//! - `store` saves a case in a problem's folder.

pub mod add;
pub mod batch;
pub mod compare;
pub mod debug;
pub mod doctor;
pub mod export;
mod generators;
pub mod grade;
mod input_format;
pub mod listen;
pub mod merge;
pub mod new;
mod oracle;
pub mod project;
mod shrink;
pub mod similar;
pub mod starter;
pub mod store;
pub mod strengthen;
pub mod stress;
mod validate;
pub mod verify;

use crate::model::Program;

/// Whether two programs are one file or folder, by whatever paths they were named.
pub fn is_same_program(a: &Program, b: &Program) -> bool {
    a.path().zip(b.path()).is_some_and(|(a, b)| store::is_same_file(a, b))
}
