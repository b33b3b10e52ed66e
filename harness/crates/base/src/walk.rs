//! Lists the files below a folder, within stated limits, and never through a link that leads out.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::skip::{generated, is_clutter, is_clutter_among_data};

/// How many folders deep a file may lie.
pub const MAX_DEPTH: usize = 32;
const MAX_ENTRIES: usize = 1_000_000;

pub struct ListedFile {
    /// The file's path below the folder that was listed.
    pub name: String,
    pub path: PathBuf,
    /// Why the file cannot be used, which is an error only if a loader needs it.
    flaw: Option<&'static str>,
}

#[derive(Default)]
pub struct Listing {
    pub files: Vec<ListedFile>,
    /// The folders below the one that was listed.
    pub folders: Vec<PathBuf>,
    /// Whether two names could be one file.
    pub has_links: bool,
    pub notes: Vec<String>,
}

impl ListedFile {
    pub fn usable(&self) -> Result<&Path> {
        match self.flaw {
            Some(flaw) => bail!("{} is {flaw}", self.path.display()),
            None => Ok(&self.path),
        }
    }
}

/// Refuses a file's name that has a folder in it, and so could lead anywhere.
pub fn plain_name(name: &str) -> Result<String> {
    ensure!(
        Path::new(name).file_name().is_some_and(|last| last == name),
        "`{name}` must be a file's name, with no folder"
    );
    Ok(name.to_owned())
}

/// The absolute path of a file, with the links in its folder resolved but its own name kept.
pub fn in_real_folder(file: &Path) -> Option<PathBuf> {
    let absolute = std::path::absolute(file).ok()?;
    Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?))
}

/// Where links may lead. Each path is a real one.
#[derive(Clone, Copy)]
pub struct Bounds<'a> {
    pub own: &'a Path,
    /// Folders that several problems share. Their hidden files, such as Git's credentials, stay out of bounds.
    pub shared: &'a [PathBuf],
}

impl Bounds<'_> {
    pub fn holds(self, real: &Path) -> bool {
        let is_shown =
            |below: &Path| below.iter().all(|name| !name.as_encoded_bytes().starts_with(b"."));
        real.starts_with(self.own)
            || self.shared.iter().any(|folder| real.strip_prefix(folder).is_ok_and(is_shown))
    }
}

impl<'a, P: AsRef<Path> + ?Sized> From<&'a P> for Bounds<'a> {
    fn from(own: &'a P) -> Self {
        Self { own: own.as_ref(), shared: &[] }
    }
}

/// Whether `path` exists; an error if it leads out of `bounds`.
pub fn exists_within<'a>(path: &Path, bounds: impl Into<Bounds<'a>>) -> Result<bool> {
    let (Ok(real), bounds) = (path.canonicalize(), bounds.into()) else { return Ok(false) };
    ensure!(bounds.holds(&real), "{} leads outside {}", path.display(), bounds.own.display());
    Ok(true)
}

/// An error if anything in `folder` is not a plain file inside `bounds`.
pub fn all_within<'a>(folder: &Path, bounds: impl Into<Bounds<'a>>) -> Result<()> {
    let listing = files(folder, bounds, |_| false)?;
    for file in &listing.files {
        file.usable()?;
    }
    ensure!(listing.notes.is_empty(), "{}", listing.notes.join("\n"));
    Ok(())
}

/// A folder's own entries, less the clutter, in natural order.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    entries_named(folder, |_| true)
}

/// Like [`entries`], and far quicker than sifting those where the folder holds thousands of cases.
pub fn entries_named(folder: &Path, is_wanted: impl Fn(&OsStr) -> bool) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let names = entries.map(|entry| entry.file_name());
    let wanted = names.filter(|name| is_wanted(name) && !is_clutter(name));
    let mut paths: Vec<_> = wanted.map(|name| folder.join(name)).collect();
    paths.sort_by(|a, b| crate::text::natural(&a.to_string_lossy(), &b.to_string_lossy()));
    paths
}

/// Refuses links that multiply: 24 folders with two links each give the last one 16 million names.
#[derive(Default)]
struct FolderLinks {
    links: HashSet<(u64, u64)>,
    /// How many times a link has led into each folder.
    visits: HashMap<(u64, u64), usize>,
}

impl FolderLinks {
    /// How many more names a folder may have than there are links to folders.
    const MAX_EXTRA_NAMES: usize = 256;

    fn follow(&mut self, link: &Path) -> Result<()> {
        let (own, target) = (link.symlink_metadata()?, link.metadata()?);
        self.links.insert((own.dev(), own.ino()));
        let visits = self.visits.entry((target.dev(), target.ino())).or_default();
        *visits += 1;
        ensure!(
            *visits <= self.links.len() + Self::MAX_EXTRA_NAMES,
            "links within linked folders give {} more than {} names; remove some of them",
            link.canonicalize()?.display(),
            Self::MAX_EXTRA_NAMES
        );
        Ok(())
    }
}

/// Links may lead anywhere within `bounds`. `skip` leaves out a file or a whole folder.
pub fn files<'a>(
    root: &Path,
    bounds: impl Into<Bounds<'a>>,
    skip: impl Fn(&DirEntry) -> bool,
) -> Result<Listing> {
    list(root, bounds.into(), is_clutter, |entry| {
        skip(entry) || (entry.file_type().is_dir() && generated(entry.path()).is_some())
    })
}

/// Like [`files`], for a program's data, in which hidden files and backups count too.
pub fn data(root: &Path, bounds: Bounds) -> Result<Listing> {
    list(root, bounds, is_clutter_among_data, |_| false)
}

fn list(
    root: &Path,
    bounds: Bounds,
    is_clutter: fn(&OsStr) -> bool,
    skip: impl Fn(&DirEntry) -> bool,
) -> Result<Listing> {
    let mut listing = Listing::default();
    let found = |mut path: PathBuf, flaw| {
        path.shrink_to_fit();
        let name = path.as_os_str().as_encoded_bytes()[root.as_os_str().len()..].to_vec();
        ListedFile {
            name: String::from_utf8_lossy(&name).trim_start_matches('/').into(),
            path,
            flaw,
        }
    };
    let wanted =
        |entry: &DirEntry| entry.depth() == 0 || !(is_clutter(entry.file_name()) || skip(entry));
    let mut walk = WalkDir::new(root).follow_links(true).into_iter().filter_entry(wanted);
    let mut folder_links = FolderLinks::default();
    for count in 0.. {
        ensure!(count <= MAX_ENTRIES, "{} holds more than {MAX_ENTRIES} entries", root.display());
        let entry = match walk.next() {
            None => break,
            Some(Ok(entry)) => entry,
            Some(Err(error)) => {
                let path = error.path().unwrap_or(root).to_owned();
                if !path.is_symlink() {
                    return Err(error).with_context(|| format!("cannot read {}", root.display()));
                } else if !path.file_name().is_some_and(is_clutter) {
                    listing.files.push(found(path, Some("a link that leads nowhere")));
                }
                continue;
            }
        };
        let is_link = entry.path_is_symlink();
        let leads_out = is_link && exists_within(entry.path(), bounds).is_err();
        listing.has_links |= is_link;
        if !entry.file_type().is_dir() {
            let flaw = if leads_out {
                Some("a link that leads outside the problem")
            } else if entry.file_type().is_file() {
                None
            } else {
                Some("not a plain file")
            };
            listing.files.push(found(entry.into_path(), flaw));
        } else if leads_out {
            let name = entry.path().display();
            listing
                .notes
                .push(format!("skipped {name}: it is a link that leads outside the problem"));
            walk.skip_current_dir();
        } else {
            if is_link {
                folder_links.follow(entry.path())?;
            }
            ensure!(
                entry.depth() <= MAX_DEPTH,
                "{} lies deeper than the limit of {MAX_DEPTH} folders",
                entry.path().display()
            );
            if entry.depth() > 0 {
                listing.folders.push(entry.into_path());
            }
        }
    }
    Ok(listing)
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_shared_folder_is_in_bounds_but_for_its_hidden_files() {
        let bounds = Bounds { own: "/c/p".as_ref(), shared: &["/c".into(), "/h/.lib".into()] };
        for (path, is_held) in [
            ("/c/p/.a", true),
            ("/c/lib/a", true),
            ("/h/.lib/a", true),
            ("/c/.git/config", false),
            ("/cc/a", false),
        ] {
            assert_eq!(bounds.holds(path.as_ref()), is_held, "{path}");
        }
    }

    #[test]
    fn a_link_that_leads_out_is_named_and_never_followed() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let root = top.join("problem");
        fs::create_dir_all(root.join("__pycache__")).unwrap();
        for name in ["secret", "problem/1.in", "problem/1.in~", "problem/__pycache__/a.pyc"] {
            fs::write(top.join(name), "").unwrap();
        }
        for (link, target) in
            [("2.in", "1.in"), ("3.in", "../secret"), ("4.in", "gone"), ("up", "/dev")]
        {
            symlink(target, root.join(link)).unwrap();
        }
        let listing = files(&root, &root, |_| false).unwrap();
        let mut found: Vec<_> =
            listing.files.iter().map(|file| (&*file.name, file.usable().is_ok())).collect();
        found.sort();
        assert_eq!(found, [("1.in", true), ("2.in", true), ("3.in", false), ("4.in", false)]);
        assert!(listing.notes[0].contains("up: it is a link that leads outside"));
    }
}
