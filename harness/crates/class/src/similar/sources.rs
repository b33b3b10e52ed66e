//! Reads the programs to compare: the class's, and the starter code.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use judge_base::{Size, clean, text, walk};
use judge_engine::Judge;
use judge_languages::{Languages, Syntax, languages_of};
use judge_model::Program;

use super::profile::TokenStream;
use crate::course::Course;
use crate::hand_ins::{Class, Work};
use crate::{lms, names};

/// A larger source was made by a program, so it says nothing of its author.
const MAX_SOURCE: Size = Size::mib(1);

/// A program, under the name of its student or of the place where it is known from.
pub type NamedProgram<'a> = (Arc<str>, ProgramText<'a>);

/// All the source files of one program, one after another.
#[derive(Clone)]
pub struct ProgramText<'a> {
    pub syntax: &'a Syntax,
    pub text: String,
    /// Each file's name, and the line that it starts on.
    pub files: Vec<(String, usize)>,
}

pub fn read_sources<'a>(
    files: &[PathBuf],
    language: Option<&str>,
    languages: &'a Languages,
) -> Result<Option<ProgramText<'a>>> {
    let of_file = |path: &PathBuf| languages_of(languages, path).first().copied();
    let Some(language) = language.or_else(|| files.iter().find_map(of_file)) else {
        return Ok(None);
    };
    let is_header = |path: &Path| languages[language].is_header(path);
    let sources =
        files.iter().filter(|path| files.len() == 1 || of_file(path).is_some() || is_header(path));
    let (mut texts, mut starts, mut line) = (Vec::new(), Vec::new(), 1);
    for path in sources {
        let text = clean::read_text(path, MAX_SOURCE)?;
        starts.push((names::of(path), line));
        line += text.matches('\n').count() + 1;
        texts.push(text);
    }
    let text = texts.join("\n");
    ensure!(
        text.len() as u64 <= MAX_SOURCE.0,
        "its sources are larger than the limit of {MAX_SOURCE}"
    );
    Ok(Some(ProgramText { syntax: languages[language].syntax(), text, files: starts }))
}

pub fn read_program<'a>(judge: &'a Judge, program: &Program) -> Result<ProgramText<'a>> {
    let mut files = judge.builder.files_of(program);
    files.sort();
    files.dedup();
    read_sources(&files, program.language.as_deref(), &judge.settings.languages)?
        .context("it has no source that can be read")
}

pub fn starter_code(paths: &[PathBuf], languages: &Languages) -> Result<Vec<TokenStream>> {
    let mut streams = Vec::new();
    for path in paths {
        let real = path
            .canonicalize()
            .with_context(|| format!("cannot read the starter code {}", path.display()))?;
        let known = streams.len();
        for file in walk::files(&real, &real, |_| false)?.files {
            let header_of = |id: &&String| languages[*id].is_header(&file.path);
            let language = languages_of(languages, &file.path)
                .first()
                .copied()
                .or(languages.keys().find(header_of).map(String::as_str));
            if let Some(source) = read_sources(&[file.path], language, languages)? {
                streams.push(TokenStream::of_starter_code(&source.text, source.syntax));
            }
        }
        ensure!(
            streams.len() > known,
            "the starter code {} has no source in a known language",
            path.display()
        );
    }
    Ok(streams)
}

/// Each student's team, where the download gives a team's work to each of its members.
fn teams(class: &Class) -> Vec<Option<&str>> {
    let students = || class.students.iter().map(|student| &student.info);
    let team = |student| (lms::of(student)?.download.team)(student);
    // Unless all have one, it is only a part of some students' names.
    let has_teams = students().all(|student| student.lms.is_none() || team(student).is_some());
    students().map(|student| if has_teams { team(student) } else { None }).collect()
}

/// The students' programs for the graded problem at index `at`. A team's is there once, under all of
/// its members' names. `notes` says who has none.
pub fn of_class<'a>(
    judge: &'a Judge,
    class: &Class,
    course: &Course,
    at: usize,
    notes: &mut Vec<String>,
) -> Vec<NamedProgram<'a>> {
    let (problem, mut absent) = (&course.graded[at], Vec::new());
    let (mut programs, mut places) = (Vec::<NamedProgram>::new(), HashMap::new());
    for (student, team) in class.students.iter().zip(teams(class)) {
        let name = &student.info.name;
        let program = student.work[at].as_ref().ok().and_then(Work::named_program);
        match program.map(|program| read_program(judge, program)) {
            Some(Ok(source)) => {
                let place = match team {
                    Some(team) => {
                        *places.entry((team, source.text.clone())).or_insert(programs.len())
                    }
                    None => programs.len(),
                };
                match programs.get_mut(place) {
                    Some((members, _)) => *members = format!("{members} + {name}").into(),
                    None => programs.push((name.as_str().into(), source)),
                }
            }
            Some(Err(error)) => {
                notes.push(format!("skipped the program of {name} for {problem}: {error:#}"));
            }
            None => absent.push(name),
        }
    }
    if !absent.is_empty() {
        notes.push(format!("found no program for {problem} from {}", text::some_of(&absent, 200)));
    }
    programs
}
