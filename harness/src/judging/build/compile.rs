//! Builds sources by their language's row, in the sandbox, into the cache.

use std::fs;
use std::path::Path;

use super::compiler::{compiler_resources, describe_failure, keep_products, run_compiler};
use super::sources::Sources;
use super::template::expand;
use super::toolchain::Toolchain;
use super::{Build, BuildFailure, BuildProfile, Builder, Runnable};
use crate::judging::Digest;
use crate::model::Language;

/// What a compiler says when it lacks a static library, or is too old for a flag.
const TOOLCHAIN_TROUBLE: [&str; 3] =
    ["cannot find -l", "unrecognized command", "invalid value 'gnu++"];

impl Builder {
    pub(super) fn compile(&self, sources: &Sources, profile: BuildProfile) -> Build {
        let (id, row) = (&sources.language, &self.languages[&sources.language]);
        self.compile_with(sources, row, &self.toolchain(id, row)?, profile)
    }

    pub(super) fn compile_with(
        &self,
        sources: &Sources,
        row: &Language,
        toolchain: &Toolchain,
        profile: BuildProfile,
    ) -> Build {
        let id = &sources.language;
        let debug = row.debug_build.as_ref().and_then(|line| match profile {
            BuildProfile::Release => None,
            BuildProfile::Debug => Some(line.clone()),
            BuildProfile::Symbols => {
                let words: Vec<_> =
                    line.split(' ').filter(|word| !word.contains("sanitize")).collect();
                Some(words.join(" ").replace("-O1", "-O0"))
            }
        });
        let lines: Vec<_> = [debug.as_ref(), row.build.as_ref(), row.fallback_build.as_ref()]
            .into_iter()
            .flatten()
            .collect();
        let shared = self.cache.shared_folder(id);
        let env = row.env.iter().flatten().map(|(name, value)| {
            (name.clone(), value.replace("{shared}", &shared.to_string_lossy()))
        });
        let mut env: Vec<_> = env.collect();

        let source_digest = sources.digest()?;
        let key = Digest::of("build", &(&source_digest, row, &lines, toolchain))?;
        let entry = self
            .cache
            .get_or_make(&key, |to| self.run_build(sources, row, &lines, toolchain, &env, to))?;
        if profile == BuildProfile::Debug {
            env.extend(super::debug_environment());
        }
        let run = row.run.as_deref().unwrap_or("{exe}");
        let argv = expand(run, sources, toolchain, entry.path());
        let mut runnable = Runnable::new(
            &self.access,
            argv,
            &toolchain.for_line(run),
            &[entry.path().into()],
            &env,
        )
        .in_language(id, row);
        (runnable.fingerprint, runnable.source_digest) = (key, source_digest);
        runnable.main_source = Some(entry.path().join(&sources.main));
        runnable.entry = Some(entry);
        Ok(runnable.into())
    }

    fn run_build(
        &self,
        sources: &Sources,
        row: &Language,
        lines: &[&String],
        toolchain: &Toolchain,
        env: &[(String, String)],
        to: &Path,
    ) -> Result<(), BuildFailure> {
        if lines.is_empty() {
            return Ok(sources.files.write_to(to)?);
        }
        let resources = compiler_resources(row);
        let uses_shared = row.env.iter().flatten().any(|(_, value)| value.contains("{shared}"));
        let shared =
            Vec::from_iter(uses_shared.then(|| self.cache.shared_folder(&sources.language)));
        shared.iter().try_for_each(fs::create_dir_all)?;

        let (_sharing, mut launcher) = (self.workers.share_machine(), self.workers.launcher()?);
        let mut failure = String::new();
        for line in lines {
            sources.files.write_to(launcher.reset()?)?;
            let compiler = Runnable::new(
                &self.access,
                expand(line, sources, toolchain, Path::new(".")),
                toolchain,
                &[],
                env,
            );
            let (finished, stdout) = run_compiler(&mut launcher, &compiler, resources, &shared)?;
            if finished.outcome.succeeded() {
                return Ok(keep_products(launcher.scratch(), to)?);
            }
            failure = describe_failure(
                &finished,
                &[&finished.stderr.head[..], &stdout].concat(),
                &resources,
            );
            if !TOOLCHAIN_TROUBLE.iter().any(|sign| failure.contains(sign)) {
                break;
            }
        }
        Err(BuildFailure::rejected(failure))
    }
}
