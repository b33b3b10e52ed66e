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
fn javascript_means_what_it_would_if_node_loaded_it() {
    if !has(&["node"]) {
        return;
    }
    let module = "import { basename } from 'path'\nconst __dirname = basename(import.meta.url)
        const { EOL } = await import('os')
        function add(a, b) { return __dirname + 'export default '.length + EOL === 'a.mjs15\\n' ? 3 : 0 }";
    let tree = "class Tree { add(a, b) { return 0 } }\n";
    let programs = [
        ("a.mjs", module),
        (
            "strict.js",
            "// mine\n'use strict'\nconst add = () => (function () { return this ? 0 : 3 })()",
        ),
        (
            "asks.mjs",
            "import ask from 'absent'\nconst n = ask()\nconst one = 1\nexport default (a) => a + 2 * one",
        ),
        ("helper.js", &format!("{tree}function add(a, b) {{ return a + b }}")),
        ("rivals.js", &format!("{tree}class Sum {{ add(a, b) {{ return a + b }} }}")),
        ("inherits.js", "class Solution extends Set {}"),
    ];
    let folder = sums();
    grade_all(&folder, &programs).gets("AC AC AC AC RE RE").says("Tree and Sum each have a method");
    folder.case("p/1", "\"a\"\n", "\"a\"");
    folder.grade("none.js", "", "p --function escape").gets("RE");
    folder.grade("lent.js", "const { join } = require('path')", "p --function join").gets("RE");
    let numbers =
        "[9007199254740993, 1152921504606846976, \"9007199254740993\", 0.12345678901234568]";
    folder
        .case("q/1", numbers, numbers)
        .grade("same.js", "f = (x) => x", "q --function f")
        .gets("AC");

    let request = serde_json::json!({"id": 1, "language": "javascript", "function": "f",
        "source": "function f() { return 1 }\nrequire('absent')", "cases": [{"input": "", "answer": "1"}]});
    let run = folder.put("requests", request.to_string()).judge("batch requests");
    assert_eq!(run.report()["verdict"], "RE");
}

#[test]
fn java_calls_the_submissions_own_method_and_has_leetcodes_prelude() {
    if !has(&["javac", "java"]) {
        return;
    }
    let folder = Folder::new();
    folder.case("p/1", "[3, 9, 20, null, null, 15]\n[[1], []]\n", "[3, 15, 1]");
    let source = "package week1; public class Main {
        static class Helper { ListNode f(TreeNode root, ListNode[] tails) { return null; } }
        static int down(int n) { return n == 0 ? 0 : down(n - 1); }
        public ListNode f(TreeNode root, ListNode[] tails) {
            Deque<Pair<Integer, Integer>> pairs = new ArrayDeque<>(List.of(new Pair<>(root.val, down(200000))));
            return new ListNode(pairs.pop().getKey(), new ListNode(root.right.left.val, tails[1] == null ? tails[0] : null));
        }
    }";
    let in_place = "class TreeNode { int val; TreeNode left, right; }
        class Solution { void f(TreeNode root, List<ListNode> tails) {
            root.left = root.right.left; root.right.left = null; root.right.val = tails.get(0).val; } }";
    let flags = "p --function f --prelude leetcode --time 10s -s own.java";
    folder.put("own.java", in_place).grade("Main.java", source, flags).gets("AC AC");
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

#[test]
fn python_means_what_it_would_if_imported() {
    if !has(&["python3"]) {
        return;
    }
    let typed = "from dataclasses import *\n@dataclass\nclass P:\n x: int\n y: Optional[P]\n";
    let programs = [
        ("typed.py", &*format!("{typed}def add(a, b): return fields(P)[0].type(a + b)")),
        ("late.py", "from __future__ import annotations\ndef add(a: 1 / 0, b): return a + b"),
        ("doc.py", "'one'\n'three'\ndef add(a, b): return len(__doc__)"),
        (
            "wraps.py",
            "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.detach())\nadd = lambda a, b: 3",
        ),
    ];
    grade_all(&sums(), &programs).gets("AC AC AC AC");
}

#[test]
fn the_function_is_the_one_that_the_submission_defines() {
    if !has(&["python3"]) {
        return;
    }
    let method = "    def add(self, a, b): return a + b\n";
    let helper = "class Tree:\n    def add(self, a): return 0\n";
    let programs = [
        ("imports.py", "from operator import add"),
        ("hidden.py", "def add(a, b): return 0\nfrom operator import *"),
        ("method.py", &format!("from operator import sub as add\nclass Calculator:\n{method}")),
        ("helper.py", &format!("{helper}class Calculator:\n{method}")),
        ("inherits.py", "class Bag(set): pass"),
        ("rivals.py", &format!("class A:\n{method}class B:\n{method}")),
    ];
    grade_all(&sums(), &programs).gets("RE WA AC AC RE RE").says("A and B each have a method");
}

#[test]
fn a_prelude_runs_first_and_leetcodes_gives_nodes() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    folder.case("p/1", "[3, 9, 20, null, null, 15]\n[1]\n", "[3, 1]");
    let source = "class Solution:
    def f(self, root: Optional[TreeNode], tail: ListNode) -> Optional[ListNode]:
        down = lambda n: n and down(n - 1)
        assert deque([root.right.left.val]).pop() == 15 < inf and down(5000) == 0
        return ListNode(root.val, tail)
";
    folder.grade("a.py", source, "p --function f --prelude leetcode").gets("AC");
    folder.grade("a.py", source, "p --function f").gets("RE");
    folder.case("q/1", "4", "8").put("first.py", "def twice(n): return 2 * n");
    folder.grade("b.py", "print(twice(int(input())))", "q --prelude first.py").gets("AC");
    folder.case("r/1", "4", "8");
    folder.grade("c.py", "pass", "r --prelude first.py --function twice").gets("RE");
    folder.put("first.py", "import absent");
    folder.grade("b.py", "print(8)", "q --prelude first.py").gets("JE").says("absent");
}

#[test]
fn a_tolerance_leaves_whole_numbers_exact_and_is_suggested_for_fractions() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    folder.case("p/1", "", "[1000000000, 0.3]");
    let flags = "p --function f --tolerance 1e-6";
    folder.grade("a.py", "def f(): return [10**9 + 1, 0.3]", flags).gets("WA");
    let close = "def f(): return [10**9, 0.1 + 0.2]";
    folder.grade("a.py", close, flags).gets("AC");
    folder.grade("a.py", close, "p --function f").gets("WA").says("--tolerance");
}

#[test]
fn a_batch_forgives_nothing_at_the_top_level() {
    if !has(&["python3"]) {
        return;
    }
    for top_level in ["import absent", "exit()", "input()"] {
        let source = format!("def f(): return 1\n{top_level}");
        let request = serde_json::json!({"id": 1, "language": "python", "source": source,
            "function": "f", "cases": [{"input": "", "answer": "1"}]});
        let run = Folder::new().put("requests", request.to_string()).judge("batch requests");
        assert_eq!(run.report()["verdict"], "RE", "{top_level}");
    }
}

#[test]
fn feedback_quotes_no_line_of_a_prelude() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    folder.case("p/sample1", "1", "1").put("pre.py", "def pick(at):\n    return [71, 72][at]\n");
    folder.put("class/ann.py", "print(pick(9))").put("class/bob.py", "print(1)");
    folder.json("grade class p --prelude pre.py --feedback out").gets("RE AC");
    let feedback = folder.read("out/ann.txt");
    assert!(feedback.contains("IndexError") && !feedback.contains("[71, 72]"), "{feedback}");
}

#[test]
fn a_deque_is_a_list() {
    if !has(&["python3"]) {
        return;
    }
    let source = "class Solution:\n def rows(self, n): return [deque([n]), deque([1, 2])]";
    let folder = Folder::new();
    folder.case("p/1", "7\n", "[[7], [1, 2]]\n").put("a.py", source);
    folder.json("run p -s a.py --function rows --prelude leetcode").gets("AC");
    folder.case("p/1", "7\n", "[[7], [2, 1]]\n");
    folder.json("run p -s a.py --function rows --prelude leetcode").gets("WA");
}
