//! Times and sizes, as users type and read them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, de};

/// A positive length of time of at most a week.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Time(pub Duration);

/// A number of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Size(pub u64);

impl Time {
    pub const fn secs(seconds: u64) -> Self {
        Self(Duration::from_secs(seconds))
    }

    pub fn from_seconds(seconds: f64) -> Result<Self, String> {
        if !(0.001..=7.0 * 86_400.0).contains(&seconds) {
            return Err("a time must be between 1ms and a week".into());
        }
        Ok(Self(Duration::from_micros((seconds * 1e6).round() as u64)))
    }

    pub fn millis(self) -> f64 {
        millis(self.0)
    }
}

/// Milliseconds, to the microsecond.
pub fn millis(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

/// A measured time, with the precision that is worth reading.
pub fn show_millis(ms: f64) -> String {
    if ms < 9.95 {
        format!("{} ms", (ms * 10.0).round() / 10.0)
    } else if ms < 999.5 {
        format!("{} ms", ms.round())
    } else {
        format!("{} s", (ms / 10.0).round() / 100.0)
    }
}

impl Size {
    pub const fn mib(count: u64) -> Self {
        Self(count << 20)
    }

    pub fn kib(count: u64) -> Self {
        Self(count.saturating_mul(1024))
    }

    pub fn in_kib(self) -> u64 {
        self.0 >> 10
    }
}

fn split_unit(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = text[number.len()..].to_ascii_lowercase();
    Some((number.trim().parse().ok()?, unit))
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bad = || format!("{text:?} is not a time; write it like 2s, 1.5s or 500ms");
        let (number, unit) = split_unit(text).ok_or_else(bad)?;
        let scale = match unit.as_str() {
            "ms" => 0.001,
            "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
            "m" | "min" => 60.0,
            "h" => 3600.0,
            // A bare 1000 is more likely milliseconds than seconds, so only small ones pass.
            "" if number < 100.0 => 1.0,
            "" => return Err(format!("{number} needs a unit: {number}ms or {number}s")),
            _ => return Err(bad()),
        };
        Self::from_seconds(number * scale)
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bad = || format!("{text:?} is not a size; write it like 256MiB or 1GiB");
        let (number, unit) = split_unit(text).ok_or_else(bad)?;
        // Judges write MB and mean MiB.
        let shift = match unit.as_str() {
            "b" => 0,
            "k" | "kb" | "kib" => 10,
            "m" | "mb" | "mib" => 20,
            "g" | "gb" | "gib" => 30,
            "" => return Err(format!("{number} needs a unit: {number}MiB or {number}KiB")),
            _ => return Err(bad()),
        };
        let bytes = number * (1u64 << shift) as f64;
        if !(1.0..=(1u64 << 40) as f64).contains(&bytes) {
            return Err("a size must be between 1B and 1024GiB".into());
        }
        Ok(Self(bytes as u64))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&show_millis(self.millis()))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (shift, unit) = [(30, "GiB"), (20, "MiB"), (10, "KiB")]
            .into_iter()
            .find(|(shift, _)| self.0 >> shift > 0)
            .unwrap_or((0, "B"));
        let amount = self.0 as f64 / (1u64 << shift) as f64;
        f.pad(&format!("{} {unit}", (amount * 10.0).round() / 10.0))
    }
}

/// Reads a string or a bare number through `FromStr`, so that a settings file
/// takes the same spellings as the command line.
pub fn parse_scalar<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: FromStr<Err = String>,
{
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string or a number")]
    enum Scalar {
        Text(String),
        Number(f64),
    }
    let text = match Scalar::deserialize(deserializer)? {
        Scalar::Text(text) => text,
        Scalar::Number(number) => number.to_string(),
    };
    text.parse().map_err(de::Error::custom)
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_scalar(deserializer)
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_scalar(deserializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_take_the_usual_spellings() {
        for text in ["1.5s", "1500ms", " 1.5 S ", "1.5"] {
            assert_eq!(text.parse::<Time>().unwrap().millis(), 1500.0, "{text}");
        }
        for text in ["", "0s", "-1s", "nan", "infs", "1e30s", "2 apples", "1000"] {
            assert!(text.parse::<Time>().is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_need_a_unit() {
        for text in ["256MiB", "256 mb", "256M", "0.25GiB", "262144KiB"] {
            assert_eq!(text.parse(), Ok(Size::mib(256)), "{text}");
        }
        for text in ["256", "0MiB", "-1MiB", "1e30GiB", "MiB"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }

    #[test]
    fn figures_are_shown_briefly() {
        assert_eq!(Size::kib(10_000).to_string(), "9.8 MiB");
        assert_eq!(show_millis(0.64), "0.6 ms");
        assert_eq!(show_millis(1234.0), "1.23 s");
    }
}
