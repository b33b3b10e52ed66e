//! The format's codes for languages, where they differ from ours.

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
