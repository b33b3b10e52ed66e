//! Reads a program's files and decides how it is built. Nothing is compiled here.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::{Digest, Fault, read};
use judge_languages::language_of;
use judge_languages::toolchains::CARGO_LANGUAGE;
use judge_model::{Program, Source, SourceTree, Task};

use super::cargo::{self, Crate};
use super::host_tools::is_executable;
use super::sources::Sources;
use super::{
    Build, BuildFailure, BuildProfile, BuildRequest, Builder, GraderInUse, Runnable, assertions,
    drivers, joined_tests,
};

pub enum BuildPlan {
    /// An executable or a command line.
    Prebuilt(Arc<Runnable>),
    /// Sources that a row of the language table builds.
    Compile(Sources),
    /// A folder with its own `build` and `run` scripts.
    Scripts(Sources),
    Cargo(Crate),
}

impl BuildPlan {
    /// The digest of the program's own files, which is the same on any machine.
    fn source_digest(&self) -> Result<Digest, Fault> {
        match self {
            Self::Prebuilt(runnable) => Ok(runnable.source_digest.clone()),
            Self::Compile(sources) | Self::Scripts(sources) => sources.digest(),
            Self::Cargo(package) => package.digest(),
        }
    }
}

impl Builder {
    /// Describes a program, and compiles it only if no earlier build tells which files it depends on.
    /// The result cannot be run, but it has the release build's fingerprint, which finds earlier results.
    pub fn preview(&self, request: BuildRequest) -> Build {
        self.headers.count_program(request.program.id());
        let plan = self.plan(request)?;
        if matches!(&plan, BuildPlan::Compile(sources) if sources.grader.is_some()) {
            // Only a whole build can tell a broken grader from a compile error.
            return self.build_planned(plan, BuildProfile::Release);
        }
        let (setup, fingerprint) = match &plan {
            BuildPlan::Prebuilt(runnable) => return Ok(runnable.clone()),
            BuildPlan::Cargo(package) => {
                (self.setup(CARGO_LANGUAGE)?, self.crate_key(package, BuildProfile::Release)?)
            }
            BuildPlan::Compile(sources) | BuildPlan::Scripts(sources) => {
                let setup = match &plan {
                    BuildPlan::Scripts(_) => self.script_setup(sources),
                    _ => self.setup(&sources.language)?,
                };
                (setup.clone(), setup.fingerprint(sources)?)
            }
        };
        let preview = Runnable {
            fingerprint,
            source_digest: plan.source_digest()?,
            installed: setup.toolchain.read(),
            ..Runnable::default()
        };
        Ok(preview.in_language(&setup.id, &setup.row).into())
    }

    /// The digest of the files that a program is built from, which is the same on any machine.
    pub fn source_digest(&self, program: &Program) -> Result<Digest, BuildFailure> {
        Ok(self.plan(BuildRequest::bare(program))?.source_digest()?)
    }

    /// The files that a program is built from, or why it has none that another machine could build.
    /// A tool's include the data that it names.
    pub fn source_tree(&self, program: &Program, is_tool: bool) -> Result<SourceTree, String> {
        match self
            .plan(BuildRequest { is_tool, ..BuildRequest::bare(program) })
            .map_err(|why| why.message().to_owned())?
        {
            BuildPlan::Compile(sources) | BuildPlan::Scripts(sources) => {
                let Sources { language, files, units, main, class, .. } = sources;
                let (files, executables) = (files.contents, files.executables);
                Ok(SourceTree { language, files, executables, units, main, class })
            }
            _ => Err("it is not a program of plain sources".into()),
        }
    }

    /// The real paths of the files that a program is built from.
    pub fn files_of(&self, program: &Program) -> Vec<PathBuf> {
        // The rest of a hand-in only comes along, and is no part of the program.
        match self.plan(BuildRequest::bare(&Program { hand_in: None, ..program.clone() })) {
            Ok(BuildPlan::Compile(sources) | BuildPlan::Scripts(sources)) => sources.files.origins,
            Ok(BuildPlan::Cargo(package)) => package.files.origins,
            Ok(BuildPlan::Prebuilt(_)) | Err(_) => Vec::new(),
        }
    }

    /// The grader that a submission would be built with, if the problem has one in its language.
    pub fn grader_of(&self, request: BuildRequest) -> Result<Option<GraderInUse>, BuildFailure> {
        match self.plan(request)? {
            BuildPlan::Compile(sources) => Ok(GraderInUse::of(&sources)),
            _ => Ok(None),
        }
    }

    /// Requests with the same digest get the same build. Nothing is compiled to learn it.
    pub fn request_digest(&self, request: BuildRequest) -> Result<Digest, BuildFailure> {
        let rules = request.problem.map(|problem| &problem.rules.build);
        Ok(Digest::of("request", &(self.plan(request)?.source_digest()?, rules))?)
    }

    pub(super) fn plan(&self, request: BuildRequest) -> Result<BuildPlan, BuildFailure> {
        let mut plan = self.plan_without_driver(request)?;
        match (&mut plan, request.problem.map(|problem| &problem.rules)) {
            (BuildPlan::Compile(sources), Some(rules)) => {
                let row = &self.languages[&sources.language];
                if let Some(problem) = request.problem {
                    joined_tests::join(sources, row, problem)?;
                }
                drivers::add(sources, row, rules)?;
                assertions::enable_graders(sources, row);
            }
            (BuildPlan::Compile(sources), None) if request.is_tool => {
                let row = &self.languages[&sources.language];
                if let Some(Ok(file)) = request.program.path().map(Path::canonicalize)
                    && let Some(folder) = file.parent()
                    && file.is_file()
                {
                    self.add_named_neighbours(&mut sources.files, &sources.main, folder, row)?;
                }
                drivers::link_crash_guard(sources, row);
                assertions::enable_all(sources, row);
            }
            (_, Some(rules)) => drivers::do_without(rules)?,
            _ => {}
        }
        // A tool may start the other programs in its folder. A submission is the same however it was copied.
        match &mut plan {
            BuildPlan::Compile(sources) if request.is_tool => {
                sources.files.executables.retain(|path| !sources.units.contains(path));
            }
            BuildPlan::Compile(sources) => sources.files.executables.clear(),
            BuildPlan::Cargo(package) => package.files.executables.clear(),
            _ => {}
        }
        Ok(plan)
    }

    fn plan_without_driver(&self, request: BuildRequest) -> Result<BuildPlan, BuildFailure> {
        match &request.program.source {
            Source::Command(line) => self.command(line, request.problem).map(BuildPlan::Prebuilt),
            Source::Path(path) => {
                if let Some(problem) =
                    request.problem.filter(|problem| matches!(problem.rules.task, Task::OutputOnly))
                    && let Some(outputs) = self.handed_in_outputs(request.program, path, problem)?
                {
                    return Ok(BuildPlan::Prebuilt(outputs));
                }
                self.apply_package(self.plan_path(request, path)?, request)
            }
        }
    }

    /// Makes the changes that a package asks for: another language, its constants and its own files.
    fn apply_package(
        &self,
        plan: BuildPlan,
        BuildRequest { program, problem, .. }: BuildRequest,
    ) -> Result<BuildPlan, BuildFailure> {
        let included = problem.map(|problem| &problem.rules.included);
        let has_rust_grader = problem.is_some_and(|problem| {
            problem
                .rules
                .graders
                .files
                .iter()
                .any(|(name, _)| self.languages[CARGO_LANGUAGE].is_source(name.as_ref()))
        });
        let mut sources = match plan {
            BuildPlan::Compile(sources) => sources,
            BuildPlan::Cargo(_)
                if included.is_some_and(|files| files.folder_for(CARGO_LANGUAGE).is_some())
                    || has_rust_grader =>
            {
                let why = "the problem adds files to each submission, which a crate cannot take";
                return Err(BuildFailure::Unsupported(why.into()));
            }
            other => return Ok(other),
        };
        let is_installed = |id: &&String| {
            self.languages
                .get(*id)
                .is_some_and(|row| self.toolchains.for_language(&self.cache, id, row).is_ok())
        };
        if let Some(id) = program.language_if_installed.as_ref().filter(is_installed) {
            sources.language.clone_from(id);
        }
        sources.standard.clone_from(&program.standard);
        if let Some(problem) = problem {
            sources.follow_rules(&problem.rules.build)?;
            self.translate_notebook(&mut sources)?;
        }
        sources.files.fill(&program.constants);
        if let Some(problem) = problem {
            self.add_problem_files(&mut sources, problem)?;
            self.add_grader(&mut sources, problem)?;
        }
        sources.follow_conventions(&self.languages[&sources.language], program.entry.as_deref());
        Ok(BuildPlan::Compile(sources))
    }

    fn plan_path(&self, request: BuildRequest, path: &Path) -> Result<BuildPlan, BuildFailure> {
        let (program, languages) = (request.program, &self.languages);
        let unreadable = |error| BuildFailure::unreadable(&program.label, error);
        let real = path.canonicalize().map_err(unreadable)?;
        if program.has_scripts {
            return self.read_scripted(program, &real).map(BuildPlan::Scripts);
        } else if cargo::is_crate(&real) {
            return self.read_crate(program, &real).map(BuildPlan::Cargo);
        } else if real.is_dir() {
            return self.read_folder(request, &real).map(BuildPlan::Compile);
        } else if !real.is_file() {
            return Err(BuildFailure::rejected(format!("{} is not a file", program.label)));
        }
        let start = read::start(&real, 256).map_err(unreadable)?;
        let language = program.language.as_deref().or_else(|| language_of(languages, path, &start));
        let is_binary = start.starts_with(b"\x7fELF");
        match language.filter(|id| languages.contains_key(*id)) {
            Some(id) if !is_binary => self.read_file(request, &real, id).map(BuildPlan::Compile),
            _ if is_executable(&real) => self.executable(&real).map(BuildPlan::Prebuilt),
            _ => Err(BuildFailure::Unsupported(format!(
                "{} is neither executable nor in a known language; name one with --language, or add one to judge.toml",
                program.label
            ))),
        }
    }
}
