//! What builds in the user's shell builds here, and a broken toolchain is nobody's mark.

use crate::support::*;

const USES_ADD: &str =
    "#include <stdio.h>\n#include <my/add.h>\nint main() { printf(\"%d\", add(1, 2)); }";
const ADD: &str = "static int add(int a, int b) { return a + b; }\n";

/// A folder whose one case is in `p`.
fn project() -> Folder {
    let folder = Folder::new();
    folder.case("p/1", "1 2\n", "3\n");
    folder
}

fn with_variable(folder: &Folder, name: &str, value: &str, line: &str) -> Run {
    Run::of(folder.command(&format!("{line} --json -")).env(name, value))
}

/// Runs the judge with the folder `tools` first on PATH.
fn with_tools(folder: &Folder, tools: &str, line: &str) -> Run {
    let path = format!("{}:{}", folder.path(tools).display(), std::env::var("PATH").unwrap());
    with_variable(folder, "PATH", &path, line)
}

#[test]
fn search_paths_reach_the_compiler_and_the_program() {
    if !has(&["gcc", "python3"]) {
        return;
    }
    let folder = project();
    folder.put("lib/my/add.h", ADD).put("src/a.c", USES_ADD);
    folder.json("run p -s src/a.c").gets("CE");
    with_variable(&folder, "C_INCLUDE_PATH", "lib", "run p -s src/a.c").gets("AC");
    folder.put("lib/three.py", "N = 3").put("src/a.py", "import three; print(three.N)");
    with_variable(&folder, "PYTHONPATH", "lib", "run p -s src/a.py --cmd 'python3 src/a.py'")
        .gets("AC AC");
}

#[test]
fn a_search_path_that_holds_the_answers_gives_only_sources() {
    if !has(&["gcc", "python3"]) {
        return;
    }
    let folder = project();
    folder.put("my/add.h", ADD).put("src/a.c", USES_ADD).put("class/ann.c", USES_ADD);
    folder.put(
        "src/peek.c",
        "#include <stdio.h>\nint main() { printf(\"%d\",\n#include <p/1.ans>\n); }",
    );
    with_variable(&folder, "CPATH", ".", "run p -s src/a.c -s src/peek.c").gets("AC CE");
    with_variable(&folder, "CPATH", ".", "grade class p").gets("CE").says("--allow-read");
    with_variable(&folder, "CPATH", ".", "grade class p --allow-read my").gets("AC");
    folder.put("src/peek.py", format!("print(open({:?}).read())", folder.path("p/1.ans")));
    with_variable(&folder, "PYTHONPATH", ".:p", "run p -s src/peek.py").gets("RE");
    folder
        .put("p/tools/validator.sh", "")
        .put("p/tools/three.py", "print(3)")
        .put("more/bob.py", "import three");
    with_variable(&folder, "PYTHONPATH", "p/tools", "grade more p").gets("RE");
}

#[test]
fn flags_and_own_build_lines_reach_every_build() {
    if !has(&["gcc"]) {
        return;
    }
    let folder = project();
    folder.put("lib/my/add.h", ADD).put("src/a.c", USES_ADD.replace("1, 2", "ONE, 2"));
    folder.put("judge.toml", "[language.c]\nflags = '-DONE=1 -I lib'");
    folder.json("run p -s src/a.c").gets("AC");
    folder.json("debug p 1 -s src/a.c").gets("AC");
    folder.put(
        "judge.toml",
        "[language.c]\nbuild = 'gcc -static -DBIG=2147483647 -o {exe} {sources}'",
    );
    folder.put("b.c", "int main(int n, char **v) { return BIG + n == 7; }");
    folder.judge("debug p 1 -s b.c").says("signed integer overflow");
    folder
        .put("judge.toml", "[language.c]\nflags = '-D\"'")
        .judge("run p -s b.c")
        .exits(2)
        .says("open quote");
}

#[test]
fn a_warning_that_only_our_optimisation_finds_is_no_compile_error() {
    if !has(&["gcc"]) {
        return;
    }
    let program = "#include <stdio.h>\nint main(void) { int n = 3, i, t;\n\
        if (getchar() != 'x') t = getchar() + n;\n\
        for (i = 0; i < n; i++) if (getchar() == 'x') printf(\"%d\", t);\nputs(\"3\"); return 0; }";
    let folder = Folder::new();
    folder.case("p/1", "1 2", "3").put("a.c", program).put("b.c", program.replace("t;", "t, u;"));
    folder.put("judge.toml", "[language.c]\nflags = '-Wall -Werror'");
    folder.json("run p -s a.c -s b.c").gets("AC CE");
    folder.put("judge.toml", "[language.c]\nflags = '-Wall -Werror -O2'");
    folder.json("run p -s a.c").gets("CE");
}

#[test]
fn a_header_needs_no_extension_but_an_answer_is_no_header() {
    if !has(&["gcc"]) {
        return;
    }
    let folder = project();
    folder.put("my/all", "#include \"add\"\n").put("my/add", ADD).put("expected", "3\n");
    folder.put("a.c", USES_ADD.replace("<my/add.h>", "\"my/all\""));
    folder
        .put("b.c", "#include <stdio.h>\nint main() { printf(\"%d\",\n#include \"expected\"\n); }");
    let advice = format!("--allow-read {}", folder.path("expected").display());
    folder.json("run p -s a.c -s b.c").gets("AC CE").says(&advice);
    folder.json(&format!("run p -s b.c {advice}")).gets("AC");
}

#[test]
fn a_program_finds_its_own_data_files() {
    let folder = project();
    folder.case("p/2", "", "3\n").put("s/data/table.txt", "3").put("s/input.txt", "");
    folder.put("s/big.bin", vec![0; 2 << 20]).put("s/lib.sh", "show() { cat data/table.txt; }");
    let source = ". ./lib.sh; [ ! -e input.txt -a -s big.bin ] && show && echo 4 > data/table.txt";
    folder.put("s/main.sh", source).json("run p -s s -j 1").gets("AC");

    folder.put("class/ann/p.sh", "cat 'three.txt'").put("class/ann/three.txt", "3");
    folder.put("class/bob.sh", "cat 'ann/three.txt'").json("grade class p").gets("AC RE");
    folder
        .json("run p -s class/ann/p.sh")
        .gets("RE")
        .says("three.txt, which the sandbox keeps closed");
    folder.json("run p -s class/ann/p.sh --allow-read class/ann/three.txt").gets("AC");
}

#[test]
fn java_finds_its_siblings_and_reads_an_old_code_page() {
    if !has(&["javac"]) {
        return;
    }
    let folder = Folder::new();
    folder.case("p/1", "", "3 café résumé\n").put("src/a/E.java", "not needed, and broken");
    folder.put(
        "src/b/Adder.java",
        "package b; public class Adder { public static int add() { return 3; } }",
    );
    folder.put("src/a/Words.java", b"package a; class Words { static String s = \" caf\xe9 r\xe9sum\xe9\"; public static void main(String[] x) {} }");
    folder.put("src/a/Main.java", "package a; import b.Adder; public class Main { public static void main(String[] E) { System.out.println(Adder.add() + Words.s); } }");
    folder.json("run p -s src/a/Main.java").gets("AC");
}

#[test]
fn a_go_module_has_packages_and_tests() {
    if has(&["go"]) {
        let folder = project();
        folder.put("m/go.mod", "module m\n").put("m/sum/sum.go", "package sum\nconst Three = 3");
        folder.put(
            "m/main.go",
            "package main\nimport (\"fmt\"; \"m/sum\")\nfunc main() { fmt.Println(sum.Three) }",
        );
        folder.put("m/main_test.go", "package main").json("run p -s m").gets("AC");
        std::fs::rename(folder.path("m"), folder.put("ann/README", "").path("ann/m")).unwrap();
        folder.json("run p -s ann").gets("AC");
    }
}

const ODD: &str = "[language.odd]\nextensions = ['odd']\nhello = 'echo hello'\n";

#[test]
fn a_version_managers_shim_is_seen_through() {
    let folder = project();
    folder.put("judge.toml", format!("{ODD}run = 'odd {{main}}'")).put("a.odd", SUM_SH);
    folder.put(
        ".oddenv/shims/odd",
        "#!/bin/sh\nexec \"$($(dirname $0)/../bin/oddenv which odd)\" \"$@\"",
    );
    folder.put(
        ".oddenv/bin/oddenv",
        "#!/bin/sh\necho $(dirname $0)/../versions/$(cat .odd-version)/bin/$2",
    );
    folder.put(".oddenv/versions/1/bin/odd", "#!/bin/sh\nexec sh \"$@\"").put(".odd-version", "1");
    with_tools(&folder, ".oddenv/shims", "run p -s a.odd").gets("AC");
    let real = folder.path(".oddenv/versions/1/bin/odd");
    folder.put("wrappers/odd", format!("#!/bin/sh\nexec {} \"$@\"", real.display()));
    with_tools(&folder, "wrappers", "run p -s a.odd").gets("AC");
}

#[test]
fn a_toolchain_that_fails_on_hello_gives_no_mark() {
    for (line, step) in [("build", "cannot build"), ("run", "cannot run")] {
        let folder = project();
        let other = if line == "build" { "run = 'sh {main}'" } else { "" };
        folder.put("judge.toml", format!("{ODD}{line} = 'odd {{main}}'\n{other}"));
        folder
            .put("tools/odd", "#!/bin/sh\n. $(dirname $0)/../settings/odd; sh $1")
            .put("settings/odd", "");
        folder.put("class/ann.odd", SUM_SH).put("class/bob.odd", "exit 1");
        with_tools(&folder, "tools", "grade class p").gets("JE JE").exits(3).says(step);
        let own = if line == "build" { "AC CE" } else { "AC RE" };
        with_tools(&folder, "tools", "grade class p --allow-read settings").gets(own);
    }
}

#[test]
fn only_a_failing_hello_leads_to_the_fallback_build() {
    let folder = project();
    let table = |build| format!("{ODD}build = '{build}'\nfallback_build = 'true'\nrun = 'echo 3'");
    folder.put("a.odd", "echo 'cannot find -lm: unrecognized command' >&2; exit 1");
    folder.put("judge.toml", table("sh {main}")).json("run p -s a.odd").gets("CE");
    folder.put("judge.toml", table("false")).json("run p -s a.odd").gets("AC");
}

#[test]
fn a_python_module_comes_along_however_it_is_imported() {
    if !has(&["python3"]) {
        return;
    }
    let folder = project();
    folder.put("src/three.py", "N = 3");
    for import in [
        "import sys; import three",
        "import sys, \\\n  three",
        "try: import three\nexcept OSError: pass",
        "three = __import__('three')",
    ] {
        folder.put("src/a.py", format!("{import}\nprint(three.N)"));
        folder.json("run p -s src/a.py").gets("AC");
    }
}

#[test]
fn a_shell_finds_a_tool_through_the_links_that_lead_to_it() {
    let folder = project();
    let tool = folder.put("v1/three", "#!/bin/sh\necho 3").path("v1/three");
    std::fs::set_permissions(tool, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    folder.link("current", "v1");
    for tools in ["links", "local/bin"] {
        folder.link(&format!("{tools}/three"), folder.path("current/three"));
        with_tools(&folder, tools, "run p --cmd 'true; three'").gets("AC");
    }
}
