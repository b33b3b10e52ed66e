//! The programs and examples of a Kattis package beyond its validators: graders, generators and grammars.

use std::os::unix::fs::PermissionsExt;

use crate::support::*;

const GENERATORS: &str = r#"solution: /submissions/accepted/sum.sh
random_salt: abc
data:
  sample:
    data:
      - '': {in: 1 2}
      - copied: {copy: manual/two}
  secret:
    test_group.yaml: {output_validator_args: [float_tolerance, '0.1']}
    include: [copied]
    data:
      - counted: {generate: 'print.sh {count} 1', count: 9..=10}
      - seeded: print.sh {seed} 0
      - written: write.sh {name}
  invalid_input:
    data:
      word: {in: one}
"#;

fn package(yaml: &str) -> Folder {
    let folder = Folder::new();
    folder.put("problem.yaml", format!("limits: {{time_limit: 5}}\n{yaml}"));
    folder.put("submissions/accepted/sum.sh", SUM_SH);
    folder
}

fn with_cases(yaml: &str) -> Folder {
    let folder = package(yaml);
    folder.put("data/secret/group/1.in", "1 2\n").put("data/secret/group/1.ans", "3\n");
    folder.put("data/secret/group/2.in", "2 2\n").put("data/secret/group/2.ans", "4\n");
    folder
}

#[test]
fn generators_yaml_makes_the_cases_that_are_not_stored() {
    let folder = package("");
    folder.put("generators/generators.yaml", GENERATORS).put("generators/print.sh", "echo $1 $2");
    folder
        .put("generators/write.sh", "echo 4 4 > $1.in; echo 8.0 > $1.ans")
        .put("generators/manual/two.in", "1 1\n");
    folder.put("input_validators/numbers.sh", "grep -q '^[0-9]* [0-9]*$'");
    let names = [
        "sample/1",
        "sample/2-copied",
        "secret/2-copied",
        "secret/3-counted-09",
        "secret/4-counted-10",
        "secret/5-seeded",
        "secret/6-written",
    ];
    assert_eq!(folder.json("run").gets("AC").cases("name"), names);
    // This is SHA-512 of the salt and the command, modulo 2^31.
    folder.json("run --case secret/5-seeded --cmd 'echo 564249624'").gets("AC");
    folder.judge("verify").exits(0).says("1 of 1 example");
    folder.put("data/secret/5-seeded.in", "1 1\n").put("data/secret/5-seeded.ans", "7\n");
    folder.json("run").gets("WA");
    package("")
        .put("generators/generators.yaml", "data: {secret: {include: [none]}}")
        .judge("run")
        .exits(2)
        .says("generators.yaml");
}

#[test]
fn a_generated_case_that_another_group_includes_runs_once() {
    let folder = package("");
    let list = "solution: /submissions/accepted/sum.sh\ndata:\n  sample: {data: {a: one.sh}}\n  secret: {include: [a]}";
    folder.put("generators/generators.yaml", list).put("generators/one.sh", "echo 1 1");
    let messages = folder.json("run --cmd 'date +%s%N'").gets("WA").cases("message");
    assert_eq!(messages, [messages[0].as_str(); 2]);
}

#[test]
fn a_custom_grader_scores_its_group() {
    let folder = with_cases("type: scoring");
    folder.put(
        "data/secret/group/testdata.yaml",
        "grading: custom\ngrader_flags: 7\non_reject: continue\nrange: 0 14",
    );
    folder.judge("run").exits(2).says("graders/");
    folder.put("graders/count.sh", "echo AC $(($(grep -c '^AC 1$') * $1))");
    let score = |command| folder.json(&format!("run --cmd '{command}'")).result()["score"].clone();
    assert_eq!([score("echo 3"), score("echo 5")], [7, 0]);
    assert_eq!(folder.json("run").result()["score"], 14);
    for broken in ["echo fine", "echo AC 1; exit 1"] {
        folder
            .put("graders/count.sh", broken)
            .judge("run")
            .exits(3)
            .says("the grader graders/count.sh");
    }
}

#[test]
fn the_lowest_score_ranks_first_where_the_package_minimises() {
    let folder = with_cases("type: scoring\nvalidation: custom score\nscoring: {objective: min}");
    folder.put("output_validators/score.sh", "cat > $3/score.txt; exit 42");
    let report = folder.json("compare . --cmd 'echo 9' --cmd 'echo 1'").report();
    assert_eq!(report["comparison"]["ranking"][0], "echo 1");
}

#[test]
fn a_submit_answer_problem_takes_outputs() {
    let folder = with_cases("problem_format_version: 2025-09\ntype: submit-answer");
    folder
        .put("submissions/wrong_answer/guess/1.out", "3\n")
        .put("submissions/wrong_answer/guess/2.out", "5\n");
    assert_eq!(
        folder.json("run . -s submissions/wrong_answer/guess").cases("verdict"),
        ["AC", "WA"]
    );
    folder.judge("verify").exits(0).says("2 of 2");
}

#[test]
fn verify_tries_the_tools_on_the_packages_examples() {
    let folder = with_cases("");
    folder
        .put("input_validators/numbers.sh", "grep -q '^[0-9]* [0-9]*$'")
        .put("data/invalid_input/word.in", "one\n");
    for (top, output) in [("invalid_output", "4\n"), ("valid_output", " 3\n")] {
        for (end, text) in [("in", "1 2\n"), ("ans", "3\n"), ("out", output)] {
            folder.put(&format!("data/{top}/a.{end}"), text);
        }
    }
    folder.judge("verify").exits(0).says("3 of 3 examples");
    folder
        .put("data/invalid_input/word.in", "1 1\n")
        .put("data/invalid_output/a.out", "3")
        .put("data/valid_output/a.out", "4");
    let run = folder.judge("verify");
    run.exits(1).says("no validator rejects invalid_input/word");
    run.says("accepts invalid_output/a").says("rejects valid_output/a");
}

#[test]
fn a_grammar_is_handed_to_checktestdata() {
    let (folder, tools) = (with_cases(""), Folder::new());
    folder.put("input_validators/my grammar.ctd", "^1 2$\n");
    // This stand-in takes the grammar for a pattern.
    let tool = tools
        .put("bin/checktestdata", "#!/bin/sh\nexec grep -q -f \"$1\"")
        .path("bin/checktestdata");
    std::fs::set_permissions(tool, std::fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", tools.path("bin").display(), std::env::var("PATH").unwrap());
    let run = Run::of(folder.command("verify").env("PATH", path));
    run.exits(1).says("group/2 is invalid").says("my grammar.ctd").never_says("group/1 is invalid");
}

#[test]
fn a_leftover_beside_an_output_validator_is_skipped_but_a_program_is_not() {
    let folder = with_cases("validation: custom");
    folder.put("output_validators/check.sh", "exit 42");
    for name in ["old.sh.disabled", "answer.ctd.template", "answer.ctd", "data/1.in"] {
        folder.put(&format!("output_validators/{name}"), "exit 43");
    }
    folder.judge("run --cmd true").exits(0).says("answer.ctd: it is no program");
    folder.put("output_validators/more/check.sno", "");
    folder.judge("run --cmd true").exits(2).says("cannot run the output validator");
}

#[test]
fn a_zip_is_a_copy_only_of_a_package_that_lies_near_it() {
    let folder = Folder::new();
    let files: [(&str, &[u8]); 3] = [
        ("problem.yaml", b"limits: {time_limit: 5}"),
        ("data/secret/1.in", b"1 2\n"),
        ("data/secret/1.ans", b"3\n"),
    ];
    for (name, contents) in files {
        folder.put(&format!("c/day1/a/{name}"), contents);
    }
    for name in ["c/a.zip", "c/day1/a.zip", "c/day1/a/a.zip", "c/day2/a.zip"] {
        folder.put(name, zip(&files));
    }
    folder.json("run c --cmd 'echo 3'").gets("AC AC");
}
