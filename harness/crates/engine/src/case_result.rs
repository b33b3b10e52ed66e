//! Turns what came of a run into a [`CaseResult`], with its figures, hints and excerpts.

use judge_base::{Fault, Size, millis, text};
use judge_model::{Case, CaseResult, Detail, Verdict};

use crate::case_run::{CaseRun, Pass};
use crate::check::{Judgement, failed_test};
use crate::{hints, start_of};

/// A result with no figures yet. This is the one place where a fault becomes JE on a case.
pub fn result_of(case: &Case, judgement: &Result<Judgement, Fault>) -> CaseResult {
    let (verdict, message, credit) = match judgement {
        Ok(judgement) => (judgement.verdict, judgement.message.clone(), judgement.credit),
        Err(fault) => (Verdict::Je, text::visible(fault.message()), None),
    };
    CaseResult {
        credit,
        sample: case.sample,
        ..CaseResult::unrun(case.name.clone(), verdict, message)
    }
}

/// The last pass gives the verdict, and the most demanding one gives each figure.
pub fn summarise(run: &CaseRun, passes: Vec<Pass>) -> Result<CaseResult, Fault> {
    let last =
        passes.last().ok_or_else(|| Fault::Machine("the submission was never started".into()))?;
    let mut result = result_of(run.case, &last.judgement);
    for outcome in passes.iter().map(|pass| &pass.finished.outcome) {
        result.cpu_ms = result.cpu_ms.max(millis(outcome.cpu));
        result.wall_ms = result.wall_ms.max(millis(outcome.wall));
        result.memory_kib = result.memory_kib.max(Size(outcome.memory).in_kib());
    }
    if let Some(near_miss) = last.judgement.as_ref().ok().and_then(|judgement| judgement.near_miss)
    {
        result.message += &format!("\n{}", near_miss.hint());
        result.accepted_with = Some(near_miss.flags().into());
    }
    if matches!(result.verdict, Verdict::Wa | Verdict::Re) {
        if run.workers.is_confined() {
            result.message.extend(
                hints::sandbox_hint(&last.finished, run.runnable).map(|hint| format!("\n{hint}")),
            );
        }
        if run.rules().input_file.is_none() {
            result.message.extend(hints::named_files_hint(run.runnable));
        }
    }
    let lacks_grader = !run.rules().graders.files.is_empty() && !run.runnable.has_grader;
    if lacks_grader
        && result.verdict.is_failure()
        && let Some(language) = &run.runnable.language
    {
        result.message +=
            &format!("\nthe problem has no grader for {language}, so the program ran by itself");
    }
    if result.verdict != Verdict::Ac {
        result.detail = Some(Box::new(detail(run, last)));
    }
    Ok(result)
}

fn detail(run: &CaseRun, pass: &Pass) -> Detail {
    let judgement = pass.judgement.as_ref().ok();
    let excerpts = judgement.and_then(|judgement| judgement.excerpts.clone());
    let line = judgement.and_then(|judgement| judgement.answer_line);
    let test = line.and_then(|line| failed_test::excerpt(run.input, run.answer, line));
    let (expected, output) = excerpts.unwrap_or_default();
    let stderr = &pass.finished.stderr.tail;
    // Tracebacks name the cached copy of the source, whose folder means nothing to the user.
    let shortened = run.runnable.folder().zip(str::from_utf8(stderr).ok());
    let shortened =
        shortened.map(|(folder, text)| text.replace(&format!("{}/", folder.display()), ""));
    Detail {
        input: test.unwrap_or_else(|| start_of(run.input, 5)),
        expected,
        output,
        stderr: text::tail(shortened.as_ref().map_or(stderr, |text| text.as_bytes()), 10),
        dialogue: pass.transcript.clone(),
        again: String::new(),
    }
}
