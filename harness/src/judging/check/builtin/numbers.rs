//! Tokens compared as numbers.

use crate::model::Tolerance;

/// Decimal notation only: `nan`, `inf` and numbers too large for a double are words.
fn parse(token: &[u8]) -> Option<f64> {
    let number: f64 = std::str::from_utf8(token).ok()?.parse().ok()?;
    number.is_finite().then_some(number)
}

pub fn are_close(expected: &[u8], got: &[u8], tolerance: Tolerance) -> bool {
    let (Some(expected), Some(got)) = (parse(expected), parse(got)) else { return false };
    let allowed = tolerance.absolute.max(tolerance.relative * expected.abs());
    // An error of exactly the tolerance must not fail by the rounding of the two numbers.
    let rounding = (f64::EPSILON * expected.abs().max(got.abs())).min(allowed * 1e-6);
    (expected - got).abs() <= allowed + rounding
}
