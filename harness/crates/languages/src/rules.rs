//! What is known about a language that does not fit in a row, most of it because it is code.

use std::path::{Path, PathBuf};

use crate::crash_guard::CrashGuard;
use crate::lexer::Syntax;
use crate::mutation::MutationRules;
use crate::paths::Files;

/// A file of `built_in/` fills in those that its language needs, and takes the rest from [`Rules::NONE`].
#[derive(Debug)]
pub struct Rules {
    /// Languages of one family can run the same source, as Python and PyPy can.
    pub family: &'static str,
    /// Whether its programs are compiled to machine code that needs no runtime to speak of.
    pub is_native: bool,
    /// The row that runs the same sources faster, and that contests time them under.
    pub contest_runtime: Option<&'static str>,
    pub older_version: Option<OlderVersion>,
    /// The text of a new source, where the user has no template.
    pub starter: &'static str,

    // Finding a program's files.
    pub linking: Linking,
    /// Whether the compiler looks for its project's file in the folder that it is started in and above,
    /// so that it must be started beside the main file.
    pub builds_in_own_folder: bool,
    /// Whether `#include` pastes a file's text, so that the file is not compiled by itself.
    pub includes_text: bool,
    /// Whether a file with a main function may still be part of another program.
    pub helpers_may_have_main: bool,
    /// Whether a source beside a program in another language most likely just builds or runs that.
    pub is_glue: bool,
    /// The names of files that never start a program.
    pub never_main: &'static [&'static str],
    /// Another file that an imported module may be in, given the module's path and an extension.
    pub module_file: Option<fn(&str, &str) -> String>,
    /// Whether the text of a file with no extension is a header's. The flag says that it lies among cases.
    pub is_bare_header: Option<fn(&str, bool) -> bool>,
    /// Makes a command line find what an IDE would among all of a hand-in's files, given the main one.
    pub add_own_search_path: Option<AddSearchPath>,
    /// The extension of a compiled file that the compiler may take in place of its source.
    pub product_extension: Option<&'static str>,
    /// The package that a source declares, as the folders that it should lie in.
    pub package_path: Option<fn(&str, &Syntax) -> PathBuf>,
    /// A program that does nothing but import the given module, which shows whether that is installed.
    pub import_only: Option<fn(&str) -> String>,
    /// A source that has whatever function a grader asks of it, each of which does nothing. It is
    /// empty in a language where no one source can.
    pub idle_submission: &'static str,
    pub stubs: Option<Stubs>,

    // Handing the files to the compiler.
    /// Whether a source says what its own encoding is, and so must not be converted.
    pub declares_encoding: Option<fn(&[u8]) -> bool>,
    pub arrange_units: Option<ArrangeUnits>,
    /// The name that the compiler insists on for a source.
    pub required_name: Option<fn(&str, &Syntax) -> Option<String>>,
    /// The top-level types that a source declares, each with its package.
    pub declared_types: Option<fn(&str, &Syntax) -> Vec<String>>,
    /// The class that starts a program, given its main source and that file's stem.
    pub main_class: Option<fn(&str, &str, &Syntax) -> String>,
    /// What the compiler adds to a file's stem to name the class of its top-level functions.
    pub file_class_suffix: &'static str,
    /// The flags that stop a build once a source is preprocessed, and once it is compiled.
    pub early_stages: Option<[&'static str; 2]>,
    pub assertions: Assertions,
    /// The driver that calls a submission's function.
    pub function_driver: Option<Driver>,
    /// The drivers of a language that has too many to add to each submission.
    pub kit: Option<&'static Kit>,
    pub test_runner: Option<TestRunner>,
    /// What `prelude = "leetcode"` adds, in a language that has no kit to do it.
    pub leetcode: Option<SitePrelude>,
    /// The driver that marks where a submission asks for input.
    pub prompt_driver: Option<Driver>,

    // Forking a waiting interpreter. Both lists choose only how a program starts, not what it does.
    /// A word in a source, and the modules that are then worth importing before the fork.
    pub preload_if_named: &'static [(&'static str, &'static [&'static str])],
    /// The words by which a source could look beneath itself, and so tell a fork from a new interpreter.
    pub starts_cold_if_named: &'static [&'static str],

    /// The variables that a program gets from the user's environment, in place of those of its row.
    pub inherited_variables: &'static [&'static str],
    /// The code that the runtime exits with when it has no more memory.
    pub out_of_memory_exit_code: Option<i32>,
    /// The code that a debug build exits with when one of its checks fails, as on an overflow.
    pub failed_check_exit_code: Option<i32>,
    pub crash_guard: Option<&'static CrashGuard>,
    pub mutation: Option<&'static MutationRules>,

    // Taking a program to another judge.
    pub portable_commands: Option<PortableCommands>,
    /// The extension that other judges know the language by, if a source here may have another.
    pub portable_extension: Option<&'static str>,
    /// The file at which other judges start a folder.
    pub portable_main: Option<&'static str>,
    pub inliner: Option<Inliner>,
    /// Given a source and a shell script, makes a program that starts the script in its own place.
    /// With `ADAPTED` in its environment it runs as it did, under the interpreter `ADAPTED_BY` if it has one.
    /// With `ADAPTED_THEN` too, it ends by becoming that script, which gets its exit code as `$1` and
    /// can read back its standard error. A language that `is_glue` cannot do that.
    pub hand_over: Option<fn(&str, &str) -> String>,
    /// Where comments can be added to a source, if not at its end.
    pub end_of_code: Option<fn(&[u8]) -> usize>,
}

/// Given the error of a grader that is built with an empty submission, and the grader's text, makes
/// sources that each define the missing functions with a fixed result.
type Stubs = fn(&str, &str) -> Vec<String>;

/// Changes the words of a line, whose placeholders are still unfilled.
type AddSearchPath = fn(&mut Vec<String>, &Files, &Path, &Syntax);

/// Gives the units that the compiler wants, in its order, from all the files, the main one and the units.
type ArrangeUnits = fn(&Files, &Path, Vec<PathBuf>, &Syntax) -> Vec<PathBuf>;

/// An earlier version of a language, which has a row of its own but the same extension.
#[derive(Clone, Copy, Debug)]
pub struct OlderVersion {
    pub id: &'static str,
    /// Whether a source's `#!` line names that version, if it names any.
    pub is_declared: fn(&str) -> Option<bool>,
    /// Whether a source has something that only that version can run.
    pub is_needed: fn(&str, &Syntax) -> bool,
}

/// The flags that turn a program's assertions on.
#[derive(Clone, Copy, Debug)]
pub struct Assertions {
    pub build: &'static [&'static str],
    pub run: &'static [&'static str],
    /// The start of a flag of the `run` line that does so for one class.
    pub for_class: Option<&'static str>,
    /// The flags by which a user may have turned them off for submissions.
    pub off: &'static [&'static str],
}

impl Assertions {
    pub(crate) const ALWAYS_ON: Self = Self { build: &[], run: &[], for_class: None, off: &[] };
}

/// How the sources that belong with a main file are told from the others beside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Linking {
    /// A source belongs if it defines a function, a variable or a type that the program lacks.
    Definitions,
    /// The same, but only types count.
    Classes,
    /// As `Definitions`, and every source in the main file's folder belongs too.
    Folder,
    /// A source belongs if the program uses its name, with a capital letter, as a module.
    Modules,
    /// The compiler or the interpreter finds the sources by itself.
    Imports,
}

/// Code of the judge's own that is added to a submission.
#[derive(Clone, Copy, Debug)]
pub struct Driver {
    pub file_name: &'static str,
    pub text: &'static str,
    pub start: DriverStart,
    /// The name and the text of each other file that it needs.
    pub helpers: &'static [(&'static str, &'static str)],
    /// The driver is left out of a program that makes one of these calls.
    pub conflicts_with: &'static [&'static str],
}

#[derive(Clone, Copy, Debug)]
pub enum DriverStart {
    /// The interpreter runs the driver, whose first argument is the submission.
    Script,
    /// The driver is compiled, and its class is started with this placeholder as its first argument.
    Class(&'static str),
    /// The driver is linked in, and starts by itself.
    Linked,
}

/// Drivers that all of a language's programs share: they call a function, run a prelude and run
/// tests. The header of `start` gives its arguments.
#[derive(Debug)]
pub struct Kit {
    /// Each file's name and text.
    pub files: &'static [(&'static str, &'static str)],
    pub start: &'static str,
    /// The modules that `start` chooses from. A waiting interpreter imports them before it forks.
    pub modules: &'static [&'static str],
    /// The interpreter's arguments that compile the files in its working folder.
    pub compile: &'static [&'static str],
}

/// What runs a language's unit tests. The engine's `task/unit_tests/messages.rs` is its protocol.
#[derive(Clone, Copy, Debug)]
pub enum TestRunner {
    /// The language's kit, which can hold the tests in another process than the submission.
    Kit,
    /// The tests are compiled with each submission, and so run in its process.
    Joined(&'static JoinedRunner),
}

#[derive(Debug)]
pub struct JoinedRunner {
    /// A word that every source of tests has.
    pub mark: &'static str,
    /// It lists the tests with no submission, and is started with the `lister_flags`.
    pub lister: Driver,
    pub lister_flags: &'static [&'static str],
    /// It runs one test.
    pub runner: Driver,
    /// The runner's file for each framework, which compiles only where that is installed.
    pub frameworks: &'static [(&'static str, &'static str)],
}

/// What a site gives every submission.
#[derive(Clone, Copy, Debug)]
pub struct SitePrelude {
    /// The name and the text of each source that is compiled with it.
    pub files: &'static [(&'static str, &'static str)],
    pub add_imports: fn(&str, &Syntax) -> String,
}

/// Shell lines that use only the tools that other judges have. They take the placeholders `{exe}`,
/// `{main}`, `{sources}`, `{dir}` and `{class}`. `build` runs in the program's folder, which is `{dir}`.
#[derive(Clone, Copy, Debug)]
pub struct PortableCommands {
    pub build: &'static str,
    pub run: &'static str,
}

/// How to put the files that a source includes into its own text.
#[derive(Clone, Copy, Debug)]
pub struct Inliner {
    /// The regular expression for a line that brings in a file.
    pub(crate) pattern: &'static str,
    /// What such a line in the given file becomes. With nothing, it stays.
    pub(crate) expand: fn(&Files, &Path, &regex_lite::Captures) -> Option<Expansion>,
    /// The directive by which a file asks to be included only once.
    pub(crate) once: Option<&'static str>,
}

/// The text that takes a line's place: `before`, then the `file` if there is one, then `after`.
#[derive(Default)]
pub struct Expansion {
    pub before: String,
    pub file: Option<PathBuf>,
    /// Whether the file is left out of the program altogether.
    pub is_dropped: bool,
    pub after: &'static str,
}

impl Driver {
    pub(crate) const fn new(
        file_name: &'static str,
        text: &'static str,
        start: DriverStart,
    ) -> Self {
        Self { file_name, text, start, helpers: &[], conflicts_with: &[] }
    }
}

impl Rules {
    /// What a waiting interpreter should import for a text, given whether that `names` each word.
    pub fn modules_to_preload(&self, names: impl Fn(&str) -> bool) -> Vec<String> {
        let named = self.preload_if_named.iter().filter(|(word, _)| names(word));
        named.flat_map(|(_, modules)| *modules).map(|&module| module.to_owned()).collect()
    }

    /// The rules of a language that needs none of its own.
    pub const NONE: Self = Self {
        family: "",
        is_native: false,
        contest_runtime: None,
        older_version: None,
        starter: "",
        linking: Linking::Definitions,
        builds_in_own_folder: false,
        includes_text: false,
        helpers_may_have_main: false,
        is_glue: false,
        never_main: &[],
        module_file: None,
        is_bare_header: None,
        add_own_search_path: None,
        product_extension: None,
        package_path: None,
        import_only: None,
        idle_submission: "",
        stubs: None,
        early_stages: None,
        assertions: Assertions::ALWAYS_ON,
        preload_if_named: &[],
        starts_cold_if_named: &[],
        inherited_variables: &[],
        declares_encoding: None,
        arrange_units: None,
        required_name: None,
        declared_types: None,
        main_class: None,
        file_class_suffix: "",
        function_driver: None,
        kit: None,
        test_runner: None,
        leetcode: None,
        prompt_driver: None,
        out_of_memory_exit_code: None,
        failed_check_exit_code: None,
        crash_guard: None,
        mutation: None,
        portable_commands: None,
        portable_extension: None,
        portable_main: None,
        inliner: None,
        hand_over: None,
        end_of_code: None,
    };
}

impl Default for &'static Rules {
    fn default() -> Self {
        &Rules::NONE
    }
}

/// Puts `script` in place of the string `"SCRIPT"`, as a literal of C, Python and Rust alike.
pub(crate) fn with_script(template: &str, script: &str) -> String {
    let escaped = script.replace('\\', r"\\").replace('"', "\\\"");
    let literal = format!("\"{}\"", escaped.replace('\n', r"\n").replace('\r', r"\r"));
    template.replace("\"SCRIPT\"", &literal)
}
