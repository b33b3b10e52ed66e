//! The scripts that TPS invites a task to change. One that is as TPS ships it means what the judge
//! does anyway. A changed check script is run. Any other change refuses the task or, where CMS would
//! not follow it either, gets a note.

use anyhow::{Result, bail, ensure};
use judge_base::text;
use judge_model::Program;
use sha2::{Digest, Sha256};

use super::programs::make_line;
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

#[rustfmt::skip]
const SHIPPED_UNFOLLOWED: [(&str, &[u64]); 4] = [
    ("exec.cpp.sh", &[0xb2aa0d2ea157274a]),
    ("exec.java.sh", &[0x3c098381dfeab9ba, 0xd7629b93f9af5aa5, 0xfc7b2eddd2a64b2b]),
    ("exec.py.sh", &[0xc2981ffe995fbab9]),
    ("test_name.py", &[
        0x01625d23fff4c94a, 0x1ed58f1e2fdf44ab, 0x7d450ba01091eb88, 0x9b0e39216993e2c4,
        0xae4908a3eaf55b08, 0xc268fd12a4691042, 0xe29f6e941d6c80a0,
    ]),
];
/// How every version of `checker_result.sh` reads the score.
const SCORE_LINE: &str = r#"score="$(sed -n 1p "${checker_stdout}")""#;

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
    let reader = format!("{FOLDER}/checker_result.sh");
    let script = files.text(&reader)?.unwrap_or_default();
    let mut settings = script.lines().map(str::trim).filter(|line| line.contains("score="));
    ensure!(
        settings.all(|line| line == SCORE_LINE || line.starts_with('#')),
        "{} reads the score in a way of its own, which the judge cannot follow; remove it to have the score read as CMS reads it",
        files.label(reader)
    );
    Ok(())
}

pub fn notes_on_unfollowed(files: &PackageFiles) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for (name, shipped) in SHIPPED_UNFOLLOWED {
        if changed(name, shipped, files)?.is_some() {
            notes.push(format!(
                "skipped the changes to {}",
                files.label(format!("{FOLDER}/{name}"))
            ));
        }
    }
    Ok(notes)
}

pub fn is_own_check(program: &Program) -> bool {
    program.added_files.iter().any(|(name, _)| name == CHECK)
}

/// A changed check script, as a checker of CMS's protocol whose fourth argument is the test's name.
/// `checker` is the program that the script may call.
pub fn own_check(
    checker: Option<&Program>,
    has_manager: bool,
    files: &PackageFiles,
) -> Result<Option<Program>> {
    let Some(script) = changed(CHECK, SHIPPED_CHECKS, files)? else { return Ok(None) };
    let (folder, build) = match checker {
        None => (FOLDER, String::new()),
        Some(Program { has_scripts: true, .. }) => ("checker", make_line("checker")),
        Some(Program { standard: Some(standard), .. }) => {
            let standard = text::shell_word(standard);
            ("checker", format!("g++ -std={standard} -O2 -o checker.exe checker.cpp"))
        }
        Some(_) => bail!("its own {CHECK} can call only a checker/checker.cpp"),
    };
    let run = format!(
        "#!/bin/sh\nexport CHECKER_DIR=\"$(dirname \"$0\")\" PYTHON=python3 HAS_CHECKER={} HAS_MANAGER={has_manager}\n\
         exec bash \"$CHECKER_DIR/{CHECK}\" \"${{4-test}}\" \"$1\" \"$2\" \"$3\" /dev/null\n",
        checker.is_some()
    );
    let scripts = vec![("build", format!("#!/bin/sh\n{build}\n")), ("run", run), (CHECK, script)];
    Ok(Some(files.scripted(files.label(format!("{FOLDER}/{CHECK}")), folder.as_ref(), scripts)))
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
