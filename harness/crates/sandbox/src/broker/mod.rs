//! Decides the system calls that the filter hands to the launcher, because their arguments are
//! in memory, or because the launcher must know of them.
//!
//! Calls arrive on a seccomp `listener`, or through the `tracer` where there can be none.
//! Letting a call proceed is always safe, as Landlock, the view or the files' modes still judge it. Where
//! they cannot, the launcher carries the call out itself (`files`, `lookups`, `sockets`, `temporary`),
//! so that nothing can change after its check.

mod call;
mod files;
pub mod listener;
pub mod lookups;
pub mod memory;
mod processes;
mod shared_maps;
mod sockets;
mod temporary;
pub mod tracer;

use std::io;
use std::path::{Path, PathBuf};

use rustix::process::Resource;

use self::call::{BrokerReply, SystemCall};
use self::files::OwnFolders;
use self::lookups::VisibleFiles;
use self::processes::OwnProcesses;
use self::shared_maps::SharedMaps;
use self::sockets::OwnSockets;
use self::temporary::TemporaryFiles;
use crate::exempt;
use crate::family::Family;
use crate::isolation::view::ShownView;
use crate::protocol::{Isolation, Job};

/// Serves one program, and keeps what it learns of it.
pub struct Broker<'a> {
    folders: OwnFolders<'a>,
    sockets: OwnSockets<'a>,
    pub processes: OwnProcesses<'a>,
    /// Unset for a fork server, which may look at any file.
    visible: Option<VisibleFiles<'a>>,
    /// Unset for a fork server too.
    temporary: Option<TemporaryFiles<'a>>,
    shared_maps: SharedMaps,
    /// The greatest total length of the program's anonymous shared maps.
    pub shared_memory: u64,
    /// The length of the largest map that the kernel refused it, or zero.
    pub refused_memory: u64,
    /// Whether it made a file with no name, which leaves no trace in its folder.
    pub made_unnamed_file: bool,
    /// The first thing that was refused, worded to follow "to let it".
    pub refused: Option<String>,
    /// Whether it asked for a socket of a network. Some runtimes do so only to see which kinds there are.
    pub was_refused_network: bool,
    /// Whether the program asked for a larger stack than the judge's own hard limit.
    pub was_denied_stack: bool,
    /// What it asked for that the sandbox cannot give it here, and why, worded to follow "refused it".
    missing_feature: Option<&'static str>,
}

impl<'a> Broker<'a> {
    /// `has_listener` says whether calls arrive on a seccomp listener.
    pub fn for_program(
        job: &'a Job,
        first: i32,
        family: Family<'a>,
        scratch: &'a Path,
        has_listener: bool,
        isolation: Isolation,
        view: Option<ShownView<'a>>,
    ) -> Self {
        let is_other_user = isolation == Isolation::OtherUser;
        let folders = OwnFolders { scratch, writable: &job.write, view, is_other_user };
        Self {
            folders,
            sockets: OwnSockets::new(folders, has_listener),
            processes: OwnProcesses::new(family, Some(first)),
            visible: Some(VisibleFiles::new(job, scratch)),
            temporary: Some(TemporaryFiles::new(job, folders, has_listener, isolation)),
            ..Self::for_fork_server(scratch)
        }
    }

    /// Serves a fork server and its child, until the child starts on a program.
    pub fn for_fork_server(scratch: &'a Path) -> Self {
        let folders = OwnFolders { scratch, writable: &[], view: None, is_other_user: false };
        Self {
            folders,
            temporary: None,
            sockets: OwnSockets::new(folders, false),
            processes: OwnProcesses::new(Family::new(true, &[]), None),
            visible: None,
            shared_maps: SharedMaps::default(),
            shared_memory: 0,
            refused_memory: 0,
            made_unnamed_file: false,
            refused: None,
            was_refused_network: false,
            was_denied_stack: false,
            missing_feature: None,
        }
    }

    /// What the program asked for and did not get, and why. It may have gone on to a wrong output.
    pub fn withheld(&self) -> Option<&'static str> {
        self.missing_feature.or(self.sockets.lack)
    }

    /// What the program was refused here that it could have had on another system, and why.
    pub fn lack(&self) -> Option<&'static str> {
        let of_files = self.temporary.as_ref().and_then(|files| files.lack);
        self.withheld().or(of_files)
    }

    pub fn used_stand_ins(&self) -> bool {
        self.temporary.as_ref().is_some_and(|files| files.were_used)
    }

    /// The stand-in for the path in a call's first two arguments, if the program has made one.
    fn stand_in(&self, call: &SystemCall) -> Option<PathBuf> {
        self.temporary.as_ref()?.existing(call)
    }

    fn path_meant(&self, call: &SystemCall) -> io::Result<PathBuf> {
        match self.stand_in(call) {
            Some(path) => Ok(path),
            None => call.path(call.args[0], call.args[1]),
        }
    }

    /// Decides a call that may make or remove a name.
    fn decide_write(&mut self, call: &SystemCall) -> io::Result<BrokerReply> {
        let Some(temporary) = &mut self.temporary else { return Ok(BrokerReply::Proceed) };
        match call.number {
            libc::SYS_openat if call.args[2] as i32 & libc::O_TMPFILE == libc::O_TMPFILE => {
                self.made_unnamed_file = true;
                temporary.open_unnamed(call)
            }
            libc::SYS_openat => temporary.open_for_writing(call),
            libc::SYS_mkdirat => temporary.make_folder(call),
            libc::SYS_unlinkat => temporary.remove(call),
            _ => temporary.link_or_rename(call),
        }
    }

    fn decide(&mut self, call: SystemCall) -> io::Result<BrokerReply> {
        let call = call.in_modern_form();
        let args = call.args;
        match call.number {
            libc::SYS_mmap => self.note_map(args),
            libc::SYS_kill | libc::SYS_tkill | libc::SYS_rt_sigqueueinfo => {
                return self.processes.signal(&call, args[1]);
            }
            libc::SYS_tgkill | libc::SYS_rt_tgsigqueueinfo => {
                return self.processes.signal(&call, args[2]);
            }
            libc::SYS_setpgid => return self.processes.set_group(&call),
            libc::SYS_setsid if self.processes.is_from_first(&call) => {
                return self.pretend("a session for its first process, which leads a group");
            }
            libc::SYS_setsid => return self.processes.start_session(&call),
            libc::SYS_setpriority => return self.processes.set_priority(&call),
            libc::SYS_prlimit64 => {
                self.processes.aim_at(&call, args[0])?;
                self.note_limit(&call);
            }
            libc::SYS_sched_setaffinity => return self.processes.aim_at(&call, args[0]),
            libc::SYS_fcntl if args[1] as i32 == libc::F_SETOWN => {
                return self.processes.aim_at(&call, args[2]);
            }
            libc::SYS_fcntl => {
                return self.withhold(
                    "a signal about a file, which could be aimed at any process",
                    libc::EPERM,
                );
            }
            libc::SYS_ptrace => return self.withhold("ptrace", libc::EPERM),
            libc::SYS_memfd_create => {
                return self
                    .withhold("memfd_create, whose memory could not be counted", libc::ENOSYS);
            }
            libc::SYS_inotify_init1 => {
                return self.withhold("inotify, which could watch the cases", libc::ENOSYS);
            }
            libc::SYS_rt_sigaction if would_disown_children(&call) => {
                return self
                    .pretend("leave to ignore SIGCHLD, which would hide its children's time");
            }
            libc::SYS_socket if args[0] as i32 == libc::AF_UNIX => return self.sockets.make(&call),
            libc::SYS_socketpair if args[0] as i32 == libc::AF_UNIX => {
                return self.withhold(sockets::DATAGRAMS, libc::EACCES);
            }
            libc::SYS_socket | libc::SYS_socketpair => {
                self.was_refused_network = true;
                return Err(io::Error::from_raw_os_error(libc::EACCES));
            }
            libc::SYS_bind => return self.sockets.bind(&call),
            libc::SYS_listen => return self.sockets.listen(&call),
            libc::SYS_connect => return self.sockets.connect(&call),
            libc::SYS_utimensat => {
                return self.folders.set_times(&self.path_meant(&call)?, &call, &mut self.refused);
            }
            libc::SYS_truncate => {
                return self.folders.truncate(&self.path_meant(&call)?, &call, &mut self.refused);
            }
            libc::SYS_shmget | libc::SYS_msgget | libc::SYS_semget | libc::SYS_mq_open => {
                return self.withhold(
                    "System V IPC or a message queue, as those would outlive its case",
                    libc::ENOSYS,
                );
            }
            libc::SYS_fchmodat => {
                return self.folders.chmod(&self.path_meant(&call)?, &call, &mut self.refused);
            }
            libc::SYS_newfstatat | libc::SYS_statx => {
                if let Some(files) = &self.visible {
                    return files.stat(&call, self.stand_in(&call));
                }
            }
            libc::SYS_faccessat => {
                if let Some(path) = self.stand_in(&call) {
                    return self.folders.carry_out(&path, &call, args[2]);
                }
            }
            libc::SYS_openat if args[2] as i32 & libc::O_ACCMODE == libc::O_RDONLY => {
                if let Some(temporary) = &mut self.temporary {
                    temporary.note_listing(&call);
                }
                return match self.stand_in(&call) {
                    Some(path) => self.folders.open(&path, &call),
                    None => Ok(lookups::open_for_reading(&call, &self.processes)),
                };
            }
            libc::SYS_openat if call.name(args[1]).is_ok_and(|name| name == *"/dev/ptmx") => {
                self.note_terminal()
            }
            libc::SYS_openat
            | libc::SYS_mkdirat
            | libc::SYS_unlinkat
            | libc::SYS_linkat
            | libc::SYS_renameat2 => return self.decide_write(&call),
            _ => {}
        }
        Ok(BrokerReply::Proceed)
    }

    /// Reports success for a call that did nothing. Most programs never notice, and one that does loses no mark.
    fn pretend(&mut self, feature: &'static str) -> io::Result<BrokerReply> {
        self.missing_feature = Some(feature);
        Ok(BrokerReply::Done)
    }

    /// Fails a call that works by hand, so that the program loses no mark for it.
    fn withhold(&mut self, feature: &'static str, error: i32) -> io::Result<BrokerReply> {
        self.missing_feature = Some(feature);
        Err(io::Error::from_raw_os_error(error))
    }

    /// Notes a request to raise a hard limit that the judge set or inherited.
    fn note_limit(&mut self, call: &SystemCall) {
        let Some([_, wanted]) = call.two_words(call.args[2]) else { return };
        let is_for = |resource| call.args[1] as u32 == resource as u32;
        if is_for(Resource::Stack) {
            let hard = rustix::process::getrlimit(Resource::Stack).maximum.unwrap_or(u64::MAX);
            self.was_denied_stack |= wanted > hard;
        } else if [Resource::Nofile, Resource::Cpu, Resource::Core].into_iter().any(is_for) {
            let mut limits = [0u64; 2];
            let arguments =
                [call.thread as usize, call.args[1] as usize, 0, limits.as_mut_ptr() as usize];
            // SAFETY: the call writes two 64-bit numbers.
            let read = unsafe { exempt::syscall(libc::SYS_prlimit64, arguments) };
            if read.is_ok() && wanted > limits[1] {
                self.missing_feature =
                    Some("a higher hard limit on open files, CPU time or core dumps");
            }
        }
    }

    fn note_map(&mut self, [_, length, protection, flags, ..]: [u64; 6]) {
        if flags as i32 & libc::MAP_SHARED != 0 {
            let total = self.shared_maps.add(length, &self.processes.family);
            self.shared_memory = self.shared_memory.max(total);
        } else if length > self.refused_memory && memory::is_refused(length, protection, flags) {
            self.refused_memory = length;
        }
    }

    fn note_terminal(&mut self) {
        let OwnFolders { view, is_other_user, .. } = self.folders;
        if !is_other_user && !view.is_some_and(|view| view.has_terminals) {
            self.missing_feature =
                Some("a pseudo-terminal, as without namespaces it could not be kept from yours");
        }
        // A terminal sends these when it is closed, and when it is given Ctrl-C.
        self.processes.note_signal(libc::SIGHUP);
        self.processes.note_signal(libc::SIGINT);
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
            Ok(BrokerReply::Opened { .. }) => Ok("opened"),
            Err(error) => Err(call::error_number(&error)),
        }
    }

    #[test]
    fn it_notes_shared_maps_signals_and_the_network() {
        let mut broker = Broker::for_fork_server("/".as_ref());
        let shared = libc::MAP_SHARED as u64;
        for length in [4096, 8192] {
            assert_eq!(decide(&mut broker, libc::SYS_mmap, &[0, length, 0, shared]), Ok("proceed"));
        }
        let own = std::process::id().into();
        assert_eq!(decide(&mut broker, libc::SYS_tgkill, &[own, own, 15]), Ok("proceed"));
        assert_eq!(decide(&mut broker, libc::SYS_kill, &[u64::MAX, 9]), Err(libc::EPERM));
        assert_eq!((broker.shared_memory, &broker.processes.signals_sent[..]), (12288, &[15][..]));
        for (family, noted) in [(libc::AF_UNIX, false), (libc::AF_INET, true)] {
            assert_eq!(decide(&mut broker, libc::SYS_socket, &[family as u64]), Err(libc::EACCES));
            assert_eq!(broker.was_refused_network, noted);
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
        let mut broker = Broker::for_fork_server(&scratch);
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
