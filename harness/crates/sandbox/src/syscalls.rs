//! The system calls that the filter treats alike whatever their arguments, by what it does with them.

use libc::*;

pub use arch::RENAMEAT;

/// The older forms of calls, which only this architecture has.
#[cfg(target_arch = "x86_64")]
pub mod arch {
    use libc::*;
    pub const AUDIT: u32 = 0xc000_003e;
    pub const BROKERED: &[c_long] = &[SYS_chmod];
    pub const REFUSED: &[c_long] = &[SYS_utime, SYS_utimes, SYS_futimesat, SYS_iopl, SYS_ioperm];
    pub const IGNORED: &[c_long] = &[SYS_chown, SYS_lchown];
    pub const MISSED: &[c_long] = &[SYS_inotify_init];
    pub const OPEN: &[c_long] = &[SYS_open];
    pub const STAT: &[c_long] = &[SYS_stat, SYS_lstat];
    pub const LINK: &[c_long] = &[SYS_link];
    pub const UNLINK: &[c_long] = &[SYS_unlink];
    pub const MKDIR: &[c_long] = &[SYS_mkdir];
    pub const RMDIR: &[c_long] = &[SYS_rmdir];
    pub const ACCESS: &[c_long] = &[SYS_access];
    pub const RENAME: &[c_long] = &[SYS_rename];
    pub const RENAMEAT: c_long = SYS_renameat;
}

#[cfg(target_arch = "aarch64")]
pub mod arch {
    use libc::c_long;
    pub const AUDIT: u32 = 0xc000_00b7;
    pub const BROKERED: &[c_long] = &[];
    pub const REFUSED: &[c_long] = &[];
    pub const IGNORED: &[c_long] = &[];
    pub const MISSED: &[c_long] = &[];
    pub const OPEN: &[c_long] = &[];
    pub const STAT: &[c_long] = &[];
    pub const LINK: &[c_long] = &[];
    pub const UNLINK: &[c_long] = &[];
    pub const MKDIR: &[c_long] = &[];
    pub const RMDIR: &[c_long] = &[];
    pub const ACCESS: &[c_long] = &[];
    pub const RENAME: &[c_long] = &[];
    pub const RENAMEAT: c_long = 38;
}

/// Later calls, and the x32 aliases, are unknown to these lists, so the filter reports them as absent.
pub const LAST_KNOWN_CALL: u32 = 450;

/// These calls fail with EPERM. Each comment names what they would give away.
#[rustfmt::skip]
pub const REFUSED: &[c_long] = &[
    // A file without its path.
    SYS_open_by_handle_at,
    // Other processes.
    SYS_process_vm_readv, SYS_process_vm_writev, SYS_pidfd_getfd, SYS_process_madvise,
    SYS_migrate_pages, SYS_move_pages, SYS_perf_event_open,
    // A way out of the rules, or into the kernel.
    SYS_unshare, SYS_setns, SYS_mount, SYS_bpf, SYS_userfaultfd, SYS_syslog, SYS_sync, SYS_syncfs,
];

/// These calls fail with ENOSYS. Runtimes fall back quietly when a call is absent, but not
/// when it is refused.
#[rustfmt::skip]
pub const ABSENT: &[c_long] = &[
    // Memory that belongs to no process, or outlives the case.
    SYS_memfd_secret, SYS_shmat, SYS_shmctl, SYS_msgsnd, SYS_msgrcv, SYS_msgctl,
    SYS_semop, SYS_semtimedop, SYS_semctl, SYS_mq_unlink, SYS_add_key, SYS_request_key, SYS_keyctl,
    // Calls whose arguments a filter cannot see.
    SYS_io_uring_setup, SYS_clone3, SYS_openat2, SYS_pidfd_send_signal,
    // Watching the case folders.
    SYS_fanotify_init,
];

/// These fail in the same way, but ordinary programs make them. The broker notes that, so that it costs no mark.
pub const MISSED: &[c_long] =
    &[SYS_shmget, SYS_msgget, SYS_semget, SYS_mq_open, SYS_memfd_create, SYS_inotify_init1];

/// These calls fail with EOPNOTSUPP, as on a disk that lacks the feature, so `cp` and its kin go on.
#[rustfmt::skip]
pub const UNSUPPORTED: &[c_long] = &[
    // A file's attributes, which Landlock leaves open.
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr,
    // Disk space past the limit on files.
    SYS_fallocate,
];

/// These fail in the same way where no view hides the files.
pub const ATTRIBUTE_READS: &[c_long] =
    &[SYS_getxattr, SYS_lgetxattr, SYS_listxattr, SYS_llistxattr];

/// These calls do nothing but report success, since programs make them in passing.
#[rustfmt::skip]
pub const IGNORED: &[c_long] = &[
    // Giving a file away, which Landlock leaves open. `tar` and `cp -p` try it.
    SYS_fchown, SYS_fchownat,
    // Slowing others down, or itself so far that it never uses up its time.
    SYS_sched_setscheduler, SYS_sched_setparam, SYS_sched_setattr, SYS_ioprio_set,
];

/// These calls are decided by the broker, which can see whether the file is in the scratch folder.
pub const BROKERED: &[c_long] = &[SYS_fchmod, SYS_fchmodat, SYS_utimensat];
