//! The calls on files that the launcher carries out for a program, inside the program's own folders.

use std::ffi::OsString;
use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use libc::AT_FDCWD;

use super::call::{BrokerReply, SystemCall};
use crate::exempt::{self, c_path, set_mode};
use crate::isolation::view::ShownView;
use crate::pinned::PinnedFile;

/// The folders that one program may change.
#[derive(Clone, Copy)]
pub struct OwnFolders<'a> {
    pub scratch: &'a Path,
    pub writable: &'a [OsString],
    pub view: Option<ShownView<'a>>,
    /// Whether the program runs as a user who owns nothing but what it was given or has made.
    pub is_other_user: bool,
}

impl OwnFolders<'_> {
    /// The view's own /tmp and the like. All that is mounted in them is read-only, or `writable`.
    fn public(&self) -> impl Iterator<Item = &Path> {
        self.view.iter().flat_map(|view| view.public).map(|folder| folder.shown.as_path())
    }

    /// Whether a file lies in the scratch folder, or in the view's own /tmp and on no mount there.
    pub fn is_private(&self, file: &PinnedFile) -> bool {
        if file.real.starts_with(self.scratch) {
            return true;
        }
        let Some(view) = self.view else { return false };
        let identity = |data: Metadata| (data.dev(), data.ino());
        let below_mounts =
            PinnedFile::open(&view.outside(&file.real)).and_then(|real| real.held.metadata());
        match (file.held.metadata(), below_mounts) {
            (Ok(shown), Ok(real)) => {
                self.public().any(|folder| file.real.starts_with(folder))
                    && identity(shown) == identity(real)
            }
            _ => false,
        }
    }

    /// Opens a file, if it is the program's own. Otherwise the attempt is noted in `refused`.
    fn own_file(&self, path: &Path, refused: &mut Option<String>) -> io::Result<PinnedFile> {
        let file = PinnedFile::open(path)?;
        let is_its_users =
            self.is_other_user && file.held.metadata()?.uid() == self.scratch.metadata()?.uid();
        // A public folder's own time is what tells the launcher that it was used.
        let is_temporary =
            self.public().any(|folder| file.real.starts_with(folder) && file.real != folder)
                && !self.writable.iter().any(|folder| file.real.starts_with(folder));
        if !file.real.starts_with(self.scratch) && !is_temporary && !is_its_users {
            refused.get_or_insert_with(|| format!("change {}", file.real.display()));
            return Err(io::Error::from_raw_os_error(libc::EPERM));
        }
        Ok(file)
    }

    pub fn chmod(
        &self,
        path: &Path,
        call: &SystemCall,
        refused: &mut Option<String>,
    ) -> io::Result<BrokerReply> {
        let file = self.own_file(path, refused)?;
        set_mode(&file.handle, call.args[2] as u32 & 0o777).map(|()| BrokerReply::Done)
    }

    pub fn truncate(
        &self,
        path: &Path,
        call: &SystemCall,
        refused: &mut Option<String>,
    ) -> io::Result<BrokerReply> {
        let file = self.own_file(path, refused)?;
        let handle = c_path(&file.handle)?;
        let arguments = [handle.as_ptr() as usize, call.args[2] as usize];
        // SAFETY: the call takes a C string and a length.
        unsafe { exempt::syscall(libc::SYS_truncate, arguments) }.map(|_| BrokerReply::Done)
    }

    pub fn set_times(
        &self,
        path: &Path,
        call: &SystemCall,
        refused: &mut Option<String>,
    ) -> io::Result<BrokerReply> {
        let file = self.own_file(path, refused)?;
        let handle = c_path(&file.handle)?;
        let mut copy = [0u8; 2 * size_of::<libc::timespec>()];
        let times = match call.args[2] {
            0 => 0,
            address => call.read(address, &mut copy).map(|_| copy.as_ptr() as usize)?,
        };
        let arguments = [AT_FDCWD as usize, handle.as_ptr() as usize, times, 0];
        // SAFETY: the path is a C string, and the times are null or two timespecs.
        unsafe { exempt::syscall(libc::SYS_utimensat, arguments) }.map(|_| BrokerReply::Done)
    }

    /// A name in one of the program's own folders: that folder, held open, and a path through it.
    fn own_entry(&self, path: &Path) -> Option<(PinnedFile, PathBuf)> {
        let mut parent = PinnedFile::open(path.parent()?).ok()?;
        let mut own = self.writable.iter().map(Path::new).chain([self.scratch]);
        let is_listed = own.any(|folder| parent.real.starts_with(folder));
        if !is_listed && !self.public().any(|folder| parent.real.starts_with(folder)) {
            return None;
        }
        // Each is a mount of its own in a view, and no name can move from one mount to another.
        if let Some(view) = self.view {
            let real = if is_listed { view.real(&parent.real) } else { view.outside(&parent.real) };
            let real = PinnedFile::open(&real).ok()?;
            let identity =
                |file: &PinnedFile| file.held.metadata().map(|data| (data.dev(), data.ino())).ok();
            if identity(&real)? != identity(&parent)? {
                return None;
            }
            parent = real;
        }
        let entry = parent.handle.join(path.file_name()?);
        Some((parent, entry))
    }

    /// Carries out an `openat` on `path` in place of the call's own.
    pub fn open(&self, path: &Path, call: &SystemCall) -> io::Result<BrokerReply> {
        match self.own_entry(path) {
            Some((_parent, entry)) => Self::open_as_asked(&entry, call),
            None => Ok(BrokerReply::Proceed),
        }
    }

    /// The program must have no way to change the folders that lead to `path`.
    pub fn open_as_asked(path: &Path, call: &SystemCall) -> io::Result<BrokerReply> {
        use libc::{O_ACCMODE, O_APPEND, O_CREAT, O_EXCL, O_TMPFILE, O_TRUNC};
        let asked = call.args[2] as i32;
        let kept = asked & (O_ACCMODE | O_APPEND | O_CREAT | O_EXCL | O_TMPFILE | O_TRUNC);
        // The program may have put a link or a pipe there, and the launcher is not confined.
        let flags = kept | libc::O_NOFOLLOW | libc::O_NONBLOCK;
        let file = exempt::open(path, flags, call.args[3] as u32 & 0o777)?.into();
        Ok(BrokerReply::Opened { file, closes_on_exec: asked & libc::O_CLOEXEC != 0 })
    }

    /// Carries out a `mkdirat`, an `unlinkat` or a `faccessat` on `path`, with this third argument.
    pub fn carry_out(&self, path: &Path, call: &SystemCall, third: u64) -> io::Result<BrokerReply> {
        let Some((_parent, entry)) = self.own_entry(path) else { return Ok(BrokerReply::Proceed) };
        let entry = c_path(&entry)?;
        let arguments = [AT_FDCWD as usize, entry.as_ptr() as usize, third as usize];
        // SAFETY: the path is a C string, and each of these calls takes a number after it.
        unsafe { exempt::syscall(call.number, arguments) }.map(|_| BrokerReply::Done)
    }

    /// Landlock's first version refuses every link and rename across folders, and a view refuses
    /// those between /tmp and the working folder.
    pub fn link_or_rename(
        &self,
        from: &Path,
        to: &Path,
        call: &SystemCall,
    ) -> io::Result<BrokerReply> {
        let flags = call.args[4];
        // The other flags follow a link, which could lead outside, or make a device.
        let harmless = match call.number {
            libc::SYS_renameat2 => libc::RENAME_NOREPLACE | libc::RENAME_EXCHANGE,
            _ => 0,
        };
        let (from, to) = (self.own_entry(from), self.own_entry(to));
        let (Some((_source, from)), Some((_target, to)), 0) = (from, to, flags as u32 & !harmless)
        else {
            return Ok(BrokerReply::Proceed);
        };
        let (cwd, from, to) = (AT_FDCWD as usize, c_path(&from)?, c_path(&to)?);
        let arguments = [cwd, from.as_ptr() as usize, cwd, to.as_ptr() as usize, flags as usize];
        // SAFETY: both paths are C strings.
        unsafe { exempt::syscall(call.number, arguments) }.map(|_| BrokerReply::Done)
    }
}
