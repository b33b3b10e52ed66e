//! The threads and launcher processes that one command runs programs on.

use std::io;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

use judge_base::{Fault, Size, Time, lock};
use judge_model::{Problem, SandboxMode};
use judge_sandbox::inherited::{self, Shortfall};
use judge_sandbox::{Launcher, ResourceLimits, host};
use rayon::prelude::*;

use crate::Settings;
use crate::cache::Cache;
use crate::resources::submission_resources;
use crate::sharing::{Quiet, SharedMachine, Turn};

pub struct Workers {
    /// How many programs run at once.
    pub jobs: usize,
    /// The inherited limits that could make a program fail. Such a failure is JE.
    pub tight_limits: Vec<String>,
    /// What is known of large inputs is kept here.
    pub(super) cache: Arc<Cache>,
    pool: rayon::ThreadPool,
    mode: SandboxMode,
    /// Launchers are started as they are needed, and wait here between runs.
    idle: Mutex<Vec<Launcher>>,
    machine: SharedMachine,
}

/// A launcher on loan, which goes back to the idle ones when it is dropped.
pub struct LauncherLease<'a> {
    from: &'a Workers,
    launcher: Option<Launcher>,
}

/// One job for each core, but no more than can reach their memory limit at once.
fn default_jobs(cores: usize, available: Option<Size>, each: Size) -> usize {
    let fitting =
        available.map_or(u64::MAX, |available| available.0 / each.0.max(Size::mib(256).0));
    fitting.clamp(1, cores as u64) as usize
}

/// The limits of a run on the most demanding of the problems.
fn greatest_need(problems: &[Problem]) -> ResourceLimits {
    let limits = || problems.iter().map(|problem| problem.rules.limits);
    let time = Time(limits().map(|limits| limits.time.0).max().unwrap_or_default());
    let memory = limits().map(|limits| limits.memory).max().unwrap_or(Size(0));
    let output = limits().filter_map(|limits| limits.output).max().unwrap_or(Size(0));
    submission_resources(time, memory, output, 0.0)
}

impl Workers {
    pub(super) fn start(
        settings: &Settings,
        problems: &[Problem],
        cache: Arc<Cache>,
    ) -> Result<Self, Fault> {
        let need = greatest_need(problems);
        let (fatal, tight): (Vec<_>, Vec<_>) =
            inherited::shortfalls(&need).into_iter().partition(|limit| limit.is_fatal);
        let describe = |limits: Vec<Shortfall>| limits.into_iter().map(|limit| limit.description);
        if !fatal.is_empty() {
            return Err(Fault::Machine(Vec::from_iter(describe(fatal)).join("\n")));
        }
        let first = Launcher::start(settings.sandbox != SandboxMode::Off)?;
        let jobs = settings
            .jobs
            .unwrap_or_else(|| {
                default_jobs(host::cores(), host::available_memory(), Size(need.memory))
            })
            .min(host::jobs_within_descriptors());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).build();
        Ok(Self {
            jobs,
            cache,
            tight_limits: describe(tight).collect(),
            pool: pool
                .map_err(|error| Fault::Machine(format!("cannot start {jobs} threads: {error}")))?,
            mode: settings.sandbox,
            idle: Mutex::new(vec![first]),
            machine: SharedMachine::default(),
        })
    }

    /// Runs `work` so that rayon's iterators inside it use these workers.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// Does `work` on each item in parallel, and gives the results in order. After an error, no
    /// further item is started.
    pub fn try_map<'a, T: Sync, R: Send, E: Send>(
        &self,
        items: &'a [T],
        work: impl Fn(&'a T) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E> {
        let slots: Vec<_> = items.iter().map(|_| Mutex::new(None)).collect();
        self.all(items.len(), &|at| {
            let result = work(&items[at]);
            lock(&slots[at]).insert(result).is_ok()
        });
        slots.iter().filter_map(|slot| lock(slot).take()).collect()
    }

    /// This is not generic, so that rayon's large iterators are compiled once for all the callers.
    fn all(&self, count: usize, work: &(dyn Fn(usize) -> bool + Sync)) {
        self.pool.install(|| (0..count).into_par_iter().with_max_len(1).all(work));
    }

    pub(super) fn is_confined(&self) -> bool {
        self.mode != SandboxMode::Off
    }

    pub(super) fn launcher(&self) -> io::Result<LauncherLease<'_>> {
        let idle = lock(&self.idle).pop();
        let launcher = match idle {
            Some(launcher) if launcher.is_usable() => launcher,
            _ => Launcher::start(self.is_confined())?,
        };
        Ok(LauncherLease { from: self, launcher: Some(launcher) })
    }

    /// Hold this while a program runs. It must not be held across a call into rayon, or taken twice.
    pub(super) fn share_machine(&self) -> Turn<'_> {
        self.machine.ordinary_turn()
    }

    /// The same for a program that needs a quiet machine.
    pub(super) fn quieten_machine(&self, quiet: Quiet) -> Turn<'_> {
        self.machine.quiet_turn(quiet)
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        // Dismissed together, the launchers clean up in parallel.
        for launcher in lock(&self.idle).iter() {
            launcher.dismiss();
        }
    }
}

impl Deref for LauncherLease<'_> {
    type Target = Launcher;

    fn deref(&self) -> &Launcher {
        self.launcher.as_ref().expect("it is taken only on drop")
    }
}

impl DerefMut for LauncherLease<'_> {
    fn deref_mut(&mut self) -> &mut Launcher {
        self.launcher.as_mut().expect("it is taken only on drop")
    }
}

impl Drop for LauncherLease<'_> {
    fn drop(&mut self) {
        if let Some(launcher) = self.launcher.take()
            && !launcher.is_busy()
        {
            lock(&self.from.idle).push(launcher);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jobs_fit_the_cores_and_the_memory() {
        assert_eq!(default_jobs(8, Some(Size::mib(64_000)), Size::mib(256)), 8);
        assert_eq!(default_jobs(8, Some(Size::mib(3_100)), Size::mib(1024)), 3);
        assert_eq!(default_jobs(8, Some(Size::mib(100)), Size::mib(1024)), 1);
        assert_eq!(default_jobs(8, None, Size::mib(1024)), 8);
    }
}
