//! Lists the programs that could be a student's work on one problem. The same files always give the same list.

use std::fs::File;
use std::path::Path;

use anyhow::{Result, bail};
use judge_base::skip::ENVIRONMENT_MARK;
use judge_base::{Fault, Size, clean, read, text};
use judge_engine::ways_to_start;
use judge_languages::{
    Claim, Fit, MAX_CANDIDATES, Need, ProgramFinder, Purpose, SourceFile, extension_of,
    is_any_header, languages_of,
};
use judge_model::{Program, Source};

use super::gather::{HandIn, StudentFile};
use super::matching::{NameMatch, is_for_other_problem, name_match};
use super::work::{Candidate, NoProgram, Work};
use crate::course::Course;
use crate::lms;

/// The extensions of documents and data. A text file with any other may be in a language that we lack.
const NOT_CODE: &str = "ans bat csv doc docx htm html in ini json log md odp ods odt out pages pdf pptx \
    properties rtf svg tex toml tsv txt xlsx xml yaml yml";
/// The first bytes of zip, gzip, bzip2, xz, Zstandard, 7z and RAR.
const PACKED: [&[u8]; 7] =
    [b"PK\x03\x04", b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!"];

/// Whether a file that is in no known language could still be the student's program.
fn may_be_code(file: &StudentFile, how: NameMatch, course: &Course) -> bool {
    let extension = extension_of(file.name.as_ref()).to_lowercase();
    // Code is often saved as `sum.txt`, to get it past an upload form.
    let is_renamed = extension == "txt" && how == NameMatch::Named;
    let is_document = NOT_CODE.split_whitespace().any(|known| known == extension) && !is_renamed;
    let bytes = read::start(&file.path, 4096).unwrap_or_default();
    // A jar or an archive under any other name may hold the sources, and is unpacked once renamed.
    let is_packed = PACKED.iter().any(|magic| bytes.starts_with(magic));
    let start = clean::bytes(&bytes);
    let is_text = !start.trim_ascii().is_empty() && !start.contains(&0);
    extension == "jar"
        || (is_packed && (!is_document || extension == "txt"))
        || (is_text && !is_document && !course.is_source(&file.path))
}

/// Why the student has no program for the problem.
fn why_none(hand_in: &HandIn, problem: &str, course: &Course) -> NoProgram {
    if let Some(fault) = hand_in.unopened_fault() {
        return NoProgram::Unreadable(fault);
    }
    for file in &hand_in.files {
        if name_match(&file.name, problem, course).is_some_and(|how| may_be_code(file, how, course))
        {
            return NoProgram::Unreadable(Fault::Machine(format!(
                "{} may be the work, but is in no known language; rename it, or add its language to judge.toml",
                file.name
            )));
        }
    }
    let is_typed = |file: &StudentFile| {
        lms::is_typed_text(&file.name) && file.path.metadata().is_ok_and(|data| data.len() > 0)
    };
    if !hand_in.files.is_empty() && hand_in.files.iter().all(is_typed) {
        return NoProgram::Unreadable(Fault::Machine(format!(
            "{} was typed into the LMS, and may hold the work or a link to it; save the program beside it, or mark it by hand",
            hand_in.files[0].name
        )));
    }
    if let Some(mark) = hand_in.files.iter().find(|file| file.path.ends_with(ENVIRONMENT_MARK))
        && !hand_in.files.iter().any(|file| course.is_source(&file.path))
    {
        return NoProgram::Unreadable(Fault::Machine(format!(
            "the work may lie in the virtual environment of {}, whose folders are not read; move it out",
            mark.name
        )));
    }
    let names = |wanted: &dyn Fn(&StudentFile) -> bool| {
        let names: Vec<_> =
            hand_in.files.iter().filter(|file| wanted(file)).map(|file| &file.name).collect();
        if names.is_empty() { None } else { Some(text::some_of(&names, 100)) }
    };
    let unknown = names(&|file| name_match(&file.name, problem, course).is_some());
    let unclaimed = names(&|file| {
        course.is_source(&file.path)
            && course.known.iter().all(|any| name_match(&file.name, any, course).is_none())
    });
    let reason = match (unknown, unclaimed) {
        (Some(names), _) => format!("unrecognised: {names} is not source code in a known language"),
        (None, Some(names)) => {
            format!(
                "unrecognised: no file is named after {problem}, and {names} cannot serve for it"
            )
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

/// The machine's failure to read any source, without which no choice can be trusted.
fn fault_in(hand_in: &HandIn, course: &Course) -> Option<Fault> {
    if hand_in.fault.is_some() {
        return hand_in.fault.clone();
    }
    for file in hand_in.files.iter().filter(|file| course.is_source(&file.path)) {
        if let Err(error) = File::open(&file.path) {
            return Some(Fault::Machine(format!("cannot read {}: {error}", file.name)));
        }
    }
    None
}

/// The search of one hand-in for the work on one problem.
struct Search<'a> {
    hand_in: &'a HandIn,
    problem: &'a str,
    need: &'a Need,
    course: &'a Course<'a>,
}

impl<'a> Search<'a> {
    /// `problem` is an index among the graded problems.
    fn new(hand_in: &'a HandIn, problem: usize, course: &'a Course) -> Self {
        Self { hand_in, problem: &course.graded[problem], need: &course.needs[problem], course }
    }

    /// Gives nothing for a file that cannot be the work on the problem.
    fn fit(&self, file: &StudentFile) -> Option<Fit> {
        let (claim, name_distance) = match name_match(&file.name, self.problem, self.course) {
            Some(how) => (how.claim(), how as u8),
            None if !is_for_other_problem(&file.name, self.problem, self.course) => {
                (Claim::Unclaimed, u8::MAX - 1)
            }
            // One file may define the functions of several problems.
            None if matches!(self.need, Need::Function(_)) => (Claim::OtherProblem, u8::MAX),
            None => return None,
        };
        let StudentFile { attempt, dates, is_converted, .. } = *file;
        Some(Fit { claim, name_distance, attempt, dates, is_converted })
    }

    /// The sources and headers that may start the program, as they have a `fit`, or be a part of it.
    fn source_files(&self, fit: impl Fn(&StudentFile) -> Option<Fit>) -> Vec<SourceFile<'a>> {
        let (languages, mut files) = (self.course.languages, Vec::new());
        for file in &self.hand_in.files {
            let StudentFile { path, name, root, .. } = file;
            let language = languages_of(languages, path).first().copied();
            let fit = if language.is_some() { fit(file) } else { None };
            let may_help = match language {
                Some(_) => !is_for_other_problem(name, self.problem, self.course),
                None => is_any_header(languages, path),
            };
            if fit.is_some() || may_help {
                files.push(SourceFile { path, name, language, root: root.as_deref(), fit });
            }
        }
        files
    }

    fn finder<'f>(&'f self, files: &'f [SourceFile<'f>]) -> ProgramFinder<'f> {
        fn text_of(path: &Path) -> String {
            clean::read_text(path, Size::mib(8)).unwrap_or_default()
        }
        let (languages, purpose) = (self.course.languages, Purpose::Submission(self.problem));
        ProgramFinder { languages, files, purpose, need: self.need, read: &text_of }
    }

    fn program(&self, main: &StudentFile, units: Vec<&SourceFile>) -> Program {
        let (StudentFile { label, path, root, .. }, course) = (main, self.course);
        if let Some(folder) = path.ancestors().nth(2)
            && path.ends_with("src/main.rs")
            && folder.join("Cargo.toml").is_file()
            && root.as_ref().is_some_and(|root| folder.starts_with(root))
        {
            let label = label.trim_end_matches("/src/main.rs");
            return Program { alone: true, ..Program::new(label, Source::Path(folder.into())) };
        }
        let companions = units.iter().map(|unit| unit.path).filter(|unit| unit != path);
        Program {
            alone: true,
            hand_in: root.clone(),
            reach: root.iter().cloned().collect(),
            companions: companions.map(Into::into).collect(),
            language: course
                .language
                .filter(|id| course.languages[*id].is_source(path))
                .map(Into::into),
            ..Program::new(label, Source::Path(path.clone()))
        }
    }

    /// The ways to run the program that starts from `main`.
    fn ways_to_run<'f>(
        &self,
        finder: &ProgramFinder<'f>,
        main: &'f SourceFile<'f>,
        mut remarks: Vec<String>,
    ) -> Vec<Candidate> {
        let files = &self.hand_in.files;
        let own = files.iter().find(|file| file.path == main.path).expect("it was made from one");
        remarks.extend_from_slice(&own.notes);
        let program = self.program(own, finder.units(main));
        let is_unclaimed = main.fit.is_some_and(|fit| fit.claim > Claim::Likely);
        let beside = files.iter().filter(|file| file.root == own.root && program.hand_in.is_some());
        let beside = Vec::from_iter(beside.map(|file| file.path.as_path()));
        let candidate = |program: Program| {
            let mut remarks = remarks.clone();
            if program.with_trial_inputs {
                remarks.push("it was run with its own input files".into());
            }
            if let Some(count @ 1..) = program.start_above {
                remarks.push(format!("it was started in {}", "../".repeat(count)));
            }
            Candidate { program, name: own.name.clone(), is_unclaimed, remarks }
        };
        let ways = ways_to_start(&program, &own.path, &beside, self.course.languages);
        ways.into_iter().map(candidate).collect()
    }
}

/// What could be the student's work on the graded problem at index `problem`.
pub fn candidates(hand_in: &HandIn, problem: usize, course: &Course) -> Result<Work, NoProgram> {
    if let Some(fault) = fault_in(hand_in, course) {
        return Err(NoProgram::Unreadable(fault));
    }
    let search = Search::new(hand_in, problem, course);
    let files = search.source_files(|file| search.fit(file));
    let (finder, problem) = (search.finder(&files), search.problem);
    let starts = finder.starts();
    if starts.candidates.is_empty() {
        return Err(why_none(hand_in, problem, course));
    }
    let mut work = Work { candidates: Vec::new(), doubt: hand_in.unopened_fault() };
    if starts.candidates.len() > MAX_CANDIDATES {
        work.doubt = Some(Fault::Machine(format!(
            "{} files could be the work, and only {MAX_CANDIDATES} were run; choose one under `file` in --adjust",
            starts.candidates.len()
        )));
    }
    for &main in starts.candidates.iter().take(MAX_CANDIDATES) {
        let (name, mut remarks) = (main.name, Vec::new());
        if let Some(reason) = name_match(name, problem, course).and_then(NameMatch::remark) {
            remarks.push(format!("took {name} for {problem}: {reason}"));
        }
        for group in starts.ruled_out.chunk_by(|a, b| a.1 == b.1) {
            let others: Vec<_> = group.iter().map(|(other, _)| other.name).collect();
            remarks.push(format!(
                "took {name}, not {}: {}",
                text::some_of(&others, 100),
                group[0].1
            ));
        }
        remarks.extend(hand_in.unopened.iter().chain(&hand_in.skipped).take(3).cloned());
        work.candidates.extend(search.ways_to_run(&finder, main, remarks));
    }
    Ok(work)
}

/// The source that the teacher named, by its path or by the end of its path.
fn file_named<'a>(hand_in: &'a HandIn, wanted: &str, course: &Course) -> Result<&'a StudentFile> {
    let sources: Vec<_> =
        hand_in.files.iter().filter(|file| course.is_source(&file.path)).collect();
    let list = |files: &[&StudentFile]| {
        text::some_of(&Vec::from_iter(files.iter().map(|file| &file.name)), 200)
    };
    let ends_so = |path: &str| Path::new(path).ends_with(wanted);
    let mut found = sources.clone();
    found.retain(|file| ends_so(&file.name) || ends_so(&file.label));
    if found.iter().any(|file| file.name == wanted) {
        found.retain(|file| file.name == wanted);
    }
    // A notebook goes by the name `sum.py` only if no real file has it.
    if found.iter().any(|file| ends_so(&file.label)) {
        found.retain(|file| ends_so(&file.label));
    }
    match found[..] {
        [file] => Ok(file),
        [] if sources.is_empty() => bail!("the student has no source files, so not {wanted}"),
        [] => bail!("the student has no source file {wanted}, but has {}", list(&sources)),
        _ => bail!("{wanted} could be any of {}", list(&found)),
    }
}

/// The work in the file that the teacher named, for the graded problem at index `problem`.
pub fn named(hand_in: &HandIn, wanted: &str, problem: usize, course: &Course) -> Result<Work> {
    if let Some(fault) = fault_in(hand_in, course) {
        bail!(fault);
    }
    let chosen = file_named(hand_in, &wanted.replace('\\', "/"), course)?;
    let search = Search::new(hand_in, problem, course);
    let files = search.source_files(|file| (file.path == chosen.path).then(Fit::default));
    let main = files.iter().find(|file| file.fit.is_some()).expect("the chosen file is a source");
    let remark = format!("took {}, as the teacher chose", chosen.name);
    Ok(Work {
        candidates: search.ways_to_run(&search.finder(&files), main, vec![remark]),
        doubt: None,
    })
}
