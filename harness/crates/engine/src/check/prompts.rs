//! Takes what a program printed to ask for input out of its output.
//!
//! A driver marks the output wherever the program reads: `R` where it gets input, `E` where there
//! is none left, and `P` and `Q` around the argument of Python's `input`. What stands before a
//! read may be a prompt or an earlier answer, so the output is read in several ways, of which one
//! is chosen for the whole submission. Each way removes all that the one before does, and more. So a program that
//! prints several candidate answers never has the right one picked out for it.

const MARK: u8 = 0x1E;

/// The words that a request starts with.
const ASKING: &str = "enter please input type press hit give insert provide choose select \
    digite insira introduza informe ingrese introduzca entrez saisissez inserisci geben bitte введите";

/// The words that start a line which only names the next input, as "Second number" does.
const NAMING: &str =
    "first second third fourth fifth last next another other now your number value";

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum PromptRemoval {
    /// The output as it was printed.
    Nothing,
    /// The arguments of `input`.
    Declared,
    /// Also the lines before a read that are worded as a request, and a closing "Press Enter".
    Worded,
    /// Also all that came before the first read, such as a greeting.
    Greeting,
    /// Also any words on a line that was left open for the input, or else a line that names the input.
    /// In an output that no driver has marked, these are the requests that its lines start with.
    OpenLine,
}

impl PromptRemoval {
    pub const ALL: [Self; 5] =
        [Self::Nothing, Self::Declared, Self::Worded, Self::Greeting, Self::OpenLine];
    /// The reading that is recorded as an answer, and that a failure shows.
    pub const USUAL: Self = Self::Greeting;
}

fn lower(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).to_lowercase()
}

pub fn first_word(line: &[u8]) -> String {
    let start = lower(&line.trim_ascii_start()[..line.trim_ascii_start().len().min(40)]);
    start.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default().into()
}

pub fn starts_by_asking(line: &[u8]) -> bool {
    let first = first_word(line);
    ASKING.split(' ').any(|word| word == first)
}

/// Such a line could also be a result, so only the last reading removes it.
fn names_input(line: &[u8]) -> bool {
    let first = first_word(line);
    NAMING.split(' ').any(|word| word == first) && !line.iter().any(u8::is_ascii_digit)
}

fn last_line_start(text: &[u8]) -> usize {
    memchr::memrchr(b'\n', text).map_or(0, |at| at + 1)
}

/// Where a request starts within `line`, as in "The sum is 10. Press Enter to exit".
fn request_start(line: &[u8]) -> Option<usize> {
    if starts_by_asking(line) {
        return Some(0);
    }
    let within = ["Please ", "Enter ", "Press "]
        .iter()
        .filter_map(|word| memchr::memmem::find(line, word.as_bytes()))
        .min();
    let ends_by_asking =
        [":", "?", ">", "：", "？"].iter().any(|end| line.ends_with(end.as_bytes()));
    if within.is_none() && ends_by_asking { Some(0) } else { within }
}

fn without_requests(mut text: &[u8]) -> &[u8] {
    loop {
        let filled = text.trim_ascii_end();
        let start = last_line_start(filled);
        match request_start(&filled[start..]) {
            Some(0) => text = &text[..start],
            Some(within) => return &text[..start + within],
            None => return text,
        }
    }
}

/// A closing "Press any key" need not be followed by a read, as when `system("pause")` waits.
pub fn without_closing(text: &[u8]) -> &[u8] {
    let filled = text.trim_ascii_end();
    let start = last_line_start(filled);
    let line = filled[start..].to_ascii_lowercase();
    let find = |words: &str| memchr::memmem::find(&line, words.as_bytes());
    let found = ["press enter", "press any key", "press return", "hit enter"]
        .into_iter()
        .filter_map(find)
        .min();
    let found = found
        .map(|at| find("please ").filter(|please| please + "please ".len() == at).unwrap_or(at));
    found.map_or(text, |at| &text[..start + at])
}

/// The output with no marks, and with as much removed as `removal` says.
pub fn remove(marked: &[u8], removal: PromptRemoval) -> Vec<u8> {
    if removal == PromptRemoval::OpenLine && !marked.contains(&MARK) {
        return remove_by_wording(marked, PromptGuess::Likely);
    }
    let mut kept = Vec::with_capacity(marked.len());
    // Where the text since the last read starts. What is before it has been settled.
    let (mut since, mut has_read, mut rest) = (0, false, marked);
    while let Some(at) = memchr::memchr(MARK, rest) {
        kept.extend(&rest[..at]);
        let kind = rest.get(at + 1).filter(|kind| b"PQRE".contains(kind));
        rest = &rest[at + 1 + usize::from(kind.is_some())..];
        match kind {
            None => kept.push(MARK),
            Some(b'P') if removal >= PromptRemoval::Declared => {
                rest = &rest[memchr::memchr(MARK, rest).unwrap_or(0)..];
            }
            Some(&kind @ (b'R' | b'E')) if removal >= PromptRemoval::Worded => {
                let mut text = without_requests(&kept[since..]);
                let (is_whole, open_line) =
                    (text.len() == kept.len() - since, last_line_start(text));
                let has_words = || lower(&text[open_line..]).contains(char::is_alphabetic);
                if !has_read && removal >= PromptRemoval::Greeting {
                    text = &[];
                } else if kind == b'R' && removal >= PromptRemoval::OpenLine && is_whole {
                    let last_line = last_line_start(text.trim_ascii_end());
                    if has_words() {
                        text = &text[..open_line];
                    } else if names_input(&text[last_line..]) {
                        text = &text[..last_line];
                    }
                }
                since += text.len();
                kept.truncate(since);
                has_read = true;
            }
            Some(_) => {}
        }
    }
    kept.extend(rest);
    if removal >= PromptRemoval::Worded {
        kept.truncate(without_closing(&kept).len());
    }
    kept
}

/// How sure a guess at the prompts in unmarked text must be.
#[derive(Clone, Copy, PartialEq)]
pub enum PromptGuess {
    /// Any line that starts as a request.
    Likely,
    /// Any words up to a colon or a question mark.
    Possible,
}

/// Takes the prompts off the starts of lines, by their wording alone.
pub fn remove_by_wording(text: &[u8], guess: PromptGuess) -> Vec<u8> {
    let mut kept = Vec::new();
    for mut line in text.split_inclusive(|&byte| byte == b'\n') {
        while !line.is_empty() {
            let end = line.iter().position(|byte| b":?>".contains(byte)).map(|at| at + 1);
            let end = match guess {
                _ if starts_by_asking(line) => end.or(Some(line.len())),
                PromptGuess::Likely => None,
                PromptGuess::Possible => end,
            };
            let Some(end) = end else { break };
            line = line[end..].trim_ascii_start();
        }
        kept.extend(line);
    }
    kept.truncate(without_closing(&kept).len());
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `|` stands for the mark.
    fn readings(marked: &str) -> Vec<String> {
        let marked = marked.replace('|', "\x1e");
        let read = |removal| String::from_utf8(remove(marked.as_bytes(), removal)).unwrap();
        let mut all = PromptRemoval::ALL.map(read).to_vec();
        all.dedup();
        all
    }

    #[test]
    fn each_reading_removes_more() {
        assert_eq!(
            readings("Hi\n|Pa |Q|REnter b\n> |R3\nNext |R7. Press Enter|E"),
            [
                "Hi\na Enter b\n> 3\nNext 7. Press Enter",
                "Hi\nEnter b\n> 3\nNext 7. Press Enter",
                "Hi\n3\nNext 7. ",
                "3\nNext 7. ",
                "3\n7. "
            ]
        );
    }

    #[test]
    fn a_line_that_names_the_next_input_may_be_a_prompt() {
        assert_eq!(readings("|RSecond number\n|R3"), ["Second number\n3", "3"]);
        assert_eq!(readings("|RSecond is 2\n|R3"), ["Second is 2\n3"]);
    }

    #[test]
    fn answers_between_reads_stay() {
        assert_eq!(readings("|R1 |RYES\n|RThe sum is 3|E"), ["1 YES\nThe sum is 3"]);
        assert_eq!(readings("a|b"), ["a\x1eb"]);
    }
}
