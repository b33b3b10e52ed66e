//! Drives Chromium through a pair of pipes, in its DevTools protocol.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::Browser;
use crate::support::{Folder, Started};

pub struct Chromium {
    process: Started,
    replies: BufReader<ChildStdout>,
    session: Value,
    /// What the page threw, and every address that it asked for.
    events: Vec<Value>,
    _profile: Folder,
}

impl Chromium {
    pub fn start() -> Self {
        let profile = Folder::new();
        let mut command = Command::new("sh");
        command.args([
            "-c",
            r#"exec chromium "$@" 3<&0 4>&1 > /dev/null 2>&1"#,
            "sh",
            "--headless",
            "--remote-debugging-pipe",
        ]);
        command.args([
            "--disable-gpu",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
        ]);
        command.args([
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--no-proxy-server",
            "--window-size=1280,900",
        ]);
        // Chromium will not start as root otherwise.
        command.args(rustix::process::getuid().is_root().then_some("--no-sandbox"));
        command.arg(format!("--user-data-dir={}", profile.root().display()));
        let mut process =
            Started(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        let replies = BufReader::new(process.0.stdout.take().unwrap());
        let mut browser =
            Self { process, replies, session: Value::Null, events: Vec::new(), _profile: profile };

        let target =
            browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        browser.session = browser.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}))["sessionId"].take();
        browser.call("Runtime.enable", json!({}));
        browser.call("Network.enable", json!({}));
        browser
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let mut request = json!({"id": 1, "method": method, "params": params});
        if !self.session.is_null() {
            request["sessionId"] = self.session.clone();
        }
        write!(self.process.0.stdin.as_ref().unwrap(), "{request}\0").unwrap();
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            let mut message: Value =
                serde_json::from_slice(bytes.strip_suffix(b"\0").expect("Chromium ended")).unwrap();
            if message["id"] == 1 {
                assert!(message["error"].is_null(), "{message}");
                return message["result"].take();
            } else if message["method"] == "Runtime.exceptionThrown"
                || message["method"] == "Network.requestWillBeSent"
            {
                self.events.push(message);
            }
        }
    }
}

impl Browser for Chromium {
    fn navigate(&mut self, address: &str) {
        self.call("Page.navigate", json!({"url": address}));
    }

    fn type_text(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
    }

    fn narrow(&mut self) {
        self.call(
            "Emulation.setDeviceMetricsOverride",
            json!({"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": false}),
        );
    }

    fn unexpected_events(&self) -> Vec<&Value> {
        let is_page = |event: &&Value| event["params"]["type"] == "Document";
        self.events.iter().filter(|event| !is_page(event)).collect()
    }

    fn eval(&mut self, expression: &str) -> Value {
        let mut reply =
            self.call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}));
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "Escape" => (27, ""),
            _ => (0, ""),
        };
        for kind in ["keyDown", "keyUp"] {
            self.call(
                "Input.dispatchKeyEvent",
                json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text}),
            );
        }
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // With its pipe closed it ends, and takes its helpers with it.
        drop(self.process.0.stdin.take());
        let _ = self.process.0.wait();
    }
}
