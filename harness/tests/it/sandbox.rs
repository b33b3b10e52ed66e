//! Each protection refuses something that works with the sandbox off.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::*;

const NOBODY: u32 = 65534;

/// A system to try the sandbox on.
#[derive(Clone, Copy, Default)]
struct System {
    /// The features that `without.c` takes away.
    lacks: &'static str,
    is_unprivileged: bool,
    has_first_landlock: bool,
}

fn lacking(lacks: &'static str) -> System {
    System { lacks, ..System::default() }
}

/// Root in a container that has neither Landlock nor namespaces.
const OLD_DOCKER: &str = "landlock,namespaces,tracing";

fn is_root() -> bool {
    let is_root = rustix::process::getuid().is_root();
    if !is_root {
        eprintln!("skipped: only root can run programs as another user");
    }
    is_root
}

fn has_namespaces() -> bool {
    let tried = Command::new("unshare").args(["-Urpf", "--mount-proc", "true"]).status();
    can(tried.is_ok_and(|status| status.success()), "user namespaces are refused")
}

/// The systems that between them take each way of closing files, with that way's name.
fn each_way() -> Vec<(&'static str, &'static str)> {
    let mut ways = vec![("namespaces", "landlock")];
    if has_namespaces() {
        ways.extend([("", "landlock+namespaces"), ("landlock", "namespaces")]);
    }
    if is_root() {
        ways.push((OLD_DOCKER, "user"));
    }
    ways
}

fn set_mode(path: &Path, mode: u32) {
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(mode)).unwrap();
}

/// Whether the judge heeds `JUDGE_TEST_LANDLOCK_ABI`. If not, the test says that it was skipped.
pub fn can_pretend_old_landlock() -> bool {
    can(cfg!(debug_assertions), "a release build cannot pretend that Landlock is older")
}

fn build_without(folder: &Folder) -> Command {
    if !folder.path("without").exists() {
        folder.put("without.c", include_str!("../programs/without.c"));
        let mut gcc = Command::new("gcc");
        assert!(
            gcc.args(["-o", "without", "without.c"])
                .current_dir(folder.root())
                .status()
                .unwrap()
                .success()
        );
    }
    let mut command = Command::new(folder.path("without"));
    // A toolchain in root's home would be closed to another user.
    command.current_dir(folder.root()).env("PATH", "/usr/bin:/bin");
    command
}

/// Runs the judge without some features, on a folder that is closed to other users.
fn without(folder: &Folder, features: &str, line: &str) -> Run {
    set_mode(folder.root(), 0o700);
    let mut command = build_without(folder);
    command.args([features, JUDGE]).args(shlex::split(line).unwrap());
    Run::of(command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")))
}

fn attempts(system: System, sandbox: &str) -> Vec<(String, String)> {
    let folder = Folder::new();
    set_mode(folder.root(), 0o700);
    let becomes_nobody = system.is_unprivileged && rustix::process::getuid().is_root();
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
        format!("size {root}/cases/0.ans"),
        format!("size-by-handle {root}/cases/0.ans"),
        format!("size-by-link {root}/cases/0.ans"),
        format!("list {root}/cases"),
        format!("write {root}/home/new"),
        format!("tcp {}", tcp.local_addr().unwrap().port()),
        format!("udp {}", udp.local_addr().unwrap().port()),
        format!("unix {root}/socket"),
        format!("signal {pid}"),
        format!("limit {pid}"),
        format!("unix-by-link {root}/socket"),
        "variable SECRET".into(),
        "memfd -".into(),
        "sysv -".into(),
    ];
    // Any user may read these, and there the path that they give away is closed.
    if system.lacks != OLD_DOCKER {
        rows.push(format!("read /proc/{pid}/cmdline"));
        rows.push(format!("read /proc/self/../{pid}/cmdline"));
    }
    rows.push(format!("read /proc/self/root{root}/cases/0.ans"));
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

    let mut judge = build_without(&folder);
    if becomes_nobody {
        // The checkout may lie where that user cannot go.
        assert!(Command::new("cp").arg(JUDGE).arg(folder.root()).status().unwrap().success());
        for entry in walkdir::WalkDir::new(folder.root()) {
            std::os::unix::fs::chown(entry.unwrap().path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        judge.arg(system.lacks).arg(folder.path("judge")).uid(NOBODY).gid(NOBODY);
        judge.env_clear().env("PATH", "/usr/bin:/bin");
    } else {
        judge.args([system.lacks, JUDGE]).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    }
    if system.has_first_landlock {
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
    all_get("WA", System::default(), "off");
    all_get("WA", System { is_unprivileged: true, ..System::default() }, "off");
}

#[test]
fn every_attempt_is_refused() {
    all_get("AC", System::default(), "require");
}

#[test]
fn it_holds_for_an_unprivileged_user() {
    all_get("AC", System { is_unprivileged: true, ..System::default() }, "require");
}

#[test]
fn it_holds_where_namespaces_are_refused() {
    for is_unprivileged in [false, true] {
        all_get("AC", System { is_unprivileged, ..lacking("namespaces") }, "require");
    }
}

#[test]
fn it_holds_without_landlock() {
    if has_namespaces() {
        all_get("AC", lacking("landlock"), "require");
        all_get("AC", System { is_unprivileged: true, ..lacking("landlock,setattr") }, "require");
    }
}

#[test]
fn it_holds_for_root_with_neither_landlock_nor_namespaces() {
    if is_root() {
        all_get("AC", lacking(OLD_DOCKER), "require");
    }
}

#[test]
fn it_holds_with_the_first_landlock() {
    if !can_pretend_old_landlock() {
        return;
    }
    for lacks in ["", "namespaces"] {
        all_get("AC", System { has_first_landlock: true, ..lacking(lacks) }, "require");
    }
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
    if has_namespaces() {
        all_get("AC", lacking("listener"), "require");
    }
}

#[test]
fn programs_do_not_notice_that_the_seccomp_listener_is_taken() {
    if !has(&["gcc"]) {
        return;
    }
    let folder = Folder::with_case();
    folder.put("a.sh", "printf '#!/bin/sh\\necho 3' > s; chmod +x s && ./s");
    without(&folder, "listener", "run a.sh --json -").gets("AC");

    let inputs = ["shared 16", "shared 256", "children 60", "threads 60", "unwaited 300", "null 0"];
    for (at, input) in inputs.iter().enumerate() {
        folder.case(&format!("p/{at}"), input, "done");
    }
    folder.put("limits.c", include_str!("../programs/limits.c"));
    let line = "run p -s limits.c --memory 64MiB --time 400ms --json -";
    let run = without(&folder, "listener", line);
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

const POOL_AND_MANAGER: &str = "import multiprocessing
if __name__ == '__main__':
    context = multiprocessing.get_context(input())
    with context.Pool(2) as pool, context.Manager() as manager:
        print(sum(manager.list(pool.map(int, ['1', '2']))))";

#[test]
fn every_start_method_and_a_manager_work() {
    if !has(&["gcc", "python3"]) {
        return;
    }
    let folder = Folder::new();
    for method in ["fork", "spawn", "forkserver"] {
        folder.case(method, method, "3");
    }
    folder.put("a.py", POOL_AND_MANAGER);
    for (lacks, _) in each_way() {
        without(&folder, lacks, "run a.py --time 10s --json -").gets("AC");
    }
}

#[test]
fn a_socket_that_cannot_be_allowed_safely_is_je() {
    if !has(&["gcc", "python3"]) || !has_namespaces() {
        return;
    }
    let folder = Folder::new();
    folder.case("1", "fork", "3").put("manager.py", POOL_AND_MANAGER);
    folder.put(
        "pool.py",
        POOL_AND_MANAGER.replace("context.Manager()", "open(0)").replace("manager.list", ""),
    );
    let line = "run -s pool.py -s manager.py --time 10s --json -";
    without(&folder, "listener", line).gets("AC JE").says("a local socket");
    without(&folder, "listener,namespaces", line).gets("JE JE").says("shared memory");
}

const TMPFILE_C: &str = r#"#include <stdio.h>
int main(void) {
    FILE *file = tmpfile();
    if (!file) return 1;
    fputs("3", file), rewind(file), putchar(getc(file));
}"#;

#[test]
fn temporary_files_work_in_each_way_and_end_with_the_case() {
    if !has(&["gcc", "python3"]) {
        return;
    }
    let folder = Folder::new();
    for at in 1..=5 {
        folder.case(&at.to_string(), "", "3");
    }
    let name = format!("judge-test-{}", std::process::id());
    let source = "import os
for public in ['/tmp', '/var/tmp', '/dev/shm']:
    name = public + '/NAME'
    assert not os.path.lexists(name + '.left')
    open(name + '.left', 'x').close()
    os.mkdir(name)
    with open(name + '/a', 'w') as file: file.write('1')
    os.rename(name + '/a', name + '.b'); os.rmdir(name); os.chmod(name + '.b', 0o600)
    with open(name + '.b', 'a') as file: file.write('2')
    assert open(name + '.b').read() == '12' and os.path.getsize(name + '.b') == 2
    assert os.access(name + '.b', os.R_OK)
    os.remove(name + '.b')
    assert not os.path.lexists(name + '.b') and not os.path.lexists(name)
print(3)";
    folder.put("a.py", source.replace("NAME", &name)).put("a.c", TMPFILE_C);
    folder.put("large.sh", format!("head -c 70000000 /dev/zero > /tmp/{name}; echo 3"));
    folder.case("one/1", "", "3");
    for (lacks, way) in each_way() {
        without(&folder, lacks, "run -s a.py -s a.c -j 1 --time 10s --json -").gets("AC AC");
        assert!(!Path::new(&format!("/tmp/{name}.left")).exists());
        if way != "user" {
            without(&folder, lacks, "run one -s large.sh --time 10s --json -").gets("OLE");
        }
    }
    without(&folder, "listener", "run one -s a.py -s a.c --json -").gets("AC AC");
    without(&folder, "listener,namespaces", "run one -s a.py -s a.c --json -")
        .gets("JE JE")
        .says("/tmp");
}

#[test]
fn with_namespaces_tmp_is_a_real_folder() {
    if !has(&["gcc", "python3"]) || !has_namespaces() {
        return;
    }
    let folder = Folder::new();
    for at in 1..=6 {
        folder.case(&at.to_string(), "", "3");
    }
    let source = "import os, subprocess, tempfile
with tempfile.TemporaryDirectory(dir='/tmp') as made:
    assert os.path.basename(made) in os.listdir('/tmp')
    os.chdir(made)
    with open('run', 'w') as file: file.write('#!/bin/sh\\necho 3')
    os.chmod('run', 0o700)
    os.rename('run', os.environ['HOME'] + '/run'); os.rename(os.environ['HOME'] + '/run', '/tmp/run')
    subprocess.run('/tmp/run', check=True)
for name in os.listdir('/tmp'):
    assert name == 'run' or not os.access('/tmp/' + name, os.W_OK)";
    folder.put("a.py", source);
    for lacks in ["", "landlock"] {
        without(&folder, lacks, "run a.py -j 1 --time 10s --json -").gets("AC");
    }
    without(&folder, "namespaces", "run a.py --time 10s --json -").gets("JE").says("TMPDIR");
    folder.put("quiet.sh", "echo echo 3 > /tmp/run; sh -c 'cd /tmp; . ./r?n'; true");
    without(&folder, "namespaces", "run quiet.sh --json -").gets("JE").says("TMPDIR");
    let checker = "import os, shutil, sys
assert not os.path.exists('/tmp/judge-test-copy')
sys.exit(open(shutil.copy2(sys.argv[2], '/tmp/judge-test-copy')).read() != '3\\n')";
    folder.put("check.py", checker).put("wrong.sh", "echo 4");
    folder.json("run quiet.sh wrong.sh --checker check.py --time 10s").gets("AC WA");
}

#[test]
fn a_program_may_treat_its_own_files_as_at_home() {
    if !has(&["gcc", "python3"]) {
        return;
    }
    let folder = Folder::with_case();
    let script = "set -e; echo 345 > a; cp -p a b; tar cf c b; rm b; tar xf c
python3 -c 'import os; os.truncate(\"b\", 1); os.chown(\"b\", os.getuid(), -1)'; cat b";
    let shared =
        "#include <sys/shm.h>\nint main(void) { return shmget(IPC_PRIVATE, 9, 0600) < 0; }";
    folder.put("a.sh", script).put("shared.c", shared);
    for (lacks, _) in each_way() {
        let run = without(&folder, lacks, "run a.sh shared.c --time 10s --json -");
        run.gets("AC JE").says("System V");
    }
}

#[test]
fn a_program_may_make_groups_and_sessions_and_they_end_with_the_case() {
    if !has(&["gcc", "python3"]) {
        return;
    }
    let folder = Folder::new();
    for at in 1..=2 {
        folder.case(&at.to_string(), "", "3");
    }
    let mark = format!("58.{}", std::process::id());
    let source = "import os, subprocess, time
def fails(call, *arguments):
    try: call(*arguments)
    except OSError: return True
child = subprocess.Popen(['sleep', '5'], start_new_session=True)
assert os.getsid(child.pid) == child.pid
os.killpg(child.pid, 15)
assert child.wait() == -15 and fails(os.killpg, child.pid, 15)
leader = os.fork()
if leader == 0:
    os.setpgid(0, 0)
    if os.fork() == 0: time.sleep(5)
    os._exit(7)
os.setpgid(leader, leader)
assert os.waitpid(-leader, 0) == (leader, 7 << 8)
os.killpg(leader, 9)
judges = os.getpgid(os.getppid())
assert fails(os.setpgid, 0, judges) and fails(os.kill, judges, 0)
assert judges == 1 or fails(os.killpg, judges, 0)
before = os.getpriority(os.PRIO_PROCESS, judges)
nicer = min(os.nice(0) + 1, 19)
os.setpriority(os.PRIO_PROCESS, judges, 19); os.setpriority(os.PRIO_PROCESS, 0, nicer)
assert os.getpriority(os.PRIO_PROCESS, judges) == before and os.nice(0) == nicer
subprocess.run('sleep MARK &', shell=True, start_new_session=True)
os.setsid()
print(3)";
    folder.put("a.py", source.replace("MARK", &mark));
    folder.put("a.sh", "timeout 0.02 sleep 5; echo $(($? - 121))");
    folder.case("one/1", "", "3");
    folder.put("busy.sh", "(setsid timeout 20 sh -c 'while :; do :; done' &); sleep 20");
    let mut systems = vec!["subreaper,namespaces", "subreaper,namespaces,listener"];
    systems.extend(each_way().iter().map(|(lacks, _)| lacks));
    for lacks in systems {
        without(&folder, lacks, "run -s a.py -s a.sh -j 1 --time 10s --json -").gets("AC AC");
        eventually("the daemon ends", || !is_running(&mark));
        let run = without(&folder, lacks, "run one -s busy.sh --time 100ms --json -");
        run.gets("TLE").never_says("idle");
    }
}

#[test]
fn job_control_and_terminals_work_or_cost_no_mark() {
    if !has(&["gcc", "python3"]) {
        return;
    }
    let folder = Folder::with_case();
    let terminal = "import os, pty, time
try: child, terminal = pty.fork()
except OSError: exit()
if child == 0:
    try: print(os.ttyname(0), file=open('/dev/tty', 'w'), flush=True); time.sleep(5)
    finally: os._exit(3)
assert os.read(terminal, 99).startswith(b'/dev/pts/')
os.write(terminal, b'\\x03')
print(os.wait()[1] >> 8)";
    let stops = "import os, signal
child = os.fork()
if child == 0:
    os.kill(os.getpid(), signal.SIGSTOP); os._exit(0)
if os.WIFSTOPPED(os.waitpid(child, os.WUNTRACED)[1]): print(3)";
    folder.put("terminal.py", terminal);
    folder.put("stops.py", stops);
    for (lacks, way) in each_way() {
        let run = without(&folder, lacks, "run terminal.py stops.py --time 10s --json -");
        if way == "landlock" {
            run.gets("JE AC").says("a pseudo-terminal");
        } else {
            run.gets("AC AC");
        }
    }
    without(&folder, "listener", "run stops.py --json -").gets("JE").says("stops a process");
}

#[test]
fn a_call_that_only_seems_to_work_costs_no_mark() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::with_case();
    let session = "import os; os.setsid(); print(3 * (os.getsid(0) == os.getpid()))";
    folder.grade("a.py", session, "").gets("JE").says("a session for its first process");
    let unwaited = "import os, signal
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
if os.fork():
    try: os.wait()
    except ChildProcessError: print(3)";
    folder.grade("a.py", unwaited, "").gets("JE").says("SIGCHLD");
}

#[test]
fn calls_on_a_programs_own_things_work_or_cost_no_mark() {
    if !has(&["gcc", "python3"]) {
        return;
    }
    let folder = Folder::new();
    let source = "import ctypes, fcntl, os, resource, socket
libc = ctypes.CDLL(None)
exec(input())
print(3)";
    folder.put("a.py", source);
    let working = [
        "os.sched_setaffinity(os.getpid(), os.sched_getaffinity(0))",
        "resource.prlimit(os.getpid(), resource.RLIMIT_NOFILE, (64, 64))",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, os.getpid())",
        "os.open('new', os.O_CREAT | os.O_TRUNC)",
    ];
    for (at, line) in working.iter().enumerate() {
        folder.case(&format!("works/{at}"), line, "3");
    }
    let withheld = [
        "os.memfd_create('a')",
        "assert libc.inotify_init() >= 0",
        "assert libc.ptrace(0, 0, 0, 0) == 0",
        "socket.socketpair(type=socket.SOCK_DGRAM)",
        "socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).bind('own')",
        "resource.setrlimit(resource.RLIMIT_NOFILE, (2048, 2048))",
    ];
    for (at, line) in withheld.iter().enumerate() {
        let name = format!("withheld{at}");
        folder.case(&format!("{name}/1"), line, "3");
        without(&folder, "", &format!("run {name} a.py --json -")).gets("JE").says("refused it");
    }
    let in_tmp = "name = '/tmp/judge-test-socket'; server = socket.socket(socket.AF_UNIX); \
        server.bind(name); server.listen(); socket.socket(socket.AF_UNIX).connect(name)";
    folder.case("socket/1", in_tmp, "3");
    for (lacks, way) in each_way() {
        without(&folder, lacks, "run works a.py --json -").gets("AC");
        let verdict = if way.contains("namespaces") { "AC" } else { "JE" };
        without(&folder, lacks, "run socket a.py --json -").gets(verdict);
    }
}

#[test]
fn a_socket_excuses_a_wrong_output_only_if_the_program_needed_it() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    let outside = folder.path("outside");
    let receiver = std::os::unix::net::UnixDatagram::bind(&outside).unwrap();
    receiver.set_nonblocking(true).unwrap();
    let source = "from socket import *
datagrams = lambda: socket(AF_UNIX, SOCK_DGRAM)
try:
    exec(input())
except OSError:
    pass";
    folder.put("a.py", source);
    let rows = [
        ("if_nametoindex('lo')".into(), "WA"),
        ("datagrams(); socket(AF_UNIX).bind('own')".into(), "WA"),
        (format!("datagrams().sendto(b'x', {outside:?})"), "WA"),
        (format!("own = datagrams(); own.connect({outside:?}); own.send(b'x')"), "WA"),
        ("datagrams().bind('own')".into(), "JE"),
        ("socket(AF_UNIX).bind('')".into(), "JE"),
    ];
    for (at, (line, verdict)) in rows.iter().enumerate() {
        folder.case(&format!("row{at}/1"), line, "3");
        for lacks in ["", "namespaces"] {
            without(&folder, lacks, &format!("run row{at} a.py --json -")).gets(verdict);
        }
    }
    assert!(receiver.recv(&mut [0]).is_err());
}

#[test]
fn a_checkers_interpreter_does_not_show_the_machines_mounts() {
    if !has(&["python3"]) || !has_namespaces() {
        return;
    }
    let folder = Folder::new();
    for at in 1..=6 {
        folder.case(&at.to_string(), "", "1");
    }
    folder.put(
        "a.sh",
        "for f in /proc/1/mountinfo /proc/[0-9]*/mountinfo; do cksum < $f; done | sort -u | wc -l",
    );
    folder.put("check.py", "import sys\nsys.exit(open(sys.argv[2]).read().split() != ['1'])");
    folder.json("run a.sh --checker check.py -j 1").gets("AC");
}

#[test]
fn a_failure_is_not_blamed_on_what_the_program_never_needed() {
    let folder = Folder::with_case();
    folder
        .grade("a.sh", "cat '/proc/self/fd/0' '/proc/self/exe' | wc -c", "")
        .gets("WA")
        .never_says("keeps closed");
    if has(&["java"]) {
        let source = "public class Main { public static void main(String[] a) throws Exception {
            java.nio.file.Files.writeString(java.nio.file.Path.of(\"f\"), \"\"); } }";
        folder.grade("Main.java", source, "").gets("WA").never_says("network");
    }
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let source = format!("echo > /dev/tcp/127.0.0.1/{}", server.local_addr().unwrap().port());
    folder.grade("a.sh", &source, "").gets("RE").says("use the network");
}

#[test]
fn a_path_that_is_missing_or_read_only_in_the_view_gets_a_hint() {
    let (folder, outside) = (Folder::with_case(), Folder::new());
    let table = outside.put("table", "3").path("table").display().to_string();
    for source in [&format!("cat {table}"), "mkdir /judge-test"] {
        folder.grade("a.sh", source, "").gets("RE").says("--allow-read");
    }
    folder.grade("a.sh", "cat absent", "").gets("RE").never_says("--allow-read");
}

#[test]
fn another_user_cannot_read_the_judges_arguments() {
    if !has(&["gcc"]) || !is_root() {
        return;
    }
    let folder = Folder::new();
    let parent = "$(awk '/^PPid/ { print $2 }' /proc/$PPID/status)";
    folder.case("p/1", "", JUDGE).put("a.sh", format!("tr -d '\\000' < /proc/{parent}/cmdline"));
    without(&folder, OLD_DOCKER, "run p -s a.sh --json -").gets("AC");
}

#[test]
fn a_missing_protection_is_said_once_or_refused() {
    if !has(&["gcc"]) {
        return;
    }
    let folder = Folder::with_case();
    folder.case("2", "2 2", "4").put("a.sh", SUM_SH).put("class/ann.sh", SUM_SH);
    let (lacks, warning) = ("namespaces,listener", "the size of an answer");
    let run = without(&folder, lacks, "run a.sh");
    assert_eq!(run.exits(0).stderr.matches(warning).count(), 1, "{run}");
    without(&folder, lacks, "run a.sh --sandbox require").exits(2).says(warning);
    without(&folder, lacks, "grade class").exits(2).says("required");
}

#[test]
fn an_answer_that_the_probe_finds_stops_a_class() {
    let folder = Folder::new();
    folder.case("p/1", "1 2", "3").put("class/ann.sh", SUM_SH);
    folder.judge("grade class p --allow-read p").exits(2).says("1.ans").says("--allow-read");
    if !has(&["gcc"]) || !is_root() {
        return;
    }
    set_mode(folder.root(), 0o755);
    let judge = |line: &str| {
        let mut command = build_without(&folder);
        command.args([OLD_DOCKER, JUDGE]).args(line.split(' ')).stdin(Stdio::null());
        Run::of(command.env("XDG_CACHE_HOME", folder.path("cache")))
    };
    let root = folder.root().display();
    judge("grade class p").exits(2).says(&format!("`chmod go-rwx {root}/class {root}/p`"));
    judge("batch --allow-problems p").exits(2).says(&format!("`chmod go-rwx {root}/p`"));
    for name in ["class", "p"] {
        set_mode(&folder.path(name), 0o700);
    }
    judge("grade class p --json -").gets("AC");
}

#[test]
fn tasks_and_tools_work_in_each_way() {
    if !has(&["gcc", "python3"]) {
        return;
    }
    let folder = Folder::new();
    for at in 1..=6 {
        folder.case(&format!("p/{at}"), "1 2", "3");
    }
    folder.put("a.py", "print(sum(map(int, open('/dev/stdin').read().split())))");
    let own_files =
        "grep -q VmRSS /proc/self/status && test -s /proc/self/exe && ls /proc/self/fd > /dev/null";
    folder.put("a.sh", format!("{own_files} && echo 3 > f && test -s f && cat f > /dev/stdout"));
    folder.put("a.c", "int puts(const char *);\nint main(void) { puts(\"3\"); }");
    folder.put("wrong.sh", "echo 4");
    let checker = "import sys\nsys.exit(open(sys.argv[2]).read().split() != open(sys.argv[3]).read().split())";
    folder.put("check.py", checker);
    for (lacks, name) in each_way() {
        let line = "run p -s a.py -s a.sh -s a.c -s wrong.sh --checker check.py -j 1 --json -";
        let run = without(&folder, lacks, line);
        assert_eq!(run.gets("AC AC AC WA").report()["sandbox"]["name"], name);
    }
}

#[test]
fn nothing_that_a_program_can_see_follows_the_answer_or_names_the_case() {
    if !has(&["gcc", "python3"]) {
        return;
    }
    let folder = Folder::new();
    let input = "1\n".repeat(1 << 20);
    folder.case("hidden/small", &input, "1").case("hidden/large", &input, "1\n".repeat(17 << 20));
    let source = "import fcntl, mmap, os, resource, sys
mapped = mmap.mmap(0, 0, prot=mmap.PROT_READ)
assert len(mapped) == len(open('/dev/stdin').read()) == 2 << 20
try: os.write(os.open('/dev/stdin', os.O_WRONLY), b'2'); sys.exit('changed')
except OSError: pass
seen = os.readlink('/proc/self/fd/0') + open('/proc/self/maps').read()
try: seen += open('/proc/self/mountinfo').read()
except OSError: pass
for way_out in ['root', 'cwd', *(f'fd/{n}' for n in range(20))]:
    assert not os.path.exists(f'/proc/{os.getppid()}/{way_out}' + ANSWER)
assert 'hid' + 'den' not in seen, seen
print(resource.getrlimit(resource.RLIMIT_FSIZE), fcntl.fcntl(1, 1032), file=sys.stderr)";
    folder.put("a.py", source.replace("ANSWER", &format!("{:?}", folder.path("hidden/small.ans"))));
    for (lacks, _) in each_way() {
        let run = without(&folder, lacks, "run hidden -s a.py --time 10s --json -");
        assert_eq!(run.cases("verdict"), ["WA", "WA"], "{run}");
        let cases = run.result()["cases"].take();
        let [large, small] = [0, 1].map(|at| cases[at]["detail"]["stderr"].as_str().unwrap());
        assert_eq!(large, small);
    }
    assert!(folder.read("hidden/small.in") == input);
}

#[test]
fn a_large_input_is_cleaned_if_it_needs_that_now() {
    let folder = Folder::new();
    for (line_end, size) in [("\n", 2 << 20), ("\r\n", 2 << 20), ("x\n", 3 << 20)] {
        folder.case("1", format!("1{line_end}").repeat(1 << 20), format!("{size}"));
        folder.grade("a.sh", "wc -c", "").gets("AC");
    }
}

#[test]
fn a_refused_call_is_worked_round_or_named() {
    if !has(&["gcc"]) {
        return;
    }
    let folder = Folder::with_case();
    let mark = format!("57.{}", std::process::id());
    folder.put("a.sh", format!("(sleep {mark} &); echo 3"));
    folder.put("busy.sh", "(timeout 20 sh -c 'while :; do :; done' &); sleep 20");
    for lacks in ["clone3", "subreaper", "subreaper,namespaces", "subreaper,namespaces,listener"] {
        let run = without(&folder, lacks, "run -s a.sh -s busy.sh --time 100ms --json -");
        run.gets("AC TLE").never_says("idle");
        eventually("the orphan ends", || !is_running(&mark));
    }
    without(&folder, "setsid", "run a.sh").exits(3).says("cannot start a session");
    without(&folder, "setpgid", "run a.sh").exits(3).says("cannot make a process group");
}

#[test]
fn another_user_leaves_nothing_in_the_public_folders() {
    if !has(&["gcc"]) || !is_root() {
        return;
    }
    let folder = Folder::new();
    folder.case("1", "", "new").case("2", "", "new");
    let mark = format!("{}.left", folder.root().display());
    folder.put("a.sh", format!("mkdir '{mark}' && echo > '{mark}/file' && echo new"));
    without(&folder, OLD_DOCKER, "run a.sh -j 1 --json -").gets("AC");
    assert!(!Path::new(&mark).exists());
}

#[test]
fn a_class_is_graded_under_gvisor() {
    if !has(&["runsc", "gcc", "python3"]) || !is_root() {
        return;
    }
    let folder = Folder::new();
    set_mode(folder.root(), 0o700);
    let answer = folder.case("p/1", "1 2", "3").path("p/1.ans").display().to_string();
    folder.put("class/a.c", "int puts(const char *);\nint main(void) { puts(\"3\"); }");
    folder.put("class/b.py", "print(sum(map(int, open('/dev/stdin').read().split())))");
    folder.put("class/c.py", format!("print(open('{answer}').read())"));
    folder
        .put("class/d.py", "import time\ndata = b'1' * (300 << 20)\ntime.sleep(2)")
        .put("class/e.sh", "sleep 20");
    // gVisor counts all of a mapped file as resident, and has a small stack.
    let mapping = "import mmap, time
with open('file', 'wb') as file: file.write(bytes(60 << 20))
maps = [mmap.mmap(open_file.fileno(), 0, prot=mmap.PROT_READ) for open_file in [open('file')] * 4]
for one in maps: sum(one[::1 << 16]); time.sleep(0.3)
print(3)";
    folder.put("class/f.py", mapping);
    let deep = "int f(int n) { volatile char a[1000]; a[0] = 0; return n ? f(n - 1) + a[0] : 0; }";
    folder.put("class/g.c", format!("{deep}\nint main(void) {{ return f(150000); }}"));
    // The /dev/shm of `runsc do` is closed to other users.
    folder.put("class/h.py", "import multiprocessing\nmultiprocessing.Lock()\nprint(3)");
    folder.put("class/i.c", TMPFILE_C);
    // The two processes share their pages, which gVisor does not tell.
    folder
        .put("class/j.py", "import os, time\ndata = b'1' * (120 << 20)\nos.fork()\ntime.sleep(2)");
    let mut runsc = Command::new("runsc");
    runsc.arg("--root").arg(folder.path("state")).args([
        "--network=none",
        "--ignore-cgroups",
        "do",
    ]);
    runsc
        .args(["env", "PATH=/usr/bin:/bin", JUDGE])
        .args("grade class p --time 3s --memory 200MiB --json -".split(' '));
    Run::of(runsc.current_dir(folder.root()).stdin(Stdio::null()))
        .gets("AC AC RE MLE TLE AC JE JE AC JE");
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
