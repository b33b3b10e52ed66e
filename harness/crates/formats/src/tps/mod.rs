//! The IOI's Task Preparation System: a task as its authors keep it, and as it is exported for CMS.

mod cases;
mod communication;
mod exported;
mod gen_data;
mod problem_json;
mod programs;
mod solutions;
mod subtasks;

use anyhow::{Context, Result};
use judge_model::Problem;

use self::problem_json::{CPP_STANDARD, MARK, ProblemJson, TaskKind};
use crate::context::LoadContext;
use crate::format::PackageFormat;
use crate::reading::package_files::PackageFiles;

pub const FORMAT: PackageFormat = PackageFormat {
    name: "TPS",
    marks: &[MARK],
    is_root: |root| root.join(MARK).is_file() && root.join(subtasks::FILE).is_file(),
    folders: &["tests", "solution"],
    load,
    describe: None,
    writers: &[],
};

pub const EXPORTED_FORMAT: PackageFormat = PackageFormat {
    name: "TPS export",
    is_root: exported::is_root,
    folders: &["tests", "solutions"],
    load: exported::load,
    ..FORMAT
};

fn load(problem: &mut Problem, context: &LoadContext) -> Result<()> {
    let files = PackageFiles::new(problem, context).with_cpp_standard(CPP_STANDARD);
    let json: ProblemJson = files.json(MARK)?.context("there is no problem.json")?;
    json.apply(problem, "grader", &files).with_context(|| files.label(MARK))?;
    let listed = solutions::read_list(problem, &files)?;
    let members = cases::read(problem, json.kind == TaskKind::OutputOnly, &files)?;
    let subtasks = subtasks::read(problem, members, json.decimals(), &files)?;
    solutions::add(problem, &listed, &subtasks, &files)
}
