//! The entries of a tar archive. It has no directory, so the budget is spent entry by entry.

use std::cell::Cell;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tar::EntryType;

use super::UnsupportedArchive;
use super::extraction::{EntryContents, Extraction, place_of, read_failure, shown};
use super::names::NameDecoder;

/// The most that may come between two files. The `tar` crate reads long names whole into memory.
const MAX_HEADER: u64 = 1 << 20;
/// Skipped entries must still be decompressed, so they may add up to only this many budgets.
const SKIPPED_BUDGETS: u64 = 8;

/// A stream that fails once `left` more bytes have been read.
struct LimitedReader<'a, R> {
    stream: R,
    left: &'a Cell<u64>,
}

impl<R: Read> Read for LimitedReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        let left = self.left.get().checked_sub(length as u64);
        self.left.set(left.ok_or_else(|| io::Error::other("a header is too long"))?);
        Ok(length)
    }
}

fn decoded(name: &[u8]) -> String {
    NameDecoder::for_names([name].into_iter()).decode(name)
}

/// A hard link names its target from the top of the archive, and a symbolic one from its own folder.
fn as_symbolic(place: &Path, target: &str) -> PathBuf {
    let up: PathBuf = place.iter().skip(1).map(|_| "..").collect();
    place_of(target).map_or(target.into(), |target| up.join(target))
}

pub fn extract(stream: impl Read, extraction: &mut Extraction) -> Result<()> {
    let left = Cell::new(MAX_HEADER);
    let mut archive = tar::Archive::new(LimitedReader { stream, left: &left });
    let (mut position, limit) = (0u64, extraction.budget.size);
    for entry in archive.entries().map_err(read_failure)? {
        let mut entry = entry.map_err(read_failure)?;
        let (kind, size) = (entry.header().entry_type(), entry.size());
        position = entry.raw_file_position().max(position).saturating_add(size);
        ensure!(position / SKIPPED_BUDGETS <= limit.0, UnsupportedArchive::larger_than(limit));
        left.set(size + MAX_HEADER);

        let name = decoded(&entry.path_bytes());
        let is_folder = kind.is_dir() || name.ends_with('/');
        let Some(place) = extraction.admit(&name, is_folder)? else { continue };
        let target = decoded(&entry.link_name_bytes().unwrap_or_default());
        let (mode, modified) = (entry.header().mode().unwrap_or(0), entry.header().mtime().ok());
        let contents = match kind {
            _ if is_folder => EntryContents::Folder,
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                EntryContents::File { data: &mut entry, size, mode, modified }
            }
            EntryType::Symlink => EntryContents::Link(target.into()),
            EntryType::Link => EntryContents::Link(as_symbolic(&place, &target)),
            // `git archive` puts the commit's hash in one.
            EntryType::XGlobalHeader => continue,
            _ => {
                extraction.left_out.push(format!("the entry {} is not a file", shown(&place)));
                continue;
            }
        };
        let entries = extraction.entries_for(&place, is_folder);
        extraction.budget.spend(size, entries)?;
        extraction.write(&place, contents)?;
    }
    Ok(())
}
