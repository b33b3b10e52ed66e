//! Tasks in which the submission is a function.

use crate::support::{Folder, Run, has};

/// `add` takes two numbers.
fn sums() -> Folder {
    let folder = Folder::new();
    folder
        .case("add/1", "1\r\n2\r\n", "3\n")
        .put("judge.toml", "[defaults]\nfunction = 'add'\ntime = '10s'");
    folder
}

fn grade_all(folder: &Folder, programs: &[(&str, &str)]) -> Run {
    let add = |(name, source): &(&str, &str)| {
        folder.put(&format!("programs/{name}"), source);
        format!(" -s 'programs/{name}'")
    };
    folder.json(&format!("run add{}", programs.iter().map(add).collect::<String>()))
}

#[test]
fn what_surrounds_a_python_function_costs_nothing() {
    if !has(&["python3"]) {
        return;
    }
    let add = "def add(a, b):\n    print('adding')\n    return a + b\n";
    let asks =
        "n = int(input('n? '))\nwhile True:\n    try: m = input()\n    except: pass\nprint(n)\n";
    let programs = [
        ("json.py", format!("{add}print(add(5, 6))\ndef main(): exit(add(input(), 1))\nmain()\n")),
        ("rebinds.py", format!("{add}add = add(1, 2)\n")),
        ("reads.py", format!("{add}import sys\nwhile sys.stdin.readline() != 'q': pass\n")),
        ("my work.py", format!("{asks}{add}")),
        (
            "solution.py",
            "class Solution:\n    def add(self, a: List[int], b): return a + b\n".into(),
        ),
    ];
    grade_all(&sums(), &programs.each_ref().map(|(name, source)| (*name, source.as_str())))
        .gets("AC AC AC AC AC");
}

#[test]
fn a_failure_shows_the_call_and_says_why() {
    if !has(&["python3"]) {
        return;
    }
    let programs = [
        ("wrong.py", "def add(a, b): return a - b"),
        ("prints.py", "def add(a, b): print(a + b)"),
        ("set.py", "def add(a, b): return {3}"),
        ("exits.py", "def add(a, b): print(3); exit()"),
        ("named.py", "def plus(a, b): return a + b"),
        ("crash.py", "def add(a, b): return a / 0"),
        ("other.sh", "echo 3"),
    ];
    grade_all(&sums(), &programs)
        .gets("WA WA WA WA RE RE JE")
        .says("add(1, 2): returned -1, expected 3")
        .says("prints its result instead of returning it")
        .says("returned <set> {3}")
        .says("there is no function called add")
        .says("ZeroDivisionError")
        .says("Python, JavaScript or Java")
        .never_says("judgedriver");
}

#[test]
fn a_case_that_is_not_json_is_the_problems_fault() {
    if !has(&["python3"]) {
        return;
    }
    let folder = sums();
    folder.case("add/2", "1 2\n", "3\n").case("add/3", "1\n0\n", "True\n");
    let run = grade_all(&folder, &[("a.py", "def add(a, b): return a + b")]);
    assert_eq!(run.exits(3).cases("verdict"), ["AC", "JE", "JE"]);
    run.says("line 1 is not JSON").says("the answer is not JSON");
}

#[test]
fn javascript_functions_are_found_in_each_style() {
    if !has(&["node"]) {
        return;
    }
    let programs = [
        (
            "a.js",
            "console.log('hi')\nfunction add(a, b) { console.log(a); return a + b }\nprocess.exit(1)",
        ),
        ("b.js", "const n = prompt('n?')\nconst base = 0\nconst add = (a, b) => base + a + b\n"),
        ("c.js", "class Solution { async add(a, b) { return BigInt(a + b) } }"),
        ("d.js", "exports.add = (a, b) => a + b"),
        ("e.mjs", "import fs from 'fs'\nexport function add(a, b) { return a + b }"),
        ("class.js", "class Calculator { add(a, b) { return a + b } }"),
        ("f.js", "function add(a, b) { console.log(a + b) }"),
    ];
    grade_all(&sums(), &programs).gets("AC AC AC AC AC AC WA").says("prints its result");
}

#[test]
fn java_methods_get_their_own_types() {
    if !has(&["javac", "java"]) {
        return;
    }
    let folder = sums();
    let input = "[[1], [5000000000]]\n{\"7\": [\"é\\n\"]}\n";
    folder.case("add/1", input, "{\"é\\n\": [5000000001, 0.5, true]}").case(
        "add/2",
        "[[0.5]]\n{}",
        "0",
    );
    let source = r#"package school.week1; import java.util.*;
        public class Solution {
            private Map<String, Object> add(long[][] a, Map<Integer, List<String>> b) {
                System.out.println("adding");
                return Map.of(b.get(7).get(0), List.of(a[0][0] + a[1][0], 0.5, true));
            }
            public static void main(String[] args) { new Scanner(System.in).nextInt(); }
        }"#;
    let run = grade_all(&folder, &[("work 1.java", source)]);
    assert_eq!(run.says("0.5 is no long").cases("verdict"), ["AC", "RE"]);
}

#[test]
fn the_other_commands_call_functions_too() {
    if !has(&["python3"]) {
        return;
    }
    let (folder, right) = (sums(), "def add(a, b): return a + b\n");
    let wrong = "def add(a, b): return 3.0\n";
    folder.put("add/submissions/accepted/right.py", right).put("class/ann/add.py", right);
    folder.put("class/bob/add.py", wrong).put("gen.sh", "echo 40; echo 50");
    folder.json("verify add").gets("AC");
    folder.judge("stress add -s class/bob/add.py --generator gen.sh").exits(1).says("returned 3.0");
    folder.judge("debug add 1 -s class/ann/add.py").exits(0);
    folder.case("add/2", "2\n2\n", "4\n").json("grade class add").gets("AC WA");
    folder.json("compare add class/ann/add.py class/bob/add.py").gets("AC AC WA");
    let request = serde_json::json!({"id": 1, "language": "python", "source": "def f(): return 0.1 * 3",
        "function": "f", "tolerance": 1e-9, "cases": [{"input": "", "answer": "0.3"}]});
    let run = folder.put("requests", request.to_string()).judge("batch requests");
    assert_eq!(run.report()["verdict"], "AC");
}

#[test]
fn problems_that_share_a_folder_each_call_their_own_function() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    let table = |name| format!("[problem.{name}]\npath = 'both'\nfunction = '{name}'\n");
    folder.case("both/1", "1\n2\n", "3\n").put("judge.toml", table("add") + &table("sub"));
    let source = "def add(a, b): return a + b\ndef sub(a, b): return a - b\n";
    folder.grade("a.py", source, "add sub --time 10s").gets("AC WA");
}
