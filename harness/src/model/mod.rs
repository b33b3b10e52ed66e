//! Plain data, with no I/O. Every other layer speaks in these types.
//!
//! Loaders make a [`Problem`], whose parts can each be used alone: its [`JudgingRules`] (limits,
//! [`Task`] and checker), its [`TestSet`], its [`Tools`] and the [`Jury`]'s submissions. Judging
//! turns a [`Program`] and a problem into a [`SubmissionResult`], and a [`Report`] holds those as
//! they are saved. A failure that is not the submission's own is a [`Fault`].

mod batch;
mod case;
mod checker;
pub mod contents;
mod expectation;
mod fault;
mod language;
mod near_miss;
mod objective;
mod problem;
mod program;
mod report;
mod result;
mod review;
mod rules;
mod scoring;
mod settings;
mod similarity;
mod student;
mod task;
pub mod text;
mod units;
mod verdict;

pub use batch::*;
pub use case::*;
pub use checker::*;
pub use expectation::*;
pub use fault::*;
pub use language::*;
pub use near_miss::*;
pub use objective::*;
pub use problem::*;
pub use program::*;
pub use report::*;
pub use result::*;
pub use review::*;
pub use rules::*;
pub use scoring::*;
pub use settings::*;
pub use similarity::*;
pub use student::*;
pub use task::*;
pub use units::*;
pub use verdict::*;
