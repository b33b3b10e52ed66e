//! A package's tests: stored files, or the commands that make them.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use judge_base::walk;
use judge_model::{Case, CaseFile, CaseOptions, GROUP_FLAG, Problem, Recipe, Tool, ValidatorCall};
use roxmltree::Node;

use super::assets::program;
use super::xml::{child, children, number};
use crate::reading::jury;
use crate::reading::package_files::PackageFiles;

/// Fills in a pattern like `tests/%02d`.
fn numbered(pattern: &str, number: usize) -> Result<String> {
    let parts = pattern.trim().split_once('%').and_then(|(start, rest)| {
        let (width, end) = rest.split_once('d')?;
        let width: usize = if width.is_empty() { 0 } else { width.parse().ok()? };
        if width < 20 { Some(format!("{start}{number:0width$}{end}")) } else { None }
    });
    parts.with_context(|| format!("{pattern:?} is not a pattern like tests/%02d"))
}

/// Splits a generator's command. Only double quotes mean anything: `#` and `\` are the generator's own.
fn command_words(line: &str) -> Vec<String> {
    let mut words = Vec::new();
    for (at, piece) in line.split('"').enumerate() {
        if at % 2 == 1 {
            words.push(piece.to_owned());
        } else {
            words.extend(piece.split_whitespace().map(String::from));
        }
    }
    words
}

fn recipe(top: Node, test: Node, files: &PackageFiles) -> Result<Result<Recipe, String>> {
    let line = test.attribute("cmd").unwrap_or_default();
    let mut words = command_words(line).into_iter();
    let Some(name) = words.next() else { return Ok(Err("no command makes it".into())) };
    let is_named = |executable: &Node| {
        let path = children(*executable, "source").find_map(|source| source.attribute("path"));
        path.and_then(|path| Path::new(path).file_stem()) == Path::new(&name).file_stem()
    };
    let Some(generator) = children(top, "files/executables/executable").find(is_named) else {
        return Ok(Err(format!("the package has no generator called {name}")));
    };
    let file = test.attribute("from-file").map(walk::plain_name).transpose()?;
    let program = program(generator, files)?.map_err(|why| format!("cannot run {why}"));
    Ok(program.map(|program| Recipe { file, ..Recipe::new(program, words.collect()) }))
}

pub fn read(problem: &mut Problem, top: Node, testset: Node, files: &PackageFiles) -> Result<()> {
    let pattern = |name| anyhow::Ok(child(testset, name)?.text().unwrap_or_default());
    let (inputs, answers) = (pattern("input-path-pattern")?, pattern("answer-path-pattern")?);
    let listed = children(testset, "tests/test").count();
    for node in children(testset, "test-count") {
        let count = number(node, None)?;
        ensure!(count == listed as f64, "test-count is {count}, but {listed} tests are listed");
    }
    // A checker is told the testset and the group only if it asks, as an older testlib would take
    // those flags for the name of a report.
    let asks_group = |tool: &Tool| {
        let Some(path) = tool.program.path() else { return false };
        let code = files.code(path).unwrap_or_default();
        code.contains("checker.group") || code.contains("checker.testset")
    };
    let tells_checker = problem.rules.task.checks_output()
        && problem.rules.tools().map(|(_, tool)| tool).any(asks_group);
    for (at, test) in children(testset, "tests/test").enumerate() {
        let (input, answer) = (numbered(inputs, at + 1)?, numbered(answers, at + 1)?);
        let stored = |name| anyhow::Ok(files.file(name)?.map(CaseFile::File));
        let (stored_input, stored_answer) = (stored(&input)?, stored(&answer)?);
        let recipe = recipe(top, test, files)?;
        if let Ok(recipe) = &recipe
            && recipe.file.is_none()
        {
            problem.tools.generator_lines.push(recipe.clone());
        }

        let made_input = match recipe {
            Ok(recipe) => CaseFile::Recipe(recipe.into()),
            Err(why) => CaseFile::Missing(format!("{input} is not in the package, and {why}")),
        };
        let made_answer = match &problem.jury.solver {
            Some(main) => jury::answer_from(main),
            None => CaseFile::Missing(format!(
                "{answer} is not in the package, and no main solution can make it"
            )),
        };
        let group = test.attribute("group").into_iter().flat_map(|group| [GROUP_FLAG, group]);
        let args: Vec<_> =
            ["--testset", "tests"].into_iter().chain(group).map(String::from).collect();
        let options = CaseOptions {
            checker_args: if tells_checker { args.clone() } else { Vec::new() },
            validator_calls: Some(ValidatorCall::of_each(&problem.tools.validators, &args)),
            ..CaseOptions::default()
        };
        let name = input.rsplit('/').next().unwrap_or_default();
        problem.tests.cases.push(Case {
            sample: test.attribute("sample") == Some("true"),
            options: Some(options.into()),
            ..Case::new(
                name,
                stored_input.unwrap_or(made_input),
                stored_answer.unwrap_or(made_answer),
            )
        });
    }
    Ok(())
}
