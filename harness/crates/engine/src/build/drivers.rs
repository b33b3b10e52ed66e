//! Adds the judge's own code to a submission: a driver that calls its function, or one that marks
//! where it asks for input. Each language's rules hold its drivers.

use std::path::Path;

use judge_languages::{Driver, DriverStart, Language};
use judge_model::{JudgingRules, Task};

use super::BuildFailure;
use super::sources::Sources;

/// Java needs a folder that is named as the drivers' package.
pub const FOLDER: &str = "judgedriver";

/// Adds the driver that the problem's `rules` call for, if any.
pub fn add(
    sources: &mut Sources,
    row: &Language,
    rules: &JudgingRules,
) -> Result<(), BuildFailure> {
    if let Task::Function(name) = &rules.task {
        let driver = row.rules.function_driver.ok_or_else(no_function_driver)?;
        stage(sources, driver);
        sources.driver.push(name.into());
    } else if rules.removes_prompts()
        && let Some(driver) = row.rules.prompt_driver
    {
        let conflicts = sources.units.iter().any(|unit| {
            let text = sources.files.text(unit);
            driver.conflicts_with.iter().any(|call| text.contains(call))
        });
        if !conflicts {
            stage(sources, driver);
        }
    }
    Ok(())
}

/// The language's `run` line, with the driver in the place of the submission if there is one.
pub fn run_line(line: &[String], sources: &Sources) -> Vec<String> {
    match line.iter().rposition(|word| word == "{main}" || word == "{class}") {
        Some(at) if !sources.driver.is_empty() => {
            [&line[..at], &sources.driver, &line[at + 1..]].concat()
        }
        _ => line.to_vec(),
    }
}

pub fn no_function_driver() -> BuildFailure {
    let why = "the problem calls a function, which must be in a source file of Python, JavaScript or Java";
    BuildFailure::Unsupported(why.into())
}

fn stage(sources: &mut Sources, driver: Driver) {
    let path = Path::new(FOLDER).join(driver.file_name);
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
