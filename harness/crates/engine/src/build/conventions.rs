//! Gives a program's files the encoding, names and order that their compiler insists on.

use std::path::{Path, PathBuf};

use judge_languages::Language;

use super::sources::Sources;
use super::{encoding, java, kotlin};

/// The longest file name that Linux allows.
const MAX_NAME: usize = 255;

impl Sources {
    /// `entry` is the entry point that a package names.
    pub fn follow_conventions(&mut self, row: &Language, entry: Option<&str>) {
        if row.utf8 == Some(true) {
            self.convert_to_utf8(row);
        }
        if row.has_extension("go") {
            self.keep_main_package();
        } else if row.has_extension("ml") {
            self.order_modules();
        }
        if let Some(name) = row.file_name.as_ref().filter(|_| self.units.len() == 1) {
            self.rename(&self.main.clone(), name);
        }
        if row.run.as_ref().is_some_and(|line| line.contains("{class}")) {
            self.find_class(row, entry);
        }
        for (name, text) in row.support_files.iter().flatten() {
            let name = Path::new(name).file_name().unwrap_or("support".as_ref());
            self.files.contents.insert(name.into(), text.clone().into_bytes());
        }
    }

    fn convert_to_utf8(&mut self, row: &Language) {
        for (path, bytes) in &mut self.files.contents {
            if (row.is_source(path) || *path == self.main)
                && let Some(text) = encoding::to_utf8(bytes)
            {
                *bytes = text.into_bytes();
            }
        }
    }

    /// Go finds other packages by itself, and takes no tests on its command line.
    fn keep_main_package(&mut self) {
        let is_test = |unit: &Path| unit.to_string_lossy().ends_with("_test.go");
        let main = &self.main;
        self.units.retain(|unit| unit == main || unit.parent() == main.parent() && !is_test(unit));
    }

    /// OCaml needs each module after those that it uses, and after its own interface.
    fn order_modules(&mut self) {
        let uses = |user: &PathBuf, other: &PathBuf| {
            let mut module = other.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            module.get_mut(..1).map(str::make_ascii_uppercase);
            let text = self.files.text(user);
            user != other
                && text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == module)
        };
        let mut waiting = std::mem::take(&mut self.units);
        waiting.sort_by_key(|unit| *unit == self.main);
        while !waiting.is_empty() {
            let is_ready =
                |unit| !waiting.iter().any(|other| *other != self.main && uses(unit, other));
            let unit = waiting.remove(waiting.iter().position(is_ready).unwrap_or(0));
            let interface = Some(unit.with_extension("mli"));
            self.units.extend(interface.filter(|path| self.files.contents.contains_key(path)));
            self.units.push(unit);
        }
    }

    fn find_class(&mut self, row: &Language, entry: Option<&str>) {
        let stem = self.main.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if row.has_extension("kt") {
            self.class = kotlin::main_class(&self.files.text(&self.main), &stem);
        } else {
            self.class = java::outline(&self.files.text(&self.main)).main_class.unwrap_or(stem);
            for unit in self.units.clone() {
                if let Some(name) = java::outline(&self.files.text(&unit)).public_type {
                    self.rename(&unit, &format!("{name}.java"));
                }
            }
        }
        // A class that is named without its package is the one that was found, or has none.
        let is_other_class = |entry: &&str| {
            !row.is_source(entry.as_ref()) && !self.class.ends_with(&format!(".{entry}"))
        };
        if let Some(class) = entry.filter(is_other_class) {
            class.clone_into(&mut self.class);
        }
    }

    /// The file replaces one of that name which only came along in case it was needed.
    pub fn rename(&mut self, from: &Path, name: &str) {
        let to = from.with_file_name(name);
        if name.len() <= MAX_NAME
            && !self.units.contains(&to)
            && let Some(bytes) = self.files.contents.remove(from)
        {
            self.files.contents.insert(to.clone(), bytes);
            self.units
                .iter_mut()
                .chain([&mut self.main])
                .filter(|path| *path == from)
                .for_each(|path| path.clone_from(&to));
        }
    }
}
