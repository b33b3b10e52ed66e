//! What the judge can say of a run.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Ac,
    Wa,
    Pe,
    Tle,
    Mle,
    Ole,
    Re,
    Ce,
    Je,
    Skip,
}

impl Verdict {
    pub fn code(self) -> &'static str {
        match self {
            Self::Ac => "AC",
            Self::Wa => "WA",
            Self::Pe => "PE",
            Self::Tle => "TLE",
            Self::Mle => "MLE",
            Self::Ole => "OLE",
            Self::Re => "RE",
            Self::Ce => "CE",
            Self::Je => "JE",
            Self::Skip => "SKIP",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Ac => "accepted",
            Self::Wa => "wrong answer",
            Self::Pe => "wrongly spaced",
            Self::Tle => "over the time limit",
            Self::Mle => "over the memory limit",
            Self::Ole => "over the output limit",
            Self::Re => "crashed",
            Self::Ce => "not compiled",
            Self::Je => "not judged",
            Self::Skip => "not run",
        }
    }

    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Ac | Self::Skip)
    }

    /// Whether the run passed a limit or crashed, so that its output had no say.
    pub fn leaves_output_unchecked(self) -> bool {
        matches!(self, Self::Tle | Self::Mle | Self::Ole | Self::Re)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.code())
    }
}
