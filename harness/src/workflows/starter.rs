//! The text that a new source starts with: the user's template, or else a bare program.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use judge_languages::{Languages, languages_of};

use crate::load::personal;

const BUILT_IN: &[(&str, &str)] = &[
    ("c", "#include <stdio.h>\n\nint main(void) {\n    return 0;\n}\n"),
    (
        "cpp",
        "#include <bits/stdc++.h>\nusing namespace std;\n\nint main() {\n    ios::sync_with_stdio(false);\n    cin.tie(nullptr);\n}\n",
    ),
    ("go", "package main\n\nfunc main() {\n}\n"),
    (
        "java",
        "import java.io.*;\nimport java.util.*;\n\nclass Main {\n    public static void main(String[] args) throws IOException {\n        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));\n    }\n}\n",
    ),
    ("javascript", "const lines = require(\"fs\").readFileSync(0, \"utf8\").split(\"\\n\");\n"),
    ("kotlin", "fun main() {\n}\n"),
    ("pypy", PYTHON),
    ("python", PYTHON),
    (
        "rust",
        "fn main() {\n    let input = std::io::read_to_string(std::io::stdin()).unwrap();\n    let mut words = input.split_ascii_whitespace();\n}\n",
    ),
];
const PYTHON: &str = "import sys\n\ninput = sys.stdin.readline\n";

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
        None => Ok(BUILT_IN.iter().find(|(known, _)| known == id).map_or("", |row| row.1).into()),
    }
}

/// The extension of new sources: that of the `language`, or else of the user's first template, or else C++'s.
pub fn extension(language: Option<&str>, languages: &Languages) -> String {
    let is_wanted = |id: &&str| language.is_none_or(|wanted| wanted == *id);
    let templates = personal::templates();
    let template =
        templates.iter().find(|path| languages_of(languages, path).iter().any(is_wanted));
    let own = template.and_then(|path| path.extension()?.to_str());
    let usual = || languages.get(language?)?.extensions.as_ref()?.first().map(String::as_str);
    own.or_else(usual).unwrap_or("cpp").to_owned()
}
