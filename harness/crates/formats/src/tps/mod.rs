//! The IOI's Task Preparation System: a task as its authors keep it, and as it is exported for CMS.

mod cases;
mod communication;
mod exported;
mod gen_data;
mod problem_json;
mod programs;
mod scripts;
mod solutions;
mod subtasks;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use judge_base::walk;
use judge_model::Problem;

use self::problem_json::{MARK, ProblemJson, TaskKind};
use crate::context::LoadContext;
use crate::export::Description;
use crate::format::PackageFormat;
use crate::reading::package_files::PackageFiles;

pub const FORMAT: PackageFormat = PackageFormat {
    name: "TPS",
    marks: &[MARK],
    is_root: |root| root.join(MARK).is_file() && root.join(subtasks::FILE).is_file(),
    folders: &["tests", "solution"],
    load,
    describe: Some(describe),
    writers: &[],
};

pub const EXPORTED_FORMAT: PackageFormat = PackageFormat {
    name: "TPS export",
    is_root: exported::is_root,
    folders: &["tests", "solutions"],
    load: exported::load,
    describe: None,
    ..FORMAT
};

fn describe(root: &Path, description: &mut Description) -> Result<()> {
    let statement = root.join("statement/index.md");
    if root.join(MARK).is_file() && walk::exists_within(&statement, description.bounds(root))? {
        description.statements.push(statement);
    }
    description.add_documents(root, &["statement"]);
    Ok(())
}

fn load(problem: &mut Problem, context: &LoadContext) -> Result<()> {
    let files = PackageFiles::new(problem, context);
    let standard = programs::solution_standard(problem, &files)?;
    let files = files.with_cpp_standard(&standard);
    let json: ProblemJson = files.json(MARK)?.context("there is no problem.json")?;
    json.apply(problem, "grader", &files).with_context(|| files.label(MARK))?;
    let listed = solutions::read_list(problem, &files)?;
    let members = cases::read(problem, json.kind == TaskKind::OutputOnly, &files)?;
    if problem.rules.tools().any(|(_, tool)| scripts::is_own_check(&tool.program)) {
        for case in &mut problem.tests.cases {
            Arc::make_mut(case.options.get_or_insert_default()).checker_args =
                vec![case.name.to_string()];
        }
    }
    let subtasks = subtasks::read(problem, members, json.decimals(), &files)?;
    solutions::add(problem, &listed, &subtasks, &files)
}
