//! Files that pass between the judge and a program that it does not trust.

use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::LazyLock;

use rustix::fs::{MemfdFlags, Mode, OFlags, SealFlags};

/// A file with no name, for a program's input. Unlike a pipe it can be mapped
/// and rewound, and unlike the case file it can be opened as /dev/stdin.
pub fn memory_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("input", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?.into())
}

/// Rewinds a memory file and makes it read-only for good.
pub fn seal(file: &mut File) -> io::Result<()> {
    // With the plain write seal, Linux before 6.7 refuses even a read-only shared map.
    // gVisor accepts the newer seal, and ignores it.
    static NEWER_SEAL_HOLDS: LazyLock<bool> = LazyLock::new(|| {
        memory_file().is_ok_and(|file| {
            rustix::fs::fcntl_add_seals(&file, SealFlags::FUTURE_WRITE).is_ok()
                && rustix::io::write(&file, b"!").is_err()
        })
    });
    let write = if *NEWER_SEAL_HOLDS { SealFlags::FUTURE_WRITE } else { SealFlags::WRITE };
    let seals = SealFlags::SHRINK | SealFlags::GROW | write | SealFlags::SEAL;
    rustix::fs::fcntl_add_seals(&*file, seals)?;
    file.rewind()
}

/// Opens a file again, for reading from a position of its own.
pub fn reopen(file: &File) -> io::Result<File> {
    File::open(format!("/proc/self/fd/{}", file.as_raw_fd()))
}

#[derive(Clone, Copy)]
pub enum ByteLock {
    /// This lock waits for an exclusive one to go.
    Shared,
    /// This lock is not waited for: if another is held, the error is `WouldBlock`.
    Exclusive,
    Unlocked,
}

/// Locks one byte of a file, so that one descriptor can hold any number of locks.
pub fn lock_byte(file: &File, offset: u32, lock: ByteLock) -> io::Result<()> {
    let (kind, command) = match lock {
        ByteLock::Shared => (libc::F_RDLCK, libc::F_OFD_SETLKW),
        ByteLock::Exclusive => (libc::F_WRLCK, libc::F_OFD_SETLK),
        ByteLock::Unlocked => (libc::F_UNLCK, libc::F_OFD_SETLK),
    };
    let range = libc::flock {
        l_type: kind as i16,
        l_whence: libc::SEEK_SET as i16,
        l_start: offset.into(),
        l_len: 1,
        l_pid: 0,
    };
    // SAFETY: the call reads one `flock`.
    match unsafe { libc::fcntl(file.as_raw_fd(), command, &range) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Opens a file that a program left behind, unless it is a link to the answer,
/// a pipe that would hang us, or anything else but a plain file.
pub fn open_untrusted(path: &Path) -> Option<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty()).ok()?);
    file.metadata().ok()?.is_file().then_some(file)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_sealed_input_can_be_read_twice_and_never_changed() {
        let mut file = memory_file().unwrap();
        file.write_all(b"1 2").unwrap();
        seal(&mut file).unwrap();
        assert!(file.write_all(b"3").is_err() && file.set_len(0).is_err());
        assert_eq!(io::read_to_string(&file).unwrap(), "1 2");
        assert_eq!(io::read_to_string(reopen(&file).unwrap()).unwrap(), "1 2");
    }

    #[test]
    fn only_a_plain_file_is_taken_from_a_program() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        std::fs::write(path("plain"), "").unwrap();
        std::os::unix::fs::symlink(path("plain"), path("link")).unwrap();
        rustix::fs::mkfifoat(rustix::fs::CWD, path("pipe"), Mode::RUSR).unwrap();
        let opens =
            ["plain", "link", "pipe", "."].map(|name| open_untrusted(&path(name)).is_some());
        assert_eq!(opens, [true, false, false, false]);
    }
}
