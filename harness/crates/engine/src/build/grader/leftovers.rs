//! Explains the failure of a submission that still has the code with which its author tried it.
//! Like any hint, these never change a verdict, and a student may read them.

use std::path::Path;

use judge_languages::{Language, Token, ids};

use crate::build::BuildFailure;
use crate::build::sources::{DRIVERS_FOLDER, JoinedGrader, Sources};

/// The submission's own sources.
fn own_sources<'a>(
    sources: &'a Sources,
    grader: &'a JoinedGrader,
    row: &'a Language,
) -> impl Iterator<Item = &'a Path> {
    let is_own = |path: &&Path| {
        let is_added =
            path.starts_with(DRIVERS_FOLDER) || grader.files.iter().any(|one| one == path);
        row.is_source(path) && !is_added
    };
    sources.files.contents.keys().map(|path| path.as_path()).filter(is_own)
}

/// Puts the cause before a compiler's complaint of a second `main`, which few beginners can read.
pub fn explain_main(
    failure: BuildFailure,
    sources: &Sources,
    grader: &JoinedGrader,
    row: &Language,
) -> BuildFailure {
    let said = failure.message();
    let complains = said.lines().any(|line| {
        let is_about_main = line.split(|c: char| !c.is_alphanumeric()).any(|word| word == "main");
        let is_second = ["multiple definition", "redefinition", "redeclar", "conflicting"];
        (is_about_main && is_second.iter().any(|words| line.contains(words)))
            || line.contains("duplicate class")
    });
    if !complains {
        return failure;
    }
    for path in own_sources(sources, grader, row) {
        let text = sources.files.text(path);
        if row.has_main(&text)
            && let Some(main) = row.syntax().code(&text).find(|token| token.text == "main")
        {
            // In a compiler's own form, so that feedback takes it for a line about the student's file.
            return BuildFailure::rejected(format!(
                "{}:{}: error: remove this `main`: the problem has its own, which calls your code\n{said}",
                path.display(),
                main.line
            ));
        }
    }
    failure
}

/// A hint for a Python submission that reads, prints or calls `main` as soon as it is imported.
pub fn top_level_code(sources: &Sources, grader: &JoinedGrader, row: &Language) -> Option<String> {
    if row.rules.family != ids::PYTHON {
        return None;
    }
    own_sources(sources, grader, row).find_map(|path| {
        let text = sources.files.text(path);
        let lines: Vec<_> = text.lines().collect();
        let tokens: Vec<_> = row.syntax().code(&text).collect();
        let [call, _] = tokens.array_windows().find(|[name, next]: &&[Token; 2]| {
            let line = lines.get(name.line - 1).copied().unwrap_or_default();
            let is_outermost = !line.starts_with([' ', '\t']) && !line.starts_with("def ");
            ["input", "print", "main"].contains(&name.text) && next.text == "(" && is_outermost
        })?;
        Some(format!(
            "line {} calls `{}` as soon as the problem's own program imports the file; remove it, \
             or put it under `if __name__ == \"__main__\":`",
            call.line, call.text
        ))
    })
}
