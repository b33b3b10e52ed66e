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
    pub fail_fast: Option<bool>,
}

pub enum RequestCases {
    Target(String),
    Inline(Vec<InlineCase>),
    /// The suite that the request's `tests` names.
    Suite,
    Statements {
        tests: Vec<String>,
        setup: String,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `input` and `answer`")]
pub struct InlineCase {
    pub input: String,
    pub answer: Option<Answers>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an `answer` must be a text, or a list of texts")]
pub enum Answers {
    One(String),
    AnyOf(Vec<String>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InlineChecker {
    pub language: Option<String>,
    pub source: String,
}

/// The problem keys of a request.
pub struct RequestSettings {
    pub parsed: ProblemSettings,
    pub as_given: Map<String, Value>,
    /// The request's own checker. `parsed` names it once it has been written to a file.
    pub checker: Option<InlineChecker>,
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
    pub fn parse(mut self) -> (Value, Result<BatchRequest>) {
        let halves = lone_surrogates(&self.bytes);
        let (mut fields, read) = self.fields_with(&halves, b"fffd");
        // A source may be damaged, but any other change could make a right program wrong.
        let mut damaged = None;
        if !halves.is_empty() {
            let (other, _) = self.fields_with(&halves, b"fffc");
            let differs = |key: &&String| *key != "source" && fields.get(*key) != other.get(*key);
            damaged = fields.keys().find(differs).cloned();
        }
        let id = fields.remove("id").unwrap_or_default();
        let request = match (read, damaged) {
            _ if self.bytes.len() as u64 > MAX_LINE.0 => Err(anyhow!(
                "the line is longer than the limit of {MAX_LINE}; put large cases in a folder, and name it as `target`"
            )),
            (Err(error), _) => Err(anyhow!("the line is not a JSON request: {error}")),
            (_, Some(key)) => Err(anyhow!(
                "`{}` holds half of a surrogate pair, which has no form in UTF-8",
                text::clip(&key, 40)
            )),
            _ => check_id(&id).and_then(|()| BatchRequest::from_fields(fields)),
        };
        (id, request)
    }

    /// Writes the `digits` at each of the `places`, and reads as many fields as it can.
    fn fields_with(
        &mut self,
        places: &[usize],
        digits: &[u8; 4],
    ) -> (Map<String, Value>, serde_json::Result<()>) {
        for &at in places {
            self.bytes[at..at + 4].copy_from_slice(digits);
        }
        let mut fields = Map::new();
        let mut json = serde_json::Deserializer::from_slice(&self.bytes);
        let read = json.deserialize_map(FieldCollector(&mut fields)).and_then(|()| json.end());
        (fields, read)
    }
}

fn check_id(id: &Value) -> Result<()> {
    ensure!(!id.is_null(), "the request has no `id`");
    // Such a number was rounded as it was read, so the answer would carry another.
    let is_rounded = id.is_f64() && id.as_f64().is_some_and(|number| number.abs() >= 2f64.powi(53));
    ensure!(!is_rounded, "`id` is a number of more than 64 bits; write it as a string");
    Ok(())
}

fn check_source(source: &str) -> Result<()> {
    ensure!(
        source.len() as u64 <= MAX_SOURCE.0,
        "`source` is longer than the limit of {MAX_SOURCE}"
    );
    Ok(())
}

fn check_count(key: &str, count: usize) -> Result<()> {
    ensure!(count > 0, "`{key}` is empty");
    ensure!(count <= MAX_CASES, "`{key}` passes the limit of {MAX_CASES} cases");
    Ok(())
}

/// Python's `json.dumps` writes half of a surrogate pair as an escape, but no text can hold one.
/// This gives the place of each one's digits.
fn lone_surrogates(line: &[u8]) -> Vec<usize> {
    let unit_at = |at: usize| {
        let digits = line.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut at, mut places) = (0, Vec::new());
    while let Some(skipped) = line.get(at..).and_then(|rest| rest.iter().position(|&b| b == b'\\'))
    {
        at += skipped;
        match (unit_at(at), unit_at(at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => at += 10,
            (Some(0xD800..0xE000), _) => places.push(at + 2),
            _ => {}
        }
        at += 2;
    }
    places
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
        check_source(&source)?;
        let fail_fast = take(&mut fields, "fail_fast")?;
        let target = take(&mut fields, "target")?;
        let cases = take::<Vec<InlineCase>>(&mut fields, "cases")?;
        let setup = take::<String>(&mut fields, "setup")?;
        // As a path, `tests` is a problem key like any other.
        let is_list = fields.get("tests").is_some_and(Value::is_array);
        let tests = if is_list { take::<Vec<String>>(&mut fields, "tests")? } else { None };
        let settings = RequestSettings::from_fields(fields)?;
        let has_suite = settings.parsed.tests.is_some();
        ensure!(setup.is_none() || is_list, "`setup` goes with `tests` that are a list");
        let cases = match (target, cases, tests) {
            (Some(target), None, None) => RequestCases::Target(target),
            (None, None, None) if has_suite => RequestCases::Suite,
            (None, Some(cases), None) if !has_suite => {
                check_count("cases", cases.len())?;
                RequestCases::Inline(cases)
            }
            (None, None, Some(tests)) => {
                check_count("tests", tests.len())?;
                RequestCases::Statements { tests, setup: setup.unwrap_or_default() }
            }
            (None, None, None) => bail!("the request has neither `target` nor `cases` nor `tests`"),
            (Some(_), Some(_), _) => bail!("the request has both `target` and `cases`; give one"),
            _ => bail!("the request has `tests` besides `target` or `cases`; give one"),
        };
        Ok(Self { language, source, cases, settings, fail_fast })
    }
}

impl RequestSettings {
    fn from_fields(as_given: Map<String, Value>) -> Result<Self> {
        let (mut keys, mut checker) = (as_given.clone(), None::<InlineChecker>);
        if keys.get("checker").is_some_and(Value::is_object) {
            checker = take(&mut keys, "checker")?;
        }
        if let Some(checker) = &checker {
            check_source(&checker.source).context("`checker`")?;
        }
        let parsed = ProblemSettings::deserialize(&keys).map_err(|error| {
            // Serde's message does not say which key had the wrong value.
            let fails_alone = |(key, value): &(&String, &Value)| {
                let alone = Map::from_iter([((*key).clone(), (*value).clone())]);
                ProblemSettings::deserialize(&alone).is_err()
            };
            let key = keys.iter().find(fails_alone).map_or("", |(key, _)| key);
            anyhow!("`{}`: {error}", text::clip(key, 40))
        })?;
        ensure!(parsed.path.is_none(), "a request names its folder as `target`, and not as `path`");
        Ok(Self { parsed, as_given, checker })
    }
}
