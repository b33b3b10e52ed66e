//! The files of an export, and the two ways to write them: as a folder, or as a zip.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use judge_base::{Existing, clean, uninterrupted, write_whole};
use judge_model::{CaseFile, CaseFolder};
use serde::Serialize;
use zip::write::SimpleFileOptions;

use super::values::portable_name;

#[derive(Clone)]
pub enum PackageEntry {
    Bytes(Vec<u8>),
    Executable(Vec<u8>),
    Copy(PathBuf),
    /// A copy with no CRLF, BOM or UTF-16, as programs get it here.
    CleanCopy(PathBuf),
    /// The same as the entry of this name. A zip holds it twice, since not every reader follows links.
    Link(String),
}

impl PackageEntry {
    /// A file that is missing becomes an empty one.
    pub fn of(file: &CaseFile, is_cleaned: bool) -> Self {
        match file {
            CaseFile::File(path) if is_cleaned => Self::CleanCopy(path.clone()),
            CaseFile::File(path) => Self::Copy(path.clone()),
            CaseFile::Text(text) => Self::Bytes(text.as_bytes().into()),
            CaseFile::Recipe(_) | CaseFile::Missing(_) => Self::Bytes(Vec::new()),
        }
    }
}

/// A source of one file that the target also needs as an executable.
pub struct ToolToBuild {
    pub file_name: String,
    pub source: Vec<u8>,
    /// The executable's name in the package.
    pub(crate) executable: String,
    /// What is lost if the source neither builds to an executable nor is a script.
    pub(crate) loss: String,
}

/// A statement that the target needs as a PDF.
pub struct StatementToTypeset {
    /// The format of `text`, as pandoc calls it.
    pub markup: &'static str,
    pub text: String,
    /// The figures and parts that it names, each with its path from the statement.
    pub parts: Vec<(String, PathBuf)>,
    /// The PDF's name in the package.
    pub(crate) pdf: String,
    /// Who needs it, as the start of a sentence.
    pub(crate) need: &'static str,
}

#[derive(Default)]
pub struct ExportedPackage {
    pub(crate) to_typeset: Option<StatementToTypeset>,
    entries: BTreeMap<String, PackageEntry>,
    pub(crate) tools_to_build: Vec<ToolToBuild>,
    /// What the target cannot express, and so is missing from the package or differs in it.
    pub losses: Vec<String>,
}

fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("zip") || end == "kpp")
}

/// An empty folder is the only thing that an export takes the place of.
pub fn ensure_free(path: &Path) -> Result<()> {
    let is_empty = || !is_zip(path) && fs::read_dir(path).is_ok_and(|mut all| all.next().is_none());
    ensure!(
        path.symlink_metadata().is_err() || is_empty(),
        "{} exists, and was kept",
        path.display()
    );
    Ok(())
}

impl ExportedPackage {
    pub(crate) fn add(&mut self, name: impl Into<String>, entry: PackageEntry) {
        self.entries.insert(name.into(), entry);
    }

    pub(crate) fn add_text(&mut self, name: impl Into<String>, text: impl Into<Vec<u8>>) {
        self.add(name, PackageEntry::Bytes(text.into()));
    }

    pub(crate) fn add_case_folder(&mut self, name: &str, folder: &CaseFolder) -> Result<()> {
        for file in &folder.files {
            let entry = if file.is_executable {
                PackageEntry::Executable(fs::read(&file.path)?)
            } else {
                PackageEntry::Copy(file.path.clone())
            };
            self.add(format!("{name}/{}", file.name), entry);
        }
        for empty in &folder.empty_folders {
            self.add_text(format!("{name}/{empty}/.gitkeep"), "");
        }
        Ok(())
    }

    pub(crate) fn add_yaml(
        &mut self,
        name: impl Into<String>,
        value: &impl Serialize,
    ) -> Result<()> {
        // The targets read several versions of YAML, which agree on a text only if it is quoted.
        let options = serde_saphyr::ser_options! { quote_all: true };
        self.add_text(name, serde_saphyr::to_string_with_options(value, options)?);
        Ok(())
    }

    /// Adds the executables that the writer asked for. `build` gives nothing for a tool that needs an interpreter.
    pub fn build_tools(
        &mut self,
        build: impl Fn(&ToolToBuild) -> Result<Option<Vec<u8>>>,
    ) -> Result<()> {
        for tool in std::mem::take(&mut self.tools_to_build) {
            match build(&tool)? {
                Some(built) => self.add(tool.executable, PackageEntry::Executable(built)),
                None if tool.source.starts_with(b"#!") => {
                    self.add(tool.executable, PackageEntry::Executable(tool.source));
                }
                None => self.warn_of_loss(tool.loss),
            }
        }
        Ok(())
    }

    /// Adds one problem of a contest, as a folder that is named after it.
    pub fn add_problem(&mut self, name: &str, problem: Self) {
        let folder = self.free_name(&portable_name(name), "");
        for (path, mut entry) in problem.entries {
            if let PackageEntry::Link(target) = &mut entry {
                *target = format!("{folder}/{target}");
            }
            self.add(format!("{folder}/{path}"), entry);
        }
        self.losses.extend(problem.losses.iter().map(|loss| format!("{name}: {loss}")));
    }

    /// Adds the PDF that the writer asked for. The inner error of `typeset` says why it cannot be made.
    pub fn typeset_statement(
        &mut self,
        typeset: impl Fn(&StatementToTypeset) -> Result<Result<Vec<u8>, String>>,
    ) -> Result<()> {
        let Some(statement) = self.to_typeset.take() else { return Ok(()) };
        match typeset(&statement)? {
            Ok(pdf) => self.add_text(statement.pdf, pdf),
            Err(why) => self.warn_of_loss(format!(
                "{} {}, which was not made: {why}",
                statement.need, statement.pdf
            )),
        }
        Ok(())
    }

    pub(crate) fn has_files_in(&self, folder: &str) -> bool {
        self.entries.keys().any(|name| Path::new(name).starts_with(folder))
    }

    pub(crate) fn has_file_called(&self, name: &OsStr) -> bool {
        self.entries.keys().any(|path| Path::new(path).ends_with(name))
    }

    pub(crate) fn warn_of_loss(&mut self, what: impl Into<String>) {
        let what = what.into();
        if !self.losses.contains(&what) {
            self.losses.push(what);
        }
    }

    /// `STEM` and then `end`, with a number between them if an entry has that name already.
    pub(crate) fn free_name(&self, stem: &str, end: &str) -> String {
        let is_free = |name: &String| !self.has_files_in(name);
        let numbered = (2..).map(|number| format!("{stem}_{number}{end}"));
        [format!("{stem}{end}")].into_iter().chain(numbered).find(is_free).unwrap_or_default()
    }

    fn copy_into(&self, entry: &PackageEntry, to: &mut dyn Write) -> Result<()> {
        let open = |path: &Path| {
            File::open(path).with_context(|| format!("cannot read {}", path.display()))
        };
        match entry {
            PackageEntry::Bytes(bytes) | PackageEntry::Executable(bytes) => to.write_all(bytes)?,
            PackageEntry::Copy(path) => drop(io::copy(&mut open(path)?, to)?),
            PackageEntry::CleanCopy(path) => clean::copy(open(path)?, to, true)?,
            PackageEntry::Link(name) => self.copy_into(&self.entries[name], to)?,
        }
        Ok(())
    }

    fn write_folder(&self, folder: &Path) -> Result<()> {
        for (name, entry) in &self.entries {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            if let PackageEntry::Link(target) = entry {
                std::os::unix::fs::symlink("../".repeat(name.matches('/').count()) + target, path)?;
                continue;
            }
            let mode = if matches!(entry, PackageEntry::Executable(_)) { 0o777 } else { 0o666 };
            self.copy_into(
                entry,
                &mut File::options().write(true).create_new(true).mode(mode).open(path)?,
            )?;
        }
        Ok(())
    }

    fn write_zip(&self, file: &mut File) -> Result<()> {
        let mut zip = zip::ZipWriter::new(io::BufWriter::new(file));
        let mut folders = BTreeSet::new();
        for (name, entry) in &self.entries {
            // DOMjudge finds a submission of several files only by the entry for its folder.
            for folder in name.match_indices('/').map(|(slash, _)| &name[..slash]) {
                if folders.insert(folder) {
                    zip.add_directory(folder, SimpleFileOptions::default())?;
                }
            }
            let mode = if matches!(entry, PackageEntry::Executable(_)) { 0o755 } else { 0o644 };
            zip.start_file(name, SimpleFileOptions::default().unix_permissions(mode))?;
            self.copy_into(entry, &mut zip)?;
        }
        Ok(zip.finish()?.flush()?)
    }

    /// The package appears at `path` whole, or not at all.
    pub fn write(&self, path: &Path) -> Result<()> {
        let path = std::path::absolute(path)?;
        let parent = path.parent().unwrap_or(&path);
        fs::create_dir_all(parent).with_context(|| format!("cannot make {}", parent.display()))?;
        if is_zip(&path) {
            let mut draft = tempfile::tempfile_in(parent)?;
            self.write_zip(&mut draft)
                .with_context(|| format!("cannot write {}", path.display()))?;
            io::Seek::rewind(&mut draft)?;
            return write_whole(
                &path,
                Existing::Keep,
                |to| Ok(io::copy(&mut draft, to).map(drop)?),
            );
        }
        let write = || {
            let mode = fs::Permissions::from_mode(0o777);
            let draft =
                tempfile::Builder::new().prefix(".judge-").permissions(mode).tempdir_in(parent)?;
            self.write_folder(draft.path())?;
            // This fails if anything but an empty folder has appeared there meanwhile.
            anyhow::Ok(fs::rename(draft.path(), &path)?)
        };
        uninterrupted(write).with_context(|| format!("cannot write {}", path.display()))
    }
}
