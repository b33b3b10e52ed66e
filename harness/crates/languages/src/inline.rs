//! Puts the files that a program includes into its own text, as other judges take a program
//! without the folders around it.

use std::path::{Path, PathBuf};

use regex_lite::Regex;

use crate::lexer::Syntax;
use crate::paths::{Files, text_of};
use crate::row::Language;
use crate::rules::Inliner;

/// The inlining of one unit.
struct Inlining<'a> {
    inliner: Inliner,
    pattern: &'a Regex,
    syntax: &'a Syntax,
    files: &'a Files,
    used: Vec<PathBuf>,
    /// The files that are being read, each included by the one before it.
    open: Vec<PathBuf>,
}

impl Inlining<'_> {
    fn whole_text(&mut self, path: &Path) -> String {
        let text = text_of(self.files, path);
        let code = self.syntax.without_comments(&text);
        let is_in = |paths: &[PathBuf]| paths.iter().any(|other| other == path);
        let is_once = self.inliner.once.is_some_and(|once| code.contains(once));
        if is_in(&self.open) || (is_once && is_in(&self.used)) {
            return String::new();
        }
        self.used.push(path.to_owned());
        self.open.push(path.to_owned());
        let (mut whole, mut at) = (String::new(), 0);
        for found in self.pattern.captures_iter(&code) {
            let Some(expansion) = (self.inliner.expand)(self.files, path, &found) else { continue };
            // The blanks that a match starts with may be the end of a comment, which must stay.
            let line = found.get(0).expect("every match has a whole");
            whole += &text[at..line.end() - line.as_str().trim_start().len()];
            whole += &expansion.before;
            if let Some(file) = expansion.file {
                let included = self.whole_text(&file);
                if !expansion.is_dropped {
                    whole += &included;
                }
            }
            whole += expansion.after;
            at = line.end();
        }
        whole += &text[at..];
        self.open.pop();
        match self.inliner.once {
            Some(once) => whole.replace(once, ""),
            None => whole,
        }
    }
}

impl Language {
    /// Puts each included file in its place, and drops the files and units that this leaves unused.
    /// It changes nothing in a language that has no way to do so.
    pub fn inline_includes(&self, files: &mut Files, units: &mut Vec<PathBuf>, main: &Path) {
        let Some(inliner) = self.rules.inliner else { return };
        if !self.rules.includes_text {
            *units = vec![main.to_owned()];
        }
        let pattern = &Regex::new(inliner.pattern).expect("the pattern is a constant");
        let (mut texts, mut used) = (Vec::new(), Vec::new());
        for unit in units.iter() {
            let syntax = self.syntax();
            let mut inlining =
                Inlining { inliner, pattern, syntax, files, used: Vec::new(), open: Vec::new() };
            let text = inlining.whole_text(unit);
            // A file that includes nothing keeps its bytes, whatever their encoding.
            let bytes = if inlining.used.len() > 1 { text.into() } else { files[unit].clone() };
            texts.push((unit.clone(), bytes));
            used.append(&mut inlining.used);
        }
        files.retain(|path, _| !used.contains(path));
        files.extend(texts);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::built_in_languages;

    /// The first of the `files` after inlining, and how many files are left.
    fn inlined(id: &str, files: &[(&str, &str)]) -> (String, usize) {
        let main = Path::new(files[0].0);
        let mut files: Files =
            files.iter().map(|&(name, text)| (name.into(), text.into())).collect();
        built_in_languages()[id].inline_includes(&mut files, &mut vec![main.to_owned()], main);
        (text_of(&files, main).into_owned(), files.len())
    }

    #[test]
    fn a_header_is_pasted_once_and_never_into_a_comment() {
        let main = "/*\n#include \"a.h\"\n*/ #include \"a.h\"\n#include \"a.h\"\n#include <map>";
        let expected = "/*\n#include \"a.h\"\n*/ \nint a;\n\n\n\n#include <map>";
        let files = [("m.cpp", main), ("a.h", "#pragma once\nint a;")];
        assert_eq!(inlined("cpp", &files), (expected.into(), 1));
    }

    #[test]
    fn a_module_is_pasted_in_braces_and_tests_are_dropped() {
        let files = [
            ("m.rs", "pub mod a;\n#[cfg(test)]\nmod t;"),
            ("a.rs", "mod b;"),
            ("a/b.rs", "fn f() {}"),
            ("t.rs", "fn t() {}"),
        ];
        assert_eq!(inlined("rust", &files), ("pub mod a {\nmod b {\nfn f() {}\n}\n}\n".into(), 1));
    }
}
