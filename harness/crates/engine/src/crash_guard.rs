//! Keeps a crash from passing for the exit code that a case expects.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use judge_base::{Digest, Fault, lock};
use judge_languages::crash_guards::{CRASH_EXIT_CODE, CrashGuard, GuardStart, crash_guards};
use judge_model::{Program, Source};
use judge_sandbox::{Finished, Job};

use crate::build::{BuildProfile, BuildRequest, Builder, Runnable};
use crate::cache::{Cache, CacheEntry};
use crate::case_run::Instrument;

/// A debug build has these, and its sanitizers exit with 1 unless they say otherwise.
const SANITIZER_VARIABLES: [&str; 2] = ["ASAN_OPTIONS", "UBSAN_OPTIONS"];

/// A guard whose files are in the cache.
struct ReadyGuard {
    start: &'static GuardStart,
    sources: CacheEntry,
    build: Option<Arc<Runnable>>,
}

/// The guards that a command has needed so far, each under its first language.
#[derive(Default)]
pub struct ReadyGuards(Mutex<HashMap<&'static str, Arc<ReadyGuard>>>);

/// The guards of one run.
pub struct RunGuards(Vec<Arc<ReadyGuard>>);

fn make(guard: &'static CrashGuard, cache: &Cache, builder: &Builder) -> Result<ReadyGuard, Fault> {
    let sources = cache.get_or_make(&Digest::of("crash guard", &guard.files)?, |folder| {
        for (name, text) in guard.files {
            fs::write(folder.join(name), text)?;
        }
        Ok::<_, Fault>(())
    })?;
    let mut ready = ReadyGuard { start: &guard.start, sources, build: None };
    if !matches!(guard.start, GuardStart::Variables(_)) {
        let (name, language) = (guard.files[0].0, Some(guard.languages[0].into()));
        let source = Source::Path(ready.sources.path().join(name));
        let program = Program { language, alone: true, ..Program::new(name, source) };
        let build = builder.build(BuildRequest::tool(&program), BuildProfile::Release);
        ready.build = Some(build.map_err(|failure| {
            let why = failure.message();
            Fault::Machine(format!("cannot build the code that tells a crash from an exit: {why}"))
        })?);
    }
    Ok(ready)
}

impl ReadyGuards {
    /// This may build, so hold no lock on the machine. A run that must end with 0 needs no guard.
    pub fn for_run(
        &self,
        runnable: &Runnable,
        exit_code: i32,
        cache: &Cache,
        builder: &Builder,
    ) -> Result<Option<RunGuards>, Fault> {
        if exit_code == 0 {
            return Ok(None);
        }
        let language = runnable.language.as_deref().map(|id| [id, runnable.rules.family]);
        let mut guards = Vec::new();
        for guard in crash_guards(language, exit_code) {
            let known = lock(&self.0).get(guard.languages[0]).cloned();
            let ready = match known {
                Some(ready) => ready,
                None => Arc::new(make(guard, cache, builder)?),
            };
            lock(&self.0).insert(guard.languages[0], ready.clone());
            guards.push(ready);
        }
        Ok(Some(RunGuards(guards)))
    }
}

/// Takes a variable out of the job, and gives its value.
fn take_variable(job: &mut Job, name: &str) -> Option<String> {
    let start = format!("{name}=");
    let at = job.env.iter().position(|set| set.as_encoded_bytes().starts_with(start.as_bytes()))?;
    Some(job.env.remove(at).to_string_lossy()[start.len()..].to_owned())
}

impl ReadyGuard {
    fn folder(&self) -> &Path {
        self.build.as_ref().and_then(|build| build.folder()).unwrap_or(self.sources.path())
    }

    fn attach(&self, job: &mut Job) {
        let folder = self.folder();
        Arc::make_mut(&mut job.read).push(folder.into());
        match *self.start {
            GuardStart::Variables(variables) => {
                for (name, value, divider) in variables {
                    let mut value = value.replace("{dir}", &folder.to_string_lossy());
                    if let Some(own) = take_variable(job, name)
                        && !divider.is_empty()
                    {
                        value = format!("{value}{divider}{own}");
                    }
                    job.env.push(format!("{name}={value}").into());
                }
            }
            GuardStart::Class(class) => {
                let is_flag = |word: &OsString| word == "-cp" || word == "-classpath";
                let Some(flag) = job.argv.iter().position(is_flag) else { return };
                let is_class = |word: &OsString| !word.as_encoded_bytes().starts_with(b"-");
                let Some(options) = job.argv.iter().skip(flag + 2).position(is_class) else {
                    return;
                };
                job.argv[flag + 1].extend([OsStr::new(":"), folder.as_os_str()]);
                job.argv.insert(flag + 2 + options, class.into());
            }
            GuardStart::Assembly(name) => {
                if let Some(at) = job.argv.iter().position(|word| Path::new(word).ends_with(name)) {
                    job.argv.insert(at, folder.join(name).into());
                }
            }
        }
    }
}

impl Instrument for RunGuards {
    fn attach(&self, job: &mut Job) {
        for guard in &self.0 {
            guard.attach(job);
        }
        for name in SANITIZER_VARIABLES {
            if let Some(options) = take_variable(job, name) {
                job.env.push(format!("{name}={options}:exitcode={CRASH_EXIT_CODE}").into());
            }
        }
    }

    fn observe(&self, _: &Finished) {}
}
