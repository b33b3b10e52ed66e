//! Finds a package's files and programs by their paths below its root, and never through a link that leads out of bounds.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use judge_base::walk::{self, Bounds};
use judge_base::{Size, clean};
use judge_languages::{ids, languages_of};
use judge_model::{Problem, Program, Source};
use serde::de::DeserializeOwned;

use super::remarks::remarks;
use crate::context::{LoadContext, label_in};

/// The largest list of cases, source or other text of a package that is read whole.
const MAX_TEXT: Size = Size::mib(64);

/// An error names the key whose value is wrong.
pub fn parse_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    let mut json = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut json).map_err(|error| anyhow!("{error}"))?;
    json.end()?;
    Ok(value)
}

pub struct PackageFiles<'a> {
    /// Holds only the package's name and root, from which labels are made.
    package: Problem,
    context: &'a LoadContext<'a>,
    /// The `-std=` that the package's own scripts build C++ with.
    cpp_standard: Option<String>,
}

impl<'a> PackageFiles<'a> {
    pub fn new(problem: &Problem, context: &'a LoadContext<'a>) -> Self {
        let package = Problem::new(problem.meta.name.clone(), problem.meta.root.clone());
        Self { package, context, cpp_standard: None }
    }

    pub fn with_cpp_standard(self, standard: &str) -> Self {
        Self { cpp_standard: Some(standard.to_owned()), ..self }
    }

    pub fn root(&self) -> &Path {
        &self.package.meta.root
    }

    pub fn bounds(&self) -> Bounds<'_> {
        self.context.bounds()
    }

    /// What messages call the file.
    pub fn label(&self, path: impl AsRef<Path>) -> String {
        label_in(&self.package, &self.root().join(path), self.context)
    }

    /// The full path of a file, if it is there.
    pub fn file(&self, path: impl AsRef<Path>) -> Result<Option<PathBuf>> {
        let path = self.root().join(path);
        let is_there = walk::exists_within(&path, self.bounds())?;
        ensure!(!is_there || path.is_file(), "{} is not a plain file", self.label(&path));
        Ok(if is_there { Some(path) } else { None })
    }

    pub fn text(&self, path: impl AsRef<Path>) -> Result<Option<String>> {
        self.file(path)?.map(|path| clean::read_text(&path, MAX_TEXT)).transpose()
    }

    /// A source's text without its comments. It is empty if the file is not there.
    pub fn code(&self, path: &Path) -> Result<String> {
        Ok(self.context.without_comments(path, &self.text(path)?.unwrap_or_default()))
    }

    /// A source's comments and doc strings. A file in no known language has none.
    pub fn remarks(&self, path: &Path) -> Result<String> {
        let Some(language) = self.context.language_of(path) else { return Ok(String::new()) };
        Ok(remarks(language, &self.text(path)?.unwrap_or_default()))
    }

    /// The files of a folder that are in a known language, in natural order.
    pub fn sources_in(&self, folder: &str) -> Vec<PathBuf> {
        let mut paths = walk::entries(&self.root().join(folder));
        paths.retain(|path| !path.is_dir() && self.is_source(path));
        paths
    }

    /// Why each source of `folder` is left out that the file `list` does not name.
    pub fn unlisted_sources(
        &self,
        folder: &str,
        list: &str,
        is_listed: impl Fn(&Path) -> bool,
    ) -> Vec<String> {
        let unlisted = self.sources_in(folder).into_iter().filter(|path| !is_listed(path));
        unlisted.map(|path| format!("{}: it is not in {list}", self.label(path))).collect()
    }

    /// Gives nothing if the file is not there. An error names the key whose value is wrong.
    pub fn json<T: DeserializeOwned>(&self, path: impl AsRef<Path>) -> Result<Option<T>> {
        let Some(text) = self.text(&path)? else { return Ok(None) };
        parse_json(&text).map(Some).with_context(|| format!("cannot read {}", self.label(path)))
    }

    pub fn is_cpp(&self, path: &Path) -> bool {
        languages_of(self.context.languages, path).contains(&ids::CPP)
    }

    pub fn is_source(&self, path: &Path) -> bool {
        self.context.is_source(path)
    }

    pub fn is_header(&self, path: &Path) -> bool {
        self.context.is_header(path)
    }

    /// The program in a file, or why it cannot be run. A file with no extension is an executable.
    pub fn program(&self, path: impl AsRef<Path>) -> Result<Result<Program, String>> {
        let label = self.label(&path);
        let Some(path) = self.file(path)? else {
            return Ok(Err(format!("{label}: it is not in the package")));
        };
        if path.extension().is_some() && !self.is_source(&path) {
            return Ok(Err(format!("{label}: it is in no language that the judge knows")));
        }
        Ok(Ok(Program {
            reach: self.context.source_folders(),
            // A source that is a link finds its headers beside the link too, as it would under a compiler.
            header_dirs: if path.is_symlink() { vec![path.with_file_name("")] } else { Vec::new() },
            standard: if self.is_cpp(&path) { self.cpp_standard.clone() } else { None },
            ..Program::new(label, Source::Path(path))
        }))
    }

    /// A copy of `folder` as a program, with these scripts added to it. One of them is `run`, or `build` makes that.
    pub fn scripted(&self, label: String, folder: &Path, scripts: Vec<(&str, String)>) -> Program {
        Program {
            has_scripts: true,
            reach: self.context.source_folders(),
            added_files: scripts.into_iter().map(|(name, text)| (name.into(), text)).collect(),
            ..Program::new(label, Source::Path(self.root().join(folder)))
        }
    }

    /// What the Python script at `path` prints when it is run in its folder.
    pub fn output_of(&self, path: &str) -> Result<String> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let run = format!("#!/bin/sh\ncd \"$(dirname \"$0\")\" && exec python3 {name}\n");
        (self.context.run_script)(&self.scripted(
            self.label(path),
            folder.as_ref(),
            vec![("run", run)],
        ))
    }

    /// Like [`Self::program_called`], for a system that tries these `extensions` in turn and ignores any other file.
    pub fn first_program(&self, stem: &str, extensions: &[&str]) -> Result<Option<Program>> {
        for path in extensions.iter().map(|end| format!("{stem}.{end}")) {
            if self.file(&path)?.is_some() {
                return self.program(path)?.map(Some).map_err(|why| anyhow!("cannot run {why}"));
            }
        }
        self.program_called(&[stem])
    }

    /// The program whose path, less its extension, is one of `stems`. A source wins over an
    /// executable, which may have been built for another machine.
    pub fn program_called(&self, stems: &[&str]) -> Result<Option<Program>> {
        let mut found = Vec::new();
        for stem in stems.iter().map(|stem| self.root().join(stem)) {
            let beside = walk::entries(stem.parent().unwrap_or(&stem));
            found.extend(beside.into_iter().filter(|path| path.with_extension("") == stem));
        }
        found.retain(|path| !path.is_dir() && !self.is_header(path));
        let (sources, others): (Vec<_>, Vec<_>) =
            found.iter().partition(|path| self.is_source(path));
        if let [first, second, ..] = sources[..] {
            let (first, second) = (self.label(first), self.label(second));
            return Err(anyhow!("{first} and {second} have the same job; remove one of them"));
        }
        let executable = others.iter().find(|path| path.extension().is_none());
        let Some(path) = sources.first().or(executable).or(others.first()) else { return Ok(None) };
        self.program(path)?.map(Some).map_err(|why| anyhow!("cannot run {why}"))
    }
}
