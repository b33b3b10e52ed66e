//! Finds the files that must be compiled with a student's main one, and leaves out the scraps.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use judge_base::{Size, clean};
use judge_languages::Language;
use regex_lite::Regex;

use super::gather::{HandIn, StudentFile};
use super::names;

/// A student with more sources than this has brought a library, and reading it all is not worth the time.
pub const MANY_FILES: usize = 200;

pub fn source(path: &Path) -> String {
    clean::read_text(path, Size::mib(8)).unwrap_or_default()
}

/// The source without its comments, in a language that writes comments as C does.
fn code(path: &Path) -> String {
    static COMMENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"//.*|/\*(?s:.*?)\*/").expect("a constant"));
    COMMENT.replace_all(&source(path), " ").into_owned()
}

/// Whether the file has a main function, or `None` in a language that has no such thing.
pub fn has_main(language: &Language, path: &Path) -> Option<bool> {
    language.main.is_some().then(|| language.has_main(&code(path)))
}

fn functions(code: &str) -> HashSet<&str> {
    static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(\w+)\s*\([^;{}()]*\)\s*(?:const\s*)?\{").expect("a constant")
    });
    let names = DEFINITION.captures_iter(code).filter_map(|found| Some(found.get(1)?.as_str()));
    names.filter(|name| !["if", "for", "while", "switch", "catch"].contains(name)).collect()
}

/// The files that `main` needs compiled with it, leaving out those for other problems.
pub fn of(
    main: &StudentFile,
    language: &Language,
    hand_in: &HandIn,
    is_for_other_problem: impl Fn(&StudentFile) -> bool,
) -> Vec<PathBuf> {
    let end = main.path.extension().unwrap_or_default();
    if main.root.is_none()
        || language.main.is_none()
        || !language.build.as_ref().is_some_and(|line| line.contains("{sources}"))
    {
        return Vec::new();
    }
    let is_helper = |file: &&StudentFile| {
        file.root == main.root
            && file.path.extension() == Some(end)
            && file.path.file_name() != main.path.file_name()
            && !is_for_other_problem(file)
            && (end == "java" || has_main(language, &file.path) == Some(false))
    };
    let mut helpers: Vec<_> = hand_in.files.iter().take(MANY_FILES).filter(is_helper).collect();
    let shared_folders =
        |file: &StudentFile| file.path.iter().zip(&main.path).take_while(|(a, b)| a == b).count();
    helpers.sort_by_key(|file| {
        (names::is_draft(&file.name), Reverse(shared_folders(file)), file.path.iter().count())
    });
    let mut seen = HashSet::new();
    helpers.retain(|file| seen.insert(file.path.file_name()));
    // In Go and Kotlin, nothing in a source names the files that it needs.
    if end == "go" || end == "kt" {
        helpers.retain(|file| {
            file.path.parent() == main.path.parent() && !names::is_draft(&names::of(&file.path))
        });
        return helpers.iter().map(|file| file.path.clone()).collect();
    }

    let mut waiting: Vec<_> =
        helpers.iter().map(|file| (file.path.clone(), code(&file.path))).collect();
    let (mut taken, mut text) = (Vec::new(), code(&main.path));
    while !waiting.is_empty() {
        let words: HashSet<_> = text.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let defined = functions(&text);
        let is_needed = |(path, code): &(PathBuf, String)| {
            let name = names::of(path);
            let (own, is_included_whole) = (functions(code), text.contains(&format!("{name}\"")));
            let fills_gap = end != "java"
                && own.iter().any(|name| words.contains(name) && !defined.contains(name));
            (words.contains(names::stem(&name)) || fills_gap) && !is_included_whole
        };
        let Some(at) = waiting.iter().position(is_needed) else { break };
        let (path, code) = waiting.remove(at);
        text += &code;
        taken.push(path);
    }
    taken
}
