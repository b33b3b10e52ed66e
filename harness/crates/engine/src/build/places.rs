//! Lets a hand-in's paths lead where they did on its author's machine, whichever folder the program
//! was started from there, and whichever system that ran.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use judge_languages::{Language, Languages, is_in_any_language, normalise};

use super::staged::StagedFiles;
use super::whole::is_source_or_header;

/// The file that makes a folder a Python package.
const PACKAGE_MARK: &str = "__init__.py";
/// Where a Python project of the "src layout" keeps the packages that it installs.
const PACKAGES_FOLDER: &str = "src";

/// Whether `code` has a folder's `name` in a path, or imports it.
fn names_folder(code: &str, name: &str) -> bool {
    code.match_indices(name).any(|(at, _)| {
        let (before, after) = (&code[..at], &code[at + name.len()..]);
        let is_in_path = before.ends_with(['"', '\'', '`', '/', '\\'])
            && after.starts_with(['"', '\'', '`', '/', '\\', '.']);
        let word_before = before.trim_end_matches(' ');
        let is_imported = word_before.ends_with("import") || word_before.ends_with("from");
        is_in_path || (is_imported && !after.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
    })
}

/// Windows and macOS find `data/n.txt` as `Data/N.txt`, and Windows as `data\n.txt` too. So a file
/// that the code quotes in such a way is also staged under that spelling. Gives the bytes that adds.
pub fn add_other_spellings(
    files: &mut StagedFiles,
    main: &Path,
    top: &Path,
    languages: &Languages,
) -> u64 {
    let folded = |path: &Path| path.to_string_lossy().to_lowercase();
    let data = files.contents.keys().filter(|path| !is_in_any_language(languages, path));
    let by_folded_path: HashMap<_, _> = data.map(|path| (folded(path), path)).collect();
    let is_free = |path: &Path| {
        let next = files.contents.range(path.to_owned()..).next();
        !path.ancestors().any(|above| files.contents.contains_key(above))
            && !next.is_some_and(|(below, _)| below.starts_with(path))
    };
    let mut copies = BTreeMap::new();
    for source in files.contents.keys().filter(|path| is_source_or_header(languages, path)) {
        let folders = source.parent().into_iter().chain(main.ancestors().skip(1));
        let folders = BTreeSet::from_iter(folders.filter(|folder| folder.starts_with(top)));
        let code = files.text(source);
        let is_name =
            |piece: &&str| piece.len() < 200 && piece.contains('.') && !piece.contains('\n');
        for quoted in code.split(['"', '\'']).filter(is_name) {
            let spelling = quoted.replace("\\\\", "\\");
            for folder in &folders {
                let meant = normalise(&folder.join(spelling.replace('\\', "/")));
                let spelled = normalise(&folder.join(&spelling));
                if let Some(&real) = by_folded_path.get(&folded(&meant))
                    && spelled.starts_with(top)
                    && is_free(&spelled)
                {
                    // One copy of each file bounds their size.
                    copies.entry(real.clone()).or_insert(spelled);
                }
            }
        }
    }
    let mut added = 0;
    for (real, spelled) in copies {
        let bytes = files.contents[&real].clone();
        added += bytes.len() as u64;
        files.contents.insert(spelled, bytes);
    }
    added
}

/// A shell starts a program in its own folder, and an IDE in the project's. With these of the `copied`
/// paths, or their folders, linked into the `working_folder`, what was written for either works.
pub fn linked_places<'a>(
    copied: impl Iterator<Item = &'a Path>,
    working_folder: &Path,
    files: &StagedFiles,
    row: &Language,
) -> Vec<PathBuf> {
    let (mut outer, mut packages, mut has_data) = (BTreeSet::new(), Vec::new(), false);
    for path in copied {
        let is_outer = |place: &&Path| {
            place
                .parent()
                .is_some_and(|above| above != working_folder && working_folder.starts_with(above))
        };
        outer.extend(path.ancestors().filter(is_outer));
        has_data |= path.parent() == Some(working_folder)
            && files.contents.contains_key(path)
            && !row.is_source(path);
        if path.ends_with(PACKAGE_MARK)
            && path.ancestors().nth(2) == Some(&working_folder.join(PACKAGES_FOLDER))
        {
            packages.extend(path.parent());
        }
    }
    if outer.is_empty() && packages.is_empty() {
        return Vec::new();
    }
    let sources = files.contents.keys().filter(|path| row.is_source(path));
    let code = Vec::from_iter(sources.map(|path| files.text(path))).join("\n");
    let lower_code = code.to_lowercase();
    // A link also shows in a listing of the folder, so none is made that is sure to be in the way.
    let is_wanted = |place: &&Path| {
        let name = place.file_name().unwrap_or_default().to_string_lossy();
        let hides_module = files.contents.contains_key(&place.join(PACKAGE_MARK))
            && files.contents.contains_key(&working_folder.join(format!("{name}.py")));
        if hides_module {
            false
        } else if working_folder.starts_with(place) {
            names_folder(&code, &name)
        } else {
            let stem = name.split(|c: char| c == '.' || c.is_ascii_digit()).next().unwrap_or("");
            let is_data_file = files.contents.contains_key(*place) && !row.is_source(place);
            !(has_data && is_data_file) || lower_code.contains(&stem.to_lowercase())
        }
    };
    let mut places = Vec::from_iter(outer.into_iter().chain(packages).filter(is_wanted));
    // Of two with one name, the nearer is linked.
    places.sort_by_key(|place| std::cmp::Reverse(place.iter().count()));
    places.into_iter().map(Into::into).collect()
}
