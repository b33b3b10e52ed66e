//! The steps between fork and exec.
//!
//! The child borrows the launcher's memory until it calls exec, which is much
//! cheaper than copying it. So nothing in [`ChildSetup::enter`] may allocate.

use std::convert::Infallible;
use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::process::{Resource, Signal};

use crate::broker::tracer;
use crate::inherited::hard_limit;
use crate::isolation::{filtered_thread, named, other_user};
use crate::protocol::{Job, ResourceLimits};
use crate::seccomp::SignalFilter;
use crate::{exempt, gvisor};

const OPEN_FILES: u64 = 1024;

/// What confines the child, besides the filter that it inherits.
#[derive(Default)]
pub struct Restrictions {
    pub limits: Option<ResourceLimits>,
    pub is_traced: bool,
    pub ruleset: Option<RawFd>,
    pub signals: Option<SignalFilter>,
}

struct ChildSetup<'a> {
    argv: &'a [*const c_char],
    env: &'a [*const c_char],
    working_folder: CString,
    stack: u64,
    streams: &'a [OwnedFd],
    restrictions: Restrictions,
    /// The step that the child is at, until it comes to the exec.
    step: Option<&'static str>,
    failure: Option<io::Error>,
}

/// Sets a limit of process `pid`, or of this one if that is 0, as far as our hard limit allows.
fn set_limit(pid: i32, resource: Resource, soft: u64, hard: u64) -> io::Result<()> {
    let limits = [soft, hard].map(|value| value.min(hard_limit(resource)));
    let arguments = [pid as usize, resource as usize, limits.as_ptr() as usize];
    // SAFETY: the call reads two 64-bit numbers.
    unsafe { exempt::syscall(libc::SYS_prlimit64, arguments) }.map(drop)
}

/// Lowers a limit of this process for good.
pub fn lower_own_limit(resource: Resource, value: u64) -> io::Result<()> {
    set_limit(0, resource, value, value)
}

/// Sets the limits that a program cannot raise.
pub fn limit_program(pid: i32, resources: &ResourceLimits) -> io::Result<()> {
    // The limit on CPU time is only a backstop: the launcher ends the program long before. There is
    // none on a file's size, as a program can read its limits, and that one follows the answer's size.
    let limits = [(Resource::Nofile, OPEN_FILES), (Resource::Cpu, resources.cpu.as_secs() + 5)];
    for (resource, value) in limits {
        set_limit(pid, resource, value, value)?;
    }
    Ok(())
}

fn check(result: impl Into<i64>) -> io::Result<()> {
    if result.into() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Keeps the program from running on unwatched if the launcher itself is killed.
fn die_with_launcher() -> io::Result<()> {
    Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?)
}

impl ChildSetup<'_> {
    fn enter(&mut self) -> io::Result<Infallible> {
        type Step<'a> = fn(&mut ChildSetup<'a>) -> io::Result<()>;
        let steps: [(&str, Step); 9] = [
            ("make a process group", |child| child.lead_own_group()),
            ("connect its streams", |child| child.connect_streams()),
            ("enter its working folder", |child| child.enter_working_folder()),
            ("set its limits", |child| child.set_limits()),
            ("trace it", |child| child.submit_to_tracer()),
            ("change its user", |_| other_user::become_chosen()),
            // A change of user would undo this.
            ("tie it to the launcher", |_| die_with_launcher()),
            ("load its seccomp filter", |child| child.restrict_signals()),
            ("enter its Landlock rules", |child| child.restrict_files()),
        ];
        for (name, step) in steps {
            self.step = Some(name);
            step(self)?;
        }
        self.step = None;
        self.exec()
    }

    /// Keeps a signal to the program's group from reaching the launcher.
    fn lead_own_group(&self) -> io::Result<()> {
        // A fork server has no limits, and is known by staying in the launcher's group.
        if self.restrictions.limits.is_none() {
            return Ok(());
        }
        // SAFETY: the call takes two numbers.
        unsafe { exempt::syscall(libc::SYS_setpgid, [0; 4]) }.map(drop)
    }

    /// Also replaces the launcher's standard input, which is its socket to the judge.
    fn connect_streams(&self) -> io::Result<()> {
        for (to, from) in (0..).zip(self.streams) {
            // SAFETY: both descriptors are open, and the table is the child's own.
            check(unsafe { libc::dup2(from.as_raw_fd(), to) })?;
        }
        Ok(())
    }

    /// Keeps the program from learning the folder that the user is in.
    fn enter_working_folder(&self) -> io::Result<()> {
        Ok(rustix::process::chdir(self.working_folder.as_c_str())?)
    }

    /// Keeps the program from filling the table of files between two checks.
    fn set_limits(&self) -> io::Result<()> {
        // A program may raise its stack limit, as the stack counts against its memory limit anyway.
        set_limit(0, Resource::Stack, self.stack, u64::MAX)?;
        let Some(resources) = &self.restrictions.limits else { return Ok(()) };
        limit_program(0, resources)
    }

    /// Where there is no listener, this is how the broker sees the program's calls.
    fn submit_to_tracer(&self) -> io::Result<()> {
        if self.restrictions.is_traced { tracer::trace_me() } else { Ok(()) }
    }

    /// Keeps the program from signalling the judge or the user's other processes, where nothing else does.
    fn restrict_signals(&mut self) -> io::Result<()> {
        let Some(filter) = &mut self.restrictions.signals else { return Ok(()) };
        filter.install_for(rustix::process::getpid().as_raw_pid() as u32)
    }

    /// Keeps the program from the answers, the other submissions and the user's files.
    fn restrict_files(&self) -> io::Result<()> {
        let Some(ruleset) = self.restrictions.ruleset else { return Ok(()) };
        // SAFETY: the call takes a descriptor and flags.
        check(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset, 0) })
    }

    /// Unblocks the signals that the launcher reads from a descriptor, and becomes the program.
    fn exec(&self) -> io::Result<Infallible> {
        // SAFETY: a zeroed set is empty, and both lists end with a null pointer.
        unsafe {
            let nothing: libc::sigset_t = std::mem::zeroed();
            libc::sigprocmask(libc::SIG_SETMASK, &nothing, std::ptr::null_mut());
            libc::execve(self.argv[0], self.argv.as_ptr(), self.env.as_ptr());
        }
        Err(io::Error::last_os_error())
    }
}

extern "C" fn child(setup: *mut c_void) -> c_int {
    // SAFETY: the launcher is suspended, so the child alone uses the setup.
    let setup = unsafe { &mut *setup.cast::<ChildSetup>() };
    let Err(error) = setup.enter();
    setup.failure = Some(error);
    127
}

/// # Safety
/// `setup` must be the address of a [`ChildSetup`] that nothing else uses until this returns.
unsafe fn start_child(setup: usize) -> io::Result<i32> {
    let mut stack = std::mem::MaybeUninit::<[u128; 4096]>::uninit();
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    let setup = std::ptr::with_exposed_provenance_mut(setup);
    // SAFETY: the child has its own stack, and we sleep until it has called exec or exited.
    let pid = unsafe { libc::clone(child, stack.as_mut_ptr().add(1).cast(), flags, setup) };
    check(pid).map(|()| pid)
}

fn c_strings(words: &[OsString]) -> io::Result<(Vec<CString>, Vec<*const c_char>)> {
    let strings =
        words.iter().map(|word| CString::new(word.as_bytes())).collect::<Result<Vec<_>, _>>()?;
    let pointers = strings.iter().map(|word| word.as_ptr()).chain([std::ptr::null()]).collect();
    Ok((strings, pointers))
}

/// Starts the job, and gives its process id. A child that could not start is reaped.
pub fn spawn(
    job: &Job,
    working_folder: &Path,
    streams: &[OwnedFd],
    restrictions: Restrictions,
) -> io::Result<i32> {
    let (_arguments, argv) = c_strings(&job.argv)?;
    let (_variables, env) = c_strings(&job.env)?;
    let working_folder = exempt::c_path(working_folder)?;
    let mut stack = job.resources.stack;
    if gvisor::is_host() {
        // A runtime such as Ruby's would trust a higher limit, and touch memory that is not there.
        stack = stack.min(gvisor::LARGEST_STACK);
    }
    let mut setup = ChildSetup {
        argv: &argv,
        env: &env,
        working_folder,
        stack,
        streams,
        restrictions,
        step: None,
        failure: None,
    };
    let address = (&raw mut setup).expose_provenance();
    // SAFETY: this thread waits until the work is done, so nothing else uses the setup.
    let pid = filtered_thread::run(move || unsafe { start_child(address) })?;
    let pid = named("make a process", pid)?;
    let Some(error) = setup.failure else { return Ok(pid) };
    // SAFETY: the call takes only numbers and a null pointer.
    unsafe { libc::waitpid(pid, std::ptr::null_mut(), 0) };
    match setup.step {
        Some(step) => named(step, Err(error)),
        None => Err(error),
    }
}
