//! Turns what came of a run into a [`CaseResult`], with its figures, hints and excerpts.

use std::path::Path;

use judge_base::{Fault, Size, millis, text};
use judge_model::{Case, CaseFolder, CaseResult, Detail, JudgingRules, NearMiss, Verdict};
use judge_sandbox::Finished;

use crate::case_run::{CaseRun, Pass};
use crate::check::{Judgement, failed_test, without_prompt_marks};
use crate::{beginners, hints, start_of};

/// How many lines a failure shows from the start of the input, and from the end of each stream.
pub const INPUT_LINES: usize = 5;
const LAST_LINES: usize = 10;

/// A result with no figures yet. This is the one place where a fault becomes JE on a case.
pub fn result_of(case: &Case, judgement: &Result<Judgement, Fault>) -> CaseResult {
    let (verdict, message, credit) = match judgement {
        Ok(judgement) => (judgement.verdict, judgement.message.clone(), judgement.credit),
        Err(fault) => (Verdict::Je, text::visible(fault.message()), None),
    };
    CaseResult {
        credit,
        prompt_readings: judgement.as_ref().map_or(0, |judgement| judgement.prompt_readings),
        checker_crashed: judgement.as_ref().is_ok_and(|judgement| judgement.checker_crashed),
        has_shared_values: judgement.as_ref().is_ok_and(|judgement| judgement.has_shared_values),
        is_problems_fault: matches!(judgement, Err(Fault::Problem(_))),
        sample: case.sample,
        ..CaseResult::unrun(case.name.clone(), verdict, message)
    }
}

/// What a student may read of a pass's message: the judge's own words, and those that a tool means
/// for the contestant.
fn public_message(rules: &JudgingRules, pass: &Pass) -> String {
    let Ok(judgement) = &pass.judgement else { return String::new() };
    match judgement.verdict {
        Verdict::Wa | Verdict::Pe if rules.tools().next().is_some() => {
            judgement.for_contestant.clone()
        }
        // The exception could be the grader's, with the answer to a hidden test in its text.
        Verdict::Re if rules.joins_own_code() => pass.finished.outcome.end.to_string(),
        Verdict::Ac | Verdict::Ce | Verdict::Je | Verdict::Skip => String::new(),
        Verdict::Wa | Verdict::Pe | Verdict::Re | Verdict::Tle | Verdict::Mle | Verdict::Ole => {
            judgement.message.clone()
        }
    }
}

/// The last pass gives the verdict, and the most demanding one gives each figure.
pub fn summarise(run: &CaseRun, passes: Vec<Pass>) -> Result<CaseResult, Fault> {
    let last =
        passes.last().ok_or_else(|| Fault::Machine("the submission was never started".into()))?;
    let mut result = result_of(run.case, &last.judgement);
    if let Some(doubt) = &run.runnable.doubt
        && matches!(result.verdict, Verdict::Wa | Verdict::Pe | Verdict::Re)
    {
        return Err(Fault::Problem(doubt.clone()));
    }
    result.public_message = public_message(run.rules(), last);
    for outcome in passes.iter().map(|pass| &pass.finished.outcome) {
        result.cpu_ms = result.cpu_ms.max(millis(outcome.cpu));
        result.wall_ms = result.wall_ms.max(millis(outcome.wall));
        result.memory_kib = result.memory_kib.max(Size(outcome.memory).in_kib());
    }
    if let Ok(Judgement { near_miss: Some(near_miss), .. }) = &last.judgement {
        result.message += &format!("\n{}", near_miss.hint());
        result.public_message += &format!("\n{}", near_miss.description());
        result.accepted_with = near_miss.flags().map(Into::into);
        result.has_other_words = *near_miss == NearMiss::OtherWords;
    }
    if let Some(cause) = beginners::explanation(&last.finished, run.runnable, result.verdict) {
        result.message += &format!("\n{cause}");
        result.public_message += &format!("\n{cause}");
    }
    if let Some(cause) = &run.runnable.leftover
        && matches!(result.verdict, Verdict::Wa | Verdict::Pe | Verdict::Re)
    {
        result.message += &format!("\n{cause}");
        result.public_message += &format!("\n{cause}");
    }
    for hint in hints_for(run, &last.finished, result.verdict) {
        result.message += &format!("\n{hint}");
    }
    if result.verdict != Verdict::Ac {
        result.detail = Some(Box::new(detail(run, last)));
    }
    Ok(result)
}

fn hints_for(run: &CaseRun, finished: &Finished, verdict: Verdict) -> Vec<String> {
    let mut found = Vec::new();
    if matches!(verdict, Verdict::Wa | Verdict::Re) {
        if run.workers.is_confined() {
            found.extend(hints::sandbox_hint(finished, run.runnable));
        }
        if run.rules().input_file.is_none() {
            found.extend(hints::named_files_hint(run.runnable));
        }
    }
    let lacks_grader = !run.runnable.has_grader && !run.rules().grader_names().is_empty();
    if lacks_grader
        && verdict.is_failure()
        && let Some(language) = &run.runnable.language
    {
        found.push(format!(
            "the problem has no grader for {language}, so the program ran by itself"
        ));
    }
    found
}

/// The last lines of standard error. A traceback names the cached copy of the source, whose folder
/// means nothing to the user, so that is cut out.
fn stderr_excerpt(run: &CaseRun, finished: &Finished) -> String {
    let mut stderr = text::visible(finished.stderr.tail.trim_ascii());
    if let Some(folder) = run.runnable.folder() {
        stderr = stderr.replace(&format!("{}/", folder.display()), "");
    }
    text::tail(stderr.as_bytes(), LAST_LINES)
}

/// The last lines that a program printed. If it was stopped or crashed, they show how far it got.
fn stdout_excerpt(run: &CaseRun, finished: &Finished) -> String {
    let stdout = &finished.stdout.tail;
    if run.rules().removes_prompts() {
        text::tail(&without_prompt_marks(stdout), LAST_LINES)
    } else {
        text::tail(stdout, LAST_LINES)
    }
}

/// What a failure shows of all that the program was given.
pub fn given(case: &Case, input: Option<&Path>) -> Detail {
    let files: Vec<_> = case.options().files.iter().flat_map(CaseFolder::names).collect();
    Detail {
        args: text::clip(&text::inline(case.options().typed_args()), 400),
        files: text::inline(text::some_of(&files, 200)),
        input: input.map(|path| start_of(path, INPUT_LINES)).unwrap_or_default(),
        ..Detail::default()
    }
}

fn detail(run: &CaseRun, pass: &Pass) -> Detail {
    let mut detail = Detail {
        stderr: stderr_excerpt(run, &pass.finished),
        dialogue: pass.transcript.clone(),
        ..given(run.case, Some(run.input))
    };
    let Ok(judgement) = &pass.judgement else { return detail };
    if let Some(line) = judgement.answer_line
        && let Some(test) = failed_test::excerpt(run.input, run.answer, line)
    {
        detail.input = test;
    }
    if let Some(excerpts) = &judgement.excerpts {
        (detail.expected, detail.output) = excerpts.clone();
    } else if judgement.verdict.leaves_output_unchecked() {
        detail.output = stdout_excerpt(run, &pass.finished);
    }
    detail
}
