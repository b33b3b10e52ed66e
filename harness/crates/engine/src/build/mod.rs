//! Turns a [`Program`] into a [`Runnable`].
//!
//! A build has two steps. `plan` reads the program's files into memory and decides what kind of
//! program it is. Then `compile` (or `cargo`, for a crate) runs the compiler on copies of those
//! files, in the sandbox, unless the cache already holds the result.
//!
//! `setup` joins a row of the language table to this machine's `toolchain` and the user's
//! `libraries`. `files_read` says when a cached build is out of date, and `self_test` says whether
//! a failure is the program's or the toolchain's. `precompiled` makes C++ builds quicker.

mod cargo;
mod compile;
mod compiler;
mod conventions;
mod data_files;
mod drivers;
mod encoding;
mod entry_point;
mod failure;
mod files_read;
mod flags;
mod grader;
mod imports;
mod java;
mod kotlin;
mod libraries;
mod locate;
mod memo;
mod outputs;
mod plan;
mod prebuilt;
mod precompiled;
mod problem_files;
mod runnable;
mod scripts;
mod self_test;
mod setup;
mod shims;
mod sources;
mod staged;
mod template;
mod toolchain;
mod variants;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;

pub use self::failure::{BuildFailure, CompileError};
use judge_base::{Fault, lock};
use judge_languages::{Language, Languages};
use judge_model::{BuildRules, JudgingRules, Problem, Program, Role, Task};

use self::libraries::Libraries;
use self::memo::Memo;
use self::plan::BuildPlan;
use self::precompiled::PrecompiledHeaders;
pub use self::precompiled::precompile_if_asked;
pub use self::runnable::Runnable;
use self::setup::LanguageSetup;
use self::toolchain::Toolchains;
pub use self::variants::{MEMCHECK_EXIT_CODE, MemoryFill};
use crate::access::Access;
use crate::cache::Cache;
use crate::{Settings, Workers};

/// This stands for the language of a command line, an executable or a folder with its own scripts.
const NO_LANGUAGE: &str = "";

pub type Build = Result<Arc<Runnable>, BuildFailure>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
pub enum BuildProfile {
    #[default]
    Release,
    /// The program is built with sanitizers or debug assertions.
    Debug,
    /// The program is built for a debugger, with symbols but no sanitizers.
    Symbols,
    /// As `Debug`, with fresh memory filled, and with no ordinary build to fall back on.
    Filled(MemoryFill),
    /// As `Symbols`, and run under valgrind.
    Memcheck,
}

#[derive(Clone, Copy)]
pub struct BuildRequest<'a> {
    pub program: &'a Program,
    /// The problem that the program is a submission to, which may add files of its own.
    pub problem: Option<&'a Problem>,
}

impl<'a> BuildRequest<'a> {
    pub fn submission(program: &'a Program, problem: &'a Problem) -> Self {
        Self { program, problem: Some(problem) }
    }

    /// Notes in a build what it was made from, so that its variants can be made later.
    fn note_origin(self, build: Build) -> Build {
        build.inspect(|runnable| _ = runnable.variants.program.set(self.program.clone()))
    }

    /// A checker, generator or other program that is built as it stands.
    pub fn tool(program: &'a Program) -> Self {
        Self { program, problem: None }
    }
}

pub struct Builder {
    languages: Languages,
    access: Arc<Access>,
    toolchains: Toolchains,
    setups: Memo<String, Result<Arc<LanguageSetup>, BuildFailure>>,
    libraries: Memo<String, Arc<Libraries>>,
    headers: Arc<PrecompiledHeaders>,
    cargo_self_test: OnceLock<Result<(), Fault>>,
    /// The versions of the toolchains used so far, by language.
    versions: Mutex<BTreeMap<String, String>>,
    workers: Arc<Workers>,
    cache: Arc<Cache>,
}

impl BuildProfile {
    /// The variables that make a debug build report where it failed.
    fn variables(self) -> impl Iterator<Item = (String, String)> {
        // The leak check needs to trace its own process, which the sandbox refuses.
        let variables = [
            ("ASAN_OPTIONS", "detect_leaks=0:handle_abort=1:handle_sigill=1:print_legend=0"),
            ("UBSAN_OPTIONS", "print_stacktrace=1"),
            ("RUST_BACKTRACE", "1"),
            ("PYTHONFAULTHANDLER", "1"),
        ];
        let wanted =
            variables.into_iter().filter(move |_| matches!(self, Self::Debug | Self::Filled(_)));
        wanted.map(move |(name, value)| match self {
            Self::Filled(fill) if name == "ASAN_OPTIONS" => {
                (name.to_owned(), value.to_owned() + &fill.heap_options())
            }
            _ => (name.to_owned(), value.to_owned()),
        })
    }
}

/// Whether the program could build differently for this problem than for a plain one.
fn shapes_build(problem: &Problem, program: &Program) -> bool {
    let JudgingRules { task, included, graders, build, .. } = &problem.rules;
    program.path().is_none()
        || !included.folders.is_empty()
        || !graders.files.is_empty()
        || *build != BuildRules::default()
        || problem.rules.removes_prompts()
        || !matches!(task, Task::Batch | Task::Interactive(_))
}

impl Builder {
    pub(super) fn new(
        settings: &Settings,
        access: Access,
        workers: Arc<Workers>,
        cache: Arc<Cache>,
    ) -> Self {
        Self {
            languages: settings.languages.clone(),
            headers: PrecompiledHeaders::new(
                cache.clone(),
                settings.cache_size,
                workers.is_confined(),
            )
            .into(),
            access: Arc::new(access),
            setups: Memo::default(),
            libraries: Memo::default(),
            toolchains: Toolchains::default(),
            cargo_self_test: OnceLock::new(),
            versions: Mutex::default(),
            workers,
            cache,
        }
    }

    pub fn build(&self, request: BuildRequest, profile: BuildProfile) -> Build {
        request.note_origin(self.build_planned(self.plan(request)?, profile))
    }

    /// Builds one of the problem's own programs, whose failure to build is a fault.
    pub fn build_as(&self, role: Role, request: BuildRequest) -> Result<Arc<Runnable>, Fault> {
        let build = self.build(request, BuildProfile::Release);
        build.map_err(|failure| failure.as_fault(role, request.program))
    }

    /// Says how many programs are about to be previewed, so that work which they share can be done first.
    pub fn expect_programs(&self, count: usize) {
        self.headers.expect_programs(count);
    }

    /// Builds in parallel. A program that is requested twice is built once.
    pub fn build_all<'a>(
        &self,
        requests: &[BuildRequest<'a>],
        profile: BuildProfile,
    ) -> Vec<Build> {
        let (mut distinct, mut known) = (Vec::new(), HashMap::new());
        let mut place = |request: BuildRequest<'a>| {
            let problem = request.problem.filter(|problem| shapes_build(problem, request.program));
            // Several problems may share one folder.
            let identity = problem.map(|problem| (&problem.meta.root, &problem.meta.name));
            *known.entry((request.program, identity)).or_insert_with(|| {
                distinct.push(request);
                distinct.len() - 1
            })
        };
        let places: Vec<_> = requests.iter().map(|request| place(*request)).collect();
        self.expect_programs(distinct.len());
        let builds = self.workers.install(|| self.build_distinct(&distinct, profile));
        places
            .into_iter()
            .map(|place| distinct[place].note_origin(builds[&place].clone()))
            .collect()
    }

    /// The versions of the toolchains used so far, by language.
    pub fn versions(&self) -> BTreeMap<String, String> {
        lock(&self.versions).clone()
    }

    /// The crates of one workspace are built by one call of cargo, and every other program by itself.
    fn build_distinct(
        &self,
        requests: &[BuildRequest],
        profile: BuildProfile,
    ) -> BTreeMap<usize, Build> {
        let plans: Vec<_> = requests.par_iter().map(|request| self.plan(*request)).collect();
        let (mut workspaces, mut singles) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (place, plan) in plans.into_iter().enumerate() {
            match plan {
                Ok(BuildPlan::Cargo(one)) => {
                    workspaces.entry(one.root.clone()).or_default().push((place, one))
                }
                other => singles.push((place, other)),
            }
        }
        let together = workspaces.into_par_iter().flat_map_iter(|(_, members)| {
            let (places, crates): (Vec<usize>, Vec<_>) =
                members.iter().map(|(place, one)| (*place, one)).unzip();
            places.into_iter().zip(self.build_crates(&crates, profile))
        });
        let alone = singles
            .into_par_iter()
            .with_max_len(1)
            .inspect(|(place, _)| self.headers.count_program(*place as u64));
        let alone = alone
            .map(|(place, plan)| (place, plan.and_then(|plan| self.build_planned(plan, profile))));
        together.chain(alone).collect()
    }

    fn build_planned(&self, plan: BuildPlan, profile: BuildProfile) -> Build {
        match plan {
            BuildPlan::Prebuilt(runnable) => Ok(runnable),
            BuildPlan::Compile(sources) => self.compile_with_grader(sources, profile),
            BuildPlan::Scripts(sources) => {
                self.script_setup(&sources).compile(&sources, BuildProfile::Release).map(Arc::new)
            }
            BuildPlan::Cargo(one) => self.build_crates(&[&one], profile).remove(0),
        }
    }

    /// Finds a language's toolchain, and notes its version for the report.
    fn setup(&self, id: &str) -> Result<Arc<LanguageSetup>, BuildFailure> {
        self.setups.get_or_compute(id.to_owned(), || {
            let row = self.languages[id].clone();
            let toolchain = self.toolchains.for_language(&self.cache, id, &row);
            let toolchain = toolchain.map_err(BuildFailure::NotInstalled)?;
            lock(&self.versions).insert(id.to_owned(), toolchain.version());
            Ok(LanguageSetup::new(self, id, row, toolchain))
        })
    }

    /// A program of no known language, such as a command line, gets the search paths of them all.
    fn libraries(&self, id: &str) -> Arc<Libraries> {
        self.libraries.get_or_compute(id.to_owned(), || {
            let row = self.languages.get(id).cloned().unwrap_or_else(|| {
                let all = self.languages.values().flat_map(|row| row.search_paths.iter().flatten());
                Language { search_paths: Some(all.cloned().collect()), ..Language::default() }
            });
            Arc::new(Libraries::of(&row, &self.access))
        })
    }
}
