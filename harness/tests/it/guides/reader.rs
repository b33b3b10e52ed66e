//! Takes a page's steps in one folder, with `judge` on the PATH of a shell.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::page::{Action, Step};
use super::screen;
use crate::support::*;

/// How long a running command may take to print what the page shows. It only bounds a failure.
const PATIENCE: Duration = Duration::from_secs(120);
const LOG: &str = "printed";

pub struct Reader<'a> {
    folder: &'a Folder,
    cache: &'a Path,
    /// The shell's PATH.
    pub path: String,
    /// Holds the log, which in `folder` could be taken for a case or a saved file.
    outside: Folder,
    running: Option<Started>,
    /// How many bytes of the log the page has accounted for.
    seen: usize,
}

impl<'a> Reader<'a> {
    pub fn new(folder: &'a Folder, cache: &'a Path) -> Self {
        let installed = Path::new(JUDGE).with_file_name("");
        let path = format!("{}:{}", installed.display(), std::env::var("PATH").unwrap());
        Self { folder, cache, path, outside: Folder::new(), running: None, seen: 0 }
    }

    /// Ends any running command, and gives a shell whose two streams go to a fresh log, as to a terminal.
    fn shell(&mut self, script: &str) -> Result<Command> {
        (self.running, self.seen) = (None, 0);
        let log = File::create(self.outside.path(LOG))?;
        let judge = judge_in(self.folder.root());
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(self.folder.root());
        for (key, value) in judge.get_envs() {
            match value {
                Some(value) => shell.env(key, value),
                None => shell.env_remove(key),
            };
        }
        shell
            .env("PATH", &self.path)
            .env("XDG_CACHE_HOME", self.cache)
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log);
        Ok(shell)
    }

    /// All that the last command has printed, with the folder where a page would have it. The lines
    /// that a slow run prints in place of a terminal's progress bar are left out.
    fn log(&self) -> String {
        let log = self.outside.read(LOG);
        let lines = log.split_inclusive('\n').filter(|line| !line.starts_with("progress: "));
        String::from_iter(lines).replace(&*self.folder.root().to_string_lossy(), "/home/me/work")
    }

    fn run(&mut self, command: &str, shown: &str, exit: i32) -> Result<()> {
        let code = self.shell(command)?.status()?.code().context("a signal ended the command")?;
        let printed = self.log();
        ensure!(code == exit, "`{command}` exited with {code}, and not {exit}:\n{printed}");
        ensure!(
            screen::fits(shown, &printed),
            "`{command}` printed\n{printed}\nbut the page shows\n{shown}"
        );
        Ok(())
    }

    /// Waits until the running command has printed what the page shows.
    fn wait_for(&mut self, shown: &str) -> Result<()> {
        let started = Instant::now();
        loop {
            let running = self.running.as_mut().context("no command is running")?;
            let has_ended = running.0.try_wait()?.is_some();
            let log = self.log();
            let printed = &log[self.seen..];
            ensure!(!has_ended, "the command did not keep running:\n{printed}");
            if screen::fits(shown, printed) {
                self.seen = log.len();
                return Ok(());
            }
            ensure!(
                started.elapsed() < PATIENCE,
                "the running command printed\n{printed}\nbut the page shows\n{shown}"
            );
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Posts a problem as Competitive Companion does, to the port that the running judge announced.
    fn send(&self, json: &str) -> Result<()> {
        let log = self.log();
        anyhow::ensure!(self.running.is_some(), "nobody listens");
        let announced = log.strip_prefix("listening on port ");
        let (port, _) =
            announced.and_then(|rest| rest.split_once(';')).context("nobody listens")?;
        let mut stream = TcpStream::connect(("127.0.0.1", port.parse()?))?;
        let headers = "Host: localhost\r\nContent-Type: application/json";
        let length = json.len();
        write!(stream, "POST / HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{json}")?;
        let mut answer = String::new();
        stream.read_to_string(&mut answer)?;
        ensure!(answer.starts_with("HTTP/1.1 200"), "the judge answered {answer}");
        Ok(())
    }

    /// Saves in one step, so that a watching judge never sees half of the file.
    fn save(&self, name: &str, text: &str) -> Result<()> {
        let path = self.folder.path(name);
        fs::create_dir_all(path.with_file_name(""))?;
        Ok(fs::rename(self.outside.put("draft", text).path("draft"), path)?)
    }

    fn act(&mut self, action: &Action) -> Result<()> {
        match action {
            Action::Save { name, text } => self.save(name, text),
            Action::Run { command, shown, exit } => self.run(command, shown, *exit),
            Action::Start { command, shown } => {
                self.running = Some(Started(self.shell(&format!("exec {command}"))?.spawn()?));
                self.wait_for(shown)
            }
            Action::GoOn { shown } => self.wait_for(shown),
            Action::Send { json } => self.send(json),
        }
    }

    pub fn take(&mut self, step: &Step) -> Result<()> {
        self.act(&step.action).with_context(|| format!("line {}", step.line))
    }
}
