//! PHP.

use crate::rules::{Assertions, Linking, Rules};

pub const PHP: Rules = Rules {
    assertions: Assertions { run: &["-d", "zend.assertions=1"], ..Assertions::ALWAYS_ON },
    linking: Linking::Imports,
    end_of_code: Some(end_of_code),
    ..Rules::NONE
};

/// PHP prints whatever follows its closing tag.
fn end_of_code(source: &[u8]) -> usize {
    let last = |tag: &[u8]| source.windows(tag.len()).rposition(|bytes| bytes == tag);
    match last(b"?>") {
        Some(closing) if last(b"<?").is_none_or(|opening| opening < closing) => closing,
        _ => source.len(),
    }
}
