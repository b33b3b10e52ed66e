//! The calls on files that the launcher carries out for a program, inside the program's own folders.

use std::ffi::{CString, OsString};
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use libc::AT_FDCWD;
use rustix::fs::{Mode, OFlags};

use super::call::{BrokerReply, SystemCall};
use crate::exempt::{self, c_path, remove_file, set_mode};

const SHARED_MEMORY: &str = "/dev/shm";

/// A file or folder that is held open, so that its name cannot come to mean another.
pub struct PinnedFile {
    pub held: File,
    /// A path that leads to the file itself for as long as it is held.
    pub handle: PathBuf,
    pub real: PathBuf,
}

impl PinnedFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        Self::open_with(path, OFlags::empty())
    }

    pub fn open_with(path: &Path, flags: OFlags) -> io::Result<Self> {
        let fd = rustix::fs::open(path, flags | OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let handle = PathBuf::from(format!("/proc/self/fd/{}", fd.as_raw_fd()));
        Ok(Self { real: handle.read_link()?, handle, held: fd.into() })
    }
}

/// The folders that one program may change.
pub struct OwnFolders<'a> {
    pub scratch: &'a Path,
    pub writable: &'a [OsString],
    /// Without a listener, no descriptor can be handed over, so /dev/shm is left as it is.
    pub has_listener: bool,
}

impl OwnFolders<'_> {
    /// Opens the file in a call's first two arguments, if it is inside the scratch folder.
    /// Otherwise the attempt is noted in `refused`.
    fn own_file(&self, call: &SystemCall, refused: &mut Option<String>) -> io::Result<PinnedFile> {
        let file = PinnedFile::open(&call.path(call.args[0], call.args[1])?)?;
        if !file.real.starts_with(self.scratch) {
            refused.get_or_insert_with(|| format!("change {}", file.real.display()));
            return Err(io::Error::from_raw_os_error(libc::EPERM));
        }
        Ok(file)
    }

    pub fn chmod(
        &self,
        call: &SystemCall,
        refused: &mut Option<String>,
    ) -> io::Result<BrokerReply> {
        let file = self.own_file(call, refused)?;
        set_mode(&file.handle, call.args[2] as u32 & 0o777).map(|()| BrokerReply::Done)
    }

    pub fn set_times(
        &self,
        call: &SystemCall,
        refused: &mut Option<String>,
    ) -> io::Result<BrokerReply> {
        let file = self.own_file(call, refused)?;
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

    /// The file in the scratch folder that stands for `path`, if that is in /dev/shm. So named
    /// semaphores and shared memory work, count as the program's files, and end with the case.
    fn shared_memory_file(&self, path: &Path) -> Option<PathBuf> {
        if !self.has_listener || path.parent() != Some(Path::new(SHARED_MEMORY)) {
            return None;
        }
        let name = path.file_name()?;
        Some(self.scratch.join(OsString::from_iter([".shm-".as_ref(), name])))
    }

    /// Whether the call names shared memory that the broker cannot give the program.
    pub fn lacks_shared_memory(&self, call: &SystemCall) -> bool {
        let is_shared = |path: PathBuf| path.parent() == Some(Path::new(SHARED_MEMORY));
        !self.has_listener && call.path(call.args[0], call.args[1]).is_ok_and(is_shared)
    }

    fn named_shared_memory(&self, call: &SystemCall) -> Option<PathBuf> {
        self.shared_memory_file(&call.path(call.args[0], call.args[1]).ok()?)
    }

    pub fn open_shared_memory(&self, call: &SystemCall) -> io::Result<BrokerReply> {
        let Some(path) = self.named_shared_memory(call) else { return Ok(BrokerReply::Proceed) };
        let asked = call.args[2] as i32 & (libc::O_CREAT | libc::O_EXCL | libc::O_TRUNC);
        // The program may have put a link or a pipe there, and the launcher is not confined.
        let flags = asked | libc::O_RDWR | libc::O_NOFOLLOW | libc::O_NONBLOCK | libc::O_CLOEXEC;
        let path = c_path(&path)?;
        let arguments = [AT_FDCWD as usize, path.as_ptr() as usize, flags as usize, 0o600];
        // SAFETY: the path is a C string, and the descriptor is new.
        let file =
            unsafe { OwnedFd::from_raw_fd(exempt::syscall(libc::SYS_openat, arguments)? as i32) };
        Ok(BrokerReply::Opened { file, closes_on_exec: true })
    }

    pub fn remove_shared_memory(&self, call: &SystemCall) -> io::Result<BrokerReply> {
        let Some(path) = self.named_shared_memory(call) else { return Ok(BrokerReply::Proceed) };
        remove_file(&path).map(|()| BrokerReply::Done)
    }

    /// A name in one of the program's own folders: that folder, held open, and a path through it.
    fn own_entry(
        &self,
        call: &SystemCall,
        folder: u64,
        name: u64,
    ) -> Option<(PinnedFile, CString)> {
        let path = call.path(folder, name).ok()?;
        let path = self.shared_memory_file(&path).unwrap_or(path);
        let parent = PinnedFile::open(path.parent()?).ok()?;
        let mut own = self.writable.iter().map(Path::new).chain([self.scratch]);
        if !own.any(|folder| parent.real.starts_with(folder)) {
            return None;
        }
        let entry = c_path(&parent.handle.join(path.file_name()?)).ok()?;
        Some((parent, entry))
    }

    /// Landlock's first version refuses every link and rename across folders, and a semaphore is
    /// made by a link in /dev/shm.
    pub fn link_or_rename(&self, call: &SystemCall) -> io::Result<BrokerReply> {
        let [from_folder, from_name, to_folder, to_name, flags, _] = call.args;
        // The other flags follow a link, which could lead outside, or make a device.
        let harmless = match call.number {
            libc::SYS_renameat2 => libc::RENAME_NOREPLACE | libc::RENAME_EXCHANGE,
            _ => 0,
        };
        let from = self.own_entry(call, from_folder, from_name);
        let to = self.own_entry(call, to_folder, to_name);
        let (Some((_source, from)), Some((_target, to)), 0) = (from, to, flags as u32 & !harmless)
        else {
            return Ok(BrokerReply::Proceed);
        };
        let cwd = AT_FDCWD as usize;
        let arguments = [cwd, from.as_ptr() as usize, cwd, to.as_ptr() as usize, flags as usize];
        // SAFETY: both paths are C strings.
        unsafe { exempt::syscall(call.number, arguments) }.map(|_| BrokerReply::Done)
    }
}
