//! `judge debug`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::flags::{Common, Subject};
use super::outputs::Outputs;
use super::session;
use super::watch::{self, Round};
use crate::judging::{
    self, BuildProfile, BuildRequest, Judge, PreparedProblem, RunOptions, Runnable, Submission,
};
use crate::load;
use crate::model::{Case, CaseFile, Exit, Problem, SandboxMode, Verdict, text};
use crate::process::TempDir;
use crate::report::style::{self, DIM, hang, paint};
use crate::report::terminal::{self, Columns};
use crate::report::{console, progress};
use crate::workflows::debug;

#[derive(clap::Args)]
pub struct Args {
    /// A problem's name, a folder of cases, a package or a zip
    target: PathBuf,
    /// A case's name, or an input file
    case: String,
    #[command(flatten)]
    subject: Subject,
    /// Run it inside this command, like valgrind or gdb, with no sandbox and no limits
    #[arg(long, value_name = "LINE", conflicts_with_all = ["json", "junit", "html", "csv"])]
    wrap: Option<String>,
    /// Run again whenever a source or the case is saved
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    outputs: Outputs,
}

fn choose_case(problem: &mut Problem, typed: &str) -> Result<()> {
    let file = Path::new(typed).canonicalize().ok().filter(|path| path.is_file());
    let is_typed_file = |case: &&Case| {
        file.is_some() && case.input.path().and_then(|path| path.canonicalize().ok()) == file
    };
    let named = problem.tests.cases.iter().find(|case| *case.name == *typed);
    if let Some(name) = named
        .or_else(|| problem.tests.cases.iter().find(is_typed_file))
        .map(|case| case.name.clone())
    {
        load::keep(problem, |case| case.name == name);
    } else if let Some(file) = file {
        problem.tests.cases =
            vec![Case::new(typed, CaseFile::File(file), CaseFile::Missing(String::new()))];
        problem.tests.scoring = None;
    } else {
        let mut one = vec![problem.clone()];
        load::keep_matching(&mut one, &[typed.to_owned()])?;
        *problem = one.remove(0);
    }
    let names: Vec<_> = problem.tests.cases.iter().map(|case| &case.name).collect();
    ensure!(
        names.len() == 1,
        "`{typed}` matches several cases; name one of {}",
        text::some_of(&names, 200)
    );
    Ok(())
}

fn show_output(output: &str) {
    if !output.is_empty() {
        console::say(hang(&paint(DIM, "output  "), output));
    }
}

fn wrap(
    judge: &Judge,
    prepared: &PreparedProblem,
    runnable: &Runnable,
    line: &str,
) -> Result<Exit> {
    ensure!(
        judge.sandbox.mode != SandboxMode::Require,
        "--wrap runs outside the sandbox, which is required"
    );
    console::note("under --wrap, the program runs with no sandbox and no limits");
    let case = &prepared.problem.tests.cases[0];
    let run = debug::wrapped(judge, prepared, runnable, case, line)?;
    show_output(&run.output);
    let name = text::inline(&*case.name);
    let Some((verdict, message)) = run.judgement else {
        console::say(format!("{name}: the wrapper ended with {}", run.status));
        return Ok(if run.status.success() { Exit::AsExpected } else { Exit::Unexpected });
    };
    console::say(
        format!("{name}: {} {}", style::verdict(verdict), text::visible(message)).trim_end(),
    );
    Ok(match verdict {
        Verdict::Ac => Exit::AsExpected,
        Verdict::Je => Exit::JudgeFailed,
        _ => Exit::Unexpected,
    })
}

pub fn run(args: &Args) -> Result<Exit> {
    args.outputs.reserve()?;
    watch::repeat(args.watch, |round| once(args, round))
}

fn once(args: &Args, round: &mut Round) -> Result<Exit> {
    round.names([&args.target].into_iter().chain(&args.subject.submission), &args.outputs);
    let mut loader = args.common.loader()?;
    let mut problem = session::one_problem(&mut loader, &args.target)?;
    let programs = [args.subject.program(&args.common, &loader, &problem)?];
    choose_case(&mut problem, &args.case)?;
    round.depends_on(&loader, std::slice::from_ref(&problem), &programs);
    let (judge, problems) = session::start(
        args.common.settings(&loader)?,
        vec![problem],
        &session::paths_of(&programs),
    )?;
    round.follow_includes(&judge);

    let (prepared, [program]) = (&problems[0], programs);
    let (case, order) =
        (&prepared.problem.tests.cases[0], BuildRequest::submission(&program, &prepared.problem));
    progress::stage("building");
    let build = judge.builder.build(
        order,
        if args.wrap.is_some() { BuildProfile::Symbols } else { BuildProfile::Debug },
    );
    progress::clear();
    let mut result = None;
    if let Ok(runnable) = &build {
        if let Some(line) = &args.wrap {
            return wrap(&judge, prepared, runnable, line);
        }
        let folder = runnable.folder().map(|folder| format!("{}/", folder.display()));
        let echo = |bytes: &[u8]| console::echo(bytes, folder.as_deref());
        let (mut checked, output) = debug::checked(&judge, prepared, runnable, case, &echo)?;
        console::echo(&[], None);
        show_output(&output);
        if let Some(detail) = &mut checked.detail {
            detail.stderr.clear();
        }
        // Only the real build, under the real limits, can be called accepted or too slow.
        if matches!(checked.verdict, Verdict::Ac | Verdict::Skip | Verdict::Tle | Verdict::Mle)
            && let Ok(release) = judge.builder.build(order, BuildProfile::Release)
        {
            let spare = TempDir::new()?;
            checked = judge.runner.run_or_record(
                prepared,
                &release,
                case,
                RunOptions::default(),
                &spare.path().join("output"),
            );
        }
        result = Some(checked);
    }

    let entry = Submission::new(prepared, program);
    let mut graded = judging::assemble(&entry, &build, vec![result]);
    graded
        .cases
        .iter_mut()
        .flat_map(|case| &mut case.detail)
        .for_each(|detail| detail.again.clear());
    graded.as_expected |= graded.verdict == Verdict::Skip;
    console::say(terminal::result(&graded, Columns::default()).trim_end());
    let report = judging::report(&judge, "debug", &problems, vec![graded]);
    args.outputs.save(&report)?;
    Ok(report.exit())
}
