//! Builds cargo crates: all those of one workspace in one call.
//!
//! The crates and their path dependencies are copied into a workspace of their
//! own, so that cargo and build scripts run in the sandbox, away from the cases.

mod messages;
mod package;

use self::messages::read_messages;
pub use self::package::{Crate, is_crate};
use self::package::{MANIFEST, borrow_registry, stage, staged};
use super::compiler::{EXECUTABLE, compiler_resources, describe_failure, keep_file, run_compiler};
use super::toolchain::Toolchain;
use super::{Build, BuildFailure, BuildProfile, Builder, Runnable};
use crate::judging::Digest;
use crate::judging::cache::CacheEntry;
use crate::model::{Size, Time};
use crate::process::ResourceLimits;

type StoredCrate = Result<CacheEntry, BuildFailure>;

impl Builder {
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
            let argv = vec![entry.path().join(EXECUTABLE).into()];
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
            // A build script can print any path, so only those in the scratch folder are taken.
            let built = built
                .filter_map(|path| path.canonicalize().ok())
                .filter(|path| path.starts_with(&scratch));
            let executable = built.min_by_key(|path| !path.ends_with(&one.name));
            let own_errors = errors.get(&manifest_of(one));
            entries.push(match executable {
                Some(path) => Some(self.cache.put(key, |to| {
                    keep_file(&path, &to.join(EXECUTABLE))?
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
                    let mut message = describe_failure(
                        &finished,
                        &own_errors.map_or_else(all, |text| text.clone().into_bytes()),
                        &resources,
                    );
                    if one.uses_registry && errors.is_empty() {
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
