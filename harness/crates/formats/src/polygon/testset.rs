//! A package's tests: stored files, or the commands that make them.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use judge_base::walk;
use judge_model::{Case, CaseFile, CaseOptions, Problem, Recipe, Tool, ValidatorCall};
use roxmltree::Node;

use super::assets::program;
use super::xml::{child, children, number};
use crate::context::LoadContext;

/// Fills in a pattern like `tests/%02d`.
fn numbered(pattern: &str, number: usize) -> Result<String> {
    let parts = pattern.trim().split_once('%').and_then(|(start, rest)| {
        let (width, end) = rest.split_once('d')?;
        let width: usize = if width.is_empty() { 0 } else { width.parse().ok()? };
        (width < 20).then(|| format!("{start}{number:0width$}{end}"))
    });
    parts.with_context(|| format!("{pattern:?} is not a pattern like tests/%02d"))
}

fn recipe(
    problem: &Problem,
    top: Node,
    test: Node,
    context: &LoadContext,
) -> Result<Result<Recipe, String>> {
    let line = test.attribute("cmd").unwrap_or_default();
    // Only double quotes mean anything here: `#` and `\` are a generator's own.
    let pieces = line.split('"').enumerate();
    let words =
        pieces.flat_map(
            |(at, piece)| {
                if at % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() }
            },
        );
    let mut words = words.map(String::from);
    let Some(name) = words.next() else { return Ok(Err("no command makes it".into())) };
    let is_named = |executable: &Node| {
        let path = children(*executable, "source").find_map(|source| source.attribute("path"));
        path.and_then(|path| Path::new(path).file_stem()) == Path::new(&name).file_stem()
    };
    let Some(generator) = children(top, "files/executables/executable").find(is_named) else {
        return Ok(Err(format!("the package has no generator called {name}")));
    };
    let file = test.attribute("from-file").map(walk::plain_name).transpose()?;
    let program = program(problem, generator, context)?.map_err(|why| format!("cannot run {why}"));
    Ok(program.map(|program| Recipe { file, ..Recipe::new(program, words.collect()) }))
}

pub fn read(problem: &mut Problem, top: Node, testset: Node, context: &LoadContext) -> Result<()> {
    let pattern = |name| anyhow::Ok(child(testset, name)?.text().unwrap_or_default());
    let (inputs, answers) = (pattern("input-path-pattern")?, pattern("answer-path-pattern")?);
    let listed = children(testset, "tests/test").count();
    for node in children(testset, "test-count") {
        let count = number(node, None)?;
        ensure!(count == listed as f64, "test-count is {count}, but {listed} tests are listed");
    }
    // An older testlib would take these flags for the name of a report.
    let asks_group = |tool: &Tool| {
        let source = tool.program.path().and_then(|path| std::fs::read_to_string(path).ok());
        source.is_some_and(|source| {
            source.contains("checker.group") || source.contains("checker.testset")
        })
    };
    let tells_checker = problem.rules.task.checks_output()
        && problem.rules.tools().map(|(_, tool)| tool).any(asks_group);
    for (at, test) in children(testset, "tests/test").enumerate() {
        let (input, answer) = (numbered(inputs, at + 1)?, numbered(answers, at + 1)?);
        let stored = |name: &str| {
            let path = problem.meta.root.join(name);
            let is_there = walk::exists_within(&path, &problem.meta.root)?;
            ensure!(!is_there || path.is_file(), "{name} is not a plain file");
            Ok(is_there.then_some(CaseFile::File(path)))
        };
        let (stored_input, stored_answer) = (stored(&input)?, stored(&answer)?);
        let recipe = recipe(problem, top, test, context)?;
        problem
            .tools
            .generator_lines
            .extend(recipe.clone().ok().filter(|recipe| recipe.file.is_none()));

        let made_input = match recipe {
            Ok(recipe) => CaseFile::Recipe(recipe.into()),
            Err(why) => CaseFile::Missing(format!("{input} is not in the package, and {why}")),
        };
        let made_answer = match &problem.jury.solver {
            Some(main) => CaseFile::Recipe(Recipe::new(main.clone(), Vec::new()).into()),
            None => CaseFile::Missing(format!(
                "{answer} is not in the package, and no main solution can make it"
            )),
        };
        let group = test.attribute("group").into_iter().flat_map(|group| ["--group", group]);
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
