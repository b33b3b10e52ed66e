//! Kattis and ICPC packages, legacy and 2025-09, with DOMjudge's additions.

mod flags;
mod languages;
mod read;
mod write;

use std::path::Path;

use anyhow::Result;
use judge_base::walk;
use judge_languages::extension_of;

use crate::export::Description;
use crate::format::{PackageFormat, PackageWriter};
use crate::reading::yaml::YamlFile;

pub const FORMAT: PackageFormat = PackageFormat {
    name: "Kattis",
    marks: &MARKS,
    is_root,
    folders: &["data", "submissions"],
    load: read::load,
    describe: Some(describe),
    writers: &[
        PackageWriter {
            name: "kattis",
            help: "The Kattis problem package format, version 2025-09",
            submissions_to_grade: None,
            write: |export, package| write::write(export, false, package),
        },
        PackageWriter {
            name: "kattis-legacy",
            help: "Its legacy version, which DOMjudge imports",
            submissions_to_grade: Some(write::legacy_submissions_to_grade),
            write: |export, package| write::write(export, true, package),
        },
    ],
};

const MARKS: [&str; 2] = ["problem.yaml", "domjudge-problem.ini"];
/// The extensions of the files that a statement shows in place of a sample's own.
const SHOWN_WITH_SAMPLES: [&str; 4] = ["interaction", "statement", "download", "out"];

fn is_root(root: &Path) -> bool {
    let has_settings = MARKS.iter().any(|name| root.join(name).is_file());
    // Hydro has a problem.yaml too, beside testdata/.
    (has_settings && !root.join("testdata").is_dir()) || root.join("data/secret").is_dir()
}

fn describe(root: &Path, description: &mut Description) -> Result<()> {
    let yaml = YamlFile::read(root.join("problem.yaml"), description.bounds(root))?;
    description.add_title(yaml.get("name").english_text());
    if description.source.is_none() {
        description.source = yaml.get("source").english_text();
    }
    let credits = yaml.get("credits");
    let authors = yaml.get("author").or(credits.get("authors")).or(credits);
    description.author = match (authors.text(), authors.words()) {
        (Ok(text), _) => text,
        (_, Ok(names)) if !names.is_empty() => Some(names.join(", ")),
        _ => None,
    };
    // These keys mean the same in every version of the format.
    for key in ["uuid", "license", "rights_owner"] {
        if let Some(value) = yaml.get(key).english_text() {
            description.credits.insert(key, value);
        }
    }
    let folders = ["statement", "problem_statement"];
    description.add_statements(root, &folders)?;
    description.add_documents(root, &folders);
    for path in walk::entries(&root.join("data/sample")) {
        if SHOWN_WITH_SAMPLES.contains(&extension_of(&path)) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            description.left_out.push(format!("data/sample/{name}"));
        }
    }
    if root.join("solution").is_dir() {
        description.left_out.push("solution/".into());
    }
    description.add_attachments(root, "attachments")
}
