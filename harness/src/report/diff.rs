//! Lines up a window of the answer with the output. It explains a verdict, and never decides one.

/// A window has a few lines. Only an edited report could have more than this, and it is not aligned.
const MAX_LINES: usize = 500;

#[derive(Clone, Copy, PartialEq)]
pub enum LineSource {
    Both,
    Answer,
    Output,
}

impl LineSource {
    /// The character that starts such a line in a unified diff.
    pub fn sign(self) -> char {
        match self {
            Self::Both => ' ',
            Self::Answer => '-',
            Self::Output => '+',
        }
    }
}

/// The lines of both texts, with as many as possible shared. Where they differ, the answer's come first.
pub fn lines<'a>(answer: &'a str, output: &'a str) -> Vec<(LineSource, &'a str)> {
    let [answer, output] = [answer, output].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let (rows, columns) = (answer.len().min(MAX_LINES), output.len().min(MAX_LINES));
    // `shared[i][j]` is the length of the longest common subsequence from lines i and j on.
    let mut shared = vec![vec![0; columns + 1]; rows + 1];
    for i in (0..rows).rev() {
        for j in (0..columns).rev() {
            shared[i][j] = match answer[i] == output[j] {
                true => shared[i + 1][j + 1] + 1,
                false => shared[i + 1][j].max(shared[i][j + 1]),
            };
        }
    }
    let (mut i, mut j, mut lines) = (0, 0, Vec::new());
    while i < rows && j < columns {
        if answer[i] == output[j] {
            lines.push((LineSource::Both, answer[i]));
            (i, j) = (i + 1, j + 1);
        } else if shared[i][j] == shared[i + 1][j + 1] {
            // Nothing is lost by taking the two lines as one that was changed.
            lines.extend([(LineSource::Answer, answer[i]), (LineSource::Output, output[j])]);
            (i, j) = (i + 1, j + 1);
        } else if shared[i][j] == shared[i + 1][j] {
            lines.push((LineSource::Answer, answer[i]));
            i += 1;
        } else {
            lines.push((LineSource::Output, output[j]));
            j += 1;
        }
    }
    lines.extend(answer[i..].iter().map(|&line| (LineSource::Answer, line)));
    lines.extend(output[j..].iter().map(|&line| (LineSource::Output, line)));
    let runs = lines.chunk_by(|a, b| (a.0 == LineSource::Both) == (b.0 == LineSource::Both));
    let answer_first = runs.flat_map(|run| {
        let of_output =
            |wanted| run.iter().filter(move |line| (line.0 == LineSource::Output) == wanted);
        of_output(false).chain(of_output(true))
    });
    answer_first.map(|&(source, line)| (source, line.trim_end_matches('\n'))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fewest_lines_are_marked() {
        for (answer, output, expected) in [
            ("abc", "axc", " a-b+x c"),
            ("abc", "bcd", "-a b c+d"),
            ("abc", "xyc", "-a-b+x+y c"),
            ("yyny", "ynny", " y-y+n n y"),
            ("", "a", "+a"),
        ] {
            let [answer, output] = [answer, output]
                .map(|text| text.chars().flat_map(|c| [c, '\n']).collect::<String>());
            let shown = |(source, line): (LineSource, &str)| format!("{}{line}", source.sign());
            assert_eq!(
                lines(&answer, &output).into_iter().map(shown).collect::<String>(),
                expected
            );
        }
    }
}
