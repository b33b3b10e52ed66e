//! Gives a program's files the encoding, names and order that their compiler insists on.

use std::path::Path;

use judge_base::encoding;
use judge_languages::Language;

use super::sources::Sources;

/// The longest file name that Linux allows.
const MAX_NAME: usize = 255;

impl Sources {
    /// `entry` is the entry point that a package names.
    pub fn follow_conventions(&mut self, row: &Language, entry: Option<&str>) {
        if row.utf8 == Some(true) {
            self.convert_to_utf8(row);
        }
        if let Some(arrange) = row.rules.arrange_units {
            let units = std::mem::take(&mut self.units);
            self.units = arrange(&self.files.contents, &self.main, units, row.syntax());
        }
        if let Some(name) = &row.file_name
            && self.units.len() == 1
        {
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
            let is_source = row.is_source(path) || *path == self.main;
            let is_declared = row.rules.declares_encoding.is_some_and(|declares| declares(bytes));
            if is_source && !is_declared {
                *bytes = encoding::decode(bytes).into_owned().into_bytes();
            }
        }
    }

    fn find_class(&mut self, row: &Language, entry: Option<&str>) {
        if let Some(main_class) = row.rules.main_class {
            let stem = self.main.file_stem().unwrap_or_default().to_string_lossy();
            self.class = main_class(&self.files.text(&self.main), &stem, row.syntax());
        }
        if let Some(required_name) = row.rules.required_name {
            for unit in self.units.clone() {
                if let Some(name) = required_name(&self.files.text(&unit), row.syntax()) {
                    self.rename(&unit, &name);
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
            for path in self.units.iter_mut().chain([&mut self.main]) {
                if path == from {
                    path.clone_from(&to);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use judge_languages::built_in_languages;

    use super::*;
    use crate::build::staged::StagedFiles;

    fn conventional(id: &str, name: &str, text: &[u8]) -> Sources {
        let mut files = StagedFiles::default();
        files.contents.insert(name.into(), text.into());
        let mut sources = Sources::new(id, files, vec![name.into()], name.into());
        sources.follow_conventions(&built_in_languages()[id], None);
        sources
    }

    #[test]
    fn an_old_code_page_is_converted_unless_the_source_declares_it() {
        let python =
            |text| conventional("python", "a.py", text).files.contents[Path::new("a.py")].clone();
        let gbk = b"# \xc7\xf3\xc1\xbd\xb8\xf6\xca\xfd\xb5\xc4\xba\xcd";
        assert_eq!(python(gbk), "# 求两个数的和".as_bytes());
        assert_eq!(python(b"# r\xe9sum\xe9 du caf\xe9"), "# résumé du café".as_bytes());
        let declared = b"# coding: latin-1\n'\xe9'";
        assert_eq!(python(declared), declared);
    }

    #[test]
    fn a_java_file_takes_the_name_of_its_public_class() {
        let sources = conventional("java", "ann.java", b"public class Sum { void main() {} }");
        assert_eq!((sources.main, sources.class), ("Sum.java".into(), "Sum".into()));
    }
}
