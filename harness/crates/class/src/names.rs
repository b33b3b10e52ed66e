//! Compares the names of files, problems and people, however they were typed.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use judge_base::archive;
use judge_languages::split_copy_number;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A file's name. In one that is not UTF-8 each byte stands for a letter, which keeps different names
/// apart and spells a student's name alike in all of their files.
pub fn of(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    match name.to_str() {
        Some(name) => name.into(),
        None => name.as_encoded_bytes().iter().map(|&byte| char::from(byte)).collect(),
    }
}

/// A file's name without its extension, which for `a.tar.gz` is `tar.gz`.
pub fn stem(file: &str) -> &str {
    archive::stem(file).or(file.rsplit_once('.').map(|(stem, _)| stem)).unwrap_or(file)
}

/// The letters and digits of a name, in lower case and without accents. Two ways of typing one
/// person's name, or one file's, mostly give the same.
pub fn fold(name: &str) -> String {
    let letters =
        name.nfkd().filter(|&letter| !is_combining_mark(letter) && letter.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

/// The words of a name, split at punctuation and where `camelCase` turns, and each folded.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.nfc() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(fold).collect()
}

/// Runs words together, but keeps two numbers apart, so that `q1-1` is not `q11`.
fn joined(words: &[String]) -> String {
    let is_digit = |c: char| c.is_ascii_digit();
    let mut joined = String::new();
    for word in words {
        if joined.ends_with(is_digit) && word.starts_with(is_digit) {
            joined.push('.');
        }
        joined += word;
    }
    joined
}

/// What is left of a name when letter case, accents and punctuation are set aside.
pub fn spelling(name: &str) -> Rc<str> {
    // Every file is compared with every problem for every problem, so each name comes up many times.
    thread_local!(static KNOWN: RefCell<HashMap<String, Rc<str>>> = RefCell::default());
    KNOWN.with_borrow_mut(|known| match known.get(name) {
        Some(spelling) => spelling.clone(),
        None => {
            if known.len() > 10_000 {
                known.clear();
            }
            known.entry(name.into()).or_insert(joined(&words(name)).into()).clone()
        }
    })
}

/// Whether a file's name, with or without its extension, spells the problem's.
pub fn is_called(file: &str, problem: &str) -> bool {
    let wanted = spelling(problem);
    [file, stem(file)].iter().any(|name| spelling(name) == wanted)
}

/// Whether some of a file's words, in a row, spell the problem's name.
pub fn mentions(file: &str, problem: &str) -> bool {
    let (stem, wanted) = (stem(file), spelling(problem));
    if !spelling(stem).contains(&*wanted) {
        return false;
    }
    let words = words(stem);
    (0..words.len())
        .any(|start| (start + 1..=words.len()).any(|end| joined(&words[start..end]) == *wanted))
}

/// Finds the student `ann` in `ann_sum.py`, `sum-ann.py` or `ann_sum (2).py`.
pub fn beside_problem<'a, 'p>(
    file: &'a str,
    problems: impl Iterator<Item = &'p String>,
) -> Option<&'a str> {
    let problems: Vec<_> = problems.map(|problem| spelling(problem)).collect();
    let is_problem = |part: &str| problems.contains(&spelling(part));
    let other_part = |stem: &'a str| {
        for (at, _) in stem.match_indices(['_', '-', '.', ' ']) {
            let (start, end) = (&stem[..at], &stem[at + 1..]);
            let other = if is_problem(end) {
                start
            } else if is_problem(start) {
                end
            } else {
                continue;
            };
            if !other.is_empty() {
                return Some(other);
            }
        }
        None
    };
    other_part(stem(file)).or_else(|| other_part(split_copy_number(stem(file)).0))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::test_support::{awkward_name, seeded};

    #[test]
    fn a_student_is_found_on_either_side_of_the_problem() {
        for (file, student) in [
            ("ann_lee_sum.py", Some("ann_lee")),
            ("Sum-ann.tar.gz", Some("ann")),
            ("ann_sum (2).py", Some("ann")),
            ("_sum.py", None),
            ("ann_sums.py", None),
        ] {
            assert_eq!(beside_problem(file, ["sum".into()].iter()), student, "{file}");
        }
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn any_name_is_read_into_parts_of_itself(name in awkward_name(), problem in awkward_name()) {
            prop_assert!(name.starts_with(split_copy_number(stem(&name)).0));
            let student = beside_problem(&name, [problem].iter());
            prop_assert!(student.is_none_or(|student| !student.is_empty() && name.contains(student)));
        }
    }
}
