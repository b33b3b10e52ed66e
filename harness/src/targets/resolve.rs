//! The one reading of TARGET and SUB: which problems a command line means, and which programs run on each.
//!
//! With a TARGET, every program runs on every problem that was named. With none, a source runs on
//! the problem of its name, and any other program on the working folder's.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use judge_base::text;
use judge_formats::context::own_program;
use judge_formats::store::is_same_program;
use judge_model::{Expectation, JurySubmission, Problem, Program};

use super::loader::Loader;
use super::namesake;
use super::words::{SortedWords, TypedWords};

/// Problems, and the programs that were named for them.
pub struct Selection {
    pub problems: Vec<Problem>,
    /// Each program, with the name of the problem that it runs on.
    pub programs: Vec<(String, Program)>,
}

/// What a command wants from its one problem. This matters only for a source that names no problem.
#[derive(Clone, Copy, PartialEq)]
pub enum ProblemNeeds {
    /// The problem's cases, so it must be the working folder's.
    Cases,
    /// Its tools and settings, if the working folder has any. Otherwise the source starts a problem.
    Tools,
    /// Nothing, so the source starts a problem.
    Nothing,
}

/// The one problem of those that `subject` means.
pub fn only_problem(mut problems: Vec<Problem>, subject: &str) -> Result<Problem> {
    let names: Vec<_> = problems.iter().map(|problem| &problem.meta.name).collect();
    ensure!(
        names.len() == 1,
        "{subject} means several problems, but only one can be taken here; name one of {}",
        text::some_of(&names, 200)
    );
    Ok(problems.remove(0))
}

pub fn solver(problem: &Problem) -> Result<&Program> {
    let name = &problem.meta.name;
    let solver = problem.jury.solver.as_ref();
    solver.with_context(|| format!("{name} has no solver; name a program with -s"))
}

fn quoted(words: &[&Path]) -> String {
    let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    format!("`{}`", words.join(" "))
}

fn inputs(problem: &Problem) -> Vec<Option<&Path>> {
    problem.tests.cases.iter().map(|case| case.input.path()).collect()
}

impl Loader {
    /// The problems that these TARGETs mean, each once.
    pub fn problems(&self, targets: &[impl AsRef<Path>]) -> Result<Vec<Problem>> {
        let mut problems = Vec::<Problem>::new();
        for target in targets {
            for mut problem in self.problems_called(target.as_ref())? {
                let is_repeated = problems.iter().any(|other| {
                    other.meta.target == problem.meta.target
                        && other.tests.cases.len() == problem.tests.cases.len()
                });
                if problems.iter().any(|other| other.meta.name == problem.meta.name) {
                    problem.meta.name.clone_from(&problem.meta.target);
                }
                if !is_repeated {
                    problems.push(problem);
                }
            }
        }
        Ok(problems)
    }

    fn problems_called(&self, target: &Path) -> Result<Vec<Problem>> {
        let source = if self.is_listed(target) {
            None
        } else if self.here.join(target).exists() {
            self.source_at(target)
        } else {
            self.unlisted_source(&target.to_string_lossy())?
        };
        if let Some(source) = source
            && let Some(problem) = self.problem_with_solver(&source)?
        {
            return Ok(vec![problem]);
        }
        self.by_name_or_path(target)
    }

    /// The problems of a command that takes no program. With no TARGET, they are the listed ones.
    pub fn resolve_problems(&self, targets: &[PathBuf]) -> Result<Vec<Problem>> {
        if targets.is_empty() { self.listed_problems() } else { self.problems(targets) }
    }

    /// What a command line with no TARGET and no program means: the listed problems, and those of
    /// the sources here. If there are neither, it is the working folder.
    fn every_problem(&self) -> Result<Vec<Problem>> {
        let mut problems = self.listed_problems()?;
        let is_one_folder = self.problem_names().is_empty();
        if is_one_folder && problems.iter().all(|problem| problem.jury.solver.is_some()) {
            return Ok(problems);
        }
        let mut unlisted = self.unlisted_problems()?;
        if is_one_folder && !unlisted.is_empty() {
            problems.clear();
        }
        problems.append(&mut unlisted);
        Ok(problems)
    }

    /// Each SUB and each `--cmd`, as a program for each of the `problems`. A label that only some
    /// of the problems know runs on those.
    fn programs_on(
        &self,
        problems: &[Problem],
        submissions: &[&Path],
        words: &TypedWords,
    ) -> Result<Vec<(String, Program)>> {
        let mut programs = Vec::new();
        for typed in submissions {
            let (before, mut failure) = (programs.len(), None);
            for problem in problems {
                match self.program(typed, problem) {
                    Ok(program) => programs.push((problem.meta.name.clone(), program)),
                    Err(error) => failure = Some(error),
                }
            }
            match failure {
                Some(_) if programs.len() > before => {}
                Some(error) if words.submissions.iter().any(|flagged| flagged == typed) => {
                    return Err(error);
                }
                // A bare word may as well be a problem's name, mistyped.
                Some(_) => bail!(self.unknown_target(&typed.to_string_lossy())),
                None => {}
            }
        }
        if let Some(language) = &words.language {
            let id = self.language(language)?;
            for (_, program) in &mut programs {
                program.language = Some(id.to_owned());
            }
        }
        for command in words.command_programs()? {
            for problem in problems {
                programs.push((problem.meta.name.clone(), command.clone()));
            }
        }
        Ok(programs)
    }

    /// The problems and programs of a command that takes any number of each.
    pub fn resolve(&self, words: &TypedWords) -> Result<Selection> {
        let SortedWords { targets, submissions } = self.sort_words(words, true)?;
        let problems = if !targets.is_empty() {
            self.problems(&targets)?
        } else if submissions.is_empty() && words.commands.is_empty() {
            self.every_problem()?
        } else {
            return self.resolve_by_sources(&submissions, words);
        };
        Ok(Selection { programs: self.programs_on(&problems, &submissions, words)?, problems })
    }

    fn resolve_by_sources(&self, submissions: &[&Path], words: &TypedWords) -> Result<Selection> {
        let (mut problems, mut programs) = (Vec::<Problem>::new(), Vec::new());
        let without_commands = TypedWords { commands: Vec::new(), ..words.clone() };
        let mut others = Vec::new();
        for &source in submissions {
            let Some(mut problem) = self.problem_of(source)? else {
                others.push(source);
                continue;
            };
            let earlier = problems.iter().find(|known| known.meta.name == problem.meta.name);
            // An editor may have saved other cases for `a.py` than for `a.cpp`.
            let is_same = earlier.is_some_and(|known| inputs(known) == inputs(&problem));
            if earlier.is_some() && !is_same {
                problem.meta.name = source.components().as_path().display().to_string();
            }
            let own = std::slice::from_ref(&problem);
            programs.extend(self.programs_on(own, &[source], &without_commands)?);
            if !is_same {
                problems.push(problem);
            }
        }
        if !others.is_empty() || !words.commands.is_empty() {
            let mut here = self.working_folder()?;
            programs.extend(self.programs_on(&here, &others, words)?);
            here.retain(|problem| problems.iter().all(|own| own.meta.name != problem.meta.name));
            problems.append(&mut here);
        }
        Ok(Selection { problems, programs })
    }

    /// The problem of a source that names none.
    fn problem_for_unmatched_source(&self, source: &Path, needs: ProblemNeeds) -> Result<Problem> {
        if needs == ProblemNeeds::Cases {
            return only_problem(self.working_folder()?, "this folder");
        }
        let means_several =
            self.config.folder.as_ref() == Some(&self.here) && self.problem_names().len() > 1;
        if needs == ProblemNeeds::Tools && !means_several {
            let problem = only_problem(self.working_folder()?, "this folder")?;
            let has_only_sources =
                problem.tests.cases.is_empty() && !problem.meta.root.join("tools").exists();
            // In a contest, `b.py` starts the problem `b`, even while `a` is the only one.
            let is_next_problem = self.is_listed(problem.meta.name.as_ref())
                && namesake::is_contest_index(&problem.meta.name)
                && namesake::is_contest_index(&namesake::stem(source));
            if !has_only_sources && !is_next_problem {
                return Ok(problem);
            }
        }
        self.new_problem_for(&std::path::absolute(self.here.join(source))?)
    }

    fn one_problem(&self, words: &SortedWords, needs: ProblemNeeds) -> Result<Problem> {
        // A name that is no problem yet stands for the source of that name.
        if let [target] = words.targets[..]
            && self.is_unknown(target)?
            && let Some(source) = self.source_called(&target.to_string_lossy())
        {
            let mut problem = match self.problem_of(&source)? {
                Some(problem) => problem,
                None => self.problem_for_unmatched_source(&source, needs)?,
            };
            problem.meta.target = target.display().to_string();
            let project = self.config.folder.as_ref().unwrap_or(&self.here);
            make_solver(&mut problem, own_program(&source, project));
            return Ok(problem);
        }
        if !words.targets.is_empty() {
            return only_problem(self.problems(&words.targets)?, &quoted(&words.targets));
        }
        let mut named = Vec::<Problem>::new();
        for source in &words.submissions {
            if let Some(problem) = self.problem_of(source)?
                && named.iter().all(|known| known.meta.name != problem.meta.name)
            {
                named.push(problem);
            }
        }
        if !named.is_empty() {
            return only_problem(named, &quoted(&words.submissions));
        }
        match words.submissions.first() {
            Some(source) if self.here.join(source).is_file() => {
                self.problem_for_unmatched_source(source, needs)
            }
            None if self.config.folder.as_ref().is_none_or(|project| *project == self.here) => {
                only_problem(self.every_problem()?, "this folder")
            }
            _ => only_problem(self.working_folder()?, "this folder"),
        }
    }

    /// The problem and programs of a command that takes one problem. A program that names no
    /// problem runs on the one that another names.
    pub fn resolve_one_problem(
        &self,
        words: &TypedWords,
        needs: ProblemNeeds,
    ) -> Result<(Problem, Vec<Program>)> {
        self.resolve_sorted(&self.sort_words(words, false)?, words, needs)
    }

    fn resolve_sorted(
        &self,
        sorted: &SortedWords,
        words: &TypedWords,
        needs: ProblemNeeds,
    ) -> Result<(Problem, Vec<Program>)> {
        let problem = self.one_problem(sorted, needs)?;
        let own = std::slice::from_ref(&problem);
        let programs = self.programs_on(own, &sorted.submissions, words)?;
        Ok((problem, programs.into_iter().map(|(_, program)| program).collect()))
    }

    /// The problem and the program, if one was named, of a command that takes one of each.
    pub fn resolve_one_program(
        &self,
        words: &TypedWords,
        needs: ProblemNeeds,
    ) -> Result<(Problem, Option<Program>)> {
        let mut sorted = self.sort_words(words, false)?;
        // In `a.py -s b.py`, `a.py` stands for its problem. An "again:" command names an unlisted problem so.
        let flagged = words.submissions.len() + words.commands.len();
        if sorted.targets.is_empty() && words.bare.len() == 1 && flagged == 1 {
            let source = sorted.submissions.remove(0);
            let alone = SortedWords { targets: Vec::new(), submissions: vec![source] };
            let mut problem = self.one_problem(&alone, needs)?;
            let own = std::slice::from_ref(&problem);
            let program = self.programs_on(own, &sorted.submissions, words)?.pop();
            let solver = self.program(source, &problem)?;
            problem.meta.target.clone_from(&solver.label);
            make_solver(&mut problem, solver);
            return Ok((problem, program.map(|(_, program)| program)));
        }
        let (problem, mut programs) = self.resolve_sorted(&sorted, words, needs)?;
        let labels: Vec<_> = programs.iter().map(|program| &program.label).collect();
        ensure!(
            labels.len() <= 1,
            "several programs are named, but only one can be taken here; name one of {}",
            text::some_of(&labels, 200)
        );
        Ok((problem, programs.pop()))
    }

    /// The name of the problem that must be made before these words mean one of their own.
    pub fn missing_problem(&self, words: &TypedWords) -> Result<Option<String>> {
        let sorted = self.sort_words(words, false)?;
        let source = match (&sorted.targets[..], sorted.submissions.first()) {
            ([target], _) if self.is_unknown(target)? => {
                match self.source_called(&target.to_string_lossy()) {
                    Some(source) => source,
                    None => return Ok(Some(target.to_string_lossy().into_owned())),
                }
            }
            ([], Some(source)) if !words.bare.is_empty() => source.to_path_buf(),
            _ => return Ok(None),
        };
        match self.problem_of(&source)? {
            Some(_) => Ok(None),
            None => Ok(Some(namesake::stem(&source))),
        }
    }
}

/// Puts `program` in the solver's place. The solver stays among the accepted submissions.
pub fn make_solver(problem: &mut Problem, program: Program) {
    let jury = &mut problem.jury;
    if let Some(former) = jury.solver.replace(program.clone())
        && !is_same_program(&former, &program)
        && jury.submissions.iter().all(|filed| filed.program.source != former.source)
    {
        jury.submissions.insert(0, JurySubmission::new(former, Expectation::accepted()));
    }
}

#[cfg(test)]
mod tests;
