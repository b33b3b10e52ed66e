//! Sees through what stands on PATH in a tool's place: version managers' shims, and wrapper scripts.
//!
//! A shim chooses a version by the user's folder and variables, which the sandbox does not have.
//! So it is asked outside, and the tool that it chose is what runs inside.

use std::path::{Path, PathBuf};

use judge_base::{encoding, read};
use judge_languages::toolchains::SELF_LOCATING;

use super::host_tools::{ask, is_executable, on_path};

/// Asks the manager whose shim it is. asdf, mise, jenv, rbenv and their kin all have `which`.
fn ask_manager(root: &Path, name: &str) -> Option<PathBuf> {
    let manager = root.file_name()?.to_str()?.trim_start_matches('.');
    let own = Some(root.join("bin").join(manager)).filter(|path| is_executable(path));
    let is_known =
        ["asdf", "mise", "rtx"].contains(&manager) || manager.ends_with("env") && manager != "env";
    let manager = match own {
        Some(own) => own,
        None if is_known => on_path(manager)?,
        None => return None,
    };
    Some(ask(&manager, &format!("which {name}")).ok()?.0.trim_end().into())
}

fn ask_tool(shim: &Path, name: &str) -> Option<PathBuf> {
    let (_, arguments, label) = SELF_LOCATING.iter().find(|(tool, ..)| *tool == name)?;
    let said = ask(shim, arguments).ok()?.1;
    let place = Path::new(said.lines().find_map(|line| line.trim().strip_prefix(label))?);
    // Java 8 names the `jre` folder inside its installation.
    let homes = place.ancestors().take(2).map(|home| home.join("bin").join(name));
    [place.to_owned()].into_iter().chain(homes).find(|path| is_executable(path))
}

/// The real tool, if `path` is a shim and that can be learnt.
pub fn behind_shim(path: &Path) -> Option<PathBuf> {
    let root = path.parent().filter(|folder| folder.ends_with("shims"))?.parent()?;
    let name = path.file_name()?.to_str()?;
    let is_usable = |real: &PathBuf| real.is_absolute() && is_executable(real);
    ask_manager(root, name).filter(is_usable).or_else(|| ask_tool(path, name).filter(is_usable))
}

/// The start of a script, or nothing if `path` is not one.
pub fn script_text(path: &Path) -> Option<String> {
    let start = read::start(path, 8192).ok()?;
    start.starts_with(b"#!").then(|| encoding::decode(&start).into_owned())
}

/// The programs that a wrapper script names by their absolute paths. A wrapper may add flags, so
/// it is run as it is, and these are opened to it.
pub fn programs_named_by(script: &Path) -> Vec<PathBuf> {
    let text = script_text(script).unwrap_or_default();
    let words = text.split(|c: char| c.is_whitespace() || "\"'=;!()".contains(c));
    words.map(PathBuf::from).filter(|path| path.is_absolute() && is_executable(path)).collect()
}
