//! TPS's tasks, and its export for CMS.

use crate::support::*;

const SUBTASKS: &str = r#"{"global_validators": ["validator.sh"], "subtask_sensitive_validators": ["sizes.sh {subtask}"],
  "subtasks": {"samples": {"index": 0, "score": 0}, "small": {"index": 1, "score": 30}, "large": {"index": 2, "score": 70}}}"#;
const SOLUTIONS: &str = r#"{"model.sh": {"verdict": "model_solution"},
  "three.sh": {"verdict": "incorrect", "except": {"samples": "correct", "small": "correct"}}}"#;
const DATA: &str = "@testset tiny\ngen 2 1\n@subtask samples\nmanual example.in\n@subtask small\n@include tiny samples\n\
                    # the big ones\n@subtask large\n@include small\ngen 20 22\n";
/// Every input starts with a secret line, which keeps contestants from reading it themselves.
const MODEL: &str = "read secret; [ $secret = s3cret ] && read a b && echo $((a + b))";

fn task(kind: &str) -> Folder {
    let folder = Folder::new();
    let json = format!(
        r#"{{"name": "sum", "type": "{kind}", "time_limit": 1.5, "memory_limit": 128, "has_grader": false}}"#
    );
    folder
        .put("problem.json", json)
        .put("subtasks.json", SUBTASKS)
        .put("solutions.json", SOLUTIONS);
    folder
        .put("gen/data", DATA)
        .put("gen/gen.sh", "echo $1 $2")
        .put("gen/manual/example.in", "1 2\n");
    folder
        .put("gen/input.header", "s3cret\n")
        .put("checker/checker.sh", "cmp -s $2 $3 && echo 1 || echo 0");
    folder.put("validator/validator.sh", "read secret; [ \"$secret\" = s3cret ]");
    folder.put("validator/sizes.sh", "read secret; read a b; [ $1 = large -o $a -lt 10 ]");
    folder.put("solution/model.sh", MODEL).put("solution/three.sh", "echo 3");
    folder
}

#[test]
fn tests_are_generated_and_shared_by_subtasks() {
    let folder = task("Batch");
    assert_eq!(folder.json("run").gets("AC").cases("name"), ["tiny-01", "0-01", "2-01"]);
    assert_eq!(folder.json("run --cmd 'echo 3'").result()["score"], 30);
    folder.put("solution/stray.sh", "");
    folder
        .judge("verify")
        .exits(0)
        .says("3 inputs valid")
        .says("2 of 2")
        .says("not in solutions.json");
}

#[test]
fn verify_holds_each_subtask_to_its_validators_and_verdicts() {
    let folder = task("Batch");
    folder.put("gen/data", DATA.replace("gen 2 1", "gen 12 1"));
    folder.judge("verify").exits(1).says("tiny-01 is invalid").says("three.sh got WA on tiny-01");
}

#[test]
fn verify_spares_a_wrong_solution_the_cases_that_can_change_nothing() {
    let folder = task("Batch");
    folder.put("gen/data", format!("{DATA}gen 30 1\ngen 40 1\ngen 50 1\n"));
    folder.put("solution/three.sh", "read secret; read a b; echo 3; [ $a != 40 ]");
    for (verdict, last) in [("incorrect", ["SKIP"; 3]), ("runtime_error", ["WA", "RE", "SKIP"])] {
        folder.put("solutions.json", SOLUTIONS.replace("incorrect", verdict));
        let run = folder.judge("verify --json report.json");
        run.exits(0).says("2 of 2");
        let report: serde_json::Value = serde_json::from_str(&folder.read("report.json")).unwrap();
        let wrong = &report["results"][1];
        let verdicts = wrong["cases"].as_array().unwrap().iter().map(|case| &case["verdict"]);
        assert_eq!(verdicts.collect::<Vec<_>>(), [["AC", "AC", "WA"], last].concat());
        assert_eq!(wrong["score"], 30);
    }
}

#[test]
fn what_tps_generated_wins_over_the_commands() {
    let folder = task("Batch");
    folder
        .put("tests/mapping", "samples a\nsmall a\nlarge b\n")
        .put("tests/gen_summary", "# name line\nb\t 3\tgen 5 5\n");
    folder.put("tests/a.in", "s3cret\n1 1\n").put("tests/a.out", "3\n");
    assert_eq!(folder.json("run").cases("verdict"), ["AC", "WA"]);
}

#[test]
fn only_a_file_passes_from_the_first_step_to_the_second() {
    let folder = task("TwoSteps");
    folder.put("solution/model.sh", format!("if [ $1 = 0 ]; then {MODEL} > $2; else cat $2; fi"));
    folder.put("peeks.sh", format!("[ $1 = 0 ] || {{ {MODEL}; true; }}"));
    folder.put("keeps.sh", format!("if [ $1 = 0 ]; then {MODEL} > own; else cat own; true; fi"));
    folder.json("run").gets("AC");
    folder.json("run . -s peeks.sh").gets("WA");
    folder.json("run . -s keeps.sh").gets("WA");
}

#[test]
fn a_manager_may_print_an_output_for_the_checker() {
    let folder = task("Communication");
    let json = folder.read("problem.json").replace('}', r#", "has_checker": true}"#);
    let manager = "exec 4> $2 3< $1; cat >&4; exec 4>&-; seq 2000; cat <&3";
    folder.put("problem.json", json).put("grader/manager.sh", manager);
    folder.put("solution/model.sh", format!("exec < $1 > $2; {MODEL}"));
    folder.put("solution/three.sh", "exec < $1 > $2; cat > /dev/null; echo 3");
    assert_eq!(folder.json("run . -s solution/three.sh").cases("verdict"), ["AC", "AC", "WA"]);
    folder.put("grader/manager.sh", format!("{manager}; exit 1"));
    folder.judge("run").exits(3).says("the manager grader/manager.sh");
}

#[test]
fn the_run_script_or_the_model_solution_shows_that_a_task_uses_the_standard_streams() {
    let manager = "exec 4> $2 3< $1; cat >&4; exec 4>&-; cat <&3";
    let talks = |keys: &str| {
        let folder = task("Communication");
        let json = folder.read("problem.json").replace(r#""has_grader": false"#, keys);
        folder.put("problem.json", json).put("grader/manager.sh", manager);
        folder
    };
    let folder = talks(r#""has_grader": false, "has_checker": true"#);
    let line = r#"bash "${sandbox}/exec.sh" "$i" < "${pipe_in[$i]}" > "${pipe_out[$i]}" &"#;
    folder.put("scripts/templates/run.judge.communication.sh", line).json("run").gets("AC");
    if !has(&["python3"]) {
        return;
    }
    for streams in ["sys.stdin, sys.stdout", "open(sys.argv[1]), open(sys.argv[2], 'w')"] {
        let folder = talks(r#""has_checker": true"#);
        let grader = format!(
            "import sum, sys\nsource, sink = {streams}\n\
             print(sum.add(*map(int, source.read().split()[1:])), file=sink, flush=True)"
        );
        folder.put("grader/py/grader.py", grader + "\ndef unused(): open('log')");
        folder.put("solutions.json", r#"{"a.py": {"verdict": "model_solution"}}"#);
        folder.put("solution/a.py", "def add(a, b): return a + b");
        folder.json("run --case 0-01").gets("AC");
    }
}

#[test]
fn a_tasks_own_scripts_decide_on_the_checker_and_on_a_lone_copys_number() {
    let folder = task("Communication");
    folder.put("grader/manager.sh", "exec 4> $2 3< $1; cat >&4; exec 4>&-; cat <&3");
    folder.put("scripts/internal/problem_data.sh", "HAS_GRADER=true");
    let expects = |count: u8| format!("exec < $1 > $2; {MODEL} && [ $# = {count} ]");
    folder.put("solution/model.sh", expects(2)).json("run").gets("AC");
    let line =
        r#"bash "${sandbox}/exec.sh" "${pipe_in[$i]}" "${pipe_out[$i]}" "$i" < "${in[$i]}" &"#;
    folder.put("scripts/templates/run.judge.communication.sh", line);
    folder.put("solution/model.sh", expects(3)).json("run").gets("AC");
}

#[test]
fn an_export_for_cms_is_read_with_its_grader() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    let json = r#"{"code": "sum", "time_limit": 5, "memory_limit": 268435456, "task_type": "Batch", "task_type_params": "{}"}"#;
    folder
        .put("problem.json", json)
        .put("graders/grader.py", "import sum\nprint(sum.add(*map(int, input().split())))");
    folder
        .put("tests/1-01.in", "1 2\n")
        .put("tests/1-01.out", "3\n")
        .put("tests/2-01.in", "2 2\n")
        .put("tests/2-01.out", "4\n");
    folder.put("subtasks/01-odd.json", r#"{"score": 25, "testcases": ["1-01"]}"#);
    folder.put("subtasks/02-all.json", r#"{"score": 75, "testcases": ["1-01", "2-01"]}"#);
    folder.put("solutions/model_solution/a.py", "def add(a, b): return a + b");
    folder.put("solutions/incorrect/b.py", "def add(a, b): return a | b");
    folder.judge("verify").exits(0).says("2 of 2");
    let result = folder.json("run . -s solutions/incorrect/b.py").result();
    assert_eq!((&result["score"], &result["limits"]["memory_kib"]), (&25.into(), &262_144.into()));
}

#[test]
fn a_broken_task_is_refused_by_the_name_of_its_file() {
    for (file, text, cause) in [
        ("problem.json", r#"{"name": "sum", "type": "Other"}"#, "problem.json"),
        ("gen/data", "gen 1 2", "gen/data: line 1"),
        ("gen/data", "@subtask small\n@include large", "not an earlier testset"),
        ("solutions.json", "[", "solutions.json"),
    ] {
        task("Batch").put(file, text).judge("run").exits(2).says(cause);
    }
    task("Communication").judge("run").exits(2).says("grader/manager");
}

#[test]
fn a_generator_gets_the_arguments_and_files_that_tps_gives_it() {
    let folder = task("Batch");
    folder.put("gen/data", DATA.replace("gen 20 22", "count manual/example.in #.# ."));
    folder.put("gen/count.sh", "read a b < $1; echo ${b}0 $#");
    folder.json("run --case 2-01 --cmd 'echo 23'").gets("AC");
    folder.put("gen/manual/example.in", "1 3\n").json("run --case 2-01 --cmd 'echo 33'").gets("AC");
}

#[test]
fn tests_that_are_newer_than_the_mapping_are_named() {
    let folder = task("Batch");
    folder.put("tests/mapping", "samples 0-01\nsmall 0-01\nlarge 0-01\n");
    folder.put("tests/0-01.in", "s3cret\n1 2\n");
    folder.judge("run").exits(0).says("skipped tiny-01, 2-01 of gen/data");
}

#[test]
fn the_parameters_for_cms_may_name_the_input_and_output_files() {
    let folder = task("Batch");
    let plain = folder.read("problem.json");
    folder.put("files.sh", "test -f in.txt && echo 3 > out.txt");
    for parameters in [
        r#""task_type_parameters": ["alone", ["in.txt", "out.txt"], "diff"]"#,
        r#""task_type_parameters": "[\"alone\", [\"in.txt\", \"out.txt\"]]""#,
        r#""type_params": {"Batch_io_0_inputfile": "in.txt", "Batch_io_1_outputfile": "out.txt"}"#,
    ] {
        folder.put("problem.json", plain.replace('}', &format!(", {parameters}}}")));
        folder.json("run -s files.sh --case 0-01").gets("AC");
    }
}

#[test]
fn a_submission_gets_eval_and_every_header_of_an_export() {
    if !has(&["gcc"]) {
        return;
    }
    let folder = Folder::new();
    let json =
        r#"{"code": "sum", "time_limit": 5, "memory_limit": 268435456, "task_type": "Batch"}"#;
    folder.put("problem.json", json).put("tests/1.in", "").put("tests/1.out", "3\n");
    folder.put("graders/manager.cpp", "").put("graders/lib.h", "#define TWO 2");
    folder.put("graders/grader.c", "int add(), printf();\nint main() { printf(\"%d\", add()); }");
    folder.put("a.c", "#include \"lib.h\"\nint add() { return EVAL + TWO; }");
    folder.json("run -s a.c").gets("AC");
}

#[test]
fn a_changed_check_script_is_run_and_a_changed_way_to_run_is_refused() {
    let folder = task("Batch");
    let json = folder.read("problem.json").replace('}', r#", "has_checker": false}"#);
    let script = r#"[[ $1 == 2-01 ]] || cmp -s "$3" "$4" && echo 1 || echo 0"#;
    folder.put("problem.json", json).put("scripts/templates/check_test.sh", script);
    assert_eq!(folder.json("run . -s solution/three.sh").cases("verdict"), ["AC", "AC", "AC"]);
    folder.json("run . --cmd 'echo 4' --case 0-01").gets("WA");
    if has(&["g++"]) {
        let json = folder
            .read("problem.json")
            .replace(r#""has_checker": false"#, r#""has_checker": true"#);
        folder.put("problem.json", json).put(
            "checker/checker.cpp",
            "extern \"C\" int puts(const char *);\nint main() { puts(\"0.2\"); }",
        );
        folder.put(
            "scripts/templates/check_test.sh",
            r#"$HAS_CHECKER && "$CHECKER_DIR/checker.exe" | tr 2 5"#,
        );
        assert_eq!(folder.json("run . -s solution/three.sh").result()["score"], 50);
    }
    folder.put("scripts/templates/run_test.sh", "bash twice.sh");
    folder.judge("run").exits(2).says("changed scripts/templates/run_test.sh");
}

#[test]
fn verify_shows_each_subtasks_points_and_a_generators_failure_once() {
    let folder = task("Batch");
    folder
        .judge("verify")
        .exits(0)
        .says("          samples  small  large  score\n")
        .says("three.sh  AC 0     AC 30  WA 0   30\n");
    let run = folder.put("gen/gen.sh", "echo out of order >&2; exit 1").judge("verify");
    assert_eq!(run.exits(3).stdout.matches("out of order").count(), 1, "{}", run.stdout);
}

#[test]
fn a_script_that_prints_the_list_of_tests_is_run_among_its_files() {
    if !has(&["python3"]) {
        return;
    }
    let folder = task("Batch");
    let script = "import glob\nprint('@subtask large')\nfor path in glob.glob('manual/*'): print('copy', path)";
    assert_eq!(folder.put("gen/data.py", script).json("run").cases("name").len(), 3);
    folder.put("gen/Makefile", "data: data.py\n\tpython3 $< > $@");
    assert_eq!(folder.json("run").gets("AC").cases("name"), ["0-01"]);
    std::fs::remove_file(folder.path("gen/data")).unwrap();
    folder.put("gen/data.py", format!("open({:?}, 'w')", folder.path("written")));
    folder.judge("run").exits(2).says("gen/data.py").says("written");
    assert!(!folder.path("written").exists());
}

#[test]
fn a_tool_is_built_as_its_makefile_says() {
    if !has(&["g++", "make"]) {
        return;
    }
    let folder = task("Batch");
    let source = "#include <cstdio>\n#include \"b.h\"\nint main() { std::printf(\"%ld %d\\n\", __cplusplus, B); }";
    folder.put("gen/data", "@subtask large\nmade").put("gen/made.cpp", source);
    folder
        .put("gen/lib/b.h", "#ifndef B\n#define B 0\n#endif")
        .put("checker/checker.sh", "echo 0; cat $2 >&2");
    for (flags, sum) in [("-std=c++11 -I lib", "201103"), ("-std=c++14 -Ilib -DB=5", "201407")] {
        folder.put("gen/Makefile", format!("FLAGS={flags}\n%.exe: %.cpp\n\tg++ $(FLAGS) $< -o $@"));
        folder.judge("run").says(sum);
    }
}
