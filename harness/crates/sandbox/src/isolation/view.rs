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
use super::{mounts, named};
use crate::broker::PinnedFile;
use crate::exempt::{self, remove_file};
use crate::protocol::Job;

/// Where these are links into /usr, no job names them, but executables and scripts do.
const SYSTEM_LINKS: [&str; 5] = ["/bin", "/sbin", "/lib", "/lib32", "/lib64"];
const DEVICE_LINKS: [(&str, &str); 4] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
];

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
    /// The skeleton held open, and a path to it that works from inside the view too.
    held_skeleton: PinnedFile,
    /// The skeleton again, read-only and with the mounts on it.
    root: PathBuf,
    /// A file on which another is mounted for a moment.
    spare_point: PathBuf,
    real_root: File,
    is_inside: bool,
    /// Where Landlock guards the files, the mounts need not.
    has_landlock: bool,
    entries: Entries,
    key: Option<ViewKey>,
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
        let [skeleton, root, spare_point] =
            ["skeleton", "root", "spare"].map(|name| base.join(name));
        fs::create_dir(&skeleton)?;
        fs::create_dir(&root)?;
        File::create(&spare_point)?;
        named("bind a folder", mounts::bind(&skeleton, &root))?;
        named("make a mount read-only", mounts::make_read_only(&root))?;
        // A job that may read TMPDIR would otherwise get the view inside itself. gVisor lacks this.
        let _ = mounts::change(&base, libc::MS_UNBINDABLE);
        named("bind a file", mounts::bind("/dev/null".as_ref(), &spare_point))?;
        named("detach a mount", mounts::detach(&spare_point))?;
        let mut view = Self {
            held_skeleton: PinnedFile::open(&skeleton)?,
            skeleton,
            root,
            spare_point,
            real_root: File::open("/")?,
            is_inside: false,
            has_landlock,
            entries: Entries::new(),
            key: None,
        };
        view.step_in()?;
        view.step_out()?;
        Ok(view)
    }

    /// A link that is made below this path appears in the view.
    pub fn writable_root(&self) -> &Path {
        &self.held_skeleton.handle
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
            rustix::process::fchdir(&self.real_root)?;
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
            self.change_to(self.layout(job, scratch.as_ref(), common))?;
            if is_reusable {
                self.key = Some(key);
            }
        }
        self.step_in()
    }

    /// Call this when a file that jobs may see has come into being.
    pub fn forget_layout(&mut self) {
        self.key = None;
    }

    fn layout(&self, job: &Job, scratch: &Path, common: &Path) -> Entries {
        let mut layout = Layout::default();
        let readable = job.read.iter().chain(&job.given).map(Path::new);
        for path in readable.chain(["/proc", "/dev/null"].map(Path::new)).chain([common]) {
            layout.open(path, self.has_landlock);
        }
        for path in job.write.iter().map(Path::new).chain([scratch]) {
            layout.open(path, true);
        }
        let named = paths_in(&job.argv).chain(paths_in(&job.env));
        for path in named.chain(SYSTEM_LINKS.map(Path::new)) {
            layout.follow(path);
        }
        layout.add_links_in_parts_of("/usr".as_ref());
        for (path, target) in DEVICE_LINKS {
            layout.link(path.as_ref(), target.as_ref());
        }
        layout.folder("/tmp".as_ref());
        layout.folder("/var/tmp".as_ref());
        layout.link("/dev/shm".as_ref(), scratch);
        layout.finish()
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

    fn add(&self, path: &Path, entry: &Entry) -> io::Result<()> {
        let (place, point) = (below(&self.skeleton, path), below(&self.root, path));
        let mount = match entry {
            Entry::Folder => return exempt::make_folders(&place),
            Entry::Link(target) => return symlink(target, place),
            Entry::Mount(mount) => mount,
        };
        if !mount.is_nested && mount.is_folder {
            exempt::make_folders(&place)?;
        } else if !mount.is_nested {
            exempt::write(&place, "")?;
        }
        let mut added = mounts::bind(path, &point);
        if added.is_ok() && !mount.is_writable {
            added = mounts::make_read_only(&point);
        }
        if added.is_err() {
            let _ = mounts::detach(&point);
            let _ = self.remove_place(path, entry);
        }
        added
    }

    fn remove(&self, path: &Path, entry: &Entry) -> io::Result<()> {
        if let Entry::Mount(mount) = entry {
            match mounts::detach(&below(&self.root, path)) {
                // The kernel detaches a mount when the real folder that it is on is removed.
                Err(error) if mount.is_nested && error.kind() == io::ErrorKind::NotFound => {}
                detached => detached?,
            }
        }
        self.remove_place(path, entry)
    }

    fn remove_place(&self, path: &Path, entry: &Entry) -> io::Result<()> {
        let place = below(&self.skeleton, path);
        match entry {
            _ if path == "/" => Ok(()),
            Entry::Mount(mount) if mount.is_nested => Ok(()),
            Entry::Mount(mount) if !mount.is_folder => remove_file(&place),
            Entry::Link(_) => remove_file(&place),
            _ => exempt::remove_folder(&place),
        }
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
