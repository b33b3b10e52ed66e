//! The names in an archive, which Windows writes in the user's code page without saying which.

use encoding_rs::Encoding;
use oem_cp::code_table::DECODING_TABLE_CP850;

use crate::encoding;

pub struct NameDecoder {
    /// If unset, the names are in the DOS code page of western Europe.
    encoding: Option<&'static Encoding>,
    /// Whether the archive separates folders with `/`, so that a backslash is part of a character.
    has_slashes: bool,
}

fn from_dos(name: &[u8]) -> String {
    oem_cp::decode_string_complete_table(name, &DECODING_TABLE_CP850)
}

impl NameDecoder {
    /// All the names that are not UTF-8 are read in one encoding, as one name says too little.
    pub fn for_names<'a>(names: impl Iterator<Item = &'a [u8]>) -> Self {
        let old: Vec<_> = names.filter(|name| str::from_utf8(name).is_err()).take(1000).collect();
        let all = old.join(&b'\n');
        // The zip format prescribes a DOS code page, which the detector does not know. Names from
        // any other come out of it as box drawings and signs.
        let is_dos = from_dos(&all).chars().all(|c| c.is_ascii() || c.is_alphabetic());
        let encoding = if is_dos { None } else { Some(encoding::of(&all)) };
        Self { encoding, has_slashes: all.contains(&b'/') }
    }

    /// Even where the encoding is wrong, different names stay different and gain no folders.
    pub fn decode(&self, name: &[u8]) -> String {
        if let Ok(name) = str::from_utf8(name) {
            return name.into();
        }
        let decoded = self
            .encoding
            .and_then(|one| one.decode_without_bom_handling_and_without_replacement(name));
        let decoded = decoded.map_or_else(|| from_dos(name), Into::into);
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
        for name in ["Müller/a.py", "João Gonçalves/a.py", "Núñez/a.py", "Inês/a.py", "Søren/a.py"]
        {
            let raw = oem_cp::encode_string_lossy(name, &oem_cp::code_table::ENCODING_TABLE_CP850);
            assert_eq!(decoded(&[&raw]), [name]);
        }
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
