//! Decides which files of a folder or a hand-in make a program. Every command asks here, so the
//! same files get the same verdict from all of them.
//!
//! `reading` says whether a file can serve the task. `start` rules out the files that are known not
//! to be the work, by that, their names and their `versions`, and orders the rest. `units` adds the
//! sources that one of those needs, going by their `definitions`.

mod definitions;
mod files;
mod reading;
mod start;
#[cfg(test)]
mod tests;
mod units;
mod versions;

pub use self::definitions::{Kind as NameKind, Outline};
pub use self::files::{Claim, Fit, Need, ProgramFinder, Purpose, SourceFile};
pub use self::reading::imported_names;
pub use self::start::{MAX_CANDIDATES, Starts};
pub use self::units::{spare_units, without_included};
pub use self::versions::Dates;
