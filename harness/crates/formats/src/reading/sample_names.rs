//! The names that make a case a sample. A case is hidden unless something shows that it is public.

use std::sync::LazyLock;

use regex_lite::Regex;

/// Whether a folder or a subtask of this name holds samples.
pub fn is_sample_group(name: &str) -> bool {
    ["sample", "samples", "example", "examples"].iter().any(|word| name.eq_ignore_ascii_case(word))
}

/// Whether a name says that what it holds is not for students.
pub fn says_hidden(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["hidden", "secret", "private"].iter().any(|word| name.contains(word))
}

/// Whether a loose case's name is exactly one of those that `docs/cases.md` gives for a sample.
pub fn is_sample_name(name: &str) -> bool {
    static FILE: LazyLock<Regex> = LazyLock::new(|| {
        let numbered = r"(sample|example)([-_ ]?(input|in))?[-_. ]?\d*([-_](input|in))?";
        Regex::new(&format!(r"(?i)^({numbered}|.+\.dummy\.\d+[a-z]?)$")).expect("a constant")
    });
    let (folder, file) = name.rsplit_once('/').unwrap_or(("", name));
    let is_at_top =
        ["", "test", "tests", "data"].iter().any(|top| folder.eq_ignore_ascii_case(top));
    !says_hidden(name)
        && (folder.split('/').any(is_sample_group) || (is_at_top && FILE.is_match(file)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_is_known_by_an_exact_name_outside_hidden_folders() {
        let shown = "sample/1 a/Examples/1 sample sample1 test/sample-2 tests/example_1 \
            sample_input_1 Sample1_in task.dummy.1";
        for name in shown.split(' ') {
            assert!(is_sample_name(name), "{name}");
        }
        let hidden = "secret/sample1 counterexample sampled/1 sampler1 sample_big examples_hard2 \
            sample-rate-1 big/sample1 hidden/examples/1 Secret_Tests/sample/1 sample/hidden/1 \
            private/sample/1 sample/hidden2 a.dummyload.1 a.dummy.big";
        for name in hidden.split(' ') {
            assert!(!is_sample_name(name), "{name}");
        }
    }
}
