//! Finds the real bounds of each size and each value, by asking the validators.

use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;

use super::bounds::{Bound, BoundedQuantity, Bounds, End};
use super::space::InputSpace;
use crate::oracle::Oracle;

/// A validator that allows more than this has no bound.
const MAX_VALUE: i128 = u64::MAX as i128;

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
    accepts: &dyn Fn(i128) -> Result<Option<bool>>,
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

/// Moves one bound outward for as long as the validators allow.
fn probe(
    space: &InputSpace,
    oracle: &Oracle,
    quantity: BoundedQuantity,
    end: End,
    deadline: Instant,
) -> Result<Bound> {
    let seen = space.bounds[&quantity].at(end);
    // The least value is found as the greatest of the negated ones.
    let sign = if end == End::Least { -1 } else { 1 };
    let accepts = |number: i128| {
        let inputs = space.with_quantity(quantity, number * sign);
        if inputs.is_empty() || Instant::now() >= deadline {
            return Ok(None);
        }
        for input in inputs {
            if oracle.is_legal(&input.to_bytes())? {
                return Ok(Some(true));
            }
        }
        Ok(Some(false))
    };
    let found = if end == End::Least && matches!(quantity, BoundedQuantity::Size(_)) {
        // A size too small to be made counts as refused. So does a late try, which proves nothing.
        let found = greatest_accepted(-seen.value, 1, &|number| {
            Ok(Some(accepts(number)?.unwrap_or(false)))
        })?;
        if Instant::now() < deadline { found } else { None }
    } else {
        greatest_accepted(seen.value * sign, MAX_VALUE, &accepts)?
    };
    let Some(found) = found else { return Ok(seen) };
    // An index that cannot be raised is held back by its count, and has no bound of its own.
    let is_index = matches!(quantity, BoundedQuantity::Value(id) if space.format.is_index(id));
    if is_index && end == End::Greatest && found == seen.value {
        return Ok(seen);
    }
    Ok(Bound { value: found * sign, is_limit: true })
}

/// Widens the bounds from those that the known inputs reach to those that the validators enforce.
pub fn widen_bounds(space: &mut InputSpace, oracle: &Oracle, deadline: Instant) -> Result<()> {
    if !space.is_learned || oracle.validators.is_empty() {
        return Ok(());
    }
    let probed = space.bounds.par_iter().map(|(&quantity, _)| {
        let least = probe(space, oracle, quantity, End::Least, deadline)?;
        let greatest = probe(space, oracle, quantity, End::Greatest, deadline)?;
        Ok((quantity, Bounds { least, greatest }))
    });
    space.bounds = probed.collect::<Result<_>>()?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bound_is_found_and_a_round_one_is_found_soon() {
        for (bound, most_tries) in
            [(7, 3), (200_000, 14), (1_000_000_000, 14), (i32::MAX.into(), 14), (999_983, 35)]
        {
            let tries = std::cell::Cell::new(0);
            let accepts = |number| {
                tries.set(tries.get() + 1);
                Ok(Some(number <= bound))
            };
            assert_eq!(greatest_accepted(7, MAX_VALUE, &accepts).unwrap(), Some(bound));
            assert!(tries.get() <= most_tries, "{bound}: {}", tries.get());
        }
        assert_eq!(greatest_accepted(7, MAX_VALUE, &|_| Ok(Some(true))).unwrap(), None);
    }
}
