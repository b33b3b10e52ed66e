//! Tells which of two versions of one file is the newer, by their names and their dates.

use std::cmp::Ordering;
use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::names::{OLD_WORDS, split_copy_number, words};
use crate::paths::stem_of;

const NEW_WORDS: [&str; 9] = [
    "final",
    "new",
    "fixed",
    "corrected",
    "updated",
    "revised",
    "latest",
    "resubmit",
    "resubmission",
];
/// A number after one of these is the version's.
const NUMBERED_WORDS: [&str; 5] = ["v", "ver", "version", "attempt", "try"];
/// `final` comes after any `v2`.
const RANK_OF_NEW: i64 = 1000;
/// Files whose times are nearer than this may have been copied or unpacked together, in any order.
const SAME_MOMENT: Duration = Duration::from_secs(10);

/// When a file was made, as far as that is known.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dates {
    /// The number that an LMS gave its upload, which is larger for a later one.
    pub upload_number: u64,
    /// The time that the student's archive gives the file.
    pub in_archive: Option<SystemTime>,
    /// The time of the newest file in that archive.
    pub newest_in_archive: Option<SystemTime>,
    /// The time of the file that was handed in, which may be that archive.
    pub on_disk: Option<SystemTime>,
}

impl Dates {
    /// Only times of one kind are compared, as an archive's are in the student's time zone.
    fn order(&self, other: &Self) -> Ordering {
        let times = |of: &Self| [of.in_archive, of.newest_in_archive, of.on_disk];
        for pair in times(self).into_iter().zip(times(other)) {
            if let (Some(own), Some(other)) = pair
                && own.max(other).duration_since(own.min(other)).is_ok_and(|gap| gap > SAME_MOMENT)
            {
                return own.cmp(&other);
            }
        }
        Ordering::Equal
    }
}

/// A file's path, split into what it is and which version of that it says it is.
#[derive(Debug, Default)]
pub struct Version {
    pub folders: Vec<String>,
    pub stem: String,
    /// It is larger for a later version, and 0 if the path says nothing.
    pub rank: i64,
    dates: Dates,
}

/// `sum` and 2 for `sum_v2` or `sum (2)`. `sum-2` gives the same only if `dashes_count`.
fn split_version(mut name: &str, dashes_count: bool) -> (String, i64) {
    let mut rank = 0;
    if dashes_count || name.ends_with(')') {
        let (original, number) = split_copy_number(name);
        (name, rank) = (original, number.into());
    }
    let (mut rest, mut words) = (String::new(), words(name).into_iter().peekable());
    while let Some(word) = words.next() {
        let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let mut number = word[letters.len()..].parse::<u32>().ok();
        if NUMBERED_WORDS.contains(&letters) && number.is_none() {
            number = words.peek().and_then(|next| next.parse().ok());
            if number.is_some() {
                words.next();
            }
        }
        if NUMBERED_WORDS.contains(&letters)
            && let Some(number) = number
        {
            rank += i64::from(number);
        } else if NEW_WORDS.contains(&letters) {
            rank += RANK_OF_NEW + i64::from(number.unwrap_or(0));
        } else if OLD_WORDS.contains(&letters) {
            rank -= RANK_OF_NEW;
        } else if letters != "copy" {
            rest += &word;
        }
    }
    (rest, rank)
}

impl Version {
    /// `ex-2.py` may be another exercise than `ex-1.py`, so `dashes_count` only for a file that is
    /// known to be for the problem.
    pub fn of(name: &str, dashes_count: bool, dates: Dates) -> Self {
        let mut version = Self { dates, ..Self::default() };
        for part in name.split('/') {
            let (rest, rank) = split_version(&stem_of(Path::new(part)), dashes_count);
            version.rank += rank;
            version.folders.push(rest);
        }
        version.stem = version.folders.pop().unwrap_or_default();
        version.folders.retain(|folder| !folder.is_empty());
        version
    }

    /// It is false both ways if nothing tells the two apart, or if their names and dates disagree.
    pub fn is_newer_than(&self, other: &Self) -> bool {
        if self.dates.upload_number != other.dates.upload_number {
            return self.dates.upload_number > other.dates.upload_number;
        }
        let signs = [self.rank.cmp(&other.rank), self.dates.order(&other.dates)];
        signs.contains(&Ordering::Greater) && !signs.contains(&Ordering::Less)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn saved(name: &str, seconds: u64) -> Version {
        let on_disk = Some(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds));
        Version::of(name, true, Dates { on_disk, ..Dates::default() })
    }

    #[test]
    fn names_give_the_order_of_versions() {
        let names = [
            "old/sum.py",
            "sum.py",
            "sum (1).py",
            "Version 2/sum.py",
            "sum-3.py",
            "sum_v10.py",
            "sumFinal.py",
            "sum_final2.py",
        ];
        for pair in names.map(|name| saved(name, 0)).windows(2) {
            assert!(pair[1].is_newer_than(&pair[0]) && !pair[0].is_newer_than(&pair[1]));
            assert_eq!((&*pair[0].stem, pair[0].folders.len()), ("sum", 0));
        }
    }

    #[test]
    fn dates_decide_unless_they_are_close_or_the_names_disagree() {
        assert!(saved("a/sum.py", 100).is_newer_than(&saved("b/sum.py", 0)));
        assert!(!saved("a/sum.py", 5).is_newer_than(&saved("b/sum.py", 0)));
        let (edited, numbered) = (saved("sum.py", 100), saved("sum_v2.py", 0));
        assert!(!edited.is_newer_than(&numbered) && !numbered.is_newer_than(&edited));
    }
}
