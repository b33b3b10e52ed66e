//! `run`, `add` and `new`, the settings, and the command line itself.

use crate::support::*;

fn project() -> Folder {
    let folder = Folder::new();
    folder.put("judge.toml", "[problem.sum]\nsolver = 'sum.sh'\n").put("sum.sh", SUM_SH).case(
        "cases/sum/sample/1",
        "1 2\n",
        "3\n",
    );
    folder
}

#[test]
fn a_failure_answers_the_next_question() {
    let folder = project();
    let run = folder.put("my.sh", "echo oops >&2; echo 4").judge("run sum -s my.sh");
    for part in [
        "line 1, token 1",
        "1 2",
        "- 3",
        "+ 4",
        "oops",
        "judge debug sum sample/1 -s my.sh",
        "failed: sum my.sh: WA on sample/1",
    ] {
        run.exits(1).says(part);
    }
    run.never_says("\x1b");
    folder.judge("debug sum sample/1 -s my.sh").exits(1).says("oops");
    folder.judge("run sum -s my.sh --color always").says("\x1b[");
}

#[test]
fn the_json_has_the_promised_fields() {
    let report = project().json("run").exits(0).report();
    let (result, case) = (&report["results"][0], &report["results"][0]["cases"][0]);
    let promised = serde_json::json!({
        "problem": "sum", "submission": "sum.sh", "verdict": "AC", "as_expected": true, "score": 100, "max_score": 100, "message": "",
    });
    promised.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&result[key], value));
    assert!(
        report["schema"] == 1 && case["name"] == "sample/1" && report["sandbox"]["seccomp"] == true
    );
    assert!(
        ["cpu_ms", "wall_ms", "memory_kib"].iter().all(|key| case[key].as_f64().unwrap() > 0.0)
    );
}

#[test]
fn cases_can_be_chosen_and_cut_short() {
    let folder = project();
    folder.case("cases/sum/dropped/1", "2 2", "5").case("cases/sum/dropped/2", "2 2", "4");
    assert_eq!(folder.json("run").cases("verdict"), ["AC", "WA", "AC"]);
    assert_eq!(folder.json("run --fail-fast").cases("verdict"), ["AC", "WA", "SKIP"]);
    assert_eq!(folder.json("run --case '*/2'").exits(0).cases("name"), ["dropped/2"]);
    folder.judge("run --case sampel/1").exits(2).says("sample/1");
}

#[test]
fn a_flag_beats_the_problems_table_which_beats_the_defaults() {
    let folder = project();
    folder.put(
        "judge.toml",
        "[defaults]\ntime = '3s'\nmemory = '64MiB'\n[problem.sum]\ntime = '4s'\nsolver = 'sum.sh'",
    );
    let limits = |flags: &str| folder.json(&format!("run {flags}")).result()["limits"].take();
    assert!(
        limits("")["time_ms"] == 4000
            && limits("")["memory_kib"] == 65536
            && limits("--time 5s")["time_ms"] == 5000
    );
}

#[test]
fn mistakes_get_a_place_and_a_suggestion() {
    project().judge("run smu").exits(2).says("`sum`");
    project().judge("comprae sum").exits(2).says("compare");
    project()
        .put("judge.toml", "[defaults]\n\nmemroy = '1MiB'")
        .judge("run")
        .exits(2)
        .says("judge.toml:3")
        .says("`memory`");
    project()
        .put("judge.toml", "[defaults]\ntime = 'soon'")
        .judge("run")
        .exits(2)
        .says("judge.toml:2");
    Folder::new().judge("run --cmd cat").exits(2).says("no cases");
}

#[test]
fn add_records_answers_and_keeps_what_is_there() {
    let folder = project();
    folder
        .put("new.txt", "20 22\n")
        .judge("add sum edge/big --input new.txt")
        .exits(0)
        .says("recorded");
    assert_eq!(folder.read("cases/sum/edge/big.ans"), "42\n");
    folder
        .put("new.txt", "1 1\n")
        .judge("add sum edge/big --input new.txt")
        .exits(2)
        .says("--force");
    assert_eq!(folder.read("cases/sum/edge/big.in"), "20 22\n");
    folder.judge("add sum edge/big --input new.txt --force").exits(0);
    assert_eq!(folder.read("cases/sum/edge/big.ans"), "2\n");

    folder
        .case("more/1", "1 1", "by hand")
        .put("more/2.in", "2 2")
        .judge("add sum --input more")
        .exits(0);
    assert_eq!(
        [1, 2].map(|at| folder.read(&format!("cases/sum/more/{at}.ans"))),
        ["by hand", "4\n"]
    );
    Run::of(
        folder
            .command("add sum piped --input -")
            .stdin(std::fs::File::open(folder.path("new.txt")).unwrap()),
    )
    .exits(0);
    assert_eq!(folder.read("cases/sum/piped.ans"), "2\n");
    folder.judge("add sum ../out --input new.txt").exits(2);
}

#[test]
fn new_makes_a_problem_that_runs_and_a_broken_solver_costs_only_itself() {
    if !has(&["cargo"]) {
        return;
    }
    let folder = Folder::new();
    folder.put("Cargo.toml", "[workspace]\nmembers = ['solvers/*']\nresolver = '2'");
    for name in ["one", "two"] {
        folder.judge(&format!("new {name}")).exits(0);
    }
    folder.judge("new one").exits(2).says("kept");
    folder
        .put("solvers/one/src/main.rs", "fn main() { missing() }")
        .json("run")
        .gets("CE AC")
        .exits(1)
        .says("missing");
}

#[test]
fn a_report_never_replaces_another_file() {
    let folder = project();
    for flag in ["--json", "--junit", "--html", "--csv"] {
        folder.judge(&format!("run {flag} sum.sh")).exits(2).says("kept");
        (0..2).for_each(|_| _ = folder.judge(&format!("run {flag}=report{flag}")).exits(0));
    }
    assert_eq!(folder.read("sum.sh"), SUM_SH);
}

#[test]
fn the_manual_names_every_command_and_flag() {
    let pages = std::fs::read_dir(repository().join("docs")).unwrap().flatten();
    let manual: String = pages.flat_map(|page| std::fs::read_to_string(page.path())).collect();
    let folder = Folder::new();
    let completions = folder.judge("completions fish").exits(0).stdout.clone();
    let words: Vec<_> = completions.split_whitespace().collect();
    let flags: Vec<_> = words
        .windows(2)
        .filter(|pair| pair[0] == "-l")
        .map(|pair| format!("--{}", pair[1]))
        .collect();
    assert!(flags.len() > 100);
    let commands = folder
        .judge("--help")
        .stdout
        .lines()
        .take_while(|line| *line != "Options:")
        .filter(|line| line.starts_with("  "))
        .map(|line| format!("judge {}", line.split_whitespace().next().unwrap()))
        .collect::<Vec<_>>();
    assert!(commands.len() > 10);
    for name in flags.iter().chain(&commands) {
        assert!(manual.contains(name), "{name}");
    }
}

#[test]
fn short_help_leaves_out_the_rare_flags() {
    let folder = Folder::new();
    folder.judge("run -h").exits(0).says("Limits:").says("judge run a.cpp").never_says("--grader");
    folder.judge("stress -h").says("--generator <PATH>");
    for line in ["run --help", "help run", "a.cpp --help"] {
        folder.judge(line).exits(0).says("--grader").says("judge run a.cpp");
    }
}

#[test]
fn each_command_gets_a_man_page_with_its_flags_and_examples() {
    let folder = Folder::new();
    folder.judge("manpages man/man1").exits(0);
    let (overview, grade) =
        (folder.read("man/man1/judge.1"), folder.read("man/man1/judge-grade.1"));
    assert!(overview.contains(r"judge\-grade(1)") && overview.contains("Exit codes"), "{overview}");
    assert!(grade.contains(r"\-\-slurm") && grade.contains("judge grade class.zip"), "{grade}");
    folder
        .put("file", "")
        .judge("manpages file")
        .exits(2)
        .says("cannot write the man pages in file");
}
