//! The progress bar. It shows only on a terminal, and other output scrolls above it.

use std::io::IsTerminal;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::judging::{Event, lock};

static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn current() -> Option<ProgressBar> {
    lock(&BAR).clone()
}

fn show(length: u64, template: &str, message: &str) {
    clear();
    if std::io::stderr().is_terminal() {
        let style = ProgressStyle::with_template(template).expect("the templates are constants");
        let bar = ProgressBar::new(length)
            .with_style(style.progress_chars("=> "))
            .with_message(message.to_owned());
        bar.enable_steady_tick(Duration::from_millis(100));
        *lock(&BAR) = Some(bar);
    }
}

/// Shows a spinner and a name, for work of unknown length.
pub fn stage(name: &str) {
    show(0, "{spinner} {wide_msg}", name);
}

pub fn start(steps: usize) {
    show(steps as u64, "{msg}[{bar:30}] {pos}/{len}, {eta} left", "");
}

pub fn step() {
    current().inspect(|bar| bar.inc(1));
}

pub fn reach(steps: usize) {
    current().inspect(|bar| bar.set_position(steps as u64));
}

pub fn status(message: String) {
    current().inspect(|bar| bar.set_message(message));
}

/// Shows the lines that `draw` gives above the bar, redrawn at most 25 times a second.
pub fn picture(draw: impl FnOnce() -> String) {
    static DRAWN: Mutex<Option<Instant>> = Mutex::new(None);
    let Some(bar) = current().filter(|bar| bar.length() != Some(0)) else { return };
    let mut drawn = lock(&DRAWN);
    if bar.position() == 0 || drawn.is_none_or(|time| time.elapsed() > Duration::from_millis(40)) {
        *drawn = Some(Instant::now());
        let picture = draw() + "\n";
        let is_plain =
            anstream::AutoStream::choice(&std::io::stderr()) == anstream::ColorChoice::Never;
        bar.set_message(if is_plain {
            anstream::adapter::strip_str(&picture).to_string()
        } else {
            picture
        });
    }
}

pub fn clear() {
    lock(&BAR).take().inspect(|bar| bar.finish_and_clear());
}

pub fn follow(event: &Event) {
    match event {
        Event::Stage(name) => stage(name),
        Event::Started { runs } => start(*runs),
        Event::Case { .. } | Event::Step => step(),
        Event::Graded(_) => {}
    }
}

/// Takes the bar away while `print` runs.
pub fn above(print: impl FnOnce()) {
    match current() {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}
