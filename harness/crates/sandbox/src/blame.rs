//! Looks, after each run, for a failure of the machine that could have decided how the run ended.
//! The launcher's handle gives an error in place of such an outcome, so it can become no verdict.

use std::io::{self, Write};
use std::path::Path;

use judge_base::Size;
use rustix::fs::StatVfsMountFlags;

use crate::protocol::{Job, ProcessOutcome, StopReason};
use crate::{inherited, scratch};

/// A disk with less room than this is full.
const FULL: u64 = 64 << 10;
/// This is room enough for the files of a compiler or a tool, whose own limit is far higher.
const AMPLE_ROOM: u64 = 64 << 20;

/// The program's build must have been in place for the whole run.
pub fn check_build(job: &Job) -> io::Result<()> {
    match &job.build_folder {
        Some(folder) if folder.has_changed() => {
            let place = folder.path().display();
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
            let left = Size(disk.f_bavail * disk.f_frsize);
            format!("is full: it has {left} left, and a program may need {}", Size(bytes))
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

/// Whether the program was stopped for what it did itself. Idleness may be a wait for the machine.
fn is_own_doing(outcome: &ProcessOutcome) -> bool {
    !matches!(outcome.stop_reason, None | Some(StopReason::Idle))
}

/// Describes a limit that the judge inherited, if the run could have failed because of it.
fn inherited_limit(job: &Job, outcome: &ProcessOutcome, scratch: &Path) -> Option<String> {
    if outcome.succeeded() {
        return None;
    }
    let is_cut_off = |size| {
        outcome.had_files
            && !is_own_doing(outcome)
            && scratch::holds_more_than(&[scratch], size - 1)
    };
    let limit = inherited::shortfalls(&job.resources).into_iter().find(|limit| {
        limit.could_explain(outcome, job.expects_success)
            || limit.file_size().is_some_and(is_cut_off)
    })?;
    Some(limit.description)
}

fn as_error(cause: Option<String>) -> io::Result<()> {
    match cause {
        Some(cause) => Err(io::Error::other(cause)),
        None => Ok(()),
    }
}

/// Gives an error if one of the run's writes may have failed, because the disk that holds `folder`
/// lacks `room`. A program that fails to write often removes its files, and may even exit with 0,
/// so a disk that is not full now proves nothing.
pub fn check_room(folder: &Path, outcome: &ProcessOutcome, room: u64) -> io::Result<()> {
    if is_own_doing(outcome) {
        Ok(())
    } else if outcome.had_files {
        as_error(lack_of_room(folder, room).or_else(|| try_writing(folder)))
    } else {
        as_error(lack_of_room(folder, FULL))
    }
}

/// A submission that exits with 0 is left to the caller, as an accepted output proves that no
/// failed write mattered. Any other output calls for [`check_room`].
pub fn check_machine(job: &Job, outcome: &ProcessOutcome, scratch: &Path) -> io::Result<()> {
    as_error(inherited_limit(job, outcome, scratch))?;
    if !is_own_doing(outcome) {
        as_error(job.write.iter().find_map(|folder| lack_of_room(folder.as_ref(), FULL)))?;
    }
    // Nothing checks what a generator prints, or what a checker decides.
    let is_unchecked = outcome.had_files && !job.expects_success && !job.is_compiler;
    if outcome.succeeded() && !is_unchecked {
        return Ok(());
    }
    // The program may have closed its own folder, so the test is made beside it.
    check_room(scratch.parent().unwrap_or(scratch), outcome, AMPLE_ROOM.min(job.resources.disk))
}
