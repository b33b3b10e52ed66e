//! All that the file of an LMS can say about it. Each file starts from the defaults here.

use anyhow::Result;
use judge_model::StudentInfo;

use super::download::{Download, LmsEntry, UploadName};
use super::sheet::{ColumnRequest, ExportedSheet, MarkColumn, RowMatch, RowStatus};
use crate::spreadsheet::SheetRow;

pub struct Lms {
    /// The `lms` of a saved student, so it must never change.
    pub key: &'static str,
    /// Whether the IDs in its downloads mean nothing in a list from anywhere else.
    pub has_private_ids: bool,
    pub download: DownloadRules,
    /// If unset, its lists are read as plain ones.
    pub sheet: Option<SheetRules>,
    /// Where it wants a student's feedback in a zip, given a safe form of their name.
    pub feedback_path: fn(&str, &StudentInfo) -> Option<String>,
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
    /// The names of the files that hold what a student typed into its form.
    pub typed_files: &'static [&'static str],
    /// The assignment's title, if a student's entry has it.
    pub assignment: fn(&StudentInfo) -> Option<String>,
    /// What may name a student's team, in a download that gives each member its work.
    pub team: fn(&StudentInfo) -> Option<&str>,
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
    /// The folded names of the accounts that it lists as students, but that are nobody's.
    pub dummy_names: &'static [&'static str],
    /// Says whose work each hand-in of its own download is.
    pub match_download: fn(&ExportedSheet, &[&StudentInfo]) -> Result<Vec<RowMatch>>,
    /// What each student's row says of their work.
    pub statuses: fn(&ExportedSheet) -> Result<Vec<RowStatus>>,
    /// What the teacher should know of the sheet.
    pub notes: fn(&ExportedSheet) -> Vec<String>,
    /// Whether the system takes the sheet back. If not, it is filled in as a plain list is.
    pub is_imported: bool,
    /// Finds the columns for the marks and the comments. With `None`, a column is added.
    pub mark_column: fn(&ExportedSheet, &ColumnRequest) -> Result<Option<MarkColumn>>,
    /// The mark that excuses a student, if an upload can do so.
    pub excused_mark: Option<&'static str>,
    /// Whether text in a mark's cell is the system's own, and only says that a mark is awaited.
    pub awaits_mark: fn(&str) -> bool,
    /// Whether its importer passes over a mark below 0 or above the maximum.
    pub drops_marks_out_of_range: bool,
}

impl Lms {
    pub const fn with_key(key: &'static str) -> Self {
        Self {
            key,
            has_private_ids: false,
            download: DownloadRules::DEFAULT,
            sheet: None,
            feedback_path: |_, _| None,
        }
    }
}

impl DownloadRules {
    pub const DEFAULT: Self = Self {
        read_name: |_| None,
        is_name_distinctive: true,
        records: None,
        typed_files: &[],
        is_teachers_file: |_| false,
        assignment: |_| None,
        team: |_| None,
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
        dummy_names: &[],
        match_download: |_, hand_ins| Ok(vec![RowMatch::ByName; hand_ins.len()]),
        statuses: |sheet| Ok(vec![RowStatus::default(); sheet.students.len()]),
        notes: |_| Vec::new(),
        is_imported: true,
        mark_column: |_, _| Ok(None),
        excused_mark: None,
        awaits_mark: |_| false,
        drops_marks_out_of_range: false,
    };
}
