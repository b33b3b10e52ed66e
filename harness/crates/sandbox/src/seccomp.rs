//! The seccomp filter: the system calls that Landlock cannot police.
//!
//! Loading a filter costs more than starting a program, so the launcher loads
//! it once and programs inherit it. The launcher's own calls are [`exempt`].

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::*;

use crate::bpf::{self, CallField, Instructions, answer, by_argument, load};
use crate::broker::memory::LARGE_MAP;
use crate::broker::tracer;
use crate::exempt;
use crate::kills::FATAL_SIGNALS;
use crate::syscalls::{
    ABSENT, ATTRIBUTE_READS, BROKERED, IGNORED, LAST_KNOWN_CALL, MISSED, REFUSED, RENAMEAT,
    UNSUPPORTED, arch,
};

/// How the calls that the broker decides reach it.
#[derive(Clone, Copy, PartialEq)]
pub enum BrokerChannel {
    /// Seccomp's own notifications.
    Listener,
    /// Ptrace, where another listener is in the way.
    Tracer,
}

/// What the broker must do besides its usual work, because nothing else on this system does.
#[derive(Clone, Copy)]
pub struct BrokerDuties {
    /// Make the renames across folders, which Landlock's first version refuses.
    pub renames: bool,
    /// Refuse to empty a file that is opened for reading, which Landlock allows before its third version.
    pub truncation: bool,
    /// Keep signals within the program.
    pub signals: bool,
    /// Answer `stat`, and open a program's own files in /proc.
    pub lookups: bool,
    /// Keep what a program makes in /tmp and the like in its scratch folder, if there is a listener.
    pub stand_ins: bool,
    /// Whether the only terminals that a program can open are those that it has made.
    pub has_own_terminals: bool,
}

const SIGNALLING_CALLS: [c_long; 5] =
    [SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];

const HARMLESS_IOCTLS: [u32; 6] = [
    TCGETS as u32,
    TIOCGWINSZ as u32,
    FIONREAD as u32,
    FIONBIO as u32,
    FIOCLEX as u32,
    FIONCLEX as u32,
];

/// These work a pseudo-terminal. None types into one, or changes its driver.
#[rustfmt::skip]
const TERMINAL_IOCTLS: [Ioctl; 21] = [
    TIOCGPTN, TIOCSPTLCK, TIOCGPTPEER, TIOCPKT, TIOCSCTTY, TIOCNOTTY, TIOCGPGRP, TIOCSPGRP, TIOCGSID,
    TCSETS, TCSETSW, TCSETSF, TCGETS2, TCSETS2, TCSETSW2, TCSETSF2, TCSBRK, TCXONC, TCFLSH, TIOCOUTQ,
    TIOCSWINSZ,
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
fn unless_exempt(key: u64, action: u32) -> Instructions {
    let high_half = [load(CallField::HighHalf(5)), bpf::if_one_of(&[(key >> 32) as u32], allow())];
    let low_half = bpf::if_one_of(&[key as u32], high_half.concat());
    [load(CallField::Argument(5)), low_half, answer(action)].concat()
}

/// With no `channel`, the calls that the broker would decide get a fixed answer.
fn assemble(key: u64, channel: Option<BrokerChannel>, duties: BrokerDuties) -> Instructions {
    let refuse = |number| unless_exempt(key, errno(number));
    let broker = |without_broker| {
        let action = match channel {
            Some(BrokerChannel::Listener) => SECCOMP_RET_USER_NOTIF,
            Some(BrokerChannel::Tracer) => SECCOMP_RET_TRACE,
            None => without_broker,
        };
        unless_exempt(key, action)
    };
    // These calls are safe to allow, but the broker wants to see them.
    let report = || broker(SECCOMP_RET_ALLOW);
    let has_stand_ins = duties.stand_ins && channel == Some(BrokerChannel::Listener);
    let open = |flags| {
        let reading = if duties.lookups { report() } else { allow() };
        let others = by_argument(flags, O_ACCMODE as u32, &[O_RDONLY as u32], reading, report());
        if !duties.truncation {
            return others;
        }
        let truncating = [O_TRUNC as u32, (O_ACCMODE | O_TRUNC) as u32];
        by_argument(flags, (O_ACCMODE | O_TRUNC) as u32, &truncating, refuse(EACCES), others)
    };
    // The broker notes a program that sets a limit, in case one of the judge's refuses it.
    let own_limit = by_argument(2, !0, &[0], allow(), report());
    let renames = [&[RENAMEAT, SYS_renameat2], arch::RENAME].concat();
    let removals = [&[SYS_unlinkat], arch::UNLINK, arch::RMDIR].concat();
    let accesses = [&[SYS_faccessat, SYS_faccessat2], arch::ACCESS].concat();
    let stats = [&[SYS_fstat, SYS_newfstatat, SYS_statx], arch::STAT].concat();
    let fatal_signals = FATAL_SIGNALS.map(|signal| signal as u32);
    let shared_anonymous = (MAP_SHARED | MAP_ANONYMOUS) as u32;
    // The broker notes a request for memory that is large enough for the kernel to refuse.
    let large_map = [
        load(CallField::HighHalf(1)),
        bpf::if_above(0, report()),
        load(CallField::Argument(1)),
        bpf::if_above(LARGE_MAP - 1, report()),
        allow(),
    ];
    let other_map = by_argument(3, MAP_ANONYMOUS as u32, &[0], allow(), large_map.concat());
    let mut ioctls = HARMLESS_IOCTLS.to_vec();
    if duties.has_own_terminals {
        ioctls.extend(TERMINAL_IOCTLS.map(|request| request as u32));
    }
    let stream_types = [SOCK_STREAM as u32, SOCK_SEQPACKET as u32];
    let signalling_fcntls = [F_SETOWN as u32, F_SETOWN_EX, F_SETLEASE as u32, F_NOTIFY as u32];
    let if_own = || broker(errno(EPERM));
    [
        // Another architecture numbers its calls differently, so no rule below would hold.
        load(CallField::Architecture),
        bpf::unless_equal(arch::AUDIT, answer(SECCOMP_RET_KILL_PROCESS)),
        load(CallField::Number),
        bpf::if_above(LAST_KNOWN_CALL, answer(errno(ENOSYS))),
        // Shared memory can be hidden from the resident figure, so the launcher counts it.
        on(
            &[SYS_mmap],
            by_argument(3, shared_anonymous, &[shared_anonymous], broker(errno(ENOMEM)), other_map),
        ),
        // An open could empty one of the user's files, name a temporary file, or fill the disk unseen.
        on(&[SYS_openat], open(2)),
        on(arch::OPEN, open(1)),
        // The other calls that make or remove a name in /tmp or /dev/shm.
        on(&[&[SYS_linkat, SYS_mkdirat], arch::LINK, arch::MKDIR].concat(), report()),
        on(if has_stand_ins { &removals } else { &[] }, report()),
        // Landlock's first version refuses any rename across folders, so the broker makes them.
        on(if duties.renames || has_stand_ins { &renames } else { &[] }, report()),
        // Landlock lets a program learn the size of any file.
        on(if duties.lookups { &stats } else { &[] }, report()),
        on(if duties.lookups { &accesses } else { &[] }, report()),
        on(if duties.lookups { ATTRIBUTE_READS } else { &[] }, refuse(EOPNOTSUPP)),
        on(if duties.signals { &SIGNALLING_CALLS } else { &[] }, report()),
        // A program could kill itself and have that taken for the machine's doing, which is JE.
        on(
            &[SYS_kill, SYS_tkill, SYS_rt_sigqueueinfo],
            by_argument(1, !0, &fatal_signals, report(), allow()),
        ),
        on(&[SYS_tgkill], by_argument(2, !0, &fatal_signals, report(), allow())),
        // Children of a process that ignores SIGCHLD take their CPU time with them.
        on(&[SYS_rt_sigaction], by_argument(0, !0, &[SIGCHLD as u32], report(), allow())),
        // Other ioctls can type into a terminal, or change a file's flags.
        on(&[SYS_ioctl], by_argument(1, !0, &ioctls, allow(), refuse(ENOTTY))),
        // These fcntls have the kernel signal a process of the caller's choice.
        on(&[SYS_fcntl], by_argument(1, !0, &signalling_fcntls, if_own(), allow())),
        // A new namespace would give the program capabilities.
        on(&[SYS_clone], by_argument(0, NAMESPACES as u32, &[0], allow(), refuse(EPERM))),
        // Changing another process's limits or cores could fail or slow another submission.
        on(&[SYS_prlimit64], by_argument(0, !0, &[0], own_limit, if_own())),
        on(&[SYS_sched_setaffinity], by_argument(0, !0, &[0], allow(), if_own())),
        // No process may be traced. A program that traces its own child starts in this way.
        on(
            &[SYS_ptrace],
            by_argument(0, !0, &[PTRACE_TRACEME], broker(errno(EPERM)), refuse(EPERM)),
        ),
        // A program that is not dumpable hides its open files from the launcher.
        on(&[SYS_prctl], by_argument(0, !0, &[PR_SET_DUMPABLE as u32], refuse(0), allow())),
        // A socket may be local, and named in the program's own folder.
        on(&[SYS_socket, SYS_bind, SYS_listen, SYS_connect], broker(errno(EACCES))),
        // A datagram pair can send to any named socket.
        on(&[SYS_socketpair], by_argument(1, 0xf, &stream_types, allow(), broker(errno(EACCES)))),
        on(UNSUPPORTED, refuse(EOPNOTSUPP)),
        // Before Landlock's third version, any file could be emptied by its name.
        on(&[SYS_truncate], broker(errno(EPERM))),
        on(&[MISSED, arch::MISSED].concat(), broker(errno(ENOSYS))),
        // A program may not join the launcher's group, nor slow any process but its own.
        on(&[SYS_setpgid, SYS_setsid, SYS_setpriority], broker(errno(0))),
        on(&[BROKERED, arch::BROKERED].concat(), broker(errno(0))),
        on(&[REFUSED, arch::REFUSED].concat(), refuse(EPERM)),
        on(ABSENT, refuse(ENOSYS)),
        on(&[IGNORED, arch::IGNORED].concat(), refuse(0)),
        allow(),
    ]
    .concat()
}

/// Loads a filter. It allocates nothing, so that it is safe between fork and exec.
pub fn install(code: &[sock_filter], flags: c_ulong) -> io::Result<c_long> {
    let program = sock_fprog { len: code.len() as u16, filter: code.as_ptr().cast_mut() };
    let load = |flags| {
        let arguments =
            [SECCOMP_SET_MODE_FILTER as usize, flags as usize, &raw const program as usize];
        // SAFETY: the program outlives the call, which copies it.
        unsafe { exempt::syscall(SYS_seccomp, arguments) }
    };
    // Without this flag, older kernels slow the program down against speculation attacks. gVisor refuses it.
    load(flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW).or_else(|_| load(flags))
}

/// Confines this thread and all that it starts. Gives the listener that brokered calls arrive on.
pub fn load_with_listener(duties: BrokerDuties) -> io::Result<OwnedFd> {
    let code = assemble(exempt::choose_key()?, Some(BrokerChannel::Listener), duties);
    let flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
    // From Linux 5.19, a signal need not interrupt a call that the broker has begun to carry out.
    let fd = install(&code, flags | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
        .or_else(|_| install(&code, flags))?;
    // SAFETY: with that flag the call returns a new descriptor.
    Ok(unsafe { OwnedFd::from_raw_fd(fd as c_int) })
}

/// Confines this process and all that it starts. Gives the way in which brokered calls will
/// arrive, and the listener if that is the way.
pub fn load_for_launcher(
    duties: BrokerDuties,
) -> io::Result<(Option<BrokerChannel>, Option<OwnedFd>)> {
    if let Ok(listener) = load_with_listener(duties) {
        return Ok((Some(BrokerChannel::Listener), Some(listener)));
    }
    let channel = if tracer::is_possible() { Some(BrokerChannel::Tracer) } else { None };
    install(&assemble(exempt::choose_key()?, channel, duties), 0)?;
    Ok((channel, None))
}

/// Older Docker profiles refuse `clone3` with EPERM. The C library then cannot start a thread or a
/// process, as it falls back on `clone` only if the call is absent. So this process, and all that it
/// starts, are told that it is: of two filters that give an error, the later one's counts.
pub fn mend_refused_clone3() {
    // SAFETY: with no arguments the call can only fail.
    let tried = unsafe { exempt::syscall(SYS_clone3, []) };
    if tried.is_err_and(|error| matches!(error.raw_os_error(), Some(EPERM | EACCES))) {
        let code = [load(CallField::Number), on(&[SYS_clone3], answer(errno(ENOSYS))), allow()];
        let _ = rustix::thread::set_no_new_privs(true);
        let _ = install(&code.concat(), 0);
    }
}

/// Where neither Landlock nor a broker can scope signals, each program loads a second filter that
/// lets it signal only itself and its group.
pub struct SignalFilter(Instructions);

impl SignalFilter {
    /// Stands for the program's id, which is not known until after the fork.
    const PID: u32 = 0x7fff_fff0;

    pub fn new() -> Self {
        let own = [0, Self::PID, Self::PID.wrapping_neg()];
        let rule = on(&SIGNALLING_CALLS, by_argument(0, !0, &own, allow(), answer(errno(EPERM))));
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

    const DUTIES: BrokerDuties = BrokerDuties {
        renames: true,
        truncation: true,
        signals: false,
        lookups: false,
        stand_ins: true,
        has_own_terminals: true,
    };

    fn action(listener: bool, call: c_long, given: &[u64]) -> u32 {
        let arguments = std::array::from_fn(|at| given.get(at).copied().unwrap_or(0));
        bpf::interpret(
            &assemble(TEST_KEY, listener.then_some(BrokerChannel::Listener), DUTIES),
            arch::AUDIT,
            call as u32,
            arguments,
        )
    }

    #[test]
    fn every_listed_call_gets_its_answer_unless_it_carries_the_whole_key() {
        let lists = [
            ([REFUSED, arch::REFUSED].concat(), errno(EPERM)),
            (ABSENT.to_vec(), errno(ENOSYS)),
            ([MISSED, arch::MISSED].concat(), SECCOMP_RET_USER_NOTIF),
            ([BROKERED, arch::BROKERED].concat(), SECCOMP_RET_USER_NOTIF),
            ([IGNORED, arch::IGNORED].concat(), errno(0)),
            (UNSUPPORTED.to_vec(), errno(EOPNOTSUPP)),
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
        let rows: [(c_long, [c_int; 4], u32); 17] = [
            (SYS_read, [0; 4], SECCOMP_RET_ALLOW),
            (SYS_kill, [7, SIGKILL, 0, 0], SECCOMP_RET_USER_NOTIF),
            (SYS_tgkill, [9, 9, SIGABRT, 0], SECCOMP_RET_ALLOW),
            (SYS_openat, [0, 0, O_RDWR | O_CREAT | O_EXCL, 0], SECCOMP_RET_USER_NOTIF),
            (SYS_prlimit64, [0, RLIMIT_STACK as c_int, 0, 0], SECCOMP_RET_ALLOW),
            (SYS_mmap, [0, 0, 0, MAP_PRIVATE | MAP_ANONYMOUS], SECCOMP_RET_ALLOW),
            (SYS_mmap, [0, 0, 0, MAP_SHARED | MAP_ANONYMOUS], SECCOMP_RET_USER_NOTIF),
            (SYS_openat, [0, 0, O_RDONLY | O_CLOEXEC, 0], SECCOMP_RET_ALLOW),
            (SYS_openat, [0, 0, O_RDONLY | O_TRUNC, 0], errno(EACCES)),
            (SYS_ioctl, [0, FIONREAD as c_int, 0, 0], SECCOMP_RET_ALLOW),
            (SYS_ioctl, [0, TIOCSTI as c_int, 0, 0], errno(ENOTTY)),
            (SYS_clone, [CLONE_VM | SIGCHLD, 0, 0, 0], SECCOMP_RET_ALLOW),
            (SYS_clone, [CLONE_NEWUSER, 0, 0, 0], errno(EPERM)),
            (SYS_prlimit64, [7, 0, 0, 0], SECCOMP_RET_USER_NOTIF),
            (SYS_ptrace, [PTRACE_ATTACH as c_int, 7, 0, 0], errno(EPERM)),
            (SYS_socketpair, [AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, 0], SECCOMP_RET_ALLOW),
            (SYS_socketpair, [AF_UNIX, SOCK_DGRAM, 0, 0], SECCOMP_RET_USER_NOTIF),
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
    fn lookups_and_signals_reach_the_broker_only_where_they_are_its_duty() {
        let all = BrokerDuties { signals: true, lookups: true, ..DUTIES };
        for (duties, expected) in [(DUTIES, SECCOMP_RET_ALLOW), (all, SECCOMP_RET_USER_NOTIF)] {
            let filter = assemble(TEST_KEY, Some(BrokerChannel::Listener), duties);
            let action = |call| bpf::interpret(&filter, arch::AUDIT, call as u32, [0; 6]);
            assert_eq!([SYS_fstat, SYS_statx, SYS_openat, SYS_tgkill].map(action), [expected; 4]);
        }
    }

    #[test]
    fn only_a_large_request_for_memory_is_reported() {
        let map = |length, flags: c_int| action(true, SYS_mmap, &[0, length, 0, flags as u64]);
        let (large, anonymous) = (u64::from(LARGE_MAP), MAP_PRIVATE | MAP_ANONYMOUS);
        assert_eq!([map(large, anonymous), map(1 << 40, anonymous)], [SECCOMP_RET_USER_NOTIF; 2]);
        assert_eq!([map(large - 1, anonymous), map(1 << 40, MAP_PRIVATE)], [SECCOMP_RET_ALLOW; 2]);
    }

    #[test]
    fn unknown_calls_and_architectures_get_nowhere() {
        assert_eq!(action(true, c_long::from(LAST_KNOWN_CALL) + 1, &[]), errno(ENOSYS));
        assert_eq!(action(true, 0x4000_0000 | SYS_read, &[]), errno(ENOSYS));
        let foreign = bpf::interpret(&assemble(TEST_KEY, None, DUTIES), 0x4000_0003, 0, [0; 6]);
        assert_eq!(foreign, SECCOMP_RET_KILL_PROCESS);
        assert_eq!(action(false, SYS_socket, &[]), errno(EACCES));
    }

    #[test]
    fn a_brokered_call_takes_the_channel_that_there_is() {
        let shared = [0, 0, 0, (MAP_SHARED | MAP_ANONYMOUS) as u64, 0, 0];
        for (channel, expected) in [
            (Some(BrokerChannel::Listener), [SECCOMP_RET_USER_NOTIF; 3]),
            (
                Some(BrokerChannel::Tracer),
                [SECCOMP_RET_TRACE, SECCOMP_RET_TRACE, SECCOMP_RET_ALLOW],
            ),
            (None, [errno(ENOMEM), errno(0), SECCOMP_RET_ALLOW]),
        ] {
            let filter = assemble(TEST_KEY, channel, DUTIES);
            let action = |call| bpf::interpret(&filter, arch::AUDIT, call as u32, shared);
            assert_eq!([SYS_mmap, SYS_fchmod, SYS_unlinkat].map(action), expected);
        }
    }

    #[test]
    fn a_program_may_signal_only_itself_and_its_group() {
        let mut filter = SignalFilter::new();
        filter.fill_in(77);
        let may_signal = |target: i64| {
            let arguments = [target as u64, 0, 0, 0, 0, 0];
            bpf::interpret(&filter.0, arch::AUDIT, SYS_kill as u32, arguments) == SECCOMP_RET_ALLOW
        };
        assert_eq!([77, -77, 0].map(may_signal), [true; 3]);
        assert_eq!([76, 1, -1, SignalFilter::PID.into()].map(may_signal), [false; 4]);
    }
}
