//! A task's tests: those that `tps gen` left in `tests/`, or else the commands that make them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use judge_base::{text, walk};
use judge_model::{Case, CaseFile, Problem, Recipe};

use super::gen_data::{self, SubtaskTests, TestList};
use super::programs::{self, program_for};
use crate::reading::package_files::PackageFiles;
use crate::reading::{command_words, olympiad};

const MAPPING: &str = "tests/mapping";
const DATA_SCRIPT: &str = "gen/data.py";

/// The list that `tps gen` wrote beside the tests.
fn generated_list(mapping: &str, files: &PackageFiles) -> Result<TestList> {
    let mut list = TestList::default();
    for line in files.text("tests/gen_summary")?.iter().flat_map(|text| text.lines()) {
        let words: Vec<_> = line.split_whitespace().collect();
        if let [name, _line_number, command @ ..] = &words[..]
            && !name.starts_with('#')
        {
            list.tests.push((name.to_string(), Some(command.join(" "))));
        }
    }
    let mut known: BTreeSet<_> = list.tests.iter().map(|(name, _)| name.clone()).collect();
    for (line, number) in mapping.lines().zip(1..) {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] => {}
            [subtask, test] => {
                list.subtasks.entry(subtask.to_owned()).or_default().insert(test.to_owned());
                if known.insert(test.to_owned()) {
                    list.tests.push((test.to_owned(), None));
                }
            }
            _ => {
                bail!("{}, line {number}: it must name a subtask and a test", files.label(MAPPING))
            }
        }
    }
    Ok(list)
}

/// Names the tests that were added to `gen/data` after `tps gen` had run.
fn note_on_newer_tests(generated: &TestList, planned: &TestList) -> Option<String> {
    let known: BTreeSet<_> = generated.tests.iter().map(|(name, _)| name).collect();
    let newer = planned.tests.iter().map(|(name, _)| name).filter(|name| !known.contains(name));
    let newer: Vec<_> = newer.cloned().collect();
    (!newer.is_empty()).then(|| {
        let names = text::some_of(&newer, 100);
        format!("skipped {names} of gen/data, as {MAPPING} lacks them; run `tps gen` again, or remove tests/")
    })
}

fn read_list(
    is_output_only: bool,
    files: &PackageFiles,
    doubts: &mut Vec<String>,
) -> Result<TestList> {
    match (files.text(MAPPING)?, files.text("gen/data")?) {
        (Some(mapping), data) => {
            let list = generated_list(&mapping, files)?;
            let planned = data.and_then(|data| gen_data::parse(&data, is_output_only).ok());
            doubts.extend(planned.and_then(|planned| note_on_newer_tests(&list, &planned)));
            Ok(list)
        }
        // Some olympiads' Makefiles print gen/data anew before each use.
        (None, data)
            if files.file(DATA_SCRIPT)?.is_some()
                && (data.is_none() || programs::runs_python("gen", files)?) =>
        {
            let data = files.output_of(DATA_SCRIPT)?;
            let list = gen_data::parse(&data, is_output_only);
            list.with_context(|| format!("what {} printed", files.label(DATA_SCRIPT)))
        }
        (None, Some(data)) => {
            gen_data::parse(&data, is_output_only).with_context(|| files.label("gen/data"))
        }
        (None, None) => {
            bail!("{} is not in the package, and neither is {MAPPING}", files.label("gen/data"))
        }
    }
}

/// TPS runs a generator in `gen/`, so an argument may name a file there.
fn files_named(args: &[String], files: &PackageFiles) -> Result<Vec<(String, PathBuf)>> {
    let is_below = |arg: &&String| {
        Path::new(arg)
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
    };
    let mut named = Vec::new();
    for arg in args.iter().filter(is_below) {
        let path = files.root().join("gen").join(arg);
        if path.is_file() {
            named.extend(files.file(path)?.map(|path| (arg.clone(), path)));
        }
    }
    Ok(named)
}

/// The input that a command makes, between the task's header and footer.
fn made_input(command: &str, frame: &[String; 2], files: &PackageFiles) -> Result<CaseFile> {
    let mut words = command_words::split(command)?.into_iter();
    let (first, args) = (words.next().unwrap_or_default(), words.collect::<Vec<_>>());
    let path = match (first.as_str(), &args[..]) {
        ("manual", [name]) => format!("gen/manual/{name}"),
        ("copy", [path]) => format!("gen/{path}"),
        ("manual" | "copy", _) => bail!("{first} takes one file"),
        _ => {
            return Ok(match program_for(files, "gen", &first)? {
                Some(program) => {
                    let (frame, given) = (frame.clone(), files_named(&args, files)?);
                    CaseFile::Recipe(Recipe { frame, given, ..Recipe::new(program, args) }.into())
                }
                None => CaseFile::Missing(format!("gen/ has no generator called {first}")),
            });
        }
    };
    let input = match frame {
        [header, footer] if header.is_empty() && footer.is_empty() => {
            files.file(&path)?.map(CaseFile::File)
        }
        [header, footer] => {
            files.text(&path)?.map(|text| CaseFile::Text(format!("{header}{text}{footer}").into()))
        }
    };
    Ok(input.unwrap_or_else(|| CaseFile::Missing(format!("{path} is not in the package"))))
}

/// The case `name`, from `tests/` if it is stored there.
pub fn case(problem: &Problem, name: &str, made: CaseFile, files: &PackageFiles) -> Result<Case> {
    let name = walk::plain_name(name)?;
    let stored = files.file(format!("tests/{name}.in"))?;
    let input = stored.map_or(made, CaseFile::File);
    let solver = olympiad::answer_maker(problem);
    let answer = olympiad::answer(files, &format!("tests/{name}.out"), &input, solver)?;
    Ok(Case::new(&name, input, answer))
}

pub fn not_stored(name: &str) -> CaseFile {
    CaseFile::Missing(format!("tests/{name}.in is not in the package"))
}

/// The indexes of each subtask's cases.
pub fn by_index(subtasks: SubtaskTests, cases: &[Case]) -> BTreeMap<String, BTreeSet<usize>> {
    let places: HashMap<_, _> = cases.iter().map(|case| &*case.name).zip(0..).collect();
    let indexes = |tests: BTreeSet<String>| {
        tests.iter().filter_map(|name| places.get(name.as_str()).copied()).collect()
    };
    subtasks.into_iter().map(|(name, tests)| (name, indexes(tests))).collect()
}

/// Adds the cases, and gives the indexes of each subtask's.
pub fn read(
    problem: &mut Problem,
    is_output_only: bool,
    files: &PackageFiles,
) -> Result<BTreeMap<String, BTreeSet<usize>>> {
    let mut doubts = Vec::new();
    let list = read_list(is_output_only, files, &mut doubts)?;
    problem.add_doubts(doubts);
    let frame = [files.text("gen/input.header")?, files.text("gen/input.footer")?]
        .map(Option::unwrap_or_default);
    for (name, command) in &list.tests {
        let made = command.as_ref().map(|command| made_input(command, &frame, files)).transpose();
        let made = made.with_context(|| format!("{}, the test {name}", files.label("gen/data")))?;
        let made = made.unwrap_or_else(|| not_stored(name));
        let is_bare =
            |recipe: &&Recipe| recipe.frame.iter().all(String::is_empty) && recipe.given.is_empty();
        problem.tools.generator_lines.extend(made.recipe().filter(is_bare).cloned());
        let case = case(problem, name, made, files)?;
        problem.tests.cases.push(case);
    }
    Ok(by_index(list.subtasks, &problem.tests.cases))
}
