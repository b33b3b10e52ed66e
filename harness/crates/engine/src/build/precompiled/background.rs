//! Makes precompiled headers in a process that outlives the command which wanted them.

use std::ffi::OsString;
use std::fs::{File, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use judge_base::{Fault, Size};
use judge_sandbox::Launcher;
use serde::{Deserialize, Serialize};

use super::job::HeaderJob;
use crate::cache::Cache;

/// With this as its only argument, the judge reads a [`BackgroundWork`] from standard input.
const ARGUMENT: &str = "--precompile-headers";
const LOWEST_PRIORITY: i32 = 19;
/// The work starts this late, as a script may be about to remove the cache that it made for one command.
const PAUSE: Duration = Duration::from_millis(300);

#[derive(Serialize, Deserialize)]
struct BackgroundWork {
    jobs: Vec<HeaderJob>,
    cache_root: OsString,
    cache_bytes: u64,
    confined: bool,
}

/// Returns at once. The process holds none of the judge's streams, so nothing waits for it.
pub fn start(
    jobs: Vec<HeaderJob>,
    cache_root: &Path,
    cache_size: Size,
    confined: bool,
) -> io::Result<()> {
    if jobs.is_empty() {
        return Ok(());
    }
    let (cache_root, cache_bytes) = (cache_root.into(), cache_size.0);
    let work = BackgroundWork { jobs, cache_root, cache_bytes, confined };
    let bytes = postcard::to_stdvec(&work).map_err(io::Error::other)?;
    let mut command = Command::new("/proc/self/exe");
    // Not a session of its own: the scheduler gives each session a full share, whatever its priority.
    command.arg0("judge").arg(ARGUMENT).current_dir("/").process_group(0);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        stdin.write_all(&bytes)?;
    }
    // A judge that keeps running, as with --watch, must not collect zombies.
    std::thread::Builder::new().spawn(move || child.wait()).map(drop)
}

fn work() -> Result<(), Fault> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let work: BackgroundWork = postcard::from_bytes(&bytes).map_err(io::Error::other)?;
    rustix::process::setpriority_process(None, LOWEST_PRIORITY).map_err(io::Error::from)?;
    judge_sandbox::exit_on_signals(|| ())?;
    std::thread::sleep(PAUSE);
    // One such process at a time is enough. What it leaves undone, the next build asks for again.
    let root = File::open(&work.cache_root)?;
    if matches!(root.try_lock(), Err(TryLockError::WouldBlock)) {
        return Ok(());
    }
    let (cache, mut launcher) =
        (Cache::open(Size(work.cache_bytes))?, Launcher::start(work.confined)?);
    launcher.lower_priority()?;
    work.jobs.iter().try_for_each(|job| job.find_or_make(&cache, &mut launcher).map(drop))
}

/// If this process was started to make headers, makes them and exits.
pub fn precompile_if_asked() {
    if std::env::args_os().skip(1).eq([ARGUMENT]) {
        std::process::exit(work().is_err().into());
    }
}
