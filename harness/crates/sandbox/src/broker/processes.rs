//! The calls that name a process or a group. A program may aim them only at its own.

use std::io;

use super::call::{BrokerReply, SystemCall};
use crate::family::{self, Family, group_of};
use crate::kills::FATAL_SIGNALS;
use crate::procfs;

pub struct OwnProcesses<'a> {
    pub family: Family<'a>,
    /// The process that the launcher started. A fork server has none.
    first: Option<i32>,
    /// The fatal signals that the program sent to its own processes, or may have had the kernel send.
    pub signals_sent: Vec<i32>,
}

fn refusal() -> io::Error {
    io::Error::from_raw_os_error(libc::EPERM)
}

impl<'a> OwnProcesses<'a> {
    pub fn new(family: Family<'a>, first: Option<i32>) -> Self {
        Self { family, first, signals_sent: Vec::new() }
    }

    pub fn note_signal(&mut self, signal: i32) {
        if FATAL_SIGNALS.contains(&signal) && !self.signals_sent.contains(&signal) {
            self.signals_sent.push(signal);
        }
    }

    /// Whether `target`, read as `kill` reads it, is of the caller's program.
    pub fn include(&self, call: &SystemCall, target: i32) -> io::Result<bool> {
        Ok(match target {
            0 => true,
            // This means every process.
            -1 => false,
            ..0 => self.family.includes_group(target.wrapping_neg())?,
            _ => {
                group_of(target)? == group_of(call.thread as i32)?
                    || self.family.includes(target)?
            }
        })
    }

    /// Lets a call proceed if the process or group that it names is the program's.
    pub fn aim_at(&self, call: &SystemCall, target: u64) -> io::Result<BrokerReply> {
        if self.include(call, target as i32)? { Ok(BrokerReply::Proceed) } else { Err(refusal()) }
    }

    pub fn signal(&mut self, call: &SystemCall, signal: u64) -> io::Result<BrokerReply> {
        self.aim_at(call, call.args[0])?;
        self.note_signal(signal as i32);
        Ok(BrokerReply::Proceed)
    }

    /// The kernel keeps a process within its session, where only the launcher's group is not the program's.
    pub fn set_group(&mut self, call: &SystemCall) -> io::Result<BrokerReply> {
        if call.args[1] as i32 == family::launcher() {
            return Err(refusal());
        }
        // The kernel sends this to a stopped group whose parent has exited.
        self.note_signal(libc::SIGHUP);
        Ok(BrokerReply::Proceed)
    }

    /// The kernel refuses that process a session, only because the launcher made it the leader of a group.
    pub fn is_from_first(&self, call: &SystemCall) -> bool {
        let caller = procfs::process_and_parent(call.thread as i32);
        caller.is_some_and(|(process, _)| self.first == Some(process))
    }

    pub fn start_session(&mut self, call: &SystemCall) -> io::Result<BrokerReply> {
        let (caller, _) = procfs::process_and_parent(call.thread as i32).ok_or_else(refusal)?;
        self.family.note_session(caller);
        self.note_signal(libc::SIGHUP);
        Ok(BrokerReply::Proceed)
    }

    /// A program may lower its own priority. A request for more than the usual does nothing.
    pub fn set_priority(&self, call: &SystemCall) -> io::Result<BrokerReply> {
        const PROCESS: i32 = 0;
        const GROUP: i32 = 1;
        let [kind, id, niceness, ..] = call.args.map(|word| word as i32);
        let is_own = match (kind, id) {
            (PROCESS, 0..) => self.include(call, id)?,
            (GROUP, 0..) => self.include(call, -id)?,
            _ => false,
        };
        // The judge may itself run under `nice`, which must not make a program's request fail.
        let usual = rustix::process::getpriority_process(None)?.max(0);
        Ok(if is_own && niceness >= usual { BrokerReply::Proceed } else { BrokerReply::Done })
    }
}
