//! The terminal's two streams. A reader that has gone away is no error.

use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use judge_base::{lock, text};

use super::{progress, style};

static STDOUT_IS_TAKEN: AtomicBool = AtomicBool::new(false);
static KEPT_NOTES: Mutex<Option<Vec<String>>> = Mutex::new(None);

/// Reserves standard output for a saved report. From now on, all else goes to standard error.
pub fn leave_stdout_alone() {
    STDOUT_IS_TAKEN.store(true, Relaxed);
}

/// Prints text that is not a result, such as progress, on standard error.
pub fn aside(lines: &str) {
    progress::print_above(lines);
}

/// Prints results, and ends the line. Other people's text in it must already be escaped.
pub fn say(lines: impl AsRef<str>) {
    if STDOUT_IS_TAKEN.load(Relaxed) {
        return aside(lines.as_ref());
    }
    progress::above(|| {
        _ = anstream::stdout().write_all(format!("{}\n", lines.as_ref()).as_bytes())
    });
}

/// Passes on a program's standard error, escaped, and without `folder` in its paths.
/// Call it with no bytes when the program ends, to finish a line that it left open.
pub fn echo(bytes: &[u8], folder: Option<&str>) {
    static IS_OPEN: AtomicBool = AtomicBool::new(false);
    let was_open = IS_OPEN.swap(bytes.last().is_some_and(|&byte| byte != b'\n'), Relaxed);
    let mut shown = if bytes.is_empty() && was_open { "\n".into() } else { text::visible(bytes) };
    if let Some(folder) = folder {
        shown = shown.replace(folder, "");
    }
    let _ = std::io::stderr().write_all(shown.as_bytes());
}

/// From now on, each [`note`] is also kept for the saved reports.
pub fn keep_notes() {
    *lock(&KEPT_NOTES) = Some(Vec::new());
}

/// Gives the notes that were kept, and keeps no more.
pub fn take_notes() -> Vec<String> {
    lock(&KEPT_NOTES).take().unwrap_or_default()
}

fn keep(note: &str) {
    if let Some(kept) = lock(&KEPT_NOTES).as_mut() {
        kept.push(note.to_owned());
    }
}

/// Like [`say`], for a result that a report has no field for, and so holds as a note.
pub fn say_and_keep(lines: String) {
    keep(style::without_colours(&lines).trim());
    say(lines);
}

/// Says something that bears on the results, and so belongs in a saved report too.
pub fn note(message: impl AsRef<str>) {
    keep(message.as_ref());
    advise(message);
}

/// Shows a note that is about this command line alone, or that a report holds in its own way.
pub fn advise(message: impl AsRef<str>) {
    aside(&format!(
        "{} {}",
        style::paint(style::WARNING, "note:"),
        text::visible(message.as_ref())
    ));
}

pub fn error(error: &anyhow::Error) {
    progress::clear();
    aside(&format!(
        "{} {}",
        style::paint(style::BAD, "error:"),
        text::visible(format!("{error:#}"))
    ));
}

/// The width in columns of the terminal that results go to, if they go to one.
pub fn width() -> Option<usize> {
    let stream = if STDOUT_IS_TAKEN.load(Relaxed) {
        rustix::stdio::stderr()
    } else {
        rustix::stdio::stdout()
    };
    rustix::termios::tcgetwinsize(stream)
        .ok()
        .map(|size| usize::from(size.ws_col))
        .filter(|&columns| columns > 0)
}
