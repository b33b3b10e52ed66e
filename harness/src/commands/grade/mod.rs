//! `judge grade`.

mod class_progress;

use std::path::PathBuf;

use anyhow::{Context, Result};
use judge_base::{Exit, text};
use judge_class::grade::ClassGrading;
use judge_class::hand_ins::{self, Class, Course};
use judge_class::marks::FileChoice;
use judge_class::shards::slurm::{self, JobArray, JobRefused, ShardCommand};
use judge_engine::{PreparedProblem, ProofPolicy, Settings};
use judge_model::{Report, SandboxMode, Shard, merge};

use self::class_progress::ClassProgress;
use crate::cli::flags::CommonFlags;
use crate::cli::marks::{AssignmentNames, MarkFlags};
use crate::cli::outputs::ReportFlags;
use crate::cli::session;
use crate::report::{console, progress};

/// The heading of the flags for shards and Slurm.
pub const SEVERAL_MACHINES: &str = "Grading on several machines";
const MAX_SHARDS: usize = 100_000;

#[derive(clap::Args)]
pub struct GradeArgs {
    /// A folder or zip with a folder or file for each student, or the download from Moodle, Canvas,
    /// Blackboard, Brightspace or Gradescope
    class: PathBuf,
    /// A problem's name, a folder of cases, a package or a zip
    /// [default: the problems of judge.toml, or this folder]
    #[arg(value_name = "TARGET")]
    targets: Vec<PathBuf>,
    /// Run only the cases that have this name, lie in this folder or match this glob
    #[arg(long = "case", value_name = "GLOB")]
    cases: Vec<String>,
    /// Run every case again, and reuse no result of an earlier run
    #[arg(long)]
    fresh: bool,
    /// Take CLASS as one student's files
    #[arg(long)]
    one_student: bool,
    #[command(flatten)]
    marks: MarkFlags,
    #[command(flatten)]
    outputs: ReportFlags,
    #[command(flatten)]
    common: CommonFlags,
    /// Grade only shard I of N, which is every Nth student from the Ith; `judge report` joins the shards
    #[arg(long, value_name = "I/N", value_parser = parse_shard, conflicts_with_all = ["gradebook", "gradescope"], help_heading = SEVERAL_MACHINES)]
    shard: Option<(usize, usize)>,
    /// Run N shards as a Slurm job array, wait, and join them
    #[arg(long, value_name = "N", conflicts_with = "shard", value_parser = clap::value_parser!(u16).range(1..), help_heading = SEVERAL_MACHINES)]
    slurm: Option<u16>,
    /// Options for sbatch, like '--partition=short --time=30'
    #[arg(long, value_name = "OPTIONS", requires = "slurm", allow_hyphen_values = true, help_heading = SEVERAL_MACHINES)]
    sbatch: Vec<String>,
    /// Where the shards leave their results; every node must see it
    #[arg(long, value_name = "FOLDER", default_value = ".judge-shards", help_heading = SEVERAL_MACHINES)]
    slurm_folder: PathBuf,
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
fn shard_command(args: &GradeArgs) -> Result<ShardCommand> {
    let program = std::env::current_exe().context("cannot find the judge's own file")?;
    // A name that starts with a dash must not become a flag.
    let path = |path: &PathBuf| match path.to_string_lossy() {
        name if name.starts_with('-') => format!("./{name}"),
        name => name.into_owned(),
    };
    let mut words = vec![path(&program), "grade".into(), path(&args.class)];
    words.extend(args.targets.iter().map(path).chain(args.common.repeated_words()));
    words.extend(args.cases.iter().map(|glob| format!("--case={glob}")));
    // The adjustments may choose a student's file, and name the student as only the roster does.
    for (flag, file) in [("--roster", &args.marks.roster), ("--adjust", &args.marks.adjust)] {
        if let Some(file) = file {
            words.extend([flag.into(), path(file)]);
        }
    }
    if args.fresh {
        words.push("--fresh".into());
    }
    Ok(ShardCommand { words, jobs: args.common.machine.jobs.map(Into::into) })
}

fn on_slurm(
    args: &GradeArgs,
    problems: &[PreparedProblem],
    work: &Shard,
    count: usize,
) -> Result<Report> {
    let split = |line: &String| {
        shlex::split(line).with_context(|| format!("--sbatch has a quote left open: {line}"))
    };
    let options = args.sbatch.iter().map(split).collect::<Result<Vec<_>>>()?.concat();
    let array = JobArray::new(&args.slurm_folder, work, count, args.fresh)?;
    progress::start(count, "shards");
    if let Some(job) = array.earlier_job()
        && !array.missing().is_empty()
    {
        console::aside(&format!("waiting for job {job}, which an earlier command submitted"));
        array.await_earlier_job(&progress::reach);
    }
    let missing: Vec<_> = array.missing().iter().map(|index| format!("{index}/{count}")).collect();
    if !missing.is_empty() {
        console::aside(&format!("submitting shard {}", text::some_of(&missing, 60)));
        let command = shard_command(args)?;
        let problems = problems.iter().map(|prepared| &prepared.problem);
        let memory = slurm::memory_option(problems, command.jobs, &options);
        let with_memory = [memory.as_slice(), &options].concat();
        match (array.run(&command, &with_memory, &progress::reach), memory) {
            // A cluster that does not count its nodes' memory refuses any request for some.
            (Err(error), Some(memory)) if error.is::<JobRefused>() => {
                console::advise(format!("{error}; trying again without {memory}"));
                array.run(&command, &options, &progress::reach)?;
            }
            (outcome, _) => outcome?,
        }
    }
    progress::clear();
    merge(&array.results()?).context("cannot join the shards; --fresh grades them all again")
}

fn assign_file(class: &mut Class, choice: &FileChoice, course: &Course) -> Result<()> {
    let student = class.students.iter_mut().find(|student| student.info.name == choice.student);
    let problem = course.graded.iter().position(|problem| problem == choice.problem);
    let (student, problem) = student.zip(problem).context("the student handed in nothing")?;
    student.assign(problem, choice.file, course)
}

pub fn run(args: &GradeArgs) -> Result<Exit> {
    args.marks.reserve(&args.outputs)?;
    let mut loader = args.common.loader()?;
    let real = |path: &PathBuf| path.canonicalize().ok();
    // A student's `1.in` must not become everyone's case.
    loader.not_cases =
        [&args.class].into_iter().chain(&args.marks.feedback).filter_map(real).collect();
    let mut problems = loader.resolve_problems(&args.targets)?;
    session::choose_cases(&mut problems, &args.cases)?;
    problems.iter().try_for_each(session::need_certain)?;
    progress::stage("reading the class");
    let mut course = loader.course(&problems, args.common.language(&loader)?);
    course.own.extend(args.marks.paths().filter_map(real));
    course.may_be_one_student = args.marks.gradescope.is_some();
    course.is_one_student = args.one_student;
    let mut class = hand_ins::read(&args.class, &course)?;
    class.notes.iter().for_each(console::note);
    let names =
        AssignmentNames { graded: &course.graded, known: &course.known, class: Some(&args.class) };
    let marking = args
        .marks
        .open(class.students.iter().map(|student| student.info.clone()).collect(), names)?;
    for choice in marking.plan.iter().flat_map(|plan| plan.file_choices()) {
        assign_file(&mut class, &choice, &course).with_context(|| choice.place.to_owned())?;
    }
    // The roster and the adjustments are as private as the work.
    class.folders.extend(args.marks.paths().filter_map(real));

    let sandbox = args.common.machine.sandbox.unwrap_or(SandboxMode::Require);
    let proofs = ProofPolicy { has_class: true, is_binding: true, is_fresh: args.fresh };
    let (judge, problems) = session::start(
        Settings { sandbox, proofs, ..args.common.settings(&loader)? },
        problems,
        &class.folders,
    )?;
    for prepared in &problems {
        let name = &prepared.problem.meta.name;
        session::need_whole(prepared, &format!("nobody was graded, as {name} cannot be judged"))?;
    }
    let grading = ClassGrading::new(&judge, &problems, args.fresh)?;
    judge_class::grade::require_proofs(&judge, &problems, &class.students)?;
    let report = match args.slurm {
        Some(count) => on_slurm(args, &problems, &grading.identify(&class)?, count.into())?,
        None => {
            let (index, count) = args.shard.unwrap_or((1, 1));
            let students: Vec<_> = class.students.iter().skip(index - 1).step_by(count).collect();
            let shard = match args.shard {
                Some(_) => Some(Shard { index, count, ..grading.identify(&class)? }),
                None => None,
            };
            let class_progress = ClassProgress::start(students.len(), grading.runs(&students));
            let report =
                grading.grade(&class, &students, shard, &|step| class_progress.add(step))?;
            class_progress.finish();
            report
        }
    };
    marking.finish(report, &args.outputs)
}
