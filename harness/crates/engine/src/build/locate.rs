//! Finds one compiler or runtime on this machine, and the folders that it needs to read.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use judge_base::stamp::FileStamp;
use judge_base::{Digest, Fault, text};
use judge_languages::Language;

use super::host_tools::{ask, is_executable, on_path};
use super::shims::{behind_shim, programs_named_by, script_text};
use crate::cache::Cache;

/// A file or folder beside `bin` belongs to the installation if its name starts with one of these.
const PARTS: &[&str] = &[
    "bin",
    "lib",
    "include",
    "conf",
    "release",
    "build.txt",
    "pyvenv.cfg",
    "x86_64-",
    "aarch64-",
    "Cellar",
];

/// One installed program.
#[derive(Debug)]
pub struct InstalledTool {
    /// The real program, past any shim, such as rustup's or pyenv's.
    pub path: PathBuf,
    /// The folders of its installation.
    pub read: Vec<PathBuf>,
    pub env: Vec<(String, String)>,
    pub version: String,
    /// This text changes when the program is replaced.
    pub identity: String,
}

/// The tool, or why it cannot be used.
pub type ToolLookup = Result<Arc<InstalledTool>, String>;

/// The folders of the installation that `tool` belongs to, but not the rest of
/// its parent, which may be the user's home.
fn installation(tool: &Path) -> Vec<PathBuf> {
    let mut parts = vec![tool.to_owned()];
    let prefix = tool
        .parent()
        .filter(|folder| folder.ends_with("bin") || folder.ends_with("shims"))
        .and_then(Path::parent);
    if let Some(prefix) =
        prefix.filter(|prefix| !prefix.starts_with("/usr") && prefix.parent().is_some())
    {
        let is_part = |name: &str| {
            PARTS.iter().any(|part| name.starts_with(part) && (*part != "conf" || name == "conf"))
        };
        let entries = fs::read_dir(prefix).into_iter().flatten().flatten();
        parts.extend(
            entries
                .filter(|entry| is_part(&entry.file_name().to_string_lossy()))
                .map(|entry| entry.path()),
        );
    }
    parts
}

fn version(cache: &Cache, tool: &Path, arguments: &str, identity: &str) -> String {
    let Ok(key) = Digest::of("version", &(identity, arguments)) else { return String::new() };
    if let Some(known) =
        cache.get(&key).and_then(|entry| fs::read_to_string(entry.path().join("version")).ok())
    {
        return known;
    }
    let asked = Instant::now();
    let Ok((stdout, stderr)) = ask(tool, arguments) else { return String::new() };
    let mut lines = stdout.lines().chain(stderr.lines());
    let version = text::inline(
        lines
            .find(|line| line.contains(|c: char| c.is_ascii_digit()) && !line.contains("warning"))
            .unwrap_or_default(),
    );
    // A script can change what it runs without changing itself, so a quick one is asked each time.
    if script_text(tool).is_none() || asked.elapsed() > Duration::from_millis(500) {
        let _ = cache.put::<Fault>(&key, |folder| Ok(fs::write(folder.join("version"), &version)?));
    }
    version
}

/// Finds the program called `word`. `row` says how to ask it for its folders and its version.
pub fn find(cache: &Cache, word: &str, row: Option<&Language>) -> ToolLookup {
    let mut path = on_path(word).ok_or_else(|| format!("`{word}` is not on PATH"))?;
    let (mut read, mut env) = (Vec::<PathBuf>::new(), Vec::new());
    if let Some(arguments) = row.and_then(|row| row.locate.as_ref()) {
        for (index, line) in ask(&path, arguments)?.0.lines().enumerate() {
            if !line.starts_with('/') {
                if let Some((name, value)) = line.split_once('=') {
                    env.push((name.to_owned(), value.to_owned()));
                }
                continue;
            }
            let inside = Path::new(line).join("bin").join(path.file_name().unwrap_or_default());
            // The first line may name the real program, or its installation.
            if index == 0 {
                path = [line.into(), inside]
                    .into_iter()
                    .find(|path| is_executable(path))
                    .unwrap_or(path);
            }
            read.push(line.into());
        }
    }
    path = behind_shim(&path).unwrap_or(path);
    let real = path.canonicalize().unwrap_or_else(|_| path.clone());
    let mut programs = vec![path.clone(), real.clone()];
    for wrapped in programs_named_by(&real) {
        programs.extend(wrapped.canonicalize().into_iter().chain([wrapped]));
    }
    // A folder's stamp changes when a package is installed in it, as by pip.
    let stamps: Vec<_> = programs.iter().chain(&read).map(|at| (at, FileStamp::of(at))).collect();
    let identity = format!("{stamps:?}");
    read.extend(programs.iter().flat_map(|program| installation(program)));
    let arguments = row.and_then(|row| row.version.as_ref());
    let version =
        arguments.map(|arguments| version(cache, &path, arguments, &identity)).unwrap_or_default();
    Ok(Arc::new(InstalledTool {
        identity: format!("{identity} {version}"),
        path,
        read,
        env,
        version,
    }))
}
