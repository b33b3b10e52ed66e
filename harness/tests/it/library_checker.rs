//! Library Checker's problems.

use crate::support::*;

const INFO: &str = r#"timelimit = 5.0
checker = "checker.sh"
verifier = "verifier.sh"
tests = [{ name = "example.in", number = 1 }, { name = "large.sh", number = 2 }]
solutions = [{ name = "three.sh", expect = "WA" }, { name = "crashes.sh", allow_re = true }]
params = { LARGEST = 40 }
"#;

fn repository_with(info: &str) -> Folder {
    let folder = Folder::new();
    folder.put("common/testlib.h", "#define SHARED 2\n").put("math/sum/info.toml", info);
    for (name, text) in [
        ("gen/example_00.in", "1 2\n"),
        ("gen/large.sh", "echo 40 $1"),
        ("checker.sh", "cmp $2 $3"),
        ("verifier.sh", "read a b; [ $a -le 40 ]"),
        ("sol/correct.sh", SUM_SH),
        ("sol/three.sh", "echo 3"),
        ("sol/crashes.sh", "read a b; [ $a = 1 ] && echo 3"),
    ] {
        folder.put(&format!("math/sum/{name}"), text);
    }
    folder
}

#[test]
fn cases_are_generated_from_seeds_and_solutions_held_to_their_marks() {
    let folder = repository_with(INFO);
    assert_eq!(folder.json("run math/sum --cmd 'echo 41'").cases("verdict"), ["WA", "WA", "AC"]);
    let run = folder.put("math/sum/sol/stray.sh", "").judge("verify math/sum");
    run.exits(0).says("3 inputs valid").says("3 of 3").says("stray.sh: it is not in info.toml");
    folder.put("math/sum/sol/crashes.sh", "echo 3");
    folder.judge("verify math/sum").exits(1).says("got WA on large_00");
}

#[test]
fn a_generator_gets_the_parameters_and_the_shared_headers() {
    if !has(&["gcc"]) {
        return;
    }
    let folder = repository_with(&INFO.replace("large.sh", "large.c"));
    let includes = "#include <stdio.h>\n#include \"../params.h\"\n#include \"testlib.h\"\n";
    folder.put(
        "math/sum/gen/large.c",
        format!("{includes}int main() {{ printf(\"%lld %d\\n\", LARGEST, SHARED); }}"),
    );
    assert_eq!(folder.json("run math/sum --cmd 'echo 42'").cases("verdict"), ["WA", "AC", "AC"]);
    assert!(!folder.path("math/sum/params.h").exists());
}

#[test]
fn a_broken_problem_is_refused_by_the_name_of_its_file() {
    for (old, new, cause) in [
        ("large.sh", "absent.cpp", "gen/absent.cpp"),
        ("\"WA\"", "\"OK\"", "three.sh"),
        ("5.0", "'5'", "timelimit"),
    ] {
        repository_with(&INFO.replace(old, new))
            .judge("run math/sum")
            .exits(2)
            .says("info.toml")
            .says(cause);
    }
}

#[test]
fn a_solution_that_may_be_too_slow_may_run_out_of_memory() {
    let folder = repository_with(&INFO.replace("allow_re", "allow_tle"));
    folder.put("math/sum/sol/crashes.sh", "exec dd if=/dev/zero of=/dev/null bs=256M count=1");
    folder.judge("compare math/sum --memory 64MiB").exits(0).says("MLE");
}
