//! The HTML report, in Chromium and Firefox.

use serde_json::json;

use crate::browser::{self, Browser};
use crate::class::course;
use crate::support::*;

const SHOWN_NAMES: &str = "[...document.querySelectorAll('#board tbody tr:not([hidden]) th')].map((cell) => cell.innerText)";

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
