//! The seccomp filter: the system calls that Landlock cannot police.
//!
//! Loading a filter costs more than starting a program, so the launcher loads
//! it once and programs inherit it. The launcher's own calls pass by carrying a
//! random key in their unused sixth argument.

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use libc::*;

use crate::bpf::{self, CallField, Instructions, answer, by_argument, load};
use crate::broker::tracer;
use crate::kills::FATAL_SIGNALS;

static KEY: AtomicU64 = AtomicU64::new(0);

/// Makes a call that the filter would refuse to a program.
///
/// # Safety
/// The arguments must be valid for that call.
pub unsafe fn keyed<const N: usize>(call: c_long, arguments: [usize; N]) -> io::Result<c_long> {
    const { assert!(N <= 5, "the sixth argument is the key") };
    let [a, b, c, d, e] = std::array::from_fn(|at| arguments.get(at).copied().unwrap_or(0));
    match unsafe { syscall(call, a, b, c, d, e, KEY.load(Relaxed)) } {
        -1 => Err(io::Error::last_os_error()),
        result => Ok(result),
    }
}

/// How the calls that the broker decides reach it.
#[derive(Clone, Copy, PartialEq)]
pub enum BrokerChannel {
    Listener,
    Tracer,
}

pub use arch::RENAMEAT;

#[cfg(target_arch = "x86_64")]
mod arch {
    use libc::*;
    pub const AUDIT: u32 = 0xc000_003e;
    pub const BROKERED: &[c_long] = &[SYS_chmod];
    pub const REFUSED: &[c_long] =
        &[SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat, SYS_iopl, SYS_ioperm];
    pub const ABSENT: &[c_long] = &[SYS_inotify_init];
    pub const OPEN: &[c_long] = &[SYS_open];
    pub const LINK: &[c_long] = &[SYS_link];
    pub const UNLINK: &[c_long] = &[SYS_unlink];
    pub const RENAME: &[c_long] = &[SYS_rename];
    pub const RENAMEAT: c_long = SYS_renameat;
}

#[cfg(target_arch = "aarch64")]
mod arch {
    use libc::c_long;
    pub const AUDIT: u32 = 0xc000_00b7;
    pub const BROKERED: &[c_long] = &[];
    pub const REFUSED: &[c_long] = &[];
    pub const ABSENT: &[c_long] = &[];
    pub const OPEN: &[c_long] = &[];
    pub const LINK: &[c_long] = &[];
    pub const UNLINK: &[c_long] = &[];
    pub const RENAME: &[c_long] = &[];
    pub const RENAMEAT: c_long = 38;
}

/// Later calls, and the x32 aliases, are unknown to these lists, so the filter reports them as absent.
const LAST_KNOWN_CALL: u32 = 450;

#[rustfmt::skip]
const REFUSED: &[c_long] = &[
    // A file's owner, attributes and length, which Landlock leaves open.
    SYS_fchown, SYS_fchownat, SYS_truncate, SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr,
    SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr, SYS_open_by_handle_at,
    // Named sockets, and descriptors hidden in flight.
    SYS_connect, SYS_bind, SYS_sendmsg, SYS_sendmmsg,
    // Other processes.
    SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_pidfd_getfd, SYS_process_madvise,
    SYS_migrate_pages, SYS_move_pages, SYS_perf_event_open,
    // A way out of the rules, or into the kernel.
    SYS_unshare, SYS_setns, SYS_mount, SYS_bpf, SYS_userfaultfd, SYS_syslog, SYS_sync, SYS_syncfs,
];

/// Runtimes fall back quietly when a call is absent, but not when it is refused.
#[rustfmt::skip]
const ABSENT: &[c_long] = &[
    // Memory that belongs to no process, or outlives the case.
    SYS_memfd_create, SYS_memfd_secret, SYS_shmget, SYS_shmat, SYS_shmctl, SYS_msgget, SYS_msgsnd,
    SYS_msgrcv, SYS_msgctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl, SYS_mq_open,
    SYS_mq_unlink, SYS_add_key, SYS_request_key, SYS_keyctl,
    // Calls whose arguments a filter cannot see.
    SYS_io_uring_setup, SYS_clone3, SYS_openat2, SYS_pidfd_send_signal,
    // Watching the case folders.
    SYS_inotify_init1, SYS_fanotify_init,
];

/// These calls do nothing but report success, since programs make them in passing.
#[rustfmt::skip]
const IGNORED: &[c_long] = &[
    // Leaving the process group, which is how a whole case is ended at once.
    SYS_setsid, SYS_setpgid,
    // Slowing others down, or itself so far that it never uses up its time.
    SYS_setpriority, SYS_sched_setscheduler, SYS_sched_setparam, SYS_sched_setattr, SYS_ioprio_set,
];

/// These calls are decided by the broker, which can see whether the file is in the scratch folder.
const BROKERED: &[c_long] = &[SYS_fchmod, SYS_fchmodat, SYS_utimensat];

const HARMLESS_IOCTLS: [u32; 6] = [
    TCGETS as u32,
    TIOCGWINSZ as u32,
    FIONREAD as u32,
    FIONBIO as u32,
    FIOCLEX as u32,
    FIONCLEX as u32,
];

const NAMESPACES: c_int = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC;
const F_SETOWN_EX: u32 = 15;

fn allow() -> Instructions {
    answer(SECCOMP_RET_ALLOW)
}

fn errno(number: c_int) -> u32 {
    SECCOMP_RET_ERRNO | number as u32
}

/// Runs `body` on these calls. The call's number must be the loaded word.
fn on(calls: &[c_long], body: Instructions) -> Instructions {
    bpf::if_one_of(&calls.iter().map(|&call| call as u32).collect::<Vec<_>>(), body)
}

/// Allows a call that carries the launcher's key, and answers any other with `action`.
fn unless_keyed(key: u64, action: u32) -> Instructions {
    let high_half = [load(CallField::HighHalf(5)), bpf::if_one_of(&[(key >> 32) as u32], allow())];
    let low_half = bpf::if_one_of(&[key as u32], high_half.concat());
    [load(CallField::Argument(5)), low_half, answer(action)].concat()
}

/// With no `channel`, the calls that the broker would decide get a fixed answer.
fn assemble(key: u64, channel: Option<BrokerChannel>, brokers_renames: bool) -> Instructions {
    let refuse = |number| unless_keyed(key, errno(number));
    let ask = |without| {
        let action = match channel {
            Some(BrokerChannel::Listener) => SECCOMP_RET_USER_NOTIF,
            Some(BrokerChannel::Tracer) => SECCOMP_RET_TRACE,
            None => without,
        };
        unless_keyed(key, action)
    };
    // These calls are safe to allow, but the broker wants to see them.
    let tell = || ask(SECCOMP_RET_ALLOW);
    let tell_listener = || if channel == Some(BrokerChannel::Listener) { tell() } else { allow() };
    let open = |flags| {
        // The C library and Python open names in /dev/shm in these ways, and little else does.
        let telltale = (O_ACCMODE | O_EXCL | O_NOFOLLOW) as u32;
        let ways = [O_EXCL, O_NOFOLLOW, O_EXCL | O_NOFOLLOW].map(|way| (O_RDWR | way) as u32);
        let shared_memory = by_argument(flags, telltale, &ways, tell_listener(), allow());
        // Before Landlock's third version, a file opened for reading could be emptied.
        let truncating = [O_TRUNC as u32, (O_ACCMODE | O_TRUNC) as u32];
        by_argument(flags, (O_ACCMODE | O_TRUNC) as u32, &truncating, refuse(EACCES), shared_memory)
    };
    // The broker notes a program that sets its stack limit, in case an inherited one refuses it.
    let set_stack = by_argument(2, !0, &[0], allow(), tell());
    let own_limit = by_argument(1, !0, &[RLIMIT_STACK as _], set_stack, allow());
    let renames = [&[RENAMEAT, SYS_renameat2], arch::RENAME].concat();
    let fatal_signals = FATAL_SIGNALS.map(|signal| signal as u32);
    let shared_anonymous = (MAP_SHARED | MAP_ANONYMOUS) as u32;
    let stream_types = [SOCK_STREAM as u32, SOCK_SEQPACKET as u32];
    let signalling_fcntls = [F_SETOWN as u32, F_SETOWN_EX, F_SETLEASE as u32, F_NOTIFY as u32];
    [
        // Another architecture numbers its calls differently, so no rule below would hold.
        load(CallField::Architecture),
        bpf::unless_equal(arch::AUDIT, answer(SECCOMP_RET_KILL_PROCESS)),
        load(CallField::Number),
        bpf::if_above(LAST_KNOWN_CALL, answer(errno(ENOSYS))),
        // Shared memory can be hidden from the resident figure, so the launcher counts it.
        on(
            &[SYS_mmap],
            by_argument(3, shared_anonymous, &[shared_anonymous], ask(errno(ENOMEM)), allow()),
        ),
        on(&[SYS_openat], open(2)),
        on(arch::OPEN, open(1)),
        // Names in /dev/shm are linked and removed by the broker too.
        on(&[&[SYS_linkat], arch::LINK].concat(), tell()),
        on(arch::UNLINK, tell_listener()),
        on(&[SYS_unlinkat], by_argument(2, !0, &[0], tell_listener(), allow())),
        on(if brokers_renames { &renames } else { &[] }, tell()),
        // A fatal signal that the program did not send came from outside.
        on(&[SYS_kill, SYS_tkill], by_argument(1, !0, &fatal_signals, tell(), allow())),
        on(&[SYS_tgkill], by_argument(2, !0, &fatal_signals, tell(), allow())),
        // Children of a process that ignores SIGCHLD take their CPU time with them.
        on(&[SYS_rt_sigaction], by_argument(0, !0, &[SIGCHLD as u32], tell(), allow())),
        // Other ioctls can type into a terminal, or change a file's flags.
        on(&[SYS_ioctl], by_argument(1, !0, &HARMLESS_IOCTLS, allow(), refuse(ENOTTY))),
        // These fcntls have the kernel signal a process of the caller's choice.
        on(&[SYS_fcntl], by_argument(1, !0, &signalling_fcntls, refuse(EPERM), allow())),
        // A new namespace would give the program capabilities.
        on(&[SYS_clone], by_argument(0, NAMESPACES as u32, &[0], allow(), refuse(EPERM))),
        // A program may change its own limits and cores, but not those of another process.
        on(&[SYS_prlimit64], by_argument(0, !0, &[0], own_limit, refuse(EPERM))),
        on(&[SYS_sched_setaffinity], by_argument(0, !0, &[0], allow(), refuse(EPERM))),
        // A program that is not dumpable hides its open files from the launcher.
        on(&[SYS_prctl], by_argument(0, !0, &[PR_SET_DUMPABLE as u32], refuse(0), allow())),
        // The broker refuses sockets too, but notes the attempt for the verdict's message.
        on(&[SYS_socket], ask(errno(EACCES))),
        // A datagram pair can send to any named socket.
        on(&[SYS_socketpair], by_argument(1, 0xf, &stream_types, allow(), refuse(EACCES))),
        // `fallocate` can take disk space past the file size limit.
        on(&[SYS_fallocate], refuse(EOPNOTSUPP)),
        on(&[BROKERED, arch::BROKERED].concat(), ask(errno(0))),
        on(&[REFUSED, arch::REFUSED].concat(), refuse(EPERM)),
        on(&[ABSENT, arch::ABSENT].concat(), refuse(ENOSYS)),
        on(IGNORED, refuse(0)),
        allow(),
    ]
    .concat()
}

/// Loads a filter. It allocates nothing, so that it is safe between fork and exec.
pub fn install(code: &[sock_filter], flags: c_ulong) -> io::Result<c_long> {
    let program = sock_fprog { len: code.len() as u16, filter: code.as_ptr().cast_mut() };
    // Without this flag, older kernels slow the program down against speculation attacks.
    let flags = flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    let arguments =
        [SECCOMP_SET_MODE_FILTER as usize, flags as usize, &raw const program as usize, 0];
    // SAFETY: the program outlives the call, which copies it.
    unsafe { keyed(SYS_seccomp, arguments) }
}

/// Confines this process and all that it starts. Gives the way in which brokered calls will
/// arrive, and the listener if that is the way.
pub fn load_for_launcher(
    brokers_renames: bool,
) -> io::Result<(Option<BrokerChannel>, Option<OwnedFd>)> {
    let mut key = [0; 8];
    rustix::rand::getrandom(&mut key, rustix::rand::GetRandomFlags::empty())?;
    let key = u64::from_ne_bytes(key);
    KEY.store(key, Relaxed);
    let load = |channel, flags| install(&assemble(key, channel, brokers_renames), flags);
    let listener = Some(BrokerChannel::Listener);
    if let Ok(fd) = load(listener, SECCOMP_FILTER_FLAG_NEW_LISTENER) {
        // SAFETY: with that flag the call returns a new descriptor.
        return Ok((listener, Some(unsafe { OwnedFd::from_raw_fd(fd as c_int) })));
    }
    let channel = tracer::is_possible().then_some(BrokerChannel::Tracer);
    load(channel, 0).map(|_| (channel, None))
}

/// Where Landlock cannot scope signals, each program loads a second filter that
/// lets it signal only itself and its group.
pub struct SignalFilter(Instructions);

impl SignalFilter {
    /// Stands for the program's id, which is not known until after the fork.
    const PID: u32 = 0x7fff_fff0;

    pub fn new() -> Self {
        let calls = [SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];
        let own = [0, Self::PID, Self::PID.wrapping_neg()];
        let rule = on(&calls, by_argument(0, !0, &own, allow(), answer(errno(EPERM))));
        Self([load(CallField::Number), rule, allow()].concat())
    }

    fn fill_in(&mut self, pid: u32) {
        for instruction in &mut self.0 {
            if instruction.k == Self::PID {
                instruction.k = pid;
            } else if instruction.k == Self::PID.wrapping_neg() {
                instruction.k = pid.wrapping_neg();
            }
        }
    }

    /// Loads the filter for the process `pid`, without allocating.
    pub fn install_for(&mut self, pid: u32) -> io::Result<()> {
        self.fill_in(pid);
        install(&self.0, 0).map(drop)
    }

    /// The filter as the kernel reads it, for a process that loads it itself.
    pub fn into_bytes_for(mut self, pid: u32) -> Vec<u8> {
        self.fill_in(pid);
        let bytes = |one: &sock_filter| {
            [&one.code.to_ne_bytes()[..], &[one.jt, one.jf], &one.k.to_ne_bytes()].concat()
        };
        self.0.iter().flat_map(bytes).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEST_KEY: u64 = 0x1234_5678_9abc_def0;

    fn action(listener: bool, call: c_long, given: &[u64]) -> u32 {
        let arguments = std::array::from_fn(|at| given.get(at).copied().unwrap_or(0));
        bpf::interpret(
            &assemble(TEST_KEY, listener.then_some(BrokerChannel::Listener), true),
            arch::AUDIT,
            call as u32,
            arguments,
        )
    }

    #[test]
    fn every_listed_call_gets_its_answer_unless_it_carries_the_whole_key() {
        let lists = [
            ([REFUSED, arch::REFUSED].concat(), errno(EPERM)),
            ([ABSENT, arch::ABSENT].concat(), errno(ENOSYS)),
            ([BROKERED, arch::BROKERED].concat(), SECCOMP_RET_USER_NOTIF),
            (IGNORED.to_vec(), errno(0)),
        ];
        for (calls, expected) in lists {
            for call in calls {
                let with_key = |key| action(true, call, &[0, 0, 0, 0, 0, key]);
                let wrong_keys = [0, TEST_KEY ^ 1, TEST_KEY ^ (1 << 32)];
                assert_eq!(wrong_keys.map(with_key), [expected; 3], "call {call}");
                assert_eq!(with_key(TEST_KEY), SECCOMP_RET_ALLOW, "call {call}");
            }
        }
    }

    #[test]
    fn arguments_decide_the_mixed_calls() {
        let rows: [(c_long, [c_int; 4], u32); 16] = [
            (SYS_read, [0; 4], SECCOMP_RET_ALLOW),
            (SYS_kill, [7, SIGKILL, 0, 0], SECCOMP_RET_USER_NOTIF),
            (SYS_tgkill, [9, 9, SIGABRT, 0], SECCOMP_RET_ALLOW),
            (SYS_openat, [0, 0, O_RDWR | O_CREAT | O_EXCL, 0], SECCOMP_RET_USER_NOTIF),
            (SYS_prlimit64, [0, RLIMIT_STACK as c_int, 0, 0], SECCOMP_RET_ALLOW),
            (SYS_mmap, [0, 0, 0, MAP_PRIVATE | MAP_ANONYMOUS], SECCOMP_RET_ALLOW),
            (SYS_mmap, [0, 0, 0, MAP_SHARED | MAP_ANONYMOUS], SECCOMP_RET_USER_NOTIF),
            (SYS_openat, [0, 0, O_WRONLY | O_TRUNC, 0], SECCOMP_RET_ALLOW),
            (SYS_openat, [0, 0, O_RDONLY | O_TRUNC, 0], errno(EACCES)),
            (SYS_ioctl, [0, FIONREAD as c_int, 0, 0], SECCOMP_RET_ALLOW),
            (SYS_ioctl, [0, TIOCSTI as c_int, 0, 0], errno(ENOTTY)),
            (SYS_clone, [CLONE_VM | SIGCHLD, 0, 0, 0], SECCOMP_RET_ALLOW),
            (SYS_clone, [CLONE_NEWUSER, 0, 0, 0], errno(EPERM)),
            (SYS_prlimit64, [7, 0, 0, 0], errno(EPERM)),
            (SYS_socketpair, [AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, 0], SECCOMP_RET_ALLOW),
            (SYS_socketpair, [AF_UNIX, SOCK_DGRAM, 0, 0], errno(EACCES)),
        ];
        for (call, given, expected) in rows {
            assert_eq!(
                action(true, call, &given.map(|value| value as u64)),
                expected,
                "{call} {given:?}"
            );
        }
    }

    #[test]
    fn unknown_calls_and_architectures_get_nowhere() {
        assert_eq!(action(true, c_long::from(LAST_KNOWN_CALL) + 1, &[]), errno(ENOSYS));
        assert_eq!(action(true, 0x4000_0000 | SYS_read, &[]), errno(ENOSYS));
        let foreign = bpf::interpret(&assemble(TEST_KEY, None, false), 0x4000_0003, 0, [0; 6]);
        assert_eq!(foreign, SECCOMP_RET_KILL_PROCESS);
        assert_eq!(action(false, SYS_socket, &[]), errno(EACCES));
    }
}
