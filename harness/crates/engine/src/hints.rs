//! Guesses at why a program failed. A hint is added to the message, and never changes the verdict.

use std::path::Path;

use judge_base::{Size, clean, text};
use judge_languages::messages::PERMISSION_DENIED;
use judge_sandbox::Finished;
use regex_lite::Regex;

use crate::build::Runnable;
use crate::tool_end::printed;

const HOW_TO_ALLOW: &str = "--allow-read PATH opens a path, and --sandbox off lifts every rule";
const NOT_FOUND: &str = "No such file or directory";

fn main_source(runnable: &Runnable) -> Option<String> {
    clean::read_text(runnable.main_source.as_ref()?, Size::mib(64)).ok()
}

/// Finds a quoted path in the source that exists, but that the sandbox closes to the program.
/// The kernel does not tell us when it refuses a path, and many programs fail in silence.
fn closed_path_in(runnable: &Runnable) -> Option<String> {
    let source = main_source(runnable)?;
    let pattern = Regex::new(r#"["'](/[^"'\n]{2,300})["']"#).expect("the pattern is a constant");
    let is_closed = |path: &&str| {
        let Ok(real) = Path::new(path).canonicalize() else { return false };
        let is_always_there = ["/", "/tmp", "/var/tmp"].map(Path::new).contains(&&*real);
        // To the judge, a path through these would mean one of its own files.
        let is_relative_to_program = path.starts_with("/dev/") || path.starts_with("/proc/");
        !is_relative_to_program && !is_always_there && !runnable.can_read(&real)
    };
    pattern
        .captures_iter(&source)
        .filter_map(|found| Some(found.get(1)?.as_str()))
        .find(is_closed)
        .map(text::inline)
}

/// Whether the program complained in the way that it would of a closed path. With namespaces such a
/// path is not denied: its folder is read-only, or seems not to be there.
fn complains_of_closed_path(finished: &Finished, runnable: &Runnable) -> bool {
    if PERMISSION_DENIED
        .iter()
        .chain(&["Read-only file system"])
        .any(|sign| printed(finished, sign))
    {
        return true;
    }
    if !printed(finished, NOT_FOUND) {
        return false;
    }
    let is_in_closed_folder = |word: &str| {
        let path = Path::new(word);
        let Some(Ok(folder)) = path.parent().map(Path::canonicalize) else { return false };
        path.is_absolute() && !runnable.can_read(path) && !runnable.can_read(&folder)
    };
    let stderr = text::visible(&finished.stderr.tail);
    let complaints = stderr.lines().filter(|line| line.contains(NOT_FOUND));
    complaints.flat_map(|line| line.split([' ', '\'', '"', ':', '[', ']'])).any(is_in_closed_folder)
}

/// Java asks for a socket as soon as it opens a file, to see which kinds there are, so a refusal
/// alone says nothing.
fn needed_network(finished: &Finished, runnable: &Runnable) -> bool {
    if !finished.outcome.was_refused_network {
        return false;
    }
    let names_it = |source: String| {
        let pattern = Regex::new(r"(?i)socket|urllib|java\.net|/dev/tcp");
        pattern.expect("the pattern is a constant").is_match(&source)
    };
    PERMISSION_DENIED.iter().any(|sign| printed(finished, sign))
        || main_source(runnable).is_some_and(names_it)
}

/// For a program that failed, a sign that the sandbox may be why.
pub fn sandbox_hint(finished: &Finished, runnable: &Runnable) -> Option<String> {
    let cause = if let Some(what) = &finished.outcome.refused {
        format!("the sandbox refused to let it {}", text::inline(what))
    } else if needed_network(finished, runnable) {
        "the sandbox refused to let it use the network".into()
    } else if let Some(path) = runnable.closed_path.get_or_init(|| closed_path_in(runnable)) {
        format!("the source names {path}, which the sandbox keeps closed")
    } else if complains_of_closed_path(finished, runnable) {
        "the sandbox may have refused it something".into()
    } else {
        return None;
    };
    Some(format!("{cause}; {HOW_TO_ALLOW}"))
}

fn find_named_files(runnable: &Runnable) -> Option<String> {
    let source = main_source(runnable)?;
    // With `#ifdef LOCAL` or the like, the files are most likely opened only on the author's machine.
    if source.contains("#if") {
        return None;
    }
    let quoted = |name: &str| {
        let pattern =
            Regex::new(&format!(r#"["']({name})["']"#)).expect("the patterns are constants");
        Some(pattern.captures(&source)?[1].to_owned())
    };
    let input = quoted(r"\w+\.(?:in|IN|inp|INP)|input\.txt")?;
    let output = quoted(r"\w+\.(?:out|OUT)|output\.txt")?;
    Some(format!(
        "if the problem reads and writes files, add --input-file {input} --output-file {output}"
    ))
}

/// For a program that failed, a sign that it was written for named files, as in USACO.
pub fn named_files_hint(runnable: &Runnable) -> Option<String> {
    runnable.named_files.get_or_init(|| find_named_files(runnable)).clone()
}
