//! `judge batch`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{Folder, Run, SUM_SH, Started, column, eventually, has};

fn request(id: impl Into<Value>, source: &str, more: Value) -> Value {
    let mut request = json!({"id": id.into(), "language": "shell", "source": source});
    if more.get("target").is_none() {
        request["cases"] = json!([{"input": "1 2\n", "answer": "3\n"}]);
    }
    request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    request
}

fn batch(folder: &Folder, requests: &[Value], flags: &str) -> Run {
    let lines: String = requests.iter().map(|request| format!("{request}\n")).collect();
    folder.put("requests.jsonl", lines).judge(&format!("batch requests.jsonl {flags}"))
}

fn answers(run: &Run) -> Vec<Value> {
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[track_caller]
fn answer(run: &Run, id: impl Into<Value>) -> Value {
    let id = id.into();
    answers(run).into_iter().find(|answer| answer["id"] == id).unwrap_or_else(|| panic!("{run}"))
}

#[track_caller]
fn refused(run: &Run, id: impl Into<Value>, words: &str) {
    let answer = answer(run, id);
    assert!(answer["error"].as_str().is_some_and(|error| error.contains(words)), "{answer}");
}

#[test]
fn each_request_gets_its_own_cases_and_settings() {
    let folder = Folder::new();
    folder.case("sum/1", "1 2\n", "3\n").put("any.sh", "grep -qx '[34]' $2\n");
    let requests = [
        request(1, SUM_SH, json!({})),
        request(2, "echo 3.01", json!({})),
        request(3, "echo 3.01", json!({"tolerance": 0.1})),
        request(4, "echo 3.01", json!({"target": "sum", "tolerance": 0.1})),
        request(5, "echo 3.01", json!({"target": "sum"})),
        request(6, "echo 4", json!({"checker": "any.sh"})),
        request(7, "if", json!({})),
        request(8, "while :; do :; done", json!({"time": "50ms"})),
    ];
    let run = batch(&folder, &requests, "--time 5s");
    let verdicts = (1..=8).map(|id| answer(run.exits(0), id)["verdict"].take());
    assert_eq!(verdicts.collect::<Vec<_>>(), ["AC", "WA", "AC", "AC", "WA", "AC", "CE", "TLE"]);
    assert_eq!(answer(&run, 1)["limits"]["time_ms"], 5000);
    assert_eq!(answer(&run, 8)["limits"]["time_ms"], 50);
    assert_eq!(answer(&run, 2)["cases"][0]["message"], "line 1, token 1: expected 3, got 3.01");
    run.never_says("judge debug");
}

#[test]
fn a_bad_line_gets_an_error_and_stops_nothing() {
    let folder = Folder::new();
    let bad = [
        ("key", json!({"tiem": "1s"}), "`tiem`"),
        ("value", json!({"ignore_case": 3}), "`ignore_case`"),
        ("language", json!({"language": "cobol"}), "no language called `cobol`"),
        ("empty", json!({"cases": []}), "`cases` is empty"),
        ("interactive", json!({"interactive": true}), "only an interactor can judge it"),
        ("target", json!({"target": "nowhere"}), "nowhere"),
        ("source", json!({"source": "#".repeat((1 << 20) + 1)}), "limit of 1 MiB"),
    ];
    let mut lines = String::from("\u{feff}not json\n\n{\"id\": \"cut\", \"source\": \"\n");
    lines += &format!("{{\"id\": \"long\", \"source\": \"\"{}}}\n", " ".repeat(64 << 20));
    lines.extend(bad.iter().map(|(id, more, _)| format!("{}\r\n", request(*id, "", more.clone()))));
    lines += &request("good", SUM_SH, json!({})).to_string();
    let run = folder.put("requests", lines).judge("batch requests");
    assert_eq!(answers(run.exits(2)).len(), bad.len() + 4);
    bad.iter().for_each(|(id, _, words)| refused(&run, *id, words));
    refused(&run, "long", "limit of 64 MiB");
    assert_eq!((&answer(&run, ())["line"], &answer(&run, "cut")["line"]), (&json!(1), &json!(3)));
    assert_eq!(answer(&run, "good")["verdict"], "AC");
}

#[test]
fn a_file_saved_as_utf16_is_read() {
    let line = format!("\u{feff}{}\r\n", request("é", SUM_SH, json!({})));
    let bytes: Vec<_> = line.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let run = Folder::new().put("requests", bytes).judge("batch requests");
    assert_eq!(answer(run.exits(0), "é")["verdict"], "AC");
}

#[test]
fn a_request_is_answered_while_the_pipe_is_open_and_an_earlier_one_runs() {
    let (folder, gate) = (Folder::new(), Folder::new());
    let mut command = folder.command(&format!("batch -j 2 --allow-read {}", gate.root().display()));
    let mut judge = Started(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    let mut stdin = judge.0.stdin.take().unwrap();
    let mut lines = BufReader::new(judge.0.stdout.take().unwrap()).lines();
    let mut next = || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap();
    let waits =
        format!("until [ -e {} ]; do sleep 0.05; done; echo 3", gate.path("open").display());
    writeln!(stdin, "{}", request("slow", &waits, json!({"time": "60s"}))).unwrap();
    writeln!(stdin, "{}", request("quick", SUM_SH, json!({}))).unwrap();
    assert_eq!(next()["id"], "quick");
    gate.put("open", "");
    assert_eq!(next()["verdict"], "AC");
    drop(stdin);
    assert!(judge.0.wait().unwrap().success());
}

#[test]
fn a_batch_whose_reader_has_gone_does_not_finish_its_requests() {
    let folder = Folder::new();
    let mut command = folder.command("batch");
    let mut judge = Started(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    let slow = request("slow", "sleep 60; echo 3", json!({"time": "60s"}));
    writeln!(judge.0.stdin.take().unwrap(), "{slow}").unwrap();
    drop(judge.0.stdout.take());
    assert_eq!(judge.0.wait().unwrap().code(), Some(143));
}

#[test]
fn a_killed_batch_leaves_no_files() {
    let (folder, temporary) = (Folder::new(), Folder::new());
    let mut command = folder.command("batch -j 2");
    command.env("TMPDIR", temporary.root()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut judge = Started(command.spawn().unwrap());
    let mut stdin = judge.0.stdin.take().unwrap();
    writeln!(stdin, "{}", request("slow", "sleep 60", json!({"time": "60s"}))).unwrap();
    writeln!(stdin, "{}", request("quick", SUM_SH, json!({}))).unwrap();
    let mut lines = BufReader::new(judge.0.stdout.take().unwrap()).lines();
    assert!(lines.next().unwrap().unwrap().contains("quick"));
    judge.0.kill().unwrap();
    eventually("its folders are gone", || {
        std::fs::read_dir(temporary.root()).unwrap().next().is_none()
    });
}

#[test]
fn fail_fast_stops_only_the_request_that_failed() {
    let cases = json!({"cases": (["3", "4", "3"].map(|n| json!({"input": n, "answer": n})))});
    let requests = [request(1, "echo 3", cases.clone()), request(2, "cat", cases)];
    let run = batch(&Folder::new(), &requests, "--fail-fast");
    assert_eq!(column(&answer(&run, 1)["cases"], "verdict"), ["AC", "WA", "SKIP"]);
    assert_eq!(column(&answer(&run, 2)["cases"], "verdict"), ["AC", "AC", "AC"]);
}

#[test]
fn identical_sources_are_built_once_even_if_they_fail() {
    let folder = Folder::new();
    // The compiler's message is new at each build.
    let row = "extensions = ['odd']\nbuild = \"sh -c 'cat /proc/sys/kernel/random/uuid; exit 1'\"";
    folder.put("judge.toml", format!("[language.odd]\n{row}\n"));
    let odd = |id| request(id, if id == 0 { "one" } else { "another" }, json!({"language": "odd"}));
    let run = batch(&folder, &(0..6).map(odd).collect::<Vec<_>>(), "-j 2");
    let messages: std::collections::HashSet<_> =
        column(&answers(&run).into(), "message").into_iter().collect();
    assert_eq!(messages.len(), 2, "{run}");
}

#[test]
fn a_path_must_stay_inside_the_allowed_folders() {
    let (folder, outside) = (Folder::new(), Folder::with_case());
    outside.put("any.sh", "grep -qx 3 $2\n");
    folder.link("link", outside.root());
    let up = format!("../{}", outside.root().file_name().unwrap().display());
    let requests = [
        request(0, SUM_SH, json!({"target": outside.root()})),
        request(1, SUM_SH, json!({"target": up})),
        request(2, SUM_SH, json!({"target": "link"})),
        request(3, SUM_SH, json!({"checker": outside.path("any.sh")})),
        request(4, SUM_SH, json!({"interactor": "link/any.sh"})),
        request(5, SUM_SH, json!({"checker": outside.path("absent.sh")})),
    ];
    let run = batch(&folder, &requests, "");
    (0..6).for_each(|id| refused(&run, id, "outside the allowed folders"));
    let run = batch(&folder, &requests[..4], &format!("--allow-problems {up}"));
    assert_eq!(column(&answers(run.exits(0)).into(), "verdict"), ["AC"; 4]);
}

#[test]
fn a_program_cannot_read_the_requests_or_what_was_made_of_them() {
    let (folder, own) = (Folder::with_case(), Folder::new());
    own.put("tmp/.keep", "");
    let (root, own_root) = (folder.root().display(), own.root().display());
    let search = format!("grep -rlsE 'marke[r]' {root}/requests.jsonl {own_root} | wc -l");
    let cases = json!({"cases": [{"input": "marker", "answer": "0"}]});
    let requests = [request(1, "echo 0 # marker", cases.clone()), request(2, &search, cases)];
    folder.put("requests.jsonl", format!("{}\n{}\n", requests[0], requests[1]));
    for (sandbox, verdict) in [("", "AC"), ("--sandbox off", "WA")] {
        let mut command = folder.command(&format!("batch requests.jsonl {sandbox}"));
        command.env("TMPDIR", own.path("tmp")).env("XDG_CACHE_HOME", own.path("cache"));
        assert_eq!(answer(&Run::of(&mut command), 2)["verdict"], verdict);
        assert_eq!(std::fs::read_dir(own.path("tmp")).unwrap().count(), 1);
    }
}

#[test]
fn a_case_may_have_several_answers_or_none() {
    let cases = json!([
        {"input": "1 2", "answer": ["4", "3\r\n"]},
        {"input": "1 2", "answer": ["4", "5"]},
        {"input": "20 22"},
    ]);
    let requests = [
        request("all", SUM_SH, json!({"cases": cases, "checker": "lines"})),
        request("fast", SUM_SH, json!({"cases": cases, "fail_fast": true})),
        request("crash", "printf 'a\\377'; exit 1", json!({"cases": [{"input": ""}]})),
        request("empty", SUM_SH, json!({"cases": [{"input": "", "answer": []}]})),
        request("number", SUM_SH, json!({"cases": [{"input": "", "answer": 3}]})),
    ];
    let run = batch(&Folder::new(), &requests, "");
    let (all, fast) = (answer(&run, "all"), answer(&run, "fast"));
    assert_eq!(column(&all["cases"], "verdict"), ["AC", "WA", "SKIP"]);
    assert_eq!(
        [&all["cases"][2]["output"], &fast["cases"][2]["output"]],
        [&json!("42\n"), &Value::Null]
    );
    assert_eq!(answer(&run, "crash")["cases"][0]["output"], "a\u{fffd}");
    assert_eq!(
        all["sandbox"],
        Folder::with_case().grade("a.sh", SUM_SH, "").report()["sandbox"]["name"]
    );
    refused(&run, "empty", "empty list");
    refused(&run, "number", "a list of texts");
}

#[test]
fn a_request_may_bring_its_checker_and_name_its_language_freely() {
    if !has(&["python3"]) {
        return;
    }
    let source = "import sys\nn, got = (open(name).read().strip() for name in sys.argv[1:3])\n\
        sys.exit(0 if got.isdigit() and 1 < int(got) < int(n) and int(n) % int(got) == 0 else 1)";
    let checker = json!({"source": source, "language": "Python3"});
    let cases = json!([{"input": "6", "answer": "2"}, {"input": "15"}]);
    let folder = Folder::new();
    folder.case("p/1", "6", "2");
    let requests = [
        request("three", "echo 3", json!({"cases": cases, "checker": checker, "language": "SH"})),
        request("two", "echo 2", json!({"cases": cases, "checker": checker})),
        request("target", "echo 3", json!({"target": "p", "checker": checker})),
        request("again", "echo 4", json!({"target": "p", "checker": checker})),
        request("lazy", "echo 4", json!({"target": "p", "checker": {"source": "pass"}})),
    ];
    let run = batch(&folder, &requests, "-j 1");
    let verdicts =
        ["three", "two", "target", "again"].map(|id| answer(&run, id)["verdict"].clone());
    assert_eq!(verdicts, ["AC", "WA", "AC", "WA"], "{run}");
    refused(&run, "lazy", "checker.py");
    assert_eq!(answer(&run, "lazy")["is_bad_request"], false);
}

#[test]
fn an_emptied_cache_fails_one_request_at_most() {
    let (folder, cache) = (Folder::new(), Folder::new());
    let mut command = folder.command("batch");
    command.env("XDG_CACHE_HOME", cache.root()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut judge = Started(command.spawn().unwrap());
    let mut stdin = judge.0.stdin.take().unwrap();
    let mut lines = BufReader::new(judge.0.stdout.take().unwrap()).lines();
    let mut ask = || {
        writeln!(stdin, "{}", request(1, SUM_SH, json!({}))).unwrap();
        serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()["verdict"].take()
    };
    assert_eq!(ask(), "AC");
    std::fs::remove_dir_all(cache.path("judge")).unwrap();
    assert!(matches!(ask().as_str(), Some("AC" | "JE")));
    assert_eq!(ask(), "AC");
}

#[test]
fn a_batch_goes_on_after_its_temporary_folders_are_removed() {
    let (folder, temporary) = (Folder::new(), Folder::new());
    let mut command = folder.command("batch -j 1");
    command.env("TMPDIR", temporary.root()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut judge = Started(command.spawn().unwrap());
    let mut stdin = judge.0.stdin.take().unwrap();
    let mut lines = BufReader::new(judge.0.stdout.take().unwrap()).lines();
    for (source, verdict) in [(SUM_SH, "AC"), (SUM_SH, "AC"), ("echo 4", "WA")] {
        writeln!(stdin, "{}", request(1, source, json!({}))).unwrap();
        let answer: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
        assert_eq!(answer["verdict"], verdict, "{answer}");
        // The judge may still be removing the request's own folder.
        for entry in std::fs::read_dir(temporary.root()).unwrap() {
            let path = entry.unwrap().path();
            while path.exists() {
                let _ = std::fs::remove_dir_all(&path);
            }
        }
    }
}

fn descendants(pid: i32) -> Vec<i32> {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists = threads.flat_map(|thread| std::fs::read_to_string(thread.path().join("children")));
    let children: String = lists.collect();
    let children = children.split_whitespace().map(|child| child.parse().unwrap());
    children.flat_map(|child| [vec![child], descendants(child)].concat()).collect()
}

#[test]
fn launchers_that_are_killed_while_idle_fail_no_request() {
    let folder = Folder::new();
    let mut command = folder.command("batch -j 1");
    let mut judge = Started(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    let mut stdin = judge.0.stdin.take().unwrap();
    let mut lines = BufReader::new(judge.0.stdout.take().unwrap()).lines();
    let mut ask = || {
        writeln!(stdin, "{}", request(1, SUM_SH, json!({}))).unwrap();
        serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()["verdict"].take()
    };
    assert_eq!(ask(), "AC");
    let launchers = descendants(judge.0.id() as i32);
    assert!(!launchers.is_empty());
    for pid in launchers.into_iter().rev() {
        let _ = kill_process(Pid::from_raw(pid).unwrap(), Signal::KILL);
        eventually("it is dead", || {
            let status = std::fs::read_to_string(format!("/proc/{pid}/status"));
            status.is_err() || status.is_ok_and(|status| status.contains("State:\tZ"))
        });
    }
    assert_eq!(ask(), "AC");
}

#[test]
fn tests_take_no_checker_program() {
    let request = json!({
        "id": 1, "language": "python", "source": "def one(): return 1",
        "tests": ["assert one() == 1"], "checker": {"source": "pass"},
    });
    let run = batch(&Folder::new(), &[request], "");
    refused(&run, 1, "take no `checker` program");
    assert_eq!(answer(&run, 1)["is_bad_request"], true);
}

#[test]
fn a_source_that_was_seen_before_can_still_be_sanitized() {
    let folder = Folder::new();
    folder.put("judge.toml", "[language.shell]\ndebug_build = 'bash -n {main}'");
    // With one job, two requests are in hand at a time, so the first has ended before the last starts.
    let mut requests: Vec<_> = (0..8).map(|id| request(id, SUM_SH, json!({}))).collect();
    requests.push(request("last", SUM_SH, json!({"sanitize": true})));
    let run = batch(&folder, &requests, "-j 1");
    assert_eq!(answer(&run, "last")["verdict"], "AC", "{run}");
}

#[test]
fn half_a_surrogate_pair_outside_the_source_is_refused() {
    let fields = [
        ("cases", json!([{"input": "HALF", "answer": "3"}])),
        ("cases", json!([{"input": "1 2", "answer": ["3", "HALF"]}])),
        ("tests", json!(["assert ord(f('HALF')) == 0xdcff"])),
        ("checker", json!({"source": "'HALF'"})),
    ];
    let line = |(id, (key, value)): (usize, &(&str, Value))| {
        format!("{}\n", request(id, SUM_SH, json!({*key: value}))).replace("HALF", r"\udcff")
    };
    let lines: String = fields.iter().enumerate().map(line).collect();
    let run = Folder::new().put("requests", lines).judge("batch requests");
    for (id, (key, _)) in fields.iter().enumerate() {
        refused(run.exits(2), id, &format!("`{key}` holds half of a surrogate pair"));
    }
}

#[test]
fn half_a_surrogate_pair_in_a_source_is_replaced_and_a_whole_one_is_kept() {
    let source = r"echo '\ud83d\ude00 \\ud83d \ud83d'";
    let cases = r#"[{"input": "", "answer": "😀 \\ud83d \ufffd"}]"#;
    let line =
        format!(r#"{{"id": 1, "language": "shell", "source": "{source}", "cases": {cases}}}"#);
    let run = Folder::new().put("requests", line).judge("batch requests");
    assert_eq!(answer(&run, 1)["verdict"], "AC", "{run}");
}
