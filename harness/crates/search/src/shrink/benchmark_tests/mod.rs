//! Tests that measure shrinking with no validator, on classic formats that each have a planted bug.
//! Nothing in this folder is part of the binary.
//!
//! The shrinker is never told what is legal. Worse, every illegal input counts as failing, so one
//! illegal candidate is enough to lead it astray.
//! `cargo test -p judge-search shrink::benchmark -- --nocapture` prints the figures.

mod graphs;
mod kit;
mod sequences;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use self::kit::{ClassicFormat, InputWriter, StrictReader};
use super::Shrinker;
use crate::generators::{EXAMPLE_COUNT, MAX_SIZE, example_size, size_of_try};
use crate::tokens::count_tokens;

const SEEDS: u64 = 3;

struct ShrinkFigures {
    is_legal: bool,
    /// The result's size as a multiple of the smallest known failing input's.
    ratio: f64,
    /// Calls of the generator for examples, and trials of the submission.
    runs: usize,
}

impl ClassicFormat {
    fn input(&self, seed: u64, size: u64) -> Vec<u8> {
        let mut writer = InputWriter::new(seed);
        (self.generate)(&mut writer, size as i64);
        writer.text.into_bytes()
    }

    /// Whether the bug shows, or nothing if the input is illegal.
    fn fails(&self, input: &[u8]) -> Option<bool> {
        let mut reader = StrictReader::new(str::from_utf8(input).ok()?);
        let fails = (self.judge)(&mut reader)?;
        reader.is_at_end().then_some(fails)
    }
}

/// A number counts as 1, and a word as its letters, so that a long string is not taken for a small input.
fn size_of(input: &[u8]) -> usize {
    let is_number =
        |token: &&[u8]| str::from_utf8(token).is_ok_and(|text| text.parse::<f64>().is_ok());
    let words =
        input.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty() && !is_number(token));
    count_tokens(input) + words.map(|word| word.len() - 1).sum::<usize>()
}

/// With `is_large`, the failure is of the largest SIZE, and no smaller input of the generator's fails.
fn measure(format: &ClassicFormat, seed: u64, is_large: bool) -> ShrinkFigures {
    let size = |number| if is_large { MAX_SIZE } else { size_of_try(number, MAX_SIZE) };
    let (size, input) = (0..2000)
        .map(|number| (size(number), format.input(seed * 10_000 + number, size(number))))
        .find(|(_, input)| format.fails(input).expect(format.name))
        .expect(format.name);
    let example =
        |number| format.input(seed * 10_000 + 5000 + number, example_size(number, size, MAX_SIZE));
    let examples: Vec<_> = (0..EXAMPLE_COUNT).map(example).collect();
    let runs = AtomicUsize::new(examples.len());
    let still_fails = |bytes: &[u8]| {
        runs.fetch_add(1, Relaxed);
        Ok(format.fails(bytes) != Some(false)
            && !(is_large && examples.iter().any(|one| one == bytes)))
    };
    let deadline = Instant::now() + Duration::from_secs(3600);
    let shrinker =
        Shrinker { still_fails: &still_fails, improved: &|_| {}, has_validator: false, deadline };
    let shrunk = shrinker.shrink(&input, &examples, &[]).unwrap();
    let is_legal = format.fails(&shrunk.input).is_some();
    let (ratio, runs) = (
        size_of(&shrunk.input) as f64 / size_of(format.smallest.as_bytes()) as f64,
        runs.into_inner(),
    );
    let (name, from, legal) =
        (format.name, size_of(&input), if is_legal { "legal" } else { "ILLEGAL" });
    let result = judge_base::text::clip(&judge_base::text::inline(&shrunk.input), 60);
    println!("{name:24} from {from:5}  {legal:7}  {ratio:4.1}x  {runs:4} runs  {result}");
    ShrinkFigures { is_legal, ratio, runs }
}

fn reaches_the_targets(is_large: bool) {
    let formats: Vec<_> = sequences::FORMATS.iter().chain(graphs::FORMATS).collect();
    // On one thread no run is made ahead of need, so the counts are the same on every machine.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let mut all = Vec::new();
    for format in &formats {
        assert_eq!(format.fails(format.smallest.as_bytes()), Some(true), "{}", format.name);
        all.extend((1..=SEEDS).map(|seed| pool.install(|| measure(format, seed, is_large))));
    }
    let median = |figure: fn(&ShrinkFigures) -> f64| {
        let mut figures: Vec<_> = all.iter().map(figure).collect();
        figures.sort_by(f64::total_cmp);
        figures[figures.len() / 2]
    };
    let (ratio, runs) = (median(|one| one.ratio), median(|one| one.runs as f64));
    let legal = all.iter().filter(|one| one.is_legal).count();
    println!(
        "{} formats: {legal} of {} legal, median size {ratio:.2}x, median {runs} runs",
        formats.len(),
        all.len()
    );
    assert!(legal * 100 >= 95 * all.len() && ratio <= 2.0 && runs <= 300.0);
}

#[test]
fn from_the_first_failure_that_stress_finds() {
    reaches_the_targets(false);
}

#[test]
fn from_a_failure_of_the_largest_size() {
    reaches_the_targets(true);
}
