//! How each learning management system names the files in its download.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};
use judge_base::{Size, clean};
use judge_model::{Lms, StudentInfo};
use regex_lite::{Captures, Regex};
use serde::Deserialize;

pub const GRADESCOPE_RECORDS: &str = "submission_metadata.yml";

/// What the name of one entry of a download says.
#[derive(Debug, PartialEq)]
pub struct LmsName {
    pub lms: Lms,
    pub student: String,
    /// The student's number in that system. Blackboard's is known only once the title is cut off.
    pub id: String,
    /// The name under which the file was handed in. It is empty for a folder or a receipt.
    pub file: String,
    pub late: bool,
    /// A number that is larger for a later upload.
    pub sequence: u64,
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns are constants")
}

fn lms_name(lms: Lms, found: &Captures) -> LmsName {
    let part = |name| found.name(name).map_or("", |part| part.as_str());
    LmsName {
        lms,
        student: part("student").trim().into(),
        id: part("id").into(),
        file: [part("file"), part("typed")].concat(),
        late: !part("late").is_empty(),
        sequence: part("sequence").replace('-', "").parse().unwrap_or(0),
    }
}

/// Reads `Ann Lee_41_assignsubmission_file_a.py`.
pub fn of_moodle(name: &str) -> Option<LmsName> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?s)^(?<student>.+?)_(?<id>\d+)_assignsubmission_[a-z]+_?(?<file>.*)$")
    });
    Some(lms_name(Lms::Moodle, &PATTERN.captures(name)?))
}

/// Reads `leeann_LATE_41_907_a.py`, `leeann_41_text.html` for what was typed into a form, and
/// `LATE_anon_Ab3dE_907_a.py` for anonymous marking.
pub fn of_canvas(name: &str) -> Option<LmsName> {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let end = r"_(?:(?<sequence>\d+)_(?<file>.+)|(?<typed>(?:text|link)\.html))$";
        [
            r"(?s)^(?<late>LATE_)?(?<student>anon_(?<id>[A-Za-z0-9]{5}))",
            r"(?s)^(?<student>.+?)_(?<late>(?i:late)_)?(?<id>\d+)",
        ]
        .map(|start| pattern(&format!("{start}{end}")))
    });
    Some(lms_name(Lms::Canvas, &PATTERNS.iter().find_map(|pattern| pattern.captures(name))?))
}

/// Reads `Lab 1_alee_attempt_2031-01-30-09-00-00_a.py`. The word `attempt` is in the site's language.
/// `student` is `Lab 1_alee`, because either part may hold underscores.
pub fn of_blackboard(name: &str) -> Option<LmsName> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?s)^(?<student>.+?_.+?)_[^_\d]+_(?<sequence>\d{4}(?:-\d\d){5})(?:_(?<file>.+)|\.txt)$",
        )
    });
    Some(lms_name(Lms::Blackboard, &PATTERN.captures(name)?))
}

/// The full name and the user name in the first line of a Blackboard receipt: `Name: Ann Lee (alee)`.
pub fn read_receipt(path: &Path) -> Option<(String, String)> {
    let text = clean::read_text(path, Size::mib(1)).ok()?;
    let (_, person) = text.lines().next()?.split_once([':', '：'])?;
    let (full_name, user) = person.trim().strip_suffix(')')?.rsplit_once('(')?;
    Some((full_name.trim().into(), user.into()))
}

/// The length of the assignment's title and the underscore after it, which all `starts` share.
pub fn title_length(starts: &[&str]) -> usize {
    let Some(first) = starts.first() else { return 0 };
    let mut ends = first.rmatch_indices('_').map(|(at, _)| at + 1);
    let is_shared =
        |&end: &usize| starts.iter().all(|one| one.len() > end && one.starts_with(&first[..end]));
    ends.find(is_shared).unwrap_or(0)
}

#[derive(Deserialize)]
struct GradescopeRecord {
    #[serde(rename = ":submitters", default)]
    submitters: Vec<GradescopeSubmitter>,
}

#[derive(Deserialize)]
struct GradescopeSubmitter {
    #[serde(rename = ":name")]
    name: Option<String>,
    #[serde(rename = ":sid")]
    sid: Option<String>,
    #[serde(rename = ":email")]
    email: Option<String>,
}

/// The students who handed in each folder of a Gradescope export.
pub fn read_gradescope(path: &Path) -> Result<BTreeMap<String, Vec<StudentInfo>>> {
    // The rest holds every test's output for every attempt, and passes the YAML reader's limits.
    let (text, mut wanted, mut is_wanted) =
        (clean::read_text(path, Size::mib(512))?, String::new(), false);
    for line in text.lines() {
        is_wanted =
            if line.starts_with("  :") { line.starts_with("  :submitters:") } else { is_wanted };
        let is_top = !line.starts_with(' ');
        // Blank lines keep the line numbers of errors right.
        wanted.extend([if is_wanted || is_top { line } else { "" }, "\n"]);
        is_wanted |= is_top;
    }
    let records: BTreeMap<String, Option<GradescopeRecord>> =
        serde_saphyr::from_str(&wanted).map_err(|error| anyhow!("{error}")).with_context(|| {
            format!("cannot read {GRADESCOPE_RECORDS}, which says whose work each folder is")
        })?;
    let student = |submitter: GradescopeSubmitter| {
        let [name, id, email] =
            [submitter.name, submitter.sid, submitter.email].map(Option::unwrap_or_default);
        let name = [&name, &email, &id].into_iter().find(|name| !name.is_empty())?.clone();
        Some(StudentInfo { lms: Some(Lms::Gradescope), id, email, ..StudentInfo::named(name) })
    };
    let students = |record: Option<GradescopeRecord>| {
        record.into_iter().flat_map(|record| record.submitters).filter_map(student).collect()
    };
    Ok(records.into_iter().map(|(folder, record)| (folder, students(record))).collect())
}
