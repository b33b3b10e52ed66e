//! The format's codes for languages, where they differ from ours.

use std::path::Path;

use judge_languages::ids;

/// Each code, with the rows of our table that it stands for. A second row is preferred where it is
/// installed.
const CODES: [(&str, &[&str]); 2] =
    [("python3", &[ids::PYTHON, ids::PYPY]), ("bash", &[ids::SHELL])];

/// The codes for a language together with a library.
const WITH_LIBRARY: [(&str, &[&str]); 4] = [
    ("python3numpy", &[ids::PYTHON]),
    ("cgmp", &[ids::C]),
    ("cppgmp", &[ids::CPP]),
    ("javaalgs4", &[ids::JAVA]),
];

pub fn is_with_library(code: &str) -> bool {
    WITH_LIBRARY.iter().any(|(known, _)| *known == code)
}

/// The rows of our language table that a code of the format stands for.
pub fn language_ids(code: &str) -> Vec<String> {
    match CODES.iter().chain(&WITH_LIBRARY).find(|(known, _)| *known == code) {
        Some((_, ids)) => ids.iter().map(|id| id.to_string()).collect(),
        None => vec![code.to_owned()],
    }
}

/// The format's code for one of our languages.
pub fn language_code(id: &str) -> &str {
    CODES.iter().find(|(_, ids)| ids.contains(&id)).map_or(id, |(code, _)| code)
}

/// The extensions of the format's languages that the judge may lack.
const OTHER_EXTENSIONS: &str = "adb ads a68 apl cob cr d dart ex erl fth 4th forth frt f90 fs ss jl \
    lisp cl lua mod def nim m odin pm pl rkt scala sim st sno swift ts vb zig";

/// Whether the format takes the file for a source, though our table may have no row for it.
pub fn is_in_other_language(path: &Path) -> bool {
    path.extension().is_some_and(|end| OTHER_EXTENSIONS.split(' ').any(|known| end == known))
}
