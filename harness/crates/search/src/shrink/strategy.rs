//! What the shrinker needs from a way of shrinking.

/// Makes a changed copy of an input, if the change applies. It is lazy because most moves are never
/// tried, and a copy of a large input is costly.
pub type Move<'a, Input> = Box<dyn FnOnce() -> Option<Input> + 'a>;
pub type Moves<'a, Input> = Box<dyn Iterator<Item = Move<'a, Input>> + 'a>;

pub fn lazy_move<'a, Input>(make: impl FnOnce() -> Option<Input> + 'a) -> Move<'a, Input> {
    Box::new(make)
}

pub fn no_moves<'a, Input: 'a>() -> Moves<'a, Input> {
    Box::new(std::iter::empty())
}

/// A way to represent an input, and to make simpler ones from it.
pub trait ShrinkStrategy {
    type Input;
    /// The passes are numbered from 0, and those that gain most come first.
    const PASSES: usize;
    fn moves<'a>(&'a self, pass: usize, input: &'a Self::Input) -> Moves<'a, Self::Input>;
    /// No endless chain of inputs may each be worth trying after the last, or shrinking would not end.
    fn is_worth_trying(&self, candidate: &Self::Input, best: &Self::Input) -> bool;
    fn to_bytes(input: &Self::Input) -> Vec<u8>;
}
