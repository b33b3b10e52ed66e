//! The entries of a zip.

use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::UnsupportedArchive;
use super::extraction::{EntryContents, Extraction, inflate, place_of, read_failure, shown};
use super::names::NameDecoder;
use crate::skip;

const MAX_LINK: u64 = 4096;

type ZipReader = ZipArchive<BufReader<File>>;

/// An entry that is to be unpacked.
struct PlannedEntry {
    index: usize,
    place: PathBuf,
    is_folder: bool,
}

fn zip_failure(error: ZipError) -> anyhow::Error {
    match error {
        ZipError::Io(error) => read_failure(error),
        error => anyhow!("it is damaged, or not a zip ({error})"),
    }
}

/// A zip gives no time zone, so its time is taken as UTC.
fn seconds_since_1970(time: zip::DateTime) -> u64 {
    const DAYS_BEFORE: [u64; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
    let (year, month) = (u64::from(time.year()), usize::from(time.month().clamp(1, 12)));
    let leap_days = (year - u64::from(month <= 2) - 1968) / 4;
    let days = (year - 1970) * 365 + leap_days + DAYS_BEFORE[month - 1] + u64::from(time.day()) - 1;
    let [hour, minute, second] = [time.hour(), time.minute(), time.second()].map(u64::from);
    ((days * 24 + hour) * 60 + minute) * 60 + second
}

/// Reads only the zip's directory, so that a refusal comes before anything is written.
fn plan(
    zip: &ZipReader,
    decoder: &NameDecoder,
    extraction: &mut Extraction,
) -> Result<Vec<PlannedEntry>> {
    let marks = zip.file_names_raw().filter(|name| skip::is_mark(name));
    extraction.marks = marks.filter_map(|name| place_of(&decoder.decode(name))).collect();
    let (mut plan, mut size, mut entries) = (Vec::new(), 0u64, 0);
    for index in 0..zip.len() {
        let entry = zip.by_index_data(index)?;
        let name = decoder.decode(entry.name_raw());
        let is_folder = name.ends_with(['/', '\\']);
        let Some(place) = extraction.admit(&name, is_folder)? else { continue };
        ensure!(
            !entry.encrypted(),
            UnsupportedArchive("it is encrypted; unpack it with its password first".into())
        );
        ensure!(
            [CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&entry.compression()),
            UnsupportedArchive::of_kind(format!("{} is not stored or deflated", shown(&place)))
        );
        size = size.saturating_add(entry.size());
        entries += extraction.entries_for(&place, is_folder);
        if entries > extraction.budget.entries {
            break;
        }
        plan.push(PlannedEntry { index, place, is_folder });
    }
    extraction.budget.spend(size, entries)?;
    Ok(plan)
}

pub fn extract(file: BufReader<File>, extraction: &mut Extraction) -> Result<()> {
    let mut zip = ZipArchive::new(file).map_err(zip_failure)?;
    if zip.has_duplicate_names() {
        extraction.left_out.push("two of its entries have the same name".into());
    }
    let decoder = NameDecoder::for_names(zip.file_names_raw());
    for PlannedEntry { index, place, is_folder } in plan(&zip, &decoder, extraction)? {
        if is_folder {
            extraction.write(&place, EntryContents::Folder)?;
            continue;
        }
        let mut entry = zip.by_index(index).map_err(zip_failure)?;
        let (size, mode) = (entry.size(), entry.unix_mode().unwrap_or(0));
        let contents = if entry.is_symlink() {
            ensure!(size <= MAX_LINK, "{} is a link, but too long for one", shown(&place));
            let mut target = Vec::new();
            inflate(&mut entry, size, &mut target)?;
            EntryContents::Link(decoder.decode(&target).into())
        } else {
            let modified = entry.last_modified().map(seconds_since_1970);
            EntryContents::File { data: &mut entry, size, mode, modified }
        };
        extraction.write(&place, contents)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::{Cursor, Write};

    use zip::write::{SimpleFileOptions, ZipWriter};

    use super::*;

    fn checksum(bytes: &[u8]) -> [u8; 4] {
        let mut crc = flate2::Crc::new();
        crc.update(bytes);
        crc.sum().to_le_bytes()
    }

    #[test]
    fn a_links_target_is_read_in_the_code_page_of_the_names() {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::STORE);
        zip.start_file("JosX", options).unwrap();
        zip.write_all(b"data").unwrap();
        zip.add_symlink("link", "JosX", options).unwrap();
        let mut bytes = zip.finish().unwrap().into_inner();
        // The writer takes only UTF-8, so the old name is put in afterwards.
        let (plain, old) = (*b"JosX", *b"Jos\x82");
        for (from, to) in [(plain, old), (checksum(&plain), checksum(&old))] {
            while let Some(at) = memchr::memmem::find(&bytes, &from) {
                bytes[at..at + 4].copy_from_slice(&to);
            }
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, bytes).unwrap();
        let unpacked = crate::archive::unpack(file.path()).unwrap();
        assert_eq!(fs::read(unpacked.root.join("link")).unwrap(), b"data");
    }
}
