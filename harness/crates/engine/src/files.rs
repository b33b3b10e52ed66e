//! Gives case files to programs and reports as clean text, and leaves the stored files untouched.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use judge_base::{clean, read, text};
use judge_model::CaseFolder;

pub fn open(path: &Path) -> Result<File> {
    File::open(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Replaces one of the judge's own files. Emptying the old one would make some file systems wait for the disk.
pub fn fresh_file(path: &Path) -> io::Result<File> {
    let _ = fs::remove_file(path);
    File::options().read(true).write(true).create_new(true).open(path)
}

pub fn write_fresh(path: &Path, bytes: &[u8]) -> io::Result<()> {
    io::Write::write_all(&mut fresh_file(path)?, bytes)
}

pub fn make_parent(path: &Path) -> io::Result<()> {
    match path.parent() {
        Some(folder) => fs::create_dir_all(folder),
        None => Ok(()),
    }
}

/// Copies a case's files into a working folder, and gives the room that they take on the disk.
pub fn place_files(files: &CaseFolder, working_folder: &Path) -> io::Result<u64> {
    for name in &files.empty_folders {
        fs::create_dir_all(working_folder.join(name))?;
    }
    let mut size = 8192 * files.names().count() as u64;
    for file in &files.files {
        let place = working_folder.join(&file.name);
        make_parent(&place)?;
        let _ = fs::remove_file(&place);
        size += fs::copy(&file.path, &place)?;
        // The program may change its copy, even of a file that is read-only.
        let mode = if file.is_executable { 0o755 } else { 0o644 };
        fs::set_permissions(&place, fs::Permissions::from_mode(mode))?;
    }
    Ok(size)
}

/// Where a program has run. It may have put a link to the answers in the place of any folder.
pub struct WorkingFolder {
    pub path: PathBuf,
    /// The folder of all that the program could write to.
    pub scratch: PathBuf,
}

impl WorkingFolder {
    fn real_folder(&self, path: &Path) -> Option<PathBuf> {
        let real = path.canonicalize().ok()?;
        (real.starts_with(self.scratch.canonicalize().ok()?) && real.is_dir()).then_some(real)
    }

    pub fn has_folder(&self, name: &str) -> bool {
        self.real_folder(&self.path.join(name)).is_some()
    }

    fn in_real_folder(&self, name: &str) -> Option<PathBuf> {
        let path = self.path.join(name);
        Some(self.real_folder(path.parent()?)?.join(path.file_name()?))
    }

    /// Opens a plain file that the program left.
    pub fn open(&self, name: &str) -> Option<File> {
        judge_sandbox::open_untrusted(&self.in_real_folder(name)?)
    }

    pub fn remove(&self, name: &str) {
        if let Some(path) = self.in_real_folder(name) {
            let _ = fs::remove_file(path);
        }
    }
}

/// If `cleaned`, the copy has no CRLF, BOM or UTF-16.
pub fn copy_input(path: &Path, to: &mut File, cleaned: bool) -> Result<()> {
    let mut from = open(path)?;
    let copied =
        if cleaned { clean::copy(from, to, true) } else { io::copy(&mut from, to).map(drop) };
    copied.with_context(|| format!("cannot copy {} for the program", path.display()))
}

/// Opens `path` itself if it is clean, or else a clean copy that is made at `spare`.
pub fn cleaned_file(path: &Path, spare: PathBuf, line_ends: bool) -> Result<(File, PathBuf)> {
    let file = open(path)?;
    if !clean::is_needed(&file, line_ends)
        .with_context(|| format!("cannot read {}", path.display()))?
    {
        return Ok((file, path.to_owned()));
    }
    clean::copy(file, fresh_file(&spare)?, line_ends)?;
    Ok((open(&spare)?, spare))
}

/// The first lines of a file as a program would see them, escaped for showing.
pub fn start_of(path: &Path, lines: usize) -> String {
    let most = 400 * lines;
    let bytes = read::start(path, most as u64).unwrap_or_default();
    let start = text::head(&clean::bytes(&bytes), lines);
    if bytes.len() == most && !start.ends_with('…') { start + "…" } else { start }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_that_needs_cleaning_is_copied() {
        let folder = tempfile::tempdir().unwrap();
        let (stored, spare) = (folder.path().join("stored"), folder.path().join("spare"));
        for (text, line_ends, clean) in [
            ("1\n", true, "1\n"),
            ("1\r\n", true, "1\n"),
            ("1\r\n", false, "1\r\n"),
            ("\u{feff}1\r\n", false, "1\r\n"),
        ] {
            fs::write(&stored, text).unwrap();
            let (file, path) = cleaned_file(&stored, spare.clone(), line_ends).unwrap();
            assert_eq!(io::read_to_string(file).unwrap(), clean);
            assert_eq!(path == stored, text == clean);
            assert_eq!(fs::read_to_string(&stored).unwrap(), text);
        }
    }
}
