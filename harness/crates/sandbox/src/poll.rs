//! Waits on several descriptors, any of which may be absent.

use std::io;
use std::os::fd::BorrowedFd;

use rustix::event::{PollFd, PollFlags, Timespec};

/// Waits for any of the descriptors that are present, and says which are ready.
pub fn wait_for<const N: usize>(
    wanted: [Option<(BorrowedFd, PollFlags)>; N],
    timeout: Option<&Timespec>,
) -> io::Result<[bool; N]> {
    let mut present: Vec<_> =
        wanted.iter().flatten().map(|&(fd, flags)| PollFd::from_borrowed_fd(fd, flags)).collect();
    rustix::io::retry_on_intr(|| rustix::event::poll(&mut present, timeout))?;
    let mut ready = present.iter().map(|fd| !fd.revents().is_empty());
    Ok(wanted.map(|fd| fd.is_some() && ready.next() == Some(true)))
}

pub fn readable(fd: Option<BorrowedFd<'_>>) -> Option<(BorrowedFd<'_>, PollFlags)> {
    fd.map(|fd| (fd, PollFlags::IN))
}

pub fn writable(fd: Option<BorrowedFd<'_>>) -> Option<(BorrowedFd<'_>, PollFlags)> {
    fd.map(|fd| (fd, PollFlags::OUT))
}
