//! The table of package formats, and the choice among them.
//!
//! A new format is one module, declared in `load/mod.rs`, and one row of [`FORMATS`]. A folder
//! that no row recognises holds loose cases. No loader imports this file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use judge_base::text;
use judge_base::walk::Listing;
use judge_model::{Case, JurySubmission, Problem};

use crate::context::LoadContext;
use crate::{cms, kattis, library_checker, loose, polygon, tps};

struct PackageFormat {
    name: &'static str,
    /// The files that mark a package's root, by which one is noticed among loose cases.
    marks: &'static [&'static str],
    /// Whether a folder is the root of such a package. Another format may use the same marks.
    is_root: fn(&Path) -> bool,
    /// The folders of its cases and programs. A TARGET within one of them means the package.
    folders: &'static [&'static str],
    /// Fills in a problem that has only its name and its root.
    load: fn(&mut Problem, &LoadContext) -> Result<()>,
}

/// The first row that recognises a folder loads it.
const FORMATS: &[PackageFormat] = &[
    PackageFormat {
        name: "Kattis",
        marks: &kattis::MARKS,
        is_root: kattis::is_root,
        folders: &["data", "submissions"],
        load: kattis::load,
    },
    PackageFormat {
        name: "Polygon",
        marks: &[polygon::MARK],
        is_root: polygon::is_root,
        folders: &["tests", "solutions"],
        load: polygon::load,
    },
    PackageFormat {
        name: "CMS",
        marks: &cms::MARKS,
        is_root: cms::is_root,
        folders: &["input", "sol"],
        load: cms::load,
    },
    PackageFormat {
        name: "TPS",
        marks: &[tps::MARK],
        is_root: tps::is_root,
        folders: &["tests", "solution"],
        load: tps::load,
    },
    PackageFormat {
        name: "TPS export",
        marks: &[tps::MARK],
        is_root: tps::is_export_root,
        folders: &["tests", "solutions"],
        load: tps::load_export,
    },
    PackageFormat {
        name: "Library Checker",
        marks: &[library_checker::MARK],
        is_root: library_checker::is_root,
        folders: &["sol"],
        load: library_checker::load,
    },
];

/// The settings files of formats that have no loader, or of packages that lack their folders. Their cases are read as loose ones, with a
/// note, since their limits, checkers and subtasks would otherwise be lost in silence.
const UNREAD_SETTINGS: &[(&str, &str)] = &[
    ("task.yaml", "CMS"),
    ("config.yaml", "Hydro"),
    ("config.yml", "Luogu"),
    ("init.yml", "DMOJ"),
    ("info.toml", "Library Checker"),
    ("info", "QDUOJ"),
];

fn format_of(folder: &Path) -> Option<&'static PackageFormat> {
    FORMATS.iter().find(|format| (format.is_root)(folder))
}

pub fn is_package(folder: &Path) -> bool {
    format_of(folder).is_some()
}

/// The root of the package whose cases or programs the real path `folder` is among.
pub fn enclosing_package(folder: &Path) -> Option<&Path> {
    let owner = |part: &'_ Path| {
        let format = part.parent().and_then(format_of);
        format.is_some_and(|format| format.folders.iter().any(|name| part.ends_with(name)))
    };
    folder.ancestors().find(|part| owner(part))?.parent().filter(|_| format_of(folder).is_none())
}

/// Takes the packages that lie among loose files out of `listing`, and gives their roots.
fn set_packages_aside(listing: &mut Listing) -> Vec<PathBuf> {
    let marks = || FORMATS.iter().flat_map(|format| format.marks);
    let marked = listing.files.iter().filter(|file| marks().any(|mark| file.name.ends_with(mark)));
    let folders: BTreeSet<_> = marked.filter_map(|file| file.path.parent()).collect();
    let (roots, names): (Vec<_>, Vec<_>) = folders
        .into_iter()
        .filter_map(|root| {
            Some((root.to_owned(), format!("{} ({})", root.display(), format_of(root)?.name)))
        })
        .unzip();
    if !roots.is_empty() {
        listing.files.retain(|file| !roots.iter().any(|root| file.path.starts_with(root)));
        listing.notes.push(format!(
            "skipped packages, each of which is a TARGET of its own: {}",
            text::some_of(&names, 300)
        ));
    }
    roots
}

/// Reads the loose cases of the problem's folder, and gives the roots of the packages below it.
fn load_loose_cases(problem: &mut Problem, context: &LoadContext) -> Result<Vec<PathBuf>> {
    let mut listing = loose::list_files(&problem.meta.root, context)?;
    let packages = set_packages_aside(&mut listing);
    for (file, judge) in UNREAD_SETTINGS {
        if problem.meta.root.join(file).is_file() {
            problem.notes.push(format!(
                "skipped {file}: {judge}'s settings are not read; give any limits, checker and subtasks as flags or in judge.toml"
            ));
        }
    }
    loose::load_cases(problem, listing, context)?;
    Ok(packages)
}

/// The loose cases of a folder, with no tools or settings.
pub fn cases_in(folder: &Path) -> Result<Vec<Case>> {
    let root =
        folder.canonicalize().with_context(|| format!("cannot read {}", folder.display()))?;
    let mut problem = Problem::new(String::new(), root.clone());
    let context = LoadContext {
        languages: &Default::default(),
        reach: &root,
        archive: None,
        not_cases: &[],
        dialect: None,
    };
    load_loose_cases(&mut problem, &context)?;
    Ok(problem.tests.cases)
}

/// Makes an accepted submission the solver, where the problem names none.
fn choose_solver(problem: &mut Problem) {
    let mut accepted =
        problem.jury.submissions.iter().filter(|filed| filed.expectation.is_accepted());
    // A compiled submission is the likeliest to be quick, and to have its toolchain.
    let is_compiled = |filed: &&JurySubmission| {
        [".cpp", ".cc", ".rs", ".c"].iter().any(|end| filed.program.label.ends_with(end))
    };
    let best = accepted.clone().find(is_compiled).or(accepted.next());
    problem.jury.solver = problem.jury.solver.take().or(best.map(|filed| filed.program.clone()));
}

/// Loads the folder at the real path `root`. A folder with no cases gives a problem with none.
pub fn load(name: &str, root: &Path, context: &LoadContext) -> Result<Problem> {
    let mut problem = Problem::new(name.to_owned(), root.to_owned());
    if let Some(format) = format_of(root) {
        (format.load)(&mut problem, context)?;
    } else {
        let packages = load_loose_cases(&mut problem, context)?;
        if let ([only], true) = (&packages[..], problem.tests.cases.is_empty()) {
            return load(name, &only.canonicalize()?, context);
        }
        loose::load_programs(&mut problem, context)?;
        choose_solver(&mut problem);
        loose::plan::load(&mut problem, context)?;
        loose::examples::load(&mut problem, context)?;
    }
    choose_solver(&mut problem);
    Ok(problem)
}
