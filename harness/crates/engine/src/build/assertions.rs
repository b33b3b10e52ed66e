//! Turns on the assertions of a problem's own programs, where their language leaves them off. A
//! checker that rejects by `assert` would otherwise accept everything.

use judge_languages::Language;

use super::sources::Sources;

/// For a tool: all of its assertions.
pub fn enable_all(sources: &mut Sources, row: &Language) {
    sources.keeps_assertions = true;
    add_run_flags(
        sources,
        row,
        row.rules.assertions.run.iter().map(|&flag| flag.to_owned()).collect(),
    );
}

/// For a submission with a grader: the grader's alone, as the submission must run as it does elsewhere.
pub fn enable_graders(sources: &mut Sources, row: &Language) {
    let (Some(grader), Some(flag), Some(class_of)) =
        (&sources.grader, row.rules.assertions.for_class, row.rules.main_class)
    else {
        return;
    };
    let mut flags = vec![format!("{flag}{}", sources.class)];
    for path in grader.files.iter().filter(|path| row.is_source(path)) {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        flags.push(format!("{flag}{}", class_of(&sources.files.text(path), &stem, row.syntax())));
    }
    flags.dedup();
    add_run_flags(sources, row, flags);
}

/// Puts `flags` before the word of the language's `run` line that names the program.
fn add_run_flags(sources: &mut Sources, row: &Language, flags: Vec<String>) {
    if flags.is_empty() {
        return;
    }
    if sources.driver.is_empty() {
        let line = row.run.as_deref().unwrap_or_default();
        sources.driver.push(if line.contains("{class}") { "{class}" } else { "{main}" }.into());
    }
    sources.driver.splice(..0, flags);
}
