//! Zip and tar archives, unpacked into a temporary folder.
//!
//! `zip` and `tar` read the entries of their formats, and `extraction` puts them on disk, so that
//! both have the same limits and the same defence against names and links that lead outside.

mod extraction;
mod names;
mod tar;
mod zip;

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use self::extraction::Extraction;
use crate::skip::{LOCAL_PACKAGES, is_clutter};
use crate::{Fault, Size, TempDir, own_files};

/// The ends of archives' names, including those that the judge can only name and not open.
const EXTENSIONS: [&str; 12] = [
    ".zip", ".kpp", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz", ".tar.zst",
    ".rar", ".7z",
];

pub struct Unpacked {
    /// The real path of the contents, inside any single folder that wraps them.
    pub root: PathBuf,
    /// The temporary folder, which is removed when this is dropped.
    pub folder: TempDir,
}

/// How much may be unpacked. Archives inside an archive share one, so that nesting gains nothing.
#[derive(Clone)]
pub struct UnpackBudget {
    size: Size,
    entries: usize,
    spent_size: u64,
    spent_entries: usize,
    /// Whether the archive holds students' work. Its files then keep their dates, and what tools
    /// have made is left packed and costs nothing.
    is_work: bool,
    /// Whether `node_modules` is left packed too, which it is only if the rest would not fit with it.
    skips_local_packages: bool,
}

/// The error for an archive that may be sound, but that the judge does not open: it is of
/// another format, encrypted, or past a limit.
#[derive(Debug)]
pub struct UnsupportedArchive(String);

impl std::fmt::Display for UnsupportedArchive {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UnsupportedArchive {}

impl UnsupportedArchive {
    fn of_kind(what: String) -> Self {
        Self(format!("{what}, which the judge does not open; unpack it first"))
    }

    fn larger_than(limit: Size) -> Self {
        Self(format!("it unpacks to more than the limit of {limit}"))
    }
}

impl UnpackBudget {
    pub fn for_problem() -> Self {
        Self { is_work: false, ..Self::for_class() }
    }

    pub fn for_class() -> Self {
        Self { size: Size::mib(8192), entries: 500_000, ..Self::for_student() }
    }

    pub fn for_student() -> Self {
        let (size, entries) = (own_files::MAX_SIZE, own_files::MAX_ENTRIES);
        Self {
            size,
            entries,
            spent_size: 0,
            spent_entries: 0,
            is_work: true,
            skips_local_packages: false,
        }
    }

    /// Whether a `node_modules` had to stay packed.
    pub fn skips_local_packages(&self) -> bool {
        self.skips_local_packages
    }

    /// Takes bytes and entries from the budget. If either does not fit, nothing is taken.
    pub fn spend(&mut self, size: u64, entries: usize) -> Result<()> {
        let (size, entries) = (self.spent_size.saturating_add(size), self.spent_entries + entries);
        ensure!(
            entries <= self.entries,
            UnsupportedArchive(format!("it passes the limit of {} entries", self.entries))
        );
        ensure!(size <= self.size.0, UnsupportedArchive::larger_than(self.size));
        (self.spent_size, self.spent_entries) = (size, entries);
        Ok(())
    }
}

/// `hw` for `hw.tar.gz`, or `None` if the name is not an archive's.
pub fn stem(name: &str) -> Option<&str> {
    EXTENSIONS.iter().find_map(|extension| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(extension.len())?)?;
        if end.eq_ignore_ascii_case(extension) && !stem.is_empty() { Some(stem) } else { None }
    })
}

pub fn is_archive(path: &Path) -> bool {
    path.file_name().is_some_and(|name| stem(&name.to_string_lossy()).is_some()) && path.is_file()
}

/// Whether the system refused something for a reason of its own, such as a full disk or a file's
/// permissions, and not because of what a file is called or holds.
pub fn is_machine_failure(error: &anyhow::Error) -> bool {
    use libc::{EEXIST, EILSEQ, EINVAL, EISDIR, ELOOP, ENAMETOOLONG, ENOTDIR};
    let caused_by_names = [EEXIST, EILSEQ, EINVAL, EISDIR, ELOOP, ENAMETOOLONG, ENOTDIR];
    let mut codes =
        error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>()?.raw_os_error());
    error.is::<Fault>() || codes.any(|code| !caused_by_names.contains(&code))
}

/// Unpacks a whole archive. It is an error if any entry would have to be left out.
pub fn unpack(path: &Path) -> Result<Unpacked> {
    unpack_within(path, &mut UnpackBudget::for_problem())
}

pub fn unpack_within(path: &Path, budget: &mut UnpackBudget) -> Result<Unpacked> {
    let folder = TempDir::new().map_err(Fault::from)?;
    if let Some(reason) = extract(path, folder.path(), budget)?.first() {
        bail!("cannot unpack {}: {reason}", path.display());
    }
    Ok(Unpacked { root: unwrapped(folder.path())?, folder })
}

/// Goes down for as long as a folder holds nothing but one folder.
pub fn unwrapped(folder: &Path) -> io::Result<PathBuf> {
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

/// The first bytes decide the format, because people rename archives to get past an upload form.
fn read_entries(path: &Path, extraction: &mut Extraction) -> Result<()> {
    let (file, mut start) = (File::open(path)?, [0; 262]);
    file.read_at(&mut start, 0)?;
    let file = BufReader::new(file);
    let unsupported =
        |format| UnsupportedArchive::of_kind(format!("it is a {format} archive")).into();
    match start {
        [0x1f, 0x8b, ..] => tar::extract(flate2::bufread::MultiGzDecoder::new(file), extraction),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => {
            tar::extract(lzma_rust2::XzReader::new_mem_limit(file, true, 256 << 10), extraction)
        }
        [.., b'u', b's', b't', b'a', b'r'] if !start.starts_with(b"PK\x03\x04") => {
            tar::extract(file, extraction)
        }
        [b'B', b'Z', b'h', ..] => {
            tar::extract(bzip2::bufread::MultiBzDecoder::new(file), extraction)
        }
        [b'R', b'a', b'r', b'!', 0x1a, 7, ..] => Err(unsupported("RAR")),
        [b'7', b'z', 0xbc, 0xaf, ..] => Err(unsupported("7z")),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Err(unsupported("Zstandard")),
        _ => zip::extract(file, extraction),
    }
}

/// Fills `into`, which must be empty or absent, and says what it left out and why.
/// The error is a [`Fault`] if the machine failed, and not the archive.
pub fn extract(path: &Path, into: &Path, budget: &mut UnpackBudget) -> Result<Vec<String>> {
    let mut work = || {
        let before = budget.clone();
        let mut extraction = Extraction::new(into, budget)?;
        let error = match read_entries(path, &mut extraction) {
            Ok(()) => return extraction.finish(),
            Err(error) => error,
        };
        if !(error.is::<UnsupportedArchive>() && extraction.has_local_packages) {
            return Err(error);
        }
        fs::remove_dir_all(into)?;
        *budget = UnpackBudget { skips_local_packages: true, ..before };
        let mut extraction = Extraction::new(into, budget)?;
        extraction.left_out.push(format!("{LOCAL_PACKAGES} was left packed, as with it {error}"));
        read_entries(path, &mut extraction)?;
        extraction.finish()
    };
    work()
        .map_err(|error| if is_machine_failure(&error) { Fault::from(error).into() } else { error })
        .with_context(|| format!("cannot unpack {}", path.display()))
}
