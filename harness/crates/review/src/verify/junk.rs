//! Whether the validators, the checker and the interactor reject junk. One that accepts anything
//! would make every other check pass.

use std::fs;

use anyhow::Result;
use judge_base::{TempDir, clean, text};
use judge_engine::validate::Validators;
use judge_engine::{BuildProfile, BuildRequest, Judge, PreparedProblem, RunOptions};
use judge_model::{Case, CaseFile, CaseResult, Level, Program, Source, Verdict};

use super::findings::Findings;

const TEXT_JUNK: &str = "~junk? {not} -data- 7q;\n";
const BINARY_JUNK: &[u8] = b"\x00\xfe\x01\x7f\x80\xff junk \x1b\x00\n";
/// Junk is tried on this many cases: the smallest, so that it costs little.
const CASES_TRIED: usize = 3;

fn size_of(file: &CaseFile) -> Option<u64> {
    Some(file.path()?.metadata().ok()?.len())
}

/// The validators must have accepted all of `cases`.
pub fn try_on_validators(
    judge: &Judge,
    validators: &Validators,
    findings: &mut Findings,
    cases: &[&Case],
) -> Result<()> {
    let Some(&case) = cases.iter().min_by_key(|case| size_of(&case.input)) else { return Ok(()) };
    let scratch = TempDir::new()?;
    let path = scratch.path().join("input");
    let accepts = |bytes: &[u8]| -> Result<bool> {
        fs::write(&path, bytes)?;
        let junk = Case { input: CaseFile::File(path.clone()), ..case.clone() };
        Ok(validators.rejection_as_stored(judge, &junk)?.is_none())
    };
    let mut accepted = Vec::new();
    for (what, junk) in [("a line of junk", TEXT_JUNK.as_bytes()), ("binary junk", BINARY_JUNK)] {
        if accepts(junk)? {
            accepted.push(what);
        }
    }
    if !accepted.is_empty() {
        let message = format!("no validator rejects {} as an input", accepted.join(" or "));
        findings.add(Level::Warning, "junk", message);
        return Ok(());
    }
    // Many sound validators do not look for the end of the input, so this is only mentioned.
    let input = case.input.path().map(fs::read).transpose()?.unwrap_or_default();
    let is_lenient = accepts(&[&clean::bytes(&input), TEXT_JUNK.as_bytes()].concat())?;
    let caveat = if is_lenient { ", but not junk after the end of a legal one" } else { "" };
    findings.add(Level::Ok, "junk", format!("the validators reject junk inputs{caveat}"));
    Ok(())
}

/// The checker's results on wrong outputs for a case, each with a description of the output.
fn check_junk(
    judge: &Judge,
    prepared: &PreparedProblem,
    case: &Case,
) -> Result<Vec<(&'static str, CaseResult)>> {
    let Some(answer) = case.answer.path() else { return Ok(Vec::new()) };
    let right = clean::bytes(&fs::read(answer)?);
    let extended = [&right, &b"\n"[..], TEXT_JUNK.as_bytes()].concat();
    let mut outputs = vec![
        ("a line of junk", TEXT_JUNK.as_bytes()),
        ("binary junk", BINARY_JUNK),
        ("the answer with junk after it", &extended),
    ];
    if !right.trim_ascii().is_empty() {
        outputs.push(("an empty output", b""));
    }
    let scratch = TempDir::new()?;
    let output = scratch.path().join("output");
    let check = |(what, bytes)| {
        fs::write(&output, bytes)?;
        Ok((what, judge.runner.check_saved(prepared, case, answer, &output)))
    };
    outputs.into_iter().map(check).collect()
}

/// Where a saved output cannot be judged, the junk comes from programs.
fn run_junk(
    judge: &Judge,
    prepared: &PreparedProblem,
    case: &Case,
) -> Vec<(&'static str, CaseResult)> {
    let prints_junk = format!("echo {}", text::shell_word(TEXT_JUNK.trim_end()));
    let run = |(what, line): (&'static str, &str)| {
        let program = Program::new(line, Source::Command(line.into()));
        let request = BuildRequest::submission(&program, &prepared.problem);
        let runnable = judge.builder.build(request, BuildProfile::Release).ok()?;
        Some((what, judge.runner.run_case(prepared, &runnable, case, RunOptions::default())))
    };
    let programs = [("a line of junk", prints_junk.as_str()), ("an empty output", "true")];
    programs.into_iter().filter_map(run).collect()
}

pub fn try_on_checker(
    judge: &Judge,
    prepared: &PreparedProblem,
    findings: &mut Findings,
) -> Result<()> {
    let (rules, tests) = (&prepared.problem.rules, &prepared.problem.tests);
    let Some((role, _)) = rules.tools().last() else { return Ok(()) };
    if prepared.fault().is_some() {
        return Ok(());
    }
    let is_complete = |case: &&Case| case.input.path().is_some() && !prepared.lacks_answer(case);
    let mut cases: Vec<_> = tests.cases.iter().filter(is_complete).collect();
    // Cases with a blank answer go last, since an empty output is not junk there.
    cases.sort_by_cached_key(|case| (size_of(&case.answer) <= Some(1), size_of(&case.input)));
    cases.truncate(CASES_TRIED);
    let mut results = Vec::new();
    for case in cases {
        if rules.judges_saved_output() {
            results.extend(check_junk(judge, prepared, case)?);
        } else {
            results.extend(run_junk(judge, prepared, case));
        }
    }

    let mut warnings = Vec::new();
    for (verdict, does) in [(Verdict::Ac, "accepts"), (Verdict::Je, "fails on")] {
        let matching: Vec<_> = results.iter().filter(|(_, one)| one.verdict == verdict).collect();
        let Some((_, first)) = matching.first() else { continue };
        let on_that_case = matching.iter().filter(|(_, one)| one.name == first.name);
        let kinds = on_that_case.map(|(what, _)| *what).collect::<Vec<_>>().join(", ");
        let why = if verdict == Verdict::Je { first.message.as_str() } else { "" };
        warnings.push(format!("on {}, the {role} {does} {kinds}\n{why}", first.name));
    }
    if warnings.is_empty() && !results.is_empty() {
        findings.add(Level::Ok, "junk", format!("the {role} rejects junk outputs"));
    }
    for warning in warnings {
        findings.add(Level::Warning, "junk", warning.trim_end().into());
    }
    Ok(())
}
