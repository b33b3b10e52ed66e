//! How far each size and each value of an input may go.

use crate::input_format::ColumnId;

/// What a bound applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BoundedQuantity {
    Value(ColumnId),
    /// The size of the dimensions that have this id.
    Size(usize),
}

/// One end of what a quantity may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    /// The furthest that is known to be legal.
    pub value: i128,
    /// Whether it is proved that the validators allow no more. Only then is it reported as a bound.
    pub is_limit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum End {
    Least,
    Greatest,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub least: Bound,
    pub greatest: Bound,
}

impl End {
    pub const BOTH: [Self; 2] = [Self::Least, Self::Greatest];

    /// The direction in which this end lies.
    pub fn sign(self) -> i128 {
        if self == Self::Least { -1 } else { 1 }
    }
}

impl Bounds {
    /// The bounds of a quantity that has been seen with only this value.
    pub fn seen_at(value: i128) -> Self {
        let bound = Bound { value, is_limit: false };
        Self { least: bound, greatest: bound }
    }

    pub fn include(&mut self, value: i128) {
        self.least.value = self.least.value.min(value);
        self.greatest.value = self.greatest.value.max(value);
    }

    pub fn at(self, end: End) -> Bound {
        match end {
            End::Least => self.least,
            End::Greatest => self.greatest,
        }
    }

    /// The least value and the greatest.
    pub fn values(self) -> [i128; 2] {
        [self.least.value, self.greatest.value]
    }
}
