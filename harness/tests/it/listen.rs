//! `judge listen`, on a port that the system picks.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::support::*;

const EXTENSION: &str =
    "Host: localhost\r\nOrigin: chrome-extension://abc\r\nContent-Type: application/json";

struct Listener<'a> {
    folder: &'a Folder,
    port: u16,
    _judge: Started,
}

fn payload(title: &str, url: &str) -> Value {
    json!({
        "name": title, "group": "Round 1", "url": url, "timeLimit": 1500, "memoryLimit": 128,
        "tests": [{"input": "1 2\n", "output": "3\n"}, {"input": "2 2\n", "output": "4\n"}],
        "input": {"type": "stdin"}, "output": {"type": "stdout"}, "batch": {"id": "1", "size": 1},
    })
}

impl<'a> Listener<'a> {
    fn start(folder: &'a Folder, flags: &str) -> Self {
        let judge = folder.start(&format!("listen --port 0 {flags}"), ".log");
        eventually("it listens", || folder.read(".log").contains("Ctrl-C"));
        let port = folder.read(".log").split([' ', ';']).nth(3).unwrap().parse().unwrap();
        Self { folder, port, _judge: judge }
    }

    /// Gives the status of the answer.
    fn post(&self, headers: &str, length: usize, body: &str) -> u16 {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        write!(stream, "POST / HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{body}")
            .unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        answer[9..12].parse().unwrap()
    }

    /// Sends a problem as the extension does, and waits until it is stored.
    fn send(&self, problem: &Value) {
        let stored = || self.folder.read(".log").matches("iB; ").count();
        let (before, body) = (stored(), problem.to_string());
        assert_eq!(self.post(EXTENSION, body.len(), &body), 200);
        eventually("it is stored", || stored() > before);
    }

    fn awaits(&self, text: &str) {
        eventually(text, || self.folder.read(".log").contains(text));
    }
}

#[test]
fn a_contest_arrives_and_each_save_is_graded() {
    let folder = Folder::new();
    folder.put(".config/judge/template.sh", "# mine\n");
    let listener = Listener::start(&folder, "--watch");
    listener.send(&payload("A. Sum", "https://example.org/1/A"));
    let mut files = payload("B - Files", "https://example.org/1/B");
    files["input"] = json!({"type": "file", "fileName": "b.in"});
    files["output"] = json!({"type": "file", "fileName": "b.out"});
    listener.send(&files);
    assert_eq!([folder.read("a.sh"), folder.read("cases/a/sample/2.ans")], ["# mine\n", "4\n"]);

    folder.put("a.sh", "echo 3");
    listener.awaits("failed: a a.sh: WA on sample/2");
    folder.put("b.sh", "read a b < b.in; echo $((a + b)) > b.out");
    listener.awaits("1 of 1 passed");
    assert!(!folder.read(".log").contains("failed: b"), "an untouched template was graded");
    let limits = folder.json("a.sh").gets("WA").result()["limits"].take();
    assert_eq!([&limits["time_ms"], &limits["memory_kib"]], [1500, 128 << 10]);
}

#[test]
fn nothing_of_the_users_is_overwritten() {
    let settings = "# top\n[problem.a]\ntime = \"9s\" # slow laptop\n\n# the end\n";
    let folder = Folder::new();
    folder.put("judge.toml", settings).put("a.sh", SUM_SH).case("cases/a/sample/1", "5 5", "10");
    let listener = Listener::start(&folder, "--language python");
    for url in ["https://example.org/1/A", "https://example.org/1/A"] {
        listener.send(&payload("A. Sum", url));
    }
    let mut corrected = payload("A. Sum", "https://example.org/1/A");
    corrected["tests"][0]["output"] = "4\n".into();
    listener.send(&corrected);
    listener.awaits("kept the answer of sample/2, though the page now gives `4`");
    listener.send(&payload("A. Another", "https://example.org/2/A"));
    let run = folder.json("a.sh");
    assert_eq!(run.gets("AC").cases("name"), ["sample/1", "sample/2", "sample/3"]);
    assert_eq!(run.result()["limits"]["time_ms"], 9000);
    assert_eq!(folder.read("cases/a/sample/1.in"), "5 5");
    let after = folder.read("judge.toml");
    assert!(after.starts_with("# top\n[problem.a]\ntime = \"9s\" # slow laptop\n"), "{after}");
    assert!(after.contains("# the end\n\n[problem.a-2]\n"), "{after}");
    assert!(folder.path("a-2.py").exists() && !folder.path("a.py").exists());
}

#[test]
fn a_pages_text_is_never_a_path_or_a_control_code() {
    let folder = Folder::new();
    let listener = Listener::start(&folder, "");
    let mut odd = payload("../x\u{1b}[2J\"\n[language.c]", "");
    odd["input"] = json!({"type": "file", "fileName": "../up"});
    odd["timeLimit"] = Value::Null;
    listener.send(&odd);
    listener.awaits("skipped the input_file");
    assert!(!folder.read(".log").contains('\u{1b}'));
    folder.put("sum.sh", SUM_SH).json("x-2j-language-c -s sum.sh").gets("AC");
}

#[test]
fn an_interactive_problem_gets_no_verdict_without_an_interactor() {
    let folder = Folder::new();
    let mut problem = payload("C. Guess", "https://example.org/1/C");
    problem["interactive"] = true.into();
    Listener::start(&folder, "--language shell").send(&problem);
    folder.put("c.sh", SUM_SH).json("c.sh").gets("JE").says("is interactive");
    folder.put("cases/c/tools/interactor.sh", "echo 1 2; read sum; [ $sum = 3 ]");
    folder.json("c.sh").gets("AC");
}

#[test]
fn only_the_extension_is_heard() {
    let folder = Folder::new();
    let listener = Listener::start(&folder, "");
    let body = payload("A. Sum", "").to_string();
    for (from, to, status) in [
        ("chrome-extension://abc", "https://example.org", 403),
        ("chrome-extension://abc", "null", 403),
        ("localhost", "example.org:80", 403),
        ("application/json", "text/plain", 415),
    ] {
        assert_eq!(listener.post(&EXTENSION.replace(from, to), body.len(), &body), status, "{to}");
    }
    assert_eq!(listener.post(EXTENSION, 1 << 30, ""), 413);
    assert_eq!(listener.post(EXTENSION, 2, "{}"), 400);
    // A sender that stalls holds up nobody else.
    let _stalled = TcpStream::connect(("127.0.0.1", listener.port)).unwrap();
    listener.send(&payload("B. Sum", ""));
    assert!(!folder.path("cases/a").exists());
    assert_eq!(folder.read(".log").matches("refused a request").count(), 6);
    folder.judge(&format!("listen --port {}", listener.port)).exits(2).says("cannot listen");
}
