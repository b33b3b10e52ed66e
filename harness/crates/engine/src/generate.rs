//! Makes the inputs and answers that are recipes, and keeps them in the cache.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use judge_base::{Digest, Fault};
use judge_model::{Case, CaseFile, JudgingRules, Limits, Recipe, Role, Verdict};
use judge_sandbox::ResourceLimits;
use serde::Serialize;

use crate::cache::CacheEntry;
use crate::resources::default_tool_resources;
use crate::{Judge, PreparedProblem, RunOptions, Runnable, ToolCall};

/// The name of the one file in a recipe's cache entry.
const FILE: &str = "data";
/// This is generous because some olympiads' generators take minutes, and each case is made only once.
const GENERATOR_TIME: Duration = Duration::from_secs(600);

/// A case whose recipes have been replaced by files.
pub struct MadeCase {
    /// Its place among the cases that were given.
    pub index: usize,
    pub case: Case,
    /// The files stay in the cache for as long as these are held.
    pub entries: Vec<CacheEntry>,
}

struct CaseMaker<'a> {
    judge: &'a Judge,
    prepared: &'a PreparedProblem,
}

/// Makes, in parallel, those of `cases` that have a recipe or a text in place of a file. A file
/// whose program fails is marked as missing.
pub fn make_cases(
    judge: &Judge,
    prepared: &PreparedProblem,
    cases: &[Case],
) -> Result<Vec<MadeCase>, Fault> {
    let is_unmade = |(_, case): &(usize, &Case)| {
        case.files().iter().any(|file| matches!(file, CaseFile::Recipe(_) | CaseFile::Text(_)))
    };
    let unmade: Vec<_> = cases.iter().enumerate().filter(is_unmade).collect();
    if unmade.is_empty() {
        return Ok(Vec::new());
    }
    let maker = CaseMaker { judge, prepared };
    judge.workers.try_map(&unmade, |&(index, case)| maker.make_case(index, case))
}

impl CaseMaker<'_> {
    fn make_case(&self, index: usize, unmade: &Case) -> Result<MadeCase, Fault> {
        let (mut case, mut entries) = (unmade.clone(), Vec::new());
        let mut to_case_file = |made: Result<CacheEntry, Fault>| match made {
            Ok(entry) => {
                let file = entry.path().join(FILE);
                entries.push(entry);
                Ok(CaseFile::File(file))
            }
            Err(Fault::Problem(why)) => Ok(CaseFile::Missing(why)),
            Err(fault) => Err(fault),
        };
        case.input = match &unmade.input {
            CaseFile::Recipe(recipe) => to_case_file(self.run_generator(recipe))?,
            CaseFile::Text(text) => to_case_file(self.write_out(text))?,
            stored => stored.clone(),
        };
        case.answer = match &unmade.answer {
            CaseFile::Recipe(recipe) if recipe.file.is_some() => {
                to_case_file(self.run_generator(recipe))?
            }
            CaseFile::Recipe(recipe) => to_case_file(self.make_answer(recipe, &case))?,
            CaseFile::Text(text) => to_case_file(self.write_out(text))?,
            stored => stored.clone(),
        };
        Ok(MadeCase { index, case, entries })
    }

    fn write_out(&self, text: &str) -> Result<CacheEntry, Fault> {
        let key = Digest::of("text", &text)?;
        self.judge.cache.get_or_make(&key, |folder| Ok(fs::write(folder.join(FILE), text)?))
    }

    fn run_generator(&self, recipe: &Recipe) -> Result<CacheEntry, Fault> {
        self.make(Role::Generator, recipe, &(), |generator, to| {
            // BAPCtools' validation.h generates, and does not validate, if `generators` is in its own path.
            let root = &self.prepared.problem.meta.root;
            let below = recipe.program.path().and_then(|path| path.strip_prefix(root).ok());
            let is_plain =
                |name: &&Path| name.file_name().is_some() && name.iter().all(|part| part != "..");
            let name = below.filter(is_plain).map(|name| name.with_extension(""));
            let call = ToolCall {
                name: name.as_deref(),
                output_file: recipe.file.as_deref(),
                may_print: recipe.may_print,
                given: &recipe.given,
                resources: ResourceLimits { cpu: GENERATOR_TIME, ..default_tool_resources() },
                ..ToolCall::new(generator, &recipe.args)
            };
            let ([header, footer], mut file) = (&recipe.frame, File::create(to)?);
            file.write_all(header.as_bytes())?;
            let outcome = self.judge.runner.run_tool(call, &mut file)?;
            file.write_all(footer.as_bytes())?;
            if outcome.exit_code == Some(0) {
                Ok(())
            } else {
                Err(Fault::Problem(outcome.description))
            }
        })
    }

    fn make_answer(&self, recipe: &Recipe, case: &Case) -> Result<CacheEntry, Fault> {
        let rules = &self.prepared.problem.rules;
        if case.input.path().is_none() {
            return Err(Fault::Problem("its input is missing".into()));
        }
        self.prepared.checker()?;
        // The limits and the checker do not change what a reference prints, so they stay out of the key.
        let JudgingRules { checker, .. } = JudgingRules::default();
        let depends_on =
            (JudgingRules { limits: Limits::default(), checker, ..rules.clone() }, case);
        self.make(Role::Reference, recipe, &depends_on, |reference, to| {
            let options = RunOptions {
                limits: Some(rules.limits.for_reference()),
                record: Some(to),
                ..RunOptions::default()
            };
            let result = self.judge.runner.run_case(self.prepared, reference, case, options);
            if result.verdict != Verdict::Ac {
                return Err(Fault::Problem(format!("got {}: {}", result.verdict, result.message)));
            }
            Ok(())
        })
    }

    /// Finds a recipe's file in the cache, or has `write` make it.
    fn make(
        &self,
        role: Role,
        recipe: &Recipe,
        depends_on: &impl Serialize,
        write: impl FnOnce(&Runnable, &Path) -> Result<(), Fault>,
    ) -> Result<CacheEntry, Fault> {
        let (builds, program) = (&self.prepared.builds, &recipe.program);
        let runnable = builds[program].clone().map_err(|failure| {
            let fault = failure.as_fault(role, program);
            // A fault of the problem loses only this case. One of the machine would stop them all.
            if failure.is_unsupported() { Fault::Problem(fault.to_string()) } else { fault }
        })?;
        let built = builds
            .iter()
            .filter_map(|(program, build)| Some((program.id(), &build.as_ref().ok()?.fingerprint)));
        let installed = self.judge.builder.toolchain_state(&runnable)?;
        let key = Digest::with_programs(
            "recipe",
            &(recipe, depends_on, installed),
            &built.collect::<Vec<_>>(),
        )?;
        self.judge.cache.get_or_make(&key, |folder| {
            write(&runnable, &folder.join(FILE)).map_err(|fault| match fault {
                Fault::Problem(what) => {
                    Fault::Problem(format!("the {role} {} {what}", program.label))
                }
                machine => machine,
            })
        })
    }
}
