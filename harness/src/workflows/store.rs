//! Saves a case in a problem's folder, and replaces no file unless it is told to.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::load::is_clutter;
use crate::model::{CaseFile, Problem};
use crate::process::{Existing, write_whole};

/// Where a case's input and answer go.
pub struct CaseDestination {
    /// What the case is called once it is there.
    pub name: String,
    pub input: PathBuf,
    pub answer: PathBuf,
    existing: Existing,
}

pub(super) fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|real| b.canonicalize().is_ok_and(|other| real == other))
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
                "cannot add cases to {}: a zip or a Polygon package is read as it is",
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
        let is_reserved = ["tools", "submissions"]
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
        let taken = [(!in_place).then_some(&destination.input), Some(&destination.answer)]
            .into_iter()
            .flatten()
            .find(|path| path.symlink_metadata().is_ok());
        if existing == Existing::Keep {
            if let Some(path) = taken {
                bail!(
                    "{} exists, and was kept; choose another name, or replace it with --force",
                    path.display()
                );
            }
            ensure!(
                known.is_none() || in_place,
                "{} has a case called {name}; choose another name",
                problem.meta.name
            );
        }
        Ok(destination)
    }

    /// The answer goes first, so that no input is ever left without one.
    pub fn store(&self, input: &Path, answer: &Path) -> Result<()> {
        let folder = self.input.parent().unwrap_or(".".as_ref());
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let open = |path: &Path| {
            File::open(path).with_context(|| format!("cannot read {}", path.display()))
        };
        for (mut file, from, to) in
            [(open(answer)?, answer, &self.answer), (open(input)?, input, &self.input)]
        {
            if !is_same_file(from, to) {
                write_whole(
                    to,
                    self.existing,
                    |writer| Ok(io::copy(&mut file, writer).map(drop)?),
                )?;
            }
        }
        Ok(())
    }
}
