//! What the systems share in reading a download of students' work.

use std::path::{Path, PathBuf};

use judge_base::walk;
use judge_model::StudentInfo;
use regex_lite::Regex;

use crate::course::Course;
use crate::names;

/// A class's folder, which may be a system's download.
pub struct Download<'a> {
    pub folder: &'a Path,
    /// Its entries, less the teacher's files and those that another system has taken.
    pub entries: Vec<&'a Path>,
    pub course: &'a Course<'a>,
}

/// What a system says of one file or folder of its download.
#[derive(Default)]
pub struct LmsEntry {
    pub path: PathBuf,
    /// Who handed it in. There are several for a team's work.
    pub students: Vec<StudentInfo>,
    /// Whether the system wrote it as a record of a hand-in, so that it is not graded.
    pub is_receipt: bool,
    /// The name that the student gave the file, where the download has changed it.
    pub own_name: Option<String>,
    /// A number that is larger for a later upload.
    pub sequence: u64,
    /// A number that is larger for a later attempt, in a system that keeps several.
    pub attempt: u64,
}

/// The parts of an entry's name.
#[derive(Debug, Default, PartialEq)]
pub struct UploadName {
    pub student: String,
    pub id: String,
    /// The name under which the file was handed in. It is empty for a folder or a receipt.
    pub file: String,
    pub late: bool,
    /// A number that is larger for a later upload.
    pub sequence: u64,
}

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns are constants")
}

impl UploadName {
    /// Each group of `pattern` fills the field of its name.
    pub fn read(pattern: &Regex, name: &str) -> Option<Self> {
        let found = pattern.captures(name)?;
        let part = |group| found.name(group).map_or("", |part| part.as_str());
        Some(Self {
            student: part("student").trim().into(),
            id: part("id").into(),
            file: part("file").into(),
            late: !part("late").is_empty(),
            sequence: part("sequence").replace('-', "").parse().unwrap_or(0),
        })
    }

    /// The entry at `path`, which has this name.
    pub fn into_entry(self, path: &Path) -> LmsEntry {
        let Self { student, id, file, late, sequence } = self;
        LmsEntry {
            path: path.into(),
            students: vec![StudentInfo {
                id,
                late,
                download_entry: names::of(path),
                ..StudentInfo::named(student)
            }],
            own_name: if path.is_dir() { None } else { walk::plain_name(&file).ok() },
            sequence,
            ..LmsEntry::default()
        }
    }
}

impl<'a> Download<'a> {
    /// The entries whose names `read_name` knows.
    pub fn named(&self, read_name: fn(&str) -> Option<UploadName>) -> Vec<(&'a Path, UploadName)> {
        self.entries.iter().filter_map(|&path| Some((path, read_name(&names::of(path))?))).collect()
    }

    /// Like [`Self::named`], for a system whose downloads have no folders.
    pub fn named_files(
        &self,
        read_name: fn(&str) -> Option<UploadName>,
    ) -> Vec<(&'a Path, UploadName)> {
        self.named(read_name).into_iter().filter(|(path, _)| !path.is_dir()).collect()
    }
}
