//! Reads a program's file or folder into [`Sources`], with all that it includes.

use std::path::{Path, PathBuf};

use judge_base::Fault;
use judge_base::own_files::OwnFiles;
use judge_base::skip::{is_clutter, is_in_hidden_folder};
use judge_base::walk::{self, Bounds};
use judge_languages::{
    Fit, Languages, MAX_CANDIDATES, Need, ProgramFinder, Purpose, SourceFile, is_any_header,
    is_in_any_language, language_of,
};
use judge_model::Program;

use super::cargo::is_crate;
use super::imports::ImportSearch;
use super::sources::{DRIVERS_FOLDER, Sources};
use super::staged::StagedFiles;
use super::template::EXECUTABLE;
use super::whole::{self, WholeFolder, is_source_or_header};
use super::{BuildFailure, BuildRequest, Builder, need_of, places};

/// Whether a package's entry point, which is a file's name or a class's, means this file.
fn is_entry(entry: &str, file: &SourceFile, languages: &Languages) -> bool {
    let class = entry.rsplit('.').next().unwrap_or(entry);
    let stem = file.path.file_stem().unwrap_or_default();
    let suffix = file.language.map_or("", |id| languages[id].rules.file_class_suffix);
    let is_file_class = !suffix.is_empty()
        && class.strip_suffix(suffix).is_some_and(|name| stem.eq_ignore_ascii_case(name));
    file.path.ends_with(entry) || stem == class || is_file_class
}

/// Lets only the files that pass `test` start the program, if any does.
fn prefer(files: &mut [SourceFile], test: impl Fn(&SourceFile) -> bool) {
    if files.iter().any(|file| file.fit.is_some() && test(file)) {
        for file in files.iter_mut().filter(|file| !test(file)) {
            file.fit = None;
        }
    }
}

/// The likeliest program in a folder.
struct FoundProgram {
    language: String,
    main: PathBuf,
    units: Vec<PathBuf>,
    /// The names of all the files that could start it, `main` first.
    candidates: Vec<String>,
}

/// Each way to run a submitted folder, the likeliest first.
fn ways_to_run(
    program: &Program,
    folder: &Path,
    candidates: Vec<String>,
    own: &OwnFiles,
    languages: &Languages,
) -> Vec<Program> {
    let mut ways = Vec::new();
    for name in candidates.into_iter().take(MAX_CANDIDATES) {
        let main = folder.join(&name);
        let way = Program { entry: Some(name), ..program.clone() };
        let files = Vec::from_iter(own.files.iter().map(PathBuf::as_path));
        ways.extend(places::ways_to_start(&way, &main, &files, languages));
    }
    ways
}

/// Looks among the `staged` files of `folder`.
fn find_program(
    request: BuildRequest,
    folder: &Path,
    staged: &StagedFiles,
    languages: &Languages,
) -> Result<FoundProgram, BuildFailure> {
    let (program, purpose) = (request.program, request.purpose());
    let paths = staged.contents.keys();
    let names: Vec<_> =
        paths.map(|path| path.strip_prefix(folder).unwrap_or(path).to_string_lossy()).collect();
    let mut files = Vec::new();
    for ((path, bytes), name) in staged.contents.iter().zip(&names) {
        let file = SourceFile { path, name, language: None, root: Some(folder), fit: None };
        if is_in_any_language(languages, path) {
            let mut fit = match purpose {
                Purpose::Submission(problem) => Fit::by_name(name, problem),
                Purpose::Packaged => Fit::default(),
            };
            fit.dates.on_disk = path.metadata().and_then(|data| data.modified()).ok();
            files.push(SourceFile {
                language: language_of(languages, path, bytes),
                fit: Some(fit),
                ..file
            });
        } else if is_any_header(languages, path) {
            files.push(file);
        }
    }
    if let Some(entry) = &program.entry {
        prefer(&mut files, |file| file.name == entry);
        prefer(&mut files, |file| is_entry(entry, file, languages));
    }
    prefer(&mut files, |file| file.language == program.language.as_deref());

    let read = &|path: &Path| staged.text(path).into_owned();
    let label = &program.label;
    let need = &request.problem.map_or(Need::Main, |problem| need_of(&problem.rules));
    let finder = ProgramFinder { languages, files: &files, purpose, need, read };
    let starts = finder.starts();
    let Some(main @ SourceFile { language: Some(language), .. }) = starts.candidates.first() else {
        let why = format!("{label} holds no source file of a known language");
        return Err(BuildFailure::rejected(why));
    };
    if let Some(rival) = starts.rival
        && purpose == Purpose::Packaged
    {
        return Err(BuildFailure::rejected(format!(
            "{label} holds programs in two languages, {} and {}; choose with --language",
            main.name, rival.name
        )));
    }
    let units = finder.units(main).iter().map(|unit| unit.path.to_owned()).collect();
    let candidates = starts.candidates.iter().map(|file| file.name.to_owned()).collect();
    Ok(FoundProgram { language: language.to_string(), main: main.path.into(), units, candidates })
}

/// Names every file from the deepest folder that holds them all, and `root` too.
fn make_paths_relative(sources: &mut Sources, root: &Path) {
    let mut places: Vec<_> = sources.files.contents.keys().cloned().collect();
    if let Some(whole) = &mut sources.whole {
        whole.folders.retain(|folder| !sources.main.starts_with(folder));
        places.extend(whole.places().map(|place| PathBuf::from(&*place)));
    }
    let holds_all = |top: &&Path| places.iter().all(|path| path.starts_with(top));
    let top = root.ancestors().find(holds_all).unwrap_or(Path::new("/"));
    // A build puts files of these names at the top, where a folder of the program's would be in the way.
    let is_in_the_way = |name| places.iter().any(|path| path.starts_with(top.join(name)));
    let new_top =
        if [EXECUTABLE, DRIVERS_FOLDER].into_iter().any(is_in_the_way) && sources.whole.is_some() {
            "work"
        } else {
            ""
        };
    sources.move_paths(|path| {
        Path::new(new_top).iter().chain(path.strip_prefix(top).unwrap_or("".as_ref())).collect()
    });
}

impl Builder {
    /// The programs that a submitted folder could be. Any other submission has none.
    pub fn ways_to_run(&self, request: BuildRequest) -> Vec<Program> {
        let Some(Ok(folder)) = request.program.path().map(Path::canonicalize) else {
            return Vec::new();
        };
        if !folder.is_dir() || is_crate(&folder) || request.purpose() == Purpose::Packaged {
            return Vec::new();
        }
        self.read_folder(request, &folder).map(|sources| sources.ways_to_run).unwrap_or_default()
    }

    pub(super) fn read_file(
        &self,
        request: BuildRequest,
        path: &Path,
        language: &str,
    ) -> Result<Sources, BuildFailure> {
        let (program, mut files) = (request.program, StagedFiles::default());
        let mut own_files = None;
        if let Some(root) = &program.hand_in {
            let unreadable = |error| BuildFailure::unreadable(root.display(), error);
            let root = root.canonicalize().map_err(unreadable)?;
            own_files = Some(whole::list(&root, &self.languages, &self.access)?);
        }
        let units = [&[path.to_owned()], &program.companions[..]].concat();
        for unit in &units {
            files.add(unit.clone(), unit, true)?;
        }
        for (path, text) in &program.added_files {
            files.contents.insert(path.clone(), text.clone().into_bytes());
        }
        let sources = Sources::new(language, files, units, path.to_owned());
        self.with_other_files(sources, program, path, own_files)
    }

    /// Adds what the links in one of a problem's own programs lead to outside its real path `folder`,
    /// staged below `prefix`. A link that leads beyond the program's reach is refused.
    pub(super) fn add_linked(
        &self,
        files: &mut StagedFiles,
        prefix: &Path,
        folder: &Path,
        program: &Program,
    ) -> Result<(), BuildFailure> {
        // A folder that holds the cases holds their links too.
        if program.reach.is_empty() || self.access.holds_cases(folder) {
            return Ok(());
        }
        let refused = |why: String| BuildFailure::Fault(Fault::Problem(why));
        let bounds = Bounds { own: folder, shared: &program.reach };
        let listing = walk::files(folder, bounds, |_| false)
            .map_err(|error| refused(format!("{error:#}")))?;
        if !listing.notes.is_empty() {
            return Err(refused(listing.notes.join("\n")));
        }
        for file in &listing.files {
            let (Ok(real), staged) = (file.path.canonicalize(), prefix.join(&file.name)) else {
                continue;
            };
            if file.path == real || files.contents.contains_key(&staged) {
                continue;
            }
            file.usable().map_err(|error| refused(format!("{error:#}")))?;
            files.add(staged, &real, is_source_or_header(&self.languages, &real))?;
        }
        Ok(())
    }

    pub(super) fn read_folder(
        &self,
        request: BuildRequest,
        folder: &Path,
    ) -> Result<Sources, BuildFailure> {
        let (program, languages) = (request.program, &self.languages);
        let (mut files, mut own_files) = (StagedFiles::default(), None);
        if request.purpose() == Purpose::Packaged {
            files.add_folder(folder, folder, languages, &self.access)?;
            self.add_linked(&mut files, folder, folder, program)?;
            if program.limits_names {
                files.limit_names(folder);
            }
        } else {
            for path in &own_files.insert(whole::list(folder, languages, &self.access)?).files {
                let is_scrap = path.file_name().is_some_and(is_clutter)
                    || path.strip_prefix(folder).is_ok_and(is_in_hidden_folder);
                if is_source_or_header(languages, path) && !is_scrap {
                    files.add(path.clone(), path, true)?;
                }
            }
        }
        let found = find_program(request, folder, &files, languages)?;
        let language = program.language.as_deref().unwrap_or(&found.language);
        if !languages.contains_key(language) {
            return Err(BuildFailure::Unsupported(format!(
                "there is no language called {language}"
            )));
        }
        let mut sources = Sources::new(language, files, found.units, found.main);
        if let Some(own) = &own_files {
            sources.ways_to_run = ways_to_run(program, folder, found.candidates, own, languages);
        }
        self.with_other_files(sources, program, folder, own_files)
    }

    /// Adds what the sources include, and all the `own_files` if the program runs whole. Then makes
    /// every path relative. `own` is the real path of the program's file or folder.
    fn with_other_files(
        &self,
        mut sources: Sources,
        program: &Program,
        own: &Path,
        own_files: Option<OwnFiles>,
    ) -> Result<Sources, BuildFailure> {
        let main = sources.main.clone();
        let folder = main.parent().unwrap_or(&main);
        let row = &self.languages[&sources.language];
        let mut root = folder;
        if let Some(package_path) = row.rules.package_path {
            let package = package_path(&sources.files.text(&main), row.syntax());
            if folder.ends_with(&package) {
                root = folder.ancestors().nth(package.iter().count()).unwrap_or(folder);
            }
        }
        let libraries = self.libraries(&sources.language);
        let (closed_libraries, access) = (&libraries.closed, &self.access);
        let search = ImportSearch { program, own, root, closed_libraries, row, access };
        search.follow_includes(&mut sources)?;
        let working_folder = if own_files.is_none() && own.is_dir() { own } else { folder };
        match own_files {
            Some(own_files) => {
                let files = &mut sources.files;
                let mut whole = WholeFolder::stage(own_files, files, row, &self.languages)?;
                sources.closed.retain(|path| !files.contents.contains_key(path));
                let top = program.hand_in.as_ref().and_then(|top| top.canonicalize().ok());
                let top = top.as_deref().unwrap_or(own);
                whole.other_bytes +=
                    places::add_other_spellings(files, &main, top, &self.languages);
                sources.whole = Some(whole);
                root = root.ancestors().find(|above| *above == top).unwrap_or(root);
            }
            None => search.add_named_data(&mut sources, working_folder)?,
        }
        sources.working_folder = Some(working_folder.to_owned());
        sources.with_trial_inputs = program.with_trial_inputs;
        sources.start_above = program.start_above;
        make_paths_relative(&mut sources, root);
        Ok(sources)
    }
}
