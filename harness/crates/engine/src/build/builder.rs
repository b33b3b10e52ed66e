//! What all the builds of one command share: the toolchains, the libraries and the cache.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use judge_base::{Digest, Fault, lock};
use judge_languages::{Language, Languages};

use super::BuildFailure;
use super::libraries::Libraries;
use super::memo::Memo;
use super::precompiled::PrecompiledHeaders;
use super::setup::{LanguageSetup, SelfTests};
use super::toolchain::{Toolchain, Toolchains};
use crate::access::Access;
use crate::cache::Cache;
use crate::settings::Settings;
use crate::workers::Workers;

/// This stands for the language of a command line, an executable or a folder with its own scripts.
pub const NO_LANGUAGE: &str = "";

pub struct Builder {
    pub(super) languages: Languages,
    pub(super) access: Arc<Access>,
    pub(super) toolchains: Toolchains,
    setups: Memo<String, Result<Arc<LanguageSetup>, BuildFailure>>,
    libraries: Memo<String, Arc<Libraries>>,
    /// The state of the files below each folder that holds installed packages.
    pub(super) installed: Memo<PathBuf, Result<Digest, Fault>>,
    /// Whether a language has a module, by the language's id and the module's name.
    pub(super) modules: Memo<(String, String), Result<bool, BuildFailure>>,
    /// A grader's own compile error, if it has one, by the digest of its files.
    pub(super) grader_errors: Memo<Digest, Result<Option<String>, Fault>>,
    pub(super) headers: Arc<PrecompiledHeaders>,
    pub(super) cargo_self_test: OnceLock<Result<(), Fault>>,
    /// The versions of the toolchains used so far, by language.
    versions: Mutex<BTreeMap<String, String>>,
    pub(super) workers: Arc<Workers>,
    pub(super) cache: Arc<Cache>,
}

impl Builder {
    pub(crate) fn new(
        settings: &Settings,
        access: Access,
        workers: Arc<Workers>,
        cache: Arc<Cache>,
    ) -> Self {
        Self {
            languages: settings.languages.clone(),
            headers: PrecompiledHeaders::new(
                cache.clone(),
                settings.cache_size,
                workers.is_confined(),
            )
            .into(),
            access: Arc::new(access),
            setups: Memo::default(),
            libraries: Memo::default(),
            installed: Memo::default(),
            toolchains: Toolchains::default(),
            modules: Memo::default(),
            grader_errors: Memo::default(),
            cargo_self_test: OnceLock::new(),
            versions: Mutex::default(),
            workers,
            cache,
        }
    }

    /// The versions of the toolchains used so far, by language.
    pub fn versions(&self) -> BTreeMap<String, String> {
        lock(&self.versions).clone()
    }

    pub(super) fn new_setup(
        &self,
        id: &str,
        row: Language,
        toolchain: Toolchain,
    ) -> Arc<LanguageSetup> {
        Arc::new(LanguageSetup {
            id: id.to_owned(),
            row,
            toolchain,
            libraries: self.libraries(id),
            self_tests: SelfTests::default(),
            kit: Mutex::default(),
            headers: self.headers.clone(),
            access: self.access.clone(),
            workers: self.workers.clone(),
            cache: self.cache.clone(),
        })
    }

    /// Finds a language's toolchain, and notes its version for the report.
    pub(super) fn setup(&self, id: &str) -> Result<Arc<LanguageSetup>, BuildFailure> {
        self.setups.get_or_compute(id.to_owned(), || {
            let row = self.languages[id].clone();
            let toolchain = self.toolchains.for_language(&self.cache, id, &row);
            let toolchain = toolchain.map_err(BuildFailure::NotInstalled)?;
            lock(&self.versions).insert(id.to_owned(), toolchain.version());
            Ok(self.new_setup(id, row, toolchain))
        })
    }

    /// A program of no known language, such as a command line, gets the search paths of them all.
    pub(super) fn libraries(&self, id: &str) -> Arc<Libraries> {
        self.libraries.get_or_compute(id.to_owned(), || {
            let row = self.languages.get(id).cloned().unwrap_or_else(|| {
                let all = self.languages.values().flat_map(|row| row.search_paths.iter().flatten());
                Language { search_paths: Some(all.cloned().collect()), ..Language::default() }
            });
            Arc::new(Libraries::of(&row, &self.access))
        })
    }
}
