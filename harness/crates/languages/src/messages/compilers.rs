//! Reads compilers' errors.

/// A compiler's driver says that one of its steps was killed.
pub const STEP_KILLED: [&str; 4] =
    ["signal terminated program", "terminated with signal", "signal: killed", "SIGKILL"];

/// A compiler could not open a file.
pub const CANNOT_OPEN: [&str; 2] = ["No such file", "Permission denied"];

/// The lines of `file` that a compiler's errors point at.
pub fn lines_with_errors(message: &str, file: &str) -> Vec<usize> {
    let (mut lines, mut follows_error) = (Vec::new(), false);
    for line in message.lines() {
        // Rust names the place on the line after the error, and the others name it on the same line.
        if (follows_error || line.contains("error"))
            && let Some((_, place)) = line.split_once(&format!("{file}:"))
            && let Some(Ok(number)) = place.split(':').next().map(str::parse)
        {
            lines.push(number);
        }
        follows_error = line.starts_with("error");
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compilers_errors_name_their_lines() {
        let gcc = "a.c:3:5: warning: w\na.c:7:1: error: e\nb.h:9:1: error: e";
        assert_eq!(lines_with_errors(gcc, "a.c"), [7]);
        let rustc = "warning: w\n --> a.rs:2:1\nerror[E0308]: e\n --> a.rs:12:9";
        assert_eq!(lines_with_errors(rustc, "a.rs"), [12]);
    }
}
