//! Sorts the entries of a class by the student who handed them in.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::{archive, text, walk};
use judge_model::{Lms, StudentInfo};

use super::folder::{ClassFolder, holds_one_student};
use super::lms::{self, LmsName};
use super::{Course, convert, names};

/// The extensions of files that a teacher keeps beside the students.
const TEACHERS_FILES: [&str; 9] =
    ["csv", "tsv", "xls", "xlsx", "json", "xml", "html", "toml", "log"];
/// Folders that are a part of one project, and no student's name.
const PROJECT_FOLDERS: [&str; 8] = ["src", "lib", "include", "doc", "docs", "bin", "build", "data"];

/// One student, and the entries of the class that are theirs.
pub struct StudentUploads {
    pub info: StudentInfo,
    pub uploads: Vec<Upload>,
}

/// One entry of the class: a file, a folder or an archive.
#[derive(Clone)]
pub struct Upload {
    pub path: PathBuf,
    /// Its path as the teacher sees it.
    pub label: String,
    /// The name that the student gave the file, where the download has changed it.
    pub own_name: Option<String>,
    /// A number that is larger for a later upload.
    pub sequence: u64,
    /// The same for a whole attempt, in a system that keeps several.
    pub attempt: u64,
    /// The name of an earlier upload that this one replaced.
    pub replaces: Option<String>,
}

fn is_from_lms(name: &str) -> bool {
    lms::of_moodle(name).or(lms::of_blackboard(name)).or(lms::of_canvas(name)).is_some()
}

pub fn is_teachers_file(path: &Path, course: &Course) -> bool {
    let name = names::of(path);
    let has_extension = |extensions: &[&str]| {
        path.extension()
            .is_some_and(|own| extensions.iter().any(|end| own.eq_ignore_ascii_case(end)))
    };
    let is_paperwork = has_extension(&TEACHERS_FILES)
        || (has_extension(&["pdf", "md"]) && course.names_a_problem(&name))
        || names::is_called(&name, "readme");
    (is_paperwork && path.is_file() && !is_from_lms(&name))
        || name.contains("_assignfeedback_")
        || name == lms::GRADESCOPE_RECORDS
        || course.own.iter().any(|own| own.starts_with(path))
}

/// What a download's naming scheme says of each entry, for those that follow one.
fn lms_names(entries: &[PathBuf], course: &Course) -> Vec<Option<LmsName>> {
    let read = |path: &PathBuf| {
        let name = names::of(path);
        let flat =
            || lms::of_blackboard(&name).or(lms::of_canvas(&name)).filter(|_| !path.is_dir());
        lms::of_moodle(&name).or_else(flat)
    };
    let mut found: Vec<_> = entries.iter().map(read).collect();

    // Names like `hw_1_2031_ann.py` only look like Canvas's: they all start alike, and end in a name.
    let canvas: Vec<_> = found.iter().flatten().filter(|one| one.lms == Lms::Canvas).collect();
    let is_work = |one: &&LmsName| {
        let stem = names::upload(names::stem(&one.file)).0;
        course.names_a_problem(stem) || names::is_called(stem, "main")
    };
    let students: HashSet<_> = canvas.iter().map(|one| &one.student).collect();
    if canvas.len() > 1 && students.len() == 1 && !canvas.iter().any(is_work) {
        found.iter_mut().for_each(|one| _ = one.take_if(|one| one.lms == Lms::Canvas));
    }

    let blackboard = || {
        let all = found.iter().zip(entries).filter_map(|(one, path)| Some((one.as_ref()?, path)));
        all.filter(|(one, _)| one.lms == Lms::Blackboard)
    };
    let from_receipt =
        blackboard().filter(|(one, _)| one.file.is_empty()).find_map(|(one, path)| {
            let title = one.student.strip_suffix(&lms::read_receipt(path)?.1)?;
            title.ends_with('_').then(|| title.to_owned())
        });
    let starts: Vec<_> = blackboard().map(|(one, _)| one.student.as_str()).collect();
    let title = from_receipt.unwrap_or_else(|| {
        starts.first().map_or("", |first| &first[..lms::title_length(&starts)]).into()
    });
    for one in found.iter_mut().flatten().filter(|one| one.lms == Lms::Blackboard) {
        one.student = one.student.strip_prefix(&title).unwrap_or(&one.student).into();
        one.id = one.student.clone();
    }
    found
}

/// Canvas adds `-1` to a name that is handed in again, which would break any import of the file.
/// `others` are the names of all of the student's files.
fn first_name(file: &str, others: &[String], course: &Course) -> String {
    let stem = names::stem(file);
    let (first, number) = names::upload(stem);
    // `sum-2.py` is for the problem `sum2`, unless another file is for that and `sum` is a problem too.
    let is_own_problem =
        course.problem_names().filter(|problem| names::is_called(file, problem)).any(|problem| {
            let is_answered =
                others.iter().any(|other| other != file && names::is_called(other, problem));
            stem.eq_ignore_ascii_case(problem) || !(is_answered && course.names_a_problem(first))
        });
    if number == 0 || is_own_problem {
        file.into()
    } else {
        format!("{first}{}", &file[stem.len()..])
    }
}

impl StudentUploads {
    /// Of several uploads under one name, only the last is kept.
    fn drop_replaced(&mut self, course: &Course) {
        let own_names: Vec<_> =
            self.uploads.iter().flat_map(|upload| upload.own_name.clone()).collect();
        self.uploads.sort_by_key(|upload| upload.sequence);
        for mut upload in std::mem::take(&mut self.uploads) {
            if self.info.lms == Some(Lms::Canvas) {
                upload.own_name = upload.own_name.map(|name| first_name(&name, &own_names, course));
            }
            let is_same = |earlier: &mut Upload| {
                upload.own_name.is_some() && earlier.own_name == upload.own_name
            };
            let replaced = self.uploads.extract_if(.., is_same).last();
            upload.replaces = replaced.map(|earlier| names::of(&earlier.path));
            self.uploads.push(upload);
        }
    }
}

/// The student of an entry that no system has named. `spellings` makes `Ann_a.py` and `ann_b.py` one.
fn plain_owner(path: &Path, course: &Course, spellings: &mut HashMap<String, String>) -> String {
    let name = names::of(path);
    if path.is_dir() {
        return name;
    }
    let name = convert::source_name(&name, course).unwrap_or(name);
    match names::beside_problem(&name, course.problem_names()) {
        Some(student) => spellings.entry(student.to_lowercase()).or_insert(student.into()).clone(),
        None => names::stem(&name).into(),
    }
}

/// Whether the entries are better read as one student's files than as a class.
fn is_one_project(top: &Path, entries: &[PathBuf], course: &Course) -> bool {
    let is_source = |path: &PathBuf| {
        course.is_source(path) || convert::source_name(&names::of(path), course).is_some()
    };
    let could_be_student = |path: &PathBuf| {
        let name = names::of(path);
        (path.is_dir() || archive::is_archive(path))
            && !names::is_draft(&name)
            && !PROJECT_FOLDERS.contains(&&*name)
    };
    !entries.iter().any(|path| is_from_lms(&names::of(path)))
        && (holds_one_student(top, course)
            || entries.iter().any(is_source)
            || !entries.iter().any(could_be_student))
}

/// Gives namesakes their IDs, so that no two students have the same name.
fn tell_apart(owners: &mut [StudentUploads]) {
    let mut namesakes = HashMap::<_, usize>::new();
    owners.iter().for_each(|owner| *namesakes.entry(owner.info.name.clone()).or_default() += 1);
    let mut taken = HashSet::new();
    for StudentInfo { name, id, email, .. } in owners.iter_mut().map(|owner| &mut owner.info) {
        if let Some(mark) =
            [id, email].into_iter().find(|mark| !mark.is_empty() && namesakes[name] > 1)
        {
            *name = format!("{name} ({mark})");
        }
        while !taken.insert(name.clone()) {
            name.push('_');
        }
    }
}

pub fn of(
    top: &ClassFolder,
    course: &Course,
    notes: &mut Vec<String>,
) -> Result<Vec<StudentUploads>> {
    let upload = |path: &Path, label: &Path| Upload {
        path: path.into(),
        label: label.to_string_lossy().trim_end_matches('/').into(),
        own_name: None,
        sequence: 0,
        attempt: 0,
        replaces: None,
    };
    let (skipped, entries): (Vec<_>, Vec<_>) =
        walk::entries(&top.real).into_iter().partition(|path| is_teachers_file(path, course));
    if course.may_be_one_student && is_one_project(&top.real, &entries, course) {
        let name = names::of(&top.shown);
        let info = StudentInfo::named(if name.is_empty() { "student" } else { names::stem(&name) });
        return Ok(vec![StudentUploads { info, uploads: vec![upload(&top.real, &top.shown)] }]);
    }
    let (records, skipped): (Vec<_>, Vec<_>) =
        skipped.iter().partition(|path| path.ends_with(lms::GRADESCOPE_RECORDS));
    let submitters =
        records.first().map(|path| lms::read_gradescope(path)).transpose()?.unwrap_or_default();
    if !skipped.is_empty() {
        let skipped: Vec<_> = skipped.iter().map(|path| names::of(path)).collect();
        notes.push(format!("skipped, as no student's work: {}", text::some_of(&skipped, 200)));
    }

    let (mut owners, mut spellings) = (BTreeMap::new(), HashMap::new());
    for (path, lms_name) in entries.iter().zip(lms_names(&entries, course)) {
        let name = names::of(path);
        let mut upload = Some(upload(path, &top.shown.join(&name)));
        let students = match (lms_name, submitters.get(&name).filter(|all| !all.is_empty())) {
            (_, Some(submitters)) => submitters.clone(),
            (Some(LmsName { lms, student, id, file, late, sequence }), None) => {
                let mut info =
                    StudentInfo { lms: Some(lms), id, late, ..StudentInfo::named(student) };
                if lms == Lms::Blackboard && file.is_empty() {
                    info.full_name = lms::read_receipt(path).unwrap_or_default().0;
                    upload = None;
                }
                let attempt = if lms == Lms::Blackboard { sequence } else { 0 };
                let own_name = walk::plain_name(&file).ok().filter(|_| !path.is_dir());
                upload = upload.map(|upload| Upload { own_name, sequence, attempt, ..upload });
                vec![info]
            }
            (None, None) => vec![StudentInfo::named(plain_owner(path, course, &mut spellings))],
        };
        for info in students {
            let key = (info.name.clone(), info.id.clone(), info.email.clone());
            let owner = owners
                .entry(key)
                .or_insert_with(|| StudentUploads { info: info.clone(), uploads: Vec::new() });
            owner.info.late |= info.late;
            owner.info.full_name = info.full_name.max(owner.info.full_name.clone());
            owner.uploads.extend(upload.clone());
        }
    }
    let mut owners: Vec<_> = owners.into_values().collect();
    owners.iter_mut().for_each(|owner| owner.drop_replaced(course));
    tell_apart(&mut owners);
    Ok(owners)
}
