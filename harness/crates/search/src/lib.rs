//! Searches for inputs that programs fail: [`stress`] for one program, and [`strengthen`] for the
//! wrong programs that a problem's cases pass.
//!
//! Both get new inputs from `generators`, and the reference's answer to a legal one from [`oracle`].
//! `input_format` learns a format from examples, and `shrink` makes a failing input smaller.

mod generators;
mod input_format;
pub mod oracle;
mod shrink;
pub mod strengthen;
pub mod stress;
