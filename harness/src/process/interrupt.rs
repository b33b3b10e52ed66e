//! Ctrl-C and its kin: end every program, remove every temporary folder, then exit.

use std::io;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, Weak};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXCPU};

use super::scratch;

/// This lock is read-locked by work that must not be cut in half, and write-locked, for good, on the way out.
static EXITING: RwLock<()> = RwLock::new(());
static HAS_FOREGROUND: AtomicBool = AtomicBool::new(false);
static CONNECTIONS: Mutex<Vec<Weak<LauncherConnection>>> = Mutex::new(Vec::new());
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work` whole or not at all. Calls must not nest.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _guard = EXITING.read();
    work()
}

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

    /// Waits for the launcher to exit, and says whether it lived to clean up after itself.
    pub fn wait(&self) -> bool {
        lock(&self.child).wait().is_ok_and(|status| status.success())
    }
}

/// Starts the thread that handles Ctrl-C. It calls `before_exit` last, to restore the terminal.
pub fn exit_on_signals(before_exit: fn()) -> io::Result<()> {
    super::inherited::raise_soft_limits();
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
        wanted.extend((hangup.sa_sigaction != libc::SIG_IGN).then_some(SIGHUP));
    }
    let mut signals = signal_hook::iterator::Signals::new(wanted)?;
    let handle = move || {
        let is_ours = |signal: &i32| *signal != SIGINT || !HAS_FOREGROUND.load(Relaxed);
        let Some(signal) = signals.forever().find(is_ours) else { return };
        let _exiting = EXITING.write();
        let connections: Vec<_> = lock(&CONNECTIONS).iter().filter_map(Weak::upgrade).collect();
        connections.iter().for_each(|connection| _ = connection.socket.shutdown(Shutdown::Both));
        connections.iter().for_each(|connection| _ = connection.wait());
        lock(&FOLDERS).iter().for_each(|folder| scratch::remove(folder));
        before_exit();
        if signal == SIGXCPU {
            eprintln!(
                "error: the judge has used up the CPU time that it inherited; start it from a shell that has not run `ulimit -t`"
            );
            std::process::exit(crate::model::Exit::JudgeFailed as i32);
        }
        std::process::exit(128 + signal);
    };
    std::thread::Builder::new().spawn(handle).map(drop)
}

pub fn private_folder() -> io::Result<tempfile::TempDir> {
    let parent = std::env::temp_dir();
    let owner_only = std::os::unix::fs::PermissionsExt::from_mode(0o700);
    let made = parent.canonicalize().and_then(|parent| {
        tempfile::Builder::new().prefix("judge-").permissions(owner_only).tempdir_in(parent)
    });
    made.map_err(|error| {
        io::Error::other(format!("cannot make a folder in {} (TMPDIR): {error}", parent.display()))
    })
}

/// A private folder that is removed when dropped, and on Ctrl-C.
pub struct TempDir(PathBuf);

impl TempDir {
    pub fn new() -> io::Result<Self> {
        uninterrupted(|| {
            let path = private_folder()?.keep();
            lock(&FOLDERS).push(path.clone());
            Ok(Self(path))
        })
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for TempDir {
    fn drop(&mut self) {
        scratch::remove(&self.0);
        lock(&FOLDERS).retain(|folder| *folder != self.0);
    }
}
