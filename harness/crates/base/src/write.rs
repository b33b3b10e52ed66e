//! Writes a user's file whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};

use crate::uninterrupted;

/// What to do if the file exists already.
#[derive(Clone, Copy, PartialEq)]
pub enum Existing {
    Keep,
    Replace,
}

fn write_beside(
    path: &Path,
    existing: Existing,
    fill: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    // A link is written through, as the shell would do.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
    let mode = path.metadata().map_or(fs::Permissions::from_mode(0o666), |data| data.permissions());
    // The leading dot keeps the draft from being taken for a case, should we be killed.
    let mut draft =
        tempfile::Builder::new().prefix(".judge-").permissions(mode).tempfile_in(folder)?;
    let mut writer = BufWriter::with_capacity(1 << 16, draft.as_file_mut());
    fill(&mut writer)?;
    writer.into_inner().map_err(io::Error::from)?;
    let placed = if existing == Existing::Keep {
        draft.persist_noclobber(&path)
    } else {
        draft.persist(&path)
    };
    Ok(placed.map(drop).map_err(|failure| failure.error)?)
}

/// Writes a draft with `fill`, and renames it to `path`. Ctrl-C waits for `fill`, so it must not start programs.
pub fn write_whole(
    path: &Path,
    existing: Existing,
    fill: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let written = if path.metadata().is_ok_and(|data| !data.is_file()) {
        // A pipe or a device cannot be replaced.
        File::options().write(true).open(path).map_err(Into::into).and_then(|file| {
            let mut writer = BufWriter::new(file);
            fill(&mut writer)?;
            Ok(writer.flush()?)
        })
    } else {
        uninterrupted(|| write_beside(path, existing, fill))
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("marks");
        let write =
            |existing, text: &str| write_whole(&path, existing, |to| Ok(write!(to, "{text}")?));
        write(Existing::Keep, "old").unwrap();
        assert!(write(Existing::Keep, "new").is_err());
        assert!(write_whole(&path, Existing::Replace, |_| anyhow::bail!("cut short")).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        write(Existing::Replace, "new").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    }
}
