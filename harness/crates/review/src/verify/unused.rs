//! Whether all that the problem holds has an effect: files that nothing reads, and cases that earn no points.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::{text, walk};
use judge_engine::Judge;
use judge_languages::{Languages, is_in_any_language};
use judge_model::{Case, Group, Level, Member, Problem, Program, ScorePolicy, ScoringRule};

use super::findings::Findings;

/// The extensions of statements, pictures, settings, and the notes that packages keep beside a case.
const NOT_DATA_EXTENSIONS: [&str; 25] = [
    "gen",
    "md",
    "tex",
    "pdf",
    "html",
    "png",
    "jpg",
    "jpeg",
    "gif",
    "svg",
    "toml",
    "yaml",
    "yml",
    "json",
    "xml",
    "ini",
    "lock",
    "h",
    "hpp",
    "recipe",
    "desc",
    "hint",
    "interaction",
    "statement",
    "download",
];
/// The stems of files that explain or build a folder, or list its cases.
const NOT_DATA_STEMS: [&str; 8] =
    ["mapping", "gen_summary", "readme", "license", "makefile", "statement", "notes", "gen"];
/// A list of names is cut off at about this many characters.
const LIST_LENGTH: usize = 200;

fn programs(problem: &Problem) -> HashSet<&Program> {
    let files = problem.tests.cases.iter().flat_map(Case::files);
    let recipes = files.filter_map(|file| file.recipe()).chain(&problem.tools.generator_lines);
    (problem.rules.tools().map(|(_, tool)| &tool.program))
        .chain(&problem.tools.validators)
        .chain(&problem.tools.generator)
        .chain(&problem.jury.solver)
        .chain(problem.jury.submissions.iter().map(|filed| &filed.program))
        .chain(recipes.map(|recipe| &recipe.program))
        .collect()
}

fn could_be_data(languages: &Languages, path: &Path) -> bool {
    let is_among = |part: Option<&std::ffi::OsStr>, known: &[&str]| {
        part.is_some_and(|part| known.iter().any(|one| part.eq_ignore_ascii_case(one)))
    };
    !is_among(path.extension(), &NOT_DATA_EXTENSIONS)
        && !is_among(path.file_stem(), &NOT_DATA_STEMS)
        && !is_in_any_language(languages, path)
}

/// Data among the cases that is no case's, and programs in `tools/` or `submissions/` that never run.
fn ignored_files(judge: &Judge, problem: &Problem) -> Result<BTreeSet<PathBuf>> {
    let (root, cases) = (&problem.meta.root, &problem.tests.cases);
    let program_folders = ["tools", "submissions"].map(|name| root.join(name));
    let attachments = root.join("attachments");
    let case_files = cases.iter().flat_map(Case::files);
    let mut used: HashSet<_> =
        case_files.filter_map(|file| Some(file.path()?.to_owned())).collect();
    let mut folders: BTreeSet<_> = used.iter().filter_map(|path| path.parent()).collect();
    folders.extend(problem.meta.case_folder.as_deref());
    let is_outermost = |folder: &Path| !folder.ancestors().skip(1).any(|up| folders.contains(up));

    let mut files = BTreeSet::new();
    let case_parts: HashSet<_> = cases.iter().flat_map(|case| case.options().paths()).collect();
    for folder in
        folders.iter().filter(|at| is_outermost(at) && at.starts_with(root) && at.is_dir())
    {
        let listing = walk::files(folder, root, |entry| {
            case_parts.contains(entry.path())
                || entry.path() == attachments
                || program_folders.iter().any(|at| at == entry.path())
        })?;
        let paths = listing.files.into_iter().map(|file| file.path);
        files.extend(paths.filter(|path| could_be_data(&judge.settings.languages, path)));
    }
    let is_source = |path: &PathBuf| is_in_any_language(&judge.settings.languages, path);
    files.extend(program_folders.iter().flat_map(|folder| walk::entries(folder)).filter(is_source));

    for program in programs(problem) {
        used.extend(program.path().map(Path::to_owned));
        used.extend(judge.builder.files_of(program));
    }
    used.extend(problem.rules.graders.files.iter().map(|(_, path)| path.clone()));
    // A case may keep a sample output beside its answer.
    used.extend(cases.iter().filter_map(|case| Some(case.answer.path()?.with_extension("out"))));
    let used_canonical: HashSet<_> =
        used.iter().filter_map(|path| path.canonicalize().ok()).collect();
    files.retain(|path| !path.canonicalize().is_ok_and(|path| used_canonical.contains(&path)));
    Ok(files)
}

/// Marks the cases below `group` that bear on the score. `required` names the groups that others
/// depend on, and `is_needed` says that an outer group needs every case in this one to pass.
fn mark_scored(group: &Group, required: &HashSet<&str>, is_needed: bool, scored: &mut [bool]) {
    let is_needed = is_needed || required.contains(group.name.as_str());
    let needs_all = matches!(group.rule, ScoringRule::AllOrNothing | ScoringRule::Min);
    let is_needed = is_needed || (needs_all && group.max_score > 0.0);
    for member in &group.members {
        match member {
            Member::Case { index, points } => scored[*index] |= is_needed || *points > 0.0,
            Member::Group(inner) => mark_scored(inner, required, is_needed, scored),
        }
    }
}

fn required_groups<'a>(group: &'a Group, names: &mut HashSet<&'a str>) {
    names.extend(group.requires.iter().map(String::as_str));
    for member in &group.members {
        if let Member::Group(inner) = member {
            required_groups(inner, names);
        }
    }
}

/// The cases, besides the samples, that a submission can fail and still get the full score.
fn unscored_cases(problem: &Problem) -> Vec<&str> {
    let cases = &problem.tests.cases;
    let Some(scoring) = problem.tests.scoring.as_ref().filter(|all| all.max_score > 0.0) else {
        return Vec::new();
    };
    let (mut scored, mut required) = (vec![false; cases.len()], HashSet::new());
    required_groups(scoring, &mut required);
    mark_scored(scoring, &required, false, &mut scored);
    for index in 0..cases.len() {
        scored[problem.tests.run_of(index)] |= scored[index];
    }
    let is_unscored = |&(index, case): &(usize, &Case)| {
        !(scored[problem.tests.run_of(index)]
            || case.sample
            || case.options().scores == ScorePolicy::Required)
    };
    cases.iter().enumerate().filter(is_unscored).map(|(_, case)| &*case.name).collect()
}

/// `problem` is as it was loaded: with all its cases, and with its recipes not yet made.
pub fn check(judge: &Judge, problem: &Problem, findings: &mut Findings) -> Result<()> {
    let unscored = unscored_cases(problem);
    if !unscored.is_empty() {
        let names = text::some_of(&unscored, LIST_LENGTH);
        let message =
            format!("no points depend on {names}: a program can fail there and get the full score");
        findings.add(Level::Warning, "points", message);
    }
    let name = |path: &PathBuf| {
        path.strip_prefix(&problem.meta.root).unwrap_or(path).to_string_lossy().into_owned()
    };
    let ignored: Vec<_> = ignored_files(judge, problem)?.iter().map(name).collect();
    if !ignored.is_empty() {
        let names = text::some_of(&ignored, LIST_LENGTH);
        let message = format!("not part of any case, tool or filed submission: {names}");
        findings.add(Level::Warning, "ignored", message);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statements_settings_and_sources_are_not_data() {
        let languages = judge_languages::built_in_languages();
        for name in ["7.in", "7.txt", "big.a", "12"] {
            assert!(could_be_data(&languages, Path::new(name)), "{name}");
        }
        for name in ["7.desc", "board.PNG", "README", "readme.txt", "testdata.yaml", "make.py"] {
            assert!(!could_be_data(&languages, Path::new(name)), "{name}");
        }
    }

    /// The cases `a` and `b` are each a subtask. `a` is worth nothing, and `b` is worth 100.
    fn two_subtasks(b_requires: &[&str]) -> Problem {
        let subtask = |name, index, max_score| {
            let members = vec![Member::Case { index, points: 0.0 }];
            Group::new(name, members, ScoringRule::AllOrNothing, max_score)
        };
        let (a, mut b) = (subtask("a", 0, 0.0), subtask("b", 1, 100.0));
        b.requires = b_requires.iter().map(|name| name.to_string()).collect();
        let members = vec![Member::Group(a), Member::Group(b)];
        let mut problem = Problem::default();
        problem.tests.cases = ["a", "b"].map(|name| Case::unanswered(name, name.into())).into();
        problem.tests.scoring = Some(Group::new("", members, ScoringRule::Sum, 100.0));
        problem
    }

    #[test]
    fn a_case_is_unscored_only_if_no_points_depend_on_it() {
        assert_eq!(unscored_cases(&two_subtasks(&[])), ["a"]);
        assert!(unscored_cases(&two_subtasks(&["a"])).is_empty());
        let changes: [fn(&mut Problem); 3] = [
            |problem| problem.tests.cases[0].sample = true,
            |problem| problem.tests.cases[1].same_as = Some(0),
            |problem| problem.tests.scoring = None,
        ];
        for (number, change) in changes.into_iter().enumerate() {
            let mut problem = two_subtasks(&[]);
            change(&mut problem);
            assert!(unscored_cases(&problem).is_empty(), "{number}");
        }
    }
}
