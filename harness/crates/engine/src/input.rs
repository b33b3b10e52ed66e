//! Gives a program its standard input, as a read-only copy in memory.
//!
//! The case's own file would tell the program which case it is on, and where the answer lies.
//! Copies of large inputs are kept few: runs on one file share a copy, and runs on different
//! files take turns when their copies together would be too large.

use std::fs::{File, Metadata};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};

use judge_base::stamp::FileStamp;
use judge_base::{Fault, Size, lock};

use crate::files::copy_input;

/// A smaller input is cheaper to copy than to keep track of.
const LARGE: Size = Size::mib(1);
/// The most that the copies of different inputs take together, unless one alone is larger.
const BUDGET: Size = Size::mib(512);

static COPIES: Mutex<Vec<SharedCopy>> = Mutex::new(Vec::new());
static COPY_FREED: Condvar = Condvar::new();

#[derive(Clone, Copy, PartialEq)]
struct InputIdentity {
    stamp: FileStamp,
    is_cleaned: bool,
}

struct SharedCopy {
    of: InputIdentity,
    users: usize,
    file: Arc<OnceLock<Result<File, Fault>>>,
}

/// One run's use of a shared copy.
struct CopyLease(InputIdentity);

pub struct StandardInput {
    file: File,
    _lease: Option<CopyLease>,
}

impl AsFd for StandardInput {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

fn sealed_copy(path: Option<&Path>, cleaned: bool) -> Result<File, Fault> {
    let mut file = judge_sandbox::memory_file()?;
    if let Some(path) = path {
        copy_input(path, &mut file, cleaned)?;
    }
    judge_sandbox::seal(&mut file)?;
    Ok(file)
}

fn shared_copy(path: &Path, data: &Metadata, is_cleaned: bool) -> Result<StandardInput, Fault> {
    let of = InputIdentity { stamp: FileStamp::new(path, data), is_cleaned };
    let must_wait = |copies: &mut Vec<SharedCopy>| {
        let in_use: u64 = copies.iter().map(|copy| copy.of.stamp.size()).sum();
        in_use > 0 && in_use + of.stamp.size() > BUDGET.0 && copies.iter().all(|copy| copy.of != of)
    };
    let mut copies =
        COPY_FREED.wait_while(lock(&COPIES), must_wait).unwrap_or_else(PoisonError::into_inner);
    let at = copies.iter().position(|copy| copy.of == of).unwrap_or_else(|| {
        copies.push(SharedCopy { of, users: 0, file: Arc::default() });
        copies.len() - 1
    });
    copies[at].users += 1;
    let (lease, slot) = (CopyLease(of), copies[at].file.clone());
    drop(copies);
    let copy = slot.get_or_init(|| sealed_copy(Some(path), is_cleaned));
    let file = judge_sandbox::reopen(copy.as_ref().map_err(Fault::clone)?)?;
    Ok(StandardInput { file, _lease: Some(lease) })
}

impl Drop for CopyLease {
    fn drop(&mut self) {
        lock(&COPIES).retain_mut(|copy| {
            if copy.of == self.0 {
                copy.users -= 1;
            }
            copy.users > 0
        });
        COPY_FREED.notify_all();
    }
}

/// The contents of `path`, or an empty file if there is no path. This may wait for other runs to
/// end, so take the lock on the machine first, and hold only one input at a time.
pub fn standard_input(path: Option<&Path>, cleaned: bool) -> Result<StandardInput, Fault> {
    if let Some(path) = path
        && let Ok(data) = path.metadata()
        && data.len() >= LARGE.0
    {
        return shared_copy(path, &data, cleaned);
    }
    Ok(StandardInput { file: sealed_copy(path, cleaned)?, _lease: None })
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::os::unix::fs::MetadataExt;

    use super::*;

    #[test]
    fn runs_share_a_large_input_and_each_reads_all_of_it() {
        let stored = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&stored, "1\r\n".repeat(1 << 19)).unwrap();
        let inputs = [true, true, false]
            .map(|cleaned| standard_input(Some(stored.path()), cleaned).unwrap());
        let [first, second, raw] =
            inputs.each_ref().map(|input| input.file.metadata().unwrap().ino());
        assert!(first == second && first != raw);
        let lengths = inputs.map(|mut input| input.file.read_to_end(&mut Vec::new()).unwrap());
        assert_eq!(lengths, [2 << 19, 2 << 19, 3 << 19]);
        assert!(lock(&COPIES).is_empty());
    }
}
