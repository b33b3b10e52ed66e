//! A program that is ready to start.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use judge_base::{Digest, Fault, Size};
use judge_languages::{Language, Rules};
use judge_model::Program;
use judge_sandbox::{Job, ResourceLimits, inherited};

use super::data_files::DataFiles;
use super::sources::{DRIVERS_FOLDER, Sources};
use super::template::{HEAP, HeapBound, with_memory_limit};
use super::toolchain::Toolchain;
use super::{BuildFailure, BuildProfile};
use crate::access::Access;
use crate::cache::CacheEntry;

pub type Build = Result<Arc<Runnable>, BuildFailure>;

/// The toolchain that made a program.
pub trait SelfTest: std::fmt::Debug + Send + Sync {
    /// Gives a fault if a program that only prints `hello` does not run in this profile.
    fn check_runs(self: Arc<Self>, profile: BuildProfile) -> Result<(), Fault>;
}

/// The builds of a submission that `--sanitize` runs.
#[derive(Debug, Default)]
pub struct SanitizerBuilds {
    /// The submission that the ordinary build was made from.
    pub(super) program: OnceLock<Program>,
    pub(super) zero: OnceLock<Build>,
    pub(super) pattern: OnceLock<Build>,
    pub(super) memcheck: OnceLock<Build>,
}

#[derive(Debug, Default)]
pub struct Runnable {
    pub language: Option<String>,
    /// This digest changes whenever what would run does, even if only the toolchain changed.
    pub fingerprint: Digest,
    /// The digest of the program's own files, which is the same on any machine.
    pub source_digest: Digest,
    pub time_factor: Option<f64>,
    pub rules: &'static Rules,
    /// The phrases that, as the user's settings have it, the runtime prints when it has no more memory.
    pub out_of_memory: Vec<String>,
    /// The cached copy of the source that the program starts from.
    pub main_source: Option<PathBuf>,
    /// A path that the source names and the sandbox closes, once looked for.
    pub closed_path: OnceLock<Option<String>>,
    /// The hint about the files that the source opens, once looked for.
    pub named_files: OnceLock<Option<String>>,
    /// Set once it has been seen to use /tmp as a checker.
    pub uses_tmp: OnceLock<()>,
    pub data_files: DataFiles,
    /// Whether code of ours runs first, and says how much of the run is not the program's.
    pub reports_start: bool,
    /// Whether a driver marks its output wherever it reads.
    pub marks_reads: bool,
    /// Whether the problem's grader was built with it.
    pub has_grader: bool,
    /// A hint about code of the submission's that gets in the grader's way.
    pub leftover: Option<String>,
    /// Why a failure may be the grader's, and so cannot become a mark.
    pub doubt: Option<String>,
    /// Set for a submission to an output-only task, which cannot be started.
    pub outputs: Option<crate::handed_in_outputs::HandedInOutputs>,
    pub(super) built_with: Option<(Arc<dyn SelfTest>, BuildProfile)>,
    /// Whether runs may be forked from an interpreter that has already started.
    pub may_fork: bool,
    /// The modules that such an interpreter imports before the fork, besides the usual ones.
    pub(super) preload: Vec<String>,
    pub(super) variants: SanitizerBuilds,
    pub(super) argv: Vec<OsString>,
    pub(super) env: Vec<OsString>,
    pub(super) read: Arc<Vec<OsString>>,
    /// The files and folders of its toolchain, which hold the packages that it can import.
    pub(super) installed: Vec<PathBuf>,
    /// Holding this keeps the program's files in the cache.
    pub(super) entry: Option<CacheEntry>,
    /// This does the same for its language's drivers, if it starts through them.
    pub(super) _kit: Option<CacheEntry>,
}

impl Runnable {
    /// `own` is what the program may read besides the system and the toolchain.
    pub(super) fn new(
        access: &Access,
        argv: Vec<OsString>,
        toolchain: &Toolchain,
        own: &[PathBuf],
        env: &[(String, String)],
    ) -> Self {
        Self {
            argv,
            env: access.environment(&toolchain.folders(), &[&toolchain.env(), env].concat()),
            read: Arc::new(access.readable(&toolchain.read(), own)),
            installed: toolchain.read(),
            ..Self::default()
        }
    }

    /// One of the system's own programs, which may read nothing else.
    pub(crate) fn of_system(access: &Access, argv: Vec<OsString>) -> Self {
        let own = [PathBuf::from(&argv[0])];
        Self::new(access, argv, &Toolchain::default(), &own, &[])
    }

    pub(super) fn in_language(self, id: &str, row: &Language) -> Self {
        Self {
            language: Some(id.to_owned()),
            time_factor: row.time_factor,
            rules: row.rules,
            out_of_memory: row.out_of_memory.clone().unwrap_or_default(),
            ..self
        }
    }

    /// Chooses from the program's text whether it is forked, and what is imported before that.
    pub(super) fn started_to_suit(mut self, sources: &Sources, row: &Language) -> Self {
        if !self.may_fork {
            return self;
        }
        let is_own = |path: &&PathBuf| row.is_source(path) && !path.starts_with(DRIVERS_FOLDER);
        let own_files = sources.files.contents.keys().filter(is_own).chain([&sources.main]);
        let texts: Vec<_> = own_files.map(|path| sources.files.text(path)).collect();
        let names = |word: &str| texts.iter().any(|text| text.contains(word));
        self.may_fork = !row.rules.starts_cold_if_named.iter().any(|word| names(word));
        self.preload.extend(row.rules.modules_to_preload(names));
        self
    }

    /// The same program with one more variable in its environment. Its files stay in the cache
    /// only for as long as `self` is held.
    pub fn with_variable(&self, name: &str, value: &str) -> Self {
        Self {
            language: self.language.clone(),
            time_factor: self.time_factor,
            rules: self.rules,
            out_of_memory: self.out_of_memory.clone(),
            data_files: self.data_files.clone(),
            reports_start: self.reports_start,
            marks_reads: self.marks_reads,
            has_grader: self.has_grader,
            argv: self.argv.clone(),
            env: [&self.env[..], &[format!("{name}={value}").into()]].concat(),
            read: self.read.clone(),
            ..Self::default()
        }
    }

    /// Describes one run. `home` is where the program keeps its temporary files.
    pub fn job(&self, args: &[impl AsRef<OsStr>], resources: ResourceLimits, home: &Path) -> Job {
        self.job_with_heap(args, resources, HeapBound::WithinLimit, home)
    }

    /// Whether the program's runtime is told how large its heap may grow.
    pub fn has_heap_bound(&self) -> bool {
        self.argv.iter().chain(&self.env).any(|word| word.to_string_lossy().contains(HEAP))
    }

    pub(crate) fn job_with_heap(
        &self,
        args: &[impl AsRef<OsStr>],
        resources: ResourceLimits,
        heap: HeapBound,
        home: &Path,
    ) -> Job {
        let argv = self.argv.iter().map(|word| with_memory_limit(word, resources.memory, heap));
        let env =
            self.env.iter().map(|variable| with_memory_limit(variable, resources.memory, heap));
        let homes = ["HOME=", "TMPDIR="].into_iter().filter(|name| {
            !self.env.iter().any(|set| set.as_encoded_bytes().starts_with(name.as_bytes()))
        });
        // With one stack limit for all, one server does for the syntax check, the cases and the tools.
        let stack = resources.stack.max(if self.may_fork { inherited::roomy_stack() } else { 0 });
        Job {
            argv: argv.chain(args.iter().map(|arg| arg.as_ref().to_owned())).collect(),
            env: env
                .chain(homes.map(|name| [name.as_ref(), home.as_os_str()].join("".as_ref())))
                .collect(),
            working_folder: OsString::new(),
            read: self.read.clone(),
            given: Vec::new(),
            write: Vec::new(),
            resources: ResourceLimits { stack, ..resources },
            may_skip_view: false,
            may_fork: self.may_fork,
            preload: self.preload.clone(),
            expects_success: false,
            is_compiler: false,
            build_folder: self.entry.as_ref().map(|entry| entry.stamp().clone()),
        }
    }

    /// The program's command line, and the variables that its language sets, for running it by hand.
    pub fn command_line(
        &self,
        args: &[String],
        memory: Size,
    ) -> (Vec<OsString>, Vec<(String, String)>) {
        let argv = self
            .argv
            .iter()
            .map(|word| with_memory_limit(word, memory.0, HeapBound::WithinLimit))
            .chain(args.iter().map(Into::into));
        let env = self.env.iter().filter_map(|variable| {
            let variable =
                with_memory_limit(variable, memory.0, HeapBound::WithinLimit).into_string().ok()?;
            let (name, value) = variable.split_once('=').filter(|(name, _)| *name != "PATH")?;
            Some((name.to_owned(), value.to_owned()))
        });
        (argv.collect(), env.collect())
    }

    /// Call this after a run has failed, with no lock on the machine held. It gives a fault if the
    /// language's own `hello` fails too, as the failure then says nothing about the program.
    pub fn check_toolchain(&self) -> Result<(), Fault> {
        self.built_with
            .as_ref()
            .map_or(Ok(()), |(setup, profile)| setup.clone().check_runs(*profile))
    }

    pub fn can_read(&self, path: &Path) -> bool {
        self.read.iter().any(|open| path.starts_with(open))
    }

    /// The cached folder of the program's sources and all that was built from them.
    pub fn folder(&self) -> Option<&Path> {
        self.entry.as_ref().map(CacheEntry::path)
    }
}
