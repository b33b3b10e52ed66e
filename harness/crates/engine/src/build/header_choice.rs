//! Picks the precompiled header, if any, that one build can use.

use std::path::Path;
use std::sync::Arc;

use judge_base::{Digest, Fault, Size, lock};
use judge_languages::precompiled::{best_header, compile_flags, leading_includes};
use judge_sandbox::ResourceLimits;

use super::Runnable;
use super::compiler::compiler_resources;
use super::files_read::BuildLookup;
use super::libraries::LOADER_PATH;
use super::precompiled::{COMPILED, HEADER, HeaderJob, HeaderState, PrecompiledHeader};
use super::setup::LanguageSetup;
use super::sources::Sources;
use super::template::CommandTemplate;

/// A precompiled header takes up to 200 MiB, which would crowd the programs out of a smaller cache.
const MIN_CACHE: Size = Size::mib(512);

impl LanguageSetup {
    /// The job sees none of the program's files and no search path, so it reads system headers alone.
    fn header_job(&self, header: &str, line: &CommandTemplate) -> Option<HeaderJob> {
        let (flags, compiler) = (compile_flags(line)?, self.toolchain.path_of(&line[0])?);
        let key =
            Digest::of("header", &(header, compiler.as_os_str(), &flags, &self.toolchain)).ok()?;
        let rest =
            flags.iter().map(String::as_str).chain(["-x", "c++-header", HEADER, "-o", COMPILED]);
        let argv = [compiler.into()].into_iter().chain(rest.map(Into::into)).collect();
        let loader = self.libraries.variables.iter().filter(|(name, _)| name == LOADER_PATH);
        let variables: Vec<_> = loader.cloned().chain(self.row.build_env.clone()?).collect();
        let Runnable { argv, mut env, read, .. } =
            Runnable::new(&self.access, argv, &self.toolchain, &self.libraries.open, &variables);
        // With no sandbox, the user's variables are inherited.
        env.retain(|set| {
            !["CPATH=", "CPLUS_INCLUDE_PATH="]
                .iter()
                .any(|name| set.as_encoded_bytes().starts_with(name.as_bytes()))
        });
        let resources = compiler_resources(&self.row);
        let resources = ResourceLimits { cpu: resources.cpu * 3, ..resources };
        Some(HeaderJob { key, header: header.to_owned(), argv, env, read, resources })
    }

    fn state_of_header(&self, header: Result<PrecompiledHeader, Fault>) -> HeaderState {
        match header {
            Ok(header) if !header.is_hidden_by(&self.libraries.open) => {
                HeaderState::Ready(header.into())
            }
            _ => HeaderState::Unavailable,
        }
    }

    /// Gives the header if it is there, or if now is the time to make it.
    fn obtain_header(&self, job: HeaderJob) -> Option<Arc<PrecompiledHeader>> {
        let (headers, key) = (&self.headers, job.key.clone());
        let mut states = lock(&headers.states);
        let mut state = states.remove(&key).unwrap_or_else(|| match job.look_up(&self.cache) {
            Ok(BuildLookup::Current(entry, read)) => {
                self.state_of_header(Ok(PrecompiledHeader::new(entry, read)))
            }
            _ => HeaderState::Wanted(job, 0),
        });
        if let HeaderState::Wanted(job, misses) = &mut state {
            *misses += 1;
            if headers.pays_back(*misses, self.workers.jobs) {
                // The other workers go on building without it.
                states.insert(key.clone(), HeaderState::Unavailable);
                drop(states);
                let (_sharing, launcher) = (self.workers.share_machine(), self.workers.launcher());
                state = self.state_of_header(job.find_or_make(&self.cache, &mut *launcher.ok()?));
                states = lock(&headers.states);
            }
        }
        match states.entry(key).insert_entry(state).get() {
            HeaderState::Ready(header) => Some(header.clone()),
            _ => None,
        }
    }

    /// A header with which `line` builds `sources` into the same program, only sooner.
    pub fn precompiled_header(
        &self,
        sources: &Sources,
        line: &CommandTemplate,
    ) -> Option<Arc<PrecompiledHeader>> {
        if self.headers.cache_size < MIN_CACHE || sources.units.is_empty() {
            return None;
        }
        // The compiler is given one header for all the units, so each must start with it.
        let texts: Vec<_> = sources.units.iter().map(|unit| sources.files.text(unit)).collect();
        let lists: Vec<_> =
            texts.iter().map(|text| leading_includes(text, self.row.syntax())).collect();
        let name = best_header(&lists[0])?;
        let is_own = |header: &Path| {
            sources.files.contents.keys().any(|own| own.file_name() == header.file_name())
        };
        if !lists
            .iter()
            .all(|list| list.contains(&name) && !list.iter().any(|name| is_own(name.as_ref())))
        {
            return None;
        }
        self.obtain_header(self.header_job(name, line)?)
            .filter(|header| !header.paths().any(is_own))
    }
}
