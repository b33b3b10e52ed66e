//! Competitive Companion, the browser extension: the problem that it sends, the server that takes
//! it, and a name for it.

mod naming;
mod problem;
mod server;

pub use naming::problem_name;
pub use problem::*;
pub use server::CompanionServer;
