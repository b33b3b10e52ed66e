//! The names in an archive, which Windows writes in the user's code page without saying which.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// Bytes 0x80 to 0xA5 in the DOS code pages of western Europe, which `encoding_rs` does not have.
const DOS_LETTERS: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒáíóúñÑ";

pub struct NameDecoder {
    /// If unset, the names are in a DOS code page.
    encoding: Option<&'static Encoding>,
    /// Whether the archive separates folders with `/`, so that a backslash is part of a character.
    has_slashes: bool,
}

fn dos_letter(byte: u8) -> Option<char> {
    match byte {
        0..0x80 => Some(byte.into()),
        0xc6 => Some('ã'),
        0xe1 => Some('ß'),
        0xe4 => Some('õ'),
        _ => DOS_LETTERS.chars().nth(usize::from(byte - 0x80)),
    }
}

/// Whether a name reads as Latin letters with a few accents.
fn is_dos(name: &[u8]) -> bool {
    name.iter().all(|&byte| dos_letter(byte).is_some())
        && name.split(|byte| b"/. _".contains(byte)).all(|word| {
            let accents = word.iter().filter(|byte| !byte.is_ascii()).count();
            accents * 2 <= word.len() && (accents == 0 || !word.ends_with(b"\\"))
        })
}

impl NameDecoder {
    /// One encoding is guessed for all the names that are not UTF-8, as one name says too little.
    pub fn for_names<'a>(names: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        let (mut all_are_dos, mut has_slashes) = (true, false);
        for name in names.filter(|name| str::from_utf8(name).is_err()).take(1000) {
            all_are_dos &= is_dos(name);
            has_slashes |= name.contains(&b'/');
            detector.feed(name, false);
            detector.feed(b"\n", false);
        }
        let encoding = (!all_are_dos).then(|| detector.guess(None, Utf8Detection::Deny));
        Self { encoding, has_slashes }
    }

    /// Even where the guess is wrong, different names stay different and gain no folders.
    pub fn decode(&self, name: &[u8]) -> String {
        if let Ok(name) = str::from_utf8(name) {
            return name.into();
        }
        let decoded: Option<String> = match self.encoding {
            Some(encoding) => {
                encoding.decode_without_bom_handling_and_without_replacement(name).map(Into::into)
            }
            None => name.iter().copied().map(dos_letter).collect(),
        };
        let decoded = decoded.unwrap_or_else(|| name.iter().copied().map(char::from).collect());
        if self.has_slashes { decoded.replace('\\', "＼") } else { decoded }
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GBK, IBM866, SHIFT_JIS};

    use super::*;

    fn decoded(names: &[&[u8]]) -> Vec<String> {
        let decoder = NameDecoder::for_names(names.iter().copied());
        names.iter().map(|name| decoder.decode(name)).collect()
    }

    #[test]
    fn names_are_read_in_the_code_page_that_wrote_them() {
        assert_eq!(decoded(&[b"Jos\x82/a.py", b"M\x81ller/a.py"]), ["José/a.py", "Müller/a.py"]);
        for (encoding, names) in [
            (GBK, ["王小明/作业.py", "李华/作业.py", "张伟/第一题.py"]),
            (SHIFT_JIS, ["山田たろう/ソート.py", "鈴木はなこ/表.py", "佐藤/課題.py"]),
            (IBM866, ["Иванов/задача.py", "Петрова/решение.py", "Сидоров/задача.py"]),
        ] {
            let raw = names.map(|name| encoding.encode(name).0);
            assert_eq!(decoded(&raw.each_ref().map(|name| &**name)), names);
        }
    }
}
