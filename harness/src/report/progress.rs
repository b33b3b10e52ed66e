//! Shows how far the work has come: a bar on a terminal, above which other output scrolls, and
//! elsewhere a line whenever nothing has been printed for a while.

use std::io::{IsTerminal, Write};
use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};
use judge_base::lock;

use super::{interrupted, style};

/// When standard error is no terminal, the bar is hidden but still keeps count.
static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);
static SILENT_SINCE: Mutex<Option<Instant>> = Mutex::new(None);

fn current() -> Option<ProgressBar> {
    lock(&BAR).clone()
}

/// The state of the bar, in words.
fn describe(bar: &ProgressBar) -> String {
    match bar.length() {
        Some(length) => format!("{} of {length} {}", bar.position(), bar.prefix()),
        None => bar.message(),
    }
}

/// This goes by the average pace. The bar's own estimate follows the last few seconds, and so says
/// days while one slow program runs.
fn time_left(elapsed: Duration, done: u64, steps: Option<u64>) -> Option<HumanDuration> {
    if done == 0 {
        return None;
    }
    let to_do = steps?.saturating_sub(done);
    Some(HumanDuration(elapsed.mul_f64(to_do as f64 / done as f64)))
}

fn write_time_left(state: &ProgressState, to: &mut dyn std::fmt::Write) {
    if let Some(left) = time_left(state.elapsed(), state.pos(), state.len()) {
        let _ = write!(to, ", {left:#} left");
    }
}

/// With no terminal for a bar, prints a line of progress whenever nothing else has been printed for a while.
fn print_lines_in_silence() {
    loop {
        std::thread::sleep(Duration::from_secs(1));
        let (Some(bar), Some(since)) = (current(), *lock(&SILENT_SINCE)) else { continue };
        // A log of hours should not be all progress.
        let seconds_between_lines = if bar.elapsed().as_secs() < 60 { 5 } else { 30 };
        if since.elapsed().as_secs() >= seconds_between_lines {
            let left = time_left(bar.elapsed(), bar.position(), bar.length())
                .map(|left| format!(", about {left} left"));
            print_above(&format!("progress: {}{}", describe(&bar), left.unwrap_or_default()));
        }
    }
}

fn show(length: Option<u64>, template: &str, prefix: &'static str, message: &str) {
    let is_terminal = std::io::stderr().is_terminal();
    let target =
        if is_terminal { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::hidden() };
    let style = ProgressStyle::with_template(template).expect("the templates are constants");
    match lock(&BAR).take() {
        Some(earlier) => earlier.finish_and_clear(),
        None => *lock(&SILENT_SINCE) = Some(Instant::now()),
    }
    let bar = ProgressBar::with_draw_target(length, target)
        .with_style(style.progress_chars("=> ").with_key("time_left", write_time_left))
        .with_prefix(prefix)
        .with_message(message.to_owned());
    if is_terminal {
        bar.enable_steady_tick(Duration::from_millis(100));
    } else {
        static PRINTER: Once = Once::new();
        PRINTER.call_once(|| {
            // Without the thread, only the lines of progress are lost.
            let _ = std::thread::Builder::new().spawn(print_lines_in_silence);
        });
    }
    *lock(&BAR) = Some(bar);
}

/// Shows a spinner and a name, for work of unknown length.
pub fn stage(name: &str) {
    show(None, "{spinner} {wide_msg}", "", name);
}

/// Shows a bar of `steps` steps. `unit` is what they are, in the plural.
pub fn start(steps: usize, unit: &'static str) {
    show(Some(steps as u64), "{msg}[{bar:30}] {pos}/{len}{time_left}", unit, "");
}

pub fn step() {
    if let Some(bar) = current() {
        bar.inc(1);
    }
}

/// Takes away steps that turned out not to be needed, so that they do not skew the time left.
pub fn shorten(steps: usize) {
    if let Some(bar) = current() {
        bar.dec_length(steps as u64);
    }
}

pub fn reach(steps: usize) {
    if let Some(bar) = current() {
        bar.set_position(steps as u64);
    }
}

pub fn status(message: String) {
    if let Some(bar) = current() {
        bar.set_message(message);
    }
}

/// Shows the lines that `draw` gives above the bar, redrawn at most 25 times a second.
pub fn picture(draw: impl FnOnce() -> String) {
    static DRAWN: Mutex<Option<Instant>> = Mutex::new(None);
    let Some(bar) = current().filter(|bar| bar.length().is_some() && !bar.is_hidden()) else {
        return;
    };
    let mut drawn = lock(&DRAWN);
    if bar.position() == 0 || drawn.is_none_or(|time| time.elapsed() > Duration::from_millis(40)) {
        *drawn = Some(Instant::now());
        let picture = draw() + "\n";
        let is_plain =
            anstream::AutoStream::choice(&std::io::stderr()) == anstream::ColorChoice::Never;
        bar.set_message(if is_plain { style::without_colours(&picture) } else { picture });
    }
}

/// Takes the bar away. The caller is about to show the results, so they are no longer kept for Ctrl-C.
pub fn clear() {
    if let Some(bar) = lock(&BAR).take() {
        bar.finish_and_clear();
    }
    interrupted::forget();
}

/// Takes the bar away for good, and says how far the work had come and what it had found.
pub fn interrupt() {
    let Some(bar) = lock(&BAR).take() else { return };
    let state = describe(&bar);
    bar.finish_and_clear();
    print_above(&interrupted::summary(&state));
}

/// Prints on standard error, clear of the bar.
pub fn print_above(lines: &str) {
    above(|| _ = anstream::stderr().write_all(format!("{lines}\n").as_bytes()));
}

/// Takes the bar away while `print` runs.
pub fn above(print: impl FnOnce()) {
    *lock(&SILENT_SINCE) = Some(Instant::now());
    match current().filter(|bar| !bar.is_hidden()) {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_the_average_pace() {
        let left = |done, steps| Some(time_left(Duration::from_secs(60), done, steps)?.0.as_secs());
        assert_eq!(left(10, Some(40)), Some(180));
        assert_eq!(left(41, Some(40)), Some(0));
        assert_eq!((left(0, Some(40)), left(10, None)), (None, None));
    }
}
