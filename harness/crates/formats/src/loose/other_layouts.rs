//! Refuses the files in which other test runners keep a case's command, exit code and the like.
//! Without them a right program would fail, or a wrong one pass.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Result, ensure};
use judge_base::text;
use judge_base::walk::Listing;

use super::pairing::Pairing;
use super::schemes;

const STANDARD_ERROR: &[&str] = &["err", "stderr"];
const FILES: &str =
    "put the files to start with in NAME.files/, and those to leave in NAME.ans.files/";

/// The words by which such files are known, and what to do with each kind.
#[rustfmt::skip]
const KINDS: [(&[&str], &str); 7] = [
    (
        &["run", "cmd", "command", "cmdline", "arg", "args", "argv", "arguments", "params", "flags", "opts", "options"],
        "put the arguments alone in NAME.args, and the files that they name in NAME.files/",
    ),
    (
        &["rc", "ret", "retcode", "retval", "return", "returncode", "status", "code", "exit", "exitcode", "exitstatus"],
        "put the exit code in NAME.exit",
    ),
    (STANDARD_ERROR, "standard error is never compared, so remove it"),
    (&["pre", "setup", "post", "teardown"], FILES),
    (&["env"], "a case cannot set variables, so remove it"),
    (&["stdin"], "put the input in NAME.in"),
    (&["stdout"], "put the answer in NAME.ans"),
];

/// Each word of a path, with what the path is without it: `1.rc` gives `rc` and `1.*`. Two files
/// with the same pattern differ only in that word.
fn patterns(path: &str) -> Vec<(String, String)> {
    let path = schemes::without_text_end(path).to_ascii_lowercase();
    let path = path.replace("_code", "code").replace("-code", "code");
    let (mut found, mut start) = (Vec::new(), 0);
    for word in path.split(|c: char| !c.is_ascii_lowercase()) {
        let (before, after) = (&path[..start], &path[start + word.len()..]);
        // A lone `code.txt` or `run` beside `input.txt` says too little.
        let is_extension = before.ends_with('.') && after.is_empty();
        let is_telling = is_extension || path.contains(|c: char| c == '/' || c.is_ascii_digit());
        if !word.is_empty() && is_telling {
            found.push((word.to_owned(), format!("{before}*{after}")));
        }
        start += word.len() + after.chars().next().map_or(0, char::len_utf8);
    }
    found
}

/// The patterns that the other files of a case would have, given those that it has.
fn patterns_beside<'a>(files: impl Iterator<Item = &'a str>) -> HashSet<String> {
    let all = files.flat_map(patterns);
    all.filter(|(word, _)| schemes::names_a_role(word)).map(|(_, pattern)| pattern).collect()
}

struct Suspect {
    name: String,
    word: String,
    pattern: String,
    advice: &'static str,
}

fn suspects(listing: &Listing, root: &Path) -> Vec<Suspect> {
    let mut found = Vec::new();
    for name in listing.files.iter().map(|file| &file.name) {
        for (word, pattern) in patterns(name) {
            if let Some((_, advice)) = KINDS.iter().find(|(words, _)| words.contains(&&*word)) {
                found.push(Suspect { name: name.clone(), word, pattern, advice });
            }
        }
    }
    for folder in listing.folders.iter().flat_map(|folder| folder.strip_prefix(root)) {
        let name = folder.to_string_lossy();
        for (word, pattern) in patterns(&name) {
            if word == "files" || (pattern.ends_with(".*") && schemes::names_a_role(&word)) {
                found.push(Suspect { name: format!("{name}/"), word, pattern, advice: FILES });
            }
        }
    }
    found
}

pub fn refuse(listing: &Listing, pairing: &Pairing, root: &Path) -> Result<()> {
    let mut suspects = suspects(listing, root);
    if suspects.is_empty() {
        return Ok(());
    }
    let files = pairing.pairs.iter().flat_map(|pair| [pair.input, pair.answer, pair.recipe]);
    let used: HashSet<_> = files.flatten().map(|file| file.name.as_str()).collect();
    suspects.retain(|suspect| !used.contains(suspect.name.as_str()));
    let mut of_cases = patterns_beside(used.into_iter());
    of_cases.extend(pairing.pairs.iter().map(|pair| pair.name.to_ascii_lowercase() + ".*"));
    let of_orphans = patterns_beside(pairing.orphans.iter().map(|file| file.name.as_str()));
    let mut counts = HashMap::<_, usize>::new();
    for suspect in suspects.iter().filter(|suspect| suspect.pattern.ends_with(".*")) {
        *counts.entry(&suspect.pattern).or_default() += 1;
    }
    let is_of_a_case = |Suspect { word, pattern, .. }: &&Suspect| {
        let stem = pattern.rsplit('/').next().and_then(|name| name.strip_suffix(".*"));
        // A job's logs are often a `.out` and a `.err`.
        let could_be_log = STANDARD_ERROR.contains(&word.as_str());
        let is_without_input = of_orphans.contains(pattern)
            || counts.get(pattern).is_some_and(|&count| count > 1)
            || stem.is_some_and(|stem| stem.parse::<u32>().is_ok());
        of_cases.contains(pattern) || (is_without_input && !could_be_log)
    };
    let found: Vec<_> = suspects.iter().filter(is_of_a_case).collect();
    let mut lines = Vec::new();
    for (_, advice) in KINDS {
        let of_kind = found.iter().filter(|suspect| suspect.advice == advice);
        let mut names: Vec<_> = of_kind.map(|suspect| text::inline(&suspect.name)).collect();
        names.sort_by(|a, b| text::natural(a, b));
        names.dedup();
        if !names.is_empty() {
            lines.push(format!("{}: {advice}", text::some_of(&names, 60)));
        }
    }
    ensure!(
        lines.is_empty(),
        "{} has parts of cases in a layout that is not read\n{}",
        root.display(),
        lines.join("\n")
    );
    Ok(())
}
