//! Keeps a language's drivers in one folder of the cache, where all its programs find them compiled.
//!
//! To compile them in each run would cost several times what a small case does.

use std::path::PathBuf;
use std::sync::Arc;

use judge_base::{Digest, Fault, lock};
use judge_languages::{Kit, TestRunner};

use super::setup::LanguageSetup;
use super::sources::Sources;
use super::staged::StagedFiles;
use super::template::expand;
use super::{BuildFailure, BuildProfile, Builder, Runnable, drivers};
use crate::cache::CacheEntry;

impl LanguageSetup {
    fn kit_sources(&self) -> Sources {
        Sources::new(&self.id, StagedFiles::default(), Vec::new(), PathBuf::new())
    }

    fn kit_folder(&self, kit: &Kit) -> Result<CacheEntry, Fault> {
        // The cache reads an entry whole to check it, which takes as long as a small case.
        if let Some(known) = &*lock(&self.kit)
            && !known.stamp().has_changed()
        {
            return Ok(known.clone());
        }
        let texts = kit.files.iter().map(|(_, text)| Digest::of_bytes(text.as_bytes()));
        let key = Digest::of("kit", &(Vec::from_iter(texts), &self.row, &self.toolchain))?;
        let folder = self.cache.get_or_make(&key, |to| {
            let mut sources = self.kit_sources();
            for &(name, text) in kit.files {
                sources.files.contents.insert(name.into(), text.into());
            }
            let mut line = self.run_line()[..1].to_vec();
            line.extend(kit.compile.iter().map(|&word| word.to_owned()));
            // They also work as they are, only more slowly.
            if self.attempt(&sources, &line, None, Some(to))?.is_err() {
                sources.files.write_to(to)?;
            }
            Ok::<_, Fault>(())
        })?;
        Ok(lock(&self.kit).insert(folder).clone())
    }

    /// If a command line starts the kit, gives it the kit's real path, and gives the kit's folder.
    pub fn find_kit(&self, line: &mut [String]) -> Result<Option<CacheEntry>, Fault> {
        let word = line.iter_mut().find(|word| *word == drivers::KIT);
        let (Some(word), Some(kit)) = (word, self.row.rules.kit) else { return Ok(None) };
        let folder = self.kit_folder(kit)?;
        *word = folder.path().join(kit.start).to_string_lossy().into_owned();
        Ok(Some(folder))
    }

    /// What a waiting interpreter imports for any program that starts through this `kit`, or through none.
    pub fn preload(&self, kit: Option<&CacheEntry>) -> Vec<String> {
        let mut modules = self.row.preload.clone().unwrap_or_default();
        if let (Some(folder), Some(kit)) = (kit, self.row.rules.kit) {
            let place = |name| folder.path().join(name).to_string_lossy().into_owned();
            modules.extend(kit.modules.iter().map(place));
        }
        modules
    }
}

impl Builder {
    /// The program that holds a language's tests with no submission in its own process. Where tests
    /// are built with the submission, it can only list them.
    pub(crate) fn tester(&self, language: &str) -> Result<Arc<Runnable>, Fault> {
        let cannot_run = |failure: BuildFailure| {
            Fault::Machine(format!("the tests cannot run: {}", failure.message()))
        };
        let setup = self.setup(language).map_err(cannot_run)?;
        let mut sources = setup.kit_sources();
        if let Some(TestRunner::Joined(runner)) = setup.row.rules.test_runner {
            drivers::stage(&mut sources, runner.lister);
            sources.driver.splice(..0, runner.lister_flags.iter().map(|&flag| flag.to_owned()));
            return Ok(setup.compile(&sources, BuildProfile::Release).map_err(cannot_run)?.into());
        }
        sources.driver = vec![drivers::KIT.into(), "tester".into()];
        let mut line = drivers::run_line(&setup.run_line(), &sources);
        let Some(kit) = setup.find_kit(&mut line)? else {
            return Err(Fault::Problem(format!("the judge cannot run tests in {language}")));
        };
        let argv = expand(&line, &sources, &setup.toolchain, kit.path());
        let toolchain = setup.toolchain.for_command(&line[0]);
        let runnable = setup.runnable(argv, &toolchain, &[kit.path().into()], []);
        Ok(Arc::new(Runnable {
            fingerprint: Digest::of("tester", &(&setup.row, &setup.toolchain, &setup.libraries))?,
            preload: setup.preload(Some(&kit)),
            entry: Some(kit),
            ..runnable
        }))
    }
}
