//! The root folder that programs see. It holds what the job may use, and nothing else.
//!
//! A launcher has one view, and mounts or detaches only what differs from the last job. It steps
//! into the view itself, so programs inherit their root at no cost, and a path means the same to
//! them and to the broker. With no capabilities and no descriptor outside, they cannot leave.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustix::fs::{FileType, SealFlags};

use super::layout::{Entries, Entry, Layout};
use super::public_folders::{self, PublicFolder, PublicFolders};
use super::{mounts, named};
use crate::exempt::{self, remove_file};
use crate::pinned::PinnedFile;
use crate::protocol::Job;

/// Where these are links into /usr, no job names them, but executables and scripts do.
const SYSTEM_LINKS: [&str; 5] = ["/bin", "/sbin", "/lib", "/lib32", "/lib64"];
const DEVICE_LINKS: [(&str, &str); 4] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
];

pub const TERMINALS: &str = "/dev/pts";
/// This is a process's own terminal, and a launcher has none that a program could inherit.
pub const OWN_TERMINAL: &str = "/dev/tty";

/// Jobs that agree in these, and name no other files, have the same view.
#[derive(PartialEq)]
struct ViewKey {
    read: Arc<Vec<OsString>>,
    executable: OsString,
    scratch: OsString,
}

pub struct View {
    /// The folders, links and mount points are made here.
    skeleton: PathBuf,
    /// The skeleton again, read-only and with the mounts on it.
    root: PathBuf,
    /// A file on which another is mounted for a moment.
    spare_point: PathBuf,
    /// Where the view's pseudo-terminals are mounted, unless the system refused that.
    terminals: Option<PathBuf>,
    real_root: PinnedFile,
    public: PublicFolders,
    /// Those of the public folders that the view holds now.
    shown_public: Vec<PublicFolder>,
    is_inside: bool,
    /// Where Landlock guards the files, the mounts need not.
    has_landlock: bool,
    entries: Entries,
    key: Option<ViewKey>,
    /// The paths that every job's `read` has started with, and their layout, which is most of the work.
    readable: Option<(Vec<OsString>, Layout)>,
}

/// What the launcher's other parts need to know of the view that a job runs in.
#[derive(Clone, Copy)]
pub struct ShownView<'a> {
    real_root: &'a Path,
    pub public: &'a [PublicFolder],
    pub has_terminals: bool,
}

impl ShownView<'_> {
    /// A path that leads from inside the view to the real file, through none of the view's mounts.
    pub fn outside(&self, path: &Path) -> PathBuf {
        for folder in self.public {
            if let Ok(rest) = path.strip_prefix(&folder.shown) {
                return below(self.real_root, &folder.real).join(rest);
            }
        }
        self.real(path)
    }

    /// The same for a file that the view shows at its real path.
    pub fn real(&self, path: &Path) -> PathBuf {
        below(self.real_root, path)
    }
}

fn below(folder: &Path, absolute: &Path) -> PathBuf {
    folder.join(absolute.strip_prefix("/").unwrap_or(absolute))
}

/// The paths that a command line or an environment may name, as in `PATH=/a:/b`.
fn paths_in(words: &[OsString]) -> impl Iterator<Item = &Path> {
    let pieces = words.iter().flat_map(|word| word.as_bytes().split(|byte| b"=:".contains(byte)));
    pieces.map(|piece| Path::new(OsStr::from_bytes(piece)))
}

impl View {
    /// Tries each call that a job will need, so that a system which refuses one is known at once.
    pub fn new(folder: &Path, has_landlock: bool) -> io::Result<Self> {
        let base = folder.join("view");
        fs::create_dir(&base)?;
        named("mount a folder in memory", mounts::new(c"tmpfs", &base))?;
        let [skeleton, root, spare_point, terminals] =
            ["skeleton", "root", "spare", "terminals"].map(|name| base.join(name));
        fs::create_dir(&skeleton)?;
        fs::create_dir(&root)?;
        fs::create_dir(&terminals)?;
        File::create(&spare_point)?;
        // As a mount of its own, the skeleton can still be bound once `base` cannot.
        named("bind a folder", mounts::bind(&skeleton, &skeleton))?;
        mounts::bind(&skeleton, &root)?;
        named("make a mount read-only", mounts::make_read_only(&root))?;
        // A job that may read TMPDIR would otherwise get the view inside itself. gVisor lacks this.
        let _ = mounts::change(&base, libc::MS_UNBINDABLE);
        named("bind a file", mounts::bind("/dev/null".as_ref(), &spare_point))?;
        named("detach a mount", mounts::detach(&spare_point))?;
        let mut public = PublicFolders::new(folder.join("public"))?;
        public.prove_that_changes_show()?;
        let mut view = Self {
            skeleton,
            root,
            spare_point,
            terminals: mounts::new_terminals(&terminals).ok().map(|()| terminals),
            real_root: PinnedFile::open("/".as_ref())?,
            public,
            shown_public: Vec::new(),
            is_inside: false,
            has_landlock,
            entries: Entries::new(),
            key: None,
            readable: None,
        };
        view.step_in()?;
        view.step_out()?;
        Ok(view)
    }

    /// Gives nothing while the launcher has stepped out.
    pub fn shown(&self) -> Option<ShownView<'_>> {
        if !self.is_inside {
            return None;
        }
        let has_terminals = self.entries.get(Path::new(TERMINALS)) == Some(&Entry::Terminals);
        Some(ShownView {
            real_root: &self.real_root.handle,
            public: &self.shown_public,
            has_terminals,
        })
    }

    fn step_in(&mut self) -> io::Result<()> {
        if !self.is_inside {
            named("change the root folder", rustix::process::chroot(&self.root))?;
            self.is_inside = true;
            rustix::process::chdir("/")?;
        }
        Ok(())
    }

    /// Lets the launcher, and what it starts next, see the real root folder.
    pub fn step_out(&mut self) -> io::Result<()> {
        if self.is_inside {
            rustix::process::fchdir(&self.real_root.held)?;
            named("change the root folder", rustix::process::chroot("."))?;
            self.is_inside = false;
        }
        Ok(())
    }

    /// Lays the view out for a job, and steps in. Every job may see the `common` folder.
    pub fn show(&mut self, job: &Job, scratch: &OsStr, common: &Path) -> io::Result<()> {
        let key = ViewKey {
            read: job.read.clone(),
            executable: job.argv[0].clone(),
            scratch: scratch.into(),
        };
        let is_reusable = job.given.is_empty() && job.write.is_empty();
        if !is_reusable || self.key.as_ref() != Some(&key) {
            self.key = None;
            self.step_out()?;
            let wanted = self.layout(job, scratch.as_ref(), common);
            self.change_to(wanted)?;
            self.public.mark()?;
            if is_reusable {
                self.key = Some(key);
            }
        }
        self.step_in()
    }

    /// Covers the part of /proc about a process that was started outside the view. Its table of
    /// mounts is the machine's, and could say where the cases lie. The cover goes when the process does.
    pub fn hide_process(&self, pid: i32) -> io::Result<()> {
        let folder = PathBuf::from(format!("/proc/{pid}"));
        if folder.join("mountinfo").exists() {
            named("hide a process", mounts::new(c"tmpfs", &folder))?;
        }
        Ok(())
    }

    /// Call this when a file that jobs may see has come into being.
    pub fn forget_layout(&mut self) {
        (self.key, self.readable) = (None, None);
    }

    /// Call this once a job's processes are gone. Says whether the public folders were used, and so
    /// are new ones now.
    pub fn clear_public_folders(&mut self, scratch: &Path) -> io::Result<bool> {
        if !self.is_inside || !self.public.were_used() {
            return Ok(false);
        }
        self.key = None;
        self.step_out()?;
        let mut kept = self.entries.clone();
        kept.retain(|path, _| !self.shown_public.iter().any(|own| path.starts_with(&own.shown)));
        self.change_to(kept)?;
        named("clear /tmp", self.public.move_into(scratch))?;
        Ok(true)
    }

    fn readable_layout(&mut self, job: &Job, common: &Path) -> Layout {
        let shared = match &self.readable {
            Some((known, _)) => known.iter().zip(&*job.read).take_while(|(a, b)| a == b).count(),
            None => job.read.len(),
        };
        let (shared, own) = job.read.split_at(shared);
        let mut layout = match &self.readable {
            Some((known, layout)) if known == shared => layout.clone(),
            _ => self.shared_layout(shared, common),
        };
        for path in own {
            layout.open_for_reading(path.as_ref(), self.has_landlock);
        }
        layout
    }

    fn shared_layout(&mut self, read: &[OsString], common: &Path) -> Layout {
        let mut layout = Layout::default();
        for (index, name) in public_folders::NAMES.iter().enumerate() {
            layout.public_folder(name.as_ref(), index);
        }
        let always = ["/proc".as_ref(), "/dev/null".as_ref(), common];
        for path in read.iter().map(Path::new).chain(always) {
            layout.open_for_reading(path, self.has_landlock);
        }
        for path in SYSTEM_LINKS {
            layout.follow(path.as_ref());
        }
        for (path, target) in DEVICE_LINKS {
            layout.link(path.as_ref(), target.as_ref());
        }
        if self.terminals.is_some() {
            layout.terminals(TERMINALS.as_ref());
            layout.link("/dev/ptmx".as_ref(), "pts/ptmx".as_ref());
            layout.open_for_reading(OWN_TERMINAL.as_ref(), self.has_landlock);
        }
        self.readable = Some((read.to_vec(), layout.clone()));
        layout
    }

    fn layout(&mut self, job: &Job, scratch: &Path, common: &Path) -> Entries {
        let mut layout = self.readable_layout(job, common);
        for path in &job.given {
            layout.open_for_reading(path.as_ref(), self.has_landlock);
        }
        for path in job.write.iter().map(Path::new).chain([scratch]) {
            layout.open_for_writing(path);
        }
        for path in paths_in(&job.argv).chain(paths_in(&job.env)) {
            layout.follow(path);
        }
        layout.add_links_in_parts_of("/usr".as_ref());
        let places = public_folders::NAMES.map(|name| (name, layout.follow(name.as_ref())));
        let entries = layout.finish();
        self.shown_public.clear();
        for (name, shown) in places {
            // A job that may read the machine's own folder has that instead.
            if let Some(shown) = shown
                && let Some(&Entry::Public(index)) = entries.get(&shown)
            {
                let real = self.public.real(index).to_owned();
                self.shown_public.push(PublicFolder { name, shown, real });
            }
        }
        entries
    }

    /// `entries` follows each step, so after a failure the next job still starts from what is there.
    fn change_to(&mut self, wanted: Entries) -> io::Result<()> {
        for (path, entry) in self.entries.clone().iter().rev() {
            // The mount around a nested one may be about to change.
            let is_nested = matches!(entry, Entry::Mount(mount) if mount.is_nested);
            if is_nested || wanted.get(path) != Some(entry) {
                named(&format!("hide {}", path.display()), self.remove(path, entry))?;
                self.entries.remove(path);
            }
        }
        for (path, entry) in wanted {
            if !self.entries.contains_key(&path) {
                named(&format!("show {} to a program", path.display()), self.add(&path, &entry))?;
                self.entries.insert(path, entry);
            }
        }
        Ok(())
    }

    /// If `path` lies directly in a public folder, gives the real place that it takes there.
    fn public_place(&self, path: &Path) -> Option<PathBuf> {
        let &Entry::Public(index) = self.entries.get(path.parent()?)? else { return None };
        Some(self.public.real(index).join(path.file_name()?))
    }

    fn add(&self, path: &Path, entry: &Entry) -> io::Result<()> {
        let (in_skeleton, public_place) = (below(&self.skeleton, path), self.public_place(path));
        let place = public_place.as_ref().unwrap_or(&in_skeleton);
        let (source, is_writable) = match entry {
            Entry::Link(target) => return symlink(target, place),
            Entry::Folder if public_place.is_none() => return exempt::make_folders(place),
            // Mounted read-only from the skeleton, it can be neither changed nor moved.
            Entry::Folder => {
                exempt::make_folders(&in_skeleton)?;
                (in_skeleton.as_path(), false)
            }
            Entry::Public(index) => (self.public.real(*index), true),
            Entry::Terminals => (self.terminals.as_deref().ok_or(io::ErrorKind::NotFound)?, true),
            Entry::Mount(mount) => (path, mount.is_writable),
        };
        match entry {
            Entry::Mount(mount) if mount.is_nested => {}
            Entry::Mount(mount) if !mount.is_folder => exempt::write(place, "")?,
            _ => exempt::make_folders(place)?,
        }
        let point = below(&self.root, path);
        let mut added = mounts::bind(source, &point);
        if added.is_ok() && !is_writable {
            added = mounts::make_read_only(&point);
        }
        if added.is_err() {
            let _ = mounts::detach(&point);
            let _ = self.remove_places(path, entry);
        }
        added
    }

    fn remove(&self, path: &Path, entry: &Entry) -> io::Result<()> {
        let detach = || mounts::detach(&below(&self.root, path));
        match entry {
            Entry::Link(_) => {}
            Entry::Folder if self.public_place(path).is_none() => {}
            Entry::Mount(mount) if mount.is_nested => match detach() {
                // The kernel detaches a mount when the real folder that it is on is removed.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                detached => detached?,
            },
            _ => detach()?,
        }
        self.remove_places(path, entry)
    }

    fn remove_places(&self, path: &Path, entry: &Entry) -> io::Result<()> {
        let remove = |place: &Path| match entry {
            _ if path == "/" => Ok(()),
            Entry::Mount(mount) if mount.is_nested => Ok(()),
            Entry::Mount(mount) if !mount.is_folder => remove_file(place),
            Entry::Link(_) => remove_file(place),
            _ => exempt::remove_folder(place),
        };
        if let Some(place) = self.public_place(path) {
            // A program may have replaced a link here, and then the whole folder is about to go.
            let _ = remove(&place);
            if *entry != Entry::Folder {
                return Ok(());
            }
        }
        remove(&below(&self.skeleton, path))
    }

    /// If `input` is a file on a disk, opens it again through a read-only mount that is then
    /// detached. /proc shows no path for such a file, and nothing can be written through it.
    pub fn without_name(&mut self, input: &OwnedFd) -> io::Result<Option<OwnedFd>> {
        if rustix::fs::fcntl_get_seals(input).is_ok_and(|seals| seals.contains(SealFlags::SHRINK)) {
            return Ok(None);
        }
        let data = rustix::fs::fstat(input)?;
        if FileType::from_raw_mode(data.st_mode) != FileType::RegularFile {
            return Ok(None);
        }
        self.step_out()?;
        let path = fs::read_link(format!("/proc/self/fd/{}", input.as_raw_fd()))?;
        named(
            &format!("give {} to a program", path.display()),
            mounts::bind(&path, &self.spare_point),
        )?;
        let file =
            mounts::make_read_only(&self.spare_point).and_then(|()| File::open(&self.spare_point));
        mounts::detach(&self.spare_point)?;
        let mut file = file?;
        file.seek(SeekFrom::Start(rustix::fs::tell(input)?))?;
        Ok(Some(file.into()))
    }
}
