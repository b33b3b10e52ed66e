//! Brings each input together with its answer.

use std::cmp::Ordering;

use anyhow::{Result, ensure};
use judge_base::read::{self, same_contents};
use judge_base::walk::ListedFile;

use super::parts::Part;
use super::schemes::{self, Confidence, FileRole, PairingKey, ParsedName};

/// A file that may be part of a case.
struct PairingCandidate<'a> {
    file: &'a ListedFile,
    /// The file's folder, with a slash at its end unless it is empty.
    folder: &'a str,
    /// The file's folder without a part such as `in/` or `output/`.
    outer: String,
    parsed: ParsedName,
}

#[derive(Default)]
pub struct FilePair<'a> {
    pub name: String,
    pub input: Option<&'a ListedFile>,
    pub answer: Option<&'a ListedFile>,
    pub recipe: Option<&'a ListedFile>,
    pub parts: Vec<&'a Part>,
}

#[derive(Default)]
pub struct Pairing<'a> {
    pub pairs: Vec<FilePair<'a>>,
    /// Answers with no input.
    pub orphans: Vec<&'a ListedFile>,
    /// Files like `input.txt`, which are skipped where there are surer cases.
    pub passed_over: Vec<&'a ListedFile>,
    pub doubts: Vec<String>,
}

/// A compiler's `a.out` is not the answer to `a.in`.
fn is_compiled(file: &ListedFile) -> bool {
    file.path.ends_with("a.out")
        && file.usable().is_ok()
        && read::start(&file.path, 4).is_ok_and(|start| start == b"\x7fELF")
}

fn candidate(file: &ListedFile) -> Option<PairingCandidate<'_>> {
    let (folder, name) = file.name.split_at(file.name.rfind('/').map_or(0, |slash| slash + 1));
    let mut steps: Vec<_> = folder.split_inclusive('/').collect();
    let role = |step: &str| schemes::role_of_word(step.trim_end_matches('/'));
    let at = steps.iter().rposition(|step| role(step).is_some());
    let parsed = schemes::parse(name, at.and_then(|at| role(steps.remove(at))))?;
    if is_compiled(file) {
        return None;
    }
    Some(PairingCandidate { file, folder, outer: steps.concat(), parsed })
}

impl PairingCandidate<'_> {
    fn key_in_lower_case(&self) -> (String, PairingKey) {
        (self.outer.to_lowercase(), self.parsed.key.to_lowercase())
    }
}

fn names(parts: &[&PairingCandidate]) -> String {
    parts.iter().map(|part| part.file.path.display().to_string()).collect::<Vec<_>>().join(" and ")
}

impl<'a> Pairing<'a> {
    /// Makes a case of files that belong together, and says how sure it is.
    fn join(&mut self, parts: &mut [PairingCandidate<'a>]) -> Result<(FilePair<'a>, Confidence)> {
        parts.sort_by(|a, b| (a.parsed.role, &a.file.name).cmp(&(b.parsed.role, &b.file.name)));
        let of = |wanted: fn(FileRole) -> bool| -> Vec<_> {
            parts.iter().filter(|part| wanted(part.parsed.role)).collect()
        };
        let mut inputs = of(|role| role == FileRole::Input);
        let (recipes, answers) =
            (of(|role| role == FileRole::Recipe), of(|role| matches!(role, FileRole::Answer(_))));
        // Beside `a.in`, the file `a` is a program.
        let surest = inputs.iter().map(|part| part.parsed.confidence).max();
        inputs.retain(|part| Some(part.parsed.confidence) == surest);
        ensure!(
            inputs.len() < 2,
            "{} could each be the input of one case; rename one",
            names(&inputs)
        );
        if let [first, second, ..] = answers[..]
            && !same_contents(first.file.usable()?, second.file.usable()?)
        {
            let both = names(&[first, second]);
            ensure!(
                first.parsed.role != second.parsed.role,
                "{both} differ, and each could be the answer of one case; remove one"
            );
            self.doubts.push(format!(
                "{both} differ; the first is taken as the answer, so remove the one that is not"
            ));
        }

        let lead = inputs.first().or(recipes.first()).copied().unwrap_or(&parts[0]);
        let is_together = answers.first().is_some_and(|answer| answer.folder == lead.folder);
        let folder = if is_together { lead.folder } else { &lead.outer };
        let is_scratch =
            lead.folder.is_empty() && schemes::role_of_word(&lead.parsed.name).is_some();
        let is_numbered_folder = lead.folder.contains(|c: char| c.is_ascii_digit());
        let confidence = match lead.parsed.confidence {
            _ if !inputs.is_empty() && !answers.is_empty() && !is_scratch => Confidence::Certain,
            Confidence::LastResort if is_numbered_folder => Confidence::Certain,
            own => answers.first().map_or(own, |answer| own.max(answer.parsed.confidence)),
        };
        let file = |parts: &[&PairingCandidate<'a>]| parts.first().map(|part| part.file);
        let name = format!("{folder}{}", lead.parsed.name);
        let (input, answer, recipe) = (file(&inputs), file(&answers), file(&recipes));
        Ok((FilePair { name, input, answer, recipe, parts: Vec::new() }, confidence))
    }

    /// A case that `has_parts`, such as arguments, needs no input.
    pub fn of(files: &'a [ListedFile], has_parts: impl Fn(&str) -> bool) -> Result<Self> {
        let mut pairing = Self::default();
        let (mut left, mut found): (Vec<_>, _) =
            (files.iter().filter_map(candidate).collect(), Vec::new());
        // Partners are looked for side by side, then across `in/` and `out/`, then in any letter case.
        let orders: [fn(&PairingCandidate, &PairingCandidate) -> Ordering; 3] = [
            |a, b| (a.folder, &a.parsed.key).cmp(&(b.folder, &b.parsed.key)),
            |a, b| (&a.outer, &a.parsed.key).cmp(&(&b.outer, &b.parsed.key)),
            |a, b| a.key_in_lower_case().cmp(&b.key_in_lower_case()),
        ];
        for order in orders {
            left.sort_unstable_by(order);
            let mut parts = std::mem::take(&mut left).into_iter().peekable();
            while let Some(first) = parts.next() {
                let mut group = vec![first];
                while let Some(part) = parts.next_if(|part| order(&group[0], part).is_eq()) {
                    group.push(part);
                }
                let is_answer =
                    |part: &PairingCandidate| matches!(part.parsed.role, FileRole::Answer(_));
                let is_whole = group.iter().any(|part| part.parsed.role == FileRole::Recipe)
                    || (group.iter().any(is_answer) && !group.iter().all(is_answer));
                if is_whole {
                    found.push(pairing.join(&mut group)?);
                } else {
                    left.append(&mut group);
                }
            }
        }
        for part in left {
            found.push(pairing.join(&mut [part])?);
        }

        let is_case = |pair: &FilePair| pair.input.is_some() || pair.recipe.is_some();
        let has_certain_case = found
            .iter()
            .any(|(pair, confidence)| is_case(pair) && *confidence == Confidence::Certain);
        // Where `01` has its `01.a`, a lone `02` has lost its answer.
        let is_bare_number = |file: &ListedFile| {
            file.name.rsplit('/').next().is_some_and(|name| name.parse::<u64>().is_ok())
        };
        let has_bare_numbers = found
            .iter()
            .any(|(pair, _)| pair.answer.is_some() && pair.input.is_some_and(is_bare_number));
        for (pair, confidence) in found {
            let is_telling = pair.answer.is_some() || confidence != Confidence::OnlyWithPartner;
            match confidence {
                _ if is_telling && has_parts(&pair.name) => pairing.pairs.push(pair),
                Confidence::OnlyWithPartner => {}
                Confidence::Certain if !is_case(&pair) => pairing.orphans.extend(pair.answer),
                _ if !is_case(&pair) => {}
                Confidence::LastResort
                    if has_certain_case
                        && !(has_bare_numbers && pair.input.is_some_and(is_bare_number)) =>
                {
                    if pair.answer.is_some() {
                        pairing.passed_over.extend(pair.input);
                    }
                }
                _ => pairing.pairs.push(pair),
            }
        }
        pairing.doubts.sort();
        Ok(pairing)
    }
}
