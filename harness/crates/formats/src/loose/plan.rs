//! `plan.toml`: one file that plans a problem's generated cases, its groups and its subtasks.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use judge_base::{Size, clean, text, toml_error, walk};
use judge_model::{Case, CaseFile, Problem, Program, Recipe, Role, ScoringRule};
use serde::Deserialize;
use toml::Spanned;

use super::programs;
use crate::changes::subtasks::{self, OneOrMany, SubtaskTable};
use crate::context::{LoadContext, own_program};
use crate::reading::jury;
use crate::reading::olympiad::MAX_CASES;
use crate::reading::sample_names::is_sample_name;
use crate::reading::{duplicates, no_cases};

const FILE: &str = "plan.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PlanFile {
    reference: Option<Spanned<String>>,
    #[serde(default)]
    group: Vec<Spanned<GroupTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GroupTable {
    name: String,
    /// A group with points is a subtask.
    points: Option<f64>,
    #[serde(default)]
    rule: ScoringRule,
    #[serde(default)]
    requires: OneOrMany,
    /// Earlier groups, or any cases, that count in this subtask too.
    #[serde(default)]
    include: OneOrMany,
    /// For each case's name, the command that prints its input.
    #[serde(default)]
    cases: BTreeMap<String, Spanned<String>>,
}

/// The values that a word such as `{1..5}` or `n={10,100}` stands for, and the text around them.
fn choices(word: &str) -> Result<Option<(&str, Vec<String>, &str)>> {
    let parts =
        word.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    let Some((before, (inner, after))) = parts else { return Ok(None) };
    let ends = inner.split_once("..").map(|(low, high)| (low.parse::<i64>(), high.parse::<i64>()));
    let values = match ends {
        Some((Ok(low), Ok(high))) if low <= high => {
            (low..=high).take(MAX_CASES + 1).map(|value| value.to_string()).collect()
        }
        _ if inner.contains(',') => inner.split(',').map(str::to_owned).collect(),
        _ => bail!("`{{{inner}}}` is neither a rising range like {{1..5}} nor a list like {{a,b}}"),
    };
    Ok(Some((before, values, after)))
}

/// Every case that a line stands for: its name, which ends with the values chosen, and its arguments.
fn expand(name: &str, args: &[String]) -> Result<Vec<(String, Vec<String>)>> {
    let mut cases = vec![(name.to_owned(), Vec::new())];
    for word in args {
        let Some((before, values, after)) = choices(word)? else {
            for (_, args) in &mut cases {
                args.push(word.clone());
            }
            continue;
        };
        ensure!(cases.len() * values.len() <= MAX_CASES, "it makes more than {MAX_CASES} cases");
        let with_each = |(name, args): &(String, Vec<String>)| -> Vec<_> {
            let with = |value| [&args[..], &[format!("{before}{value}{after}")]].concat();
            values.iter().map(|value| (format!("{name}-{value}"), with(value))).collect()
        };
        cases = cases.iter().flat_map(with_each).collect();
    }
    Ok(cases)
}

/// The program that `word` names: a path from the problem's folder, or a file of `tools/` with or without its extension.
fn program(word: &str, root: &Path, context: &LoadContext) -> Result<Program> {
    let in_tools = walk::entries(&root.join("tools"));
    let is_named = |path: &&PathBuf| {
        path.file_stem().is_some_and(|stem| stem == word) && programs::is_source(path, context)
    };
    let named: Vec<_> = in_tools.iter().filter(is_named).cloned().collect();
    ensure!(named.len() < 2, "several programs in tools/ are called `{word}`; add the extension");
    let mut places = named.into_iter().chain([root.join("tools").join(word), root.join(word)]);
    let Some(path) = places.find(|path| path.exists()) else {
        let known = in_tools.iter().filter_map(|path| path.file_stem()?.to_str());
        bail!("there is no program `{word}` in tools/{}", text::suggestion(word, known));
    };
    walk::exists_within(&path, context.bounds())?;
    let header_dirs = vec![root.to_owned(), root.join("tools")];
    Ok(Program {
        header_dirs,
        reach: context.source_folders(),
        ..own_program(&path.canonicalize()?, context.reach)
    })
}

fn is_case_name(name: &str) -> bool {
    name.split('/').all(|part| !part.is_empty() && !judge_base::skip::is_clutter(part.as_ref()))
}

/// The names and recipes of one line's cases.
fn recipes(
    name: &str,
    line: &str,
    root: &Path,
    context: &LoadContext,
) -> Result<Vec<(String, Recipe)>> {
    let words = shlex::split(line).context("a quote is left open")?;
    let (generator, args) = words.split_first().context("a line starts with its generator")?;
    let generator = program(generator, root, context)?;
    let recipe = |(name, args): (String, _)| {
        ensure!(is_case_name(&name), "`{name}` cannot name a case");
        Ok((name, Recipe::new(generator.clone(), args)))
    };
    expand(name, args)?.into_iter().map(recipe).collect()
}

/// The groups that have points. Each takes in what it includes, and what that includes in turn.
fn subtask_tables(groups: &[Spanned<GroupTable>], cases: &[Case]) -> Vec<SubtaskTable> {
    let (mut members, mut tables) = (BTreeMap::<&str, Vec<String>>::new(), Vec::new());
    for group in groups.iter().map(Spanned::get_ref) {
        let has_own = cases.iter().any(|case| Path::new(&*case.name).starts_with(&group.name));
        let mut globs = if has_own { vec![group.name.clone()] } else { Vec::new() };
        for included in group.include.all() {
            globs.extend(members.get(included.as_str()).cloned().unwrap_or(vec![included.clone()]));
        }
        if let Some(points) = group.points {
            tables.push(SubtaskTable {
                name: group.name.clone(),
                cases: OneOrMany::Many(globs.clone()),
                points,
                rule: group.rule,
                requires: group.requires.clone(),
            });
        }
        members.insert(&group.name, globs);
    }
    tables
}

/// Puts the cases in the order of their groups, after the samples and any that are in no group.
fn sort(cases: &mut [Case], groups: &[Spanned<GroupTable>]) {
    let place = |case: &Case| {
        let holds =
            |group: &Spanned<GroupTable>| Path::new(&*case.name).starts_with(&group.get_ref().name);
        (!case.sample, groups.iter().position(holds))
    };
    cases.sort_by(|a, b| place(a).cmp(&place(b)).then_with(|| text::natural(&a.name, &b.name)));
    for case in cases.iter_mut() {
        case.same_as = None;
    }
    duplicates::mark(cases);
}

/// Adds the planned cases and subtasks to a problem that has its stored cases and its solver.
pub fn load(problem: &mut Problem, context: &LoadContext) -> Result<()> {
    let (root, path) = (problem.meta.root.clone(), problem.meta.root.join(FILE));
    if !walk::exists_within(&path, context.bounds())? {
        return Ok(());
    }
    let source = clean::read_text(&path, Size::mib(1))?;
    let plan: PlanFile = toml_error::parse(&path, &source)?;
    let at =
        |span, error: anyhow::Error| toml_error::at(&path, &source, span, &format!("{error:#}"));
    let reference = match &plan.reference {
        Some(word) => {
            Some(program(word.get_ref(), &root, context).map_err(|why| at(word.span(), why))?)
        }
        None => programs::tool(Role::Reference, problem, context)?.or(problem.jury.solver.clone()),
    };
    let answer = match reference {
        Some(reference) if problem.rules.task.checks_output() => jury::answer_from(&reference),
        _ => CaseFile::Missing(format!(
            "nothing gives its answer: add an accepted submission, or a `reference` to {FILE}"
        )),
    };

    let cases = &mut problem.tests.cases;
    let mut taken: HashSet<_> = cases.iter().map(|case| case.name.to_string()).collect();
    for (span, group) in plan.group.iter().map(|group| (group.span(), group.get_ref())) {
        let needs_points = !(group.include.all().is_empty() && group.requires.all().is_empty());
        if needs_points && group.points.is_none() {
            return Err(at(
                span,
                anyhow::anyhow!("`include` and `requires` are for a group with `points`"),
            ));
        }
        for (name, line) in &group.cases {
            let mut add = || {
                for (name, recipe) in
                    recipes(&format!("{}/{name}", group.name), line.get_ref(), &root, context)?
                {
                    ensure!(taken.insert(name.clone()), "there is a case called {name} already");
                    ensure!(taken.len() <= MAX_CASES, "the plan has more than {MAX_CASES} cases");
                    let case = Case::new(&name, CaseFile::Recipe(recipe.into()), answer.clone());
                    cases.push(Case { sample: is_sample_name(&name), ..case });
                }
                Ok(())
            };
            add().map_err(|why| at(line.span(), why))?;
        }
    }
    sort(cases, &plan.group);
    let tables = subtask_tables(&plan.group, cases);
    if !tables.is_empty() {
        let scoring = subtasks::scoring(&tables, cases);
        problem.tests.scoring = Some(scoring.with_context(|| path.display().to_string())?);
    }
    no_cases::withdraw_note(problem);
    Ok(())
}
