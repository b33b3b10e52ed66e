//! One row of the language table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use judge_base::{Size, Time};
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

pub type Languages = BTreeMap<String, Language>;

/// Compiler flags, as one line that is split as a shell would, or as a list of words.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a line of flags, or a list of them")]
pub enum CompilerFlags {
    Line(String),
    Words(Vec<String>),
}

impl CompilerFlags {
    pub fn words(&self) -> Vec<String> {
        match self {
            Self::Line(line) => shlex::Shlex::new(line).collect(),
            Self::Words(words) => words.clone(),
        }
    }
}

/// `docs/languages.md` describes each key and the placeholders.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Language {
    pub name: Option<String>,
    pub extensions: Option<Vec<String>>,
    pub headers: Option<Vec<String>>,
    pub shebang: Option<String>,
    pub includes: Option<Vec<String>>,
    pub main: Option<String>,
    pub file_name: Option<String>,
    pub build: Option<String>,
    pub fallback_build: Option<String>,
    pub debug_build: Option<String>,
    pub flags: Option<CompilerFlags>,
    /// The folder of the judge.toml that set `flags`, which their relative paths start from.
    #[serde(skip)]
    pub flags_folder: Option<PathBuf>,
    pub debug_flags: Option<CompilerFlags>,
    pub build_env: Option<BTreeMap<String, String>>,
    pub search_paths: Option<Vec<String>>,
    pub support_files: Option<BTreeMap<String, String>>,
    pub utf8: Option<bool>,
    pub fork: Option<bool>,
    pub run: Option<String>,
    pub env: Option<BTreeMap<String, String>>,
    pub locate: Option<String>,
    pub version: Option<String>,
    pub out_of_memory: Option<Vec<String>>,
    pub time_factor: Option<f64>,
    pub build_time: Option<Time>,
    pub build_memory: Option<Size>,
    pub hello: Option<String>,
}

impl Language {
    /// This row, with its gaps filled from `base`.
    pub fn over(self, base: Self) -> Self {
        // The built-in fallback would silently undo the flags in the user's build line.
        let fallback_build = base.fallback_build.filter(|_| self.build.is_none());
        Self {
            name: self.name.or(base.name),
            extensions: self.extensions.or(base.extensions),
            headers: self.headers.or(base.headers),
            shebang: self.shebang.or(base.shebang),
            includes: self.includes.or(base.includes),
            main: self.main.or(base.main),
            file_name: self.file_name.or(base.file_name),
            build: self.build.or(base.build),
            fallback_build: self.fallback_build.or(fallback_build),
            debug_build: self.debug_build.or(base.debug_build),
            flags: self.flags.or(base.flags),
            flags_folder: self.flags_folder.or(base.flags_folder),
            debug_flags: self.debug_flags.or(base.debug_flags),
            build_env: Some(base.build_env.into_iter().chain(self.build_env).flatten().collect()),
            search_paths: self.search_paths.or(base.search_paths),
            support_files: self.support_files.or(base.support_files),
            utf8: self.utf8.or(base.utf8),
            fork: self.fork.or(base.fork),
            run: self.run.or(base.run),
            env: Some(base.env.into_iter().chain(self.env).flatten().collect()),
            locate: self.locate.or(base.locate),
            version: self.version.or(base.version),
            out_of_memory: self.out_of_memory.or(base.out_of_memory),
            time_factor: self.time_factor.or(base.time_factor),
            build_time: self.build_time.or(base.build_time),
            build_memory: self.build_memory.or(base.build_memory),
            hello: self.hello.or(base.hello),
        }
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        self.extensions.iter().flatten().any(|known| known == extension)
    }

    /// Whether the file's extension is that of a source or a header of this language.
    pub fn is_source(&self, path: &Path) -> bool {
        self.has_extension(extension_of(path)) || self.is_header(path)
    }

    pub fn is_header(&self, path: &Path) -> bool {
        self.has_header(extension_of(path))
    }

    pub fn has_header(&self, extension: &str) -> bool {
        self.headers.iter().flatten().any(|known| known == extension)
    }

    /// Whether a source has a main function. It never has in a language with no such thing.
    pub fn has_main(&self, source: &str) -> bool {
        self.main.as_ref().is_some_and(|pattern| is_found(pattern, source))
    }

    /// Whether a script's `#!` line names this language.
    pub fn has_shebang(&self, line: &str) -> bool {
        self.shebang.as_ref().is_some_and(|pattern| is_found(pattern, line))
    }

    /// The patterns whose first group lists what a source includes or imports.
    pub fn include_patterns(&self) -> Vec<Regex> {
        self.includes.iter().flatten().filter_map(|pattern| Regex::new(pattern).ok()).collect()
    }
}

/// The rows that claim a file's extension: to the letter, since `.C` is C++, or else in lower case.
pub fn languages_of<'a>(languages: &'a Languages, path: &Path) -> Vec<&'a str> {
    let extension = extension_of(path);
    let claiming = |extension: &str| -> Vec<&'a str> {
        let rows = languages.iter().filter(|(_, row)| row.has_extension(extension));
        rows.map(|(id, _)| id.as_str()).collect()
    };
    let exact = claiming(extension);
    if exact.is_empty() { claiming(&extension.to_lowercase()) } else { exact }
}

/// Whether the file is a source in any of the `languages`. A header is not.
pub fn is_in_any_language(languages: &Languages, path: &Path) -> bool {
    !languages_of(languages, path).is_empty()
}

/// Whether any of the `languages` has headers with the file's extension.
pub fn is_any_header(languages: &Languages, path: &Path) -> bool {
    languages.values().any(|row| row.is_header(path))
}

/// A file's extension, which is empty if it has none.
pub fn extension_of(path: &Path) -> &str {
    path.extension().and_then(|text| text.to_str()).unwrap_or_default()
}

/// The table's patterns were checked when it was loaded.
fn is_found(pattern: &str, text: &str) -> bool {
    Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(text))
}
