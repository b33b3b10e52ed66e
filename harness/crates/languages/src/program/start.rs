//! Ranks the files that could start a program.

use std::collections::HashSet;

use super::files::{Fit, MANY_FILES, ProgramFinder, Purpose, SourceFile};
use super::names::{is_draft, is_named_main, split_copy_number};
use crate::paths::{module_name, stem_of};
use crate::row::Language;
use crate::rules::Linking;

/// One thing that counts against a file, the more the larger it is, and what to say of a file that wins by it.
type Drawback = (u64, &'static str);

pub struct Start<'a> {
    pub file: &'a SourceFile<'a>,
    pub language: &'a str,
    /// The most weighty comes first.
    drawbacks: Vec<Drawback>,
}

impl Start<'_> {
    /// Why this file is preferred to `other`, if anything tells them apart.
    pub fn reason_before(&self, other: &Self) -> Option<&'static str> {
        let mut pairs = self.drawbacks.iter().zip(&other.drawbacks);
        pairs.find(|(own, other)| own.0 != other.0).map(|(own, _)| own.1)
    }
}

/// A candidate's text, as far as it bears on which file starts the program.
#[derive(Default)]
struct Reading {
    has_main: bool,
    is_empty: bool,
    /// Every part of every name that it imports.
    imports: HashSet<String>,
    has_assertions: bool,
}

impl Reading {
    fn of(text: &str, language: &Language) -> Self {
        let code = language.syntax().without_comments(text);
        let names = match language.rules.linking {
            Linking::Modules => {
                code.split(|c: char| !c.is_alphanumeric() && c != '_').map(String::from).collect()
            }
            _ => language.included_names(&code),
        };
        let parts = names.iter().flat_map(|name| name.split([' ', '/', '.']));
        Self {
            has_main: language.has_main(text),
            is_empty: text.trim().is_empty(),
            imports: parts.map(String::from).collect(),
            has_assertions: ["assert", "unittest"].iter().any(|word| code.contains(word)),
        }
    }
}

struct Candidate<'a> {
    file: &'a SourceFile<'a>,
    id: &'a str,
    language: &'a Language,
    fit: Fit,
    reading: Reading,
}

impl Candidate<'_> {
    /// Whether one of the `others` imports this file, other than to test it.
    fn is_imported(&self, others: &[Self]) -> bool {
        let name = match self.language.rules.linking {
            Linking::Modules => module_name(self.file.path),
            _ => stem_of(self.file.path).into_owned(),
        };
        let is_its_test = |other: &Self| {
            is_draft(other.file.name)
                && (other.file.name.contains(&name) || other.reading.has_assertions)
        };
        others.iter().any(|other| {
            other.file.path != self.file.path
                && other.reading.imports.contains(&name)
                && !is_its_test(other)
        })
    }

    fn starts_a_program(&self, others: &[Self]) -> bool {
        if self.language.main.is_some() {
            return self.reading.has_main;
        }
        let never_main = self.language.rules.never_main;
        !self.reading.is_empty
            && !never_main.iter().any(|name| self.file.path.ends_with(name))
            && !self.is_imported(others)
    }

    fn drawbacks(&self, purpose: Purpose, others: &[Self]) -> Vec<Drawback> {
        let Self { file, fit, .. } = self;
        let starts = (u64::from(!self.starts_a_program(others)), "it starts a program");
        let has_main = (u64::from(!self.reading.has_main), "it has a main function");
        let is_main = (u64::from(!is_named_main(file.path)), "it is called main");
        let near_top = (file.depth() as u64, "it lies nearest the top");
        let is_glue = self.language.rules.is_glue;
        let no_glue =
            (u64::from(is_glue), "a shell script beside a program only builds or runs it");
        let Purpose::Submission(problem) = purpose else {
            let is_at_top = (u64::from(file.depth() > 0), near_top.1);
            return vec![has_main, is_at_top, is_main, no_glue, starts];
        };
        let is_draft = is_draft(&file.name.replace(problem, ""));
        let copy_number = split_copy_number(&stem_of(file.name.as_ref())).1;
        vec![
            starts,
            (u64::from(is_draft), "the others are named like drafts or tools"),
            (u64::MAX - fit.attempt, "it is from the latest attempt"),
            (u64::from(fit.name_distance), fit.name_reason),
            no_glue,
            (u64::from(fit.is_converted), "it was handed in as source code"),
            is_main,
            (u64::from(u32::MAX - copy_number), "it is the latest upload"),
            near_top,
            has_main,
        ]
    }
}

/// The files that may start the program, the best first.
pub fn ranked<'a>(finder: &ProgramFinder<'a>) -> Vec<Start<'a>> {
    let mut candidates = Vec::new();
    for file in finder.files {
        if let (Some(id), Some(fit)) = (file.language, file.fit) {
            let language = &finder.languages[id];
            candidates.push(Candidate { file, id, language, fit, reading: Reading::default() });
        }
    }
    if (2..MANY_FILES).contains(&candidates.len()) {
        for one in &mut candidates {
            one.reading = Reading::of(&(finder.read)(one.file.path), one.language);
        }
    }
    let start = |one: &Candidate<'a>| Start {
        file: one.file,
        language: one.id,
        drawbacks: one.drawbacks(finder.purpose, &candidates),
    };
    let mut starts: Vec<_> = candidates.iter().map(start).collect();
    starts
        .sort_by_cached_key(|start| Vec::from_iter(start.drawbacks.iter().map(|(size, _)| *size)));
    starts
}
