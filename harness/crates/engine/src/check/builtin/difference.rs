//! What a built-in checker reports of a wrong output.

use judge_base::text;
use judge_model::Verdict;

use crate::judgement::Judgement;

#[derive(Debug)]
pub struct Difference {
    /// WA or PE.
    pub verdict: Verdict,
    pub message: String,
    /// A few lines of each, around the difference.
    pub expected: String,
    pub output: String,
    /// The line of the answer at which it is, counted from 1, if that is known.
    pub line: Option<u64>,
}

impl From<Option<Difference>> for Judgement {
    fn from(difference: Option<Difference>) -> Self {
        let Some(Difference { verdict, message, expected, output, line }) = difference else {
            return Self::accepted();
        };
        Self {
            excerpts: Some((expected, output)),
            answer_line: line,
            ..Self::new(verdict, message)
        }
    }
}

/// What lies within `reach` bytes of `at`, in whole characters.
pub fn around(bytes: &[u8], at: usize, reach: usize) -> String {
    let boundary = |at: usize| {
        (at..at + 3).find(|&at| bytes.get(at).is_none_or(|byte| byte & 0xc0 != 0x80)).unwrap_or(at)
    };
    let start = if at > reach { boundary(at - reach) } else { 0 };
    let end = boundary(bytes.len().min(at + reach));
    let mark = |cut: bool| if cut { "…" } else { "" };
    format!("{}{}{}", mark(start > 0), text::visible(&bytes[start..end]), mark(end < bytes.len()))
}
