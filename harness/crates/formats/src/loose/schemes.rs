//! What a file's name says of it, in each way that people name their cases.

use std::sync::LazyLock;

use regex_lite::Regex;

/// Where one input has several answers, the earliest here is taken.
const ANSWER_ENDS: [&str; 9] =
    ["ans", "answer", "a", "sol", "ok", "expected", "exp", "out", "output"];
const ANSWER_WORDS: [&str; 8] =
    ["answer", "answers", "ans", "expected", "output", "outputs", "out", "ou"];
const INPUT_WORDS: [&str; 3] = ["in", "input", "inputs"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileRole {
    Input,
    Recipe,
    /// Of several answers to one input, that with the lowest rank is taken.
    Answer(usize),
}

/// How surely a file with no partner is still part of a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// Like `notes.txt` or `lib.a`: only with its partner.
    OnlyWithPartner,
    /// Like `input.txt`: only where there is no other case.
    LastResort,
    Certain,
}

/// What an input's name has in common with its answer's. Names of different schemes never pair.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PairingKey {
    /// The `1` of `1.in`.
    Stem(String),
    /// The `task.1a` of `task.in.1a`.
    AroundExtension(String),
    /// What stands before and after the word in `test_input_3.txt`.
    AroundWord(String, String),
}

impl PairingKey {
    pub fn to_lowercase(&self) -> Self {
        match self {
            Self::Stem(stem) => Self::Stem(stem.to_lowercase()),
            Self::AroundExtension(name) => Self::AroundExtension(name.to_lowercase()),
            Self::AroundWord(before, after) => {
                Self::AroundWord(before.to_lowercase(), after.to_lowercase())
            }
        }
    }
}

#[derive(Debug)]
pub struct ParsedName {
    pub role: FileRole,
    pub key: PairingKey,
    /// What the file's case is called, without the folder.
    pub name: String,
    pub confidence: Confidence,
}

pub fn role_of_word(word: &str) -> Option<FileRole> {
    let is = |known: &&str| known.eq_ignore_ascii_case(word);
    if INPUT_WORDS.iter().any(is) {
        Some(FileRole::Input)
    } else {
        ANSWER_WORDS.iter().position(is).map(FileRole::Answer)
    }
}

/// Whether a word in lower case marks an input or an answer in some scheme.
pub fn names_a_role(word: &str) -> bool {
    role_of_word(word).is_some() || ANSWER_ENDS.contains(&word)
}

/// Drops a final `.txt` or `.dat`, since Windows adds the first without showing it.
pub fn without_text_end(file: &str) -> &str {
    match file.rsplit_once('.') {
        Some((stem, end)) if ["txt", "dat"].iter().any(|text| end.eq_ignore_ascii_case(text)) => {
            stem
        }
        _ => file,
    }
}

/// Parses names like `1.in`, `1.ans`, `01.a`, `1.out.txt`.
fn by_extension(file: &str) -> Option<ParsedName> {
    let (stem, end) = file.rsplit_once('.')?;
    let end = end.to_ascii_lowercase();
    let role = match end.as_str() {
        "in" | "input" => FileRole::Input,
        "recipe" => FileRole::Recipe,
        _ => FileRole::Answer(ANSWER_ENDS.iter().position(|known| *known == end)?),
    };
    let is_common = matches!(role, FileRole::Answer(_)) && !["ans", "out"].contains(&end.as_str());
    // Templates of build systems, such as config.h.in.
    let is_template = ["Makefile", "MANIFEST", "requirements", "configure"].contains(&stem)
        || [".h", ".pc", ".cmake"].iter().any(|end| stem.ends_with(end));
    let confidence =
        if is_common || is_template { Confidence::OnlyWithPartner } else { Confidence::Certain };
    Some(ParsedName { role, key: PairingKey::Stem(stem.into()), name: stem.into(), confidence })
}

/// Parses names like `task.in.1a`, `task.ou1`, `I.1`.
fn by_inner_extension(file: &str) -> Option<ParsedName> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^(?:(.+\.)(in|out|ou|ans)\.?|([io])\.)(\d[\w-]*)$").expect("a constant")
    });
    let found = PATTERN.captures(file)?;
    let role = match found.get(3) {
        Some(letter) if letter.as_str().eq_ignore_ascii_case("i") => FileRole::Input,
        Some(_) => FileRole::Answer(0),
        None => role_of_word(&found[2])?,
    };
    let name = format!("{}{}", found.get(1).map_or("", |start| start.as_str()), &found[4]);
    Some(ParsedName {
        role,
        key: PairingKey::AroundExtension(name.clone()),
        name,
        confidence: Confidence::Certain,
    })
}

/// Parses names like `input00.txt`, `test_output.txt`, `1_in`.
fn by_word(stem: &str) -> Option<ParsedName> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let word = "expected[_ -]?output|input|output|answer|expected|in|out|ans";
        Regex::new(&format!(r"(?i)^([^.]*?[^a-z.])??({word})([^a-z.][^.]*)?$")).expect("a constant")
    });
    let found = PATTERN.captures(stem)?;
    let role = role_of_word(&found[2]).unwrap_or(FileRole::Answer(0));
    let part = |at| found.get(at).map_or("", |part| part.as_str());
    let is_numbered = stem.contains(|c: char| c.is_ascii_digit());
    let confidence = if is_numbered { Confidence::Certain } else { Confidence::LastResort };
    Some(ParsedName {
        role,
        key: PairingKey::AroundWord(part(1).into(), part(3).into()),
        name: stem.into(),
        confidence,
    })
}

/// Parses a file's name, if it could be part of a case. `folder_role` is what the name of a folder above it says, such as `in/`.
pub fn parse(file: &str, folder_role: Option<FileRole>) -> Option<ParsedName> {
    let stem = without_text_end(file);
    let named = by_extension(stem).or_else(|| by_inner_extension(stem)).or_else(|| by_word(stem));
    let plain = |role, confidence| ParsedName {
        role,
        key: PairingKey::Stem(stem.into()),
        name: stem.into(),
        confidence,
    };
    let is_data = (stem != file || !file.contains('.')) && !stem.eq_ignore_ascii_case("readme");
    match (named, folder_role) {
        // The folder knows better what `in/no_answer_1.txt` is.
        (Some(named), Some(role)) if matches!(named.key, PairingKey::AroundWord(..)) => {
            let word = stem.trim_end_matches(|c: char| c.is_ascii_digit() || "_-".contains(c));
            let agrees = (named.role == FileRole::Input) == (role == FileRole::Input);
            Some(match role_of_word(word) {
                Some(_) if !agrees => named,
                Some(_) => ParsedName { confidence: Confidence::Certain, ..named },
                None => plain(role, Confidence::Certain),
            })
        }
        (Some(named), Some(role)) if is_data && named.confidence == Confidence::OnlyWithPartner => {
            Some(plain(role, Confidence::Certain))
        }
        (Some(named), _) => Some(named),
        (None, Some(role)) if is_data => Some(plain(role, Confidence::Certain)),
        // Polygon's `01`, beside `01.a`.
        (None, _) if file.bytes().all(|byte| byte.is_ascii_digit()) => {
            Some(plain(FileRole::Input, Confidence::LastResort))
        }
        (None, _) if is_data => Some(plain(FileRole::Input, Confidence::OnlyWithPartner)),
        (None, _) => None,
    }
}
