//! Kattis packages.

mod dialects;
mod scoring;
mod submissions;
mod tools;
mod validators;

use crate::support::*;

/// With this table the machine lacks Python 2, whatever is installed.
const NO_PYTHON_2: &str = "[language.python2]\nbuild = 'no-such-python2'";
const NEWER: &str = "problem_format_version: 2025-09\n";

/// With a time limit, so that none is derived.
fn package(yaml: &str) -> Folder {
    let folder = Folder::new();
    folder.put("problem.yaml", yaml).put(".timelimit", "2\n").case("data/sample/1", "1 2\n", "3\n");
    folder
}

fn score(folder: &Folder, line: &str) -> f64 {
    folder.json(&format!("run --cmd '{line}'")).result()["score"].as_f64().unwrap()
}

#[test]
fn cases_run_in_lexicographic_order_and_side_files_are_none() {
    let folder = package("# nothing\n");
    folder
        .case("data/secret/2", "1 2", "3")
        .case("data/secret/10", "1 2", "3")
        .put("data/secret/2.out", "9");
    folder.put("data/sample/2.interaction", "").put("data/invalid_input/1.in", "");
    let run = folder.grade("a.sh", SUM_SH, "");
    assert_eq!(run.gets("AC").cases("name"), ["sample/1", "secret/10", "secret/2"]);
    assert_eq!(run.result()["limits"]["memory_kib"], 2048 << 10);
}

#[test]
fn included_files_arguments_and_case_files_reach_the_submission() {
    if has(&["gcc", "python3"]) {
        let folder = package("");
        folder.put(
            "include/c/grader.c",
            "#include <stdio.h>\nint add(int, int);\nint main() { printf(\"%d\", add(1, 2)); }",
        );
        folder.put("include/python3/helper.py", "THREE = 3");
        folder.grade("a.c", "int add(int a, int b) { return a + b; }", "").gets("AC");
        folder.grade("a.py", "import helper\nprint(helper.THREE)", "").gets("AC");
    }
    let folder = package(NEWER);
    folder.put("data/sample/1.yaml", "args: [no]").put("data/sample/1.files/no", "3");
    folder.grade("a.sh", "cat $1", "").gets("AC");
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    package(&format!("{NEWER}type: [submit-answer, interactive]"))
        .judge("run --cmd cat")
        .exits(2)
        .says("submit-answer");
    package("problem_format_version: 2031-01").judge("run --cmd cat").exits(2).says("2031-01");
    package("type: scoring")
        .put("data/testdata.yaml", "grading: custom")
        .judge("run --cmd cat")
        .exits(2)
        .says("custom grader");
    package("validation: custom")
        .put("output_validators/v.xyz", "")
        .judge("run --cmd cat")
        .exits(2)
        .says("v.xyz");
    package("limits: [").judge("run --cmd cat").exits(2).says("problem.yaml");
    package("limits: {memory: lots}").judge("run --cmd cat").exits(2).says("memory");
    package("limits: {memroy: 5}")
        .judge("run --cmd 'echo 3'")
        .exits(0)
        .says("did you mean `memory`");
}

#[test]
fn stress_saves_into_the_package() {
    let folder = package("");
    folder
        .put("submissions/accepted/a.sh", SUM_SH)
        .put("make.sh", "echo $1 $2")
        .put("b.sh", "echo 2");
    folder
        .judge("stress . -s b.sh --generator make.sh --save found")
        .exits(1)
        .says("judge debug . secret/found -s b.sh");
    folder.judge("debug . secret/found -s b.sh").exits(1).says("WA");
    assert_eq!(folder.json("run").gets("AC").cases("name"), ["sample/1", "secret/found"]);
}

#[test]
fn a_package_is_never_taken_for_loose_cases() {
    let folder = Folder::new();
    folder
        .put("contest/p/problem.yaml", "")
        .put("contest/p/output_validator/v.sh", "exit 43")
        .put("contest/README.txt", "");
    folder.case("contest/p/data/secret/1", "1", "1").case("contest/p/data/sample/1", "1", "1");
    for target in ["contest/p", "contest", "contest/p/data"] {
        folder.json(&format!("run {target} --cmd cat")).gets("WA");
    }
    assert_eq!(folder.json("run contest/p/data/sample --cmd cat").cases("name"), ["sample/1"]);
}

/// Two days with a problem `sum` each, whose checker and answers lie in the contest's `shared/`.
fn contest() -> Folder {
    let folder = Folder::new();
    folder
        .put("c/shared/1.ans", "3\n")
        .put("c/shared/check.sh", r#"[ "$(cat)" = "$(cat "$2")" ] && exit 42; exit 43"#);
    for root in ["c/day1/sum", "c/day2/sum"] {
        folder.put(&format!("{root}/problem.yaml"), format!("{NEWER}limits: {{time_limit: 2}}"));
        folder.put(&format!("{root}/data/secret/1.in"), "1 2\n");
        folder.link(&format!("{root}/data/secret/1.ans"), "../../../../shared/1.ans");
        folder.link(&format!("{root}/output_validators/check.sh"), "../../../shared/check.sh");
        folder.put(&format!("{root}/submissions/accepted/a.sh"), SUM_SH);
    }
    folder
}

#[test]
fn links_may_lead_within_the_contests_repository_but_not_to_its_hidden_files() {
    let folder = contest();
    folder.judge("run c/day1/sum").exits(2).says("check.sh leads outside");
    folder.json("run c/day1/sum --allow-read c/shared").gets("AC");
    folder.put("c/.git/config", "3\n").json("run c/day1/sum").gets("AC");
    folder
        .put("c/day1/sum/data/secret/2.in", "1 2\n")
        .link("c/day1/sum/data/secret/2.ans", "../../../../.git/config");
    folder.judge("run c/day1/sum").exits(2).says("2.ans is a link that leads outside");
}

#[test]
fn a_folder_of_packages_is_a_contest() {
    let folder = contest();
    folder.put("c/problems.yaml", "").case("c/template/1", "", "");
    let report = folder.json("run c").exits(0).report();
    assert_eq!(column(&report["results"], "problem"), ["day1/sum", "day2/sum"]);
    folder.judge("export c --format kattis --to out").exits(0).says("2 problems and 2 cases");
    assert_eq!(
        column(&folder.json("run out").exits(0).report()["results"], "problem"),
        ["day1-sum", "day2-sum"]
    );
    folder.put("c/day2/odd/problem.yaml", "type: odd");
    folder.judge("verify c").exits(3).says("`odd` are not supported").says("3 problems verified");
    folder.judge("run c").exits(3).says("`odd` are not supported").says("day2/sum");
}

#[test]
fn a_contest_may_be_a_zip_or_hold_zips() {
    let folder = contest();
    let names = |target: &str| {
        column(&folder.json(&format!("run {target}")).exits(0).report()["results"], "problem")
    };
    folder.put("c/problems.yaml", "").judge("export c --format kattis --to all.zip").exits(0);
    assert_eq!(names("all.zip"), ["day1-sum", "day2-sum"]);
    folder.judge("run all.zip --cmd cat").exits(1).says("judge debug all.zip/day2-sum");
    assert_eq!(
        names("all.zip/day2-sum -s all.zip/day2-sum/submissions/accepted/a.sh"),
        ["day2-sum"]
    );
    folder.judge("run all.zip/day2-sum/data --cmd cat").exits(2).says("is not a package");
    folder.judge("run all.zip/.. --cmd cat").exits(2).says("has no folder");
    folder.judge("export all.zip --format kattis --to again").exits(0).says("2 problems");

    folder.judge("export c/day1/sum --format kattis --to zips/a.zip").exits(0);
    let one = std::fs::read(folder.path("zips/a.zip")).unwrap();
    folder.put("zips/b.kpp", &one).put("zips/other.zip", zip(&[("notes.txt", b"")]));
    assert_eq!(names("zips"), ["a", "b"]);
    folder.put("nested.zip", zip(&[("x/a.zip", &one), ("x/b.zip", &one)]));
    assert_eq!(names("nested.zip"), ["a", "b"]);

    folder.case("zips/1", "1", "1");
    folder.judge("run zips --cmd cat").exits(0).says("skipped packages").says("zips/b.kpp");
}

#[test]
fn settings_reach_programs_as_they_were_written() {
    let folder = package(NEWER);
    folder.put(
        "data/sample/test_group.yaml",
        "args: [1e6, 007, 0.10, 0x10, no]\noutput_validator_arg: []",
    );
    folder
        .put("data/sample/1.ans", "1e6 007 0.10 0x10 no table")
        .put("include/default/table.txt", "table");
    folder
        .grade("a.sh", "echo $@; cat table.txt", "")
        .gets("AC")
        .says("did you mean `output_validator_args`");
}

#[test]
fn the_output_limit_is_8_mib_unless_an_answer_shows_otherwise() {
    let folder = package("");
    let limit = || folder.json("run --cmd cat").result()["limits"]["output_kib"].take();
    assert_eq!(limit(), 8 << 10);
    folder.put("data/sample/1.ans", vec![b' '; 5 << 20]);
    assert_eq!(limit(), 64 << 10);
}

#[test]
fn defaults_yield_to_how_a_package_checks() {
    let folder = package("validator_flags: float_tolerance 0.1");
    folder.put("judge.toml", "[defaults]\nchecker = 'lines'\nprotocol = 'testlib'");
    folder.json("run --cmd 'echo 3.01'").gets("AC");
    folder.put("problem.yaml", NEWER).put("output_validator/v.sh", "exit 42");
    folder.json("run --cmd cat").gets("AC");
}

#[test]
fn a_package_limits_the_code_and_its_language() {
    let folder = package(&format!("{NEWER}languages: [bash, c]\nlimits: {{code: 1}}"));
    folder.grade("a.sh", SUM_SH, "").gets("AC");
    folder.grade("b.sh", &SUM_SH.repeat(50), "").gets("CE").says("code limit of 1 KiB");
    folder.grade("c.py", "print(3)", "").gets("CE").says("does not allow python");
}

#[test]
fn a_compiled_generator_is_started_under_its_path_in_the_package() {
    if has(&["gcc"]) {
        let folder = package("");
        let list = "solution: /submissions/accepted/a.sh\ndata: {secret: {data: {a: gen.c}}}";
        let generator = "#include <stdio.h>\n#include <string.h>\n\
            int main(int count, char **words) { puts(\"1 2\"); return !strstr(words[0], \"/generators/gen\"); }";
        folder.put("generators/generators.yaml", list).put("generators/gen.c", generator);
        let run = folder.put("submissions/accepted/a.sh", SUM_SH).json("run");
        assert_eq!(run.gets("AC").cases("name"), ["sample/1", "secret/a"]);
    }
}

#[test]
fn a_validator_has_its_linked_scripts_and_the_cases_files() {
    let folder = package(NEWER);
    folder.put("lib/run", "#!/bin/sh\n. \"$(dirname \"$0\")/parts/rule.sh\"");
    folder.put("lib/parts/rule.sh", "[ \"$(cat limit)\" = 9 ] && exit 42; exit 43");
    folder
        .link("input_validators/v/run", "../../lib/run")
        .link("input_validators/v/parts", "../../lib/parts");
    folder.put("data/sample/1.files/limit", "9").judge("verify").exits(0);
    folder.put("data/sample/1.files/limit", "8").judge("verify").exits(1).says("is invalid");
}

#[test]
fn constants_are_filled_in_in_included_files_but_not_in_a_cases() {
    let folder = package(&format!("{NEWER}constants: {{k: 3}}"));
    folder.put("include/default/k.txt", "{{k}}").put("data/sample/1.files/raw", "{{k}}");
    folder.grade("a.sh", "grep -q k raw && cat k.txt", "").gets("AC");
}

#[test]
fn a_name_that_the_format_does_not_allow_is_absent_from_every_folder() {
    if !has(&["gcc"]) {
        return;
    }
    let folder = package(NEWER);
    let validator = "#include <stdio.h>\nint main() { return getchar() == '3' ? 42 : 43; }";
    for name in ["output_validator/v.c", "output_validator/v copy.c", "include/c/-old.c"] {
        folder.put(name, validator);
    }
    folder.put("data/sample/1.files/a b", "").put("data/sample/1.files/kept", "");
    let source = r#"#include <stdio.h>
        int has(char *name) { return fopen(name, "r") != 0; }
        int main() { printf("%d", 3 * has("kept") + has("a b") + has("-old.c")); }"#;
    folder.grade("a.c", source, "").gets("AC");
    folder.put("output_validator/build", "#!/bin/sh\ngcc -o run *.c");
    folder.grade("a.c", source, "").gets("AC");
}
