//! Keeps the launcher small. A child's peak memory starts at its parent's, so
//! the launcher's is the least that any program can be seen to use.

use std::ffi::{c_int, c_void};

/// Code is split into mappings of this size, because one page fault can map megabytes of a file,
/// but never past the end of a mapping.
const STRIPE: u64 = 64 << 10;

/// Unmaps an object's code and constants. What is used again comes back a stripe at a time.
extern "C" fn release(object: *mut libc::dl_phdr_info, _size: usize, _data: *mut c_void) -> c_int {
    // SAFETY: the loader hands over a live description.
    let object = unsafe { &*object };
    // SAFETY: it has that many headers.
    let headers = unsafe { std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) };
    let page = rustix::param::page_size() as u64;
    // SAFETY: these pages were never written, so they read the same afterwards.
    let advise = |from: u64, to: u64, advice| unsafe {
        libc::madvise(from as *mut c_void, (to - from) as usize, advice)
    };
    for header in headers
        .iter()
        .filter(|header| header.p_type == libc::PT_LOAD && header.p_flags & libc::PF_W == 0)
    {
        let first = object.dlpi_addr.wrapping_add(header.p_vaddr);
        let (start, end) = (first.next_multiple_of(page), (first + header.p_memsz) / page * page);
        if end > start + 4 * STRIPE {
            // Differing advice splits a mapping.
            for stripe in (start..end).step_by(2 * STRIPE as usize) {
                advise(stripe, end.min(stripe + STRIPE), libc::MADV_RANDOM);
            }
            advise(start, end, libc::MADV_DONTNEED);
        }
    }
    0
}

/// Drops the code that the launcher needed only to start.
pub fn shrink() {
    // SAFETY: the callback matches the signature, and ignores the data.
    unsafe { libc::dl_iterate_phdr(Some(release), std::ptr::null_mut()) };
    // Writing 5 here makes the kernel forget our peak so far.
    let _ = std::fs::write("/proc/self/clear_refs", "5");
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
