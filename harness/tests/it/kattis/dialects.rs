//! Where Kattis, DOMjudge and BAPCtools read one package differently.

use super::package;
use crate::support::*;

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
    assert_eq!(scores("", "Kattis, because of its scoring setting `first_error`"), [201, 0]);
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
