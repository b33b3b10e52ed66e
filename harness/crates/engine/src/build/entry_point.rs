//! Decides a file's language, and which file of a folder starts the program.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use judge_languages::{Languages, languages_of};
use judge_model::Program;

use super::BuildFailure;
use super::staged::StagedFiles;

/// The language of one file: by its `#!` line, or else its extension.
pub fn language_of<'a>(languages: &'a Languages, path: &Path, start: &[u8]) -> Option<&'a str> {
    let line = start.strip_prefix(b"#!").and_then(|rest| rest.split(|&byte| byte == b'\n').next());
    let line = line.map(String::from_utf8_lossy);
    let named = line.and_then(|line| languages.iter().find(|(_, row)| row.has_shebang(&line)));
    named.map(|(id, _)| id.as_str()).or_else(|| languages_of(languages, path).first().copied())
}

pub fn is_named_main(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("main") || stem == "__main__")
}

/// Whether a package's entry point, which is a file's name or a class's, means the file `path`.
fn names_file(entry: &str, path: &Path) -> bool {
    let class = entry.rsplit('.').next().unwrap_or(entry);
    let stem = path.file_stem().unwrap_or_default();
    path.ends_with(entry)
        || stem == class
        || class.strip_suffix("Kt").is_some_and(|name| stem.eq_ignore_ascii_case(name))
}

/// Keeps the items that pass `test`, if any does.
fn prefer<T>(items: &mut Vec<T>, test: impl Fn(&T) -> bool) {
    if items.iter().any(&test) {
        items.retain(test);
    }
}

/// Picks the file that starts the program from `sources`, which pairs each file with its language.
/// `included` holds the names that some source includes or imports.
pub fn choose<'a>(
    program: &Program,
    folder: &Path,
    files: &StagedFiles,
    sources: &[(PathBuf, &'a str)],
    included: &HashSet<String>,
    languages: &Languages,
) -> Result<(PathBuf, &'a str), BuildFailure> {
    let mut candidates = sources.to_vec();
    prefer(&mut candidates, |(path, _)| {
        program.entry.as_ref().is_some_and(|entry| names_file(entry, path))
    });
    prefer(&mut candidates, |(_, id)| program.language.as_deref() == Some(id));
    prefer(&mut candidates, |(path, id)| languages[*id].has_main(&files.text(path)));
    prefer(&mut candidates, |(path, _)| path.parent() == Some(folder));
    prefer(&mut candidates, |(path, _)| is_named_main(path));
    prefer(&mut candidates, |(_, id)| *id != "shell");
    prefer(&mut candidates, |(path, _)| {
        !path.file_stem().is_some_and(|stem| included.contains(&*stem.to_string_lossy()))
    });
    let Some((main, language)) = candidates.first().cloned() else {
        return Err(BuildFailure::rejected(format!(
            "{} holds no source file of a known language",
            program.label
        )));
    };
    if let Some((other, _)) = candidates.iter().find(|(_, id)| *id != language) {
        let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
        return Err(BuildFailure::rejected(format!(
            "{} holds programs in two languages, {} and {}; choose with --language",
            program.label,
            name(&main),
            name(other)
        )));
    }
    Ok((main, language))
}
