//! Polygon packages, full and standard. What a standard one lacks becomes recipes.

mod assets;
mod groups;
mod tags;
#[cfg(test)]
mod tests;
mod testset;
mod xml;

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use judge_base::{Size, Time, clean, walk};
use judge_model::Problem;

use self::xml::{child, children, number};
use crate::context::LoadContext;
use crate::export::Description;
use crate::format::PackageFormat;
use crate::reading::package_files::PackageFiles;

const MARK: &str = "problem.xml";

pub const FORMAT: PackageFormat = PackageFormat {
    name: "Polygon",
    marks: &[MARK],
    is_root: |root| root.join(MARK).is_file(),
    folders: &["tests", "solutions"],
    load,
    describe: Some(describe),
    writers: &[],
};

fn title(root: &Path) -> Option<String> {
    let text = clean::read_text(&root.join(MARK), Size::mib(16)).ok()?;
    let document = roxmltree::Document::parse(&text).ok()?;
    let names = document.descendants().filter(|node| node.has_tag_name("name"));
    let name = names.min_by_key(|node| node.attribute("language") != Some("english"))?;
    name.attribute("value").map(str::to_owned)
}

fn describe(root: &Path, description: &mut Description) -> Result<()> {
    description.add_title(title(root));
    description.add_statements(root, &["statements/.pdf/english", "statements/.pdf/russian"])
}

fn read(problem: &mut Problem, top: roxmltree::Node, files: &PackageFiles) -> Result<()> {
    let judging = child(top, "judging")?;
    let run_count = judging.attribute("run-count").unwrap_or("1");
    ensure!(["1", "2"].contains(&run_count), "run-count must be 1 or 2");
    // Before there was a run-count, the interactor of such a problem started the second run itself.
    ensure!(
        run_count == "2"
            || children(top, "tags/tag").all(|tag| tag.attribute("value") != Some("run-twice")),
        "it is tagged run-twice but has no run-count, so how to run it is unknown"
    );
    let named = |key, standard| {
        let name = judging.attribute(key).filter(|name| !name.is_empty() && *name != standard);
        name.map(walk::plain_name).transpose()
    };
    problem.rules.input_file = named("input-file", "stdin")?;
    problem.rules.output_file = named("output-file", "stdout")?;

    let is_alone = children(judging, "testset").count() == 1;
    let (main, others): (Vec<_>, Vec<_>) = children(judging, "testset")
        .partition(|set| is_alone || set.attribute("name") == Some("tests"));
    let testset = *main.first().context("it has no testset called `tests`")?;
    for name in others.iter().filter_map(|set| set.attribute("name")) {
        problem.notes.push(format!("skipped the testset `{name}`: only `tests` is judged"));
    }
    let seconds = number(child(testset, "time-limit")?, None)? / 1000.0;
    problem.rules.limits.time =
        Time::from_seconds(seconds).map_err(|why| anyhow!("time-limit: {why}"))?;
    let bytes = number(child(testset, "memory-limit")?, None)?;
    ensure!(
        (1e6..=1.1e12).contains(&bytes),
        "memory-limit must be from 1 MB to 1024 GiB, in bytes"
    );
    problem.rules.limits.memory = Size(bytes as u64);
    problem.timing.margins.is_binding = false;

    assets::read(problem, top, files)?;
    if run_count == "2" {
        assets::run_twice(problem, top);
    }
    testset::read(problem, top, testset, files)?;
    assets::read_solutions(problem, top, testset, files);
    let as_percent = judging.attribute("treat-points-from-checker-as-percent") == Some("true");
    groups::read(problem, testset, as_percent)
}

fn load(problem: &mut Problem, context: &LoadContext) -> Result<()> {
    let files = PackageFiles::new(problem, context);
    let source = files.text(MARK)?.unwrap_or_default();
    let document = roxmltree::Document::parse(&source).map_err(|error| anyhow!("{error}"));
    document
        .and_then(|document| read(problem, document.root_element(), &files))
        .with_context(|| files.label(MARK))
}
