//! Builds sources by their language's row, in the sandbox, into the cache.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use super::compiler::{
    compiler_resources, describe_failure, keep_products, may_have_been_killed, run_compiler,
};
use super::data_files::DataFiles;
use super::files_read::{self, FilesRead};
use super::setup::{CommandTemplate, LanguageSetup};
use super::sources::Sources;
use super::template::expand;
use super::{BuildFailure, BuildProfile, Runnable};
use crate::judging::Digest;
use crate::judging::cache::CacheEntry;
use crate::model::{Fault, text};

/// What the compiler read if it succeeded, or else what it said.
pub type Attempt = Result<FilesRead, String>;

impl LanguageSetup {
    /// The digest of all that a build depends on and that is known before the compiler runs.
    fn key(&self, sources: &Digest, profile: BuildProfile) -> Result<Digest, Fault> {
        let lines = self.build_lines(profile);
        Digest::of("build", &(sources, &self.row, lines, &self.toolchain, &self.libraries))
    }

    pub fn compile(
        self: &Arc<Self>,
        sources: &Sources,
        profile: BuildProfile,
    ) -> Result<Runnable, BuildFailure> {
        let source_digest = sources.digest()?;
        let key = self.key(&source_digest, profile)?;
        let (entry, read) = self.current_build(&key, sources, profile)?;
        let line = self.run_line();
        let argv = expand(&line, sources, &self.toolchain, entry.path());
        let toolchain = self.toolchain.for_command(&line[0]);
        let runnable = self.runnable(argv, &toolchain, &[entry.path().into()], profile.variables());
        if let Some(path) = sources.closed.first() {
            runnable
                .closed_path
                .get_or_init(|| Some(text::inline(path.as_os_str().as_encoded_bytes())));
        }
        Ok(Runnable {
            fingerprint: Digest::of("program", &(key, read.state))?,
            source_digest,
            main_source: Some(entry.path().join(&sources.main)),
            data_files: DataFiles::of_sources(sources, &self.row, entry.path()),
            built_with: Some((self.clone(), profile)),
            entry: Some(entry),
            ..runnable.in_language(&self.id, &self.row)
        })
    }

    /// The fingerprint of the release build. It compiles only if that is the one way to learn
    /// which files the program depends on.
    pub fn fingerprint(&self, sources: &Sources) -> Result<Digest, BuildFailure> {
        let key = self.key(&sources.digest()?, BuildProfile::Release)?;
        if !files_read::asks_for_list(&self.row) {
            return Ok(Digest::of("program", &(key, self.surroundings().state(None)?))?);
        }
        // The list is kept and aged with the journals, as a large class's builds outgrow the cache.
        let place = self.cache.own_folder("journals")?.join(key.as_str());
        let read = match FilesRead::load(&place) {
            Some(read) if self.surroundings().state(read.listed.as_deref())? == read.state => read,
            _ => self.current_build(&key, sources, BuildProfile::Release)?.1,
        };
        // Without the record, the next command merely builds again.
        let _ = read.save(&place);
        Ok(Digest::of("program", &(key, read.state))?)
    }

    /// Finds or makes a build whose files have not changed. An entry is never replaced, so an
    /// outdated one leads to the next: its key, with the present state of the files that it read.
    fn current_build(
        &self,
        key: &Digest,
        sources: &Sources,
        profile: BuildProfile,
    ) -> Result<(CacheEntry, FilesRead), BuildFailure> {
        let mut key = key.clone();
        let record_of = |entry: &CacheEntry| {
            FilesRead::load(&FilesRead::place_in(entry.path())).unwrap_or_default()
        };
        while let Some(entry) = self.cache.get(&key) {
            let read = record_of(&entry);
            let state = self.surroundings().state(read.listed.as_deref())?;
            if state == read.state {
                return Ok((entry, read));
            }
            key = Digest::of("rebuild", &(key, state))?;
        }
        let entry = self.cache.put(&key, |to| {
            let read = self.build_into(to, sources, profile)?;
            if read.state != Digest::default() {
                read.save(&FilesRead::place_in(to))?;
            }
            Ok::<_, BuildFailure>(())
        })?;
        let read = record_of(&entry);
        Ok((entry, read))
    }

    /// A failure is the program's only if the same line builds `hello`. If it does not, the next
    /// line is tried, and if none does, the toolchain is broken.
    fn build_into(
        &self,
        to: &Path,
        sources: &Sources,
        profile: BuildProfile,
    ) -> Result<FilesRead, BuildFailure> {
        let mut broken = None;
        for line in self.build_lines(profile) {
            let mut error = None;
            if !self.is_known_broken(&line) {
                match self.attempt(sources, &line, Some(to))? {
                    Ok(read) => return Ok(read),
                    Err(message) => error = Some(message),
                }
            }
            match self.check_builds(&line) {
                Ok(()) => return Err(BuildFailure::rejected(error.unwrap_or_default())),
                Err(fault) => broken = Some(fault),
            }
        }
        if let Some(fault) = broken {
            return Err(fault.into());
        }
        sources.files.write_to(to)?;
        Ok(self.surroundings().record(None, SystemTime::now())?)
    }

    /// Runs one build line, and if it succeeds copies what it left to `keep_in`.
    pub fn attempt(
        &self,
        sources: &Sources,
        line: &CommandTemplate,
        keep_in: Option<&Path>,
    ) -> Result<Attempt, Fault> {
        let resources = compiler_resources(&self.row);
        let shared = Vec::from_iter(self.shared_folder());
        shared.iter().try_for_each(fs::create_dir_all)?;
        let argv = expand(line, sources, &self.toolchain, Path::new("."));
        let variables = self.row.build_env.clone().unwrap_or_default();
        let compiler = self.runnable(argv, &self.toolchain, &[], variables);
        // The libraries' state must be from before the compiler reads them.
        self.libraries.files(&self.access);

        let (_sharing, mut launcher) = (self.workers.share_machine(), self.workers.launcher()?);
        let mut may_retry = true;
        loop {
            let started = SystemTime::now();
            sources.files.write_to(launcher.reset()?)?;
            let (finished, stdout) = run_compiler(&mut launcher, &compiler, resources, &shared)?;
            if finished.outcome.succeeded() {
                keep_in.map(|to| keep_products(launcher.scratch(), to)).transpose()?;
                let listed = files_read::listed_in(launcher.scratch());
                return self.surroundings().record(listed, started).map(Ok);
            }
            if !(std::mem::take(&mut may_retry) && may_have_been_killed(&finished)) {
                let printed = [&finished.stderr.head[..], &stdout].concat();
                return Ok(Err(describe_failure(&finished, &printed, &resources, &sources.closed)));
            }
        }
    }
}
