//! Hides the judge's arguments, which name the cases, from programs that run as another user.
//! Any user may read them in /proc, which shows the memory that they were given in.

use std::ffi::c_char;
use std::sync::Once;

unsafe extern "C" {
    /// The C library's pointer to the first argument. The kernel puts the others right after it.
    static program_invocation_name: *mut c_char;
}

/// Overwrites all arguments but the command's name. `std::env::args` then gives empty words.
pub fn erase() {
    static ERASED: Once = Once::new();
    ERASED.call_once(|| {
        let lengths: Vec<_> = std::env::args_os().map(|word| word.len() + 1).collect();
        let Some((name, rest)) = lengths.split_first() else { return };
        // SAFETY: these bytes are the arguments, which were parsed before any launcher started.
        unsafe { program_invocation_name.add(*name).write_bytes(0, rest.iter().sum()) };
    });
}
