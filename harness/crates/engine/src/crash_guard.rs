//! Attaches a language's crash guard to a run: to a tool's, whose crash could pass for a verdict, and
//! to a submission's, whose crash could pass for the exit code that its case expects.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex};

use judge_base::{Digest, Fault, lock};
use judge_languages::built_in_languages;
use judge_languages::crash_guard::{CrashGuard, Exception, GuardStart};
use judge_model::{Program, Source};
use judge_sandbox::Job;

use crate::build::{BuildFailure, BuildProfile, BuildRequest, Builder, Runnable};
use crate::cache::{Cache, CacheEntry};

/// A debug build has these, and its sanitizers exit with 1 unless they say otherwise.
const SANITIZER_VARIABLES: [&str; 2] = ["ASAN_OPTIONS", "UBSAN_OPTIONS"];

/// A command may start any runtime, so it gets every guard that can be left unused.
static FOR_COMMANDS: LazyLock<BTreeMap<&str, &CrashGuard>> = LazyLock::new(|| {
    let languages = built_in_languages();
    let all = languages.values().filter_map(|row| row.rules.crash_guard);
    all.filter(|guard| !guard.variables.is_empty()).map(|guard| (guard.language, guard)).collect()
});

/// A guard whose files are in the cache.
#[derive(Debug)]
pub struct ReadyGuard {
    guard: &'static CrashGuard,
    sources: CacheEntry,
    build: Option<Arc<Runnable>>,
}

/// The guards that a command has needed so far. To get one may build, so hold no lock on the machine.
pub struct ReadyGuards {
    cache: Arc<Cache>,
    builder: Arc<Builder>,
    by_language: Mutex<HashMap<&'static str, Arc<ReadyGuard>>>,
}

/// The guards of one run of a submission.
pub struct CaseGuards(Vec<Arc<ReadyGuard>>);

impl ReadyGuards {
    pub fn new(cache: Arc<Cache>, builder: Arc<Builder>) -> Self {
        Self { cache, builder, by_language: Mutex::default() }
    }

    fn get(&self, guard: &'static CrashGuard) -> Result<Arc<ReadyGuard>, BuildFailure> {
        if let Some(ready) = lock(&self.by_language).get(guard.language) {
            return Ok(ready.clone());
        }
        let digest = Digest::of("crash guard", &guard.files)?;
        let sources = self.cache.get_or_make(&digest, |folder| {
            for (name, text) in guard.files {
                fs::write(folder.join(name), text)?;
            }
            Ok::<_, Fault>(())
        })?;
        let mut build = None;
        if let GuardStart::Class { .. } | GuardStart::Assembly(_) = guard.start {
            let (name, language) = (guard.files[0].0, Some(guard.language.into()));
            let source = Source::Path(sources.path().into());
            let program = Program { language, ..Program::new(name, source) };
            build = Some(self.builder.build(BuildRequest::tool(&program), BuildProfile::Release)?);
        }
        let ready = Arc::new(ReadyGuard { guard, sources, build });
        lock(&self.by_language).insert(guard.language, ready.clone());
        Ok(ready)
    }

    /// A run that must end with 0 needs no guard.
    pub fn for_case(&self, program: &Runnable, code: i32) -> Result<Option<CaseGuards>, Fault> {
        if code == 0 {
            return Ok(None);
        }
        let mut guards = Vec::from_iter(program.rules.crash_guard);
        if program.language.is_none() {
            guards.extend(FOR_COMMANDS.values());
        }
        guards.retain(|guard| guard.exit_code == code);
        let ready: Result<_, _> = guards.into_iter().map(|guard| self.get(guard)).collect();
        Ok(Some(CaseGuards(ready.map_err(unbuilt)?)))
    }

    /// A tool that gets none is treated as one in a language that has none.
    pub fn for_tool(&self, tool: &Runnable) -> Result<Option<Arc<ReadyGuard>>, Fault> {
        let Some(guard) = tool.rules.crash_guard else { return Ok(None) };
        match self.get(guard) {
            Ok(ready) => Ok(Some(ready)),
            // Kotlin can be installed without the compiler that its guard needs.
            Err(BuildFailure::NotInstalled(_)) => Ok(None),
            Err(failure) => Err(unbuilt(failure)),
        }
    }
}

fn unbuilt(failure: BuildFailure) -> Fault {
    let why = failure.message();
    Fault::Machine(format!("cannot build the code that tells a crash from an exit: {why}"))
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

    pub fn attach_to_tool(&self, job: &mut Job, tool: &Runnable) {
        let is_own =
            |word: &OsString| tool.folder().is_some_and(|own| Path::new(word).starts_with(own));
        if self.guard.start == GuardStart::Script
            && let Some(at) = job.argv.iter().position(is_own)
        {
            Arc::make_mut(&mut job.read).push(self.folder().into());
            job.argv.insert(at, self.folder().join(self.guard.files[0].0).into());
        } else {
            self.attach(job, true);
        }
    }

    fn attach(&self, job: &mut Job, is_tool: bool) {
        let folder = self.folder();
        Arc::make_mut(&mut job.read).push(folder.into());
        // A waiting interpreter would load the guard once, and not in each run.
        job.may_fork = false;
        for (name, value, divider) in self.guard.variables {
            let mut value = value.replace("{dir}", &folder.to_string_lossy());
            if let Some(own) = take_variable(job, name)
                && !divider.is_empty()
            {
                value = format!("{value}{divider}{own}");
            }
            job.env.push(format!("{name}={value}").into());
        }
        match self.guard.start {
            GuardStart::Class { name, tool_flag } => {
                let is_flag = |word: &OsString| {
                    word == "-cp" || word == "-classpath" || word == "--class-path"
                };
                let Some(flag) = job.argv.iter().position(is_flag) else { return };
                let is_class = |word: &OsString| !word.as_encoded_bytes().starts_with(b"-");
                let Some(options) = job.argv.iter().skip(flag + 2).position(is_class) else {
                    return;
                };
                job.argv[flag + 1].extend([OsStr::new(":"), folder.as_os_str()]);
                job.argv.insert(flag + 2 + options, name.into());
                if is_tool {
                    job.argv.insert(flag, tool_flag.into());
                }
            }
            GuardStart::Assembly(name) => {
                if let Some(at) = job.argv.iter().position(|word| Path::new(word).ends_with(name)) {
                    job.argv.insert(at, folder.join(name).into());
                }
            }
            GuardStart::Variables | GuardStart::Script | GuardStart::Linked => {}
        }
    }
}

impl CaseGuards {
    pub fn attach_to(&self, job: &mut Job) {
        for guard in &self.0 {
            guard.attach(job, false);
        }
        for name in SANITIZER_VARIABLES {
            if let Some(options) = take_variable(job, name) {
                job.env.push(format!("{name}={options}:exitcode={}", Exception::Bug as i32).into());
            }
        }
    }
}
