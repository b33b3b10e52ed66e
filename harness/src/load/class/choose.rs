//! Picks a student's submission to one problem. The same files always give the same choice.

use std::cmp::Reverse;
use std::path::Path;

use regex_lite::Regex;

use super::companions::{self, MANY_FILES, has_main, source};
use super::gather::{HandIn, StudentFile};
use super::names::{self, is_called, mentions};
use super::{ChosenProgram, Course};
use crate::model::{Language, Program, Source, languages_of, text};

/// How well a file's name matches the problem's. The best match comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum NameMatch {
    Named,
    InFolder,
    Mentions,
    OnlyProblem,
}

struct Candidate<'a> {
    file: &'a StudentFile,
    language: &'a Language,
    lacks_main: bool,
    name_match: NameMatch,
    is_draft: bool,
    is_shell: bool,
    is_not_called_main: bool,
    upload: u32,
}

/// Whether a file, or a folder above it, is named after another problem.
fn is_for_other_problem(name: &str, problem: &str, course: &Course) -> bool {
    // `sum2.py` is not for `sum` where there is a `sum2`, nor is `sum-2.py`.
    let claims = |other: &String, part: &str| {
        is_called(part, other)
            || (mentions(part, other) && (other.len() > problem.len() || !mentions(part, problem)))
    };
    let mut others = course.known.iter().filter(|other| *other != problem);
    let (folders, file) = name.rsplit_once('/').unwrap_or(("", name));
    !is_called(file, problem)
        && others.any(|other| {
            claims(other, file) || folders.split('/').any(|folder| is_called(folder, other))
        })
}

fn name_match(name: &str, problem: &str, course: &Course) -> Option<NameMatch> {
    let (folders, file) = name.rsplit_once('/').unwrap_or(("", name));
    if is_for_other_problem(name, problem, course) {
        None
    } else if is_called(file, problem) || is_called(names::upload(names::stem(file)).0, problem) {
        Some(NameMatch::Named)
    } else if folders.split('/').any(|folder| is_called(folder, problem)) {
        Some(NameMatch::InFolder)
    } else if mentions(file, problem) {
        Some(NameMatch::Mentions)
    } else {
        (course.graded.len() == 1).then_some(NameMatch::OnlyProblem)
    }
}

impl Candidate<'_> {
    fn rank(&self) -> impl Ord + use<> {
        let depth = self.file.name.matches('/').count();
        (
            self.lacks_main,
            self.is_draft,
            self.name_match,
            self.is_shell,
            self.is_not_called_main,
            Reverse(self.upload),
            depth,
        )
    }

    /// Why this candidate was preferred to `other`.
    fn why_before(&self, other: &Self) -> &'static str {
        match self.name_match {
            _ if self.lacks_main != other.lacks_main => "it starts a program",
            _ if self.is_draft != other.is_draft => "the others are named like drafts or tools",
            NameMatch::Named if other.name_match != NameMatch::Named => {
                "it is named after the problem"
            }
            NameMatch::InFolder if other.name_match != NameMatch::InFolder => {
                "its folder is named after the problem"
            }
            NameMatch::Mentions if other.name_match != NameMatch::Mentions => {
                "its name mentions the problem"
            }
            _ if self.is_shell != other.is_shell => {
                "a shell script beside a program only builds or runs it"
            }
            _ if self.is_not_called_main != other.is_not_called_main => "it is called main",
            _ if self.upload != other.upload => "it is the latest upload",
            _ if self.rank() != other.rank() => "it lies nearest the top",
            _ => "it comes first by name",
        }
    }
}

/// Whether another candidate imports it, in a language with no main function.
fn is_imported(file: &StudentFile, language: &Language, texts: &[(&StudentFile, String)]) -> bool {
    let stem = file.path.file_stem().unwrap_or_default().to_string_lossy();
    let patterns: Vec<_> =
        language.includes.iter().flatten().filter_map(|pattern| Regex::new(pattern).ok()).collect();
    let tests_it = |other: &StudentFile, text: &str| {
        names::is_draft(&other.name)
            && (other.name.contains(&*stem)
                || ["assert", "unittest"].iter().any(|word| text.contains(word)))
    };
    let others =
        texts.iter().filter(|(other, text)| other.path != file.path && !tests_it(other, text));
    let mut imports = others
        .flat_map(|(_, text)| patterns.iter().flat_map(|pattern| pattern.captures_iter(text)));
    imports.any(|found| {
        found
            .get(1)
            .is_some_and(|list| list.as_str().split([',', ' ', '/', '.']).any(|name| name == stem))
    })
}

/// Why the student has no program for the problem.
fn why_none(hand_in: &HandIn, problem: &str, course: &Course) -> String {
    let is_source = |file: &StudentFile| !languages_of(course.languages, &file.path).is_empty();
    let names = |wanted: &dyn Fn(&StudentFile) -> bool| {
        let names: Vec<_> =
            hand_in.files.iter().filter(|file| wanted(file)).map(|file| &file.name).collect();
        (!names.is_empty()).then(|| text::some_of(&names, 100))
    };
    let unknown = names(&|file| name_match(&file.name, problem, course).is_some());
    let unclaimed = names(&|file| {
        is_source(file)
            && course.known.iter().all(|any| name_match(&file.name, any, course).is_none())
    });
    let reason = match (unknown, unclaimed) {
        (Some(names), _) => format!("unrecognised: {names} is not source code in a known language"),
        (None, Some(names)) => {
            format!("unrecognised: no file is named after {problem}, and {names} names no problem")
        }
        (None, None) if hand_in.files.is_empty() && hand_in.skipped.is_empty() => {
            "missing: nothing was handed in".into()
        }
        (None, None) => format!("missing: no file for {problem}"),
    };
    [reason].iter().chain(hand_in.skipped.iter().take(3)).cloned().collect::<Vec<_>>().join("; ")
}

pub fn work(hand_in: &HandIn, problem: &str, course: &Course) -> Result<ChosenProgram, String> {
    let languages = course.languages;
    let matching = |file: &'_ StudentFile| {
        Some((
            *languages_of(languages, &file.path).first()?,
            name_match(&file.name, problem, course)?,
        ))
    };
    let matching: Vec<_> =
        hand_in.files.iter().filter_map(|file| Some((file, matching(file)?))).collect();

    let competing = matching.iter().filter(|_| (2..MANY_FILES).contains(&matching.len()));
    let texts: Vec<_> = competing.map(|(file, _)| (*file, source(&file.path))).collect();
    let candidate = |&(file, (id, name_match)): &(_, (&str, NameMatch))| {
        let (file, language): (&StudentFile, _) = (file, &languages[id]);
        let name = file.name.rsplit('/').next().unwrap_or_default();
        let starts = || {
            has_main(language, &file.path).unwrap_or_else(|| {
                !(is_imported(file, language, &texts)
                    || name == "__init__.py"
                    || source(&file.path).trim().is_empty())
            })
        };
        Candidate {
            file,
            language,
            lacks_main: !texts.is_empty() && !starts(),
            name_match,
            is_draft: names::is_draft(&file.name.replace(problem, "")),
            is_shell: id == "shell",
            is_not_called_main: !is_called(name, "main"),
            upload: names::upload(names::stem(name)).1,
        }
    };
    let mut candidates: Vec<_> = matching.iter().map(candidate).collect();
    candidates.sort_by_key(Candidate::rank);
    let Some((best, others)) = candidates.split_first() else {
        return Err(why_none(hand_in, problem, course));
    };

    let StudentFile { name, label, path, root, replaces } = best.file;
    let note = others.first().map(|second| {
        let names: Vec<_> = others.iter().map(|other| &other.file.name).collect();
        format!("took {name}, not {}: {}", text::some_of(&names, 100), best.why_before(second))
    });
    let later = |earlier: &String| {
        format!(
            "took {}, not {}: it is the latest upload",
            names::of(label.as_ref()),
            names::of(earlier.as_ref())
        )
    };
    let note = note.into_iter().chain(replaces.iter().map(later)).collect::<Vec<_>>().join("; ");
    let end = path.extension().unwrap_or_default().to_string_lossy();
    let language = course
        .language
        .filter(|id| languages[*id].has_extension(&end) || languages[*id].has_header(&end));
    let in_crate =
        |folder: &&Path| path.ends_with("src/main.rs") && folder.join("Cargo.toml").is_file();
    let program = match path
        .ancestors()
        .nth(2)
        .filter(in_crate)
        .filter(|folder| root.as_ref().is_some_and(|root| folder.starts_with(root)))
    {
        Some(folder) => {
            Program::new(label.trim_end_matches("/src/main.rs"), Source::Path(folder.into()))
        }
        None => Program {
            reach: root.iter().cloned().collect(),
            companions: companions::of(best.file, best.language, hand_in, |file| {
                is_for_other_problem(&file.name, problem, course)
            }),
            language: language.map(Into::into),
            ..Program::new(label, Source::Path(path.clone()))
        },
    };
    Ok(ChosenProgram { program: Program { alone: true, ..program }, note })
}
