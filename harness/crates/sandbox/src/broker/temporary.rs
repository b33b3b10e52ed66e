//! Where no view gives a program a /tmp, /var/tmp and /dev/shm of its own, keeps what it makes there
//! in its scratch folder. Each name in a public folder gets a *stand-in*, and the broker turns the
//! calls on that name to it.

use std::ffi::OsString;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::call::{BrokerReply, SystemCall};
use super::files::OwnFolders;
use crate::isolation::public_folders::NAMES;
use crate::protocol::{Isolation, Job};

/// How the names of each public folder's stand-ins begin.
const PREFIXES: [&str; 3] = [".tmp-", ".var-tmp-", ".shm-"];

/// What the public folders are to a program.
#[derive(Clone, Copy, PartialEq)]
enum Access {
    StandIns,
    /// It uses the machine's own, like any user.
    Real,
    /// They are closed, and without a listener the broker cannot hand a stand-in over.
    Closed,
}

/// A path in a public folder.
struct PublicPath {
    folder: &'static Path,
    /// The entry of that folder that the path leads through, and its stand-in.
    entry: PathBuf,
    stand_in: PathBuf,
    /// What the whole path comes to mean.
    target: PathBuf,
}

pub struct TemporaryFiles<'a> {
    job: &'a Job,
    folders: OwnFolders<'a>,
    access: Access,
    /// What the program could not have here, worded to follow "refused it".
    pub lack: Option<&'static str>,
    /// Whether it used /tmp or /var/tmp by name. Runtimes use /dev/shm, and only in ways that work.
    pub were_used: bool,
}

impl<'a> TemporaryFiles<'a> {
    pub fn new(
        job: &'a Job,
        folders: OwnFolders<'a>,
        has_listener: bool,
        isolation: Isolation,
    ) -> Self {
        let access = match (isolation, has_listener) {
            (Isolation::Namespaces | Isolation::Broker, true) => Access::StandIns,
            (Isolation::OtherUser, _) | (Isolation::None, true) => Access::Real,
            (_, false) => Access::Closed,
        };
        Self { job, folders, access, lack: None, were_used: false }
    }

    /// The public folders that the program has none of its own for, each with its prefix.
    fn shared_folders(&self) -> impl Iterator<Item = (&'static Path, &'static str)> {
        let own = self.folders.view.map_or(&[][..], |view| view.public);
        let all = NAMES.map(Path::new).into_iter().zip(PREFIXES);
        all.filter(move |(name, _)| !own.iter().any(|folder| *name == folder.name))
    }

    /// Gives nothing for a path that lies elsewhere, or beside the job's own files.
    fn public_path(&self, call: &SystemCall, folder: u64, name: u64) -> Option<PublicPath> {
        let mut path = call.name(name).ok()?;
        if path.as_os_str().is_empty() {
            return None;
        }
        if path.is_relative() {
            path = call.descriptor(folder).read_link().ok()?.join(path);
        }
        let (folder, prefix) = self.shared_folders().find(|(at, _)| path.starts_with(at))?;
        let scratch = self.folders.scratch;
        let mut rest = path.strip_prefix(folder).ok()?.components();
        let name = rest.next()?.as_os_str();
        let entry = folder.join(name);
        let listed = self.job.read.iter().chain(&self.job.given).chain(&self.job.write);
        if name == ".." || listed.map(Path::new).chain([scratch]).any(|own| own.starts_with(&entry))
        {
            return None;
        }
        let stand_in = scratch.join(OsString::from_iter([prefix.as_ref(), name]));
        let target = stand_in.components().chain(rest).collect();
        Some(PublicPath { folder, entry, stand_in, target })
    }

    /// Like [`Self::public_path`], if the program has stand-ins.
    fn redirected(&self, call: &SystemCall, folder: u64, name: u64) -> Option<PublicPath> {
        if self.access == Access::StandIns { self.public_path(call, folder, name) } else { None }
    }

    /// What the path in a call's first two arguments means, if the program has made its stand-in.
    pub fn existing(&self, call: &SystemCall) -> Option<PathBuf> {
        let path = self.redirected(call, call.args[0], call.args[1])?;
        path.stand_in.symlink_metadata().ok()?;
        Some(path.target)
    }

    /// Notes a write that is bound to fail on this system, and would work on another.
    fn note_lack(&mut self, folder: &Path, entry: Option<&Path>) {
        let owner = |path: &Path| path.symlink_metadata().map(|data| data.uid()).ok();
        let user = owner(self.folders.scratch);
        let is_open = folder.metadata().is_ok_and(|data| data.mode() & 0o002 != 0);
        if self.access == Access::Closed {
            self.lack = Some(
                "shared memory or a file in /tmp, as this system has no seccomp listener to police them with",
            );
        } else if self.access == Access::Real && !is_open && owner(folder) != user {
            self.lack = Some(
                "shared memory or a temporary file; `chmod 1777 /dev/shm /tmp /var/tmp` opens them to the user that it runs as",
            );
        } else if self.access == Access::Real
            && entry.and_then(owner).is_some_and(|owner| Some(owner) != user)
        {
            self.lack = Some("a name in /tmp, /var/tmp or /dev/shm that another user has taken");
        }
    }

    /// The path that a call is about to write to, if it has a stand-in.
    fn written(&mut self, call: &SystemCall) -> Option<PublicPath> {
        let path = self.public_path(call, call.args[0], call.args[1])?;
        if self.access == Access::StandIns {
            self.were_used |= path.folder != "/dev/shm";
            return Some(path);
        }
        // A deeper path is in a folder that the program made, or that was never its own.
        if path.target == path.stand_in {
            self.note_lack(path.folder, Some(&path.entry));
        }
        None
    }

    /// A listing of a public folder would hold none of the program's names, so it is refused.
    pub fn note_listing(&mut self, call: &SystemCall) {
        if call.args[2] as i32 & libc::O_DIRECTORY != 0
            && call.name(call.args[1]).is_ok_and(|path| NAMES.map(Path::new).contains(&&*path))
        {
            self.were_used = true;
        }
    }

    pub fn open_for_writing(&mut self, call: &SystemCall) -> io::Result<BrokerReply> {
        let Some(path) = self.written(call) else { return Ok(BrokerReply::Proceed) };
        self.folders.open(&path.target, call)
    }

    /// Serves an `openat` with O_TMPFILE, as C's `tmpfile` makes.
    pub fn open_unnamed(&mut self, call: &SystemCall) -> io::Result<BrokerReply> {
        let folder = call.name(call.args[1])?;
        if self.shared_folders().any(|(public, _)| folder == public) {
            if self.access == Access::StandIns {
                return OwnFolders::open_as_asked(self.folders.scratch, call);
            }
            self.note_lack(&folder, None);
        }
        self.open_for_writing(call)
    }

    pub fn make_folder(&mut self, call: &SystemCall) -> io::Result<BrokerReply> {
        let Some(path) = self.written(call) else { return Ok(BrokerReply::Proceed) };
        self.folders.carry_out(&path.target, call, call.args[2] & 0o777)
    }

    pub fn remove(&mut self, call: &SystemCall) -> io::Result<BrokerReply> {
        let Some(path) = self.redirected(call, call.args[0], call.args[1]) else {
            return Ok(BrokerReply::Proceed);
        };
        self.folders.carry_out(&path.target, call, call.args[2])
    }

    pub fn link_or_rename(&mut self, call: &SystemCall) -> io::Result<BrokerReply> {
        let ends = [0, 2].map(|at| self.redirected(call, call.args[at], call.args[at + 1]));
        let meant = |end: &Option<PublicPath>, at: usize| match end {
            Some(path) => Ok(path.target.clone()),
            None => call.path(call.args[at], call.args[at + 1]),
        };
        let (Ok(from), Ok(to)) = (meant(&ends[0], 0), meant(&ends[1], 2)) else {
            return Ok(BrokerReply::Proceed);
        };
        self.folders.link_or_rename(&from, &to, call)
    }
}
