//! The files outside a program that its build was made from, so that it is redone when one changes.
//!
//! GCC, its linker and rustc can list the files that they read, the system's among them. Where a
//! compiler gives no list, every library file that it could have read counts.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use judge_base::stamp::{FileStamp, changed_since};
use judge_base::{Digest, Fault, Size};
use judge_languages::Language;
use serde::{Deserialize, Serialize};

use super::libraries::Libraries;
use crate::access::Access;
use crate::cache::{Cache, CacheEntry};

/// The language table has compilers write their lists here, in the form of make's rules.
const SOURCES_LIST: &str = ".tmp/sources.d";
const LINKER_LIST: &str = ".tmp/linker.d";
const MAX_LIST: Size = Size::mib(4);
/// A header that is put here can take the place of one that was read.
const LOCAL_HEADERS: &str = "/usr/local/include";

/// This stands for a state that cannot be known, and so matches nothing from another command.
pub static UNKNOWN: LazyLock<Digest> = LazyLock::new(|| {
    Digest::of_bytes(format!("{} {:?}", std::process::id(), SystemTime::now()).as_bytes())
});

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FilesRead {
    /// The absolute paths that the compiler listed, if it gave a list.
    pub listed: Option<Vec<OsString>>,
    /// The state of the files when the build was made. It is the default if there were none.
    pub state: Digest,
}

/// What a language's builds can read outside the program.
#[derive(Clone, Copy)]
pub struct OutsideFiles<'a> {
    pub row: &'a Language,
    pub libraries: &'a Libraries,
    pub access: &'a Access,
}

/// Whether the language's build line asks the compiler for a list.
pub fn asks_for_list(row: &Language) -> bool {
    let mut texts = row.build.iter().chain(row.build_env.iter().flat_map(|env| env.values()));
    texts.any(|text| text.contains(SOURCES_LIST))
}

/// The absolute paths in make's rules, where a backslash escapes a space and `$$` is `$`.
fn paths_in_rules(rules: &[u8]) -> Vec<OsString> {
    let (mut words, mut word) = (Vec::new(), Vec::new());
    let mut bytes = rules.iter().copied().chain([b'\n']).peekable();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => word.push(bytes.next_if(|next| b" #:".contains(next)).unwrap_or(byte)),
            b'$' => word.push(bytes.next_if_eq(&b'$').unwrap_or(byte)),
            b' ' | b'\t' | b'\n' => words.push(std::mem::take(&mut word)),
            _ => word.push(byte),
        }
    }
    words.retain(|word| word.starts_with(b"/") && !word.ends_with(b":"));
    words.into_iter().map(std::os::unix::ffi::OsStringExt::from_vec).collect()
}

/// The files outside `scratch` that the compiler which ran there says that it read.
pub fn listed_in(scratch: &Path) -> Option<Vec<OsString>> {
    let read = |name| {
        let mut rules = Vec::new();
        let file = judge_sandbox::open_untrusted(&scratch.join(name))?;
        file.take(MAX_LIST.0).read_to_end(&mut rules).ok()?;
        Some(paths_in_rules(&rules))
    };
    let mut paths = read(SOURCES_LIST)?;
    paths.extend(read(LINKER_LIST).into_iter().flatten().chain([LOCAL_HEADERS.into()]));
    paths.retain(|path| !Path::new(path).starts_with(scratch));
    paths.sort();
    paths.dedup();
    Some(paths)
}

impl OutsideFiles<'_> {
    /// The present state of the `listed` files and of the libraries.
    pub fn state(self, listed: Option<&[OsString]>) -> Result<Digest, Fault> {
        let Some(library_files) = self.libraries.files(self.access) else {
            return Ok(UNKNOWN.clone());
        };
        if listed.is_none() && library_files.is_empty() {
            return Ok(Digest::default());
        }
        // The list has the sources that were read. Any other source matters only by its name, as a
        // new one could be found in place of a listed one.
        let stamps = library_files.iter().map(|(path, stamp)| {
            let is_name_only = listed.is_some() && self.row.is_source(path);
            (path.as_os_str(), if is_name_only { None } else { Some(*stamp) })
        });
        state_of(stamps.collect(), listed)
    }

    /// Describes a build that began at `started`.
    pub fn record(
        self,
        listed: Option<Vec<OsString>>,
        started: SystemTime,
    ) -> Result<FilesRead, Fault> {
        let state = self.state(listed.as_deref())?;
        Ok(FilesRead::new(listed, state, started))
    }
}

/// The digest of `stamps` and of the present stamps of the `listed` files.
pub fn state_of<'a>(
    mut stamps: Vec<(&'a OsStr, Option<FileStamp>)>,
    listed: Option<&'a [OsString]>,
) -> Result<Digest, Fault> {
    stamps.extend(listed.into_iter().flatten().map(|path| (&**path, FileStamp::of(path.as_ref()))));
    Ok(Digest::of_bytes(&postcard::to_stdvec(&stamps).map_err(io::Error::other)?))
}

pub enum BuildLookup {
    /// The cache has a build whose files have not changed.
    Current(CacheEntry, FilesRead),
    /// A new build belongs under this key.
    Missing(Digest),
}

/// A cache entry is never replaced. If one is outdated, its rebuild is kept under a new key, made
/// of the old key and the present `state` of the files that it read.
pub fn look_up(
    cache: &Cache,
    key: &Digest,
    state: impl Fn(Option<&[OsString]>) -> Result<Digest, Fault>,
) -> Result<BuildLookup, Fault> {
    let mut key = key.clone();
    while let Some(entry) = cache.get(&key) {
        let read = FilesRead::of_entry(&entry);
        let state = state(read.listed.as_deref())?;
        if state == read.state {
            return Ok(BuildLookup::Current(entry, read));
        }
        key = Digest::of("rebuild", &(key, state))?;
    }
    Ok(BuildLookup::Missing(key))
}

impl FilesRead {
    /// If a file has changed since the build `started`, nobody knows which version the compiler saw.
    pub fn new(listed: Option<Vec<OsString>>, state: Digest, started: SystemTime) -> Self {
        let raced = listed.iter().flatten().any(|path| changed_since(path.as_ref(), started));
        Self { listed, state: if raced { UNKNOWN.clone() } else { state } }
    }

    pub fn of_entry(entry: &CacheEntry) -> Self {
        Self::load(&Self::place_in(entry.path())).unwrap_or_default()
    }

    /// Where a cache entry keeps its record.
    pub fn place_in(entry: &Path) -> PathBuf {
        entry.join(".files-read")
    }

    pub fn load(path: &Path) -> Option<Self> {
        postcard::from_bytes(&fs::read(path).ok()?).ok()
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        fs::write(path, postcard::to_stdvec(self).map_err(io::Error::other)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_are_read_as_make_reads_them() {
        let rules = b"a.o: /my\\ lib/a.h \\\n /b$$/c\\#.h local.h\n\n/d.a:\nprogram: /d.a";
        assert_eq!(paths_in_rules(rules), ["/my lib/a.h", "/b$/c#.h", "/d.a"]);
    }
}
