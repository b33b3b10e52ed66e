//! Makes a program stand alone, so that it builds without the folders around it.

use std::path::{Path, PathBuf};

use judge_languages::{Language, Languages, crate_root, extension_of};
use judge_model::{Program, Source, SourceTree};

use super::package::{ExportedPackage, PackageEntry};
use super::values::portable_name;

/// A program's sources. What it includes has been put in place, if its language allows that.
#[derive(Clone)]
pub struct Bundle {
    /// The program's own name, with no folder and no extension.
    pub stem: String,
    pub tree: SourceTree,
    /// An empty row for a program with its own `build` and `run` scripts.
    pub language: Language,
}

/// The program whose sources are exported in place of this one: a crate is taken as its
/// `src/main.rs`. An error says why there is none, worded to follow the program's name.
pub fn plain_program(program: &Program) -> Result<Program, String> {
    match program.path().map(crate_root).transpose()?.flatten() {
        Some(main) => Ok(Program { source: Source::Path(main), ..program.clone() }),
        None => Ok(program.clone()),
    }
}

impl Bundle {
    pub fn new(program: &Program, mut tree: SourceTree, languages: &Languages) -> Self {
        let language = languages.get(&tree.language).cloned().unwrap_or_default();
        language.inline_includes(&mut tree.files, &mut tree.units, &tree.main);
        tree.executables.retain(|path| tree.files.contains_key(path));
        let top = tree.main.with_file_name("");
        if tree.files.keys().all(|path| path.starts_with(&top)) {
            let below = |path: &Path| path.strip_prefix(&top).unwrap_or(path).to_owned();
            tree.files =
                tree.files.into_iter().map(|(path, bytes)| (below(&path), bytes)).collect();
            tree.units = tree.units.iter().map(|path| below(path)).collect();
            tree.executables = tree.executables.iter().map(|path| below(path)).collect();
            tree.main = below(&tree.main);
        }
        let stem = Path::new(&program.label).file_stem().unwrap_or_default().to_string_lossy();
        Self { stem: portable_name(&stem), tree, language }
    }

    /// A program of one file that the export itself supplies.
    pub fn of_text(language: &str, name: &str, text: &str, languages: &Languages) -> Self {
        let main = PathBuf::from(name);
        let tree = SourceTree {
            language: language.to_owned(),
            files: [(main.clone(), text.into())].into(),
            executables: Vec::new(),
            units: vec![main.clone()],
            main: main.clone(),
            class: String::new(),
        };
        Self::new(&Program::new(name, Source::Path(main)), tree, languages)
    }

    /// The main file's extension, with its dot.
    pub fn extension(&self) -> String {
        match self.language.rules.portable_extension.unwrap_or(extension_of(&self.tree.main)) {
            "" => String::new(),
            end => format!(".{end}"),
        }
    }

    pub fn only_file(&self) -> Option<&[u8]> {
        if self.tree.files.len() > 1 {
            return None;
        }
        self.tree.files.get(&self.tree.main).map(Vec::as_slice)
    }

    /// Adds lines of comment to the end of the main file. Gives false if its language's comments are unknown.
    pub fn add_comments(&mut self, lines: &[String]) -> bool {
        match self.tree.files.get_mut(&self.tree.main) {
            Some(text) => self.language.append_comments(text, lines),
            None => lines.is_empty(),
        }
    }

    /// Its files, by their paths.
    pub fn entries(&self) -> Vec<(String, PackageEntry)> {
        let entry = |(path, bytes): (&PathBuf, &Vec<u8>)| {
            let is_script = self.tree.language.is_empty() && (path == "build" || path == "run");
            let is_executable = is_script || self.tree.executables.contains(path);
            let entry = if is_executable { PackageEntry::Executable } else { PackageEntry::Bytes };
            (path.to_string_lossy().into_owned(), entry(bytes.clone()))
        };
        self.tree.files.iter().map(entry).collect()
    }

    pub fn has_folders(&self) -> bool {
        self.tree.files.keys().any(|path| path.iter().count() > 1)
    }

    pub fn add_as_folder(&self, folder: &str, package: &mut ExportedPackage) {
        for (path, entry) in self.entries() {
            package.add(format!("{folder}/{path}"), entry);
        }
    }

    /// Adds the program as the file `STEM.EXT` if it can be one, or else as the folder `STEM`. Gives that name.
    pub fn add_as(&self, stem: &str, package: &mut ExportedPackage) -> String {
        // A file that is started by its class must keep that name.
        if self.tree.class.is_empty()
            && !self.tree.language.is_empty()
            && let Some(bytes) = self.only_file()
        {
            let name = package.free_name(stem, &self.extension());
            package.add_text(&name, bytes);
            return name;
        }
        let (folder, mut renamed) = (package.free_name(stem, ""), self.clone());
        let files = &mut renamed.tree.files;
        if let Some(name) = self.language.rules.portable_main
            && !files.contains_key(Path::new(name))
            && let Some(main) = files.remove(&self.tree.main)
        {
            files.insert(name.into(), main);
        }
        renamed.add_as_folder(&folder, package);
        folder
    }
}
