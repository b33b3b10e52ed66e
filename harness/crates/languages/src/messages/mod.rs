//! Reads what compilers and runtimes print. A program can print any of it too, so a caller must not
//! let these readings earn a program anything.

mod compilers;
mod exceptions;
mod sanitizers;
mod signs;

pub use compilers::*;
pub use exceptions::{crash_kind, last_exception};
pub use sanitizers::{failed_check, sanitizer_finding, uses_uninitialised_value};
pub use signs::*;
