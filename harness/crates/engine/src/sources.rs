//! Copies submissions' sources into their results, so that a report can show what was judged.

use judge_base::{clean, read, text};
use judge_languages::{is_any_header, is_in_any_language};
use judge_model::{Program, SourceFile, SubmissionResult};

use crate::{Judge, Submission};

/// A result keeps this much of its program, which bounds the judge's memory in a large class.
const MAX_BYTES: usize = 32 << 10;
const MAX_FILES: usize = 20;

/// The program's source files, with its own file first. Data files and libraries from elsewhere are left out.
pub fn sources_of(judge: &Judge, program: &Program) -> Vec<SourceFile> {
    let (languages, own) =
        (&judge.settings.languages, program.path().and_then(|path| path.canonicalize().ok()));
    let Some(own) = own else { return Vec::new() };
    let top = if own.is_dir() { &own } else { own.parent().unwrap_or(&own) };
    let mut files = judge.builder.files_of(program);
    files.retain(|file| {
        let is_header = is_any_header(languages, file);
        *file == own
            || (file.starts_with(top) && (is_header || is_in_any_language(languages, file)))
    });
    files.sort_by_key(|file| (*file != own, file.clone()));
    files.dedup();
    let mut room = MAX_BYTES;
    let quote = |file: &std::path::PathBuf| {
        let mut bytes = read::start(file, room as u64 + 1).ok()?;
        let ending = if bytes.len() > room { "…" } else { "" };
        bytes.truncate(room);
        room -= bytes.len();
        let name = text::inline(file.strip_prefix(top).ok()?.as_os_str().as_encoded_bytes());
        Some(SourceFile {
            name,
            text: text::visible(clean::bytes(&bytes).trim_ascii_end()) + ending,
        })
    };
    files.iter().take(MAX_FILES).filter_map(quote).collect()
}

/// `results` are those of `submissions`, in the same order.
pub fn attach_sources(judge: &Judge, submissions: &[Submission], results: &mut [SubmissionResult]) {
    for (submission, graded) in submissions.iter().zip(results) {
        graded.sources = sources_of(judge, &submission.program);
    }
}
