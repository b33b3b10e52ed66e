//! The builds of a submission that `--sanitize` runs. Each is made when a case first needs it.

use judge_model::Problem;

use super::profile::{has_address_sanitizer, valgrind};
use super::{Build, BuildProfile, BuildRequest, Builder, MemoryFill, Runnable};

impl Builder {
    /// The submission of `runnable`, built again in `profile`, if its language has such a build. A
    /// language with no address sanitizer has only its debug build, which stands in for the pattern fill.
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
