//! The builds of a submission that `--sanitize` runs. Each is made when a case first needs it.

use std::ffi::OsString;
use std::sync::OnceLock;

use judge_model::{Problem, Program};

use super::setup::CommandTemplate;
use super::{Build, BuildProfile, BuildRequest, Builder, Runnable, locate};

/// Valgrind ends with this at its first finding.
pub const MEMCHECK_EXIT_CODE: u8 = 97;

/// What memory holds until the program writes to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub enum MemoryFill {
    Zero,
    Pattern,
}

#[derive(Debug, Default)]
pub struct SanitizerBuilds {
    /// The submission that the ordinary build was made from.
    pub(super) program: OnceLock<Program>,
    zero: OnceLock<Build>,
    pattern: OnceLock<Build>,
    memcheck: OnceLock<Build>,
}

fn has_address_sanitizer(line: &CommandTemplate) -> bool {
    line.iter().any(|word| word.starts_with("-fsanitize=") && word.contains("address"))
}

impl MemoryFill {
    /// The debug `lines` with the stack filled, and then as they are, for a compiler too old for that.
    pub(super) fn build_lines(self, lines: Vec<CommandTemplate>) -> Vec<CommandTemplate> {
        let value = if self == Self::Zero { "zero" } else { "pattern" };
        let flag = [format!("-ftrivial-auto-var-init={value}")];
        let filled = lines.iter().filter(|line| has_address_sanitizer(line));
        filled.map(|line| [line, &flag[..]].concat()).chain(lines.clone()).collect()
    }

    /// The address sanitizer's options that fill the heap.
    pub(super) fn heap_options(self) -> String {
        let byte = if self == Self::Zero { 0 } else { 0x5a };
        format!(":malloc_fill_byte={byte}:max_malloc_fill_size={}", 16 << 20)
    }
}

/// The words that start a program under valgrind, if that is installed.
pub(super) fn valgrind() -> Option<Vec<OsString>> {
    let exit = format!("--error-exitcode={MEMCHECK_EXIT_CODE}");
    let options = ["-q", "--vgdb=no", "--exit-on-first-error=yes", "--read-inline-info=no", &exit];
    Some([locate::on_path("valgrind")?.into()].into_iter().chain(options.map(Into::into)).collect())
}

impl Builder {
    /// Another build of the submission that `runnable` was made from, if its language has one that
    /// shows more. Only a language with the address sanitizer has any but the first.
    pub fn variant(
        &self,
        runnable: &Runnable,
        problem: &Problem,
        profile: BuildProfile,
    ) -> Option<Build> {
        let (variants, id) = (&runnable.variants, runnable.language.as_ref()?);
        let (program, setup) = (variants.program.get()?, self.setup(id).ok()?);
        let has_address_build =
            setup.build_lines(BuildProfile::Debug).iter().any(has_address_sanitizer);
        let has_debug = setup.row.debug_build.is_some() || setup.row.debug_flags.is_some();
        let (slot, profile) = match profile {
            BuildProfile::Filled(MemoryFill::Pattern) if has_address_build => {
                (&variants.pattern, profile)
            }
            BuildProfile::Filled(MemoryFill::Pattern) if has_debug => {
                (&variants.pattern, BuildProfile::Debug)
            }
            BuildProfile::Filled(MemoryFill::Zero) if has_address_build => {
                (&variants.zero, profile)
            }
            BuildProfile::Memcheck if has_address_build && valgrind().is_some() => {
                (&variants.memcheck, profile)
            }
            _ => return None,
        };
        let build = || self.build(BuildRequest::submission(program, problem), profile);
        Some(slot.get_or_init(build).clone())
    }
}
