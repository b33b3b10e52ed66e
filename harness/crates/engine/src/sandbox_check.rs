//! Decides whether the sandbox is whole. It is not called so until a program inside it has looked
//! for the answers, and for all else that is private, and has found nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use judge_base::{Fault, Size, stamp, text};
use judge_model::{Problem, SandboxInfo, SandboxMode};
use judge_sandbox::{Isolation, Launcher, Protections, Running};
use walkdir::WalkDir;

use crate::access::Access;
use crate::build::Runnable;
use crate::resources::default_tool_resources;
use crate::tool_end::tool_failure;
use crate::workers::Workers;

const SHELL: &str = "/bin/sh";
/// Prints `1` for each argument that it can find or open, and `0` for each other.
const LOOK: &str =
    r#"for path; do if [ -e "$path" ] || true < "$path"; then printf 1; else printf 0; fi; done"#;
const PATHS_AT_ONCE: usize = 200;

/// Something that no program may find.
struct Secret {
    path: PathBuf,
    /// Closing this to other users would hide it.
    holder: PathBuf,
}

/// One answer from each folder of cases, and one file of each private path.
fn secrets(
    problems: &[Problem],
    private: &[PathBuf],
    access: &Access,
    isolation: Isolation,
) -> Vec<Secret> {
    let mut found = Vec::new();
    for problem in problems {
        let answers = problem.tests.cases.iter().filter_map(|case| case.answer.path());
        let by_folder: BTreeMap<_, _> = answers.map(|answer| (answer.parent(), answer)).collect();
        for path in by_folder.into_values().filter_map(|answer| answer.canonicalize().ok()) {
            if !path.is_file() {
                continue;
            }
            let root = &problem.meta.root;
            let holder = if path.starts_with(root) { root } else { path.parent().unwrap_or(root) };
            found.push(Secret { holder: holder.to_owned(), path });
        }
    }
    for real in private.iter().filter_map(|path| path.canonicalize().ok()) {
        if access.is_allowed(&real) || stamp::is_from_distribution(&real) {
            continue;
        }
        if !real.is_dir() {
            found.push(Secret { holder: real.parent().unwrap_or(&real).to_owned(), path: real });
        } else if isolation == Isolation::OtherUser {
            // Modes differ from file to file, so nobody may pass through the folder itself.
            found.push(Secret { path: real.join("."), holder: real });
        } else {
            let mut entries = WalkDir::new(&real).into_iter().flatten();
            let is_closed_file = |entry: &walkdir::DirEntry| {
                entry.file_type().is_file() && !access.is_allowed(entry.path())
            };
            if let Some(file) = entries.find(is_closed_file) {
                found.push(Secret { path: file.into_path(), holder: real });
            }
        }
    }
    found
}

/// Says for each path whether a confined program can find it.
fn look_for(paths: &[&Path], access: &Access, launcher: &mut Launcher) -> io::Result<Vec<bool>> {
    // The shell comes first. A probe that could not find even that would prove nothing.
    let words = [SHELL, "-c", LOOK, "probe", SHELL].map(OsString::from);
    let shell = Runnable::of_system(access, words.into());
    let resources = default_tool_resources();
    let job = shell.job(paths, resources, launcher.reset()?);
    let mut running =
        Running::start(launcher, job, File::open("/dev/null")?.as_fd(), Size::mib(1).0)?;
    let mut printed = Vec::new();
    running.read_to_end(&mut printed)?;
    let finished = running.finish()?;
    match printed.split_first() {
        Some((b'1', marks)) if marks.len() == paths.len() => {
            Ok(marks.iter().map(|&mark| mark != b'0').collect())
        }
        _ => Err(io::Error::other(format!("{SHELL} {}", tool_failure(&finished, &resources)))),
    }
}

/// Describes what a confined program finds of the secrets, and how to mend that.
fn leak(
    mut secrets: Vec<Secret>,
    access: &Access,
    launcher: &mut Launcher,
) -> io::Result<Option<String>> {
    // Cleaned copies of answers are kept beside this one.
    let holder = launcher.private_folder().to_owned();
    let stand_in = holder.join("stand-in.ans");
    fs::write(&stand_in, "secret")?;
    secrets.push(Secret { path: stand_in, holder });

    let mut exposed = Vec::new();
    for some in secrets.chunks(PATHS_AT_ONCE) {
        let paths: Vec<_> = some.iter().map(|secret| secret.path.as_path()).collect();
        let is_found = look_for(&paths, access, launcher)?;
        exposed.extend(some.iter().zip(is_found).filter(|pair| pair.1).map(|pair| pair.0));
    }
    let Some(first) = exposed.first() else { return Ok(None) };
    let quoted = |path: &Path| text::inline(text::shell_word(&path.to_string_lossy()));
    let path = quoted(first.path.components().as_path());
    if launcher.protections()?.isolation == Isolation::OtherUser {
        let holders: BTreeSet<_> = exposed.iter().map(|secret| secret.holder.as_path()).collect();
        let is_outermost =
            |holder: &&&Path| !holder.ancestors().skip(1).any(|up| holders.contains(up));
        let folders: Vec<_> =
            holders.iter().filter(is_outermost).map(|holder| quoted(holder)).collect();
        return Ok(Some(format!(
            "no Landlock and no namespaces, so programs run as another user, and that user can see {path}; `chmod go-rwx {}` mends that",
            folders.join(" ")
        )));
    }
    let cause = match access.allowed().iter().find(|allowed| first.path.starts_with(allowed)) {
        Some(allowed) => {
            format!("; give --allow-read or `allow_read` less than {}", quoted(allowed))
        }
        None => String::new(),
    };
    Ok(Some(format!("a sandbox in which programs can see {path}{cause}")))
}

/// What is missing of the protections, each worded to follow "this system has".
fn missing_protections(
    secrets: Vec<Secret>,
    access: &Access,
    launcher: &mut Launcher,
) -> io::Result<Vec<String>> {
    let Protections { landlock_abi, seccomp, isolation } = launcher.protections()?;
    let refusals = launcher.refusals()?.join(", and ");
    let mut missing = Vec::new();
    if isolation != Isolation::None {
        match leak(secrets, access, launcher) {
            Ok(leak) => missing.extend(leak),
            Err(error) => {
                missing.push(format!("no proof that the answers are closed to programs: {error}"))
            }
        }
    } else if landlock_abi > 0 {
        missing.push(format!(
            "{refusals}: programs can learn the size of an answer, and where the cases lie"
        ));
    } else {
        missing.push(format!(
            "no Landlock (it needs Linux 5.13, and a container that allows it), {refusals}: programs can read and change your files, the answers included"
        ));
    }
    if !seccomp {
        missing.push(
            "no seccomp: programs can use the network, change the modes of your files and signal other processes".into(),
        );
    }
    Ok(missing)
}

/// The protections that programs really have. It is an error if more were required.
pub fn check(
    mode: SandboxMode,
    workers: &Workers,
    access: &Access,
    problems: &[Problem],
    private: &[PathBuf],
) -> Result<SandboxInfo> {
    let mut launcher = workers.launcher().map_err(Fault::from)?;
    let protections = launcher.protections().map_err(Fault::from)?;
    let missing = if mode == SandboxMode::Off {
        vec!["the sandbox is off: programs can do whatever you can".into()]
    } else {
        let secrets = secrets(problems, private, access, protections.isolation);
        missing_protections(secrets, access, &mut launcher).map_err(Fault::from)?
    };
    if mode == SandboxMode::Require && !missing.is_empty() {
        bail!(
            "the sandbox is required, but this system has {}\nwith --sandbox auto, the judge runs with what protection there is",
            missing.join("; and ")
        );
    }
    let name = match mode {
        SandboxMode::Off => "off",
        _ if missing.is_empty() => protections.name(),
        _ => "partial",
    };
    let Protections { landlock_abi, seccomp, .. } = protections;
    Ok(SandboxInfo { mode, name: name.into(), landlock_abi, seccomp, missing })
}
