//! CMS's two-steps task: the program runs twice, and only a file passes from the first run to the second.

use std::io::{self, Read};

use judge_base::{Fault, TempDir};
use judge_model::{Case, CaseFolder, CaseOptions, Verdict};
use judge_sandbox::Launcher;

use crate::case_run::{CaseRun, Pass};
use crate::files::fresh_file;
use crate::judgement::Judgement;

/// The file that the first step writes in its working folder, and the second finds in its own.
const MESSAGE: &str = "intermediate.data";

pub fn run(run: &CaseRun, launcher: &mut Launcher) -> Result<Vec<Pass>, Fault> {
    let message_folder = TempDir::new()?;
    let step = |number: &str, files| {
        let args = vec![number.to_owned(), MESSAGE.to_owned()];
        let options = CaseOptions { args, files, ..run.case.options().clone() };
        Case { options: Some(options.into()), ..run.case.clone() }
    };
    let first_run = CaseRun { case: &step("0", None), ..*run };
    let (_, finished) = first_run.stream(launcher, |running| io::copy(running, &mut io::sink()))?;
    let first = run.conclude(finished, || Ok(Judgement::accepted()));
    if !first.judgement.as_ref().is_ok_and(|judgement| judgement.verdict == Verdict::Ac) {
        return Ok(vec![first]);
    }
    let mut message = fresh_file(&message_folder.path().join(MESSAGE))?;
    if let Some(written) = run.open_written(launcher, MESSAGE) {
        io::copy(&mut written.take(run.limits.resources.disk), &mut message)?;
    }
    let checker = run.prepared.checker()?;
    let files = checker.files(run.case, run.input, run.answer, run.limits.time, launcher)?;
    let no_input = launcher.private_folder().join("no-input");
    fresh_file(&no_input)?;
    let message = CaseFolder::new(message_folder.path(), [MESSAGE.into()]);
    let second_run = CaseRun { case: &step("1", Some(message)), input: &no_input, ..*run };
    let finished = second_run.save(launcher, run.record.unwrap_or(&files.output))?;
    let check = || match run.record {
        Some(_) => Ok(Judgement::accepted()),
        None => checker.check(&files, launcher),
    };
    Ok(vec![first, run.conclude(finished, check)])
}
