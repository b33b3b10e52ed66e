//! The lines that `judge batch` reads: one JSON request each, of a bounded size.

use std::io::{self, BufRead, BufReader, Read};

use anyhow::{Context, Result, anyhow, bail, ensure};
use judge_base::{Size, encoding, text};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::settings::ProblemSettings;

const MAX_LINE: Size = Size::mib(64);
const MAX_SOURCE: Size = Size::mib(1);
const MAX_CASES: usize = 10_000;

/// Hands out the lines of a stream as they come, less the blank ones.
pub struct RequestLines {
    stream: Box<dyn BufRead + Send>,
    count: u64,
}

pub struct RequestLine {
    /// Counted from 1.
    pub number: u64,
    /// Only the start of the line, if it is too long.
    bytes: Vec<u8>,
}

pub struct BatchRequest {
    pub language: Option<String>,
    pub source: String,
    pub cases: RequestCases,
    pub settings: RequestSettings,
}

pub enum RequestCases {
    Target(String),
    Inline(Vec<InlineCase>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `input` and `answer`")]
pub struct InlineCase {
    pub input: String,
    pub answer: Option<String>,
}

/// The problem keys of a request.
pub struct RequestSettings {
    pub parsed: ProblemSettings,
    pub as_given: Map<String, Value>,
}

impl RequestLines {
    pub fn new(stream: impl Read + Send + 'static) -> io::Result<Self> {
        let stream = BufReader::with_capacity(1 << 16, encoding::without_bom(stream));
        Ok(Self { stream: Box::new(stream), count: 0 })
    }

    pub fn next_line(&mut self) -> io::Result<Option<RequestLine>> {
        loop {
            let mut bytes = Vec::new();
            if (&mut self.stream).take(MAX_LINE.0 + 1).read_until(b'\n', &mut bytes)? == 0 {
                return Ok(None);
            }
            self.count += 1;
            bytes.pop_if(|last| *last == b'\n');
            let is_too_long = bytes.len() as u64 > MAX_LINE.0;
            if is_too_long {
                self.stream.skip_until(b'\n')?;
            } else if bytes.starts_with("\u{feff}".as_bytes()) {
                // Files that were joined with `cat` each bring their own mark.
                bytes.drain(..3);
            }
            if is_too_long || !bytes.trim_ascii().is_empty() {
                return Ok(Some(RequestLine { number: self.count, bytes }));
            }
        }
    }
}

/// Keeps each field as soon as it is read, so that a line which goes wrong later still has its `id`.
struct FieldCollector<'a>(&'a mut Map<String, Value>);

impl<'de> Visitor<'de> for FieldCollector<'_> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some((key, value)) = fields.next_entry::<String, Value>()? {
            if self.0.contains_key(&key) {
                return Err(serde::de::Error::custom(format!("`{key}` comes twice")));
            }
            self.0.insert(key, value);
        }
        Ok(())
    }
}

impl RequestLine {
    /// The request's `id`, which is null if it cannot be read, and the request or what is wrong with it.
    pub fn parse(self) -> (Value, Result<BatchRequest>) {
        let mut fields = Map::new();
        let mut json = serde_json::Deserializer::from_slice(&self.bytes);
        let read = json.deserialize_map(FieldCollector(&mut fields)).and_then(|()| json.end());
        let id = fields.remove("id").unwrap_or_default();
        let request = match read {
            _ if self.bytes.len() as u64 > MAX_LINE.0 => Err(anyhow!(
                "the line is longer than the limit of {MAX_LINE}; put large cases in a folder, and name it as `target`"
            )),
            Err(error) => Err(anyhow!("the line is not a JSON request: {error}")),
            Ok(()) => check_id(&id).and_then(|()| BatchRequest::from_fields(fields)),
        };
        (id, request)
    }
}

fn check_id(id: &Value) -> Result<()> {
    ensure!(!id.is_null(), "the request has no `id`");
    // Such a number was rounded as it was read, so the answer would carry another.
    let is_rounded = id.is_f64() && id.as_f64().is_some_and(|number| number.abs() >= 2f64.powi(53));
    ensure!(!is_rounded, "`id` is a number of more than 64 bits; write it as a string");
    Ok(())
}

fn take<T: for<'de> Deserialize<'de>>(
    fields: &mut Map<String, Value>,
    key: &str,
) -> Result<Option<T>> {
    serde_json::from_value(fields.remove(key).unwrap_or_default())
        .with_context(|| format!("`{key}`"))
}

impl BatchRequest {
    fn from_fields(mut fields: Map<String, Value>) -> Result<Self> {
        let language = take(&mut fields, "language")?;
        let source: String = take(&mut fields, "source")?.context("the request has no `source`")?;
        ensure!(
            source.len() as u64 <= MAX_SOURCE.0,
            "`source` is longer than the limit of {MAX_SOURCE}"
        );
        let target = take(&mut fields, "target")?;
        let cases = take::<Vec<InlineCase>>(&mut fields, "cases")?;
        let settings = RequestSettings::from_fields(fields)?;
        let cases = match (target, cases) {
            (Some(target), None) => RequestCases::Target(target),
            (None, Some(cases)) => {
                ensure!(!cases.is_empty(), "`cases` is empty");
                ensure!(cases.len() <= MAX_CASES, "`cases` passes the limit of {MAX_CASES} cases");
                RequestCases::Inline(cases)
            }
            (None, None) => bail!("the request has neither `target` nor `cases`"),
            (Some(_), Some(_)) => bail!("the request has both `target` and `cases`; give one"),
        };
        Ok(Self { language, source, cases, settings })
    }
}

impl RequestSettings {
    fn from_fields(as_given: Map<String, Value>) -> Result<Self> {
        let parsed = ProblemSettings::deserialize(&as_given).map_err(|error| {
            // Serde's message does not say which key had the wrong value.
            let fails_alone = |(key, value): &(&String, &Value)| {
                let alone = Map::from_iter([((*key).clone(), (*value).clone())]);
                ProblemSettings::deserialize(&alone).is_err()
            };
            let key = as_given.iter().find(fails_alone).map_or("", |(key, _)| key);
            anyhow!("`{}`: {error}", text::clip(key, 40))
        })?;
        ensure!(parsed.path.is_none(), "a request names its folder as `target`, and not as `path`");
        Ok(Self { parsed, as_given })
    }
}
