//! Tokens compared as numbers.

use judge_model::Tolerance;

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

/// One spelling for each value that a number in decimal notation can have, however long it is.
pub fn canonical(number: &[u8]) -> String {
    let text = String::from_utf8_lossy(number);
    let (mantissa, power) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let Ok(power) = power.parse::<i32>() else { return text.into_owned() };
    let (sign, mantissa) = mantissa.split_at(usize::from(mantissa.starts_with('-')));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let significant = digits.trim_start_matches('0');
    let power = i64::from(power) + significant.len() as i64 - fraction.len() as i64;
    match significant.trim_end_matches('0') {
        "" => "0".into(),
        digits => format!("{sign}.{digits}e{power}"),
    }
}

/// Whether two numbers in decimal notation have exactly the same value.
pub fn are_equal(a: &[u8], b: &[u8]) -> bool {
    a == b || canonical(a) == canonical(b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_tolerance_grows_with_the_answer_and_ends_exactly() {
        let tolerance = Tolerance { absolute: 0.0, relative: 0.01 };
        let close =
            |expected: &str, got: &str| are_close(expected.as_bytes(), got.as_bytes(), tolerance);
        assert!(close("1000", "1010") && close("-1000", "-990") && close("0.3", "0.303"));
        assert!(!close("1000", "1010.000001") && !close("0.001", "0.002") && !close("0", "1e-300"));
        let tolerance = Tolerance { absolute: 0.5, relative: 0.0 };
        assert!(!are_close(b"1e16", b"10000000000000002", tolerance));
    }
}
