//! Headless browsers, driven as a person would drive them.

mod chromium;
mod firefox;

use std::path::Path;

use serde_json::Value;

use crate::support::{eventually, has};

pub trait Browser {
    fn navigate(&mut self, address: &str);
    fn eval(&mut self, expression: &str) -> Value;
    /// Presses and releases a key, as a keyboard would.
    fn press(&mut self, key: &str);
    fn type_text(&mut self, text: &str);
    /// Makes the window about as wide as a phone.
    fn narrow(&mut self);
    /// What the page threw, and what it asked for besides itself, where the browser tells.
    fn unexpected_events(&self) -> Vec<&Value>;

    fn open(&mut self, page: &Path) {
        let address = format!("file://{}", page.display());
        self.navigate(&address);
        let state = format!("location.href == {address:?} && document.readyState");
        eventually("the page loads", || self.eval(&state) == "complete");
    }

    fn text(&mut self, selector: &str) -> String {
        self.eval(&format!("document.querySelector({selector:?}).innerText"))
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// Presses Tab until the focus is on such an element.
    fn tab_to(&mut self, selector: &str) {
        let arrived = (0..30).any(|_| {
            self.press("Tab");
            self.eval(&format!("document.activeElement.matches({selector:?})")) == true
        });
        assert!(arrived, "Tab never reaches {selector}");
    }
}

/// Starts each browser that is installed, one at a time.
pub fn each() -> impl Iterator<Item = Box<dyn Browser>> {
    type Start = fn() -> Box<dyn Browser>;
    let known: [(_, Start); 2] = [
        ("chromium", || Box::new(chromium::Chromium::start())),
        ("firefox", || Box::new(firefox::Firefox::start())),
    ];
    known.into_iter().filter(|(program, _)| has(&[program])).map(|(_, start)| start())
}
