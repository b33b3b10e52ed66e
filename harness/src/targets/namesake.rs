//! Ties a source to the problem of the same name, as contestants do: `a.cpp` solves `a`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use judge_base::walk;
use judge_formats::{editors, select};
use judge_languages::{Languages, is_in_any_language};
use judge_model::{Case, Problem};

pub fn stem(source: &Path) -> String {
    source.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The files of `folder` that are in a known language.
pub fn sources_in(folder: &Path, languages: &Languages) -> Vec<PathBuf> {
    let mut paths = walk::entries(folder);
    paths.retain(|path| is_in_any_language(languages, path) && path.is_file());
    paths
}

pub fn saved_at(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|data| data.modified()).ok()
}

/// The source called `name` in the first of the `folders` that has one. Of several, it is the one saved last.
pub fn source_called(name: &str, folders: &[&Path], languages: &Languages) -> Option<PathBuf> {
    folders.iter().find_map(|folder| {
        let sources = sources_in(folder, languages).into_iter();
        sources
            .filter(|path| stem(path).eq_ignore_ascii_case(name))
            .max_by_key(|path| saved_at(path))
    })
}

/// The names that a source's problem may have, the likeliest first: `a_slow.py` gives `a_slow` and `a`.
pub fn problem_names(source: &Path) -> Vec<String> {
    let stem = stem(source);
    let ends = stem.rmatch_indices(['_', '-', '.']).map(|(at, _)| at).filter(|&at| at > 0);
    [stem.len()].into_iter().chain(ends).map(|end| stem[..end].to_owned()).collect()
}

/// Whether a name is a problem's place in a contest, such as `b` or `C2`.
pub fn is_contest_index(name: &str) -> bool {
    let rest = name.strip_prefix(|c: char| c.is_ascii_alphabetic());
    rest.is_some_and(|rest| rest.len() <= 2 && rest.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Leaves out the cases that an editor or `judge add` saved for other sources. Any other case
/// stays, since `edge_1.in` beside `sum_1.in` may well be part of the same problem.
pub fn drop_others_cases(problem: &mut Problem, source: &Path, languages: &Languages) {
    let (own, folder) = (stem(source), source.parent().unwrap_or(source));
    let stems: Vec<_> = sources_in(folder, languages).iter().map(|path| stem(path)).collect();
    let is_other = |owner: &str| {
        let are_letters = is_contest_index(owner) && is_contest_index(&own);
        owner != own && (are_letters || stems.iter().any(|stem| stem == owner))
    };
    select::keep(problem, |case: &Case| {
        let filed = case.input.path().and_then(|path| path.strip_prefix(folder.join("cases")).ok());
        let filed_under = filed.and_then(|path| path.iter().next()?.to_str());
        !filed_under.into_iter().chain(editor_owner(case)).any(is_other)
    });
}

/// The stem of the source that an editor would have saved this case for.
pub fn editor_owner(case: &Case) -> Option<&str> {
    let name = case.input.path().and_then(Path::file_name).and_then(OsStr::to_str);
    name.and_then(editors::owner_and_answers).map(|(owner, _)| owner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_may_solve_each_problem_that_its_name_starts_with() {
        assert_eq!(problem_names("src/a_slow-2.py".as_ref()), ["a_slow-2", "a_slow", "a"]);
        assert_eq!(problem_names("_a.py".as_ref()), ["_a"]);
    }

    #[test]
    fn a_contest_index_is_a_letter_and_up_to_two_digits() {
        assert!(["a", "C2", "f10"].into_iter().all(is_contest_index));
        assert!(!["", "1", "ab", "a100"].into_iter().any(is_contest_index));
    }
}
