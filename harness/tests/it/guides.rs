//! The guides, followed as a reader would follow them, so that they cannot go stale.
//!
//! `page` turns a page into steps, `reader` takes them, and `screen` compares what a command printed
//! with what the page shows. [`follow`] does all three for any page of the repository.

mod page;
mod reader;
mod screen;

use std::fs;
use std::path::Path;

use anyhow::Result;

use self::reader::Reader;
use crate::support::*;

fn follow_text(markdown: &str, mut reader: Reader) -> Result<()> {
    page::steps(markdown)?.iter().try_for_each(|step| reader.take(step))
}

/// Follows the page at `path` in `folder`, with `cache` as the judge's `XDG_CACHE_HOME`.
#[track_caller]
pub fn follow(path: &str, folder: &Folder, cache: &Path) {
    follow_page(path, Reader::new(folder, cache));
}

/// Follows a page as a newcomer who has the folder `programs` at the start of their PATH.
#[track_caller]
pub fn follow_with_programs(path: &str, programs: &Path) {
    let (folder, cache) = (Folder::new(), Folder::new());
    let mut reader = Reader::new(&folder, cache.root());
    reader.path = format!("{}:{}", programs.display(), reader.path);
    follow_page(path, reader);
}

#[track_caller]
fn follow_page(path: &str, reader: Reader) {
    let markdown = fs::read_to_string(repository().join(path)).unwrap();
    if let Err(error) = follow_text(&markdown, reader) {
        panic!("{path}: {error:#}");
    }
}

/// A newcomer has an empty folder, and no results that an earlier run left in the cache.
#[track_caller]
fn follow_as_newcomer(path: &str) {
    if has(&["python3"]) {
        follow(path, &Folder::new(), Folder::new().root());
    }
}

#[test]
fn a_contest_round() {
    follow_as_newcomer("docs/guides/contest.md");
}

#[test]
fn a_problem_from_nothing_to_a_package() {
    follow_as_newcomer("docs/guides/problem.md");
}

#[test]
fn a_class_from_download_to_gradebook() {
    follow_as_newcomer("docs/guides/class.md");
}

#[test]
fn the_readme_adds_a_case_folder_and_swaps_in_a_submission() {
    if has(&["python3"]) {
        let copy = Folder::new();
        let parts = ["Cargo.toml", "Cargo.lock", "judge.toml", "cases", "solvers", "harness"];
        let mut cp = std::process::Command::new("cp");
        Run::of(cp.current_dir(repository()).arg("-r").args(parts).arg(copy.root())).exits(0);
        follow("README.md", &copy, Folder::new().root());
    }
}

#[test]
fn a_stale_page_fails() {
    let page = "Save this as `a.sh`:\n\n<!-- test: save as a.sh -->\n```sh\necho 4\n```\n\n\
        <!-- test: exits 1 -->\n```console\n$ judge a.sh\n\
        ...\n1: WA: line 1, token 1: expected 3, got 4\n...\n0 of 1 passed, 1 case judged\n```\n";
    let cache = Folder::new();
    let follow = |page: &str| follow_text(page, Reader::new(&Folder::with_case(), cache.root()));
    follow(page).unwrap();
    for (right, stale, complaint) in [
        ("echo 4", "echo 5", "line 10: `judge a.sh` printed"),
        ("expected 3", "wanted 3", "printed"),
        ("...\n1: WA", "1: WA", "printed"),
        ("judged\n", "judged\nand more\n", "printed"),
        ("exits 1", "exits 0", "exited with 1"),
        ("exits 1", "exits 1 0", "one exit code for each command"),
        ("exits 1", "exit 1", "unknown"),
        ("`a.sh`:", "`b.sh`:", "does not name a.sh"),
        ("$ judge", "judge", "must start with a command"),
        ("<!-- test: exits 1 -->\n```console", "```text", "no commands"),
    ] {
        let error = format!("{:#}", follow(&page.replace(right, stale)).unwrap_err());
        assert!(error.contains(complaint), "with {stale:?}: {error}");
    }
}
