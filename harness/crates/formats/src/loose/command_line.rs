//! Reads a case's arguments, files and exit code, once [`Part`] has found them.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use judge_base::walk::{self, Bounds};
use judge_base::{Size, clean, text};
use judge_model::{CaseFolder, CaseOptions};

use super::pairing::FilePair;
use super::parts::{Part, PartKind, key};
use super::schemes;

/// Linux takes no longer argument, and may take no more than this in all.
const MAX_ARGS: Size = Size(128 << 10);
/// These mean something to a shell, but reach the program as they are.
const SHELL_OPERATORS: [&str; 6] = ["<", ">", ">>", "2>", "|", "&&"];

/// Gives each part to its case, and adds the cases that have nothing else. Gives the doubts.
pub fn attach<'a>(parts: &'a [Part], pairs: &mut Vec<FilePair<'a>>) -> Result<Vec<String>> {
    if parts.is_empty() {
        return Ok(Vec::new());
    }
    let mut places = HashMap::<_, Vec<usize>>::new();
    for (at, pair) in pairs.iter().enumerate() {
        places.entry(key(&pair.name)).or_default().push(at);
    }
    for part in parts {
        let (alike, path) = (places.entry(part.key()).or_default(), part.path.display());
        let exact: Vec<_> = alike.iter().filter(|&&at| pairs[at].name == part.case).collect();
        let at = match (&exact[..], &alike[..]) {
            (&[&at], _) | ([], &[at]) => at,
            (_, []) => {
                pairs.push(FilePair { name: part.case.clone(), ..FilePair::default() });
                alike.push(pairs.len() - 1);
                pairs.len() - 1
            }
            _ => bail!("{path} could belong to several cases; rename one of them"),
        };
        if let Some(other) = pairs[at].parts.iter().find(|other| other.kind == part.kind) {
            bail!("{} and {path} are the same part of one case; remove one", other.path.display());
        }
        pairs[at].parts.push(part);
    }
    let mut doubts = Vec::new();
    for stray in pairs.extract_if(.., |pair| !is_case(pair)) {
        let (part, name) = (stray.parts[0], &stray.name);
        let path = part.path.display();
        // Word processors give a folder of pictures such a name. `1.out.files` is no such thing.
        let is_misnamed = name.rsplit('.').next().and_then(schemes::role_of_word).is_some();
        ensure!(
            part.kind == PartKind::Files && stray.parts.len() == 1 && !is_misnamed,
            "{path} belongs to no case: there is no {name}.in, {name}.args or {name}.ans. \
             A case's folders are NAME.files and NAME.ans.files"
        );
        doubts.push(format!("skipped {path}: no case is called {name}; add one, or rename it"));
    }
    Ok(doubts)
}

/// Whether there is enough to say that a case is meant.
fn is_case(pair: &FilePair) -> bool {
    let has = |kind| pair.parts.iter().any(|part| part.kind == kind);
    pair.input.or(pair.answer).or(pair.recipe).is_some()
        || has(PartKind::Args)
        || (has(PartKind::Files) && has(PartKind::AnswerFiles))
}

fn read_args(path: &Path) -> Result<Vec<String>> {
    let line = clean::read_text(path, MAX_ARGS)?;
    ensure!(!line.contains('\0'), "{}: no argument can hold a NUL", path.display());
    shlex::split(&line).with_context(|| format!("{}: a quote is left open", path.display()))
}

fn read_exit_code(path: &Path) -> Result<i32> {
    let code = clean::read_text(path, Size::kib(1))?.trim().parse::<u8>();
    let why = || format!("{} must hold one exit code, from 0 to 255", path.display());
    Ok(code.ok().with_context(why)?.into())
}

fn read_folder(root: &Path, bounds: Bounds) -> Result<CaseFolder> {
    walk::exists_within(root, bounds)?;
    let listing = walk::data(root, bounds)?;
    ensure!(listing.notes.is_empty(), "{}", listing.notes.join("\n"));
    let name = |path: &Path| {
        let name = path.strip_prefix(root)?.to_str().map(String::from);
        name.with_context(|| format!("the name of {} is not UTF-8", path.display()))
    };
    let names = listing.files.iter().map(|file| name(file.usable()?));
    let mut folder = CaseFolder::new(root, names.collect::<Result<Vec<_>>>()?);
    let entries = listing.files.iter().map(|file| &file.path).chain(&listing.folders);
    let parents: HashSet<_> = entries.filter_map(|path| path.parent()).collect();
    for empty in listing.folders.iter().filter(|path| !parents.contains(path.as_path())) {
        folder.empty_folders.push(name(empty)?);
    }
    folder.empty_folders.sort();
    Ok(folder)
}

/// What the parts say. `pair` is their case.
pub fn options(pair: &FilePair, bounds: Bounds) -> Result<CaseOptions> {
    let mut options = CaseOptions::default();
    for Part { kind, path, .. } in &pair.parts {
        match kind {
            PartKind::Args => options.args = read_args(path)?,
            PartKind::Exit => options.exit_code = read_exit_code(path)?,
            PartKind::Files => options.files = Some(read_folder(path, bounds)?),
            PartKind::AnswerFiles => options.answer_files = Some(read_folder(path, bounds)?),
        }
        options.read_from.push(path.clone());
    }
    if let Some(folder) = &options.answer_files {
        let path = folder.root.display();
        ensure!(folder.names().next().is_some(), "{path} is empty; fill it, or remove it");
    }
    Ok(options)
}

/// Says if the arguments look as if they were written for a shell in the cases' own folder.
pub fn note_on_args(pair: &FilePair, options: &CaseOptions) -> Option<String> {
    let part = pair.parts.iter().find(|part| part.kind == PartKind::Args)?;
    let (name, line) = (&pair.name, clean::read_text(&part.path, MAX_ARGS).ok()?);
    let is_operator =
        |word: &&str| SHELL_OPERATORS.contains(word) && options.args.iter().any(|arg| arg == word);
    if let Some(operator) = line.split_whitespace().find(is_operator) {
        return Some(format!(
            "no shell reads {name}.args, so the program gets `{operator}` as an argument; quote it if that is meant"
        ));
    }
    let is_given = |arg: &str| {
        let mut names = options.files.iter().flat_map(CaseFolder::names);
        names.any(|name| name == arg.trim_start_matches("./"))
    };
    let lies_beside = |arg: &&String| {
        Path::new(arg).is_relative() && !is_given(arg) && part.path.with_file_name(arg).is_file()
    };
    let file = text::inline(options.args.iter().find(lies_beside)?);
    Some(format!("{name}.args names {file}, but the program finds only what is in {name}.files/"))
}
