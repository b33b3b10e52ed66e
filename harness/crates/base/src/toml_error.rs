//! Shows a mistake in a TOML file on its line.

use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Error, Result, anyhow};
use serde::de::DeserializeOwned;

use crate::text;

/// An error that shows the line of `span`, with the mistake underlined.
pub fn at(path: &Path, source: &str, span: Range<usize>, message: &str) -> Error {
    let boundary = |at: usize| {
        (0..=at.min(source.len())).rev().find(|&at| source.is_char_boundary(at)).unwrap_or(0)
    };
    let start = boundary(span.start);
    // A table's span covers many lines, and its first says enough.
    let end = boundary(span.end.max(start))
        .min(source[start..].find('\n').map_or(source.len(), |length| start + length));
    let name = path.display().to_string();
    let snippet =
        Snippet::source(source).path(&name).annotation(AnnotationKind::Primary.span(start..end));
    let shown = Renderer::plain()
        .render(&[Level::ERROR.no_name().primary_title(text::clip(message, 400)).element(snippet)]);
    anyhow!("{shown}")
}

/// Serde lists every key that it knows; the nearest one is more use.
fn with_nearest_key(message: &str) -> String {
    let quoted: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    let kind = if message.starts_with("unknown field") { "key" } else { "value" };
    match quoted.split_first() {
        Some((typed, known)) if message.starts_with("unknown ") => {
            match text::nearest(typed, known.iter().copied()) {
                Some(nearest) => format!("unknown {kind} `{typed}`; did you mean `{nearest}`?"),
                None => format!("unknown {kind} `{typed}`; here it can be {}", known.join(", ")),
            }
        }
        _ => message.to_owned(),
    }
}

pub fn parse<T: DeserializeOwned>(path: &Path, source: &str) -> Result<T> {
    toml::from_str(source).map_err(|error| match error.span() {
        Some(span) => at(path, source, span, &with_nearest_key(error.message())),
        None => anyhow!("{}: {}", path.display(), error.message()),
    })
}
