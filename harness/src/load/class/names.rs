//! What a file's name says of whose it is, and of which problem it solves.

use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

#[derive(Debug, PartialEq)]
pub struct LmsName {
    pub student: String,
    /// Tells namesakes apart.
    pub id: String,
    /// The name under which it was handed in. Empty for a folder.
    pub file: String,
}

/// A file's name. One that is not UTF-8 is read as Latin-1, which keeps different names apart.
pub fn of(path: &Path) -> String {
    let bytes = path.file_name().unwrap_or_default().as_encoded_bytes();
    str::from_utf8(bytes)
        .map_or_else(|_| bytes.iter().map(|&byte| char::from(byte)).collect(), Into::into)
}

fn download(pattern: &Regex, name: &str) -> Option<LmsName> {
    let found = pattern.captures(name)?;
    let file = found.get(3).or(found.get(4))?.as_str().into();
    Some(LmsName { student: found[1].trim().into(), id: found[2].into(), file })
}

/// `Ann Lee_41_assignsubmission_file_a.py`.
pub fn of_moodle(name: &str) -> Option<LmsName> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(.+?)_(\d+)_assignsubmission_[a-z]+_?(.*)$").expect("a constant")
    });
    download(&PATTERN, name)
}

/// `leeann_LATE_41_907_a.py`, or `leeann_41_text.html` for what was typed into a form.
pub fn of_canvas(name: &str) -> Option<LmsName> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(.+?)_(?:(?i:late)_)?(\d+)_(?:\d+_(.+)|((?:text|link)\.html))$")
            .expect("a constant")
    });
    download(&PATTERN, name)
}

pub fn stem(file: &str) -> &str {
    file.rsplit_once('.').map_or(file, |(stem, _)| stem)
}

/// In lower case, and split at punctuation and where `camelCase` turns.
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

/// `sum-2` and `sum (2)` are the second upload of `sum`.
pub fn upload(stem: &str) -> (&str, u32) {
    let bracketed = stem.strip_suffix(')').and_then(|stem| stem.rsplit_once('('));
    let split = bracketed.or_else(|| stem.rsplit_once('-'));
    split
        .and_then(|(name, number)| Some((name.trim_end(), number.parse().ok()?)))
        .unwrap_or((stem, 0))
}

pub fn is_called(file: &str, problem: &str) -> bool {
    let wanted = words(problem).concat();
    [file, stem(file)].iter().any(|name| words(name).concat() == wanted)
}

/// Whether some of its words, in a row, spell the problem's name.
pub fn mentions(file: &str, problem: &str) -> bool {
    let (words, wanted) = (words(stem(file)), words(problem).concat());
    (0..words.len())
        .any(|start| (start + 1..=words.len()).any(|end| words[start..end].concat() == wanted))
}

pub fn is_draft(file: &str) -> bool {
    let signs = [
        "old", "backup", "bak", "copy", "draft", "test", "tests", "template", "wip", "gen",
        "brute", "check", "setup", "conftest",
    ];
    words(file).iter().any(|word| signs.contains(&word.as_str()))
}

/// `ann` from `ann_sum.py`, `sum-ann.py` or `ann_sum (2).py`.
pub fn beside_problem<'a>(file: &'a str, problems: &[String]) -> Option<&'a str> {
    let is_problem =
        |part: &str| problems.iter().any(|problem| words(part).concat() == words(problem).concat());
    let other_part = |stem: &'a str| {
        let splits =
            stem.match_indices(['_', '-', '.', ' ']).map(|(at, _)| (&stem[..at], &stem[at + 1..]));
        let mut names = splits.filter_map(|(start, end)| {
            is_problem(end).then_some(start).or(is_problem(start).then_some(end))
        });
        names.find(|name| !name.is_empty())
    };
    other_part(stem(file)).or_else(|| other_part(upload(stem(file)).0))
}
