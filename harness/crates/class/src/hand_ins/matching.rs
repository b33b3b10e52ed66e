//! Decides by a file's name which problem it is for.

use judge_languages::{Claim, split_copy_number};

use crate::course::Course;
use crate::names::{self, is_called, mentions};

/// The words that students put before an exercise's number.
const EXERCISE_WORDS: [&str; 16] = [
    "",
    "ex",
    "exercise",
    "exercice",
    "exercicio",
    "ejercicio",
    "aufgabe",
    "q",
    "question",
    "p",
    "prob",
    "problem",
    "task",
    "part",
    "prog",
    "program",
];

/// How well a file's name matches the problem's. The best match comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameMatch {
    Named,
    /// The file or its folder has one of the names in the problem's `aliases`.
    Alias,
    InFolder,
    Mentions,
    /// The file is called something like `ex1`, and the problem's name has the same number.
    SameNumber,
    /// The name is a typing slip or two from the problem's.
    NearMiss,
    OnlyProblem,
}

impl NameMatch {
    pub fn claim(self) -> Claim {
        if self <= Self::Mentions { Claim::Named } else { Claim::Likely }
    }

    /// Why the file was tried, where that is not plain.
    pub fn remark(self) -> Option<&'static str> {
        match self {
            Self::Alias => Some("its name is an alias of the problem"),
            Self::SameNumber => Some("it has the problem's number"),
            Self::NearMiss => Some("its name is nearly the problem's"),
            _ => None,
        }
    }
}

fn folders_and_file(path: &str) -> (impl DoubleEndedIterator<Item = &str> + Clone, &str) {
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    (folders.split('/').filter(|folder| !folder.is_empty()), file)
}

/// Whether a file has a problem's name, perhaps with the number of an upload added.
fn is_named(file: &str, problem: &str) -> bool {
    is_called(file, problem) || is_called(split_copy_number(names::stem(file)).0, problem)
}

/// Whether a file has a problem's name among its words, or with a number added, as `sum2.py` has.
fn is_about(file: &str, problem: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    mentions(file, problem)
        || (!problem.ends_with(is_digit)
            && names::spelling(names::stem(file).trim_end_matches(is_digit))
                == names::spelling(problem))
}

/// Whether a file, or a folder above it, is named after another problem and not after this one too.
pub fn is_for_other_problem(path: &str, problem: &str, course: &Course) -> bool {
    let (folders, file) = folders_and_file(path);
    let own_names: Vec<_> = course.aliases_of(problem).chain([problem]).collect();
    // `sum2.py` is not for `sum` where there is a `sum2`, but `sum_and_twice.py` is for both.
    let is_also_own = |other: &str| {
        own_names.iter().any(|own| {
            mentions(file, own) && !names::spelling(other).contains(&*names::spelling(own))
        })
    };
    let claims = |other: &&String| {
        is_called(file, other)
            || (mentions(file, other) && !is_also_own(other))
            || folders.clone().any(|folder| is_called(folder, other))
    };
    let mut others = course.problem_names().filter(|other| !own_names.contains(&other.as_str()));
    !own_names.iter().any(|own| is_called(file, own)) && others.any(|other| claims(&other))
}

/// The item, if there is exactly one.
fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    match (items.next(), items.next()) {
        (Some(item), None) => Some(item),
        _ => None,
    }
}

/// The problem that a name such as `ex1` or `Question 02` stands for.
fn by_number<'a>(stem: &str, course: &'a Course) -> Option<(&'a String, NameMatch)> {
    let spelling = names::spelling(stem);
    let word = spelling.trim_end_matches(|c: char| c.is_ascii_digit());
    let number: usize = spelling[word.len()..].parse().ok()?;
    let numbers = |problem: &str| -> Vec<usize> {
        problem
            .split(|c: char| !c.is_ascii_digit())
            .filter_map(|digits| digits.parse().ok())
            .collect()
    };
    let is_usual = EXERCISE_WORDS.contains(&word);
    let fits = |problem: &&String| {
        let has_word =
            || names::spelling(problem).trim_end_matches(|c: char| c.is_ascii_digit()) == word;
        numbers(problem).last() == Some(&number) && (is_usual || has_word())
    };
    Some((only(course.known.iter().filter(fits))?, NameMatch::SameNumber))
}

/// The only problem whose name is a slip or two from `stem`. A different number is no slip.
fn by_near_miss<'a>(stem: &str, course: &'a Course) -> Option<(&'a String, NameMatch)> {
    let typed = names::spelling(stem);
    let digits = |name: &str| name.chars().filter(char::is_ascii_digit).collect::<String>();
    let is_near = |problem: &&String| {
        let wanted = names::spelling(problem);
        let slips = match wanted.chars().count() {
            ..3 => 0,
            3..8 => 1,
            _ => 2,
        };
        digits(&typed) == digits(&wanted) && strsim::damerau_levenshtein(&typed, &wanted) <= slips
    };
    Some((only(course.known.iter().filter(is_near))?, NameMatch::NearMiss))
}

/// How the file at `path` among a student's files is tied to `problem`, if it is.
pub fn name_match(path: &str, problem: &str, course: &Course) -> Option<NameMatch> {
    let (folders, file) = folders_and_file(path);
    let is_in = |name: &str| folders.clone().any(|folder| is_called(folder, name));
    if is_for_other_problem(path, problem, course) {
        return None;
    } else if is_named(file, problem) {
        return Some(NameMatch::Named);
    } else if course
        .aliases_of(problem)
        .any(|alias| is_named(file, alias) || mentions(file, alias) || is_in(alias))
    {
        return Some(NameMatch::Alias);
    } else if is_in(problem) {
        return Some(NameMatch::InFolder);
    } else if is_about(file, problem) {
        return Some(NameMatch::Mentions);
    }
    let stems = [names::stem(file), split_copy_number(names::stem(file)).0];
    let mut stems = stems.into_iter().chain(folders.rev().take(1));
    match stems.find_map(|stem| by_number(stem, course).or_else(|| by_near_miss(stem, course))) {
        Some((guessed, how)) if guessed == problem => Some(how),
        _ if course.graded.len() == 1 => Some(NameMatch::OnlyProblem),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::test_support::{awkward_name, course, seeded};

    #[test]
    fn near_names_and_numbers_find_their_problem() {
        for (problems, file, expected) in [
            (["q1", "q11"], "q1-1.py", Some(("q1", NameMatch::Named))),
            (["ação", "b"], "ac\u{327}a\u{303}o.py", Some(("ação", NameMatch::Named))),
            (["ex01", "ex02"], "Exercise 2.py", Some(("ex02", NameMatch::SameNumber))),
            (["lab01", "lab02"], "lab1/main.c", Some(("lab01", NameMatch::SameNumber))),
            (["sum", "twice"], "ex2.py", None),
            (["sum", "twice"], "twcie.py", Some(("twice", NameMatch::NearMiss))),
            (["part1", "part2"], "part3.py", None),
            (["cat", "car"], "cab.py", None),
            (["sum", "twice"], "ex3.py", None),
        ] {
            let course = course(&problems);
            let found = problems
                .iter()
                .filter_map(|problem| Some((*problem, name_match(file, problem, &course)?)));
            assert_eq!(Vec::from_iter(found), Vec::from_iter(expected), "{file}");
        }
    }

    #[test]
    fn one_file_may_be_for_several_problems() {
        let mut course = course(&["sum", "twice", "sum_digits"]);
        course.aliases = vec![("lab3".into(), "sum".into()), ("lab3".into(), "twice".into())];
        for (file, expected) in [
            ("lab3.py", &["sum", "twice"][..]),
            ("sum_and_twice.py", &["sum", "twice"]),
            ("my_sum_digits.py", &["sum_digits"]),
            ("twice2.py", &["twice"]),
        ] {
            let is_for = |problem: &&String| name_match(file, problem, &course).is_some();
            assert_eq!(Vec::from_iter(course.graded.iter().filter(is_for)), expected, "{file}");
        }
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn no_file_is_for_two_problems(name in awkward_name()) {
            for problems in [["q1", "q11", "q1-2"], ["sum", "sum1", "sums"]] {
                let course = course(&problems);
                let is_named = |problem: &&&str| name_match(&name, problem, &course) == Some(NameMatch::Named);
                prop_assert!(problems.iter().filter(is_named).count() <= 1);
            }
        }
    }
}
