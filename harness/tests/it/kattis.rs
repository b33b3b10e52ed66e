//! Kattis packages.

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
fn the_time_limit_is_stated_or_derived() {
    let limit = |folder: &Folder, flags: &str| {
        folder.json(&format!("run --cmd cat {flags}")).result()["limits"]["time_ms"]
            .as_f64()
            .unwrap()
    };
    let folder = package("");
    assert_eq!(limit(&folder, ""), 2000.0);
    assert_eq!(
        limit(folder.put("domjudge-problem.ini", "name = 'A'\ntimelimit = '3.5'\n"), ""),
        3500.0
    );
    assert_eq!(
        limit(folder.put("problem.yaml", format!("{NEWER}limits: {{time_limit: 4}}")), ""),
        4000.0
    );
    assert_eq!(limit(&folder, "--time 1s"), 1000.0);

    if has(&["gcc"]) {
        let folder = Folder::new();
        folder.put("problem.yaml", "").case("data/sample/1", "spin 0", "done").case(
            "data/secret/1",
            "spin 450",
            "done",
        );
        folder.put("submissions/accepted/a.c", include_str!("../programs/limits.c"));
        assert_eq!(limit(&folder, "--case sample"), 3000.0);
        folder.put("problem.yaml", format!("{NEWER}limits: {{time_resolution: 0.6}}"));
        assert_eq!(limit(&folder, ""), 1200.0);
    }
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
fn legacy_groups_score_and_a_shared_file_runs_once() {
    let folder = package("type: scoring");
    folder.put(
        "data/testdata.yaml",
        "on_reject: continue\ngrader_flags: ignore_sample\nrange: 0 100",
    );
    folder.put("data/secret/testdata.yaml", "grader_flags: first_error accept_if_any_accepted");
    for (group, points) in [("g1", 30), ("g2", 70)] {
        folder.put(
            &format!("data/secret/{group}/testdata.yaml"),
            format!("on_reject: break\naccept_score: {points}\ngrader_flags: min"),
        );
    }
    folder.case("data/secret/g1/a", "2 2", "4").case("data/secret/g2/b", "5 5", "10");
    folder.link("data/secret/g2/a.in", "../g1/a.in").link("data/secret/g2/a.ans", "../g1/a.ans");
    assert_eq!([score(&folder, "echo 4"), score(&folder, "echo 10")], [30.0, 0.0]);

    let messages = folder.json("run --cmd 'date +%N'").cases("message");
    assert!(
        messages[1] == messages[2]
            && messages[1].replace('4', "") != messages[3].replace("10", "").replace('4', ""),
        "{messages:?}"
    );

    folder
        .put("submissions/accepted/a.sh", SUM_SH)
        .put("submissions/partially_accepted/b.sh", "echo 4");
    folder.put("submissions/wrong_answer/c.sh", "echo 10").judge("verify").exits(0).says("3 of 3");
    folder.put("submissions/wrong_answer/c.sh", "echo 4").judge("verify").exits(1).says("c.sh");
}

#[test]
fn newer_groups_score_and_require_each_other() {
    let folder = package(&format!("{NEWER}type: scoring"));
    folder.put("data/secret/g1/test_group.yaml", "max_score: 20").case("data/secret/g1/1", "", "1");
    folder.put("data/secret/g2/test_group.yaml", "max_score: 30\nscore_aggregation: sum");
    folder.case("data/secret/g2/1", "", "1").case("data/secret/g2/2", "", "2").case(
        "data/secret/g2/3",
        "",
        "2",
    );
    folder.put("data/secret/g3/test_group.yaml", "max_score: 50\nrequire_pass: secret/g1").case(
        "data/secret/g3/1",
        "",
        "2",
    );
    assert_eq!([score(&folder, "echo 1"), score(&folder, "echo 2")], [30.0, 20.0]);

    folder.put("output_validator/v.sh", "echo 4 > $3/score.txt; exit 42");
    assert_eq!(folder.json("run --cmd cat").cases("verdict"), ["AC", "JE", "AC", "AC", "AC", "JE"]);
}

#[test]
fn submissions_get_what_the_package_says() {
    let folder = package(NEWER);
    folder
        .case("data/secret/big", "2 2", "4")
        .put("submissions/accepted/a.sh", SUM_SH)
        .put("submissions/accepted/a.cob", "");
    folder
        .put("judge.toml", NO_PYTHON_2)
        .put("submissions/accepted/old.py", "#!/usr/bin/python2")
        .put("submissions/odd/b.sh", "echo 3");
    folder.put("submissions/mixed/c.sh", "# @EXPECTED_RESULTS@: RUN-ERROR, TIMELIMIT\nexit 1");
    folder.put(
        "submissions/submissions.yaml",
        "odd/*:\n  sample: {permitted: [AC]}\n  secret/b*: {required: [WA]}",
    );
    folder.judge("verify").exits(0).says("3 of 3").says("a.cob").says("Python 2");
    folder
        .put("submissions/odd/b.sh", "echo 4")
        .judge("verify")
        .exits(1)
        .says("got WA on sample/1");
    folder
        .put("submissions/wrong_answer/d.sh", "read a b; [ $a = 1 ] || exit 1")
        .judge("verify")
        .says("got RE on secret/big");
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
    folder
        .put("contest/q/problem.yaml", "")
        .judge("run contest --cmd cat")
        .exits(2)
        .says("contest/q");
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
fn scores_stay_within_their_bounds() {
    let folder = package(&format!("{NEWER}type: scoring"));
    folder.put("data/secret/a/test_group.yaml", "max_score: 30\nscore_aggregation: sum").case(
        "data/secret/a/1",
        "",
        "1",
    );
    folder.put("data/secret/b/test_group.yaml", "max_score: 70\nscore_aggregation: sum");
    folder.link("data/secret/b/1.in", "../a/1.in").link("data/secret/b/1.ans", "../a/1.ans");
    let messages = folder.json("run --cmd 'date +%N'").cases("message");
    assert_eq!(messages[1], messages[2]);
    folder.put("output_validator/v.sh", "echo 50 > $3/score.txt; exit 42");
    assert_eq!(folder.json("run --cmd cat").cases("verdict"), ["AC", "JE", "AC"]);
    folder
        .put("data/secret/b/test_group.yaml", "max_score: 90")
        .judge("run --cmd cat")
        .exits(2)
        .says("worth 120");
}

#[test]
fn only_python_2_is_taken_for_python_2() {
    if has(&["python3"]) {
        let folder = package("");
        folder.put(
            "submissions/accepted/new.py",
            "\"\"\"Teams must\nprint one integer.\"\"\"\nprint(3)  # print it",
        );
        folder
            .put("judge.toml", NO_PYTHON_2)
            .put("submissions/accepted/old.py", "if 1: print '3'")
            .judge("verify")
            .exits(0)
            .says("1 of 1")
            .says("old.py: cannot run Python 2");
    }
}

#[test]
fn older_packages_grade_from_problem_yaml() {
    let folder =
        package("type: scoring\ngrading: {accept_score: 25, range: 0 90, on_reject: grade}");
    folder.case("data/secret/1", "", "4").case("data/secret/2", "", "3");
    folder.put("data/testdata.yaml", "grader_flags: always_accept");
    let result = folder.json("run --cmd 'echo 3'").result();
    assert!(result["score"] == 50 && result["max_score"] == 90, "{result}");
}

/// Two groups of two cases, which are worth 40 and 60.
fn two_groups() -> Folder {
    let folder = package("type: scoring");
    for (group, points) in [("easy", 40), ("hard", 60)] {
        folder
            .put(&format!("data/secret/{group}/testdata.yaml"), format!("accept_score: {points}"));
        folder.case(&format!("data/secret/{group}/1"), group, group);
        folder.case(&format!("data/secret/{group}/2"), group, group);
    }
    folder.put("data/sample/1.ans", "1 2");
    folder
}

#[test]
fn a_package_is_scored_as_the_system_that_it_was_made_for() {
    let folder = two_groups();
    let scores = |flags: &str, note: &str| {
        let run = folder.json(&format!("run --cmd cat --cmd 'sed s/hard//' {flags}"));
        [0, 1].map(|at| run.says(note).report()["results"][at]["score"].as_i64().unwrap())
    };
    assert_eq!(scores("", "specification"), [201, 0]);
    assert_eq!(scores("--dialect domjudge", ""), [100, 40]);
    folder.put("submissions/accepted/a.sh", "# @EXPECTED_SCORE@: 100\ncat");
    assert_eq!(scores("", "DOMjudge, because of its @EXPECTED_SCORE@"), [100, 40]);
    folder.put("judge.toml", "[defaults]\ndialect = 'kattis'");
    assert_eq!(scores("", ""), [201, 0]);
    folder.put("judge.toml", "").put("data/testdata.yaml", "grader_flags: first_error");
    assert_eq!(scores("", "Kattis, because of its `first_error`"), [201, 0]);
}

#[test]
fn domjudge_comments_count_in_every_folder() {
    let folder = two_groups();
    folder.put("submissions/accepted/a.sh", "# @EXPECTED_SCORE@: 100\ncat");
    folder.put("submissions/rejected/b.sh", "# @expected_results@: RUN-ERROR\nexit 1");
    folder.put("submissions/no_output/c.sh", "").judge("verify").says("3 of 3");
    folder.put("submissions/accepted/a.sh", "# @EXPECTED_SCORE@: 55\ncat");
    folder.put("submissions/rejected/b.sh", "# @EXPECTED_RESULTS@: RUN-ERROR");
    folder.judge("verify").exits(1).says("scored 100, not 55").says("got WA, not RE");
}

#[test]
fn a_domjudge_export_holds_the_checker_that_it_names() {
    let folder = package("");
    folder.put("domjudge-problem.ini", "special_compare='p_cmp'\nspecial_run='run'");
    folder.judge("run --cmd cat").exits(2).says("special_compare");
    folder.put("output_validators/p_cmp/run", "exit 42").json("run --cmd cat").gets("AC");
}

#[test]
fn a_glob_of_cases_is_required_as_a_whole() {
    let folder = package(NEWER);
    folder.case("data/secret/1-hard", "", "3").case("data/secret/2-hard", "", "4");
    folder
        .put("submissions/odd/a.sh", "echo 3")
        .put("submissions/accepted/b.sh", "read a b; echo 3");
    let unmet = |rules: &str| {
        let run = folder.put("submissions/submissions.yaml", rules).json("compare");
        let results = run.report()["results"].take();
        let odd = results
            .as_array()
            .unwrap()
            .iter()
            .find(|one| one["submission"] == "submissions/odd/a.sh");
        (odd.unwrap()["unmet"].as_str().unwrap_or_default().to_owned(), run)
    };
    assert_eq!(unmet("odd/:\n  secret/*-hard: {required: [WA]}").0, "");
    assert_eq!(
        unmet("odd/a{,b}.sh:\n  secret/{ 1 , 3 }*: {required: [RTE]}").0,
        "never got RE or MLE in secret/{ 1 , 3 }*"
    );
    assert_eq!(unmet("odd:\n  secret: {use_for_time_limit: upper}").0, "never got TLE in secret");
    let (unmet, run) =
        unmet("odd: {required: [WA], big*: {permitted: [AC]}, permited: [AC]}\nlost: {}");
    assert_eq!(unmet, "");
    run.says("`big*`").says("did you mean `permitted`").says("`lost`");
}

#[test]
fn constants_reach_group_settings_and_submissions() {
    let folder = package(&format!("{NEWER}type: scoring\nconstants: {{most: 7, sum: 3}}"));
    folder.put("data/secret/test_group.yaml", "max_score: {{most}}").case("data/secret/1", "", "3");
    folder.put("submissions/accepted/a.sh", "echo {{sum}}");
    assert_eq!(folder.json("run").gets("AC").result()["score"], 7);
    folder.json("run --dialect bapctools").gets("WA");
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
fn only_domjudge_counts_the_score_of_a_rejected_output() {
    let folder = package("type: scoring\nvalidation: custom");
    folder.put("output_validators/v.sh", "read code; echo 7 > $3/score.txt; exit $code");
    folder.put("data/testdata.yaml", "grader_flags: ignore_sample\non_reject: continue");
    folder.put("data/secret/testdata.yaml", "accept_score: 50");
    folder.case("data/secret/1", "42", "").case("data/secret/2", "43", "");
    let score = |line: &str| folder.json(line).result()["score"].take();
    assert_eq!(score("run --cmd cat --dialect domjudge"), 14);
    assert_eq!(score("run --cmd cat --dialect kattis"), 0);
    assert_eq!(score("run --cmd 'echo 42' --dialect kattis"), 14);
}

#[test]
fn a_package_limits_the_code_and_its_language() {
    let folder = package(&format!("{NEWER}languages: [bash, c]\nlimits: {{code: 1}}"));
    folder.grade("a.sh", SUM_SH, "").gets("AC");
    folder.grade("b.sh", &SUM_SH.repeat(50), "").gets("CE").says("code limit of 1 KiB");
    folder.grade("c.py", "print(3)", "").gets("CE").says("does not allow python");
}

#[test]
fn a_validator_gets_the_time_that_the_package_grants() {
    let folder = package(&format!("{NEWER}limits: {{validation_time: 30}}"));
    folder.put("output_validator/v.sh", "sleep 11; exit 42").json("run --cmd cat").gets("AC");
}

#[test]
fn a_derived_limit_counts_only_the_cases_that_a_rule_names() {
    let folder = Folder::new();
    folder.put("problem.yaml", NEWER).case("data/sample/1", "0", "").case("data/secret/1", "1", "");
    folder.put("submissions/odd/a.sh", "grep -q 0 || while :; do :; done");
    let note =
        |rules: &str| folder.put("submissions/submissions.yaml", rules).judge("run --cmd true");
    note("odd:\n  sample: {permitted: [AC]}").says("of submissions/odd/a.sh");
    note("odd:\n  sample: {permitted: [AC], use_for_time_limit: false}").says("could be timed");
}

#[test]
fn the_dialect_says_who_meets_eof_early() {
    let folder = package("validation: custom interactive");
    let gets = |line: &str, verdicts: [&str; 3]| {
        for (dialect, verdict) in ["kattis", "bapctools", "domjudge"].iter().zip(verdicts) {
            folder
                .json(&format!("run --cmd '{line}' --dialect {dialect} --time 200ms"))
                .gets(verdict);
        }
    };
    folder.put("output_validators/v.sh", "read reply || exit 43; exit 42");
    gets("exec >&-; read never", ["TLE", "TLE", "WA"]);
    folder.put("output_validators/v.sh", "exec >&-; read reply; exit 42");
    gets("cat; echo done", ["TLE", "AC", "AC"]);
}
