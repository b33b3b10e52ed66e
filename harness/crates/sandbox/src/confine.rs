//! The steps by which a launcher confines itself, once. Every program inherits the result, and
//! `spawn` adds what differs from job to job.

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::path::Path;

use rustix::process::Resource;
use rustix::thread::CapabilitySet;

use crate::broker::lookups;
use crate::isolation::view::View;
use crate::isolation::{filtered_thread, named, namespaces, other_user};
use crate::protocol::{Greeting, Isolation};
use crate::seccomp::{self, BrokerChannel, BrokerDuties};
use crate::spawn::lower_own_limit;
use crate::{landlock, procfs};

/// What a launcher has once it is confined.
pub struct Confinement {
    /// The descriptor that its signals arrive on.
    pub signals: OwnedFd,
    pub greeting: Greeting,
    pub channel: Option<BrokerChannel>,
    pub listener: Option<OwnedFd>,
    pub view: Option<View>,
    /// Whether a process whose parent has exited becomes the launcher's child.
    pub adopts_orphans: bool,
}

/// Unless `is_sandboxed`, only the steps that hold programs to their limits are taken.
/// `folder` is the launcher's own.
pub fn enter(is_sandboxed: bool, folder: &Path) -> io::Result<Confinement> {
    close_inherited_files();
    let signals = named("read signals from a descriptor", take_signals())?;
    named("start a session", leave_terminal())?;
    let greeting = Greeting { pid: std::process::id() as i32, ..Greeting::default() };
    let mut confinement = Confinement {
        signals,
        greeting,
        channel: None,
        listener: None,
        view: None,
        adopts_orphans: false,
    };
    if is_sandboxed {
        confinement.greeting.protections.landlock_abi = landlock::abi();
        isolate(&mut confinement, folder);
    }
    if confinement.view.is_some() {
        // This is a new process, whose id and whose group's must be the same.
        named("start a session", leave_terminal())?;
    }
    confinement.adopts_orphans = adopt_orphans();
    named("forbid core dumps", forbid_core_dumps())?;
    named("limit the number of processes", contain_fork_bombs())?;
    if is_sandboxed {
        named("forbid new privileges", forbid_new_privileges())?;
        named("drop capabilities", drop_capabilities(confinement.greeting.protections.isolation))?;
        filter_system_calls(&mut confinement);
    }
    Ok(confinement)
}

/// Keeps programs from knowing of any file but their own. With Landlock and no namespaces, the
/// filter does that instead.
fn isolate(Confinement { greeting, view, .. }: &mut Confinement, folder: &Path) {
    let has_landlock = greeting.protections.landlock_abi > 0;
    match namespaces::enter(folder, has_landlock) {
        Ok(inside) => {
            greeting.protections.isolation = Isolation::Namespaces;
            (greeting.pid, *view) = (inside.outer_pid, Some(inside.view));
            return;
        }
        Err(error) => greeting.refusals.push(format!("no namespaces ({error})")),
    }
    if has_landlock {
        return;
    }
    match other_user::choose(folder) {
        Ok(id) => {
            greeting.protections.isolation = Isolation::OtherUser;
            greeting.other_user = Some(id);
        }
        Err(error) => greeting.refusals.push(format!("no other user to run them as ({error})")),
    }
}

/// Keeps whatever the user's shell left open from reaching programs.
fn close_inherited_files() {
    // SAFETY: nothing of ours is open above the standard streams yet.
    unsafe {
        if libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) != 0 {
            for fd in 3..1024 {
                libc::close(fd);
            }
        }
    }
}

/// Keeps a signal that the user's shell ignores from being ignored in programs. Gives the descriptor
/// that the launcher's own signals arrive on.
fn take_signals() -> io::Result<OwnedFd> {
    // SAFETY: the set is initialised before use, and the descriptor is new.
    unsafe {
        let mut set: libc::sigset_t = std::mem::zeroed();
        for signal in [libc::SIGCHLD, libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
            libc::sigaddset(&mut set, signal);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &set, std::ptr::null_mut());
        for signal in 1..32 {
            libc::signal(signal, libc::SIG_DFL);
        }
        match libc::signalfd(-1, &set, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK) {
            -1 => Err(io::Error::last_os_error()),
            fd => Ok(OwnedFd::from_raw_fd(fd)),
        }
    }
}

/// Keeps programs from the user's terminal, and its Ctrl-C from them.
fn leave_terminal() -> io::Result<()> {
    // SAFETY: the call takes nothing. `rustix` would not accept the zero that gVisor returns.
    if unsafe { libc::setsid() } < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Keeps a process whose parent has exited from running on uncounted.
/// Older gVisor refuses this, and the launcher then finds such a process by its session.
fn adopt_orphans() -> bool {
    let launcher = rustix::process::getpid();
    launcher.is_init() || rustix::process::set_child_subreaper(Some(launcher)).is_ok()
}

/// Keeps a crash from filling the disk. A limit of one byte, unlike zero, also stops crash reporters.
fn forbid_core_dumps() -> io::Result<()> {
    lower_own_limit(Resource::Core, 1)
}

/// Keeps a program from using up the machine's processes between two checks.
fn contain_fork_bombs() -> io::Result<()> {
    if rustix::process::getuid().is_root() {
        outrank_programs();
        return Ok(());
    }
    lower_own_limit(Resource::Nproc, procfs::tasks_of_machine() + 8192)
}

/// No process limit binds root, so there the launcher must be able to outrun a fork bomb.
fn outrank_programs() {
    let parameters = libc::sched_param { sched_priority: 0 };
    // SAFETY: the parameters outlive the call.
    if unsafe {
        libc::sched_setscheduler(0, libc::SCHED_OTHER | libc::SCHED_RESET_ON_FORK, &parameters)
    } == 0
    {
        let _ = rustix::process::setpriority_process(None, -10);
    }
}

/// Keeps a program from gaining rights through a setuid file. Landlock and seccomp both require this.
fn forbid_new_privileges() -> io::Result<()> {
    Ok(rustix::thread::set_no_new_privs(true)?)
}

/// Keeps root's powers from programs, except that of passing through other users' folders, within
/// what the sandbox opens. What the launcher keeps for its isolation, a program loses as it starts.
fn drop_capabilities(isolation: Isolation) -> io::Result<()> {
    let kept = match isolation {
        Isolation::Namespaces => namespaces::CAPABILITIES,
        Isolation::OtherUser => other_user::CAPABILITIES | CapabilitySet::SYS_PTRACE,
        Isolation::Broker | Isolation::None => CapabilitySet::empty(),
    };
    let mut sets = rustix::thread::capabilities(None)?;
    sets.permitted &= kept | CapabilitySet::DAC_READ_SEARCH;
    sets.effective &= sets.permitted;
    sets.inheritable = CapabilitySet::empty();
    Ok(rustix::thread::set_capabilities(None, sets)?)
}

/// Keeps programs from the network, other processes and the modes of the user's files. If the filter
/// cannot be loaded, the protections say so, and the judge decides whether to go on.
fn filter_system_calls(Confinement { greeting, channel, listener, .. }: &mut Confinement) {
    let protections = &mut greeting.protections;
    let duties = BrokerDuties {
        renames: (1..landlock::RENAME_RULES).contains(&protections.landlock_abi),
        truncation: (1..landlock::TRUNCATE_RULES).contains(&protections.landlock_abi),
        signals: protections.landlock_abi < landlock::SCOPED_SIGNALS,
        lookups: false,
        stand_ins: protections.isolation == Isolation::Namespaces,
        has_own_terminals: matches!(
            protections.isolation,
            Isolation::Namespaces | Isolation::OtherUser
        ),
    };
    if protections.landlock_abi > 0 && protections.isolation == Isolation::None {
        match broker_lookups(duties) {
            Ok(fd) => {
                (protections.seccomp, protections.isolation) = (true, Isolation::Broker);
                (*channel, *listener) = (Some(BrokerChannel::Listener), Some(fd));
                return;
            }
            Err(error) => greeting.refusals.push(format!("no broker to hide files ({error})")),
        }
    }
    if let Ok(loaded) = seccomp::load_for_launcher(duties) {
        protections.seccomp = true;
        (*channel, *listener) = loaded;
    }
}

fn broker_lookups(duties: BrokerDuties) -> io::Result<OwnedFd> {
    if !lookups::is_possible() {
        return Err(io::Error::other("the launcher may not read its programs' memory"));
    }
    let load = move || {
        seccomp::load_with_listener(BrokerDuties { lookups: true, stand_ins: true, ..duties })
    };
    named("have a seccomp listener", filtered_thread::start(load))
}
