//! Keeps apart what a grader and a submission both define, such as a helper `gcd` or a global `n`.
//!
//! A student cannot know the grader's names. A clash fails the build, or for an inline function
//! lets the linker give one side the other's. So the submission's are renamed. The sources only
//! suggest which: a name that the two must share makes the renamed program fail to build.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use judge_base::text;
use judge_languages::{Language, Linking, NameKind, Outline, extension_of};

use crate::build::setup::LanguageSetup;
use crate::build::sources::{DRIVERS_FOLDER, JoinedGrader, Sources};
use crate::build::{BuildFailure, BuildProfile, Runnable};

const SUFFIX: &str = "_own";
/// The linker keeps only one of two functions that are defined with such a word.
const MERGED: [&str; 3] = ["inline", "template", "constexpr"];

/// The submission's sources and headers, and the grader's.
fn sides<'a>(sources: &'a Sources, grader: &JoinedGrader, row: &Language) -> [Vec<&'a Path>; 2] {
    let mut paths = Vec::from_iter(sources.files.contents.keys().map(|path| path.as_path()));
    paths.retain(|path| {
        (row.is_source(path) || row.is_header(path)) && !path.starts_with(DRIVERS_FOLDER)
    });
    let (of_grader, mut own): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|path| grader.files.iter().any(|one| one == path));
    // A hand-in may hold sources that are not built, such as a sample grader.
    let is_unit = |path: &Path| sources.units.iter().any(|unit| unit == path);
    let is_included = !own.iter().any(|path| is_unit(path));
    own.retain(|path| {
        is_unit(path)
            || !row.has_extension(extension_of(path))
            || (is_included && !row.has_main(&sources.files.text(path)))
    });
    [own, of_grader]
}

/// What both sides define outside any class, each with its kind in the submission.
fn clashes(
    sources: &Sources,
    sides: &[Vec<&Path>; 2],
    row: &Language,
) -> BTreeMap<String, NameKind> {
    let outlines = sides.each_ref().map(|paths| {
        Vec::from_iter(paths.iter().map(|path| row.outline(&sources.files.text(path))))
    });
    let of_kind = |kind| {
        let all = outlines.iter().flatten().flat_map(|one| one.exported.iter().chain(&one.private));
        BTreeSet::from_iter(all.filter(|name| name.kind == kind).map(|name| &name.name))
    };
    let (functions, types) = (of_kind(NameKind::Function), of_kind(NameKind::Type));
    // In a source that the grader includes, even what is `static` clashes.
    let is_included = !sources.units.iter().any(|unit| sides[0].contains(&unit.as_path()));
    let defined = |outlines: &[Outline]| {
        let mut found = BTreeMap::new();
        for outline in outlines {
            let private = if is_included { &outline.private[..] } else { &[] };
            for name in outline.exported.iter().chain(private) {
                // A prototype, or a type that is only announced, looks like a variable.
                let is_declaration = name.kind == NameKind::Variable
                    && (functions.contains(&name.name)
                        && outline.declared.iter().any(|one| one.name == name.name)
                        || types.contains(&name.name));
                if !is_declaration && !types.contains(&name.owner) {
                    found.insert((name.owner.clone(), name.name.clone()), name.kind);
                }
            }
        }
        found
    };
    let (mut own, of_grader) = (defined(&outlines[0]), defined(&outlines[1]));
    own.retain(|key, _| of_grader.contains_key(key) && !["main", "operator"].contains(&&*key.1));
    own.into_iter().map(|((_, name), kind)| (name, kind)).collect()
}

/// A name after a dot may be the submission's own member or a library's, as in `list.size()`.
/// Also gives a function among the `names` that the submission never calls, if there is one.
fn renamed(
    sources: &Sources,
    own: &[&Path],
    names: &BTreeMap<String, NameKind>,
    renames_members: bool,
    row: &Language,
) -> (Sources, Option<String>) {
    let (mut changed, mut uses) = (sources.clone(), BTreeMap::<&str, usize>::new());
    for &path in own {
        let code = sources.files.text(path);
        let (mut new, mut copied, mut before, mut include_line) = (String::new(), 0, ["", ""], 0);
        for token in row.syntax().code(&code) {
            if before[1] == "#" && token.text == "include" {
                include_line = token.line;
            }
            let is_librarys = token.line == include_line
                || before == ["std", "::"]
                || (!renames_members && [".", "->"].contains(&before[1]));
            if !is_librarys && let Some((name, _)) = names.get_key_value(token.text) {
                *uses.entry(name).or_default() += 1;
                new.extend([&code[copied..token.bytes().end], SUFFIX]);
                copied = token.bytes().end;
            }
            before = [before[1], token.text];
        }
        if copied > 0 {
            new += &code[copied..];
            let file_name = row.rules.required_name.and_then(|name| name(&new, row.syntax()));
            changed.files.contents.insert(path.into(), new.into());
            if let Some(name) = file_name {
                changed.rename(path, &name);
            }
        }
    }
    uses.retain(|name, count| *count == 1 && names[*name] == NameKind::Function);
    (changed, uses.into_keys().next().map(String::from))
}

/// Builds the joined `sources`. A compile error is always that of the submission as it was written.
pub fn compile_apart(
    setup: &Arc<LanguageSetup>,
    sources: &Sources,
    grader: &JoinedGrader,
    profile: BuildProfile,
) -> Result<Runnable, BuildFailure> {
    let (row, as_written) = (&setup.row, setup.compile(sources, profile));
    let links_by_name = row.rules.includes_text || row.rules.linking == Linking::Classes;
    if !links_by_name || !matches!(as_written, Ok(_) | Err(BuildFailure::Rejected(_))) {
        return as_written;
    }
    let sides = sides(sources, grader, row);
    let has_word = |paths: &[&Path], words: &[&str]| {
        let mut texts = paths.iter().map(|path| sources.files.text(path));
        texts.any(|code| row.syntax().code(&code).any(|token| words.contains(&token.text)))
    };
    // A weak definition is there to be replaced.
    if has_word(&sides[1], &["weak", "__weak__"]) {
        return as_written;
    }
    let mut all = clashes(sources, &sides, row);
    if as_written.is_ok() {
        // Only inline code, a template or a class can have been merged in silence.
        let has_inline = has_word(&sides.concat(), &MERGED);
        all.retain(|_, kind| {
            *kind == NameKind::Type || (has_inline && *kind == NameKind::Function)
        });
    }
    // Each side may spell out a type that one passes to the other.
    let mut without_types = all.clone();
    without_types.retain(|_, kind| *kind != NameKind::Type);
    let mut choices = vec![all, without_types];
    choices.dedup();
    choices.retain(|names| !names.is_empty());
    let mut tried = Vec::new();
    for (names, renames_members) in choices.iter().flat_map(|names| [(names, true), (names, false)])
    {
        let (apart, uncalled) = renamed(sources, &sides[0], names, renames_members, row);
        let digest = apart.digest()?;
        if tried.contains(&digest) {
            continue;
        }
        tried.push(digest);
        match (setup.compile(&apart, profile), uncalled) {
            (Err(BuildFailure::Rejected(_)), _) => {}
            (Ok(_), Some(_)) if as_written.is_ok() => break,
            (Ok(_), Some(name)) => {
                return Err(BuildFailure::Unsupported(format!(
                    "the grader and the submission both define {}, which the submission never \
                     calls; remove the grader's if it is the students' to write, or else rename it",
                    text::inline(name)
                )));
            }
            (build, _) => return build,
        }
    }
    as_written
}
