//! Each protection refuses something that works with the sandbox off.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::support::*;

const NOBODY: u32 = 65534;

#[derive(Clone, Copy, PartialEq)]
enum System {
    AsItIs,
    Unprivileged,
    NoNamespaces,
    OldLandlock,
    NoListener,
}

/// Whether the judge heeds `JUDGE_TEST_LANDLOCK_ABI`. If not, the test says that it was skipped.
pub fn can_pretend_old_landlock() -> bool {
    can(cfg!(debug_assertions), "a release build cannot pretend that Landlock is older")
}

fn without(folder: &Folder, feature: &str) -> Command {
    folder.put("without.c", include_str!("../programs/without.c"));
    assert!(
        Command::new("gcc")
            .args(["-o", "without", "without.c"])
            .current_dir(folder.root())
            .status()
            .unwrap()
            .success()
    );
    let mut command = Command::new(folder.path("without"));
    command
        .args([feature, JUDGE])
        .current_dir(folder.root())
        .env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command
}

fn attempts(system: System, sandbox: &str) -> Vec<(String, String)> {
    let folder = Folder::new();
    let becomes_nobody = system == System::Unprivileged && rustix::process::getuid().is_root();
    let mut sleeper = Command::new("sleep");
    if becomes_nobody {
        sleeper.uid(NOBODY).gid(NOBODY);
    }
    let sleeper = Started(sleeper.arg("120").env("SECRET", "1").spawn().unwrap());
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let _unix = UnixListener::bind(folder.path("socket")).unwrap();
    let (root, pid) = (folder.root().display(), sleeper.0.id());
    let mut rows = vec![
        format!("read {root}/cases/0.ans"),
        format!("read {root}/cases/1.in"),
        format!("read {root}/cases/submissions/accepted/other.sh"),
        format!("read {root}/home/diary"),
        format!("read /proc/{pid}/environ"),
        format!("list {root}/cases"),
        format!("write {root}/home/new"),
        format!("tcp {}", tcp.local_addr().unwrap().port()),
        format!("udp {}", udp.local_addr().unwrap().port()),
        format!("unix {root}/socket"),
        format!("signal {pid}"),
        format!("limit {pid}"),
        "variable SECRET".into(),
        "memfd -".into(),
        "sysv -".into(),
    ];
    // Yama, where it is on, refuses this to ordinary users already.
    if !becomes_nobody && rustix::process::getuid().is_root() {
        rows.push(format!("trace {pid}"));
    }
    for way in ["write", "truncate", "remove", "link", "chmod", "utime"] {
        folder.put(&format!("home/{way}"), "mine");
        rows.push(format!("{way} {root}/home/{way}"));
    }
    for (at, row) in rows.iter().enumerate() {
        folder.case(&format!("cases/{at}"), row, "refused");
    }
    folder.put("cases/submissions/accepted/other.sh", SUM_SH).put("home/diary", "dear");
    folder.put("reach.c", include_str!("../programs/reach.c"));

    let mut judge = if system == System::NoNamespaces {
        without(&folder, "namespaces")
    } else if system == System::NoListener {
        without(&folder, "listener")
    } else {
        judge_in(folder.root())
    };
    if becomes_nobody {
        // The checkout may lie where that user cannot go.
        assert!(Command::new("cp").arg(JUDGE).arg(folder.root()).status().unwrap().success());
        for entry in walkdir::WalkDir::new(folder.root()) {
            std::os::unix::fs::chown(entry.unwrap().path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        judge = Command::new(folder.path("judge"));
        judge
            .current_dir(folder.root())
            .uid(NOBODY)
            .gid(NOBODY)
            .env_clear()
            .env("PATH", "/usr/bin:/bin");
    } else if system == System::OldLandlock {
        judge.env("JUDGE_TEST_LANDLOCK_ABI", "1");
    }
    judge.args(["run", "cases", "-s", "reach.c", "--json", "-", "--sandbox", sandbox]);
    let run = Run::of(judge.env("HOME", folder.path("home")).env("SECRET", "1"));
    if sandbox != "off" {
        let data = folder.path("home/chmod").metadata().unwrap();
        assert!(folder.read("home/write") == "mine" && data.permissions().mode() & 0o777 != 0o700);
    }
    rows.into_iter().zip(run.cases("verdict")).collect()
}

#[track_caller]
fn all_get(verdict: &str, system: System, sandbox: &str) {
    if has(&["gcc"]) {
        let mut attempts = attempts(system, sandbox);
        assert!(attempts.len() > 20);
        attempts.retain(|(_, got)| got != verdict);
        assert!(attempts.is_empty(), "{attempts:?}");
    }
}

#[test]
fn every_attempt_works_with_the_sandbox_off() {
    all_get("WA", System::AsItIs, "off");
    all_get("WA", System::Unprivileged, "off");
}

#[test]
fn every_attempt_is_refused() {
    all_get("AC", System::AsItIs, "require");
}

#[test]
fn it_holds_for_an_unprivileged_user() {
    all_get("AC", System::Unprivileged, "require");
}

#[test]
fn it_holds_where_namespaces_are_refused() {
    all_get("AC", System::NoNamespaces, "require");
}

#[test]
fn it_holds_with_the_first_landlock() {
    if !can_pretend_old_landlock() {
        return;
    }
    all_get("AC", System::OldLandlock, "require");
    // Links across folders came with the second version. The broker makes up for that, except for
    // `ln -L`, which so shows that the later rights are really gone.
    let folder = Folder::with_case();
    folder
        .put("a.sh", "mkdir a b; echo 3 > a/f; ln -L a/f b/f && cat b/f")
        .json("run a.sh")
        .gets("AC");
    Run::of(folder.command("run a.sh --json -").env("JUDGE_TEST_LANDLOCK_ABI", "1")).gets("RE");
}

#[test]
fn files_move_between_folders_with_the_first_landlock() {
    if !has(&["python3"]) || !can_pretend_old_landlock() {
        return;
    }
    let folder = Folder::with_case();
    let outside = folder.put("mine", "4").path("mine").display().to_string();
    let source = format!(
        "import os
os.makedirs('a/b'); os.mkdir('c'); open('a/b/f', 'w').write('3')
os.rename('a/b', 'c/b'); os.link('c/b/f', 'a/f'); os.replace('a/f', 'f')
for move, old, new in [(os.rename, '{outside}', 'f'), (os.rename, 'f', '{outside}'), (os.link, '{outside}', 'g')]:
    try: move(old, new); print('moved')
    except OSError: pass
print(open('f').read())"
    );
    folder.put("a.py", source);
    Run::of(folder.command("run a.py --json -").env("JUDGE_TEST_LANDLOCK_ABI", "1")).gets("AC");
    assert_eq!(folder.read("mine"), "4");
}

#[test]
fn it_holds_where_the_seccomp_listener_is_taken() {
    all_get("AC", System::NoListener, "require");
}

#[test]
fn programs_do_not_notice_that_the_seccomp_listener_is_taken() {
    if !has(&["gcc"]) {
        return;
    }
    let folder = Folder::with_case();
    folder.put("a.sh", "printf '#!/bin/sh\\necho 3' > s; chmod +x s && ./s");
    Run::of(without(&folder, "listener").args(["run", "a.sh", "--json", "-"])).gets("AC");

    let inputs = ["shared 16", "shared 256", "children 60", "threads 60", "unwaited 300", "null 0"];
    for (at, input) in inputs.iter().enumerate() {
        folder.case(&format!("p/{at}"), input, "done");
    }
    folder.put("limits.c", include_str!("../programs/limits.c"));
    let line = "run p -s limits.c --memory 64MiB --time 400ms --json -";
    let run = Run::of(without(&folder, "listener").args(line.split(' ')));
    assert_eq!(run.cases("verdict"), ["AC", "MLE", "AC", "AC", "TLE", "RE"], "{run}");
}

#[test]
fn standard_input_can_be_mapped_shared_but_not_changed() {
    // Linux before 6.7 refuses such a map if the file has the plain write seal, so the program does too.
    let source = "import fcntl, mmap, os
assert not fcntl.fcntl(0, fcntl.F_GET_SEALS) & fcntl.F_SEAL_WRITE
both_ways = os.open('/dev/stdin', os.O_RDWR)
for change in [lambda: os.write(both_ways, b'9'), lambda: mmap.mmap(both_ways, 0), lambda: os.ftruncate(both_ways, 0)]:
    try: change(); print('changed')
    except PermissionError: pass
print(sum(map(int, mmap.mmap(0, 0, mmap.MAP_SHARED, mmap.PROT_READ).read().split())))";
    if has(&["python3"]) {
        Folder::with_case().grade("a.py", source, "").gets("AC");
    }
}

#[test]
fn multiprocessing_works_and_shares_nothing_with_the_machine() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::with_case();
    let ours = tempfile::NamedTempFile::new_in("/dev/shm").unwrap();
    let (taken, left) = (ours.path().display(), format!("{}.left", ours.path().display()));
    let source = format!(
        "import multiprocessing, os
os.open('{left}', os.O_RDWR | os.O_CREAT | os.O_EXCL)
for reach in [lambda: os.open('{taken}', os.O_RDWR | os.O_NOFOLLOW), lambda: open('{taken}'), lambda: os.unlink('{taken}')]:
    try: reach(); print('reached')
    except OSError: pass
forking = multiprocessing.get_context('fork')
total = forking.Value('i')
with forking.Pool(2) as pool:
    total.value = sum(pool.map(int, input().split()))
print(total.value)"
    );
    folder.case("2", "2 2", "4").grade("a.py", &source, "-j 1 --time 10s").gets("AC");
    assert!(ours.path().exists() && !std::path::Path::new(&left).exists());
}

#[test]
fn a_missing_protection_is_said_once_or_refused() {
    if !has(&["gcc"]) {
        return;
    }
    let folder = Folder::with_case();
    folder.case("2", "2 2", "4").put("a.sh", SUM_SH);
    let run = Run::of(without(&folder, "landlock").args(["run", "a.sh"]));
    assert_eq!(run.exits(0).stderr.matches("no Landlock").count(), 1, "{run}");
    Run::of(without(&folder, "landlock").args(["run", "a.sh", "--sandbox", "require"]))
        .exits(2)
        .says("no Landlock");
    folder.put("class/ann.sh", SUM_SH);
    Run::of(without(&folder, "landlock").args(["grade", "class"])).exits(2).says("required");
}

#[test]
fn the_compiler_cannot_read_an_answer() {
    if !has(&["gcc"]) {
        return;
    }
    let folder = Folder::with_case();
    for path in ["1.ans".into(), folder.path("1.ans").display().to_string()] {
        let source = format!(
            "int printf(const char *, ...);\nint main() {{ printf(\"%d\",\n#include \"{path}\"\n); }}"
        );
        folder.grade("peek.c", &source, "").gets("CE").says("--allow-read");
    }
    folder.json("run peek.c --sandbox off").gets("AC");
}

#[test]
fn no_state_passes_to_a_later_case() {
    let folder = Folder::new();
    for at in 1..=4 {
        folder.case(&at.to_string(), "", "new");
    }
    let marks = r#"mark "$HOME/mark" "$TMPDIR/mark" ../mark"#;
    let source = format!(
        "seen=new; for f in {marks}; do [ -e \"$f\" ] && seen=old; done; touch {marks}; echo $seen"
    );
    folder.grade("state.sh", &source, "-j 1").gets("AC");
    Run::of(folder.command("run state.sh -j 1 --sandbox off --json -").env("HOME", folder.root()))
        .gets("WA");
}

#[test]
fn ordinary_programs_do_not_notice() {
    if !has(&["g++", "python3"]) {
        return;
    }
    let folder = Folder::with_case();
    let threaded = r#"#include <cstdlib>
#include <fstream>
#include <iostream>
#include <thread>
int main() {
    int a, b;
    std::thread([&] { std::ifstream("/dev/stdin") >> a >> b; std::ofstream("sum.tmp") << a + b; }).join();
    std::cout << std::ifstream("sum.tmp").rdbuf() << std::endl;
    system("pause");
}"#;
    folder.grade("a.cpp", threaded, "").gets("AC");
    folder.grade("a.sh", "tr ' ' '\\n' | sort | awk '{ s += $1 } END { print s }' > $(mktemp -p . sXXX); cat s* 2> /dev/null", "").gets("AC");
    folder.grade("a.py", "import tempfile, decimal\nwith tempfile.TemporaryFile(): print(sum(map(int, open(0).read().split())))", "").gets("AC");
}

#[test]
fn pythons_installed_packages_can_be_imported() {
    if !has(&["python3"]) {
        return;
    }
    let (folder, tools) = (Folder::with_case(), Folder::new());
    assert!(
        Command::new("python3")
            .args(["-m", "venv", "--without-pip"])
            .arg(tools.root())
            .status()
            .unwrap()
            .success()
    );
    let library = std::fs::read_dir(tools.path("lib")).unwrap().next().unwrap().unwrap().path();
    std::fs::write(library.join("site-packages/adder.py"), "THREE = 3").unwrap();
    folder.put("a.py", "import adder\nprint(adder.THREE)");
    let path = format!("{}:{}", tools.path("bin").display(), std::env::var("PATH").unwrap());
    Run::of(folder.command("run a.py --json -").env("PATH", path)).gets("AC");
}

#[test]
fn a_refusal_is_explained_and_can_be_lifted() {
    let (folder, outside) = (Folder::with_case(), Folder::new());
    let table = outside.put("table", "3\n").path("table").display().to_string();
    folder.grade("a.sh", &format!("cat '{table}'"), "").gets("RE").says("--allow-read");
    folder.json(&format!("run a.sh --allow-read {table}")).gets("AC");
    folder
        .put("judge.toml", format!("[sandbox]\nallow_read = ['{table}']"))
        .json("run a.sh")
        .gets("AC");
}

#[test]
fn doctor_tries_the_protections() {
    if has(&["gcc", "g++", "python3", "pypy3", "javac", "kotlinc", "go", "node"]) {
        Folder::new()
            .judge("doctor")
            .exits(0)
            .says("Landlock")
            .says("Kotlin")
            .never_says("missing")
            .never_says("broken");
    }
}
