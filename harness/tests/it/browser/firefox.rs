//! Drives Firefox in its Marionette protocol, on a loopback port that it picks itself.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::Browser;
use crate::support::{Folder, Started, eventually};

const PREFERENCES: &str = r#"
user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.trr.mode", 5);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("dom.ipc.processPrelaunch.enabled", false);
"#;

pub struct Firefox {
    connection: BufReader<TcpStream>,
    process: Started,
    _profile: Folder,
}

impl Firefox {
    pub fn start() -> Self {
        let profile = Folder::new();
        profile.put("user.js", PREFERENCES);
        let mut command = Command::new("firefox");
        command
            .args(["--headless", "--marionette", "--no-remote", "--profile"])
            .arg(profile.root())
            .env("HOME", profile.root());
        let process = Started(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        let port = || {
            std::fs::read_to_string(profile.path("MarionetteActivePort"))
                .ok()?
                .trim()
                .parse::<u16>()
                .ok()
        };
        eventually("Firefox listens", || port().is_some());
        let connection =
            BufReader::new(TcpStream::connect(("127.0.0.1", port().unwrap())).unwrap());
        let mut firefox = Self { connection, process, _profile: profile };
        firefox.receive();
        firefox.call("WebDriver:NewSession", json!({}));
        firefox
    }

    /// A message is its length, a colon and JSON.
    fn receive(&mut self) -> Value {
        let mut length = Vec::new();
        self.connection.read_until(b':', &mut length).unwrap();
        let length = str::from_utf8(length.strip_suffix(b":").expect("Firefox ended"))
            .unwrap()
            .parse()
            .unwrap();
        serde_json::from_reader(self.connection.by_ref().take(length)).unwrap()
    }

    fn send(&mut self, command: &str, parameters: Value) -> std::io::Result<()> {
        let request = json!([0, 1, command, parameters]).to_string();
        self.connection.get_mut().write_all(format!("{}:{request}", request.len()).as_bytes())
    }

    fn call(&mut self, command: &str, parameters: Value) -> Value {
        self.send(command, parameters).unwrap();
        let mut reply = self.receive();
        assert!(reply[2].is_null(), "{reply}");
        reply[3]["value"].take()
    }
}

impl Browser for Firefox {
    fn navigate(&mut self, address: &str) {
        self.call("WebDriver:Navigate", json!({"url": address}));
    }

    fn eval(&mut self, expression: &str) -> Value {
        self.call(
            "WebDriver:ExecuteScript",
            json!({"script": format!("return {expression}"), "args": []}),
        )
    }

    fn press(&mut self, key: &str) {
        let codes = [
            ("Tab", '\u{e004}'),
            ("Enter", '\u{e006}'),
            ("Escape", '\u{e00c}'),
            ("PageUp", '\u{e00e}'),
            ("PageDown", '\u{e00f}'),
            ("End", '\u{e010}'),
            ("Home", '\u{e011}'),
            ("ArrowRight", '\u{e014}'),
            ("ArrowDown", '\u{e015}'),
        ];
        self.type_text(&codes.iter().find(|(name, _)| *name == key).unwrap().1.to_string());
    }

    fn type_text(&mut self, text: &str) {
        let strokes: Vec<_> = text
            .chars()
            .flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})))
            .collect();
        self.call(
            "WebDriver:PerformActions",
            json!({"actions": [{"type": "key", "id": "keyboard", "actions": strokes}]}),
        );
    }

    fn narrow(&mut self) {
        self.call("WebDriver:SetWindowRect", json!({"width": 500, "height": 800}));
    }

    fn unexpected_events(&self) -> Vec<&Value> {
        Vec::new()
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        if self.send("Marionette:Quit", json!({"flags": ["eForceQuit"]})).is_ok() {
            let _ = self.process.0.wait();
        }
    }
}
