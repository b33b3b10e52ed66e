//! What a file's name says of its part in a program.

use std::path::Path;

use crate::paths::{extension_of, stem_of};

pub const OLD_WORDS: [&str; 5] = ["old", "backup", "bak", "draft", "wip"];
const TOOL_WORDS: [&str; 9] =
    ["copy", "test", "tests", "template", "gen", "brute", "check", "setup", "conftest"];

/// The words of a name in lower case, split at punctuation and where `camelCase` turns.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether a file, or a folder in its path, is named as an earlier version.
pub fn is_old(name: &str) -> bool {
    words(name).iter().any(|word| OLD_WORDS.contains(&word.as_str()))
}

/// Whether a file, or a folder in its path, is named like a draft or a tool.
pub fn is_draft(name: &str) -> bool {
    is_old(name) || words(name).iter().any(|word| TOOL_WORDS.contains(&word.as_str()))
}

/// Whether a data file is named like the input of its author's trial run, and lies in or above the
/// `working_folder`. Many programs read `input.txt` in place of standard input if it is there.
pub fn is_trial_input(file: &Path, working_folder: &Path) -> bool {
    let is_named_so = ["in", "input"].contains(&&*stem_of(file).to_lowercase())
        || ["in", "inp"].contains(&&*extension_of(file).to_lowercase());
    is_named_so && file.parent().is_some_and(|folder| working_folder.starts_with(folder))
}

pub fn is_named_main(path: &Path) -> bool {
    words(&stem_of(path)) == ["main"]
}

/// `sum-2` and `sum (2)` are the second copy of `sum`. A stem with no such number has 0.
pub fn split_copy_number(stem: &str) -> (&str, u32) {
    let bracketed = stem.strip_suffix(')').and_then(|stem| stem.rsplit_once('('));
    let split = bracketed.or_else(|| stem.rsplit_once('-'));
    split
        .and_then(|(name, number)| Some((name.trim_end(), number.parse().ok()?)))
        .unwrap_or((stem, 0))
}

/// How far the name of a file is from the problem's, unless it does not name the problem at all.
pub fn distance_from_problem(name: &str, problem: &str) -> Option<u8> {
    let (stem, wanted) = (stem_of(name.as_ref()), words(problem).concat());
    let is_wanted = |name: &str| words(name).concat() == wanted;
    let own = words(stem.trim_end_matches(|c: char| c.is_ascii_digit()));
    let mentions = |own: &[String]| {
        (1..=own.len()).any(|length| own.windows(length).any(|run| run.concat() == wanted))
    };
    if is_wanted(&stem) || is_wanted(split_copy_number(&stem).0) {
        Some(0)
    } else if name.rsplit('/').skip(1).any(is_wanted) {
        Some(1)
    } else if mentions(&words(&stem)) || mentions(&own) {
        Some(2)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_word_marks_a_draft() {
        assert!(is_draft("sumOld.py") && is_draft("backup/sum.py") && is_draft("test_sum.py"));
        assert!(!is_draft("gold.py") && !is_draft("contest/sum.py"));
    }

    #[test]
    fn a_files_own_name_is_nearer_the_problems_than_its_folder_or_a_mention() {
        for (name, distance) in [
            ("TwoSum (2).py", Some(0)),
            ("two_sum/main.py", Some(1)),
            ("ann_two_sum3.py", Some(2)),
            ("two_summer.py", None),
        ] {
            assert_eq!(distance_from_problem(name, "two-sum"), distance, "{name}");
        }
    }
}
