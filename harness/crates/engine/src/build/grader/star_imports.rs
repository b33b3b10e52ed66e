//! Keeps a Python grader's `from solution import *` from replacing the names that it relies on.
//!
//! A student cannot know those names, and may well have a variable `list` or a helper `read`.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;

use judge_base::text;
use judge_languages::{Language, Token, ids};

use super::files::Grader;
use crate::build::sources::Sources;
use crate::build::{BuildFailure, Builder};

const DRIVER: &str = include_str!("../../../drivers/judge_star.py");

/// Each statement that imports all of a module, with the module's name.
fn star_imports<'a>(code: &'a str, row: &'a Language) -> Vec<(Range<usize>, &'a str)> {
    let (tokens, mut found) = (Vec::from_iter(row.syntax().code(code)), Vec::new());
    for [from, module, import, star] in tokens.array_windows::<4>() {
        if [from.text, import.text, star.text] == ["from", "import", "*"] {
            found.push((from.start..star.bytes().end, module.text));
        }
    }
    found
}

/// Those of the `names` that the code uses, other than as attributes.
fn used(mut names: BTreeSet<String>, code: &str, row: &Language) -> BTreeSet<String> {
    let tokens = Vec::from_iter(row.syntax().code(code));
    let is_use =
        |[before, token]: &[Token; 2], name: &str| token.text == name && before.text != ".";
    names.retain(|name| tokens.array_windows().any(|pair| is_use(pair, name)));
    names
}

/// What the submission's sources define, or with `only_functions`, their functions.
fn submitted_names(sources: &Sources, grader: &Grader, only_functions: bool) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for path in sources.files.contents.keys() {
        if grader.is_source(path) && !grader.files.contents.contains_key(path) {
            let code = sources.files.text(path);
            let tokens = Vec::from_iter(grader.row.syntax().code(&code));
            let is_function = |name: &String| {
                tokens.array_windows().any(|[def, own]| def.text == "def" && own.text == name)
            };
            let offered = grader.row.offered_names(&code).into_iter();
            names.extend(offered.filter(|name| !only_functions || is_function(name)));
        }
    }
    names
}

/// What a piece of code defines or imports by name.
fn bound_names(code: &str, row: &Language) -> BTreeSet<String> {
    let mut names = row.offered_names(code);
    for line in code.lines().filter(|line| line.starts_with("from ") || line.starts_with("import "))
    {
        let words = row.syntax().code(line).skip_while(|token| token.text != "import");
        names.extend(words.map(|token| token.text.to_owned()));
    }
    names
}

impl Builder {
    /// Rewrites the grader's statements that import all of a submitted module. Gives the reason why a
    /// failure may not be the submission's, if there is one.
    pub(super) fn guard_star_imports(
        &self,
        grader: &mut Grader,
        sources: &Sources,
    ) -> Result<Option<String>, BuildFailure> {
        let (row, mut doubt) = (grader.row, None);
        if row.rules.family != ids::PYTHON {
            return Ok(None);
        }
        let is_submitted = |module: &str| {
            let path = grader.main.with_file_name(grader.file_name(module));
            sources.files.contents.contains_key(&path) && !grader.files.contents.contains_key(&path)
        };
        let mut changed = Vec::<(PathBuf, Vec<u8>)>::new();
        for path in grader.files.contents.keys().filter(|path| grader.is_source(path)) {
            let code = grader.files.text(path);
            let mut imports = star_imports(&code, row);
            imports.retain(|(_, module)| is_submitted(module));
            let Some((last, _)) = imports.last() else { continue };
            // A name of the grader's is the students' to write if the reference writes it.
            let reference = grader.reference_text().map(|text| row.offered_names(&text));
            let is_known = reference.is_some();
            let offered = reference.unwrap_or_else(|| submitted_names(sources, grader, false));
            let asked = used(offered, &code, row);
            if !is_known {
                let own = bound_names(&code[..last.start], row);
                let functions = submitted_names(sources, grader, true);
                for name in &asked {
                    if own.contains(name)
                        || (functions.contains(name)
                            && self.is_built_in(&sources.language, name)?)
                    {
                        doubt = Some(format!(
                            "the submission's {} replaces the one that the grader {} has; put a solution \
                             in submissions/accepted, or list the names in place of `import *`",
                            text::inline(name),
                            text::inline(grader.name())
                        ));
                    }
                }
            }
            let asked = Vec::from_iter(asked).join(" ");
            let mut new = code.to_string();
            for (bytes, module) in imports.into_iter().rev() {
                // It stays one line, so that a traceback has the grader's own line numbers.
                let guarded = format!(
                    "import judge_star; judge_star = judge_star.Names(globals(), '{asked}'.split()); \
                     from {module} import *; judge_star.restore()"
                );
                new.replace_range(bytes, &guarded);
            }
            changed.push((path.clone(), new.into()));
            changed.push((grader.main.with_file_name("judge_star.py"), DRIVER.into()));
        }
        grader.files.contents.extend(changed);
        Ok(doubt)
    }
}
