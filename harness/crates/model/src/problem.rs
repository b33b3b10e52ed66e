//! A problem as every loader gives it. Nothing here says which format it came in.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use judge_base::walk::Bounds;

use crate::{
    Case, CaseFile, Expectation, JudgingRules, Program, Recipe, TestSet, TimeLimitPolicy,
    ValidatorCall,
};

#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub meta: Metadata,
    pub rules: JudgingRules,
    pub timing: TimeLimitPolicy,
    pub tests: TestSet,
    /// The cases that the command was told to leave out.
    pub unchosen_cases: Vec<Case>,
    pub tools: Tools,
    pub jury: Jury,
    /// What the loader skipped or found odd, that could bear on a verdict.
    pub notes: Vec<String>,
    /// What the loader could only guess, each with how to settle it. No mark is given on a guess.
    pub doubts: Vec<String>,
    /// The submissions, validators and checks that cannot be run, each with the reason.
    pub left_out: Vec<String>,
}

impl Problem {
    /// Notes something that the loader passed over or guessed, and that could change a mark.
    pub fn add_doubt(&mut self, doubt: String) {
        self.notes.push(doubt.clone());
        self.doubts.push(doubt);
    }

    pub fn add_doubts(&mut self, doubts: impl IntoIterator<Item = String>) {
        doubts.into_iter().for_each(|doubt| self.add_doubt(doubt));
    }
}

/// What a problem is called and where it lies. None of it bears on a verdict.
#[derive(Clone, Debug, Default)]
pub struct Metadata {
    pub name: String,
    pub title: Option<String>,
    /// The contest or book that the problem comes from.
    pub source: Option<String>,
    pub url: Option<String>,
    /// The files in which an editor keeps some of the cases.
    pub editor_files: Vec<PathBuf>,
    /// What to type as TARGET to get this problem again.
    pub target: String,
    /// The real path of the folder that holds the problem.
    pub root: PathBuf,
    /// The real paths of the other folders into which its links may lead.
    pub shared: Vec<PathBuf>,
    /// The zip that the folder was unpacked from.
    pub archive: Option<PathBuf>,
    /// Where a new `NAME.in` and `NAME.ans` become a case. A zip has no such place.
    pub case_folder: Option<PathBuf>,
    /// What the problem is worth. If set, every score is scaled to be out of this.
    pub points: Option<f64>,
    /// Other names that students give their files for it.
    pub aliases: Vec<String>,
}

impl Metadata {
    /// Where the problem's links may lead.
    pub fn bounds(&self) -> Bounds<'_> {
        Bounds { own: &self.root, shared: &self.shared }
    }
}

/// The programs that check and make inputs. Those that judge a run are in [`JudgingRules`].
#[derive(Clone, Debug, Default)]
pub struct Tools {
    pub validators: Vec<Program>,
    /// How they are asked about a case that has no calls of its own. If unset, each is run with no arguments.
    pub validator_calls: Option<Vec<ValidatorCall>>,
    /// Prints an input when it is called with a seed and a size.
    pub generator: Option<Program>,
    /// The commands that made the problem's cases. With a seed added, they make new ones.
    pub generator_lines: Vec<Recipe>,
    /// What `verify` tries the validators and the checker on.
    pub examples: Vec<ToolExample>,
}

/// Data that no submission is run on, with what the problem's tools must make of it.
#[derive(Clone, Debug)]
pub struct ToolExample {
    pub case: Case,
    pub kind: ExampleKind,
}

#[derive(Clone, Debug)]
pub enum ExampleKind {
    /// Some validator must reject the case's input.
    InvalidInput,
    /// The checker must reject this output for the case.
    InvalidOutput(CaseFile),
    /// The checker must accept this output for the case.
    ValidOutput(CaseFile),
}

/// The solutions that ship with a problem.
#[derive(Clone, Debug, Default)]
pub struct Jury {
    /// The program that `run` grades, and the default reference.
    pub solver: Option<Program>,
    pub submissions: Vec<JurySubmission>,
}

/// A submission that ships with the problem, and the result that it must get.
#[derive(Clone, Debug)]
pub struct JurySubmission {
    pub program: Program,
    pub expectation: Expectation,
    pub timed_cases: TimedCases,
}

/// The cases on which a derived time limit must leave room for a submission.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub enum TimedCases {
    #[default]
    None,
    Named(BTreeSet<Arc<str>>),
    All,
}

impl TimedCases {
    /// Adds the cases with these `names`, or all of them if no names are given.
    pub fn add(&mut self, names: Option<&BTreeSet<Arc<str>>>) {
        match (&mut *self, names) {
            (Self::All, _) | (_, None) => *self = Self::All,
            (Self::None, Some(names)) => *self = Self::Named(names.clone()),
            (Self::Named(known), Some(names)) => known.extend(names.iter().cloned()),
        }
    }
}

impl JurySubmission {
    pub fn new(program: Program, expectation: Expectation) -> Self {
        let timed_cases =
            if expectation.is_accepted() { TimedCases::All } else { TimedCases::None };
        Self { program, timed_cases, expectation }
    }
}

impl Tools {
    /// Gives the validator's index, and adds it first if it is new.
    pub fn add_validator(&mut self, program: Program) -> usize {
        self.validators.iter().position(|known| *known == program).unwrap_or_else(|| {
            self.validators.push(program);
            self.validators.len() - 1
        })
    }

    pub fn has_generator(&self) -> bool {
        self.generator.is_some() || !self.generator_lines.is_empty()
    }
}

impl Problem {
    /// Makes `program` the only validator. It gets none of the arguments that were meant for the others.
    pub fn replace_validators(&mut self, program: Program) {
        (self.tools.validators, self.tools.validator_calls) = (vec![program], None);
        for options in self.tests.cases.iter_mut().flat_map(|case| &mut case.options) {
            Arc::make_mut(options).validator_calls = None;
        }
    }

    /// Whether the case cannot be judged without an answer.
    pub fn needs_answer(&self, case: &Case) -> bool {
        self.rules.needs_answers() && !case.options().ignores_output
    }

    /// Whether a score is the plain sum of what the checker gives, with no maximum.
    pub fn has_raw_scores(&self) -> bool {
        self.rules.objective.is_some() && self.tests.scoring.is_none()
    }

    /// A problem with the default rules and no cases.
    pub fn new(name: String, root: PathBuf) -> Self {
        let meta = Metadata { target: name.clone(), name, root, ..Metadata::default() };
        Self { meta, ..Self::default() }
    }
}
