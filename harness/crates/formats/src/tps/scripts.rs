//! The scripts that TPS invites a task to change. One that is as TPS ships it means what the judge
//! does anyway. A changed check script is run, and any other change refuses the task.

use anyhow::{Result, ensure};
use judge_model::{Program, Source};
use sha2::{Digest, Sha256};

use crate::reading::package_files::PackageFiles;

const FOLDER: &str = "scripts/templates";
const CHECK: &str = "check_test.sh";

/// For each script, the [`fingerprint`] of every version in the history of `ioi/tps`.
#[rustfmt::skip]
const SHIPPED_CHECKS: &[u64] = &[
    0x06140496a541cd4e, 0x1df58f96c1ffe234, 0x3134395fc489034c, 0x66f394126dea2e28, 0x6ace0fe13ff962bc,
    0x6f50944d1b857a48, 0x70b48807954aafce, 0x79b331b3facce35a, 0x8b08c3fedfd27b93, 0xbe97062e098aee35,
    0xc392b3e1c6ce23fc, 0xe23503ca56115b0f, 0xe687b8aa1592b5db,
];
#[rustfmt::skip]
const SHIPPED_OTHERS: [(&str, &[u64]); 5] = [
    ("run_test.sh", &[0x235286df56e3173f, 0xce7b1e471c42447d, 0xea7a9f2da3134d92, 0xf8d45c316a51290d]),
    ("run.judge.batch.sh", &[0x45aca35f5e8f18e0]),
    ("run.judge.two-steps.sh", &[0x54f5b5a36abca389]),
    ("pre_compile.sh", &[0x021750c3431ebb4e]),
    ("post_compile.sh", &[0x021750c3431ebb4e, 0xe7c219ca2f097cc0]),
];

/// The start of the SHA-256 of a script, without its lines of comment and its white space.
fn fingerprint(script: &str) -> u64 {
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    let hash = Sha256::digest(lines.flat_map(str::split_ascii_whitespace).collect::<String>());
    hash[..8].iter().fold(0, |start, &byte| start << 8 | u64::from(byte))
}

/// The script's text, if the task has it and has changed it.
fn changed(name: &str, shipped: &[u64], files: &PackageFiles) -> Result<Option<String>> {
    Ok(files.text(format!("{FOLDER}/{name}"))?.filter(|text| !shipped.contains(&fingerprint(text))))
}

/// Refuses a task that builds or starts a solution in a way of its own. The scripts called `unused` are for other kinds of task.
pub fn ensure_usual_runs(unused: &[&str], files: &PackageFiles) -> Result<()> {
    for (name, shipped) in SHIPPED_OTHERS.into_iter().filter(|(name, _)| !unused.contains(name)) {
        ensure!(
            changed(name, shipped, files)?.is_none(),
            "the task has changed {}, which the judge cannot follow; remove it to have solutions run as CMS runs them",
            files.label(format!("{FOLDER}/{name}"))
        );
    }
    Ok(())
}

/// A changed check script, as a checker of CMS's protocol whose fourth argument is the test's name.
/// `checker` is the program that the script may call.
pub fn own_check(
    checker: Option<&Program>,
    has_manager: bool,
    files: &PackageFiles,
) -> Result<Option<Program>> {
    let Some(script) = changed(CHECK, SHIPPED_CHECKS, files)? else { return Ok(None) };
    let (mut folder, mut build) = (files.root().join(FOLDER), "#!/bin/sh\n".to_owned());
    if let Some(checker) = checker {
        let source = files.root().join("checker/checker.cpp");
        ensure!(
            checker.path() == Some(&source),
            "its own {CHECK} can call only a checker/checker.cpp"
        );
        folder = source.with_file_name("");
        build += &format!(
            "g++ -std={} -O2 -o checker.exe checker.cpp\n",
            checker.standard.as_deref().unwrap_or_default()
        );
    }
    let run = format!(
        "#!/bin/sh\nexport CHECKER_DIR=\"$(dirname \"$0\")\" PYTHON=python3 HAS_CHECKER={} HAS_MANAGER={has_manager}\n\
         exec bash \"$CHECKER_DIR/{CHECK}\" \"${{4-test}}\" \"$1\" \"$2\" \"$3\" /dev/null\n",
        checker.is_some()
    );
    Ok(Some(Program {
        has_scripts: true,
        reach: files.source_folders(),
        added_files: vec![("build".into(), build), ("run".into(), run), (CHECK.into(), script)],
        ..Program::new(files.label(format!("{FOLDER}/{CHECK}")), Source::Path(folder))
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_spacing_are_no_change() {
        let hook = SHIPPED_OTHERS[3].1[0];
        assert_eq!(fingerprint("#!/bin/bash\n\n  # a note\nset  -euo pipefail\n"), hook);
        assert_ne!(fingerprint("set -euo pipefail\ncp a b\n"), hook);
    }
}
