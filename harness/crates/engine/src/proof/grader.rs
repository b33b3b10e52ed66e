//! Proves the grader of one language, once a submission in that language is to be judged.

use std::fs;
use std::sync::Arc;

use judge_base::{Fault, TempDir, lock};
use judge_model::{Program, Source, Verdict};

use super::controls::Controls;
use super::junk::{Junk, JunkFate, try_junk};
use super::reference::{Evidence, references};
use crate::build::GraderInUse;
use crate::prepared::Proof;
use crate::{BuildRequest, Event, Judge, Listener, PreparedProblem};

/// The grader that `program` would be built with. A program that cannot be read has none.
fn grader_of(judge: &Judge, prepared: &PreparedProblem, program: &Program) -> Option<GraderInUse> {
    judge.builder.grader_of(BuildRequest::submission(program, &prepared.problem)).ok()?
}

/// The reference as it is run with this grader, if it can be. One that the jury runs under PyPy can
/// prove the grader under CPython too.
fn in_language_of(
    grader: &GraderInUse,
    reference: &Program,
    controls: &Controls,
) -> Option<Program> {
    let own = grader_of(controls.judge, controls.prepared, reference)?.language;
    if own == grader.language {
        return Some(reference.clone());
    }
    let family = |id: &str| controls.judge.settings.languages[id].rules.family;
    if family(&own).is_empty() || family(&own) != family(&grader.language) {
        return None;
    }
    let language = Some(grader.language.clone());
    Some(Program { language, language_if_installed: None, ..reference.clone() })
}

fn prove(controls: &Controls, grader: &GraderInUse) -> Result<Proof, Fault> {
    let Controls { judge, prepared, .. } = *controls;
    let (problem, tool) = (&prepared.problem, format!("the grader {}", grader.name));
    let references = references(problem, judge.settings.proofs.is_binding);
    let references: Vec<_> =
        references.into_iter().filter_map(|one| in_language_of(grader, one, controls)).collect();
    let mut evidence = Evidence::new(controls);
    evidence.add_references(controls, &Vec::from_iter(&references), Vec::new())?;
    let failures = [Verdict::Ce, Verdict::Re, Verdict::Wa, Verdict::Pe, Verdict::Je];
    if let Some(setback) = evidence.decisive_setback(problem, &failures) {
        let (label, description) = (&setback.label, &setback.description);
        return Ok(Proof {
            breaks_submissions: matches!(setback.verdict, Verdict::Ce | Verdict::Re),
            ..Proof::failed(format!("with {tool}, the reference {label} {description}"))
        });
    }

    let folder = TempDir::new()?;
    let path = folder.path().join("empty").with_extension(&grader.extension);
    fs::write(&path, judge.settings.languages[&grader.language].rules.idle_submission)?;
    let empty = Program {
        language: Some(grader.language.clone()),
        alone: true,
        ..Program::new("an empty submission", Source::Path(path))
    };
    let mut proof = Proof::default();
    match try_junk(controls, &Junk::Program(empty.into()), &evidence.right) {
        // If the other tools accept anything, their own proof has said so.
        Ok(Some(JunkFate::EarnsAll)) if prepared.proof.accepts_junk => {}
        Ok(Some(JunkFate::EarnsAll)) => {
            return Ok(Proof::failed(format!(
                "with {tool}, a submission that does nothing passes every case\n\
                 does the grader ignore the submission, or use a solution that lies beside it?"
            )));
        }
        Ok(_) => {}
        Err(Fault::Problem(why)) => return Ok(Proof::failed(why)),
        Err(fault) => return Err(fault),
    }
    if !evidence.unproven().is_empty() {
        proof.doubt = Some(evidence.doubt(controls, &tool));
    }
    controls.keep()?;
    Ok(proof)
}

/// The proof of the grader that `program` is built with, which is a sound one's if it has none. A
/// command that gives no marks hears of a failure through `listen`, once.
pub fn prove_grader(
    judge: &Judge,
    prepared: &PreparedProblem,
    program: &Program,
    listen: Listener,
) -> Result<Arc<Proof>, Fault> {
    // Where tests are built with the submission, a compile error may be theirs.
    if let Some(fault) = prepared.fault()
        && prepared.problem.rules.task.suite().is_some_and(|suite| suite.joined.is_some())
    {
        let failure = Some(fault.clone());
        return Ok(Proof { failure, breaks_submissions: true, ..Proof::default() }.into());
    }
    if !prepared.problem.rules.joins_own_code() || prepared.fault().is_some() {
        return Ok(Arc::default());
    }
    let known = |language: &String| lock(&prepared.grader_proofs).get(language).cloned();
    // A program that states its language need not be read.
    if let Some(proof) = program.language.as_ref().and_then(known) {
        return Ok(proof);
    }
    let Some(grader) = grader_of(judge, prepared, program) else { return Ok(Arc::default()) };
    if let Some(proof) = known(&grader.language) {
        return Ok(proof);
    }
    let controls = Controls::new(judge, prepared, &prepared.problem.tests.cases)?;
    let proof =
        if controls.cases.is_empty() { Proof::default() } else { prove(&controls, &grader)? };
    if !judge.settings.proofs.is_binding
        && let Some(fault) = &proof.failure
    {
        listen(Event::Warning(fault.message()));
    }
    let proof = Arc::new(proof);
    lock(&prepared.grader_proofs).insert(grader.language, proof.clone());
    Ok(proof)
}
