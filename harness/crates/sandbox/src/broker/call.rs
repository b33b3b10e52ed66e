//! A system call that waits for the broker, and the replies that it can get.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use libc::{AT_FDCWD, c_long};

use crate::syscalls::RENAMEAT;

/// A system call that a thread is stopped in.
pub struct SystemCall {
    pub thread: u32,
    pub number: c_long,
    pub args: [u64; 6],
}

pub enum BrokerReply {
    /// The call returns zero without reaching the kernel.
    Done,
    /// The kernel makes the call, and Landlock judges it.
    Proceed,
    /// The call returns a copy of this descriptor.
    Opened { file: OwnedFd, closes_on_exec: bool },
}

impl SystemCall {
    /// Reads from the caller's memory.
    pub fn read(&self, address: u64, buffer: &mut [u8]) -> io::Result<usize> {
        File::open(format!("/proc/{}/mem", self.thread))?.read_at(buffer, address)
    }

    /// Writes to the caller's memory.
    pub fn write(&self, address: u64, bytes: &[u8]) -> io::Result<()> {
        let memory = File::options().write(true).open(format!("/proc/{}/mem", self.thread))?;
        memory.write_all_at(bytes, address)
    }

    /// The first two words of a structure in the caller's memory.
    pub fn two_words(&self, address: u64) -> Option<[u64; 2]> {
        let mut words = [[0; 8]; 2];
        if address == 0 {
            return None;
        }
        self.read(address, words.as_flattened_mut()).ok()?;
        Some(words.map(u64::from_ne_bytes))
    }

    /// A path that leads to one of the caller's open files, or to its working folder.
    pub fn descriptor(&self, number: u64) -> PathBuf {
        PathBuf::from(match number as i32 {
            AT_FDCWD => format!("/proc/{}/cwd", self.thread),
            fd => format!("/proc/{}/fd/{fd}", self.thread),
        })
    }

    /// The name at an address in the caller's memory. A null name is empty.
    pub fn name(&self, address: u64) -> io::Result<PathBuf> {
        if address == 0 {
            return Ok(PathBuf::new());
        }
        let mut text = [0; libc::PATH_MAX as usize];
        let length = self.read(address, &mut text)?;
        let text = text[..length].split(|&byte| byte == 0).next().unwrap_or_default();
        Ok(OsStr::from_bytes(text).into())
    }

    /// The path that a folder's descriptor and a name mean to the caller. A null name is the descriptor's file.
    pub fn path(&self, folder: u64, name: u64) -> io::Result<PathBuf> {
        let folder = self.descriptor(folder);
        if name == 0 { Ok(folder) } else { Ok(folder.join(self.name(name)?)) }
    }

    /// Turns an older call into the `*at` call that does the same.
    pub fn in_modern_form(self) -> Self {
        let [a, b, c, d, ..] = self.args;
        #[cfg(target_arch = "x86_64")]
        let cwd = AT_FDCWD as u64;
        let (number, [a, b, c, d]) = match self.number {
            #[cfg(target_arch = "x86_64")]
            libc::SYS_chmod => (libc::SYS_fchmodat, [cwd, a, b, 0]),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_open => (libc::SYS_openat, [cwd, a, b, c]),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_unlink => (libc::SYS_unlinkat, [cwd, a, 0, 0]),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_link => (libc::SYS_linkat, [cwd, a, cwd, b]),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_rename => (libc::SYS_renameat2, [cwd, a, cwd, b]),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_stat => (libc::SYS_newfstatat, [cwd, a, b, 0]),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_lstat => {
                (libc::SYS_newfstatat, [cwd, a, b, libc::AT_SYMLINK_NOFOLLOW as u64])
            }
            #[cfg(target_arch = "x86_64")]
            libc::SYS_mkdir => (libc::SYS_mkdirat, [cwd, a, b, 0]),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_rmdir => (libc::SYS_unlinkat, [cwd, a, libc::AT_REMOVEDIR as u64, 0]),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_access => (libc::SYS_faccessat, [cwd, a, b, 0]),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_inotify_init => (libc::SYS_inotify_init1, [0; 4]),
            libc::SYS_truncate => (libc::SYS_truncate, [AT_FDCWD as u64, a, b, 0]),
            libc::SYS_faccessat2 => (libc::SYS_faccessat, [a, b, c, 0]),
            libc::SYS_fstat => (libc::SYS_newfstatat, [a, 0, b, libc::AT_EMPTY_PATH as u64]),
            RENAMEAT => (libc::SYS_renameat2, [a, b, c, d]),
            libc::SYS_fchmod => (libc::SYS_fchmodat, [a, 0, b, 0]),
            _ => return self,
        };
        Self { number, args: [a, b, c, d, 0, 0], ..self }
    }
}

pub fn error_number(error: &io::Error) -> i32 {
    error.raw_os_error().unwrap_or(libc::EPERM)
}
