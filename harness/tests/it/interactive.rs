//! Interactive problems, and whose fault a failed dialogue is.

use crate::support::*;

/// Sends the input's number, and wants it doubled.
const DOUBLING: &str = "read n < $1; echo $n; read reply; [ \"$reply\" = $((n * 2)) ] && exit 0; echo \"wrong answer $reply\" >&2; exit 1";

fn problem(cases: usize) -> Folder {
    let folder = Folder::new();
    for at in 1..=cases {
        folder.put(&format!("{at}.in"), "21\n");
    }
    folder.put("tools/interactor.sh", DOUBLING);
    folder
}

#[test]
fn a_dialogue_passes_or_is_shown() {
    let folder = problem(1);
    folder.grade("a.sh", "read n; echo $((n * 2))", "").gets("AC");
    folder
        .put("a.sh", "read n; echo 7")
        .judge("run a.sh")
        .exits(1)
        .says("wrong answer 7")
        .says("< 21")
        .says("> 7");
    folder.put("k.sh", DOUBLING.replace("exit 0", "exit 42").replace("exit 1", "exit 43"));
    folder
        .json("run --cmd 'echo 42' --cmd 'echo 7' --interactor k.sh --protocol kattis")
        .gets("AC WA");
}

#[test]
fn a_rejection_comes_before_the_crash_that_it_causes() {
    let run = problem(100).grade("a.sh", "echo 7; cat > /dev/null; kill -SEGV $$", "-j 8");
    assert_eq!(run.cases("verdict"), ["WA"; 100]);
}

#[test]
fn a_crash_comes_before_the_rejection_that_it_causes() {
    assert_eq!(problem(50).grade("a.sh", "kill -SEGV $$", "-j 8").cases("verdict"), ["RE"; 50]);
    problem(1).grade("a.sh", "while :; do :; done", "--time 200ms").gets("TLE");
}

#[test]
fn a_deadlock_is_the_programs_fault() {
    problem(1).grade("a.sh", "read n; read more", "--time 200ms").gets("TLE").says("flush");
    problem(1)
        .put("tools/interactor.sh", "read reply || exit 99")
        .grade("a.sh", "read n", "--time 200ms")
        .gets("TLE");
    let folder = problem(1);
    folder
        .put("tools/interactor.sh", "exec cat")
        .grade("a.sh", "exec yes", "--time 1s")
        .gets("TLE")
        .says("stopped reading");
}

#[test]
fn a_broken_interactor_is_its_own_fault() {
    problem(1)
        .put("tools/interactor.sh", "kill -ABRT $$")
        .grade("a.sh", "read n || exit 5", "")
        .gets("JE")
        .exits(3);
}

#[test]
fn a_checker_then_reads_what_the_interactor_wrote() {
    let folder = problem(1);
    folder
        .put("1.ans", "9\n")
        .put("tools/interactor.sh", "head -1 > $2")
        .put("tools/checker.sh", "cmp $2 $3");
    folder.json("run --cmd 'echo 9' --cmd 'echo 8'").gets("AC WA");
}

#[test]
fn a_plain_interactor_that_meets_eof_or_junk_blames_the_submission() {
    if has(&["python3"]) {
        let folder = Folder::new();
        let run = |interactor: &str| {
            folder.put("1.in", "5\n").put("i.py", interactor);
            folder.json("run --interactor i.py --cmd 'echo 2' --cmd 'exit 9' --cmd true --cmd 'echo x' --cmd 'echo 3'")
        };
        run("print(1, flush=True)\nassert int(input()) == 2").gets("AC RE WA WA WA");
        run("int('its own mistake')").gets("JE JE JE JE JE");
    }
}
