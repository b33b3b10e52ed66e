//! Fills in the placeholders, such as `{exe}`, of the language table's command lines.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use judge_base::Size;

use super::sources::Sources;
use super::toolchain::Toolchain;

/// The name of the file that a build makes.
pub const EXECUTABLE: &str = "program";
/// The placeholder for the bound on a heap.
pub const HEAP: &str = "{heap_mib}";
/// The memory that a managed runtime needs besides its heap.
const RUNTIME_OVERHEAD: Size = Size::mib(40);

/// A command line of the language table as words, with the flags in it and the placeholders unfilled.
pub type CommandTemplate = Vec<String>;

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
        } else if index == 0
            && let Some(tool) = toolchain.path_of(word)
        {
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

/// The bound that a runtime such as Java's gets for its heap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HeapBound {
    /// It makes the runtime collect its garbage before it passes the memory limit.
    WithinLimit,
    /// It is so high that only the memory which the program touches can stop it.
    PastLimit,
}

/// Fills in the placeholders that depend on the memory limit.
pub fn with_memory_limit(word: &OsStr, memory: u64, heap: HeapBound) -> OsString {
    let Some(text) = word.to_str().filter(|text| text.contains('{')) else {
        return word.to_owned();
    };
    let heap = match heap {
        HeapBound::WithinLimit => memory.saturating_sub(RUNTIME_OVERHEAD.0).max(memory / 2),
        HeapBound::PastLimit => memory.saturating_mul(2),
    };
    let heap = heap.max(Size::mib(8).0);
    // A runtime must meet its own bound before the system's, and the JVM takes 1 GiB at most.
    let stack = (memory / 10 * 9).clamp(Size::mib(1).0, Size::mib(1024).0);
    text.replace("{memory_mib}", &(memory >> 20).to_string())
        .replace(HEAP, &(heap >> 20).to_string())
        .replace("{stack_kib}", &(stack >> 10).to_string())
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_looks_like_a_placeholder_stays() {
        let values = [("{main}", PathBuf::from("{dir}.c")), ("{dir}", PathBuf::from("/d"))];
        assert_eq!(fill("{dir}:{main}:{other}", &values), "/d:{dir}.c:{other}");
    }

    #[test]
    fn the_heap_and_the_stack_stay_within_the_limit() {
        let filled = |mib| {
            with_memory_limit(
                "{heap_mib} {stack_kib}".as_ref(),
                Size::mib(mib).0,
                HeapBound::WithinLimit,
            )
        };
        assert_eq!([filled(40), filled(4096)], ["20 36864", "4056 1048576"]);
    }
}
