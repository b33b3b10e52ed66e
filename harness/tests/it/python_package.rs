//! The Python client, whose own tests are in `harness/python/tests`, and its guide.
//!
//! They use the Python that `JUDGE_TEST_WHEEL_PYTHON` names, in which the wheel is installed.
//! Without that variable they use `python3` and the package's sources.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use judge_base::text::shell_word;

use crate::guides::follow_with_programs;
use crate::support::*;

/// Ray looks for the machine's address and for cloud services, so it gets a network of only loopback.
const ALONE: &str = r#"unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh"#;

/// A folder with a `python3` that has the client, if that Python also has the `modules`.
fn python_with(modules: &str, wrapper: &str) -> Option<Folder> {
    let word = |path: &Path| shell_word(&path.to_string_lossy());
    let (python, mut script) = (std::env::var("JUDGE_TEST_WHEEL_PYTHON").ok(), String::new());
    if python.is_none() {
        let judges = word(&Path::new(JUDGE).with_file_name(""));
        let sources = word(&repository().join("harness/python"));
        script = format!("export PYTHONPATH={sources} PATH={judges}:$PATH\n");
    }
    let (python, path) = (python.unwrap_or("python3".into()), std::env::var("PATH").unwrap());
    let script = format!(
        "#!/bin/sh\nexport PATH={} PYTHONDONTWRITEBYTECODE=1 RAY_USAGE_STATS_ENABLED=0\n\
        {script}exec {wrapper} {} \"$@\"\n",
        shell_word(&path),
        shell_word(&python)
    );
    let folder = Folder::new();
    folder.put("python3", script);
    fs::set_permissions(folder.path("python3"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut trial = Command::new("sh");
    let tried =
        trial.arg(folder.path("python3")).args(["-c", &format!("import {modules}")]).output();
    if !can(
        tried.unwrap().status.success(),
        &format!("`{wrapper} {python}` cannot import {modules}"),
    ) {
        return None;
    }
    Some(folder)
}

fn pytest(programs: &Folder, file: &str) {
    let mut pytest = Command::new("sh");
    pytest.arg(programs.path("python3")).args(["-m", "pytest", "-q", "-p", "no:cacheprovider"]);
    pytest.arg(repository().join("harness/python/tests").join(file));
    Run::of(pytest.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"))).exits(0);
}

#[test]
fn the_client_passes_its_tests() {
    if let Some(programs) = python_with("pytest", "") {
        pytest(&programs, "test_client.py");
    }
}

#[test]
fn a_ray_cluster_survives_a_killed_worker() {
    if let Some(programs) = python_with("pytest, ray", ALONE) {
        pytest(&programs, "test_ray.py");
    }
}

#[test]
fn the_guide_goes_from_samples_to_ray() {
    // Otherwise Ray looks for the machine's latest cluster, which may be another test's.
    if let Some(programs) = python_with("ray", &format!("env RAY_ADDRESS=local {ALONE}")) {
        follow_with_programs("docs/guides/bulk.md", programs.root());
    }
}
