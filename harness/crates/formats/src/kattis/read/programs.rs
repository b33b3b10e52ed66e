//! A package's programs, and the validators among them.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use judge_base::{Size, clean, skip, text, walk};
use judge_languages::is_named_main;
use judge_model::{Checker, Problem, Program, Protocol, Source, Task, Tool};

use super::settings::PackageSettings;
use crate::context::{LoadContext, label_in};
use crate::kattis::languages::{is_in_other_language, is_with_library, language_ids};
use crate::reading::jury;
use crate::reading::package_files::PackageFiles;

/// A program's sources in the languages that we know, with their text.
pub fn sources(path: &Path, context: &LoadContext) -> Result<Vec<(PathBuf, String)>> {
    let listing = walk::files(path, context.bounds(), |_| false)?;
    ensure!(listing.notes.is_empty(), "{}", listing.notes.join("\n"));
    let known = listing.files.iter().filter(|file| context.is_source(&file.path));
    known
        .map(|file| Ok((file.path.clone(), clean::read_text(file.usable()?, Size::mib(64))?)))
        .collect()
}

/// The program at `path`, or why it cannot be run. Only a tool may have `build` and `run` scripts.
pub fn program(
    problem: &Problem,
    path: &Path,
    is_tool: bool,
    package: &PackageSettings,
    context: &LoadContext,
) -> Result<Result<Program, String>> {
    let label = label_in(problem, path, context);
    if !walk::exists_within(path, context.bounds())? {
        return Ok(Err(format!("{label}: it is a link that leads nowhere")));
    }
    let mut program = Program {
        reach: context.source_folders(),
        constants: package.constants.clone(),
        limits_names: package.limits_names,
        has_scripts: is_tool && ["build", "run"].iter().any(|name| path.join(name).is_file()),
        ..Program::new(&label, Source::Path(path.to_owned()))
    };
    if program.has_scripts {
        return Ok(Ok(program));
    }
    let sources = sources(path, context)?;
    let may_be_outputs = !is_tool && matches!(problem.rules.task, Task::OutputOnly);
    if sources.is_empty() && !may_be_outputs {
        return Ok(Err(format!("{label}: it is in no language that the judge knows")));
    }
    for (path, source) in &sources {
        let Some(language) = context.language_of(path) else { continue };
        // A legacy package need not say which version of a language it means.
        if let Some(older) = language.rules.older_version
            && (older.is_declared)(source).unwrap_or_else(|| {
                package.is_legacy && (older.is_needed)(source, language.syntax())
            })
        {
            return Ok(Ok(Program {
                language: Some(older.id.into()),
                language_if_installed: None,
                ..program
            }));
        }
        if !is_tool && let Some(runtime) = language.rules.contest_runtime {
            program.language_if_installed = Some(runtime.into());
        }
    }
    Ok(Ok(program))
}

/// Like [`program`], for one that the problem can be judged without. Whatever is wrong with it, only it is lost.
pub fn optional_program(
    problem: &Problem,
    path: &Path,
    is_tool: bool,
    package: &PackageSettings,
    context: &LoadContext,
) -> Result<Program, String> {
    let label = label_in(problem, path, context);
    if let Some(why) = package.ignores(path.strip_prefix(&problem.meta.root).unwrap_or(path)) {
        return Err(format!("{label}: {why}"));
    }
    let found = if is_tool && path.extension().is_some_and(|end| end == "ctd") {
        checktestdata(problem, path, package, context)
    } else {
        program(problem, path, is_tool, package, context)
    };
    found.unwrap_or_else(|error| Err(format!("{label}: {error:#}")))
}

/// A `.ctd` grammar as a validator, or why it cannot be run.
fn checktestdata(
    problem: &Problem,
    path: &Path,
    package: &PackageSettings,
    context: &LoadContext,
) -> Result<Result<Program, String>> {
    let files = PackageFiles::new(problem, context);
    let (label, grammar) = (files.label(path), files.text(path)?.unwrap_or_default());
    if package.constants.fill(&grammar) != grammar {
        return Ok(Err(format!("{label}: constants are not filled in in a .ctd file")));
    }
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let is_installed =
        |name: &&str| std::env::split_paths(&folders).any(|folder| folder.join(name).is_file());
    // The second is the name under which PyPI's package installs it.
    let Some(tool) = ["checktestdata", "pyctd"].into_iter().find(is_installed) else {
        return Ok(Err(format!(
            "{label}: checktestdata is not installed; `pip install checktestdata` gives it"
        )));
    };
    let line = format!("{tool} {}", text::shell_word(&path.to_string_lossy()));
    Ok(Ok(Program::new(label, Source::Command(line))))
}

/// The programs that a folder holds side by side.
pub fn side_by_side(folder: &Path, context: &LoadContext) -> Vec<PathBuf> {
    let is_text = |path: &Path| path.extension().is_some_and(|end| end == "md" || end == "txt");
    let is_header = |path: &Path| path.is_file() && context.is_header(path);
    let is_ignored = |path: &Path| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"-"))
            // BAPCtools turns a program off in this way.
            || path.extension().is_some_and(|end| end == "template" || end == "disabled")
    };
    let mut paths = walk::entries(folder);
    paths.retain(|path| {
        !(is_header(path) || is_text(path) || is_ignored(path) || skip::generated(path).is_some())
    });
    paths
}

/// Whether `path` is a program in none of the format's languages. Kattis passes over such a thing.
fn is_leftover(path: &Path, context: &LoadContext) -> bool {
    let could_run = |file: &Path| {
        context.is_source(file)
            || is_in_other_language(file)
            || ["build", "run"].iter().any(|name| file.ends_with(name))
    };
    path.exists()
        && walk::files(path, context.bounds(), |_| false).is_ok_and(|listing| {
            listing.notes.is_empty() && !listing.files.iter().any(|file| could_run(&file.path))
        })
}

/// Takes what is no program out of `paths`, with a note, as long as a program remains.
pub fn drop_leftovers(paths: &mut Vec<PathBuf>, problem: &mut Problem, context: &LoadContext) {
    let (leftovers, programs): (Vec<_>, Vec<_>) =
        paths.iter().cloned().partition(|path| is_leftover(path, context));
    if programs.is_empty() {
        return;
    }
    for path in leftovers {
        let note = format!("skipped {}: it is no program", label_in(problem, &path, context));
        problem.notes.push(note);
    }
    *paths = programs;
}

/// The programs in the folders of `submissions/`.
pub fn submission_paths(root: &Path, context: &LoadContext) -> Vec<PathBuf> {
    let folders = side_by_side(&root.join("submissions"), context);
    folders
        .iter()
        .filter(|path| path.is_dir())
        .flat_map(|path| side_by_side(path, context))
        .collect()
}

fn output_validators(
    problem: &Problem,
    package: &PackageSettings,
    context: &LoadContext,
) -> Vec<PathBuf> {
    let (single, several) =
        (problem.meta.root.join("output_validator"), problem.meta.root.join("output_validators"));
    let programs_in = |folder: &Path| {
        let mut paths = side_by_side(folder, context);
        paths.retain(|path| package.ignores(path.strip_prefix(folder).unwrap_or(path)).is_none());
        paths
    };
    match &programs_in(&single)[..] {
        [] if package.is_legacy && !package.is_custom => Vec::new(),
        [] => programs_in(&several),
        [only] if only.is_dir() => vec![only.clone()],
        _ => vec![single],
    }
}

fn starts_program(path: &Path, source: &str, context: &LoadContext) -> bool {
    match context.language_of(path) {
        Some(_) if context.is_header(path) => false,
        Some(language) if language.main.is_some() => language.has_main(source),
        _ => is_named_main(path),
    }
}

pub fn read(problem: &mut Problem, package: &PackageSettings, context: &LoadContext) -> Result<()> {
    let root = problem.meta.root.clone();
    let mut tools = Vec::new();
    let mut paths = output_validators(problem, package, context);
    drop_leftovers(&mut paths, problem, context);
    for path in paths {
        match program(problem, &path, true, package, context)? {
            Ok(program) => tools.push(Tool { program, protocol: Protocol::Kattis }),
            Err(reason) => bail!("cannot run the output validator {reason}"),
        }
    }
    let is_interactor = package.is_interactive || problem.rules.passes > 1;
    package.domjudge.ensure_programs_are_here(&root, !tools.is_empty(), is_interactor)?;
    let needs_one = package.is_custom || is_interactor;
    ensure!(
        !(needs_one && tools.is_empty()),
        "{} asks for its own output validator, but has none",
        root.join("problem.yaml").display()
    );
    if tools.is_empty() && !side_by_side(&root.join("output_validators"), context).is_empty() {
        problem.add_doubt(
            "skipped output_validators/: problem.yaml does not say `validation: custom`; say so, or remove the folder".into(),
        );
    }
    if package.is_interactive {
        ensure!(
            tools.len() == 1,
            "{} is interactive, so it must have one output validator",
            root.display()
        );
        problem.rules.task = tools.pop().map_or(Task::Batch, Task::Interactive);
    } else if !tools.is_empty() {
        problem.rules.checker = Checker::Programs(tools);
    }

    for folder in ["input_validators", "input_format_validators"] {
        for path in side_by_side(&root.join(folder), context) {
            let validator = optional_program(problem, &path, true, package, context);
            jury::add_validator(problem, validator);
        }
    }
    if root.join("static_validator").exists() {
        problem.add_doubt("skipped static_validator/: checks of a submission's source are not run; remove it to do without them".into());
    }
    read_included(problem, package, context)
}

fn read_included(
    problem: &mut Problem,
    package: &PackageSettings,
    context: &LoadContext,
) -> Result<()> {
    let allowed = package.yaml.get("languages").words()?;
    let included = &mut problem.rules.included;
    included.limits_names = package.limits_names;
    for folder in walk::entries(&problem.meta.root.join("include")) {
        let code = folder.file_name().unwrap_or_default().to_string_lossy();
        // A source is in the plain language, unless the problem asks for the one with a library.
        if !folder.is_dir() || (is_with_library(&code) && !allowed.iter().any(|own| *own == code)) {
            continue;
        }
        walk::all_within(&folder, context.bounds())?;
        for (path, source) in sources(&folder, context)? {
            if included.counts(path.strip_prefix(&folder)?)
                && starts_program(&path, &source, context)
            {
                included.drivers.push(path);
            }
        }
        included.folders.extend(language_ids(&code).into_iter().map(|id| (id, folder.clone())));
    }
    included.constants = package.constants.clone();
    Ok(())
}
