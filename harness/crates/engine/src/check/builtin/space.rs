//! What separates tokens.

/// As C's `isspace`. Rust's `is_ascii_whitespace` leaves out the vertical tab.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}
