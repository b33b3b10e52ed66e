//! Learns whether a manager stopped listening to a program before that program ended.
//!
//! The times at which the two exit cannot tell. A manager that crashes closes its FIFOs as it
//! unwinds, and a program that then fails for want of input may well be gone first. The kernel
//! queues the openings and closings of a FIFO in their true order.

use std::collections::HashMap;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

thread_local! {
    /// Closing a queue takes milliseconds, so each thread keeps its own. It is unset if the user may have no more.
    static QUEUE: Option<OwnedFd> = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok();
}

/// Watches FIFOs until they are deleted. It must stay on the thread that made it.
pub struct HangUps(Vec<Option<i32>>);

impl HangUps {
    pub fn watch<'a>(fifos: impl Iterator<Item = &'a Path>) -> Self {
        let wanted = WatchFlags::OPEN | WatchFlags::CLOSE;
        QUEUE.with(|queue| {
            Self(fifos.map(|fifo| inotify::add_watch(queue.as_ref()?, fifo, wanted).ok()).collect())
        })
    }

    /// Says for each FIFO whether its reader is known to have left before its writer did.
    pub fn readers_left_first(self) -> Vec<bool> {
        let (mut previous, mut left_first) = (HashMap::new(), HashMap::new());
        QUEUE.with(|queue| {
            let Some(queue) = queue else { return };
            let mut buffer = [MaybeUninit::uninit(); 4096];
            let mut events = inotify::Reader::new(queue, &mut buffer);
            while let Ok(event) = events.next() {
                let before = previous.insert(event.wd(), event.events());
                if event.events() == ReadFlags::CLOSE_WRITE {
                    left_first
                        .entry(event.wd())
                        .or_insert(before == Some(ReadFlags::CLOSE_NOWRITE));
                }
            }
        });
        self.0.iter().map(|watch| watch.and_then(|id| left_first.get(&id)) == Some(&true)).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::fs::File;

    use super::*;

    #[test]
    fn only_a_reader_that_stays_away_has_left_first() {
        let files = [(); 3].map(|()| tempfile::NamedTempFile::new().unwrap().into_temp_path());
        let watch = HangUps::watch(files.iter().map(|path| &**path));
        let open = |at: usize| (File::create(&files[at]).unwrap(), File::open(&files[at]).unwrap());
        let [early, late, returning] = [0, 1, 2].map(open);
        drop((early.1, early.0));
        drop((late.0, late.1));
        drop(returning.1);
        let again = File::open(&files[2]).unwrap();
        drop((returning.0, again));
        assert_eq!(watch.readers_left_first(), [true, false, false]);
    }
}
