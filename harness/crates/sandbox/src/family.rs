//! Tells a program's processes from all others, whatever groups and sessions they have made.
//!
//! A launcher leads a session and a group. The group holds only it and its fork servers, and
//! every other process of the session is the program's. So is any process below the launcher.

use rustix::io::Errno;

use crate::procfs::{self, ProcessSample};

pub struct Family<'a> {
    /// Whether a process whose parent has exited becomes the launcher's child.
    pub adopts_orphans: bool,
    /// The launcher's children that are no part of the program.
    pub fork_servers: &'a [i32],
    /// Where orphans are not adopted, the sessions that the program has started.
    sessions: Vec<i32>,
}

/// This is also the id of the launcher's group, and of its session.
pub fn launcher() -> i32 {
    std::process::id() as i32
}

pub fn group_of(process: i32) -> Result<i32, Errno> {
    // SAFETY: the call takes a number. It gives zero for a group that is outside our namespace.
    match unsafe { libc::getpgid(process) } {
        -1 => Err(Errno::SRCH),
        group => Ok(group),
    }
}

impl<'a> Family<'a> {
    pub fn new(adopts_orphans: bool, fork_servers: &'a [i32]) -> Self {
        Self { adopts_orphans, fork_servers, sessions: Vec::new() }
    }

    /// Call this before one of the program's processes starts a session.
    pub fn note_session(&mut self, leader: i32) {
        if !self.adopts_orphans {
            self.sessions.push(leader);
        }
    }

    fn has_session(&self, session: i32) -> bool {
        session == launcher() || self.sessions.contains(&session)
    }

    /// Samples the processes, parents first. The search may stop early after `most` tasks.
    pub fn processes(&self, most: usize) -> Vec<ProcessSample> {
        let mut found = procfs::descendants(launcher(), most, self.fork_servers);
        if self.adopts_orphans {
            return found;
        }
        for sample in procfs::all_processes() {
            if sample.group != launcher()
                && self.has_session(sample.session)
                && sample.is_alive()
                && found.iter().all(|known| known.pid != sample.pid)
            {
                found.push(sample);
            }
        }
        found
    }

    /// Whether a process or a thread is the program's.
    pub fn includes(&self, id: i32) -> Result<bool, Errno> {
        if group_of(id)? == launcher() {
            return Ok(false);
        }
        // SAFETY: the call takes a number.
        let session = unsafe { libc::getsid(id) };
        Ok(self.has_session(session) || procfs::is_below(id, launcher()).ok_or(Errno::SRCH)?)
    }

    /// A group has the id of the process that made it, and no other gets that id while the group lasts.
    pub fn includes_group(&self, group: i32) -> Result<bool, Errno> {
        let has_members = || self.processes(usize::MAX).iter().any(|found| found.group == group);
        match self.includes(group) {
            Err(_) if has_members() => Ok(true),
            of_its_maker => of_its_maker,
        }
    }

    /// Whether `id` is a whole process that none of the program's will wait for.
    pub fn is_left_to_launcher(&self, id: i32) -> bool {
        match procfs::process_and_parent(id) {
            Some((process, parent)) if process == id => {
                parent == launcher() || (!self.adopts_orphans && self.includes(parent) != Ok(true))
            }
            _ => false,
        }
    }
}
