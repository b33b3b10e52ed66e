//! Makes new inputs with a problem's generators.

use std::fs::File;

use std::sync::Arc;

use anyhow::{Result, bail};
use judge_base::{Fault, text};
use judge_engine::{BuildRequest, Judge, Runnable, ToolCall};
use judge_model::{Problem, Program, Role};

use crate::oracle::{Oracle, TrialCase};

/// The largest SIZE that a generator is asked for.
pub const MAX_SIZE: u64 = 100;
/// SIZE rises from 1 to its largest over this many tries. This first sweep is short, so that slow
/// programs meet large inputs too.
const FIRST_SWEEP: u64 = 40;
/// SIZE then rises again over each run of this many tries.
const LATER_SWEEP: u64 = 200;
/// How many of the generator's inputs a format is learned from.
pub const EXAMPLE_COUNT: u64 = 48;
/// The examples reach at least this SIZE, as much holds by chance in tiny inputs.
const EXAMPLE_SIZE: u64 = 20;

/// Rises from 1 to `max_size` over `steps` steps. It rises slowly at first, so most sizes are small.
fn rising_size(step: u64, steps: u64, max_size: u64) -> u64 {
    1 + step.pow(2) * (max_size - 1) / (steps - 1).pow(2)
}

/// The SIZE to ask for on a try, counting tries from 0.
pub fn size_of_try(number: u64, max_size: u64) -> u64 {
    if number < FIRST_SWEEP {
        rising_size(number, FIRST_SWEEP, max_size)
    } else {
        rising_size((number - FIRST_SWEEP) % LATER_SWEEP, LATER_SWEEP, max_size)
    }
}

/// The SIZE to ask for, for each example. Most are small, since only small inputs come near their bounds.
pub fn example_size(number: u64, failing_size: u64, max_size: u64) -> u64 {
    rising_size(number, EXAMPLE_COUNT, failing_size.max(EXAMPLE_SIZE).min(max_size))
}

/// The largest SIZE that the first `tries` tries ask for.
pub fn largest_size(tries: u64, max_size: u64) -> u64 {
    size_of_try(tries.clamp(1, FIRST_SWEEP) - 1, max_size)
}

struct BuiltGenerator {
    label: String,
    runnable: Arc<Runnable>,
    /// The arguments that come before the seed. If unset, the generator takes a seed and a size.
    fixed_args: Option<Vec<String>>,
}

/// A problem's own generator, or else the commands that made its cases.
pub struct Generators(Vec<BuiltGenerator>);

/// A generator with all its arguments.
pub struct GeneratorCall<'a> {
    generator: &'a BuiltGenerator,
    args: Vec<String>,
}

impl Generators {
    pub fn build(judge: &Judge, problem: &Problem) -> Result<Self, Fault> {
        let build = |program: &Program, fixed_args| {
            let runnable = judge.builder.build_as(Role::Generator, BuildRequest::tool(program))?;
            Ok(BuiltGenerator { label: program.label.clone(), runnable, fixed_args })
        };
        let built: Result<_, Fault> = match &problem.tools.generator {
            Some(program) => build(program, None).map(|generator| vec![generator]),
            None => (problem.tools.generator_lines.iter())
                .map(|line| build(&line.program, Some(line.args.clone())))
                .collect(),
        };
        built.map(Self)
    }

    /// The call for a try. The generators take turns, and there must be at least one.
    pub fn call(&self, number: u64, seed: u64, size: u64) -> GeneratorCall<'_> {
        let generator = &self.0[number as usize % self.0.len()];
        let args = match &generator.fixed_args {
            Some(args) => [&args[..], &[seed.to_string()]].concat(),
            None => vec![seed.to_string(), size.to_string()],
        };
        GeneratorCall { generator, args }
    }
}

impl GeneratorCall<'_> {
    /// The call as a shell would take it.
    pub fn command(&self) -> String {
        let words = [&self.generator.label].into_iter().chain(&self.args);
        words.map(|word| text::shell_word(word)).collect::<Vec<_>>().join(" ")
    }

    /// Runs the generator. The case that it makes is not yet validated or answered.
    pub fn run(&self, oracle: &Oracle) -> Result<TrialCase> {
        let draft = oracle.draft(b"")?;
        let call = ToolCall::new(&self.generator.runnable, &self.args);
        let outcome = oracle.judge.runner.run_tool(call, &mut File::create(&draft.input)?)?;
        if outcome.exit_code != Some(0) {
            let command = self.command();
            bail!(Fault::Problem(format!("the generator `{command}` {}", outcome.description)));
        }
        Ok(draft)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn size_rises_over_40_tries_and_then_over_every_200() {
        let sizes = [0, 20, 39, 40, 239, 240].map(|number| size_of_try(number, 100));
        assert_eq!(sizes, [1, 27, 100, 1, 100, 1]);
        assert_eq!([0, 21, 40, 41].map(|tries| largest_size(tries, 100)), [1, 27, 100, 100]);
    }

    #[test]
    fn examples_reach_the_failing_size_but_never_pass_the_largest_allowed() {
        for (failing_size, max_size, last) in [(3, 100, 20), (60, 100, 60), (3, 5, 5)] {
            assert_eq!(example_size(0, failing_size, max_size), 1);
            assert_eq!(example_size(EXAMPLE_COUNT - 1, failing_size, max_size), last);
        }
    }
}
