//! A contestant's folder: one source for each problem, pasted cases, and the user's own settings.

use std::fs::File;

use serde_json::json;

use crate::support::*;

const PRODUCT_SH: &str = "read a b; echo $((a * b))\n";

fn typing(folder: &Folder, line: &str, typed: &str) -> Run {
    let keys = File::open(folder.put(".typed", typed).path(".typed")).unwrap();
    Run::of(folder.command(line).stdin(keys))
}

#[test]
fn a_source_runs_on_the_problem_of_its_name() {
    let folder = Folder::new();
    folder.put(".config/judge/templates/mine.sh", SUM_SH).judge("new a.sh").exits(0);
    folder.judge("new a.sh").exits(2).says("was kept");
    folder.judge("new a.xyz").exits(2).says("no language");
    typing(&folder, "add a", "1 2\n---\n3\n").exits(0);
    typing(&folder, "add b", "2 3\n---\n6\n").exits(0).says("made cases/b");
    typing(&folder, "add c", "").exits(2).says("nothing was added");
    assert!(!folder.path("cases/c").exists());

    folder.put("B.sh", PRODUCT_SH).put("b_slow.sh", PRODUCT_SH).put("other.sh", SUM_SH);
    folder.json("a.sh B.sh b_slow.sh").gets("AC AC AC");
    folder.json("run").gets("AC AC");
    folder.json("other.sh").gets("AC WA");
    folder.json("b a.sh").gets("WA");
    folder.json("compare B.sh other.sh").gets("AC WA");
}

#[test]
fn typed_input_shows_its_output() {
    let folder = Folder::new();
    folder.put("a.sh", SUM_SH);
    for target in ["a", "a.sh"] {
        let run = typing(&folder, &format!("debug {target} -"), "20 22\n");
        run.exits(0).says("output  42").says("no answer to check").never_says("SKIP");
    }
    folder.put("1.in", "30 33\n").judge("a.sh").exits(3).says("has no answer").says("63");
}

#[test]
fn the_users_settings_lie_below_the_folders_and_a_packages() {
    let folder = Folder::with_case();
    let own =
        "[defaults]\ntime = \"7s\"\nmemory = \"99MiB\"\n[language.shell]\nenv = { N = \"3\" }";
    folder.put(".config/judge/judge.toml", own).put("a.sh", "echo $N");
    let limits = |line: &str| {
        let limits = folder.json(line).gets("AC").result()["limits"].take();
        [&limits["time_ms"], &limits["memory_kib"]].map(|limit| limit.as_u64().unwrap())
    };
    assert_eq!(limits("a.sh"), [7000, 99 << 10]);
    folder.put("p/problem.yaml", "limits: {time_limit: 3, memory: 64}");
    folder.case("p/data/secret/1", "", "3");
    assert_eq!(limits("p a.sh"), [3000, 64 << 10]);
    folder.put("judge.toml", "[defaults]\ntime = \"5s\"\n[language.shell]\nenv = { M = \"1\" }");
    assert_eq!(limits("a.sh"), [5000, 99 << 10]);
    folder.put(".config/judge/judge.toml", "tim = 1").judge("a.sh").exits(2).says(".config/judge");
}

#[test]
fn plain_files_of_editors_are_tied_to_their_source() {
    let folder = Folder::new();
    folder.put("a.sh", SUM_SH).put("times.sh", PRODUCT_SH);
    folder.case("a_1", "1 2", "3").case("b_1", "1 2", "-1").case("edge_1", "2 2", "4");
    folder.put("times_input0.txt", "2 3").put("times_output0.txt", "6");
    assert_eq!(folder.json("a.sh").gets("AC").cases("name"), ["a_1", "edge_1"]);
    assert_eq!(folder.json(". a.sh").gets("WA").cases("name").len(), 4);
}

#[test]
fn cases_inside_editors_files_are_read() {
    let folder = Folder::new();
    let prob = json!({
        "name": "A", "timeLimit": 3000, "memoryLimit": 64, "srcPath": "/moved/a.sh",
        "tests": [{"id": 1, "input": "1 2\r\n", "output": "3"}, {"id": 2, "input": "2 2", "output": "5"}],
    });
    folder.put("a.sh", SUM_SH).put(".cph/.a.sh_0123abcd.prob", prob.to_string());
    let run = folder.json("a.sh");
    assert_eq!(run.cases("verdict"), ["AC", "WA"]);
    assert_eq!(run.result()["limits"]["time_ms"], 3000);
    let again = run.result()["cases"][1]["detail"]["again"].as_str().unwrap()[6..].to_owned();
    folder.judge(&again).exits(1).says("expected 5");
    typing(&folder, "add a", "4 4\n---\n8\n").exits(0);
    assert_eq!(folder.json("a.sh").cases("name"), ["added/1", "cph/1", "cph/2"]);

    let packed = b"\x81\x00\x82\xa5input\xc4\x032 3\xa6output\xa16";
    folder.put("b.sh", PRODUCT_SH).put("b.testcases", packed);
    assert_eq!(folder.json("b.sh").gets("AC").cases("name"), ["competitest/0"]);
    folder.put("b.testcases", &packed[..9]).judge("b.sh").exits(2).says("b.testcases");

    let suite = "type: Batch\ntimelimit: 2s 500ms\nmatch:\n  Float: {absolute_error: 1e-2, relative_error: ~}\n\
        cases:\n  - name: sample1\n    in: |\n      1 2\n    out: |\n      3.001\n\
        extend:\n  - {type: Text, path: ./c, in: /in/*.txt, out: /out/*.txt}\n";
    folder.put("src/bin/c.sh", SUM_SH).put("testcases/c.yml", suite);
    folder.put("testcases/c/in/big.txt", "9 9").put("testcases/c/out/big.txt", "18");
    let run = folder.json("src/bin/c.sh");
    assert_eq!(run.gets("AC").cases("name"), ["sample1", "big"]);
    assert_eq!(run.result()["limits"]["time_ms"], 2500);
}

#[test]
fn a_case_saved_for_one_source_is_not_run_against_another() {
    let folder = Folder::new();
    folder.put("a.sh", "read n; echo $((n * 2))").put("b.sh", "read n; echo $((n * 3))");
    folder.put("gen.sh", "echo 5");
    folder.judge("stress b.sh --generator gen.sh --reference a.sh --save found").exits(1);
    assert!(folder.path("cases/b/found.in").exists());
    folder.put("a_1.in", "2").put("a_1.ans", "4").put("typed", "7");
    folder.judge("add a --input typed").exits(0);
    assert_eq!(folder.json("a.sh").cases("verdict"), ["AC", "AC"]);
    folder.put("c.sh", "echo 1").put("c_1.in", "2").put("c_1.ans", "1");
    assert_eq!(folder.json("c.sh").cases("verdict"), ["AC"]);
}

#[test]
fn a_problem_is_found_by_name_with_no_judge_toml() {
    let folder = Folder::new();
    let prob = json!({"name": "A", "tests": [{"input": "1 2", "output": "3"}]});
    folder.put("a.sh", SUM_SH).put(".cph/.a.sh_0123abcd.prob", prob.to_string());
    folder.put("b.sh", SUM_SH).case("b_1", "2 3", "6");
    folder.put("C.sh", PRODUCT_SH).case("cases/c/1", "2 4", "8");
    let suite = "type: Batch\ncases: [{in: 3 3, out: '9'}]";
    folder.put("src/bin/d.sh", PRODUCT_SH).put("testcases/d.yml", suite);
    folder.put("c_slow.sh", "").put("gen.sh", "");
    for (name, verdict) in [("a", "AC"), ("b", "WA"), ("c", "AC"), ("d", "AC")] {
        assert_eq!(folder.json(name).gets(verdict).cases("name").len(), 1, "{name}");
    }
    let all = folder.json("run");
    assert_eq!(
        column(&all.gets("AC WA AC AC").report()["results"], "problem"),
        ["a", "b", "c", "d"]
    );
    folder.json("b -s C.sh").gets("AC");
    folder.judge("gen").exits(2).says("there is no problem");

    // A folder needs no source of its name, even if that name is nearly a command's.
    folder.case("cases/news/1", "2 2", "4").json("news -s a.sh").gets("AC");
    folder.put("judge.toml", "").put("news.sh", "echo 5").json("run").gets("AC WA AC WA AC");
}

#[test]
fn the_command_that_runs_a_case_again_runs_the_same_source() {
    let folder = Folder::new();
    folder.put("judge.toml", "").case("cases/a/1", "2 2", "4").put("gen.sh", "echo 2 3");
    folder.put("a.sh", SUM_SH).put("a_fast.sh", PRODUCT_SH);
    let run = folder.json("stress a_fast.sh --generator gen.sh --reference a.sh --save found");
    let again = run.result()["cases"][0]["detail"]["again"].as_str().unwrap()[6..].to_owned();
    folder.judge(&again).exits(1).says("a_fast.sh");
}
