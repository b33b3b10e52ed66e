//! One language as this machine has it: its row, its tools, its libraries and its command lines.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use judge_base::Fault;
use judge_languages::Language;

use super::files_read::OutsideFiles;
use super::libraries::Libraries;
use super::memo::Memo;
use super::precompiled::PrecompiledHeaders;
use super::template::CommandTemplate;
use super::toolchain::Toolchain;
use super::{BuildProfile, Runnable};
use crate::access::Access;
use crate::cache::{Cache, CacheEntry};
use crate::workers::Workers;

/// A debug build does without these: sanitizers need shared libraries, and debuggers need symbols.
const RELEASE_ONLY: [&str; 4] = ["-static", "-static-pie", "-s", "-Wl,-s"];
/// rustc refuses to be given this twice, so the user's replaces the table's.
const SINGLE_USE_OPTION: &str = "--edition";

/// What came of building `hello` with each line, and of running it in each profile.
#[derive(Default)]
pub struct SelfTests {
    pub builds: Memo<CommandTemplate, Result<(), Fault>>,
    pub runs: Memo<BuildProfile, Result<(), Fault>>,
}

pub struct LanguageSetup {
    pub id: String,
    pub row: Language,
    pub toolchain: Toolchain,
    pub libraries: Arc<Libraries>,
    pub self_tests: SelfTests,
    /// The language's drivers, once they have been found in the cache.
    pub kit: Mutex<Option<CacheEntry>>,
    pub headers: Arc<PrecompiledHeaders>,
    pub access: Arc<Access>,
    pub workers: Arc<Workers>,
    pub cache: Arc<Cache>,
}

impl std::fmt::Debug for LanguageSetup {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.id)
    }
}

impl LanguageSetup {
    pub fn outside_files(&self) -> OutsideFiles<'_> {
        OutsideFiles { row: &self.row, libraries: &self.libraries, access: &self.access }
    }

    /// Splits `line`, and puts `flags` at its `{flags}` or else at its end.
    fn template(&self, line: &str, flags: &[String]) -> CommandTemplate {
        let variable = self.row.search_paths.iter().flatten().next();
        let search_path = variable.and_then(|name| self.libraries.variable(name));
        let mut words: Vec<_> = shlex::Shlex::new(line)
            .map(|word| match search_path {
                Some(list) => word.replace("{search_path}", list),
                None => word.replace(":{search_path}", "").replace("{search_path}", ""),
            })
            .collect();
        if flags.iter().any(|flag| flag.starts_with(SINGLE_USE_OPTION))
            && let Some(at) = words.iter().position(|word| word == SINGLE_USE_OPTION)
        {
            words.drain(at..words.len().min(at + 2));
        }
        if let Some(at) = words.iter().position(|word| word == "{flags}") {
            words.splice(at..=at, flags.iter().cloned());
        } else {
            words.extend_from_slice(flags);
        }
        words
    }

    /// The lines that can build a program, best first. A later one is for a toolchain that cannot
    /// carry out the earlier ones.
    pub fn build_lines(&self, profile: BuildProfile) -> Vec<CommandTemplate> {
        let (row, flags) = (&self.row, &self.libraries.flags);
        let release = [&row.build, &row.fallback_build].into_iter().flatten();
        let mut lines = match (profile, &row.debug_build, &row.debug_flags) {
            (BuildProfile::Release, ..) | (_, None, None) => Vec::new(),
            (_, Some(line), _) => vec![self.template(line, flags)],
            (_, None, Some(extra)) => {
                let flags = [flags.clone(), extra.words()].concat();
                release.clone().map(|line| self.template(line, &flags)).collect()
            }
        };
        for line in &mut lines {
            line.retain(|word| !RELEASE_ONLY.contains(&word.as_str()));
            if matches!(profile, BuildProfile::Symbols | BuildProfile::Memcheck) {
                line.retain(|word| !word.contains("sanitize"));
                for word in line.iter_mut().filter(|word| *word == "-O1") {
                    *word = "-O0".into();
                }
            }
        }
        if let BuildProfile::Filled(fill) = profile {
            return fill.build_lines(lines);
        }
        lines.extend(release.map(|line| self.template(line, flags)));
        lines
    }

    pub fn run_line(&self) -> CommandTemplate {
        self.template(self.row.run.as_deref().unwrap_or("{exe}"), &[])
    }

    /// The folder where the compiler keeps its own cache, if the language has one.
    pub fn shared_folder(&self) -> Option<PathBuf> {
        let is_used = self.row.env.iter().flatten().any(|(_, value)| value.contains("{shared}"));
        if is_used { Some(self.cache.shared_folder(&self.id)) } else { None }
    }

    /// Describes a compiler or a program of this language. `own` is what it may read besides the
    /// system, `toolchain` and the libraries, and `extra` adds to the language's variables.
    pub fn runnable(
        &self,
        argv: Vec<OsString>,
        toolchain: &Toolchain,
        own: &[PathBuf],
        extra: impl IntoIterator<Item = (String, String)>,
    ) -> Runnable {
        let shared = self.shared_folder().unwrap_or_default();
        let from_row = self.row.env.iter().flatten().map(|(name, value)| {
            (name.clone(), value.replace("{shared}", &shared.to_string_lossy()))
        });
        let env: Vec<_> = from_row.chain(self.libraries.variables.clone()).chain(extra).collect();
        let runnable = Runnable::new(
            &self.access,
            argv,
            toolchain,
            &[own, &self.libraries.open].concat(),
            &env,
        );
        Runnable { may_fork: self.row.fork == Some(true), ..runnable }
    }
}
