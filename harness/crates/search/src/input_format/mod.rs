//! The format of a problem's inputs, learned from examples.
//!
//! Nobody writes a validator during a contest, so the generator's own inputs are all that shows what
//! is legal. [`InputFormat::learn`] draws three things from them:
//!
//! 1. The layout: which lines and tokens come, and which numbers count them (`layout`,
//!    `infer_layout`, `infer_line`).
//! 2. Each column's domain: the values that one place in the layout takes (`column`, `domain`).
//! 3. The constraints between values, such as `l <= r`, a permutation or a tree (`constraint`,
//!    `infer_constraints`, `graph`).
//!
//! An input can then be parsed (`reader`, `parsed`), given fewer or more items (`dimensions`,
//! `indices`, `resize`) or other values, and made to meet the constraints again (`repair`). Whatever
//! holds in every example is taken to be required. A coincidence then only narrows the choice of
//! inputs, and never makes one illegal.
//!
//! In the input `3⏎5 1 4`, the layout has two *columns*: the count, and the number inside a *repeat*.
//! The parsed input has a *cell* for each token and each end of a line, and one *list* of three
//! *items*. Its one *dimension* has the size 3. A variable named `at` is the index of a cell.

mod column;
mod constraint;
mod dimensions;
mod domain;
mod format;
mod graph;
mod indices;
mod infer_constraints;
mod infer_layout;
mod infer_line;
mod layout;
mod parsed;
mod reader;
mod repair;
mod resize;
#[cfg(test)]
mod tests;

pub use self::dimensions::Dimension;
pub use self::domain::{ColumnDomain, NumberDomain};
pub use self::format::InputFormat;
pub use self::layout::ColumnId;
pub use self::parsed::ParsedInput;
pub use self::resize::IndexPolicy;
