//! Puts the files that a C, C++ or Rust program includes into its own text, as other judges take
//! a program without the folders around it.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use judge_model::SourceTree;
use regex_lite::{Captures, Regex};

static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^[ \t]*#\s*include\s*["<]([^">\n]+)[">]"#).expect("a constant")
});

/// The names in a C or C++ source's `#include` lines.
pub fn included_names(text: &str) -> impl Iterator<Item = &str> {
    INCLUDE.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str()))
}

/// `path` with each `..` resolved, without asking the disk.
fn normal(path: &Path) -> PathBuf {
    let mut parts = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(parts.pop()),
            Component::Normal(part) => parts.push(part),
            _ => {}
        }
    }
    parts
}

struct Inliner<'a> {
    files: &'a BTreeMap<PathBuf, Vec<u8>>,
    used: Vec<PathBuf>,
    /// The files that are being read, each included by the one before it.
    open: Vec<PathBuf>,
}

impl Inliner<'_> {
    /// The text of `path`, with each match of `pattern` replaced where `expand` has something for it.
    fn text(
        &mut self,
        path: &Path,
        pattern: &Regex,
        expand: fn(&mut Self, &Path, &Captures) -> Option<String>,
    ) -> String {
        let text = String::from_utf8_lossy(&self.files[path]).into_owned();
        if self.open.iter().any(|open| open == path)
            || (text.contains("#pragma once") && self.used.iter().any(|used| used == path))
        {
            return String::new();
        }
        self.used.push(path.to_owned());
        self.open.push(path.to_owned());
        let whole = pattern.replace_all(&text, |found: &Captures| {
            expand(self, path, found).unwrap_or(found[0].to_owned())
        });
        self.open.pop();
        whole.replace("#pragma once", "")
    }

    fn c(&mut self, path: &Path) -> String {
        self.text(path, &INCLUDE, |inliner, from, found| {
            let beside = normal(&from.with_file_name("").join(&found[1]));
            let mut paths =
                inliner.files.keys().filter(|path| *path == &beside || path.ends_with(&found[1]));
            let header = if inliner.files.contains_key(&beside) {
                beside.clone()
            } else {
                paths.next()?.clone()
            };
            Some(inliner.c(&header) + "\n")
        })
    }

    fn rust(&mut self, path: &Path) -> String {
        static MODULE: LazyLock<Regex> = LazyLock::new(|| {
            let declaration = r#"(#\[cfg\(test\)\]\s*)?(?:#\[path\s*=\s*"([^"]+)"\]\s*)?((?:pub\S*\s+)?mod\s+(\w+))\s*;"#;
            Regex::new(&format!(r"(?m)^[ \t]*{declaration}")).expect("a constant")
        });
        self.text(path, &MODULE, |inliner, from, found| {
            let (name, folder) = (&found[4], from.with_file_name(""));
            let stated = found.get(2).map(|path| folder.join(path.as_str()));
            let usual = [folder, from.with_extension("")].into_iter().flat_map(|folder| {
                [folder.join(format!("{name}.rs")), folder.join(name).join("mod.rs")]
            });
            let mut paths = stated.into_iter().chain(usual).map(|path| normal(&path));
            let module =
                paths.find(|path| inliner.files.contains_key(path)).map(|path| inliner.rust(&path));
            // Unit tests are of no use to a judge.
            if found.get(1).is_some() {
                Some(String::new())
            } else {
                Some(format!("{} {{\n{}\n}}", &found[3], module?))
            }
        })
    }
}

/// Puts each included file in its place, and drops the files that this leaves unused.
pub fn inline(tree: &mut SourceTree) {
    let mut inliner = Inliner { files: &tree.files, used: Vec::new(), open: Vec::new() };
    let (mut texts, mut used) = (Vec::new(), Vec::new());
    let units =
        if tree.language == "rust" { std::slice::from_ref(&tree.main) } else { &tree.units };
    for unit in units {
        let text = if tree.language == "rust" { inliner.rust(unit) } else { inliner.c(unit) };
        // A file that includes nothing keeps its bytes, whatever their encoding.
        let bytes =
            if inliner.used.len() > 1 { text.into_bytes() } else { tree.files[unit].clone() };
        texts.push((unit.clone(), bytes));
        used.append(&mut inliner.used);
    }
    tree.units = units.to_vec();
    tree.files.retain(|path, _| !used.contains(path));
    tree.files.extend(texts);
}
