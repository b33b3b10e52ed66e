//! A program's own data files, which it expects to find in its working folder.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use judge_base::Size;
use judge_base::skip;
use judge_languages::Language;

use super::sources::Sources;

/// So many bytes are copied for each run, so that the program may change them. The rest are linked.
const COPIED: Size = Size::mib(1);
/// What a file is taken to cost on the disk, besides its contents.
const FILE_OVERHEAD: u64 = 8192;

#[derive(Clone, Debug, Default)]
pub struct DataFiles {
    /// The cached folder that holds them.
    folder: PathBuf,
    /// Each file's path below that folder, and its size.
    files: Vec<(PathBuf, u64)>,
}

/// Whether a file is named as the input or output of someone's trial run. Many programs read
/// `input.txt` in place of standard input if it is there, so it must not come along.
pub fn is_trial_case(path: &Path) -> bool {
    let is_one_of = |part: Option<&std::ffi::OsStr>, names: &[&str]| {
        part.is_some_and(|part| names.iter().any(|name| part.eq_ignore_ascii_case(name)))
    };
    is_one_of(path.file_stem(), &["in", "input", "out", "output"])
        || is_one_of(path.extension(), &["in", "inp", "out", "ans"])
}

impl DataFiles {
    pub fn new<'a>(folder: PathBuf, files: impl Iterator<Item = (&'a Path, usize)>) -> Self {
        let wanted = files.filter(|(name, _)| {
            !is_trial_case(name)
                && !name
                    .ancestors()
                    .skip(1)
                    .any(|folder| skip::generated_given(folder, |_| false).is_some())
        });
        Self { folder, files: wanted.map(|(name, size)| (name.to_owned(), size as u64)).collect() }
    }

    /// The data files of `sources`, whose build is in `entry`.
    pub fn of_sources(sources: &Sources, row: &Language, entry: &Path) -> Self {
        let Some(root) = &sources.data_root else { return Self::default() };
        let is_script = row.run.as_ref().is_some_and(|line| line.contains("{main}"));
        let main_text = sources.files.text(&sources.main);
        // A script may load another by a path from its working folder, as in `. ./lib.sh`.
        let is_loaded = |path: &Path| {
            is_script
                && main_text.contains(&*path.file_name().unwrap_or_default().to_string_lossy())
        };
        let data = sources.files.contents.iter().filter(|(path, _)| {
            **path != sources.main && (!row.is_source(path) || is_loaded(path))
        });
        let named =
            data.filter_map(|(path, bytes)| Some((path.strip_prefix(root).ok()?, bytes.len())));
        Self::new(entry.join(root), named)
    }

    /// Puts the files in a working folder, except `reserved` and those whose names are taken.
    /// Gives the room that they take on the disk.
    pub fn place(&self, scratch: &Path, reserved: Option<&str>) -> io::Result<u64> {
        let mut used = 0;
        for (name, size) in &self.files {
            let (from, to) = (self.folder.join(name), scratch.join(name));
            let is_blocked = || to.ancestors().skip(1).any(Path::is_file);
            if reserved.is_some_and(|reserved| name == reserved) || to.exists() || is_blocked() {
                continue;
            }
            fs::create_dir_all(to.parent().unwrap_or(scratch))?;
            used += FILE_OVERHEAD;
            if used + size <= COPIED.0 {
                used += fs::copy(from, to)?;
            } else {
                std::os::unix::fs::symlink(from, to)?;
            }
        }
        Ok(used)
    }
}
