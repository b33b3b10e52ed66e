//! `judge doctor`.

mod view;

use anyhow::Result;
use judge_base::{Exit, TempDir};
use judge_review::doctor::{self, Health};

use crate::cli::flags::{CommonFlags, MachineFlags};
use crate::cli::session;
use crate::report::{console, progress};

#[derive(clap::Args)]
pub struct DoctorArgs {
    #[command(flatten)]
    machine: MachineFlags,
}

pub fn run(args: &DoctorArgs) -> Result<Exit> {
    let common = CommonFlags::of_machine(&args.machine);
    let folder = TempDir::new()?;
    let (judge, problems) = session::start(
        common.settings(&common.loader()?)?,
        vec![doctor::problem(folder.path())?],
        &[],
    )?;
    console::say(view::machine(&judge_engine::report(&judge, "doctor", &[], Vec::new())));

    let mut exit = Exit::AsExpected;
    let parts: [(_, fn(_, _) -> _); 3] = [
        ("Sandbox", doctor::protections),
        ("Limits", doctor::limits),
        ("Languages", doctor::toolchains),
    ];
    for (title, examine) in parts {
        progress::stage(&format!("trying the {}", title.to_lowercase()));
        let findings = examine(&judge, &problems[0])?;
        progress::clear();
        console::say(view::section(title, &findings));
        if findings.iter().any(|finding| finding.health == Health::Broken) {
            exit = Exit::JudgeFailed;
        }
    }
    Ok(exit)
}
