//! What a problem says of itself: its title, statement and credits. Only an export needs them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::walk::{self, Bounds};
use judge_base::{Size, clean};
use judge_languages::extension_of;
use judge_model::Metadata;

const STATEMENT_STEMS: [&str; 5] = ["problem", "statement", "testo", "task", "english"];

#[derive(Default)]
pub struct Description {
    /// The title that the settings or the package state, or else the first heading of a statement.
    pub(crate) title: Option<String>,
    pub(crate) source: Option<String>,
    pub(crate) author: Option<String>,
    /// Those of `uuid`, `license` and `rights_owner` that are stated.
    pub(crate) credits: BTreeMap<&'static str, String>,
    /// The Markdown, LaTeX and PDF statements, with the English ones first.
    pub(crate) statements: Vec<PathBuf>,
    /// All that lies in a statement's folder and could be a translation, a part or an editorial.
    pub(crate) documents: BTreeSet<PathBuf>,
    /// The package's other files for people, which no export holds, by their paths in it.
    pub(crate) left_out: Vec<String>,
    /// The files that contestants may download, by name.
    pub(crate) attachments: Vec<(String, PathBuf)>,
    /// The folders that the problem shares with others.
    shared: Vec<PathBuf>,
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
pub fn statement_language(statement: &Path) -> &str {
    Path::new(statement.file_stem().unwrap_or_default())
        .extension()
        .and_then(|code| code.to_str())
        .unwrap_or("en")
}

fn heading(statement: &Path) -> Option<String> {
    let text = || clean::read_text(statement, Size::mib(16)).ok();
    match extension_of(statement) {
        "md" => Some(text()?.trim_start().lines().next()?.strip_prefix("# ")?.trim().to_owned()),
        "tex" => problem_name(&text()?),
        _ => None,
    }
}

/// The title of a Kattis statement in LaTeX. One that has commands is spelled out in a comment.
fn problem_name(latex: &str) -> Option<String> {
    let after = |start| latex.lines().find_map(|line| line.trim().strip_prefix(start));
    let name = match after("%% plainproblemname:") {
        Some(plain) => plain,
        None => after("\\problemname{")?.rsplit_once('}')?.0,
    };
    Some(name.trim().to_owned()).filter(|name| !name.is_empty())
}

impl Description {
    pub(crate) fn of(meta: &Metadata) -> Self {
        Self {
            title: meta.title.clone(),
            source: meta.source.clone(),
            shared: meta.shared.clone(),
            ..Self::default()
        }
    }

    /// Where links may lead from the problem's folder `root`.
    pub(crate) fn bounds<'a>(&'a self, root: &'a Path) -> Bounds<'a> {
        Bounds { own: root, shared: &self.shared }
    }

    /// Takes this title, unless it has one already.
    pub(crate) fn add_title(&mut self, title: Option<String>) {
        self.title = self.title.take().or(title);
    }

    /// The first heading of a statement.
    pub(crate) fn heading(&self) -> Option<String> {
        self.statements.iter().find_map(|path| heading(path))
    }

    /// Adds the statements in these `folders` of `root`, which are given the likeliest first.
    pub(crate) fn add_statements(&mut self, root: &Path, folders: &[&str]) -> Result<()> {
        for path in folders.iter().flat_map(|folder| walk::entries(&root.join(folder))) {
            let is_new = !self.statements.contains(&path);
            if is_new
                && is_statement(&path)
                && path.is_file()
                && walk::exists_within(&path, self.bounds(root))?
            {
                self.statements.push(path);
            }
        }
        self.statements.sort_by_key(|path| statement_language(path) != "en");
        Ok(())
    }

    /// Takes note of the documents in `folders` that are meant for statements alone.
    pub(crate) fn add_documents(&mut self, root: &Path, folders: &[&str]) {
        for path in folders.iter().flat_map(|folder| walk::entries(&root.join(folder))) {
            if ["md", "tex", "pdf", "typ", "html"].contains(&extension_of(&path)) {
                self.documents.insert(path);
            }
        }
    }

    pub(crate) fn add_attachments(&mut self, root: &Path, folder: &str) -> Result<()> {
        let folder = root.join(folder);
        if walk::exists_within(&folder, self.bounds(root))? {
            for file in walk::files(&folder, self.bounds(root), |_| false)?.files {
                self.attachments.push((file.name.clone(), file.usable()?.to_owned()));
            }
        }
        Ok(())
    }
}
