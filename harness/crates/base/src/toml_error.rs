//! Shows a mistake in a TOML file on its line.

use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Error, Result, anyhow};
use serde::de::DeserializeOwned;

use crate::text;

/// An error that shows the line of `span`, with the mistake underlined.
pub fn at(path: &Path, source: &str, span: Range<usize>, message: &str) -> Error {
    let boundary = |at: usize| source.floor_char_boundary(at);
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

/// Rewords serde's list of every key that it knows, as the nearest one is of more use.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_key_is_shown_on_its_line_with_the_nearest_known_one() {
        #[derive(Debug, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Limits {
            memory: u32,
        }
        let read = |source| parse::<Limits>("a.toml".as_ref(), source);
        assert_eq!(read("memory = 1").unwrap().memory, 1);
        let shown = read("# é\nmemry = 1").unwrap_err().to_string();
        assert!(
            shown.contains("did you mean `memory`?") && shown.contains("a.toml:2:1"),
            "{shown}"
        );
    }
}
