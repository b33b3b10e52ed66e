//! How a score is written, in a file and for a reader.

use serde::Serializer;

/// Writes 100 and not 100.0.
pub fn plain_number<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if number.fract() == 0.0 && number.abs() < 1e15 {
        serializer.serialize_i64(*number as i64)
    } else {
        serializer.serialize_f64(*number)
    }
}

/// Rounds a score to two decimal places, and never to minus zero.
pub fn round_score(score: f64) -> f64 {
    (score * 100.0).round() / 100.0 + 0.0
}

pub fn show_score(score: f64) -> String {
    round_score(score).to_string()
}
