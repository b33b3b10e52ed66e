//! Tells a broken toolchain from a broken program, by trying the language's `hello`.
//!
//! A compiler's or a runtime's words cannot settle whose failure it is, because the program can
//! put any text in them. The tests run at most once in a command, and only after a failure.

use std::path::PathBuf;
use std::sync::Arc;

use judge_base::{Fault, Size, Time};
use judge_sandbox::{Finished, ResourceLimits};

use super::compiler::run_compiler;
use super::runnable::SelfTest;
use super::setup::LanguageSetup;
use super::sources::Sources;
use super::staged::StagedFiles;
use super::template::CommandTemplate;
use super::{BuildFailure, BuildProfile, Runnable};
use crate::resources::tool_resources;
use crate::tool_end::tool_failure;

fn brief_resources() -> ResourceLimits {
    tool_resources(Time::secs(30), Size::mib(512))
}

impl LanguageSetup {
    /// Runs a small program of the judge's own. Gives how it ended, and what it printed.
    pub fn run_briefly(&self, runnable: &Runnable) -> Result<(Finished, Vec<u8>), Fault> {
        let (_sharing, mut launcher) = (self.workers.share_machine(), self.workers.launcher()?);
        launcher.reset()?;
        Ok(run_compiler(&mut launcher, runnable, "".as_ref(), brief_resources(), &[])?)
    }

    fn hello(&self) -> Option<Sources> {
        let text = self.row.hello.as_ref().filter(|text| !text.is_empty())?;
        let extension = self.row.extensions.iter().flatten().next().unwrap_or(&self.id);
        let name = PathBuf::from("main").with_extension(extension);
        let mut files = StagedFiles::default();
        files.contents.insert(name.clone(), format!("{text}\n").into_bytes());
        let mut sources = Sources::new(&self.id, files, vec![name.clone()], name);
        sources.follow_conventions(&self.row, None);
        Some(sources)
    }

    /// `step` is "build" or "run", and `detail` says how that went.
    pub fn broken_toolchain(&self, step: &str, detail: &str) -> Fault {
        let (id, name) = (&self.id, self.row.name.as_ref().unwrap_or(&self.id));
        Fault::Machine(format!(
            "the {name} toolchain cannot {step} even a program that prints hello:\n{detail}\n\
             if it works in your shell, --allow-read PATH opens a folder that it needs; if \
             [language.{id}] in judge.toml is meant for other programs, set its `hello` to one"
        ))
    }

    pub fn is_known_broken(&self, line: &CommandTemplate) -> bool {
        matches!(self.self_tests.builds.known(line), Some(Err(_)))
    }

    /// The cache is not used, as the question is whether the compiler works now.
    pub fn check_builds(&self, line: &CommandTemplate) -> Result<(), Fault> {
        self.self_tests.builds.get_or_compute(line.clone(), || match self.hello() {
            Some(hello) => match self.attempt(&hello, line, None, None)? {
                Ok(_) => Ok(()),
                Err(message) => Err(self.broken_toolchain("build", &message)),
            },
            None => Ok(()),
        })
    }
}

impl SelfTest for LanguageSetup {
    fn check_runs(self: Arc<Self>, profile: BuildProfile) -> Result<(), Fault> {
        self.self_tests.runs.get_or_compute(profile, || {
            let Some(hello) = self.hello() else { return Ok(()) };
            let runnable = self.compile(&hello, profile).map_err(|failure| match failure {
                BuildFailure::Fault(fault) => fault,
                other => self.broken_toolchain("build", other.message()),
            })?;
            let (finished, stdout) = self.run_briefly(&runnable)?;
            if finished.outcome.succeeded() && !stdout.is_empty() {
                return Ok(());
            }
            Err(self.broken_toolchain(
                "run",
                &format!("it {}", tool_failure(&finished, &brief_resources())),
            ))
        })
    }
}
