//! Takes brokered calls by ptrace. A process can have only one seccomp listener above it, and
//! some containers, and WSL 2 with mirrored networking, have used it up. gVisor has none.

use std::io;

use libc::c_long;

use super::Broker;
use super::call::{BrokerReply, SystemCall, error_number};
use crate::exempt;

/// # Safety
/// `address` and `data` must be what `request` takes.
unsafe fn ptrace(request: usize, thread: i32, address: usize, data: usize) -> io::Result<c_long> {
    unsafe { exempt::syscall(libc::SYS_ptrace, [request, thread as usize, address, data]) }
}

/// Makes the launcher the tracer of this process. It allocates nothing.
pub fn trace_me() -> io::Result<()> {
    // SAFETY: the request takes no arguments.
    unsafe { ptrace(libc::PTRACE_TRACEME as usize, 0, 0, 0) }.map(drop)
}

/// Whether this system lets the launcher trace its children.
pub fn is_possible() -> bool {
    let mut status = -1;
    // SAFETY: the launcher has one thread, and the child makes one call and exits.
    unsafe {
        match libc::fork() {
            0 => libc::_exit(trace_me().is_err().into()),
            child => child > 0 && libc::waitpid(child, &mut status, 0) == child && status == 0,
        }
    }
}

/// Deals with a thread that has stopped with this wait status, and lets it go on.
pub fn resume(thread: i32, status: i32, broker: &mut Broker) {
    let (signal, event) = (libc::WSTOPSIG(status), status >> 16);
    let is_ours = match event {
        libc::PTRACE_EVENT_SECCOMP => {
            // An error means that the thread was killed meanwhile.
            let _ = serve(thread, broker);
            true
        }
        0 if is_request_to_stop(thread, signal) => {
            broker.missing_feature = Some(
                "a signal that stops a process, as this system has no seccomp listener, and a traced process cannot wait to be continued",
            );
            signal == libc::SIGSTOP
        }
        0 => signal == libc::SIGSTOP || (signal == libc::SIGTRAP && follow_from_exec(thread)),
        _ => true,
    };
    // SAFETY: the request takes a signal to deliver.
    let _ = unsafe {
        ptrace(libc::PTRACE_CONT as usize, thread, 0, if is_ours { 0 } else { signal as usize })
    };
}

/// Gives nothing if the thread has stopped with its whole process, and not to be given a signal.
fn signal_info(thread: i32) -> Option<libc::siginfo_t> {
    // SAFETY: the structure is plain integers, and the request writes one.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        ptrace(libc::PTRACE_GETSIGINFO as usize, thread, 0, &raw mut info as usize).ok()?;
        Some(info)
    }
}

fn is_request_to_stop(thread: i32, signal: i32) -> bool {
    match signal {
        // A new thread or child starts with a SIGSTOP too, which has no sender.
        // SAFETY: the field is an integer.
        libc::SIGSTOP => signal_info(thread).is_some_and(|info| unsafe { info.si_pid() } != 0),
        libc::SIGTSTP | libc::SIGTTIN | libc::SIGTTOU => signal_info(thread).is_none(),
        _ => false,
    }
}

/// Says whether a SIGTRAP is the one that follows the first exec, and if so asks for the events.
fn follow_from_exec(thread: i32) -> bool {
    let options = libc::PTRACE_O_TRACESECCOMP
        | libc::PTRACE_O_TRACEFORK
        | libc::PTRACE_O_TRACEVFORK
        | libc::PTRACE_O_TRACECLONE
        | libc::PTRACE_O_TRACEEXEC
        | libc::PTRACE_O_EXITKILL;
    // SAFETY: the request takes flags.
    let follow =
        || unsafe { ptrace(libc::PTRACE_SETOPTIONS as usize, thread, 0, options as usize) };
    signal_info(thread).is_some_and(|info| info.si_code == libc::SI_USER) && follow().is_ok()
}

fn registers_of(thread: i32) -> io::Result<libc::user_regs_struct> {
    // SAFETY: the structure is plain integers.
    let mut registers = unsafe { std::mem::zeroed() };
    transfer(libc::PTRACE_GETREGSET as usize, thread, libc::NT_PRSTATUS, &mut registers)?;
    Ok(registers)
}

fn call_of(thread: i32) -> io::Result<SystemCall> {
    let now = registers_of(thread)?;
    #[cfg(target_arch = "x86_64")]
    let (number, args) = (now.orig_rax, [now.rdi, now.rsi, now.rdx, now.r10, now.r8, now.r9]);
    #[cfg(target_arch = "aarch64")]
    let (number, args) = (now.regs[8], std::array::from_fn(|at| now.regs[at]));
    // The kernel and the filter read only the low half of the number.
    Ok(SystemCall { thread: thread as u32, number: c_long::from(number as i32), args })
}

fn serve(thread: i32, broker: &mut Broker) -> io::Result<()> {
    match call_of(thread).and_then(|call| broker.decide(call)) {
        Ok(BrokerReply::Done) => skip_call(thread, 0),
        // A tracer cannot hand a descriptor over, so it is never given one.
        Ok(BrokerReply::Proceed | BrokerReply::Opened { .. }) => Ok(()),
        Err(error) => skip_call(thread, -i64::from(error_number(&error))),
    }
}

/// Reads or writes one of a stopped thread's sets of registers.
fn transfer<T>(request: usize, thread: i32, set: i32, registers: &mut T) -> io::Result<()> {
    let mut buffer =
        libc::iovec { iov_base: (&raw mut *registers).cast(), iov_len: size_of::<T>() };
    // SAFETY: the kernel stays within the buffer, whose type is plain integers.
    unsafe { ptrace(request, thread, set as usize, &raw mut buffer as usize) }.map(drop)
}

/// Has the call return `result` without being made. If it cannot be skipped, the thread is killed.
fn skip_call(thread: i32, result: i64) -> io::Result<()> {
    let set = libc::PTRACE_SETREGSET as usize;
    let rewrite = || {
        let mut registers = registers_of(thread)?;
        #[cfg(target_arch = "x86_64")]
        {
            (registers.orig_rax, registers.rax) = (u64::MAX, result as u64);
        }
        #[cfg(target_arch = "aarch64")]
        {
            const NT_ARM_SYSTEM_CALL: i32 = 0x404;
            transfer(set, thread, NT_ARM_SYSTEM_CALL, &mut -1i32)?;
            registers.regs[0] = result as u64;
        }
        transfer(set, thread, libc::NT_PRSTATUS, &mut registers)
    };
    let rewritten = rewrite();
    if rewritten.is_err() {
        exempt::kill(thread);
    }
    rewritten
}
