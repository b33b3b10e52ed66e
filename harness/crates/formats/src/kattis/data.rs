//! The `data/` folder: its cases, and the settings that they inherit.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use judge_base::text;
use judge_base::walk::{self, ListedFile};
use judge_model::{
    Case, CaseFile, CaseOptions, Checker, Constants, ExampleKind, Problem, Program, ToolExample,
    ValidatorCall,
};

use super::settings::PackageSettings;
use super::yaml::{YamlFile, YamlValue};
use super::{flags, generators};
use crate::context::LoadContext;

#[rustfmt::skip]
const KNOWN_KEYS: [&str; 22] = [
    "on_reject", "accept_score", "reject_score", "range", "grading", "grader_flags", "scoring",
    "input_validator_flags", "output_validator_flags", "max_score", "score_aggregation",
    "require_pass", "args", "input_validator_args", "output_validator_args", "full_feedback",
    "input_visualizer_args", "output_visualizer_args", "static_validation_score",
    "static_validator_args", "hint", "description",
];

const JUDGED: [&str; 2] = ["sample", "secret"];

/// The settings of each folder below `data/`, by its path there.
pub struct FolderSettings(BTreeMap<String, YamlFile>);

/// The files below `data/` that share a name, whether they are stored or `generators.yaml` makes them.
#[derive(Clone)]
pub struct DataCase {
    pub name: String,
    pub input: CaseFile,
    pub answer: CaseFile,
    /// An example of an output, to try the output validator on.
    pub output: Option<CaseFile>,
    /// If unset, the case's own settings are in the file beside it.
    pub settings: Option<YamlFile>,
}

impl DataCase {
    fn top_folder(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }
}

fn ancestors(name: &str) -> impl Iterator<Item = &str> {
    [name].into_iter().chain(name.rmatch_indices('/').map(|(slash, _)| &name[..slash])).chain([""])
}

impl FolderSettings {
    fn read(
        data: &Path,
        cases: &[DataCase],
        generated: &BTreeMap<String, YamlFile>,
        root: &Path,
        constants: &Constants,
    ) -> Result<Self> {
        let names: BTreeSet<_> =
            cases.iter().flat_map(|case| ancestors(&case.name).skip(1)).collect();
        let read = |name: &str| {
            let newer = data.join(name).join("test_group.yaml");
            let file = if newer.exists() { newer } else { newer.with_file_name("testdata.yaml") };
            let generated = generated.get(name).filter(|_| !file.exists()).cloned();
            Ok((
                name.to_owned(),
                generated.map_or_else(|| YamlFile::read_with(file, root, constants), Ok)?,
            ))
        };
        names.into_iter().chain([""]).map(read).collect::<Result<_>>().map(Self)
    }

    /// The setting as the folder itself gives it.
    pub fn own<'a>(&'a self, folder: &str, key: &'a str) -> YamlValue<'a> {
        self.0.get(folder).map_or(YamlValue::absent(), |file| file.get(key))
    }

    /// The setting of the nearest folder at or above `name` that gives it.
    pub fn inherited<'a>(&'a self, name: &str, key: &'a str) -> YamlValue<'a> {
        let mut values = ancestors(name).map(|folder| self.own(folder, key));
        values.find(|value| value.is_set()).unwrap_or(YamlValue::absent())
    }

    /// The setting of every folder that gives it.
    pub fn all<'a>(&'a self, key: &'a str) -> impl Iterator<Item = YamlValue<'a>> {
        self.0.values().map(move |file| file.get(key)).filter(|value| value.is_set())
    }

    pub fn any_sets(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.all(key).next().is_some())
    }

    pub fn has_file(&self, folder: &str) -> bool {
        self.0.get(folder).is_some_and(YamlFile::exists)
    }

    /// Whether the folder has a settings file that is not empty.
    pub fn has_settings(&self, folder: &str) -> bool {
        self.0.get(folder).is_some_and(|file| file.top().is_set())
    }
}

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
) -> Result<CaseOptions> {
    let beside = |end: &str| problem.meta.root.join(format!("data/{name}.{end}"));
    let own = if package.is_legacy {
        YamlFile::default()
    } else if let Some(settings) = settings {
        settings.clone()
    } else {
        YamlFile::read_with(beside("yaml"), &problem.meta.root, &package.constants)?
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

    let files = beside("files");
    let files =
        (walk::exists_within(&files, &problem.meta.root)? && files.is_dir()).then_some(files);
    files.iter().try_for_each(|folder| walk::all_within(folder, &problem.meta.root))?;
    Ok(CaseOptions {
        args,
        checker_args,
        comparison,
        validator_calls: Some(calls),
        files,
        ..CaseOptions::default()
    })
}

/// Gives the stored cases, and notes what else looks like a part of one.
fn stored_cases(problem: &mut Problem, data: &Path) -> Result<Vec<DataCase>> {
    let is_skipped = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        name.starts_with('-') || (entry.file_type().is_dir() && name.ends_with(".files"))
    };
    let listing = match walk::exists_within(data, &problem.meta.root)? {
        true => walk::files(data, &problem.meta.root, is_skipped)?,
        false => walk::Listing::default(),
    };
    let by_name: BTreeMap<_, _> =
        listing.files.iter().map(|file| (file.name.as_str(), file)).collect();
    let stored = |file: &ListedFile| anyhow::Ok(CaseFile::File(file.usable()?.to_owned()));
    let (mut cases, mut orphans, mut strays) = (Vec::new(), Vec::new(), BTreeSet::new());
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
                let output =
                    beside("out").filter(|_| !JUDGED.contains(&top)).map(stored).transpose()?;
                cases.push(DataCase {
                    name: name.to_owned(),
                    input: stored(file)?,
                    answer,
                    output,
                    settings: None,
                });
            }
            "in" => _ = strays.insert(top),
            _ => {}
        }
    }
    orphans.sort_unstable();
    if !orphans.is_empty() {
        let names = text::some_of(&orphans, 120);
        problem.notes.push(format!("skipped answers in data/ that have no input: {names}"));
    }
    if !strays.is_empty() {
        let names = text::some_of(&Vec::from_iter(strays), 80);
        problem.notes.push(format!("skipped {names} in data/: cases belong in sample/ or secret/"));
    }
    problem.notes.extend(listing.notes);
    Ok(cases)
}

/// Adds what has yet to be generated. A folder that is stored in full is taken as it is, even if
/// another version of BAPCtools gave its cases other names.
fn add_generated(cases: &mut Vec<DataCase>, generated: Vec<DataCase>) {
    let mut lacking = BTreeMap::<String, isize>::new();
    for (some, change) in [(&generated, 1), (cases, -1)] {
        some.iter()
            .for_each(|case| *lacking.entry(case.top_folder().to_owned()).or_default() += change);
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
    let mut cases = stored_cases(problem, &data)?;
    let has_secret = cases.iter().any(|case| case.top_folder() == "secret");
    let generated = match generators::read(problem, package, context) {
        Err(error) if has_secret => {
            problem.notes.push(format!("only the cases that are in data/ are judged: {error:#}"));
            generators::GeneratedData::default()
        }
        other => other?,
    };
    add_generated(&mut cases, generated.cases);
    cases.sort_by(|a, b| a.name.split('/').cmp(b.name.split('/')));

    let folders = FolderSettings::read(
        &data,
        &cases,
        &generated.folders,
        &problem.meta.root,
        &package.constants,
    )?;
    for found in cases {
        let case = Case {
            sample: found.top_folder() == "sample",
            options: Some(options(problem, package, &folders, &found)?.into()),
            ..Case::new(&found.name, found.input.clone(), found.answer.clone())
        };
        match example_kind(&found) {
            _ if JUDGED.contains(&found.top_folder()) => problem.tests.cases.push(case),
            Ok(kind) => problem.tools.examples.push(ToolExample { case, kind }),
            Err(reason) if problem.left_out.contains(&reason) => {}
            Err(reason) => problem.left_out.push(reason),
        }
    }
    let unknown = folders.0.values().flat_map(|document| document.top().unknown_keys(&KNOWN_KEYS));
    problem.notes.extend(unknown);
    Ok(folders)
}
