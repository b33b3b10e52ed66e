//! Runs one case so that a fault shows itself, under sanitizers or inside the user's wrapper.

use std::ffi::OsString;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use judge_base::{Exit, Fault, TempDir, text};
use judge_engine::{
    BuildProfile, Judge, PreparedProblem, RunOptions, Runnable, Submission, copy_input,
    place_files, start_of,
};
use judge_model::{Case, CaseFile, CaseResult, Problem, SandboxMode, SubmissionResult, Verdict};

/// How many lines of the program's output are shown.
const OUTPUT_LINES: usize = 40;

pub enum DebugEvent<'a> {
    Building,
    Built,
    /// The program is about to run with no sandbox and no limits.
    Unconfined,
    /// The program wrote to standard error. Its paths may start with `build_folder`.
    Stderr {
        bytes: &'a [u8],
        build_folder: Option<&'a str>,
    },
    /// The program ended. `output` is the start of what it printed, if that was saved.
    Ended {
        output: &'a str,
    },
}

pub type DebugListener<'a> = &'a (dyn Fn(DebugEvent) + Sync);

pub enum DebugOutcome {
    Judged(Box<SubmissionResult>),
    Wrapped(WrappedRun),
}

/// What came of a run inside the user's wrapper.
pub struct WrappedRun {
    pub case: Arc<str>,
    pub status: ExitStatus,
    /// The checker's verdict and message, if there was an output and an answer to check.
    pub judgement: Option<(Verdict, String)>,
}

impl WrappedRun {
    pub fn exit(&self) -> Exit {
        match self.judgement {
            Some((Verdict::Ac, _)) => Exit::AsExpected,
            Some((Verdict::Je, _)) => Exit::JudgeFailed,
            None if self.status.success() => Exit::AsExpected,
            _ => Exit::Unexpected,
        }
    }
}

/// Replaces the problem's cases by one that has this input, and no answer.
pub fn use_input(problem: &mut Problem, name: &str, input: PathBuf) {
    problem.tests.cases = vec![Case::unanswered(name, input)];
    problem.tests.scoring = None;
}

/// Leaves the problem with one case. `typed` is a case's name, an input file or a glob.
pub fn choose_case(problem: &mut Problem, typed: &str) -> Result<()> {
    let file = Path::new(typed).canonicalize().ok().filter(|path| path.is_file());
    let is_typed_file = |case: &&Case| {
        let parts = case.options().read_from.iter().map(PathBuf::as_path);
        let mut own = case.input.path().into_iter().chain(parts);
        file.is_some() && own.any(|path| path.canonicalize().ok() == file)
    };
    let named = problem.tests.cases.iter().find(|case| *case.name == *typed);
    if let Some(name) = named
        .or_else(|| problem.tests.cases.iter().find(is_typed_file))
        .map(|case| case.name.clone())
    {
        judge_formats::select::keep(problem, |case| case.name == name);
    } else if let Some(file) = file {
        use_input(problem, typed, file);
    } else {
        let mut one = vec![problem.clone()];
        judge_formats::select::keep_matching(&mut one, &[typed.to_owned()])?;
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

/// Runs a build with sanitizers, under limits that leave room for what they cost.
fn run_sanitized(
    judge: &Judge,
    submission: &Submission,
    runnable: &Runnable,
    listen: DebugListener,
) -> Result<CaseResult> {
    let (prepared, case) = (submission.prepared, &submission.tests.cases[0]);
    let limits = judge_engine::sanitizer_limits(prepared.problem.rules.limits);
    let scratch = TempDir::new()?;
    let printed = scratch.path().join("output");
    let folder = runnable.folder().map(|folder| format!("{}/", folder.display()));
    let echo = |bytes: &[u8]| listen(DebugEvent::Stderr { bytes, build_folder: folder.as_deref() });
    let options = RunOptions { limits: Some(limits), echo: Some(&echo), ..RunOptions::default() };
    let mut result = judge.runner.run_or_record(prepared, runnable, case, options, &printed);
    let shown = start_of(&printed, OUTPUT_LINES);
    listen(DebugEvent::Ended { output: &shown });
    // Standard error has been shown already.
    if let Some(detail) = &mut result.detail {
        detail.stderr.clear();
    }

    // Only the real build, under the real limits, can be called accepted or too slow.
    if matches!(result.verdict, Verdict::Ac | Verdict::Skip | Verdict::Tle | Verdict::Mle)
        && let Ok(release) = judge.builder.build(submission.build_request(), BuildProfile::Release)
    {
        result =
            judge.runner.run_or_record(prepared, &release, case, RunOptions::default(), &printed);
    }
    if let Some(detail) = &mut result.detail
        && detail.output == shown
    {
        detail.output.clear();
    }
    Ok(result)
}

/// Gdb keeps the terminal, so a shell between it and the program supplies the input.
fn for_gdb(words: &mut Vec<String>, input: &Path, runnable: &Runnable) {
    let script = format!("exec \"$@\" < {}", text::shell_word(&input.to_string_lossy()));
    let mut options =
        vec!["-iex".into(), format!("set exec-wrapper sh -c {} sh", text::shell_word(&script))];
    if let Some(folder) = runnable.folder() {
        options.extend(["-d".into(), folder.to_string_lossy().into_owned()]);
    }
    words.splice(1..1, options);
    if words.last().is_some_and(|word| word != "--args") {
        words.push("--args".into());
    }
}

/// Runs the program inside the command `line`, outside the sandbox and the limits, in which no debugger could work.
fn run_wrapped(
    judge: &Judge,
    prepared: &PreparedProblem,
    runnable: &Runnable,
    case: &Case,
    line: &str,
    listen: DebugListener,
) -> Result<WrappedRun> {
    ensure!(
        judge.sandbox.mode != SandboxMode::Require,
        "--wrap runs outside the sandbox, which is required"
    );
    listen(DebugEvent::Unconfined);
    let problem = &prepared.problem;
    ensure!(
        problem.rules.judges_saved_output(),
        "--wrap does not support interactive or multi-pass problems"
    );
    let mut words = shlex::split(line)
        .filter(|words| !words.is_empty())
        .context("--wrap needs a command, with no quote left open")?;
    let stored = match &case.input {
        CaseFile::File(path) => path,
        CaseFile::Missing(why) => bail!(Fault::Problem(why.clone())),
        CaseFile::Recipe(_) | CaseFile::Text(_) => bail!("the input has not been generated"),
    };
    let (scratch, private, options) = (TempDir::new()?, TempDir::new()?, case.options());
    if let Some(files) = &options.files {
        place_files(files, scratch.path())?;
    }
    let input = match &problem.rules.input_file {
        Some(name) => scratch.path().join(name),
        None => private.path().join("input"),
    };
    copy_input(stored, &mut File::create(&input)?, problem.rules.clean_input)?;

    let is_gdb =
        Path::new(&words[0]).file_name().is_some_and(|name| name.as_bytes().ends_with(b"gdb"));
    let keeps_terminal = is_gdb || line.contains("{input}");
    for word in &mut words {
        *word = word.replace("{input}", &input.to_string_lossy());
    }
    if is_gdb {
        for_gdb(&mut words, &input, runnable);
    }
    let (argv, env) = runnable.command_line(&options.args, problem.rules.limits.memory);
    let mut command = Command::new(&words[0]);
    command.args(words[1..].iter().map(OsString::from).chain(argv)).envs(env);
    let has_named_files = problem.rules.input_file.is_some() || problem.rules.output_file.is_some();
    if has_named_files || options.command_line_part().is_some() {
        command.current_dir(scratch.path());
    }
    let printed = private.path().join("printed");
    if !keeps_terminal {
        command.stdin(File::open(&input)?).stdout(File::create(&printed)?);
    }
    let status = judge_sandbox::in_foreground(&mut command)
        .with_context(|| format!("cannot start the wrapper `{}`", words[0]))?;

    let written = problem.rules.output_file.as_ref().map(|name| scratch.path().join(name));
    let output = written.filter(|path| path.is_file()).unwrap_or(printed);
    let mut judgement = None;
    if let Some(code) = status.code()
        && (code == 0 || options.exit_code != 0)
        && (case.answer.path().is_some() || options.ignores_output)
        && output.exists()
    {
        let result = judge.runner.check_ending(prepared, case, code, &output, scratch.path());
        judgement = Some((result.verdict, result.message));
    }
    listen(DebugEvent::Ended { output: &start_of(&output, OUTPUT_LINES) });
    Ok(WrappedRun { case: case.name.clone(), status, judgement })
}

/// Runs the submission on its one case, inside the command `wrapper` if there is one.
pub fn debug(
    judge: &Judge,
    submission: &Submission,
    wrapper: Option<&str>,
    listen: DebugListener,
) -> Result<DebugOutcome> {
    listen(DebugEvent::Building);
    let profile = if wrapper.is_some() { BuildProfile::Symbols } else { BuildProfile::Debug };
    let build = judge.builder.build(submission.build_request(), profile);
    listen(DebugEvent::Built);
    let case_result = match (&build, wrapper) {
        (Ok(runnable), Some(line)) => {
            let case = &submission.tests.cases[0];
            return run_wrapped(judge, submission.prepared, runnable, case, line, listen)
                .map(DebugOutcome::Wrapped);
        }
        (Ok(runnable), None) => Some(run_sanitized(judge, submission, runnable, listen)?),
        (Err(_), _) => None,
    };
    let mut result = judge_engine::assemble(submission, &build, vec![case_result]);
    // The command that would run the case again is the one that the user just typed.
    result.forget_rerun_commands();
    result.as_expected |= result.verdict == Verdict::Skip;
    Ok(DebugOutcome::Judged(Box::new(result)))
}
