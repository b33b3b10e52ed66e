//! Shrinks an input within the format that was learned from the generator's other inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::{ShrinkMove, ShrinkMoves, ShrinkStrategy, chunk_sizes, chunks, chunks_of};
use crate::input_format::{ColumnDomain, IndexPolicy, InputFormat, NumberDomain, ParsedInput};

type LearnedMove<'a> = ShrinkMove<'a, ParsedInput>;
type LearnedMoves<'a> = ShrinkMoves<'a, ParsedInput>;

/// A size that only bounds indices is cut into at most this many chunks, since no cut saves a token by itself.
const MAX_INDEX_CHUNKS: usize = 32;

/// Drops halves of every dimension, then quarters of every one, and so on.
fn drop_items<'a>(
    format: &'a InputFormat,
    input: &'a ParsedInput,
    policy: IndexPolicy,
) -> LearnedMoves<'a> {
    let dimensions: Vec<_> = format.dimensions(input).into_iter().map(Rc::new).collect();
    let levels = dimensions.iter().map(|one| chunk_sizes(one.size).count()).max().unwrap_or(0);
    let cuts = (0..levels)
        .flat_map(move |level| dimensions.clone().into_iter().map(move |one| (level, one)));
    Box::new(cuts.flat_map(move |(level, dimension)| {
        let length = dimension.size;
        let size = chunk_sizes(length)
            .nth(level)
            .filter(|size| dimension.has_items() || length / size <= MAX_INDEX_CHUNKS);
        size.into_iter().flat_map(move |size| chunks_of(length, size)).map(
            move |dropped| -> LearnedMove {
                let dimension = dimension.clone();
                Box::new(move || format.without(input, &dimension, dropped, policy))
            },
        )
    }))
}

fn number_columns<'a>(
    format: &'a InputFormat,
    input: &'a ParsedInput,
) -> impl Iterator<Item = (usize, &'a NumberDomain, &'a [usize])> {
    format.data_columns().filter_map(|(id, domain)| Some((id, domain.numbers()?, input.column(id))))
}

fn with_numbers(
    format: &InputFormat,
    input: &ParsedInput,
    numbers: impl IntoIterator<Item = (usize, i128)>,
) -> ParsedInput {
    let mut changed = input.clone();
    numbers.into_iter().for_each(|(at, number)| format.set_number(&mut changed, at, number));
    format.mend(changed)
}

/// A sum that overflows needs fewer terms if each is as large as can be.
fn raise_and_drop<'a>(format: &'a InputFormat, input: &'a ParsedInput) -> LearnedMoves<'a> {
    let wide = number_columns(format, input)
        .filter(|(id, _, cells)| cells.len() > 2 && !format.is_index(*id));
    Box::new(wide.flat_map(move |(_, domain, cells)| {
        let raised =
            Rc::new(with_numbers(format, input, cells.iter().map(|&at| (at, *domain.range.end()))));
        let lists =
            format.dimensions(&raised).into_iter().filter(|one| one.size > 2 && one.has_items());
        lists.map(move |dimension| -> LearnedMove {
            let (raised, last) = (raised.clone(), dimension.size - 1..dimension.size);
            Box::new(move || format.without(&raised, &dimension, last, IndexPolicy::Renumber))
        })
    }))
}

/// Smaller numbers to try in place of one, the boldest first. They are few, since each costs a run.
fn lower_numbers(domain: &NumberDomain, number: i128) -> [i128; 7] {
    let (plainest, size) = (domain.nearest(0), number.abs());
    let leading = 10i128.pow(size.max(1).ilog10());
    let root = 10i128.pow(size.max(1).ilog10() / 2);
    let sizes = [
        plainest.abs() + 1,
        root,
        leading,
        size / 2,
        size / leading * leading,
        size - i128::from(size < 30),
    ];
    let [a, b, c, d, e, f] = sizes.map(|size| domain.nearest(size * number.signum()));
    [plainest, a, b, c, d, e, f]
}

fn lower_cells<'a>(
    format: &'a InputFormat,
    input: &'a ParsedInput,
    domain: &NumberDomain,
    cells: Vec<usize>,
) -> impl Iterator<Item = LearnedMove<'a>> + use<'a> {
    let number = input.cells[cells[0]].number.unwrap_or(0);
    let cells = Rc::new(cells);
    lower_numbers(domain, number).into_iter().map(move |lower| -> LearnedMove {
        let cells = cells.clone();
        Box::new(move || {
            (lower != number)
                .then(|| with_numbers(format, input, cells.iter().map(|&at| (at, lower))))
        })
    })
}

/// Lowers whole columns, and then numbers that are equal, since a failure may need them to stay equal or in order.
fn lower_together<'a>(format: &'a InputFormat, input: &'a ParsedInput) -> LearnedMoves<'a> {
    let values =
        move || number_columns(format, input).filter(move |(id, ..)| !format.is_index(*id));
    let flatten = values().map(move |(_, domain, cells)| -> LearnedMove {
        Box::new(move || {
            Some(with_numbers(format, input, cells.iter().map(|&at| (at, domain.nearest(0)))))
        })
    });
    let rank: LearnedMove = Box::new(move || {
        let sizes: BTreeSet<_> = values()
            .flat_map(|(.., cells)| input.numbers(cells))
            .map(i128::abs)
            .chain([0])
            .collect();
        let ranks: BTreeMap<_, _> = sizes.into_iter().zip(0..).collect();
        let ranked = values().flat_map(|(_, domain, cells)| {
            let (ranks, base) = (&ranks, (domain.nearest(0).abs() - 1).max(0));
            let rank_of =
                move |number: i128| domain.nearest((base + ranks[&number.abs()]) * number.signum());
            cells.iter().copied().zip(input.numbers(cells).into_iter().map(rank_of))
        });
        Some(with_numbers(format, input, ranked))
    });
    let mut equal = BTreeMap::new();
    for (_, domain, cells) in values() {
        cells.iter().for_each(|&at| {
            equal.entry(input.cells[at].number).or_insert((domain, Vec::new())).1.push(at)
        });
    }
    let repeated = equal.into_values().filter(|(_, cells)| cells.len() > 1);
    Box::new(
        flatten.chain([rank]).chain(
            repeated.flat_map(move |(domain, cells)| lower_cells(format, input, domain, cells)),
        ),
    )
}

fn lower_each<'a>(format: &'a InputFormat, input: &'a ParsedInput) -> LearnedMoves<'a> {
    Box::new(number_columns(format, input).flat_map(move |(_, domain, cells)| {
        cells.iter().flat_map(move |&at| lower_cells(format, input, domain, vec![at]))
    }))
}

fn simplify_words<'a>(format: &'a InputFormat, input: &'a ParsedInput) -> LearnedMoves<'a> {
    let cells = format
        .data_columns()
        .flat_map(|(id, domain)| input.column(id).iter().map(move |&at| (at, domain)));
    Box::new(cells.flat_map(move |(at, domain)| -> LearnedMoves {
        let text = &input.cells[at].text;
        let with_text = move |text: Vec<u8>| {
            let mut changed = input.clone();
            changed.cells[at].text = text;
            Some(changed)
        };
        match domain {
            ColumnDomain::Words(words) => {
                Box::new(chunks(text.len()).map(move |range| -> LearnedMove {
                    Box::new(move || {
                        let mut plainer = text.clone();
                        plainer[range].fill(words.alphabet[0]);
                        with_text(plainer)
                    })
                }))
            }
            ColumnDomain::Choices(tokens) => {
                Box::new(tokens.iter().take(3).map(move |token| -> LearnedMove {
                    Box::new(move || with_text(token.clone()))
                }))
            }
            _ => Box::new(std::iter::empty()),
        }
    }))
}

/// How far an input is from the plainest: in tokens, then in letters, then in the size of its numbers
/// and the rarity of its letters.
fn complexity(format: &InputFormat, input: &ParsedInput) -> (usize, usize, u128) {
    let (mut letters, mut weight) = (0, 0);
    for cell in &input.cells {
        let words = cell.column.and_then(|id| format.columns[id].domain.words());
        letters += if cell.number.is_some() { 0 } else { cell.text.len() };
        weight += match (cell.number, words) {
            (Some(number), _) => 2 * number.unsigned_abs() + u128::from(number < 0),
            (_, Some(words)) => {
                cell.text.iter().filter(|&&letter| letter != words.alphabet[0]).count() as u128
            }
            _ => 0,
        };
    }
    (input.tokens(), letters, weight)
}

impl ShrinkStrategy for InputFormat {
    type Input = ParsedInput;
    const PASSES: usize = 7;

    fn moves<'a>(&'a self, pass: usize, input: &'a ParsedInput) -> LearnedMoves<'a> {
        match pass {
            0 => drop_items(self, input, IndexPolicy::Renumber),
            1 => drop_items(self, input, IndexPolicy::DropWithItem),
            2 => drop_items(self, input, IndexPolicy::Keep),
            3 => raise_and_drop(self, input),
            4 => lower_together(self, input),
            5 => lower_each(self, input),
            _ => simplify_words(self, input),
        }
    }

    fn is_worth_trying(&self, candidate: &ParsedInput, best: &ParsedInput) -> bool {
        complexity(self, candidate) < complexity(self, best) && self.admits(candidate)
    }

    fn to_bytes(input: &ParsedInput) -> Vec<u8> {
        input.to_bytes()
    }
}
