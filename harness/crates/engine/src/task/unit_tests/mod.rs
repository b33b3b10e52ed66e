//! Each case is a test. The language's runner holds the tests in one process and the submission in
//! another, unless the problem has them share one.

pub mod messages;
mod session;

use judge_base::Fault;
use judge_model::UnitTests;
use judge_sandbox::Launcher;

pub use self::session::{Heard, Session, listen_for_listing, place_suite};
use crate::case_run::{CaseRun, Pass};
use crate::judgement::Judgement;

pub fn run(run: &CaseRun, tests: &UnitTests, launcher: &mut Launcher) -> Result<Vec<Pass>, Fault> {
    let mut partner = if run.rules().shared_process { None } else { Some(run.workers.launcher()?) };
    let mut session = Session::start(run, tests, launcher, partner.as_deref_mut(), 1)?;
    let heard = session.run_test(run.case)?;
    let resources = session.tester_resources;
    let (mut finished, tester) = session.finish()?;
    run.tidy(&mut finished, launcher);
    let judgement = heard.judgement(run, &finished, tester.as_ref().zip(Some(&resources)));
    let has_shared_values = heard.has_shared_values;
    let judgement = judgement.map(|judgement| Judgement { has_shared_values, ..judgement });
    Ok(vec![Pass { finished, judgement, transcript: String::new() }])
}
