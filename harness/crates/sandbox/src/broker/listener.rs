//! Takes brokered calls from seccomp's listener, and sends their answers.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};

use super::Broker;
use super::call::{BrokerReply, SystemCall, error_number};
use crate::exempt;

/// # Safety
/// `data` must be the structure that `request` reads or writes.
unsafe fn ioctl<T>(listener: &OwnedFd, request: libc::Ioctl, data: &mut T) -> io::Result<i64> {
    let arguments = [listener.as_raw_fd() as usize, request as usize, &raw mut *data as usize];
    unsafe { exempt::syscall(libc::SYS_ioctl, arguments) }
}

/// Copies `file` into the process that made `call`, and gives its number there.
fn hand_over(
    listener: &OwnedFd,
    call: &libc::seccomp_notif,
    file: &OwnedFd,
    closes_on_exec: bool,
) -> io::Result<i64> {
    let mut request = libc::seccomp_notif_addfd {
        id: call.id,
        flags: 0,
        srcfd: file.as_raw_fd() as u32,
        newfd: 0,
        newfd_flags: if closes_on_exec { libc::O_CLOEXEC as u32 } else { 0 },
    };
    // SAFETY: the request reads one `seccomp_notif_addfd`.
    unsafe { ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut request) }
}

/// Answers the call that is waiting on the listener.
pub fn serve_one(listener: &OwnedFd, broker: &mut Broker) {
    // SAFETY: the structure is plain integers, and the kernel wants it zeroed.
    let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
    // SAFETY: the request writes one `seccomp_notif`. It fails if the caller has died.
    if unsafe { ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) }.is_err() {
        return;
    }
    let mut reply = libc::seccomp_notif_resp { id: call.id, val: 0, error: 0, flags: 0 };
    let (number, args) = (call.data.nr.into(), call.data.args);
    match broker.decide(SystemCall { thread: call.pid, number, args }) {
        Ok(BrokerReply::Done) => {}
        Ok(BrokerReply::Proceed) => reply.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        Ok(BrokerReply::Opened { file, closes_on_exec }) => {
            match hand_over(listener, &call, &file, closes_on_exec) {
                Ok(descriptor) => reply.val = descriptor,
                Err(error) => reply.error = -error_number(&error),
            }
        }
        Err(error) => reply.error = -error_number(&error),
    }
    // SAFETY: the request reads one `seccomp_notif_resp`.
    let _ = unsafe { ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &mut reply) };
}
