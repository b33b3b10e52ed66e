//! `export`: writes a problem out for another judge, with every generated file.
//!
//! Each format has a file that fills an [`ExportedPackage`] from the loaded problem, so any format
//! that can be read can be written as any other. What would change every verdict, such as a kind of
//! task that the target lacks, is refused. Any lesser loss is named in the package's `losses`.
//!
//! The formats share `groups` (subtasks as a flat list), `bundle` (programs that stand alone),
//! `adapters` (other judges' protocols), `graders`, `statement`, `examples` and `quoting`.

mod adapters;
mod bundle;
mod cms;
mod comments;
mod examples;
mod graders;
mod groups;
mod inline;
mod kattis;
mod kit;
mod package;
mod plain;
mod quoting;
mod statement;

use anyhow::{Context, Result, anyhow, bail, ensure};
use judge_base::{Fault, Size};
use judge_engine::validate::Validators;
use judge_engine::{Judge, Listener, PreparedProblem, Submission};
use judge_formats::description::Description;
use judge_model::{Case, Comparison, Layout, Problem, Program};

use self::bundle::Bundle;
use self::kit::kit;
use self::package::PackageEntry;
pub use self::package::{ExportedPackage, ensure_free};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum ExportFormat {
    /// The Kattis problem package format, version 2025-09
    Kattis,
    /// Its legacy version, which DOMjudge imports
    KattisLegacy,
    /// CMS's italy_yaml, which task-maker also reads
    Cms,
    /// Plain files of cases, with a judge.toml
    Cases,
}

/// All that a format needs in order to write a problem.
struct Export<'a> {
    judge: &'a Judge,
    prepared: &'a PreparedProblem,
    /// The prepared problem, or the part of it that a kit of samples holds.
    problem: &'a Problem,
    description: Description,
    validators: Validators,
    is_kit: bool,
    listen: Listener<'a>,
}

fn mebibytes(size: Size) -> u64 {
    size.0.div_ceil(1 << 20)
}

impl Export<'_> {
    fn cases(&self) -> &[Case] {
        &self.problem.tests.cases
    }

    /// The built-in comparison that judges this case, if no program does.
    fn comparison(&self, case: &Case) -> Option<Comparison> {
        let rules = &self.problem.rules;
        let usual = rules.checker.comparison().filter(|_| rules.task.checks_output())?;
        Some(case.options().comparison.unwrap_or(usual))
    }

    /// The input and the answer, as programs get them here. A case that needs no answer gets an empty one.
    fn case_files(&self, case: &Case) -> [PackageEntry; 2] {
        let is_exact = self.comparison(case).is_some_and(|rules| rules.layout == Layout::Exact);
        [
            PackageEntry::of(&case.input, self.problem.rules.clean_input),
            PackageEntry::of(&case.answer, !is_exact),
        ]
    }

    /// The one output limit that does for every case.
    fn output_limit(&self) -> Size {
        let sizes =
            self.cases().iter().filter_map(|case| Some(case.answer.path()?.metadata().ok()?.len()));
        self.problem.rules.limits.output_for(Size(sizes.max().unwrap_or(0)))
    }

    /// The memory limit, for a target that counts it in whole mebibytes.
    fn memory_mib(&self, package: &mut ExportedPackage) -> u64 {
        let memory = self.problem.rules.limits.memory;
        let whole = mebibytes(memory);
        if Size::mib(whole) != memory {
            package.lose(format!("the memory limit is rounded up to {whole} MiB"));
        }
        whole
    }

    /// Refuses a problem whose cases differ in more than their files, and gives the first.
    fn typical_case(&self) -> Result<&Case> {
        let first = &self.cases()[0];
        for case in self.cases() {
            let (own, usual) = (case.options(), first.options());
            ensure!(
                own.args.is_empty() && own.files.is_none(),
                "{} gives submissions arguments or files",
                case.name
            );
            let is_alike = own.checker_args == usual.checker_args
                && self.comparison(case) == self.comparison(first);
            ensure!(is_alike, "{} is checked in another way than {}", case.name, first.name);
        }
        Ok(first)
    }

    /// A tool without which no verdict would be right.
    fn essential(&self, program: &Program) -> Result<Bundle> {
        Bundle::of(&self.judge.builder, program).map_err(|why| anyhow!("{}: {why}", program.label))
    }

    /// A program that the package can do without.
    fn optional(&self, program: &Program, package: &mut ExportedPackage) -> Option<Bundle> {
        self.essential(program).map_err(|why| package.lose(format!("left out {why}"))).ok()
    }

    /// The solver, and the filed submissions.
    fn submissions(&self) -> Vec<Submission<'_>> {
        if self.is_kit { Vec::new() } else { Submission::all_of_jury(self.prepared) }
    }

    fn add_attachments(&self, folder: &str, package: &mut ExportedPackage) {
        for (name, path) in &self.description.attachments {
            package.add(format!("{folder}/{name}"), PackageEntry::Copy(path.clone()));
        }
    }

    /// Refuses or names the settings that only this judge has.
    fn check_own_settings(&self, package: &mut ExportedPackage) -> Result<()> {
        let rules = &self.problem.rules;
        let compares = |layout| {
            self.cases()
                .iter()
                .any(|case| self.comparison(case).is_some_and(|own| own.layout == layout))
        };
        ensure!(!compares(Layout::Numbers), "it has the checker `numbers`");
        if compares(Layout::NonBlankLines) {
            package.lose("blank lines within an output will count");
        }
        ensure!(!rules.ignore_prompts, "it ignores prompts");
        ensure!(rules.objective.is_none(), "its scores are raw ones");
        if rules.sanitize {
            package.lose("submissions will not be run under the sanitizers");
        }
        if let Some(points) = self.problem.meta.points {
            package.lose(format!("scores are not scaled to be out of {points}"));
        }
        Ok(())
    }

    /// For any target but CMS.
    fn lose_judge_macro(&self, package: &mut ExportedPackage) {
        if let Some(name) = self.problem.rules.build.judge_macro {
            package.lose(format!("submissions will be built without the macro {name}"));
        }
    }

    /// For a target that cannot limit a submission's language or size.
    fn lose_build_rules(&self, package: &mut ExportedPackage) {
        let build = &self.problem.rules.build;
        if build.languages.is_some() || build.code_size.is_some() {
            package.lose("the limits on a submission's language and size are not included");
        }
    }
}

/// With `samples_only`, the package is a kit for contestants. Nothing is written yet.
pub fn export(
    judge: &Judge,
    prepared: &PreparedProblem,
    format: ExportFormat,
    samples_only: bool,
    listen: Listener,
) -> Result<ExportedPackage> {
    let name = &prepared.problem.meta.name;
    if let Some(fault) =
        prepared.fault().cloned().or(prepared.missing_files().next().map(Fault::Problem))
    {
        bail!(fault.reworded(|fault| format!("cannot export {name}: {fault}")));
    }
    let mut package = ExportedPackage::default();
    let kit = samples_only.then(|| kit(&prepared.problem, &mut package));
    let problem = kit.as_ref().unwrap_or(&prepared.problem);
    let export = Export {
        judge,
        prepared,
        problem,
        description: Description::read(&problem.meta)?,
        validators: Validators::build(judge, problem)?,
        is_kit: samples_only,
        listen,
    };
    problem.left_out.iter().for_each(|what| package.lose(format!("left out {what}")));
    if judge
        .settings
        .languages
        .values()
        .any(|row| row.time_factor.is_some_and(|factor| factor != 1.0))
    {
        package.lose("the languages' time factors are not included");
    }
    match format {
        ExportFormat::Kattis => kattis::write(&export, false, &mut package),
        ExportFormat::KattisLegacy => kattis::write(&export, true, &mut package),
        ExportFormat::Cms => cms::write(&export, &mut package),
        ExportFormat::Cases => plain::write(&export, &mut package),
    }
    .with_context(|| format!("this format cannot express {name}"))?;
    Ok(package)
}
