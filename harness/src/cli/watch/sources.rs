//! Notices each save of any source in a folder, including sources that appear later.

use std::path::PathBuf;

use judge_base::watch::{WatchedPaths, wait_for_change};
use judge_languages::Languages;

use crate::targets::namesake::sources_in;

/// An endless iterator that waits for saves, and gives the sources that were saved together.
pub struct SavedSources {
    folders: Vec<PathBuf>,
    languages: Languages,
    watched: WatchedPaths,
}

impl SavedSources {
    pub fn new(folders: Vec<PathBuf>, languages: Languages) -> Self {
        let mut saves = Self { folders, languages, watched: WatchedPaths::default() };
        for folder in &saves.folders {
            saves.watched.add_listing(folder, 1);
        }
        saves.watch_present();
        saves
    }

    /// Watches the sources that exist now, and gives them.
    fn watch_present(&mut self) -> Vec<PathBuf> {
        let in_folder = |folder: &PathBuf| sources_in(folder, &self.languages);
        let sources: Vec<_> = self.folders.iter().flat_map(in_folder).collect();
        for source in &sources {
            self.watched.add(source);
        }
        sources
    }
}

impl Iterator for SavedSources {
    type Item = Vec<PathBuf>;

    fn next(&mut self) -> Option<Self::Item> {
        let changed = wait_for_change([&mut self.watched]);
        let present = self.watch_present();
        Some(changed.into_iter().filter(|path| present.contains(path)).collect())
    }
}
