//! What the commands do beyond one round of judging. Nothing here prints: a workflow returns its
//! result, and tells a listener of its progress.

pub mod add;
pub mod batch;
pub mod debug;
pub mod doctor;
pub mod export;
pub mod listen;
pub mod merge;
pub mod new;
pub mod project;
pub mod starter;
