//! The launcher's own system calls, which are exempt from the seccomp filter.
//!
//! The launcher lives under the filter that its programs inherit, so a plain call could be refused,
//! or be handed to the launcher itself and never return. An exempt call carries a random key in its
//! unused sixth argument. In the judge, which has no filter, these work as the plain calls do.

use std::ffi::{CString, c_long};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const CWD: usize = libc::AT_FDCWD as usize;

static KEY: AtomicU64 = AtomicU64::new(0);

pub fn random() -> io::Result<u64> {
    let mut bytes = [0; 8];
    rustix::rand::getrandom(&mut bytes, rustix::rand::GetRandomFlags::empty())?;
    Ok(u64::from_ne_bytes(bytes))
}

/// Chooses the key that this process's exempt calls carry from now on.
pub fn choose_key() -> io::Result<u64> {
    let key = random()?;
    KEY.store(key, Relaxed);
    Ok(key)
}

/// Makes a call that the filter would refuse to a program.
///
/// # Safety
/// The arguments must be valid for that call.
pub unsafe fn syscall<const N: usize>(call: c_long, arguments: [usize; N]) -> io::Result<c_long> {
    const { assert!(N <= 5, "the sixth argument is the key") };
    let [a, b, c, d, e] = std::array::from_fn(|at| arguments.get(at).copied().unwrap_or(0));
    match unsafe { libc::syscall(call, a, b, c, d, e, KEY.load(Relaxed)) } {
        -1 => Err(io::Error::last_os_error()),
        result => Ok(result),
    }
}

/// Sends SIGKILL to a process, or to a group if `target` is negative.
pub fn kill(target: i32) {
    // SAFETY: the call takes two numbers.
    let _ = unsafe { syscall(libc::SYS_kill, [target as usize, libc::SIGKILL as usize]) };
}

pub fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let path = c_path(path)?;
    // SAFETY: the path is a C string that outlives the call.
    unsafe { syscall(libc::SYS_fchmodat, [CWD, path.as_ptr() as usize, mode as usize]) }.map(drop)
}

/// Sets the time of modification to one long past, so that any later change shows.
pub fn backdate(file: &File) -> io::Result<()> {
    let times = [libc::timespec { tv_sec: 1_000_000_000, tv_nsec: 0 }; 2];
    let arguments = [file.as_raw_fd() as usize, 0, times.as_ptr() as usize];
    // SAFETY: with no path the call acts on the descriptor, and it reads two times.
    unsafe { syscall(libc::SYS_utimensat, arguments) }.map(drop)
}

pub fn remove_file(path: &Path) -> io::Result<()> {
    let path = c_path(path)?;
    // SAFETY: the path is a C string that outlives the call.
    unsafe { syscall(libc::SYS_unlinkat, [CWD, path.as_ptr() as usize]) }.map(drop)
}

/// The descriptor closes on exec.
pub fn open(path: &Path, flags: i32, mode: u32) -> io::Result<File> {
    let (path, flags) = (c_path(path)?, flags | libc::O_CLOEXEC);
    let arguments = [CWD, path.as_ptr() as usize, flags as usize, mode as usize];
    // SAFETY: the path is a C string that outlives the call, and the descriptor is new.
    Ok(unsafe { File::from_raw_fd(syscall(libc::SYS_openat, arguments)? as i32) })
}

pub fn write(path: &Path, text: &str) -> io::Result<()> {
    open(path, libc::O_WRONLY | libc::O_CREAT | libc::O_TRUNC, 0o666)?.write_all(text.as_bytes())
}

/// Makes a folder, and those above it, unless they are there.
pub fn make_folders(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    if let Some(parent) = path.parent() {
        make_folders(parent)?;
    }
    let path = c_path(path)?;
    // SAFETY: the path is a C string that outlives the call.
    unsafe { syscall(libc::SYS_mkdirat, [CWD, path.as_ptr() as usize, 0o777]) }.map(drop)
}

pub fn remove_folder(path: &Path) -> io::Result<()> {
    let path = c_path(path)?;
    let arguments = [CWD, path.as_ptr() as usize, libc::AT_REMOVEDIR as usize];
    // SAFETY: the path is a C string that outlives the call.
    unsafe { syscall(libc::SYS_unlinkat, arguments) }.map(drop)
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let (from, to) = (c_path(from)?, c_path(to)?);
    let arguments = [CWD, from.as_ptr() as usize, CWD, to.as_ptr() as usize];
    // SAFETY: the paths are C strings that outlive the call.
    unsafe { syscall(libc::SYS_renameat2, arguments) }.map(drop)
}
