use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn admits(format: &InputFormat, text: &str) -> bool {
    format.parse(text.as_bytes()).is_some_and(|input| format.admits(&input))
}

fn format_of_trees() -> InputFormat {
    let mut random = fastrand::Rng::with_seed(1);
    let mut tree = |vertices: usize| {
        let mut names: Vec<_> = (1..=vertices).collect();
        random.shuffle(&mut names);
        let edges =
            (1..vertices).map(|at| format!("{} {}\n", names[random.usize(..at)], names[at]));
        format!("{vertices}\n{}", edges.collect::<String>())
    };
    let trees: Vec<_> = (0..40).map(|number| tree(2 + number / 5)).collect();
    InputFormat::learn(&trees).unwrap()
}

#[test]
fn a_tree_must_stay_a_tree() {
    let format = format_of_trees();
    assert!(admits(&format, "4\n2 1\n1 3\n3 4\n"));
    for illegal in ["4\n2 1\n3 1\n2 3\n", "3\n2 1\n2 4\n", "4\n2 1\n3 1\n", "1\n"] {
        assert!(!admits(&format, illegal), "{illegal}");
    }
}

#[test]
fn a_tree_grows_and_shrinks_as_a_tree() {
    let format = format_of_trees();
    let input = format.parse(b"3\n1 3\n2 1\n").unwrap();
    let resized = |size| {
        let input =
            format.resized(&input, &format.dimensions(&input)[0], size, &mut |below| below - 1);
        String::from_utf8(input.unwrap().to_bytes()).unwrap()
    };
    assert_eq!(resized(5), "5\n1 3\n2 1\n3 4\n4 5\n");
    assert_eq!(resized(2), "2\n2 1\n");
}

#[test]
fn decimals_keep_their_places() {
    let format = InputFormat::learn(&["0.50\n", "-1.25\n", "3.00\n"]).unwrap();
    let mut input = format.parse(b"3.00\n").unwrap();
    format.set_number(&mut input, 0, -5);
    assert_eq!(input.to_bytes(), b"-0.05\n");
}

#[test]
fn a_length_that_the_layout_cannot_express_is_not_taken_for_a_free_one() {
    let powers =
        (0..12).map(|at| format!("{}\n{}\n", at % 4 + 1, format!("{at} ").repeat(2 << (at % 4))));
    let powers: Vec<_> = powers.collect();
    assert!(InputFormat::learn(&powers).is_none());
    assert!(InputFormat::learn(&["a  b\n", "c d\n", "e f\n"]).is_none());
}

/// Learns from 40 examples, each made by `example` from a size between 2 and 9.
fn format_of(example: impl Fn(usize, &mut fastrand::Rng) -> String) -> InputFormat {
    let mut random = fastrand::Rng::with_seed(1);
    let examples: Vec<_> = (0..40).map(|number| example(2 + number / 5, &mut random)).collect();
    InputFormat::learn(&examples).unwrap()
}

fn counted_list(numbers: Vec<usize>) -> String {
    let words: Vec<_> = numbers.iter().map(usize::to_string).collect();
    format!("{}\n{}\n", words.len(), words.join(" "))
}

#[test]
fn a_broken_constraint_is_refused_and_can_be_repaired() {
    let permutations = format_of(|size, random| {
        let mut numbers: Vec<_> = (1..=size).collect();
        random.shuffle(&mut numbers);
        counted_list(numbers)
    });
    let sorted_lists = format_of(|size, random| {
        let mut numbers: Vec<_> = (0..size).map(|_| random.usize(1..=50)).collect();
        numbers.sort_unstable();
        counted_list(numbers)
    });
    let ranges = format_of(|_, random| {
        let left = random.usize(1..=50);
        format!("{left} {}\n", random.usize(left..=50))
    });
    for (format, broken, repaired) in [
        (&permutations, "3\n3 3 1\n", "3\n3 2 1\n"),
        (&sorted_lists, "3\n30 10 20\n", "3\n10 20 30\n"),
        (&ranges, "35 25\n", "25 35\n"),
    ] {
        assert!(!admits(format, broken), "{broken}");
        assert!(admits(format, repaired), "{repaired}");
        let input = format.parse(broken.as_bytes()).unwrap();
        assert_eq!(format.repair(input).to_bytes(), repaired.as_bytes());
    }
}

#[test]
fn a_column_of_even_numbers_stays_even() {
    let format = format_of(|_, random| format!("{}\n", 2 * random.usize(1..=500)));
    assert!(admits(&format, "500\n") && !admits(&format, "501\n"));
    let domain = format.columns[0].domain.numbers().unwrap();
    assert_eq!([500, 501].map(|number| domain.nearest(number)), [500, 502]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_format_admits_its_examples_and_survives_every_edit(
        examples in prop::collection::vec("([0-3]( [0-3ab]| -1| ab){0,3}\n){1,5}", 1..4)
    ) {
        let examples: Vec<_> = examples.iter().map(String::as_bytes).collect();
        let format = InputFormat::learn(&examples).or_else(|| InputFormat::unstructured(&examples));
        for (format, bytes) in format.iter().flat_map(|format| examples.iter().map(move |bytes| (format, bytes))) {
            let input = format.parse(bytes).unwrap();
            prop_assert!(format.admits(&input));
            prop_assert_eq!(input.to_bytes().trim_ascii_end().to_vec(), bytes.trim_ascii_end());
            for dimension in format.dimensions(&input) {
                format.resized(&input, &dimension, dimension.size + 2, &mut |_| 0);
                for policy in [IndexPolicy::Renumber, IndexPolicy::DropWithItem, IndexPolicy::Keep] {
                    for at in 0..dimension.size {
                        format.without_range(&input, &dimension, at..at + 1, policy);
                    }
                }
            }
        }
    }
}
