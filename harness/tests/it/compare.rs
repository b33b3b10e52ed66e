//! `judge compare`.

use crate::support::*;

#[test]
fn it_ranks_and_names_the_cases_that_tell_apart() {
    let folder = Folder::with_case();
    folder.case("2", "2 1", "3").case("3", "2 2", "4").case("4", "3 3", "6");
    folder
        .put("submissions/accepted/sum.sh", SUM_SH)
        .put("submissions/wrong_answer/three.sh", "echo 3");
    folder
        .put("submissions/wrong_answer/four.sh", "echo 4")
        .put("submissions/compile_error/if.sh", "if");
    let run = folder.json("compare");
    let standings =
        run.exits(0).says("three.sh  ..WW").says("if.sh     CCCC").report()["comparison"].take();
    let ranking: Vec<_> = standings["ranking"]
        .as_array()
        .unwrap()
        .iter()
        .map(|name| name.as_str().unwrap().rsplit('/').next().unwrap())
        .collect();
    assert_eq!(ranking, ["sum.sh", "three.sh", "four.sh", "if.sh"]);
    assert_eq!(standings["telling_cases"], serde_json::json!(["1", "3"]));
    folder.put("mine.sh", "echo 6").json("compare . mine.sh").gets("AC WA").exits(1);
}

#[test]
fn twenty_submissions_and_five_hundred_cases_fit_eighty_columns() {
    let folder = Folder::new();
    for at in 0..500 {
        folder.case(&format!("group-{}/{at}", at / 100), at.to_string(), at.to_string());
    }
    folder.put("submissions/accepted/cat.sh", "exec cat");
    for at in 1..20 {
        let name =
            format!("submissions/wrong_answer/a_rather_long_name_for_a_wrong_solution_{at}.sh");
        folder.put(&name, format!("read n; echo $((n == {at} ? -1 : n))"));
    }
    let run = folder.judge("compare --fail-fast");
    run.exits(0).says("among 11 cases").says("|group-4");
    assert!(run.stdout.lines().all(|line| line.chars().count() <= 80), "{run}");
}

#[test]
fn speeds_differ_only_when_they_clearly_do() {
    if !has(&["gcc"]) {
        return;
    }
    let (folder, source) = (Folder::new(), include_str!("../programs/limits.c"));
    // These spin until their own clock says so, which load does not change.
    folder.case("1", "spin 100", "done").put("a.c", source).put("same.c", source);
    folder.put("slow.c", source.replace("alarm(120);", "amount *= 3;"));
    let run = folder.json("compare a.c same.c slow.c --repeat 6");
    let speeds =
        run.exits(0).says("no clear difference").says("x slower").report()["comparison"]["speeds"]
            .take();
    assert!(speeds[0]["clear"] == false && speeds[1]["clear"] == true, "{speeds}");
    let [low, ratio, high] = ["low", "ratio", "high"].map(|key| speeds[1][key].as_f64().unwrap());
    assert!(low <= ratio && ratio <= high);
}

#[test]
fn with_no_answer_it_shows_who_disagrees() {
    let folder = Folder::new();
    folder
        .put("same.in", "2 2")
        .put("differ.in", "2 3")
        .put("a.sh", SUM_SH)
        .put("b.sh", "awk '{ print \"\", $1 + $2 }'");
    folder.put("c.sh", "read a b; echo $((a * b))");
    folder.json("compare a.sh b.sh").exits(0).gets("SKIP SKIP").says("all outputs agree");
    let found =
        folder.json("compare c.sh a.sh b.sh").exits(1).report()["comparison"]["disagreements"]
            .take();
    assert_eq!(column(&found, "case"), ["differ"]);
    assert_eq!(found[0]["camps"][0]["submissions"], serde_json::json!(["a.sh", "b.sh"]));
    assert_eq!(found[0]["camps"][1]["output"], "6");
}

#[test]
fn with_no_answer_the_checker_is_heard_whatever_the_order() {
    let folder = Folder::new();
    folder
        .put("1.in", "")
        .put("quiet.sh", "")
        .put("loud.sh", "echo 1")
        .put("tools/checker.sh", "[ -s $2 ]");
    folder.judge("compare quiet.sh loud.sh").exits(1).says("rejected");
    folder.judge("compare loud.sh quiet.sh").exits(1).says("rejected");
    folder
        .put("tools/checker.sh", "exit 3")
        .judge("compare loud.sh loud.sh")
        .exits(3)
        .says("the checker");
}

#[test]
fn a_failure_in_a_timed_round_counts() {
    let folder = Folder::with_case();
    let mark = folder.path(".ran").display().to_string();
    folder
        .put("a.sh", SUM_SH)
        .put("once.sh", format!("[ -e {mark} ] && exit 1; touch {mark}; echo 3"));
    folder
        .json("compare a.sh once.sh --repeat 2 --sandbox off")
        .gets("AC RE")
        .exits(1)
        .says("no speeds");
}

#[test]
fn a_folder_that_loses_a_file_to_another_submission_is_told_so() {
    let folder = Folder::with_case();
    folder.put("work/main.sh", SUM_SH).put("work/other.sh", SUM_SH);
    let note = "work/other.sh is a submission of its own, so it is left out of work";
    folder.json("compare . work work/other.sh").gets("AC AC").says(note);
}

#[test]
fn a_silent_checker_leaves_the_verdict_as_the_message() {
    let folder = Folder::with_case();
    folder.put("sum.sh", SUM_SH).put("no.sh", "exit 43");
    let run = folder.json("compare . sum.sh --checker no.sh --protocol kattis");
    assert_eq!(run.gets("WA").report()["results"][0]["message"], "1: WA");
}
