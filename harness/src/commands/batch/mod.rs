//! `judge batch`.

mod outputs;
mod recent;
mod requests;
mod scope;
mod server;

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use judge_base::Exit;
use judge_model::SandboxMode;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use rustix::process::{Signal, getpid, kill_process};

use self::requests::RequestLines;
use self::scope::RequestScope;
use crate::cli::flags::CommonFlags;
use crate::cli::session;
use crate::report::console;

#[derive(clap::Args)]
pub struct BatchArgs {
    /// A file that has one JSON request on each line, with id, language, source, and target, cases or tests
    /// [default: standard input]
    #[arg(value_name = "FILE")]
    file: Option<PathBuf>,
    /// Stop each request at its first failing case
    #[arg(long)]
    fail_fast: bool,
    /// Let requests name targets and checkers in this folder, besides the working folder
    #[arg(long, value_name = "FOLDER")]
    allow_problems: Vec<PathBuf>,
    #[command(flatten)]
    common: CommonFlags,
}

pub fn run(args: &BatchArgs) -> Result<Exit> {
    console::leave_stdout_alone();
    let file = args.file.clone().filter(|path| path.as_os_str() != "-");
    let unreadable = || {
        let name = file.as_ref().map_or("standard input".as_ref(), |path| path.as_os_str());
        format!("cannot read {}", name.display())
    };
    let stream: Box<dyn Read + Send> = match &file {
        Some(path) => Box::new(File::open(path).with_context(unreadable)?),
        None => Box::new(io::stdin()),
    };
    let loader = args.common.loader()?;
    let mut settings = args.common.settings(&loader)?;
    // The programs are untrusted, and a note that a protection is missing might go unread.
    settings.sandbox = args.common.machine.sandbox.unwrap_or(SandboxMode::Require);
    settings.proofs.is_binding = true;
    let real = |path: &PathBuf| {
        path.canonicalize().with_context(|| format!("--allow-problems {}", path.display()))
    };
    let mut allowed = args.allow_problems.iter().map(real).collect::<Result<Vec<_>>>()?;
    // The requests hold answers, so their file is closed to programs wherever it lies.
    let mut private = allowed.clone();
    private.push(file.clone().unwrap_or("/dev/stdin".into()));
    private.retain(|path| path.is_file() || path.is_dir());
    allowed.extend(settings.allow_read.clone());
    let language = args.common.language(&loader)?.map(String::from);
    let scope = RequestScope::new(loader, args.common.problem_settings(), language, allowed)?;
    let (judge, _) = session::start(settings, scope.placeholders(), &private)?;

    let lines = RequestLines::new(stream).with_context(unreadable)?;
    std::thread::spawn(end_when_unread);
    server::serve(&judge, &scope, lines, args.fail_fast)
}

/// Ends the judge and its programs once nobody can read a result, as when the client was killed.
fn end_when_unread() {
    let stdout = io::stdout();
    let mut watched = [PollFd::new(&stdout, PollFlags::empty())];
    let _ = retry_on_intr(|| poll(&mut watched, None));
    if watched[0].revents().contains(PollFlags::ERR) {
        // A client that has all its results may close the pipe just before the judge ends by itself.
        std::thread::sleep(Duration::from_secs(2));
        let _ = kill_process(getpid(), Signal::TERM);
    }
}
