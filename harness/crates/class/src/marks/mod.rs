//! Turns judged results into the marks that a teacher gives out.
//!
//! `adjustments` reads the teacher's file of changes, `plan` ties them to marks, and `outcome` works
//! out each. `column` finds where the roster takes the marks, and `filled_sheet` writes them in, each
//! with its `comment`. [`ClassList`] joins these steps. `changes` compares the marks with those of an
//! earlier grading.

pub(crate) mod adjustments;
mod changes;
mod class_list;
mod column;
mod comment;
mod filled_sheet;
mod outcome;
mod plan;

pub use changes::MarkRecord;
pub use class_list::ClassList;
pub use column::{AssignmentNames, find_column};
pub use filled_sheet::{FilledSheet, fill_sheet};
pub use plan::{AdjustmentPlan, FileChoice};
