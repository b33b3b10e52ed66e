//! Adds the judge's own code to a submission: a driver that calls its function, serves its tests, runs
//! a prelude or marks where it asks for input. Each language's rules hold its drivers.

use std::path::Path;

use judge_languages::crash_guard::GuardStart;
use judge_languages::{Driver, DriverStart, Language, SitePrelude, TestRunner};
use judge_model::{JudgingRules, Prelude, Task};

use super::sources::{DRIVERS_FOLDER, SUITE_FOLDER, Sources};
use super::{BuildFailure, python_package};

/// This word of a command line stands for the start of the language's kit.
pub const KIT: &str = "{kit}";

/// Adds the driver that the problem's `rules` call for, if any.
pub fn add(
    sources: &mut Sources,
    row: &Language,
    rules: &JudgingRules,
) -> Result<(), BuildFailure> {
    if let Some(mode) = kit_mode(row, rules) {
        start_through_kit(sources, mode, rules)?;
        wrap_in_prompt_driver(sources, row, rules);
        return Ok(());
    }
    match (&rules.prelude, row.rules.leetcode) {
        (None, _) => {}
        (Some(Prelude::LeetCode), Some(site)) => add_site_prelude(sources, row, site),
        (Some(prelude), _) => return Err(no_prelude(prelude)),
    }
    if let Task::UnitTests(_) = rules.task {
        // Tests that are built with the submission have brought their runner.
        if !has_joined_tests(rules) || !matches!(row.rules.test_runner, Some(TestRunner::Joined(_)))
        {
            do_without(rules)?;
        }
    } else if let Task::Function(name) = &rules.task {
        let driver = row.rules.function_driver.ok_or_else(no_function_driver)?;
        stage(sources, driver);
        let prelude = if rules.prelude.is_some() { "leetcode" } else { "" };
        sources.driver.extend([name, loading(rules), prelude].map(String::from));
        sources.driver.extend(row.declared_types(&sources.files.text(&sources.main)));
    } else if let Some(words) = python_package::stage(sources, row) {
        sources.driver = words;
        wrap_in_prompt_driver(sources, row, rules);
    } else if rules.removes_prompts() {
        add_prompt_driver(sources, row);
    }
    Ok(())
}

/// Adds the language's crash guard to a tool, if it cannot be attached to a run.
pub fn link_crash_guard(sources: &mut Sources, row: &Language) {
    if let Some(guard) = row.rules.crash_guard
        && guard.start == GuardStart::Linked
    {
        stage_helper(sources, guard.files[0].0, guard.files[0].1, true);
        // Units start in the order in which they are linked.
        sources.units.rotate_right(1);
    }
}

/// Whether this word of a `run` line is the program that an interpreter starts.
fn names_program(word: &str) -> bool {
    word == "{main}" || word == "{class}" || word.starts_with("{stem}.")
}

fn has_joined_tests(rules: &JudgingRules) -> bool {
    rules.task.suite().is_some_and(|suite| suite.joined.is_some())
}

fn loading(rules: &JudgingRules) -> &'static str {
    if rules.forgives_top_level { "forgiving" } else { "strict" }
}

fn add_site_prelude(sources: &mut Sources, row: &Language, site: SitePrelude) {
    let suite = Path::new(DRIVERS_FOLDER).join(SUITE_FOLDER);
    for path in Vec::from_iter(sources.files.contents.keys().cloned()) {
        let is_driver = path.starts_with(DRIVERS_FOLDER) && !path.starts_with(&suite);
        if (row.is_source(&path) || path == sources.main) && !is_driver {
            let text = (site.add_imports)(&sources.files.text(&path), row.syntax());
            sources.files.contents.insert(path, text.into_bytes());
        }
    }
    for &(name, text) in site.files {
        stage_helper(sources, name, text, true);
    }
}

fn wrap_in_prompt_driver(sources: &mut Sources, row: &Language, rules: &JudgingRules) {
    if rules.removes_prompts() {
        let inner = std::mem::take(&mut sources.driver);
        add_prompt_driver(sources, row);
        // That driver runs the script which it is given, and now that is the other driver.
        sources.driver.pop();
        sources.driver.extend(inner);
    }
}

fn add_prompt_driver(sources: &mut Sources, row: &Language) {
    let Some(driver) = row.rules.prompt_driver else { return };
    let conflicts = sources.units.iter().any(|unit| {
        let text = sources.files.text(unit);
        driver.conflicts_with.iter().any(|call| text.contains(call))
    });
    if !conflicts {
        stage(sources, driver);
    }
}

pub fn has_prompt_driver(sources: &Sources, row: &Language) -> bool {
    let path =
        row.rules.prompt_driver.map(|driver| Path::new(DRIVERS_FOLDER).join(driver.file_name));
    path.is_some_and(|path| sources.files.contents.contains_key(&path))
}

/// What the language's kit has to do for a problem, if anything.
fn kit_mode(row: &Language, rules: &JudgingRules) -> Option<&'static str> {
    row.rules.kit?;
    match &rules.task {
        Task::Function(_) => Some("call"),
        Task::UnitTests(_) if has_joined_tests(rules) => None,
        Task::UnitTests(_) => Some("tests"),
        _ if rules.prelude.is_some() => Some("program"),
        _ => None,
    }
}

fn start_through_kit(
    sources: &mut Sources,
    mode: &str,
    rules: &JudgingRules,
) -> Result<(), BuildFailure> {
    let prelude = match &rules.prelude {
        None => String::new(),
        Some(Prelude::LeetCode) => "leetcode".into(),
        Some(Prelude::File(path)) => {
            // As a unit it would be compiled, and its mistakes would be the submission's.
            let staged = format!("{DRIVERS_FOLDER}/prelude");
            sources.files.add(staged.clone().into(), path, true)?;
            format!("{{dir}}/{staged}")
        }
    };
    let function = match &rules.task {
        Task::Function(name) => Some(name),
        Task::UnitTests(tests) => tests.function.as_ref(),
        _ => None,
    };
    let loading = loading(rules);
    let words = [KIT, mode, "{main}", &prelude, function.map_or("", String::as_str), loading];
    sources.driver = words.map(String::from).into();
    Ok(())
}

/// Refuses a program that can take no driver, if the problem needs one.
pub fn do_without(rules: &JudgingRules) -> Result<(), BuildFailure> {
    match (&rules.task, &rules.prelude) {
        (Task::UnitTests(tests), _) => Err(BuildFailure::Unsupported(format!(
            "the problem's tests need source files in their language, {}",
            tests.language
        ))),
        (_, Some(prelude)) => Err(no_prelude(prelude)),
        (Task::Function(_), None) => Err(no_function_driver()),
        _ => Ok(()),
    }
}

fn no_prelude(prelude: &Prelude) -> BuildFailure {
    let languages = match prelude {
        Prelude::LeetCode => "Python or Java",
        Prelude::File(_) => "Python",
    };
    BuildFailure::Unsupported(format!("the problem has a prelude, which needs {languages}"))
}

/// The language's `run` line, with the driver in the place of the submission if there is one.
pub fn run_line(line: &[String], sources: &Sources) -> Vec<String> {
    match line.iter().rposition(|word| names_program(word)) {
        Some(at) if !sources.driver.is_empty() => {
            [&line[..at], &sources.driver, &line[at + 1..]].concat()
        }
        _ => line.to_vec(),
    }
}

fn no_function_driver() -> BuildFailure {
    let why = "the problem calls a function, which must be in a source file of Python, JavaScript or Java";
    BuildFailure::Unsupported(why.into())
}

pub fn stage_helper(sources: &mut Sources, name: &str, text: &str, is_unit: bool) {
    let path = Path::new(DRIVERS_FOLDER).join(name);
    sources.files.contents.insert(path.clone(), text.into());
    if is_unit {
        sources.units.push(path);
    }
}

pub fn stage(sources: &mut Sources, driver: Driver) {
    for &(name, text) in driver.helpers {
        stage_helper(sources, name, text, matches!(driver.start, DriverStart::Class(_)));
    }
    let path = Path::new(DRIVERS_FOLDER).join(driver.file_name);
    sources.files.contents.insert(path.clone(), driver.text.into());
    match driver.start {
        DriverStart::Script => {
            sources.driver = vec![format!("{{dir}}/{}", path.display()), "{main}".into()];
        }
        DriverStart::Class(argument) => {
            let class = path.with_extension("").to_string_lossy().replace('/', ".");
            sources.driver = vec![class, argument.into()];
            sources.units.push(path);
        }
        DriverStart::Linked => sources.units.push(path),
    }
}
