//! Digests, by which a build or a result is known to still hold.
//!
//! A list of hand-picked fields goes stale when someone adds one. So a digest is always taken of
//! the whole value that the work is a function of, through its derived `Serialize`: a new field
//! counts unless it says `#[serde(skip)]`. Files and programs in the value count by their contents.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use walkdir::WalkDir;

use crate::Fault;
use crate::contents::{FILE_KEY, PROGRAM_KEY};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(String);

static BUILD_IDENTITY: OnceLock<&str> = OnceLock::new();

/// Names the build of the judge that is running. Call it before any digest of a value is taken.
///
/// Every such digest includes it. Results and programs are kept under their digests, so a judge with
/// a mended checker or builder never takes over what an earlier one got wrong.
pub fn set_build_identity(identity: &'static str) {
    BUILD_IDENTITY.get_or_init(|| identity);
}

fn unhashable(error: serde_json::Error) -> Fault {
    Fault::Machine(format!("cannot take a digest: {error}"))
}

/// Puts digests in the place of the files and programs that `value` refers to.
fn resolve(value: &mut Value, programs: &[(u64, &Digest)]) -> Result<(), Fault> {
    let digest = if let Some(path) = value.get(FILE_KEY) {
        let path = OsString::deserialize(path).map_err(unhashable)?;
        let unreadable = |error| Fault::Machine(format!("cannot read {}: {error}", path.display()));
        Digest::of_contents(path.as_ref()).map_err(unreadable)?
    } else if let Some(id) = value.get(PROGRAM_KEY) {
        let known = programs.iter().find(|(program, _)| *id == *program);
        let unknown =
            || Fault::Machine("cannot take a digest of a program that is not built".into());
        known.ok_or_else(unknown)?.1.clone()
    } else {
        return match value {
            Value::Array(items) => items.iter_mut().try_for_each(|item| resolve(item, programs)),
            Value::Object(fields) => {
                fields.values_mut().try_for_each(|field| resolve(field, programs))
            }
            _ => Ok(()),
        };
    };
    *value = digest.0.into();
    Ok(())
}

impl Digest {
    /// `kind` keeps equal values that stand for different work apart.
    pub fn of(kind: &str, value: &impl Serialize) -> Result<Self, Fault> {
        Self::with_programs(kind, value, &[])
    }

    /// Each program in `value` must be among `programs`, by its id, with the digest that stands for it.
    pub fn with_programs(
        kind: &str,
        value: &impl Serialize,
        programs: &[(u64, &Digest)],
    ) -> Result<Self, Fault> {
        let mut value =
            serde_json::to_value((BUILD_IDENTITY.get(), kind, value)).map_err(unhashable)?;
        resolve(&mut value, programs)?;
        Ok(Self::of_bytes(value.to_string().as_bytes()))
    }

    /// Unlike a digest of a value, this one is the same in every build of the judge.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self::from_hash(blake3::hash(bytes))
    }

    /// The digest of a file's bytes, or of the names and bytes of all that is below a folder.
    pub fn of_contents(path: &Path) -> io::Result<Self> {
        let mut hasher = blake3::Hasher::new();
        for entry in WalkDir::new(path).sort_by_file_name() {
            let entry = entry?;
            let name = entry.path().strip_prefix(path).unwrap_or(entry.path());
            hasher.update(name.as_os_str().as_encoded_bytes()).update(b"\0");
            if entry.path().is_file() {
                let file =
                    blake3::Hasher::new().update_reader(File::open(entry.path())?)?.finalize();
                hasher.update(b"\0").update(file.as_bytes());
            }
        }
        Ok(Self::from_hash(hasher.finalize()))
    }

    fn from_hash(hash: blake3::Hash) -> Self {
        Self(hash.to_hex()[..32].to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::contents::Contents;

    #[test]
    fn a_folder_counts_by_the_names_and_bytes_in_it_and_not_by_its_place() {
        let digest = |kind: &str, name: &str, bytes: &str| {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join(name), bytes).unwrap();
            Digest::of(kind, &Contents(folder.path())).unwrap()
        };
        let first = digest("case", "a", "1");
        assert_eq!(first, digest("case", "a", "1"));
        for other in [digest("build", "a", "1"), digest("case", "b", "1"), digest("case", "a", "2")]
        {
            assert_ne!(first, other);
        }
    }
}
