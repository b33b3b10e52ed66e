//! Names and numbers, as other judges' tools take them.

use judge_base::Size;
use judge_base::text::shell_word;
use serde::{Serialize, Serializer};

/// A name that every system takes for a file.
pub fn portable_name(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    let name = name.replace('/', "-").replace(|c| !is_plain(c), "_");
    match name.trim_matches('-') {
        "" => "_".into(),
        name => name.into(),
    }
}

/// Rounds up to whole mebibytes.
pub fn mebibytes(size: Size) -> u64 {
    size.0.div_ceil(1 << 20)
}

/// A number that is written as an integer if it is one. Some tools refuse `40.0` points.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Number(pub f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0 as i64 as f64 == self.0 {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

/// The words as arguments in a shell script, each after a space.
pub fn shell_words(words: &[String]) -> String {
    words.iter().map(|word| format!(" {}", shell_word(word))).collect()
}
