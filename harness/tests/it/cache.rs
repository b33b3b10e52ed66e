//! What is built again, and what is not.

use std::fs;

use crate::support::{Run, SUM_SH};

use crate::support::*;

/// A language whose every build gives a program that prints a new number.
fn project(table: &str) -> Folder {
    let folder = Folder::new();
    folder.case("cases/one/1", "", "never").put("a.odd", "#include \"a.inc\"\n").put("a.inc", "1");
    folder
        .put("tools/oddc", "#!/bin/sh\nprintf '#!/bin/sh\\necho %s\\n' $(date +%N%s) > program\n");
    let row = "[language.odd]\nextensions = ['odd']\nheaders = ['inc']\nincludes = ['#include \"(.*)\"']\nbuild = 'oddc {main}'\n";
    folder.put("judge.toml", format!("{row}{table}"));
    folder
}

fn command(folder: &Folder) -> std::process::Command {
    let mut command = folder.command("run one -s a.odd --json -");
    let path = format!("{}:{}", folder.path("tools").display(), std::env::var("PATH").unwrap());
    command.env("PATH", path).env("XDG_CACHE_HOME", folder.path(".cache"));
    command
}

fn built(folder: &Folder) -> String {
    Run::of(&mut command(folder)).gets("WA").cases("message").remove(0)
}

fn cached_files(folder: &Folder) -> impl Iterator<Item = walkdir::DirEntry> {
    walkdir::WalkDir::new(folder.path(".cache"))
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
}

#[test]
fn a_header_a_flag_the_compiler_or_damage_forces_a_build() {
    let folder = project("");
    let mut last = built(&folder);
    assert_eq!(built(&folder), last);
    let changes: [&dyn Fn(); 4] = [
        &|| _ = folder.put("a.inc", "2"),
        &|| _ = folder.put("judge.toml", folder.read("judge.toml").replace("oddc ", "oddc -O ")),
        &|| _ = folder.put("tools/oddc", folder.read("tools/oddc") + "# newer\n"),
        &|| {
            cached_files(&folder)
                .filter(|file| file.file_name() == "program")
                .for_each(|file| fs::write(file.path(), "#!/bin/sh\nexit 1").unwrap())
        },
    ];
    for (at, change) in changes.iter().enumerate() {
        change();
        let now = built(&folder);
        assert!(now != last && built(&folder) == now, "change {at}");
        last = now;
    }
}

#[test]
fn judges_share_it() {
    let folder = project("");
    let results: Vec<_> = std::thread::scope(|scope| {
        let judges: Vec<_> = (0..6).map(|_| scope.spawn(|| built(&folder))).collect();
        judges.into_iter().map(|judge| judge.join().unwrap()).collect()
    });
    assert!(results.iter().all(|result| *result == results[0]), "{results:?}");
}

#[test]
fn it_stays_within_its_size() {
    let folder = project("[cache]\nsize = '1MiB'");
    for round in 0..8 {
        folder.put("a.inc", round.to_string().repeat(300_000));
        built(&folder);
    }
    let size: u64 = cached_files(&folder).map(|file| file.metadata().unwrap().len()).sum();
    assert!((300_000..=1 << 20).contains(&size), "{size}");
}

#[test]
fn the_generator_of_a_case_may_take_minutes() {
    let folder = Folder::new();
    folder.put("tools/make.sh", "echo $(($(ulimit -t) / 60))").put("tools/copy.sh", "cat");
    folder.put("slow.recipe", "generator = 'tools/make.sh'\nreference = 'tools/copy.sh'");
    folder.json("run --cmd 'echo 10'").gets("AC");
}

#[test]
fn a_recipe_is_made_into_the_cache_and_follows_its_generator() {
    let folder = Folder::new();
    folder.put("tools/make.sh", "echo $1 $2").put("tools/right.sh", SUM_SH);
    folder.put(
        "big.recipe",
        "generator = 'tools/make.sh'\nargs = '20 22'\nreference = 'tools/right.sh'",
    );
    folder.json("run --cmd 'echo 42'").gets("AC");
    folder.put("tools/make.sh", "echo $1 $1").json("run --cmd 'echo 42'").gets("WA");
    folder
        .put("tools/make.sh", "exit 1")
        .json("run --cmd 'echo 42'")
        .gets("JE")
        .says("the generator");
    assert_eq!(fs::read_dir(folder.root()).unwrap().count(), 2);
}

#[test]
fn a_library_that_any_compiler_could_read_forces_a_build() {
    let folder = project("[sandbox]\nallow_read = ['lib']");
    folder.put("lib/deep/settings", "1");
    let first = built(&folder);
    assert_eq!(built(&folder), first);
    folder.put("lib/deep/settings", "2");
    assert_ne!(built(&folder), first);
}

#[test]
fn a_c_program_follows_exactly_the_files_that_it_read() {
    if !has(&["gcc"]) {
        return;
    }
    let folder = Folder::new();
    folder.case("p/1", "", "3").put("first/other.h", "").put("my lib/n.h", "#define N 3");
    folder.put(
        "class/ann.c",
        "#include <stdio.h>\n#include <n.h>\nint main() { printf(\"%d\", N); }",
    );
    folder.put("judge.toml", "[language.c]\nflags = ['-Ifirst', '-Imy lib']");
    folder.json("grade class p").gets("AC").says("1 run made");
    folder.put("first/other.h", "// not read").json("grade class p").gets("AC").says("1 kept");
    // The size and the time of modification stay the same.
    let (header, time) = (folder.path("my lib/n.h"), std::time::UNIX_EPOCH);
    for (text, verdict) in [("#define N 4", "WA"), ("#define N 3", "AC"), ("#define M 3", "CE")] {
        fs::write(&header, text).unwrap();
        fs::File::open(&header).unwrap().set_modified(time).unwrap();
        folder.json("grade class p").gets(verdict);
    }
    folder.put("my lib/n.h", "#define N 4").json("grade class p").gets("WA");
    folder.put("first/n.h", "#define N 3").json("grade class p").gets("AC");
}

#[test]
fn with_no_sandbox_any_header_is_followed() {
    if has(&["gcc"]) {
        let (folder, elsewhere) = (Folder::with_case(), Folder::new());
        let source = format!(
            "#include <stdio.h>\n#include {:?}\nint main() {{ puts(N); }}",
            elsewhere.path("n.h")
        );
        for (number, verdict) in [(3, "AC"), (4, "WA")] {
            elsewhere.put("n.h", format!("#define N \"{number}\""));
            folder.grade("a.c", &source, "--sandbox off").gets(verdict);
        }
    }
}

#[test]
fn marks_follow_a_library_that_is_read_at_run_time() {
    if has(&["python3"]) {
        let folder = Folder::new();
        folder.case("p/1", "", "3").put("class/ann.py", "import n; print(n.N)");
        for (number, verdict) in [(3, "AC"), (4, "WA")] {
            folder.put("lib/n.py", format!("N = {number}"));
            Run::of(folder.command("grade class p --json -").env("PYTHONPATH", "lib"))
                .gets(verdict);
        }
    }
}

#[test]
fn one_program_is_held_to_the_build_rules_of_each_problem() {
    let folder = Folder::new();
    for (name, languages) in [("any", "all"), ("only", "[c]")] {
        let settings = format!(
            "problem_format_version: 2023-07-draft\nlanguages: {languages}\nlimits: {{time_limit: 5}}"
        );
        folder.put(&format!("{name}/problem.yaml"), settings);
        folder.case(&format!("{name}/data/secret/1"), "1 2\n", "3\n");
    }
    folder.grade("a.sh", SUM_SH, "any only").gets("AC CE");
    folder.grade("a.sh", SUM_SH, "only any").gets("CE AC");
}

#[test]
fn a_compile_error_is_not_kept_once_the_compiler_gets_more_time() {
    let folder = Folder::new();
    let slow = "[language.shell]\nbuild = 'sleep 1'\nbuild_time = '100ms'\nhello = ''";
    folder.put("judge.toml", slow).put("class/ann/p.sh", SUM_SH);
    folder.case("p/data/secret/1", "1 2\n", "3\n");
    let grade = |more: &str| {
        let settings =
            format!("problem_format_version: 2023-07-draft\nlimits: {{time_limit: 5{more}}}");
        let mut command = folder.put("p/problem.yaml", settings).command("grade class p --json -");
        Run::of(command.env("XDG_CACHE_HOME", folder.path("cache")))
    };
    grade("").gets("CE");
    grade(", compilation_time: 60").gets("AC");
}

#[test]
fn marks_follow_the_modules_that_are_installed_for_a_program_or_its_checker() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    let mut venv = std::process::Command::new("python3");
    Run::of(venv.args(["-m", "venv", "--without-pip"]).arg(folder.path("venv"))).exits(0);
    let version = fs::read_dir(folder.path("venv/lib")).unwrap().next().unwrap().unwrap();
    let site = format!("venv/lib/{}/site-packages", version.file_name().display());
    // An editable install names a folder.
    folder.put(&format!("{site}/course.pth"), format!("{}/src\n", folder.root().display()));
    let (installed, editable) = (format!("{site}/deep/a.py"), "src/course/b.py");
    folder.put(&installed, "A = 1").put(editable, "B = 2").case("p/1", "", "3");
    folder.put("class/ann/p.py", "from deep.a import A\nfrom course.b import B\nprint(A + B)");
    folder.put("shells/bob/p.sh", "echo 3");
    folder.put(
        "check.py",
        "import sys\nfrom deep.a import A\nsys.exit(open(sys.argv[2]).read() != f'{A + 2}\\n')",
    );
    let path = format!("{}:{}", folder.path("venv/bin").display(), std::env::var("PATH").unwrap());
    let grade =
        |line: &str| Run::of(folder.command(&format!("grade {line} --json -")).env("PATH", &path));
    grade("class p").gets("AC").says("1 run made");
    grade("class p").gets("AC").says("1 kept");
    folder.put(editable, "B = 5");
    grade("class p").gets("WA");
    grade("shells p --checker check.py").gets("AC");
    folder.put(&installed, "A = -2");
    grade("class p").gets("AC");
    grade("shells p --checker check.py").gets("WA");
}
