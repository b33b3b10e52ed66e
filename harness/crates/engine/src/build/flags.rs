//! Reads the user's compiler flags, and finds the paths in them.

use std::path::{Path, PathBuf};

use judge_languages::Language;
use judge_languages::toolchains::{CLASS_PATH_OPTIONS, PATH_OPTIONS, PATH_PREFIXES};

/// A language's `flags`, with each path made absolute, as the compiler runs in another folder.
#[derive(Default)]
pub struct UserFlags {
    pub words: Vec<String>,
    /// Java's class path is taken out of the flags, because the program needs it too when it runs.
    pub class_path: Vec<PathBuf>,
}

/// The absolute form of `text`, if it names something that exists. It may end in Java's `*`.
fn existing_path(text: &str, folder: &Path) -> Option<PathBuf> {
    let in_home = text.strip_prefix("~/").zip(std::env::home_dir());
    let path = in_home.map_or_else(|| folder.join(text), |(rest, home)| home.join(rest));
    (!text.is_empty() && without_wildcard(&path).exists()).then_some(path)
}

pub fn without_wildcard(path: &Path) -> &Path {
    if path.ends_with("*") { path.parent().unwrap_or(path) } else { path }
}

impl UserFlags {
    pub fn of(row: &Language) -> Self {
        let folder = row.flags_folder.as_deref().unwrap_or(Path::new("/"));
        let absolute = |text: &str| existing_path(text, folder)?.to_str().map(str::to_owned);
        let mut flags = Self::default();
        let mut words = row.flags.iter().flat_map(|flags| flags.words());
        while let Some(word) = words.next() {
            if CLASS_PATH_OPTIONS.contains(&word.as_str()) {
                let list = words.next().unwrap_or_default();
                flags.class_path.extend(list.split(':').filter_map(|at| existing_path(at, folder)));
                continue;
            }
            let follows_option =
                flags.words.last().is_some_and(|last| PATH_OPTIONS.contains(&&**last));
            let rewritten = if word.starts_with(['-', '@']) {
                PATH_PREFIXES.iter().find_map(|prefix| {
                    Some(format!("{prefix}{}", absolute(word.strip_prefix(prefix)?)?))
                })
            } else if follows_option || word.contains(['/', '.']) {
                absolute(&word)
            } else {
                None
            };
            flags.words.push(rewritten.unwrap_or(word));
        }
        flags
    }

    /// Whether they make a C compiler's warnings errors, and ask for no optimisation.
    pub fn forbid_only_unoptimised_warnings(&self) -> bool {
        let has = |start| self.words.iter().any(|word| word.starts_with(start));
        has("-Werror") && !has("-O")
    }
}

/// The absolute paths in one argument, such as `-I/a`, `-Wl,-rpath,/a` or `/a.jar:/b.jar`.
pub fn paths_in(word: &str) -> impl Iterator<Item = &Path> {
    let is_option_letter = |c: char| c.is_ascii_alphabetic() || matches!(c, '-' | '@');
    let parts = word.split([':', ',', '=']).map(move |part| {
        if part.starts_with(['-', '@']) { part.trim_start_matches(is_option_letter) } else { part }
    });
    parts.map(Path::new).filter(|path| path.is_absolute()).map(without_wildcard)
}

#[cfg(test)]
mod tests {
    use super::*;
    use judge_languages::CompilerFlags;

    #[test]
    fn only_paths_are_made_absolute() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["lib", "c", "a.jar"] {
            std::fs::create_dir(folder.path().join(name)).unwrap();
        }
        let line = "-Ilib -I lib -x c -Inone -DX=1.5 -cp a.jar:lib/* lib/".to_owned();
        let flags = UserFlags::of(&Language {
            flags: Some(CompilerFlags::Line(line)),
            flags_folder: Some(folder.path().into()),
            ..Language::default()
        });
        let shown = flags.words.join(" ").replace(folder.path().to_str().unwrap(), "/top");
        assert_eq!(shown, "-I/top/lib -I /top/lib -x c -Inone -DX=1.5 /top/lib/");
        assert_eq!(flags.class_path, ["a.jar", "lib/*"].map(|name| folder.path().join(name)));
    }

    #[test]
    fn paths_are_found_behind_options() {
        let words = ["-I/a", "-Wl,-rpath,/b", "/c.jar:/d/*", "e=/e", "-O2", "{dir}/f", "g/h"];
        let found: Vec<_> = words.into_iter().flat_map(paths_in).collect();
        assert_eq!(found, ["/a", "/b", "/c.jar", "/d", "/e"].map(Path::new));
    }
}
