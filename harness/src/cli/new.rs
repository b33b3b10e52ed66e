//! `judge new`.

use anyhow::Result;

use crate::load::Config;
use crate::model::Exit;
use crate::report::{console, style};
use crate::workflows::new;

#[derive(clap::Args)]
pub struct NewArgs {
    /// The name of the problem and of its crate
    name: String,
}

pub fn run(NewArgs { name }: &NewArgs) -> Result<Exit> {
    let here = std::env::current_dir()?;
    for path in new::create(Config::nearest(&here).unwrap_or(&here), name)? {
        console::say(format!("made {}", style::path(&path)));
    }
    console::say(format!("\nnext: judge run {name}"));
    Ok(Exit::AsExpected)
}
