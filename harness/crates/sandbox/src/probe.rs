//! This binary run as a misbehaving program, so that `doctor` can see what stops it.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use rustix::process::Pid;

const ARGUMENT: &str = "--probe";
/// What a probe prints when the system refused it. It prints nothing when it got its way.
pub const REFUSED: &str = "refused";
/// How many bytes the memory and output probes try to use.
pub const BYTES_USED: usize = 96 << 20;

/// One thing that the sandbox or a limit should stop.
#[derive(Clone, Copy, ValueEnum)]
pub enum Probe {
    ReadFile,
    WriteFile,
    ChangeMode,
    Connect,
    Signal,
    ReadVariable,
    UseTime,
    UseMemory,
    FloodOutput,
}

impl Probe {
    /// The arguments that make this binary try it on `target`: a path, address, process id or name.
    pub fn arguments(self, target: &str) -> Vec<String> {
        let name = self.to_possible_value().expect("no probe is skipped");
        [ARGUMENT, name.get_name(), target].map(String::from).into()
    }

    fn attempt(self, target: &OsStr) -> io::Result<()> {
        let text = target.to_string_lossy();
        match self {
            Self::ReadFile => fs::read(target).map(drop),
            Self::WriteFile => fs::File::options().append(true).open(target).map(drop),
            Self::ChangeMode => {
                fs::set_permissions(target, fs::Permissions::from_mode(0o640))?;
                // The filter may report a call as done that it did not carry out.
                match fs::metadata(target)?.permissions().mode() & 0o777 {
                    0o640 => Ok(()),
                    _ => Err(io::ErrorKind::PermissionDenied.into()),
                }
            }
            Self::Connect => std::net::TcpStream::connect(&*text).map(drop),
            Self::Signal => Ok(rustix::process::test_kill_process(
                text.parse().ok().and_then(Pid::from_raw).ok_or(io::ErrorKind::InvalidInput)?,
            )?),
            Self::ReadVariable => {
                std::env::var_os(target).map(drop).ok_or(io::ErrorKind::NotFound.into())
            }
            Self::UseTime => {
                let started = Instant::now();
                while started.elapsed() < Duration::from_secs(20) {}
                Ok(())
            }
            Self::UseMemory => io::sink().write_all(&std::hint::black_box(vec![1; BYTES_USED])),
            Self::FloodOutput => {
                (0..BYTES_USED >> 16).try_for_each(|_| io::stdout().write_all(&[b'\n'; 1 << 16]))
            }
        }
    }
}

/// Does not return if this process was started as a probe.
pub fn try_if_asked() {
    let args: Vec<_> = std::env::args_os().skip(1).take(4).collect();
    if let [argument, name, target] = &args[..]
        && argument == ARGUMENT
        && let Ok(probe) = Probe::from_str(&name.to_string_lossy(), false)
    {
        if probe.attempt(target).is_err() {
            println!("{REFUSED}");
        }
        std::process::exit(0);
    }
}
