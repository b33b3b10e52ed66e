//! Reads the JSON lines that cargo prints.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value as Json;

/// The executables and the errors in cargo's output, by manifest.
pub fn read_messages(
    stdout: &[u8],
) -> (BTreeMap<PathBuf, Vec<PathBuf>>, BTreeMap<PathBuf, String>) {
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
