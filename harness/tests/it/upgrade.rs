//! What one build of the judge has kept, another does not take over.

use std::process::Command;

use crate::support::*;

#[test]
fn another_build_grades_afresh() {
    let folder = Folder::new();
    folder.case("sum/1", "1 2\n", "3\n").put("class/ann.sh", SUM_SH);
    let identity = env!("JUDGE_BUILD").as_bytes();
    let mut binary = std::fs::read(JUDGE).unwrap();
    let at = memchr::memmem::find(&binary, identity).unwrap();
    binary[at..][..identity.len()].fill(b'x');
    let other = folder.put("other", binary).path("other");

    let grade = |judge: &std::path::Path| {
        // A file that this process wrote could not be started while another test's fork holds it open.
        let mut command = Command::new("sh");
        command
            .args(["-c", "cp \"$0\" judge && chmod +x judge && ./judge grade class sum"])
            .arg(judge);
        command.current_dir(folder.root()).env("XDG_CACHE_HOME", folder.path(".cache"));
        Run::of(command.env("XDG_CONFIG_HOME", folder.path(".config")))
    };
    grade(JUDGE.as_ref()).says("1 run made, 0 kept");
    grade(JUDGE.as_ref()).says("0 runs made, 1 kept");
    grade(&other).says("1 run made, 0 kept");
}
