//! The HTML report, in Chromium and Firefox.

use serde_json::{Value, json};

use crate::browser::{self, Browser};
use crate::class::course;
use crate::support::*;

const SHOWN_NAMES: &str = "[...document.querySelectorAll('#board tbody tr:not([hidden]) th button')].map((cell) => cell.innerText)";

#[test]
fn the_page_works_by_keyboard_and_keeps_text_as_text() {
    let (folder, marked_up) = (course(), "<img src=x onerror=alert(1)>");
    folder.put("class/Zoë/sum.sh", SUM_SH).put(&format!("class/{marked_up}/sum.sh"), "if");
    folder
        .put("class/bob/sum.sh", "echo '</script><b id=planted>' >&2; echo 3")
        .judge("grade class --html page.html")
        .exits(0);
    for mut page in browser::each() {
        page.open(&folder.path("page.html"));
        assert_eq!(page.eval(SHOWN_NAMES), json!(["Zoë", "bob", marked_up]));
        assert!(page.text("#failed").contains("sum hidden/zebra"));
        assert_eq!(page.eval("['spread', 'time', 'memory'].map((id) => document.querySelector(`#${id} svg .bar`) != null)"), json!([true, true, true]));

        page.tab_to("#theme");
        let background = "getComputedStyle(document.body).backgroundColor";
        let light = page.eval(background);
        page.press("Enter");
        assert_ne!(page.eval(background), light);

        page.tab_to("thead button");
        page.press("Enter");
        assert_eq!(page.eval(SHOWN_NAMES), json!([marked_up, "bob", "Zoë"]));

        page.tab_to("[role=gridcell]");
        ["ArrowDown", "ArrowRight"].into_iter().for_each(|key| page.press(key));
        assert_eq!(page.eval("document.activeElement.textContent"), "W");
        page.press("Enter");
        let detail = page.text("dialog[open]");
        assert!(
            ["40000 1234", "- 41234", "+ 3", "</script><b id=planted>"]
                .iter()
                .all(|part| detail.contains(part)),
            "{detail}"
        );
        page.press("Escape");
        assert_eq!(page.eval("document.querySelectorAll('dialog[open], #planted, img').length"), 0);

        page.eval("document.getElementById('filter').focus()");
        page.type_text("ZOE");
        assert_eq!(page.eval(SHOWN_NAMES), json!(["Zoë"]));
        assert_eq!(page.eval("document.querySelectorAll('[role=rowheader]').length"), 1);
        // It asked for nothing but itself, and threw nothing.
        assert!(page.unexpected_events().is_empty(), "{:?}", page.unexpected_events());
    }
}

#[test]
fn a_large_class_is_all_there() {
    let case = |at: usize| json!({"name": at.to_string(), "verdict": if at == 99 { "TLE" } else { "AC" }, "cpu_ms": 5, "wall_ms": 6, "memory_kib": 900});
    let result = |at: usize| {
        json!({"problem": "p", "submission": "a.c", "student": format!("s{at}"), "verdict": "TLE", "as_expected": false,
            "score": 99, "max_score": 100, "cases": (0..100).map(case).collect::<Vec<_>>()})
    };
    let folder = Folder::new();
    folder.put(
        "all.json",
        json!({"schema": 1, "results": (0..300).map(result).collect::<Vec<_>>()}).to_string(),
    );
    folder.judge("report all.json --html page.html").exits(0);
    for mut page in browser::each() {
        page.open(&folder.path("page.html"));
        assert_eq!(page.eval("document.querySelectorAll('[role=gridcell]').length"), 30_000);
        assert!(page.text("#failed").contains("300 of 300") && page.unexpected_events().is_empty());
    }
}

fn click(page: &mut dyn Browser, selector: &str) -> String {
    page.eval(&format!("document.querySelector({selector:?}).click()"));
    page.text("dialog[open]")
}

/// Forty students with long names, of whom the first two are slow on the last case, and the first has twice the time.
fn saved_class() -> Folder {
    let result = |at: usize| {
        let case = |number: usize| {
            let verdict = match number {
                0 if at < 2 => "WA",
                79 if at < 2 => "TLE",
                _ => "AC",
            };
            json!({"name": format!("secret/a-long-group-name/{number}"), "verdict": verdict, "cpu_ms": 10 + 20 * (at % 2), "wall_ms": 6, "memory_kib": 900})
        };
        let name = if at == 39 {
            "Łøß".into()
        } else {
            format!("Department of Computer Science, student {at}, evening class")
        };
        json!({"problem": "p", "submission": "a.c", "student": name, "verdict": if at < 2 { "WA" } else { "AC" }, "as_expected": false, "score": at,
            "max_score": 100, "limits": {"time_ms": if at == 0 { 2000 } else { 1000 }, "memory_kib": 4096}, "cases": (0..80).map(case).collect::<Vec<_>>()})
    };
    let folder = Folder::new();
    folder.put(
        "all.json",
        json!({"schema": 1, "results": (0..40).map(result).collect::<Vec<_>>()}).to_string(),
    );
    folder.put("other.html", "other").judge("report all.json --html page.html").exits(0);
    folder
}

#[test]
fn labels_filters_and_charts_tell_the_truth_at_any_width() {
    let folder = saved_class();
    let distinct = |selector: &str| {
        format!(
            "new Set([...document.querySelectorAll({selector:?})].map((cell) => cell.textContent).filter((label) => label.length <= 26)).size"
        )
    };
    for mut page in browser::each() {
        page.open(&folder.path("page.html"));
        assert_eq!(page.eval(&distinct("[role=rowheader]")), 40);
        assert_eq!(page.eval(&distinct("[role=columnheader]:not(.corner)")), 80);
        assert!(
            page.eval("document.querySelector('#time .bar title').textContent")
                .as_str()
                .unwrap()
                .contains("median 20 ms")
        );
        assert_eq!(page.eval("[document.querySelectorAll('#time .limit').length, document.querySelectorAll('#time .case').length > 20]"), json!([2, true]));

        page.eval("(document.getElementById('verdict').value = 'TLE', document.getElementById('verdict').onchange())");
        assert_eq!(page.eval(&format!("{SHOWN_NAMES}.length")), 2);
        page.open(&folder.path("other.html"));
        page.eval("history.back()");
        let agrees = format!(
            "document.querySelector('.live') != null && {SHOWN_NAMES}.length == (document.getElementById('verdict').value ? 2 : 40)"
        );
        eventually("the controls agree with the rows", || page.eval(&agrees) == true);
        page.eval("(document.getElementById('verdict').value = '', document.getElementById('filter').focus())");
        page.type_text("loss");
        assert_eq!(page.eval(SHOWN_NAMES), json!(["Łøß"]));

        page.narrow();
        page.open(&folder.path("other.html"));
        page.open(&folder.path("page.html"));
        assert_eq!(
            page.eval(
                "document.querySelector('#time svg text').getBoundingClientRect().height >= 10"
            ),
            true
        );
        page.tab_to("[role=gridcell]");
        ["End", "PageDown", "PageDown", "PageUp", "PageUp", "Home"]
            .into_iter()
            .for_each(|key| page.press(key));
        let is_uncovered = "((box) => document.elementFromPoint(box.x + 3, box.y + 3) == document.activeElement)(document.activeElement.getBoundingClientRect())";
        assert_eq!(page.eval(is_uncovered), true);
        assert_eq!(
            page.eval("getComputedStyle(document.querySelector('#board tbody th')).position"),
            "sticky"
        );
    }
}

#[test]
fn a_name_opens_failures_and_source_and_a_case_opens_who_failed() {
    let folder = Folder::new();
    folder.case("cases/p/easy/1", "1 2", "3").case("cases/p/hard/1", "2 2", "4").case(
        "cases/p/late/1",
        "0 3",
        "3",
    );
    let subtask = |name: &str, more: &str| {
        format!("[[problem.p.subtask]]\nname = '{name}'\npoints = 10\n{more}\n")
    };
    folder.put(
        "judge.toml",
        subtask("easy", "") + &subtask("hard", "") + &subtask("late", "requires = 'hard'"),
    );
    folder.put(
        "class.zip",
        zip(&[("ann/p.sh", b"echo 3 # </pre><img src=x>"), ("bob/p.sh", SUM_SH.as_bytes())]),
    );
    let report = folder.json("grade class.zip --html page.html").report();
    let again = report["results"][0]["cases"][1]["detail"]["again"].as_str().unwrap();
    folder.judge(again.strip_prefix("judge ").unwrap()).exits(1).says("expected 4, got 3");
    for mut page in browser::each() {
        page.open(&folder.path("page.html"));
        let student = click(&mut *page, "#board tbody tr:last-child th button");
        assert!(
            ["hard/1", "requires hard", "echo 3 # </pre><img src=x>"]
                .iter()
                .all(|part| student.contains(part)),
            "{student}"
        );
        assert!(click(&mut *page, "dialog .failures .link").contains("expected 4, got 3"));
        let failers = click(&mut *page, "[role=columnheader][title='hard/1']");
        assert!(failers.contains("ann") && !failers.contains("bob"), "{failers}");
        assert_eq!(page.eval("document.querySelectorAll('img').length"), 0);
    }
}

#[test]
fn compare_and_verify_show_what_was_expected() {
    let folder = Folder::with_case();
    folder.case("2", "2 2", "4").put("3.in", "5 5").put("submissions/accepted/right.sh", SUM_SH);
    folder
        .put("submissions/wrong_answer/three.sh", "echo 3 # <img src=x>")
        .judge("compare --html compare.html");
    folder
        .put("3.ans", "10")
        .put("submissions/wrong_answer/weak.sh", SUM_SH)
        .judge("verify --html verify.html")
        .exits(1);
    for mut page in browser::each() {
        page.open(&folder.path("compare.html"));
        assert!(
            page.text(".standings tbody tr").contains("1. right.sh")
                && page.text(".standings").contains("of 2 s")
        );
        assert!(page.text("#telling").contains("WA") && page.text("#disagreements").contains("10"));
        page.open(&folder.path("verify.html"));
        assert!(page.text("main > :first-child tr").contains("weak data"));
        let tones = "[...document.querySelectorAll('.standings .tag')].map((tag) => `${tag.textContent} ${tag.classList[1]}`)";
        assert_eq!(page.eval(tones), json!(["AC AC", "WA AC", "AC WA"]));
        assert_eq!(page.eval("document.querySelectorAll('img').length"), 0);
    }
}

fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in {text}");
    }
}

/// A saved result with one case, which has the same verdict and `more` fields.
fn saved_result(name: &str, verdict: &str, score: f64, most: f64, more: Value) -> Value {
    let mut case =
        json!({"name": "1", "verdict": verdict, "cpu_ms": 5, "wall_ms": 6, "memory_kib": 900});
    case.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    json!({"problem": "p", "submission": name, "student": name, "verdict": verdict, "as_expected": verdict == "AC",
        "score": score, "max_score": most, "limits": {"time_ms": 1000, "memory_kib": 4096}, "cases": [case]})
}

fn set(page: &mut dyn Browser, id: &str, value: &str) {
    page.eval(&format!(
        "((control) => (control.value = {value:?}, ['input', 'change'].forEach((name) => control.dispatchEvent(new Event(name)))))(document.getElementById({id:?}))"
    ));
}

/// Whether all such elements lie within the window, with no scrolling.
fn is_in_sight(page: &mut dyn Browser, selector: &str) -> bool {
    let boxes = format!(
        "[...document.querySelectorAll({selector:?})].map((one) => one.getBoundingClientRect())"
    );
    page.eval(&format!(
        "{boxes}.length > 0 && {boxes}.every((box) => box.top >= 0 && box.right <= innerWidth)"
    )) == true
}

#[test]
fn the_page_of_a_class_says_what_the_terminal_says() {
    let spaces = json!({"accepted_with": "--checker tokens", "detail": {"expected": "3\n", "output": "3  \n", "stderr": "\n.".repeat(200)}});
    let results = [
        saved_result(
            "a1",
            "AC",
            2.4,
            3.0,
            json!({"credit": {"points": 2.4}, "message": "a longer path", "close": true}),
        ),
        saved_result("a2", "WA", 0.0, 3.0, spaces.clone()),
        saved_result("bo", "WA", 0.0, 3.0, spaces),
        saved_result("cy", "JE", 0.0, 3.0, json!({})),
    ];
    let students =
        json!([{"name": "a1", "late": true}, {"name": "a2"}, {"name": "bo"}, {"name": "cy"}]);
    let folder = Folder::new();
    folder
        .put("all.json", json!({"schema": 1, "problems": [{"name": "p"}], "students": students, "results": results}).to_string())
        .put("list.csv", "name,login,student number,email\nAl Li,a1,20001,x@example.org\nAl Li,a2,20002,y@example.org\nBo,bo,20003,\nCy,cy,20004,")
        .put("adjust.csv", "student,problem,mark\na2,p,1\nbo,p,EX");
    let run = folder.judge("report all.json --roster list.csv --adjust adjust.csv --html page.html --csv marks.csv --feedback out");
    let credit = "partial credit from the checker: 2.4 points on 1 (a longer path)";
    assert_has(&folder.read("marks.csv"), &[credit]);
    assert_has(&folder.read("out/a1.txt"), &["partial credit"]);
    let remarks: Vec<_> = run.stdout.lines().filter(|line| line.contains(": ")).collect();
    let remarks: Vec<_> = remarks.into_iter().take_while(|line| !line.contains("graded")).collect();
    assert_has(
        &remarks.join("\n"),
        &[credit, "late", "not final", "close to the time limit", "--checker tokens"],
    );
    let raw = [("ann", 1500.0), ("bo", 20.0)]
        .map(|(name, score)| saved_result(name, "AC", score, 0.0, json!({})));
    folder.put("raw.json", json!({"schema": 1, "results": raw}).to_string());
    folder.judge("report raw.json --html raw.html").exits(0);

    for mut page in browser::each() {
        page.narrow();
        page.open(&folder.path("page.html"));
        assert_has(&page.text("#remarks"), &remarks);
        assert_eq!(page.eval(SHOWN_NAMES), json!(["Al Li (a1)", "Al Li (a2)", "Bo", "Cy"]));
        assert_has(
            &page.text("#board"),
            &["late", "not final", "close to the limit", "1* WA", "excused WA"],
        );
        let spread = page.eval("document.querySelector('#spread svg').ariaLabel");
        assert_has(spread.as_str().unwrap(), &["70–79%: 0, 80–89%: 1"]);
        assert_has(&click(&mut *page, "#board tbody td button"), &["2.4 of 3", credit]);
        assert_has(&click(&mut *page, "[role=gridcell].WA"), &["- 3\n+ 3··"]);
        page.eval("document.querySelector('dialog').scrollTop = 2000");
        assert_eq!(page.eval("document.querySelector('dialog').scrollTop > 1000"), true);
        assert!(is_in_sight(&mut *page, "dialog .heading button"));
        for typed in ["20002", "y@example"] {
            set(&mut *page, "filter", typed);
            assert_eq!(page.eval(SHOWN_NAMES), json!(["Al Li (a2)"]));
        }

        page.open(&folder.path("raw.html"));
        assert!(!page.text("#figures").contains("Out of") && page.text("#figures").contains("760"));
        let spread = page.eval("document.querySelector('#spread svg').ariaLabel");
        assert_has(spread.as_str().unwrap(), &["20+: 1", "1.35K+: 1"]);
        assert!(page.unexpected_events().is_empty(), "{:?}", page.unexpected_events());
    }
}

#[test]
fn a_failure_past_the_cap_on_excerpts_says_so_and_keeps_its_command() {
    let folder = Folder::new();
    let long = format!("{}\n", "é".repeat(200)).repeat(20);
    for number in 1..=24 {
        folder.case(&format!("cases/p/{number}"), &long, &long);
    }
    folder.put("class/ann/p.sh", "tr '\\251' '\\250' | tee /dev/stderr").put("judge.toml", "");
    folder.judge("grade class --html page.html").exits(0);
    for mut page in browser::each() {
        page.open(&folder.path("page.html"));
        assert_has(&click(&mut *page, "[role=gridcell]:last-child"), &["not kept", "judge debug"]);
    }
}

#[test]
fn compare_and_verify_show_only_what_was_measured_and_fit_a_phone() {
    let filed = |name: &str, verdict: &str, more: Value| {
        let mut result = saved_result(
            &format!("a-submission-with-a-long-name-{name}"),
            verdict,
            0.0,
            100.0,
            more,
        );
        result.as_object_mut().unwrap().remove("student");
        result
    };
    let unrun = json!({"verdict": "SKIP", "cpu_ms": 0, "wall_ms": 0});
    let mut stopped = filed("stopped", "WA", json!({}));
    let skipped =
        json!({"name": "2", "verdict": "SKIP", "cpu_ms": 0, "wall_ms": 0, "memory_kib": 0});
    stopped["cases"].as_array_mut().unwrap().push(skipped);
    let results = [filed("sleeps", "TLE", json!({"wall_ms": 3000})), filed("broken", "CE", unrun)];
    let ranking = results.each_ref().map(|result| &result["submission"]);
    let finding = json!({"problem": "p", "level": "error", "check": "submissions", "message": "word ".repeat(60)});
    let folder = Folder::new();
    folder.put(
        "compare.json",
        json!({"schema": 1, "comparison": {"ranking": ranking, "telling_cases": ["1"]}, "results": results}).to_string(),
    );
    folder.put(
        "verify.json",
        json!({"schema": 1, "findings": [finding], "results": [stopped]}).to_string(),
    );
    for name in ["compare", "verify"] {
        folder.judge(&format!("report {name}.json --html {name}.html")).exits(0);
    }
    for mut page in browser::each() {
        page.narrow();
        page.open(&folder.path("compare.html"));
        let bars = "[...document.querySelectorAll('.used')].map((bar) => bar.style.getPropertyValue('--share'))";
        assert_eq!(page.eval(bars), json!(["100%"]));
        assert_has(&page.text(".standings"), &["stopped after 3 s", "did not run"]);
        assert_has(&page.text("#telling"), &["TLE", "CE"]);
        assert!(is_in_sight(&mut *page, ".standings td"));
        page.open(&folder.path("verify.html"));
        assert_has(&page.text(".standings"), &["at least 0", "0 of 1 run, 1 not run"]);
        assert!(is_in_sight(&mut *page, "#findings td"));
    }
}

#[test]
fn the_page_of_similar_pairs_names_each_file_and_filters_by_student_and_problem() {
    let folder = Folder::new();
    let helper =
        "def total(xs):\n    t = 0\n    for x in xs:\n        t += x * x + 1\n    return t\n";
    for student in ["ann", "bo", "Zoë"] {
        for problem in ["p", "q"] {
            let main = format!(
                "import helper\nprint(helper.total(map(int, input().split())), '{student}')\n"
            );
            folder.put(&format!("class/{student}/{problem}/main.py"), main);
            folder.put(&format!("class/{student}/{problem}/helper.py"), helper);
        }
    }
    let run = folder.judge("similar class p q --json saved.json --html first.html");
    let mut saved: Value = serde_json::from_str(&folder.read("saved.json")).unwrap();
    saved["groups"] = json!([
        {"problem": "p", "students": ["ann", "Zoë"]},
        {"problem": "q", "students": ["ann", "bo"]},
        {"problem": "q", "students": ["cy", "Zoë"]},
    ]);
    folder
        .put("saved.json", saved.to_string())
        .judge("report saved.json --html page.html")
        .exits(0);
    let remarks = run.exits(0).stdout.lines().skip_while(|line| !line.starts_with("Flagged:"));
    let remarks: Vec<_> = remarks.collect();
    assert_has(&remarks.join("\n"), &["Too short to tell: p, q"]);
    let shown = "document.querySelectorAll('.pair:not([hidden])').length";
    for mut page in browser::each() {
        page.narrow();
        page.open(&folder.path("page.html"));
        assert_has(&page.text("main"), &remarks);
        assert!(is_in_sight(&mut *page, "#students td"));
        assert_has(&page.text("#pairs h2"), &["of each problem"]);
        let starts = "[...document.querySelector('.listing').querySelectorAll('b')].map((name) => name.textContent + ' ' + name.nextSibling.textContent)";
        assert_eq!(page.eval(starts), json!(["helper.py def total(xs):", "main.py import helper"]));
        assert_eq!(page.eval(shown), 6);
        set(&mut *page, "problem", "q");
        assert_eq!(page.eval(shown), 3);
        set(&mut *page, "filter", "zoe");
        assert_eq!(page.eval(shown), 2);
        let groups = "[...document.querySelectorAll('#groups p:not([hidden])')].map((group) => group.innerText)";
        assert_eq!(page.eval(groups), json!(["q: cy, Zoë"]));
        assert_eq!(
            page.eval("document.querySelectorAll('#students tbody tr:not([hidden])').length"),
            2
        );
    }
}
