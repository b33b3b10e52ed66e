//! Zip files, unpacked into a temporary folder.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use zip::read::ZipFile;
use zip::{CompressionMethod, ZipArchive};

use super::is_clutter;
use super::walk::MAX_DEPTH;
use crate::model::{Size, text};
use crate::process::{self, TempDir};

const MAX_LINK: u64 = 4096;

type ZipReader = ZipArchive<BufReader<File>>;

pub struct Unpacked {
    /// The real path of the contents, inside any single folder that wraps them.
    pub root: PathBuf,
    /// The temporary folder, which is removed when this is dropped.
    pub folder: TempDir,
}

/// How much may be unpacked. Zips inside a zip share one, so that nesting gains nothing.
pub struct UnpackBudget {
    size: Size,
    entries: usize,
    spent_size: u64,
    spent_entries: usize,
}

impl Default for UnpackBudget {
    fn default() -> Self {
        Self::new(Size::mib(8192), 500_000)
    }
}

impl UnpackBudget {
    pub fn new(size: Size, entries: usize) -> Self {
        Self { size, entries, spent_size: 0, spent_entries: 0 }
    }

    /// Takes an archive's size and entries from the budget. If either does not fit, nothing is taken.
    fn spend(&mut self, size: u64, entries: usize) -> Result<()> {
        let (size, entries) = (self.spent_size.saturating_add(size), self.spent_entries + entries);
        ensure!(entries <= self.entries, "it passes the limit of {} entries", self.entries);
        ensure!(size <= self.size.0, "it unpacks to more than the limit of {}", self.size);
        (self.spent_size, self.spent_entries) = (size, entries);
        Ok(())
    }
}

pub fn is_archive(path: &Path) -> bool {
    let is_zip =
        |end| ["zip", "kpp"].iter().any(|zip| std::ffi::OsStr::eq_ignore_ascii_case(end, zip));
    path.extension().is_some_and(is_zip) && path.is_file()
}

/// Unpacks a whole zip. It is an error if any entry would have to be left out.
pub fn unpack(path: &Path) -> Result<Unpacked> {
    let folder = TempDir::new()?;
    if let Some(reason) = extract(path, folder.path(), &mut UnpackBudget::default())?.first() {
        bail!("cannot unpack {}: {reason}", path.display());
    }
    Ok(Unpacked { root: unwrapped(folder.path())?, folder })
}

/// Goes down for as long as a folder holds nothing but one folder.
fn unwrapped(folder: &Path) -> io::Result<PathBuf> {
    let mut root = folder.to_owned();
    loop {
        let mut entries =
            fs::read_dir(&root)?.flatten().filter(|entry| !is_clutter(&entry.file_name()));
        match (entries.next(), entries.next()) {
            (Some(only), None) if only.file_type()?.is_dir() => root = only.path(),
            _ => return Ok(root),
        }
    }
}

/// Fills `into`, which must be empty or absent. Says what it left out, and why.
pub fn extract(path: &Path, into: &Path, budget: &mut UnpackBudget) -> Result<Vec<String>> {
    let mut work = || {
        let mut zip = ZipArchive::new(BufReader::new(File::open(path)?))
            .map_err(|error| anyhow!("it is damaged, or not a zip ({error})"))?;
        let mut left_out = Vec::new();
        if zip.has_duplicate_names() {
            left_out.push("two of its entries have the same name".into());
        }
        let plan = plan(&zip, budget, &mut left_out)?;
        process::uninterrupted(|| fs::create_dir_all(into))?;
        write_all(&mut zip, &plan, &into.canonicalize()?, &mut left_out)?;
        anyhow::Ok(left_out)
    };
    work().with_context(|| format!("cannot unpack {}", path.display()))
}

/// An entry that is to be unpacked.
struct PlannedEntry {
    index: usize,
    place: PathBuf,
    is_folder: bool,
}

fn shown(place: &Path) -> String {
    text::clip(&text::inline(place.as_os_str().as_encoded_bytes()), 200)
}

/// Where an entry goes, or `None` if its name leads outside the archive. Windows tools separate folders with backslashes.
fn place_of(name: &str) -> Option<PathBuf> {
    let parts = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    let has_drive = matches!(name.as_bytes(), [_, b':', b'/' | b'\\', ..]);
    let is_inside =
        !name.starts_with(['/', '\\']) && !has_drive && parts.clone().all(|part| part != "..");
    is_inside.then(|| parts.collect())
}

/// Reads only the directory, so that a refusal comes before anything is written.
fn plan(
    zip: &ZipReader,
    budget: &mut UnpackBudget,
    left_out: &mut Vec<String>,
) -> Result<Vec<PlannedEntry>> {
    let (mut plan, mut size) = (Vec::new(), 0u64);
    let mut folders = std::collections::HashSet::new();
    for index in 0..zip.len().min(budget.entries) {
        let entry = zip.by_index_data(index)?;
        // Many tools write UTF-8 without saying so.
        let name = str::from_utf8(entry.name_raw()).map(Into::into).or_else(|_| entry.name());
        let name = name.unwrap_or_else(|_| String::from_utf8_lossy(entry.name_raw()));
        let is_folder = name.ends_with(['/', '\\']);
        let Some(place) = place_of(&name) else {
            if !is_folder {
                left_out
                    .push(format!("the entry {} leads outside it", shown(name.as_ref().as_ref())));
            }
            continue;
        };
        let is_resource_fork = |part: &std::ffi::OsStr| {
            part == "__MACOSX" || part.as_encoded_bytes().starts_with(b"._")
        };
        if place.as_os_str().is_empty() || place.iter().any(is_resource_fork) {
            continue;
        }
        ensure!(
            place.iter().count() <= MAX_DEPTH + 1,
            "{} lies deeper than the limit of {MAX_DEPTH} folders",
            shown(&place)
        );
        ensure!(!entry.encrypted(), "it is encrypted; unpack it with its password first");
        ensure!(
            [CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&entry.compression()),
            "{} is not stored or deflated, the two methods that the judge reads; unpack it first",
            shown(&place)
        );
        size = size.saturating_add(entry.size());
        // Folders need no entry of their own, but cost as much as one.
        for folder in place.ancestors().skip(usize::from(!is_folder)) {
            if folder.as_os_str().is_empty() || folders.len() > budget.entries {
                break;
            }
            if !folders.insert(folder.to_owned()) {
                break;
            }
        }
        plan.push(PlannedEntry { index, place, is_folder });
    }
    let files = plan.iter().filter(|planned| !planned.is_folder).count();
    budget.spend(size, zip.len().max(files + folders.len()))?;
    Ok(plan)
}

/// The budget was charged the stated size, so an entry may not inflate past that.
fn inflate(entry: &mut ZipFile<impl Read>, to: &mut impl io::Write) -> Result<()> {
    let stated = entry.size();
    let mut buffer = [0; 1 << 15];
    let mut real = 0;
    loop {
        let length = entry.read(&mut buffer).map_err(|error| anyhow!("it is damaged ({error})"))?;
        real += length as u64;
        let is_honest = if length == 0 { real == stated } else { real <= stated };
        ensure!(is_honest, "it is damaged (its size is not the stated one)");
        if length == 0 {
            return Ok(());
        }
        to.write_all(&buffer[..length])?;
    }
}

/// Gives the target if the entry is a link, which is not made yet.
fn write_one(zip: &mut ZipReader, planned: &PlannedEntry, path: &Path) -> Result<Option<PathBuf>> {
    if planned.is_folder {
        process::uninterrupted(|| fs::create_dir_all(path))?;
        return Ok(None);
    }
    let mut entry =
        zip.by_index(planned.index).map_err(|error| anyhow!("it is damaged ({error})"))?;
    let is_executable = entry.unix_mode().is_some_and(|mode| mode & 0o111 != 0);
    let mut options = File::options();
    options.write(true).create_new(true).mode(if is_executable { 0o755 } else { 0o644 });
    let mut file = process::uninterrupted(|| {
        options.open(path).or_else(|_| {
            path.parent().map(fs::create_dir_all).transpose()?;
            options.open(path)
        })
    })?;
    if !entry.is_symlink() {
        return inflate(&mut entry, &mut file).map(|()| None);
    }
    ensure!(entry.size() <= MAX_LINK, "it is a link, but too long for one");
    let mut target = Vec::new();
    inflate(&mut entry, &mut target)?;
    Ok(Some(String::from_utf8_lossy(&target).into_owned().into()))
}

/// Until every file is written, an empty file stands for each link, so nothing goes through one.
fn write_all(
    zip: &mut ZipReader,
    plan: &[PlannedEntry],
    into: &Path,
    left_out: &mut Vec<String>,
) -> Result<()> {
    let is_taken = |error: &anyhow::Error| {
        let kind = error.downcast_ref().map(io::Error::kind);
        matches!(kind, Some(io::ErrorKind::AlreadyExists | io::ErrorKind::NotADirectory))
    };
    let mut links = Vec::new();
    for planned in plan {
        let (place, path) = (&planned.place, into.join(&planned.place));
        match write_one(zip, planned, &path) {
            Ok(target) => links.extend(target.map(|target| (place, path, target))),
            Err(error) if is_taken(&error) => {
                left_out.push(format!("the entry {} clashes with an earlier one", shown(place)));
            }
            Err(error) => return Err(error.context(shown(place))),
        }
    }
    for (_, path, target) in &links {
        fs::remove_file(path)?;
        // One that cannot be made is reported below, as leading nowhere.
        let _ = process::uninterrupted(|| symlink(target, path));
    }
    // Links may lead through each other, so all are judged before any is removed.
    links.retain(|(_, path, _)| !path.canonicalize().is_ok_and(|real| real.starts_with(into)));
    for (place, path, target) in links {
        let _ = fs::remove_file(path);
        if !place.iter().any(is_clutter) {
            left_out.push(format!(
                "the link {} leads to {}, which is not inside it",
                shown(place),
                shown(&target)
            ));
        }
    }
    Ok(())
}
