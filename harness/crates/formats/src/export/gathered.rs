//! A problem, with all that a writer must know of it and only the judge can find out.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use judge_base::walk::Bounds;
use judge_base::{Size, skip, text};
use judge_languages::Languages;
use judge_model::{
    Case, Comparison, JurySubmission, Layout, Problem, Program, Protocol, SourceTree,
    SubmissionResult, ValidatorCall,
};

use super::bundle::Bundle;
use super::description::Description;
use super::kit::warn_of_secrets;
use super::package::{ExportedPackage, PackageEntry};
use super::values::mebibytes;

/// The command fills in the public fields before it asks a format to write this.
pub struct Export<'a> {
    /// Its generated files have been made.
    pub(crate) problem: &'a Problem,
    pub(crate) description: Description,
    pub(crate) languages: &'a Languages,
    /// The whole problem, if only a kit of its samples is exported.
    pub kit_of: Option<&'a Problem>,
    /// The solver, and the filed submissions.
    pub submissions: Vec<JurySubmission>,
    /// The files of each of [`Self::programs`], or why it cannot be taken elsewhere.
    pub sources: HashMap<Program, Result<SourceTree, String>>,
    /// How the validators are asked about a case that has no calls of its own.
    pub usual_calls: Vec<ValidatorCall>,
    /// For each of the problem's subtasks, the calls that check an input against its limits.
    pub subtask_calls: Vec<Vec<ValidatorCall>>,
    /// The results of the submissions that the format asked to have graded.
    pub results: HashMap<Program, SubmissionResult>,
}

impl<'a> Export<'a> {
    pub fn new(problem: &'a Problem, description: Description, languages: &'a Languages) -> Self {
        Self {
            problem,
            description,
            languages,
            kit_of: None,
            submissions: Vec::new(),
            sources: HashMap::new(),
            usual_calls: Vec::new(),
            subtask_calls: Vec::new(),
            results: HashMap::new(),
        }
    }

    /// Every program that a package may hold.
    pub fn programs(&self) -> Vec<Program> {
        let (rules, tools) = (&self.problem.rules, &self.problem.tools);
        let judging = rules.tools().map(|(_, tool)| &tool.program);
        let submissions = self.submissions.iter().map(|filed| &filed.program);
        judging
            .chain(&tools.validators)
            .chain(&tools.generator)
            .chain(submissions)
            .cloned()
            .collect()
    }

    pub(crate) fn bounds(&self) -> Bounds<'_> {
        self.description.bounds(&self.problem.meta.root)
    }

    pub(crate) fn is_kit(&self) -> bool {
        self.kit_of.is_some()
    }

    pub(crate) fn title(&self) -> &str {
        self.description.title.as_ref().unwrap_or(&self.problem.meta.name)
    }

    pub(crate) fn has_validators(&self) -> bool {
        !self.problem.tools.validators.is_empty()
    }

    pub(crate) fn cases(&self) -> &[Case] {
        &self.problem.tests.cases
    }

    /// The built-in comparison that judges this case, if no program does.
    pub(crate) fn comparison(&self, case: &Case) -> Option<Comparison> {
        let rules = &self.problem.rules;
        if !rules.task.checks_output() {
            return None;
        }
        let usual = rules.checker.comparison()?;
        Some(case.options().comparison.unwrap_or(usual))
    }

    /// The input and the answer, as programs get them here. A case that needs no answer gets an empty one.
    pub(crate) fn case_files(&self, case: &Case) -> [PackageEntry; 2] {
        let is_exact = self.comparison(case).is_some_and(|rules| rules.layout == Layout::Exact);
        [
            PackageEntry::of(&case.input, self.problem.rules.clean_input),
            PackageEntry::of(&case.answer, !is_exact),
        ]
    }

    /// The one output limit that is enough for every case.
    pub(crate) fn output_limit(&self) -> Size {
        let sizes =
            self.cases().iter().filter_map(|case| Some(case.answer.path()?.metadata().ok()?.len()));
        self.problem.rules.limits.output_for(Size(sizes.max().unwrap_or(0)))
    }

    /// The memory limit, for a target that counts it in whole mebibytes.
    pub(crate) fn memory_mib(&self, package: &mut ExportedPackage) -> u64 {
        let memory = self.problem.rules.limits.memory;
        let whole = mebibytes(memory);
        if Size::mib(whole) != memory {
            package.warn_of_loss(format!("the memory limit is rounded up to {whole} MiB"));
        }
        whole
    }

    /// Refuses a problem whose cases differ in more than their input and answer, and gives the first.
    pub(crate) fn typical_case(&self) -> Result<&Case> {
        for case in self.cases() {
            if let Some(part) = case.options().command_line_part() {
                bail!("{} has {part}", case.name);
            }
        }
        self.case_checked_like_all()
    }

    /// Refuses a problem whose cases are checked in different ways, and gives the first.
    pub(crate) fn case_checked_like_all(&self) -> Result<&Case> {
        let first = &self.cases()[0];
        for case in self.cases() {
            let (own, usual) = (case.options(), first.options());
            let is_alike = own.checker_args == usual.checker_args
                && self.comparison(case) == self.comparison(first);
            ensure!(is_alike, "{} is checked in another way than {}", case.name, first.name);
        }
        Ok(first)
    }

    /// A program that stands alone. The error says why it cannot be one.
    pub(crate) fn bundle(&self, program: &Program) -> Result<Bundle> {
        match &self.sources[program] {
            Ok(tree) => Ok(Bundle::new(program, tree.clone(), self.languages)),
            Err(why) => Err(anyhow!("{}: {why}", program.label)),
        }
    }

    /// Like [`Self::bundle`], for a program that the package can do without.
    pub(crate) fn bundle_or_leave_out(
        &self,
        program: &Program,
        package: &mut ExportedPackage,
    ) -> Option<Bundle> {
        match self.bundle(program) {
            Ok(bundle) => Some(bundle),
            Err(why) => {
                package.warn_of_loss(format!("left out {why}"));
                None
            }
        }
    }

    /// Warns of what no format holds.
    pub(crate) fn warn_of_common_losses(&self, package: &mut ExportedPackage) {
        if let Some(whole) = self.kit_of {
            warn_of_secrets(whole, package);
        }
        for what in &self.problem.left_out {
            package.warn_of_loss(format!("left out {what}"));
        }
        if !self.description.left_out.is_empty() {
            package.warn_of_loss(format!(
                "left out {}",
                text::some_of(&self.description.left_out, 200)
            ));
        }
        if self.languages.values().any(|row| row.time_factor.is_some_and(|factor| factor != 1.0)) {
            package.warn_of_loss("the languages' time factors are not included");
        }
    }

    /// Adds the attachments side by side, as CMS and DOMjudge take no folders among them. The folder
    /// `kept` is one that the target does take.
    pub(crate) fn add_flat_attachments(
        &self,
        folder: &str,
        kept: Option<&str>,
        package: &mut ExportedPackage,
    ) {
        for (name, path) in &self.description.attachments {
            // CMS's database refuses any other name, and Kattis ignores it.
            let portable = |part: &str| {
                let part = part.replace(|c| !skip::is_portable_char(c), "_");
                if part.starts_with(['.', '-']) { format!("_{part}") } else { part }
            };
            let is_kept = kept.is_some_and(|kept| Path::new(name).starts_with(kept));
            let parts: Vec<_> = name.split('/').map(portable).collect();
            let plain = parts.join(if is_kept { "/" } else { "-" });
            if plain != *name {
                package.warn_of_loss(format!(
                    "the attachment {name} is called {plain}, as the format takes only plain names"
                ));
            }
            let stored = format!("{folder}/{plain}");
            let stem = Path::new(&stored).with_extension("").to_string_lossy().into_owned();
            package.add(
                package.free_name(&stem, &stored[stem.len()..]),
                PackageEntry::Copy(path.clone()),
            );
        }
    }

    pub(crate) fn add_attachments(&self, folder: &str, package: &mut ExportedPackage) {
        for (name, path) in &self.description.attachments {
            package.add(format!("{folder}/{name}"), PackageEntry::Copy(path.clone()));
        }
    }

    /// Refuses, or warns of, the settings that only this judge has.
    pub(crate) fn check_own_settings(&self, package: &mut ExportedPackage) -> Result<()> {
        let rules = &self.problem.rules;
        let compares = |layout| {
            self.cases()
                .iter()
                .any(|case| self.comparison(case).is_some_and(|own| own.layout == layout))
        };
        ensure!(!compares(Layout::Numbers), "it has the checker `numbers`");
        if compares(Layout::NonBlankLines) {
            package.warn_of_loss("blank lines within an output will count");
        }
        ensure!(!rules.ignore_prompts, "it ignores prompts");
        ensure!(rules.objective.is_none(), "its scores are raw ones");
        if rules.tools().any(|(_, tool)| tool.protocol == Protocol::Testlib)
            && super::adapters::common_full_score(self.problem).is_none()
        {
            package.warn_of_loss(
                "a tool that gives points will fail, as the cases have no common full score",
            );
        }
        if rules.sanitize {
            package.warn_of_loss("submissions will not be run under the sanitizers");
        }
        if let Some(points) = self.problem.meta.points {
            package.warn_of_loss(format!("scores are not scaled to be out of {points}"));
        }
        Ok(())
    }

    /// For a target that does not define the macro.
    pub(crate) fn warn_of_lost_judge_macro(&self, package: &mut ExportedPackage) {
        if let Some(name) = self.problem.rules.build.judge_macro {
            package.warn_of_loss(format!("submissions will be built without the macro {name}"));
        }
    }

    /// For a target that cannot limit a submission's language or size.
    pub(crate) fn warn_of_lost_build_rules(&self, package: &mut ExportedPackage) {
        let build = &self.problem.rules.build;
        if build.languages.is_some() || build.code_size.is_some() {
            package.warn_of_loss("the limits on a submission's language and size are not included");
        }
    }
}
