//! Asks the validators for the bounds of each size and each value, and for the letters of each word.
//!
//! A refusal alone proves no bound: with `a > b`, how low `a` may go depends on `b`. So two *corners* are
//! found first, the inputs in which nothing can be lowered and nothing can be raised. A bound must
//! hold in those as well as in a known input.

use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;

use super::bounds::{Bound, BoundedQuantity, Bounds, End};
use super::progress::TimeBudget;
use super::space::{InputSpace, MAX_TOKENS};
use crate::input_format::{ColumnDomain, ColumnId, Dimension, ParsedInput};
use crate::oracle::Oracle;

/// A validator that allows more than this has no bound.
const MAX_VALUE: i128 = u64::MAX as i128;
/// How far from zero the values with no bound go. Any program should cope with this.
const MODEST_VALUE: i128 = 1000;
/// A corner that still moves after this many rounds is not settled, and no bound is proved.
const MAX_ROUNDS: usize = 8;

/// The numbers that statements use as bounds, in order.
fn round_numbers() -> Vec<i128> {
    let decimal = (0..=19).flat_map(|power| [1, 2, 3, 5].map(|digit| digit * 10i128.pow(power)));
    let binary = [7, 8, 15, 16, 20, 30, 31, 32, 60, 63]
        .into_iter()
        .flat_map(|power| [(1 << power) - 1, 1 << power]);
    let mut all: Vec<_> =
        decimal.chain(binary).chain(0..10).flat_map(|size| [size, -size]).collect();
    all.sort_unstable();
    all.dedup();
    all
}

/// The greatest number from `known` up to `most` that `accepts`. Returns `None` if `most` is
/// accepted too, or if `accepts` gives up by returning `None`.
fn greatest_accepted(
    known: i128,
    most: i128,
    accepts: &mut dyn FnMut(i128) -> Result<Option<bool>>,
) -> Result<Option<i128>> {
    let mut round = round_numbers();
    round.retain(|&number| number < most);
    round.push(most);
    let (mut accepted, mut refused, mut stride) = (known, most + 1, 1);
    let mut has_tried_successor = false;
    while accepted + 1 < refused {
        round.retain(|&number| accepted < number && number < refused);
        let next = if !round.is_empty() {
            // Small inputs are cheap, so the search gallops upward before it bisects.
            round[(stride - 1).min(round.len() / 2)]
        } else if !has_tried_successor {
            // The last round number is most likely the bound, which one more try proves.
            has_tried_successor = true;
            accepted + 1
        } else {
            accepted + (refused - accepted) / 2
        };
        match accepts(next)? {
            Some(true) => (accepted, stride) = (next, stride * 2),
            Some(false) => refused = next,
            None => return Ok(None),
        }
    }
    Ok((accepted < most).then_some(accepted))
}

struct Prober<'a> {
    space: &'a InputSpace,
    is_legal: &'a (dyn Fn(&[u8]) -> Result<bool> + Sync),
    deadline: Instant,
}

enum Reply {
    Legal(ParsedInput),
    Refused,
    /// No such input can be made, or the time has run out.
    Unknown,
}

impl Prober<'_> {
    fn ask(&self, base: &ParsedInput, quantity: BoundedQuantity, value: i128) -> Result<Reply> {
        if Instant::now() >= self.deadline {
            return Ok(Reply::Unknown);
        }
        let is_negative_size = value < 0 && matches!(quantity, BoundedQuantity::Size(_));
        let mut reply = if is_negative_size { Reply::Refused } else { Reply::Unknown };
        for input in self.space.with_quantity(base, quantity, value) {
            if (self.is_legal)(&input.to_bytes())? {
                return Ok(Reply::Legal(input));
            }
            reply = Reply::Refused;
        }
        Ok(reply)
    }

    /// Moves a quantity of `input` outward from `known`, for as long as the validators allow. Returns
    /// the value that it gets to, or `None` if it met no end.
    fn push(
        &self,
        input: &mut ParsedInput,
        quantity: BoundedQuantity,
        end: End,
        known: i128,
    ) -> Result<Option<i128>> {
        let sign = end.sign();
        let Reply::Legal(mut furthest) = self.ask(input, quantity, known + sign)? else {
            return Ok(Some(known));
        };
        let has_items =
            |one: &Dimension| BoundedQuantity::Size(one.id) == quantity && one.has_items();
        let is_length = self.space.format.dimensions(input).iter().any(has_items);
        let most = if is_length { MAX_TOKENS as i128 } else { MAX_VALUE };
        let mut is_next_unknown = false;
        // The least value is found as the greatest of the negated ones.
        let found = greatest_accepted(known * sign + 1, most, &mut |number| {
            Ok(match self.ask(input, quantity, number * sign)? {
                // It has passed the last round size that can be made, so the validators set no bound.
                Reply::Legal(_)
                    if is_next_unknown
                        && end == End::Greatest
                        && !round_numbers().contains(&number) =>
                {
                    None
                }
                Reply::Legal(further) => {
                    furthest = further;
                    Some(true)
                }
                reply => {
                    is_next_unknown = matches!(reply, Reply::Unknown);
                    Some(false)
                }
            })
        })?;
        if found.is_some() {
            *input = furthest;
        }
        Ok(found.map(|found| found * sign))
    }

    /// Pushes each quantity in turn, until none moves. Also returns whether it came to that.
    fn corner(&self, mut input: ParsedInput, end: End) -> Result<(ParsedInput, bool)> {
        let mut quantities: Vec<_> = self.space.bounds.keys().rev().copied().collect();
        // Values go first, while the input is small and cheap to validate.
        quantities.sort_by_key(|quantity| matches!(quantity, BoundedQuantity::Size(_)));
        for _ in 0..MAX_ROUNDS {
            let mut has_moved = false;
            for quantity in quantities.clone() {
                let values = self.space.quantities(&input).remove(&quantity).unwrap_or_default();
                let Some(known) = values.into_iter().max_by_key(|value| value * end.sign()) else {
                    continue;
                };
                match self.push(&mut input, quantity, end, known)? {
                    Some(value) => has_moved |= value != known,
                    None => quantities.retain(|&other| other != quantity),
                }
            }
            if !has_moved {
                return Ok((input, true));
            }
        }
        Ok((input, false))
    }

    /// Whether the validators, given `base`, take `value` and the one before it, but not the one after.
    /// The one before tells a bound from a rule such as that the number is even.
    fn is_edge(
        &self,
        base: &ParsedInput,
        quantity: BoundedQuantity,
        end: End,
        value: i128,
    ) -> Result<bool> {
        // If the size is the base's own, any change to its items might be refused.
        let is_own_size = matches!(quantity, BoundedQuantity::Size(_))
            && self.space.quantities(base).get(&quantity).is_some_and(|all| all.contains(&value));
        Ok(!is_own_size
            && matches!(self.ask(base, quantity, value)?, Reply::Legal(_))
            && matches!(self.ask(base, quantity, value - end.sign())?, Reply::Legal(_))
            && matches!(self.ask(base, quantity, value + end.sign())?, Reply::Refused))
    }

    /// The furthest that a quantity can go in a known input or a corner, with a legal input that goes there.
    fn bound(
        &self,
        corners: &[ParsedInput],
        quantity: BoundedQuantity,
        end: End,
    ) -> Result<(Bound, Option<ParsedInput>)> {
        let mut bound = self.space.bounds[&quantity].at(end);
        let Some(base) = self.space.base_for(Some(quantity)) else { return Ok((bound, None)) };
        // An index is held back by its count, and has no bound of its own.
        if let (BoundedQuantity::Value(id), End::Greatest) = (quantity, end)
            && let Some(last) = self.space.format.greatest_index(base, id)
            && !matches!(self.ask(base, quantity, last + 1)?, Reply::Legal(_))
        {
            return Ok((bound, None));
        }
        let contexts = || [base].into_iter().chain(corners);
        let mut has_end = true;
        for context in contexts() {
            let Some(value) = self.push(&mut context.clone(), quantity, end, bound.value)? else {
                let modest = MODEST_VALUE.max(bound.value * end.sign()) * end.sign();
                if matches!(quantity, BoundedQuantity::Value(_))
                    && matches!(self.ask(context, quantity, modest)?, Reply::Legal(_))
                {
                    bound.value = modest;
                }
                has_end = false;
                break;
            };
            bound.value = value;
        }
        let mut reaching = None;
        // Sizes can grow at each other's cost, so what stops a number in the greatest corner may be chance.
        let provers =
            if end == End::Greatest && self.space.sizes().next().is_some() { 2 } else { 3 };
        for (index, context) in contexts().enumerate() {
            if reaching.is_none()
                && let Reply::Legal(input) = self.ask(context, quantity, bound.value)?
            {
                reaching = Some(input);
            }
            if has_end && index < provers && !bound.is_limit {
                bound.is_limit = self.is_edge(context, quantity, end, bound.value)?;
            }
        }
        Ok((bound, reaching))
    }

    /// Those of `letters` that the word at `at` may hold. As many are tried at once as it has room for.
    fn legal_letters(&self, base: &ParsedInput, at: usize, letters: &[u8]) -> Result<Vec<u8>> {
        if letters.is_empty() || Instant::now() >= self.deadline {
            return Ok(Vec::new());
        }
        if let Some(room) = base.cells[at].text.len().checked_sub(letters.len()) {
            let mut input = base.clone();
            input.cells[at].text[room / 2..][..letters.len()].copy_from_slice(letters);
            if (self.is_legal)(&input.to_bytes())? {
                return Ok(letters.to_vec());
            }
        }
        if letters.len() == 1 {
            return Ok(Vec::new());
        }
        let (left, right) = letters.split_at(letters.len() / 2);
        Ok([self.legal_letters(base, at, left)?, self.legal_letters(base, at, right)?].concat())
    }

    /// The printable characters that a column's words may hold, although no known one does.
    fn new_letters(&self, id: ColumnId) -> Result<Vec<u8>> {
        let space = self.space;
        let Some(words) = space.format.columns[id].domain.words() else { return Ok(Vec::new()) };
        let cells = space.bases.iter().filter_map(|base| Some((base, *base.column(id).first()?)));
        let roomiest = cells.rev().max_by_key(|(base, at)| base.cells[*at].text.len().min(16));
        let Some((base, at)) = roomiest else { return Ok(Vec::new()) };
        // A lenient validator would take a space in a word for two words.
        let unseen = (b'!'..=b'~').rev().filter(|letter| !words.alphabet.contains(letter));
        self.legal_letters(base, at, &Vec::from_iter(unseen))
    }
}

fn widen(
    space: &mut InputSpace,
    is_legal: &(dyn Fn(&[u8]) -> Result<bool> + Sync),
    deadline: Instant,
) -> Result<Vec<Vec<u8>>> {
    let Some(base) = space.base_for(None) else { return Ok(Vec::new()) };
    let prober = Prober { space, is_legal, deadline };
    let corners = End::BOTH.par_iter().map(|&end| prober.corner(base.clone(), end));
    let (corners, settled): (Vec<_>, Vec<_>) = corners.collect::<Result<_>>()?;
    for corner in &corners {
        space.include(corner);
    }

    let letters_deadline = TimeBudget::until(deadline).share(0.5);
    for id in 0..space.format.columns.len() {
        let letters = Prober { space, is_legal, deadline: letters_deadline }.new_letters(id)?;
        if let ColumnDomain::Words(words) = &mut space.format.columns[id].domain {
            words.alphabet.extend(letters.into_iter().rev());
        }
    }

    let prober = Prober { space, is_legal, deadline };
    let probed = space.bounds.par_iter().map(|(&quantity, _)| {
        let (mut least, low) = prober.bound(&corners, quantity, End::Least)?;
        let (mut greatest, high) = prober.bound(&corners, quantity, End::Greatest)?;
        if settled.contains(&false) {
            (least.is_limit, greatest.is_limit) = (false, false);
        }
        Ok(((quantity, Bounds { least, greatest }), [low, high]))
    });
    let (bounds, reaching): (_, Vec<_>) = probed.collect::<Result<_>>()?;
    space.bounds = bounds;
    Ok(reaching.iter().flatten().flatten().chain(&corners).map(ParsedInput::to_bytes).collect())
}

/// Widens the bounds and the alphabets from those that the known inputs reach to those that the
/// validators allow. Returns inputs that reach the bounds.
pub fn widen_bounds(
    space: &mut InputSpace,
    oracle: &Oracle,
    deadline: Instant,
) -> Result<Vec<Vec<u8>>> {
    if !space.is_learned || oracle.validators.is_empty() {
        return Ok(Vec::new());
    }
    widen(space, &|bytes| oracle.is_legal(bytes), deadline)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bound_is_found_and_a_round_one_is_found_soon() {
        for (bound, most_tries) in
            [(7, 3), (200_000, 14), (1_000_000_000, 14), (i32::MAX.into(), 14), (999_983, 35)]
        {
            let mut tries = 0;
            let mut accepts = |number| {
                tries += 1;
                Ok(Some(number <= bound))
            };
            assert_eq!(greatest_accepted(7, MAX_VALUE, &mut accepts).unwrap(), Some(bound));
            assert!(tries <= most_tries, "{bound}: {tries}");
        }
        assert_eq!(greatest_accepted(7, MAX_VALUE, &mut |_| Ok(Some(true))).unwrap(), None);
    }

    fn probed(examples: &[&str], is_legal: impl Fn(&str) -> bool + Sync) -> InputSpace {
        let examples: Vec<_> = examples.iter().map(|&text| Vec::from(text)).collect();
        let mut space = InputSpace::learn(&examples, &[]).unwrap();
        let deadline = Instant::now() + std::time::Duration::from_secs(3600);
        widen(&mut space, &|bytes| Ok(is_legal(str::from_utf8(bytes)?)), deadline).unwrap();
        space
    }

    #[test]
    fn a_bound_is_proved_only_if_no_other_number_or_rule_explains_it() {
        let proved = |holds: fn(i128, i128) -> bool| {
            let space = probed(&["60 30\n", "50 40\n"], |text| {
                let (a, b) = text.trim().split_once(' ').unwrap();
                let [a, b] = [a, b].map(|number| number.parse().unwrap());
                (0..=100).contains(&a) && (0..=100).contains(&b) && holds(a, b)
            });
            Vec::from_iter(space.limits().map(|(.., value)| value))
        };
        assert_eq!(proved(|a, b| a > b), [1, 100, 0, 99]);
        assert_eq!(proved(|a, b| a + b <= 95), [0, 95, 0, 95]);
        assert_eq!(proved(|a, _| a % 10 == 0), [0, 100]);
        assert_eq!(proved(|a, b| a + b == 90), []);
    }

    #[test]
    fn a_number_that_shares_a_budget_with_other_tests_gets_no_false_bound() {
        // Each test is `n k` and n numbers, with k at most n. The tests have at most 50 numbers in all.
        let examples =
            ["2\n3 2\n1 5 3\n4 1\n9 2 2 7\n", "3\n5 4\n1 5 3 8 2\n2 2\n9 2\n3 1\n4 4 4\n"];
        let space = probed(&examples, |text| {
            let numbers = |line: &str| line.split(' ').flat_map(str::parse).collect();
            let lines: Vec<Vec<i32>> = text.lines().map(numbers).collect();
            let tests = || lines[1..].chunks(2);
            let is_test = |test: &[Vec<i32>]| {
                (1..=test[0][0]).contains(&test[0][1])
                    && test[1].iter().all(|one| (0..=9).contains(one))
            };
            (1..=10).contains(&lines[0][0])
                && tests().all(is_test)
                && tests().map(|test| test[0][0]).sum::<i32>() <= 50
        });
        let greatest = space.limits().filter(|(_, end, _)| *end == End::Greatest);
        assert_eq!(Vec::from_iter(greatest.map(|(.., value)| value)), [9, 10, 50]);
    }

    #[test]
    fn free_text_gets_every_letter_and_length_that_the_validator_allows() {
        let space =
            probed(&["bcd\n", "one  and 3!\n"], |text| text.len() <= 41 && !text.contains('#'));
        assert_eq!(space.format.columns[0].domain.words().unwrap().alphabet.len(), 94);
        assert_eq!(space.range(BoundedQuantity::Size(0)), Some([1, 40]));
    }
}
