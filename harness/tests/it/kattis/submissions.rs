//! The jury's submissions: what they must get, and the time limit that they give.

use super::{NEWER, NO_PYTHON_2, package};
use crate::support::*;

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
        folder.put("submissions/accepted/a.c", include_str!("../../programs/limits.c"));
        assert_eq!(limit(&folder, "--case sample"), 3000.0);
        folder.put("problem.yaml", format!("{NEWER}limits: {{time_resolution: 0.6}}"));
        assert_eq!(limit(&folder, ""), 1200.0);
    }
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
fn a_derived_limit_counts_only_the_cases_that_a_rule_names() {
    let folder = Folder::new();
    folder.put("problem.yaml", NEWER).case("data/sample/1", "0", "").case("data/secret/1", "1", "");
    folder.put("submissions/odd/a.sh", "grep -q 0 || while :; do :; done");
    let note =
        |rules: &str| folder.put("submissions/submissions.yaml", rules).judge("run --cmd true");
    note("odd:\n  sample: {permitted: [AC]}").says("of submissions/odd/a.sh");
    note("odd:\n  sample: {permitted: [AC], use_for_time_limit: false}").says("could be timed");
}
