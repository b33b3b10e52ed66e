//! Finds what a problem says of itself: its title, statement and credits. Only an export needs them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::{Size, clean, walk};
use judge_model::Metadata;

use crate::yaml::{YamlFile, YamlValue};

/// The folders where the formats keep a statement, the likeliest first.
const STATEMENT_FOLDERS: [&str; 6] = [
    "statement",
    "problem_statement",
    "testo",
    "statements/.pdf/english",
    "statements/.pdf/russian",
    "",
];
const STATEMENT_STEMS: [&str; 5] = ["problem", "statement", "testo", "task", "english"];
/// The keys of `problem.yaml` that mean the same in every version of that format.
const CREDIT_KEYS: [&str; 3] = ["uuid", "license", "rights_owner"];

pub struct Description {
    pub title: String,
    pub source: Option<String>,
    pub author: Option<String>,
    /// Those of `uuid`, `license` and `rights_owner` that are stated.
    pub credits: Vec<(&'static str, String)>,
    /// The Markdown, LaTeX and PDF statements, with the English ones first.
    pub statements: Vec<PathBuf>,
    /// The files that contestants may download, by name.
    pub attachments: Vec<(String, PathBuf)>,
}

fn is_statement(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (stem, language, end) = match name.split('.').collect::<Vec<_>>()[..] {
        [stem, end] => (stem, "en", end),
        [stem, language, end] => (stem, language, end),
        _ => return false,
    };
    STATEMENT_STEMS.contains(&stem)
        && is_language_code(language)
        && ["md", "tex", "pdf"].contains(&end)
}

/// Whether `word` is like `sv` or `pt-BR`. Any other, as in `problem.editorial.md`, may mark a secret.
fn is_language_code(word: &str) -> bool {
    let language = word.split(['-', '_']).next().unwrap_or_default();
    matches!(language.len(), 2 | 3)
        && !["sol", "ans", "tut", "key", "old", "bak"].contains(&language)
}

/// The language in a name such as `problem.sv.tex`, or else English.
pub fn language_of(statement: &Path) -> &str {
    Path::new(statement.file_stem().unwrap_or_default())
        .extension()
        .and_then(|code| code.to_str())
        .unwrap_or("en")
}

/// A text, or from a map its English text or its name.
fn plain(value: YamlValue) -> Option<String> {
    let first = value.entries().next().map_or(value, |(_, first)| first);
    value.get("en").or(value.get("name")).or(first).text().ok().flatten()
}

fn heading(statement: &Path) -> Option<String> {
    statement.extension().filter(|end| *end == "md")?;
    let text = clean::read_text(statement, Size::mib(16)).ok()?;
    Some(text.trim_start().lines().next()?.strip_prefix("# ")?.trim().to_owned())
}

fn polygon_title(root: &Path) -> Option<String> {
    let text = clean::read_text(&root.join("problem.xml"), Size::mib(16)).ok()?;
    let document = roxmltree::Document::parse(&text).ok()?;
    let names = document.descendants().filter(|node| node.has_tag_name("name"));
    let name = names.min_by_key(|node| node.attribute("language") != Some("english"))?;
    name.attribute("value").map(str::to_owned)
}

impl Description {
    pub fn read(meta: &Metadata) -> Result<Self> {
        let root = &meta.root;
        let [kattis, cms] =
            ["problem.yaml", "task.yaml"].map(|name| YamlFile::read(root.join(name), root));
        let (kattis, cms) = (kattis?, cms?);
        let mut statements: Vec<_> =
            STATEMENT_FOLDERS.iter().flat_map(|folder| walk::entries(&root.join(folder))).collect();
        statements.retain(|path| is_statement(path) && path.is_file());
        statements.iter().try_for_each(|path| walk::exists_within(path, root).map(drop))?;
        statements.sort_by_key(|path| language_of(path) != "en");
        let mut attachments = Vec::new();
        for folder in ["attachments", "att", "tools/attachments"].map(|name| root.join(name)) {
            if walk::exists_within(&folder, root)? {
                for file in walk::files(&folder, root, |_| false)?.files {
                    attachments.push((file.name.clone(), file.usable()?.to_owned()));
                }
            }
        }
        let stated = plain(kattis.get("name").or(cms.get("title")).or(cms.get("nome")));
        let title = meta.title.clone().or(stated).or_else(|| polygon_title(root));
        let credits = kattis.get("credits");
        let authors = kattis.get("author").or(credits.get("authors")).or(credits);
        let listed =
            || authors.words().ok().filter(|names| !names.is_empty()).map(|names| names.join(", "));
        Ok(Self {
            title: title
                .or_else(|| statements.iter().find_map(|path| heading(path)))
                .unwrap_or(meta.name.clone()),
            source: meta.source.clone().or(plain(kattis.get("source"))),
            author: authors.text().ok().flatten().or_else(listed),
            credits: CREDIT_KEYS
                .into_iter()
                .filter_map(|key| Some((key, plain(kattis.get(key))?)))
                .collect(),
            statements,
            attachments,
        })
    }
}
