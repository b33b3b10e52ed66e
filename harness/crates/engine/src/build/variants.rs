//! The builds of a submission that `--sanitize` runs. Each is made when a case first needs it.

use judge_model::Problem;

use super::profile::{has_address_sanitizer, valgrind};
use super::{Build, BuildProfile, BuildRequest, Builder, MemoryFill, Runnable};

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
