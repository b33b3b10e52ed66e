//! On Ctrl-C or a signal to end, ends every program, removes every temporary folder, and exits.

use std::io;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use judge_base::lock;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXCPU};

static HAS_FOREGROUND: AtomicBool = AtomicBool::new(false);
static CONNECTIONS: Mutex<Vec<Weak<LauncherConnection>>> = Mutex::new(Vec::new());

/// Runs a command of the user's that Ctrl-C is meant for, such as a debugger.
pub fn in_foreground(command: &mut Command) -> io::Result<ExitStatus> {
    HAS_FOREGROUND.store(true, Relaxed);
    let status = command.status();
    HAS_FOREGROUND.store(false, Relaxed);
    status
}

/// A launcher lives for as long as its socket is open.
pub struct LauncherConnection {
    pub socket: UnixStream,
    child: Mutex<Child>,
}

impl LauncherConnection {
    pub fn new(socket: UnixStream, child: Child) -> Arc<Self> {
        let connection = Arc::new(Self { socket, child: Mutex::new(child) });
        let mut connections = lock(&CONNECTIONS);
        connections.retain(|connection| connection.strong_count() > 0);
        connections.push(Arc::downgrade(&connection));
        connection
    }

    /// Waits for the launcher to exit, and says how it did. Only with success has it cleaned up.
    pub fn wait(&self) -> Option<ExitStatus> {
        lock(&self.child).wait().ok()
    }
}

/// Starts the thread that handles Ctrl-C. It calls `before_exit` last, to restore the terminal.
pub fn exit_on_signals(before_exit: fn()) -> io::Result<()> {
    crate::inherited::raise_soft_limits();
    crate::seccomp::mend_refused_clone3();
    let mut wanted = vec![SIGINT, SIGTERM, SIGXCPU];
    // SAFETY: these calls only read and reset how signals are handled.
    unsafe {
        // If our parent left SIGCHLD ignored, no child could be waited for.
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        // A write past an inherited limit on file size must be an error, and not our end.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        let mut hangup: libc::sigaction = std::mem::zeroed();
        libc::sigaction(SIGHUP, std::ptr::null(), &mut hangup);
        // Under nohup, SIGHUP must stay ignored.
        if hangup.sa_sigaction != libc::SIG_IGN {
            wanted.push(SIGHUP);
        }
    }
    let mut signals = signal_hook::iterator::Signals::new(wanted)?;
    let handle = move || {
        let is_ours = |signal: &i32| *signal != SIGINT || !HAS_FOREGROUND.load(Relaxed);
        let Some(signal) = signals.forever().find(is_ours) else { return };
        let _exiting = judge_base::begin_exit();
        let connections: Vec<_> = lock(&CONNECTIONS).iter().filter_map(Weak::upgrade).collect();
        // All are told before any is waited for, so that they clean up in parallel.
        for connection in &connections {
            let _ = connection.socket.shutdown(Shutdown::Both);
        }
        for connection in &connections {
            connection.wait();
        }
        judge_base::remove_temporary_folders();
        before_exit();
        if signal == SIGXCPU {
            eprintln!(
                "error: the judge has used up the CPU time that it inherited; start it from a shell that has not run `ulimit -t`"
            );
            std::process::exit(judge_base::Exit::JudgeFailed as i32);
        }
        std::process::exit(128 + signal);
    };
    std::thread::Builder::new().spawn(handle).map(drop)
}
