//! `judge grade`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::flags::Common;
use super::outputs::Outputs;
use super::session;
use crate::judging;
use crate::load::class::{self, Course};
use crate::model::{Exit, Report, SandboxMode, Settings, Shard, text};
use crate::report::class_progress::ClassProgress;
use crate::report::{self, console, feedback, progress};
use crate::workflows::grade::ClassGrader;
use crate::workflows::grade::slurm::JobArray;
use crate::workflows::merge::merge;

const MAX_SHARDS: usize = 100_000;

#[derive(clap::Args)]
pub struct Args {
    /// A folder or zip with a folder or file for each student, or a Moodle or Canvas download
    class: PathBuf,
    /// A problem's name, a folder of cases, a package or a zip
    /// [default: the problems of judge.toml, or this folder]
    #[arg(value_name = "TARGET")]
    targets: Vec<PathBuf>,
    /// Only the cases with this name, in this folder or matching this glob
    #[arg(long = "case", value_name = "GLOB")]
    cases: Vec<String>,
    /// Write a file for each student here, which shows the samples and no hidden case
    #[arg(long, value_name = "FOLDER")]
    feedback: Option<PathBuf>,
    /// Take nothing from earlier runs
    #[arg(long)]
    fresh: bool,
    /// Grade only part I of N, counted from 1; `judge report` joins the parts
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<(usize, usize)>,
    /// Run N shards as a Slurm job array, wait, and join them
    #[arg(long, value_name = "N", conflicts_with = "shard", value_parser = clap::value_parser!(u16).range(1..))]
    slurm: Option<u16>,
    /// Options for sbatch, like '--partition=short --time=30'
    #[arg(long, value_name = "OPTIONS", requires = "slurm", allow_hyphen_values = true)]
    sbatch: Vec<String>,
    /// Where the shards leave their results; every node must see it
    #[arg(long, value_name = "FOLDER", default_value = ".judge-shards")]
    slurm_folder: PathBuf,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    outputs: Outputs,
}

fn parse_shard(text: &str) -> Result<(usize, usize), String> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    numbers
        .filter(|(index, count)| (1..=*count).contains(index) && *count <= MAX_SHARDS)
        .ok_or_else(|| format!("write it like 2/8, with I from 1 to N, and N up to {MAX_SHARDS}"))
}

/// The command line that each Slurm task runs, before its `--shard` and `--json` are added.
fn shard_command(args: &Args) -> Result<Vec<String>> {
    let program = std::env::current_exe().context("cannot find the judge's own file")?;
    // A name that starts with a dash must not become a flag.
    let path = |path: &PathBuf| match path.to_string_lossy() {
        name if name.starts_with('-') => format!("./{name}"),
        name => name.into_owned(),
    };
    let mut words = vec![path(&program), "grade".into(), path(&args.class)];
    words.extend(args.targets.iter().map(path).chain(args.common.words()));
    words.extend(args.cases.iter().map(|glob| format!("--case={glob}")));
    words.extend(args.fresh.then(|| "--fresh".into()));
    words.extend(
        args.common.machine.jobs.into_iter().flat_map(|jobs| ["--jobs".into(), jobs.to_string()]),
    );
    Ok(words)
}

fn on_slurm(args: &Args, work: &Shard, count: usize) -> Result<Report> {
    let split = |line: &String| {
        shlex::split(line).with_context(|| format!("--sbatch has a quote left open: {line}"))
    };
    let options = args.sbatch.iter().map(split).collect::<Result<Vec<_>>>()?.concat();
    let array = JobArray::new(&args.slurm_folder, work, count, args.fresh)?;
    progress::start(count);
    if let Some(job) = array.earlier_job().filter(|_| !array.missing().is_empty()) {
        console::aside(&format!("waiting for job {job}, which an earlier command submitted"));
        array.await_earlier_job(&progress::reach);
    }
    let missing: Vec<_> = array.missing().iter().map(|index| format!("{index}/{count}")).collect();
    if !missing.is_empty() {
        console::aside(&format!("submitting shard {}", text::some_of(&missing, 60)));
        array.run(&shard_command(args)?, &options, &progress::reach)?;
    }
    progress::clear();
    merge(&array.results()?)
}

pub fn run(args: &Args) -> Result<Exit> {
    args.outputs.reserve()?;
    let mut loader = args.common.loader()?;
    let real = |path: &PathBuf| path.canonicalize().ok();
    // A student's `1.in` must not become everyone's case.
    loader.not_cases = [&args.class].into_iter().chain(&args.feedback).filter_map(real).collect();
    let mut problems = loader.load(&args.targets, false)?;
    session::choose_cases(&mut problems, &args.cases)?;
    progress::stage("reading the class");
    let graded: Vec<_> = problems.iter().map(|problem| problem.meta.name.clone()).collect();
    let roots = problems
        .iter()
        .map(|problem| problem.meta.archive.as_ref().unwrap_or(&problem.meta.root).clone());
    let solvers = loader.config.folder.iter().map(|project| project.join("solvers"));
    let course = Course {
        known: [graded.clone(), loader.problem_names()].concat(),
        graded,
        languages: &loader.languages,
        language: args.common.language(&loader)?,
        own: roots.chain(solvers).chain(args.feedback.iter().filter_map(real)).collect(),
    };
    let class = class::read(&args.class, &course)?;
    class.notes.iter().for_each(console::note);
    let everyone = class.students.iter().map(|student| student.name.as_str());
    let places =
        args.feedback.as_ref().map(|folder| feedback::reserve(folder, everyone)).transpose()?;

    let sandbox = args.common.machine.sandbox.unwrap_or(SandboxMode::Require);
    let (judge, problems) = session::start(
        Settings { sandbox, ..args.common.settings(&loader)? },
        problems,
        &class.folders,
    )?;
    session::need_whole(&problems)?;
    let grader = ClassGrader::new(&judge, &problems, args.fresh)?;
    let report = match args.slurm {
        Some(count) => on_slurm(args, &grader.identify(&class)?, count.into())?,
        None => {
            let (index, count) = args.shard.unwrap_or((1, 1));
            let students: Vec<_> = class.students.iter().skip(index - 1).step_by(count).collect();
            let shard = args
                .shard
                .map(|_| grader.identify(&class))
                .transpose()?
                .map(|whole| Shard { index, count, ..whole });
            let class_progress = ClassProgress::start(students.len(), grader.runs_each());
            let results = grader.grade(&students, &|step| class_progress.add(step))?;
            class_progress.finish();
            let mut report =
                Report { shard, ..judging::report(&judge, "grade", &problems, results) };
            report.notes.extend(class.notes.clone());
            report
        }
    };
    console::say(report::class::results(&report));
    let problems: Vec<_> = problems.iter().map(|prepared| &prepared.problem).collect();
    let written = places.map(|places| feedback::save(&report, &problems, &places));
    args.outputs.save(&report)?;
    written.transpose()?;
    Ok(report.exit_whatever_the_marks())
}
