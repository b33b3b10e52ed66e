//! Finds programs on the user's PATH, and asks them about themselves.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use judge_base::text;

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|data| data.is_file() && data.mode() & 0o111 != 0)
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    if name.contains('/') {
        return std::path::absolute(name).ok().filter(|path| is_executable(path));
    }
    // Compiler caches take a compiler's name on PATH, and need a cache or a network that the sandbox lacks.
    let is_compiler_cache = |path: &Path| {
        path.read_link()
            .is_ok_and(|to| ["ccache", "sccache", "distcc"].iter().any(|name| to.ends_with(name)))
    };
    let candidates = std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .collect::<Vec<_>>();
    std::path::absolute(
        candidates.into_iter().find(|path| is_executable(path) && !is_compiler_cache(path))?,
    )
    .ok()
}

/// Runs the user's own tool, outside the sandbox. Gives its standard output and error.
pub fn ask(tool: &Path, arguments: &str) -> Result<(String, String), String> {
    let mut command = Command::new(tool);
    let output =
        command.args(shlex::split(arguments).unwrap_or_default()).stdin(Stdio::null()).output();
    let output = output.map_err(|error| format!("{} does not start: {error}", tool.display()))?;
    if !output.status.success() {
        return Err(format!("{} does not work: {}", tool.display(), text::head(&output.stderr, 3)));
    }
    Ok((
        String::from_utf8_lossy(&output.stdout).into(),
        String::from_utf8_lossy(&output.stderr).into(),
    ))
}
