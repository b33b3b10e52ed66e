use std::io::{Cursor, Read};

use judge_model::{Comparison, Layout, Tolerance, Verdict};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Gives its bytes a few at a time, as a pipe may.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = buffer.len().min(self.1);
        self.0.read(&mut buffer[..length])
    }
}

fn difference(answer: &str, output: &str, rules: Comparison, piece: usize) -> Option<Difference> {
    match rules.layout {
        Layout::Unordered => {
            compare_unordered(Cursor::new(answer), Cursor::new(output), rules.ignore_case)
        }
        _ => compare(Cursor::new(answer), 0, Trickle(output.as_bytes(), piece), rules),
    }
    .unwrap()
}

fn check(checker: &str, answer: &str, output: &str) -> String {
    let found = difference(answer, output, Comparison::named(checker).unwrap(), usize::MAX);
    found.map_or("AC".into(), |found| format!("{} {}", found.verdict, found.message))
}

#[test]
fn a_binary_answer_is_compared_byte_for_byte() {
    let verdict = |output| check("tokens", "\n\0\0\0a\n", output)[..2].to_owned();
    assert_eq!(verdict("\n\0\0\0a\n"), "AC");
    for output in ["\t\0\0\0a\n", "\n\0\0\0a ", "\0\0\0a\n", "\n\0\0\0a"] {
        assert_eq!(verdict(output), "PE", "{output:?}");
    }
}

fn naive(answer: &str, output: &str, rules: Comparison) -> Verdict {
    let fold = |text: &str| if rules.ignore_case { text.to_lowercase() } else { text.to_owned() };
    let (answer, output) = (fold(answer), fold(output));
    let lines = |text: &str| -> Vec<Vec<String>> {
        text.trim_end()
            .split('\n')
            .map(|line| line.split_whitespace().map(String::from).collect())
            .collect()
    };
    let (mut a, mut b) = (lines(&answer), lines(&output));
    if matches!(rules.layout, Layout::Unordered | Layout::NonBlankLines) {
        a.retain(|line| !line.is_empty());
        b.retain(|line| !line.is_empty());
    }
    if rules.layout == Layout::Unordered {
        a.sort();
        b.sort();
        return if a == b { Verdict::Ac } else { Verdict::Wa };
    }
    let close = |x: &String, y: &String| match (rules.tolerance, x.parse::<f64>(), y.parse::<f64>())
    {
        (Some(tolerance), Ok(x), Ok(y)) => (x - y).abs() <= tolerance.absolute,
        _ => x == y,
    };
    let (x, y) = (a.concat(), b.concat());
    let shape = |lines: &[Vec<String>]| lines.iter().map(Vec::len).collect::<Vec<_>>();
    let gaps = |text: &str| {
        text.split(|c: char| !c.is_whitespace())
            .filter(|gap| !gap.is_empty())
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let edge = |text: &str| text.starts_with(char::is_whitespace);
    let trimmed_gaps = |text: &str| {
        let text = Vec::from_iter(text.trim_end().split('\n').map(str::trim_end)).join("\n");
        (edge(&text), gaps(&text))
    };
    match rules.layout {
        _ if x.len() != y.len() || !x.iter().zip(&y).all(|(x, y)| close(x, y)) => Verdict::Wa,
        Layout::Lines | Layout::NonBlankLines if shape(&a) != shape(&b) => Verdict::Pe,
        Layout::Exact if gaps(&answer) != gaps(&output) || edge(&answer) != edge(&output) => {
            Verdict::Pe
        }
        Layout::Trimmed if trimmed_gaps(&answer) != trimmed_gaps(&output) => Verdict::Pe,
        _ => Verdict::Ac,
    }
}

/// Two texts made of pieces that are mostly the same, or the same but for spacing.
fn near_pair() -> impl Strategy<Value = (String, String)> {
    let same = "[12aB]{1,9}[ \n]{0,2}".prop_map(|piece| (piece.clone(), piece));
    let spaced = ("[ \n\r\t]{1,3}", "[ \n\r\t]{1,3}");
    let any = ("[12aAbB. \n]{0,2}", "[12aAbB. \n]{0,2}");
    let numeric = Just((" 1.5 ".to_owned(), " 1.50001 ".to_owned()));
    let long = (1..9000usize).prop_map(|length| ("x".repeat(length), "x".repeat(length)));
    let piece = prop_oneof![40 => same, 8 => spaced, 3 => any, 1 => numeric, 1 => long];
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.into_iter().unzip())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn agrees_with_a_naive_comparison(
        (answer, output) in near_pair(),
        layout in prop::sample::select(&[Layout::Tokens, Layout::Lines, Layout::NonBlankLines, Layout::Exact, Layout::Trimmed, Layout::Unordered][..]),
        (ignore_case, numbers) in any::<(bool, bool)>(),
        piece in prop::sample::select(&[3, 17, 1 << 20][..]),
    ) {
        let tolerance = numbers.then_some(Tolerance { absolute: 0.003, relative: 0.0 });
        let rules = Comparison { layout, ignore_case, tolerance };
        let verdict = difference(&answer, &output, rules, piece).map_or(Verdict::Ac, |found| found.verdict);
        prop_assert_eq!(verdict, naive(&answer, &output, rules));
    }
}

#[test]
fn line_ends_matter_only_to_exact() {
    for checker in ["tokens", "lines", "float", "trimmed", "unordered"] {
        assert_eq!(check(checker, "1\r\n2\r\n", "1\n2"), "AC");
        assert_eq!(check(checker, "1\n2\n", "1\r\n2\r\n\r\n"), "AC");
    }
    assert_eq!(
        check("exact", "1\n", "1\r\n"),
        r#"PE line 1, token 2: the spacing differs: expected "\n", got "\r\n""#
    );
}

#[test]
fn tokens_are_never_joined_or_split() {
    assert_eq!(check("tokens", "1\n2", "1 2"), "AC");
    assert_eq!(
        check("lines", "1\n2", "1 2"),
        "PE line 2, token 1: a line break is missing before 2"
    );
    for checker in Comparison::NAMES {
        assert!(check(checker, "12", "1 2").starts_with("WA"), "{checker}");
    }
}

#[test]
fn the_message_says_where() {
    assert_eq!(
        check("tokens", "a\nb cat d\n", "a b cap d"),
        "WA line 2, token 2: expected cat, got cap"
    );
    assert_eq!(
        check("tokens", "1 2\n", "1"),
        "WA line 1, token 2: expected 2, but the output ended"
    );
    assert_eq!(
        check("tokens", "1\n", ""),
        "WA line 1, token 1: expected 1, but the output is empty"
    );
    assert_eq!(
        check("tokens", "1\n", "1 7\n"),
        "WA line 1, token 2: expected the end of the output, got 7"
    );
    assert_eq!(
        check("tokens", "1\n", "1\n7\n"),
        "WA line 2, token 1: expected the end of the output, got 7"
    );
    assert_eq!(
        check("unordered", "a\nb\nb\n", "b\na\n"),
        "WA line 2 of the answer is missing from the output: b"
    );
}

#[test]
fn a_late_difference_has_a_short_context() {
    let lines = "7\n".repeat(1_000_000);
    let found = difference(
        &format!("{lines}1\n"),
        &format!("{lines}2\n"),
        Comparison::default(),
        usize::MAX,
    )
    .unwrap();
    assert_eq!(found.message, "line 1000001, token 1: expected 1, got 2");
    assert_eq!((&*found.expected, &*found.output), ("7\n7\n1\n", "7\n7\n2\n"));

    let line = "x".repeat(10 << 20);
    let found =
        difference(&format!("{line}1"), &format!("{line}2"), Comparison::default(), usize::MAX)
            .unwrap();
    assert!(
        found.message.starts_with("line 1, token 1: expected …xxx")
            && found.message.ends_with("x2")
    );
    assert!(found.message.len() + found.output.len() < 300);
}

#[test]
fn only_decimal_numbers_are_close() {
    for output in ["1.5", "1.5000014", "15e-1", "+1.4999985"] {
        assert_eq!(check("float", "1.5", output), "AC", "{output}");
    }
    for output in ["nan", "inf", "-nan", "1e999", "0x1.8p0", "1.500002", "1,5"] {
        assert!(check("float", "1.5", output).starts_with("WA"), "{output}");
    }
    assert_eq!(check("float", "0.1", "0.100001"), "AC");
}

#[test]
fn a_flood_of_lines_is_not_read_to_its_end() {
    let mut flood = Cursor::new(format!("b\n{}a\n", "x\n".repeat(1 << 20)));
    let found = compare_unordered(Cursor::new("a\nb\n"), &mut flood, false).unwrap().unwrap();
    assert_eq!(found.message, "line 3 of the output has no match in the answer: x");
    assert!(flood.position() < 1 << 17);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_bytes_equal_themselves_and_are_shown_safely(
        answer in prop::collection::vec(prop::sample::select(&b"01.e- \n\r\t\x00\x1b\x80\xe2\xff"[..]), 0..40),
        output in prop::collection::vec(any::<u8>(), 0..40),
        shared in 0..40usize,
        name in prop::sample::select(&Comparison::NAMES[..]),
    ) {
        let rules = Comparison::named(name).unwrap();
        let run = |output: &[u8]| match rules.layout {
            Layout::Unordered => compare_unordered(Cursor::new(&answer), Cursor::new(output), false).unwrap(),
            _ => compare(Cursor::new(&answer), 0, Trickle(output, 3), rules).unwrap(),
        };
        prop_assert!(run(&answer).is_none());
        if let Some(found) = run(&[&answer[..shared.min(answer.len())], &output].concat()) {
            let shown = found.message + &found.expected + &found.output;
            prop_assert!(!shown.contains(|c: char| c.is_control() && !"\n\t".contains(c)));
        }
    }
}
