//! `judge similar`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use judge_base::Exit;
use judge_class::hand_ins;
use judge_class::similar::find_similar;
use judge_engine::Judge;
use judge_model::{Problem, Report};

use super::flags::{CommonFlags, MachineFlags};
use super::outputs::ReportFlags;
use crate::load::Loader;
use crate::report::{self, console, progress};

#[derive(clap::Args)]
#[command(mut_arg("junit", |flag| flag.hide(true)), mut_arg("csv", |flag| flag.help("Save the pairs as a spreadsheet")))]
pub struct SimilarArgs {
    /// A folder or zip with a folder or file for each student, or the download from Moodle, Canvas,
    /// Blackboard or Gradescope
    class: PathBuf,
    /// A problem, or just a name such as ex1 that the students' files are called by
    /// [default: the problems of judge.toml, or one program for each student]
    #[arg(value_name = "TARGET")]
    targets: Vec<PathBuf>,
    /// Starter code that you handed out, as a file or a folder. It does not count as likeness
    #[arg(long, value_name = "PATH")]
    base: Vec<PathBuf>,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    outputs: ReportFlags,
}

/// Nothing is run, so a problem need not have cases, or be anything but a name.
fn problems(args: &SimilarArgs, loader: &mut Loader) -> Result<Vec<Problem>> {
    let only_named = |name: &std::ffi::OsStr| {
        Problem::new(name.to_string_lossy().into_owned(), "/dev/null".into())
    };
    let known = loader.problem_names();
    if args.targets.is_empty() && known.is_empty() {
        return Ok(vec![only_named(args.class.file_stem().unwrap_or("class".as_ref()))]);
    } else if args.targets.is_empty() {
        return loader.load(&[], false);
    }
    let mut problems = Vec::new();
    for target in &args.targets {
        match target.exists() || known.iter().any(|name| target.as_os_str() == name.as_str()) {
            true => problems.extend(loader.load(std::slice::from_ref(target), false)?),
            false => problems.push(only_named(target.as_os_str())),
        }
    }
    Ok(problems)
}

pub fn run(args: &SimilarArgs) -> Result<Exit> {
    ensure!(
        args.outputs.junit.is_none(),
        "pairs are not tests, so --junit cannot hold them; use --json, --csv or --html"
    );
    args.outputs.reserve()?;
    let common = CommonFlags::of_machine(&args.machine);
    let mut loader = common.loader()?;
    loader.not_cases.extend(args.class.canonicalize());
    let problems = problems(args, &mut loader)?;
    progress::stage("reading the class");
    let mut course = loader.course(&problems, None);
    course.own.extend(args.base.iter().flat_map(|path| path.canonicalize()));
    let class = hand_ins::read(&args.class, &course)?;

    progress::stage("comparing");
    let judge = Judge::new(common.settings(&loader)?, &problems, &class.folders)?;
    let mut notes = class.notes.clone();
    let similarity = find_similar(&judge, &class, &course.graded, &args.base, &mut notes)?;
    progress::clear();
    notes.iter().for_each(console::note);
    ensure!(
        !similarity.pairs.is_empty(),
        "there is nothing to compare: no two students have a program for the same problem"
    );
    console::say(report::similar::summary(&similarity, args.outputs.html.is_some()));
    args.outputs.save(&Report {
        notes,
        similarity: Some(similarity),
        ..judge_engine::report(&judge, "similar", &[], Vec::new())
    })?;
    Ok(Exit::AsExpected)
}
