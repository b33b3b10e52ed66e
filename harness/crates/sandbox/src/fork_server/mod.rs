//! Starts Python jobs by forking an interpreter that has already started and imported the usual
//! modules, which takes a small part of the time. The crate's `python` folder is the interpreter's side.
//!
//! A forked job has the same limits and rules as any other. The server itself is outside Landlock,
//! as its children must read different files, so it runs no code of a program's. Whenever anything
//! is unusual or fails, the job is started cold instead.

mod key;
mod messages;
mod process;

use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use self::key::{ServerKey, import_folder};
use self::messages::JobMessage;
pub use self::process::Fork;
use self::process::{ForkServer, ReplyWaiter};
use crate::broker::Broker;
use crate::protocol::Job;
use crate::spawn::Restrictions;

const SERVERS_KEPT: usize = 4;
/// A server costs as much as several cold starts, so a run of a few cases is sooner done without one.
const COLD_STARTS: u32 = 3;

/// A job, with all that `spawn` would be given for it.
pub struct ForkRequest<'a> {
    pub job: &'a Job,
    pub scratch: &'a Path,
    pub streams: &'a [OwnedFd],
    pub restrictions: Restrictions,
}

enum ServerState {
    NotStarted { cold_starts: u32 },
    Waiting(ForkServer),
    CannotServe,
}

/// One launcher's servers, the last used first.
pub struct ForkServers {
    folder: PathBuf,
    is_installed: bool,
    recent: Vec<(ServerKey, ServerState)>,
}

impl ForkServers {
    /// `home` is the launcher's private folder, which no program can change.
    pub fn new(home: &Path) -> Self {
        Self { folder: home.join("fork-server"), is_installed: false, recent: Vec::new() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn is_installed(&self) -> bool {
        self.is_installed
    }

    /// Writes the servers' files, which must come before [`Self::start`].
    pub fn install(&mut self) -> io::Result<()> {
        process::install(&self.folder)?;
        self.is_installed = true;
        Ok(())
    }

    fn waiting(&self) -> impl Iterator<Item = (&ServerKey, i32)> {
        self.recent.iter().filter_map(|(key, state)| match state {
            ServerState::Waiting(server) => Some((key, server.pid())),
            _ => None,
        })
    }

    pub fn pids(&self) -> Vec<i32> {
        self.waiting().map(|(_, pid)| pid).collect()
    }

    /// The servers of the jobs that may skip the view.
    pub fn pids_of_checkers(&self) -> impl Iterator<Item = i32> {
        self.waiting().filter(|(key, _)| key.may_skip_view).map(|(_, pid)| pid)
    }

    /// Gives nothing if the job must be started cold.
    pub fn start(&mut self, request: ForkRequest, listener: Option<&OwnedFd>) -> Option<Fork> {
        let ForkRequest { job, scratch, streams, restrictions } = request;
        let key = ServerKey::of(job, scratch, &streams[0], &self.folder)?;
        let (command, arguments) = job.argv.split_at(key.command.len());
        let working_folder = &job.starts_in(scratch);
        let import_folder = &import_folder(arguments, working_folder)?;
        let message =
            JobMessage { command, arguments, env: &job.env, working_folder, import_folder };

        let known = self.recent.iter().position(|(known, _)| *known == key);
        let state =
            known.map_or(ServerState::NotStarted { cold_starts: 0 }, |at| self.recent.remove(at).1);
        self.recent.truncate(SERVERS_KEPT - 1);
        let mut waiter = ReplyWaiter { listener, broker: Broker::for_fork_server(&self.folder) };
        let mut state = match state {
            ServerState::NotStarted { cold_starts: COLD_STARTS } => {
                ForkServer::start(&key, job, &self.folder, &mut waiter)
                    .map_or(ServerState::CannotServe, ServerState::Waiting)
            }
            ServerState::NotStarted { cold_starts } => {
                ServerState::NotStarted { cold_starts: cold_starts + 1 }
            }
            state => state,
        };
        let mut fork = None;
        if let ServerState::Waiting(server) = &state {
            match server.fork(&message, streams, restrictions, &mut waiter) {
                Ok(started) => fork = started,
                // Its fork dies with it. A job may be left unread on the socket, too.
                Err(_) => state = ServerState::CannotServe,
            }
        }
        self.recent.insert(0, (key, state));
        fork
    }
}
