//! Programs that need no build: executables, and command lines.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use judge_base::contents::Contents;
use judge_base::{Digest, text};
use judge_languages::{Language, first_word};
use judge_model::{CaseFile, Problem};
use regex_lite::{Captures, Regex};

use super::builder::NO_LANGUAGE;
use super::files_read::OutsideFiles;
use super::host_tools::on_path;
use super::toolchain::Toolchain;
use super::{Build, BuildFailure, Builder, Runnable};

/// This pattern matches one word of a shell line, with its quotes.
const WORD: &str = r#"(?:[^\s|&;<>()'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+"#;
const SHELL_SYNTAX: &str = "|&;<>()$`*?~\n";

impl Builder {
    /// The program's language is unknown, so all the user's `out_of_memory` phrases count.
    fn prebuilt(&self, argv: Vec<OsString>, toolchain: &Toolchain, own: &[PathBuf]) -> Build {
        let files: Vec<_> =
            own.iter().filter(|path| path.is_file()).map(|path| Contents(path)).collect();
        let source_digest = Digest::of("prebuilt", &files)?;
        let folders = own.iter().filter(|path| path.is_dir());
        let libraries = self.libraries(NO_LANGUAGE).and_folders(folders);
        let outside_files =
            OutsideFiles { row: &Language::default(), libraries: &libraries, access: &self.access };
        let state = (&libraries, outside_files.state(None)?);
        let fingerprint = Digest::of("command", &(&argv, &source_digest, toolchain, state))?;
        let signs =
            self.languages.values().flat_map(|row| row.out_of_memory.iter().flatten().cloned());
        let own = [own, &libraries.open].concat();
        let runnable = Runnable::new(&self.access, argv, toolchain, &own, &libraries.variables);
        Ok(Runnable { fingerprint, source_digest, out_of_memory: signs.collect(), ..runnable }
            .into())
    }

    pub(super) fn executable(&self, path: &Path) -> Build {
        self.prebuilt(vec![path.into()], &Toolchain::default(), &[path.to_owned()])
    }

    /// The line runs in the scratch folder, so the files that it names are given
    /// their full paths, and opened to it. Case files stay closed.
    pub(super) fn command(&self, line: &str, problem: Option<&Problem>) -> Build {
        let mut cases = HashSet::new();
        for case in problem.iter().flat_map(|it| it.tests.cases.iter().chain(&it.unchosen_cases)) {
            let paths = case.files().into_iter().filter_map(CaseFile::path);
            cases.extend(paths.chain(case.options().paths()).flat_map(Path::canonicalize));
        }
        let (mut toolchain, mut own) = (Toolchain::default(), Vec::new());
        let (mut missing, mut searched_to) = (None, 0);
        let pattern = Regex::new(WORD).expect("the pattern is a constant");
        let rewritten = pattern.replace_all(line, |found: &Captures| {
            let Some(place) = found.get(0) else { return String::new() };
            let is_first = std::mem::replace(&mut searched_to, place.end()) == 0;
            let starts_command =
                is_first || line[..place.start()].trim_end().ends_with(['|', '&', ';', '(']);
            let word = shlex::Shlex::new(place.as_str()).next().unwrap_or_default();
            let file = Path::new(&word).canonicalize().ok().filter(|path| {
                !["/dev", "/proc"].iter().any(|top| word.starts_with(top) || path.starts_with(top))
            });
            if starts_command && on_path(&word).is_some() {
                let row = self
                    .languages
                    .values()
                    .find(|row| row.build.as_deref().and_then(first_word).as_ref() == Some(&word));
                match self.toolchains.tool(&self.cache, &word, row) {
                    Ok(tool) => toolchain.add(word.clone(), tool),
                    Err(reason) => missing = Some(reason),
                }
                // The shell's own `echo` and `kill` must stay its own.
                if !word.contains('/') {
                    return place.as_str().to_owned();
                }
                own.extend(file);
                return match toolchain.path_of(&word) {
                    Some(path) => text::shell_word(&path.to_string_lossy()),
                    None => place.as_str().to_owned(),
                };
            }
            let may_be_path = !starts_command || word.contains('/');
            let file = match file {
                Some(file) if may_be_path => file,
                _ => return place.as_str().to_owned(),
            };
            own.extend(without_cases(&file, &cases));
            text::shell_word(&file.to_string_lossy())
        });
        if let Some(reason) = missing {
            return Err(BuildFailure::NotInstalled(reason));
        }
        let words = shlex::split(&rewritten).unwrap_or_default();
        let is_plain = !line.contains(|c| SHELL_SYNTAX.contains(c));
        let program = words.first().and_then(|word| {
            toolchain.path_of(word).or(Some(Path::new(word)).filter(|path| path.is_absolute()))
        });
        let argv = match program {
            Some(program) if is_plain => {
                [program.into()].into_iter().chain(words[1..].iter().map(OsString::from)).collect()
            }
            _ => ["/bin/sh", "-c", &rewritten, "sh"].map(OsString::from).into(),
        };
        self.prebuilt(argv, &toolchain, &own)
    }
}

/// Gives `path` itself, or only its other files if it holds cases.
fn without_cases(path: &Path, cases: &HashSet<PathBuf>) -> Vec<PathBuf> {
    if !cases.iter().any(|case| case.starts_with(path)) {
        return vec![path.to_owned()];
    }
    let entries = std::fs::read_dir(path).into_iter().flatten().flatten();
    let files = entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()))
        .map(|entry| entry.path());
    files.filter(|file| !cases.contains(file)).collect()
}
