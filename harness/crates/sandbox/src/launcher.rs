//! The judge's handle on one launcher process.

use std::fmt::Display;
use std::fs::DirBuilder;
use std::io;
use std::net::Shutdown;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::blame;
use crate::interrupt::LauncherConnection;
use crate::isolation::stage::Stage;
use crate::isolation::{command_line, named};
use crate::protocol::{
    self, CONFINED, Greeting, Job, LAUNCHER_ARGUMENT, LauncherRequest, Peers, ProcessOutcome,
    Protections, StopReason,
};
use crate::scratch::{self, ScratchFolder};

/// A runtime says that its heap ran out by leaving this file in the working folder.
pub const OUT_OF_MEMORY_FILE: &str = ".out-of-memory";

/// A process that starts programs for the judge, one at a time.
pub struct Launcher {
    connection: Arc<LauncherConnection>,
    /// This holds the private folder, the scratch folder and the launcher's own files.
    folder: PathBuf,
    private_folder: PathBuf,
    scratch: ScratchFolder,
    greeting: Option<Greeting>,
    /// Set where programs run as another user.
    stage: Option<Stage>,
    /// The job that is running now.
    job: Option<Arc<Job>>,
}

impl Launcher {
    /// Returns at once; the launcher gets ready while the caller goes on.
    pub fn start(confined: bool) -> io::Result<Self> {
        judge_base::uninterrupted(|| {
            let folder = judge_base::private_folder()?;
            let scratch = ScratchFolder::new(folder.path())?;
            let private_folder = folder.path().join("files");
            DirBuilder::new().mode(0o700).create(&private_folder)?;
            let (socket, far_end) = UnixStream::pair()?;
            // This path stays right even when the binary is replaced while we run.
            let mut command = Command::new("/proc/self/exe");
            std::os::unix::process::CommandExt::arg0(&mut command, "judge");
            let child = command
                .args([LAUNCHER_ARGUMENT, if confined { CONFINED } else { "free" }])
                .arg(folder.path())
                .stdin(OwnedFd::from(far_end))
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn();
            let child = named("start a launcher process", child)?;
            Ok(Self {
                connection: LauncherConnection::new(socket, child),
                folder: folder.keep(),
                private_folder,
                scratch,
                greeting: None,
                stage: None,
                job: None,
            })
        })
    }

    /// Waits for the launcher to be ready.
    fn greeting(&mut self) -> io::Result<&Greeting> {
        if self.greeting.is_none() {
            let greeting: Greeting = self.receive()?;
            if let Some(user) = greeting.other_user {
                command_line::erase();
                self.stage = Some(Stage::new(user, &self.folder));
            }
            self.greeting = Some(greeting);
        }
        Ok(self.greeting.get_or_insert_default())
    }

    pub fn protections(&mut self) -> io::Result<Protections> {
        Ok(self.greeting()?.protections)
    }

    /// The ways of isolation that the system refused, each as "no ... (why)".
    pub fn refusals(&mut self) -> io::Result<&[String]> {
        Ok(&self.greeting()?.refusals)
    }

    /// A folder for the judge's own files, out of programs' reach, removed with the launcher.
    pub fn private_folder(&self) -> &Path {
        &self.private_folder
    }

    /// Empties the working folder, for a new job. Its path may change.
    pub fn reset(&mut self) -> io::Result<&Path> {
        self.greeting()?;
        self.scratch.reset(&self.folder)?;
        Ok(self.scratch.path())
    }

    /// Gives the launcher and its programs only the time that nothing else wants.
    pub fn lower_priority(&mut self) -> io::Result<()> {
        const LOWEST: i32 = 19;
        // The launcher sets its own priority as it starts, so this must come after.
        let pid = self.greeting()?.pid;
        // Where the scheduler shares time between sessions, the session's priority is what counts.
        let _ = std::fs::write(format!("/proc/{pid}/autogroup"), LOWEST.to_string());
        Ok(rustix::process::setpriority_pgrp(rustix::process::Pid::from_raw(pid), LOWEST)?)
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// A launcher left in the middle of a job cannot be used again.
    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// An idle launcher may have been killed, or have lost its folders to a cleaner of `TMPDIR`.
    pub fn is_usable(&self) -> bool {
        // With no event asked for, only a hang-up or an error counts.
        let mut socket = [PollFd::new(self.socket(), PollFlags::empty())];
        let is_connected = poll(&mut socket, Some(&Timespec::default())) == Ok(0);
        is_connected && self.private_folder.is_dir() && self.scratch().is_dir()
    }

    /// Tells the launcher to clean up and exit. Dropping the handle waits for that.
    pub fn dismiss(&self) {
        let _ = self.socket().shutdown(Shutdown::Both);
    }

    /// This is known from the first [`Self::reset`] on.
    pub(super) fn pid(&self) -> i32 {
        self.greeting.as_ref().map_or(0, |greeting| greeting.pid)
    }

    pub(super) fn socket(&self) -> &UnixStream {
        &self.connection.socket
    }

    pub(super) fn launch(
        &mut self,
        mut job: Job,
        streams: [BorrowedFd; 3],
        partners: &[i32],
    ) -> io::Result<()> {
        self.greeting()?;
        if let Some(stage) = &mut self.stage {
            stage.set(&mut job, self.scratch.path(), &streams)?;
        }
        self.scratch.hand_over()?;
        let job = Arc::new(job);
        self.job = Some(job.clone());
        let peers =
            Peers { reader: rustix::thread::gettid().as_raw_pid(), partners: partners.into() };
        let request = LauncherRequest::Start { job, scratch: self.scratch().into(), peers };
        protocol::send(self.socket(), &request, &streams).map_err(|error| self.lost(error))
    }

    pub(super) fn stop(&self) -> io::Result<()> {
        protocol::send(self.socket(), &LauncherRequest::Stop, &[]).map_err(|error| self.lost(error))
    }

    /// Waits for the job's outcome, which comes once all its processes are gone.
    /// If the machine may have decided how the job ended, there is an error and no outcome.
    pub(super) fn outcome(&mut self) -> io::Result<ProcessOutcome> {
        let reply: Result<ProcessOutcome, String> = self.receive()?;
        let job = self.job.take().ok_or_else(|| io::Error::other("no job was started"))?;
        let had_files = self.scratch.take_back();
        if let Some(stage) = &mut self.stage {
            stage.clear()?;
        }
        blame::check_build(&job)?;
        let mut outcome = reply.map_err(io::Error::other)?;
        if had_files {
            if outcome.stop_reason.is_none()
                && scratch::holds_more_than(&[self.scratch()], job.resources.disk)
            {
                outcome.stop_reason = Some(StopReason::Disk);
            }
            outcome.had_files = true;
            outcome.was_refused_memory |= self.scratch().join(OUT_OF_MEMORY_FILE).is_file();
        }
        blame::check_machine(&job, &outcome, self.scratch())?;
        Ok(outcome)
    }

    fn lost(&self, error: io::Error) -> io::Error {
        self.dismiss();
        match self.connection.wait() {
            Some(status) if !status.success() => failed(format_args!("it ended with {status}")),
            _ => failed(error),
        }
    }

    /// In place of any message, a launcher may say why it must exit.
    fn receive<T: serde::de::DeserializeOwned>(&self) -> io::Result<T> {
        match protocol::receive::<Result<T, String>>(self.socket()) {
            Ok((message, _)) => message.map_err(failed),
            Err(error) => Err(self.lost(error)),
        }
    }
}

fn failed(reason: impl Display) -> io::Error {
    // After Ctrl-C a lost launcher is expected, so this blocks until the judge has exited.
    judge_base::uninterrupted(|| ());
    io::Error::other(format!("the launcher process failed: {reason}"))
}

impl Drop for Launcher {
    fn drop(&mut self) {
        self.dismiss();
        if !self.connection.wait().is_some_and(|status| status.success()) {
            scratch::remove(&self.folder);
        }
    }
}
