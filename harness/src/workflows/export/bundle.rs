//! Makes a program stand alone, so that it builds without the folders around it.

use std::path::{Path, PathBuf};

use judge_engine::Builder;
use judge_model::{Program, Source, SourceTree};

use super::inline::inline;
use super::package::{ExportedPackage, PackageEntry};
use super::quoting::portable_name;

/// A program's sources. In C, C++ and Rust, what it includes has been put in place.
pub struct Bundle {
    /// The program's own name, with no folder and no extension.
    pub stem: String,
    pub tree: SourceTree,
}

/// A crate with no dependencies is as good as its `src/main.rs`.
fn main_of_crate(program: &Program) -> Result<Option<Program>, String> {
    let Some(folder) = program.path() else { return Ok(None) };
    let Ok(manifest) = std::fs::read_to_string(folder.join("Cargo.toml")) else { return Ok(None) };
    let manifest = manifest.parse::<toml::Table>().unwrap_or_default();
    if manifest
        .get("dependencies")
        .and_then(toml::Value::as_table)
        .is_some_and(|all| !all.is_empty())
    {
        return Err("it is a crate with dependencies".into());
    }
    Ok(Some(Program { source: Source::Path(folder.join("src/main.rs")), ..program.clone() }))
}

impl Bundle {
    /// An error says why the program cannot be taken elsewhere, worded to follow its name.
    pub fn of(builder: &Builder, program: &Program) -> Result<Self, String> {
        let mut tree = builder.source_tree(main_of_crate(program)?.as_ref().unwrap_or(program))?;
        if ["c", "cpp", "rust"].contains(&tree.language.as_str()) {
            inline(&mut tree);
        }
        let top = tree.main.with_file_name("");
        if tree.files.keys().all(|path| path.starts_with(&top)) {
            let below = |path: &Path| path.strip_prefix(&top).unwrap_or(path).to_owned();
            tree.files =
                tree.files.into_iter().map(|(path, bytes)| (below(&path), bytes)).collect();
            tree.units = tree.units.iter().map(|path| below(path)).collect();
            tree.main = below(&tree.main);
        }
        let stem = Path::new(&program.label).file_stem().unwrap_or_default().to_string_lossy();
        Ok(Self { stem: portable_name(&stem), tree })
    }

    /// A program of one file that the export itself supplies.
    pub fn of_text(language: &str, name: &str, text: &str) -> Self {
        let (main, stem) = (PathBuf::from(name), name.split('.').next().unwrap_or(name).to_owned());
        let files = [(main.clone(), text.into())].into();
        let (language, units) = (language.to_owned(), vec![main.clone()]);
        Self { stem, tree: SourceTree { language, files, units, main, class: String::new() } }
    }

    /// The main file's extension, with its dot.
    pub fn extension(&self) -> String {
        match self.tree.main.extension().map(|end| end.to_string_lossy()) {
            _ if self.is_python() => ".py".into(),
            end => end.map(|end| format!(".{end}")).unwrap_or_default(),
        }
    }

    fn is_python(&self) -> bool {
        ["python", "pypy"].contains(&self.tree.language.as_str())
    }

    pub fn only_file(&self) -> Option<&[u8]> {
        self.tree
            .files
            .get(&self.tree.main)
            .filter(|_| self.tree.files.len() == 1)
            .map(Vec::as_slice)
    }

    /// Adds lines of comment to the end of the main file. Gives false if its language's comments are unknown.
    pub fn add_comments(&mut self, lines: &[String]) -> bool {
        let (open, close) = match self.tree.language.as_str() {
            _ if lines.is_empty() => return true,
            "python" | "pypy" | "python2" | "shell" | "ruby" => ("#", ""),
            "c" | "cpp" | "csharp" | "go" | "java" | "javascript" | "kotlin" | "pascal" | "php"
            | "rust" | "typescript" => ("//", ""),
            "haskell" => ("--", ""),
            "ocaml" => ("(*", " *)"),
            _ => return false,
        };
        let Some(text) = self.tree.files.get_mut(&self.tree.main) else { return false };
        // PHP prints whatever follows its closing tag.
        let last = |tag: &str| memchr::memmem::rfind(text, tag.as_bytes());
        let closing_tag =
            last("?>").filter(|&at| self.tree.language == "php" && Some(at) > last("<?"));
        let at = closing_tag.unwrap_or(text.len());
        let comments: String = lines.iter().map(|line| format!("\n{open} {line}{close}")).collect();
        text.splice(at..at, (comments + "\n").into_bytes());
        true
    }

    pub fn add_as_folder(&self, folder: &str, package: &mut ExportedPackage) {
        for (path, bytes) in &self.tree.files {
            let is_script = self.tree.language.is_empty() && (path == "build" || path == "run");
            let entry = if is_script { PackageEntry::Executable } else { PackageEntry::Bytes };
            package.add(format!("{folder}/{}", path.display()), entry(bytes.clone()));
        }
    }

    /// Adds the program as the file `STEM.EXT` if it can be one, or else as the folder `STEM`. Gives that name.
    pub fn add_as(&self, stem: &str, package: &mut ExportedPackage) -> String {
        // A Java file must keep the name of its class.
        if let Some(bytes) = self
            .only_file()
            .filter(|_| self.tree.class.is_empty() && !self.tree.language.is_empty())
        {
            let name = package.free_name(stem, &self.extension());
            package.add_text(&name, bytes);
            return name;
        }
        let (folder, mut tree) = (package.free_name(stem, ""), self.tree.clone());
        // Other judges start a folder of scripts at the file called main.
        if self.is_python()
            && !tree.files.contains_key(Path::new("main.py"))
            && let Some(main) = tree.files.remove(&tree.main)
        {
            tree.files.insert("main.py".into(), main);
        }
        Self { stem: String::new(), tree }.add_as_folder(&folder, package);
        folder
    }
}
