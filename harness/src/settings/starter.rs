//! The text that a new source starts with: the user's template, or else a bare program.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use judge_languages::{Languages, languages_of};

use super::personal;

/// The extension of new sources, where the user has chosen no language and has no template.
const USUAL_EXTENSION: &str = "cpp";

/// What a new file at `source` holds. Its extension gives the language.
pub fn text_for(source: &Path, languages: &Languages) -> Result<Vec<u8>> {
    let ids = languages_of(languages, source);
    let id = ids
        .first()
        .with_context(|| format!("{} is in no language that the judge knows", source.display()))?;
    let mut templates = personal::templates();
    templates.retain(|path| languages_of(languages, path).contains(id));
    match templates.iter().min_by_key(|path| path.extension() != source.extension()) {
        Some(path) => fs::read(path).with_context(|| format!("cannot read {}", path.display())),
        None => Ok(languages[*id].rules.starter.into()),
    }
}

/// The extension of new sources: that of the `language`, or else of the user's first template.
pub fn extension(language: Option<&str>, languages: &Languages) -> String {
    let is_wanted = |id: &&str| language.is_none_or(|wanted| wanted == *id);
    let templates = personal::templates();
    let template =
        templates.iter().find(|path| languages_of(languages, path).iter().any(is_wanted));
    let own = template.and_then(|path| path.extension()?.to_str());
    let usual = || languages.get(language?)?.extensions.as_ref()?.first().map(String::as_str);
    own.or_else(usual).unwrap_or(USUAL_EXTENSION).to_owned()
}
