//! Text as people save it (CRLF, a BOM, UTF-16), turned into plain LF text.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use memchr::memchr;

use crate::{Size, encoding, read};

const CHUNK: u64 = 1 << 16;

/// Copies text as UTF-8 with no BOM and, if `line_ends`, with LF line ends. Data that starts with no
/// BOM keeps its encoding, and binary data keeps its line ends too.
pub fn copy(from: impl Read, mut to: impl Write, line_ends: bool) -> io::Result<()> {
    let mut from = encoding::without_bom(from);
    let mut chunk = Vec::with_capacity(CHUNK as usize);
    let mut read_chunk = |chunk: &mut Vec<u8>| {
        chunk.clear();
        from.by_ref().take(CHUNK).read_to_end(chunk).map(|length| (length as u64) < CHUNK)
    };
    let mut is_last = read_chunk(&mut chunk)?;
    let mends = line_ends && memchr(0, &chunk).is_none();
    // Old Macs end lines with CR alone. Beside LFs, a lone CR is data.
    let only_cr = memchr(b'\n', &chunk).is_none();
    let mut held_cr = false;
    loop {
        if mends && (held_cr || memchr(b'\r', &chunk).is_some()) {
            to.write_all(&mend_line_ends(&chunk, &mut held_cr, only_cr, is_last))?;
        } else {
            to.write_all(&chunk)?;
        }
        if is_last {
            return Ok(());
        }
        is_last = read_chunk(&mut chunk)?;
    }
}

/// A CR at the end of `text` is held back, as the next chunk may start with its LF.
fn mend_line_ends(text: &[u8], held_cr: &mut bool, only_cr: bool, is_last: bool) -> Vec<u8> {
    let mut mended = Vec::with_capacity(text.len() + 1);
    for &byte in text {
        if *held_cr && byte != b'\n' {
            mended.push(if only_cr { b'\n' } else { b'\r' });
        }
        *held_cr = byte == b'\r';
        if !*held_cr {
            mended.push(byte);
        }
    }
    if is_last && *held_cr {
        mended.push(b'\n');
    }
    mended
}

/// Whether [`copy`] might change the file.
pub fn is_needed(file: &File, line_ends: bool) -> io::Result<bool> {
    let mut buffer = vec![0; if line_ends { CHUNK as usize } else { 3 }];
    let mut length = file.read_at(&mut buffer, 0)?;
    if encoding::has_bom(&buffer[..length]) {
        return Ok(true);
    }
    let mut offset = 0;
    while line_ends && length > 0 {
        if memchr(b'\r', &buffer[..length]).is_some() {
            return Ok(true);
        }
        offset += length as u64;
        length = file.read_at(&mut buffer, offset)?;
    }
    Ok(false)
}

/// Like [`copy`], for text in memory.
pub fn bytes(raw: &[u8]) -> Vec<u8> {
    let mut cleaned = Vec::with_capacity(raw.len());
    // Neither a slice nor a vector can fail.
    let _ = copy(raw, &mut cleaned, true);
    cleaned
}

/// Reads a file as clean text, in whatever encoding, unless it is larger than `limit`.
pub fn read_text(path: &Path, limit: Size) -> Result<String> {
    let decode = || -> Result<String> {
        ensure!(path.metadata()?.is_file(), "it is not a file");
        Ok(encoding::decode(&bytes(&read::whole(path, limit)?)).into_owned())
    };
    decode().with_context(|| format!("cannot read {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        // The padding moves each character across the end of a chunk.
        for padding in (32_755..32_770).chain(65_520..65_540).chain([0]) {
            let text = format!("1 2\n{}\n😀é\n\nend\n", "x".repeat(padding));
            let crlf = text.replace('\n', "\r\n");
            let marked = format!("\u{feff}{crlf}");
            let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
            let mac = text.replace('\n', "\r");
            for saved in
                [text.as_bytes(), crlf.as_bytes(), marked.as_bytes(), &little, &big, mac.as_bytes()]
            {
                assert!(bytes(saved) == text.as_bytes(), "padding {padding}");
            }
        }
    }

    #[test]
    fn data_is_left_alone() {
        for data in [&b"\x01\x00\r\n\x02"[..], b"a\rb\n", b"caf\xe9\n", b""] {
            assert_eq!(bytes(data), data);
        }
    }
}
