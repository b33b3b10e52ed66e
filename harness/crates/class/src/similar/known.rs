//! Reads what `--known` names: an earlier class, or solutions that are filed by problem.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use judge_base::{archive, text, walk};
use judge_engine::Judge;

use super::sources::{NamedProgram, read_program, read_sources};
use crate::course::Course;
use crate::{hand_ins, names};

/// The programs for each graded problem.
type ByProblem<'a> = Vec<Vec<NamedProgram<'a>>>;

/// The program in a file or a folder, if it has any source.
fn solution<'a>(judge: &'a Judge, path: &Path) -> Result<Option<NamedProgram<'a>>> {
    let real = path.canonicalize()?;
    let files = walk::files(&real, &real, |_| false)?.files;
    let mut files: Vec<_> = files.into_iter().map(|file| file.path).collect();
    files.sort();
    let source = read_sources(&files, None, &judge.settings.languages)?;
    Ok(source.map(|source| (path.to_string_lossy().into(), source)))
}

/// Each of the `entries` is a solution, or a problem's folder of solutions. One that is named after
/// no problem may be for any.
fn solutions<'a>(
    judge: &'a Judge,
    entries: &[PathBuf],
    course: &Course,
    notes: &mut Vec<String>,
) -> ByProblem<'a> {
    let mut programs = vec![Vec::new(); course.graded.len()];
    for entry in entries {
        let name = names::of(entry);
        let is_named = course.names_a_problem(&name);
        let is_for = |problem: &str| {
            course.aliases_of(problem).chain([problem]).any(|one| names::is_called(&name, one))
        };
        let paths =
            if is_named && entry.is_dir() { walk::entries(entry) } else { vec![entry.clone()] };
        for path in paths {
            match solution(judge, &path) {
                Ok(Some(found)) => {
                    for (problem, programs) in course.graded.iter().zip(&mut programs) {
                        if !is_named || is_for(problem) {
                            programs.push(found.clone());
                        }
                    }
                }
                Ok(None) => notes.push(format!("skipped {}: it has no source", path.display())),
                Err(error) => notes.push(format!("skipped {}: {error:#}", path.display())),
            }
        }
    }
    programs
}

/// It is read as the class is, but all of a student's programs count.
fn earlier_class<'a>(
    judge: &'a Judge,
    path: &Path,
    course: &Course,
    notes: &mut Vec<String>,
) -> Result<ByProblem<'a>> {
    let class = hand_ins::read(path, course)?;
    let (mut programs, mut unused) = (vec![Vec::new(); course.graded.len()], Vec::new());
    for student in &class.students {
        let (place, mut is_used) = (path.join(&student.info.name), false);
        for (work, programs) in student.work.iter().zip(&mut programs) {
            let candidates = work.iter().flat_map(|work| &work.candidates);
            let candidates: Vec<_> = candidates.filter(|one| !one.is_unclaimed).collect();
            for one in &candidates {
                let name = if candidates.len() > 1 { place.join(&one.name) } else { place.clone() };
                match read_program(judge, &one.program) {
                    Ok(source) => programs.push((name.to_string_lossy().into(), source)),
                    Err(error) => notes.push(format!("skipped {}: {error:#}", name.display())),
                }
                is_used = true;
            }
        }
        if !is_used {
            unused.push(&student.info.name);
        }
    }
    notes.extend(class.notes.iter().map(|note| format!("in {}: {note}", path.display())));
    if !unused.is_empty() {
        let (path, unused) = (path.display(), text::some_of(&unused, 200));
        notes.push(format!("in {path}: found no program for these problems from {unused}"));
    }
    Ok(programs)
}

pub fn read<'a>(
    judge: &'a Judge,
    paths: &[PathBuf],
    course: &Course,
    notes: &mut Vec<String>,
) -> Result<ByProblem<'a>> {
    let mut programs = vec![Vec::new(); course.graded.len()];
    for path in paths {
        let (entries, earlier_notes) = (walk::entries(path), notes.len());
        let found = if path.is_file() && !archive::is_archive(path) {
            solutions(judge, std::slice::from_ref(path), course, notes)
        } else if entries.iter().any(|entry| course.names_a_problem(&names::of(entry))) {
            solutions(judge, &entries, course, notes)
        } else {
            earlier_class(judge, path, course, notes)
                .with_context(|| format!("cannot use --known {}", path.display()))?
        };
        ensure!(
            found.iter().any(|programs| !programs.is_empty()),
            "--known {} has no program for {}{}",
            path.display(),
            text::some_of(&course.graded, 200),
            notes.get(earlier_notes).map(|note| format!("; {note}")).unwrap_or_default()
        );
        for (programs, found) in programs.iter_mut().zip(found) {
            programs.extend(found);
        }
    }
    Ok(programs)
}
