//! The kinds of build: the ordinary one, and those that show a program's faults.

use std::ffi::OsString;

use judge_languages::toolchains::BACKTRACE_VARIABLES;

use super::host_tools::on_path;
use super::template::CommandTemplate;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
pub enum BuildProfile {
    #[default]
    Release,
    /// The program is built with sanitizers or debug assertions.
    Debug,
    /// The program is built for a debugger, with symbols but no sanitizers.
    Symbols,
    /// As `Debug`, with fresh memory filled, and with no ordinary build to fall back on.
    Filled(MemoryFill),
    /// As `Symbols`, and run under valgrind.
    Memcheck,
}

impl BuildProfile {
    /// The variables that make a debug build report where it failed.
    pub(super) fn variables(self) -> Vec<(String, String)> {
        let heap_options = match self {
            Self::Debug => String::new(),
            Self::Filled(fill) => fill.heap_options(),
            Self::Release | Self::Symbols | Self::Memcheck => return Vec::new(),
        };
        // The leak check needs to trace its own process, which the sandbox refuses.
        let address = "detect_leaks=0:handle_abort=1:handle_sigill=1:print_legend=0";
        let variables = [
            ("ASAN_OPTIONS", &*format!("{address}{heap_options}")),
            ("UBSAN_OPTIONS", "print_stacktrace=1"),
        ];
        let all = variables.into_iter().chain(BACKTRACE_VARIABLES);
        all.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
    }
}

/// What memory holds until the program writes to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub enum MemoryFill {
    Zero,
    Pattern,
}

pub(super) fn has_address_sanitizer(line: &CommandTemplate) -> bool {
    line.iter().any(|word| word.starts_with("-fsanitize=") && word.contains("address"))
}

impl MemoryFill {
    /// The debug `lines` with the stack filled, and then as they are, for a compiler too old for that.
    pub(super) fn build_lines(self, lines: Vec<CommandTemplate>) -> Vec<CommandTemplate> {
        let value = if self == Self::Zero { "zero" } else { "pattern" };
        let flag = [format!("-ftrivial-auto-var-init={value}")];
        let filled = lines.iter().filter(|line| has_address_sanitizer(line));
        filled.map(|line| [line, &flag[..]].concat()).chain(lines.clone()).collect()
    }

    /// The address sanitizer's options that fill the heap.
    fn heap_options(self) -> String {
        let byte = if self == Self::Zero { 0 } else { 0x5a };
        format!(":malloc_fill_byte={byte}:max_malloc_fill_size={}", 16 << 20)
    }
}

/// The words that start a program under valgrind, if that is installed.
pub(super) fn valgrind() -> Option<Vec<OsString>> {
    // Valgrind stops at its first finding only if it is given a code to exit with.
    let exit = "--error-exitcode=97";
    let options = ["-q", "--vgdb=no", "--exit-on-first-error=yes", "--read-inline-info=no", exit];
    Some([on_path("valgrind")?.into()].into_iter().chain(options.map(Into::into)).collect())
}
