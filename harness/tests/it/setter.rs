//! Building a problem: its plan, its submissions' claims, and the examples that test its tools.

use crate::support::*;

const PLAN: &str = r#"
[[group]]
name = "small"
points = 40
include = "sample"
cases.pair = "echo {1..2} {3,4}"

[[group]]
name = "large"
points = 60
include = "small"
cases.big = "echo.sh 1000 1"
"#;

/// A problem of two subtasks, whose small one has numbers below 10.
pub fn planned(folder: &Folder) -> &Folder {
    let validator =
        "read a b || exit 1\n[ \"$a\" -ge 0 ] && { [ \"$2\" != small ] || [ $a -lt 10 ]; }";
    folder.put("p/plan.toml", PLAN).case("p/sample/1", "1 2\n", "3\n");
    folder.put("p/tools/echo.sh", "echo $@").put("p/tools/validator.sh", validator);
    folder.put("p/submissions/accepted/sum.sh", SUM_SH);
    let wraps =
        "# @score: 40\n# @passes: small\n# @fails: large\nread a b; echo $(((a + b) % 100))";
    folder.put("p/submissions/wrong_answer/wraps.sh", wraps)
}

#[test]
fn one_plan_makes_the_cases_and_the_subtasks() {
    let folder = Folder::new();
    planned(&folder).case("p/large/by-hand", "50 5\n", "55\n");
    let run = folder.json("p -s p/submissions/wrong_answer/wraps.sh");
    let names = "sample/1 small/pair-1-3 small/pair-1-4 small/pair-2-3 small/pair-2-4 large/big large/by-hand";
    assert_eq!(run.cases("name").join(" "), names);
    assert_eq!(run.result()["score"], 40);
    // The large subtask includes the small one, and through it the sample.
    let misses_sample = "read a b; [ $b = 2 ] || echo $((a + b))";
    assert_eq!(folder.put("a.sh", misses_sample).json("p -s a.sh").result()["score"], 0);

    for (from, to, complaint) in [
        ("{1..2}", "{2..1}", "neither a rising range"),
        ("{1..2}", "{1..999999999999}", "more than 100000"),
        ("echo.sh", "ecko", "did you mean `echo`"),
        ("cases.big", "cases.by-hand", "large/by-hand already"),
        ("cases.big", "cases.\"../x\"", "cannot name a case"),
    ] {
        folder.put("p/plan.toml", PLAN.replace(from, to));
        folder.judge("p").exits(2).says("plan.toml").says(complaint);
    }
}

#[test]
fn verify_holds_cases_claims_and_tools_to_their_word() {
    let folder = Folder::new();
    planned(&folder).put("p/tools/invalid_input/small/ten.in", "10 1\n");
    folder.put("p/tools/invalid_output/four.out", "4\n");
    folder.judge("verify p").exits(0).says("2 of 2 examples");

    folder.case("p/small/huge", "500 1\n", "501\n").put("p/tools/invalid_input/fine.in", "10 1\n");
    folder.put("p/tools/invalid_output/three.out", "3\n");
    let run = folder.judge("verify p");
    run.exits(1).says("small/huge is invalid in the subtask small").says("scored 0, not 40");
    run.says("no validator rejects invalid_input/fine").says("accepts invalid_output/three");

    folder.put("p/submissions/wrong_answer/wraps.sh", "# @fails: larg");
    folder.judge("verify p").exits(2).says("wraps.sh").says("did you mean `large`");
}

#[test]
fn a_validator_that_takes_no_flags_still_works() {
    let folder = Folder::new();
    planned(&folder).put("p/tools/validator.sh", "cat \"$@\" > /dev/null");
    folder.judge("verify p").exits(0);
}

#[test]
fn a_new_problem_passes_verify_as_it_stands() {
    if !has(&["g++", "python3"]) {
        return;
    }
    let folder = Folder::new();
    for language in ["cpp", "python"] {
        folder.judge(&format!("new {language} --language {language}")).exits(0);
        let run = folder.judge(&format!("verify {language}"));
        run.exits(0).says("0 errors, 0 warnings").says("4 of 4 examples").says("limit: from");
        folder.judge(&format!("new {language} --language cpp")).exits(2).says("was kept");
    }
}
