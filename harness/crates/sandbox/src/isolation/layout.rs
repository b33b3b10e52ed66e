//! Works out what a job's root folder must hold: the paths that it may use, each where it really
//! lies, and the folders and links that lead to them.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

/// Linux follows no more links than this in one path.
const MOST_LINKS: u32 = 40;

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// A folder that holds only other entries.
    Folder,
    Link(PathBuf),
    Mount(Mount),
    /// The view's own /tmp or the like, by its index in `public_folders::NAMES`.
    Public(usize),
    /// The view's own pseudo-terminals.
    Terminals,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mount {
    /// A mount holds on to a file and not its name, so one that is made anew is mounted anew.
    identity: (u64, u64),
    pub is_folder: bool,
    pub is_writable: bool,
    /// Whether it lies in a read-only mount, which gives it its place.
    pub is_nested: bool,
}

/// In the map's order, a folder comes just before all that it holds.
pub type Entries = BTreeMap<PathBuf, Entry>;

#[derive(Clone, Default)]
pub struct Layout(Entries);

impl Layout {
    /// Adds a file or folder that the job may only read. A plain mount is cheaper than a read-only
    /// one, and is enough where Landlock refuses the writes. In a public folder it allows them.
    pub fn open_for_reading(&mut self, path: &Path, has_landlock: bool) {
        let Some(real) = self.follow(path) else { return };
        let is_public = |folder| matches!(self.0.get(folder), Some(Entry::Public(_)));
        let is_guarded = has_landlock && !real.ancestors().any(is_public);
        self.mount(real, is_guarded);
    }

    pub fn open_for_writing(&mut self, path: &Path) {
        if let Some(real) = self.follow(path) {
            self.mount(real, true);
        }
    }

    /// Adds the real file or folder, if there is one.
    fn mount(&mut self, real: PathBuf, is_writable: bool) {
        let Ok(data) = real.metadata() else { return };
        if matches!(self.0.get(&real), Some(Entry::Mount(known)) if known.is_writable) {
            return;
        }
        let (identity, is_folder) = ((data.dev(), data.ino()), data.is_dir());
        self.add_folders(real.parent());
        self.0.insert(
            real,
            Entry::Mount(Mount { identity, is_folder, is_writable, is_nested: false }),
        );
    }

    /// Adds a public folder where `path` really leads. This must come before all else.
    pub fn public_folder(&mut self, path: &Path, index: usize) {
        let Some(real) = self.follow(path) else { return };
        self.add_folders(real.parent());
        self.0.entry(real).or_insert(Entry::Public(index));
    }

    pub fn terminals(&mut self, path: &Path) {
        self.add_folders(path.parent());
        self.0.insert(path.to_owned(), Entry::Terminals);
    }

    /// Adds a link, unless something else has that name.
    pub fn link(&mut self, path: &Path, target: &Path) {
        self.add_folders(path.parent());
        self.0.entry(path.to_owned()).or_insert_with(|| Entry::Link(target.to_owned()));
    }

    /// Adds the links on the way to `path`, and gives where it leads. This opens no file.
    pub fn follow(&mut self, path: &Path) -> Option<PathBuf> {
        if !path.is_absolute() {
            return None;
        }
        let (mut real, mut rest, mut links) = (PathBuf::new(), path.to_owned(), 0);
        loop {
            let mut components = rest.components();
            let Some(next) = components.next() else { return Some(real) };
            let mut after = components.as_path().to_owned();
            match next {
                Component::ParentDir => {
                    if real.is_dir() {
                        self.add_folders(Some(&real));
                    }
                    real.pop();
                }
                Component::CurDir => {}
                _ => real.push(next),
            }
            if let Ok(target) = real.read_link() {
                links += 1;
                if links > MOST_LINKS {
                    return None;
                }
                self.link(&real, &target);
                real.pop();
                after = target.join(after);
            }
            rest = after;
        }
    }

    fn add_folders(&mut self, last: Option<&Path>) {
        for folder in last.into_iter().flat_map(Path::ancestors) {
            self.0.entry(folder.to_owned()).or_insert(Entry::Folder);
        }
    }

    /// A system folder that holds something private is opened piece by piece, without its links.
    pub fn add_links_in_parts_of(&mut self, system: &Path) {
        let is_part = |(path, entry): &(&PathBuf, &Entry)| {
            **entry == Entry::Folder && path.starts_with(system)
        };
        if self.0.get(system) != Some(&Entry::Folder) {
            return;
        }
        let parts: Vec<_> = self.0.iter().filter(is_part).map(|(path, _)| path.clone()).collect();
        for entry in parts.iter().flat_map(fs::read_dir).flatten().flatten() {
            if let Ok(target) = entry.path().read_link() {
                self.link(&entry.path(), &target);
            }
        }
    }

    /// Leaves out what a mount already brings with it.
    pub fn finish(self) -> Entries {
        let mut entries = Entries::new();
        for (path, entry) in self.0 {
            let around = path.ancestors().find_map(|folder| match entries.get(folder) {
                Some(Entry::Mount(mount)) => Some(*mount),
                _ => None,
            });
            match (around, entry) {
                (None, entry) => entries.insert(path, entry),
                (Some(around), Entry::Mount(mount)) if mount.is_writable && !around.is_writable => {
                    entries.insert(path, Entry::Mount(Mount { is_nested: true, ..mount }))
                }
                _ => continue,
            };
        }
        entries
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_path_brings_the_links_that_lead_to_it_and_nothing_beside_it() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["bin", "cases", "opt/3.1/lib", "opt/3.1/tmp"] {
            fs::create_dir_all(root.join(name)).unwrap();
        }
        symlink("3.1", root.join("opt/current")).unwrap();
        symlink("../opt/current", root.join("bin/tool")).unwrap();
        symlink("circle", root.join("circle")).unwrap();
        let mut layout = Layout::default();
        for name in ["bin/tool", "opt/3.1/lib", "absent", "circle"] {
            layout.open_for_reading(&root.join(name), false);
        }
        layout.open_for_writing(&root.join("bin/tool/tmp"));
        let mut found = Vec::new();
        for (path, entry) in layout.finish() {
            let kind = match entry {
                Entry::Folder => "folder",
                Entry::Link(_) => "link",
                Entry::Mount(mount) if mount.is_nested => "nested",
                Entry::Mount(_) => "mount",
                Entry::Public(_) => "public",
                Entry::Terminals => "terminals",
            };
            if let Ok(name) = path.strip_prefix(&root) {
                found.push(format!("{}={kind}", name.display()));
            }
        }
        assert_eq!(
            found.join(" "),
            "=folder bin=folder bin/tool=link circle=link opt=folder opt/3.1=mount \
             opt/3.1/tmp=nested opt/current=link"
        );
    }

    #[test]
    fn what_lies_in_a_public_folder_is_read_only_even_with_landlock() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let mut layout = Layout::default();
        layout.public_folder(&root.join("tmp"), 0);
        let paths = ["tmp/build", "usr"].map(|name| root.join(name));
        for path in &paths {
            fs::create_dir_all(path).unwrap();
            layout.open_for_reading(path, true);
        }
        let entries = layout.finish();
        let is_writable = |path| matches!(entries[&path], Entry::Mount(mount) if mount.is_writable);
        assert_eq!(paths.map(is_writable), [false, true]);
    }
}
