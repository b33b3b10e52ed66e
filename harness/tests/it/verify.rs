//! `judge verify`.

use crate::support::*;

fn problem() -> Folder {
    let folder = Folder::with_case();
    folder.case("2", "2 2\n", "4\n").put("tools/validator.sh", "grep -qx '[0-9] [0-9]'");
    folder
        .put("submissions/accepted/sum.sh", SUM_SH)
        .put("submissions/wrong_answer/three.sh", "echo 3");
    folder
}

#[test]
fn a_sound_problem_passes_and_gets_a_suggestion() {
    problem()
        .judge("verify")
        .exits(0)
        .says("2 inputs valid")
        .says("2 of 2")
        .says("suggested time limit")
        .says("0 warnings");
}

#[test]
fn each_fault_is_named() {
    problem().case("3", "10 1\n", "11\n").judge("verify").exits(1).says("3 is invalid");
    problem()
        .case("3", "2 2\r\n", "4\n")
        .judge("verify")
        .exits(0)
        .says("3 has the same input as 2");
    problem().put("2.ans", "5").judge("verify").exits(1).says("sum.sh got WA, not AC");
    problem().put("3.in", "1 1\n").judge("verify").exits(3).says("3.in has no answer");
    problem()
        .put("tools/validator.sh", "kill -SEGV $$")
        .judge("verify")
        .exits(3)
        .says("the validator");
    problem()
        .put("tools/validator.sh", "echo 'Traceback (most recent call last):' >&2; exit 1")
        .judge("verify")
        .exits(3);
    problem().judge("verify --case 1").exits(0).never_says("weak");
    Folder::with_case().judge("verify").exits(2).says("nothing could be verified");
}

#[test]
fn weak_data_comes_with_the_command_that_mends_it() {
    let folder = problem();
    folder
        .put("tools/generator.sh", "echo $(($1 % 10)) 3")
        .put("submissions/wrong_answer/plus_two.sh", "read a b; echo $((a + 2))");
    let run = folder.judge("verify");
    let command = run
        .exits(1)
        .says("weak data")
        .stdout
        .lines()
        .find_map(|line| line.trim().strip_prefix("judge "))
        .unwrap();
    folder.judge(command).exits(1);
    folder.judge("verify").exits(0);
}

#[test]
fn thin_margins_are_errors() {
    if !has(&["gcc"]) {
        return;
    }
    for (filed, millis, code) in [
        ("accepted", 100, 0),
        ("accepted", 350, 1),
        ("time_limit_exceeded", 600, 1),
        ("time_limit_exceeded", 5000, 0),
    ] {
        let folder = Folder::new();
        folder
            .case("1", format!("spin {millis}"), "done")
            .put(&format!("submissions/{filed}/a.c"), include_str!("../programs/limits.c"));
        let run = folder.judge("verify --time 500ms");
        assert_eq!(run.exits(code).stdout.contains("thin margin"), code == 1, "{run}");
    }
}

#[test]
fn tools_that_do_not_reject_junk_are_named() {
    let with = |tool: &str, source: &str| problem().put(tool, source).judge("verify");
    with("tools/validator.sh", "exit 0").exits(0).says("no validator rejects a line of junk");
    with("tools/checker.sh", "exit 0").says("the checker accepts a line of junk, binary junk");
    with("tools/checker.sh", "read out < $2; read ans < $3; [ \"$out\" = $ans ]")
        .says("the checker accepts the answer with junk after it\n");
    with("tools/checker.sh", "[ -s $2 ] || exit 3; cmp -s $2 $3")
        .says("the checker fails on an empty output");
    with("tools/checker.sh", "cmp -s $2 $3").says("the checker rejects junk").says("0 warnings");
    with("tools/interactor.sh", "echo 1 2; read sum; exit 0").says("the interactor accepts");
}

#[test]
fn validators_see_the_stored_bytes() {
    let folder = problem();
    folder.case("3", "3 4\r\n", "7\n");
    folder.judge("verify").exits(0).says("3 is valid only once it is cleaned").says("1 warning");
    folder.judge("verify --raw-input").exits(1).says("3 is invalid");
}

#[test]
fn cases_that_earn_no_points_are_named() {
    let folder = Folder::new();
    for (number, group) in ["sample", "first", "gate", "free", "stray"].into_iter().enumerate() {
        folder.case(&format!("cases/p/{group}/1"), format!("{number}\n"), format!("{number}\n"));
    }
    let subtask =
        |name: &str, rest: &str| format!("[[problem.p.subtask]]\nname = '{name}'\n{rest}\n");
    let subtasks = subtask("gate", "points = 0")
        + &subtask("free", "points = 0")
        + &subtask("first", "points = 100\nrequires = 'gate'");
    folder.put("judge.toml", subtasks).put("cases/p/submissions/accepted/a.sh", "cat");
    folder.judge("verify").says("no points depend on free/1, stray/1:");
}

#[test]
fn ignored_files_are_named() {
    let folder = problem();
    folder.put("statement.md", "Add.").put("README", "Hello.");
    folder.judge("verify --case 1").says("0 warnings");
    for name in ["big/3.ans", "4.inn", "tools/chekcer.sh", "submissions/loose.sh"] {
        folder.put(name, "1");
    }
    folder.judge("verify").says("4.inn, big/3.ans, submissions/loose.sh, tools/chekcer.sh\n");
}

#[test]
fn a_claimed_score_is_not_asked_of_a_part_of_the_cases() {
    let folder = Folder::new();
    folder.case("cases/p/all/1", "1 2\n", "3\n").case("cases/p/all/2", "2 2\n", "4\n");
    folder.put("judge.toml", "[[problem.p.subtask]]\nname = 'all'\npoints = 30");
    folder.put("cases/p/submissions/accepted/a.sh", format!("# @score: 30\n{SUM_SH}"));
    folder.judge("verify p --case all/1 --time 10s").exits(0).says("1 of 1 submission as expected");
}

#[test]
fn an_attachment_is_not_called_unused() {
    let folder = Folder::with_case();
    folder.put("attachments/map.dat", "").put("stray.dat", "");
    folder.judge("verify").says("filed submission: stray.dat");
}
