//! Keeps the launcher small. A child's peak memory starts at its parent's, so
//! the launcher's is the least that any program can be seen to use.

use std::ffi::{OsString, c_int, c_void};
use std::fs::File;
use std::io::Write;
use std::ops::Range;

use crate::protocol::Job;
use crate::{exempt, gvisor};

/// Code is split into mappings of this size, because one page fault can map megabytes of a file,
/// but never past the end of a mapping.
const STRIPE: u64 = 16 << 10;

/// Adds the pages of a loaded object that hold its code and constants to the list at `ranges`.
extern "C" fn list_unwritten(
    object: *mut libc::dl_phdr_info,
    _size: usize,
    ranges: *mut c_void,
) -> c_int {
    // SAFETY: the loader hands over a live description, and the list that it was given.
    let (object, ranges) = unsafe { (&*object, &mut *ranges.cast::<Vec<Range<u64>>>()) };
    // SAFETY: it has that many headers.
    let headers = unsafe { std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) };
    let page = rustix::param::page_size() as u64;
    for header in headers {
        let first = object.dlpi_addr.wrapping_add(header.p_vaddr);
        let (start, end) = (first.next_multiple_of(page), (first + header.p_memsz) / page * page);
        if header.p_type == libc::PT_LOAD
            && header.p_flags & libc::PF_W == 0
            && end > start + STRIPE
        {
            ranges.push(start..end);
        }
    }
    0
}

fn advise(pages: Range<u64>, advice: c_int) {
    // SAFETY: these pages were never written, so they read the same afterwards.
    unsafe {
        libc::madvise(pages.start as *mut c_void, (pages.end - pages.start) as usize, advice)
    };
}

pub struct Footprint {
    unwritten: Vec<Range<u64>>,
    /// It is opened at the start, as /proc may later be read-only.
    clear_refs: Option<File>,
    last_submission: Option<OsString>,
}

impl Footprint {
    pub fn new() -> Self {
        let mut unwritten = Vec::<Range<u64>>::new();
        // SAFETY: the callback matches the signature, and the list outlives the call.
        unsafe { libc::dl_iterate_phdr(Some(list_unwritten), (&raw mut unwritten).cast()) };
        let clear_refs = exempt::open("/proc/self/clear_refs".as_ref(), libc::O_WRONLY, 0).ok();
        Self { unwritten, clear_refs, last_submission: None }
    }

    fn split_into_stripes(&self) {
        // This reads the list of mappings, which is about to grow a hundredfold.
        gvisor::is_host();
        for pages in &self.unwritten {
            // Differing advice splits a mapping.
            for stripe in pages.clone().step_by(2 * STRIPE as usize) {
                advise(stripe..pages.end.min(stripe + STRIPE), libc::MADV_RANDOM);
            }
        }
    }

    /// Before a submission's first case, drops the code that was needed only to get that far.
    /// What is used again comes back a stripe at a time.
    pub fn shrink_for(&mut self, job: &Job) {
        if !job.expects_success || self.last_submission.as_ref() == job.argv.first() {
            return;
        }
        if self.last_submission.is_none() {
            self.split_into_stripes();
        }
        self.last_submission = job.argv.first().cloned();
        for pages in &self.unwritten {
            advise(pages.clone(), libc::MADV_DONTNEED);
        }
        if let Some(file) = &mut self.clear_refs {
            // This makes the kernel forget our peak so far.
            let _ = file.write(b"5");
        }
    }
}

/// The kernel adds up its page counts lazily, so the figure that a child inherits can be this
/// far above the one in /proc.
const COUNTING_ERROR: u64 = 2 << 20;

/// The most that a child can have inherited from the launcher. A program's figure says nothing
/// unless it is above this.
pub fn most_inherited() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kib = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
    kib.unwrap_or(0u64) * 1024 + COUNTING_ERROR
}
