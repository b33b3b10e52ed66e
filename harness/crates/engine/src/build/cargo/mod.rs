//! Builds cargo crates: all those of one workspace in one call.
//!
//! The crates and their path dependencies are copied into a workspace of their
//! own, so that cargo and build scripts run in the sandbox, away from the cases.

mod messages;
mod package;

use std::ffi::OsString;

use judge_base::{Digest, Fault, Size, Time};
use judge_languages::toolchains::CARGO_LANGUAGE;
use judge_sandbox::ResourceLimits;

use self::messages::read_messages;
pub use self::package::{Crate, is_crate};
use self::package::{MANIFEST, link_registry, registry_stamps, stage, staged};
use super::compiler::{compiler_resources, describe_failure, keep_file, run_compiler};
use super::data_files::DataFiles;
use super::template::EXECUTABLE;
use super::toolchain::Toolchain;
use super::{Build, BuildFailure, BuildProfile, Builder, Runnable};
use crate::cache::CacheEntry;

/// The folder of a cache entry that holds the crate's data files.
const DATA: &str = "data";

type StoredCrate = Result<CacheEntry, BuildFailure>;

/// A crate's manifest names its own edition, and rustc refuses a second.
fn without_edition(flags: &[String]) -> Vec<&str> {
    let is_edition =
        |at: usize| flags[at].starts_with("--edition") || at > 0 && flags[at - 1] == "--edition";
    (0..flags.len()).filter(|&at| !is_edition(at)).map(|at| flags[at].as_str()).collect()
}

impl Builder {
    /// Rust's toolchain, with the cargo that belongs to its compiler.
    fn cargo_toolchain(&self) -> Result<Toolchain, BuildFailure> {
        let mut toolchain = self.setup(CARGO_LANGUAGE)?.toolchain.clone();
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

    /// The digest of all that a crate's build depends on.
    pub(super) fn crate_key(
        &self,
        package: &Crate,
        profile: BuildProfile,
    ) -> Result<Digest, BuildFailure> {
        let (setup, toolchain) = (self.setup(CARGO_LANGUAGE)?, self.cargo_toolchain()?);
        let libraries = (&setup.libraries, setup.outside_files().state(None)?);
        let downloads = if package.uses_registry { registry_stamps() } else { Vec::new() };
        Ok(Digest::of(
            "crate",
            &(package.digest()?, profile, &setup.row, toolchain, libraries, downloads),
        )?)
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
        let setup = self.setup(CARGO_LANGUAGE)?;
        let keys = crates
            .iter()
            .map(|package| self.crate_key(package, profile))
            .collect::<Result<Vec<_>, _>>()?;
        let mut entries: Vec<_> = keys.iter().map(|key| self.cache.get(key).map(Ok)).collect();
        let stale: Vec<_> = (0..crates.len()).filter(|&at| entries[at].is_none()).collect();
        let batch: Vec<_> = stale.iter().map(|&at| (crates[at], &keys[at])).collect();
        for (at, entry) in stale.into_iter().zip(self.run_cargo(&batch, profile)?) {
            entries[at] = Some(entry);
        }
        if entries.iter().any(|entry| matches!(entry, Some(Err(BuildFailure::Rejected(_))))) {
            self.cargo_self_test.get_or_init(|| self.check_cargo()).clone()?;
        }
        let finish = |(entry, (fingerprint, package)): (StoredCrate, (Digest, &&Crate))| {
            let entry = entry?;
            let (argv, own) = (vec![entry.path().join(EXECUTABLE).into()], [entry.path().into()]);
            let runnable = setup.runnable(argv, &Toolchain::default(), &own, profile.variables());
            let data = package.data_files().map(|(name, bytes)| (name, bytes.len()));
            Ok(Runnable {
                fingerprint,
                source_digest: package.digest()?,
                data_files: DataFiles::new(entry.path().join(DATA), data),
                built_with: Some((setup.clone(), profile)),
                entry: Some(entry),
                ..runnable.in_language(CARGO_LANGUAGE, &setup.row)
            }
            .into())
        };
        Ok(entries.into_iter().flatten().zip(keys.into_iter().zip(crates)).map(finish).collect())
    }

    /// Gives a fault if cargo cannot build a crate that holds only `hello`.
    fn check_cargo(&self) -> Result<(), Fault> {
        let build = || {
            let setup = self.setup(CARGO_LANGUAGE)?;
            let Some(source) = setup.row.hello.as_ref().filter(|text| !text.is_empty()) else {
                return Ok(());
            };
            let (hello, profile) = (Crate::of_source(source), BuildProfile::Debug);
            match self.run_cargo(&[(&hello, &self.crate_key(&hello, profile)?)], profile)?.remove(0)
            {
                Err(error @ BuildFailure::Rejected(_)) => {
                    Err(setup.broken_toolchain("build", error.message()).into())
                }
                other => other.map(drop),
            }
        };
        build().map_err(|failure: BuildFailure| Fault::Machine(failure.message().into()))
    }

    fn run_cargo(
        &self,
        batch: &[(&Crate, &Digest)],
        profile: BuildProfile,
    ) -> Result<Vec<StoredCrate>, BuildFailure> {
        let Some((first, _)) = batch.first() else { return Ok(Vec::new()) };
        let (setup, toolchain) = (self.setup(CARGO_LANGUAGE)?, self.cargo_toolchain()?);
        let (sharing, mut launcher) = (self.workers.share_machine(), self.workers.launcher()?);
        let scratch = launcher.reset()?.to_owned();
        let root_manifest = stage(batch, &scratch)?;
        let cargo_home = scratch.join(".tmp/cargo");
        let uses_registry = batch.iter().any(|(package, _)| package.uses_registry);
        let registry = if uses_registry { link_registry(&cargo_home)? } else { Vec::new() };
        let flags = ["build", "--offline", "--keep-going", "--quiet", "--message-format=json"];
        let mut argv: Vec<OsString> = toolchain
            .path_of("cargo")
            .map(Into::into)
            .into_iter()
            .chain(flags.map(Into::into))
            .collect();
        if profile == BuildProfile::Release {
            argv.push("--release".into());
        }
        argv.extend(["--manifest-path".into(), root_manifest.into()]);
        argv.extend(batch.iter().map(|(package, _)| format!("--package={}", package.name).into()));
        let env = [
            ("CARGO_HOME".to_owned(), cargo_home.display().to_string()),
            ("CARGO_TARGET_DIR".into(), scratch.join(".tmp/target").display().to_string()),
            (
                "CARGO_ENCODED_RUSTFLAGS".into(),
                without_edition(&setup.libraries.flags).join("\x1f"),
            ),
        ];
        let cargo = setup.runnable(argv, &toolchain, &registry, env);
        let resources = compiler_resources(&setup.row);
        let resources = ResourceLimits {
            cpu: resources.cpu.max(Time::secs(300).0),
            memory: resources.memory.max(Size::mib(4096).0),
            ..resources
        };
        let (finished, stdout) = run_compiler(&mut launcher, &cargo, "".as_ref(), resources, &[])?;

        let (executables, errors) = read_messages(&stdout);
        let manifest_of = |package: &Crate| scratch.join(staged(&package.folder)).join(MANIFEST);
        let mut entries = Vec::new();
        for (package, key) in batch {
            let built = executables.get(&manifest_of(package)).into_iter().flatten();
            // A build script can print any path, so only those in the scratch folder are taken.
            let built = built
                .filter_map(|path| path.canonicalize().ok())
                .filter(|path| path.starts_with(&scratch));
            let executable = built.min_by_key(|path| !path.ends_with(&package.name));
            let own_errors = errors.get(&manifest_of(package));
            entries.push(match executable {
                Some(path) => Some(self.cache.put(key, |to| {
                    for (name, bytes) in package.data_files() {
                        let place = to.join(DATA).join(name);
                        std::fs::create_dir_all(place.parent().unwrap_or(to))?;
                        std::fs::write(place, bytes)?;
                    }
                    if !keep_file(&path, &to.join(EXECUTABLE))? {
                        return Err(BuildFailure::rejected("cargo left no program"));
                    }
                    Ok(())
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
                    let mut message = describe_failure(
                        &finished,
                        &own_errors.map_or_else(all, |text| text.clone().into_bytes()),
                        &resources,
                        &[],
                    );
                    if package.uses_registry && errors.is_empty() {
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
        let mut settled = Vec::new();
        for (entry, package) in entries.into_iter().zip(batch) {
            match entry {
                Some(entry) => settled.push(entry),
                None => settled.extend(self.run_cargo(&[*package], profile)?),
            }
        }
        Ok(settled)
    }
}
