//! Reads a crate and its path dependencies, and writes them out as a workspace of their own.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use judge_base::stamp::FileStamp;
use judge_base::{Digest, Fault, Size, clean};
use judge_languages::normalise;
use judge_model::Program;
use toml::{Table, Value};

use crate::build::staged::StagedFiles;
use crate::build::{BuildFailure, Builder};

pub const MANIFEST: &str = "Cargo.toml";

/// A crate, with the files of its path dependencies.
pub struct Crate {
    pub name: String,
    pub folder: PathBuf,
    /// The folder of its workspace's manifest.
    pub root: PathBuf,
    /// The workspace's manifest, without its list of members.
    pub settings: Table,
    pub files: StagedFiles,
    pub uses_registry: bool,
}

impl Crate {
    /// A crate of one source, which is on no disk.
    pub fn of_source(source: &str) -> Self {
        let settings = toml::toml! {
            [package]
            name = "hello"
            version = "0.1.0"
            edition = "2021"
            [workspace]
        };
        let (mut files, folder) = (StagedFiles::default(), PathBuf::from("/hello"));
        files.contents.insert(staged(&folder).join("src/main.rs"), source.into());
        Self {
            name: "hello".into(),
            root: folder.clone(),
            folder,
            settings,
            files,
            uses_registry: false,
        }
    }

    /// The crate's other files, by their paths from its folder, where `cargo run` starts it.
    pub fn data_files(&self) -> impl Iterator<Item = (&Path, &Vec<u8>)> {
        let is_source = |path: &Path| {
            path.extension().is_some_and(|extension| extension == "rs")
                || path.file_stem().is_some_and(|stem| stem == "Cargo")
        };
        self.files.contents.iter().filter_map(move |(path, bytes)| {
            let name = path.strip_prefix(staged(&self.folder)).ok()?;
            if is_source(name) { None } else { Some((name, bytes)) }
        })
    }

    /// Files are named from the workspace's root, which moves each time that a zip is unpacked.
    pub fn digest(&self) -> Result<Digest, Fault> {
        let Self { name, folder: _, root, settings, files, uses_registry } = self;
        Digest::of(
            "crate sources",
            &(name, settings, files.digests_below(staged(root)), uses_registry),
        )
    }
}

pub fn is_crate(path: &Path) -> bool {
    path.join(MANIFEST).is_file()
}

fn manifest(folder: &Path) -> Result<Table, BuildFailure> {
    let path = folder.join(MANIFEST);
    let text = clean::read_text(&path, Size::mib(1)).map_err(|error| {
        match error.downcast_ref::<std::io::Error>() {
            Some(cause) if cause.kind() != std::io::ErrorKind::NotFound => {
                Fault::from(error).into()
            }
            _ => BuildFailure::rejected(format!("{error:#}")),
        }
    })?;
    text.parse().map_err(|error| BuildFailure::rejected(format!("{}: {error}", path.display())))
}

/// The path that a file has in the copy, which is its real path without the leading slash.
pub fn staged(real: &Path) -> &Path {
    real.strip_prefix("/").unwrap_or(real)
}

fn dependencies(manifest: &Table) -> Vec<(&String, &Value)> {
    let targets = manifest
        .get("target")
        .and_then(Value::as_table)
        .into_iter()
        .flat_map(Table::values)
        .filter_map(Value::as_table);
    let lists = targets.chain([manifest]).flat_map(|table| {
        ["dependencies", "build-dependencies", "dev-dependencies"].map(|kind| table.get(kind))
    });
    lists.flatten().filter_map(Value::as_table).flatten().collect()
}

impl Builder {
    pub(in crate::build) fn read_crate(
        &self,
        program: &Program,
        folder: &Path,
    ) -> Result<Crate, BuildFailure> {
        let own = manifest(folder)?;
        let name = own.get("package").and_then(|package| package.get("name")?.as_str());
        let name = name
            .ok_or_else(|| {
                BuildFailure::rejected(format!(
                    "{}/{MANIFEST} has no [package] with a name",
                    program.label
                ))
            })?
            .to_owned();
        let mut above = folder.ancestors().take(if program.alone { 1 } else { usize::MAX });
        let workspace = above.find_map(|folder| {
            Some((folder, manifest(folder).ok().filter(|table| table.contains_key("workspace"))?))
        });
        let (root, mut settings) = workspace.unwrap_or((folder, own));
        if root != folder {
            settings.retain(|key, _| matches!(key, "workspace" | "profile"));
        }
        if let Some(workspace) =
            settings.entry("workspace").or_insert(Table::new().into()).as_table_mut()
        {
            workspace.retain(|key, _| !matches!(key, "members" | "default-members" | "exclude"));
        }

        let (mut files, mut uses_registry) = (StagedFiles::default(), false);
        let (mut waiting, mut seen) = (vec![folder.to_owned()], BTreeSet::new());
        while let Some(member) = waiting.pop() {
            if !seen.insert(member.clone()) {
                continue;
            }
            let outside = !member.starts_with(folder)
                && (program.alone || self.access.is_other_submission(&member, folder));
            if outside || member.canonicalize().ok().as_ref() != Some(&member) {
                return Err(BuildFailure::rejected(format!(
                    "the dependency {} is missing, a link, or outside the submission",
                    member.display()
                )));
            }
            for (name, dependency) in dependencies(&manifest(&member)?) {
                let inherited = dependency
                    .get("workspace")
                    .and(settings["workspace"].get("dependencies"))
                    .and_then(|all| all.get(name));
                match inherited.unwrap_or(dependency).get("path").and_then(Value::as_str) {
                    Some(path) => waiting.push(normalise(
                        &if inherited.is_some() { root } else { &member }.join(path),
                    )),
                    None => uses_registry = true,
                }
            }
            files.add_folder(staged(&member), &member, &self.languages, &self.access)?;
        }
        let lock = root.join("Cargo.lock");
        if uses_registry && lock.is_file() && !lock.is_symlink() {
            files.add(staged(&lock).to_owned(), &lock, true)?;
        }
        Ok(Crate {
            name,
            folder: folder.to_owned(),
            root: root.to_owned(),
            settings,
            files,
            uses_registry,
        })
    }
}

/// Writes the crates and a workspace manifest that lists just them, and gives its path.
pub fn stage(batch: &[(&Crate, &Digest)], scratch: &Path) -> std::io::Result<PathBuf> {
    let first = batch[0].0;
    let mut members = Vec::new();
    for (package, _) in batch {
        package.files.write_to(scratch)?;
        let member = package
            .folder
            .strip_prefix(&package.root)
            .ok()
            .filter(|path| path.file_name().is_some());
        members.extend(member.map(|path| Value::from(path.to_string_lossy().as_ref())));
    }
    let mut settings = first.settings.clone();
    if let Some(workspace) = settings["workspace"].as_table_mut() {
        workspace.insert("members".into(), members.into());
    }
    let path = scratch.join(staged(&first.root)).join(MANIFEST);
    fs::write(&path, settings.to_string())?;
    Ok(path)
}

fn users_cargo_home() -> Option<PathBuf> {
    let named = std::env::var_os("CARGO_HOME").map(PathBuf::from);
    named.or_else(|| Some(std::env::home_dir()?.join(".cargo")))
}

/// These stamps change when `cargo fetch` downloads a crate, which may mend a build that failed.
pub fn registry_stamps() -> Vec<Option<FileStamp>> {
    let registries =
        users_cargo_home().and_then(|home| fs::read_dir(home.join("registry/cache")).ok());
    registries.into_iter().flatten().flatten().map(|entry| FileStamp::of(&entry.path())).collect()
}

/// Links the user's downloaded crates, but not their credentials, into a private
/// cargo home. Gives the folders that must be readable.
pub fn link_registry(home: &Path) -> std::io::Result<Vec<PathBuf>> {
    let Some(own) = users_cargo_home() else { return Ok(Vec::new()) };
    fs::create_dir_all(home.join("registry"))?;
    let parts = ["registry/index", "registry/cache"];
    for part in parts {
        std::os::unix::fs::symlink(own.join(part), home.join(part))?;
    }
    // With a mirror, the downloads are filed under its name.
    let mut config: Table = fs::read_to_string(own.join("config.toml"))
        .ok()
        .and_then(|text| text.parse().ok())
        .unwrap_or_default();
    config.retain(|key, _| key == "source");
    fs::write(home.join("config.toml"), config.to_string())?;
    Ok(parts.map(|part| own.join(part)).into())
}
