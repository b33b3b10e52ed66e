//! Finds the name under which a grader imports the submission. It is the module that nothing else
//! provides, and the language itself is asked which modules it has.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::{Digest, Fault, text};
use judge_languages::extension_of;

use super::files::{Grader, Import};
use crate::build::runnable::SelfTest;
use crate::build::setup::LanguageSetup;
use crate::build::sources::Sources;
use crate::build::staged::StagedFiles;
use crate::build::{BuildFailure, BuildProfile, Builder};

/// A cache entry has a file of this name if the language lacks the module.
const MISSING: &str = "missing";

/// The first of the `names` that one of the `imports` goes by.
fn first_named<'a>(imports: &[&'a Import], names: &[&str]) -> Option<&'a Import> {
    let is_called = |import: &Import, name: &str| {
        Path::new(&import.name).file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(name))
    };
    names.iter().find_map(|name| imports.iter().copied().find(|import| is_called(import, name)))
}

/// The only one of the `imports`, if there are any. It is an error if there are several.
fn only<'a>(imports: &[&'a Import], grader: &Grader) -> Result<Option<&'a Import>, Fault> {
    if let [] | [_] = imports {
        return Ok(imports.first().copied());
    }
    let names: Vec<_> = imports.iter().map(|import| &import.name).collect();
    Err(Fault::Problem(format!(
        "any of {} could be what the grader {} calls the submission; call that one `solution`, \
         and see that the others are installed or lie beside the grader",
        text::some_of(&names, 100),
        text::inline(grader.name())
    )))
}

impl LanguageSetup {
    /// Whether a program that does nothing but name a module or a built-in builds and runs.
    fn runs_probe(self: &Arc<Self>, program: String) -> Result<bool, BuildFailure> {
        let extension = self.row.extensions.iter().flatten().next().unwrap_or(&self.id);
        let name = PathBuf::from("judge_probe").with_extension(extension);
        let mut files = StagedFiles::default();
        files.contents.insert(name.clone(), program.into_bytes());
        let sources = Sources::new(&self.id, files, vec![name.clone()], name);
        let depends_on = (&sources, &self.row, &self.toolchain, &self.libraries);
        let key = Digest::of("module", &(depends_on, self.outside_files().state(None)?))?;
        let entry = self.cache.get_or_make(&key, |folder| {
            let is_missing = match self.compile(&sources, BuildProfile::Release) {
                // A module that is slow to start is there all the same.
                Ok(runnable) => {
                    self.run_briefly(&runnable)?.0.outcome.exit_code().is_some_and(|code| code != 0)
                }
                Err(BuildFailure::Rejected(_)) => true,
                Err(failure) => return Err(failure),
            };
            if is_missing {
                self.clone().check_runs(BuildProfile::Release)?;
                fs::write(folder.join(MISSING), "")?;
            }
            Ok(())
        })?;
        Ok(!entry.path().join(MISSING).exists())
    }
}

impl Builder {
    fn has_module(&self, language: &str, name: &str) -> Result<bool, BuildFailure> {
        // Without this rule, a language imports by name only the program's own files.
        let Some(import_only) = self.languages[language].rules.import_only else {
            return Ok(false);
        };
        let ask = || self.setup(language)?.runs_probe(import_only(name));
        self.modules.get_or_compute((language.into(), name.into()), ask)
    }

    /// Whether a script of nothing but this name runs.
    pub(super) fn is_built_in(&self, language: &str, name: &str) -> Result<bool, BuildFailure> {
        let ask = || self.setup(language)?.runs_probe(format!("{name}\n"));
        self.modules.get_or_compute((language.into(), format!("builtins.{name}")), ask)
    }

    /// The file name that `submitted` must take for the grader to import or include it, if any.
    pub(super) fn submission_file_name(
        &self,
        grader: &Grader,
        sources: &Sources,
        submitted: &Path,
    ) -> Result<Option<String>, BuildFailure> {
        let row = grader.row;
        // A helper may be what imports the submission.
        let mut with_helpers = grader.clone();
        let usual_files: Vec<_> = grader.usual_names().map(|name| grader.file_name(name)).collect();
        let direct = grader.imports();
        with_helpers.add_imported_helpers(&usual_files)?;
        let mut imports = with_helpers.imports();
        imports.extend(direct.into_iter().filter(|import| {
            import.neighbour.is_some() && !usual_files.contains(&grader.file_name(&import.name))
        }));

        // Where the compiler is given every source, only a source that is included by its file name counts.
        let is_linked =
            ![&row.build, &row.run].into_iter().flatten().any(|line| line.contains("{main}"));
        imports.retain(|Import { name, .. }| {
            row.has_extension(extension_of(name.as_ref())) || !(is_linked || name.contains('.'))
        });
        let (mut missing, mut beside, mut installed) = (Vec::new(), Vec::new(), Vec::new());
        for import in &imports {
            if import.neighbour.is_some() {
                beside.push(import);
            } else if self.has_module(&sources.language, &import.name)? {
                installed.push(import);
            } else {
                missing.push(import);
            }
        }

        let own_name = submitted.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
        let names: Vec<_> = [own_name].into_iter().chain(grader.usual_names()).collect();
        let mut chosen = first_named(&missing, &names);
        if chosen.is_none() && missing.len() > 1 {
            // The grader may import several of the submission's files.
            missing.retain(|import| {
                let file = submitted.with_file_name(grader.file_name(&import.name));
                !sources.files.contents.contains_key(&file)
            });
            if missing.is_empty() {
                return Ok(None);
            }
        }
        let (optional, required): (Vec<_>, Vec<_>) = missing.iter().partition(|one| one.is_nested);
        if chosen.is_none() {
            chosen = only(&required, grader)?;
        }
        // With nothing missing, what lies beside the grader stands in for the submission.
        let is_solution = |import: &&Import| {
            import.neighbour.as_ref().is_some_and(|path| grader.is_solution(path))
        };
        chosen = chosen.or(beside.iter().copied().find(is_solution));
        if chosen.is_none() {
            chosen = only(&optional, grader)?;
        }
        chosen = chosen.or(first_named(&installed, &names[1..]));
        if chosen.is_none() && !is_linked {
            chosen = match first_named(&beside, &names) {
                None => only(&beside, grader)?,
                named => named,
            };
        }
        chosen = chosen.or(first_named(&installed, &names[..1]));
        let usual =
            if is_linked { None } else { grader.problem.rules.graders.submission_name.as_ref() };
        Ok(chosen.map(|import| &import.name).or(usual).map(|name| grader.file_name(name)))
    }
}
