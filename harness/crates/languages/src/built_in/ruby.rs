//! Ruby.

use super::python::has_coding_line;
use crate::rules::{Linking, Rules};

pub const RUBY: Rules =
    Rules { linking: Linking::Imports, declares_encoding: Some(has_coding_line), ..Rules::NONE };
