//! How groups of cases are scored.

use super::{NEWER, package, score};
use crate::support::*;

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
fn older_packages_grade_from_problem_yaml() {
    let folder =
        package("type: scoring\ngrading: {accept_score: 25, range: 0 90, on_reject: grade}");
    folder.case("data/secret/1", "", "4").case("data/secret/2", "", "3");
    folder.put("data/testdata.yaml", "grader_flags: always_accept");
    let result = folder.json("run --cmd 'echo 3'").result();
    assert!(result["score"] == 50 && result["max_score"] == 90, "{result}");
}
