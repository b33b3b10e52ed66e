//! Builds cargo crates: all those of one workspace in one call.
//!
//! The crates and their path dependencies are copied into a workspace of their
//! own, so that cargo and build scripts run in the sandbox, away from the cases.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;
use toml::{Table, Value};

use super::compile::{compiler_resources, keep_file, run_compiler};
use super::includes::normalise;
use super::staged::StagedFiles;
use super::toolchain::Toolchain;
use super::{Build, BuildFailure, BuildProfile, Builder, Runnable};
use crate::judging::Digest;
use crate::judging::cache::CacheEntry;
use crate::load::clean;
use crate::model::{Fault, Program, Size, Time};
use crate::process::ResourceLimits;

const MANIFEST: &str = "Cargo.toml";

/// A crate with all that it needs, staged by its real paths without the leading slash.
pub struct Crate {
    name: String,
    folder: PathBuf,
    /// The folder of its workspace's manifest.
    pub root: PathBuf,
    /// That manifest, without its members.
    pub settings: Table,
    pub files: StagedFiles,
    uses_registry: bool,
}

type StoredCrate = Result<CacheEntry, BuildFailure>;

impl Crate {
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

fn staged(real: &Path) -> &Path {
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
    pub(super) fn read_crate(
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

    /// Rust's toolchain, with the cargo that belongs to its compiler.
    fn cargo_toolchain(&self) -> Result<Toolchain, BuildFailure> {
        let mut toolchain = self.toolchain("rust", &self.languages["rust"])?;
        let beside = toolchain
            .folders()
            .first()
            .map(|folder| folder.join("cargo"))
            .filter(|path| path.exists());
        let cargo = beside.map_or("cargo".into(), |path| path.to_string_lossy().into_owned());
        let cargo =
            self.toolchains.tool(&self.cache, &cargo, None).map_err(BuildFailure::NotInstalled)?;
        toolchain.add("cargo".into(), cargo);
        Ok(toolchain)
    }

    /// Gives a build for each crate. The crates must be of one workspace.
    pub(super) fn build_crates(&self, crates: &[&Crate], profile: BuildProfile) -> Vec<Build> {
        self.build_workspace(crates, profile)
            .unwrap_or_else(|failure| vec![Err(failure); crates.len()])
    }

    fn build_workspace(
        &self,
        crates: &[&Crate],
        profile: BuildProfile,
    ) -> Result<Vec<Build>, BuildFailure> {
        let toolchain = self.cargo_toolchain()?;
        let sources = crates.iter().map(|one| one.digest()).collect::<Result<Vec<_>, _>>()?;
        let key_of = |source| Digest::of("crate", &(source, profile, &toolchain));
        let keys = sources.iter().map(key_of).collect::<Result<Vec<_>, _>>()?;
        let mut entries: Vec<_> = keys.iter().map(|key| self.cache.get(key).map(Ok)).collect();
        let stale: Vec<_> = (0..crates.len()).filter(|&at| entries[at].is_none()).collect();
        let batch: Vec<_> = stale.iter().map(|&at| (crates[at], &keys[at])).collect();
        for (at, entry) in stale.into_iter().zip(self.run_cargo(&batch, &toolchain, profile)?) {
            entries[at] = Some(entry);
        }
        let env =
            if profile == BuildProfile::Debug { super::debug_environment() } else { Vec::new() };
        let finish = |(entry, (fingerprint, source_digest)): (StoredCrate, (Digest, Digest))| {
            let entry = entry?;
            let argv = vec![entry.path().join("program").into()];
            let runnable = Runnable::new(
                &self.access,
                argv,
                &Toolchain::default(),
                &[entry.path().into()],
                &env,
            );
            let runnable = runnable.in_language("rust", &self.languages["rust"]);
            Ok(Runnable { fingerprint, source_digest, entry: Some(entry), ..runnable }.into())
        };
        Ok(entries.into_iter().flatten().zip(keys.into_iter().zip(sources)).map(finish).collect())
    }

    fn run_cargo(
        &self,
        batch: &[(&Crate, &Digest)],
        toolchain: &Toolchain,
        profile: BuildProfile,
    ) -> Result<Vec<StoredCrate>, BuildFailure> {
        let Some((first, _)) = batch.first() else { return Ok(Vec::new()) };
        let (sharing, mut launcher) = (self.workers.share_machine(), self.workers.launcher()?);
        let scratch = launcher.reset()?.to_owned();
        let root_manifest = stage(batch, &scratch)?;
        let cargo_home = scratch.join(".tmp/cargo");
        let registry = match batch.iter().any(|(one, _)| one.uses_registry) {
            true => borrow_registry(&cargo_home)?,
            false => Vec::new(),
        };
        let flags = ["build", "--offline", "--keep-going", "--quiet", "--message-format=json"];
        let mut argv: Vec<std::ffi::OsString> = toolchain
            .path_of("cargo")
            .map(Into::into)
            .into_iter()
            .chain(flags.map(Into::into))
            .collect();
        argv.extend((profile == BuildProfile::Release).then(|| "--release".into()));
        argv.extend(["--manifest-path".into(), root_manifest.into()]);
        argv.extend(batch.iter().map(|(one, _)| format!("--package={}", one.name).into()));
        let env = [
            ("CARGO_HOME".to_owned(), cargo_home.display().to_string()),
            ("CARGO_TARGET_DIR".into(), scratch.join(".tmp/target").display().to_string()),
        ];
        let cargo = Runnable::new(&self.access, argv, toolchain, &registry, &env);
        let resources = compiler_resources(&self.languages["rust"]);
        let resources = ResourceLimits {
            cpu: resources.cpu.max(Time::secs(300).0),
            memory: resources.memory.max(Size::mib(4096).0),
            ..resources
        };
        let (finished, stdout) = run_compiler(&mut launcher, &cargo, resources, &[])?;

        let (executables, errors) = read_messages(&stdout);
        let manifest_of = |one: &Crate| scratch.join(staged(&one.folder)).join(MANIFEST);
        let mut entries = Vec::new();
        for (one, key) in batch {
            let built = executables.get(&manifest_of(one)).into_iter().flatten();
            // What a build script prints cannot be trusted to stay inside.
            let built = built
                .filter_map(|path| path.canonicalize().ok())
                .filter(|path| path.starts_with(&scratch));
            let executable = built.min_by_key(|path| !path.ends_with(&one.name));
            let own_errors = errors.get(&manifest_of(one));
            entries.push(match executable {
                Some(path) => Some(self.cache.put(key, |to| {
                    keep_file(&path, &to.join("program"))?
                        .then_some(())
                        .ok_or(BuildFailure::rejected("cargo left no program"))
                })),
                None if own_errors.is_none() && batch.len() > 1 => None,
                None if finished.outcome.succeeded() => Some(Err(BuildFailure::rejected(format!(
                    "the crate {} has no binary",
                    first.name
                )))),
                None => {
                    let all = || {
                        errors
                            .values()
                            .flat_map(|text| text.bytes())
                            .chain(finished.stderr.head.clone())
                            .collect()
                    };
                    let mut message = self.build_failure(
                        &finished,
                        &own_errors.map_or_else(all, |text| text.clone().into_bytes()),
                        &resources,
                    );
                    if message.contains("offline") {
                        message +=
                            "\nnote: builds have no network; run `cargo fetch` in the crate first";
                    }
                    Some(Err(BuildFailure::rejected(
                        message.replace(&*scratch.to_string_lossy(), ""),
                    )))
                }
            });
        }
        drop((sharing, launcher));
        // One broken manifest stops the whole call, so those with no errors of their own try alone.
        let settle = |(entry, one): (Option<_>, &(&Crate, &Digest))| match entry {
            Some(entry) => Ok(vec![entry]),
            None => self.run_cargo(&[*one], toolchain, profile),
        };
        Ok(entries
            .into_iter()
            .zip(batch)
            .map(settle)
            .collect::<Result<Vec<_>, _>>()?
            .into_iter()
            .flatten()
            .collect())
    }
}

/// Writes the crates and a workspace manifest that lists just them, and gives its path.
fn stage(batch: &[(&Crate, &Digest)], scratch: &Path) -> std::io::Result<PathBuf> {
    let first = batch[0].0;
    let mut members = Vec::new();
    for (one, _) in batch {
        one.files.write_to(scratch)?;
        let member =
            one.folder.strip_prefix(&one.root).ok().filter(|path| path.file_name().is_some());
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

/// Links the user's downloaded crates, but not their credentials, into a private
/// cargo home. Gives the folders that must be readable.
fn borrow_registry(home: &Path) -> std::io::Result<Vec<PathBuf>> {
    let own = std::env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".cargo")));
    let Some(own) = own else { return Ok(Vec::new()) };
    fs::create_dir_all(home.join("registry"))?;
    let parts = ["registry/index", "registry/cache"];
    parts
        .iter()
        .try_for_each(|part| std::os::unix::fs::symlink(own.join(part), home.join(part)))?;
    // With a mirror, the downloads are filed under its name.
    let mut config: Table = fs::read_to_string(own.join("config.toml"))
        .ok()
        .and_then(|text| text.parse().ok())
        .unwrap_or_default();
    config.retain(|key, _| key == "source");
    fs::write(home.join("config.toml"), config.to_string())?;
    Ok(parts.map(|part| own.join(part)).into())
}

/// The executables and the errors in cargo's output, by manifest.
fn read_messages(stdout: &[u8]) -> (BTreeMap<PathBuf, Vec<PathBuf>>, BTreeMap<PathBuf, String>) {
    let (mut executables, mut errors) =
        (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, String>::new());
    for message in stdout
        .split(|&byte| byte == b'\n')
        .filter_map(|line| serde_json::from_slice::<Json>(line).ok())
    {
        let manifest = PathBuf::from(message["manifest_path"].as_str().unwrap_or_default());
        if let Some(path) = message["executable"].as_str() {
            executables.entry(manifest).or_default().push(path.into());
        } else if message["message"]["level"] == "error" {
            *errors.entry(manifest).or_default() +=
                message["message"]["rendered"].as_str().unwrap_or_default();
        }
    }
    (executables, errors)
}
