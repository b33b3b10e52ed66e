//! `--watch`: runs a command again whenever something that it read is saved.

mod sources;
mod view;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::Exit;
use judge_base::watch::{WatchedPaths, wait_for_change};
use judge_engine::{Event, Judge, Submission};
use judge_model::{Case, CaseFile, Prelude, Problem, Program, Source, SubmissionResult, Verdict};

pub use self::sources::SavedSources;
pub use self::view::changed;
use super::outputs::ReportFlags;
use crate::report::{console, progress, unfinished};
use crate::settings::Config;
use crate::targets::Loader;

/// How far below a program's folder a file that it failed to include is looked for.
const INCLUDE_DEPTH: usize = 2;

/// What one run of a command tells the watch, and learns from the run before.
#[derive(Default)]
pub struct WatchState {
    is_on: bool,
    watched: WatchedPaths,
    /// The places where a missing file may appear. They are watched only until the next run.
    missing_files: WatchedPaths,
    /// The submissions and tools of the current run, once it has loaded them.
    programs: HashSet<Program>,
    failures: Vec<LastFailure>,
}

/// The first case that a submission failed when it last ran.
struct LastFailure {
    problem: String,
    submission: String,
    case: std::sync::Arc<str>,
}

fn tools(problem: &Problem) -> impl Iterator<Item = &Program> {
    let recipes = case_files(problem).filter_map(|file| Some(&file.recipe()?.program));
    problem.rules.tools().map(|(_, tool)| &tool.program).chain(recipes)
}

fn case_files(problem: &Problem) -> impl Iterator<Item = &CaseFile> {
    problem.tests.cases.iter().flat_map(Case::files)
}

impl WatchState {
    /// Watches the paths that the user typed, which need not exist yet, and ignores the reports.
    /// A run calls this before anything that can fail.
    pub fn watch_arguments<'a>(
        &mut self,
        typed: impl IntoIterator<Item = &'a PathBuf>,
        outputs: &ReportFlags,
    ) {
        if self.is_on {
            for (_, report) in outputs.wanted() {
                self.watched.ignore(report);
                self.missing_files.ignore(report);
            }
            for path in typed {
                self.watched.add(path);
            }
        }
    }

    /// Watches the problems' files and the `programs`, or the solvers if there are no `programs`.
    pub fn depends_on(&mut self, loader: &Loader, problems: &[Problem], programs: &[Program]) {
        if !self.is_on {
            return;
        }
        if let Some(project) = &loader.config.folder {
            self.watched.add_listing(&project.join("cases"), 1);
        }
        self.programs.extend(programs.iter().cloned());
        for problem in problems {
            self.watch_settings_above(problem.meta.archive.as_ref().unwrap_or(&problem.meta.root));
            if let Some(archive) = &problem.meta.archive {
                self.watched.add(archive);
                continue;
            }
            self.watched.add(&problem.meta.root);
            let stored = case_files(problem).filter_map(CaseFile::path);
            let stored =
                stored.chain(problem.tests.cases.iter().flat_map(|it| it.options().paths()));
            for path in stored.filter(|path| !loader.is_unpacked(path)) {
                self.watched.add(path);
            }
            for (_, path) in problem.rules.task.suite().iter().flat_map(|suite| &suite.files) {
                self.watched.add(path);
            }
            if let Some(Prelude::File(path)) = &problem.rules.prelude {
                self.watched.add(path);
            }
            for path in &problem.meta.editor_files {
                self.watched.add(path);
            }
            self.programs.extend(tools(problem).cloned());
            if programs.is_empty() {
                self.programs.extend(problem.jury.solver.clone());
            }
        }
        // The files unpacked from a zip are gone when the run ends, which must not count as a change.
        let unpacked: Vec<_> = problems.iter().filter(|one| one.meta.archive.is_some()).collect();
        self.programs.retain(|program| {
            !unpacked
                .iter()
                .any(|one| program.path().is_some_and(|at| at.starts_with(&one.meta.root)))
        });
        for program in &self.programs {
            match &program.source {
                Source::Path(path) => self.watched.add(path),
                Source::Command(line) => {
                    let words = shlex::split(line).unwrap_or_default();
                    for file in words.iter().map(Path::new).filter(|word| word.is_file()) {
                        self.watched.add(file);
                    }
                }
            }
        }
    }

    /// Watches the files that the programs include. A run calls this after [`Self::depends_on`],
    /// and before it builds the submissions.
    pub fn follow_includes(&mut self, judge: &Judge) {
        for file in self.programs.iter().flat_map(|program| judge.builder.files_of(program)) {
            self.watched.add(&file);
        }
    }

    fn watch_settings_above(&mut self, path: &Path) {
        for folder in path.ancestors() {
            self.watched.add(&folder.join(Config::FILE));
        }
    }

    fn watch_for_missing_includes(&mut self) {
        for folder in self.programs.iter().filter_map(|program| program.path()?.parent()) {
            self.missing_files.add_listing(folder, INCLUDE_DEPTH);
        }
    }

    /// The indices of each submission and case that failed last time, for `GradingPlan::first`.
    pub fn last_failures(&self, submissions: &[Submission]) -> Vec<(usize, usize)> {
        let place = |(at, submission): (usize, &Submission)| {
            let problem = &submission.prepared.problem;
            let failure = self.failures.iter().find(|failure| {
                failure.problem == problem.meta.name
                    && failure.submission == submission.program.label
            })?;
            let case = problem.tests.cases.iter().position(|case| case.name == failure.case)?;
            Some((at, problem.tests.cases[case].same_as.unwrap_or(case)))
        };
        submissions.iter().enumerate().filter_map(place).collect()
    }

    pub fn remember(&mut self, results: &[SubmissionResult]) {
        for graded in results {
            if matches!(graded.verdict, Verdict::Ce | Verdict::Je) {
                self.watch_for_missing_includes();
            }
            // A submission that did not run keeps its last failure.
            if graded.cases.iter().all(|case| case.verdict == Verdict::Skip) {
                continue;
            }
            self.failures.retain(|failure| {
                failure.problem != graded.problem || failure.submission != graded.submission
            });
            if !graded.as_expected
                && let Some(case) = graded.failures().next()
            {
                self.failures.push(LastFailure {
                    problem: graded.problem.clone(),
                    submission: graded.submission.clone(),
                    case: case.name.clone(),
                });
            }
        }
    }
}

/// Says at once what became of the runs that [`WatchState::last_failures`] put first.
pub fn follow(event: &Event, submissions: &[Submission], first: &[(usize, usize)]) {
    if let Event::Case { submission, case, result } = *event
        && first.contains(&(submission, case))
    {
        console::say(view::retried(&submissions[submission].program.label, result));
    }
}

/// Calls `once` one time or, under `watch`, until the user interrupts.
pub fn repeat(watch: bool, mut once: impl FnMut(&mut WatchState) -> Result<Exit>) -> Result<Exit> {
    let mut watching = WatchState { is_on: watch, ..WatchState::default() };
    if !watch {
        return once(&mut watching);
    }
    let here = std::env::current_dir().unwrap_or_default();
    watching.watch_settings_above(&here);
    loop {
        console::keep_notes();
        if let Err(error) = once(&mut watching) {
            unfinished::forget();
            console::error(&error);
            watching.missing_files.add(Config::nearest(&here).unwrap_or(&here));
        }
        progress::clear();
        console::say(view::waiting());
        let changed = wait_for_change([&mut watching.watched, &mut watching.missing_files]);
        console::say(view::changed(&changed));
        watching.missing_files = WatchedPaths::default();
        watching.programs.clear();
    }
}
