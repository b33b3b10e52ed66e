//! Runs a problem's generators, validators and group graders.

use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use judge_base::{Fault, Size};
use judge_sandbox::{ResourceLimits, Running};

use crate::files::{copy_input, fresh_file, make_parent};
use crate::input::standard_input;
use crate::resources::default_tool_resources;
use crate::tool_end::tool_failure;
use crate::{Runnable, Workers, explain};

/// The most that a generator may print.
const MAX_OUTPUT: Size = Size::mib(2048);

/// One call of a generator or validator.
#[derive(Clone, Copy)]
pub struct ToolCall<'a> {
    pub tool: &'a Runnable,
    pub args: &'a [String],
    /// The file that the tool gets on standard input.
    pub input: Option<&'a Path>,
    /// Whether the input is first cleaned of CRLF, a BOM or UTF-16.
    pub cleans_input: bool,
    /// The name under which the input is also put in the tool's working folder.
    pub input_file: Option<&'a str>,
    /// Environment variables, each as `NAME=VALUE`.
    pub variables: &'a [String],
    /// If set, the tool's output is the file that it leaves under this name, and not what it prints.
    pub output_file: Option<&'a str>,
    /// Whether what it prints is its output after all, if it leaves no such file.
    pub may_print: bool,
    /// Other files that are put in the tool's working folder, each with its path there.
    pub given: &'a [(String, PathBuf)],
    /// A relative path for the end of a compiled tool's `argv[0]`, in place of the cache's name for it.
    pub name: Option<&'a Path>,
    pub resources: ResourceLimits,
}

/// How a generator or validator ended.
pub struct ToolOutcome {
    /// Unset if the tool crashed or passed a limit.
    pub exit_code: Option<i32>,
    /// How the tool ended and the last that it said, worded to follow its name.
    pub description: String,
}

/// Polygon names a test's file by its number, which the generator may pad with zeros.
fn open_output(folder: &Path, name: &str) -> Option<File> {
    let mut paths = ["", "0", "00"].into_iter().map(|zeros| folder.join(format!("{zeros}{name}")));
    paths.find_map(|path| judge_sandbox::open_untrusted(&path))
}

impl<'a> ToolCall<'a> {
    pub fn new(tool: &'a Runnable, args: &'a [String]) -> Self {
        Self {
            tool,
            args,
            input: None,
            cleans_input: true,
            input_file: None,
            variables: &[],
            output_file: None,
            may_print: false,
            given: &[],
            name: None,
            resources: default_tool_resources(),
        }
    }

    pub(super) fn run(
        self,
        workers: &Workers,
        output: &mut dyn io::Write,
    ) -> Result<ToolOutcome, Fault> {
        let (_sharing, mut launcher) = (workers.share_machine(), workers.launcher()?);
        let stdin = standard_input(self.input, self.cleans_input)?;
        let mut job = self.tool.job(self.args, self.resources, launcher.reset()?);
        job.env.extend(self.variables.iter().map(Into::into));
        job.resources.disk += self.tool.data_files.place(launcher.scratch(), self.output_file)?;
        if let Some(name) = self.name
            && self.tool.rules.is_native
        {
            let link = launcher.scratch().join(".judge").join(name);
            make_parent(&link)?;
            std::os::unix::fs::symlink(&job.argv[0], &link)?;
            job.argv[0] = link.into();
        }
        let given = self.given.iter().map(|(name, path)| (path.as_path(), name.as_str()));
        for (path, name) in given.chain(self.input.zip(self.input_file)) {
            let place = launcher.scratch().join(name);
            make_parent(&place)?;
            let mut file = fresh_file(&place)?;
            copy_input(path, &mut file, self.cleans_input)?;
            job.resources.disk += file.metadata()?.len();
        }
        let mut printed = None;
        if self.may_print {
            printed = Some(tempfile::tempfile_in(launcher.private_folder())?);
        }
        let mut running = Running::start(&mut launcher, job, stdin.as_fd(), MAX_OUTPUT.0)?;
        if let Some(file) = &mut printed {
            io::copy(&mut running, file)?;
            file.rewind()?;
        } else if self.output_file.is_none() {
            io::copy(&mut running, output)?;
        }
        let finished = running.finish()?;
        if let Some(name) = self.output_file
            && finished.outcome.succeeded()
        {
            let Some(mut written) = open_output(launcher.scratch(), name).or(printed) else {
                return Ok(ToolOutcome {
                    exit_code: None,
                    description: format!("wrote no file called {name}"),
                });
            };
            io::copy(&mut written, output)?;
        }
        // A runtime that dies of an exception also exits with a code, which the tool did not choose.
        let is_deliberate =
            |&code: &i32| matches!(code, 0 | 42) || !explain::shows_crash(&finished);
        Ok(ToolOutcome {
            exit_code: finished.outcome.exit_code().filter(is_deliberate),
            description: tool_failure(&finished, &self.resources),
        })
    }
}
