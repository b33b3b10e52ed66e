//! Puts the builder, the runner, the workers and the cache together.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use judge_model::{Problem, SandboxInfo};

use crate::access::Access;
use crate::build::Builder;
use crate::cache::Cache;
use crate::runner::Runner;
use crate::sandbox_check;
use crate::settings::Settings;
use crate::workers::Workers;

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
        let cache = Arc::new(Cache::open(settings.cache_size)?);
        let workers = Arc::new(Workers::start(&settings, problems, cache.clone())?);
        let access = Access::new(&settings, problems, private, cache.root());
        let private = [private, &[cache.root().to_owned()]].concat();
        let sandbox =
            sandbox_check::check(settings.sandbox, &workers, &access, problems, &private)?;
        let builder = Arc::new(Builder::new(&settings, access, workers.clone(), cache.clone()));
        Ok(Self {
            sandbox,
            runner: Runner::new(workers.clone(), builder.clone()),
            builder,
            settings,
            workers,
            cache,
        })
    }
}
