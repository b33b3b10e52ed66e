//! A package's YAML files, read as leniently as real packages need.

use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow};
use judge_base::walk::{self, Bounds};
use judge_base::{Size, clean, text};
use judge_model::Constants;
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::DuplicateKeyPolicy;

const NULL_SPELLINGS: [&str; 5] = ["~", "null", "Null", "NULL", ""];

/// A value, with its file and key for error messages. An absent value is null.
#[derive(Clone, Copy)]
pub struct YamlValue<'a> {
    file: &'a Path,
    key: &'a str,
    value: &'a Value,
}

#[derive(Clone, Default)]
pub struct YamlFile {
    file: PathBuf,
    value: Value,
}

/// Reads a value of a known shape again, with every scalar as its text: a program's
/// arguments `007`, `1e6` and `no` must reach it as they were written. A null key becomes an empty one.
struct AsWritten<'a>(&'a Value);

impl<'de> DeserializeSeed<'de> for AsWritten<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, yaml: D) -> Result<Value, D::Error> {
        match self.0 {
            Value::Null => IgnoredAny::deserialize(yaml).map(|_| Value::Null),
            Value::Array(_) => yaml.deserialize_seq(self),
            Value::Object(_) => yaml.deserialize_map(self),
            _ => String::deserialize(yaml).map(Value::String),
        }
    }
}

impl<'de> Visitor<'de> for AsWritten<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a list or a map")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element_seed(Self(&self.0[list.len()]))? {
            list.push(item);
        }
        Ok(Value::Array(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut map = serde_json::Map::new();
        while let Some(key) = entries.next_key::<Option<String>>()? {
            let shape = match &key {
                Some(key) => self.0.get(key),
                None => NULL_SPELLINGS.iter().find_map(|spelling| self.0.get(spelling)),
            };
            let value = entries.next_value_seed(Self(shape.unwrap_or(&Value::Null)))?;
            map.insert(key.unwrap_or_default(), value);
        }
        Ok(Value::Object(map))
    }
}

impl YamlFile {
    /// An absent file is an empty one.
    pub fn read(file: PathBuf, bounds: Bounds) -> Result<Self> {
        Self::read_with(file, bounds, &Constants::default())
    }

    /// Fills in the `constants` first, since a bare `{{name}}` would be read as a map.
    pub fn read_with(file: PathBuf, bounds: Bounds, constants: &Constants) -> Result<Self> {
        let source = constants.fill(&Self::source(&file, bounds)?);
        Self::parse(file, &source)
    }

    /// For a file whose own tool refuses a repeated key.
    pub fn read_without_repeats(file: PathBuf, bounds: Bounds) -> Result<Self> {
        let source = Self::source(&file, bounds)?;
        Self::parse_with(file, &source, DuplicateKeyPolicy::Error)
    }

    fn source(file: &Path, bounds: Bounds) -> Result<String> {
        if !walk::exists_within(file, bounds)? {
            return Ok(String::new());
        }
        clean::read_text(file, Size::mib(1))
    }

    /// The last of a repeated key counts, as in PyYAML.
    pub fn parse(file: PathBuf, source: &str) -> Result<Self> {
        Self::parse_with(file, source, DuplicateKeyPolicy::LastWins)
    }

    fn parse_with(file: PathBuf, source: &str, repeats: DuplicateKeyPolicy) -> Result<Self> {
        if source.is_empty() {
            return Ok(Self { file, value: Value::Null });
        }
        // BAPCtools lets a numbered case have null for its key.
        let options = || serde_saphyr::options! { null_as_string: true, duplicate_keys: repeats };
        let value = serde_saphyr::from_str_with_options(source, options())
            .and_then(|shape: Value| {
                serde_saphyr::with_deserializer_from_str_with_options(source, options(), |yaml| {
                    AsWritten(&shape).deserialize(yaml)
                })
            })
            .map_err(|error| anyhow!("{error}"))
            .with_context(|| format!("cannot read {}", file.display()))?;
        let document = Self { file, value };
        match document.value {
            Value::Object(_) | Value::Null => Ok(document),
            _ => Err(document.top().error("a map of keys to values")),
        }
    }

    pub fn exists(&self) -> bool {
        self.file.exists()
    }

    pub fn top(&self) -> YamlValue<'_> {
        YamlValue { file: &self.file, key: "the file", value: &self.value }
    }

    pub fn get<'a>(&'a self, key: &'a str) -> YamlValue<'a> {
        self.top().get(key)
    }
}

impl<'a> YamlValue<'a> {
    pub fn absent() -> Self {
        Self { file: Path::new(""), key: "", value: &Value::Null }
    }

    pub fn get(self, key: &'a str) -> Self {
        Self { key, value: &self.value[key], ..self }
    }

    pub fn is_set(self) -> bool {
        !self.value.is_null()
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_set() { self } else { other }
    }

    pub fn is_map(self) -> bool {
        self.value.is_object()
    }

    /// The value as if it were a whole file, with the `constants` filled in.
    pub fn to_file(self, constants: &Constants) -> YamlFile {
        fn fill(value: &Value, constants: &Constants) -> Value {
            match value {
                Value::String(text) => constants.fill(text).into(),
                Value::Array(items) => items.iter().map(|item| fill(item, constants)).collect(),
                Value::Object(map) => {
                    map.iter().map(|(key, item)| (key.clone(), fill(item, constants))).collect()
                }
                other => other.clone(),
            }
        }
        YamlFile { file: self.file.to_owned(), value: fill(self.value, constants) }
    }

    pub fn is_list(self) -> bool {
        self.value.is_array()
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        self.value.as_array().into_iter().flatten().map(move |value| Self { value, ..self })
    }

    pub fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        let map = self.value.as_object().into_iter().flatten();
        map.map(move |(key, value)| (key.as_str(), Self { key, value, ..self }))
    }

    /// A note for each of its keys that is not among the `known`.
    pub fn unknown_keys(self, known: &[&str]) -> Vec<String> {
        let note = |(key, _)| {
            let hint = text::suggestion(key, known.iter().copied());
            format!("skipped the unknown key `{key}` in {}{hint}", self.file.display())
        };
        self.entries().filter(|(key, _)| !known.contains(key)).map(note).collect()
    }

    pub fn error(self, wanted: &str) -> Error {
        let found = text::clip(&self.value.to_string(), 80);
        anyhow!("{}: {} must be {wanted}, not {found}", self.file.display(), self.key)
    }

    pub fn text(self) -> Result<Option<String>> {
        match self.value {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text.clone())),
            _ => Err(self.error("a single value")),
        }
    }

    /// A text that may be given for each language or as a map with a `name`. English is preferred.
    pub fn english_text(self) -> Option<String> {
        let first = self.entries().next().map_or(self, |(_, first)| first);
        self.get("en").or(self.get("name")).or(first).text().ok().flatten()
    }

    pub fn as_bool(self) -> Option<bool> {
        match self.value.as_str()?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    /// A list's items, or the words of a string.
    pub fn words(self) -> Result<Vec<String>> {
        match self.value {
            Value::Array(items) => {
                items.iter().filter_map(|value| Self { value, ..self }.text().transpose()).collect()
            }
            _ => Ok(self
                .text()?
                .iter()
                .flat_map(|text| text.split_whitespace())
                .map(Into::into)
                .collect()),
        }
    }

    pub fn numbers(self) -> Result<Vec<f64>> {
        let number = |word: &String| word.parse().ok().filter(|number: &f64| !number.is_nan());
        self.words()?
            .iter()
            .map(|word| number(word).ok_or_else(|| self.error("a number")))
            .collect()
    }

    /// A number from `low` to `high`.
    pub fn within(self, low: f64, high: f64) -> Result<Option<f64>> {
        match self.numbers()?[..] {
            [] => Ok(None),
            [number] if (low..=high).contains(&number) => Ok(Some(number)),
            _ => Err(self.error(&format!("a number from {low} to {high}"))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::yaml;

    #[test]
    fn every_scalar_stays_as_it_was_written() {
        let file = yaml("args: [007, 1e6, no, 0x10, 1.50]\nempty:\nquoted: 'null'");
        assert_eq!(file.get("args").words().unwrap(), ["007", "1e6", "no", "0x10", "1.50"]);
        assert!(!file.get("empty").is_set());
        assert_eq!(file.get("quoted").text().unwrap().unwrap(), "null");
    }

    #[test]
    fn keys_stay_as_they_were_written_and_may_be_merged() {
        let file = yaml("a: &a {007: x, no: y}\nb: {<<: *a, 1.50: z}");
        let entries = file.get("b").entries();
        let shown: Vec<_> = entries
            .map(|(key, value)| format!("{key}={}", value.text().unwrap().unwrap()))
            .collect();
        assert_eq!(shown, ["007=x", "1.50=z", "no=y"]);
    }

    #[test]
    fn a_null_key_is_an_empty_one_and_a_text_that_looks_like_one_is_kept() {
        let file = yaml(
            "data:\n- ~: a\n- null: b\n- : c\n- '': d\n- 'null': e\n-   ~: |\n      - null: f\n",
        );
        let entries = file.get("data").items().flat_map(YamlValue::entries);
        let shown: Vec<_> = entries
            .map(|(key, value)| format!("{key}={}", value.text().unwrap().unwrap()))
            .collect();
        assert_eq!(shown, ["=a", "=b", "=c", "=d", "null=e", "=- null: f\n"]);
    }

    #[test]
    fn the_last_of_a_repeated_key_counts() {
        let file = yaml("a: 1\nb: [x]\na: 2\nb: [y]\nc:\nc: z");
        assert_eq!(
            ["a", "b", "c"].map(|key| file.get(key).words().unwrap().concat()),
            ["2", "y", "z"]
        );
    }

    #[test]
    fn an_error_names_the_file_and_the_line_or_the_key() {
        let error = YamlFile::parse("a.yaml".into(), "a: 1\nb: c: d\n").err().unwrap();
        let shown = format!("{error:#}");
        assert!(shown.contains("a.yaml") && shown.contains("line 2"), "{shown}");
        let error = yaml("memory: lots").get("memory").within(1.0, 9.0).unwrap_err();
        assert_eq!(error.to_string(), "a.yaml: memory must be a number, not \"lots\"");
    }
}
