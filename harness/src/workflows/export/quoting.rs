//! Makes names and texts safe to write in a package.

use judge_base::text::shell_word;

/// A name that every system takes for a file.
pub fn portable_name(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    let name = name.replace('/', "-").replace(|c| !is_plain(c), "_");
    Some(name.trim_matches('-')).filter(|name| !name.is_empty()).unwrap_or("_").to_owned()
}

/// A text in quotes, which JSON, YAML and TOML all read back unchanged.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub fn quoted_list(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let texts: Vec<_> = texts.into_iter().map(|text| quoted(text.as_ref())).collect();
    format!("[{}]", texts.join(", "))
}

/// The words as arguments in a shell script, each after a space.
pub fn shell_words(words: &[String]) -> String {
    words.iter().map(|word| format!(" {}", shell_word(word))).collect()
}
