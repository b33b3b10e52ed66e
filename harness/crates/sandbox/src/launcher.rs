//! The judge's handle on one launcher process.

use std::io;
use std::net::Shutdown;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use crate::blame;
use crate::interrupt::LauncherConnection;
use crate::protocol::{
    self, CONFINED, Job, LAUNCHER_ARGUMENT, LauncherRequest, Peers, ProcessOutcome, Protections,
    StopReason,
};
use crate::scratch::{self, ScratchFolder};

/// A process that starts programs for the judge, one at a time.
pub struct Launcher {
    connection: Arc<LauncherConnection>,
    pid: i32,
    private_folder: PathBuf,
    scratch: ScratchFolder,
    /// Whether the scratch folder is known to be empty.
    is_clean: bool,
    protections: Option<Protections>,
    /// The job that is running now.
    job: Option<Arc<Job>>,
}

impl Launcher {
    /// Returns at once; the launcher gets ready while the caller goes on.
    pub fn start(confined: bool) -> io::Result<Self> {
        judge_base::uninterrupted(|| {
            let folder = judge_base::private_folder()?;
            let scratch = ScratchFolder::new(folder.path())?;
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
                .spawn()?;
            Ok(Self {
                pid: child.id() as i32,
                connection: LauncherConnection::new(socket, child),
                private_folder: folder.keep(),
                scratch,
                is_clean: true,
                protections: None,
                job: None,
            })
        })
    }

    pub fn protections(&mut self) -> io::Result<Protections> {
        if self.protections.is_none() {
            self.protections = Some(self.receive()?);
        }
        Ok(self.protections.unwrap_or_default())
    }

    /// A folder for the judge's own files, out of programs' reach, removed with the launcher.
    pub fn private_folder(&self) -> &Path {
        &self.private_folder
    }

    /// Empties the working folder, for a new job. Its path may change.
    pub fn reset(&mut self) -> io::Result<&Path> {
        if !self.is_clean {
            let used =
                std::mem::replace(&mut self.scratch, ScratchFolder::new(&self.private_folder)?);
            scratch::remove(used.path());
        }
        self.is_clean = false;
        Ok(self.scratch.path())
    }

    /// Gives the launcher and its programs only the time that nothing else wants.
    pub fn lower_priority(&mut self) -> io::Result<()> {
        const LOWEST: i32 = 19;
        // The launcher sets its own priority as it starts, so this must come after.
        self.protections()?;
        // Where the scheduler shares time between sessions, the session's priority is what counts.
        let _ = std::fs::write(format!("/proc/{}/autogroup", self.pid), LOWEST.to_string());
        Ok(rustix::process::setpriority_process(rustix::process::Pid::from_raw(self.pid), LOWEST)?)
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// A launcher left in the middle of a job cannot be used again.
    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// Tells the launcher to clean up and exit. Dropping the handle waits for that.
    pub fn dismiss(&self) {
        let _ = self.socket().shutdown(Shutdown::Both);
    }

    pub(super) fn pid(&self) -> i32 {
        self.pid
    }

    pub(super) fn socket(&self) -> &UnixStream {
        &self.connection.socket
    }

    pub(super) fn launch(
        &mut self,
        job: Job,
        streams: [BorrowedFd; 3],
        partners: &[i32],
    ) -> io::Result<()> {
        self.protections()?;
        let job = Arc::new(job);
        (self.job, self.is_clean) = (Some(job.clone()), false);
        let peers =
            Peers { reader: rustix::thread::gettid().as_raw_pid(), partners: partners.into() };
        let request = LauncherRequest::Start { job, scratch: self.scratch().into(), peers };
        protocol::send(self.socket(), &request, &streams).map_err(lost_launcher)
    }

    pub(super) fn stop(&self) -> io::Result<()> {
        protocol::send(self.socket(), &LauncherRequest::Stop, &[]).map_err(lost_launcher)
    }

    /// Waits for the job's outcome, which comes once all its processes are gone.
    /// If the machine may have decided how the job ended, there is an error and no outcome.
    pub(super) fn outcome(&mut self) -> io::Result<ProcessOutcome> {
        let reply: Result<ProcessOutcome, String> = self.receive()?;
        let job = self.job.take().ok_or_else(|| io::Error::other("no job was started"))?;
        self.is_clean = self.scratch.is_untouched();
        blame::check_build(&job)?;
        let mut outcome = reply.map_err(io::Error::other)?;
        if !self.is_clean
            && outcome.stop_reason.is_none()
            && scratch::holds_more_than(self.scratch(), job.resources.disk)
        {
            outcome.stop_reason = Some(StopReason::Disk);
        }
        blame::check_machine(&job, &outcome, self.scratch(), !self.is_clean)?;
        Ok(outcome)
    }

    fn receive<T: serde::de::DeserializeOwned>(&self) -> io::Result<T> {
        protocol::receive(self.socket()).map(|(message, _)| message).map_err(lost_launcher)
    }
}

fn lost_launcher(error: io::Error) -> io::Error {
    // After Ctrl-C a lost launcher is expected, so this blocks until the judge has exited.
    judge_base::uninterrupted(|| ());
    io::Error::other(format!("the launcher process was lost: {error}"))
}

impl Drop for Launcher {
    fn drop(&mut self) {
        self.dismiss();
        if !self.connection.wait() {
            scratch::remove(&self.private_folder);
        }
    }
}
