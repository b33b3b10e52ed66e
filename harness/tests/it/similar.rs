//! `judge similar`.

use serde_json::Value;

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
    assert_eq!(report["groups"][0]["students"], serde_json::json!(["=cy", "ann"]));
    let page = folder.read("page.html");
    assert!(
        page.contains("<mark")
            && page.contains("euclid")
            && page.contains("not proof")
            && !page.contains("<script>")
    );
    assert!(folder.read("pairs.csv").contains(r#""'=cy","ann""#));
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
    assert!(score(&folder.json("similar class").report(), "s0", "s1") < 0.3);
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
