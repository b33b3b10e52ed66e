//! All of a problem's answers, from which the lenient settings learn what is form and what is result.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};
use judge_base::{Fault, clean, encoding, read};
use judge_model::{Case, JudgingRules};

use super::answer_prompts::{AnswerPrompts, AnswerReading};
use super::builtin::Wording;

/// Prompts are learned from this much of each answer, and matched with this much of its input.
const START_BYTES: u64 = 64 << 10;
/// Advice is tried on this many answers, and only if all of them together are no larger than this.
const ADVICE_ANSWERS: usize = 200;
const ADVICE_BYTES: u64 = 8 << 20;

/// No file is read until something is asked.
#[derive(Default)]
pub struct ProblemAnswers {
    /// The input and the answer of each case.
    files: Vec<(PathBuf, PathBuf)>,
    pub ignores_prompts: bool,
    ignore_case: bool,
    prompts: OnceLock<Result<AnswerPrompts, Fault>>,
    wording: OnceLock<Result<Wording, Fault>>,
    for_advice: OnceLock<Option<Vec<Vec<u8>>>>,
}

fn clean_start(path: &Path) -> Result<Vec<u8>> {
    let bytes = read::start(path, START_BYTES);
    Ok(clean::bytes(&bytes.with_context(|| format!("cannot read {}", path.display()))?))
}

impl ProblemAnswers {
    pub fn new<'a>(rules: &JudgingRules, cases: impl Iterator<Item = &'a Case>) -> Self {
        let paths = |case: &Case| Some((case.input.path()?.into(), case.answer.path()?.into()));
        Self {
            files: cases.filter_map(paths).collect(),
            ignores_prompts: rules.removes_prompts(),
            ignore_case: rules.checker.comparison().is_some_and(|rules| rules.ignore_case),
            ..Self::default()
        }
    }

    pub fn prompts(&self) -> Result<&AnswerPrompts, Fault> {
        let learn = || {
            let starts = self.files.iter().map(|(_, answer)| clean_start(answer));
            Ok(AnswerPrompts::of(&starts.collect::<Result<Vec<_>>>()?))
        };
        self.prompts.get_or_init(learn).as_ref().map_err(Fault::clone)
    }

    pub fn without_prompts(
        &self,
        answer: &[u8],
        input: &Path,
        reading: AnswerReading,
    ) -> Result<Vec<u8>, Fault> {
        Ok(self.prompts()?.remove(answer, &clean_start(input)?, reading))
    }

    /// Each answer, as an output is first compared with it.
    fn texts(&self) -> impl Iterator<Item = Result<Vec<u8>, Fault>> {
        self.files.iter().map(|(input, answer)| {
            let bytes = fs::read(answer);
            let text =
                clean::bytes(&bytes.with_context(|| format!("cannot read {}", answer.display()))?);
            if self.ignores_prompts {
                self.without_prompts(&text, input, AnswerReading::Transcript)
            } else {
                Ok(text)
            }
        })
    }

    pub fn wording(&self) -> Result<&Wording, Fault> {
        let learn = || {
            let decoded = self.texts().map(|text| Ok(encoding::decode(&text?).into_owned()));
            Wording::of(decoded, self.ignore_case)
        };
        self.wording.get_or_init(learn).as_ref().map_err(Fault::clone)
    }

    /// Some of the answers, unless reading them all would cost more than a hint is worth.
    pub fn for_advice(&self) -> Option<&[Vec<u8>]> {
        let read = || {
            let sizes = self.files.iter().flat_map(|(_, answer)| answer.metadata());
            if sizes.map(|data| data.len()).sum::<u64>() > ADVICE_BYTES {
                return None;
            }
            self.texts().take(ADVICE_ANSWERS).collect::<Result<_, _>>().ok()
        };
        self.for_advice.get_or_init(read).as_deref()
    }
}
