//! The kinds of task. Each has one file in the engine's `task` folder that runs it.

use serde::{Deserialize, Serialize};

use crate::{Role, Suite, TestSource, Tool, UnitTests};

/// How a submission gets its input and gives its output.
#[derive(Clone, Debug, Default, Serialize)]
pub enum Task {
    /// The submission reads an input and writes an output, which the checker judges.
    #[default]
    Batch,
    /// The submission talks to this interactor.
    Interactive(Tool),
    /// The submission is the outputs themselves.
    OutputOnly,
    /// The function of this name is called with JSON arguments, and its result is the output.
    Function(String),
    /// Each case is a test, which uses the submission and gives the verdict.
    UnitTests(UnitTests),
    Communication(Communication),
    RunTwice(RunTwice),
    /// The submission runs with the argument 0 and writes a file, then with 1 and reads it.
    TwoSteps,
}

/// A manager reads the case, talks to copies of the submission, and gives the score.
#[derive(Clone, Debug, Serialize)]
pub struct Communication {
    pub manager: Tool,
    /// How many copies of the submission run at once.
    pub processes: u32,
    pub channel: Channel,
    /// Whether the package leaves the channel open, so that running its solver must settle it.
    #[serde(skip)]
    pub is_channel_open: bool,
    /// Whether a lone copy is also given its number, as under TPS.
    pub always_numbered: bool,
    /// Whether the manager gives no score, but prints an output for the checker, as TPS allows.
    pub has_checker: bool,
}

/// How a copy of the submission reaches the manager.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    /// On its standard input and output
    Stdio,
    /// Through two FIFOs, whose paths are its arguments
    Fifo,
}

/// The submission runs twice, and what the first run leaves is the second run's input.
#[derive(Clone, Debug, Serialize)]
pub struct RunTwice {
    /// For each run, the interactor that the submission talks to, if any.
    pub interactors: Vec<Option<Tool>>,
}

impl Task {
    pub fn suite(&self) -> Option<&Suite> {
        match self {
            Self::UnitTests(UnitTests { source: TestSource::Suite(suite), .. }) => Some(suite),
            _ => None,
        }
    }

    /// The tests, if they are statements that run in order.
    pub fn statements(&self) -> Option<&UnitTests> {
        match self {
            Self::UnitTests(tests) if self.suite().is_none() => Some(tests),
            _ => None,
        }
    }

    /// The problem's programs that take part in each run.
    pub fn tools(&self) -> Vec<(Role, &Tool)> {
        match self {
            Self::Batch
            | Self::OutputOnly
            | Self::TwoSteps
            | Self::Function(_)
            | Self::UnitTests(_) => Vec::new(),
            Self::Interactive(interactor) => vec![(Role::Interactor, interactor)],
            Self::Communication(task) => vec![(Role::Manager, &task.manager)],
            Self::RunTwice(task) => {
                task.interactors.iter().flatten().map(|tool| (Role::Interactor, tool)).collect()
            }
        }
    }

    pub fn tools_mut(&mut self) -> Vec<&mut Tool> {
        match self {
            Self::Batch
            | Self::OutputOnly
            | Self::TwoSteps
            | Self::Function(_)
            | Self::UnitTests(_) => Vec::new(),
            Self::Interactive(interactor) => vec![interactor],
            Self::Communication(task) => vec![&mut task.manager],
            Self::RunTwice(task) => task.interactors.iter_mut().flatten().collect(),
        }
    }

    /// Whether a run leaves an output that is checked against an answer. If not, the task's own
    /// tools give the verdict, and a case needs no answer.
    pub fn checks_output(&self) -> bool {
        !matches!(
            self,
            Self::Interactive(_)
                | Self::UnitTests(_)
                | Self::Communication(Communication { has_checker: false, .. })
        )
    }
}
