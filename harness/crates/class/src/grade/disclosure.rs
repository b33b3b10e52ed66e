//! Picks out of a result the text that its student may see.
//!
//! A grader is built and run together with the submission, and may hold hidden tests. So where a
//! problem has one, a compiler's errors and a stack trace are shown only as far as they are about
//! the student's own files.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::LazyLock;

use judge_base::{Size, clean, text};
use judge_engine::{BUILD_ADVICE, Judge};
use judge_model::{
    CaseResult, Prelude, Problem, PublicFailure, PublicResult, SourceFile, SubmissionResult, Task,
    TestSource, Verdict,
};
use regex_lite::Regex;
use walkdir::WalkDir;

use crate::feedback::common_exception;

/// A shorter line, such as `}` or `else:`, could come from anywhere.
const SHORTEST_TELLING_LINE: usize = 8;
const WITHHELD: &str = "(a line of the problem's own code)";
const REST_WITHHELD: &str = "Errors in the problem's own code are not shown. Check that your \
    functions have the names and types that the task gives them.";
const DETAILS_WITHHELD: &str =
    "the details are not shown, as this test shares its set-up with hidden ones";

/// The problem's own code, which no student may see.
pub struct ProblemCode {
    /// Whether some of it is built into each submission.
    is_joined: bool,
    /// Whether its tests are, so that a compiler may quote them.
    has_joined_tests: bool,
    has_hidden_cases: bool,
    /// The names, without folders, of the files that are.
    joined_names: Vec<String>,
    /// The lines of those files and of the problem's other tools, trimmed and escaped.
    lines: HashSet<String>,
}

fn telling_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| line.len() >= SHORTEST_TELLING_LINE)
}

/// The file of the place that a line names, as in `a.c:3`, `A.java:3`, `a.pas(3,` or `"a.py", line 3`.
fn file_of_place(line: &str) -> Option<&str> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"([^\s"'(]+\.[A-Za-z][\w+]*)(:|\(|", line )\d"#).expect("a constant")
    });
    Some(PLACE.captures(line)?.get(1)?.as_str())
}

/// Whether a line carries on the one before, as a quoted line of source or a pointer into it does.
fn is_continuation(line: &str) -> bool {
    line.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with([' ', '\t'])
}

/// The lines of a suite that are in no sample. A failure names a line of the suite by its place and
/// then spells it anew, so each such place is given too.
fn hidden_test_lines(problem: &Problem) -> Vec<String> {
    let Task::UnitTests(tests) = &problem.rules.task else { return Vec::new() };
    let TestSource::Suite(suite) = &tests.source else { return Vec::new() };
    let read = |path| text::visible(clean::read_text(path, Size::mib(8)).unwrap_or_default());
    let samples = problem.tests.cases.iter().filter(|case| case.sample);
    let shown = String::from_iter(samples.filter_map(|case| case.input.path()).map(read));
    let mut hidden = Vec::new();
    for (_, path) in &suite.files {
        let name = crate::names::of(path);
        for (at, line) in read(path).lines().map(str::trim).enumerate() {
            if !shown.contains(line) {
                hidden.push(format!("{name}, line {}: ", at + 1));
                hidden.extend(telling_lines(line).map(String::from));
            }
        }
    }
    hidden
}

impl ProblemCode {
    pub fn of(judge: &Judge, problem: &Problem) -> Self {
        let rules = &problem.rules;
        let included =
            rules.included.folders.iter().flat_map(|(_, folder)| WalkDir::new(folder)).flatten();
        let mut files: Vec<PathBuf> = included.map(|entry| entry.into_path()).collect();
        files.retain(|path| path.is_file());
        let mut joined_names: Vec<_> = files.iter().map(|path| crate::names::of(path)).collect();
        for (name, path) in &rules.graders.files {
            joined_names.push(name.clone());
            files.push(path.clone());
        }
        files.extend(rules.tools().flat_map(|(_, tool)| judge.builder.files_of(&tool.program)));
        if let Some(Prelude::File(path)) = &rules.prelude {
            files.push(path.clone());
        }
        let mut lines = HashSet::new();
        for source in files.iter().flat_map(|path| clean::read_text(path, Size::mib(8))) {
            lines.extend(telling_lines(&text::visible(source)).map(String::from));
        }
        lines.extend(hidden_test_lines(problem));
        let suite = rules.task.suite();
        let has_joined_tests = suite.is_some_and(|suite| suite.joined.is_some());
        if has_joined_tests {
            let tests = suite.iter().flat_map(|suite| &suite.files);
            joined_names.extend(tests.map(|(_, path)| crate::names::of(path)));
        }
        let mut cases = problem.tests.cases.iter().chain(&problem.unchosen_cases);
        let has_hidden_cases = cases.any(|case| !case.sample);
        let is_joined = rules.joins_own_code();
        Self { is_joined, has_joined_tests, has_hidden_cases, joined_names, lines }
    }

    fn is_named_in(&self, line: &str) -> bool {
        let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
        self.joined_names.iter().any(|name| {
            line.match_indices(name.as_str()).any(|(at, _)| !line[..at].ends_with(is_in_name))
        })
    }

    /// The lines of a compiler's or a runtime's report that follow a place in the student's files.
    /// A report in a form that is not known names no such place, and so none of it is given.
    fn own_part(&self, report: &str, sources: &[SourceFile]) -> String {
        let is_own_source = |line: &str| {
            sources.iter().flat_map(|source| source.text.lines()).any(|own| own == line)
        };
        // A quoted line such as `Assert.assertEquals(7, x)` only looks like a place.
        let names_source = |file: &str| {
            let names = sources.iter().map(|source| &source.name).chain(&self.joined_names);
            let mut extensions = names.filter_map(|name| Some(name.rsplit_once('.')?.1));
            extensions.any(|extension| file.ends_with(&format!(".{extension}")))
        };
        let (mut kept, mut is_own, mut heading) = (Vec::new(), false, None);
        for line in report.lines() {
            let is_library = |file: &str| file.starts_with('/') || line.contains("at java.");
            let above = heading.take();
            match file_of_place(line) {
                _ if self.is_named_in(line) || line.is_empty() => is_own = false,
                Some(file) if !is_library(file) && names_source(file) => {
                    is_own = true;
                    kept.extend(above.into_iter().chain([line]));
                }
                // Rust and Java say what is wrong on the line above the place.
                _ if line.starts_with("error") || line.starts_with("Exception in thread") => {
                    (is_own, heading) = (false, Some(line));
                }
                Some(_) if is_own => kept.push(line),
                // Python ends with the exception, and what follows it could be anyone's.
                None if is_own => {
                    kept.push(line);
                    is_own = is_continuation(line) || is_own_source(line);
                }
                _ => {}
            }
        }
        kept.join("\n")
    }

    /// A program can print its grader's source, and a checker its own stack trace. So even text
    /// that may be shown has any line withheld that quotes one which is not also in `known`.
    fn unquoted(&self, text: &str, known: &HashSet<&str>) -> String {
        let quotes = |line: &str| {
            let cut = line.trim().strip_suffix('…').map(|start| start.trim_start_matches('…'));
            let cut = cut.filter(|part| part.len() >= 4 * SHORTEST_TELLING_LINE);
            let mut secrets = self.lines.iter().filter(|secret| !known.contains(secret.as_str()));
            secrets
                .any(|secret| line.contains(secret) || cut.is_some_and(|cut| secret.contains(cut)))
        };
        let mut shown = String::new();
        for line in text.split_inclusive('\n') {
            if quotes(line) {
                shown += WITHHELD;
                shown += if line.ends_with('\n') { "\n" } else { "" };
            } else {
                shown += line;
            }
        }
        shown
    }

    fn compile_errors(&self, graded: &SubmissionResult, known: &HashSet<&str>) -> String {
        let said = graded.message.lines().take_while(|line| !line.starts_with(BUILD_ADVICE));
        let said = Vec::from_iter(said).join("\n");
        if !self.is_joined && !self.has_joined_tests {
            return self.unquoted(&said, known);
        }
        let mut shown = self.unquoted(&self.own_part(&said, &graded.sources), known);
        if shown.is_empty() || said.lines().any(|line| self.is_named_in(line)) {
            shown = format!("{shown}\n{REST_WITHHELD}").trim_start().into();
        }
        shown
    }

    fn failure(
        &self,
        case: &CaseResult,
        sources: &[SourceFile],
        known: &HashSet<&str>,
    ) -> PublicFailure {
        if case.has_shared_values && self.has_hidden_cases {
            let message = match common_exception(case) {
                Some(name) => format!("{name}; {DETAILS_WITHHELD}"),
                None => DETAILS_WITHHELD.into(),
            };
            return PublicFailure { name: case.name.to_string(), message, ..Default::default() };
        }
        let mut detail = case.detail.as_deref().cloned().unwrap_or_default();
        let mut message = case.public_message.clone();
        if self.is_joined {
            detail.stderr = self.own_part(&detail.stderr, sources);
            if let Some(name) = common_exception(case) {
                message = format!("{name}, {message}");
            }
        }
        let mut known = known.clone();
        known.extend(telling_lines(&detail.expected));
        PublicFailure {
            name: case.name.to_string(),
            message: self.unquoted(&message, &known),
            output: self.unquoted(&detail.output, &known),
            stderr: self.unquoted(&detail.stderr, &known),
            dialogue: self.unquoted(&detail.dialogue, &known),
            expected: detail.expected.clone(),
        }
    }

    /// Fills in what the student may see. The result must have its sources.
    pub fn disclose(&self, graded: &mut SubmissionResult) {
        let known = graded.sources.iter().flat_map(|source| telling_lines(&source.text)).collect();
        let mut public = PublicResult::default();
        if graded.verdict == Verdict::Ce {
            public.compile_errors = self.compile_errors(graded, &known);
        }
        for case in &graded.cases {
            // The judge's own failure is described for the teacher.
            if case.sample && case.verdict.is_failure() && case.verdict != Verdict::Je {
                public.samples.push(self.failure(case, &graded.sources, &known));
            }
        }
        graded.public = public;
        for case in &mut graded.cases {
            case.public_message.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_follows_a_place_in_the_students_files_is_kept() {
        let joined_names = ["grader.cpp", "grader.py", "Grader.java", "main.rs"].map(String::from);
        let code = ProblemCode {
            is_joined: true,
            has_joined_tests: false,
            has_hidden_cases: true,
            joined_names: joined_names.into(),
            lines: [].into(),
        };
        // A line that may be shown starts with `+`.
        for report in [
            "In file included from grader.cpp:2:\n+my_grader.cpp:1:9: error: e\n+    1 | own\n\
             grader.cpp:4:3: note: n\n    4 | secret\n/usr/a.h:9:1: note: n\n    9 | secret",
            "Traceback:\n  File \"grader.py\", line 4\n    secret\n+  File \"a.py\", line 2\n\
             +    own\n+KeyError: 1\nsecret",
            "+  File \"a.py\", line 2\n+    own\n  File \"grader.py\", line 4\n    secret\nError: secret",
            "+error[E1]: e\n+ --> a.rs:1:1\n+1 | own\n ::: main.rs:3:1\n3 | secret\n\n\
             error: secret\n --> main.rs:9:1",
            "+Exception in thread \"main\" E\n+\tat A.f(A.java:3)\n\tat Grader.main(Grader.java:9)",
            "Exception in thread \"main\" secret\n\tat java.base/a.B.c(B.java:1)\n\tat Grader.main(Grader.java:9)",
            "Grader.java:3: error: e\n  Check.equal(7, secret);\n  symbol: secret",
            "checking secret\n  secret",
        ] {
            let all: Vec<_> = report.lines().map(|line| line.trim_start_matches('+')).collect();
            let shown: Vec<_> = report.lines().filter_map(|line| line.strip_prefix('+')).collect();
            assert_eq!(code.own_part(&all.join("\n"), &[]), shown.join("\n"));
        }
    }
}
