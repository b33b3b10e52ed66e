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

/// A problem whose validator rejects the second of its two inputs.
fn with_an_invalid_input() -> Folder {
    let folder = Folder::with_case();
    folder.case("2", "500 1\n", "501\n").put("submissions/accepted/a.sh", SUM_SH);
    folder.put(
        "tools/validator.sh",
        "[ \"$(cat)\" = '1 2' ] || { echo 'a <is> too large' >&2; exit 1; }",
    );
    folder
}

fn junit_count(xml: &str, tag: &str) -> usize {
    let document = roxmltree::Document::parse(xml).unwrap();
    let count = document.descendants().filter(|node| node.has_tag_name(tag)).count();
    assert_eq!(document.root_element().attribute(&*format!("{tag}s")), Some(&*count.to_string()));
    count
}

#[test]
fn every_format_holds_a_finding() {
    let folder = with_an_invalid_input();
    folder.judge("verify --json .r.json --junit .r.xml --csv .r.csv --html .r.html").exits(1);
    for name in [".r.json", ".r.xml", ".r.csv", ".r.html"] {
        assert!(folder.read(name).contains("too large"), "{name}");
    }
    assert_eq!(junit_count(&folder.read(".r.xml"), "failure"), 1);
    let csv = folder.read(".r.csv");
    let rows = csv::Reader::from_reader(csv.as_bytes()).into_records().map(Result::unwrap);
    assert_eq!(rows.filter(|row| &row[0] == "(error)").count(), 1);
}

#[test]
fn every_format_holds_a_disagreement_and_the_ranking() {
    let folder = Folder::new();
    folder.put("p/odd.in", "1 2\n").put("a.sh", SUM_SH).put("b.sh", "echo 4");
    folder.judge("compare p a.sh b.sh --junit r.xml --csv r.csv").exits(1);
    for name in ["r.xml", "r.csv"] {
        let text = folder.read(name);
        assert!(text.contains("on odd, the outputs differ") && text.contains("rank"), "{text}");
    }
    assert_eq!(junit_count(&folder.read("r.xml"), "failure"), 1);
}

#[test]
fn a_note_that_is_shown_is_saved() {
    let folder = Folder::new();
    folder.case("p/1", "1 2", "3").put("two/main.sh", SUM_SH).put("two/other.sh", SUM_SH);
    let note = "is a submission of its own";
    folder
        .judge("run p -s two -s two/other.sh --json r.json --junit r.xml --html r.html")
        .says(note);
    for name in ["r.json", "r.xml", "r.html"] {
        assert!(folder.read(name).contains(note), "{name}");
    }
}

#[test]
fn stress_saves_how_it_found_the_input() {
    let folder = Folder::with_case();
    folder.put("submissions/accepted/a.sh", SUM_SH).put("tools/generator.sh", "echo $1 $2");
    let report = folder.put("wrong.sh", "echo 0").json("stress . -s wrong.sh").exits(1).report();
    assert!(report["notes"].to_string().contains("found WA on input 1"), "{report}");
    assert_eq!(report["results"][0]["sources"][0]["text"], "echo 0");
}

#[test]
fn an_interrupted_command_saves_what_it_has_and_says_so() {
    for (at, command) in ["run p -s a.sh", "compare p a.sh", "verify p"].into_iter().enumerate() {
        let (folder, mark) = (Folder::new(), format!("57.031{at}"));
        let source = format!("read a; [ $a != 3 ] || sleep {mark}; echo 1");
        folder.case("p/1", "1\n", "1").case("p/2", "2\n", "1").case("p/3", "3\n", "1");
        folder.put(if at == 2 { "p/submissions/accepted/a.sh" } else { "a.sh" }, source);
        let line = format!("{command} -j 1 --time 60s --json r.json --junit r.xml --csv r.csv");
        let mut judge = folder.start(&line, "log");
        eventually("the third case starts", || is_running(&mark));
        judge.signal(rustix::process::Signal::INT);
        assert_eq!(judge.0.wait().unwrap().code(), Some(130));

        let saved = folder.json("report r.json");
        assert_eq!(saved.exits(3).gets("SKIP").cases("verdict"), ["AC", "AC", "SKIP"], "{command}");
        assert_eq!(saved.report()["interrupted"], true);
        assert_eq!(junit_count(&folder.read("r.xml"), "error"), 1);
        assert!(folder.read("r.csv").contains("only a part of its results"));
    }
}

#[test]
fn an_absent_student_gets_nothing_of_a_classmates() {
    let folder = Folder::new();
    folder.case("p/1", "1", "1").put("class/s1/p.sh", "echo 1").put("class/s2/p.sh", "echo 2");
    let report = folder
        .put("roster.csv", "id\ns1\ns2\ns3\n")
        .json("grade class p --roster roster.csv")
        .report();
    let absent = &report["results"][2];
    assert_eq!((&absent["student"], &absent["max_score"]), (&"s3".into(), &100.into()));
    assert!(absent["sources"].is_null() && absent["language"].is_null(), "{absent}");
}

#[test]
fn joined_results_keep_each_verdict_under_its_own_case() {
    let folder = Folder::new();
    folder
        .case("p/a", "1 2", "3")
        .case("p/b", "2 2", "4")
        .put("x.sh", "echo 3")
        .put("y.sh", "echo 3");
    folder.judge("run p -s x.sh --case b --json x.json").exits(1);
    folder.judge("run p -s y.sh --json y.json").exits(1);
    let page = folder
        .judge("report x.json y.json --html -")
        .says("not all of the same cases")
        .stdout
        .clone();
    let data = page.split(r#"type="application/json">"#).nth(1).unwrap().split("</script>").next();
    let data: serde_json::Value = serde_json::from_str(data.unwrap()).unwrap();
    let cells = |sheet: usize| {
        let cases = data["sheets"][sheet]["cases"].as_array().unwrap().iter();
        let name = |case: &serde_json::Value| &data["texts"][case[0].as_u64().unwrap() as usize];
        cases.map(|case| format!("{}{}", name(case), case[1]).replace('"', "")).collect::<Vec<_>>()
    };
    assert_eq!([cells(0), cells(1)], [["bWA", "aSKIP"], ["bWA", "aAC"]]);
}

#[test]
fn results_that_make_no_one_report_are_refused() {
    let folder = with_an_invalid_input();
    folder.judge("verify --json .verify.json").exits(1);
    let pairs = r#"{"schema": 1, "pairs": [], "results": []}"#;
    folder
        .put(".pairs.json", pairs)
        .judge("report .verify.json .pairs.json")
        .exits(2)
        .says("cannot join");
    folder.judge("report .pairs.json --junit -").exits(2).says("pairs are not tests");
}
