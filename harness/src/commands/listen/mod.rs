//! `judge listen`.

mod store;
mod view;

use std::path::Path;

use anyhow::Result;
use judge_base::{Exit, text};
use judge_formats::companion::CompanionServer;

use super::run::{RunArgs, once};
use crate::cli::flags::CommonFlags;
use crate::cli::watch::{self, WatchState};
use crate::report::console;
use crate::settings::project::Project;
use crate::settings::starter;

#[derive(clap::Args)]
#[command(mut_arg("language", |arg| arg.help(
    "The language of the sources to make [default: that of your template, or cpp]"
)))]
pub struct ListenArgs {
    /// The port to listen on; 0 takes any [default: the first free port that the extension sends to]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Also grade each problem's source whenever it is saved
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    common: CommonFlags,
}

/// Grades `source` if it has a problem's name, and the user has written in it.
fn grade_saved(common: &CommonFlags, source: &Path, state: &mut WatchState) -> Result<()> {
    let loader = common.loader()?;
    if loader.lists_problem_of(source)
        && std::fs::read(source)? != starter::text_for(source, &loader.languages)?
    {
        console::say(watch::changed(&[source.to_owned()].into()));
        // `--language` chose the new sources' extension, and each source is judged by its own.
        let mut common = common.clone();
        common.rules.language = None;
        once(&RunArgs::of_source(source, common), state)?;
    }
    Ok(())
}

pub fn run(args: &ListenArgs) -> Result<Exit> {
    let (loader, project) = (args.common.loader()?, Project::here()?);
    let extension = starter::extension(args.common.language(&loader)?, &loader.languages);
    let server = CompanionServer::bind(args.port)?;
    let folders = [std::env::current_dir()?, project.folder.clone()];
    let saves = if args.watch {
        Some(watch::SavedSources::new(folders.into(), loader.languages))
    } else {
        None
    };
    view::started(server.port, &project.folder, args.watch);
    let store_all = move || {
        for delivery in server.start() {
            match delivery.map(|sent| (store::store(&sent, &extension), sent.name)) {
                Ok((Ok(problem), _)) => view::received(&problem),
                Ok((Err(error), title)) => {
                    let title = text::inline(text::clip(&title, 60));
                    console::error(&error.context(format!("cannot store `{title}`")));
                }
                Err(refusal) => console::note(format!("refused a request: {}", refusal.reason)),
            }
        }
    };
    match saves {
        None => store_all(),
        Some(saves) => {
            std::thread::spawn(store_all);
            let mut state = WatchState::default();
            for source in saves.flatten() {
                grade_saved(&args.common, &source, &mut state)
                    .unwrap_or_else(|error| console::error(&error));
            }
        }
    }
    Ok(Exit::AsExpected)
}
