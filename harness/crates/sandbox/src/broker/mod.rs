//! Decides the system calls that the filter hands to the launcher, because their arguments are
//! in memory, or because the launcher must know of them.
//!
//! Calls arrive on a seccomp `listener`, or through the `tracer` where there can be none.
//! Letting a call proceed is always safe, as Landlock still judges it. Where Landlock cannot, the
//! launcher carries the call out itself (`files`), so that nothing can change after its check.

mod call;
mod files;
pub mod listener;
pub mod tracer;

use std::ffi::OsString;
use std::io;
use std::path::Path;

use rustix::process::Resource;

use self::call::{BrokerReply, SystemCall};
use self::files::OwnFolders;

/// Serves one program, and keeps what it learns of it.
pub struct Broker<'a> {
    folders: OwnFolders<'a>,
    /// The total length of the program's anonymous shared maps.
    pub shared_memory: u64,
    /// The first thing that was refused, worded to follow "to let it".
    pub refused: Option<String>,
    /// The fatal signals that the program sent to its own processes.
    pub signals_sent: Vec<i32>,
    /// Whether the program asked for a larger stack than the judge's own hard limit.
    pub was_denied_stack: bool,
    may_make_group: bool,
}

impl<'a> Broker<'a> {
    pub fn new(scratch: &'a Path, writable: &'a [OsString]) -> Self {
        Self {
            folders: OwnFolders { scratch, writable },
            shared_memory: 0,
            refused: None,
            signals_sent: Vec::new(),
            was_denied_stack: false,
            may_make_group: false,
        }
    }

    /// Serves a fork server and its child, until the child starts on a program.
    pub fn for_fork_server(folder: &'a Path) -> Self {
        Self { may_make_group: true, ..Self::new(folder, &[]) }
    }

    fn decide(&mut self, call: SystemCall) -> io::Result<BrokerReply> {
        let call = call.in_modern_form();
        let args = call.args;
        match call.number {
            libc::SYS_mmap => self.shared_memory = self.shared_memory.saturating_add(args[1]),
            libc::SYS_kill | libc::SYS_tkill => self.note_signal(args[1]),
            libc::SYS_tgkill => self.note_signal(args[2]),
            libc::SYS_prlimit64 => {
                let hard = rustix::process::getrlimit(Resource::Stack).maximum.unwrap_or(u64::MAX);
                self.was_denied_stack |= call.two_words(args[2]).is_some_and(|[_, max]| max > hard);
            }
            libc::SYS_rt_sigaction if would_disown_children(&call) => return Ok(BrokerReply::Done),
            libc::SYS_setpgid if !self.may_make_group => return Ok(BrokerReply::Done),
            libc::SYS_socket => {
                // The C library tries a local socket whenever it looks a user up.
                if args[0] as i32 != libc::AF_UNIX {
                    self.refused.get_or_insert_with(|| "use the network".into());
                }
                return Err(io::Error::from_raw_os_error(libc::EACCES));
            }
            libc::SYS_utimensat => return self.folders.set_times(&call, &mut self.refused),
            libc::SYS_fchmodat => return self.folders.chmod(&call, &mut self.refused),
            libc::SYS_openat => return self.folders.open_shared_memory(&call),
            libc::SYS_unlinkat => return self.folders.remove_shared_memory(&call),
            libc::SYS_linkat | libc::SYS_renameat2 => return self.folders.link_or_rename(&call),
            _ => {}
        }
        Ok(BrokerReply::Proceed)
    }

    fn note_signal(&mut self, signal: u64) {
        if !self.signals_sent.contains(&(signal as i32)) {
            self.signals_sent.push(signal as i32);
        }
    }
}

/// Whether a `sigaction` for SIGCHLD would have children reaped with their CPU time uncounted.
fn would_disown_children(call: &SystemCall) -> bool {
    call.two_words(call.args[1]).is_some_and(|[handler, flags]| {
        handler == libc::SIG_IGN as u64 || flags & libc::SA_NOCLDWAIT as u64 != 0
    })
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    /// Puts a call to the broker as if this process had made it.
    fn decide(
        broker: &mut Broker,
        number: libc::c_long,
        given: &[u64],
    ) -> Result<&'static str, i32> {
        let args = std::array::from_fn(|at| given.get(at).copied().unwrap_or(0));
        match broker.decide(SystemCall { thread: std::process::id(), number, args }) {
            Ok(BrokerReply::Done) => Ok("done"),
            Ok(BrokerReply::Proceed) => Ok("proceed"),
            Ok(BrokerReply::Opened(_)) => Ok("opened"),
            Err(error) => Err(call::error_number(&error)),
        }
    }

    #[test]
    fn it_notes_shared_maps_signals_and_the_network() {
        let mut broker = Broker::new("/".as_ref(), &[]);
        for length in [4096, 8192] {
            assert_eq!(decide(&mut broker, libc::SYS_mmap, &[0, length]), Ok("proceed"));
        }
        assert_eq!(decide(&mut broker, libc::SYS_tgkill, &[1, 1, 15]), Ok("proceed"));
        assert_eq!((broker.shared_memory, &broker.signals_sent[..]), (12288, &[15][..]));
        for (family, noted) in [(libc::AF_UNIX, None), (libc::AF_INET, Some("use the network"))] {
            assert_eq!(decide(&mut broker, libc::SYS_socket, &[family as u64]), Err(libc::EACCES));
            assert_eq!(broker.refused.as_deref(), noted);
        }
    }

    #[test]
    fn a_mode_changes_only_inside_the_scratch_folder() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let (scratch, outside) = (root.join("scratch"), root.join("outside"));
        fs::create_dir(&scratch).unwrap();
        fs::write(scratch.join("own"), "").unwrap();
        fs::write(&outside, "").unwrap();
        std::os::unix::fs::symlink(&outside, scratch.join("link")).unwrap();
        let mut broker = Broker::new(&scratch, &[]);
        for (name, expected) in
            [("own", Ok("done")), ("link", Err(libc::EPERM)), ("../outside", Err(libc::EPERM))]
        {
            let path = crate::exempt::c_path(&scratch.join(name)).unwrap();
            let args = [libc::AT_FDCWD as u64, path.as_ptr() as u64, 0o4700];
            assert_eq!(decide(&mut broker, libc::SYS_fchmodat, &args), expected, "{name}");
        }
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o7777;
        assert!(mode(&scratch.join("own")) == 0o700 && mode(&outside) != 0o700);
        assert_eq!(broker.refused, Some(format!("change {}", outside.display())));
    }
}
