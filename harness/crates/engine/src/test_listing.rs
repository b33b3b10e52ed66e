//! Asks a suite's own framework which tests it has, and makes them a problem's cases.

use std::collections::HashSet;
use std::fs;
use std::sync::Arc;
use std::time::Duration;

use judge_base::{Digest, Fault, text};
use judge_languages::TestRunner;
use judge_model::{
    Case, CaseFile, CaseOptions, Group, Member, Problem, ScoringRule, Suite, Task, TestSet,
    TestSource, UnitTests,
};
use judge_sandbox::TestProcesses;

use crate::Judge;
use crate::resources::default_tool_resources;
use crate::task::unit_tests::messages::{Command, ListedTest, Listing, Opening, Reply, line_of};
use crate::task::unit_tests::{listen_for_listing, place_suite};
use crate::tool_end::tool_failure;

const MAX_TESTS: usize = 10_000;
const KEPT_LISTING: &str = "listing.json";

fn ask_runner(
    judge: &Judge,
    language: &str,
    suite: &Suite,
    known: &[String],
) -> Result<Listing, Fault> {
    let tester = judge.builder.tester(language)?;
    // A compiler takes seconds over a suite, so its listing is kept.
    let mut key = None;
    if let Some(TestRunner::Joined(_)) = judge.settings.languages[language].rules.test_runner {
        let installed = judge.builder.toolchain_state(&tester)?;
        key = Some(Digest::of("listing", &(suite, known, &tester.fingerprint, installed))?);
    }
    if let Some(entry) = key.as_ref().and_then(|key| judge.cache.get(key))
        && let Ok(line) = fs::read(entry.path().join(KEPT_LISTING))
        && let Ok(Reply::Listing(listing)) = serde_json::from_slice(&line)
    {
        return Ok(listing);
    }
    let (_sharing, mut launcher) = (judge.workers.share_machine(), judge.workers.launcher()?);
    let (scratch, resources) = (launcher.reset()?.to_owned(), default_tool_resources());
    let (folder, _) = place_suite(suite, &scratch)?;
    let job = tester.job(&[""; 0], resources, &scratch);
    let mut processes = TestProcesses::start((&mut launcher, job), None, None)?;
    let opening =
        Opening { working_folder: Some(&scratch), folder: Some(&folder), ..Opening::default() };
    processes.tell(&line_of(&opening)?);
    processes.tell(&line_of(&Command::List { entry: suite.entry.as_deref(), known })?);
    let reply = listen_for_listing(&mut processes)?;
    let (finished, _) = processes.finish(Duration::from_secs(1))?;
    let why = match serde_json::from_slice(&reply) {
        Ok(Reply::Listing(listing)) => {
            if let Some(key) = key {
                let keep = |to: &std::path::Path| Ok(fs::write(to.join(KEPT_LISTING), &reply)?);
                judge.cache.get_or_make::<Fault>(&key, keep)?;
            }
            return Ok(listing);
        }
        Ok(Reply::Report(report)) => report.shown_message(),
        _ => format!("its runner {}", tool_failure(&finished, &resources)),
    };
    Err(Fault::Problem(why.replace(&format!("{}/", folder.display()), "")))
}

/// Gradescope shows a test unless it is marked. Here that holds only in a suite that hides some
/// tests and marks none as visible, since any other may be relying on a default of `hidden`.
fn is_sample(test: &ListedTest, all: &[ListedTest]) -> bool {
    let marks = || all.iter().filter_map(|test| test.visibility.as_deref());
    match test.visibility.as_deref() {
        Some(visibility) => visibility == "visible",
        None => marks().next().is_some() && marks().all(|mark| mark != "visible"),
    }
}

/// Where any test has a weight, those without one are worth nothing, as on Gradescope.
fn scoring(tests: &[ListedTest]) -> Result<Option<Group>, Fault> {
    let mut members = Vec::new();
    for (index, test) in tests.iter().enumerate() {
        let points = test.weight.unwrap_or(0.0);
        if !(0.0..=1e9).contains(&points) {
            return Err(Fault::Problem(format!(
                "the weight of {} is not from 0 to 1e9",
                test.name
            )));
        }
        members.push(Member::Case { index, points });
    }
    let total: f64 = members.iter().map(Member::worth).sum();
    Ok(if total > 0.0 { Some(Group::new("", members, ScoringRule::Sum, total)) } else { None })
}

fn cases_of(tests: &[ListedTest]) -> Result<TestSet, Fault> {
    if tests.is_empty() || tests.len() > MAX_TESTS {
        let why = format!("it has {} tests to run, and needs from 1 to {MAX_TESTS}", tests.len());
        return Err(Fault::Problem(why));
    }
    let (mut cases, mut names) = (Vec::new(), HashSet::new());
    for test in tests {
        let plain = text::inline(text::clip(&test.name, 300));
        let mut name = plain.clone();
        for number in 2.. {
            if names.insert(name.clone()) {
                break;
            }
            name = format!("{plain}#{number}");
        }
        let source = CaseFile::Text(test.source.as_str().into());
        let options = CaseOptions { test: Some(test.id.clone()), ..CaseOptions::default() };
        cases.push(Case {
            sample: is_sample(test, tests),
            options: Some(Arc::new(options)),
            ..Case::new(&name, source, CaseFile::Missing("a test has no answer".into()))
        });
    }
    Ok(TestSet { cases, scoring: scoring(tests)? })
}

/// Makes the suite's tests the problem's cases. `known` has the names of the reference's modules.
/// A broken suite gives one case, which gets JE.
pub fn list_tests(
    judge: &Judge,
    problem: &mut Problem,
    language: &str,
    mut suite: Suite,
    known: &[String],
) -> Result<(), Fault> {
    let listed = ask_runner(judge, language, &suite, known).and_then(|mut listing| {
        let skipped = listing.tests.extract_if(.., |test| test.is_skipped);
        let skipped: Vec<_> = skipped.map(|test| text::inline(test.name)).collect();
        if !skipped.is_empty() {
            let names = text::some_of(&skipped, 200);
            problem
                .notes
                .push(format!("left out the tests that are marked to be skipped: {names}"));
        }
        // A teacher who gives out a class may not expect it to be handed in.
        if listing.joined.is_some() && !suite.left_out.is_empty() {
            let names = text::inline(text::some_of(&suite.left_out, 200));
            problem.notes.push(format!("left out of the suite, for submissions to bring: {names}"));
        }
        (suite.plan, suite.preload, suite.joined) = (listing.plan, listing.preload, listing.joined);
        cases_of(&listing.tests)
    });
    problem.tests = match listed {
        Ok(tests) => tests,
        Err(Fault::Problem(why)) => {
            let why = format!("the suite {} is broken: {why}", suite.label);
            let missing = CaseFile::Missing(why.clone());
            suite.fault = Some(why);
            TestSet::of(vec![Case::new("tests", missing.clone(), missing)])
        }
        Err(fault) => return Err(fault),
    };
    let (language, source) = (language.to_owned(), TestSource::Suite(suite.into()));
    problem.rules.task = Task::UnitTests(UnitTests { language, source, function: None });
    Ok(())
}
