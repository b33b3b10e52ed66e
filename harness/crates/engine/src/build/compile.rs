//! Builds sources by their language's row, in the sandbox, into the cache.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use judge_base::{Digest, Fault, text};
use judge_languages::Language;

use super::compiler::{
    compiler_resources, describe_failure, keep_products, may_have_been_killed, run_compiler,
};
use super::data_files::DataFiles;
use super::files_read::{self, BuildLookup, FilesRead};
use super::flags::UserFlags;
use super::precompiled::PrecompiledHeader;
use super::profile::valgrind;
use super::setup::LanguageSetup;
use super::sources::{DRIVERS_FOLDER, Sources};
use super::template::{CommandTemplate, EXECUTABLE, expand};
use super::{BuildFailure, BuildProfile, Runnable, drivers};
use crate::cache::CacheEntry;
use crate::resources::raised_to;

/// What the compiler read if it succeeded, or else what it said.
pub type BuildAttempt = Result<FilesRead, String>;

/// Each compiler has its own way to define a macro, so this copies how the line defines the judge's.
fn also_define(line: &mut CommandTemplate, name: &str) {
    const JUDGE_MACRO: &str = "ONLINE_JUDGE";
    let defines = |word: &String| word.split('=').any(|part| part.ends_with(JUDGE_MACRO));
    let Some(last) = line.iter().rposition(defines) else { return };
    // In `-D ONLINE_JUDGE`, the option is a word of its own.
    let first = last.saturating_sub(usize::from(line[last].starts_with(JUDGE_MACRO)));
    let copy: Vec<_> =
        line[first..=last].iter().map(|word| word.replace(JUDGE_MACRO, name)).collect();
    line.splice(first..first, copy);
}

impl Sources {
    /// Makes the changes to a language's build line that this program calls for.
    pub(super) fn adjust_build_line(&self, line: &mut CommandTemplate, row: &Language) {
        if let Some(standard) = &self.standard {
            for word in line.iter_mut().filter(|word| word.starts_with("-std=")) {
                *word = format!("-std={standard}");
            }
        }
        if let Some(name) = self.judge_macro {
            also_define(line, name);
        }
        if self.keeps_assertions {
            line.retain(|word| !row.rules.assertions.off.contains(&word.as_str()));
            line.extend(row.rules.assertions.build.iter().map(|&flag| flag.to_owned()));
        }
    }
}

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
        let mut line =
            drivers::run_line(&sources.with_own_search_path(&self.run_line(), &self.row), sources);
        let kit = self.find_kit(&mut line)?;
        let mut argv = expand(&line, sources, &self.toolchain, entry.path());
        if profile == BuildProfile::Memcheck {
            argv.splice(..0, valgrind().into_iter().flatten());
        }
        let toolchain = self.toolchain.for_command(&line[0]);
        let packages = sources.whole.iter().flat_map(|whole| &whole.packages);
        let mut own =
            Vec::from_iter(packages.map(|one| one.real.clone()).chain([entry.path().into()]));
        own.extend(kit.iter().map(|kit| kit.path().to_owned()));
        let mut runnable = self.runnable(argv, &toolchain, &own, profile.variables());
        runnable.preload = self.preload(kit.as_ref());
        if let Some(path) = sources.closed.first() {
            runnable
                .closed_path
                .get_or_init(|| Some(text::inline(path.as_os_str().as_encoded_bytes())));
        }
        Ok(Runnable {
            fingerprint: Digest::of("program", &(key, read.state))?,
            source_digest,
            main_source: Some(entry.path().join(&sources.main)),
            data_files: DataFiles::of_sources(sources, &self.row, entry.path(), DRIVERS_FOLDER),
            reports_start: sources.reports_start,
            marks_reads: drivers::has_prompt_driver(sources, &self.row),
            built_with: Some((self.clone(), profile)),
            entry: Some(entry),
            _kit: kit,
            ..runnable.in_language(&self.id, &self.row).started_to_suit(sources, &self.row)
        })
    }

    /// The fingerprint of the release build. It compiles only if that is the one way to learn
    /// which files the program depends on.
    pub fn fingerprint(&self, sources: &Sources) -> Result<Digest, BuildFailure> {
        let key = self.key(&sources.digest()?, BuildProfile::Release)?;
        if !files_read::asks_for_list(&self.row) {
            return Ok(Digest::of("program", &(key, self.outside_files().state(None)?))?);
        }
        // A large class's builds may be evicted from the cache, so the list is kept with the journals.
        let place = self.cache.own_folder("journals")?.join(key.as_str());
        let read = match FilesRead::load(&place) {
            Some(read) if self.outside_files().state(read.listed.as_deref())? == read.state => read,
            _ => self.current_build(&key, sources, BuildProfile::Release)?.1,
        };
        // Without the record, the next command merely builds again.
        let _ = read.save(&place);
        Ok(Digest::of("program", &(key, read.state))?)
    }

    /// Finds a build whose files have not changed, or makes one.
    fn current_build(
        &self,
        key: &Digest,
        sources: &Sources,
        profile: BuildProfile,
    ) -> Result<(CacheEntry, FilesRead), BuildFailure> {
        let state = |listed: Option<&[OsString]>| self.outside_files().state(listed);
        let key = match files_read::look_up(&self.cache, key, state)? {
            BuildLookup::Current(entry, read) => return Ok((entry, read)),
            BuildLookup::Missing(key) => key,
        };
        let entry = self.cache.put(&key, |to| {
            let read = self.build_into(to, sources, profile)?;
            if read.state != Digest::default() {
                read.save(&FilesRead::place_in(to))?;
            }
            Ok::<_, BuildFailure>(())
        })?;
        let read = FilesRead::of_entry(&entry);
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
        for mut line in self.build_lines(profile) {
            sources.adjust_build_line(&mut line, &self.row);
            let mut error = None;
            if !self.is_known_broken(&line) {
                // A build that fails with a precompiled header is tried without, which alone gives CE.
                if let Some(header) = self.precompiled_header(sources, &line)
                    && let Ok(read) = self.attempt(sources, &line, Some(&header), Some(to))?
                {
                    return Ok(read);
                }
                match self.attempt(sources, &line, None, Some(to))? {
                    Ok(read) => return Ok(read),
                    Err(message) => error = Some(message),
                }
                let mut others = sources.with_spare_units(&line, &self.row);
                // Some warnings come only from our own optimisation, and the user's command builds without them.
                if line.iter().any(|word| word == "-O2")
                    && UserFlags::of(&self.row).forbid_only_unoptimised_warnings()
                {
                    let unoptimised =
                        |line: &CommandTemplate| [&line[..], &["-O0".into()]].concat();
                    others.extend(Vec::from_iter(
                        [&line].into_iter().chain(&others).map(unoptimised),
                    ));
                }
                for line in others {
                    if let Ok(read) = self.attempt(sources, &line, None, Some(to))? {
                        return Ok(read);
                    }
                }
            }
            match self.check_builds(&line) {
                Ok(()) => {
                    let error = error.unwrap_or_default();
                    return Err(BuildFailure::rejected(
                        self.with_older_standard(sources, line, error)?,
                    ));
                }
                Err(fault) => broken = Some(fault),
            }
        }
        if let Some(fault) = broken {
            return Err(fault.into());
        }
        sources.files.write_to(to)?;
        Ok(self.outside_files().record(None, SystemTime::now())?)
    }

    /// Runs one build line, and if it succeeds copies what it left to `keep_in`.
    pub fn attempt(
        &self,
        sources: &Sources,
        line: &CommandTemplate,
        header: Option<&PrecompiledHeader>,
        keep_in: Option<&Path>,
    ) -> Result<BuildAttempt, Fault> {
        let resources = raised_to(compiler_resources(&self.row), sources.compiler_limits);
        let shared = Vec::from_iter(self.shared_folder());
        shared.iter().try_for_each(fs::create_dir_all)?;
        let line = &sources.with_own_search_path(line, &self.row);
        let (mut start, mut top) = (Path::new(""), PathBuf::from("."));
        if self.row.rules.builds_in_own_folder {
            start = sources.main.parent().unwrap_or(start);
            top.extend(start.iter().map(|_| ".."));
        }
        let mut argv = expand(line, sources, &self.toolchain, &top);
        argv.splice(1..1, header.into_iter().flat_map(PrecompiledHeader::arguments));
        let own = Vec::from_iter(header.map(|header| header.folder().to_owned()));
        let variables = self.row.build_env.clone().unwrap_or_default();
        let compiler = self.runnable(argv, &self.toolchain, &own, variables);
        // The libraries' state must be from before the compiler reads them.
        self.libraries.files(&self.access);

        let (_sharing, mut launcher) = (self.workers.share_machine(), self.workers.launcher()?);
        let mut may_retry = true;
        loop {
            let started = SystemTime::now();
            sources.files.write_to(launcher.reset()?)?;
            let (finished, stdout) =
                run_compiler(&mut launcher, &compiler, start, resources, &shared)?;
            if finished.outcome.succeeded() {
                // A Haskell module or a Pascal unit compiles without being a program.
                if self.run_line()[0] == "{exe}" && !launcher.scratch().join(EXECUTABLE).is_file() {
                    return Ok(Err("the compiler made no program from these sources".into()));
                }
                if let Some(to) = keep_in {
                    keep_products(launcher.scratch(), to)?;
                }
                let mut listed = files_read::listed_in(launcher.scratch());
                if let Some((listed, header)) = listed.as_mut().zip(header) {
                    listed.retain(|path| !Path::new(path).starts_with(header.folder()));
                    listed.extend_from_slice(&header.files);
                    listed.sort();
                    listed.dedup();
                }
                return self.outside_files().record(listed, started).map(Ok);
            }
            if may_retry && may_have_been_killed(&finished) {
                may_retry = false;
            } else {
                let printed = [&finished.stderr.head[..], &stdout].concat();
                return Ok(Err(describe_failure(&finished, &printed, &resources, &sources.closed)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_macro_is_defined_in_the_way_of_the_judges_own() {
        for (own, added) in [
            ("-dONLINE_JUDGE", "-dEVAL"),
            ("-DONLINE_JUDGE=1", "-DEVAL=1"),
            ("-D ONLINE_JUDGE=1", "-D EVAL=1"),
            ("--cfg ONLINE_JUDGE", "--cfg EVAL"),
            ("--cfg=ONLINE_JUDGE", "--cfg=EVAL"),
        ] {
            let mut line = format!("cc {own} a").split(' ').map(String::from).collect();
            also_define(&mut line, "EVAL");
            assert_eq!(line.join(" "), format!("cc {added} {own} a"));
        }
    }
}
