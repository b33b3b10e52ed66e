//! The graders and the manager of a task, as several formats and the settings give them.

use std::path::Path;

use anyhow::{Result, ensure};
use judge_base::walk::{self, Bounds};
use judge_languages::{built_in_languages, ids};
use judge_model::{Channel, Communication, Graders, Tool};

pub const MAX_PROCESSES: u32 = 64;

/// The graders that `paths` name, each a file or a folder of them. A file brings the headers beside it.
pub fn graders(
    paths: &[impl AsRef<Path>],
    bound: Bounds,
    submission_name: &str,
) -> Result<Graders> {
    let mut graders =
        Graders { files: Vec::new(), submission_name: Some(submission_name.to_owned()) };
    let languages = built_in_languages();
    let is_brought =
        |file: &Path| languages[ids::CPP].is_header(file) && !file.ends_with("testlib.h");
    for path in paths.iter().map(AsRef::as_ref) {
        ensure!(walk::exists_within(path, bound)?, "the grader {} does not exist", path.display());
        let files: Vec<_> = if path.is_file() {
            let beside = walk::entries(&path.with_file_name(""));
            beside.into_iter().filter(|file| file == path || is_brought(file)).collect()
        } else {
            walk::files(path, bound, |_| false)?.files.into_iter().map(|file| file.path).collect()
        };
        ensure!(!files.is_empty(), "the grader {} is an empty folder", path.display());
        for file in files {
            walk::exists_within(&file, bound)?;
            graders
                .files
                .push((file.file_name().unwrap_or_default().to_string_lossy().into_owned(), file));
        }
    }
    graders.files.sort();
    graders.files.dedup();
    Ok(graders)
}

/// A task in which `manager` talks to one copy of the submission, as CMS sets it up by default.
pub fn communication(manager: Tool, graders: &Graders) -> Communication {
    let has_stub = graders.files.iter().any(|(name, _)| name.to_lowercase().starts_with("stub."));
    Communication {
        manager,
        processes: 1,
        channel: if has_stub { Channel::Fifo } else { Channel::Stdio },
        is_channel_open: false,
        always_numbered: false,
        has_checker: false,
    }
}
