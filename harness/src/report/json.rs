//! The report as JSON, from which every other format can be made again.

use std::io::Write;

use anyhow::Result;
use judge_model::Report;

pub fn write(report: &Report, to: &mut dyn Write) -> Result<()> {
    serde_json::to_writer(&mut *to, report)?;
    Ok(writeln!(to)?)
}

/// Whether a file that begins with `start` is a JSON report of the judge's.
pub fn is_own_report(start: &[u8]) -> bool {
    start.strip_prefix(b"{").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"\"schema\""))
}
