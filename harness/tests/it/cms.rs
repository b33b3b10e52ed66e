//! CMS's and task-maker's tasks.

use crate::support::*;

const GEN: &str = "# a b\n#ST: 0\n#COPY: statement/example.txt\n\n# ST: 40\n#STNAME: small\n2 1 # as the example\n\
                   #ST: 60\n#STNAME: large\n#STDEP: small\n20 22\n30 12\n";
/// Gives half the points for 42 where that is wrong.
const CHECKER: &str =
    "if cmp -s $2 $3; then echo 1; elif grep -q 42 $3; then echo 0.5; else echo 0; fi";

fn task(yaml: &str) -> Folder {
    let folder = Folder::new();
    folder.put("task.yaml", format!("name: sum\ntime_limit: 1.5\nmemory_limit: 128\n{yaml}"));
    folder.put("gen/GEN", GEN).put("gen/generator.sh", "echo $1 $2");
    folder.put("statement/example.txt", "1 2\r\n").put("sol/solution.sh", SUM_SH);
    folder
}

fn score(folder: &Folder, command: &str) -> f64 {
    folder.json(&format!("run --cmd '{command}'")).result()["score"].as_f64().unwrap()
}

#[test]
fn cases_are_generated_and_subtasks_hold_their_dependencies() {
    let folder = task("");
    let run = folder.json("run");
    assert_eq!(run.gets("AC").cases("name"), ["000", "001", "002", "003"]);
    assert_eq!(column(&run.result()["subtasks"], "name"), ["1", "small", "large"]);
    assert_eq!(run.result()["limits"]["time_ms"], 1500);
    assert_eq!(run.result()["limits"]["memory_kib"], 128 * 1024);
    assert_eq!([score(&folder, "echo 3"), score(&folder, "echo 42")], [40.0, 0.0]);
    assert!(!folder.path("input").exists());
}

#[test]
fn input_and_output_are_files_unless_the_task_says_otherwise() {
    let copies = "echo 3 > output.txt; test -f input.txt";
    assert_eq!(score(&task(""), copies), 40.0);
    assert_eq!(score(&task("infile: ''\noutfile: ''"), copies), 0.0);
}

#[test]
fn stored_cases_share_the_total_value() {
    let folder = Folder::new();
    folder.put(
        "task.yaml",
        "nome_breve: sum\ntimeout: 3\nmemlimit: 64\nn_input: 2\ntotal_value: 200",
    );
    for (index, answer) in ["3\n", "4\n", "5\n"].into_iter().enumerate() {
        folder
            .put(&format!("input/input{index}.txt"), "")
            .put(&format!("output/output{index}.txt"), answer);
    }
    assert_eq!(score(&folder, "echo 3"), 100.0);
    folder.judge("run --cmd 'echo 3'").says("skipped input2.txt");
}

#[test]
fn score_types_combine_a_checkers_outcomes() {
    for (kind, parameters, expected) in [
        ("Sum", "10", 30.0),
        ("GroupMin", "[[20, 2], [80, 2]]", 90.0),
        ("GroupMul", "[[20, 2], [80, 2]]", 85.0),
        ("GroupMul", "[[1, '00[01]'], [7, '003']]\nscore_precision: 1", 7.2),
    ] {
        let folder =
            task(&format!("n_input: 4\nscore_type: {kind}\nscore_type_parameters: {parameters}"));
        folder.put("check/checker.sh", CHECKER);
        assert_eq!(score(&folder, "echo 42"), expected, "{kind} {parameters}");
    }
}

#[test]
fn check_comments_are_what_verify_expects() {
    let folder = task("");
    folder.put("check/checker.sh", CHECKER);
    folder.put("sol/three.sh", "# @check-accepted: sm*\n# @check-wrong-answer: large\necho 3");
    folder.put("sol/half.sh", "# @check-partial-score: small large\necho 42");
    folder.put("sol/typo.sh", "# @check-zero: smal\necho 3");
    folder.judge("verify").exits(0).says("3 of 3").says("`smal` is the name of no subtask");
    folder.put("sol/broken.sh", "if").judge("verify").exits(1).says("broken.sh does not compile");
    folder.put("sol/three.sh", "# @check-partial-score: large\necho 3");
    folder.judge("verify").exits(1).says("got no points on 002");
}

#[test]
fn the_validator_is_told_each_subtask_that_holds_a_case() {
    let folder = task("");
    folder.put("gen/limiti.yaml", "10\n");
    folder.put("gen/valida.sh", "read a b < $1; [ $2 = $((TM_SUBTASK + 1)) ] && [ \"$TM_SUBTASK_NAME\" = large -o $a -lt $(cat limiti.yaml) ]");
    folder.judge("verify").exits(0).says("4 inputs valid");
    folder
        .put("gen/GEN", GEN.replace("2 1 #", "12 1 #"))
        .judge("verify")
        .exits(1)
        .says("001 is invalid");
}

#[test]
fn only_the_manager_finds_the_case_in_input_txt() {
    let folder = task("");
    let manager = "read a b < input.txt; exec 4> $2 3< $1; echo $a $b >&4; read sum <&3; echo $((sum == a + b))";
    folder.put("check/manager.sh", manager).json("run").gets("AC");
    assert_eq!(score(&folder, "read line; test -e input.txt || echo 3"), 40.0);
}

#[test]
fn an_output_only_task_takes_some_of_its_outputs() {
    let folder = task("output_only: true");
    folder.put("mine/output_001.txt", "3\n");
    assert_eq!(folder.json("run . -s mine").result()["score"], 40);
}

#[test]
fn cases_gen_has_several_generators_and_checks_their_arguments() {
    let list = ": GEN default gen/generator.sh A B\n: GEN twice gen/twice.sh\n: CONSTRAINT 1 <= $A <= 30\n\
                : SUBTASK 12.5 tiny ones\n: CONSTRAINT $A < $B\n1 '2'\n: SUBTASK 87.5\n: RUN twice 21\n30 12\n";
    let folder = task("");
    folder.put("gen/twice.sh", "echo $1 $1").put("gen/cases.gen", list);
    assert_eq!([score(&folder, "echo 3"), score(&folder, "echo 42")], [12.5, 87.5]);
    folder.put("gen/cases.gen", format!("{list}31 1\n"));
    folder.judge("run").exits(2).says("cases.gen, line 10").says("1 <= $A <= 30");
}

#[test]
fn a_broken_task_is_refused_by_the_name_of_its_file() {
    for (file, text, cause) in [
        ("gen/GEN", "1 2\n#ST: 10\n1 3", "GEN, line 2"),
        ("gen/GEN", "#ST: many\n1 2", "not a subtask's score"),
        ("gen/GEN", "#ST: 100\n#STDEP: nothing\n1 2", "no subtask"),
        ("gen/GEN", "#ST: 10\n#ST: 90\n1 2", "has no cases"),
        ("gen/generator.py", "", "have the same job"),
        ("check/checker.xyz", "", "checker.xyz"),
        ("check/controller.sh", "", "controller.sh"),
        ("task.yaml", "time_limit: soon", "task.yaml: time_limit"),
        ("task.yaml", "infile: ../input.txt", "task.yaml: infile"),
        ("task.yaml", "score_type: GroupThreshold", "task.yaml: score_type"),
    ] {
        task("").put(file, text).judge("run").exits(2).says(cause);
    }
}

#[test]
fn task_maker_has_stricter_directives_and_ignores_blank_lines() {
    let folder = task("infile: ''\noutfile: ''");
    folder.put("gen/GEN", "#ST: 40\n1 2\n# ST: 20\n2 2\n").put("sol/solution.sh", "echo 1; echo 2");
    let verdicts = |folder: &Folder| {
        ["\\n1\\n \\n\\n2", "1 \\n\\n2", "1\\n2", "1 2"].map(|output| {
            let run = folder.put("a.sh", format!("printf '{output}'")).json("run -s a.sh");
            format!(
                "{} of {}",
                run.result()["verdict"].as_str().unwrap(),
                run.result()["max_score"]
            )
        })
    };
    assert_eq!(verdicts(&folder), ["PE of 60", "PE of 60", "AC of 60", "PE of 60"]);
    folder.put("task.yaml.orig", "time_limit: 1");
    folder.put("gen/GEN", "#ST: 40\n1 2 # ST: 5\n# ST: 20\n# COPY: gone.txt\n2 2\n");
    assert_eq!(verdicts(&folder), ["AC of 40", "AC of 40", "AC of 40", "PE of 40"]);
}

#[test]
fn a_score_type_that_cms_would_ignore_is_pointed_out() {
    task("score_type: Sum").judge("run").exits(0).says("CMS ignores it");
}

#[test]
fn submissions_are_built_with_eval_defined() {
    if !has(&["gcc"]) {
        return;
    }
    let folder = task("");
    folder
        .put("a.c", "int puts();\nint main() {\n#if EVAL && ONLINE_JUDGE\nputs(\"3\");\n#endif\n}");
    folder.put("a.rs", "fn main() { if cfg!(all(EVAL, ONLINE_JUDGE)) { println!(\"3\") } }");
    folder.json("run -s a.c -s a.rs --case 000").gets("AC AC");
}
