//! Runs one case so that a fault shows itself: under sanitizers, or inside the user's wrapper.

use std::ffi::OsString;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result, bail, ensure};

use crate::judging::{Echo, Judge, PreparedProblem, RunOptions, Runnable, copy_input, start_of};

use crate::model::{Case, CaseFile, CaseResult, Fault, Limits, Size, Time, Verdict, text};
use crate::process::{self, TempDir};

const OUTPUT_LINES: usize = 40;

/// Sanitizers cost time and memory, so the limits leave them room.
pub fn checked(
    judge: &Judge,
    prepared: &PreparedProblem,
    runnable: &Runnable,
    case: &Case,
    echo: Echo,
) -> Result<(CaseResult, String)> {
    let Limits { time, memory, output } = prepared.problem.rules.limits;
    let limits =
        Limits { time: Time(time.0 * 4), memory: Size(memory.0 * 3 + Size::mib(256).0), output };
    let spare = TempDir::new()?;
    let printed = spare.path().join("output");
    let run_options =
        RunOptions { limits: Some(limits), echo: Some(echo), ..RunOptions::default() };
    let result = judge.runner.run_or_record(prepared, runnable, case, run_options, &printed);
    Ok((result, start_of(&printed, OUTPUT_LINES)))
}

pub struct Wrapped {
    pub status: ExitStatus,
    /// The start of what it printed, unless that went straight to the terminal.
    pub output: String,
    pub judgement: Option<(Verdict, String)>,
}

/// Gdb keeps the terminal, so a shell between it and the program supplies the input.
fn for_gdb(words: &mut Vec<String>, input: &Path, runnable: &Runnable) {
    let script = format!("exec \"$@\" < {}", text::shell_word(&input.to_string_lossy()));
    let mut options =
        vec!["-iex".into(), format!("set exec-wrapper sh -c {} sh", text::shell_word(&script))];
    options.extend(
        runnable
            .folder()
            .into_iter()
            .flat_map(|folder| ["-d".into(), folder.to_string_lossy().into_owned()]),
    );
    words.splice(1..1, options);
    if words.last().is_some_and(|word| word != "--args") {
        words.push("--args".into());
    }
}

/// Outside the sandbox and the limits, which no debugger could work in.
pub fn wrapped(
    judge: &Judge,
    prepared: &PreparedProblem,
    runnable: &Runnable,
    case: &Case,
    line: &str,
) -> Result<Wrapped> {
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
        CaseFile::Recipe(_) => bail!("the input has not been generated"),
    };
    let spare = TempDir::new()?;
    let input = spare.path().join(problem.rules.input_file.as_deref().unwrap_or("input"));
    copy_input(stored, &mut File::create(&input)?, problem.rules.clean_input)?;

    let is_gdb =
        Path::new(&words[0]).file_name().is_some_and(|name| name.as_bytes().ends_with(b"gdb"));
    let keeps_terminal = is_gdb || line.contains("{input}");
    words.iter_mut().for_each(|word| *word = word.replace("{input}", &input.to_string_lossy()));
    if is_gdb {
        for_gdb(&mut words, &input, runnable);
    }
    let (argv, env) = runnable.command_line(&case.options().args, problem.rules.limits.memory);
    let mut command = Command::new(&words[0]);
    command.args(words[1..].iter().map(OsString::from).chain(argv)).envs(env);
    if problem.rules.input_file.is_some() || problem.rules.output_file.is_some() {
        command.current_dir(spare.path());
    }
    let printed = spare.path().join(".printed");
    if !keeps_terminal {
        command.stdin(File::open(&input)?).stdout(File::create(&printed)?);
    }
    let status = process::in_foreground(&mut command)
        .with_context(|| format!("cannot start the wrapper `{}`", words[0]))?;

    let written = problem.rules.output_file.as_ref().map(|name| spare.path().join(name));
    let output = written.filter(|path| path.is_file()).unwrap_or(printed);
    let answer = case.answer.path().filter(|_| status.success() && output.exists());
    let judgement = answer
        .map(|answer| judge.runner.check_saved(prepared, case, answer, &output))
        .map(|result| (result.verdict, result.message));
    Ok(Wrapped { status, output: start_of(&output, OUTPUT_LINES), judgement })
}
