//! Follows a path into a zip, as `contest.zip/day1/sum` and `contest.zip/sum.zip` lead.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use judge_base::archive::{self, UnpackBudget, Unpacked};

/// Where a path into a zip leads. These are real paths.
pub struct ZipPlace {
    /// The outermost zip.
    pub zip: PathBuf,
    /// All that the innermost zip holds.
    pub contents: PathBuf,
    pub folder: PathBuf,
}

/// Each zip is unpacked once, and is removed when this is dropped.
#[derive(Default)]
pub struct OpenZips {
    unpacked: HashMap<PathBuf, Unpacked>,
    /// A zip shares its budget with those in it.
    budgets: HashMap<PathBuf, UnpackBudget>,
}

/// The zip that `path` is or leads into, and the rest of the path.
pub fn split(path: &Path) -> Option<(&Path, &Path)> {
    let zip = path.ancestors().find(|part| archive::is_archive(part))?;
    Some((zip, path.strip_prefix(zip).ok()?))
}

impl OpenZips {
    fn contents(&mut self, zip: &Path, outermost: &Path) -> Result<PathBuf> {
        if !self.unpacked.contains_key(zip) {
            let budget =
                self.budgets.entry(outermost.into()).or_insert_with(UnpackBudget::for_problem);
            self.unpacked.insert(zip.into(), archive::unpack_within(zip, budget)?);
        }
        Ok(self.unpacked[zip].root.clone())
    }

    /// Gives nothing if `path` has no zip in it.
    pub fn follow(&mut self, path: &Path) -> Result<Option<ZipPlace>> {
        let Some((zip, rest)) = split(path) else { return Ok(None) };
        let mut contents = self.contents(zip, zip)?;
        let mut folder = contents.join(rest);
        let stays_inside = rest.components().all(|part| matches!(part, Component::Normal(_)));
        if stays_inside && archive::is_archive(&folder) {
            let inner = self.contents(&folder, zip).map_err(|error| {
                anyhow!(
                    format!("{error:#}")
                        .replace(&*folder.to_string_lossy(), &path.to_string_lossy())
                )
            })?;
            (contents, folder) = (inner.clone(), inner);
        }
        ensure!(
            stays_inside && folder.is_dir(),
            "{} has no folder {}",
            zip.display(),
            rest.display()
        );
        Ok(Some(ZipPlace { zip: zip.canonicalize()?, contents, folder: folder.canonicalize()? }))
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.unpacked.values().any(|one| path.starts_with(one.folder.path()))
    }
}
