use std::collections::HashSet;
use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Shrinker;
use crate::tokens::count_tokens;

fn shrink(input: &str, has_validator: bool, fails: impl Fn(&[Vec<i64>]) -> bool + Sync) -> String {
    let still_fails = |bytes: &[u8]| {
        let numbers =
            |line: &str| line.split_whitespace().map(|token| token.parse().ok()).collect();
        let lines: Option<Vec<_>> = str::from_utf8(bytes)?.lines().map(numbers).collect();
        Ok(lines.is_some_and(|lines| !lines.is_empty() && fails(&lines)))
    };
    assert!(still_fails(input.as_bytes()).unwrap());
    let deadline = Instant::now() + Duration::from_secs(3600);
    let shrinker =
        Shrinker { still_fails: &still_fails, improved: &|_| {}, has_validator, deadline };
    String::from_utf8(shrinker.shrink(input.as_bytes(), &[], &[]).unwrap().input).unwrap()
}

fn line(numbers: &[i64]) -> String {
    numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(" ") + "\n"
}

fn overflows(numbers: &[i64]) -> bool {
    numbers.iter().sum::<i64>() > i32::MAX.into()
}

fn is_array(count: &[i64], numbers: &[i64]) -> bool {
    count == [numbers.len() as i64]
        && !numbers.is_empty()
        && numbers.iter().all(|n| (1..=1_000_000_000).contains(n))
}

fn is_connected(vertices: i64, edges: &[Vec<i64>]) -> bool {
    let mut seen = HashSet::from([1]);
    while let Some(edge) =
        edges.iter().find(|edge| seen.contains(&edge[0]) != seen.contains(&edge[1]))
    {
        seen.extend(edge);
    }
    seen.len() as i64 == vertices
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn an_overflowing_sum_keeps_few_terms(numbers in prop::collection::vec(1..=1_000_000_000i64, 300)) {
        let input = format!("300\n{}", line(&numbers));
        let checked = shrink(&input, true, |lines| matches!(lines, [n, a] if is_array(n, a) && overflows(a)));
        prop_assert!(count_tokens(checked.as_bytes()) <= 5, "{checked}");

        // With no validator, it still keeps the count true.
        let unchecked = shrink(&input, false, |lines| lines.len() > 1 && overflows(&lines[1]));
        let (count, rest) = unchecked.split_once('\n').unwrap();
        prop_assert_eq!(count.parse(), Ok(count_tokens(rest.as_bytes())));
        prop_assert!(count_tokens(unchecked.as_bytes()) <= 5, "{unchecked}");
    }

    #[test]
    fn a_graph_keeps_only_its_repeated_edge(repeated in 0..89usize, place in 0..89usize, connected: bool) {
        let pairs = (1..=3).flat_map(|gap| (1..=40 - gap).map(move |from| vec![from, from + gap]));
        let mut edges: Vec<_> = pairs.take(89).collect();
        edges.insert(place, edges[repeated].clone());
        let input = "40 90\n".to_owned() + &edges.iter().map(|edge| line(edge)).collect::<String>();
        let shrunk = shrink(&input, true, |lines| {
            let (&[vertices, count], edges) = (&lines[0][..], &lines[1..]) else { return false };
            let is_edge = |edge: &Vec<i64>| matches!(edge[..], [a, b] if 1 <= a && a < b && b <= vertices);
            count == edges.len() as i64
                && edges.iter().all(is_edge)
                && (!connected || is_connected(vertices, edges))
                && edges.iter().collect::<HashSet<_>>().len() < edges.len()
        });
        prop_assert_eq!(shrunk, "2 2\n1 2\n1 2\n");
    }

    #[test]
    fn one_test_of_many_is_kept(mut tests in prop::collection::vec(prop::collection::vec(1..50i64, 1..5), 20), at in 0..20usize) {
        tests[at].push(77);
        let body: String = tests.iter().map(|test| format!("{}\n{}", test.len(), line(test))).collect();
        let shrunk = shrink(&format!("20\n{body}"), true, |lines| {
            let tests = || lines[1..].chunks(2);
            lines[0] == [tests().len() as i64]
                && tests().all(|test| matches!(test, [n, a] if is_array(n, a)))
                && tests().any(|test| test[1].contains(&77))
        });
        prop_assert_eq!(shrunk, "1\n1\n77\n");
    }
}

#[test]
fn records_of_several_lines_go_whole() {
    for has_validator in [true, false] {
        let shrunk =
            shrink("4\n1 1\n1 1\n1 1\n1 1\n1 1\n9 1\n1 1\n1 1\n", has_validator, |lines| {
                lines[0] == [(lines.len() as i64 - 1) / 2]
                    && lines.len() % 2 == 1
                    && lines.concat().contains(&9)
            });
        assert_eq!(shrunk.lines().count(), 3, "{shrunk}");
    }
}

#[test]
fn with_no_validator_the_format_survives() {
    assert_eq!(shrink("900 40\n", false, |_| true), "1 1\n");
    let big = |lines: &[Vec<i64>]| lines.concat().iter().any(|&number| number >= 70);
    assert_eq!(shrink("4 \n10 20 70 40 \n", false, big), "1\n70\n");
    let queries = shrink("8 5\n9 9 9 70 9 9 9 9\n1 2\n2 3\n3 4\n4 5\n5 6\n", false, big);
    let lines: Vec<_> = queries.lines().collect();
    assert_eq!(
        lines[0],
        format!("{} {}", count_tokens(lines[1].as_bytes()), lines.len() - 2),
        "{queries}"
    );
}

#[test]
fn a_square_loses_rows_and_columns_together() {
    let shrunk = shrink("3\n1 2 3\n4 9 6\n7 8 5\n", true, |lines| {
        let rows = &lines[1..];
        lines[0] == [rows.len() as i64]
            && rows.iter().all(|row| row.len() == rows.len())
            && rows.concat().contains(&9)
    });
    assert_eq!(shrunk, "1\n9\n");
}

/// With no validator, from a generator of 2 to 4 tests of 8 to 30 numbers. Any list with a 77 fails.
#[test]
fn counts_go_down_to_1_unless_the_stored_cases_stop_short_of_it() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut example = |_| {
        let mut text = String::new();
        let tests = random.i64(2..=4);
        for _ in 0..tests {
            let numbers: Vec<_> = (0..random.u8(8..=30)).map(|_| random.i64(1..=99)).collect();
            text += &format!("{}\n{}", numbers.len(), line(&numbers));
        }
        format!("{tests}\n{text}").into_bytes()
    };
    let examples: Vec<_> = (0..48).map(&mut example).collect();
    let fails = |bytes: &[u8]| bytes.windows(2).any(|pair| pair == b"77");
    let deadline = Instant::now() + Duration::from_secs(3600);
    let still_fails = |bytes: &[u8]| Ok(fails(bytes));
    let shrinker =
        Shrinker { still_fails: &still_fails, improved: &|_| {}, has_validator: false, deadline };
    let input = examples.iter().find(|bytes| fails(bytes)).unwrap();
    for (stored, tokens) in
        [("other layout\n", 3), ("1\n3\n5 6 7\n", 3), ("1\n2\n5 6\n", 4), ("2\n2\n5 6\n1\n7\n", 3)]
    {
        let shrunk = shrinker.shrink(input, &examples, &[stored.into()]).unwrap().input;
        assert_eq!(count_tokens(&shrunk), tokens, "{stored}");
    }
}

#[test]
fn numbers_between_tabs_keep_their_count() {
    assert_eq!(
        shrink("4\n10\t20\t70\t40\n", false, |lines| lines.concat().contains(&70)),
        "1\n70\n"
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_input_shrinks_to_one_that_still_fails(text in "[0-3 \nab-]{0,12}3[0-3 \nab-]{0,12}", has_validator: bool) {
        let deadline = Instant::now() + Duration::from_secs(3600);
        let still_fails = |bytes: &[u8]| Ok(bytes.contains(&b'3'));
        let shrinker = Shrinker { still_fails: &still_fails, improved: &|_| {}, has_validator, deadline };
        let shrunk = shrinker.shrink(text.as_bytes(), &[], &[]).unwrap().input;
        prop_assert!(shrunk.contains(&b'3') && count_tokens(&shrunk) <= count_tokens(text.as_bytes()));
    }
}
