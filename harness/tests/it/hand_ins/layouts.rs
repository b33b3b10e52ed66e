//! Students' files as they really hand them in. Each student's name says what is special about theirs.

use serde_json::Value;

use crate::support::*;

/// A student's name, the verdict that they must get on `sum`, and their files. A name that ends
/// with a slash is an empty folder.
type Layout<'a> = (&'a str, &'a str, &'a [(&'a str, &'a str)]);

fn with_class(layouts: &[Layout]) -> Folder {
    let folder = Folder::new();
    folder.put("judge.toml", "[defaults]\ntime = '20s'");
    folder.case("cases/sum/1", "1 2\n", "3\n").case("cases/sum/2", "20 22\n", "42\n");
    for (student, _, files) in layouts {
        for (name, text) in *files {
            let name = format!("class/{student}/{name}");
            if name.ends_with('/') {
                std::fs::create_dir_all(folder.path(&name)).unwrap();
            } else {
                folder.put(&name, text);
            }
        }
    }
    folder
}

/// Also runs the command that is shown for the first failed case, which must give its verdict again.
#[track_caller]
pub fn expect(folder: &Folder, line: &str, expected: &[(&str, &str)]) -> Run {
    let run = folder.json(line);
    let results = run.report()["results"].take();
    for (student, verdicts) in expected {
        let own = results.as_array().unwrap().iter().filter(|one| one["student"] == *student);
        let own = Value::from_iter(own.cloned());
        assert_eq!(column(&own, "verdict").join(" "), *verdicts, "{student}: {own:#}");
        let cases = own[0]["cases"].as_array().unwrap();
        if let Some(case) = cases.iter().find(|case| case["detail"]["again"].is_string()) {
            let again = case["detail"]["again"].as_str().unwrap().strip_prefix("judge ").unwrap();
            folder.json(again).gets(case["verdict"].as_str().unwrap());
        }
    }
    run
}

#[track_caller]
fn check(tool: &str, layouts: &[Layout]) {
    if has(&[tool]) {
        let expected = Vec::from_iter(layouts.iter().map(|(name, verdict, _)| (*name, *verdict)));
        expect(&with_class(layouts), "grade class", &expected);
    }
}

const SUM_PY: &str = "print(sum(map(int, input().split())))";

/// Prints the sum, plus the number that `zero` gives.
fn adding(before: &str, zero: &str) -> String {
    format!("{before}\nprint(sum(map(int, input().split())) + int({zero}))")
}

#[test]
fn python_modules_and_data() {
    let computed = adding("import importlib\nm = importlib.import_module('plug' + 'in')", "m.N");
    let on_path = adding("import sys\nsys.path.append('../shared')\nimport aid", "aid.N");
    let counts = "import os\nos.chdir(os.path.dirname(__file__))\nopen('log.txt', 'a').write('x')";
    let database =
        "import sqlite3\ndb = sqlite3.connect('big.db')\ndb.execute('create table t(a)')";
    let optional = "import os, sys\nif os.path.exists('input.txt'): sys.stdin = open('input.txt')";
    check(
        "python3",
        &[
            ("computed-import", "AC", &[("sum.py", &computed), ("plugin.py", "N = 0")]),
            ("path-above", "AC", &[("src/sum.py", &on_path), ("shared/aid.py", "N = 0")]),
            (
                "project-imports",
                "AC",
                &[
                    ("lab/app/sum.py", &adding("from app.aid import N\nimport top", "N + top.N")),
                    ("lab/app/aid.py", "N = 0"),
                    ("lab/top.py", "N = 0"),
                ],
            ),
            (
                "data-above",
                "AC",
                &[
                    ("src/sum.py", &adding("open('data/n')", "open('../data/n').read()")),
                    ("data/n", "0"),
                ],
            ),
            (
                "globbed",
                "AC",
                &[
                    ("sum.py", &adding("import glob", "len(glob.glob('t/*')) - 2")),
                    ("t/a.in", ""),
                    ("t/b", ""),
                ],
            ),
            (
                "windows-paths",
                "AC",
                &[
                    ("sum.py", &adding("open('N.TXT')", r"open('Data\\n.txt').read()")),
                    ("n.txt", ""),
                    ("data/n.txt", "0"),
                ],
            ),
            (
                "lists-its-folder",
                "AC",
                &[
                    (
                        "src/sum.py",
                        &adding("import glob", "len(glob.glob('**/*.txt', recursive=True)) - 1"),
                    ),
                    ("src/a.txt", ""),
                    ("notes.txt", ""),
                ],
            ),
            (
                "src-layout",
                "AC",
                &[
                    ("main.py", &adding("from calc import N", "N")),
                    ("src/calc/__init__.py", "N = 0"),
                ],
            ),
            ("hidden-file", "AC", &[("sum.py", &adding("", "open('.env').read()")), (".env", "0")]),
            (
                "hidden-folder",
                "AC",
                &[
                    ("sum.py", &adding("", "open('.data/n').read()")),
                    (".data/n", "0"),
                    (".tmp/n", ""),
                    (".files-read/n", ""),
                ],
            ),
            ("hidden-copy", "WA", &[("sum.py", "print(0)"), (".copies/sum.py", &adding("", "0"))]),
            ("empty-folder", "AC", &[("sum.py", &adding("open('out/a', 'w')", "0")), ("out/", "")]),
            (
                "fresh-each-case",
                "AC",
                &[("sum.py", &adding(counts, "len(open('log.txt').read()) - 2")), ("log.txt", "x")],
            ),
            (
                "large-and-written",
                "AC",
                &[
                    ("sum.py", &adding(&format!("{database}\nopen('big', 'a').write('x')"), "0")),
                    ("big", &" ".repeat(3 << 20)),
                ],
            ),
            ("input-left-over", "AC", &[("sum.py", &adding(optional, "0")), ("input.txt", "1 2")]),
            (
                "input-is-data",
                "AC",
                &[("sum.py", &adding("", "open('input.txt').read()")), ("input.txt", "0")],
            ),
            (
                "input-is-data-and-half-right",
                "WA",
                &[("sum.py", "print(open('input.txt').read())"), ("input.txt", "3")],
            ),
            (
                "reads-a-classmate",
                "RE",
                &[("sum.py", "exec(open('../hidden-file/sum.py').read())"), ("a", "")],
            ),
        ],
    );
}

#[test]
fn a_program_is_started_from_each_folder_that_its_author_may_have_used() {
    let globbing = adding("import glob", "open(glob.glob('*.csv')[0]).read()");
    let counting = adding("import glob, aid", "len(glob.glob('**/*.csv', recursive=True)) - 2");
    let (listing, reading) =
        (adding("import os", "len(os.listdir()) - 1"), adding("", "open('data/n').read()"));
    check(
        "python3",
        &[
            ("globs-root", "AC", &[("src/sum.py", &globbing), ("src/a.md", ""), ("n.csv", "0")]),
            ("lists-own", "AC", &[("src/sum.py", &listing), ("README.md", "")]),
            ("same-name", "AC", &[("src/sum.py", &reading), ("src/data/m", ""), ("data/n", "0")]),
            (
                "imports-from-root",
                "AC",
                &[("src/sum.py", &counting), ("aid.py", ""), ("a.csv", ""), ("data/b.csv", "")],
            ),
            (
                "outer-module-hides-a-library",
                "AC",
                &[
                    ("lab/sum.py", &adding("import colorsys", "colorsys.ONE_THIRD")),
                    ("colorsys.py", ""),
                ],
            ),
            (
                "half-right-in-root",
                "WA",
                &[("src/sum.py", "print(open('n').read())"), ("src/n", "0"), ("n", "3")],
            ),
            ("in-environment", "JE", &[("venv/pyvenv.cfg", ""), ("venv/Scripts/sum.py", SUM_PY)]),
            ("zip-without-extension", "JE", &[("homework", "PK\x03\x04\0")]),
            ("only-a-document", "SKIP", &[("sum.docx", "PK\x03\x04\0")]),
        ],
    );
}

#[test]
fn a_python_program_may_be_a_module_of_its_package() {
    if !has(&["python3"]) {
        return;
    }
    let [near, above, named, member] =
        ["from .aid import N", "from ..aid import N", "from src.aid import N", "from src import N"]
            .map(|line| adding(line, "N"));
    let by_folder = adding("open('../src/n')", "open('src/n').read()");
    let spawning = "from .aid import N\nimport multiprocessing as m\ndef add(a, b): print(int(a) + int(b) + N)\n\
        if __name__ == '__main__': m.get_context('spawn').Process(target=add, args=input().split()).start()";
    let layouts: &[Layout] = &[
        ("spawning", "AC", &[("app/sum.py", spawning), ("app/aid.py", "N = 0")]),
        ("relative", "AC", &[("app/__main__.py", &near), ("app/aid.py", "N = 0")]),
        ("above", "AC", &[("app/cli/sum.py", &above), ("app/aid.py", "N = 0"), ("README", "")]),
        ("named", "AC", &[("src/main.py", &named), ("src/aid.py", "N = 0")]),
        (
            "initialised",
            "AC",
            &[
                ("src/sum.py", &format!("from src import aid\n{member}")),
                ("src/__init__.py", "from .aid import N"),
                ("src/aid.py", "N = 0"),
            ],
        ),
        (
            "indented",
            "AC",
            &[("app/sum.py", &format!("if 1:\n    {near}")), ("app/aid.py", "N = 0")],
        ),
        ("member", "AC", &[("src/sum.py", &member), ("src/__init__.py", "N = 0")]),
        (
            "folder-by-computed-name",
            "AC",
            &[("src/sum.py", &adding("", "open('../s' + 'rc/n').read()")), ("src/n", "0")],
        ),
        ("data-by-folder", "AC", &[("src/sum.py", &by_folder), ("src/n", "0")]),
        (
            "deep",
            "AC",
            &[
                ("src/app/sum.py", &adding("import src.app.aid as m", "m.N")),
                ("src/app/aid.py", "N = 0"),
            ],
        ),
        (
            "namesake-module",
            "AC",
            &[
                ("src/sum.py", &member),
                ("src/src.py", "N = 0"),
                ("src/__init__.py", ""),
                ("README", ""),
            ],
        ),
        (
            "namesake-package",
            "AC",
            &[("src/sum.py", &adding("from src.src import N", "N")), ("src/src.py", "N = 0")],
        ),
        ("standard", "AC", &[("random/sum.py", &adding("import random", "random.randint(0, 0)"))]),
        ("missing", "RE", &[("app/sum.py", &near)]),
    ];
    let expected = Vec::from_iter(layouts.iter().map(|(name, verdict, _)| (*name, *verdict)));
    for line in ["grade class", "grade class --ignore-prompts"] {
        expect(&with_class(layouts), line, &expected);
    }
}

#[test]
fn python_choices() {
    let guarded = format!("def f(): pass\nif __name__ == '__main__': {SUM_PY}");
    check(
        "python3",
        &[
            ("ide-template", "AC", &[("main.py", "print('Hi')"), ("homework.py", SUM_PY)]),
            ("called-test", "AC", &[("main.py", "print('Hi')"), ("test.py", SUM_PY)]),
            ("empty-starter", "AC", &[("sum.py", "# Write here"), ("mine.py", SUM_PY)]),
            ("imported-by-demo", "AC", &[("work.py", &guarded), ("demo.py", "import work")]),
            ("second-version", "AC", &[("sum.py", "print(3)"), ("sum_v2.py", SUM_PY)]),
            (
                "helper-named-like-a-version",
                "AC",
                &[("sum.py", &adding("from sum_new import N", "N")), ("sum_new.py", "N = 0")],
            ),
            (
                "helper-of-a-helper",
                "AC",
                &[
                    ("main.py", &adding("from aid import N", "N")),
                    ("aid.py", "from main_v2 import N"),
                    ("main_v2.py", "N = 0"),
                ],
            ),
            (
                "named-only-defines",
                "AC",
                &[("main.py", SUM_PY), ("sum_utils.py", "N = 0\ndef f():\n  g()")],
            ),
            (
                "named-is-a-member",
                "AC",
                &[
                    ("main.py", &adding("from lib import sum as s", "s.N")),
                    ("lib/sum.py", "N = 0\nassert 1"),
                ],
            ),
            (
                "draft-with-helper",
                "AC",
                &[("draft.py", &adding("import aid", "aid.N")), ("aid.py", "N = 0")],
            ),
            ("newest-is-worse", "WA", &[("sum.py", SUM_PY), ("sum (1).py", "print(3)")]),
            ("named-is-wrong", "WA", &[("sum.py", "print(3)"), ("other.py", SUM_PY)]),
            ("text-beside-source", "AC", &[("sum.py", "print(3)"), ("sum.py.txt", SUM_PY)]),
        ],
    );
}

#[test]
fn java() {
    let main = |head: &str, zero: &str| {
        format!(
            "{head} public class Main {{ public static void main(String[] a) throws Exception {{
            var in = new java.util.Scanner(System.in);
            System.out.println(in.nextInt() + in.nextInt() + {zero}); }} }}"
        )
    };
    let eclipse =
        main("package hw;", "new java.util.Scanner(new java.io.File(\"n.txt\")).nextInt()");
    let maven = main("package a.b;", "(Main.class.getResourceAsStream(\"/n\").read() - 48)");
    check(
        "javac",
        &[
            (
                "eclipse",
                "AC",
                &[
                    ("Lab/src/hw/Main.java", &eclipse),
                    ("Lab/n.txt", "0"),
                    ("Lab/bin/hw/Main.class", "stale"),
                    ("Lab/.classpath", ""),
                ],
            ),
            (
                "maven",
                "AC",
                &[
                    ("pom.xml", ""),
                    ("src/main/java/a/b/Main.java", &maven),
                    ("src/main/resources/n", "0"),
                    ("src/test/java/a/b/MainTest.java", "import org.junit.Test; class MainTest {}"),
                ],
            ),
            (
                "bluej",
                "AC",
                &[
                    ("Main.java", &main("", "Aid.N")),
                    ("Aid.java", "class Aid { static int N = 0; }"),
                    ("Aid.class", "stale"),
                    ("package.bluej", ""),
                ],
            ),
        ],
    );
}

#[test]
fn c_and_cpp() {
    let main = |head: &str, zero: &str| {
        format!(
            "#include <stdio.h>\n{head}\nint main() {{ int a, b; scanf(\"%d %d\", &a, &b);
            printf(\"%d\", a + b + {zero}); }}"
        )
    };
    let (uses_zero, zero) = (main("#include \"zero.h\"", "zero()"), "int zero() { return 0; }");
    let header = "int zero();";
    check(
        "g++",
        &[
            (
                "makefile",
                "AC",
                &[
                    ("src/main.c", &uses_zero),
                    ("src/z.c", zero),
                    ("include/zero.h", header),
                    ("Makefile", ""),
                ],
            ),
            (
                "wrong-helper",
                "WA",
                &[("main.c", &uses_zero), ("z.c", "int zero() { return 1; }"), ("zero.h", header)],
            ),
            (
                "defined-by-macro",
                "AC",
                &[
                    ("main.c", &uses_zero),
                    ("parts.c", "#define GIVE(f) int f() { return 0; }\nGIVE(zero)"),
                    ("zero.h", header),
                ],
            ),
            (
                "included-table",
                "AC",
                &[("sum.c", &main("int z =\n#include \"z.def\"\n;", "z")), ("z.def", "0")],
            ),
            (
                "folder-called-program",
                "AC",
                &[("program/sum.c", &main("", "fgetc(fopen(\"n\", \"r\")) - 48")), ("n", "0")],
            ),
            (
                "c-from-cpp",
                "AC",
                &[
                    ("main.cpp", &main("extern \"C\" int zero();", "zero()")),
                    ("z.c", "int zero() { int new = 0; return new; }"),
                ],
            ),
            ("header-in-other-case", "AC", &[("main.c", &uses_zero), ("Zero.h", zero)]),
            ("c-as-cpp", "AC", &[("main.cpp", &main(header, "zero()")), ("z.c", zero)]),
            ("two-mains", "AC", &[("a.c", "int main() { broken }"), ("b.c", &main("", "0"))]),
            (
                "executable-called-list",
                "AC",
                &[
                    ("sum.cpp", &main("#include <list>", "0")),
                    ("list", "\x7fELF"),
                    ("time.h", "#error mine"),
                ],
            ),
        ],
    );
}

#[test]
fn javascript() {
    let main = |head: &str, zero: &str| {
        format!(
            "{head}\nconst [a, b] = fs.readFileSync(0, 'utf8').split(' ').map(Number);
            console.log(a + b + {zero});"
        )
    };
    let head = "const fs = require('fs');";
    check(
        "node",
        &[
            (
                "type-module",
                "AC",
                &[
                    ("package.json", r#"{"type": "module"}"#),
                    ("src/index.js", &main("import fs from 'fs'; import {n} from './n.js';", "n")),
                    ("src/n.js", "export const n = 0;"),
                ],
            ),
            ("greedy", "MLE", &[("src/a.js", "for (let a = []; ; ) a.push({})"), ("README", "")]),
            (
                "json",
                "AC",
                &[("sum.js", &main(head, "require(`./${'n'}`).n")), ("n.json", r#"{"n": 0}"#)],
            ),
            (
                "package",
                "AC",
                &[
                    ("app.js", &main(head, "require('zero')")),
                    ("node_modules/zero/index.js", "module.exports = 0"),
                ],
            ),
        ],
    );
}

#[test]
fn files_that_name_no_problem_are_run_on_each() {
    let (right, twice) = (SUM_SH, "read n; echo $((2 * n))");
    let folder = with_class(&[
        ("both", "", &[("ex1.sh", twice), ("ex2.sh", right)]),
        // It passes one case of `sum` by luck.
        ("lucky", "", &[("a.sh", "read a b; [ -z $b ] && echo $((2 * a)) || echo 3")]),
        ("half", "", &[("a.sh", "echo 3"), ("twice.sh", twice)]),
    ]);
    folder.case("cases/twice/1", "4\n", "8\n");
    let expected = [("both", "AC AC"), ("lucky", "SKIP AC"), ("half", "WA AC")];
    expect(&folder, "grade class", &expected).says("took ex2.sh, not ex1.sh: each was run");
}

#[test]
fn the_file_that_serves_a_function_or_a_grader_is_graded() {
    if !has(&["python3", "gcc"]) {
        return;
    }
    let both = "def add(a, b): return a + b\ndef neg(a): return -a";
    let folder = Folder::new();
    folder.put("judge.toml", "[problem.add]\nfunction = 'add'\n[problem.neg]\nfunction = 'neg'");
    folder.case("cases/add/1", "1\n2\n", "3\n").case("cases/neg/1", "1\n", "-1\n");
    folder.put("class/one-file/lab.py", both).put("class/named-after-one/add.py", both);
    folder
        .put("class/tried/maths.py", both)
        .put("class/tried/add.py", "import maths\nmaths.add(1, 2)");
    folder.put("class/only-add/lab.py", "def add(a, b): return a + b");
    let all = ["one-file", "named-after-one", "tried"].map(|student| (student, "AC AC"));
    expect(&folder, "grade class", &[&all[..], &[("only-add", "AC SKIP")]].concat());

    let grader =
        "#include <stdio.h>\nint add(int, int);\nint main() { printf(\"%d\", add(1, 2)); }";
    let folder = with_class(&[
        (
            "own-main",
            "",
            &[("main.c", "int main() {}"), ("work.c", "int add(int a, int b) { return 3; }")],
        ),
        ("other", "", &[("a.c", "int add(int a, int b) { return 0; }"), ("plot.py", "print(3)")]),
    ]);
    folder.case("p/1", "", "3").put("p/tools/grader.c", grader);
    expect(&folder, "grade class p", &[("own-main", "AC"), ("other", "WA")]);

    let (add, plus) = ("def add(a, b): return a + b", "def plus(a, b): return a + b");
    let importing = "from solution_v2 import plus\ndef add(a, b): return plus(a, b)";
    let folder = with_class(&[
        ("helper", "", &[("solution.py", importing), ("solution_v2.py", plus)]),
        ("unrelated", "", &[("solution.py", add), ("solution_v2.py", plus)]),
        ("worse", "", &[("solution.py", add), ("solution_v2.py", "def add(a, b): return 0")]),
    ]);
    folder
        .case("p/1", "", "3")
        .put("p/tools/grader.py", "from solution import add\nprint(add(1, 2))");
    expect(&folder, "grade class p", &[("helper", "AC"), ("unrelated", "AC"), ("worse", "WA")]);
}

#[test]
fn a_folder_that_is_run_again_starts_from_the_same_file() {
    let folder = with_class(&[("a", "", &[("main.sh", "exit 1"), ("work.sh", "echo 3")])]);
    let result = folder.json("run sum -s class/a").gets("WA").result();
    let again = result["cases"][1]["detail"]["again"].as_str().unwrap();
    folder.json(again.strip_prefix("judge ").unwrap()).gets("WA");
}

#[test]
fn the_newer_of_two_archives_wins_even_if_it_is_worse() {
    let dated = |day: u8, text: &str| {
        let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        let time = zip::DateTime::from_date_and_time(2024, 1, day, 9, 0, 0).unwrap();
        let options = zip::write::SimpleFileOptions::default().last_modified_time(time);
        zip.start_file("sum.sh", options).unwrap();
        std::io::Write::write_all(&mut zip, text.as_bytes()).unwrap();
        zip.finish().unwrap().into_inner()
    };
    let folder = with_class(&[]);
    folder.put("class/ann/a.zip", dated(1, "echo 3")).put("class/ann/b.zip", dated(2, SUM_SH));
    folder.put("class/bob/a.zip", dated(1, SUM_SH)).put("class/bob/b.zip", dated(2, "echo 3"));
    expect(&folder, "grade class", &[("ann", "AC"), ("bob", "WA")])
        .says("it is the newest version");
}

#[test]
fn an_archive_and_the_files_beside_it_are_one_hand_in() {
    let reads = format!("cat data/n || exit; {SUM_SH}");
    let folder = with_class(&[("ann", "", &[("data/n", "")]), ("bob", "", &[("sum.sh", &reads)])]);
    folder.put("class/ann/hw.zip", zip(&[("hw/sum.sh", reads.as_bytes())]));
    folder.put("class/bob/data.zip", zip(&[("data/n", b"")]));
    folder.put("class/cy.zip", zip(&[("sum.sh", b"cat node_modules/a"), ("node_modules/a", b"3")]));
    folder.put("class/di/code.zip", zip(&[("sum.sh", reads.as_bytes())]));
    folder.put("class/di/data.zip", zip(&[("data/n", b"")]));
    folder.put("class/ed/sum.sh", ". ./aid.sh; add");
    folder
        .put("class/ed/lib.zip", zip(&[("aid.sh", format!("add() {{\n{SUM_SH}\n}}").as_bytes())]));
    let expected = [("ann", "AC"), ("bob", "AC"), ("cy", "WA"), ("di", "AC"), ("ed", "AC")];
    expect(&folder, "grade class", &expected);
    assert!(!folder.path("class/bob/data").exists());
}

#[test]
fn the_copy_holds_no_answer_and_nothing_of_another_student() {
    let folder = with_class(&[
        ("links", "", &[("sum.sh", "cat a b/1.ans c.h d/*")]),
        ("other", "", &[("sum.sh", "echo 3"), ("c.h", "3")]),
    ]);
    folder.link("class/links/a", "../../cases/sum/1.ans").link("class/links/b", "../../cases/sum");
    folder.link("class/links/c.h", "../other/c.h").link("class/links/d", "../other");
    let case = &expect(&folder, "grade class", &[("links", "RE")]).result()["cases"][0];
    assert_eq!(case["detail"]["stderr"].as_str().unwrap().matches("No such file").count(), 4);

    // The working folder is swapped for a link to the answers, which have the output's name.
    let cases = folder.path("cases/sum").display().to_string();
    folder.put("class/links/src/sum (2).sh", format!("cd ..; mv src gone; ln -s {cases} src"));
    expect(&folder, "grade class --case 1 --output-file 1.ans", &[("links", "WA")]);

    let folder = with_class(&[]);
    folder.put("work.sh", "find . -name '*.ans' | grep . || echo 3");
    folder.json("run sum --case 1 -s .").gets("AC");
}

#[test]
fn what_the_judge_leaves_unopened_leaves_the_mark_open() {
    let folder = with_class(&[
        ("film", "", &[("sum.sh", SUM_SH)]),
        ("foreign", "", &[("work.lua", "print(3)")]),
        ("jar", "", &[("sum.jar", "PK\0")]),
        ("essay", "", &[("notes.txt", "I was ill")]),
        ("right", "", &[("sum.sh", SUM_SH), ("more.rar", "Rar!\x1a\x07")]),
        ("wrong", "", &[("sum.sh", "echo 3"), ("more.rar", "Rar!\x1a\x07")]),
    ]);
    let film = std::fs::File::create(folder.path("class/film/demo.mp4")).unwrap();
    film.set_len(1 << 40).unwrap();
    for at in 0..21 {
        folder.put(&format!("class/many/ex{at}.sh"), "");
    }
    let expected = [
        ("film", "JE"),
        ("foreign", "JE"),
        ("jar", "JE"),
        ("essay", "SKIP"),
        ("right", "AC"),
        ("wrong", "JE"),
        ("many", "JE"),
    ];
    expect(&folder, "grade class", &expected).exits(3).says("passes the limit of 256 MiB");
}

#[test]
fn a_lone_script_may_write_beside_itself_and_imports_no_other_problems_solver() {
    if !has(&["python3"]) {
        return;
    }
    let folder = with_class(&[]);
    folder.case("cases/queue/1", "", "1").put("queue.py", "print(1)");
    let source = "from queue import Queue\nopen(__file__ + '.log', 'x')";
    folder.put("sum.py", adding(source, "0")).json("run sum.py").gets("AC");
    folder.json("run").gets("AC AC");
}
