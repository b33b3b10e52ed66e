//! The list of a class, as an LMS exports it or a teacher types it.
//!
//! `read` finds the students in the sheet, and `enrol` matches them with the hand-ins. `index` finds
//! a student by whatever someone calls them.

mod enrol;
mod index;
mod read;

pub use enrol::Enrolment;
pub(crate) use enrol::enrol;
pub(crate) use index::StudentIndex;
pub use read::Roster;
pub(crate) use read::RosterEntry;
