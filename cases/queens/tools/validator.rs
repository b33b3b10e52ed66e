//! Checks a queens input against the statement.

#[path = "../../toolkit.rs"]
mod toolkit;

fn main() {
    let largest = match toolkit::subtask().as_deref() {
        Some("small") => 8,
        Some("medium") => 12,
        _ => 15,
    };
    let mut input = toolkit::Strict::stdin();
    input.number("n", 1..=largest);
    input.space();
    input.number("k", 0..=100_000);
    input.newline();
    input.end();
}
