//! Searches for inputs that programs fail.
//!
//! - [`stress`] looks for an input that one submission fails, and shrinks it.
//! - [`strengthen`] looks for wrong programs that a problem's cases pass, and for cases that fail them.
//!
//! Both are built on the same parts:
//!
//! | Module | Job |
//! |---|---|
//! | `generators` | makes inputs with the problem's generators |
//! | `oracle` | validates an input, and has the reference answer it |
//! | `input_format` | learns a format from examples, and edits inputs within it |
//! | `shrink` | makes a failing input smaller |
//! | `tokens` | splits an input into lines and tokens |

mod generators;
mod input_format;
mod oracle;
mod shrink;
pub mod strengthen;
pub mod stress;
mod tokens;

pub use oracle::refuse_command_lines;
