//! `judge export`.

mod gather;
mod pdf;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use judge_base::{Exit, text};
use judge_formats::export::ensure_free;
use judge_formats::table::ExportFormat;

use crate::cli::flags::{CommonFlags, ProgramFlags};
use crate::cli::session;
use crate::report::{console, events, progress, style};
use crate::targets::{ProblemNeeds, make_solver};

#[derive(clap::Args)]
pub struct ExportArgs {
    /// A problem's name, a folder of cases, a package or a zip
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

pub fn run(args: &ExportArgs) -> Result<Exit> {
    ensure_free(&args.to)?;
    let loader = args.common.loader()?;
    let words = args.common.typed_words(vec![args.target.clone()], &ProgramFlags::default());
    let (mut problem, source) = loader.resolve_one_program(&words, ProblemNeeds::Tools)?;
    if let Some(source) = source {
        make_solver(&mut problem, source);
    }
    let mut problems = vec![problem];
    session::choose_cases(&mut problems, &[])?;
    if args.samples {
        judge_formats::select::keep(&mut problems[0], |case| case.sample);
        let name = &problems[0].meta.name;
        ensure!(
            !problems[0].tests.cases.is_empty(),
            "{name} has no samples; put some in its folder sample/, or name them with the key `samples`"
        );
    }
    let (judge, problems) = session::start(args.common.settings(&loader)?, problems, &[])?;
    session::need_whole(&problems[0], &format!("cannot export {}", problems[0].problem.meta.name))?;
    progress::stage("exporting");
    let package = gather::export(&judge, &problems[0], args.format, args.samples, &|event| {
        events::follow(&event)
    })?;
    package.write(&args.to)?;
    progress::clear();
    package.losses.iter().for_each(console::note);
    let count = text::count(problems[0].problem.tests.cases.len(), "case");
    console::say(format!("wrote {}, with {count}", style::path(&args.to)));
    if args.samples {
        let names = problems[0].problem.tests.cases.iter().map(|case| text::inline(&*case.name));
        console::say(format!("it shows {}", Vec::from_iter(names).join(", ")));
    }
    Ok(Exit::AsExpected)
}
