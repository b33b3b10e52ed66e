//! The command that runs a failed case again, which a result shows as "again:".

use std::path::Path;

use judge_base::text;

use crate::problem::Problem;
use crate::program::{Program, Source};
use crate::result::SubmissionResult;

#[derive(Clone, Copy)]
pub struct RerunCommand<'a> {
    pub problem: &'a Problem,
    pub program: &'a Program,
    /// The arguments that were given and can change a verdict.
    pub flags: &'a [String],
    /// The class to take the program from, with the other files of its student.
    pub class: Option<&'a Path>,
}

impl RerunCommand<'_> {
    fn for_case(&self, case: &str) -> String {
        let class = self.class.map(|path| format!("--class={}", path.display()));
        let start = self.program.start_above.map(|count| format!("--start-above={count}"));
        let mut words = vec!["judge", "debug", &self.problem.meta.target, case];
        match &self.program.source {
            _ if self.problem.jury.solver.as_ref() == Some(self.program) => {}
            Source::Path(_) => words.extend(["-s", &self.program.label]),
            Source::Command(line) => words.extend(["--cmd", line]),
        }
        if let Some(entry) = &self.program.entry {
            words.extend(["--entry", entry]);
        }
        if self.program.with_trial_inputs {
            words.push("--trial-inputs");
        }
        words.extend(start.iter().chain(self.flags).chain(&class).map(String::as_str));
        text::inline(words.into_iter().map(text::shell_word).collect::<Vec<_>>().join(" "))
    }

    /// Gives each case that has a `detail` its command.
    pub fn add_to(&self, graded: &mut SubmissionResult) {
        for case in &mut graded.cases {
            if let Some(detail) = &mut case.detail {
                detail.again = self.for_case(&case.name);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_is_quoted_for_a_shell() {
        let mut problem = Problem::new("a b".into(), "/p".into());
        let program = Program::new("ann/it's.py", Source::Path("/tmp/1/a.py".into()));
        let flags = ["--time".into(), "1 s".into()];
        let class = Some(Path::new("my class.zip"));
        assert_eq!(
            RerunCommand { problem: &problem, program: &program, flags: &flags, class }
                .for_case("1"),
            r"judge debug 'a b' 1 -s 'ann/it'\''s.py' --time '1 s' '--class=my class.zip'"
        );
        problem.jury.solver = Some(program.clone());
        let of_solver =
            RerunCommand { problem: &problem, program: &program, flags: &[], class: None };
        assert_eq!(of_solver.for_case("1"), "judge debug 'a b' 1");
    }
}
