//! Gathers a grader's files: those that the problem lists, and the helpers beside them.
//!
//! A solution may lie beside the grader too. It must never be taken for a helper, or it would do the
//! submission's work.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use judge_base::{Fault, Size, clean, text, walk};
use judge_languages::{Language, Linking, TokenKind, extension_of};
use judge_model::Problem;

use crate::build::BuildFailure;
use crate::build::sources::Sources;
use crate::build::staged::StagedFiles;

/// Besides the problem's own name, these can only mean the submission.
const SUBMISSION_NAMES: [&str; 2] = ["solution", "submission"];

#[derive(Clone)]
pub struct Grader<'a> {
    pub problem: &'a Problem,
    pub row: &'a Language,
    /// They are staged beside the submission's main file.
    pub files: StagedFiles,
    pub units: Vec<PathBuf>,
    pub main: PathBuf,
    /// The folder that the main file was read from.
    pub folder: PathBuf,
}

/// A source that a grader imports or includes by name.
pub struct Import {
    /// The name as the language knows it, such as `helper` or `solution.cpp`.
    pub name: String,
    /// The file or package of that name beside the grader, if there is one.
    pub neighbour: Option<PathBuf>,
    /// Whether it is imported only within some block, and so perhaps only if it exists.
    pub is_nested: bool,
}

fn stem(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// The source without its comments, and without its strings of several lines.
fn code_of(source: &str, row: &Language) -> String {
    let mut code = row.syntax().without_comments(source);
    let is_prose = |kind, text: &str| kind == TokenKind::Quoted && text.contains('\n');
    let prose = row.syntax().code(&code).filter(|token| is_prose(token.kind, token.text));
    for bytes in prose.map(|token| token.bytes()).collect::<Vec<_>>().into_iter().rev() {
        code.replace_range(bytes, "\"\"");
    }
    code
}

impl<'a> Grader<'a> {
    /// Gives nothing if the problem has no grader in the language of the submission's `main` file.
    pub fn read(
        problem: &'a Problem,
        row: &'a Language,
        submitted: &Path,
    ) -> Result<Option<Self>, BuildFailure> {
        // PyPy's row claims `.py` only as a header.
        let is_unit = |path: &Path| {
            row.has_extension(extension_of(path)) || extension_of(path) == extension_of(submitted)
        };
        let (mut files, mut real_paths) = (StagedFiles::default(), BTreeMap::new());
        for (name, path) in &problem.rules.graders.files {
            if is_unit(path) || row.is_header(path) {
                files.add(submitted.with_file_name(name), path, true)?;
            }
            if is_unit(path) {
                real_paths.insert(submitted.with_file_name(name), path);
            }
        }
        let units: Vec<_> = real_paths.keys().cloned().collect();
        let Some(main) = choose_main(&units, &files, row)? else { return Ok(None) };
        let folder = real_paths[&main].with_file_name("");
        Ok(Some(Self { problem, row, files, units, main, folder }))
    }

    /// The name of its main file.
    pub fn name(&self) -> String {
        self.main.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The names that the submission usually goes by, the likeliest first.
    pub fn usual_names(&self) -> impl Iterator<Item = &str> {
        self.problem.rules.graders.submission_name.as_deref().into_iter().chain(SUBMISSION_NAMES)
    }

    /// Whether the file is one of the jury's solutions, or is named as one.
    pub fn is_solution(&self, path: &Path) -> bool {
        let (jury, real) = (&self.problem.jury, path.canonicalize().ok());
        let filed = jury.submissions.iter().map(|filed| &filed.program);
        let mut paths = jury.solver.iter().chain(filed).filter_map(|program| program.path());
        self.usual_names().any(|name| name.eq_ignore_ascii_case(stem(path)))
            || paths
                .any(|own| own.file_name() == path.file_name() && own.canonicalize().ok() == real)
    }

    /// The file that a submission or a helper must be, to be imported as `name`.
    pub fn file_name(&self, name: &str) -> String {
        if self.row.is_source(name.as_ref()) {
            name.to_owned()
        } else {
            format!("{name}.{}", extension_of(&self.main))
        }
    }

    fn neighbour(&self, name: &str) -> Option<PathBuf> {
        let package = self.folder.join(name.split('.').next()?);
        let is_package = self.row.rules.linking == Linking::Imports
            && walk::entries(&package).iter().any(|path| self.row.is_source(path));
        let file = self.folder.join(self.file_name(name));
        // A link could lead to anything on this machine.
        let is_plain = |path: &Path| path.exists() && !path.is_symlink();
        if is_plain(&file) {
            Some(file)
        } else if is_package && is_plain(&package) {
            Some(package)
        } else {
            None
        }
    }

    /// What the grader's files import, other than each other.
    pub fn imports(&self) -> Vec<Import> {
        let names = |code: &str| {
            let listed = self.row.included_names(code).into_iter();
            listed.map(|name| name.trim_start_matches("./").to_owned()).collect::<BTreeSet<_>>()
        };
        let (mut all, mut unnested) = (BTreeSet::new(), BTreeSet::new());
        for path in self.files.contents.keys().filter(|path| self.is_source(path)) {
            let code = code_of(&self.files.text(path), self.row);
            let outer = code.split_inclusive('\n').filter(|line| !line.starts_with([' ', '\t']));
            unnested.extend(names(&outer.collect::<String>()));
            all.extend(names(&code));
        }
        let is_own = |name: &str| {
            let package = self.main.with_file_name(name.split('.').next().unwrap_or(name));
            let mut paths = self.files.contents.keys();
            paths.any(|path| {
                path.ends_with(name)
                    || path.ends_with(self.file_name(name))
                    || path.starts_with(&package)
            })
        };
        all.retain(|name| !name.contains(['/', ' ']) && !name.starts_with('.') && !is_own(name));
        let import = |name: String| Import {
            neighbour: self.neighbour(&name),
            is_nested: !unnested.contains(&name),
            name,
        };
        all.into_iter().map(import).collect()
    }

    pub fn is_source(&self, path: &Path) -> bool {
        self.row.is_source(path) || extension_of(path) == extension_of(&self.main)
    }

    fn add_neighbour(&mut self, path: &Path) -> Result<(), BuildFailure> {
        let entries = walkdir::WalkDir::new(path).max_depth(walk::MAX_DEPTH).into_iter().flatten();
        for entry in entries.filter(|entry| entry.file_type().is_file()) {
            if self.is_source(entry.path()) {
                let below = entry.path().strip_prefix(&self.folder).unwrap_or(entry.path());
                self.files.add(self.main.with_file_name(below), entry.path(), true)?;
            }
        }
        Ok(())
    }

    /// Adds the neighbours that the grader imports or includes, directly or not, but for the files
    /// that are `left_out`. A language that finds its classes by itself imports none by name.
    pub fn add_imported_helpers(&mut self, left_out: &[String]) -> Result<(), BuildFailure> {
        if self.row.rules.linking == Linking::Classes {
            return Ok(());
        }
        loop {
            let count = self.files.contents.len();
            for Import { name, neighbour, .. } in self.imports() {
                if let Some(path) = neighbour
                    && !left_out.contains(&self.file_name(&name))
                {
                    self.add_neighbour(&path)?;
                }
            }
            if self.files.contents.len() == count {
                return Ok(());
            }
        }
    }

    /// A filed solution in the grader's language, if there is one.
    pub fn reference_text(&self) -> Option<String> {
        let jury = &self.problem.jury;
        let accepted = jury.submissions.iter().filter(|filed| filed.expectation.is_accepted());
        let programs = jury.solver.iter().chain(accepted.map(|filed| &filed.program));
        let path =
            programs.filter_map(|program| program.path()).find(|path| self.is_source(path))?;
        clean::read_text(path, Size::mib(16)).ok()
    }

    /// Adds the neighbours that are compiled by themselves: a class that the grader names, or the
    /// source of a header that it has. None may define what the grader asks of the submission, and none is
    /// added for a submission that defines nothing of that.
    pub fn add_linked_helpers(&mut self, submission: &Sources) -> Result<(), BuildFailure> {
        let (row, is_by_class) = (self.row, self.row.rules.linking == Linking::Classes);
        if !is_by_class && !row.rules.includes_text {
            return Ok(());
        }
        loop {
            let texts: Vec<_> =
                self.files.contents.keys().map(|path| self.files.text(path)).collect();
            let tokens = texts.iter().flat_map(|text| row.syntax().code(text));
            let words: BTreeSet<_> = tokens.map(|token| token.text).collect();
            let headers = self.files.contents.keys().filter(|path| row.is_header(path));
            let headers: Vec<_> = headers.map(|path| stem(path)).collect();
            let mut helpers = walk::entries(&self.folder);
            helpers.retain(|path| {
                let staged = self.main.with_file_name(path.file_name().unwrap_or_default());
                let is_named = if is_by_class {
                    words.contains(stem(path))
                } else {
                    headers.contains(&stem(path))
                };
                is_named
                    && row.has_extension(extension_of(path))
                    && !path.is_symlink()
                    && !self.files.contents.contains_key(&staged)
                    && !self.is_solution(path)
            });
            if helpers.is_empty() {
                return Ok(());
            }
            let mut asked = BTreeSet::new();
            for unit in &submission.units {
                asked.extend(row.defined_names(&submission.files.text(unit)));
            }
            // A reference that is one file may leave classes to other files.
            let reference = if is_by_class { None } else { self.reference_text() };
            let reference = reference.map(|text| row.defined_names(&text));
            let defined_here =
                BTreeSet::from_iter(texts.iter().flat_map(|text| row.defined_names(text)));
            asked.retain(|name| {
                name != "main"
                    && words.contains(name.as_str())
                    && reference.as_ref().is_none_or(|names| names.contains(name))
            });
            if asked.is_empty() {
                return Ok(());
            }
            asked.retain(|name| !defined_here.contains(name));
            for path in std::mem::take(&mut helpers) {
                let code = clean::read_text(&path, Size::mib(16)).unwrap_or_default();
                if !is_by_class && row.has_main(&code) {
                    continue;
                }
                let (defined, file) =
                    (row.defined_names(&code), path.file_name().unwrap_or_default());
                let Some(name) = defined.intersection(&asked).next() else {
                    helpers.push(path);
                    continue;
                };
                let has_own = submission.files.contents.keys().any(|own| own.ends_with(file));
                if !is_by_class && reference.is_none() && !has_own && !asked.is_subset(&defined) {
                    return Err(BuildFailure::Unsupported(format!(
                        "the submission defines {}, and so does {} beside the grader, which may be a \
                         helper or a solution; one in submissions/accepted will show which",
                        text::inline(name),
                        text::inline(file.as_encoded_bytes())
                    )));
                }
            }
            if helpers.is_empty() {
                return Ok(());
            }
            for path in helpers {
                self.add_neighbour(&path)?;
                self.units.push(self.main.with_file_name(path.file_name().unwrap_or_default()));
            }
            self.add_imported_helpers(&[])?;
        }
    }
}

/// The one of the `units` that starts the program. It is an error if several could.
fn choose_main(
    units: &[PathBuf],
    files: &StagedFiles,
    row: &Language,
) -> Result<Option<PathBuf>, Fault> {
    let is_imported = |unit: &Path| {
        let mut names = units.iter().flat_map(|other| row.included_names(&files.text(other)));
        names.any(|name| stem(name.as_ref()) == stem(unit))
    };
    let is_called = |name: &'static str| move |unit: &Path| stem(unit).eq_ignore_ascii_case(name);
    let tests: [&dyn Fn(&Path) -> bool; 5] = [
        &|unit| row.has_main(&files.text(unit)),
        &is_called("grader"),
        &is_called("stub"),
        &is_called("main"),
        &|unit| !is_imported(unit),
    ];
    let mut candidates: Vec<_> = units.iter().collect();
    for test in tests {
        if candidates.len() > 1 && candidates.iter().any(|unit| test(unit)) {
            candidates.retain(|unit| test(unit));
        }
    }
    if let [] | [_] = candidates[..] {
        return Ok(candidates.pop().cloned());
    }
    let names: Vec<_> = candidates.iter().map(|unit| stem(unit)).collect();
    Err(Fault::Problem(format!(
        "any of {} could start the grader; call the one that does `grader`",
        text::some_of(&names, 100)
    )))
}
