//! Reads the steps of a Markdown page.
//!
//! Every `console` block is run. A line that starts with `$ ` is a command, with any here-document
//! that it opens, and the lines up to the next command are what it prints. Other blocks are only
//! for the eye, unless a comment such as `<!-- test: save as a.py -->` stands before them.
//!
//! | Comment | Meaning for the next block |
//! |---|---|
//! | `save as NAME` | it is that file, which the text above it must name |
//! | `run` | it is a shell script that prints nothing |
//! | `exits 1 0` | its commands have these exit codes, and not all 0 |
//! | `adds FLAGS` | its first command gets flags that only a test needs, such as a free port |
//! | `keeps running` | its command runs until the page's next one, where the reader presses Ctrl-C |
//! | `goes on` | it is what the running command prints next |
//! | `the browser sends JSON` | first, Competitive Companion sends this to the running `judge listen` |

use anyhow::{Context, Result, bail, ensure};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

pub struct Step {
    /// The line of the page, for messages.
    pub line: usize,
    pub action: Action,
}

pub enum Action {
    Save { name: String, text: String },
    Run { command: String, shown: String, exit: i32 },
    Start { command: String, shown: String },
    GoOn { shown: String },
    Send { json: String },
}

/// What the comments before a block say about it.
#[derive(Default)]
struct BlockNotes {
    file: Option<String>,
    is_script: bool,
    exits: Option<Vec<i32>>,
    flags: Option<String>,
    keeps_running: bool,
    goes_on: bool,
    sent: Option<String>,
}

impl BlockNotes {
    fn add(&mut self, comment: &str) -> Result<()> {
        let after = |words: &str| comment.strip_prefix(words).map(str::to_owned);
        if let Some(name) = after("save as ") {
            self.file = Some(name);
        } else if let Some(codes) = after("exits ") {
            self.exits = Some(codes.split(' ').map(str::parse).collect::<Result<_, _>>()?);
        } else if let Some(flags) = after("adds ") {
            self.flags = Some(flags);
        } else if let Some(json) = after("the browser sends ") {
            self.sent = Some(json);
        } else {
            match comment {
                "run" => self.is_script = true,
                "keeps running" => self.keeps_running = true,
                "goes on" => self.goes_on = true,
                _ => bail!("the comment `{comment}` is unknown"),
            }
        }
        Ok(())
    }
}

/// The steps of a `console` block whose text starts on `first_line`.
fn commands(text: &str, first_line: usize, notes: BlockNotes) -> Result<Vec<Step>> {
    let (mut lines, mut steps) = (text.lines().zip(first_line..).peekable(), Vec::new());
    let mut flags = notes.flags;
    while let Some((typed, line)) = lines.next() {
        let typed = typed.strip_prefix("$ ").context("the block must start with a command")?;
        let mut command = flags.take().map_or(typed.into(), |flags| format!("{typed} {flags}"));
        let mut open_document = typed.split_once("<<").map(|(_, end)| end.trim_matches('\''));
        while let Some(end) = open_document {
            let (more, _) = lines.next().with_context(|| format!("no line says {end}"))?;
            command += &format!("\n{more}");
            if more == end {
                open_document = None;
            }
        }
        let mut shown = String::new();
        while let Some((printed, _)) = lines.next_if(|(next, _)| !next.starts_with("$ ")) {
            shown += &format!("{printed}\n");
        }
        let exit = notes.exits.iter().flatten().nth(steps.len()).copied().unwrap_or(0);
        let action = if notes.keeps_running {
            Action::Start { command, shown }
        } else {
            Action::Run { command, shown, exit }
        };
        steps.push(Step { line, action });
    }
    ensure!(
        notes.exits.is_none_or(|exits| exits.len() == steps.len()),
        "`exits` needs one exit code for each command"
    );
    Ok(steps)
}

struct CodeBlock<'a> {
    /// The line of its opening fence.
    line: usize,
    language: String,
    text: String,
    /// The paragraph before it.
    introduction: &'a str,
}

impl CodeBlock<'_> {
    fn steps(self, mut notes: BlockNotes) -> Result<Vec<Step>> {
        let Self { line, language, text, introduction } = self;
        let step = |action| Step { line, action };
        let mut steps = Vec::from_iter(notes.sent.take().map(|json| step(Action::Send { json })));
        if let Some(name) = notes.file {
            ensure!(introduction.contains(&format!("`{name}`")), "the text does not name {name}");
            steps.push(step(Action::Save { name, text }));
        } else if notes.is_script {
            steps.push(step(Action::Run { command: text, shown: String::new(), exit: 0 }));
        } else if notes.goes_on {
            steps.push(step(Action::GoOn { shown: text }));
        } else if language == "console" {
            steps.extend(commands(&text, line + 1, notes)?);
        }
        Ok(steps)
    }
}

pub fn steps(markdown: &str) -> Result<Vec<Step>> {
    let (mut steps, mut notes) = (Vec::new(), BlockNotes::default());
    let (mut introduction, mut block) = ("", None);
    for (event, span) in Parser::new(markdown).into_offset_iter() {
        let line = markdown[..span.start].matches('\n').count() + 1;
        match event {
            Event::Start(Tag::Paragraph) => introduction = &markdown[span],
            Event::Html(html) => {
                if let Some(comment) = html.strip_prefix("<!-- test:") {
                    let comment = comment.trim_end().trim_end_matches("-->").trim();
                    notes.add(comment).with_context(|| format!("line {line}"))?;
                }
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                let (language, text) = (language.into_string(), String::new());
                block = Some(CodeBlock { line, language, text, introduction });
            }
            Event::Text(text) => block.iter_mut().for_each(|block| block.text += &text),
            Event::End(TagEnd::CodeBlock) => {
                if let Some(block) = block.take() {
                    let found = block.steps(std::mem::take(&mut notes));
                    steps.extend(found.with_context(|| format!("line {line}"))?);
                }
            }
            _ => {}
        }
    }
    let is_command = |step: &Step| matches!(step.action, Action::Run { .. } | Action::Start { .. });
    ensure!(steps.iter().any(is_command), "the page has no commands");
    Ok(steps)
}
