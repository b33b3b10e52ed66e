//! What a file's name says of its part in a program.

use std::path::Path;

use super::files::Fit;
use crate::paths::stem_of;

const DRAFT_WORDS: [&str; 14] = [
    "old", "backup", "bak", "copy", "draft", "test", "tests", "template", "wip", "gen", "brute",
    "check", "setup", "conftest",
];

/// The words of a name in lower case, split at punctuation and where `camelCase` turns.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether a file, or a folder in its path, is named like a draft or a tool.
pub fn is_draft(name: &str) -> bool {
    words(name).iter().any(|word| DRAFT_WORDS.contains(&word.as_str()))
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

impl Fit {
    /// The fit of the file `name` in a folder that is known to be for `problem`.
    pub fn by_name(name: &str, problem: &str) -> Self {
        let (path, wanted) = (Path::new(name), words(problem).concat());
        let (stem, is_wanted) = (stem_of(path), |name: &str| words(name).concat() == wanted);
        let own = words(&stem);
        let signs = [
            is_wanted(&stem) || is_wanted(split_copy_number(&stem).0),
            name.rsplit('/').skip(1).any(is_wanted),
            (1..=own.len()).any(|length| own.windows(length).any(|run| run.concat() == wanted)),
        ];
        let distance = signs.iter().take_while(|holds| !**holds).count();
        Self { name_distance: distance as u8, ..Self::default() }
    }
}
