//! Answers the system calls that the filter hands to the launcher.
//!
//! A program may change a file's mode or times only in its scratch folder. The
//! launcher opens the file, checks where it really is, and makes the change
//! itself, so that nothing can be swapped between the check and the use.

use std::ffi::{CString, OsStr};
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};

use super::scratch::set_mode;
use super::seccomp::keyed;

/// What the broker learned of one program.
#[derive(Default)]
pub struct BrokerRecord {
    pub shared_memory: u64,
    pub refused: Option<String>,
}

enum BrokerReply {
    Done,
    Proceed,
}

pub fn serve_one(listener: &OwnedFd, scratch: &Path, brokered: &mut BrokerRecord) {
    let fd = listener.as_raw_fd() as usize;
    // SAFETY: the structure is plain integers, and the kernel wants it zeroed.
    let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
    let request = [fd, libc::SECCOMP_IOCTL_NOTIF_RECV as usize, &raw mut call as usize, 0];
    // SAFETY: the request writes one `seccomp_notif`. It fails if the caller has died.
    if unsafe { keyed(libc::SYS_ioctl, request) }.is_err() {
        return;
    }
    let mut reply = libc::seccomp_notif_resp { id: call.id, val: 0, error: 0, flags: 0 };
    match (BrokeredCall { pid: call.pid, scratch, brokered })
        .decide(call.data.nr.into(), call.data.args)
    {
        Ok(BrokerReply::Done) => {}
        Ok(BrokerReply::Proceed) => reply.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        Err(error) => reply.error = -error.raw_os_error().unwrap_or(libc::EPERM),
    }
    let request = [fd, libc::SECCOMP_IOCTL_NOTIF_SEND as usize, &raw mut reply as usize, 0];
    // SAFETY: the request reads one `seccomp_notif_resp`.
    let _ = unsafe { keyed(libc::SYS_ioctl, request) };
}

struct BrokeredCall<'a> {
    pid: u32,
    scratch: &'a Path,
    brokered: &'a mut BrokerRecord,
}

impl BrokeredCall<'_> {
    fn decide(&mut self, call: libc::c_long, args: [u64; 6]) -> io::Result<BrokerReply> {
        match call {
            libc::SYS_mmap => {
                self.brokered.shared_memory = self.brokered.shared_memory.saturating_add(args[1]);
                Ok(BrokerReply::Proceed)
            }
            libc::SYS_rt_sigaction if self.would_disown_children(args[1]) => Ok(BrokerReply::Done),
            libc::SYS_rt_sigaction => Ok(BrokerReply::Proceed),
            libc::SYS_socket => {
                // The C library tries a local socket whenever it looks a user up.
                if args[0] as i32 != libc::AF_UNIX {
                    self.brokered.refused.get_or_insert_with(|| "use the network".into());
                }
                Err(io::Error::from_raw_os_error(libc::EACCES))
            }
            libc::SYS_utimensat => self.set_times(args),
            libc::SYS_fchmod => self.chmod(args[0] as i32, 0, args[1]),
            libc::SYS_fchmodat => self.chmod(args[0] as i32, args[1], args[2]),
            _ => self.chmod(libc::AT_FDCWD, args[0], args[1]),
        }
    }

    fn read(&self, address: u64, buffer: &mut [u8]) -> io::Result<usize> {
        File::open(format!("/proc/{}/mem", self.pid))?.read_at(buffer, address)
    }

    fn would_disown_children(&self, action: u64) -> bool {
        let mut words = [[0; 8]; 2];
        if action == 0 || self.read(action, words.as_flattened_mut()).is_err() {
            return false;
        }
        let [handler, flags] = words.map(usize::from_ne_bytes);
        handler == libc::SIG_IGN || flags & libc::SA_NOCLDWAIT as usize != 0
    }

    /// Opens what the program names, if that is inside the scratch folder.
    fn own_file(&mut self, folder: i32, name: u64) -> io::Result<(OwnedFd, PathBuf)> {
        let mut path = PathBuf::from(match folder {
            libc::AT_FDCWD => format!("/proc/{}/cwd", self.pid),
            fd => format!("/proc/{}/fd/{fd}", self.pid),
        });
        if name != 0 {
            let mut text = [0; libc::PATH_MAX as usize];
            let length = self.read(name, &mut text)?;
            let text = text[..length].split(|&byte| byte == 0).next().unwrap_or_default();
            path.push(OsStr::from_bytes(text));
        }
        let file = rustix::fs::open(&path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let handle = PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()));
        let real = handle.read_link()?;
        if !real.starts_with(self.scratch) {
            self.brokered.refused.get_or_insert_with(|| format!("change {}", real.display()));
            return Err(io::Error::from_raw_os_error(libc::EPERM));
        }
        Ok((file, handle))
    }

    fn chmod(&mut self, folder: i32, name: u64, mode: u64) -> io::Result<BrokerReply> {
        let (_file, handle) = self.own_file(folder, name)?;
        set_mode(&handle, mode as u32 & 0o777).map(|()| BrokerReply::Done)
    }

    fn set_times(&mut self, [folder, name, times, ..]: [u64; 6]) -> io::Result<BrokerReply> {
        let (_file, handle) = self.own_file(folder as i32, name)?;
        let handle = CString::new(handle.as_os_str().as_bytes())?;
        let mut copy = [0u8; 2 * size_of::<libc::timespec>()];
        let times = match times {
            0 => 0,
            address => self.read(address, &mut copy).map(|_| copy.as_ptr() as usize)?,
        };
        let arguments = [libc::AT_FDCWD as usize, handle.as_ptr() as usize, times, 0];
        // SAFETY: the path is a C string, and the times are null or two timespecs.
        unsafe { keyed(libc::SYS_utimensat, arguments) }.map(|_| BrokerReply::Done)
    }
}
