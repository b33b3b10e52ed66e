//! Sorts the entries of a class by the student who handed them in.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use judge_base::{text, walk};
use judge_languages::split_copy_number;
use judge_model::StudentInfo;

use super::convert;
use super::entries::{could_be_one_student, is_teachers_file};
use super::folder::ClassFolder;
use crate::course::Course;
use crate::lms::{self, LmsEntry};
use crate::names;

/// One student, and the entries of the class that are theirs.
pub struct StudentUploads {
    pub info: StudentInfo,
    pub uploads: Vec<Upload>,
}

/// One entry of the class: a file, a folder or an archive.
#[derive(Clone, Default)]
pub struct Upload {
    pub path: PathBuf,
    /// Its path as the teacher sees it.
    pub label: String,
    /// The name that the student gave the file, where the download has changed it.
    pub own_name: Option<String>,
    /// A number that is larger for a later upload.
    pub sequence: u64,
    /// A number that is larger for a later attempt, in a system that keeps several.
    pub attempt: u64,
    /// The name of an earlier upload that this one replaced.
    pub replaces: Option<String>,
}

impl Upload {
    fn new(path: &Path, shown: &Path) -> Self {
        let label = shown.to_string_lossy().trim_end_matches('/').into();
        Self { path: path.into(), label, ..Self::default() }
    }
}

impl StudentUploads {
    /// Of several uploads under one name, only the last is kept.
    fn drop_replaced(&mut self) {
        self.uploads.sort_by_key(|upload| upload.sequence);
        for mut upload in std::mem::take(&mut self.uploads) {
            let is_same = |earlier: &mut Upload| {
                upload.own_name.is_some() && earlier.own_name == upload.own_name
            };
            let replaced = self.uploads.extract_if(.., is_same).last();
            upload.replaces = replaced.map(|earlier| names::of(&earlier.path));
            self.uploads.push(upload);
        }
    }
}

/// The student of an entry that no LMS has named. `spellings` makes `Ann_a.py` and `ann_b.py` one.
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

/// A browser saves a second `ann.py` as `ann (1).py`, whether Ann sent it again or another Ann did.
fn refuse_numbered_copies(owners: &[StudentUploads]) -> Result<()> {
    let plain = || owners.iter().filter(|owner| owner.info.lms.is_none());
    let names: HashSet<_> = plain().map(|owner| owner.info.name.as_str()).collect();
    for StudentUploads { info, uploads } in plain().filter(|owner| owner.info.name.ends_with(')')) {
        let (first, _) = split_copy_number(&info.name);
        if first != info.name
            && names.contains(first)
            && let Some(upload) = uploads.first()
        {
            bail!(
                "cannot tell whether {} is more work by {first} or another student's; \
                 keep one of the two, or give it another name",
                upload.label
            );
        }
    }
    Ok(())
}

/// Gives namesakes their IDs, so that no two students have the same name.
fn tell_apart(owners: &mut [StudentUploads]) {
    let mut namesakes = HashMap::<_, usize>::new();
    for owner in owners.iter() {
        *namesakes.entry(owner.info.name.clone()).or_default() += 1;
    }
    let mut taken = HashSet::new();
    for StudentInfo { name, id, email, .. } in owners.iter_mut().map(|owner| &mut owner.info) {
        if namesakes[name] > 1
            && let Some(detail) = [id, email].into_iter().find(|detail| !detail.is_empty())
        {
            *name = format!("{name} ({detail})");
        }
        while !taken.insert(name.clone()) {
            name.push('_');
        }
    }
}

pub fn sort_by_student(
    top: &ClassFolder,
    course: &Course,
    notes: &mut Vec<String>,
) -> Result<Vec<StudentUploads>> {
    let (skipped, entries): (Vec<_>, Vec<_>) =
        walk::entries(&top.real).into_iter().partition(|path| is_teachers_file(path, course));
    if course.is_one_student
        || (course.may_be_one_student && could_be_one_student(&entries, course))
    {
        let name = names::of(&top.shown);
        let info = StudentInfo::named(if name.is_empty() { "student" } else { names::stem(&name) });
        return Ok(vec![StudentUploads {
            info,
            uploads: vec![Upload::new(&top.real, &top.shown)],
        }]);
    }
    let skipped: Vec<_> =
        skipped.iter().map(|path| names::of(path)).filter(|name| !lms::is_records(name)).collect();
    if !skipped.is_empty() {
        notes.push(format!("skipped, as no student's work: {}", text::some_of(&skipped, 200)));
    }

    let mut from_lms = lms::read_download(&top.real, &entries, course)?;
    let (mut owners, mut spellings) = (BTreeMap::new(), HashMap::new());
    for path in &entries {
        let entry = from_lms.remove(path).unwrap_or_else(|| LmsEntry {
            students: vec![StudentInfo::named(plain_owner(path, course, &mut spellings))],
            ..LmsEntry::default()
        });
        let LmsEntry { students, is_receipt, own_name, sequence, attempt, .. } = entry;
        let shown = top.shown.join(names::of(path));
        let upload = Upload { own_name, sequence, attempt, ..Upload::new(path, &shown) };
        for info in students {
            let key = (info.name.clone(), info.id.clone(), info.email.clone());
            let owner = owners
                .entry(key)
                .or_insert_with(|| StudentUploads { info: info.clone(), uploads: Vec::new() });
            owner.info.late |= info.late;
            // Only some entries give the full name, and an empty one sorts first.
            owner.info.full_name = info.full_name.max(owner.info.full_name.clone());
            if !is_receipt {
                owner.uploads.push(upload.clone());
            }
        }
    }
    let mut owners: Vec<_> = owners.into_values().collect();
    for owner in &mut owners {
        owner.drop_replaced();
    }
    refuse_numbered_copies(&owners)?;
    tell_apart(&mut owners);
    Ok(owners)
}
