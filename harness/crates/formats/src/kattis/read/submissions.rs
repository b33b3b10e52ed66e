//! The jury's submissions, and what each must get.

use anyhow::Result;
use judge_model::{Constants, Expectation, JurySubmission, Problem, Program, Requirement, Verdict};

use super::domjudge::Annotation;
use super::programs::{optional_program, submission_paths};
use super::rules::{self, SubmissionRules, verdicts_called};
use super::settings::PackageSettings;
use crate::context::{Dialect, LoadContext};
use crate::kattis::languages::language_ids;
use crate::reading::yaml::YamlFile;

/// In these folders, DOMjudge ignores the verdicts that a comment lists.
const OFFICIAL_FOLDERS: [&str; 4] =
    ["accepted", "wrong_answer", "time_limit_exceeded", "run_time_error"];

/// What a submission's folder and its comments ask of it.
fn expectation(
    problem: &Problem,
    folder: &str,
    annotation: Annotation,
    by_groups: bool,
) -> Expectation {
    let named = Expectation::for_folder(folder)
        .or_else(|| verdicts_called(folder).map(Expectation::one_of));
    let mut expectation = match named {
        Some(named) if by_groups && named.partial => {
            Expectation { verdicts: vec![Verdict::Ac], ..named }
        }
        Some(named) if annotation.verdicts.is_empty() || OFFICIAL_FOLDERS.contains(&folder) => {
            named
        }
        _ => Expectation::one_of(&annotation.verdicts),
    };
    if let Some(score) = annotation.score {
        let max_score = problem.tests.scoring.as_ref().map_or(0.0, |root| root.max_score);
        // An output may be accepted and still lose points. Such a submission is no reference.
        expectation.partial |=
            expectation.is_accepted() && folder != "accepted" && score < max_score;
        let score = Some((score, score));
        expectation.requirements.push(Requirement { score, ..Requirement::default() });
    }
    Expectation { by_groups, ..expectation }
}

fn apply(rules: SubmissionRules, filed: &mut JurySubmission) {
    if rules.redefines_folder {
        filed.expectation.verdicts.clear();
    }
    filed.expectation.requirements.extend(rules.requirements);
    filed.timed_cases = rules.timed_cases;
    if let Some(code) = rules.language {
        let ids = language_ids(&code);
        filed.program.language = ids.first().cloned();
        filed.program.language_if_installed = ids.get(1).cloned();
    }
    filed.program.entry = rules.entry_point;
}

/// `is_legacy_scored` says that `testdata.yaml` files score the problem.
pub fn read(
    problem: &mut Problem,
    package: &PackageSettings,
    is_legacy_scored: bool,
    dialect: Option<Dialect>,
    context: &LoadContext,
) -> Result<()> {
    let by_groups = is_legacy_scored && dialect != Some(Dialect::Domjudge);
    let (root, top) = (problem.meta.root.clone(), problem.meta.root.join("submissions"));
    let file =
        YamlFile::read(top.join("submissions.yaml"), context.bounds()).unwrap_or_else(|error| {
            problem.left_out.push(format!("the rules of submissions.yaml: {error:#}"));
            YamlFile::default()
        });
    let has_rules = !package.is_legacy && !is_legacy_scored;
    let (mut names, mut unapplied) = (Vec::new(), Vec::new());
    for path in submission_paths(&root, context) {
        let name = path.strip_prefix(&top)?.to_string_lossy().into_owned();
        names.push(name.clone());
        let program = match optional_program(problem, &path, false, package, context) {
            Ok(program) if dialect == Some(Dialect::Bapctools) => {
                Program { constants: Constants::default(), ..program }
            }
            Ok(program) => program,
            Err(reason) => {
                problem.left_out.push(reason);
                continue;
            }
        };
        let folder = name.split('/').next().unwrap_or_default();
        let annotation = Annotation::read(&path, context)?;
        let mut filed =
            JurySubmission::new(program, expectation(problem, folder, annotation, by_groups));
        let mut is_model = false;
        if has_rules {
            let cases = &problem.tests.cases;
            let mut rules = SubmissionRules::read(&file, &name, cases).or_else(|error| {
                unapplied.push(format!("the rules for submissions/{name}: {error:#}"));
                SubmissionRules::read(&YamlFile::default(), &name, cases)
            })?;
            unapplied.append(&mut rules.left_out);
            is_model = rules.is_model;
            apply(rules, &mut filed);
        }

        let label = &filed.program.label;
        if filed.expectation == (Expectation { by_groups, ..Expectation::default() }) {
            problem.left_out.push(format!("{label}: nothing says what verdict it must get"));
        } else if let Some(code) =
            filed.program.language.as_ref().filter(|code| !context.languages.contains_key(*code))
        {
            problem
                .left_out
                .push(format!("{label}: it is in {code}, which the judge does not know"));
        } else {
            if is_model {
                problem.jury.solver.get_or_insert(filed.program.clone());
            }
            problem.jury.submissions.push(filed);
        }
    }
    if has_rules {
        unapplied.extend(rules::unmatched_patterns(&file, &names));
    } else if file.exists() {
        unapplied.push("submissions.yaml: it is not part of the legacy format".into());
    }
    unapplied.sort();
    unapplied.dedup();
    problem.left_out.extend(unapplied);
    Ok(())
}
