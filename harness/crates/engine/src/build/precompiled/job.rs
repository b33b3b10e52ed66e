//! One precompiled header, and the job that makes it.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use judge_base::{Digest, Fault};
use judge_sandbox::{Launcher, ResourceLimits};
use serde::{Deserialize, Serialize};

use crate::build::Runnable;
use crate::build::compiler::{keep_file, run_compiler};
use crate::build::files_read::{self, BuildLookup, FilesRead};
use crate::cache::{Cache, CacheEntry};

pub const HEADER: &str = "standard.h";
/// GCC looks for this file when it is asked to include [`HEADER`].
pub const COMPILED: &str = "standard.h.gch";

/// All that is needed to make one header, in this process or another.
#[derive(Serialize, Deserialize)]
pub struct HeaderJob {
    pub key: Digest,
    pub header: String,
    pub argv: Vec<OsString>,
    pub env: Vec<OsString>,
    pub read: Arc<Vec<OsString>>,
    pub resources: ResourceLimits,
}

pub struct PrecompiledHeader {
    entry: CacheEntry,
    /// The system's headers that it was made from.
    pub files: Vec<OsString>,
}

impl HeaderJob {
    pub fn look_up(&self, cache: &Cache) -> Result<BuildLookup, Fault> {
        files_read::look_up(cache, &self.key, |listed| files_read::state_of(Vec::new(), listed))
    }

    pub fn find_or_make(
        &self,
        cache: &Cache,
        launcher: &mut Launcher,
    ) -> Result<PrecompiledHeader, Fault> {
        let key = match self.look_up(cache)? {
            BuildLookup::Current(entry, read) => return Ok(PrecompiledHeader::new(entry, read)),
            BuildLookup::Missing(key) => key,
        };
        let (started, text) = (SystemTime::now(), format!("#include <{}>\n", self.header));
        fs::write(launcher.reset()?.join(HEADER), &text)?;
        let (argv, env, read) = (self.argv.clone(), self.env.clone(), self.read.clone());
        let compiler = Runnable { argv, env, read, ..Runnable::default() };
        let (finished, _) = run_compiler(launcher, &compiler, "".as_ref(), self.resources, &[])?;
        let listed = match files_read::listed_in(launcher.scratch()) {
            Some(listed) if finished.outcome.succeeded() => listed,
            _ => return Err(io::Error::other("the header does not compile").into()),
        };
        let state = files_read::state_of(Vec::new(), Some(&listed))?;
        let read = FilesRead::new(Some(listed), state, started);
        let entry = cache.put::<Fault>(&key, |to| {
            fs::write(to.join(HEADER), &text)?;
            keep_file(&launcher.scratch().join(COMPILED), &to.join(COMPILED))?;
            Ok(read.save(&FilesRead::place_in(to))?)
        })?;
        Ok(PrecompiledHeader::new(entry, read))
    }
}

impl PrecompiledHeader {
    pub fn new(entry: CacheEntry, read: FilesRead) -> Self {
        Self { entry, files: read.listed.unwrap_or_default() }
    }

    pub fn folder(&self) -> &Path {
        self.entry.path()
    }

    /// The arguments that make the compiler read it first. The source's own `#include` then finds
    /// that all has been declared.
    pub fn arguments(&self) -> [OsString; 2] {
        ["-include".into(), self.folder().join(HEADER).into()]
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(Path::new)
    }

    /// Whether one of the library `folders` has its own version of a header that is in this one.
    pub fn is_hidden_by(&self, folders: &[PathBuf]) -> bool {
        let names = self.paths().filter(|path| path.is_file()).flat_map(|path| {
            path.ancestors().skip(1).take(2).filter_map(move |top| path.strip_prefix(top).ok())
        });
        let mut paths = names.flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
        paths.any(|path| path.is_file())
    }
}
