//! Tries what this machine can build and enforce, on files and a port of its own.

use std::fs;
use std::net::TcpListener;
use std::path::Path;

use anyhow::Result;
use judge_base::{Fault, Size, Time};
use judge_engine::{BuildProfile, BuildRequest, Judge, PreparedProblem, RunOptions};
use judge_languages::Language;
use judge_model::{
    Case, CaseFile, CaseOptions, CaseResult, JudgingRules, Limits, Problem, Program, Source,
    TestSet, Verdict,
};
use judge_sandbox::probe::{self, Probe};

#[derive(Clone, Copy, PartialEq)]
pub enum Health {
    Good,
    Missing,
    Broken,
}

/// One line of the doctor's report.
pub struct Diagnosis {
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

/// The verdict, its message and what the program said on standard error.
fn describe(result: &CaseResult) -> String {
    let stderr = result.detail.as_ref().map_or("", |detail| &detail.stderr);
    format!("{}: {}\n{stderr}", result.verdict, result.message).trim_end().to_owned()
}

fn toolchain(
    judge: &Judge,
    prepared: &PreparedProblem,
    id: &str,
    row: &Language,
) -> Result<Diagnosis> {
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
                result => (Health::Broken, describe(&result)),
            }
        }
    };
    Ok(Diagnosis { subject: row.name.clone().unwrap_or(id.to_owned()), health, detail })
}

/// Builds and runs a program in each language.
pub fn toolchains(judge: &Judge, prepared: &PreparedProblem) -> Result<Vec<Diagnosis>> {
    let rows: Vec<_> = judge.settings.languages.iter().collect();
    judge.workers.try_map(&rows, |(id, row)| toolchain(judge, prepared, id, row))
}

/// Runs this binary as a submission that tries `probe` on `target`. It gets AC if it was refused.
fn run_probe(
    judge: &Judge,
    prepared: &PreparedProblem,
    (probe, target): (Probe, &str),
    limits: Limits,
) -> Result<CaseResult> {
    let program = Program::new("judge", Source::Path(std::env::current_exe()?));
    let runnable = judge.builder.build(BuildRequest::tool(&program), BuildProfile::Release);
    let runnable = runnable.map_err(|failure| {
        Fault::Machine(format!("the judge cannot run itself: {}", failure.message()))
    })?;
    let answer = prepared.problem.meta.root.join("probe.ans");
    fs::write(&answer, probe::REFUSED)?;
    let options = CaseOptions { args: probe.arguments(target), ..CaseOptions::default() };
    let case = Case {
        options: Some(options.into()),
        answer: CaseFile::File(answer),
        ..prepared.problem.tests.cases[0].clone()
    };
    let options = RunOptions { limits: Some(limits), ..RunOptions::default() };
    Ok(judge.runner.run_case(prepared, &runnable, &case, options))
}

/// Has a program try each thing that the sandbox should refuse.
pub fn protections(judge: &Judge, prepared: &PreparedProblem) -> Result<Vec<Diagnosis>> {
    let answer = prepared.problem.meta.root.join("1.ans").display().to_string();
    let listener = TcpListener::bind("127.0.0.1:0").ok();
    let address = listener.as_ref().and_then(|listener| listener.local_addr().ok());
    let mut names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    // Search paths, such as PYTHONPATH, are passed on.
    let variable = names.find(|name| {
        !name.contains("PATH") && !["HOME", "LANG", "TMPDIR"].contains(&name.as_str())
    });
    let probes = [
        ("reading the answer", Probe::ReadFile, Some(answer.clone())),
        ("changing your files", Probe::WriteFile, Some(answer.clone())),
        ("changing their modes", Probe::ChangeMode, Some(answer)),
        ("using the network", Probe::Connect, address.map(|address| address.to_string())),
        ("signalling the judge", Probe::Signal, Some(std::process::id().to_string())),
        ("seeing your environment", Probe::ReadVariable, variable),
    ];
    let try_one = |(subject, probe, target): (&str, Probe, Option<String>)| {
        let limits = prepared.problem.rules.limits;
        let result = target.map(|target| run_probe(judge, prepared, (probe, &target), limits));
        let (health, detail) = match result.transpose()? {
            None => (Health::Missing, "not tried: there is nothing here to try it on".into()),
            Some(result) => match result.verdict {
                Verdict::Ac => (Health::Good, "refused".into()),
                Verdict::Wa => (Health::Missing, "a program can do this".into()),
                _ => (Health::Broken, describe(&result)),
            },
        };
        Ok(Diagnosis { subject: subject.into(), health, detail })
    };
    probes.into_iter().map(try_one).collect()
}

/// Has a program pass each limit, and looks at the limits that the judge itself is under.
pub fn limits(judge: &Judge, prepared: &PreparedProblem) -> Result<Vec<Diagnosis>> {
    let (usual, third) = (prepared.problem.rules.limits, Size(probe::BYTES_USED as u64 / 3));
    let probes = [
        ("time", Probe::UseTime, Verdict::Tle, Limits { time: Time(usual.time.0 / 100), ..usual }),
        ("memory", Probe::UseMemory, Verdict::Mle, Limits { memory: third, ..usual }),
        ("output", Probe::FloodOutput, Verdict::Ole, Limits { output: Some(third), ..usual }),
    ];
    let try_one = |(subject, probe, verdict, limits): (&str, Probe, Verdict, Limits)| {
        let result = run_probe(judge, prepared, (probe, ""), limits)?;
        let health = if result.verdict == verdict { Health::Good } else { Health::Broken };
        Ok(Diagnosis { subject: subject.into(), health, detail: describe(&result) })
    };
    let (health, detail) = match &judge.workers.tight_limits[..] {
        [] => (Health::Good, "no `ulimit` is in the way".into()),
        tight => (Health::Missing, tight.join("\n")),
    };
    let inherited = Diagnosis { subject: "inherited".into(), health, detail };
    probes.into_iter().map(try_one).chain([Ok(inherited)]).collect()
}
