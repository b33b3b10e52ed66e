//! `judge similar`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use judge_base::Exit;
use judge_class::hand_ins;
use judge_class::similar::find_similar;
use judge_engine::Judge;
use judge_model::{Problem, ReportKind};

use crate::cli::flags::{CommonFlags, MachineFlags};
use crate::cli::outputs::ReportFlags;
use crate::report::{self, console, progress};
use crate::targets::Loader;

#[derive(clap::Args)]
#[command(mut_arg("csv", |flag| flag.help("Save the pairs as a spreadsheet")))]
pub struct SimilarArgs {
    /// A folder or zip with a folder or file for each student, or the download from Moodle, Canvas,
    /// Blackboard, Brightspace or Gradescope
    class: PathBuf,
    /// A problem, or just a name such as ex1 that the students' files are called by
    /// [default: the problems of judge.toml, or one program for each student]
    #[arg(value_name = "TARGET")]
    targets: Vec<PathBuf>,
    /// Starter code that you handed out, as a file or a folder. It does not count as likeness
    #[arg(long, value_name = "PATH")]
    base: Vec<PathBuf>,
    /// An earlier class, or known solutions. They are compared with the class, and not with each other
    #[arg(long, value_name = "PATH")]
    known: Vec<PathBuf>,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    outputs: ReportFlags,
}

/// The problems, and the targets that are only names. Nothing is run, so no cases are needed.
fn problems(args: &SimilarArgs, loader: &Loader) -> Result<(Vec<Problem>, Vec<String>)> {
    if args.targets.is_empty() {
        if !loader.problem_names().is_empty() {
            return Ok((loader.resolve_problems(&[])?, Vec::new()));
        }
        let name = args.class.file_stem().unwrap_or("class".as_ref());
        return Ok((Vec::new(), vec![name.to_string_lossy().into()]));
    }
    let (mut problems, mut names) = (Vec::new(), Vec::new());
    for target in &args.targets {
        if loader.is_unknown(target)? {
            names.push(target.to_string_lossy().into());
        } else {
            problems.extend(loader.problems(&[target])?);
        }
    }
    Ok((problems, names))
}

pub fn run(args: &SimilarArgs) -> Result<Exit> {
    ensure!(
        args.outputs.junit.is_none(),
        "pairs are not tests, so --junit cannot hold them; use --json, --csv or --html"
    );
    args.outputs.reserve()?;
    let common = CommonFlags::of_machine(&args.machine);
    let mut loader = common.loader()?;
    let real_class = args.class.canonicalize().ok();
    let real_known: Vec<_> = args.known.iter().flat_map(|path| path.canonicalize()).collect();
    ensure!(
        !real_class.as_ref().is_some_and(|class| real_known.contains(class)),
        "--known names the class itself, so every student would match their own work"
    );
    loader.not_cases.extend(real_class.iter().chain(&real_known).cloned());
    let (problems, names) = problems(args, &loader)?;
    progress::stage("reading the class");
    let mut course = loader.course(&problems, None);
    for name in names {
        course.add_name(name);
    }
    course.own.extend(args.base.iter().flat_map(|path| path.canonicalize()));
    // The known programs may lie inside the class's folder, or the class inside theirs.
    let teachers = course.own.clone();
    course.own.extend(real_known);
    let class = hand_ins::read(&args.class, &course)?;
    course.own = teachers.into_iter().chain(real_class).collect();

    progress::stage("comparing");
    let judge = Judge::new(common.settings(&loader)?, &problems, &class.folders)?;
    let mut notes = class.notes.clone();
    let similarity = find_similar(&judge, &class, &course, &args.base, &args.known, &mut notes)?;
    progress::clear();
    notes.iter().for_each(console::note);
    ensure!(
        !similarity.pairs.is_empty(),
        "there is nothing to compare: no two students have a program for the same problem"
    );
    console::say(report::similar::summary(&similarity, args.outputs.html.is_some()));
    let mut report = judge_engine::report(&judge, "similar", &[], Vec::new());
    report.kind = ReportKind::Similarity(similarity);
    args.outputs.save(&mut report)?;
    Ok(Exit::AsExpected)
}
