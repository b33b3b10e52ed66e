//! In an input of many tests, finds the test that a wrong line of the answer belongs to.
//!
//! Nothing states the format, so every common one is tried. A test is shown only if all the formats
//! that fit the whole file agree on it, and the answer has one part for each test.

use std::ops::Range;
use std::path::Path;

use judge_base::{Size, clean, text};

const MAX_SIZE: Size = Size::mib(8);
const SHOWN_LINES: usize = 10;
/// An input of up to this many lines is shown whole anyway.
const SHORT_INPUT: usize = 5;

/// How many lines a test has.
#[derive(Clone, Copy)]
struct TestShape {
    fixed: usize,
    /// A bit for each number on the test's first line that counts further lines.
    counting_columns: u8,
    /// Whether a line with one count, and that many lines, come last.
    ends_with_list: bool,
}

impl TestShape {
    fn length(self, lines: &[&str]) -> Option<usize> {
        let mut length = self.fixed;
        for column in (0..3).filter(|column| self.counting_columns >> column & 1 == 1) {
            length += lines[0].split_ascii_whitespace().nth(column)?.parse::<u32>().ok()? as usize;
        }
        if self.ends_with_list {
            length += 1 + lines.get(length)?.trim().parse::<u32>().ok()? as usize;
        }
        (1..=lines.len()).contains(&length).then_some(length)
    }

    /// The tests from line `at` on, if they fill `lines` exactly and all start alike.
    fn split(self, lines: &[&str], mut at: usize) -> Option<Vec<Range<usize>>> {
        let width = |line: &str| line.split_ascii_whitespace().take(10).count();
        let (first_width, mut tests) = (width(lines.get(at)?), Vec::new());
        while at < lines.len() {
            let length = self.length(&lines[at..])?;
            let is_one_line = self.fixed == 1 && self.counting_columns == 0 && !self.ends_with_list;
            if !is_one_line && width(lines[at]) != first_width {
                return None;
            }
            tests.push(at..at + length);
            at += length;
        }
        Some(tests)
    }
}

/// Each way to cut `lines` into tests, from line `start` on. `count` is how many there must be.
fn splits(lines: &[&str], start: usize, count: usize) -> Vec<Vec<Range<usize>>> {
    let even = (lines.len() - start) / count;
    let mut fixed_lengths = vec![0, 1, 2, 3, 4];
    if even > 4 {
        fixed_lengths.push(even);
    }
    let shapes = fixed_lengths.into_iter().flat_map(|fixed| {
        (0..16).map(move |bits| TestShape {
            fixed,
            counting_columns: bits & 7,
            ends_with_list: bits > 7,
        })
    });
    shapes
        .filter_map(|shape| shape.split(lines, start))
        .filter(|tests| tests.len() == count)
        .collect()
}

/// The index of the test that `line` of the answer belongs to, if the answer has `count` parts.
fn test_of(answer: &[&str], line: usize, count: usize, are_even: bool) -> Option<usize> {
    // A part may start with words, such as "Case #3:" or "YES".
    let starts_part = |line: &&&str| line.starts_with(char::is_alphabetic);
    if answer.len() == count {
        Some(line)
    } else if answer.iter().filter(starts_part).count() == count && starts_part(&answer.first()?) {
        Some(answer[..=line].iter().filter(starts_part).count() - 1)
    } else if are_even && answer.len().is_multiple_of(count) {
        Some(line / (answer.len() / count))
    } else {
        None
    }
}

/// `line` counts from 1.
fn find(input: &str, answer: &str, line: usize) -> Option<String> {
    let numbered = (1..).zip(input.lines()).filter(|(_, line)| !line.trim().is_empty());
    let (numbers, lines): (Vec<usize>, Vec<_>) = numbered.unzip();
    let answer: Vec<_> = answer.trim_end().lines().collect();
    if lines.len() <= SHORT_INPUT || !(1..=answer.len()).contains(&line) {
        return None;
    }
    // A list that is to be sorted only looks like many tests.
    let sorted = |lines: &[&str]| {
        let mut lines: Vec<_> = lines.iter().map(|line| line.trim().to_owned()).collect();
        lines.sort_unstable();
        lines
    };
    if lines.len() == answer.len() + 1
        && lines[1..] != answer
        && sorted(&lines[1..]) == sorted(&answer)
    {
        return None;
    }
    let stated = lines[0].trim().parse().ok().filter(|count| (2..lines.len()).contains(count));
    let mut found = stated.map_or(Vec::new(), |count| splits(&lines, 1, count));
    if found.is_empty() && answer.len() > 1 {
        // With no count, the tests run to the end of the file, or to a line of zeros.
        let ends_with_zeros = lines.last()?.split_ascii_whitespace().all(|token| token == "0");
        found = splits(&lines[..lines.len() - usize::from(ends_with_zeros)], 0, answer.len());
    }
    let tests = found.first()?;
    let are_even = tests.iter().all(|test| test.len() == tests[0].len());
    let index = test_of(&answer, line - 1, tests.len(), are_even)?;
    let test = tests[index].clone();
    if found.iter().any(|other| other[index] != test) {
        return None;
    }
    let shown = text::head(lines[test.clone()].join("\n").as_bytes(), SHOWN_LINES);
    Some(format!(
        "(test {} of {}, from line {})\n{shown}",
        index + 1,
        tests.len(),
        numbers[test.start]
    ))
}

/// The test's number and first lines, escaped for showing.
pub fn excerpt(input: &Path, answer: &Path, line: u64) -> Option<String> {
    let read = |path: &Path| clean::read_text(path, MAX_SIZE).ok();
    find(&read(input)?, &read(answer)?, line as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A comma stands for a line's end.
    fn found(input: &str, answer: &str, line: usize) -> Option<String> {
        find(&input.replace(',', "\n"), &answer.replace(',', "\n"), line)
            .map(|text| text.replace('\n', ","))
    }

    #[test]
    fn the_common_formats_are_cut_into_tests() {
        for (input, answer, line, test) in [
            ("3,1,5,2,6 7,3,8 9 9", "5,13,26", 3, "(test 3 of 3, from line 6),3,8 9 9"),
            ("3,1 2,..,3 1,#,.,#,2 2,#.,.#", "0,2,2", 2, "(test 2 of 3, from line 4),3 1,#,.,#"),
            (
                "3,2,1 2,3,1 2,1 3,1",
                "YES,1 2,YES,1 2 3,NO",
                4,
                "(test 2 of 3, from line 4),3,1 2,1 3",
            ),
            ("2,7 8,3,1 2 3,1,9,0", "15,6,9", 2, "(test 2 of 3, from line 3),3,1 2 3"),
        ] {
            assert_eq!(found(input, answer, line).as_deref(), Some(test));
        }
    }

    #[test]
    fn one_test_is_not_taken_for_many() {
        assert_eq!(found("5,3,1,2,5,4", "1,2,3,4,5", 2), None);
        assert_eq!(found("5,3,1,2,5,4", "15", 1), None);
    }
}
