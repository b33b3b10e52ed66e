//! Builds programs, runs them on cases, checks their outputs and scores them.
//!
//! Every command takes the same steps:
//!
//! 1. [`prepare`] builds a problem's tools and makes its generated cases.
//! 2. The [`Builder`] turns each submission into a [`Runnable`].
//! 3. The [`Runner`] runs it on one case, in the way that the problem's kind of task asks (`task`),
//!    and the problem's `OutputChecker` turns the output into a verdict (`check`).
//! 4. [`assemble`] adds the cases' results up to a score.
//!
//! [`grade`] does the last three for many submissions at once, on the [`Workers`].

mod access;
mod assemble;
mod build;
mod cache;
mod calibrate;
mod case_result;
mod case_run;
mod check;
mod explain;
mod files;
mod generate;
mod handed_in_outputs;
mod hints;
mod input;
mod judgement;
mod open_questions;
mod pins;
mod prepare;
mod resources;
mod run_limits;
mod runner;
mod sanitize;
mod schedule;
mod score;
mod settings;
mod sources;
mod submission;
mod task;
mod tool;
mod tool_end;
pub mod validate;
mod workers;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use judge_model::{Problem, SandboxInfo};

use self::access::Access;
pub use self::assemble::{assemble, report};
pub use self::build::{
    Build, BuildFailure, BuildProfile, BuildRequest, Builder, CompileError, Runnable,
    precompile_if_asked,
};
pub use self::cache::Cache;
pub use self::files::{copy_input, start_of};
pub use self::prepare::{PreparedProblem, prepare};
pub use self::run_limits::time_limit;
pub use self::runner::{RunOptions, Runner};
pub use self::sanitize::sanitizer_limits;
pub use self::schedule::{
    Event, GradingPlan, Listener, StopPolicy, grade, grade_built, runnable_here, saved_output,
};
pub use self::settings::Settings;
pub use self::sources::{attach_sources, sources_of};
pub use self::submission::Submission;
pub use self::tool::ToolCall;
pub use self::workers::Workers;
pub use judge_sandbox::Echo;

/// The parts that one command judges with.
pub struct Judge {
    pub settings: Settings,
    /// The protections that programs really run under.
    pub sandbox: SandboxInfo,
    pub builder: Arc<Builder>,
    pub runner: Runner,
    pub workers: Arc<Workers>,
    pub cache: Arc<Cache>,
}

impl Judge {
    /// `private` names files and folders, besides the problems, that programs must not read.
    pub fn new(settings: Settings, problems: &[Problem], private: &[PathBuf]) -> Result<Self> {
        let workers = Arc::new(Workers::start(&settings, problems)?);
        let cache = Arc::new(Cache::open(settings.cache_size)?);
        let access = Access::new(&settings, problems, private, cache.root());
        let builder = Arc::new(Builder::new(&settings, access, workers.clone(), cache.clone()));
        Ok(Self {
            sandbox: workers.sandbox()?,
            runner: Runner::new(workers.clone(), builder.clone()),
            builder,
            settings,
            workers,
            cache,
        })
    }
}
