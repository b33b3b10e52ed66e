//! Lines up a window of the answer with the output. It explains a verdict, and never decides one.

use std::time::{Duration, Instant};

use similar::ChangeTag;
use similar::algorithms::{Capture, Replace, myers};

/// Spells out the spacing at the end of a line, as it may be the fault.
fn with_visible_end(line: &str) -> String {
    let kept = line.trim_end_matches([' ', '\t']);
    format!("{kept}{}", line[kept.len()..].replace(' ', "·").replace('\t', "\\t"))
}

/// `Delete` marks a line of the answer, and `Insert` one of the output.
pub fn lines(expected: &str, output: &str) -> Vec<(ChangeTag, String)> {
    let [old, new] = [expected, output].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let deadline = Some(Instant::now() + Duration::from_millis(50));
    // `TextDiff` would compile five algorithms for each kind of text, which takes half a minute.
    let mut edits = Replace::new(Capture::new());
    let Ok(()) =
        myers::diff_deadline_raw(&mut edits, &old, 0..old.len(), &new, 0..new.len(), deadline);
    let edits = edits.into_inner().into_ops();
    let changes = edits.iter().flat_map(|edit| edit.iter_changes(&old, &new));
    let shown = |tag, line: &str| match (tag, line.trim_end_matches('\n')) {
        (ChangeTag::Equal, line) => (tag, line.to_owned()),
        (_, line) => (tag, with_visible_end(line)),
    };
    changes.map(|change| shown(change.tag(), change.value())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_lines_that_differ_are_marked_and_the_answers_come_first() {
        for (answer, output, expected) in [
            ("abc", "axc", " a-b+x c"),
            ("abc", "bcd", "-a b c+d"),
            ("abc", "xyc", "-a-b+x+y c"),
            ("", "a", "+a"),
            ("a ", " \t", "-a  +\\t"),
        ] {
            let [answer, output] = [answer, output]
                .map(|text| text.chars().flat_map(|c| [c, '\n']).collect::<String>());
            let shown =
                lines(&answer, &output).into_iter().map(|(tag, line)| format!("{tag}{line}"));
            assert_eq!(shown.collect::<String>(), expected);
        }
    }
}
