//! Adds the judge's own code to a submission: a driver that calls its function, or one that marks
//! where it asks for input. The drivers are in this crate's `drivers` folder, and are embedded in the binary.

use std::path::{Path, PathBuf};

use judge_model::{JudgingRules, Task};

use super::BuildFailure;
use super::plan::BuildPlan;
use super::sources::Sources;

/// Java needs a folder that is named as the drivers' package.
const FOLDER: &str = "judgedriver";

macro_rules! driver {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../languages/drivers/", $name)))
    };
}

pub fn add(mut plan: BuildPlan, rules: &JudgingRules) -> Result<BuildPlan, BuildFailure> {
    match (&mut plan, &rules.task) {
        (BuildPlan::Compile(sources), Task::Function(name)) => call_function(sources, name)?,
        (_, Task::Function(_)) => return Err(no_function_driver()),
        (BuildPlan::Compile(sources), _) if rules.removes_prompts() => mark_prompts(sources),
        _ => {}
    }
    Ok(plan)
}

/// The language's `run` line, with the driver in the place of the submission if there is one.
pub fn run_line(line: &[String], sources: &Sources) -> Vec<String> {
    let start = line.iter().rposition(|word| word == "{main}" || word == "{class}");
    match start.filter(|_| !sources.driver.is_empty()) {
        Some(at) => [&line[..at], &sources.driver, &line[at + 1..]].concat(),
        None => line.to_vec(),
    }
}

fn no_function_driver() -> BuildFailure {
    let why = "the problem calls a function, which must be in a source file of Python, JavaScript or Java";
    BuildFailure::Unsupported(why.into())
}

fn stage(sources: &mut Sources, (name, text): (&str, &str)) -> PathBuf {
    let path = Path::new(FOLDER).join(name);
    sources.files.contents.insert(path.clone(), text.into());
    path
}

/// Has the interpreter start the driver, whose first argument is the submission.
fn start_script(sources: &mut Sources, driver: (&str, &str)) {
    let path = stage(sources, driver);
    sources.driver = vec![format!("{{dir}}/{}", path.display()), "{main}".into()];
}

fn start_class(sources: &mut Sources, driver: (&str, &str), argument: &str) {
    let path = stage(sources, driver);
    let class = path.with_extension("").to_string_lossy().replace('/', ".");
    sources.units.push(path);
    sources.driver = vec![class, argument.into()];
}

fn call_function(sources: &mut Sources, name: &str) -> Result<(), BuildFailure> {
    // In a folder, the function need not be in the file that would start the program.
    let mentions = |path: &&PathBuf| sources.files.text(path).contains(name);
    let holder = [&sources.main].into_iter().chain(&sources.units).find(mentions);
    sources.main = holder.unwrap_or(&sources.main).clone();
    match sources.language.as_str() {
        "python" | "pypy" => start_script(sources, driver!("function.py")),
        "javascript" => start_script(sources, driver!("function.cjs")),
        "java" => start_class(sources, driver!("FunctionDriver.java"), "{dir}"),
        _ => return Err(no_function_driver()),
    }
    sources.driver.push(name.into());
    Ok(())
}

fn mark_prompts(sources: &mut Sources) {
    // The C driver's `stdin` is no real file, which these calls need.
    let needs_real_stdin = sources.units.iter().any(|unit| {
        let text = sources.files.text(unit);
        ["freopen", "wscanf", "getwchar", "fgetws"].iter().any(|call| text.contains(call))
    });
    match sources.language.as_str() {
        "python" | "pypy" => start_script(sources, driver!("prompts.py")),
        "java" => start_class(sources, driver!("PromptDriver.java"), "{class}"),
        language @ ("c" | "cpp") if !needs_real_stdin => {
            let name = format!("prompts.{language}");
            let path = stage(sources, (&name, driver!("prompts.c").1));
            sources.units.push(path);
        }
        _ => {}
    }
}
