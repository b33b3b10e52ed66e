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
        // Which problems a command judges must not change what a program is given.
        let is_for_others = |source: &&PathBuf| {
            let stem = source.file_stem().unwrap_or_default();
            !problems.iter().any(|problem| stem.eq_ignore_ascii_case(&problem.meta.name))
        };
        let others = settings.named_sources.iter().filter(is_for_others);
        let mut private = Vec::from_iter(private.iter().chain(others).cloned());
        let access = Access::new(&settings, problems, &private, cache.root());
        private.push(cache.root().to_owned());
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
