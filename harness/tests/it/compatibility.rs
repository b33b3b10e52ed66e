//! Files that a release wrote or read must keep opening. Never regenerate these fixtures.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::class::marks;
use crate::support::*;

pub fn released_files() -> PathBuf {
    repository().join("harness/tests/fixtures/schema-1")
}

/// A project with a `plan.toml` and an adjustments file, and the results that their first release gave.
fn plan_and_adjustments() -> PathBuf {
    repository().join("harness/tests/fixtures/plan-and-adjustments")
}

fn saved(name: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&std::fs::read(released_files().join(name)).unwrap()).unwrap()
}

/// Checks that `new` has every field of `old`, with the same value. It may have more.
#[track_caller]
fn assert_keeps(old: &Value, new: &Value, place: &str) {
    match (old, new) {
        (Value::Object(old), Value::Object(_)) => {
            for (key, old) in old {
                assert_keeps(old, &new[key], &format!("{place}.{key}"));
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (old, new) in old.iter().zip(new) {
                assert_keeps(old, new, place);
            }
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

#[test]
fn adjusted_marks_and_similar_pairs_open_with_every_field() {
    for name in ["grade.json", "similar.json"] {
        let file = plan_and_adjustments().join(name);
        let mut command = judge_in(&plan_and_adjustments());
        let opened = Run::of(command.args(["report", name, "--json", "-"])).exits(0).report();
        assert_keeps(&saved(file), &opened, name);
    }
}

#[test]
fn a_plan_and_adjustments_give_the_marks_that_they_gave() {
    let line = "grade class --roster roster.csv --adjust adjustments.csv --json -";
    let mut command = judge_in(&plan_and_adjustments().join("project"));
    let new = Run::of(command.args(line.split(' '))).exits(0).report();
    let old = saved(plan_and_adjustments().join("grade.json"));
    assert_keeps(&old["students"], &new["students"], "students");
    assert_eq!(marks(&new), marks(&old));
    for at in 0..old["results"].as_array().unwrap().len() {
        let (old, new) = (&old["results"][at], &new["results"][at]);
        for key in ["submission", "adjustment", "subtasks"] {
            assert_keeps(&old[key], &new[key], key);
        }
        assert_eq!(column(&new["cases"], "name"), column(&old["cases"], "name"));
    }
}
