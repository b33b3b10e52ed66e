//! A failure of the machine is JE and exit 3, and never a mark.

use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal};

use crate::support::*;

/// Runs the judge after some shell text, such as a `ulimit`, with a cache of its own.
fn after(folder: &Folder, shell: &[&str], before: &str, line: &str) -> Run {
    let mut command = Command::new(shell[0]);
    command.args(&shell[1..]).args(["-c", &format!("{before} && exec \"$0\" {line}"), JUDGE]);
    Run::of(command.current_dir(folder.root()).env("XDG_CACHE_HOME", folder.path("cache")))
}

fn limited(folder: &Folder, flags: &str, line: &str) -> Run {
    after(folder, &["bash"], &format!("ulimit {flags}"), line)
}

#[test]
fn a_limit_that_is_far_too_low_stops_the_judge_at_the_start() {
    let folder = Folder::with_case();
    folder.put("a.sh", SUM_SH);
    for flags in ["-f 300", "-v 1000000", "-d 1000000", "-t 20", "-n 20", "-s 2048"] {
        let advice = format!("`ulimit {}`", &flags[..2]);
        limited(&folder, flags, "run a.sh --time 30s").exits(3).says(&advice);
        limited(&folder, &format!("-S {flags}"), "run a.sh --time 30s")
            .exits(0)
            .never_says("ulimit");
    }
    limited(&folder, "-f 300", "doctor").exits(3).says("`ulimit -f`");
}

#[test]
fn under_a_tight_limit_only_what_it_could_have_caused_is_je() {
    let folder = Folder::with_case();
    folder.put("right.sh", SUM_SH).put("wrong.sh", "echo 4").put("exit.sh", "exit 1");
    folder.put("segv.sh", "kill -SEGV $$").put("raise.sh", "ulimit -s unlimited && echo 3");
    folder.put("big.sh", "head -c 70M /dev/zero > file");
    let rows = [
        ("-s 16384", "-s right.sh -s wrong.sh -s exit.sh -s segv.sh -s raise.sh", "AC WA RE JE JE"),
        ("-f 66000", "--output-limit 1GiB -s right.sh -s exit.sh -s big.sh", "AC RE JE"),
        ("-v 8000000", "-s right.sh -s wrong.sh -s exit.sh", "AC WA JE"),
    ];
    for (flags, programs, verdicts) in rows {
        let run = limited(&folder, flags, &format!("run {programs} --time 20s --json -"));
        run.exits(3).gets(verdicts).says(&format!("`ulimit {}`", &flags[..2]));
    }
    folder.json("run -s segv.sh -s raise.sh").gets("RE AC");
}

#[test]
fn submissions_hold_no_descriptors() {
    let folder = Folder::with_case();
    for at in 0..50 {
        folder.put(&format!("s/{at}.sh"), format!("{SUM_SH}# {at}"));
    }
    limited(&folder, "-n 40", "compare . s/*.sh -j 8 --json -").gets(&["AC"; 50].join(" "));
}

#[test]
fn a_full_or_noexec_disk_is_no_verdict() {
    let namespace = ["unshare", "--user", "--map-root-user", "--mount", "bash"];
    let works = Command::new("unshare").args(&namespace[1..]).args(["-c", ":"]).status();
    if !can(works.is_ok_and(|status| status.success()), "user namespaces are refused")
        || !has(&["gcc"])
    {
        return;
    }
    let folder = Folder::with_case();
    folder.put("small/.keep", "").put("cache/.keep", "").put("a.sh", SUM_SH);
    folder.put("tidy.sh", "head -c 4M /dev/zero > file || { rm file; exit 1; }; echo 3");
    folder.put("careless.sh", "head -c 4M /dev/zero > file; echo 3 > sum; cat sum");
    let small = "mount -t tmpfs -o size=1m none small && export TMPDIR=$PWD/small";
    let run =
        after(&folder, &namespace, small, "run -s a.sh -s tidy.sh -s careless.sh -j 1 --json -");
    run.exits(3).gets("AC JE JE").says("is full");

    // Each of these leaves the disk as empty as it found it, and exits with 0.
    folder.put("class/ann.sh", "head -c 4M /dev/zero > file && echo 3; rm file");
    folder.put("class/bob.sh", "echo 3 > file; cat file").case("p/1", "", "3");
    let unnamed = r#"#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
static char block[4 << 20];
int main(void) { if (write(open(".", O_TMPFILE | O_RDWR, 0600), block, sizeof block) == sizeof block) puts("3"); }"#;
    // The first command builds the C program, which the small disk has no room for.
    folder.put("class/cy.c", unnamed);
    after(&folder, &["bash"], ":", "run p -s class/cy.c").exits(0);
    after(&folder, &namespace, small, "grade class p -j 1 --json -").exits(3).gets("JE AC JE");
    after(&folder, &["bash"], ":", "grade class p --json -").gets("AC AC AC");
    folder.put("g/tools/make.sh", "head -c 4M /dev/zero > file; wc -c < file; rm file");
    folder
        .put("g/1.recipe", "generator = 'tools/make.sh'\nreference = 'tools/sum.sh'")
        .put("g/tools/sum.sh", SUM_SH);
    after(&folder, &namespace, small, "run g -s a.sh").exits(3).says("is full");

    folder.put("a.c", "int puts(const char *);\nint main(void) { puts(\"3\"); }");
    let noexec = "mount -t tmpfs -o noexec none cache";
    after(&folder, &namespace, noexec, "run a.c --json -").exits(3).gets("JE").says("noexec");
}

/// Runs `source`, which must start `sleep 57`, and calls `meddle` with that process while it sleeps.
fn meddled_with(folder: &Folder, source: &str, meddle: impl FnOnce(Pid)) -> Run {
    let mut command = folder.put("a.sh", source).command("run a.sh --time 100s --json -");
    command.env("XDG_CACHE_HOME", folder.path("cache")).env("TMPDIR", folder.root());
    let judge = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let find = || {
        std::fs::read_dir("/proc").unwrap().flatten().find_map(|entry| {
            let line = std::fs::read(entry.path().join("cmdline")).ok()?;
            let is_ours = entry.path().join("cwd").read_link().ok()?.starts_with(folder.root());
            if !is_ours || line != b"sleep\x0057\0" {
                return None;
            }
            Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)
        })
    };
    eventually("the program starts", || find().is_some());
    // The launcher learns of a child when it next samples the program.
    std::thread::sleep(std::time::Duration::from_millis(600));
    meddle(find().unwrap());
    judge.wait_with_output().unwrap().into()
}

#[test]
fn a_kill_from_outside_is_told_from_the_programs_own() {
    let folder = Folder::with_case();
    let rows = [
        ("exec sleep 57", Signal::KILL),
        ("exec sleep 57", Signal::TERM),
        ("sleep 57; exit $?", Signal::KILL),
    ];
    for (source, signal) in rows {
        let kill = |pid| rustix::process::kill_process(pid, signal).unwrap();
        meddled_with(&folder, source, kill).exits(3).gets("JE").says("from outside");
    }
    folder.grade("own.sh", "kill -KILL $$", "").gets("RE").says("SIGKILL");
    folder.grade("child.sh", "sleep 9 & sleep 0.1; kill -KILL $!; wait $!", "").gets("RE");
}

#[test]
fn a_cache_emptied_during_a_run_is_no_verdict() {
    let folder = Folder::with_case();
    let pause = format!("4.0{}", std::process::id());
    let source = format!("sleep {pause}; echo 4");
    let mut command = folder.put("a.sh", source).command("run a.sh --time 100s --json -");
    command.env("XDG_CACHE_HOME", folder.path("cache"));
    let judge = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually("the program starts", || is_running(&pause));
    std::fs::remove_dir_all(folder.path("cache")).unwrap();
    Run::from(judge.wait_with_output().unwrap()).exits(3).gets("JE");
}
