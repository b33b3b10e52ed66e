//! Files that version 0.1.0 wrote or read must keep opening. Never regenerate these fixtures.

use std::path::PathBuf;

use serde_json::Value;

use crate::class::marks;
use crate::support::*;

pub fn released_files() -> PathBuf {
    repository().join("harness/tests/fixtures/schema-1")
}

fn saved(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(released_files().join(name)).unwrap()).unwrap()
}

/// Checks that `new` has every field of `old`, with the same value. It may have more.
#[track_caller]
fn assert_keeps(old: &Value, new: &Value, place: &str) {
    match (old, new) {
        (Value::Object(old), Value::Object(_)) => old
            .iter()
            .for_each(|(key, old)| assert_keeps(old, &new[key], &format!("{place}.{key}"))),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| assert_keeps(old, new, place))
        }
        _ => assert_eq!(old, new, "{place}"),
    }
}

#[test]
fn saved_results_open_with_every_field() {
    let open = |files: &[&str]| {
        let mut command = judge_in(&released_files());
        Run::of(command.arg("report").args(files).args(["--json", "-"])).exits(0).report()
    };
    for name in ["run", "failure", "compare", "disagreement", "verify", "grade"] {
        let file = format!("{name}.json");
        assert_keeps(&saved(&file), &open(&[&file]), &file);
    }
    assert_eq!(marks(&open(&["shard-2.json", "shard-1.json"])), marks(&saved("grade.json")));
}

#[test]
fn settings_and_recipes_give_the_results_that_they_gave() {
    let mut command = judge_in(&released_files().join("project"));
    let new = Run::of(command.args(["grade", "class", "sum", "--json", "-"])).exits(0).report();
    let old = saved("grade.json");
    assert_eq!(marks(&new), marks(&old));
    assert_keeps(&old["problems"], &new["problems"], "problems");
    let (old, new) = (&old["results"][1], &new["results"][1]);
    ["limits", "subtasks"].into_iter().for_each(|key| assert_keeps(&old[key], &new[key], key));
    assert_eq!(column(&new["cases"], "message"), column(&old["cases"], "message"));
}
