//! Input and output validators, interactors and passes.

use super::{NEWER, package};
use crate::support::*;

#[test]
fn the_default_validator_follows_its_flags() {
    for (flags, answer, output, verdict) in [
        ("", "Yes 1", "yES\n1", "AC"),
        ("", "1", "1.0", "WA"),
        ("case_sensitive", "Yes", "yes", "WA"),
        ("space_change_sensitive", "a b\n", "a  b\n", "WA"),
        ("space_change_sensitive", "a b\n", "A b\n", "AC"),
        ("float_absolute_tolerance 0.1", "100", "101", "WA"),
        ("float_relative_tolerance 0.1", "100", "1.01e2", "AC"),
        ("float_relative_tolerance 0.1", "0", "0.01", "WA"),
        ("float_tolerance 0.1", "0 word", "0.01 WORD", "AC"),
    ] {
        package(&format!("validator_flags: {flags}"))
            .case("data/sample/1", output, answer)
            .json("run --cmd cat")
            .gets(verdict);
    }
    package("validator_flags: sloppy").judge("run --cmd cat").exits(2).says("sloppy");
    let folder = package(NEWER);
    folder
        .case("data/sample/1", "a", "A")
        .case("data/secret/1", "a", "A")
        .put("data/secret/test_group.yaml", "output_validator_args: [case_sensitive]");
    assert_eq!(folder.json("run --cmd cat").cases("verdict"), ["AC", "WA"]);
}

#[test]
fn validators_may_bring_scripts_and_constants() {
    let folder = package(&format!("{NEWER}constants: {{want: {{value: 4, code: 42}}}}"));
    folder.put("output_validator/template", "[ $(cat) = {{want}} ] && exit {{want.code}}; exit 43");
    folder.put("output_validator/build", "cp template run");
    folder.json("run --cmd 'echo 4' --cmd 'echo 3'").gets("AC WA");
    folder
        .put("output_validator/build", "echo no compiler >&2; exit 1")
        .json("run --cmd cat")
        .gets("JE")
        .says("no compiler");
}

#[test]
fn a_validators_scripts_may_start_its_other_executables() {
    let folder = package(&format!("{NEWER}limits: {{time_limit: 1}}"));
    let run = "cd \"$(dirname \"$0\")\"; [ ! -x data ] && ./rule && ./binary && exit 42; exit 43";
    folder.put("output_validator/run", run).put("output_validator/data", "");
    folder.put("output_validator/rule", "[ $(cat) = 4 ]");
    std::fs::copy("/bin/true", folder.path("output_validator/binary")).unwrap();
    folder.json("run --cmd 'echo 4'").gets("WA");
    let mode = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(folder.path("output_validator/rule"), mode).unwrap();
    folder.json("run --cmd 'echo 4' --cmd 'echo 3'").gets("AC WA");
    let exports = Folder::new();
    for format in ["kattis", "kattis-legacy"] {
        let to = exports.path(&format!("{}.zip", format.replace('-', "")));
        folder.judge(&format!("export . --format {format} --to {}", to.display())).exits(0);
        exports.json(&format!("run {} --cmd 'echo 4' --cmd 'echo 3'", to.display())).gets("AC WA");
    }
}

#[test]
fn a_validator_with_no_scripts_may_start_a_binary_beside_it() {
    let folder = package(NEWER);
    let main = "import os, subprocess\nhere = os.path.dirname(__file__)\nexit(42 + subprocess.call(here + '/binary'))";
    folder.put("output_validator/main.py", main);
    std::fs::copy("/bin/true", folder.path("output_validator/binary")).unwrap();
    folder.json("run --cmd cat").gets("AC");
}

#[test]
fn a_packages_programs_are_confined() {
    let (folder, outside) = (package("validation: custom"), Folder::new());
    let mark = format!("touch {}", outside.path("mark").display());
    folder
        .put("output_validators/v/build", format!("{mark}; true"))
        .put("output_validators/v/run", format!("{mark}; exit 42"));
    folder.json("run --cmd cat").gets("AC");
    assert!(!outside.path("mark").exists());
    folder
        .link("data/secret/1.in", outside.put("secret", "").path("secret"))
        .judge("run --cmd cat")
        .exits(2)
        .says("outside");
}

#[test]
fn interactive_and_multi_pass() {
    let folder = package("validation: custom interactive");
    folder.put("output_validators/v.sh", "cat $1; read reply; [ $reply = 3 ] && exit 42; exit 43");
    folder.put("a.sh", SUM_SH).json("run a.sh --cmd 'echo 4'").gets("AC WA");

    let folder = package(&format!("{NEWER}type: multi-pass"));
    let twice =
        "read sum; case $sum in 3) echo 3 4 > $3/nextpass.in; exit 42;; 7) exit 42;; esac; exit 43";
    folder.put("output_validator/v.sh", twice).put("a.sh", SUM_SH);
    folder
        .json("run a.sh --cmd 'echo 7' --cmd 'echo 4' --cmd 'echo 3'")
        .gets("AC AC WA JE")
        .says("more than 2 passes");
}

#[test]
fn a_later_pass_gets_the_validators_bytes_and_keeps_its_score() {
    let folder = package("type: scoring\nvalidation: custom multi-pass score");
    let validator = r"[ -e $3/score.txt ] && { cmp -s - $1 && exit 42; exit 43; }; echo 57 > $3/score.txt; printf '\xff\xfea\r\n' > $3/nextpass.in; exit 42";
    folder
        .put("output_validators/v.sh", validator)
        .judge("run --cmd cat")
        .exits(0)
        .says(" 57 points");
}

#[test]
fn a_validator_gets_the_time_that_the_package_grants() {
    let folder = package(&format!("{NEWER}limits: {{validation_time: 30}}"));
    folder.put("output_validator/v.sh", "sleep 11; exit 42").json("run --cmd cat").gets("AC");
}
