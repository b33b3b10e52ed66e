//! Precompiled C++ headers, which take most of the time out of a build.
//!
//! Making one takes as long as two builds, and nobody should wait for that. So a command makes one
//! itself only if enough programs are still to come to pay it back. Otherwise it leaves the work to
//! a process of the lowest priority that starts as the command ends (`background`).

mod background;
mod eligible;

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

pub use self::background::precompile_if_asked;
use judge_base::{Digest, Fault, Size, lock};
use judge_sandbox::{Launcher, ResourceLimits};

use super::Runnable;
use super::compiler::{compiler_resources, keep_file, run_compiler};
use super::files_read::{self, BuildLookup, FilesRead};
use super::libraries::LOADER_PATH;
use super::setup::{CommandTemplate, LanguageSetup};
use super::sources::Sources;
use crate::cache::{Cache, CacheEntry};

const HEADER: &str = "standard.h";
/// GCC looks for this file when it is asked to include [`HEADER`].
const COMPILED: &str = "standard.h.gch";
/// A precompiled header takes up to 200 MiB, which would crowd the programs out of a smaller cache.
const MIN_CACHE: Size = Size::mib(512);
/// After this many builds, making a header adds a tenth at most, even if no more builds come.
const ALWAYS_WORTHWHILE: usize = 20;
/// A header pays for itself if each worker has this many builds left that can use it.
const BUILDS_TO_PAY_BACK: usize = 4;

/// All that is needed to make one header, in this process or another.
#[derive(Serialize, Deserialize)]
struct HeaderJob {
    key: Digest,
    header: String,
    argv: Vec<OsString>,
    env: Vec<OsString>,
    read: Arc<Vec<OsString>>,
    resources: ResourceLimits,
}

pub struct PrecompiledHeader {
    entry: CacheEntry,
    /// The system's headers that it was made from.
    pub files: Vec<OsString>,
}

/// What one command knows of one header.
enum HeaderState {
    Ready(Arc<PrecompiledHeader>),
    /// This many builds have gone without it.
    Wanted(HeaderJob, usize),
    /// It is being made, or cannot be made or used.
    Unavailable,
}

/// The headers that one command has asked for.
pub struct PrecompiledHeaders {
    states: Mutex<HashMap<Digest, HeaderState>>,
    /// How many programs the command has announced, and those that it has come to.
    expected: AtomicUsize,
    reached: Mutex<HashSet<u64>>,
    cache: Arc<Cache>,
    cache_size: Size,
    confined: bool,
}

impl HeaderJob {
    fn look_up(&self, cache: &Cache) -> Result<BuildLookup, Fault> {
        files_read::look_up(cache, &self.key, |listed| files_read::state_of(Vec::new(), listed))
    }

    fn find_or_make(
        &self,
        cache: &Cache,
        launcher: &mut Launcher,
    ) -> Result<PrecompiledHeader, Fault> {
        let key = match self.look_up(cache)? {
            BuildLookup::Current(entry, read) => return Ok(PrecompiledHeader::new(entry, read)),
            BuildLookup::Missing(key) => key,
        };
        let (started, text) = (SystemTime::now(), format!("#include <{}>\n", self.header));
        fs::write(launcher.reset()?.join(HEADER), &text)?;
        let (argv, env, read) = (self.argv.clone(), self.env.clone(), self.read.clone());
        let compiler = Runnable { argv, env, read, ..Runnable::default() };
        let (finished, _) = run_compiler(launcher, &compiler, self.resources, &[])?;
        let listed =
            files_read::listed_in(launcher.scratch()).filter(|_| finished.outcome.succeeded());
        let listed = listed.ok_or_else(|| io::Error::other("the header does not compile"))?;
        let state = files_read::state_of(Vec::new(), Some(&listed))?;
        let read = FilesRead::new(Some(listed), state, started);
        let entry = cache.put::<Fault>(&key, |to| {
            fs::write(to.join(HEADER), &text)?;
            keep_file(&launcher.scratch().join(COMPILED), &to.join(COMPILED))?;
            Ok(read.save(&FilesRead::place_in(to))?)
        })?;
        Ok(PrecompiledHeader::new(entry, read))
    }
}

impl PrecompiledHeader {
    fn new(entry: CacheEntry, read: FilesRead) -> Self {
        Self { entry, files: read.listed.unwrap_or_default() }
    }

    pub fn folder(&self) -> &Path {
        self.entry.path()
    }

    /// The arguments that make the compiler read it first. The source's own `#include` then finds
    /// that all has been declared.
    pub fn arguments(&self) -> [OsString; 2] {
        ["-include".into(), self.folder().join(HEADER).into()]
    }

    fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(Path::new)
    }

    /// Whether one of the library `folders` has its own version of a header that is in this one.
    fn is_hidden_by(&self, folders: &[PathBuf]) -> bool {
        let names = self.paths().filter(|path| path.is_file()).flat_map(|path| {
            path.ancestors().skip(1).take(2).filter_map(move |top| path.strip_prefix(top).ok())
        });
        let mut paths = names.flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
        paths.any(|path| path.is_file())
    }
}

impl PrecompiledHeaders {
    pub fn new(cache: Arc<Cache>, cache_size: Size, confined: bool) -> Self {
        let (states, expected, reached) = Default::default();
        Self { states, expected, reached, cache, cache_size, confined }
    }

    pub fn expect_programs(&self, count: usize) {
        self.expected.store(count, Relaxed);
        lock(&self.reached).clear();
    }

    /// A program counts once, however often its `id` is given.
    pub fn count_program(&self, id: u64) {
        let mut reached = lock(&self.reached);
        if reached.len() < self.expected.load(Relaxed) {
            reached.insert(id);
        }
    }

    /// Supposes that the programs to come will want the header as often as those so far.
    fn pays_back(&self, misses: usize, jobs: usize) -> bool {
        let reached = lock(&self.reached).len().max(misses);
        let to_come = self.expected.load(Relaxed).saturating_sub(reached) * misses / reached;
        misses >= ALWAYS_WORTHWHILE || misses >= 2 && to_come >= BUILDS_TO_PAY_BACK * jobs
    }
}

impl Drop for PrecompiledHeaders {
    fn drop(&mut self) {
        let states = std::mem::take(&mut *lock(&self.states));
        let wanted = states.into_values().filter_map(|state| match state {
            HeaderState::Wanted(job, _) => Some(job),
            _ => None,
        });
        // If this fails, builds are merely as slow as by hand.
        let _ = background::start(self, wanted.collect());
    }
}

impl LanguageSetup {
    /// The job sees none of the program's files and no search path, so it reads system headers alone.
    fn header_job(&self, header: &str, line: &CommandTemplate) -> Option<HeaderJob> {
        let (flags, compiler) = (eligible::compile_flags(line)?, self.toolchain.path_of(&line[0])?);
        let key =
            Digest::of("header", &(header, compiler.as_os_str(), &flags, &self.toolchain)).ok()?;
        let rest =
            flags.iter().map(String::as_str).chain(["-x", "c++-header", HEADER, "-o", COMPILED]);
        let argv = [compiler.into()].into_iter().chain(rest.map(Into::into)).collect();
        let loader = self.libraries.variables.iter().filter(|(name, _)| name == LOADER_PATH);
        let variables: Vec<_> = loader.cloned().chain(self.row.build_env.clone()?).collect();
        let Runnable { argv, mut env, read, .. } =
            Runnable::new(&self.access, argv, &self.toolchain, &self.libraries.open, &variables);
        // With no sandbox, the user's variables are inherited.
        env.retain(|set| {
            !["CPATH=", "CPLUS_INCLUDE_PATH="]
                .iter()
                .any(|name| set.as_encoded_bytes().starts_with(name.as_bytes()))
        });
        let resources = compiler_resources(&self.row);
        let resources = ResourceLimits { cpu: resources.cpu * 3, ..resources };
        Some(HeaderJob { key, header: header.to_owned(), argv, env, read, resources })
    }

    fn state_with(&self, header: Result<PrecompiledHeader, Fault>) -> HeaderState {
        let usable = header.ok().filter(|header| !header.is_hidden_by(&self.libraries.open));
        usable.map_or(HeaderState::Unavailable, |header| HeaderState::Ready(header.into()))
    }

    /// Gives the header if it is there, or if now is the time to make it.
    fn obtain_header(&self, job: HeaderJob) -> Option<Arc<PrecompiledHeader>> {
        let (headers, key) = (&self.headers, job.key.clone());
        let mut states = lock(&headers.states);
        let mut state = states.remove(&key).unwrap_or_else(|| match job.look_up(&self.cache) {
            Ok(BuildLookup::Current(entry, read)) => {
                self.state_with(Ok(PrecompiledHeader::new(entry, read)))
            }
            _ => HeaderState::Wanted(job, 0),
        });
        if let HeaderState::Wanted(job, misses) = &mut state {
            *misses += 1;
            if headers.pays_back(*misses, self.workers.jobs) {
                // The other workers go on building without it.
                states.insert(key.clone(), HeaderState::Unavailable);
                drop(states);
                let (_sharing, launcher) = (self.workers.share_machine(), self.workers.launcher());
                state = self.state_with(job.find_or_make(&self.cache, &mut *launcher.ok()?));
                states = lock(&headers.states);
            }
        }
        match states.entry(key).insert_entry(state).get() {
            HeaderState::Ready(header) => Some(header.clone()),
            _ => None,
        }
    }

    /// A header with which `line` builds `sources` into the same program, only sooner.
    pub fn precompiled_header(
        &self,
        sources: &Sources,
        line: &CommandTemplate,
    ) -> Option<Arc<PrecompiledHeader>> {
        if self.headers.cache_size < MIN_CACHE || sources.units.is_empty() {
            return None;
        }
        // The compiler is given one header for all the units, so each must start with it.
        let texts: Vec<_> = sources.units.iter().map(|unit| sources.files.text(unit)).collect();
        let lists: Vec<_> = texts.iter().map(|text| eligible::leading_includes(text)).collect();
        let name = eligible::best_header(&lists[0])?;
        let is_own = |header: &Path| {
            sources.files.contents.keys().any(|own| own.file_name() == header.file_name())
        };
        if !lists
            .iter()
            .all(|list| list.contains(&name) && !list.iter().any(|name| is_own(name.as_ref())))
        {
            return None;
        }
        self.obtain_header(self.header_job(name, line)?)
            .filter(|header| !header.paths().any(is_own))
    }
}
