//! Precompiled C++ headers are made unasked, and change no program.

use crate::support::*;

/// It prints 3, or 4 if the standard header was read before its macro was set.
const WITH_MACRO: &str = "#define _GLIBCXX_USE_CXX11_ABI 0\n#include <iostream>\n\
    int main() { std::cout << (sizeof(std::string) == sizeof(char *) ? 3 : 4); }";
const SUM: &str =
    "#include <iostream>\nint main() { int a, b; std::cin >> a >> b; std::cout << a + b; }";

/// A project whose g++ refuses a source that says `need header` unless it reads a precompiled one.
fn project() -> Folder {
    let folder = Folder::new();
    let script = "#!/bin/sh\nPATH=/usr/bin:/bin\n[ $1 != --version ] && grep -qs 'need header' *.cpp || exec g++ \"$@\"\n\
                  g++ -H \"$@\" 2>&1 | grep '^! .*gch'";
    folder.case("p/1", "1 2\n", "3\n").put("tools/g++", script);
    folder
}

fn judge(folder: &Folder, line: &str) -> Run {
    let path = format!("{}:{}", folder.path("tools").display(), std::env::var("PATH").unwrap());
    let mut command = folder.command(&format!("{line} --json -"));
    Run::of(command.env("PATH", path).env("XDG_CACHE_HOME", folder.path(".cache")))
}

fn has_header(folder: &Folder) -> bool {
    let entries = std::fs::read_dir(folder.path(".cache/judge/entries")).unwrap().flatten();
    let mut finished =
        entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    finished.any(|entry| entry.path().join("files/standard.h.gch").exists())
}

#[test]
fn one_build_leaves_a_header_for_the_next() {
    if !has(&["g++"]) {
        return;
    }
    let folder = project();
    judge(folder.put("a.cpp", SUM), "run p -s a.cpp").gets("AC");
    // The header gets only idle time, so it may have to wait for the other tests to end.
    let started = std::time::Instant::now();
    while !has_header(&folder) {
        assert!(started.elapsed().as_secs() < 900, "the header was never made");
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    folder.put("a.cpp", format!("{SUM} // need header")).put("macro.cpp", WITH_MACRO);
    folder.put("own/iostream", "#include <cstdio>\n#define OWN 3\n");
    folder.put(
        "own/main.cpp",
        "#include \"iostream\"\nint main() {\n#ifdef OWN\nprintf(\"%d\", OWN);\n#endif\n}",
    );
    folder.put("wrong.cpp", format!("{SUM}\nint x = missing;"));
    judge(&folder, "run p -s a.cpp -s macro.cpp -s own -s wrong.cpp")
        .gets("AC AC AC CE")
        .says("wrong.cpp:3:9");
}

#[test]
fn a_class_makes_its_header_at_once() {
    if has(&["g++"]) {
        let folder = project();
        for student in 0..6 {
            let last = if student < 2 { "" } else { "need header" };
            folder.put(&format!("class/{student}.cpp"), format!("{SUM} // {student} {last}"));
        }
        judge(&folder, "grade class p -j 1").gets("AC AC AC AC AC AC");
    }
}
