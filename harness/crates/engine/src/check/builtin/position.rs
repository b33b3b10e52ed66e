//! Turns an offset into a line and a token. Doing this afterwards keeps all
//! counting out of the comparison of a right answer.

use std::io::{self, Read, Seek, SeekFrom};

use super::space::is_space;

fn scan(
    file: &mut (impl Read + Seek),
    from: u64,
    to: u64,
    mut visit: impl FnMut(u64, &[u8]),
) -> io::Result<()> {
    file.seek(SeekFrom::Start(from))?;
    let (mut part, mut offset) = (file.take(to - from), from);
    let mut buffer = vec![0; (to - from).min(1 << 17) as usize];
    while let length @ 1.. = part.read(&mut buffer)? {
        visit(offset, &buffer[..length]);
        offset += length as u64;
    }
    Ok(())
}

/// The line that holds `offset`, from 1, and how many of its tokens start before it.
pub fn locate(file: &mut (impl Read + Seek), offset: u64) -> io::Result<(u64, u64)> {
    let (mut line, mut line_start) = (1, 0);
    scan(file, 0, offset, |at, chunk| {
        line += memchr::memchr_iter(b'\n', chunk).count() as u64;
        line_start = memchr::memrchr(b'\n', chunk).map_or(line_start, |last| at + last as u64 + 1);
    })?;
    let (mut tokens, mut after_space) = (0, true);
    scan(file, line_start, offset, |_, chunk| {
        for &byte in chunk {
            tokens += u64::from(after_space && !is_space(byte));
            after_space = is_space(byte);
        }
    })?;
    Ok((line, tokens))
}
