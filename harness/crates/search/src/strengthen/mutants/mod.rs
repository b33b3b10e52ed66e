//! Makes and builds the mutants of an accepted solution.
//!
//! `lexemes` reads its source, `operators` lists the changes, and `schema` joins most of them into one
//! program. Only a change that cannot be chosen at run time, such as a narrower type, needs a
//! compile of its own.

mod lexemes;
mod operators;
mod schema;
#[cfg(test)]
mod tests;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use judge_base::{Size, TempDir, clean, text};
use judge_engine::{Build, BuildFailure, BuildProfile, BuildRequest, Judge, Runnable};
use judge_languages::messages::lines_with_errors;
use judge_languages::toolchains::crate_main;
use judge_model::{Problem, Program, Role, Source};

use self::lexemes::{MutatedLanguage, lex};
use self::operators::mutations;
use self::schema::SchemaSource;

/// A schema that does not compile is tried again this many times, without the lines that were refused.
const SCHEMA_RETRIES: usize = 5;
/// A diff shows this many characters of a line.
const DIFF_WIDTH: usize = 70;

/// The source of an accepted solution, and the changes that can be made to it.
pub struct MutatedSolution {
    program: Program,
    /// All the files that it is built from.
    files: Vec<PathBuf>,
    /// The one of those that is changed.
    mutated: PathBuf,
    source: String,
    language: MutatedLanguage,
    mutations: Vec<operators::Mutation>,
    /// The build that holds many mutants, and which of them it holds.
    schema: Option<(Arc<Runnable>, Vec<bool>)>,
}

impl MutatedSolution {
    /// Gives nothing if the program's language, or its form, cannot be mutated.
    pub fn read(judge: &Judge, program: &Program, built: &Runnable) -> Option<Self> {
        let row = judge.settings.languages.get(built.language.as_deref()?)?;
        let language = MutatedLanguage { rules: row.rules.mutation?, syntax: row.syntax().clone() };
        let (mut program, mut path) = (program.clone(), program.path()?.canonicalize().ok()?);
        // A crate is mutated as its main file, which rustc builds far sooner than cargo would.
        if let Some(main) = crate_main(&path) {
            program.reach.push(path);
            path = main;
        }
        program.source = Source::Path(path.clone());
        let files = judge.builder.files_of(&program);

        let own = files
            .iter()
            .filter(|file| **file == path || (file.starts_with(&path) && row.is_source(file)));
        let mutated = own.max_by_key(|file| file.metadata().map_or(0, |data| data.len()))?.clone();
        let source = clean::read_text(&mutated, Size::mib(1)).ok()?;
        let mutations = mutations(&lex(&source, &language), language.rules);
        Some(Self { program, files, mutated, source, language, mutations, schema: None })
    }

    pub fn count(&self) -> usize {
        self.mutations.len()
    }

    pub fn is_in_schema(&self, index: usize) -> bool {
        self.schema.as_ref().is_some_and(|(_, holds)| holds[index])
    }

    /// The build that runs as the original does, but as slowly as the mutants in it.
    pub fn schema(&self) -> Option<&Runnable> {
        self.schema.as_ref().map(|(runnable, _)| &**runnable)
    }

    /// Builds a copy of the program in which the mutated file holds `text`. Gives a compile error as it is.
    fn build_text(&self, judge: &Judge, problem: &Problem, text: &str) -> Result<Build> {
        let folder = TempDir::new()?;
        // The copy keeps the whole of each path, so that the files find each other as before.
        let copy_of = |path: &Path| folder.path().join(path.strip_prefix("/").unwrap_or(path));
        for file in &self.files {
            let copy = copy_of(file);
            fs::create_dir_all(copy.parent().unwrap_or(folder.path()))?;
            fs::write(&copy, if *file == self.mutated { text.into() } else { fs::read(file)? })?;
        }
        let program = Program {
            source: Source::Path(copy_of(self.program.path().unwrap_or(&self.mutated))),
            reach: vec![folder.path().to_owned()],
            companions: self.program.companions.iter().map(|path| copy_of(path)).collect(),
            ..self.program.clone()
        };
        match judge
            .builder
            .build(BuildRequest::submission(&program, problem), BuildProfile::Release)
        {
            Err(failure @ BuildFailure::Fault(_)) => {
                Err(failure.as_fault(Role::Solver, &program).into())
            }
            build => Ok(build),
        }
    }

    /// Builds as many of the mutants as it can into one program. It starts no compile after `deadline`.
    pub fn build_schema(
        &mut self,
        judge: &Judge,
        problem: &Problem,
        deadline: Instant,
    ) -> Result<()> {
        let lexemes = lex(&self.source, &self.language);
        let Some(schema) = &self.language.rules.schema else { return Ok(()) };
        let source = SchemaSource {
            source: &self.source,
            lexemes: &lexemes,
            language: &self.language,
            schema,
        };
        let sites = self
            .mutations
            .iter()
            .enumerate()
            .filter_map(|(index, one)| Some((index, one, source.site(one)?)));
        let mut held: Vec<_> = sites.collect();
        let file = self.mutated.file_name().unwrap_or_default().to_string_lossy();
        for _ in 0..=SCHEMA_RETRIES {
            if held.len() < 2 || Instant::now() >= deadline {
                break;
            }
            let Some(text) = source.render(&held) else { break };
            let failure = match self.build_text(judge, problem, &text)? {
                Ok(runnable) => {
                    let mut holds = vec![false; self.mutations.len()];
                    for (index, ..) in &held {
                        holds[*index] = true;
                    }
                    self.schema = Some((runnable, holds));
                    break;
                }
                Err(failure) => failure.as_fault(Role::Solver, &self.program),
            };
            let (refused, before) = (lines_with_errors(failure.message(), &file), held.len());
            let is_refused = |site: &Range<usize>| {
                refused.iter().any(|line| {
                    (lexemes[site.start].line..=lexemes[site.end - 1].line).contains(line)
                })
            };
            held.retain(|(_, _, site)| !is_refused(site));
            if held.len() == before {
                // An error on no mutated line comes of a dropped statement, which may leave a variable unset.
                held.retain(|(_, mutation, _)| !mutation.is_statement);
            }
            if held.len() == before {
                break;
            }
        }
        Ok(())
    }

    /// The schema, set to run this mutant, if it holds it.
    pub fn in_schema(&self, index: usize) -> Option<Arc<Runnable>> {
        if !self.is_in_schema(index) {
            return None;
        }
        Some(self.schema()?.with_variable(schema::VARIABLE, &(index + 1).to_string()).into())
    }

    /// Whether the mutant may pass in the schema, and yet fail when it is built alone. If dropping a
    /// statement leaves a variable unset, a C compiler is free to run the statement all the same,
    /// and the schema still holds it. The other languages' compilers refuse such a program.
    pub fn may_pass_falsely(&self, index: usize) -> bool {
        self.language.rules.allows_unset_variables && self.mutations[index].is_statement
    }

    /// Gives nothing if the mutant does not compile.
    pub fn build_alone(
        &self,
        judge: &Judge,
        problem: &Problem,
        index: usize,
    ) -> Result<Option<Arc<Runnable>>> {
        let lexemes = lex(&self.source, &self.language);
        let text = self.mutations[index].apply(&self.source, &lexemes, 0..self.source.len());
        Ok(self.build_text(judge, problem, &text)?.ok())
    }

    /// A mutant as a one-line diff.
    pub fn describe(&self, index: usize) -> String {
        let mutation = &self.mutations[index];
        let (line, before, after) = mutation.diff(&self.source, &lex(&self.source, &self.language));
        // A long line is shown from a little before its first change.
        let same = before.chars().zip(after.chars()).take_while(|(a, b)| a == b).count();
        let skipped = if before.len().max(after.len()) > DIFF_WIDTH {
            same.saturating_sub(DIFF_WIDTH / 3)
        } else {
            0
        };
        let [before, after] = [before, after].map(|line| {
            let start = if skipped > 0 { "…" } else { "" };
            format!(
                "{start}{}",
                text::clip(&line.chars().skip(skipped).collect::<String>(), DIFF_WIDTH)
            )
        });
        let everywhere = if mutation.edits.len() > 1 { " (and everywhere else)" } else { "" };
        let name = self.program.label.rsplit('/').next().unwrap_or_default();
        format!("{name}:{line}: {before}  →  {after}{everywhere}")
    }
}
