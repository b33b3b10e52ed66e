//! What `doctor` shows.

use judge_base::text;
use judge_model::Report;
use judge_review::doctor::{Diagnosis, Health};

use crate::report::style::{self, BAD, BOLD, GOOD, WARNING, hang, pad, paint};

pub fn machine(Report { judge, host, sandbox, .. }: &Report) -> String {
    let landlock = if sandbox.landlock_abi > 0 {
        format!("Landlock {}", sandbox.landlock_abi)
    } else {
        "no Landlock".into()
    };
    let seccomp = if sandbox.seccomp { "seccomp" } else { "no seccomp" };
    let (cores, jobs) = (text::count(host.cores, "core"), text::count(host.jobs, "job"));
    format!(
        "judge {judge} on {} {}: {cores}, {jobs}, {landlock}, {seccomp}, sandbox {}",
        text::inline(&host.kernel),
        host.arch,
        sandbox.name
    )
}

pub fn section(title: &str, findings: &[Diagnosis]) -> String {
    let width = style::widest(findings.iter().map(|finding| &finding.subject));
    let line = |Diagnosis { subject, health, detail }: &Diagnosis| {
        let mark = match health {
            Health::Good => paint(GOOD, "ok     "),
            Health::Missing => paint(WARNING, "missing"),
            Health::Broken => paint(BAD, "broken "),
        };
        hang(
            &format!("\n  {mark}  {}  ", pad(&text::inline(subject), width)),
            &text::visible(detail),
        )
    };
    format!("\n{}{}", paint(BOLD, title), findings.iter().map(line).collect::<String>())
}
