//! Builds sources by their language's row, in the sandbox, into the cache.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::sources::Sources;
use super::toolchain::Toolchain;
use super::{Build, BuildFailure, BuildProfile, Builder, Runnable};
use crate::judging::tool::tool_resources;
use crate::judging::{Digest, explain};
use crate::model::{Language, Size, Time, text};
use crate::process::{self, Finished, Launcher, ResourceLimits, Running};

const EXECUTABLE: &str = "program";
/// Where the compiler keeps temporary files; it is not stored.
const TEMPORARY: &str = ".tmp";
const ERROR_LINES: usize = 40;

/// What a compiler says when it lacks a static library, or is too old for a flag.
const TOOLCHAIN_TROUBLE: [&str; 3] =
    ["cannot find -l", "unrecognized command", "invalid value 'gnu++"];

/// Turns a line of the table into words. Paths are below `base`.
fn expand(line: &str, sources: &Sources, toolchain: &Toolchain, base: &Path) -> Vec<OsString> {
    let values = [
        ("{exe}", base.join(EXECUTABLE)),
        ("{main}", base.join(&sources.main)),
        ("{folder}", base.join(sources.main.parent().unwrap_or(Path::new("")))),
        ("{dir}", base.to_owned()),
        ("{class}", PathBuf::from(&sources.class)),
    ];
    let mut words = Vec::new();
    for (index, word) in shlex::split(line).unwrap_or_default().iter().enumerate() {
        if word == "{sources}" {
            words.extend(sources.units.iter().map(|unit| base.join(unit).into()));
        } else if let Some(tool) = toolchain.path_of(word).filter(|_| index == 0) {
            words.push(tool.into());
        } else {
            let mut filled = OsString::new();
            for piece in word.split_inclusive('}') {
                match values
                    .iter()
                    .find_map(|(name, value)| Some((piece.strip_suffix(name)?, value)))
                {
                    Some((before, value)) => filled.extend([before.as_ref(), value.as_os_str()]),
                    None => filled.push(piece),
                }
            }
            words.push(filled);
        }
    }
    words
}

pub fn compiler_resources(row: &Language) -> ResourceLimits {
    let resources = tool_resources(
        row.build_time.unwrap_or(Time::secs(30)),
        row.build_memory.unwrap_or(Size::mib(2048)),
    );
    // Compilers start many threads, and each would reserve a stack as large as the main one.
    ResourceLimits { stack: Size::mib(64).0, tasks: 4096, ..resources }
}

/// Copies the plain files that a build left. A link could lead anywhere.
pub fn keep_products(from: &Path, to: &Path) -> io::Result<()> {
    for entry in WalkDir::new(from)
        .min_depth(1)
        .into_iter()
        .filter_entry(|entry| entry.file_name() != TEMPORARY)
    {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        if entry.file_type().is_dir() {
            fs::create_dir(target)?;
        } else {
            keep_file(entry.path(), &target)?;
        }
    }
    Ok(())
}

/// Copies one file that a build left, and says whether there was a plain file to keep.
pub fn keep_file(from: &Path, to: &Path) -> io::Result<bool> {
    let Some(mut file) = process::open_untrusted(from) else { return Ok(false) };
    let runs = file.metadata()?.permissions().mode() & 0o100 != 0 || to.ends_with(EXECUTABLE);
    io::copy(&mut file, &mut fs::File::create(to)?)?;
    fs::set_permissions(to, fs::Permissions::from_mode(if runs { 0o755 } else { 0o644 }))?;
    Ok(true)
}

/// Runs a compiler in the launcher's scratch folder, where the sources already are.
pub fn run_compiler(
    launcher: &mut Launcher,
    compiler: &Runnable,
    resources: ResourceLimits,
    write: &[PathBuf],
) -> io::Result<(Finished, Vec<u8>)> {
    let home = launcher.scratch().join(TEMPORARY);
    fs::create_dir_all(&home)?;
    let mut job = compiler.job(&[""; 0], resources, &home);
    job.write = write.iter().map(OsString::from).collect();
    let mut running =
        Running::start(launcher, job, fs::File::open("/dev/null")?.as_fd(), Size::mib(16).0)?;
    let mut stdout = Vec::new();
    io::Read::read_to_end(&mut running, &mut stdout)?;
    Ok((running.finish()?, stdout))
}

impl Builder {
    /// Why a build failed, with the compiler's first errors.
    pub(super) fn build_failure(
        &self,
        finished: &Finished,
        printed: &[u8],
        resources: &ResourceLimits,
    ) -> String {
        let mut lines = vec![text::head(printed, ERROR_LINES)];
        if finished.outcome.stop_reason.is_some() || lines[0].is_empty() {
            lines.insert(
                0,
                format!("the compiler {}", explain::tool_end(&finished.outcome, resources)),
            );
        }
        let printed = String::from_utf8_lossy(printed);
        if ["No such file", "Permission denied"].iter().any(|sign| printed.contains(sign)) {
            lines.push("note: the compiler sees only the program and the source files near it; --allow-read PATH opens more".into());
        }
        lines.retain(|line| !line.is_empty());
        lines.join("\n")
    }

    pub(super) fn compile(&self, sources: &Sources, profile: BuildProfile) -> Build {
        let (id, row) = (&sources.language, &self.languages[&sources.language]);
        self.compile_with(sources, row, &self.toolchain(id, row)?, profile)
    }

    pub(super) fn compile_with(
        &self,
        sources: &Sources,
        row: &Language,
        toolchain: &Toolchain,
        profile: BuildProfile,
    ) -> Build {
        let id = &sources.language;
        let debug = row.debug_build.as_ref().and_then(|line| match profile {
            BuildProfile::Release => None,
            BuildProfile::Debug => Some(line.clone()),
            BuildProfile::Symbols => {
                let words: Vec<_> =
                    line.split(' ').filter(|word| !word.contains("sanitize")).collect();
                Some(words.join(" ").replace("-O1", "-O0"))
            }
        });
        let lines: Vec<_> = [debug.as_ref(), row.build.as_ref(), row.fallback_build.as_ref()]
            .into_iter()
            .flatten()
            .collect();
        let shared = self.cache.shared_folder(id);
        let env = row.env.iter().flatten().map(|(name, value)| {
            (name.clone(), value.replace("{shared}", &shared.to_string_lossy()))
        });
        let mut env: Vec<_> = env.collect();

        let source_digest = sources.digest()?;
        let key = Digest::of("build", &(&source_digest, row, &lines, toolchain))?;
        let entry = self
            .cache
            .get_or_make(&key, |to| self.run_build(sources, row, &lines, toolchain, &env, to))?;
        if profile == BuildProfile::Debug {
            env.extend(super::debug_environment());
        }
        let run = row.run.as_deref().unwrap_or("{exe}");
        let argv = expand(run, sources, toolchain, entry.path());
        let mut runnable = Runnable::new(
            &self.access,
            argv,
            &toolchain.for_line(run),
            &[entry.path().into()],
            &env,
        )
        .in_language(id, row);
        (runnable.fingerprint, runnable.source_digest) = (key, source_digest);
        runnable.main_source = Some(entry.path().join(&sources.main));
        runnable.entry = Some(entry);
        Ok(runnable.into())
    }

    fn run_build(
        &self,
        sources: &Sources,
        row: &Language,
        lines: &[&String],
        toolchain: &Toolchain,
        env: &[(String, String)],
        to: &Path,
    ) -> Result<(), BuildFailure> {
        if lines.is_empty() {
            return Ok(sources.files.write_to(to)?);
        }
        let resources = compiler_resources(row);
        let uses_shared = row.env.iter().flatten().any(|(_, value)| value.contains("{shared}"));
        let shared =
            Vec::from_iter(uses_shared.then(|| self.cache.shared_folder(&sources.language)));
        shared.iter().try_for_each(fs::create_dir_all)?;

        let (_sharing, mut launcher) = (self.workers.share_machine(), self.workers.launcher()?);
        let mut failure = String::new();
        for line in lines {
            sources.files.write_to(launcher.reset()?)?;
            let compiler = Runnable::new(
                &self.access,
                expand(line, sources, toolchain, Path::new(".")),
                toolchain,
                &[],
                env,
            );
            let (finished, stdout) = run_compiler(&mut launcher, &compiler, resources, &shared)?;
            if finished.outcome.succeeded() {
                return Ok(keep_products(launcher.scratch(), to)?);
            }
            failure = self.build_failure(
                &finished,
                &[&finished.stderr.head[..], &stdout].concat(),
                &resources,
            );
            if !TOOLCHAIN_TROUBLE.iter().any(|sign| failure.contains(sign)) {
                break;
            }
        }
        Err(BuildFailure::rejected(failure))
    }
}
