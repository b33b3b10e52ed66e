//! The calls that change the launcher's own mount namespace.

use std::ffi::{CStr, OsString, c_ulong};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use libc::*;

use crate::exempt::{self, c_path};

fn mount(source: &CStr, target: &Path, kind: &CStr, flags: c_ulong) -> io::Result<()> {
    let target = c_path(target)?;
    let [source, target, kind] = [source, &target, kind].map(|text| text.as_ptr() as usize);
    // SAFETY: the three are C strings that outlive the call.
    unsafe { exempt::syscall(SYS_mount, [source, target, kind, flags as usize]) }.map(drop)
}

/// Mounts a new file system of this kind, such as `proc`.
pub fn new(kind: &CStr, target: &Path) -> io::Result<()> {
    mount(kind, target, kind, MS_NOSUID | MS_NODEV | MS_NOEXEC)
}

/// Mounts a new set of pseudo-terminals. It is small, as all sets draw on one pool.
pub fn new_terminals(target: &Path) -> io::Result<()> {
    let (target, options) = (c_path(target)?, c"newinstance,ptmxmode=0666,max=64");
    let [kind, target, options] = [c"devpts", &target, options].map(|text| text.as_ptr() as usize);
    let flags = (MS_NOSUID | MS_NOEXEC) as usize;
    // SAFETY: the three are C strings that outlive the call.
    unsafe { exempt::syscall(SYS_mount, [kind, target, kind, flags, options]) }.map(drop)
}

/// Shows `source`, with all that is mounted below it, at `target` too.
pub fn bind(source: &Path, target: &Path) -> io::Result<()> {
    mount(&c_path(source)?, target, c"", MS_BIND | MS_REC)
}

/// Changes the mount at `target`, as `flags` say.
pub fn change(target: &Path, flags: c_ulong) -> io::Result<()> {
    mount(c"", target, c"", flags)
}

/// Files that are open on the mount stay usable.
pub fn detach(target: &Path) -> io::Result<()> {
    let target = c_path(target)?;
    let arguments = [target.as_ptr() as usize, MNT_DETACH as usize];
    // SAFETY: the path is a C string that outlives the call.
    unsafe { exempt::syscall(SYS_umount2, arguments) }.map(drop)
}

/// Makes the mount at `target` read-only, and all that are below it.
pub fn make_read_only(target: &Path) -> io::Result<()> {
    const MOUNT_SETATTR: c_long = 442;
    const RECURSIVE: usize = 0x8000;
    // The first word of `mount_attr` holds the attributes to set, and 1 means read-only.
    let (path, attributes) = (c_path(target)?, [1u64, 0, 0, 0]);
    let (cwd, size) = (AT_FDCWD as usize, size_of_val(&attributes));
    let arguments = [cwd, path.as_ptr() as usize, RECURSIVE, attributes.as_ptr() as usize, size];
    // SAFETY: the call reads the path and that many bytes.
    if unsafe { exempt::syscall(MOUNT_SETATTR, arguments) }.is_ok() {
        return Ok(());
    }
    // Before Linux 5.12, each mount is changed by itself.
    remount_read_only(target)?;
    for point in mount_points(&std::fs::read("/proc/self/mountinfo")?) {
        if point != target && point.starts_with(target) && point.exists() {
            remount_read_only(&point)?;
        }
    }
    Ok(())
}

fn remount_read_only(target: &Path) -> io::Result<()> {
    // A user namespace may not clear these flags. `statvfs` gives them under the same bits.
    let kept = rustix::fs::statvfs(target)?.f_flag.bits() & (MS_NOSUID | MS_NODEV | MS_NOEXEC);
    change(target, MS_REMOUNT | MS_BIND | MS_RDONLY | kept)
}

/// The fifth field of each line, where a space is written `\040`.
fn mount_points(mountinfo: &[u8]) -> Vec<PathBuf> {
    let unescape = |field: &[u8]| {
        let mut pieces = field.split(|&byte| byte == b'\\');
        let mut path = pieces.next().unwrap_or_default().to_vec();
        for piece in pieces {
            let (digits, rest) = piece.split_at(piece.len().min(3));
            path.push(digits.iter().fold(0, |byte, digit| byte << 3 | digit & 7));
            path.extend(rest);
        }
        PathBuf::from(OsString::from_vec(path))
    };
    let lines = mountinfo.split(|&byte| byte == b'\n');
    lines.filter_map(|line| line.split(|&byte| byte == b' ').nth(4)).map(unescape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mount_point_may_hold_spaces_and_backslashes() {
        let table = b"1 2 0:1 / /usr rw - ext4 a rw\n3 1 0:2 / /a\\040b\\1347 rw - tmpfs a rw\n";
        assert_eq!(mount_points(table), ["/usr", "/a b\\7"].map(PathBuf::from));
    }
}
