//! Local sockets with names in the program's own folders, as Python's `multiprocessing` uses.
//!
//! Nothing else polices which socket a `connect` names, and a program could change the name after
//! the broker has read it. So the broker makes each socket, keeps a copy, and connects that itself.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use libc::{AT_FDCWD, SOCK_CLOEXEC, SOCK_NONBLOCK, SOCK_SEQPACKET, SOCK_STREAM};
use rustix::fs::OFlags;

use super::call::{BrokerReply, SystemCall};
use super::files::OwnFolders;
use crate::exempt;
use crate::isolation::public_folders::NAMES as PUBLIC;
use crate::pinned::PinnedFile;

/// How many sockets may be waiting for a `connect` or a `listen`. The oldest is given up.
const MOST_HELD: usize = 128;
/// The longest queue of connections that Linux allows by default.
const BACKLOG: usize = 4096;

pub const DATAGRAMS: &str = "a datagram socket, which could send to any other";

pub struct OwnSockets<'a> {
    folders: OwnFolders<'a>,
    /// Only a seccomp listener can give a program a descriptor.
    can_hand_over: bool,
    held: VecDeque<OwnedFd>,
    /// Whether the program has a socket that stands in for a datagram socket. None of those is held.
    has_stand_in: bool,
    /// The kind of socket that the program was refused through no fault of its own, and why.
    pub lack: Option<&'static str>,
}

fn refusal() -> io::Error {
    io::Error::from_raw_os_error(libc::EACCES)
}

/// The path in the address of a `bind` or a `connect`. An abstract name has none.
fn named_path(call: &SystemCall) -> io::Result<Option<PathBuf>> {
    let mut address = [0; size_of::<libc::sockaddr_un>()];
    let length = address.len().min(call.args[2] as u32 as usize);
    call.read(call.args[1], &mut address[..length])?;
    let name = address[size_of::<libc::sa_family_t>()..].split(|&byte| byte == 0).next();
    Ok(match name.unwrap_or_default() {
        [] => None,
        name => Some(call.descriptor(AT_FDCWD as u64).join(OsStr::from_bytes(name))),
    })
}

impl<'a> OwnSockets<'a> {
    pub fn new(folders: OwnFolders<'a>, can_hand_over: bool) -> Self {
        Self { folders, can_hand_over, held: VecDeque::new(), has_stand_in: false, lack: None }
    }

    /// Serves a `socket` call for a local socket.
    ///
    /// Libraries open a datagram socket in passing, to write to the system's log or to look up a
    /// network interface. They get one that can never be connected, and so sends nothing. A program
    /// that needs datagrams must `bind` a socket to receive them, which is when it learns of the lack.
    pub fn make(&mut self, call: &SystemCall) -> io::Result<BrokerReply> {
        let kind = call.args[1] as i32;
        let must_connect = [SOCK_STREAM, SOCK_SEQPACKET].contains(&(kind & 0xf));
        if !self.can_hand_over {
            if must_connect {
                return Ok(BrokerReply::Proceed);
            }
            self.lack = Some(DATAGRAMS);
            return Err(refusal());
        }
        let made = if must_connect { kind } else { SOCK_STREAM | (kind & SOCK_NONBLOCK) };
        let arguments = [libc::AF_UNIX as usize, (made | SOCK_CLOEXEC) as usize];
        // SAFETY: the call takes numbers, and the descriptor is new.
        let file =
            unsafe { OwnedFd::from_raw_fd(exempt::syscall(libc::SYS_socket, arguments)? as i32) };
        if must_connect {
            self.held.truncate(MOST_HELD - 1);
            self.held.push_front(file.try_clone()?);
        } else {
            self.has_stand_in = true;
        }
        Ok(BrokerReply::Opened { file, closes_on_exec: kind & SOCK_CLOEXEC != 0 })
    }

    /// Finds the broker's copy of the socket that a call is made on.
    fn position(&self, call: &SystemCall) -> Option<usize> {
        let theirs = call.descriptor(call.args[0]).metadata().ok()?;
        self.held.iter().position(|ours| {
            rustix::fs::fstat(ours)
                .is_ok_and(|ours| (ours.st_dev, ours.st_ino) == (theirs.dev(), theirs.ino()))
        })
    }

    /// The kernel makes the socket's file, under the same rules as any other.
    pub fn bind(&mut self, call: &SystemCall) -> io::Result<BrokerReply> {
        if self.has_stand_in && self.position(call).is_none() {
            self.lack = Some(DATAGRAMS);
            return Err(refusal());
        }
        let Some(path) = named_path(call)? else {
            self.lack = Some("an abstract socket, as the whole machine could reach one");
            return Err(refusal());
        };
        let folder = PinnedFile::open(path.parent().unwrap_or(&path))?;
        if !self.folders.is_private(&folder) {
            if self.folders.view.is_none()
                && PUBLIC.iter().any(|name| folder.real.starts_with(name))
            {
                self.lack =
                    Some("a socket in /tmp, which without namespaces is the whole machine's");
            }
            return Err(refusal());
        }
        if !self.can_hand_over {
            self.lack =
                Some("a local socket, as this system has no seccomp listener to police it with");
            return Err(refusal());
        }
        Ok(BrokerReply::Proceed)
    }

    /// The queue is made long, because the broker cannot wait for room in it.
    pub fn listen(&mut self, call: &SystemCall) -> io::Result<BrokerReply> {
        let Some(at) = self.position(call) else { return Ok(BrokerReply::Proceed) };
        let arguments = [self.held[at].as_raw_fd() as usize, BACKLOG];
        // SAFETY: the call takes two numbers.
        unsafe { exempt::syscall(libc::SYS_listen, arguments) }?;
        self.held.remove(at);
        Ok(BrokerReply::Done)
    }

    pub fn connect(&mut self, call: &SystemCall) -> io::Result<BrokerReply> {
        let at = self.position(call).ok_or_else(refusal)?;
        let path = named_path(call)?.ok_or_else(refusal)?;
        let target = match PinnedFile::open(&path) {
            Ok(target) if self.folders.is_private(&target) => target,
            // A client may wait for its server's socket to appear. A view has nothing to hide.
            Err(error)
                if self.folders.view.is_some()
                    || path.starts_with(self.folders.scratch)
                    || path.starts_with("/proc") =>
            {
                return Err(error);
            }
            _ => return Err(refusal()),
        };
        let family = (libc::AF_UNIX as libc::sa_family_t).to_ne_bytes();
        let address = [&family, target.handle.as_os_str().as_bytes()].concat();
        let socket = &self.held[at];
        let flags = rustix::fs::fcntl_getfl(socket)?;
        rustix::fs::fcntl_setfl(socket, flags | OFlags::NONBLOCK)?;
        let arguments = [socket.as_raw_fd() as usize, address.as_ptr() as usize, address.len()];
        // SAFETY: the call reads that many bytes.
        let connected = unsafe { exempt::syscall(libc::SYS_connect, arguments) };
        rustix::fs::fcntl_setfl(socket, flags)?;
        connected?;
        self.held.remove(at);
        Ok(BrokerReply::Done)
    }
}
