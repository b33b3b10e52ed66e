//! Starts a hand-in's Python program as a module of its package, if its imports need that.

use std::path::Path;

use judge_languages::Language;
use judge_languages::notebook::FAMILY;

use super::sources::{DRIVERS_FOLDER, Sources};

const DRIVER: &str = include_str!("../../drivers/package.py");

/// The full name of what each line imports.
fn imports(code: &str) -> Vec<String> {
    let mut names = Vec::new();
    for line in code.lines().map(str::trim_start) {
        let words = line.split([' ', ',', '(', ';']).filter(|word| !word.is_empty());
        match Vec::from_iter(words)[..] {
            ["import", module, ..] => names.push(module.into()),
            ["from", module, "import", ref rest @ ..] => {
                names.push(module.into());
                // In `from calc import calc`, the member is as likely a function of `calc.py`.
                if let Some(member) = rest.first()
                    && !module.starts_with('.')
                    && *member != module
                {
                    names.push(format!("{module}.{member}"));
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
    // Beside `calc/main.py`, the name `calc` means `calc/calc.py`, which has no `calc.aid` in it.
    for (depth, folder) in folders.iter().enumerate() {
        let Some(own) = folder.file_name().map(|name| name.to_string_lossy()) else { continue };
        let is_member = |name: &String| {
            let rest = name.strip_prefix(&*own).and_then(|rest| rest.strip_prefix('.'));
            let path = |end| folder.join(format!("{}{end}", rest.unwrap_or("").replace('.', "/")));
            rest.is_some()
                && [".py", "/__init__.py"].iter().any(|end| files.contains_key(&path(end)))
        };
        let is_hidden = files.contains_key(&sources.main.with_file_name(format!("{own}.py")));
        if is_hidden && names.iter().any(is_member) {
            return Some((own.into(), depth));
        }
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
    // A new interpreter, as `multiprocessing` starts, finds a package only by its folder's name.
    let is_top = depth + 1 == sources.main.iter().count();
    if is_top && !name.is_empty() && name != DRIVERS_FOLDER {
        sources.move_paths(|path| Path::new(&name).iter().chain(path).collect());
    }
    let path = format!("{DRIVERS_FOLDER}/package.py");
    sources.files.contents.insert(path.clone().into(), DRIVER.into());
    Some(vec![format!("{{dir}}/{path}"), "{main}".into(), name, depth.to_string()])
}
