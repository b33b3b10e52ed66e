//! The `data/` folder: its cases, and the settings that they inherit.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};

use super::flags;
use super::settings::PackageSettings;
use super::yaml::{YamlFile, YamlValue};
use crate::load::walk::{self, ListedFile};
use crate::model::{
    Case, CaseFile, CaseOptions, Checker, Constants, Problem, Program, ValidatorCall, text,
};

#[rustfmt::skip]
const KNOWN_KEYS: [&str; 22] = [
    "on_reject", "accept_score", "reject_score", "range", "grading", "grader_flags", "scoring",
    "input_validator_flags", "output_validator_flags", "max_score", "score_aggregation",
    "require_pass", "args", "input_validator_args", "output_validator_args", "full_feedback",
    "input_visualizer_args", "output_visualizer_args", "static_validation_score",
    "static_validator_args", "hint", "description",
];

/// The settings of each folder below `data/`, by its path there.
pub struct FolderSettings(BTreeMap<String, YamlFile>);

fn ancestors(name: &str) -> impl Iterator<Item = &str> {
    [name].into_iter().chain(name.rmatch_indices('/').map(|(slash, _)| &name[..slash])).chain([""])
}

impl FolderSettings {
    fn read(
        data: &Path,
        cases: &[&ListedFile],
        root: &Path,
        constants: &Constants,
    ) -> Result<Self> {
        let names: BTreeSet<_> =
            cases.iter().flat_map(|file| ancestors(&file.name).skip(1)).collect();
        let read = |name: &str| {
            let newer = data.join(name).join("test_group.yaml");
            let file = if newer.exists() { newer } else { newer.with_file_name("testdata.yaml") };
            Ok((name.to_owned(), YamlFile::read_with(file, root, constants)?))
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
    let path = program.and_then(Program::path).unwrap_or(Path::new(""));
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
    name: &str,
) -> Result<CaseOptions> {
    let beside = |end: &str| problem.meta.root.join(format!("data/{name}.{end}"));
    let own = if package.is_legacy {
        YamlFile::default()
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
    let call = |(at, validator)| {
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

/// Adds the cases to a problem whose validators and checker are already known.
pub fn read(problem: &mut Problem, package: &PackageSettings) -> Result<FolderSettings> {
    let data = problem.meta.root.join("data");
    let is_skipped = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        name.starts_with('-') || (entry.file_type().is_dir() && name.ends_with(".files"))
    };
    let listing = match walk::exists_within(&data, &problem.meta.root)? {
        true => walk::files(&data, &problem.meta.root, is_skipped)?,
        false => walk::Listing::default(),
    };
    let is_judged =
        |file: &&ListedFile| ["sample/", "secret/"].iter().any(|top| file.name.starts_with(top));
    let (mut inputs, others): (Vec<_>, Vec<_>) =
        listing.files.iter().filter(|file| file.name.ends_with(".in")).partition(is_judged);
    fn stem(file: &ListedFile) -> &str {
        &file.name[..file.name.len() - ".in".len()]
    }
    inputs.sort_by(|a, b| stem(a).split('/').cmp(stem(b).split('/')));
    let by_name: BTreeMap<_, _> =
        listing.files.iter().map(|file| (file.name.as_str(), file)).collect();

    let folders = FolderSettings::read(&data, &inputs, &problem.meta.root, &package.constants)?;
    for input in inputs {
        let name = stem(input);
        let answer = match by_name.get(format!("{name}.ans").as_str()) {
            Some(file) => CaseFile::File(file.usable()?.to_owned()),
            None => {
                CaseFile::Missing(format!("data/{name}.in has no answer: there is no {name}.ans"))
            }
        };
        problem.tests.cases.push(Case {
            sample: name.starts_with("sample/"),
            options: Some(options(problem, package, &folders, name)?.into()),
            ..Case::new(name, CaseFile::File(input.usable()?.to_owned()), answer)
        });
    }

    problem
        .notes
        .extend(folders.0.values().flat_map(|document| document.top().unknown_keys(&KNOWN_KEYS)));
    let lacks_input = |name: &&str| {
        name.strip_suffix(".ans")
            .is_some_and(|stem| !by_name.contains_key(format!("{stem}.in").as_str()))
    };
    let orphans: Vec<_> = by_name.keys().copied().filter(lacks_input).collect();
    if !orphans.is_empty() {
        problem.notes.push(format!(
            "skipped answers in data/ that have no input: {}",
            text::some_of(&orphans, 120)
        ));
    }
    let tops: BTreeSet<_> = others.iter().filter_map(|file| file.name.split('/').next()).collect();
    let (tests, strays): (Vec<_>, Vec<_>) =
        tops.into_iter().partition(|top| top.contains("valid_") || top.contains("bad"));
    if !strays.is_empty() {
        let names = text::some_of(&strays, 80);
        problem.notes.push(format!("skipped {names} in data/: cases belong in sample/ or secret/"));
    }
    problem
        .left_out
        .extend(tests.iter().map(|top| format!("data/{top}: tests of the validators are not run")));
    if problem.meta.root.join("generators/generators.yaml").exists() {
        problem.notes.push(
            "skipped generators/generators.yaml: only the cases that are in data/ are judged"
                .into(),
        );
    }
    problem.notes.extend(listing.notes);
    Ok(folders)
}
