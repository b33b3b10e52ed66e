//! Gives the binary an identity, and stops a build for a system that the sandbox cannot work on.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

/// All that goes into the binary. A source package may come without the lock file.
const SOURCES: [&str; 4] = ["src", "crates", "templates", "../Cargo.lock"];

/// Says what to do, before the compiler fills the screen with errors.
fn check_system() {
    let target = |part| std::env::var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default();
    let advice = match (target("OS").as_str(), target("ARCH").as_str()) {
        ("linux", "x86_64" | "aarch64") => return,
        ("linux", _) => "use a 64-bit Linux on an x86-64 or AArch64 processor",
        ("windows", _) => "on Windows, install it inside WSL 2",
        ("macos", _) => "on macOS, install it inside a Linux virtual machine, such as Lima's",
        _ => "install it inside a Linux virtual machine",
    };
    println!("cargo::error=judge cannot run on this system: {advice}.");
}

fn is_clutter(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    name.as_encoded_bytes().starts_with(b".") || name == "__pycache__"
}

/// Builds of the same sources have the same identity, so shards from several machines can be joined.
fn hash_sources() -> std::io::Result<u64> {
    let mut hasher = DefaultHasher::new();
    for root in SOURCES.into_iter().filter(|root| Path::new(root).exists()) {
        println!("cargo::rerun-if-changed={root}");
        let entries = WalkDir::new(root).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| !is_clutter(entry)) {
            let path = entry?.into_path();
            if path.is_file() {
                (&path, std::fs::read(&path)?).hash(&mut hasher);
            }
        }
    }
    Ok(hasher.finish())
}

fn main() -> std::io::Result<()> {
    check_system();
    println!("cargo::rustc-env=JUDGE_BUILD={:016x}", hash_sources()?);
    Ok(())
}
