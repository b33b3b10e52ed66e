//! Which jobs can be forked, and which of them can share one waiting interpreter.

use std::ffi::{OsStr, OsString};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::protocol::Job;

/// Python's options that take no value, and do not change how the script is found or started.
const PLAIN_OPTIONS: &[u8] = b"BObqsu";
/// With these, the start of an interpreter or the end of a script has more to it than a fork repeats.
const UNUSUAL_VARIABLES: [&str; 3] = ["PYTHONSAFEPATH=", "PYTHONINSPECT=", "PYTHONTRACEMALLOC="];

/// All that an interpreter has fixed by the time it is forked.
#[derive(Debug, PartialEq)]
pub struct ServerKey {
    /// The interpreter and its options.
    pub command: Vec<OsString>,
    pub env: Vec<OsString>,
    pub preload: Vec<String>,
    /// The C library sizes threads' stacks by the limit that it starts under.
    stack: u64,
    /// Python's `stdin` remembers whether it can seek.
    pub reads_pipe: bool,
    /// A checker may see another root folder than a submission does, and a fork inherits its root.
    pub may_skip_view: bool,
}

fn value_of<'a>(job: &'a Job, name: &str) -> Option<&'a [u8]> {
    job.env.iter().find_map(|variable| variable.as_bytes().strip_prefix(name.as_bytes()))
}

fn is_plain_option(word: &OsStr) -> bool {
    let letters = word.as_bytes().strip_prefix(b"-").unwrap_or_default();
    !letters.is_empty() && letters.iter().all(|letter| PLAIN_OPTIONS.contains(letter))
}

/// Each job has a home of its own, so the server gets `folder` and each fork sets the real one.
fn with_home_in(folder: &Path, variable: &OsStr, scratch: &Path) -> OsString {
    for name in ["HOME=", "TMPDIR="] {
        if variable.as_bytes().strip_prefix(name.as_bytes()) == Some(scratch.as_os_str().as_bytes())
        {
            return OsString::from_iter([name.as_ref(), folder.as_os_str()]);
        }
    }
    variable.to_owned()
}

impl ServerKey {
    /// Gives nothing for a job that must start cold. `folder` is the server's own.
    pub fn of(job: &Job, scratch: &Path, stdin: &OwnedFd, folder: &Path) -> Option<Self> {
        let is_python = Path::new(&job.argv[0]).file_name()?.as_bytes().starts_with(b"python");
        // Forks would all share one hash seed, where each should draw its own.
        let has_fixed_seed = value_of(job, "PYTHONHASHSEED=")
            .is_some_and(|seed| seed.first().is_some_and(u8::is_ascii_digit));
        let is_unusual = UNUSUAL_VARIABLES.iter().any(|name| value_of(job, name).is_some());
        if !is_python || !has_fixed_seed || is_unusual {
            return None;
        }
        let length = 1 + job.argv[1..].iter().take_while(|word| is_plain_option(word)).count();
        Some(Self {
            command: job.argv[..length].to_vec(),
            env: job.env.iter().map(|variable| with_home_in(folder, variable, scratch)).collect(),
            preload: job.preload.clone(),
            stack: job.resources.stack,
            reads_pipe: rustix::fs::tell(stdin).is_err(),
            may_skip_view: job.may_skip_view,
        })
    }
}

/// What Python puts first on `sys.path`, given the `words` after its options. Gives nothing unless
/// they start a source file or a `-c` line.
pub fn import_folder(words: &[OsString], working_folder: &Path) -> Option<PathBuf> {
    match words {
        [option, _, ..] if option == "-c" => Some(PathBuf::new()),
        [script, ..] if script.as_bytes().starts_with(b"-") => None,
        [script, ..] => {
            let script = working_folder.join(script).canonicalize().ok()?;
            let is_packed = script
                .extension()
                .is_some_and(|end| ["pyc", "pyz", "zip"].map(OsStr::new).contains(&end));
            if is_packed || !script.is_file() {
                return None;
            }
            script.parent().map(Path::to_owned)
        }
        [] => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_source_file_or_a_line_of_code_is_forked() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["a.py", "a.pyz"] {
            std::fs::write(root.join(name), "").unwrap();
        }
        let found = |line: &str| {
            import_folder(&line.split(' ').map(OsString::from).collect::<Vec<_>>(), &root)
        };
        assert_eq!(found("a.py 1"), Some(root.clone()));
        assert_eq!(found("-c pass"), Some(PathBuf::new()));
        for line in ["-m a", "-X dev a.py", "-c", "a.pyz", ".", "absent.py"] {
            assert_eq!(found(line), None, "{line}");
        }
    }
}
