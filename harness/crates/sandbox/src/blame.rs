//! Looks, after each run, for a failure of the machine that could have decided how the run ended.
//! The launcher's handle gives an error in place of such an outcome, so it can become no verdict.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use judge_base::Size;
use judge_base::stamp::FileStamp;
use rustix::fs::StatVfsMountFlags;

use crate::protocol::{Job, ProcessOutcome, StopReason};
use crate::{inherited, scratch};

/// A disk with less room than this is full.
const FULL: u64 = 64 << 10;
/// A program that failed after writing files is to blame only if they had this much room.
const AMPLE_ROOM: u64 = 64 << 20;

/// A folder as it was at one moment. Removing it, or anything directly in it, changes the stamp.
#[derive(Clone, Debug, PartialEq)]
pub struct StampedFolder {
    path: PathBuf,
    stamp: FileStamp,
}

impl StampedFolder {
    pub fn of(path: PathBuf) -> io::Result<Self> {
        Ok(Self { stamp: FileStamp::new(&path, &path.metadata()?), path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// The program's build must have been in place for the whole run.
pub fn check_build(job: &Job) -> io::Result<()> {
    match &job.build_folder {
        Some(stamp) if StampedFolder::of(stamp.path.clone()).ok().as_ref() != Some(stamp) => {
            let place = stamp.path.display();
            Err(io::Error::other(format!("{place} was removed from the cache while it was in use")))
        }
        _ => Ok(()),
    }
}

/// Says what is wrong if `folder` cannot take `bytes` more.
fn lack_of_room(folder: &Path, bytes: u64) -> Option<String> {
    let problem = match rustix::fs::statvfs(folder) {
        Err(error) => format!("cannot be used: {}", io::Error::from(error)),
        Ok(disk) if disk.f_flag.contains(StatVfsMountFlags::RDONLY) => "is read-only".into(),
        Ok(disk) if disk.f_files > 0 && disk.f_favail == 0 => "has room for no more files".into(),
        // Some file systems state no size at all.
        Ok(disk) if disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < bytes => {
            format!("is full: it has {} left", Size(disk.f_bavail * disk.f_frsize))
        }
        Ok(_) => return None,
    };
    Some(format!("the disk that holds {} {problem}", folder.display()))
}

/// A quota shows only when something is written.
fn try_writing(folder: &Path) -> Option<String> {
    let written =
        tempfile::tempfile_in(folder).and_then(|mut file| file.write_all(&[0; FULL as usize]));
    written.err().map(|error| format!("cannot write in {}: {error}", folder.display()))
}

/// `wrote` says whether the scratch folder has changed since it was made.
pub fn check_machine(
    job: &Job,
    outcome: &ProcessOutcome,
    scratch: &Path,
    wrote: bool,
) -> io::Result<()> {
    let failed = !outcome.succeeded();
    let is_own_doing = !matches!(outcome.stop_reason, None | Some(StopReason::Idle));
    let mut cause = None;
    if failed {
        let is_cut_off =
            |size| wrote && !is_own_doing && scratch::holds_more_than(scratch, size - 1);
        cause = inherited::shortfalls(&job.resources)
            .into_iter()
            .find(|limit| {
                limit.could_explain(outcome, job.expects_success)
                    || limit.file_size().is_some_and(is_cut_off)
            })
            .map(|limit| limit.description);
    }
    if cause.is_none() && !is_own_doing {
        // A program that fails to write often removes what it had written.
        let room = if failed && wrote { AMPLE_ROOM.min(job.resources.disk) } else { FULL };
        let folders = job.write.iter().map(Path::new).chain((failed || wrote).then_some(scratch));
        cause = folders.into_iter().find_map(|folder| lack_of_room(folder, room));
        if cause.is_none() && failed && wrote {
            cause = scratch.parent().and_then(try_writing);
        }
    }
    cause.map_or(Ok(()), |cause| Err(io::Error::other(cause)))
}
