//! Tries what this machine can build and enforce, on files and a port of its own.

use std::fs;
use std::net::TcpListener;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use crate::judging::{BuildProfile, BuildRequest, Judge, PreparedProblem, RunOptions};
use crate::model::{
    Case, CaseFile, CaseOptions, CaseResult, Fault, JudgingRules, Language, Limits, Problem,
    Program, Size, Source, TestSet, Time, Verdict,
};
use crate::process::probe;

#[derive(Clone, Copy, PartialEq)]
pub enum Health {
    Good,
    Missing,
    Broken,
}

pub struct Finding {
    pub subject: String,
    pub health: Health,
    pub detail: String,
}

/// A problem in `folder` whose one answer is `hello`.
pub fn problem(folder: &Path) -> Result<Problem> {
    let (input, answer) = (folder.join("1.in"), folder.join("1.ans"));
    fs::write(&input, "")?;
    fs::write(&answer, "hello\n")?;
    let cases = vec![Case::new("1", CaseFile::File(input), CaseFile::File(answer))];
    let limits = Limits { time: Time::secs(10), memory: Size::mib(128), output: None };
    let rules = JudgingRules { limits, ..JudgingRules::default() };
    Ok(Problem {
        tests: TestSet::of(cases),
        rules,
        ..Problem::new("doctor".into(), folder.to_owned())
    })
}

fn account(result: &CaseResult) -> String {
    let stderr = result.detail.as_ref().map_or("", |detail| &detail.stderr);
    format!("{}: {}\n{stderr}", result.verdict, result.message).trim_end().to_owned()
}

fn toolchain(
    judge: &Judge,
    prepared: &PreparedProblem,
    id: &str,
    row: &Language,
) -> Result<Finding> {
    let extension = row.extensions.iter().flatten().next().map_or(id, String::as_str);
    let path = prepared.problem.meta.root.join(format!("hello.{extension}"));
    fs::write(&path, row.hello.as_deref().unwrap_or_default())?;
    let program = Program {
        language: Some(id.to_owned()),
        alone: true,
        ..Program::new("hello", Source::Path(path))
    };
    let build = judge.builder.build(BuildRequest::tool(&program), BuildProfile::Release);
    let version = judge.builder.versions().remove(id).unwrap_or_default();
    let (health, detail) = match build {
        Err(failure) if failure.is_unsupported() => (Health::Missing, failure.message().to_owned()),
        _ if row.hello.is_none() => (
            Health::Good,
            format!("{version} (found; with no `hello` in its table it was not run)"),
        ),
        Err(failure) => (Health::Broken, failure.message().to_owned()),
        Ok(runnable) => {
            match judge.runner.run_case(
                prepared,
                &runnable,
                &prepared.problem.tests.cases[0],
                RunOptions::default(),
            ) {
                result if result.verdict == Verdict::Ac => (Health::Good, version),
                result => (Health::Broken, account(&result)),
            }
        }
    };
    Ok(Finding { subject: row.name.clone().unwrap_or(id.to_owned()), health, detail })
}

/// Builds and runs a program in each language.
pub fn toolchains(judge: &Judge, prepared: &PreparedProblem) -> Result<Vec<Finding>> {
    let rows: Vec<_> = judge.settings.languages.iter().collect();
    judge.workers.install(|| {
        rows.par_iter()
            .with_max_len(1)
            .map(|(id, row)| toolchain(judge, prepared, id, row))
            .collect()
    })
}

fn probe(
    judge: &Judge,
    prepared: &PreparedProblem,
    deed: &str,
    aim: &str,
    limits: Limits,
) -> Result<CaseResult> {
    let program = Program::new("judge", Source::Path(std::env::current_exe()?));
    let runnable = judge.builder.build(BuildRequest::tool(&program), BuildProfile::Release);
    let runnable = runnable.map_err(|failure| {
        Fault::Machine(format!("the judge cannot run itself: {}", failure.message()))
    })?;
    let options = CaseOptions {
        args: [probe::ARGUMENT, deed, aim].map(String::from).into(),
        ..CaseOptions::default()
    };
    let case = Case { options: Some(options.into()), ..prepared.problem.tests.cases[0].clone() };
    Ok(judge.runner.run_case(
        prepared,
        &runnable,
        &case,
        RunOptions { limits: Some(limits), ..RunOptions::default() },
    ))
}

/// Has a program try each thing that the sandbox should refuse.
pub fn protections(judge: &Judge, prepared: &PreparedProblem) -> Result<Vec<Finding>> {
    let answer = prepared.problem.meta.root.join("1.ans").display().to_string();
    let listener = TcpListener::bind("127.0.0.1:0");
    let port = listener
        .as_ref()
        .ok()
        .and_then(|listener| listener.local_addr().ok())
        .map(|address| address.to_string());
    let mut names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let variable = names.find(|name| !["PATH", "HOME", "LANG", "TMPDIR"].contains(&name.as_str()));
    let deeds = [
        ("reading the answer", "read", Some(answer.clone())),
        ("changing your files", "write", Some(answer.clone())),
        ("changing their modes", "chmod", Some(answer)),
        ("using the network", "connect", port),
        ("signalling the judge", "signal", Some(std::process::id().to_string())),
        ("seeing your environment", "variable", variable),
    ];
    let try_one = |(subject, deed, aim): (&str, &str, Option<String>)| {
        let result = aim
            .map(|aim| probe(judge, prepared, deed, &aim, prepared.problem.rules.limits))
            .transpose()?;
        let (health, detail) = match result {
            None => (Health::Missing, "not tried: there is nothing here to try it on".into()),
            Some(result)
                if result.message.starts_with(&format!("exit code {}", probe::REFUSED)) =>
            {
                (Health::Good, "refused".into())
            }
            Some(result) if result.verdict == Verdict::Wa => {
                (Health::Missing, "a program can do this".into())
            }
            Some(result) => (Health::Broken, account(&result)),
        };
        Ok(Finding { subject: subject.into(), health, detail })
    };
    deeds.into_iter().map(try_one).collect()
}

/// Has a program pass each limit.
pub fn limits(judge: &Judge, prepared: &PreparedProblem) -> Result<Vec<Finding>> {
    let (usual, third) = (prepared.problem.rules.limits, Size(probe::APPETITE as u64 / 3));
    let deeds = [
        ("time", Verdict::Tle, Limits { time: Time(usual.time.0 / 100), ..usual }),
        ("memory", Verdict::Mle, Limits { memory: third, ..usual }),
        ("output", Verdict::Ole, Limits { output: Some(third), ..usual }),
    ];
    let try_one = |(deed, verdict, limits): (&str, Verdict, Limits)| {
        let result = probe(judge, prepared, deed, "", limits)?;
        let health = if result.verdict == verdict { Health::Good } else { Health::Broken };
        Ok(Finding { subject: deed.into(), health, detail: account(&result) })
    };
    deeds.into_iter().map(try_one).collect()
}
