//! Runs programs as a user who owns nothing, where the judge is root and has no other way.
//! Each launcher has a user of its own, so programs that run together cannot reach each other.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::Path;
use std::sync::OnceLock;

use rustix::thread::CapabilitySet;

use super::named;

/// Distributions, systemd and container engines hand out no ids from here to 2,000,000,000.
const FIRST_ID: u32 = 1_900_000_000;

/// What the launcher needs in order to start that user's programs, end them and remove their files.
pub const CAPABILITIES: CapabilitySet = CapabilitySet::SETUID
    .union(CapabilitySet::SETGID)
    .union(CapabilitySet::KILL)
    .union(CapabilitySet::DAC_OVERRIDE)
    .union(CapabilitySet::FOWNER);

static ID: OnceLock<u32> = OnceLock::new();

/// The outermost folder above `path` that other users cannot pass through.
pub fn closed_folder_above(path: &Path) -> Option<&Path> {
    let is_closed = |folder: &&Path| folder.metadata().is_ok_and(|data| data.mode() & 0o001 == 0);
    path.ancestors().skip(1).filter(is_closed).last()
}

/// Chooses the id of the user and the group that this launcher's programs get.
pub fn choose(folder: &Path) -> io::Result<u32> {
    if !rustix::process::geteuid().is_root() {
        return Err(io::Error::other("the judge is not root"));
    }
    let lacking =
        (CAPABILITIES | CapabilitySet::CHOWN) - rustix::thread::capabilities(None)?.effective;
    if let Some((name, _)) = lacking.iter_names().next() {
        return Err(io::Error::other(format!("root lacks CAP_{name}")));
    }
    if let Some(closed) = closed_folder_above(folder) {
        let closed = closed.display();
        return Err(io::Error::other(format!(
            "TMPDIR is in {closed}, which is closed to other users"
        )));
    }
    let id = FIRST_ID + std::process::id();
    // A rootless container has only a few ids.
    named(&format!("use the id {id}"), chown(folder, None, Some(id)))?;
    fs::set_permissions(folder, Permissions::from_mode(0o710))?;
    // SAFETY: the list is empty.
    if unsafe { libc::setgroups(0, std::ptr::null()) } != 0 {
        return named("leave root's groups", Err(io::Error::last_os_error()));
    }
    Ok(*ID.get_or_init(|| id))
}

/// Makes this process the chosen user's for good, if there is one. It allocates nothing.
pub fn become_chosen() -> io::Result<()> {
    let Some(&id) = ID.get() else { return Ok(()) };
    for call in [libc::SYS_setresgid, libc::SYS_setresuid] {
        // SAFETY: the call takes three numbers. The C library's own would signal the launcher's threads.
        if unsafe { libc::syscall(call, id, id, id) } != 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(())
}

/// Has the launcher use files as user `id`. The broker then does nothing that the program could not,
/// and may read the program's memory without CAP_SYS_PTRACE, which Docker withholds.
pub fn use_files_as(id: u32) -> FilesAsOtherUser {
    set_file_ids(id);
    FilesAsOtherUser
}

/// Dropping this makes the launcher root again.
pub struct FilesAsOtherUser;

impl Drop for FilesAsOtherUser {
    fn drop(&mut self) {
        set_file_ids(0);
    }
}

fn set_file_ids(id: u32) {
    // SAFETY: each call takes one number.
    unsafe {
        libc::setfsgid(id);
        libc::setfsuid(id);
    }
}
