//! Problems, their rules and scoring, and results. The other crates speak in these types.
//!
//! Loaders make a [`Problem`], whose parts can each be used alone: its [`JudgingRules`] (limits,
//! [`Task`] and checker), its [`TestSet`], its [`Tools`] and the [`Jury`]'s submissions. Judging
//! turns a [`Program`] and a problem into a [`SubmissionResult`], and a [`Report`] holds those as
//! they are saved.

mod batch;
mod case;
mod case_folder;
mod checker;
mod conditions;
mod expectation;
mod gradebook;
mod merge;
mod near_miss;
mod objective;
mod problem;
mod program;
mod public;
mod report;
mod rerun;
mod result;
mod result_text;
mod review;
mod rules;
pub mod saved;
mod score_text;
mod scoring;
mod similarity;
mod student;
mod task;
mod test_set;
mod unit_tests;
mod unproven;
mod verdict;

pub use batch::*;
pub use case::*;
pub use case_folder::*;
pub use checker::*;
pub use conditions::*;
pub use expectation::*;
pub use gradebook::*;
pub use merge::merge;
pub use near_miss::*;
pub use objective::*;
pub use problem::*;
pub use program::*;
pub use public::*;
pub use report::*;
pub use rerun::*;
pub use result::*;
pub use review::*;
pub use rules::*;
pub use score_text::{round_score, show_score};
pub use scoring::*;
pub use similarity::*;
pub use student::*;
pub use task::*;
pub use test_set::*;
pub use unit_tests::*;
pub use verdict::*;
