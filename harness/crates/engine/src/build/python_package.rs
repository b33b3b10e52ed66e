//! Starts a hand-in's Python program as a module of its package, if its imports need that.

use std::path::Path;

use judge_languages::Language;
use judge_languages::notebook::FAMILY;

use super::sources::{DRIVERS_FOLDER, Sources};

const DRIVER: &str = include_str!("../../drivers/package.py");

/// The full name of what each line imports. An indented import may have a fallback, and is left out.
fn imports(code: &str) -> Vec<String> {
    let mut names = Vec::new();
    for line in code.lines().filter(|line| !line.starts_with(char::is_whitespace)) {
        let words = line.split([' ', ',', '(', ';']).filter(|word| !word.is_empty());
        match Vec::from_iter(words)[..] {
            ["import", module, ..] => names.push(module.into()),
            ["from", module, "import", ref rest @ ..] => {
                names.push(module.into());
                if !module.starts_with('.') {
                    names.extend(rest.first().map(|member| format!("{module}.{member}")));
                }
            }
            _ => {}
        }
    }
    names
}

/// The package's name, and how many folders below it the main file lies.
fn package(sources: &Sources, row: &Language) -> Option<(String, usize)> {
    let (top, files) = (&sources.whole.as_ref()?.top_name, &sources.files.contents);
    let names = imports(&row.syntax().without_comments(&sources.files.text(&sources.main)));
    let folders = Vec::from_iter(sources.main.ancestors().skip(1));
    // The copy's top folder has lost its name, so `src.aid` is not found there.
    let is_below_top = |name: &String| {
        let Some((first, rest)) = name.split_once('.') else { return false };
        let path = rest.replace('.', "/");
        let is_staged = |end| files.contains_key(Path::new(&format!("{path}{end}")));
        first == top && (is_staged(".py") || is_staged("/__init__.py"))
    };
    let hides_top = |path: &Path| path.starts_with(top) || path == Path::new(&format!("{top}.py"));
    if names.iter().any(is_below_top) && !files.keys().any(|path| hides_top(path)) {
        return Some((top.clone(), folders.len() - 1));
    }
    let dots = |name: &String| name.len() - name.trim_start_matches('.').len();
    let mut depth = names.iter().map(dots).max()?.checked_sub(1)?;
    while folders.get(depth + 1).is_some_and(|above| files.contains_key(&above.join("__init__.py")))
    {
        depth += 1;
    }
    let name = folders.get(depth)?.file_name().map_or(top.into(), |name| name.to_string_lossy());
    Some((name.replace(['.', '{'], "_"), depth))
}

/// Stages the driver if the program needs it, and gives the words that start the program through it.
pub fn stage(sources: &mut Sources, row: &Language) -> Option<Vec<String>> {
    if row.rules.family != FAMILY || sources.grader.is_some() {
        return None;
    }
    let (name, depth) = package(sources, row)?;
    let path = format!("{DRIVERS_FOLDER}/package.py");
    sources.files.contents.insert(path.clone().into(), DRIVER.into());
    Some(vec![format!("{{dir}}/{path}"), "{main}".into(), name, depth.to_string()])
}
