//! Judges more than one program against a problem: [`verify`] checks the problem itself, and
//! [`compare`] ranks submissions side by side.

pub mod compare;
pub mod verify;
