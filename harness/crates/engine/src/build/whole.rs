//! Gives a hand-in, or a folder that is submitted, all of its files. Nothing in its text chooses them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use judge_base::own_files::{self, OwnFiles};
use judge_base::{Digest, Fault, clean, read};
use judge_languages::{Language, Languages, extension_of, is_any_header, is_in_any_language};
use serde::Serialize;
use walkdir::WalkDir;

use super::failure::BuildFailure;
use super::staged::StagedFiles;
use crate::access::Access;

/// A build keeps its own records under these names.
const RESERVED: [&str; 2] = [".tmp", ".files-read"];

/// What a program that runs whole has, besides its staged files.
#[derive(Clone, Default, Serialize)]
pub struct WholeFolder {
    /// A program may expect to write into a folder that was handed in empty.
    pub folders: Vec<OsString>,
    pub packages: Vec<Packages>,
    pub is_one_file: bool,
    /// The name of the deepest folder that holds all the files, which their copy may not keep.
    #[serde(skip)]
    pub top_name: String,
    /// The size of the files that the program is not seen to use, which no limit on code counts.
    #[serde(skip)]
    pub other_bytes: u64,
}

/// A folder such as `node_modules`. It is large and only read, so a run gets a link to it.
#[derive(Clone, Serialize)]
pub struct Packages {
    pub place: OsString,
    #[serde(skip)]
    pub real: PathBuf,
    /// The digest of its files' names and sizes.
    listing: Digest,
}

impl Packages {
    fn new(real: PathBuf) -> Result<Self, Fault> {
        let mut files = Vec::new();
        for entry in WalkDir::new(&real).sort_by_file_name().into_iter().flatten() {
            if entry.file_type().is_file() {
                let size = entry.metadata().map_or(0, |data| data.len());
                files.push((entry.file_name().to_owned(), size));
            }
        }
        Ok(Self { place: real.clone().into(), real, listing: Digest::of("packages", &files)? })
    }
}

pub fn is_source_or_header(languages: &Languages, path: &Path) -> bool {
    is_in_any_language(languages, path) || is_any_header(languages, path)
}

/// Lists the real path `root`, without any case or any other submission that lies there.
pub fn list(root: &Path, languages: &Languages, access: &Access) -> Result<OwnFiles, BuildFailure> {
    let holds_cases = access.holds_cases(root);
    let is_closed = |real: &Path| {
        let may_be_answer = || real.is_file() && !is_source_or_header(languages, real);
        access.is_other_submission(real, root)
            || access.holds_cases(real)
            || access.is_cache(real)
            || ((holds_cases || access.is_among_cases(real)) && may_be_answer())
    };
    match own_files::list(root, is_closed) {
        Ok(Some(own)) => Ok(own),
        Ok(None) => Err(BuildFailure::Unsupported(own_files::past_limit())),
        Err(error) => Err(BuildFailure::unreadable(root.display(), error)),
    }
}

/// Whether a file was compiled from a source beside it, and could be taken in that source's place.
fn is_stale_product(path: &Path, own: &OwnFiles, row: &Language) -> bool {
    let has_source = |extension| own.files.binary_search(&path.with_extension(extension)).is_ok();
    row.rules.product_extension == Some(extension_of(path))
        && row.extensions.iter().flatten().any(has_source)
}

impl WholeFolder {
    /// Stages, under their real paths, those of the `own` files that are not staged yet.
    pub fn stage(
        own: OwnFiles,
        files: &mut StagedFiles,
        row: &Language,
        languages: &Languages,
    ) -> Result<Self, BuildFailure> {
        let mut whole = Self { is_one_file: own.files.len() == 1, ..Self::default() };
        let holds_all = |top: &&Path| own.files.iter().all(|path| path.starts_with(top));
        let top = own.files.first().and_then(|path| path.ancestors().skip(1).find(holds_all));
        whole.top_name = top.and_then(Path::file_name).unwrap_or_default().to_string_lossy().into();
        for path in &own.files {
            let below = top.and_then(|top| path.strip_prefix(top).ok()).unwrap_or(path);
            let is_reserved = below.iter().any(|part| RESERVED.iter().any(|name| part == *name));
            if files.contents.contains_key(path) || is_reserved || is_stale_product(path, &own, row)
            {
                continue;
            }
            let mut bytes = read::start(path, own_files::MAX_SIZE.0)
                .map_err(|error| BuildFailure::unreadable(path.display(), error))?;
            if is_source_or_header(languages, path) {
                bytes = clean::bytes(&bytes);
            }
            whole.other_bytes += bytes.len() as u64;
            files.contents.insert(path.clone(), bytes);
        }
        whole.folders = own.folders.into_iter().map(Into::into).collect();
        whole.packages = own.packages.into_iter().map(Packages::new).collect::<Result<_, _>>()?;
        Ok(whole)
    }

    pub fn places(&mut self) -> impl Iterator<Item = &mut OsString> {
        self.folders.iter_mut().chain(self.packages.iter_mut().map(|packages| &mut packages.place))
    }
}
