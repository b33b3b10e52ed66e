//! Lets a hand-in's paths lead where they did on its author's machine, whichever folder the program
//! was started from there, and whichever system that ran.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use judge_languages::{
    Language, Languages, Linking, is_in_any_language, is_trial_input, normalise,
};
use judge_model::Program;

use super::staged::StagedFiles;
use super::whole::is_source_or_header;

/// The file that makes a folder a Python package.
const PACKAGE_MARK: &str = "__init__.py";
/// Where a Python project of the "src layout" keeps the packages that it installs.
const PACKAGES_FOLDER: &str = "src";

/// The ways in which its author may have started a `program`, the likeliest first. Only a run can
/// tell which is right. `files` are all that it runs with, `main` among them.
pub fn ways_to_start(
    program: &Program,
    main: &Path,
    files: &[&Path],
    languages: &Languages,
) -> Vec<Program> {
    let own_folder = main.parent().unwrap_or(main);
    let (mut starts, mut has_trial_input) = (BTreeSet::from([None]), false);
    let is_nested = program.hand_in.as_deref().or(program.path()) != Some(own_folder);
    for file in files {
        let is_data = !is_source_or_header(languages, file);
        has_trial_input |= is_data && is_trial_input(file, own_folder);
        let is_above = file
            .parent()
            .is_some_and(|folder| folder != own_folder && own_folder.starts_with(folder));
        // The links of the first way may hide a module, and show in a listing.
        if is_nested && (is_data || is_above) {
            starts.insert(Some(0));
        }
        if is_data
            && let Some(above @ 1..) = own_folder.ancestors().position(|up| file.starts_with(up))
        {
            starts.insert(Some(above));
        }
    }
    let mut ways = Vec::new();
    for start_above in starts {
        let way = Program { start_above, ..program.clone() };
        ways.push(way.clone());
        if has_trial_input {
            ways.push(Program { with_trial_inputs: true, ..way });
        }
    }
    ways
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

/// Which of the `copied` paths, or of their folders, are linked into the main file's `own_folder`.
///
/// A shell starts a program in its own folder, and an IDE in the project's. With all that lies above
/// linked, most of what was written for either works. A program that does start `above` gets only the
/// modules of that folder, which an IDE lets it import.
pub fn linked_places(
    copied: &[&Path],
    own_folder: &Path,
    above: Option<&Path>,
    row: &Language,
) -> Vec<PathBuf> {
    let (mut outer, mut packages) = (BTreeSet::new(), Vec::new());
    for path in copied {
        let is_module = row.rules.linking == Linking::Imports && row.is_source(path);
        let is_linked = |place: &&Path| match place.parent() {
            Some(folder) if folder != own_folder && own_folder.starts_with(folder) => {
                above.is_none_or(|above| is_module && folder == above)
            }
            _ => false,
        };
        outer.extend(path.ancestors().filter(is_linked));
        if path.ends_with(PACKAGE_MARK)
            && path.ancestors().nth(2) == Some(&own_folder.join(PACKAGES_FOLDER))
        {
            packages.extend(path.parent());
        }
    }
    let copied = HashSet::<&Path>::from_iter(copied.iter().copied());
    let hides_module = |place: &Path| {
        let name = place.file_name().unwrap_or_default().to_string_lossy();
        copied.contains(&*place.join(PACKAGE_MARK))
            && copied.contains(&*own_folder.join(format!("{name}.py")))
    };
    let mut places = Vec::from_iter(outer.into_iter().chain(packages));
    places.retain(|place| !hides_module(place));
    // Of two with one name, the nearer is linked.
    places.sort_by_key(|place| std::cmp::Reverse(place.iter().count()));
    places.into_iter().map(Into::into).collect()
}
