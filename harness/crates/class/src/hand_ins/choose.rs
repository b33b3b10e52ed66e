//! Picks a student's submission to one problem. The same files always give the same choice.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Result, bail};
use judge_base::{Fault, text};
use judge_languages::{Language, languages_of};
use judge_model::{Program, Source};

use super::companions::{self, MANY_FILES, has_main, source};
use super::gather::{HandIn, StudentFile};
use super::matching::{NameMatch, is_for_other_problem, name_match};
use super::names::{self, is_called};
use super::{ChosenProgram, Course, NoProgram};

struct CandidateFile<'a> {
    file: &'a StudentFile,
    lacks_main: bool,
    name_match: NameMatch,
    is_draft: bool,
    is_shell: bool,
    is_not_called_main: bool,
    upload: u32,
}

impl CandidateFile<'_> {
    /// The candidate with the least rank is taken.
    fn rank(&self) -> impl Ord + use<> {
        let depth = self.file.name.matches('/').count();
        (
            self.lacks_main,
            self.is_draft,
            Reverse(self.file.attempt),
            self.name_match,
            self.is_shell,
            self.file.is_converted,
            self.is_not_called_main,
            Reverse(self.upload),
            depth,
        )
    }

    /// Why this candidate was preferred to `other`.
    fn why_before(&self, other: &Self) -> &'static str {
        let reasons = [
            (self.lacks_main != other.lacks_main, "it starts a program"),
            (self.is_draft != other.is_draft, "the others are named like drafts or tools"),
            (self.file.attempt != other.file.attempt, "it is from the latest attempt"),
            (self.name_match != other.name_match, self.name_match.reason()),
            (
                self.is_shell != other.is_shell,
                "a shell script beside a program only builds or runs it",
            ),
            (self.file.is_converted != other.file.is_converted, "it was handed in as source code"),
            (self.is_not_called_main != other.is_not_called_main, "it is called main"),
            (self.upload != other.upload, "it is the latest upload"),
            (self.rank() != other.rank(), "it lies nearest the top"),
        ];
        reasons
            .into_iter()
            .find(|(differ, _)| *differ)
            .map_or("it comes first by name", |(_, why)| why)
    }
}

/// Whether another candidate imports `file`, in a language with no main function.
fn is_imported(file: &StudentFile, language: &Language, texts: &[(&StudentFile, String)]) -> bool {
    let stem = file.path.file_stem().unwrap_or_default().to_string_lossy();
    let patterns = language.include_patterns();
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
fn why_none(hand_in: &HandIn, problem: &str, course: &Course) -> NoProgram {
    if !hand_in.unopened.is_empty() {
        return NoProgram::Unreadable(Fault::Machine(text::some_of(&hand_in.unopened, 300)));
    }
    let names = |wanted: &dyn Fn(&StudentFile) -> bool| {
        let names: Vec<_> =
            hand_in.files.iter().filter(|file| wanted(file)).map(|file| &file.name).collect();
        (!names.is_empty()).then(|| text::some_of(&names, 100))
    };
    let unknown = names(&|file| name_match(&file.name, problem, course).is_some());
    let unclaimed = names(&|file| {
        course.is_source(&file.path)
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
        (None, None) if hand_in.files.is_empty() => "unreadable".into(),
        (None, None) => format!("missing: no file for {problem}"),
    };
    let reasons: Vec<_> = [reason].iter().chain(hand_in.skipped.iter().take(3)).cloned().collect();
    NoProgram::Missing(reasons.join(if hand_in.files.is_empty() { ": " } else { "; " }))
}

/// The machine's failure to read any source that the choice or the build could depend on.
fn fault_in(hand_in: &HandIn, problem: &str, course: &Course) -> Option<Fault> {
    let sources = hand_in.files.iter().filter(|file| course.is_source(&file.path));
    let mut unreadable =
        sources.filter_map(|file| Some((file, std::fs::File::open(&file.path).err()?)));
    hand_in.fault.clone().or_else(|| {
        let (file, error) =
            unreadable.find(|(file, _)| !is_for_other_problem(&file.name, problem, course))?;
        Some(Fault::Machine(format!("cannot read {}: {error}", file.name)))
    })
}

/// The program that starts from `file`, which must be a source file. `remarks` go into its note.
fn program(
    file: &StudentFile,
    remarks: impl IntoIterator<Item = String>,
    hand_in: &HandIn,
    problem: &str,
    course: &Course,
) -> ChosenProgram {
    let (StudentFile { label, path, root, notes, .. }, languages) = (file, course.languages);

    let chosen_language = course.language.filter(|id| languages[*id].is_source(path));
    let is_own_crate = |folder: &&Path| {
        path.ends_with("src/main.rs")
            && folder.join("Cargo.toml").is_file()
            && root.as_ref().is_some_and(|root| folder.starts_with(root))
    };
    let program = match path.ancestors().nth(2).filter(is_own_crate) {
        Some(folder) => {
            Program::new(label.trim_end_matches("/src/main.rs"), Source::Path(folder.into()))
        }
        None => Program {
            reach: root.iter().cloned().collect(),
            companions: companions::of(
                file,
                &languages[languages_of(languages, path)[0]],
                hand_in,
                |file| is_for_other_problem(&file.name, problem, course),
            ),
            language: chosen_language.map(Into::into),
            ..Program::new(label, Source::Path(path.clone()))
        },
    };
    let note: Vec<_> = remarks.into_iter().chain(notes.clone()).collect();
    ChosenProgram { program: Program { alone: true, ..program }, note: note.join("; ") }
}

/// The student's most likely program for `problem`.
pub fn best(hand_in: &HandIn, problem: &str, course: &Course) -> Result<ChosenProgram, NoProgram> {
    if let Some(fault) = fault_in(hand_in, problem, course) {
        return Err(NoProgram::Unreadable(fault));
    }
    let mut matching = Vec::new();
    for file in &hand_in.files {
        if let Some(&id) = languages_of(course.languages, &file.path).first() {
            matching.extend(name_match(&file.name, problem, course).map(|how| (file, id, how)));
        }
    }
    if course.graded.len() > 1 && matching.iter().any(|(.., how)| !how.is_guess()) {
        matching.retain(|(.., how)| !how.is_guess());
    }

    let competing = matching.iter().filter(|_| (2..MANY_FILES).contains(&matching.len()));
    let texts: Vec<_> = competing.map(|(file, ..)| (*file, source(&file.path))).collect();
    let candidate = |&(file, id, name_match): &(_, &str, NameMatch)| {
        let (file, language): (&StudentFile, _) = (file, &course.languages[id]);
        let name = file.name.rsplit('/').next().unwrap_or_default();
        let starts = || {
            has_main(language, &file.path).unwrap_or_else(|| {
                !(is_imported(file, language, &texts)
                    || name == "__init__.py"
                    || source(&file.path).trim().is_empty())
            })
        };
        CandidateFile {
            file,
            lacks_main: !texts.is_empty() && !starts(),
            name_match,
            is_draft: names::is_draft(&file.name.replace(problem, "")),
            is_shell: id == "shell",
            is_not_called_main: !is_called(name, "main"),
            upload: names::upload(names::stem(name)).1,
        }
    };
    let mut candidates: Vec<_> = matching.iter().map(candidate).collect();
    candidates.sort_by_key(CandidateFile::rank);
    let Some((best, others)) = candidates.split_first() else {
        return Err(why_none(hand_in, problem, course));
    };

    let name = &best.file.name;
    let is_indirect = best.name_match.is_guess() || best.name_match == NameMatch::Alias;
    let guess =
        is_indirect.then(|| format!("took {name} for {problem}: {}", best.name_match.reason()));
    let choice = others.first().map(|second| {
        let names: Vec<_> = others.iter().map(|other| &other.file.name).collect();
        format!("took {name}, not {}: {}", text::some_of(&names, 100), best.why_before(second))
    });
    // What was left shut may have held a better answer, so the teacher is told.
    let unread = hand_in.unopened.iter().chain(&hand_in.skipped).take(3).cloned();
    Ok(program(best.file, guess.into_iter().chain(choice).chain(unread), hand_in, problem, course))
}

/// The program in the file that the teacher named, by its path or by the end of its path.
pub fn named(
    hand_in: &HandIn,
    wanted: &str,
    problem: &str,
    course: &Course,
) -> Result<ChosenProgram> {
    let sources: Vec<_> =
        hand_in.files.iter().filter(|file| course.is_source(&file.path)).collect();
    let wanted = &wanted.replace('\\', "/");
    let ends_so = |file: &&&StudentFile| {
        [&file.name, &file.label].iter().any(|path| Path::new(path).ends_with(wanted))
    };
    let mut found: Vec<_> = sources.iter().filter(ends_so).copied().collect();
    if found.iter().any(|file| file.name == *wanted) {
        found.retain(|file| file.name == *wanted);
    }
    let list = |files: &[&StudentFile]| {
        text::some_of(&Vec::from_iter(files.iter().map(|file| &file.name)), 200)
    };
    match (&found[..], fault_in(hand_in, problem, course)) {
        (_, Some(fault)) => bail!(fault),
        ([file], None) => {
            let remark = format!("took {}, as the teacher chose", file.name);
            Ok(program(file, [remark], hand_in, problem, course))
        }
        ([], None) if sources.is_empty() => {
            bail!("the student has no source files, so not {wanted}")
        }
        ([], None) => bail!("the student has no source file {wanted}, but has {}", list(&sources)),
        (several, None) => bail!("{wanted} could be any of {}", list(several)),
    }
}
