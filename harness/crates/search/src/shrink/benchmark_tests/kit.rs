//! What the benchmark's formats are written with.

use std::collections::HashSet;
use std::hash::Hash;
use std::ops::RangeInclusive;

pub const BILLION: i64 = 1_000_000_000;

pub struct ClassicFormat {
    pub name: &'static str,
    /// Writes a legal input of about the given size.
    pub generate: fn(&mut InputWriter, i64),
    /// Validates an input, and says whether a wrong solution's answer differs from the right one.
    pub judge: fn(&mut StrictReader) -> Option<bool>,
    /// The smallest failing input that is known.
    pub smallest: &'static str,
}

pub struct InputWriter {
    pub random: fastrand::Rng,
    pub text: String,
}

impl InputWriter {
    pub fn new(seed: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(seed), text: String::new() }
    }

    pub fn pick(&mut self, range: RangeInclusive<i64>) -> i64 {
        self.random.i64(range)
    }

    pub fn line<T: ToString>(&mut self, tokens: impl IntoIterator<Item = T>) {
        self.text +=
            &(tokens.into_iter().map(|token| token.to_string()).collect::<Vec<_>>().join(" ")
                + "\n");
    }

    /// Writes a line of random numbers, one from each range.
    pub fn fields<const N: usize>(&mut self, ranges: [RangeInclusive<i64>; N]) -> [i64; N] {
        let numbers = ranges.map(|range| self.pick(range));
        self.line(numbers);
        numbers
    }

    pub fn list(&mut self, length: i64, range: RangeInclusive<i64>) {
        let numbers: Vec<_> = (0..length).map(|_| self.pick(range.clone())).collect();
        self.line(numbers);
    }

    pub fn letters(&mut self, length: i64, alphabet: &str) -> String {
        (0..length).map(|_| char::from(*self.random.choice(alphabet.as_bytes()).unwrap())).collect()
    }

    pub fn permutation(&mut self, length: i64) -> Vec<i64> {
        let mut numbers: Vec<_> = (1..=length).collect();
        self.random.shuffle(&mut numbers);
        numbers
    }

    /// The ends of a range within 1 to `most`.
    pub fn ends(&mut self, most: i64) -> [i64; 2] {
        let (a, b) = (self.pick(1..=most), self.pick(1..=most));
        [a.min(b), a.max(b)]
    }

    /// A tree's edges, and up to `extra` more, with no loop and no edge twice.
    pub fn connected_edges(&mut self, vertices: i64, extra: i64) -> Vec<[i64; 2]> {
        let names = self.permutation(vertices);
        let mut edges: Vec<_> = (1..vertices)
            .map(|at| [names[self.pick(0..=at - 1) as usize], names[at as usize]])
            .collect();
        for _ in 0..extra {
            let [a, b] = [self.pick(1..=vertices), self.pick(1..=vertices)];
            if a != b && !edges.contains(&[a, b]) && !edges.contains(&[b, a]) {
                edges.push([a, b]);
            }
        }
        self.random.shuffle(&mut edges);
        edges
    }
}

/// Returns `None` as soon as the input departs from what is asked for.
pub struct StrictReader<'a>(std::iter::Peekable<std::str::Lines<'a>>);

impl<'a> StrictReader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(text.lines().peekable())
    }

    pub fn is_at_end(&mut self) -> bool {
        self.0.peek().is_none()
    }

    pub fn text(&mut self) -> Option<&'a str> {
        self.0.next()
    }

    pub fn numbers(&mut self) -> Option<Vec<i64>> {
        self.text()?.split_terminator(' ').map(|token| token.parse().ok()).collect()
    }

    pub fn fields<const N: usize>(&mut self, ranges: [RangeInclusive<i64>; N]) -> Option<[i64; N]> {
        let numbers: [i64; N] = self.numbers()?.try_into().ok()?;
        ranges.iter().zip(numbers).all(|(range, number)| range.contains(&number)).then_some(numbers)
    }

    pub fn rows<const N: usize>(
        &mut self,
        count: i64,
        ranges: [RangeInclusive<i64>; N],
    ) -> Option<Vec<[i64; N]>> {
        (0..count).map(|_| self.fields(ranges.clone())).collect()
    }

    pub fn list(&mut self, length: i64, range: RangeInclusive<i64>) -> Option<Vec<i64>> {
        self.numbers()
            .filter(|all| all.len() as i64 == length && all.iter().all(|one| range.contains(one)))
    }

    pub fn word(&mut self, lengths: RangeInclusive<i64>, alphabet: &str) -> Option<&'a str> {
        self.text().filter(|word| {
            lengths.contains(&(word.len() as i64)) && word.chars().all(|one| alphabet.contains(one))
        })
    }
}

pub fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

pub fn are_distinct<T: Hash + Eq>(values: impl IntoIterator<Item = T>) -> bool {
    let mut seen = HashSet::new();
    values.into_iter().all(|value| seen.insert(value))
}

pub fn overflows(terms: impl IntoIterator<Item = i64>) -> bool {
    terms.into_iter().sum::<i64>() > i32::MAX.into()
}
