//! CSV, JUnit XML, and saved JSON.

use crate::class::course;
use crate::support::*;

#[test]
fn the_gradebook_keeps_accents_and_holds_no_formula() {
    let folder = course();
    for name in ["Zoë, \"Z\"", "=1+1", "@sum(A1)", "a;-2"] {
        folder.put(&format!("class/{name}/sum.sh"), "echo 3");
    }
    let text = folder.judge("grade class --csv -").exits(0).stdout.clone();
    let mut reader = csv::Reader::from_reader(text.strip_prefix('\u{feff}').unwrap().as_bytes());
    assert_eq!(
        reader.headers().unwrap(),
        vec!["student", "total", "max_total", "sum", "twice", "reasons"]
    );
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
    assert_eq!(
        rows.iter().map(|row| &row[0]).collect::<Vec<_>>(),
        ["'=1+1", "'@sum(A1)", "a;'-2", "Zoë, \"Z\""]
    );
    assert!(
        rows.iter().all(|row| &row[1] == "50" && &row[2] == "200" && row[5].contains("missing"))
    );
}

#[test]
fn junit_counts_what_it_holds_whatever_a_program_prints() {
    let folder = Folder::with_case();
    folder
        .case("<2>", "2 2", "4")
        .put("3.in", "")
        .put("a&b.sh", r"read a b; [ $a = 1 ] && echo 3 || printf ']]>\xff\x00\x1b[2J'")
        .put("if.sh", "if");
    let run = folder.judge("run 'a&b.sh' if.sh --junit -");
    let document =
        roxmltree::Document::parse(&run.never_says("\x1b").says("\\xFF").stdout).unwrap();
    let count = |tag: &str| document.descendants().filter(|node| node.has_tag_name(tag)).count();
    for (attribute, tag, number) in
        [("tests", "testcase", 7), ("failures", "failure", 2), ("errors", "error", 1)]
    {
        assert_eq!(
            (document.root_element().attribute(attribute), count(tag)),
            (Some(&*number.to_string()), number),
            "{tag}"
        );
    }
    let suites = document.descendants().filter(|node| node.has_tag_name("testsuite"));
    let skipped: Vec<_> = suites.map(|suite| suite.attribute("skipped").unwrap()).collect();
    assert_eq!((skipped, count("skipped")), (vec!["0", "3"], 3));
    // Jenkins' schema refuses any other attribute here.
    let on_root: Vec<_> = document.root_element().attributes().map(|one| one.name()).collect();
    assert_eq!(on_root, ["name", "tests", "failures", "errors", "time"]);
}

#[test]
fn saved_results_give_the_same_reports() {
    let folder = Folder::with_case();
    folder.put("submissions/accepted/a.sh", SUM_SH).put("submissions/wrong_answer/b.sh", "echo 4");
    for command in ["run", "compare", "verify", "debug . 1"] {
        let flags = |name: &str| {
            ["json", "junit", "html", "csv"].map(|end| format!("--{end} .{name}.{end}")).join(" ")
        };
        folder.judge(&format!("{command} {}", flags("first"))).exits(0);
        folder.judge(&format!("report .first.json {}", flags("again"))).exits(0);
        for end in ["json", "junit", "html", "csv"] {
            assert!(
                folder.read(&format!(".first.{end}")) == folder.read(&format!(".again.{end}")),
                "{command} {end}"
            );
        }
    }
}

#[test]
fn results_of_schema_1_keep_opening() {
    let folder = Folder::new();
    let saved = r#"{"schema": 1, "results": [{"problem": "p", "submission": "\u001b[2Ja.c", "verdict": "WA", "as_expected": false,
        "score": 0, "max_score": 100, "cases": [{"name": "1", "verdict": "WA", "cpu_ms": 0.6, "wall_ms": 0.9, "memory_kib": 1900}]}]}"#;
    folder
        .put("old.json", format!("\u{feff}{saved}"))
        .json("report old.json --html page.html")
        .exits(0)
        .gets("WA")
        .never_says("\x1b");
    folder.judge("report old.json old.json").exits(2).says("repeated");
    folder
        .put("new.json", saved.replace("\"schema\": 1", "\"schema\": 2"))
        .judge("report new.json")
        .exits(2)
        .says("newer judge");
    folder.put("cut.json", &saved[..90]).judge("report cut.json").exits(2).says("cut.json");
}
