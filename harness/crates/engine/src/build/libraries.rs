//! The user's own libraries: what search-path variables, compiler flags and `--allow-read` name.
//!
//! A library is opened to the compiler and the program, as it is in the user's shell. But a
//! search path often names a whole project, with its answers. Such a folder stays closed, and the
//! source files that a program includes from it are copied, like those beside the program.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use judge_base::skip::{self, Generated, is_clutter};
use judge_base::stamp::{FileStamp, is_from_distribution};
use judge_languages::Language;
use serde::Serialize;
use walkdir::{DirEntry, WalkDir};

use super::flags::{UserFlags, paths_in, without_wildcard};
use crate::access::Access;

/// Any toolchain or program may need this variable in order to start.
pub const LOADER_PATH: &str = "LD_LIBRARY_PATH";
/// Past this many files and folders, looking for changes would cost more than building again.
const MAX_ENTRIES: usize = 200_000;

type LibraryFiles = Vec<(PathBuf, FileStamp)>;

/// The libraries of one language. A build depends on its serialized form, and on [`Self::files`].
#[derive(Default, Serialize)]
pub struct Libraries {
    /// The user's flags.
    pub flags: Vec<String>,
    /// The search-path variables, with absolute paths and without the folders that stay closed, and
    /// the user's settings for numeric libraries.
    pub variables: Vec<(String, String)>,
    /// The real paths that are opened.
    #[serde(skip)]
    pub open: Vec<PathBuf>,
    /// The real paths of the named folders that stay closed, as they hold cases or private files.
    #[serde(skip)]
    pub closed: Vec<PathBuf>,
    #[serde(skip)]
    files: OnceLock<Option<LibraryFiles>>,
}

fn is_kernel_path(path: &Path) -> bool {
    ["/dev", "/proc", "/sys"].iter().any(|top| path.starts_with(top))
}

/// `cargo run` adds its own folders to the loader's path, and they change with every build.
fn is_added_by_cargo(folder: &Path) -> bool {
    let judge = std::env::current_exe().unwrap_or_default();
    let is_rust_library =
        folder.join("rustlib").is_dir() || folder.iter().any(|part| part == "rustlib");
    std::env::var_os("CARGO").is_some()
        && (is_rust_library || judge.parent().is_some_and(|target| folder.starts_with(target)))
}

impl Libraries {
    pub fn of(row: &Language, access: &Access) -> Self {
        let UserFlags { words, mut class_path } = UserFlags::of(row);
        let mut libraries = Self::default();
        for name in row.search_paths.iter().flatten().map(String::as_str).chain([LOADER_PATH]) {
            let in_table = row.env.as_ref().and_then(|env| env.get(name)).map(Into::into);
            let value = in_table.or_else(|| std::env::var_os(name)).unwrap_or_default();
            let listed =
                std::env::split_paths(&value).filter_map(|at| std::path::absolute(at).ok());
            let usable: Vec<_> = (class_path.drain(..).chain(listed))
                .filter(|path| name != LOADER_PATH || !is_added_by_cargo(path))
                .filter(|path| libraries.try_to_open(without_wildcard(path), access))
                .filter_map(|path| path.into_os_string().into_string().ok())
                .collect();
            if !usable.is_empty() {
                libraries.variables.push((name.to_owned(), usable.join(":")));
            }
        }
        for &name in row.rules.inherited_variables {
            if let Ok(value) = std::env::var(name) {
                libraries.variables.push((name.to_owned(), value));
            }
        }
        let lines = [&row.build, &row.fallback_build, &row.debug_build, &row.run];
        let arguments =
            lines.into_iter().flatten().flat_map(|line| shlex::Shlex::new(line).skip(1));
        for word in arguments.chain(words.iter().cloned()) {
            for path in paths_in(&word) {
                libraries.try_to_open(path, access);
            }
        }
        Self { flags: words, ..libraries }
    }

    fn try_to_open(&mut self, path: &Path, access: &Access) -> bool {
        if is_kernel_path(path) {
            return false;
        }
        let Ok(real) = path.canonicalize() else { return false };
        let may_open = access.may_open(&real);
        let list = if may_open { &mut self.open } else { &mut self.closed };
        if !list.contains(&real) {
            list.push(real);
        }
        may_open
    }

    /// These libraries, with more folders whose files count.
    pub fn and_folders<'a>(
        self: Arc<Self>,
        folders: impl Iterator<Item = &'a PathBuf>,
    ) -> Arc<Self> {
        let open: Vec<_> = self.open.iter().cloned().chain(folders.cloned()).collect();
        if open.len() == self.open.len() {
            return self;
        }
        Arc::new(Self { open, variables: self.variables.clone(), ..Self::default() })
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// Every file that is open through a library or `--allow-read`, as it was when first asked
    /// for. Gives nothing if there are too many to list.
    pub fn files(&self, access: &Access) -> Option<&LibraryFiles> {
        self.files.get_or_init(|| self.list_files(access)).as_ref()
    }

    fn list_files(&self, access: &Access) -> Option<LibraryFiles> {
        let is_wanted = |entry: &DirEntry| {
            let (path, name) = (entry.path(), entry.file_name());
            let is_noise = is_clutter(name)
                || (entry.file_type().is_dir()
                    && skip::generated(path) == Some(Generated::Records))
                || access.is_cache_or_submission(path);
            let is_system = is_kernel_path(path) || is_from_distribution(path) && path.is_dir();
            !is_system && (entry.depth() == 0 || !is_noise)
        };
        let mut entries = self.open.iter().chain(access.allowed()).flat_map(|root| {
            WalkDir::new(root)
                .follow_links(true)
                .sort_by_file_name()
                .into_iter()
                .filter_entry(is_wanted)
        });
        let mut files = Vec::new();
        for entry in entries.by_ref().take(MAX_ENTRIES).flatten() {
            let Ok(data) = entry.metadata() else { continue };
            // An empty file with no extension is a lock or a marker, and holds nothing to read.
            if data.is_file() && (data.len() > 0 || entry.path().extension().is_some()) {
                files.push((entry.path().to_owned(), FileStamp::new(entry.path(), &data)));
            }
        }
        let has_more = entries.next().is_some();
        if has_more { None } else { Some(files) }
    }
}
