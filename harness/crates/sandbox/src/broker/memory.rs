//! Learns whether the kernel refuses a program's request for memory.
//!
//! A program is held to its limit by the memory that it touches, so it may ask for any amount. But
//! the kernel refuses more than the machine has, and the program then crashes with nothing touched.
//! The broker never sees what a call returns, so it makes the same request itself.

use std::ptr::null_mut;

/// The filter reports a request from this size. Programs make smaller ones all the time.
pub const LARGE_MAP: u32 = 1 << 30;

/// Whether an anonymous `mmap` with these arguments fails. No page is touched to learn it.
pub fn is_refused(length: u64, protection: u64, flags: u64) -> bool {
    let page = rustix::param::page_size();
    let protection = protection as i32 & (libc::PROT_READ | libc::PROT_WRITE);
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | (flags as i32 & libc::MAP_NORESERVE);
    // SAFETY: the map is new, nothing refers to it, and it is removed before the end.
    unsafe {
        // The filter would hand a large `mmap` to the launcher itself, so a small one is grown.
        let small = libc::mmap(null_mut(), page, protection, flags, -1, 0);
        if small == libc::MAP_FAILED {
            return false;
        }
        let grown = libc::mremap(small, page, length as usize, libc::MREMAP_MAYMOVE);
        if grown == libc::MAP_FAILED {
            libc::munmap(small, page);
            return true;
        }
        libc::munmap(grown, length as usize);
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reservation_is_granted_unless_no_address_space_could_hold_it() {
        assert!(!is_refused(LARGE_MAP.into(), libc::PROT_NONE as u64, 0));
        assert!(is_refused(1 << 60, libc::PROT_NONE as u64, 0));
    }
}
