//! Text as people save it (CRLF, a BOM, UTF-16), turned into plain LF text.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::{Size, read};

const CHUNK: u64 = 1 << 16;
const BOM: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Utf8,
    Utf16 { big_endian: bool },
    Binary,
}

/// The encoding, and the length of its mark.
fn detect(start: &[u8]) -> (Encoding, usize) {
    let sample = &start[..start.len().min(64)];
    let is_text = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let pairs = |low: usize| {
        sample.len() >= 4
            && sample
                .chunks(2)
                .all(|pair| pair.len() == 2 && is_text(pair[low]) && pair[1 - low] == 0)
    };
    match start {
        [0xff, 0xfe, ..] => (Encoding::Utf16 { big_endian: false }, 2),
        [0xfe, 0xff, ..] => (Encoding::Utf16 { big_endian: true }, 2),
        _ if start.starts_with(BOM) => (Encoding::Utf8, BOM.len()),
        _ if pairs(0) => (Encoding::Utf16 { big_endian: false }, 0),
        _ if pairs(1) => (Encoding::Utf16 { big_endian: true }, 0),
        _ if memchr::memchr(0, start).is_some() => (Encoding::Binary, 0),
        _ => (Encoding::Utf8, 0),
    }
}

/// Decodes what it can, and leaves half a character in `pending`.
fn decode_utf16(pending: &mut Vec<u8>, big_endian: bool, last: bool) -> Vec<u8> {
    let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    let mut units: Vec<u16> =
        pending.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect();
    units.pop_if(|unit| !last && (0xd800..0xdc00).contains(unit));
    pending.drain(..units.len() * 2);
    String::from_utf16_lossy(&units).into_bytes()
}

/// Copies text as UTF-8 with no BOM and, if `line_ends`, with LF line ends.
/// Binary data is copied as it is.
pub fn copy(mut from: impl Read, mut to: impl Write, line_ends: bool) -> io::Result<()> {
    let mut next = |into: &mut Vec<u8>| {
        from.by_ref().take(CHUNK).read_to_end(into).map(|length| (length as u64) < CHUNK)
    };
    let mut raw = Vec::with_capacity(CHUNK as usize + 8);
    let mut last = next(&mut raw)?;
    let (encoding, mark) = detect(&raw);
    raw.drain(..mark);
    // Old Macs end lines with CR alone. Beside LFs, a lone CR is data.
    let only_cr = memchr::memchr(b'\n', &raw).is_none();
    let mut held_cr = false;
    loop {
        let mut decoded;
        let text = match encoding {
            Encoding::Utf16 { big_endian } => {
                decoded = decode_utf16(&mut raw, big_endian, last);
                &mut decoded
            }
            _ => &mut raw,
        };
        if line_ends
            && encoding != Encoding::Binary
            && (held_cr || memchr::memchr(b'\r', text).is_some())
        {
            *text = mend_line_ends(text, &mut held_cr, only_cr, last);
        }
        to.write_all(text)?;
        text.clear();
        if last {
            return Ok(());
        }
        last = next(&mut raw)?;
    }
}

fn mend_line_ends(text: &[u8], held_cr: &mut bool, only_cr: bool, last: bool) -> Vec<u8> {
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
    if last && *held_cr {
        mended.push(b'\n');
    }
    mended
}

/// Whether [`copy`] might change the file.
pub fn is_needed(file: &File, line_ends: bool) -> io::Result<bool> {
    let mut buffer = vec![0; if line_ends { CHUNK as usize } else { 64 }];
    let mut offset = 0;
    loop {
        let length = file.read_at(&mut buffer, offset)?;
        let chunk = &buffer[..length];
        if offset == 0 && !matches!(detect(chunk), (Encoding::Utf8 | Encoding::Binary, 0)) {
            return Ok(true);
        }
        if !line_ends || length == 0 || memchr::memchr(b'\r', chunk).is_some() {
            return Ok(line_ends && length > 0);
        }
        offset += length as u64;
    }
}

/// The old code page, such as GBK or Windows-1252, that text which is not UTF-8 is most likely in.
pub fn likely_code_page(text: &[u8]) -> &'static encoding_rs::Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(text, true);
    detector.guess(None, Utf8Detection::Deny)
}

/// Like [`copy`], for text in memory.
pub fn bytes(raw: &[u8]) -> Vec<u8> {
    let mut cleaned = Vec::with_capacity(raw.len());
    // Neither a slice nor a vector can fail.
    let _ = copy(raw, &mut cleaned, true);
    cleaned
}

/// Reads a file as clean text, unless it is larger than `limit`.
pub fn read_text(path: &Path, limit: Size) -> Result<String> {
    let decode = || -> Result<String> {
        ensure!(path.metadata()?.is_file(), "it is not a file");
        let raw = read::whole(path, limit)?;
        // Old code pages turn up in comments and names, where they do no harm.
        Ok(String::from_utf8_lossy(&bytes(&raw)).into_owned())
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
        assert_eq!(bytes(b"1\x00 \x002\x00\r\x00\n\x00"), b"1 2\n");
    }

    #[test]
    fn data_is_left_alone() {
        for data in [&b"\x01\x00\r\n\x02"[..], b"a\rb\n", b"caf\xe9\n", b""] {
            assert_eq!(bytes(data), data);
        }
    }
}
