use std::path::Path;

use super::*;
use crate::{built_in_languages, language_of};

const MAIN: &str = "int main() { return add(1, 2); }";
const ADD: &str = "int add(int a, int b) { return a + b; }";

fn with_finder<T>(
    (purpose, need): (Purpose, &Need),
    texts: &[(&str, &str)],
    ask: impl Fn(&ProgramFinder) -> T,
) -> T {
    let languages = &built_in_languages();
    let file = |&(name, _): &(_, _)| SourceFile {
        path: Path::new(name),
        name,
        language: language_of(languages, name.as_ref(), b""),
        root: Some("".as_ref()),
        fit: Some(Fit::by_name(name, "sum")),
    };
    let files = &Vec::from_iter(texts.iter().map(file));
    let read = &|path: &Path| texts.iter().find(|(name, _)| path == *name).unwrap().1.to_owned();
    ask(&ProgramFinder { languages, files, purpose, need, read })
}

/// The names of the likeliest program's files, with the main one first.
fn found_for(purpose: Purpose, texts: &[(&str, &str)]) -> String {
    with_finder((purpose, &Need::Main), texts, |finder| {
        let main = finder.starts().candidates[0];
        let units = finder.units(main).into_iter().map(|unit| unit.name);
        let others = units.filter(|name| *name != main.name);
        Vec::from_iter([main.name].into_iter().chain(others)).join(" ")
    })
}

fn candidates(need: &Need, texts: &[(&str, &str)]) -> String {
    with_finder((Purpose::Submission("sum"), need), texts, |finder| {
        Vec::from_iter(finder.starts().candidates.iter().map(|file| file.name)).join(" ")
    })
}

#[test]
fn only_what_is_known_rules_a_file_out() {
    for (names, expected) in [
        ("hw.py main.py test.py", "main.py hw.py test.py"),
        ("main.py sum.py test_sum.py", "sum.py"),
        ("my_sum.py sum.py sum2.py", "sum.py my_sum.py sum2.py"),
        ("sum.py sum_v2.py sum_v3.py", "sum_v3.py"),
        ("old/a.py run.sh work.py", "work.py"),
        ("mine.py starter/sum.py", "starter/sum.py mine.py"),
        ("starter/mine.py starter/sum.py", "starter/sum.py"),
        ("ex-1.py ex-2.py", "ex-1.py ex-2.py"),
    ] {
        let texts = Vec::from_iter(names.split(' ').map(|name| (name, "x")));
        assert_eq!(candidates(&Need::Main, &texts), expected);
    }
    for (script, expected) in [("python3 *.py", "plot.py"), ("expr 1 + 2", "plot.py work.sh")] {
        assert_eq!(candidates(&Need::Main, &[("plot.py", "x"), ("work.sh", script)]), expected);
    }
    let imported = [("main.py", "import sum"), ("sum.py", "x")];
    assert_eq!(candidates(&Need::Main, &imported), "main.py sum.py");
    assert_eq!(candidates(&Need::Main, &[("a.py", "x"), ("sum.py", "# to do")]), "a.py");
}

#[test]
fn a_candidate_can_serve_the_task() {
    let files = [("a.py", "x"), ("sum.py", "import z\nprint(z.add(1))"), ("z.py", "def add(a): 1")];
    assert_eq!(candidates(&Need::Function("add".into()), &files), "z.py sum.py");
    let files = [("a.py", "x"), ("sum.c", MAIN), ("z.c", ADD)];
    let need = Need::Types(vec!["A".into(), "B".into()]);
    let classes = [("A.java", "class A {}"), ("B.java", "class B {}"), ("z.java", "class B {}")];
    assert_eq!(candidates(&need, &classes[..2]), "A.java");
    assert_eq!(candidates(&need, &classes), "B.java z.java");
    assert_eq!(candidates(&Need::Grader(vec!["grader.c".into()]), &files), "z.c sum.c");
}

#[track_caller]
fn finds(expected: &str, texts: &[(&str, &str)]) {
    assert_eq!(found_for(Purpose::Submission("sum"), texts), expected);
}

#[test]
fn the_likeliest_file_starts_the_program() {
    finds("b.c", &[("a.c", "// main()"), ("b.c", MAIN)]);
    finds("work.c", &[("brute.c", MAIN), ("work.c", MAIN)]);
    finds("Sum.c", &[("Sum.c", MAIN), ("main.c", MAIN)]);
    finds("sum (2).py", &[("sum (2).py", "x"), ("sum.py", "x")]);
    finds("z.py", &[("__init__.py", "x"), ("a.py", "x"), ("run.sh", "x"), ("z.py", "import a")]);
    finds("a.py", &[("a.py", "x"), ("test_a.py", "import a"), ("z.py", "# import a")]);
    finds("z.ml a.ml", &[("a.ml", "let n = 1"), ("b.ml", ""), ("z.ml", "let () = f A.n")]);
}

#[test]
fn a_c_source_is_built_only_if_the_program_needs_it() {
    finds("m.c lib.c", &[("lib.c", ADD), ("m.c", MAIN), ("scrap.c", "broken")]);
    finds("m.c add.c", &[("a.c", ADD), ("add.c", ADD), ("m.c", MAIN), ("old/add.c", ADD)]);
    finds("m.c", &[("add.c", ADD), ("m.c", &format!("{ADD} {MAIN}"))]);
    finds("m.c", &[("add.c", ADD), ("m.c", &format!("#include \"add.c\"\n{MAIN}"))]);
    finds("m.c", &[("lib.c", &format!("static {ADD}")), ("m.c", MAIN)]);
    finds("m.c", &[("m.c", MAIN), ("z.c", &format!("{ADD} {MAIN}"))]);
    finds("m.c", &[("g.c", "int n;"), ("m.c", "int main() { int n; return n; }")]);
    let (header, user) =
        ("extern int n[2];\nint add(int, int);", "#include \"x.h\"\nint main() { n; }");
    finds(
        "m.c g.c",
        &[("g.c", "int n[2] = {1, 2};"), ("lib.c", ADD), ("m.c", user), ("x.h", header)],
    );
    let self_testing = format!("{ADD}\n#ifdef TEST\n{MAIN}\n#endif");
    finds("m.c z.c", &[("m.c", &format!("int add(); {MAIN}")), ("z.c", &self_testing)]);
    finds("a.c b.c", &[("a.c", ADD), ("b.c", "void f() {}"), ("c.c", ADD), ("d.c", "broken")]);
}

#[test]
fn members_operators_and_overloads_are_followed() {
    let header = "namespace n { struct P { P(); ~P(); static int k; }; }\n\
                  P operator+(P, P); int f(int); int f(char);";
    let files = [
        ("a.cpp", "n::P::P() : x{1} {}"),
        ("b.cpp", "namespace n { P::~P() {} }"),
        ("c.cc", "int n::P::k = 0;"),
        ("d.cpp", "P operator+(P a, P b) { return a; }"),
        ("e.cpp", "int f(int) { return 1; }"),
        ("g.cpp", "int f(char) { return 2; }"),
        ("h.cpp", "int f(int) { return 3; }"),
        ("main.cpp", "#include \"x.hpp\"\nint main() { f(1); }"),
        ("x.hpp", header),
    ];
    finds("main.cpp a.cpp b.cpp c.cc d.cpp e.cpp g.cpp", &files);
}

#[test]
fn a_class_is_built_if_the_program_names_it() {
    let main = "class M { class Node {} static void main(String[] a) { new Aid(); new Pair(); } }";
    let files = [
        ("Aid.java", "class Aid { static void main(String[] a) {} }"),
        ("Main.java", main),
        ("More.java", "record Pair(int x) {}"),
        ("Scrap.java", "class Node { broken"),
        ("old/Aid.java", "class Aid {}"),
    ];
    finds("Main.java Aid.java More.java", &files);
}

#[test]
fn a_go_package_is_its_folder_without_the_drafts() {
    let files = [
        ("a.go", "package main\nvar n = 1"),
        ("check.go", "package main\nfunc valid(n int) bool { return true }"),
        ("m.go", "package main\nfunc main() { valid(n) }"),
        ("old.go", "broken"),
    ];
    finds("m.go a.go check.go", &files);
}

#[test]
fn a_problems_own_program_is_built_whole() {
    let found = |texts| found_for(Purpose::Packaged, texts);
    let c = [("a.c", "int unused;"), ("b.c", ADD), ("gen.c", "#include \"b.c\"\nint main() {}")];
    assert_eq!(found(&c), "gen.c a.c");
    assert_eq!(found(&[("main.py", "x"), ("sum.py", "x")]), "main.py sum.py");
}
