//! Gives a program its standard input, in a way that does not say where the case lies.
//!
//! A small input is a read-only copy in memory. A large one is the case's own file, where the
//! launcher can hide its name and the text needs no cleaning. Otherwise it is copied once for many
//! runs, and runs on different files take turns when their copies together would be too large.

use std::fs::{File, Metadata};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};

use judge_base::stamp::{self, FileStamp};
use judge_base::{Digest, Fault, Size, clean, lock};
use judge_sandbox::{Isolation, Launcher};

use crate::cache::Cache;
use crate::files::{copy_input, open};

/// A smaller input is cheaper to copy than to keep track of.
const LARGE: Size = Size::mib(1);
/// The most that the copies of different inputs take together, unless one alone is larger.
const BUDGET: Size = Size::mib(512);
/// On some disks, two writes this close together leave the same stamp.
const STAMP_PRECISION: Duration = Duration::from_secs(2);
/// The folder in the cache that remembers which large inputs are clean.
const CLEAN_MARKS: &str = "clean-inputs";

/// The oldest copy comes first.
static COPIES: Mutex<Vec<SharedCopy>> = Mutex::new(Vec::new());
static COPY_FREED: Condvar = Condvar::new();

#[derive(Clone, Copy, PartialEq)]
struct InputIdentity {
    stamp: FileStamp,
    is_cleaned: bool,
}

struct SharedCopy {
    of: InputIdentity,
    /// A copy with no users is kept until its room is needed.
    users: usize,
    file: Arc<OnceLock<Result<File, Fault>>>,
}

/// One run's use of a shared copy.
struct CopyLease {
    of: InputIdentity,
    may_keep: bool,
}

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

/// Whether the file's stamp is sure to change with the next write.
fn has_settled(path: &Path) -> bool {
    !stamp::changed_since(path, SystemTime::now() - STAMP_PRECISION)
}

/// Drops unused copies until there is room for one `of` this input. Says whether there is.
fn make_room(copies: &mut Vec<SharedCopy>, of: InputIdentity) -> bool {
    loop {
        let taken: u64 = copies.iter().map(|copy| copy.of.stamp.size()).sum();
        let fits = taken == 0 || taken + of.stamp.size() <= BUDGET.0;
        if fits || copies.iter().any(|copy| copy.of == of) {
            return true;
        }
        let Some(unused) = copies.iter().position(|copy| copy.users == 0) else { return false };
        copies.remove(unused);
    }
}

fn shared_copy(path: &Path, data: &Metadata, is_cleaned: bool) -> Result<StandardInput, Fault> {
    let of = InputIdentity { stamp: FileStamp::new(path, data), is_cleaned };
    let may_keep = has_settled(path);
    let must_wait = |copies: &mut Vec<SharedCopy>| !make_room(copies, of);
    let mut copies =
        COPY_FREED.wait_while(lock(&COPIES), must_wait).unwrap_or_else(PoisonError::into_inner);
    let at = copies.iter().position(|copy| copy.of == of).unwrap_or_else(|| {
        copies.push(SharedCopy { of, users: 0, file: Arc::default() });
        copies.len() - 1
    });
    copies[at].users += 1;
    let (lease, slot) = (CopyLease { of, may_keep }, copies[at].file.clone());
    drop(copies);
    let copy = slot.get_or_init(|| sealed_copy(Some(path), is_cleaned));
    let file = judge_sandbox::reopen(copy.as_ref().map_err(Fault::clone)?)?;
    Ok(StandardInput { file, _lease: Some(lease) })
}

impl Drop for CopyLease {
    fn drop(&mut self) {
        lock(&COPIES).retain_mut(|copy| {
            if copy.of != self.of {
                return true;
            }
            copy.users -= 1;
            copy.users > 0 || (self.may_keep && matches!(copy.file.get(), Some(Ok(_))))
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

/// Whether cleaning would leave the file as it is. Finding out takes as long as a quick program's
/// run, so an empty file in the cache remembers it.
fn is_clean(path: &Path, file: &File, cache: &Cache) -> Result<bool, Fault> {
    let stamp = FileStamp::new(path, &file.metadata()?);
    let mark = cache
        .own_folder(CLEAN_MARKS)?
        .join(Digest::of("clean", &(path.as_os_str(), stamp))?.as_str());
    if mark.exists() {
        return Ok(true);
    }
    let may_remember = has_settled(path);
    let is_clean = !clean::is_needed(file, true)?;
    if is_clean && may_remember {
        cache.swept_folder(CLEAN_MARKS)?;
        let _ = File::create(mark);
    }
    Ok(is_clean)
}

/// Like [`standard_input`], for a submission that `launcher` will start.
pub fn submission_input(
    path: &Path,
    cleaned: bool,
    launcher: &mut Launcher,
    cache: &Cache,
) -> Result<StandardInput, Fault> {
    let Ok(data) = path.metadata() else { return standard_input(Some(path), cleaned) };
    if data.len() < LARGE.0 {
        return Ok(StandardInput { file: sealed_copy(Some(path), cleaned)?, _lease: None });
    }
    if launcher.protections()?.isolation == Isolation::Namespaces {
        let file = open(path)?;
        if !cleaned || is_clean(path, &file, cache)? {
            return Ok(StandardInput { file, _lease: None });
        }
    }
    shared_copy(path, &data, cleaned)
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
    }

    #[test]
    fn an_unused_copy_gives_way_and_one_in_use_does_not() {
        let identity = |mib| {
            let sparse = tempfile::NamedTempFile::new().unwrap();
            sparse.as_file().set_len(Size::mib(mib).0).unwrap();
            InputIdentity { stamp: FileStamp::of(sparse.path()).unwrap(), is_cleaned: true }
        };
        let copy = |mib, users| SharedCopy { of: identity(mib), users, file: Arc::default() };
        let mut copies = vec![copy(200, 1), copy(201, 0)];
        let rooms =
            [100, 300, 400].map(|mib| (make_room(&mut copies, identity(mib)), copies.len()));
        assert_eq!(rooms, [(true, 2), (true, 1), (false, 1)]);
    }
}
