//! All that the file of an LMS can say about it. Each file starts from the defaults here.

use anyhow::Result;
use judge_model::StudentInfo;

use super::download::{Download, LmsEntry, UploadName};
use super::sheet::{ColumnRequest, ExportedSheet, MarkColumn};
use crate::spreadsheet::SheetRow;

pub struct Lms {
    /// The `lms` of a saved student, so it must never change.
    pub key: &'static str,
    /// Whether a student's ID holds for one assignment only, and so means nothing in another list.
    pub has_ids_per_assignment: bool,
    pub download: DownloadRules,
    /// If unset, its lists are read as plain ones.
    pub sheet: Option<SheetRules>,
    /// Where it wants a student's feedback in a zip, given a safe form of their name.
    pub feedback_path: Option<fn(&str, &StudentInfo) -> String>,
}

/// How the download of a class's work is read.
pub struct DownloadRules {
    /// Reads the name of a file or folder, if it follows the system's pattern.
    pub read_name: fn(&str) -> Option<UploadName>,
    /// Whether nobody would type such a name by chance. If they might, a lone zip with such a name
    /// is looked into, as it may be the whole class.
    pub is_name_distinctive: bool,
    /// The file beside the students' work that says whose each entry is.
    pub records: Option<&'static str>,
    /// Whether an entry holds the teacher's own work, such as earlier feedback.
    pub is_teachers_file: fn(&str) -> bool,
    /// Reads those entries of a download that are this system's.
    pub read: fn(&Download) -> Result<Vec<LmsEntry>>,
}

/// How its list of the class is read and filled in. Headers are in the site's language, so a sheet
/// is known by the shape of its cells, and by its English headers only where that is not enough.
pub struct SheetRules {
    pub is_header: fn(&SheetRow) -> bool,
    /// Whether no other system has such a header. A header that fits two systems goes to the one
    /// for which this is true.
    pub is_header_distinctive: bool,
    /// The column of the IDs that its downloads use, given the header and the rows below it.
    /// A sheet without one is read as a plain list.
    pub id_column: fn(&SheetRow, &[SheetRow]) -> Option<usize>,
    /// The ID in a cell of that column.
    pub id_in_cell: fn(&str) -> Option<&str>,
    /// The folded titles of its other columns of IDs.
    pub other_id_titles: &'static [&'static str],
    /// The columns of a student's name, the given name first, where no title shows them. It is given
    /// the header, the rows below it and the column of IDs.
    pub name_columns: fn(&SheetRow, &[SheetRow], usize) -> Vec<usize>,
    /// Whether its downloads call students by their IDs, and not by their names.
    pub calls_students_by_id: bool,
    /// Whether rows that are no student's may lie between the header and the students.
    pub has_rows_above_students: bool,
    /// Whether each member's row names their team, after which a download names the team's work.
    pub lists_teams: bool,
    /// Finds the columns for the marks and the comments. With `None`, a column is added.
    pub mark_column: fn(&ExportedSheet, &ColumnRequest) -> Result<Option<MarkColumn>>,
    /// The mark that excuses a student, if an upload can do so.
    pub excused_mark: Option<&'static str>,
}

impl Lms {
    pub const fn with_key(key: &'static str) -> Self {
        Self {
            key,
            has_ids_per_assignment: false,
            download: DownloadRules::DEFAULT,
            sheet: None,
            feedback_path: None,
        }
    }
}

impl DownloadRules {
    pub const DEFAULT: Self = Self {
        read_name: |_| None,
        is_name_distinctive: true,
        records: None,
        is_teachers_file: |_| false,
        read: |_| Ok(Vec::new()),
    };
}

impl SheetRules {
    pub const DEFAULT: Self = Self {
        is_header: |_| false,
        is_header_distinctive: true,
        id_column: |_, _| None,
        id_in_cell: |cell| Some(cell),
        other_id_titles: &[],
        name_columns: |_, _, _| vec![0],
        calls_students_by_id: false,
        has_rows_above_students: false,
        lists_teams: false,
        mark_column: |_, _| Ok(None),
        excused_mark: None,
    };
}
