//! Turns bytes into text. No other file decides what encoding something is in.

use std::borrow::Cow;
use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The encoding that a byte order mark states, or else UTF-8, or else the likeliest old code page.
pub fn of(bytes: &[u8]) -> &'static Encoding {
    if let Some((marked, _)) = Encoding::for_bom(bytes) {
        return marked;
    }
    // The detector would say the same, but it takes a hundred times as long.
    if str::from_utf8(bytes).is_ok() {
        return encoding_rs::UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
}

/// The text of a whole file, with no byte order mark.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    of(bytes).decode(bytes).0
}

/// Gives a stream that starts with a byte order mark as UTF-8 without one. Any other stream passes
/// through unchanged, because a program must get the bytes that its case holds.
pub fn without_bom(stream: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream)
}

/// Whether [`without_bom`] changes a stream that starts with these bytes.
pub fn has_bom(start: &[u8]) -> bool {
    Encoding::for_bom(start).is_some()
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    #[test]
    fn old_code_pages_are_read() {
        for (encoding, text) in [
            (GBK, "// 求两个数的和"),
            (WINDOWS_1252, "// résumé du café"),
            (WINDOWS_1251, "# сумма двух чисел"),
            (SHIFT_JIS, "// ふたつの数の和"),
        ] {
            assert_eq!(decode(&encoding.encode(text).0), text);
        }
    }

    #[test]
    fn a_mark_decides_and_is_dropped() {
        assert_eq!(decode(b"\xef\xbb\xbfcaf\xc3\xa9"), "café");
        assert_eq!(decode(b"\xff\xfe1\x00\xe9\x00"), "1é");
        assert_eq!(decode(b"\xfe\xff\x001\x00\xe9"), "1é");
    }
}
