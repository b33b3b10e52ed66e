//! Turns a source that was saved in an old code page, such as GBK or Windows-1252, into UTF-8.

use judge_base::encoding;

/// Whether one of the first two lines declares the encoding, as Python lets a file do.
fn declares_encoding(source: &[u8]) -> bool {
    let mut comments =
        source.split(|&byte| byte == b'\n').take(2).filter(|line| line.starts_with(b"#"));
    comments.any(|line| line.windows(7).any(|word| word == b"coding:" || word == b"coding="))
}

/// Gives nothing if the source needs no change.
pub fn to_utf8(source: &[u8]) -> Option<String> {
    if str::from_utf8(source).is_ok() || declares_encoding(source) {
        return None;
    }
    Some(encoding::decode(source).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_pages_are_told_apart() {
        let gbk = b"// \xc7\xf3\xc1\xbd\xb8\xf6\xca\xfd\xb5\xc4\xba\xcd";
        assert_eq!(to_utf8(gbk).unwrap(), "// 求两个数的和");
        assert_eq!(to_utf8(b"// r\xe9sum\xe9 du caf\xe9").unwrap(), "// résumé du café");
        assert_eq!(to_utf8(b"# coding: latin-1\n'\xe9'"), None);
    }
}
