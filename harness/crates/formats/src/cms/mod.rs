//! CMS's `italy_yaml` tasks, with what task-maker adds to them.

mod read;
mod write;

use std::path::Path;

use anyhow::Result;

use self::read::MARKS;
use crate::export::Description;
use crate::format::{PackageFormat, PackageWriter};
use crate::reading::yaml::YamlFile;

pub const FORMAT: PackageFormat = PackageFormat {
    name: "CMS",
    marks: &MARKS,
    is_root,
    folders: &["input", "sol"],
    load: read::load,
    describe: Some(describe),
    writers: &[PackageWriter {
        name: "cms",
        help: "CMS's italy_yaml, which task-maker also reads",
        submissions_to_grade: None,
        write: write::write,
    }],
};

/// Other tools have a `task.yaml` too, so one of the format's folders must be beside it.
fn is_root(root: &Path) -> bool {
    MARKS.iter().any(|mark| root.join(mark).is_file())
        && ["input", "gen", "sol"].iter().any(|folder| root.join(folder).is_dir())
}

fn describe(root: &Path, description: &mut Description) -> Result<()> {
    let yaml = YamlFile::read(root.join("task.yaml"), description.bounds(root))?;
    description.add_title(yaml.get("title").or(yaml.get("nome")).english_text());
    let folders = ["statement", "testo"];
    description.add_statements(root, &folders)?;
    description.add_documents(root, &folders);
    description.add_attachments(root, "att")
}
