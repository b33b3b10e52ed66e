//! Fills in the placeholders, such as `{exe}`, of the language table's command lines.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use judge_base::Size;

use super::compiler::EXECUTABLE;
use super::sources::Sources;
use super::toolchain::Toolchain;

/// The memory that a managed runtime needs besides its heap.
const RUNTIME_OVERHEAD: Size = Size::mib(40);

/// The word that a line starts with, unless it is a placeholder.
pub fn first_word(line: &str) -> Option<String> {
    shlex::Shlex::new(line).next().filter(|word| !word.contains('{'))
}

/// Turns a command line into arguments, for a program whose files are in the folder `base`.
pub fn expand(
    line: &[String],
    sources: &Sources,
    toolchain: &Toolchain,
    base: &Path,
) -> Vec<OsString> {
    let values = [
        ("{exe}", base.join(EXECUTABLE)),
        ("{main}", base.join(&sources.main)),
        ("{stem}", base.join(&sources.main).with_extension("")),
        ("{folder}", base.join(sources.main.parent().unwrap_or(Path::new("")))),
        ("{dir}", base.to_owned()),
        ("{class}", PathBuf::from(&sources.class)),
    ];
    let mut words = Vec::new();
    for (index, word) in line.iter().enumerate() {
        if word == "{sources}" {
            words.extend(sources.units.iter().map(|unit| base.join(unit).into()));
        } else if let Some(tool) = toolchain.path_of(word).filter(|_| index == 0) {
            words.push(tool.into());
        } else {
            words.push(fill(word, &values));
        }
    }
    words
}

/// Replaces placeholders in one pass, so that a file name which looks like one stays as it is.
fn fill(word: &str, values: &[(&str, PathBuf)]) -> OsString {
    let mut filled = OsString::new();
    for piece in word.split_inclusive('}') {
        match values.iter().find_map(|(name, value)| Some((piece.strip_suffix(name)?, value))) {
            Some((before, value)) => filled.extend([before.as_ref(), value.as_os_str()]),
            None => filled.push(piece),
        }
    }
    filled
}

/// Fills in the placeholders that depend on the memory limit.
pub fn with_memory_limit(word: &OsStr, memory: u64) -> OsString {
    let Some(text) = word.to_str().filter(|text| text.contains('{')) else {
        return word.to_owned();
    };
    let heap = memory.saturating_sub(RUNTIME_OVERHEAD.0).max(memory / 2).max(Size::mib(8).0);
    // A runtime must meet its own bound before the system's, and the JVM takes 1 GiB at most.
    let stack = (memory / 10 * 9).clamp(Size::mib(1).0, Size::mib(1024).0);
    text.replace("{memory_mib}", &(memory >> 20).to_string())
        .replace("{heap_mib}", &(heap >> 20).to_string())
        .replace("{stack_kib}", &(stack >> 10).to_string())
        .into()
}
