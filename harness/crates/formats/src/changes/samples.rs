//! Lets the user say which cases students may see.

use anyhow::Result;
use judge_model::Case;
use serde::Deserialize;

use super::select::{CaseIndex, CasePattern};
use super::subtasks::OneOrMany;

/// The key `samples`: names of cases, groups or globs.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct SampleGlobs(OneOrMany);

impl SampleGlobs {
    /// Makes the matching cases the only samples. A default need not fit every problem, but any
    /// other glob that matches nothing is a mistake.
    pub fn apply(&self, cases: &mut [Case], is_default: bool) -> Result<()> {
        if !is_default {
            CaseIndex::new(cases).select(self.0.all())?;
        }
        let patterns: Vec<_> = self.0.all().iter().map(|text| CasePattern::new(text)).collect();
        for case in cases {
            case.sample = patterns.iter().any(|pattern| pattern.matches(&case.name));
        }
        Ok(())
    }
}
