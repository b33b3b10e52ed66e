//! The table of package formats, and the choice among them.
//!
//! A folder that no row recognises holds loose cases. No format imports this file.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use clap::builder::PossibleValue;
use judge_base::walk::{self, Listing};
use judge_base::{archive, text};
use judge_model::{Case, CaseFile, JurySubmission, Metadata, Problem};

use crate::context::LoadContext;
use crate::export::{Description, Export, ExportedPackage};
use crate::format::{PackageFormat, PackageWriter};
use crate::{cms, contest, kattis, library_checker, loose, polygon, tps};

/// The first row that recognises a folder reads it.
const FORMATS: &[PackageFormat] = &[
    kattis::FORMAT,
    polygon::FORMAT,
    cms::FORMAT,
    tps::FORMAT,
    tps::EXPORTED_FORMAT,
    library_checker::FORMAT,
];

/// The settings files of formats that have no reader, or of packages that lack their folders. Their
/// cases are read as loose ones. A note warns that their limits, checkers and subtasks are not.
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
    if is_package(folder) {
        return None;
    }
    let is_package_folder = |part: &&Path| {
        let format = part.parent().and_then(format_of);
        format.is_some_and(|format| format.folders.iter().any(|name| part.ends_with(name)))
    };
    folder.ancestors().find(is_package_folder)?.parent()
}

/// The roots of the packages among the listed files.
fn package_roots(listing: &Listing) -> Vec<PathBuf> {
    let marks = || FORMATS.iter().flat_map(|format| format.marks);
    let marked = listing.files.iter().filter(|file| marks().any(|mark| file.name.ends_with(mark)));
    let folders: BTreeSet<_> = marked.filter_map(|file| file.path.parent()).collect();
    folders.into_iter().filter(|folder| is_package(folder)).map(Path::to_owned).collect()
}

/// Takes the packages that lie among loose files out of `listing`, and gives their roots.
fn set_packages_aside(listing: &mut Listing) -> Vec<PathBuf> {
    let roots = package_roots(listing);
    let name = |root: &PathBuf| Some(format!("{} ({})", root.display(), format_of(root)?.name));
    let mut names: Vec<_> = roots.iter().filter_map(name).collect();
    listing.files.retain(|file| !roots.iter().any(|root| file.path.starts_with(root)));
    names.extend(zipped_packages(listing, &roots).iter().map(|zip| zip.display().to_string()));
    if !names.is_empty() {
        listing.notes.push(format!(
            "skipped packages, each of which is a TARGET of its own: {}",
            text::some_of(&names, 300)
        ));
    }
    roots
}

/// Names each settings file of another judge in a folder of loose cases.
pub fn unread_settings(root: &Path) -> Vec<String> {
    let found = UNREAD_SETTINGS.iter().filter(|(file, _)| root.join(file).is_file());
    let describe = |(file, judge): &(&str, &str)| {
        format!(
            "skipped {file}: {judge}'s settings are not read; give the time limit, and any other limits, checker and subtasks, as flags or in judge.toml"
        )
    };
    found.map(describe).collect()
}

/// Reads the loose cases of the problem's folder, and gives the roots of the packages below it.
fn load_loose_cases(problem: &mut Problem, context: &LoadContext) -> Result<Vec<PathBuf>> {
    let (mut listing, mut case_folders) = loose::list_files(&problem.meta.root, context)?;
    problem.add_doubts(std::mem::take(&mut listing.notes));
    let packages = set_packages_aside(&mut listing);
    for folders in [&mut listing.folders, &mut case_folders] {
        folders.retain(|folder| !packages.iter().any(|root| folder.starts_with(root)));
    }
    problem.notes.extend(unread_settings(&problem.meta.root));
    loose::load_cases(problem, listing, &case_folders, context)?;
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
        shared: &[],
        archive: None,
        not_cases: &[],
        dialect: None,
        run_script: &|_| bail!("loose cases have no scripts"),
    };
    load_loose_cases(&mut problem, &context)?;
    Ok(problem.tests.cases)
}

/// Makes an accepted submission the solver, where the problem names none.
fn choose_solver(problem: &mut Problem, context: &LoadContext) {
    let mut accepted =
        problem.jury.submissions.iter().filter(|filed| filed.expectation.is_accepted());
    // A native one is the likeliest to be quick, and to have its toolchain.
    let is_native = |filed: &&JurySubmission| {
        let language = context.language_of(filed.program.label.as_ref());
        language.is_some_and(|language| language.rules.is_native)
    };
    let best = accepted.clone().find(is_native).or(accepted.next());
    problem.jury.solver = problem.jury.solver.take().or(best.map(|filed| filed.program.clone()));
}

/// Whether a zip has a package's mark at its top, or in just one of its top folders.
fn is_zipped_package(path: &Path) -> bool {
    if !archive::is_archive(path) {
        return false;
    }
    let Ok(file) = File::open(path) else { return false };
    let Ok(zip) = zip::ZipArchive::new(BufReader::new(file)) else { return false };
    let mut marked = BTreeSet::new();
    for name in zip.file_names().flatten() {
        let (folder, inside) = name.split_once('/').unwrap_or(("", &name));
        if FORMATS.iter().any(|format| format.marks.contains(&inside)) {
            marked.insert(folder.to_owned());
        }
    }
    marked.contains("") || marked.len() == 1
}

/// The zipped packages among the listed files, except for copies of the packages at `roots`.
fn zipped_packages(listing: &Listing, roots: &[PathBuf]) -> Vec<PathBuf> {
    // A zip beside or above a package of its name was made from it. Another day may reuse the name.
    let is_copy = |zip: &Path| {
        roots.iter().any(|root| {
            root.file_name() == zip.file_stem() && root.starts_with(zip.with_file_name(""))
        })
    };
    let usable = listing.files.iter().filter(|file| file.usable().is_ok()).map(|file| &file.path);
    usable.filter(|path| !is_copy(path) && is_zipped_package(path)).cloned().collect()
}

/// The packages of the contest in the real path `folder`, if it is one: it holds several packages or zips of one, and
/// either lists its problems or has no cases of its own. `loose` is the folder read as one problem, if it can be.
pub fn contest_packages(folder: &Path, loose: Option<&Problem>) -> Result<Vec<PathBuf>> {
    let has_answer = |case: &Case| !matches!(case.answer, CaseFile::Missing(_));
    let has_own_cases = loose.is_some_and(|problem| {
        problem.meta.root == folder && problem.tests.cases.iter().any(has_answer)
    });
    if !folder.is_dir() || (has_own_cases && !contest::is_marked(folder)) || is_package(folder) {
        return Ok(Vec::new());
    }
    let listing = walk::files(folder, folder, |_| false)?;
    let mut roots = package_roots(&listing);
    roots.extend(zipped_packages(&listing, &roots));
    let all = roots.clone();
    roots.retain(|root| !all.iter().any(|outer| outer != root && root.starts_with(outer)));
    roots.sort_by(|a, b| text::natural(&a.to_string_lossy(), &b.to_string_lossy()));
    Ok(if roots.len() > 1 { roots } else { Vec::new() })
}

/// Loads the folder at the real path `root`. A folder with no cases gives a problem with none.
pub fn load(name: &str, root: &Path, context: &LoadContext) -> Result<Problem> {
    let mut problem = Problem::new(name.to_owned(), root.to_owned());
    let mut shared = context.shared.to_vec();
    // A zip is in no repository, wherever it was unpacked.
    if context.archive.is_none() {
        shared.extend(contest::repository(root));
    }
    let context = &LoadContext { shared: &shared, ..*context };
    problem.meta.shared = context.source_folders();
    if let Some(format) = format_of(root) {
        (format.load)(&mut problem, context)?;
    } else {
        let packages = load_loose_cases(&mut problem, context)?;
        if let [only] = &packages[..]
            && problem.tests.cases.is_empty()
        {
            return load(name, &only.canonicalize()?, context);
        }
        loose::load_programs(&mut problem, context)?;
        choose_solver(&mut problem, context);
        loose::plan::load(&mut problem, context)?;
        loose::examples::load(&mut problem, context)?;
    }
    choose_solver(&mut problem, context);
    Ok(problem)
}

/// Finds a problem's title, statements and credits. It looks in every format's places, as a folder
/// of loose cases may use any of them.
pub fn describe(meta: &Metadata) -> Result<Description> {
    let mut description = Description::of(meta);
    for describe in FORMATS.iter().filter_map(|format| format.describe) {
        describe(&meta.root, &mut description)?;
    }
    description.add_statements(&meta.root, &[""])?;
    description.add_attachments(&meta.root, loose::ATTACHMENTS)?;
    description.add_title(description.heading());
    Ok(description)
}

/// A format that a problem can be written in.
#[derive(Clone, Copy)]
pub struct ExportFormat(&'static PackageWriter);

impl clap::ValueEnum for ExportFormat {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<ExportFormat>> = LazyLock::new(|| {
            let writers = FORMATS.iter().flat_map(|format| format.writers);
            writers.chain([&loose::WRITER]).map(ExportFormat).collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.0.name).help(self.0.help))
    }
}

fn refusal(export: &Export) -> String {
    format!("this format cannot express {}", export.problem.meta.name)
}

impl ExportFormat {
    /// The submissions that must have their results in `export` before it is written.
    pub fn submissions_to_grade(self, export: &Export) -> Result<Vec<JurySubmission>> {
        let Some(list) = self.0.submissions_to_grade else { return Ok(Vec::new()) };
        list(export).with_context(|| refusal(export))
    }

    /// Makes the package in memory. Nothing is put on the disk yet.
    pub fn write(self, export: &Export) -> Result<ExportedPackage> {
        let mut package = ExportedPackage::default();
        export.warn_of_common_losses(&mut package);
        (self.0.write)(export, &mut package).with_context(|| refusal(export))?;
        export.warn_of_lost_documents(&mut package);
        Ok(package)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{folder, load_folder, subtasks};

    fn format(name: &str) -> ExportFormat {
        clap::ValueEnum::from_str(name, false).unwrap()
    }

    /// Writes a problem that has no programs, and gives the folder of the package.
    fn exported(problem: &Problem, name: &str) -> Result<tempfile::TempDir> {
        let languages = judge_languages::built_in_languages();
        let mut export = Export::new(problem, describe(&problem.meta)?, &languages);
        export.subtask_calls = vec![Vec::new(); problem.tests.subtasks().len()];
        let to = tempfile::tempdir()?;
        format(name).write(&export)?.write(to.path())?;
        Ok(to)
    }

    const PLAN: &str = "[[group]]\nname = 'a'\npoints = 40\nrule = 'sum'\n[[group]]\nname = 'b'\npoints = 60\nrequires = 'a'";

    fn scored() -> tempfile::TempDir {
        let cases = ["a/1.in", "a/1.ans", "a/2.in", "a/2.ans", "b/1.in", "b/1.ans"]
            .map(|name| (name, name));
        folder(&[&cases[..], &[("plan.toml", PLAN)]].concat())
    }

    #[test]
    fn a_package_is_read_back_with_the_same_limits_and_points() {
        let source = scored();
        let mut problem = load_folder(source.path()).unwrap();
        problem.rules.limits.time = "1.25s".parse().unwrap();
        for (name, expected) in [
            ("kattis", &["secret/a Sum 40 [0, 1]", "secret/b AllOrNothing 60 [2]"][..]),
            (
                "kattis-legacy",
                &["secret/a-1 Min 20 [0]", "secret/a-2 Min 20 [1]", "secret/b Min 60 [2, 3, 4]"],
            ),
            ("cms", &["a-1 Min 20 [0]", "a-2 Min 20 [1]", "b Min 60 [2, 3, 4]"]),
        ] {
            let copy = load_folder(exported(&problem, name).unwrap().path()).unwrap();
            assert_eq!(subtasks(&copy), expected, "{name}");
            let limits =
                |problem: &Problem| (problem.rules.limits.time, problem.rules.limits.memory);
            assert_eq!(limits(&copy), limits(&problem), "{name}");
        }
    }

    #[test]
    fn any_title_is_written_as_text() {
        let source = scored();
        let mut problem = load_folder(source.path()).unwrap();
        for title in ["no", "1e3", "null", "a: 'b' \"c\" # d", "two\nlines\\", "\u{7f}é"] {
            problem.meta.title = Some(title.into());
            for name in ["kattis", "kattis-legacy", "cms"] {
                let package = exported(&problem, name).unwrap();
                let copy = load_folder(package.path()).unwrap();
                assert_eq!(describe(&copy.meta).unwrap().title.unwrap(), title, "{name}");
            }
            let toml = std::fs::read_to_string(
                exported(&problem, "cases").unwrap().path().join("judge.toml"),
            );
            let toml: toml::Table = toml.unwrap().parse().unwrap();
            assert_eq!(toml["problem"]["p"]["title"].as_str(), Some(title));
        }
    }

    #[test]
    fn a_packages_uuid_depends_only_on_its_title_and_its_first_input() {
        let source = scored();
        let package = exported(&load_folder(source.path()).unwrap(), "kattis").unwrap();
        let copy = load_folder(package.path()).unwrap();
        let uuid = &describe(&copy.meta).unwrap().credits["uuid"];
        assert_eq!(uuid[..8], blake3::hash(b"p\0a/1.in").to_hex()[..8]);
    }

    #[test]
    fn a_format_refuses_what_it_cannot_express() {
        let source = scored();
        let mut problem = load_folder(source.path()).unwrap();
        problem.rules.passes = 2;
        for name in ["cms", "cases"] {
            assert_eq!(
                exported(&problem, name).unwrap_err().to_string(),
                "this format cannot express p"
            );
        }
    }
}
