//! Finds the sources that must be compiled with the main one, and leaves out the scraps.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use judge_base::skip::is_in_hidden_folder;

use super::definitions::{Kind, Name, Outline};
use super::files::{MANY_FILES, ProgramFinder, Purpose, SourceFile};
use crate::lexer::is_in_word;
use crate::names::is_draft;
use crate::paths::{Files, extension_of, module_name, stem_of, text_of};
use crate::row::Language;
use crate::rules::Linking;
use crate::table::languages_of;

/// The names, without their folders, of the files that some code includes.
fn included_files(language: &Language, code: &str) -> impl Iterator<Item = OsString> + use<> {
    let names = language.included_names(code).into_iter();
    names.filter_map(|name| Some(Path::new(&name).file_name()?.to_owned()))
}

fn is_among(path: &Path, names: &HashSet<OsString>) -> bool {
    path.file_name().is_some_and(|name| names.contains(name))
}

/// The `units` but those that another includes whole, which must not be compiled again.
pub fn without_included(
    language: &Language,
    mut units: Vec<PathBuf>,
    main: &Path,
    read: &dyn Fn(&Path) -> String,
) -> Vec<PathBuf> {
    let code = |unit: &PathBuf| language.syntax().without_comments(&read(unit));
    let included = units.iter().flat_map(|unit| included_files(language, &code(unit))).collect();
    units.retain(|unit| unit == main || !is_among(unit, &included));
    units
}

/// A source or a header that could be a part of the program.
struct Part<'a> {
    file: &'a SourceFile<'a>,
    code: String,
    outline: Outline,
    has_main: bool,
}

/// The program so far: its units, and the headers that they include.
struct Linker<'a> {
    language: &'a Language,
    main: &'a Path,
    /// Whether something else, such as the problem's grader, must call the program.
    lacks_main: bool,
    words: HashMap<String, usize>,
    /// How many more times each name is declared than it is defined, as overloads share a name.
    undefined: HashMap<Name, isize>,
    exported: HashSet<Name>,
    /// The names that are defined in a way that makes a definition elsewhere needless.
    known: HashSet<(Kind, String)>,
    included: HashSet<OsString>,
    file_names: HashSet<OsString>,
}

impl Linker<'_> {
    fn add(&mut self, part: &Part) {
        for word in part.code.split(|c| !is_in_word(c)) {
            *self.words.entry(word.to_owned()).or_default() += 1;
        }
        let Outline { declared, exported, private } = &part.outline;
        for name in declared {
            *self.undefined.entry(name.clone()).or_default() += 1;
        }
        for name in exported {
            *self.undefined.entry(name.clone()).or_default() -= 1;
            self.exported.insert(name.clone());
        }
        // Two packages may each have a type of one name.
        let functions = exported.iter().filter(|name| name.kind == Kind::Function);
        self.known.extend(functions.chain(private).map(|name| (name.kind, name.name.clone())));
        self.included.extend(included_files(self.language, &part.code));
        self.file_names.extend(part.file.path.file_name().map(Into::into));
    }

    fn mentions(&self, word: &str) -> bool {
        self.words.contains_key(word)
    }

    /// The part's definitions that could bring it into a program in this language.
    fn linkable_names<'p>(&self, part: &'p Part) -> impl Iterator<Item = &'p Name> + use<'p> {
        // In C, a type comes from a header and never from another unit.
        let has_headers = self.language.rules.includes_text;
        let only_types = self.language.rules.linking == Linking::Classes;
        part.outline.exported.iter().filter(move |name| match name.kind {
            Kind::Type => !has_headers,
            Kind::Function => !only_types,
            Kind::Variable => has_headers,
        })
    }

    /// Whether the program declares and uses something that only the part defines.
    fn lacks_declared(&self, part: &Part) -> bool {
        self.linkable_names(part).any(|name| {
            // A constructor or an operator is called without its name.
            let is_used = !name.owner.is_empty()
                || name.name == "operator"
                || self.words.get(&name.name).is_some_and(|count| *count > 1);
            is_used && self.undefined.get(name).is_some_and(|count| *count > 0)
        })
    }

    /// Whether the program names a function or a type that only the part defines.
    fn lacks_mentioned(&self, part: &Part) -> bool {
        self.linkable_names(part).filter(|name| name.kind != Kind::Variable).any(|name| {
            let is_reachable =
                name.kind == Kind::Function || name.owner.is_empty() || self.mentions(&name.owner);
            // A prototype says more than a mention does, and `lacks_declared` has weighed it.
            self.mentions(&name.name)
                && is_reachable
                && !self.undefined.contains_key(name)
                && !self.known.contains(&(name.kind, name.name.clone()))
        })
    }

    /// Whether the part is another version of something that the program has.
    fn clashes(&self, part: &Part) -> bool {
        let mut linkable_names =
            self.linkable_names(part).filter(|name| name.kind != Kind::Variable);
        is_among(part.file.path, &self.file_names)
            || linkable_names.any(|name| self.exported.contains(name))
    }

    /// Whether the part's name or place says that it belongs.
    fn belongs_by_name(&self, part: &Part) -> bool {
        let path = part.file.path;
        let is_named = self.mentions(&stem_of(path));
        match self.language.rules.linking {
            Linking::Modules => self.mentions(&module_name(path)),
            Linking::Folder if path.parent() == self.main.parent() => !is_draft(&stem_of(path)),
            Linking::Folder => {
                let package = path.parent().map(stem_of).unwrap_or_default();
                self.mentions(&package) && !is_draft(part.file.name)
            }
            // What the grader calls is not known here, so any function may be needed.
            Linking::Definitions if self.lacks_main && !is_draft(part.file.name) => {
                is_named || self.linkable_names(part).any(|name| name.kind == Kind::Function)
            }
            _ => is_named,
        }
    }

    /// The index of the next of the `waiting` sources to take, the surest first.
    fn next_unit(&self, waiting: &[Part]) -> Option<usize> {
        let may_help = |part: &Part| !part.has_main || self.language.rules.helpers_may_have_main;
        let belongs_by_name = |part: &Part| {
            // Go and Kotlin give many functions one name, so only the file's name can clash there.
            let clashes = match self.language.rules.linking {
                Linking::Folder => is_among(part.file.path, &self.file_names),
                _ => self.clashes(part),
            };
            may_help(part) && !clashes && self.belongs_by_name(part)
        };
        let fills_gap = |part: &Part| {
            may_help(part) && (self.lacks_declared(part) || self.lacks_mentioned(part))
        };
        // A helper may have a main function behind an `#ifdef`, to test itself.
        let is_helper_with_main =
            |part: &Part| self.language.rules.includes_text && self.lacks_declared(part);
        let first = |test: &dyn Fn(&Part) -> bool| waiting.iter().position(test);
        first(&belongs_by_name)
            .or_else(|| first(&fills_gap))
            .or_else(|| first(&is_helper_with_main))
    }
}

/// The `sources` that `main` needs, directly or not.
fn needed<'a>(
    finder: &ProgramFinder<'a>,
    language: &'a Language,
    main: &'a SourceFile<'a>,
    sources: Vec<&'a SourceFile<'a>>,
) -> Vec<PathBuf> {
    let read = |file: &'a SourceFile<'a>| {
        let code = language.syntax().without_comments(&(finder.read)(file.path));
        let outline = Outline::of(&code, language.syntax(), language.rules.includes_text);
        Part { file, has_main: language.has_main(&code), code, outline }
    };
    // Of two files that could serve, the one that is no draft and lies nearer the main file does.
    let by_likelihood = |mut files: Vec<&'a SourceFile<'a>>| -> Vec<Part<'a>> {
        files.sort_by_cached_key(|file| {
            let shared = file.path.iter().zip(main.path).take_while(|(a, b)| a == b).count();
            (is_draft(file.name), Reverse(shared), file.depth())
        });
        files.into_iter().take(MANY_FILES).map(read).collect()
    };
    let is_header = |file: &&SourceFile| file.root == main.root && language.is_header(file.path);
    let mut headers = by_likelihood(finder.files.iter().filter(is_header).collect());
    let mut waiting = by_likelihood(sources);
    let first = read(main);
    let mut linker = Linker {
        language,
        main: main.path,
        lacks_main: language.main.is_some() && !first.has_main,
        words: HashMap::new(),
        undefined: HashMap::new(),
        exported: HashSet::new(),
        known: HashSet::new(),
        included: HashSet::new(),
        file_names: HashSet::new(),
    };
    linker.add(&first);
    let mut units = Vec::new();
    loop {
        let is_included = |part: &Part| {
            is_among(part.file.path, &linker.included)
                && !is_among(part.file.path, &linker.file_names)
        };
        let part = if let Some(at) = headers.iter().position(is_included) {
            headers.remove(at)
        } else if let Some(at) = waiting.iter().position(is_included) {
            waiting.remove(at)
        } else if let Some(at) = linker.next_unit(&waiting) {
            units.push(waiting[at].file.path.to_owned());
            waiting.remove(at)
        } else {
            break;
        };
        linker.add(&part);
    }
    units.retain(|unit| !is_among(unit, &linker.included));
    units
}

fn links_sources(language: &Language) -> bool {
    let mut lines = [&language.build, &language.run].into_iter().flatten();
    lines.any(|line| line.contains("{sources}")) && language.rules.linking != Linking::Imports
}

/// The other sources among `files` that could be a part of the program. The choice of `units` goes
/// by their text, so a compiler that rejects those is given these too.
pub fn spare_units(
    language: &Language,
    files: &Files,
    units: &[PathBuf],
    main: &Path,
    has_extension: &dyn Fn(&str) -> bool,
) -> Vec<PathBuf> {
    let read = &|path: &Path| text_of(files, path).into_owned();
    if !links_sources(language) {
        return Vec::new();
    }
    let is_spare = |path: &&PathBuf| {
        has_extension(extension_of(path))
            && !units.contains(path)
            && !is_draft(&path.to_string_lossy())
            && !is_in_hidden_folder(path)
            && !language.has_main(&read(path))
    };
    let spare: Vec<_> = files.keys().filter(is_spare).take(MANY_FILES).cloned().collect();
    if spare.is_empty() {
        return spare;
    }
    let mut all = without_included(language, [units, &spare].concat(), main, read);
    all.retain(|path| !units.contains(path));
    all
}

impl<'a> ProgramFinder<'a> {
    /// The files for the compiler's command line, `main` among them, in the order that they were given.
    pub fn units(&self, main: &'a SourceFile<'a>) -> Vec<&'a SourceFile<'a>> {
        let Some(language) = main.language.map(|id| &self.languages[id]) else { return vec![main] };
        let languages = |file: &SourceFile| languages_of(self.languages, file.path);
        let can_be_built_with_main = |file: &&SourceFile| {
            file.root.is_some() && file.root == main.root && languages(file) == languages(main)
        };
        let others = self.files.iter().filter(|file| file.path != main.path);
        let sources: Vec<_> = others.filter(can_be_built_with_main).collect();
        let units = if self.purpose == Purpose::Packaged {
            let all = sources.iter().chain([&main]).map(|file| file.path.to_owned()).collect();
            without_included(language, all, main.path, self.read)
        } else if sources.is_empty() || !links_sources(language) {
            Vec::new()
        } else {
            needed(self, language, main, sources)
        };
        let units: HashSet<_> = units.iter().map(PathBuf::as_path).chain([main.path]).collect();
        self.files.iter().filter(|file| units.contains(file.path)).collect()
    }
}
