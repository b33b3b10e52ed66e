//! The changes that make an input simpler, within its format.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::chunks::{chunk_sizes, chunks, chunks_of};
use crate::input_format::{ColumnDomain, IndexPolicy, InputFormat, NumberDomain, ParsedInput};

/// Makes a changed copy of an input, if the change applies. It is lazy because most moves are never
/// tried, and a copy of a large input is costly.
type Move<'a> = Box<dyn FnOnce() -> Option<ParsedInput> + 'a>;
type Moves<'a> = Box<dyn Iterator<Item = Move<'a>> + 'a>;
pub type Pass = for<'a> fn(&'a InputFormat, &'a ParsedInput) -> Moves<'a>;

/// Those that gain most come first. The last costs many runs, and saves no token.
pub const PASSES: [Pass; 8] = [
    |format, input| drop_items(format, input, IndexPolicy::Renumber),
    |format, input| drop_items(format, input, IndexPolicy::DropWithItem),
    |format, input| drop_items(format, input, IndexPolicy::Keep),
    raise_and_drop,
    lower_together,
    lower_each,
    simplify_words,
    lower_by_bisection,
];

fn lazy_move<'a>(make: impl FnOnce() -> Option<ParsedInput> + 'a) -> Move<'a> {
    Box::new(make)
}

/// A size that only bounds indices is cut into at most this many chunks, since no cut saves a token by itself.
const MAX_INDEX_CHUNKS: usize = 32;

/// Drops halves of every dimension, then quarters of every one, and so on.
fn drop_items<'a>(
    format: &'a InputFormat,
    input: &'a ParsedInput,
    policy: IndexPolicy,
) -> Moves<'a> {
    let dimensions: Vec<_> = format.dimensions(input).into_iter().map(Rc::new).collect();
    let levels = dimensions.iter().map(|one| chunk_sizes(one.size).count()).max().unwrap_or(0);
    let cuts = (0..levels)
        .flat_map(move |level| dimensions.clone().into_iter().map(move |one| (level, one)));
    Box::new(cuts.flat_map(move |(level, dimension)| {
        let length = dimension.size;
        let size = chunk_sizes(length)
            .nth(level)
            .filter(|size| dimension.has_items() || length / size <= MAX_INDEX_CHUNKS);
        size.into_iter().flat_map(move |size| chunks_of(length, size)).map(move |dropped| {
            let dimension = dimension.clone();
            lazy_move(move || format.without_range(input, &dimension, dropped, policy))
        })
    }))
}

fn number_columns<'a>(
    format: &'a InputFormat,
    input: &'a ParsedInput,
) -> impl Iterator<Item = (usize, &'a NumberDomain, &'a [usize])> {
    format.data_columns().filter_map(|(id, domain)| Some((id, domain.numbers()?, input.column(id))))
}

/// A repaired copy of `input` in which some cells have new numbers.
fn with_numbers(
    format: &InputFormat,
    input: &ParsedInput,
    numbers: impl IntoIterator<Item = (usize, i128)>,
) -> ParsedInput {
    let mut changed = input.clone();
    for (at, number) in numbers {
        format.set_number(&mut changed, at, number);
    }
    format.repair(changed)
}

/// Raises a column to its maximum and drops the last item, since a sum that overflows then needs fewer terms.
fn raise_and_drop<'a>(format: &'a InputFormat, input: &'a ParsedInput) -> Moves<'a> {
    let long_columns = number_columns(format, input)
        .filter(|(id, _, cells)| cells.len() > 2 && !format.is_index(*id));
    Box::new(long_columns.flat_map(move |(_, domain, cells)| {
        let raised =
            Rc::new(with_numbers(format, input, cells.iter().map(|&at| (at, *domain.range.end()))));
        let lists =
            format.dimensions(&raised).into_iter().filter(|one| one.size > 2 && one.has_items());
        lists.map(move |dimension| {
            let (raised, last) = (raised.clone(), dimension.size - 1..dimension.size);
            lazy_move(move || {
                format.without_range(&raised, &dimension, last, IndexPolicy::Renumber)
            })
        })
    }))
}

/// Smaller numbers to try in place of one, the biggest steps first. They are few, since each costs a run.
fn lower_numbers(domain: &NumberDomain, number: i128) -> [i128; 7] {
    let (simplest, size) = (domain.nearest(0), number.abs());
    let leading = 10i128.pow(size.max(1).ilog10());
    let root = 10i128.pow(size.max(1).ilog10() / 2);
    let sizes = [
        simplest.abs() + 1,
        root,
        leading,
        size / 2,
        size / leading * leading,
        size - i128::from(size < 30),
    ];
    let [a, b, c, d, e, f] = sizes.map(|size| domain.nearest(size * number.signum()));
    [simplest, a, b, c, d, e, f]
}

fn lower_cells<'a>(
    format: &'a InputFormat,
    input: &'a ParsedInput,
    domain: &NumberDomain,
    cells: Vec<usize>,
) -> impl Iterator<Item = Move<'a>> + use<'a> {
    let number = input.cells[cells[0]].number.unwrap_or(0);
    let cells = Rc::new(cells);
    lower_numbers(domain, number).into_iter().map(move |lower| {
        let cells = cells.clone();
        lazy_move(move || {
            if lower == number {
                return None;
            }
            Some(with_numbers(format, input, cells.iter().map(|&at| (at, lower))))
        })
    })
}

/// Lowers many numbers at once, since a failure may need them to stay equal or in order. It makes a
/// column constant, then replaces all numbers by their ranks, and then lowers each set of equal ones.
fn lower_together<'a>(format: &'a InputFormat, input: &'a ParsedInput) -> Moves<'a> {
    let values =
        move || number_columns(format, input).filter(move |(id, ..)| !format.is_index(*id));
    let to_constant = values().map(move |(_, domain, cells)| {
        lazy_move(move || {
            Some(with_numbers(format, input, cells.iter().map(|&at| (at, domain.nearest(0)))))
        })
    });
    let to_ranks = lazy_move(move || {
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
        for &at in cells {
            let (_, group) = equal.entry(input.cells[at].number).or_insert((domain, Vec::new()));
            group.push(at);
        }
    }
    let repeated = equal.into_values().filter(|(_, cells)| cells.len() > 1);
    Box::new(
        to_constant.chain([to_ranks]).chain(
            repeated.flat_map(move |(domain, cells)| lower_cells(format, input, domain, cells)),
        ),
    )
}

fn lower_each<'a>(format: &'a InputFormat, input: &'a ParsedInput) -> Moves<'a> {
    Box::new(number_columns(format, input).flat_map(move |(_, domain, cells)| {
        cells.iter().flat_map(move |&at| lower_cells(format, input, domain, vec![at]))
    }))
}

/// Takes a half off each number, then a quarter, and so on, which finds the very least that fails.
fn lower_by_bisection<'a>(format: &'a InputFormat, input: &'a ParsedInput) -> Moves<'a> {
    let cells = number_columns(format, input).flat_map(|(.., cells)| cells);
    Box::new(cells.flat_map(move |&at| {
        let number = input.cells[at].number.unwrap_or(0);
        let steps = (1..=64).map(move |power| number / (1 << power)).take_while(|&step| step != 0);
        steps.map(move |step| {
            lazy_move(move || Some(with_numbers(format, input, [(at, number - step)])))
        })
    }))
}

fn simplify_words<'a>(format: &'a InputFormat, input: &'a ParsedInput) -> Moves<'a> {
    let cells = format
        .data_columns()
        .flat_map(|(id, domain)| input.column(id).iter().map(move |&at| (at, domain)));
    Box::new(cells.flat_map(move |(at, domain)| -> Moves {
        let text = &input.cells[at].text;
        let with_text = move |text: Vec<u8>| {
            let mut changed = input.clone();
            changed.cells[at].text = text;
            Some(changed)
        };
        match domain {
            ColumnDomain::Words(words) => Box::new(chunks(text.len()).map(move |range| {
                lazy_move(move || {
                    let mut simpler = text.clone();
                    simpler[range].fill(words.alphabet[0]);
                    with_text(simpler)
                })
            })),
            ColumnDomain::Choices(tokens) => Box::new(
                tokens.iter().take(3).map(move |token| lazy_move(move || with_text(token.clone()))),
            ),
            _ => Box::new(std::iter::empty()),
        }
    }))
}

/// What shrinking minimises: the tokens, then the letters, and then a weight that grows with each
/// number's size and with each letter that is not the first of its alphabet.
pub fn complexity(format: &InputFormat, input: &ParsedInput) -> (usize, usize, u128) {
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
    (input.token_count(), letters, weight)
}
