//! The `sol/` folder of a CMS task: the graders, and the jury's solutions with what they must get.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use judge_model::{JurySubmission, Requirement, Task, Verdict};

use super::writer::CmsWriter;
use crate::export::package::{ExportedPackage, PackageEntry};

impl CmsWriter<'_> {
    /// CMS finds a grader by its name, and names a submission's file after the task.
    pub(super) fn add_graders(&self, task: &str, package: &mut ExportedPackage) -> Result<()> {
        let (rules, sources) = (&self.export.problem.rules, self.export.grader_sources());
        self.export.ensure_graders_link()?;
        let has_manager = matches!(rules.task, Task::Interactive(_) | Task::Communication(_));
        let stem = if has_manager { "stub" } else { "grader" };
        let is_main = |name: &str| Path::new(name).file_stem().is_some_and(|own| own == stem);
        for (name, path) in &rules.graders.files {
            let language = self.export.language_of_file(name);
            let name = match language.map(|id| (id, &sources[id][..])) {
                Some((_, all)) if all.iter().any(|name| is_main(name)) => name.clone(),
                // A file can be renamed unless its compiler insists on its name.
                Some((id, [_])) if self.export.languages[id].rules.required_name.is_none() => {
                    format!("{stem}.{}", name.rsplit('.').next().unwrap_or_default())
                }
                Some((id, _)) => bail!("the main file of its {id} grader is not called {stem}"),
                None => name.clone(),
            };
            // CMS's importer takes only these from sol/.
            ensure!(
                (language.is_some() && is_main(&name))
                    || name.ends_with(".h")
                    || name.ends_with("lib.pas"),
                "CMS would not give submissions the grader's file {name}; it takes one source in each language, and headers that end in .h"
            );
            let imports_by_name = language.is_some_and(|id| !self.export.links_graders(id));
            if imports_by_name
                && is_main(&name)
                && memchr::memmem::find(&std::fs::read(path)?, task.as_bytes()).is_none()
            {
                package.warn_of_loss(format!(
                    "CMS will call a submission `{task}`, so sol/{name} must be changed to use that name"
                ));
            }
            package.add(format!("sol/{name}"), PackageEntry::CleanCopy(path.clone()));
        }
        Ok(())
    }

    /// The comments by which task-maker checks a solution. Each is about whole subtasks.
    fn checks(&self, submission: &JurySubmission) -> Vec<String> {
        if submission.expectation.is_accepted() {
            return vec!["@check-accepted: *".into()];
        }
        let check = |requirement: &Requirement| {
            let (name, _) = requirement.scope.as_ref()?;
            let mut named = self.groups.iter().filter(|group| group.original == *name);
            // A subtask that was split is no longer one that a check can name.
            let (Some(group), None) = (named.next(), named.next()) else { return None };
            let must_fail =
                !requirement.required.is_empty() && !requirement.required.contains(&Verdict::Ac);
            let result = if requirement.permitted == [Verdict::Ac] {
                "accepted"
            } else if must_fail {
                "zero"
            } else {
                return None;
            };
            Some(format!("@check-{result}: {}", group.name))
        };
        submission.expectation.requirements.iter().filter_map(check).collect()
    }

    pub(super) fn add_solutions(&self, package: &mut ExportedPackage) {
        let problem = self.export.problem;
        for submission in &self.export.submissions {
            let Some(mut bundle) = self.export.bundle_or_leave_out(&submission.program, package)
            else {
                continue;
            };
            // The checks of a task that came from CMS name subtasks that may have other names now.
            if let Some(text) = bundle.tree.files.get_mut(&bundle.tree.main) {
                while let Some(at) = memchr::memmem::find(text, b"@check-") {
                    text.remove(at);
                }
            }
            if !bundle.add_comments(&self.checks(submission)) {
                package.warn_of_loss(format!(
                    "{} does not say what it must get, as its language's comments are unknown",
                    submission.program.label
                ));
            }
            let Some(text) = bundle.only_file() else {
                package.warn_of_loss(format!(
                    "left out {}: a solution must be one file",
                    submission.program.label
                ));
                continue;
            };
            let stem = match &*bundle.stem {
                _ if problem.jury.solver.as_ref() == Some(&submission.program) => "solution".into(),
                "solution" | "soluzione" | "grader" | "stub" | "template" => {
                    format!("other_{}", bundle.stem)
                }
                _ => bundle.stem.clone(),
            };
            package.add_text(package.free_name(&format!("sol/{stem}"), &bundle.extension()), text);
            if !submission.expectation.is_accepted() {
                package.warn_of_loss("a wrong solution's overall verdict and score cannot be stated; only its claims about subtasks are");
            }
        }
    }
}
