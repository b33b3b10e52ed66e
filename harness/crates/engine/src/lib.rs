//! Builds programs, runs them on cases, checks their outputs and scores them.
//!
//! Every command takes the same steps:
//!
//! 1. [`prepare`] builds a problem's tools, makes its generated cases and proves the tools.
//! 2. The [`Builder`] turns each submission into a [`Runnable`].
//! 3. The [`Runner`] runs it on one case, in the way that the problem's kind of task asks (`task`),
//!    and the problem's `OutputChecker` turns the output into a verdict (`check`).
//! 4. [`assemble`] adds the cases' results up to a score.
//!
//! [`grade`] does the last three for many submissions at once, on the [`Workers`]. A [`Judge`] holds
//! the parts that these steps share.
//!
//! | Part | Modules |
//! |---|---|
//! | where programs run, and what they may use | `workers`, `sharing`, `access`, `resources`, `run_limits`, `input`, `files` |
//! | building | `build`, `cache`, `pins` |
//! | getting a problem ready | `test_listing`, `prepare`, `prepared`, `generate`, `calibrate`, `proof`, `validate`, `tool` |
//! | one case | `runner`, `plain_run`, `sanitize`, `crash_guard`, `case_run`, `task`, `check` |
//! | saying what happened | `judgement`, `explain`, `tool_end`, `hints`, `beginners`, `case_result` |
//! | many cases | `submission`, `schedule`, `statements`, `stop`, `undecided`, `event`, `score`, `assemble` |

mod access;
mod assemble;
mod beginners;
mod build;
mod cache;
mod calibrate;
mod case_result;
mod case_run;
mod check;
mod crash_guard;
mod event;
mod explain;
mod files;
mod folder_start;
mod generate;
mod handed_in_outputs;
mod hints;
mod input;
mod judge;
mod judgement;
mod pins;
mod plain_run;
mod prepare;
mod prepared;
mod proof;
mod reported_start;
mod resources;
mod run_limits;
mod runner;
mod sandbox_check;
mod sanitize;
mod schedule;
mod score;
mod settings;
mod sharing;
mod sources;
mod statements;
mod stop;
mod submission;
mod task;
mod test_listing;
mod tool;
mod tool_end;
mod undecided;
pub mod validate;
mod workers;

pub use self::assemble::{assemble, report};
pub use self::build::{
    BUILD_ADVICE, Build, BuildFailure, BuildProfile, BuildRequest, Builder, CompileError, Runnable,
    need_of, precompile_if_asked, ways_to_start,
};
pub use self::cache::Cache;
pub use self::event::{Event, Listener};
pub use self::files::{copy_input, place_files, start_of};
pub use self::folder_start::settle_folder;
pub use self::judge::Judge;
pub use self::plain_run::RunOptions;
pub use self::prepare::prepare;
pub use self::prepared::{Doubt, PreparedProblem, Proof};
pub use self::proof::prove_grader;
pub use self::run_limits::time_limit;
pub use self::runner::Runner;
pub use self::sanitize::sanitizer_limits;
pub use self::schedule::{GradingPlan, grade, grade_built, runnable_here, saved_output};
pub use self::settings::{ProofPolicy, Settings};
pub use self::sources::{attach_sources, sources_of};
pub use self::stop::StopPolicy;
pub use self::submission::Submission;
pub use self::test_listing::list_tests;
pub use self::tool::ToolCall;
pub use self::workers::Workers;
pub use judge_sandbox::Echo;
