//! Puts an archive's entries on disk, and never outside the folder that was chosen for them.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Result, anyhow, ensure};

use super::UnpackBudget;
use crate::skip::{self, is_clutter};
use crate::walk::MAX_DEPTH;
use crate::{text, uninterrupted};

pub enum EntryContents<'a> {
    Folder,
    File {
        data: &'a mut dyn Read,
        size: u64,
        mode: u32,
        /// In seconds since 1970.
        modified: Option<u64>,
    },
    /// A symbolic link, with its target.
    Link(PathBuf),
}

pub struct Extraction<'a> {
    /// The real path of the folder that is being filled.
    into: PathBuf,
    pub budget: &'a mut UnpackBudget,
    /// Why each entry that is not unpacked was left out.
    pub left_out: Vec<String>,
    /// The entries that mark a folder as a tool's, where the archive lists its entries first.
    pub marks: HashSet<PathBuf>,
    /// Whether anything in a `node_modules` was admitted.
    pub has_local_packages: bool,
    folders: HashSet<PathBuf>,
    /// The place and the target of each link. Until every file is written, an empty file stands
    /// for the link, so that nothing is written through one.
    links: Vec<(PathBuf, PathBuf)>,
}

pub fn shown(place: &Path) -> String {
    text::clip(&text::inline(place.as_os_str().as_encoded_bytes()), 200)
}

/// An error from the system is passed on. Any other comes from a decoder, and blames the archive.
pub fn read_failure(error: io::Error) -> anyhow::Error {
    if error.raw_os_error().is_some() { error.into() } else { anyhow!("it is damaged ({error})") }
}

/// Where an entry goes, or `None` if its name leads outside the archive.
/// Windows tools separate folders with backslashes.
pub fn place_of(name: &str) -> Option<PathBuf> {
    let parts = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    let has_drive = matches!(name.as_bytes(), [_, b':', b'/' | b'\\', ..]);
    let is_inside =
        !name.starts_with(['/', '\\']) && !has_drive && parts.clone().all(|part| part != "..");
    if is_inside { Some(parts.collect()) } else { None }
}

/// The budget was charged the stated size, so an entry may not inflate past that.
pub fn inflate(data: &mut dyn Read, stated: u64, to: &mut impl Write) -> Result<()> {
    let mut buffer = [0; 1 << 15];
    let mut real = 0;
    loop {
        let length = data.read(&mut buffer).map_err(read_failure)?;
        real += length as u64;
        let fits = if length == 0 { real == stated } else { real <= stated };
        ensure!(fits, "it is damaged (its size is not the stated one)");
        if length == 0 {
            return Ok(());
        }
        to.write_all(&buffer[..length])?;
    }
}

fn create(path: &Path, mode: u32) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).create_new(true).mode(if mode & 0o111 != 0 { 0o755 } else { 0o644 });
    uninterrupted(|| {
        options.open(path).or_else(|_| {
            if let Some(folder) = path.parent() {
                fs::create_dir_all(folder)?;
            }
            options.open(path)
        })
    })
}

impl<'a> Extraction<'a> {
    pub fn new(into: &Path, budget: &'a mut UnpackBudget) -> io::Result<Self> {
        uninterrupted(|| fs::create_dir_all(into))?;
        Ok(Self {
            into: into.canonicalize()?,
            budget,
            left_out: Vec::new(),
            folders: HashSet::new(),
            links: Vec::new(),
            marks: HashSet::new(),
            has_local_packages: false,
        })
    }

    /// Where the entry called `name` goes, or `None` if it is not to be unpacked.
    pub fn admit(&mut self, name: &str, is_folder: bool) -> Result<Option<PathBuf>> {
        let Some(place) = place_of(name) else {
            if !is_folder {
                self.left_out.push(format!("the entry {} leads outside it", shown(name.as_ref())));
            }
            return Ok(None);
        };
        if place.as_os_str().is_empty() || place.iter().any(skip::is_resource_fork) {
            return Ok(None);
        }
        let is_generated = |folder: &Path| {
            skip::generated_given(folder, |mark| self.marks.contains(mark)).is_some()
        };
        let folders = place.ancestors().skip(usize::from(!is_folder));
        if self.budget.is_work
            && let Some(outermost) = folders.filter(|folder| is_generated(folder)).last()
        {
            if self.budget.skips_local_packages || !outermost.ends_with(skip::LOCAL_PACKAGES) {
                return Ok(None);
            }
            self.has_local_packages = true;
        }
        ensure!(
            place.iter().count() <= MAX_DEPTH + 1,
            "{} lies deeper than the limit of {MAX_DEPTH} folders",
            shown(&place)
        );
        Ok(Some(place))
    }

    /// How many entries of the budget a place takes. Its folders count too, when they are first seen.
    pub fn entries_for(&mut self, place: &Path, is_folder: bool) -> usize {
        let folders = place.ancestors().skip(usize::from(!is_folder));
        let new = folders.take_while(|folder| *folder != "" && self.folders.insert(folder.into()));
        new.count() + usize::from(!is_folder)
    }

    pub fn write(&mut self, place: &Path, contents: EntryContents) -> Result<()> {
        let path = self.into.join(place);
        let made = match contents {
            EntryContents::Folder => uninterrupted(|| fs::create_dir_all(&path)),
            EntryContents::File { data, size, mode, modified } => match create(&path, mode) {
                Ok(mut file) => {
                    inflate(data, size, &mut file).map_err(|error| error.context(shown(place)))?;
                    if self.budget.is_work {
                        // An entry without a date must not look newer than one with.
                        let seconds = modified.unwrap_or(0).min(u32::MAX.into());
                        file.set_modified(UNIX_EPOCH + Duration::from_secs(seconds))?;
                    }
                    return Ok(());
                }
                Err(error) => Err(error),
            },
            EntryContents::Link(target) => {
                create(&path, 0).map(|_| self.links.push((place.into(), target)))
            }
        };
        let Err(error) = made else { return Ok(()) };
        let why = match error.kind() {
            io::ErrorKind::AlreadyExists | io::ErrorKind::NotADirectory => {
                "clashes with an earlier one"
            }
            io::ErrorKind::InvalidFilename => "has too long a name",
            _ => return Err(anyhow::Error::from(error).context(shown(place))),
        };
        self.left_out.push(format!("the entry {} {why}", shown(place)));
        Ok(())
    }

    /// Makes the links that stay inside the folder, and gives the reasons for what was left out.
    pub fn finish(mut self) -> Result<Vec<String>> {
        let into = &self.into;
        for (place, target) in &self.links {
            fs::remove_file(into.join(place))?;
            // A link that cannot be made is reported below, as one that leads nowhere.
            let _ = uninterrupted(|| symlink(target, into.join(place)));
        }
        // Links may lead through each other, so all are checked before any is removed.
        self.links.retain(|(place, _)| {
            !into.join(place).canonicalize().is_ok_and(|real| real.starts_with(into))
        });
        for (place, target) in self.links {
            let _ = fs::remove_file(into.join(&place));
            if !place.iter().any(is_clutter) {
                let (place, target) = (shown(&place), shown(&target));
                self.left_out
                    .push(format!("the link {place} leads to {target}, which is not inside it"));
            }
        }
        Ok(self.left_out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leads_out_of_the_archive() {
        assert_eq!(place_of(r"ann\.\a.py").unwrap(), Path::new("ann/a.py"));
        for name in ["../a", "a/../../b", "/etc/a", r"\a", r"C:\a", r"a\..\b"] {
            assert_eq!(place_of(name), None, "{name}");
        }
    }
}
