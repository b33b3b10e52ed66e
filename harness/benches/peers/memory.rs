//! The memory of the judge and of its launchers, without the programs that they run.

use std::fmt;
use std::fs;

/// Peak resident memory in MiB. Pages that the processes share count in each of them.
#[derive(Default)]
pub struct PeakMemory {
    judge: f64,
    /// The sum over all launchers, or `None` if none was seen.
    launchers: Option<f64>,
}

impl PeakMemory {
    /// Takes in the present figures of the judge that has this process id.
    pub fn sample(&mut self, judge: u32) {
        self.judge = peak_of(judge).unwrap_or(self.judge);
        if let Some(sum) = launchers(judge).filter_map(peak_of).reduce(|sum, peak| sum + peak) {
            self.launchers = Some(self.launchers.map_or(sum, |known| known.max(sum)));
        }
    }
}

impl fmt::Display for PeakMemory {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.1} MiB in the judge, ", self.judge)?;
        match self.launchers {
            Some(launchers) => write!(f, "{launchers:.1} MiB in its launchers"),
            None => write!(f, "not counting its launchers, which /proc did not show"),
        }
    }
}

fn peak_of(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kib: f64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kib / 1024.0)
}

pub fn launchers(judge: u32) -> impl Iterator<Item = u32> {
    children(judge).filter(|&child| is_launcher(child))
}

fn children(process: u32) -> impl Iterator<Item = u32> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let lists = threads.flat_map(|thread| fs::read_to_string(thread.path().join("children")));
    lists.flat_map(|list| list.split_whitespace().flat_map(str::parse).collect::<Vec<_>>())
}

/// A launcher is started under the bare name `judge`. A child that has yet to exec still shows the
/// judge's own path, and the judge's memory.
fn is_launcher(process: u32) -> bool {
    fs::read(format!("/proc/{process}/cmdline")).is_ok_and(|line| line.starts_with(b"judge\0"))
}
