//! Takes what a program printed to ask for input out of its output.
//!
//! A driver marks the output wherever the program reads: `R` where it gets input, `E` where there
//! is none left, and `P` and `Q` around the argument of Python's `input`. What stands before a
//! read may be a prompt or an earlier answer, so the output is read in several ways, of which one
//! is chosen for the whole submission. Each way removes all that the one before does, and more. So a program that
//! prints several candidate answers never has the right one picked out for it.

use std::collections::BTreeSet;

use super::builtin::is_negation;

pub const MARK: u8 = 0x1E;

/// The words that a request starts with.
const ASKING: &str = "enter please input type press hit give insert provide choose select \
    digite insira introduza informe ingrese introduzca entrez saisissez inserisci geben bitte введите";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PromptRemoval {
    /// The output as it was printed.
    Nothing,
    /// The arguments of `input`.
    Declared,
    /// Also the lines before a read that are worded as a request, and a closing "Press Enter".
    Worded,
    /// Also all that came before the first read, such as a greeting.
    Greeting,
    /// Also any words on a line that was left open for the input. In an output that no driver has
    /// marked, these are the requests that its lines start with.
    OpenLine,
    /// Also the line of words before a read, and lines that were taken for prompts before. That
    /// needs a program which is known to ask, as it printed something before it had read anything.
    OwnLine,
    /// Also all the lines of words with no digit before a read, even one that finds no input left.
    OwnLines,
}

impl PromptRemoval {
    pub const ALL: [Self; 7] = [
        Self::Nothing,
        Self::Declared,
        Self::Worded,
        Self::Greeting,
        Self::OpenLine,
        Self::OwnLine,
        Self::OwnLines,
    ];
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

/// The [`line_form`]s of the lines of a problem's answers. No such line is taken for a prompt.
pub type ResultLines = BTreeSet<String>;

/// The words of a line in lower case, which are the same whatever its numbers are.
pub fn line_form(line: &[u8]) -> String {
    let line = lower(line);
    let words = line.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    Vec::from_iter(words).join(" ")
}

fn last_line_start(text: &[u8]) -> usize {
    memchr::memrchr(b'\n', text).map_or(0, |at| at + 1)
}

fn ends_by_asking(line: &[u8]) -> bool {
    [":", "?", ">", "：", "？"].iter().any(|end| line.ends_with(end.as_bytes()))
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
    if within.is_none() && ends_by_asking(line) { Some(0) } else { within }
}

/// Whether the problem's answers start a line with the same word, as "Type A" does with "Type B".
fn starts_as_result(line: &[u8], results: &ResultLines) -> bool {
    let word = first_word(line);
    let next = results.range(word.clone()..).next();
    next.is_some_and(|form| form.split(' ').next() == Some(&word))
}

/// A line that ends as a request does is none, even if it has a result's words, as "Sum?" has.
fn is_result(line: &[u8], results: &ResultLines) -> bool {
    !ends_by_asking(line)
        && (results.contains(&line_form(line))
            || (starts_by_asking(line) && starts_as_result(line, results)))
}

fn without_requests<'a>(mut text: &'a [u8], results: &ResultLines) -> &'a [u8] {
    loop {
        let filled = text.trim_ascii_end();
        let start = last_line_start(filled);
        let line = &filled[start..];
        match request_start(line) {
            Some(_) if is_result(line, results) => return text,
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

/// Takes the prompts off the end of each stretch of output that a read follows.
struct Asking<'a> {
    removal: PromptRemoval,
    results: &'a ResultLines,
    has_read: bool,
    /// Whether the program printed something before its first read.
    is_known_to_ask: bool,
    /// The lines that have been taken for prompts.
    prompts: BTreeSet<Vec<u8>>,
    /// See [`most_removal`].
    most: PromptRemoval,
}

impl Asking<'_> {
    /// `has_asked` says that the stretch has already lost a prompt.
    fn without_own_lines<'t>(&self, mut text: &'t [u8], mut has_asked: bool) -> &'t [u8] {
        while let filled @ [_, ..] = text.trim_ascii_end() {
            let start = last_line_start(filled);
            let (line, form) = (filled[start..].trim_ascii(), line_form(&filled[start..]));
            let is_plain =
                self.removal == PromptRemoval::OwnLines && !line.iter().any(u8::is_ascii_digit);
            let may_be_prompt = if form.is_empty() {
                self.prompts.contains(line) && !line.iter().any(u8::is_ascii_digit)
            } else {
                !self.results.contains(&form)
                    && (!has_asked || is_plain || self.prompts.contains(line))
            };
            if !may_be_prompt {
                break;
            }
            (text, has_asked) = (&text[..start], true);
        }
        text
    }

    /// `text` stands between two reads, and `has_asked` says that a prompt followed it.
    fn note_results(&mut self, text: &[u8], has_asked: bool) {
        let is_bare_number =
            |line: &[u8]| line.iter().any(u8::is_ascii_digit) && line_form(line).is_empty();
        let mut lines = text.trim_ascii_end().rsplit(|&byte| byte == b'\n');
        match lines.position(|line| is_result(line, self.results) || is_bare_number(line)) {
            Some(0) if !has_asked => self.most = PromptRemoval::Greeting,
            Some(_) => self.most = self.most.min(PromptRemoval::OwnLine),
            None => {}
        }
    }

    /// What is left of a `stretch`. `has_declared` says that it ended in the argument of `input`.
    fn rest<'t>(&mut self, stretch: &'t [u8], has_declared: bool, gets_input: bool) -> &'t [u8] {
        let mut text = without_requests(stretch, self.results);
        if !self.has_read && self.removal >= PromptRemoval::Greeting {
            self.is_known_to_ask = has_declared || !stretch.trim_ascii().is_empty();
            text = &[];
        }
        if self.has_read && gets_input {
            self.note_results(text, has_declared || text.len() < stretch.len());
        }
        self.has_read = true;
        let open_line = last_line_start(text);
        let form = line_form(&text[open_line..]);
        if self.removal >= PromptRemoval::OpenLine
            && gets_input
            && text.len() == stretch.len()
            && !form.is_empty()
            && !self.results.contains(&form)
        {
            text = &text[..open_line];
        }
        if self.removal >= PromptRemoval::OwnLine && self.is_known_to_ask {
            let has_asked = has_declared || !gets_input || text.len() < stretch.len();
            text = self.without_own_lines(text, has_asked);
            let removed = stretch[text.len()..].split(|&byte| byte == b'\n');
            self.prompts.extend(removed.map(|line| line.trim_ascii().to_vec()));
        }
        text
    }
}

/// The output with no marks, and with as much removed as `removal` says.
pub fn remove(marked: &[u8], removal: PromptRemoval, results: &ResultLines) -> Vec<u8> {
    if removal >= PromptRemoval::OpenLine && !marked.contains(&MARK) {
        return remove_by_wording(marked, PromptGuess::Likely, results);
    }
    read_marks(marked, removal, results).0
}

/// The most that may be taken from this program's outputs. If it prints a result and then reads
/// without asking, a line in that place is no prompt. If it prints results between its reads at all,
/// any other line there may be one in words that no answer has.
pub fn most_removal(marked: &[u8], results: &ResultLines) -> PromptRemoval {
    read_marks(marked, PromptRemoval::Greeting, results).1
}

fn read_marks(
    marked: &[u8],
    removal: PromptRemoval,
    results: &ResultLines,
) -> (Vec<u8>, PromptRemoval) {
    let (prompts, most) = (BTreeSet::new(), PromptRemoval::OwnLines);
    let mut asking =
        Asking { removal, results, has_read: false, is_known_to_ask: false, prompts, most };
    let mut kept = Vec::with_capacity(marked.len());
    // Where the text since the last read starts. What is before it has been settled.
    let (mut since, mut has_declared, mut rest) = (0, false, marked);
    while let Some(at) = memchr::memchr(MARK, rest) {
        kept.extend(&rest[..at]);
        let kind = rest.get(at + 1).filter(|kind| b"PQRE".contains(kind));
        rest = &rest[at + 1 + usize::from(kind.is_some())..];
        match kind {
            None => kept.push(MARK),
            Some(b'P') if removal >= PromptRemoval::Declared => {
                rest = &rest[memchr::memchr(MARK, rest).unwrap_or(0)..];
                has_declared = true;
            }
            Some(&kind @ (b'R' | b'E')) if removal >= PromptRemoval::Worded => {
                since += asking.rest(&kept[since..], has_declared, kind == b'R').len();
                kept.truncate(since);
                has_declared = false;
            }
            Some(_) => {}
        }
    }
    kept.extend(rest);
    if removal >= PromptRemoval::Worded {
        kept.truncate(without_closing(&kept).len());
    }
    (kept, asking.most)
}

/// How sure a guess at the prompts in unmarked text must be.
#[derive(Clone, Copy, PartialEq)]
pub enum PromptGuess {
    /// Any line that starts as a request.
    Likely,
    /// Any words up to a colon or a question mark.
    Possible,
}

/// Takes the prompts off the starts of lines, by their wording alone. With no read to show where a
/// request ends, one that has no `:`, `?` or `>` must hold no negation, as "Input is not valid" does.
pub fn remove_by_wording(text: &[u8], guess: PromptGuess, results: &ResultLines) -> Vec<u8> {
    let mut kept = Vec::new();
    for mut line in text.split_inclusive(|&byte| byte == b'\n') {
        while !line.is_empty() && !starts_as_result(line, results) {
            let end = line.iter().position(|byte| b":?>".contains(byte)).map(|at| at + 1);
            let end = match guess {
                _ if end.is_none() && line_form(line).split(' ').any(is_negation) => None,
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

/// An unmarked output without all that could be a prompt in any words. Nothing tells such a prompt
/// from a label, so this reading can give no mark.
pub fn remove_all_possible(text: &[u8], results: &ResultLines) -> Vec<u8> {
    let (mut kept, mut unread) = (Vec::new(), text.trim_ascii_end().len());
    for mut line in text.split_inclusive(|&byte| byte == b'\n') {
        unread = unread.saturating_sub(line.len());
        while !results.contains(&line_form(line))
            && let Some(end) = line.iter().position(|byte| b":?>".contains(byte))
            && (line[end] == b'>' || !line_form(&line[..end]).is_empty())
        {
            line = line[end + 1..].trim_ascii_start();
        }
        let form = line_form(line);
        let has_digit = line.iter().any(u8::is_ascii_digit);
        if unread == 0 || has_digit || form.is_empty() || results.contains(&form) {
            kept.extend(line);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `|` stands for the mark.
    fn readings(marked: &str) -> Vec<String> {
        let marked = marked.replace('|', "\x1e");
        let results = ["YES", "4 is even", "Type A"].map(|line| line_form(line.as_bytes())).into();
        let read =
            |removal| String::from_utf8(remove(marked.as_bytes(), removal, &results)).unwrap();
        let mut all = PromptRemoval::ALL.map(read).to_vec();
        all.truncate(most_removal(marked.as_bytes(), &results) as usize + 1);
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
    fn a_line_before_a_read_may_be_a_prompt_in_any_words() {
        for (marked, rest) in [
            ("Getal 1\n|RGetal 2\n|RDe som is 3", "De som is 3"),
            ("|Pa|Q|R二つ目\n|R3", "3"),
            ("Getal\n|RSom 1\nGetal\n|RSom 3\nGetal\n|E", "Som 1\nSom 3\n"),
            ("1 add\n---\n2 quit\n|RSum 3\n1 add\n---\n2 quit\n|R", "Sum 3\n"),
            ("A\n|RThanks\nOne more\n|R3\nTot ziens\n|E", "3\n"),
        ] {
            assert_eq!(readings(marked).last().unwrap(), rest);
        }
    }

    #[test]
    fn a_line_that_could_be_a_result_is_no_prompt() {
        for result in ["1 is even\n", "yes\n", "yes ", "Type A\n", "Type B\n", "1\n"] {
            assert_eq!(
                readings(&format!("Hi\n|R{result}|R2")).last().unwrap(),
                &format!("{result}2")
            );
        }
        assert_eq!(readings("|R1 is odd\n|R2 is even"), ["1 is odd\n2 is even"]);
    }

    #[test]
    fn a_result_in_words_that_no_answer_has_is_no_prompt() {
        for (marked, rest) in [
            ("Go\n|R3 is odd\n|R4 is even\n|R", "3 is odd\n4 is even\n"),
            ("Go\n|Rskip 3 |R4 |R", "skip 3 4 "),
            ("n: |Rodd\nn: |RYES\nn: |R", "odd\nYES\n"),
            ("Enter n\nType B\nInput is not valid\n", "Type B\nInput is not valid\n"),
        ] {
            assert_eq!(readings(marked).last().unwrap(), rest);
        }
    }

    #[test]
    fn answers_between_reads_stay() {
        assert_eq!(readings("|R1 |RYES\n|RThe sum is 3|E"), ["1 YES\nThe sum is 3"]);
        assert_eq!(readings("a|b"), ["a\x1eb"]);
    }
}
