//! How much of the cases' text the report of a class holds.

use judge_base::{Size, clean, text};
use judge_model::{Case, CaseFile, CaseFolder, CaseResult, Detail, SampleInfo};

/// A sample's input or answer is left out of feedback if it is larger than this.
const SAMPLE_SIZE: Size = Size::mib(1);
/// This many of a submission's failed cases keep their excerpts whole. Later ones are clipped.
const WHOLE_DETAILS: usize = 5;
const CLIPPED_CHARS: usize = 200;
/// A submission keeps no more bytes of excerpts than this, which bounds the judge's memory.
const DETAIL_BYTES: usize = 32 << 10;
const DROPPED: &str = "(not kept, as this submission failed many cases)";

/// Shortens or drops the excerpts of hidden cases, once a submission has failed many. Each keeps the
/// command that shows it again.
pub fn trim_details(cases: &mut [CaseResult]) {
    let mut spent = 0;
    let with_excerpts = cases.iter_mut().filter(|case| case.detail.is_some() && !case.sample);
    for (at, case) in with_excerpts.enumerate() {
        let Some(detail) = &mut case.detail else { continue };
        if spent >= DETAIL_BYTES {
            let again = std::mem::take(&mut detail.again);
            **detail = Detail { input: DROPPED.into(), again, ..Detail::default() };
            continue;
        }
        for part in [
            &mut detail.args,
            &mut detail.files,
            &mut detail.input,
            &mut detail.expected,
            &mut detail.output,
            &mut detail.stderr,
            &mut detail.dialogue,
        ] {
            if at >= WHOLE_DETAILS {
                *part = text::clip(part, CLIPPED_CHARS);
            }
            spent += part.len();
        }
    }
}

/// Each file's name and text, for as long as the texts together are no larger than one input may be.
fn quoted_files(folder: &CaseFolder) -> Vec<(String, String)> {
    let (mut quoted, mut room) = (Vec::new(), SAMPLE_SIZE.0);
    for file in &folder.files {
        let body = clean::read_text(&file.path, Size(room));
        room = room.saturating_sub(body.as_ref().map_or(0, |body| body.len() as u64));
        let body = body.map_or("(too large to show)".into(), text::visible);
        quoted.push((text::inline(&file.name), body));
    }
    quoted
}

/// A sample's files, as feedback quotes them.
pub fn sample_info(case: &Case) -> SampleInfo {
    let quoted = |file: &CaseFile| {
        let body = clean::read_text(file.path()?, SAMPLE_SIZE);
        Some(body.map_or(format!("(more than {SAMPLE_SIZE})"), text::visible))
    };
    let options = case.options();
    SampleInfo {
        args: text::inline(options.typed_args()),
        files: options.files.as_ref().map(quoted_files).unwrap_or_default(),
        answer_files: options.answer_files.as_ref().map(quoted_files).unwrap_or_default(),
        exit_code: if options.exit_code == 0 { None } else { Some(options.exit_code) },
        name: case.name.to_string(),
        input: quoted(&case.input).unwrap_or_default(),
        answer: quoted(&case.answer),
    }
}
