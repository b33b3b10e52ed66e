//! The `data/` folder: its cases, and the examples that test the validators.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use judge_base::text;
use judge_base::walk::{self, Bounds, ListedFile};
use judge_model::{
    Case, CaseFile, CaseFolder, CaseOptions, Checker, ExampleKind, Problem, Program, ToolExample,
    ValidatorCall,
};

use super::data_case::DataCase;
use super::folders::FolderSettings;
use super::generators;
use super::settings::PackageSettings;
use crate::context::LoadContext;
use crate::kattis::flags;
use crate::reading::yaml::{YamlFile, YamlValue};

const JUDGED: [&str; 2] = ["sample", "secret"];

/// A program's arguments, from a list for every program or a map that gives some their own.
fn arguments_for(node: YamlValue, program: Option<&Program>) -> Result<Vec<String>> {
    if !node.is_map() {
        return node.words();
    }
    let path = Path::new(program.map_or("", |program| &program.label));
    let is_named = |name: &str| path.ends_with(name) || path.with_extension("").ends_with(name);
    if node.get("flags").is_set() {
        let applies =
            program.is_none() || node.get("name").text()?.is_none_or(|name| is_named(&name));
        return if applies { node.get("flags").words() } else { Ok(Vec::new()) };
    }
    node.entries().find(|(name, _)| is_named(name)).map_or(Ok(Vec::new()), |(_, own)| own.words())
}

fn options(
    problem: &Problem,
    package: &PackageSettings,
    folders: &FolderSettings,
    DataCase { name, settings, .. }: &DataCase,
    bounds: Bounds,
    ignored: &mut Vec<String>,
) -> Result<CaseOptions> {
    let beside = |end: &str| problem.meta.root.join(format!("data/{name}.{end}"));
    let own = if package.is_legacy {
        YamlFile::default()
    } else if let Some(settings) = settings {
        settings.clone()
    } else {
        YamlFile::read_with(beside("yaml"), bounds, &package.constants)?
    };
    let setting = |key| own.get(key).or(folders.inherited(name, key));

    let args = setting("args").words()?;
    let for_output = setting("output_validator_args").or(setting("output_validator_flags"));
    let mut checker_args =
        [package.validator_flags.clone(), arguments_for(for_output, None)?].concat();
    let mut comparison = None;
    if matches!(problem.rules.checker, Checker::BuiltIn(_)) && problem.rules.task.checks_output() {
        let rules = flags::comparison(&std::mem::take(&mut checker_args));
        comparison =
            Some(rules.with_context(|| {
                format!("{}, for the case {name}", problem.meta.root.display())
            })?);
    }
    let for_input = setting("input_validator_args").or(setting("input_validator_flags"));
    let call = |(at, validator): (usize, &Program)| {
        // A grammar, which is run by a command line, takes no arguments.
        if validator.path().is_none() {
            return Ok(ValidatorCall::new(at, Vec::new()));
        }
        let own = arguments_for(for_input, Some(validator))?;
        Ok(ValidatorCall::new(at, [own, args.clone()].concat()))
    };
    let calls = problem.tools.validators.iter().enumerate().map(call).collect::<Result<_>>()?;

    let (folder, mut files) = (beside("files"), None);
    if walk::exists_within(&folder, bounds)? && folder.is_dir() {
        walk::all_within(&folder, bounds)?;
        let listed = walk::files(&folder, bounds, |_| false)?.files;
        let names = listed.into_iter().map(|file| file.name);
        let (kept, others): (Vec<_>, Vec<_>) =
            names.partition(|name| package.ignores(name.as_ref()).is_none());
        ignored.extend(others.iter().map(|file| format!("{name}.files/{file}")));
        files = Some(CaseFolder::new(&folder, kept));
    }
    Ok(CaseOptions {
        args,
        checker_args,
        comparison,
        validator_calls: Some(calls),
        files,
        ..CaseOptions::default()
    })
}

/// Names the files below `data/` that count as absent, and yet look meant.
fn doubt_ignored(problem: &mut Problem, package: &PackageSettings, mut names: Vec<String>) {
    names.sort();
    if let Some(why) = names.first().and_then(|name| package.ignores(name.as_ref())) {
        let names = text::some_of(&names, 120);
        problem.add_doubt(format!("skipped {names} in data/: {why}; rename or remove them"));
    }
}

/// Gives the stored cases, and notes what else looks like a part of one.
fn stored_cases(
    problem: &mut Problem,
    package: &PackageSettings,
    data: &Path,
    bounds: Bounds,
) -> Result<Vec<DataCase>> {
    let is_skipped = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        name.starts_with('-') || (entry.file_type().is_dir() && name.ends_with(".files"))
    };
    if !walk::exists_within(data, bounds)? {
        return Ok(Vec::new());
    }
    let mut listing = walk::files(data, bounds, is_skipped)?;
    let ignored =
        listing.files.extract_if(.., |file| package.ignores(file.name.as_ref()).is_some());
    let ignored = ignored.map(|file| file.name).filter(|name| name.ends_with(".in")).collect();
    doubt_ignored(problem, package, ignored);
    let by_name: BTreeMap<_, _> =
        listing.files.iter().map(|file| (file.name.as_str(), file)).collect();
    let stored = |file: &ListedFile| anyhow::Ok(CaseFile::File(file.usable()?.to_owned()));
    let (mut cases, mut orphans, mut strays) = (Vec::new(), Vec::new(), BTreeSet::new());
    let mut foreign = Vec::new();
    for file in &listing.files {
        let Some((name, end)) = file.name.rsplit_once('.') else { continue };
        let beside = |end: &str| by_name.get(format!("{name}.{end}").as_str()).copied();
        let top = file.name.split('/').next().unwrap_or_default();
        match end {
            "ans" if beside("in").is_none() => orphans.push(file.name.as_str()),
            "in" if JUDGED.contains(&top) || top.contains("valid_") || top.contains("bad") => {
                let missing = || {
                    CaseFile::Missing(format!(
                        "data/{name}.in has no answer: there is no {name}.ans"
                    ))
                };
                let answer = beside("ans").map(stored).transpose()?.unwrap_or_else(missing);
                let output = match beside("out") {
                    Some(file) if !JUDGED.contains(&top) => Some(stored(file)?),
                    _ => None,
                };
                cases.push(DataCase {
                    name: name.to_owned(),
                    input: stored(file)?,
                    answer,
                    output,
                    settings: None,
                });
            }
            "args" | "exit" | "rc" | "run" | "cmd" if beside("in").is_some() => {
                foreign.push(file.name.clone());
            }
            "in" => _ = strays.insert(top),
            _ => {}
        }
    }
    let to_leave = cases.iter().map(|case| format!("{}.ans.files", case.name));
    foreign.extend(to_leave.filter(|name| data.join(name).exists()));
    foreign.sort();
    if !foreign.is_empty() {
        problem.add_doubt(format!(
            "skipped {} in data/: a Kattis package takes arguments from `args` in a case's .yaml, and checks only the output; remove them",
            text::some_of(&foreign, 120)
        ));
    }
    orphans.sort_unstable();
    if !orphans.is_empty() {
        let names = text::some_of(&orphans, 120);
        let note = format!("skipped answers in data/ that have no input: {names}");
        if orphans.iter().any(|name| name.starts_with("secret/")) {
            problem.add_doubt(note + "; add their inputs, or remove them");
        } else {
            problem.notes.push(note);
        }
    }
    if !strays.is_empty() {
        let names = text::some_of(&Vec::from_iter(strays), 80);
        problem.add_doubt(format!("skipped {names} in data/: cases belong in sample/ or secret/"));
    }
    problem.add_doubts(listing.notes);
    Ok(cases)
}

/// Adds what has yet to be generated. A folder that is stored in full is taken as it is, even if
/// another version of BAPCtools gave its cases other names.
fn add_generated(cases: &mut Vec<DataCase>, generated: Vec<DataCase>) {
    let mut lacking = BTreeMap::<String, isize>::new();
    for (some, change) in [(&generated, 1), (cases, -1)] {
        for case in some {
            *lacking.entry(case.top_folder().to_owned()).or_default() += change;
        }
    }
    let mut places: BTreeMap<_, _> = cases.iter().map(|case| case.name.clone()).zip(0..).collect();
    for case in generated {
        match places.get(&case.name).map(|&at: &usize| &mut cases[at]) {
            Some(stored) if matches!(stored.answer, CaseFile::Missing(_)) => {
                stored.answer = case.answer
            }
            None if lacking[case.top_folder()] > 0 => {
                places.insert(case.name.clone(), cases.len());
                cases.push(case);
            }
            _ => {}
        }
    }
}

/// Kattis, DOMjudge and BAPCtools all pass over a stored input that has no answer. A package with no
/// answers at all has yet to get them, and keeps its inputs.
fn skip_unanswered(problem: &mut Problem, cases: &mut Vec<DataCase>) {
    let is_judged = |case: &DataCase| JUDGED.contains(&case.top_folder());
    let is_unanswered = |case: &DataCase| {
        case.input.path().is_some() && matches!(case.answer, CaseFile::Missing(_))
    };
    let has_answered_secret =
        cases.iter().any(|case| case.top_folder() == "secret" && !is_unanswered(case));
    if !problem.rules.needs_answers() || !has_answered_secret {
        return;
    }
    let skipped = cases.extract_if(.., |case| is_judged(case) && is_unanswered(case));
    let names: Vec<_> = skipped.map(|case| case.name + ".in").collect();
    if !names.is_empty() {
        problem.add_doubt(format!(
            "skipped inputs in data/ that have no .ans: {}; add their answers, or remove them",
            text::some_of(&names, 120)
        ));
    }
}

/// What the tools must make of a case outside `sample/` and `secret/`, or why it is not tried.
fn example_kind(case: &DataCase) -> Result<ExampleKind, String> {
    let top = case.top_folder();
    match (top.trim_end_matches('s'), case.output.clone()) {
        ("invalid_output" | "bad", Some(output)) => Ok(ExampleKind::InvalidOutput(output)),
        ("valid_output", Some(output)) => Ok(ExampleKind::ValidOutput(output)),
        ("invalid_output" | "valid_output", None) => {
            Err(format!("data/{}: it has no .out", case.name))
        }
        ("invalid_input", _) => Ok(ExampleKind::InvalidInput),
        ("bad", None) if case.answer.path().is_none() => Ok(ExampleKind::InvalidInput),
        ("invalid_answer" | "bad", _) => Err(format!("data/{top}: answer validators are not run")),
        _ => Err(format!("data/{top}: it is not a folder of the format")),
    }
}

/// Adds the cases and examples to a problem whose validators and checker are already known.
pub fn read(
    problem: &mut Problem,
    package: &PackageSettings,
    context: &LoadContext,
) -> Result<FolderSettings> {
    let data = problem.meta.root.join("data");
    let mut cases = stored_cases(problem, package, &data, context.bounds())?;
    let has_secret = cases.iter().any(|case| case.top_folder() == "secret");
    let generated = match generators::read(problem, package, context) {
        Err(error) if has_secret => {
            problem.add_doubt(format!("only the cases that are in data/ are judged: {error:#}"));
            generators::GeneratedData::default()
        }
        other => other?,
    };
    add_generated(&mut cases, generated.cases);
    cases.sort_by(|a, b| a.name.split('/').cmp(b.name.split('/')));
    skip_unanswered(problem, &mut cases);

    let folders = FolderSettings::read(
        &data,
        &cases,
        &generated.folders,
        context.bounds(),
        &package.constants,
    )?;
    let mut ignored = Vec::new();
    for found in cases {
        let read = options(problem, package, &folders, &found, context.bounds(), &mut ignored);
        let options = match read {
            Err(error) if !JUDGED.contains(&found.top_folder()) => {
                problem.left_out.push(format!("data/{}: {error:#}", found.name));
                continue;
            }
            options => options?,
        };
        let case = Case {
            sample: found.top_folder() == "sample",
            options: Some(options.into()),
            ..Case::new(&found.name, found.input.clone(), found.answer.clone())
        };
        if JUDGED.contains(&found.top_folder()) {
            problem.tests.cases.push(case);
            continue;
        }
        match example_kind(&found) {
            Ok(kind) => problem.tools.examples.push(ToolExample { case, kind }),
            Err(reason) if problem.left_out.contains(&reason) => {}
            Err(reason) => problem.left_out.push(reason),
        }
    }
    doubt_ignored(problem, package, ignored);
    problem.add_doubts(folders.notes_on_unknown_keys());
    Ok(folders)
}
