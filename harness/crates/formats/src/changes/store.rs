//! Saves a case in a problem's folder, and replaces no file unless it is told to.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use judge_base::skip::is_clutter;
use judge_base::{Existing, write_whole};
use judge_model::{CaseFile, Problem, Program};

use super::replace::replace_together;
use crate::context::PROGRAM_FOLDERS;

/// Where a case's input and answer go.
pub struct CaseDestination {
    /// What the case is called once it is there.
    pub name: String,
    pub input: PathBuf,
    pub answer: PathBuf,
    existing: Existing,
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|real| b.canonicalize().is_ok_and(|other| real == other))
}

/// Whether two programs are one file or folder, by whatever paths they were named.
pub fn is_same_program(a: &Program, b: &Program) -> bool {
    a.path().zip(b.path()).is_some_and(|(a, b)| is_same_file(a, b))
}

/// The first of `added/1`, `added/2`… that no case of the problem has.
pub fn free_name(problem: &Problem) -> String {
    let is_free = |name: &String| CaseDestination::new(problem, name, None, Existing::Keep).is_ok();
    (1..100_000).map(|number| format!("added/{number}")).find(is_free).unwrap_or("added/1".into())
}

impl CaseDestination {
    /// `source` is the file that will become the input. If it is in its place already, it is no obstacle.
    pub fn new(
        problem: &Problem,
        name: &str,
        source: Option<&Path>,
        existing: Existing,
    ) -> Result<Self> {
        let Some(folder) = &problem.meta.case_folder else {
            bail!(
                "cannot add cases to {}: a zip, or a package in any format but Kattis's, is read as it is",
                problem.meta.target
            );
        };
        let name = name.strip_suffix(".in").unwrap_or(name);
        // A package's cases are named from `data/`, but added below `data/secret/`.
        let group = if folder.ends_with("data/secret") && *folder != problem.meta.root {
            "secret/"
        } else {
            ""
        };
        let name = name.strip_prefix(group).unwrap_or(name);
        let is_plain =
            |part: Component| matches!(part, Component::Normal(part) if !is_clutter(part));
        let is_reserved = PROGRAM_FOLDERS
            .iter()
            .any(|top| Path::new(name).parent().is_some_and(|above| above.starts_with(top)));
        ensure!(
            !name.is_empty()
                && !name.ends_with('/')
                && !is_reserved
                && Path::new(name).components().all(is_plain),
            "`{name}` cannot name a case: use a name like edge/empty, inside the problem and outside tools/ and submissions/"
        );
        let input = folder.join(format!("{name}.in"));
        let known = problem
            .tests
            .cases
            .iter()
            .find(|case| *case.name == *name || case.input.path() == Some(&input));
        if let Some(part) = known.and_then(|case| case.options().read_from.first()) {
            bail!("{name} also has {}, so it must be changed by hand", part.display());
        }
        let own = |data: &CaseFile| {
            data.path().filter(|path| path.starts_with(&problem.meta.root)).map(Path::to_owned)
        };
        let answers = ["ans", "out"].map(|end| folder.join(format!("{name}.{end}")));
        let answer = known
            .and_then(|case| own(&case.answer))
            .or(answers.iter().find(|path| path.exists()).cloned());
        let destination = Self {
            name: format!("{group}{name}"),
            input: known.and_then(|case| own(&case.input)).unwrap_or(input),
            answer: answer.unwrap_or(answers[0].clone()),
            existing,
        };

        let in_place = source.is_some_and(|source| is_same_file(source, &destination.input));
        let is_taken = |path: &Path| path.symlink_metadata().is_ok();
        if existing == Existing::Keep {
            let is_input_taken = !in_place && is_taken(&destination.input);
            let path = if is_input_taken { &destination.input } else { &destination.answer };
            ensure!(
                !is_taken(path),
                "{} exists, and was kept; choose another name, or replace it with --force",
                path.display()
            );
            ensure!(
                known.is_none() || in_place,
                "{} has a case called {name}; choose another name",
                problem.meta.name
            );
        }
        Ok(destination)
    }

    /// Makes the case a link to one that is stored already, so that it is judged only once.
    pub fn link_to(&self, stored: &Self) -> Result<()> {
        for (link, target) in [(&self.answer, &stored.answer), (&self.input, &stored.input)] {
            let shared = link
                .ancestors()
                .skip(1)
                .enumerate()
                .find_map(|(up, folder)| Some((up, target.strip_prefix(folder).ok()?)));
            let relative =
                shared.map_or(target.clone(), |(up, rest)| Path::new(&"../".repeat(up)).join(rest));
            if let Some(folder) = link.parent() {
                fs::create_dir_all(folder)?;
            }
            if symlink(relative, link).is_err() {
                return self.store(&stored.input, &stored.answer);
            }
        }
        Ok(())
    }

    /// However this ends, even by a kill, no input is left with another input's answer.
    pub fn store(&self, input: &Path, answer: &Path) -> Result<()> {
        let folder = self.input.parent().unwrap_or(".".as_ref());
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let mut copies = vec![(answer, self.answer.as_path()), (input, self.input.as_path())];
        copies.retain(|(from, to)| !is_same_file(from, to));
        let sources = copies.iter().map(|(from, _)| {
            File::open(from).with_context(|| format!("cannot read {}", from.display()))
        });
        let mut files: Vec<_> = sources.collect::<Result<_>>()?;
        // A new answer goes first, so that no input is left without one. It must not meet an old input.
        if copies.len() == 2 && self.existing == Existing::Replace && self.input.is_file() {
            let cannot_replace = || format!("cannot replace {}", self.input.display());
            if !self.answer.is_file() {
                copies.reverse();
                files.reverse();
            } else if replace_together(&copies).with_context(cannot_replace)? {
                return Ok(());
            } else {
                fs::remove_file(self.input.canonicalize()?).with_context(cannot_replace)?;
            }
        }
        for (mut file, (_, to)) in files.into_iter().zip(copies) {
            write_whole(to, self.existing, |writer| Ok(io::copy(&mut file, writer).map(drop)?))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_is_linked_into_a_folder_that_is_not_there_yet() {
        let folder = tempfile::tempdir().unwrap();
        let [stored, linked] = ["1", "new/1"].map(|name| {
            let path = folder.path().join(name);
            CaseDestination {
                name: name.into(),
                input: path.with_extension("in"),
                answer: path.with_extension("ans"),
                existing: Existing::Keep,
            }
        });
        fs::write(&stored.input, "1").and(fs::write(&stored.answer, "2")).unwrap();
        linked.link_to(&stored).unwrap();
        assert_eq!(fs::read_link(&linked.input).unwrap(), Path::new("../1.in"));
    }
}
