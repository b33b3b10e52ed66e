//! Runs one compiler in the sandbox, and collects what it made or said.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use judge_base::{Size, Time, text};
use judge_languages::Language;
use judge_languages::messages::{CANNOT_OPEN, STEP_KILLED};
use judge_sandbox::{Finished, Launcher, ResourceLimits, Running};
use walkdir::WalkDir;

use super::Runnable;
use super::template::EXECUTABLE;
use crate::resources::tool_resources;
use crate::tool_end::{printed, tool_end};

/// The folder for the compiler's temporary files, which is not kept.
const TEMPORARY: &str = ".tmp";
/// How each line starts that follows a compiler's errors to tell the user of a setting.
pub const BUILD_ADVICE: &str = "note: the compiler";
const ERROR_LINES: usize = 40;

pub fn compiler_resources(row: &Language) -> ResourceLimits {
    let resources = tool_resources(
        row.build_time.unwrap_or(Time::secs(30)),
        row.build_memory.unwrap_or(Size::mib(2048)),
    );
    // Compilers start many threads, and each would reserve a stack as large as the main one.
    ResourceLimits { stack: Size::mib(64).0, tasks: 4096, ..resources }
}

/// Copies the plain files that a build left. Links are left out, as they could lead anywhere.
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
    let Some(mut file) = judge_sandbox::open_untrusted(from) else { return Ok(false) };
    let runs = file.metadata()?.permissions().mode() & 0o100 != 0 || to.ends_with(EXECUTABLE);
    io::copy(&mut file, &mut fs::File::create(to)?)?;
    fs::set_permissions(to, fs::Permissions::from_mode(if runs { 0o755 } else { 0o644 }))?;
    Ok(true)
}

/// Gives how the compiler ended, and its standard output. It starts in `start`, below the launcher's
/// scratch folder, where the sources already are.
pub fn run_compiler(
    launcher: &mut Launcher,
    compiler: &Runnable,
    start: &Path,
    resources: ResourceLimits,
    write: &[PathBuf],
) -> io::Result<(Finished, Vec<u8>)> {
    let home = launcher.scratch().join(TEMPORARY);
    fs::create_dir_all(&home)?;
    let mut job = compiler.job(&[""; 0], resources, &home);
    job.is_compiler = true;
    job.working_folder = start.into();
    job.write = write.iter().map(OsString::from).collect();
    let mut running =
        Running::start(launcher, job, fs::File::open("/dev/null")?.as_fd(), Size::mib(16).0)?;
    let mut stdout = Vec::new();
    io::Read::read_to_end(&mut running, &mut stdout)?;
    Ok((running.finish()?, stdout))
}

/// Whether a compiler's driver says that one of its steps was killed, which the launcher cannot
/// see. A program can make it say so too, so this only earns the same command a second try.
pub fn may_have_been_killed(finished: &Finished) -> bool {
    finished.outcome.stop_reason.is_none() && STEP_KILLED.iter().any(|sign| printed(finished, sign))
}

/// Says why a build failed, with the compiler's first errors. `closed` holds the files that the
/// program names and may not have.
pub fn describe_failure(
    finished: &Finished,
    output: &[u8],
    resources: &ResourceLimits,
    closed: &[PathBuf],
) -> String {
    let mut lines = vec![text::head(output, ERROR_LINES)];
    if finished.outcome.stop_reason.is_some() || lines[0].is_empty() {
        lines.insert(0, format!("the compiler {}", tool_end(&finished.outcome, resources)));
    }
    let output = String::from_utf8_lossy(output);
    let is_mentioned =
        |path: &&PathBuf| output.contains(&*path.file_stem().unwrap_or_default().to_string_lossy());
    if let Some(path) = closed.iter().find(is_mentioned) {
        let path = text::inline(text::shell_word(&path.to_string_lossy()));
        lines.push(format!(
            "{BUILD_ADVICE} was not given {path}, as it could be an answer or another program; --allow-read {path} opens it"
        ));
    } else if CANNOT_OPEN.iter().any(|sign| output.contains(sign)) {
        lines.push(format!("{BUILD_ADVICE} sees only the program, the source files near it and your search paths; --allow-read PATH opens more"));
    }
    lines.retain(|line| !line.is_empty());
    lines.join("\n")
}
