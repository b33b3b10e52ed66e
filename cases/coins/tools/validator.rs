//! Checks a coins input against the statement.

#[path = "../../toolkit.rs"]
mod toolkit;

fn main() {
    let largest = match toolkit::subtask().as_deref() {
        Some("small") => 20,
        Some("medium") => 10u64.pow(6),
        _ => 10u64.pow(18),
    };
    let mut input = toolkit::Strict::stdin();
    input.number("n", 1..=largest);
    input.space();
    let kinds = input.number("k", 1..=100);
    input.newline();
    for at in 0..kinds {
        if at > 0 {
            input.space();
        }
        input.number("a denomination", 1..=2_000);
    }
    input.newline();
    input.end();
}
