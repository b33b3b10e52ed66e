//! `judge similar`.

use serde_json::{Value, json};

use crate::support::*;

const ORIGINAL: &str = "def gcd(a, b):\n    while b:\n        a, b = b, a % b\n    return a\n\n\
    def total(xs):\n    best = 0\n    for i, x in enumerate(xs):\n        best = max(best, gcd(x, i + 17) * 3)\n    return best\n\n\
    values = list(map(int, input().split()))\nprint('<script>', total(values[1:]))\n";
const DISGUISED: &str = "# all my own work\nimport os\ndef answer(nums):\n  '''Finds it.'''\n  r=0\n  for k,n in enumerate(nums): r=max(r,euclid(n,k+17)*3)\n  return r\n\
    def unused(q):\n  return sorted({w: len(w) for w in q.split()}.items())[::-1]\n\
    def euclid(p,q):\n  while q: p,q=q,p%q\n  return p\nv=list(map(int,input().split()))\nprint(\"<script>\",answer(v[1:]))\n";
const STRANGER: &str = "import math\nn, *rest = [int(word) for word in open(0).read().split()]\n\
    scores = {}\nwhile rest:\n    scores[n] = math.gcd(rest.pop(), n + 16)\n    n -= 1\nprint(3 * max(scores.values() or [0]))\n";

fn score(report: &Value, a: &str, b: &str) -> f64 {
    let mut pairs = report["pairs"].as_array().unwrap().iter();
    pairs.find(|pair| pair["a"] == a && pair["b"] == b).unwrap()["score"].as_f64().unwrap()
}

/// The two names of each flagged pair.
fn flagged(report: &Value) -> Vec<String> {
    let pairs = report["pairs"].as_array().unwrap().iter().filter(|pair| pair["flagged"] == true);
    pairs.map(|pair| ["a", "b"].map(|key| pair[key].as_str().unwrap()).join(" ")).collect()
}

#[test]
fn a_teams_members_are_not_flagged_for_their_one_hand_in() {
    let folder = Folder::new();
    let records = "submission_1:\n  :submitters:\n  - :name: Ann\n  - :name: Bo\n\
        submission_2:\n  :submitters:\n  - :name: Cy\nsubmission_3:\n  :submitters:\n  - :name: Di\n";
    folder.put("export/submission_metadata.yml", records);
    for (number, source) in [(1, ORIGINAL), (2, ORIGINAL), (3, STRANGER)] {
        folder.put(&format!("export/submission_{number}/p.py"), source);
    }
    assert_eq!(flagged(&folder.json("similar export").report()), ["Ann + Bo Cy"]);

    let hand_in = |name: &str, source| {
        folder.put(&format!("moodle/{name}_assignsubmission_file_/p.py"), source);
    };
    hand_in("Red-Ann_1", ORIGINAL);
    hand_in("Red-Bo_2", ORIGINAL);
    hand_in("Blue-Cy_3", STRANGER);
    let report = folder.json("similar moodle").report();
    assert_eq!(report["pairs"][0]["b"], "Red-Ann + Red-Bo");
    assert_eq!(flagged(&report), [""; 0]);
    hand_in("Di_4", "print(1)");
    assert_eq!(flagged(&folder.json("similar moodle").report()), ["Red-Ann Red-Bo"]);
}

#[test]
fn a_disguised_copy_ranks_first_and_is_shown_as_text() {
    let folder = Folder::new();
    folder
        .put("class/ann.py", ORIGINAL)
        .put("class/bob.py", STRANGER)
        .put("class/=cy.py", DISGUISED)
        .put("class/dee/notes.txt", "");
    let run = folder.json("similar class --html page.html --csv pairs.csv");
    let report = run.exits(0).says("not proof").says("from dee").report();
    assert_eq!([&report["pairs"][0]["a"], &report["pairs"][0]["b"]], ["=cy", "ann"]);
    assert!(score(&report, "=cy", "ann") > 0.9 && score(&report, "ann", "bob") < 0.5, "{run}");
    assert_eq!(report["groups"][0]["students"], json!(["=cy", "ann"]));
    assert_eq!(flagged(&report), ["=cy ann"]);
    assert_eq!(report["compared_problems"][0]["too_short"], false);
    let page = folder.read("page.html");
    assert!(
        page.contains("<mark")
            && page.contains("euclid")
            && page.contains("not proof")
            && !page.contains("<script>")
    );
    assert!(folder.read("pairs.csv").contains(r#""'=cy","ann",0.9"#));
    folder
        .put("saved.json", &run.stdout)
        .judge("report saved.json --html again.html")
        .exits(0)
        .says("=cy");
    assert_eq!(folder.read("again.html"), page);
}

#[test]
fn starter_code_does_not_count() {
    let folder = Folder::new();
    let own = [
        "print(values[0] // 2)",
        "assert not values or sum(values) > 9",
        "del values[::2]",
        "x = {1: [], 2: None}",
        "raise SystemExit",
        "y = lambda: 'z'",
    ];
    let add = |count: usize| {
        (0..count).for_each(|at| {
            _ = folder.put(&format!("class/s{at}.py"), format!("{ORIGINAL}{}\n", own[at]))
        })
    };
    add(2);
    folder.put("given.py", ORIGINAL);
    assert!(score(&folder.json("similar class").report(), "s0", "s1") > 0.7);
    assert!(score(&folder.json("similar class --base given.py").report(), "s0", "s1") < 0.3);
    add(6);
    let run = folder.json("similar class");
    assert!(score(&run.says("taken for starter code").says("s0, s1").report(), "s0", "s1") < 0.3);
    folder.judge("similar class --base nowhere").exits(2).says("nowhere");
}

#[test]
fn each_problem_is_compared_by_itself() {
    let folder = Folder::new();
    folder.case("p/1", "", "").case("q/1", "", "");
    folder
        .put("class/ann/p.py", ORIGINAL)
        .put("class/ann/q.py", STRANGER)
        .put("class/bob/p.py", STRANGER)
        .put("class/bob/q.py", STRANGER);
    let report = folder.json("similar class p q").report();
    assert_eq!(column(&report["pairs"], "problem"), ["q", "p"]);
    assert_eq!(report["pairs"][0]["score"], 1.0);
}

#[test]
fn short_programs_are_not_flagged_but_add_up_over_the_problems() {
    let folder = Folder::new();
    let programs =
        ["print(sum(map(int, input().split())))", "a = 1\nb = a + 2", "for x in y: del z[x]"];
    for (problem, choices) in [("p", [0, 0, 1, 2]), ("q", [1, 2, 0, 0]), ("r", [0, 1, 2, 2])] {
        for (student, choice) in ["ann", "bo", "cy", "di"].into_iter().zip(choices) {
            folder.put(&format!("class/{student}/{problem}.py"), programs[choice]);
        }
    }
    let run = folder.json("similar class p q r");
    let report = run.says("Too short to tell: p, q, r").says("Flagged: 0 of 18").report();
    assert_eq!((&report["pairs"][0]["score"], &report["groups"]), (&json!(1.0), &json!([])));
    let first = &report["student_pairs"][0];
    assert_eq!(json!([first["a"], first["b"], first["problems"]]), json!(["cy", "di", 3]));
}

#[test]
fn a_program_that_most_of_the_class_has_is_named_unless_it_was_handed_out() {
    let folder = Folder::new();
    let copiers: Vec<_> = (1..=30).map(|number| format!("copy{number}")).collect();
    for copier in &copiers {
        folder.put(&format!("class/{copier}.py"), format!("# by {copier}\n{ORIGINAL}"));
    }
    folder.put("class/own.py", STRANGER).put("given.py", ORIGINAL);
    let report = folder.json("similar class").says("identical programs").says("copy2").report();
    assert_eq!(report["compared_problems"][0]["identical"], json!(copiers));
    assert_eq!(score(&report, "copy1", "copy2"), 1.0);
    assert_eq!(report["groups"][0]["students"], json!(copiers));
    let report = folder.json("similar class --base given.py").report();
    assert_eq!(report["compared_problems"][0]["identical"], json!([]));
    assert_eq!(score(&report, "copy1", "copy2"), 0.0);
}

#[test]
fn known_programs_are_compared_with_the_class_and_not_with_each_other() {
    let folder = Folder::new();
    folder.put("class/ann/p.py", DISGUISED).put("class/bo/p.py", STRANGER);
    folder.put("old.zip", zip(&[("ann/p.py", ORIGINAL.as_bytes()), ("cy/p.py", b"print(1)")]));
    let report = folder.json("similar class p --known old.zip").report();
    assert_eq!(flagged(&report), ["ann old.zip/ann"]);
    assert_eq!(report["pairs"][0]["known"], true);
    assert_eq!(column(&report["pairs"], "a").len(), 5);

    for (file, known, name) in [
        ("leaked.py", "leaked.py", "leaked.py"),
        ("by-name/p.py", "by-name", "by-name/p.py"),
        ("by-folder/p/a.py", "by-folder", "by-folder/p/a.py"),
        ("class/old/di/p.py", "class/old", "class/old/di"),
    ] {
        let run = folder.put(file, ORIGINAL).json(&format!("similar class p q --known {known}"));
        assert_eq!(flagged(&run.report()), [format!("ann {name}")], "{run}");
    }
    folder.put("notes.txt", "");
    for (known, complaint) in
        [("nowhere", "nowhere"), ("notes.txt", "no program for p"), ("./class", "the class itself")]
    {
        folder.judge(&format!("similar class p --known {known}")).exits(2).says(complaint);
    }
}

/// A long program that shares little with that of any other `number`.
fn own_program(number: usize) -> String {
    (0..12).map(|line| format!("print(len(input()) + {})\n", 100 * number + line)).collect()
}

/// Ten strangers, and eight students whose programs are `copy` of their number.
fn class_with_ring(copy: impl Fn(usize) -> String) -> Folder {
    let folder = Folder::new();
    for number in 1..=10 {
        folder.put(&format!("class/own{number}.py"), own_program(number));
    }
    for number in 1..=8 {
        folder.put(&format!("class/copy{number}.py"), copy(number));
    }
    folder
}

fn renamed(number: usize) -> String {
    let program = "X = list(map(int, input().split()))\nY = 0\nfor Z in X:\n    if Z % 2 == 0 and Z > Y:\n        \
        Y = Z\n    elif Z < 0:\n        Y -= Z * 3\nprint(Y, len(X) - 1, X[0] + X[-1])\n";
    ["X", "Y", "Z"]
        .iter()
        .fold(program.into(), |text: String, name| text.replace(name, &format!("{name}{number}")))
}

#[test]
fn copies_with_new_names_do_not_make_their_program_common() {
    let report = class_with_ring(renamed).json("similar class").report();
    let ring: Vec<_> = (1..=8).map(|number| format!("copy{number}")).collect();
    assert_eq!(column(&report["groups"], "problem").len(), 1);
    assert_eq!(report["groups"][0]["students"], json!(ring));
    assert_eq!(report["compared_problems"][0]["unflagged_copies"], json!([]));
}

#[test]
fn plain_copies_are_named_where_edited_ones_have_made_their_code_common() {
    let edit = |number: usize| if number > 3 { format!("w = {number}\n") } else { String::new() };
    let folder = class_with_ring(|number| edit(number) + &renamed(number));
    let run = folder.json("similar class --html page.html");
    let report = run.says("3 students have one program").report();
    let copies = json!([["copy1", "copy2", "copy3"]]);
    assert_eq!(report["compared_problems"][0]["unflagged_copies"], copies);
    assert!(folder.read("page.html").contains("widely copied: copy1, copy2"));
}
