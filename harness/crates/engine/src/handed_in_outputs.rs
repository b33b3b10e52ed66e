//! Reads a submission to an output-only task: a folder, zip or single file of outputs named as the cases.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use judge_base::{Fault, TempDir, archive, text, walk};
use judge_model::Case;

/// The words that say which side of a case a file is, and not which case.
const INPUT_WORDS: [&str; 3] = ["in", "input", "inputs"];
const OTHER_WORDS: [&str; 9] =
    ["out", "output", "outputs", "ans", "answer", "answers", "sol", "txt", "dat"];

/// The file that was handed in for each case.
pub struct HandedInOutputs {
    /// More than one file for a case means that none of them can be chosen.
    pub files: BTreeMap<Arc<str>, Vec<PathBuf>>,
    /// The names of the files that belong to no case.
    pub unmatched: Vec<String>,
    _unpacked: Option<TempDir>,
}

impl std::fmt::Debug for HandedInOutputs {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.files.fmt(f)
    }
}

/// A name's runs of letters and of digits, in lower case and with no leading zeros.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<_> = name.to_lowercase().chars().collect();
    let runs = letters.chunk_by(|a, b| {
        (a.is_alphabetic(), a.is_numeric()) == (b.is_alphabetic(), b.is_numeric())
    });
    let runs = runs.filter(|run| run[0].is_alphanumeric()).map(String::from_iter);
    runs.map(|run| run.parse::<u64>().map_or(run, |number| number.to_string())).collect()
}

/// What is left of each part of a path once the words for inputs and outputs are gone, so that
/// `output_003.txt` and `input3.txt` agree.
fn key(path: &str) -> Vec<String> {
    let part = |part| {
        let mut words = words(part);
        words.retain(|word| !INPUT_WORDS.iter().chain(&OTHER_WORDS).any(|known| known == word));
        words.join(" ")
    };
    path.split('/').map(part).filter(|part| !part.is_empty()).collect()
}

/// Whether a file is a copy of an input, which people leave beside their outputs.
fn is_input(name: &str) -> bool {
    let names_a_side = |word: &String| {
        INPUT_WORDS.contains(&word.as_str())
            || ["out", "output", "outputs", "ans"].contains(&word.as_str())
    };
    words(name)
        .into_iter()
        .rfind(names_a_side)
        .is_some_and(|word| INPUT_WORDS.contains(&word.as_str()))
}

impl HandedInOutputs {
    /// `path` must be a real path.
    pub fn read(path: &Path, cases: &[Case]) -> Result<Self> {
        let unpacked = if archive::is_archive(path) { Some(archive::unpack(path)?) } else { None };
        let root = unpacked.as_ref().map_or(path, |unpacked| &unpacked.root);
        let mut listed = walk::files(root, root, |_| false)?.files;
        listed.retain(|file| file.usable().is_ok());

        let (mut by_path, mut by_file_name) =
            (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for case in cases {
            let key = key(&case.name);
            by_file_name.entry(key.last().cloned()).or_default().push(case);
            by_path.entry(key).or_default().push(case);
        }
        let (mut files, mut unmatched) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for file in listed {
            let name = if root.is_dir() {
                file.name
            } else {
                root.file_name().unwrap_or_default().to_string_lossy().into()
            };
            let key = key(&name);
            // The file may lie in folders of the submitter's own, or lack the folders of its case.
            let by_end = (0..key.len().max(1)).find_map(|skipped| by_path.get(&key[skipped..]));
            let fitting = match by_end {
                None if key.len() == 1 => by_file_name.get(&key.last().cloned()),
                found => found,
            };
            let stem = name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem);
            let exact = fitting
                .and_then(|cases| cases.iter().find(|case| Path::new(stem).ends_with(&*case.name)));
            match (exact, fitting.map(Vec::as_slice)) {
                _ if is_input(&name) => {}
                (Some(case), _) | (_, Some([case])) => {
                    files.entry(case.name.clone()).or_default().push(file.path)
                }
                _ => unmatched.push(name),
            }
        }
        unmatched.sort();
        for paths in files.values_mut() {
            paths.sort();
        }
        Ok(Self { files, unmatched, _unpacked: unpacked.map(|unpacked| unpacked.folder) })
    }

    /// The case's output, if one was handed in. It is a fault if that could be either of two files.
    pub fn of_case(&self, name: &str) -> Result<Option<&Path>, Fault> {
        let shown =
            |path: &PathBuf| text::inline(path.file_name().unwrap_or_default().as_encoded_bytes());
        let Some([first, others @ ..]) = self.files.get(name).map(Vec::as_slice) else {
            return Ok(None);
        };
        match others.iter().find(|other| !judge_base::read::same_contents(first, other)) {
            Some(other) => Err(Fault::Machine(format!(
                "{} and {} differ, and each could be the output for this case; remove one",
                shown(first),
                shown(other)
            ))),
            None => Ok(Some(first)),
        }
    }

    /// What to say of a case that has no output.
    pub fn why_none(&self) -> String {
        let mut why = String::from("no output was handed in for this case");
        if !self.unmatched.is_empty() {
            why += "; these files are named as no case: ";
            why += &text::inline(text::some_of(&self.unmatched, 100));
        }
        why
    }
}

#[cfg(test)]
mod tests {
    use judge_model::CaseFile;

    use super::*;

    #[test]
    fn a_file_answers_the_case_whose_name_it_has() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["output_001.txt", "input1.txt", "2.out", "02.ans", "notes.md"] {
            std::fs::write(root.join(name), name).unwrap();
        }
        let missing = || CaseFile::Missing(String::new());
        let cases =
            ["input1", "input2", "input3"].map(|name| Case::new(name, missing(), missing()));
        let outputs = HandedInOutputs::read(&root, &cases).unwrap();
        assert_eq!(outputs.of_case("input1").unwrap(), Some(&*root.join("output_001.txt")));
        assert!(
            outputs.of_case("input2").unwrap_err().message().starts_with("02.ans and 2.out differ")
        );
        assert_eq!(outputs.of_case("input3").unwrap(), None);
        assert!(outputs.why_none().ends_with("no case: notes.md"));
    }
}
