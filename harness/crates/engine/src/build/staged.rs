//! A program's files, read into memory. The compiler sees copies of these and nothing else.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use judge_base::skip::{self, Generated, is_clutter};
use judge_base::walk;
use judge_base::{Digest, Size, clean, encoding, read};
use judge_languages::{Files, Languages, is_any_header, is_in_any_language};
use judge_model::Constants;
use serde::{Serialize, Serializer};
use walkdir::WalkDir;

use super::BuildFailure;
use super::host_tools::is_executable;
use crate::access::Access;

const MAX_BYTES: Size = Size::mib(64);
const MAX_FILES: usize = 10_000;

/// File contents, by the path that they are staged at.
#[derive(Clone, Default)]
pub struct StagedFiles {
    pub contents: Files,
    /// The real paths that the files were read from.
    pub origins: Vec<PathBuf>,
    /// The staged files that may be run, besides those with a `#!` line.
    pub executables: Vec<PathBuf>,
    bytes: u64,
}

impl StagedFiles {
    /// Reads the file `real`. If `is_text`, its CRLF, BOM or UTF-16 is turned into plain text.
    pub fn add(&mut self, staged: PathBuf, real: &Path, is_text: bool) -> Result<(), BuildFailure> {
        let bytes = read::start(real, MAX_BYTES.0 + 1)
            .map_err(|error| BuildFailure::unreadable(real.display(), error))?;
        self.bytes += bytes.len() as u64;
        if self.bytes > MAX_BYTES.0 || self.contents.len() >= MAX_FILES {
            return Err(BuildFailure::rejected(format!(
                "a program may have at most {MAX_FILES} files and {MAX_BYTES}"
            )));
        }
        self.origins.push(real.to_owned());
        if is_executable(real) {
            self.executables.push(staged.clone());
        }
        self.contents.insert(staged, if is_text { clean::bytes(&bytes) } else { bytes });
        Ok(())
    }

    /// Adds the files below the real path `folder`, staged below `prefix`.
    pub fn add_folder(
        &mut self,
        prefix: &Path,
        folder: &Path,
        languages: &Languages,
        access: &Access,
    ) -> Result<(), BuildFailure> {
        // Where cases lie among the sources, only what is surely source is taken.
        let only_source = access.holds_cases(folder);
        let wanted = |entry: &walkdir::DirEntry| {
            let built = entry.file_type().is_dir()
                && skip::generated(entry.path()).is_some_and(|kind| kind != Generated::Packages);
            entry.depth() == 0
                || !(built
                    || is_clutter(entry.file_name())
                    || access.is_other_submission(entry.path(), folder))
        };
        for entry in
            WalkDir::new(folder).max_depth(walk::MAX_DEPTH).into_iter().filter_entry(wanted)
        {
            let entry = entry.map_err(|error| BuildFailure::unreadable(folder.display(), error))?;
            let Ok(real) = entry.path().canonicalize() else { continue };
            let is_header = is_any_header(languages, &real);
            let is_source = is_header || is_in_any_language(languages, &real);
            let is_manifest = real.ends_with("Cargo.toml") || real.ends_with("Cargo.lock");
            // A link may lead out to a shared header, but not to an answer or someone else's program.
            let in_bounds = real.starts_with(folder)
                || (is_header && !access.is_other_submission(&real, folder));
            if real.is_file() && in_bounds && (is_source || is_manifest || !only_source) {
                self.add(
                    prefix.join(entry.path().strip_prefix(folder).unwrap_or(entry.path())),
                    &real,
                    is_source,
                )?;
            }
        }
        Ok(())
    }

    /// Keeps only the files whose paths below `prefix` are portable.
    pub fn limit_names(&mut self, prefix: &Path) {
        self.contents.retain(|path, _| path.strip_prefix(prefix).is_ok_and(skip::is_portable));
    }

    pub fn fill(&mut self, constants: &Constants) {
        if constants.0.is_empty() {
            return;
        }
        for bytes in self.contents.values_mut() {
            if let Ok(text) = str::from_utf8(bytes) {
                *bytes = constants.fill(text).into_bytes();
            }
        }
    }

    pub fn text(&self, staged: &Path) -> std::borrow::Cow<'_, str> {
        encoding::decode(self.contents.get(staged).map_or(&[], Vec::as_slice))
    }

    /// Each file's name and digest. A file that lies below `base` is named from there.
    pub fn digests_below(&self, base: &Path) -> Vec<(&std::ffi::OsStr, Digest)> {
        let named = self
            .contents
            .iter()
            .map(|(path, bytes)| (path.strip_prefix(base).unwrap_or(path), bytes));
        named.map(|(name, bytes)| (name.as_os_str(), Digest::of_bytes(bytes))).collect()
    }

    pub fn write_to(&self, folder: &Path) -> io::Result<()> {
        for (path, bytes) in &self.contents {
            let runs = bytes.starts_with(b"#!") || self.executables.contains(path);
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(&path, bytes)?;
            if runs {
                fs::set_permissions(&path, fs::Permissions::from_mode(0o755))?;
            }
        }
        Ok(())
    }
}

impl Serialize for StagedFiles {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let digests = self.digests_below("".as_ref());
        if self.executables.is_empty() {
            return digests.serialize(serializer);
        }
        let executables: Vec<_> = self.executables.iter().map(|path| path.as_os_str()).collect();
        (digests, executables).serialize(serializer)
    }
}
