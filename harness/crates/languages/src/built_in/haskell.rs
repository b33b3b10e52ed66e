//! Haskell.

use crate::rules::Rules;

pub const HASKELL: Rules = Rules { out_of_memory_exit_code: Some(251), ..Rules::NONE };
