//! What students are shown, and what stays with the teacher.

use crate::support::{Folder, has};

/// Grades `class` on `p`, and checks that each student's page has its words and none of the `secrets`.
#[track_caller]
fn pages_have(folder: &Folder, words: &[(&str, &str)], secrets: &[&str]) {
    folder.judge("grade class p --time 10s --feedback out --json saved.json");
    folder.judge("report saved.json --feedback again");
    for (student, words) in words {
        let page = folder.read(&format!("out/{student}.txt"));
        assert!(page.contains(words), "no {words:?} in {page}");
        assert!(!secrets.iter().any(|secret| page.contains(secret)), "{page}");
        assert_eq!(page, folder.read(&format!("again/{student}.txt")));
    }
}

#[test]
fn a_compile_error_is_shown_only_in_the_students_own_file() {
    if !has(&["gcc"]) {
        return;
    }
    let folder = Folder::new();
    let grader = "#include <stdio.h>\n#include \"solution.c\"\nint main() {\n  puts(steps(837799) == 524524 ? \"ok\" : \"no\");\n}";
    folder.case("p/sample/1", "", "ok\n").put("p/tools/grader.c", grader);
    folder
        .put("class/ann.c", "void steps(int n) {}")
        .put("class/bob.c", "int steps(int n) { return m; }");
    folder.put("class/cy.c", "#define puts(x) 1 +* x\nint steps(int n) { return 0; }");
    folder.put("class/di.c", "int steps(int n) { return 524524; }");
    let words = [("ann", "names and types"), ("bob", "return m;"), ("cy", "does not compile")];
    pages_have(&folder, &words, &["837799", "524524"]);
}

#[test]
fn a_crash_shows_the_students_frames_and_not_the_graders() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    let grader =
        "from solution import steps\nassert steps(837799) == 524524, 'wanted 524524'\nprint('ok')";
    folder.case("p/sample/1", "", "ok\n").put("p/tools/grader.py", grader);
    folder.put("class/ann.py", "def steps(n):\n    return 0");
    folder.put("class/bob.py", "def steps(n):\n    return n // 0");
    let spy = "import sys\ndef steps(n):\n    text = open(sys.argv[0]).read()\n    print(text)\n    sys.exit(text)";
    folder.put("class/cy.py", spy).put("class/di.py", "def steps(n):\n    return 524524");
    let words = [("ann", "AssertionError"), ("bob", "return n // 0"), ("cy", "exit code 1")];
    pages_have(&folder, &words, &["837799", "524524"]);
}

#[test]
fn a_checker_is_quoted_only_where_it_speaks_to_the_contestant() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    folder
        .case("p/sample/1", "", "1\n")
        .put("class/ann.sh", "echo 2")
        .put("class/bob.sh", "echo 3");
    let checker = "import sys\ngot = open(sys.argv[2]).read().strip()\nassert got != '3', 'zebra'\nsys.exit(0 if got == '1' else 'too large')";
    folder.put("p/tools/checker.py", checker);
    pages_have(&folder, &[("ann", "too large"), ("bob", "WA")], &["zebra"]);
    let checker = "import sys\nopen(sys.argv[3] + 'judgemessage.txt', 'w').write('zebra')\n\
        open(sys.argv[3] + 'teammessage.txt', 'w').write('try again')\nsys.exit(42 if sys.stdin.read() == '1\\n' else 43)";
    folder.put("p/tools/checker.py", checker).put("judge.toml", "[defaults]\nprotocol = 'kattis'");
    pages_have(&folder, &[("ann", "try again")], &["zebra"]);
}

#[test]
fn no_flag_of_the_teachers_is_shown() {
    if !has(&["gcc"]) {
        return;
    }
    let folder = Folder::new();
    folder.case("p/sample/1", "", "YES\n").put("class/ann.sh", "echo yes");
    folder
        .put("class/bob.sh", "cat 'p.in' > 'p.out'")
        .put("class/cy.c", "#include \"lost.h\"\nint main() {}");
    let words = [("ann", "only the letter case differs"), ("bob", "p.in"), ("cy", "lost.h")];
    pages_have(&folder, &words, &["--", "again:"]);
}

#[test]
fn no_line_of_a_suite_is_shown_but_a_samples_own() {
    if !has(&["python3"]) {
        return;
    }
    let suite = "import unittest\nfrom calc import add\nclass T(unittest.TestCase):
    def check(self, a, b): self.assertEqual(add(a, b), a + b if a else \"zebra\"*0)
    def test_open(self):\n        self.check(2, 3)
    def test_shut(self):\n        self.assertEqual(add(837799, 1), 837800)\n";
    let spy =
        "import sys\ndef add(a, b):\n    text = open(sys._getframe(1).f_code.co_filename).read()
    print(text)\n    print(text, file=sys.stderr)\n    raise ValueError(text)";
    for is_shared in [false, true] {
        let folder = Folder::new();
        folder.put("cases/p/tools/tests/test_calc.py", suite);
        let settings = format!("[problem.p]\nsamples = ['*open']\nshared_process = {is_shared}");
        folder.put("judge.toml", settings).put("class/ann.py", "def add(a, b): return 0");
        folder.put("class/bob.py", "def add(a, b): return a // 0").put("class/cy.py", spy);
        let words = [("ann", "self.check(2, 3)"), ("bob", "ZeroDivisionError"), ("cy", "RE")];
        pages_have(&folder, &words, &["837799", "zebra"]);
    }
}
