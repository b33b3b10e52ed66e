//! `--watch`: runs a command again whenever something that it read is saved.

mod stamps;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use self::stamps::Watched;
use super::outputs::Outputs;
use crate::judging::{Event, Judge, Submission};
use crate::load::{Config, Loader};
use crate::model::{CaseFile, Exit, Problem, Program, Source, SubmissionResult, Verdict};
use crate::report::watch as show;
use crate::report::{console, progress};

/// How far below a program's folder a file that it failed to include is looked for.
const NEARBY: usize = 2;

/// What one run of a command tells the watch, and learns from the run before.
#[derive(Default)]
pub struct Round {
    is_on: bool,
    watched: Watched,
    /// Watched only until the next run: where the cure for an error may appear.
    hopeful: Watched,
    /// The submissions and tools; empty if nothing has been loaded.
    programs: HashSet<Program>,
    failures: Vec<Failure>,
}

struct Failure {
    problem: String,
    submission: String,
    case: std::sync::Arc<str>,
}

fn tools(problem: &Problem) -> impl Iterator<Item = &Program> {
    let recipes = data(problem).filter_map(|data| match data {
        CaseFile::Recipe(recipe) => Some(&recipe.program),
        _ => None,
    });
    problem.rules.tools().map(|(_, tool)| &tool.program).chain(recipes)
}

fn data(problem: &Problem) -> impl Iterator<Item = &CaseFile> {
    problem.tests.cases.iter().flat_map(|case| [&case.input, &case.answer])
}

impl Round {
    /// Comes first: the paths that the user typed, which need not exist yet, and the reports.
    pub fn names<'a>(&mut self, typed: impl IntoIterator<Item = &'a PathBuf>, outputs: &Outputs) {
        if self.is_on {
            for (_, report) in outputs.wanted() {
                self.watched.ignore(report);
                self.hopeful.ignore(report);
            }
            typed.into_iter().for_each(|path| self.watched.add(path));
        }
    }

    /// With no `programs`, the solvers are what runs.
    pub fn depends_on(&mut self, loader: &Loader, problems: &[Problem], programs: &[Program]) {
        if !self.is_on {
            return;
        }
        let projects = loader.config.folder.iter().map(|folder| folder.join("cases"));
        projects.for_each(|cases| self.watched.add_listing(&cases, 1));
        self.programs.extend(programs.iter().cloned());
        for problem in problems {
            self.watch_settings_above(problem.meta.archive.as_ref().unwrap_or(&problem.meta.root));
            if let Some(archive) = &problem.meta.archive {
                self.watched.add(archive);
                continue;
            }
            self.watched.add(&problem.meta.root);
            data(problem).filter_map(CaseFile::path).for_each(|path| self.watched.add(path));
            let solver = problem.jury.solver.iter().filter(|_| programs.is_empty());
            self.programs.extend(tools(problem).chain(solver).cloned());
        }
        // What a zip held is gone when the run ends.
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
                    let files = words.iter().map(Path::new).filter(|word| word.is_file());
                    files.for_each(|file| self.watched.add(file));
                }
            }
        }
    }

    /// Comes after [`Self::depends_on`], and before the submissions are built.
    pub fn follow_includes(&mut self, judge: &Judge) {
        for file in self.programs.iter().flat_map(|program| judge.builder.files_of(program)) {
            self.watched.add(&file);
        }
    }

    fn watch_settings_above(&mut self, path: &Path) {
        path.ancestors().for_each(|folder| self.watched.add(&folder.join(Config::FILE)));
    }

    fn hope_for_includes(&mut self) {
        for folder in self.programs.iter().filter_map(|program| program.path()?.parent()) {
            self.hopeful.add_listing(folder, NEARBY);
        }
    }

    /// The runs that went wrong last time, for `GradingPlan::first`.
    pub fn failed_last(&self, entries: &[Submission]) -> Vec<(usize, usize)> {
        let place = |(at, entry): (usize, &Submission)| {
            let problem = &entry.prepared.problem;
            let failure = self.failures.iter().find(|failure| {
                failure.problem == problem.meta.name && failure.submission == entry.program.label
            })?;
            let case = problem.tests.cases.iter().position(|case| case.name == failure.case)?;
            Some((at, problem.tests.cases[case].same_as.unwrap_or(case)))
        };
        entries.iter().enumerate().filter_map(place).collect()
    }

    pub fn remember(&mut self, results: &[SubmissionResult]) {
        for graded in results {
            // One that did not run has not mended its last failure.
            if matches!(graded.verdict, Verdict::Ce | Verdict::Je) {
                self.hope_for_includes();
            }
            if graded.cases.iter().all(|case| case.verdict == Verdict::Skip) {
                continue;
            }
            self.failures.retain(|failure| {
                failure.problem != graded.problem || failure.submission != graded.submission
            });
            let failed = graded.failures().next().filter(|_| !graded.as_expected);
            self.failures.extend(failed.map(|case| Failure {
                problem: graded.problem.clone(),
                submission: graded.submission.clone(),
                case: case.name.clone(),
            }));
        }
    }
}

/// Says at once what became of the runs that [`Round::failed_last`] put first.
pub fn follow(event: &Event, entries: &[Submission], first: &[(usize, usize)]) {
    if let Event::Case { submission: entry, case, result } = *event
        && first.contains(&(entry, case))
    {
        console::say(show::retried(&entries[entry].program.label, result));
    }
}

/// Calls `once` one time or, under `watch`, until the user interrupts.
pub fn repeat(watch: bool, mut once: impl FnMut(&mut Round) -> Result<Exit>) -> Result<Exit> {
    let mut round = Round { is_on: watch, ..Round::default() };
    if !watch {
        return once(&mut round);
    }
    let here = std::env::current_dir().unwrap_or_default();
    round.watch_settings_above(&here);
    loop {
        if let Err(error) = once(&mut round) {
            console::error(&error);
            round.hopeful.add(Config::nearest(&here).unwrap_or(&here));
        }
        progress::clear();
        console::say(show::waiting());
        let changed = stamps::wait_for_change([&mut round.watched, &mut round.hopeful]);
        console::say(show::changed(&changed));
        round.hopeful = Watched::default();
        round.programs.clear();
    }
}
