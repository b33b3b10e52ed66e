//! `gen/data`: a command for each test, under `@subtask` and `@testset` lines.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};

use crate::reading::olympiad::MAX_CASES;

/// The names of each subtask's tests.
pub type SubtaskTests = BTreeMap<String, BTreeSet<String>>;

#[derive(Default)]
pub struct TestList {
    /// Each test's name, and the command that makes its input, if that is known.
    pub tests: Vec<(String, Option<String>)>,
    pub subtasks: SubtaskTests,
}

#[derive(Default)]
struct GenDataReader {
    tests: Vec<(String, Option<String>)>,
    /// The names of those tests. A later test of the same name replaces an earlier one.
    names: BTreeSet<String>,
    /// A subtask is a testset too.
    testsets: SubtaskTests,
    subtasks: Vec<String>,
    /// The open testset, what its tests' names start with, and how many it has of its own.
    current: Option<(String, String, usize)>,
    /// Whether tests are numbered straight through, as those of an output-only task are.
    is_flat: bool,
}

impl GenDataReader {
    fn read_line(&mut self, line: &str) -> Result<()> {
        let words: Vec<_> = line.split_whitespace().collect();
        if let [directive @ ("@subtask" | "@testset"), name, ..] = words[..] {
            let is_subtask = directive == "@subtask";
            let prefix = if is_subtask { self.subtasks.len().to_string() } else { name.to_owned() };
            // To TPS, a testset that is opened again starts afresh.
            self.testsets.insert(name.to_owned(), BTreeSet::new());
            if is_subtask {
                self.subtasks.push(name.to_owned());
            }
            self.current = Some((name.to_owned(), prefix, 0));
            return Ok(());
        }
        let (testset, prefix, count) =
            self.current.as_mut().context("no @subtask or @testset has been opened")?;
        let mut added = BTreeSet::new();
        match words[..] {
            ["@include", ref names @ ..] => {
                for name in names {
                    added.extend(
                        self.testsets
                            .get(*name)
                            .cloned()
                            .with_context(|| format!("{name} is not an earlier testset"))?,
                    );
                }
            }
            [word, ..] if word.starts_with('@') => {
                bail!("{word} is not @subtask NAME, @testset NAME or @include")
            }
            _ => {
                ensure!(self.tests.len() < MAX_CASES, "there are more than {MAX_CASES} tests");
                *count += 1;
                let name = if self.is_flat {
                    format!("{:02}", self.tests.len() + 1)
                } else {
                    format!("{prefix}-{count:02}")
                };
                added.insert(name.clone());
                if !self.names.insert(name.clone()) {
                    self.tests.retain(|(earlier, _)| *earlier != name);
                }
                self.tests.push((name, Some(line.to_owned())));
            }
        }
        self.testsets.entry(testset.clone()).or_default().append(&mut added);
        Ok(())
    }
}

pub fn parse(text: &str, is_output_only: bool) -> Result<TestList> {
    let mut reader = GenDataReader { is_flat: is_output_only, ..GenDataReader::default() };
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        if !line.is_empty() && !line.starts_with('#') {
            reader.read_line(line).with_context(|| format!("line {number}"))?;
        }
    }
    reader.testsets.retain(|name, _| reader.subtasks.contains(name));
    Ok(TestList { tests: reader.tests, subtasks: reader.testsets })
}

#[cfg(test)]
mod tests {
    use super::*;

    const DATA: &str = "@subtask samples\nmanual a\n# a note\n@testset extra\ngen 1\n@subtask all\n@include samples extra\ngen 2\n";

    #[test]
    fn tests_are_named_after_their_subtasks_number_or_their_testset() {
        for (is_output_only, names) in
            [(false, ["0-01", "extra-01", "1-01"]), (true, ["01", "02", "03"])]
        {
            let list = parse(DATA, is_output_only).unwrap();
            assert_eq!(Vec::from_iter(list.tests.iter().map(|(name, _)| name)), names);
            assert_eq!(Vec::from_iter(list.subtasks.keys()), ["all", "samples"]);
            assert_eq!(list.subtasks["all"], names.map(String::from).into());
        }
        for text in ["gen 1", "@subtask a\n@include b", "@subtask a\n@other"] {
            assert!(parse(text, false).is_err(), "{text}");
        }
    }
}
