//! `judge stress`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::flags::{Common, Subject};
use super::outputs::Outputs;
use super::session;
use crate::judging::{self, BuildProfile, BuildRequest, Submission, start_of};
use crate::load::{Loader, ProblemSettings};
use crate::model::{Case, Exit, Problem, Program, TestSet, Time, text};
use crate::process::Existing;
use crate::report::style::{self, BAD, GOOD, paint};
use crate::report::terminal::{self, Columns};
use crate::report::{console, progress};
use crate::workflows::add::Slot;
use crate::workflows::shrink::count_tokens;
use crate::workflows::stress::{Failure, Search, Stress};

const INPUT_LINES: usize = 30;

#[derive(clap::Args)]
pub struct Args {
    /// A problem's name, a folder of cases, a package or a zip
    #[arg(default_value = ".")]
    target: PathBuf,
    #[command(flatten)]
    subject: Subject,
    /// Prints an input when called with SEED and SIZE [default: the problem's]
    #[arg(long, value_name = "PATH")]
    generator: Option<PathBuf>,
    /// Gives the right answers [default: the solver]
    #[arg(long, value_name = "SUB")]
    reference: Option<PathBuf>,
    /// Exits 0 or 42 on a legal input [default: the problem's]
    #[arg(long, value_name = "PATH")]
    validator: Option<PathBuf>,
    /// The first seed; each try takes the next
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(..1 << 63))]
    seed: u64,
    /// The largest SIZE to ask for
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=100))]
    max_size: u64,
    /// How long to search
    #[arg(long = "for", value_name = "TIME", default_value = "10s")]
    search_for: Time,
    /// How long to shrink, at most
    #[arg(long, value_name = "TIME", default_value = "30s")]
    shrink_for: Time,
    /// Store what is found as this case, with the reference's answer
    #[arg(long, value_name = "NAME")]
    save: Option<String>,
    /// Replace a case of the same name
    #[arg(long, requires = "save")]
    force: bool,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    outputs: Outputs,
}

fn reference(
    args: &Args,
    loader: &Loader,
    problem: &Problem,
    submission: &Program,
) -> Result<Option<Program>> {
    if let Some(path) = &args.reference {
        return Ok(Some(Program { language: None, ..args.common.submission(loader, path)? }));
    }
    let accepted = problem.jury.submissions.iter().filter(|filed| filed.expectation.is_accepted());
    let mut known = problem.jury.solver.iter().chain(accepted.map(|filed| &filed.program));
    let other = known.find(|program| !session::is_same(program, submission)).cloned();
    ensure!(
        other.is_some() || !problem.rules.task.checks_output(),
        "{} has no other accepted program to give the answers; name one with --reference",
        problem.meta.name
    );
    Ok(other)
}

fn tokens(failure: &Failure) -> Result<String> {
    Ok(text::count(count_tokens(&fs::read(&failure.input)?), "token"))
}

/// Says what it finds on the way.
fn hunt(args: &Args, stress: &Stress) -> Result<Option<Failure>> {
    progress::stage("searching");
    let search = Search { seed: args.seed, max_size: args.max_size, time: args.search_for.0 };
    let found = stress
        .search(&search, &|tries| progress::status(format!("searching: {tries} inputs passed")))?;
    progress::clear();
    let Some((failure, command)) = found.failure else {
        let (inputs, next) = (text::count(found.tries as usize, "input"), args.seed + found.tries);
        console::say(format!(
            "{} on {inputs}, up to size {}; --seed {next} tries others",
            paint(GOOD.bold(), "no failure"),
            found.size
        ));
        return Ok(None);
    };
    let (verdict, size) = (style::verdict(failure.result.verdict), tokens(&failure)?);
    console::say(format!(
        "{} {verdict} on input {}, {size}: {}",
        paint(BAD.bold(), "found"),
        found.tries,
        text::inline(command)
    ));

    progress::stage("shrinking");
    let improved =
        |input: &[u8]| progress::status(format!("shrinking: {} tokens", count_tokens(input)));
    let (failure, is_finished) = stress.shrink(failure, args.shrink_for.0, &improved)?;
    progress::clear();
    let rest = if is_finished { "" } else { "; a longer --shrink-for may get further" };
    console::say(format!("shrunk to {}{rest}", tokens(&failure)?));
    if stress.validators.is_empty() {
        console::note(
            "there is no validator, so the shrunk input may be illegal; name one with --validator",
        );
    }
    Ok(Some(failure))
}

pub fn run(args: &Args) -> Result<Exit> {
    args.outputs.reserve()?;
    let tools = ProblemSettings {
        generator: args.generator.clone(),
        validator: args.validator.clone(),
        ..args.common.rules.problem.clone()
    };
    let mut loader = args.common.loader_with(tools)?;
    let mut problem = session::one_problem(&mut loader, &args.target)?;
    let program = args.subject.program(&args.common, &loader, &problem)?;
    let reference = reference(args, &loader, &problem, &program)?;
    ensure!(
        problem.tools.has_generator(),
        "{} has no generator; name one with --generator: it is called with a SEED and a SIZE from 1 to 100",
        problem.meta.name
    );
    let existing = if args.force { Existing::Replace } else { Existing::Keep };
    let slot =
        args.save.as_ref().map(|name| Slot::new(&problem, name, None, existing)).transpose()?;
    let options = std::mem::take(&mut problem.tests).cases.pop().and_then(|case| case.options);

    let private = session::paths_of(&Vec::from_iter(reference.iter().chain([&program]).cloned()));
    let (judge, problems) =
        session::start(args.common.settings(&loader)?, vec![problem], &private)?;
    progress::stage("building");
    let build = judge
        .builder
        .build(BuildRequest::submission(&program, &problems[0].problem), BuildProfile::Release);
    let (mut cases, mut results) = (Vec::new(), Vec::new());
    if let Ok(runnable) = &build {
        let stress = Stress::new(
            &judge,
            &problems[0],
            runnable.clone(),
            reference.as_ref(),
            options.as_deref(),
        )?;
        if let Some(mut failure) = hunt(args, &stress)? {
            failure.result.detail.get_or_insert_default().input =
                start_of(&failure.input, INPUT_LINES);
            let saved = slot.as_ref().map(|slot| slot.fill(&failure.input, &failure.answer));
            if let Some(Err(error)) = saved {
                console::say(terminal::failure(&failure.result));
                return Err(error);
            }
            let name =
                slot.as_ref().map_or(failure.case.name.clone(), |slot| slot.name.as_str().into());
            cases.push(Case { name, ..failure.case });
            results.push(Some(failure.result));
        }
    }
    progress::clear();

    // The result is that of a problem with just the case that was found.
    let tests = TestSet::of(cases);
    let entry = Submission { tests: &tests, ..Submission::new(&problems[0], program) };
    let mut graded = judging::assemble(&entry, &build, results);
    match (graded.cases.first_mut(), slot) {
        (Some(case), Some(slot)) => {
            console::say(format!(
                "\n{}\n\nsaved {}",
                terminal::failure(case),
                style::path(&slot.input)
            ));
        }
        (Some(case), None) => {
            case.detail.get_or_insert_default().again.clear();
            console::say(format!(
                "\n{}\n\nadd --save NAME to keep it as a case",
                terminal::failure(case)
            ));
        }
        (None, _) if build.is_err() => console::say(terminal::result(&graded, Columns::default())),
        (None, _) => {}
    }
    let report = judging::report(&judge, "stress", &problems, vec![graded]);
    args.outputs.save(&report)?;
    Ok(report.exit())
}
