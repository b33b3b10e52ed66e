//! `judge export`.

mod gather;
mod pdf;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use judge_base::{Exit, archive, text};
use judge_formats::export::{ExportedPackage, ensure_free};
use judge_formats::table::ExportFormat;
use judge_model::Problem;

use crate::cli::flags::{CommonFlags, ProgramFlags};
use crate::cli::session;
use crate::report::{console, events, progress, style};
use crate::targets::{Loader, ProblemNeeds, make_solver};

#[derive(clap::Args)]
pub struct ExportArgs {
    /// A problem's name, a folder of cases, a package, a zip, or a contest's folder or zip of packages
    target: PathBuf,
    /// The judge that the problem is for
    #[arg(long, value_name = "NAME")]
    format: ExportFormat,
    /// The folder to make; or, if it ends in .zip, the zip
    #[arg(long, value_name = "PATH")]
    to: PathBuf,
    /// Make a kit for contestants: the statement, the limits and the samples, and nothing secret
    #[arg(long)]
    samples: bool,
    #[command(flatten)]
    common: CommonFlags,
}

/// The one problem that TARGET means, or each of a contest's.
fn problems(args: &ExportArgs, loader: &Loader) -> Result<Vec<Problem>> {
    if args.target.is_dir() || archive::is_archive(&args.target) {
        return loader.problems(&[&args.target]);
    }
    let words = args.common.typed_words(vec![args.target.clone()], &ProgramFlags::default());
    let (mut problem, source) = loader.resolve_one_program(&words, ProblemNeeds::Tools)?;
    if let Some(source) = source {
        make_solver(&mut problem, source);
    }
    Ok(vec![problem])
}

fn keep_samples(problem: &mut Problem) -> Result<()> {
    judge_formats::select::keep(problem, |case| case.sample);
    ensure!(
        !problem.tests.cases.is_empty(),
        "{} has no samples; put some in its folder sample/, or name them with the key `samples`",
        problem.meta.name
    );
    Ok(())
}

pub fn run(args: &ExportArgs) -> Result<Exit> {
    ensure_free(&args.to)?;
    let loader = args.common.loader()?;
    let mut problems = problems(args, &loader)?;
    let is_contest = problems.len() > 1;
    session::choose_cases(&mut problems, &[])?;
    if args.samples {
        problems.iter_mut().try_for_each(keep_samples)?;
    }
    let (judge, problems) = session::start(args.common.settings(&loader)?, problems, &[])?;
    let (mut whole, mut names) = (ExportedPackage::default(), Vec::new());
    for prepared in &problems {
        let problem = &prepared.problem;
        session::need_whole(prepared, &format!("cannot export {}", problem.meta.name))?;
        progress::stage("exporting");
        let package = gather::export(&judge, prepared, args.format, args.samples, &|event| {
            events::follow(&event)
        })?;
        let mut start = String::new();
        if is_contest {
            start = format!("{} ", problem.meta.name);
            whole.add_problem(&problem.meta.name, package);
        } else {
            whole = package;
        }
        names.extend(
            problem.tests.cases.iter().map(|case| text::inline(format!("{start}{}", case.name))),
        );
    }
    whole.write(&args.to)?;
    progress::clear();
    whole.losses.iter().for_each(console::note);
    let mut count = text::count(names.len(), "case");
    if is_contest {
        count = format!("{} and {count}", text::count(problems.len(), "problem"));
    }
    console::say(format!("wrote {}, with {count}", style::path(&args.to)));
    if args.samples {
        console::say(format!("it shows {}", names.join(", ")));
    }
    Ok(Exit::AsExpected)
}
