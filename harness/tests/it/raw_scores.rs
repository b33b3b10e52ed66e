//! Problems with an objective, whose checker gives a raw score.

use crate::support::*;

/// Scores an output by its number, and rejects anything else.
const CHECKER: &str =
    "read s < $2; case $s in *[!0-9]*|'') exit 1;; esac; echo \"points $s\" >&2; exit 7";

fn heuristics() -> Folder {
    let folder = Folder::new();
    folder.put("p/tools/generator.sh", "echo $(($1 * 1000))").put("p/tools/checker.sh", CHECKER);
    folder
        .put("low.sh", "cat")
        .put("high.sh", "read n; echo $((n * 3))")
        .put("flaky.sh", "read n; [ $n = 8000 ] && echo no || echo 1");
    folder
}

#[test]
fn the_objective_orders_the_totals_and_a_failure_never_helps() {
    let folder = heuristics();
    let compare = |objective| {
        folder.json(&format!("compare p high.sh flaky.sh low.sh --seeds 8 --objective {objective}"))
    };
    let run = compare("min");
    let report = run.gets("AC WA AC").says("relative").report();
    assert_eq!(
        (&report["results"][0]["score"], &report["results"][2]["score"]),
        (&108_000.into(), &36_000.into())
    );
    let scores = &report["comparison"]["scores"];
    assert_eq!(column(scores, "submission"), ["low.sh", "high.sh", "flaky.sh"]);
    assert_eq!(report["comparison"]["ranking"][0], "low.sh");
    assert_eq!(
        [&scores[1]["losses"], &scores[2]["wins"], &scores[2]["losses"], &scores[2]["failed"]],
        [8, 7, 1, 1]
    );
    assert_eq!([&scores[1]["clear"], &scores[2]["clear"]], [true, false]);
    assert_eq!(scores[2]["relative"], 87.5);
    assert_eq!(compare("max").report()["comparison"]["ranking"][0], "high.sh");
}

#[test]
fn a_scorer_of_two_files_prints_a_score_line() {
    let folder = heuristics();
    let scorer = "[ $# = 2 ] || { echo usage; exit; }; read s < $2; [ $s = no ] && { echo illegal; s=0; }; echo \"Score = $s\"";
    folder.put("vis.sh", scorer).put("zero.sh", "echo 0");
    let run = folder
        .json("run p -s low.sh -s flaky.sh -s zero.sh --seeds 8 --objective min --checker vis.sh");
    assert_eq!(run.gets("AC WA AC").result()["score"], 36_000);
}

#[test]
fn an_objective_needs_a_score() {
    let folder = heuristics();
    folder
        .judge("run p -s low.sh --seeds 1 --objective max --checker tokens")
        .exits(2)
        .says("--checker");
    folder
        .put("mute.sh", "exit 0")
        .json("run p -s low.sh --seeds 1 --objective max --checker mute.sh")
        .gets("JE")
        .says("Score = N");
}
