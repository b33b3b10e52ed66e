//! A folder is the same program whether it is run as a submission or graded as a student's work.

use crate::support::*;

/// A folder's files with their texts, and the verdict that it must get on a case whose answer is 3.
type Layout<'a> = (&'a str, &'a [(&'a str, &'a str)]);

#[track_caller]
fn check(tool: &str, layouts: &[Layout]) {
    if !has(&[tool]) {
        return;
    }
    let (folder, mut run) = (Folder::new(), String::from("run sum"));
    folder.case("sum/1", "1 2\n", "3\n");
    for (student, (_, files)) in layouts.iter().enumerate() {
        for (name, text) in *files {
            folder.put(&format!("class/s{student}/{name}"), text);
        }
        run += &format!(" -s class/s{student}");
    }
    let verdicts = Vec::from_iter(layouts.iter().map(|(verdict, _)| *verdict)).join(" ");
    folder.json("grade class sum --time 20s").gets(&verdicts);
    folder.json(&format!("{run} --time 20s")).gets(&verdicts);
}

#[test]
fn c() {
    let main =
        "#include <stdio.h>\n#include \"lib.h\"\nint main() { printf(\"%d\", add(1, 2) + zero); }";
    let (main, header) = (("main.c", main), ("lib.h", "int add(int, int);\nextern int zero;"));
    let (add, zero) = ("int add(int a, int b) { return a + b; }", ("globals.c", "int zero = 0;"));
    let (wrong, other) = ("int add(int a, int b) { return 0; }", "int main() { return 0; }");
    let whole =
        "#include <stdio.h>\n#include \"part.c\"\nint main() { printf(\"%d\", add(1, 2)); }";
    check(
        "gcc",
        &[
            ("AC", &[main, header, zero, ("lib.c", add), ("scrap.c", "broken")]),
            ("AC", &[main, header, zero, ("lib.c", add), ("another.c", other)]),
            ("AC", &[main, header, zero, ("src/maths.c", add), ("old/maths.c", wrong)]),
            ("AC", &[("sum.c", whole), ("part.c", add), ("main.c", other)]),
            ("WA", &[main, header, zero, ("lib.c", wrong), ("lib_backup.c", add)]),
            ("CE", &[main, header, zero]),
        ],
    );
}

#[test]
fn cpp() {
    let main = "#include <cstdio>\n#include \"inc/n.hpp\"\nint main() { std::printf(\"%d\", (N(1) + N(2)).v); }";
    let files = [
        ("work.cpp", main),
        ("inc/n.hpp", "struct N { int v; N(int); };\nN operator+(N, N);"),
        ("make.cc", "#include \"inc/n.hpp\"\nN::N(int v) : v{v} {}"),
        ("src/plus.cpp", "#include \"../inc/n.hpp\"\nN operator+(N a, N b) { return a.v + b.v; }"),
        ("brute.cpp", "int main() {}"),
        ("notes.cpp", "void idea() { broken }"),
    ];
    check("g++", &[("AC", &files)]);
}

#[test]
fn java() {
    let main = "class App { public static void main(String[] a) { System.out.println(Aid.N); } }";
    let self_testing = "class Aid { static int N = 3; public static void main(String[] a) {} }";
    let (imports, packaged) = (
        format!("import util.Aid; {main}"),
        "package util; public class Aid { public static int N = 3; }",
    );
    check(
        "javac",
        &[
            ("AC", &[("Main.java", main), ("Parts.java", self_testing), ("Scrap.java", "broken")]),
            (
                "AC",
                &[
                    ("src/App.java", &imports),
                    ("src/util/Aid.java", packaged),
                    ("old/App.java", main),
                ],
            ),
        ],
    );
}

#[test]
fn python() {
    let work = ("work.py", "from lib.aid import N\nprint(N)");
    let aid = ("lib/aid.py", "N = 3");
    check(
        "python3",
        &[
            ("AC", &[work, aid, ("zzz.py", "broken ("), ("test_work.py", "import work\nassert 0")]),
            ("AC", &[("sum.py", work.1), aid, ("main.py", "print(0)"), ("build.sh", "exit 1")]),
            ("AC", &[("a.py", "print(0)"), ("main.py", "print(3)")]),
            ("AC", &[("main.py", "broken ("), ("other.py", "print(3)")]),
            ("AC", &[("sum.py", "print(open('a.in').read())"), ("a.in", "3")]),
            ("CE", &[("sum.py", "broken ("), ("other.py", "print(3)")]),
        ],
    );
}
