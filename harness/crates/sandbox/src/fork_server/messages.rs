//! What the launcher and a waiting interpreter say to each other. `judge_serving.py` is the other side.
//!
//! | Socket | From | Message |
//! |---|---|---|
//! | control | the server, once | its CPU time and its peak memory, before and after preloading |
//! | control | the launcher | one byte, which asks for a fork |
//! | jobs | the fork | its process id |
//! | jobs | the launcher | the job, with its streams and its Landlock ruleset |
//! | jobs | the fork | the CPU time that it took to get ready, or [`DECLINED`] |
//! | control | the server | the fork's wait status, CPU time and peak memory |
//!
//! The interpreter's messages are 64-bit numbers. Times are in nanoseconds, and memory is in KiB.

use std::ffi::OsString;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::net::{AddressFamily, RecvFlags, SocketFlags, SocketType};

use crate::exempt;

const LARGEST_JOB: usize = 1 << 15;
/// The program has a module of its own with the name of one that the server has loaded.
pub const DECLINED: u64 = u64::MAX;

/// Gives our end, and the server's with a number above those that the server will give it.
pub fn socket_pair() -> io::Result<(OwnedFd, OwnedFd)> {
    let (ours, theirs) = rustix::net::socketpair(
        AddressFamily::UNIX,
        SocketType::SEQPACKET,
        SocketFlags::CLOEXEC,
        None,
    )?;
    Ok((ours, rustix::io::fcntl_dupfd_cloexec(theirs, 5)?))
}

pub fn receive<const N: usize>(socket: &OwnedFd, flags: RecvFlags) -> io::Result<[u64; N]> {
    let mut words = [[0; 8]; N];
    let (length, _) = rustix::net::recv(socket, words.as_flattened_mut(), flags)?;
    if length != 8 * N {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(words.map(u64::from_ne_bytes))
}

/// All that a fork needs in order to become a job.
pub struct JobMessage<'a> {
    /// The interpreter and its options.
    pub command: &'a [OsString],
    /// The script or `-c`, and all that follows it.
    pub arguments: &'a [OsString],
    pub env: &'a [OsString],
    pub working_folder: &'a Path,
    pub import_folder: &'a Path,
}

impl JobMessage<'_> {
    /// A header of four numbers says where the filter and each list of words ends. The folders come last.
    pub fn encode(&self, signal_filter: &[u8]) -> io::Result<Vec<u8>> {
        let mut message = [&[0; 32], signal_filter].concat();
        for (index, words) in [&[], self.command, self.arguments, self.env].iter().enumerate() {
            for word in *words {
                message.extend(word.as_bytes());
                message.push(0);
            }
            let end = message.len() as u64;
            message[8 * index..][..8].copy_from_slice(&end.to_ne_bytes());
        }
        message.extend(self.working_folder.as_os_str().as_bytes());
        message.push(0);
        message.extend(self.import_folder.as_os_str().as_bytes());
        if message.len() > LARGEST_JOB {
            return Err(io::ErrorKind::ArgumentListTooLong.into());
        }
        Ok(message)
    }
}

/// Sends a message with up to four descriptors.
pub fn send_with(socket: &OwnedFd, message: &[u8], descriptors: &[RawFd]) -> io::Result<()> {
    #[repr(C)]
    struct Rights(libc::cmsghdr, [RawFd; 4]);
    let mut data =
        libc::iovec { iov_base: message.as_ptr().cast_mut().cast(), iov_len: message.len() };
    // SAFETY: the structures are plain integers and pointers, and all that they point to outlives the call.
    unsafe {
        let (mut rights, mut header): (Rights, libc::msghdr) = std::mem::zeroed();
        rights.1[..descriptors.len()].copy_from_slice(descriptors);
        (rights.0.cmsg_level, rights.0.cmsg_type) = (libc::SOL_SOCKET, libc::SCM_RIGHTS);
        rights.0.cmsg_len = libc::CMSG_LEN(size_of_val(descriptors) as u32) as _;
        (header.msg_iov, header.msg_iovlen) = (&raw mut data, 1);
        (header.msg_control, header.msg_controllen) = ((&raw mut rights).cast(), rights.0.cmsg_len);
        let arguments =
            [socket.as_raw_fd() as usize, &raw const header as usize, libc::MSG_NOSIGNAL as usize];
        exempt::syscall(libc::SYS_sendmsg, arguments).map(drop)
    }
}
