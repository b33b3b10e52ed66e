//! Colours and alignment. No meaning rests on colour alone.

use std::fmt::Display;
use std::path::Path;

use anstyle::{AnsiColor, Style};
use judge_base::text;
use judge_model::Verdict;
use unicode_width::UnicodeWidthStr;

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

const SHORT_NAME_COLUMNS: usize = 30;

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn of_verdict(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Ac => GOOD,
        Verdict::Wa | Verdict::Pe => BAD,
        Verdict::Tle | Verdict::Mle | Verdict::Ole => WARNING,
        Verdict::Re | Verdict::Ce => AnsiColor::Magenta.on_default(),
        Verdict::Je => AnsiColor::Cyan.on_default(),
        Verdict::Skip => DIM,
    }
}

pub fn verdict(verdict: Verdict) -> String {
    paint(of_verdict(verdict).bold(), verdict)
}

/// The columns that `text` takes, leaving out its colours.
pub fn width(text: &str) -> usize {
    anstream::adapter::strip_str(text).map(UnicodeWidthStr::width).sum()
}

/// The columns that the widest of `texts` takes.
pub fn widest(texts: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
    texts.into_iter().map(|text| width(text.as_ref())).max().unwrap_or(0)
}

pub fn without_colours(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

pub fn pad(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(width(text))))
}

/// Cuts the middle out of plain text that is wider than `columns`.
pub fn fit(text: &str, columns: usize) -> String {
    if text.width() <= columns {
        return text.to_owned();
    }
    let mut cuts = text.char_indices().map(|(at, _)| at);
    let start =
        cuts.clone().take_while(|&at| text[..at].width() <= columns / 3).last().unwrap_or(0);
    let end = cuts.rfind(|&at| text[at..].width() + 2 > columns - columns / 3).unwrap_or(0);
    format!("{}…{}", &text[..start], &text[end..])
}

/// Starts the first line with `label`, and lines the others up under its text.
pub fn hang(label: &str, lines: &str) -> String {
    format!(
        "{label}{}",
        lines.trim_end_matches('\n').replace('\n', &format!("\n{}", " ".repeat(width(label))))
    )
}

/// A path to show: relative to the working folder if it lies below that, and escaped.
pub fn path(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    text::inline(path.strip_prefix(here).unwrap_or(path).as_os_str().as_encoded_bytes())
}

/// Shortens each path to its file name and as few folders as tell it from the others.
pub fn short_names(labels: &[&str]) -> Vec<String> {
    let ending = |label: &str, parts: usize| {
        let start = label.trim_end_matches('/').rmatch_indices('/').nth(parts - 1);
        text::inline(&label[start.map_or(0, |(slash, _)| slash + 1)..])
    };
    let short = |label: &&str| {
        let is_own = |&parts: &usize| {
            labels
                .iter()
                .all(|other| other == label || ending(other, parts) != ending(label, parts))
        };
        // A label with a space may be a command line, which must not be cut at its slashes.
        let parts = if label.contains(' ') { None } else { (1..20).find(is_own) };
        fit(&parts.map_or(text::inline(label), |parts| ending(label, parts)), SHORT_NAME_COLUMNS)
    };
    labels.iter().map(short).collect()
}
