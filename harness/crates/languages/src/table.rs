//! The table of languages: our rows, the user's rows over them, and which row a file belongs to.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use judge_base::{encoding, text};
use regex_lite::Regex;

use crate::built_in;
use crate::paths::extension_of;
use crate::row::{CompilerFlags, Language, first_word};

pub type Languages = BTreeMap<String, Language>;

static BUILT_IN: LazyLock<Languages> = LazyLock::new(|| {
    let mut table: Languages =
        toml::from_str(include_str!("languages.toml")).expect("the table is a tested constant");
    for (id, row) in &mut table {
        row.rules = built_in::rules_of(id);
    }
    table
});

/// The table that the judge comes with.
pub fn built_in_languages() -> Languages {
    BUILT_IN.clone()
}

/// Refuses a `[language.ID]` table that could not work.
pub fn check_language(id: &str, row: &Language) -> Result<()> {
    for pattern in row.includes.iter().flatten().chain(&row.main).chain(&row.shebang) {
        Regex::new(pattern).with_context(|| format!("`{pattern}` is not a regular expression"))?;
    }
    for line in [&row.build, &row.fallback_build, &row.debug_build, &row.run].into_iter().flatten()
    {
        ensure!(
            shlex::split(line).is_some_and(|words| !words.is_empty()),
            "`{line}` is empty, or has an open quote"
        );
    }
    for flags in row.flags.iter().chain(&row.debug_flags) {
        if let CompilerFlags::Line(line) = flags {
            ensure!(shlex::split(line).is_some(), "`{line}` has an open quote");
        }
    }
    ensure!(
        row.time_factor.is_none_or(|factor| (0.01..=100.0).contains(&factor)),
        "time_factor must be from 0.01 to 100"
    );
    ensure!(
        row.syntax().marks().all(|mark| !mark.is_empty()),
        "a comment or a string in `syntax` cannot start or end with an empty text"
    );
    let is_complete = row.extensions.is_some() && (row.run.is_some() || row.build.is_some());
    if !is_complete && !BUILT_IN.contains_key(id) {
        let hint = text::suggestion(id, BUILT_IN.keys().map(String::as_str));
        bail!("`{id}` is a new language, so it needs `extensions`, and `build` or `run`{hint}");
    }
    Ok(())
}

fn has_placeholder(line: &Option<String>, placeholder: &str) -> bool {
    line.as_ref().is_some_and(|line| line.contains(placeholder))
}

/// The compiler, or the interpreter if there is no build.
fn first_tool(row: &Language) -> Option<String> {
    first_word(row.build.as_ref().or(row.run.as_ref())?)
}

/// The part of `ours` that fills the gaps in the `user` row. If that row is a whole definition with
/// another toolchain, our command lines and their settings would break it, so they are left out.
fn inheritable(user: &Language, ours: Language) -> Language {
    let makes_executable = has_placeholder(&user.build, "{exe}");
    let is_whole = match user.build {
        Some(_) => makes_executable || user.run.is_some(),
        None => has_placeholder(&user.run, "{main}") || has_placeholder(&user.run, "{sources}"),
    };
    if user.extensions.is_none() || !is_whole {
        ours
    } else if first_tool(user) != first_tool(&ours) {
        Language {
            build: None,
            fallback_build: None,
            debug_build: None,
            debug_flags: None,
            build_env: None,
            support_files: None,
            run: None,
            fork: None,
            locate: None,
            version: None,
            hello: None,
            ..ours
        }
    } else if makes_executable {
        Language { run: Some("{exe}".into()), ..ours }
    } else {
        ours
    }
}

/// What a new language takes from the built-in one with the same extension: how its sources are read.
fn base_of_new(user: &Language) -> Language {
    let mut extensions = user.extensions.iter().flatten();
    let similar = extensions.find_map(|end| BUILT_IN.values().find(|row| row.has_extension(end)));
    let mut base = Language::default();
    if let Some(similar) = similar {
        (base.syntax, base.rules) = (similar.syntax.clone(), similar.rules);
    }
    if base.rules.main_class.is_none() && has_placeholder(&user.run, "{class}") {
        base.rules = built_in::JVM_RULES;
    }
    base
}

/// The built-in table with the user's `rows` over it. An extension that one of them names
/// no longer belongs to any other row.
pub fn with_user_rows(rows: &Languages) -> Languages {
    let mut table = built_in_languages();
    for (id, row) in rows {
        let base = match table.remove(id) {
            Some(ours) => inheritable(row, ours),
            None => base_of_new(row),
        };
        for extensions in table.values_mut().flat_map(|other| &mut other.extensions) {
            extensions.retain(|extension| !row.has_extension(extension));
        }
        table.insert(id.clone(), row.clone().over(base));
    }
    table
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

/// The language of a file that begins with `start`: by its `#!` line, or else by its extension.
pub fn language_of<'a>(languages: &'a Languages, path: &Path, start: &[u8]) -> Option<&'a str> {
    let line = start.strip_prefix(b"#!").and_then(|rest| rest.split(|&byte| byte == b'\n').next());
    let line = line.map(encoding::decode);
    let named = line.and_then(|line| languages.iter().find(|(_, row)| row.has_shebang(&line)));
    named.map(|(id, _)| id.as_str()).or_else(|| languages_of(languages, path).first().copied())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn laid_over(id: &str, row: &str) -> Language {
        let rows = [(id.to_owned(), toml::from_str(row).unwrap())].into();
        with_user_rows(&rows).remove(id).unwrap()
    }

    #[test]
    fn the_built_in_table_is_sound() {
        for (id, row) in built_in_languages() {
            check_language(&id, &row).unwrap();
            assert!(row.run.is_some() && row.hello.is_some() && row.syntax.is_some(), "{id}");
        }
    }

    #[test]
    fn a_row_that_cannot_work_is_refused() {
        for (id, row, complaint) in [
            ("c", "main = '('", "not a regular expression"),
            ("c", "run = ''", "is empty"),
            ("c", "flags = '-D\"'", "open quote"),
            ("c", "time_factor = 0", "from 0.01 to 100"),
            ("c", "syntax.strings = ['']", "an empty text"),
            ("pyton", "run = 'a'", "did you mean `python`?"),
        ] {
            let error = check_language(id, &toml::from_str(row).unwrap()).unwrap_err();
            assert!(error.to_string().contains(complaint), "{error}");
        }
    }

    #[test]
    fn a_whole_row_with_another_toolchain_takes_nothing_of_ours() {
        for (id, row) in [
            ("haskell", "extensions = ['hs']\nrun = 'runghc {main}'"),
            ("ruby", "extensions = ['rb']\nrun = '/opt/jruby {main}'"),
            ("typescript", "extensions = ['ts']\nrun = 'node {main}'"),
            ("python", "extensions = ['py']\nrun = 'micropython {main}'"),
        ] {
            let row = laid_over(id, row);
            assert_eq!([&row.build, &row.locate, &row.hello], [&None; 3], "{id}");
            assert!(row.support_files.is_none() && row.fork.is_none(), "{id}");
            assert!(row.includes.is_some() && row.syntax.is_some(), "{id}");
        }
        let own = laid_over("csharp", "extensions = ['cs']\nbuild = 'mcs -out:{exe} {main}'");
        assert_eq!(own.run.unwrap(), "{exe}");
    }

    #[test]
    fn any_other_row_changes_only_its_keys() {
        for (id, row) in [
            ("cpp", "flags = '-DLOCAL'"),
            ("cpp", "build = 'clang++ -o {exe} {sources}'"),
            ("cpp", "extensions = ['cp']\nrun = 'nice {exe}'"),
            ("java", "extensions = ['java']\nbuild = 'ecj {sources}'"),
            ("rust", "extensions = ['rs']\nbuild = 'rustc -o {exe} {main}'"),
            ("ruby", "extensions = ['rb']\nbuild = 'ruby -c {main}'\nrun = 'ruby {main}'"),
        ] {
            let (row, ours) = (laid_over(id, row), &BUILT_IN[id]);
            assert!(row.build.is_some() && row.run.is_some(), "{id}");
            assert_eq!((&row.locate, &row.hello), (&ours.locate, &ours.hello), "{id}");
        }
    }

    #[test]
    fn a_new_row_is_read_like_the_language_whose_extension_it_takes() {
        let rows = toml::from_str("snake = { extensions = ['py'], run = 'snake {main}' }").unwrap();
        let table = with_user_rows(&rows);
        assert_eq!(languages_of(&table, "a.PY".as_ref()), ["snake"]);
        assert_eq!(table["snake"].syntax().line_comments, ["#"]);
        assert_eq!(language_of(&table, "a.py".as_ref(), b"#!/bin/pypy3\n"), Some("pypy"));
    }
}
