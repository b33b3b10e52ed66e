//! How a problem tells right output from wrong.

use std::str::FromStr;

use judge_base::parse_scalar;
use serde::{Deserialize, Deserializer, Serialize};

use crate::Program;

#[derive(Clone, Debug, Serialize)]
pub enum Checker {
    BuiltIn(Comparison),
    /// Checker programs, every one of which must accept.
    Programs(Vec<Tool>),
}

/// A checker or interactor, and the way to talk to it.
#[derive(Clone, Debug, Serialize)]
pub struct Tool {
    pub program: Program,
    pub protocol: Protocol,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// Called with IN OUT ANS; exits with 0 to accept and 1 to reject
    #[default]
    Testlib,
    /// Called with IN ANS FEEDBACK/ and the output on standard input; exits with 42 to accept and 43 to reject
    Kattis,
    /// Called with IN ANS OUT; prints a score from 0 to 1
    Cms,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Comparison {
    pub layout: Layout,
    pub ignore_case: bool,
    pub tolerance: Option<Tolerance>,
}

/// How much the arrangement of the tokens matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Layout {
    #[default]
    Tokens,
    Lines,
    /// Like `Lines`, but blank lines do not count. Only a task-maker package asks for it.
    NonBlankLines,
    Exact,
    /// Every run of spacing must match, as under `Exact`, but the answer's line
    /// ends are cleaned first and a difference is WA.
    Spacing,
    /// As `Exact`, but for the spacing at the end of each line, and of the text.
    Trimmed,
    Unordered,
    /// Only the numbers count, and the words that the problem's answers differ in.
    Numbers,
}

impl Layout {
    pub fn is_by_lines(self) -> bool {
        matches!(self, Self::Lines | Self::NonBlankLines)
    }

    pub fn takes_tolerance(self) -> bool {
        !matches!(self, Self::Exact | Self::Trimmed | Self::Unordered)
    }
}

/// A number is close enough when it is within either error.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
}

impl Comparison {
    pub const NAMES: [&str; 7] =
        ["tokens", "lines", "trimmed", "exact", "float", "unordered", "numbers"];

    pub fn named(name: &str) -> Option<Self> {
        let layout = match name {
            "tokens" | "float" => Layout::Tokens,
            "lines" => Layout::Lines,
            "trimmed" => Layout::Trimmed,
            "exact" => Layout::Exact,
            "unordered" => Layout::Unordered,
            "numbers" => Layout::Numbers,
            _ => return None,
        };
        let tolerance =
            if name == "float" { Some(Tolerance { absolute: 1e-6, relative: 1e-6 }) } else { None };
        Some(Self { layout, tolerance, ignore_case: false })
    }
}

impl Checker {
    pub fn comparison(&self) -> Option<Comparison> {
        match self {
            Self::BuiltIn(comparison) => Some(*comparison),
            Self::Programs(_) => None,
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::BuiltIn(comparison) => match comparison.layout {
                Layout::Tokens if comparison.tolerance.is_some() => "float",
                Layout::Tokens => "tokens",
                Layout::Lines | Layout::NonBlankLines => "lines",
                Layout::Exact | Layout::Spacing => "exact",
                Layout::Trimmed => "trimmed",
                Layout::Unordered => "unordered",
                Layout::Numbers => "numbers",
            }
            .into(),
            Self::Programs(tools) => {
                let labels: Vec<_> = tools.iter().map(|tool| tool.program.label.as_str()).collect();
                labels.join(", ")
            }
        }
    }
}

impl FromStr for Tolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().parse::<f64>() {
            Ok(error) if (0.0..1.0).contains(&error) => {
                Ok(Self { absolute: error, relative: error })
            }
            _ => Err(format!("a tolerance is a number from 0 to below 1, like 1e-6, not {text}")),
        }
    }
}

impl<'de> Deserialize<'de> for Tolerance {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_scalar(deserializer)
    }
}
