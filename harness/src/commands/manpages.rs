//! `judge manpages`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use judge_base::Exit;

use super::help;
use crate::report::console;

#[derive(clap::Args)]
pub struct ManpagesArgs {
    /// Where to write them, such as ~/.local/share/man/man1. Earlier pages are replaced
    folder: PathBuf,
}

pub fn run(args: &ManpagesArgs) -> Result<Exit> {
    let folder = args.folder.display();
    std::fs::create_dir_all(&args.folder)
        .and_then(|()| clap_mangen::generate_to(help::command(), &args.folder))
        .with_context(|| format!("cannot write the man pages in {folder}"))?;
    console::say(format!("wrote judge.1, and a page for each command, in {folder}"));
    Ok(Exit::AsExpected)
}
