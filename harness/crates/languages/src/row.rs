//! One row of the language table.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use judge_base::{Size, Time};
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use crate::lexer::{Syntax, is_in_word};
use crate::paths::extension_of;
use crate::rules::Rules;

/// The syntax of a language whose row gives none. It suits C and the many languages that look like it.
static USUAL_SYNTAX: LazyLock<Syntax> = LazyLock::new(|| Syntax {
    line_comments: vec!["//".into()],
    block_comments: vec![("/*".into(), "*/".into())],
    strings: vec!["\"".into()],
    multiline_strings: vec!["\"\"\"".into()],
    imports: ["import ", "package ", "from ", "#include", "use "].map(String::from).into(),
    ..Syntax::default()
});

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
    #[serde(default, deserialize_with = "module_names")]
    pub preload: Option<Vec<String>>,
    pub run: Option<String>,
    pub env: Option<BTreeMap<String, String>>,
    pub locate: Option<String>,
    pub version: Option<String>,
    pub out_of_memory: Option<Vec<String>>,
    pub time_factor: Option<f64>,
    pub build_time: Option<Time>,
    pub build_memory: Option<Size>,
    pub hello: Option<String>,
    pub syntax: Option<Syntax>,
    #[serde(skip)]
    pub rules: &'static Rules,
}

fn module_names<'de, D: serde::Deserializer<'de>>(
    from: D,
) -> Result<Option<Vec<String>>, D::Error> {
    let names = Option::<Vec<String>>::deserialize(from)?;
    let is_word = |word: &str| !word.is_empty() && word.chars().all(is_in_word);
    if let Some(name) = names.iter().flatten().find(|name| !name.split('.').all(is_word)) {
        return Err(serde::de::Error::custom(format!("{name:?} is not the name of a module")));
    }
    Ok(names)
}

impl Language {
    /// This row, with its gaps filled from `base`.
    pub fn over(self, base: Self) -> Self {
        // The built-in fallback would silently undo the flags in the user's build line.
        let fallback_build = if self.build.is_none() { base.fallback_build } else { None };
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
            preload: self.preload.or(base.preload),
            run: self.run.or(base.run),
            env: Some(base.env.into_iter().chain(self.env).flatten().collect()),
            locate: self.locate.or(base.locate),
            version: self.version.or(base.version),
            out_of_memory: self.out_of_memory.or(base.out_of_memory),
            time_factor: self.time_factor.or(base.time_factor),
            build_time: self.build_time.or(base.build_time),
            build_memory: self.build_memory.or(base.build_memory),
            hello: self.hello.or(base.hello),
            syntax: self.syntax.or(base.syntax),
            rules: base.rules,
        }
    }

    pub fn syntax(&self) -> &Syntax {
        self.syntax.as_ref().unwrap_or(&USUAL_SYNTAX)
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
        let Some(pattern) = &self.main else { return false };
        is_found(pattern, &self.syntax().without_comments(source))
    }

    /// Whether a script's `#!` line names this language.
    pub fn has_shebang(&self, line: &str) -> bool {
        self.shebang.as_ref().is_some_and(|pattern| is_found(pattern, line))
    }

    /// The names that a source includes or imports. The first group of each pattern lists them.
    pub fn included_names(&self, source: &str) -> BTreeSet<String> {
        // A backslash at the end of a line continues it.
        let source = source.replace("\\\n", " ");
        let mut names = BTreeSet::new();
        for pattern in self.includes.iter().flatten().flat_map(|pattern| Regex::new(pattern)) {
            for list in pattern.captures_iter(&source).filter_map(|found| found.get(1)) {
                let listed = list.as_str().split(',').filter_map(|name| name.split(" as ").next());
                names.extend(listed.map(|name| name.trim().to_owned()));
            }
        }
        names.remove("");
        names
    }

    /// Adds lines of comment to the end of a source. Gives false if the row does not say how.
    pub fn append_comments(&self, source: &mut Vec<u8>, lines: &[String]) -> bool {
        if lines.is_empty() {
            return true;
        }
        let commented = |line: &String| self.syntax.as_ref()?.comment(line);
        let Some(comments) = lines.iter().map(commented).collect::<Option<Vec<_>>>() else {
            return false;
        };
        let at = self.rules.end_of_code.map_or(source.len(), |end_of_code| end_of_code(source));
        source.splice(at..at, format!("\n{}\n", comments.join("\n")).into_bytes());
        true
    }
}

/// The word that a command line starts with, unless it is a placeholder.
pub fn first_word(line: &str) -> Option<String> {
    shlex::Shlex::new(line).next().filter(|word| !word.contains('{'))
}

/// The table's patterns were checked when it was loaded.
fn is_found(pattern: &str, text: &str) -> bool {
    Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(text))
}

#[cfg(test)]
mod tests {
    use crate::built_in_languages;

    #[test]
    fn a_main_function_in_a_comment_does_not_count() {
        let languages = built_in_languages();
        assert!(languages["c"].has_main("char *s = \"/*\"; int main() {} /* */"));
        assert!(!languages["c"].has_main("// main() calls this"));
        assert!(!languages["haskell"].has_main("{-\nmain = f\n-}"));
    }

    #[test]
    fn each_name_of_an_import_is_found() {
        let source = "import a, b.c as d\nfrom e import f\nimport g, \\\n h";
        let names = built_in_languages()["python"].included_names(source);
        assert_eq!(Vec::from_iter(names), ["a", "b.c", "e", "g", "h"]);
    }

    #[test]
    fn comments_are_appended_where_they_change_nothing() {
        let languages = built_in_languages();
        for (id, source, expected) in [
            ("python", "a", "a\n# note\n"),
            ("ocaml", "a", "a\n(* note *)\n"),
            ("php", "<?php a ?>", "<?php a \n// note\n?>"),
            ("php", "<?php a ?> <?php b", "<?php a ?> <?php b\n// note\n"),
        ] {
            let mut source = Vec::from(source);
            assert!(languages[id].append_comments(&mut source, &["note".into()]));
            assert_eq!(source, expected.as_bytes(), "{id}");
        }
        assert!(!super::Language::default().append_comments(&mut Vec::new(), &["note".into()]));
    }
}
