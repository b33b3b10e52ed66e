//! The table of systems, and the choice among them. No system's file imports this one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_model::StudentInfo;

use super::download::{Download, LmsEntry};
use super::rules::{Lms, SheetRules};
use super::{blackboard, brightspace, canvas, gradescope, moodle, unknown};
use crate::course::Course;
use crate::names;
use crate::spreadsheet::SheetRow;

/// An entry of a download goes to the first system that knows it, so the loosest pattern is last.
static SYSTEMS: &[Lms] =
    &[gradescope::LMS, moodle::LMS, brightspace::LMS, blackboard::LMS, canvas::LMS];

/// The system that gave the student their ID.
pub fn of(student: &StudentInfo) -> Option<&'static Lms> {
    SYSTEMS.iter().find(|lms| student.lms.as_deref() == Some(lms.key))
}

/// Whether a name follows the pattern of any system's download.
pub fn may_be_upload(name: &str) -> bool {
    SYSTEMS.iter().any(|lms| (lms.download.read_name)(name).is_some())
}

/// Whether a name follows a pattern that nobody would type by chance.
pub fn is_surely_upload(name: &str) -> bool {
    let mut distinctive = SYSTEMS.iter().filter(|lms| lms.download.is_name_distinctive);
    distinctive.any(|lms| (lms.download.read_name)(name).is_some())
}

/// Whether a file says whose the entries beside it are.
pub fn is_records(name: &str) -> bool {
    SYSTEMS.iter().any(|lms| lms.download.records == Some(name))
}

/// Whether an entry is a part of a download that is no student's work.
pub fn is_teachers_file(name: &str) -> bool {
    is_records(name) || SYSTEMS.iter().any(|lms| (lms.download.is_teachers_file)(name))
}

/// Whether a student's file holds what they typed into a system's form.
pub fn is_typed_text(name: &str) -> bool {
    SYSTEMS.iter().any(|lms| lms.download.typed_files.contains(&name))
}

/// What is known of each of a folder's `entries` that comes from an LMS.
pub fn read_download(
    folder: &Path,
    entries: &[PathBuf],
    course: &Course,
) -> Result<HashMap<PathBuf, LmsEntry>> {
    let mut found = HashMap::new();
    for lms in SYSTEMS {
        let unclaimed =
            entries.iter().map(PathBuf::as_path).filter(|path| !found.contains_key(*path));
        let download = Download { folder, entries: unclaimed.collect(), course };
        for mut entry in (lms.download.read)(&download)? {
            for student in &mut entry.students {
                student.lms = Some(lms.key.into());
            }
            found.insert(entry.path.clone(), entry);
        }
    }
    let unclaimed = entries.iter().filter(|path| !found.contains_key(*path));
    unknown::refuse_download(&unclaimed.map(|path| names::of(path)).collect::<Vec<_>>())?;
    Ok(found)
}

/// The system that exported a sheet.
#[derive(Clone, Copy)]
pub struct SheetOrigin {
    pub key: &'static str,
    pub rules: &'static SheetRules,
    /// The column of the IDs that its downloads use.
    pub id_column: usize,
}

/// The system that exported a sheet with this header and these rows below it, if any did.
pub fn recognise_sheet(header: &SheetRow, body: &[SheetRow]) -> Option<SheetOrigin> {
    if header.filled() < 2 {
        return None;
    }
    let (key, rules) = SYSTEMS
        .iter()
        .filter_map(|lms| Some((lms.key, lms.sheet.as_ref()?)))
        .filter(|(_, rules)| (rules.is_header)(header))
        .min_by_key(|(_, rules)| !rules.is_header_distinctive)?;
    Some(SheetOrigin { key, rules, id_column: (rules.id_column)(header, body)? })
}

/// Whether any system gives this folded title to a column of IDs.
pub fn is_id_title(title: &str) -> bool {
    SYSTEMS.iter().flat_map(|lms| &lms.sheet).any(|rules| rules.other_id_titles.contains(&title))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::test_support::{awkward_name, download, identity, listed, seeded};

    #[test]
    fn a_name_that_fits_two_patterns_goes_to_the_stricter() {
        let names = [
            "Ann_4_assignsubmission_file_a_1_2_b.py",
            "Lab_1_2_bo_attempt_2031-01-30-09-00-00_a.py",
        ];
        let entries = download("class".as_ref(), &names);
        let students: Vec<_> =
            entries.iter().flatten().map(|one| identity(&one.students[0])).collect();
        assert_eq!(students, ["moodle/4/Ann", "blackboard/bo/bo"]);
    }

    #[test]
    fn a_list_with_numbered_columns_and_no_ids_is_plain() {
        assert_eq!(listed("Student,Lab (1),Lab (2)\ns01,,\ns02,,"), ["/s01/s01", "/s02/s02"]);
    }

    #[test]
    fn brackets_in_a_teachers_own_titles_do_not_make_a_list_an_export() {
        for titles in ["Quiz (5),Lab (10)", "Quiz (5 pts),Lab (10 pts)", "Lab (code),Lab (report)"]
        {
            let list = format!("Name,ID,{titles}\nAnn,s01,4,\nBo,s02,5,7");
            assert_eq!(listed(&list), ["/s01/Ann", "/s02/Bo"], "{titles}");
        }
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn any_name_is_read_into_parts_of_itself(name in awkward_name()) {
            for found in SYSTEMS.iter().filter_map(|lms| (lms.download.read_name)(&name)) {
                prop_assert!(name.ends_with(&found.file));
                prop_assert!(name.contains(&found.student) && name.contains(&found.id));
            }
        }
    }
}
