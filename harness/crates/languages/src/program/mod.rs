//! Decides which files of a folder or a hand-in make a program. Every command asks here, so the
//! same files get the same verdict from all of them.
//!
//! `start` ranks the files that could start the program, by their text and by what `names` reads in
//! their names. `units` adds the sources that the first one needs, going by their `definitions`.

mod definitions;
mod files;
mod names;
mod start;
#[cfg(test)]
mod tests;
mod units;

pub use self::files::{Fit, ProgramFinder, Purpose, SourceFile};
pub use self::names::{is_draft, is_named_main, split_copy_number};
pub use self::units::without_included;

pub struct FoundProgram<'a> {
    pub main: &'a SourceFile<'a>,
    pub language: &'a str,
    /// The files for the compiler's command line, `main` among them, in the order that they were given.
    pub units: Vec<&'a SourceFile<'a>>,
    /// The other files that could have started it, the best first.
    pub passed_over: Vec<&'a SourceFile<'a>>,
    /// Why `main` was preferred to the first of those.
    pub reason: &'static str,
    /// A file in another language that only the order of names put after `main`.
    pub rival: Option<&'a SourceFile<'a>>,
}

impl<'a> ProgramFinder<'a> {
    /// Gives nothing if no file may start a program.
    pub fn find(&self) -> Option<FoundProgram<'a>> {
        let ranked = start::ranked(self);
        let (best, others) = ranked.split_first()?;
        let is_rival = |other: &&start::Start| {
            other.language != best.language && best.reason_before(other).is_none()
        };
        let reason = others.first().and_then(|second| best.reason_before(second));
        Some(FoundProgram {
            main: best.file,
            language: best.language,
            units: units::of(self, best.file, &self.languages[best.language]),
            passed_over: others.iter().map(|other| other.file).collect(),
            reason: reason.unwrap_or("it comes first by name"),
            rival: others.iter().find(is_rival).map(|other| other.file),
        })
    }
}
