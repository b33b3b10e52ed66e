//! Proves a problem's tools before they give a mark.
//!
//! A checker that was written for another protocol gives everyone full marks, and a grader with a
//! typing mistake gives everyone none. Neither shows in any one result. So each tool is first tried
//! where the right verdict is known: the answer or else a reference must pass each case, and junk
//! must lose points on some case.
//!
//! `controls` makes those runs and keeps their results, `reference` and `junk` make the two halves
//! of a proof, and `tools` and `grader` draw the conclusions. `full_score` learns from the same runs
//! what a checker's points are out of. `suite` and `prelude` prove those.
//! `channel` finds how a stub talks to its manager, and `interactor_output` what an interactor's
//! output file is for.

mod channel;
mod controls;
mod full_score;
mod grader;
mod interactor_output;
mod junk;
mod prelude;
mod reference;
mod suite;
mod tools;

pub use self::channel::prove_channel;
pub use self::grader::prove_grader;
pub use self::prelude::prove_prelude;
pub use self::suite::prove_suite;
pub use self::tools::prove_tools;
