//! A thread that carries the seccomp filter in the launcher's place, and starts its programs.
//!
//! A filter that hands over every `stat` and `open` would hand over the launcher's own too, and
//! they would never return. A filter binds only the thread that loads it and what that starts.

use std::io;
use std::sync::OnceLock;
use std::sync::mpsc::{Sender, channel};

type Work = Box<dyn FnOnce() + Send>;

static THREAD: OnceLock<Sender<Work>> = OnceLock::new();

/// Starts the thread, and has it call `load_filter`. If that fails, there is no thread.
pub fn start<T: Send + 'static>(
    load_filter: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    let ((reply, loaded), (work, waiting)) = (channel(), channel::<Work>());
    let thread = std::thread::Builder::new().spawn(move || {
        let _ = reply.send(load_filter());
        for work in waiting {
            work();
        }
    })?;
    let loaded = loaded.recv().map_err(io::Error::other)?;
    if loaded.is_ok() {
        THREAD.get_or_init(|| work);
    } else {
        drop(work);
        let _ = thread.join();
    }
    loaded
}

/// Does `work` under the filter: on that thread if there is one, and otherwise on this one.
/// The work must make no call that the filter hands to the broker.
pub fn run<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> io::Result<T> {
    let Some(thread) = THREAD.get() else { return Ok(work()) };
    let (reply, done) = channel();
    let _ = thread.send(Box::new(move || drop(reply.send(work()))));
    done.recv().map_err(io::Error::other)
}
