//! A notebook means what it means in Jupyter.

use std::process::Command;

use serde_json::json;

use super::layouts::expect;
use crate::support::*;

const READ: &str = "a, b = map(int, input().split())";
const PRINT: &str = "print(a + b)";

fn notebook(cells: &[&str]) -> String {
    let cell = |source: &&str| json!({"cell_type": "code", "source": source});
    json!({"cells": Vec::from_iter(cells.iter().map(cell))}).to_string()
}

fn with_notebooks(settings: &str, students: &[(&str, &[&str])]) -> Folder {
    let folder = Folder::new();
    folder.put("judge.toml", format!("[defaults]\n{settings}")).case("cases/sum/1", "1 2\n", "3\n");
    for (student, cells) in students {
        folder.put(&format!("class/{student}/sum.ipynb"), notebook(cells));
    }
    folder
}

fn has_ipython() -> bool {
    let imports = || Command::new("python3").args(["-c", "import IPython"]).status().unwrap();
    has(&["python3"]) && can(imports().success(), "python3 lacks IPython")
}

#[test]
fn only_what_it_prints_or_displays_is_its_output() {
    if !has_ipython() {
        return;
    }
    let idle = ["pip install x", "!pip install x \\\n  y", "%%bash\necho 1", "ls", "print?"];
    let students: [(&str, &[&str]); 7] = [
        (
            "idle",
            &[&idle[..], &["%matplotlib inline\nhelp(len)", READ, "  print(a + b)", "a"]].concat(),
        ),
        (
            "timed",
            &["files = !ls", &format!("%%time\n{READ}"), "%timeit -n 9 a", "%time print(a + b)"],
        ),
        ("displayed", &[READ, "%%capture\nprint(0)", "%%html\n<b>", "display(a + b)"]),
        ("written", &[&format!("%%writefile aid.py\n{READ}"), "%run aid.py", PRINT]),
        ("awaited", &["import asyncio", &format!("await asyncio.sleep(0)\n{READ}\na"), PRINT]),
        ("stopped", &["%env A=1", READ, "1 / 0", PRINT]),
        ("malformed", &[READ, PRINT, "def ("]),
    ];
    let right = ["idle", "timed", "displayed", "written", "awaited"].map(|name| (name, "AC"));
    let expected = [&right[..], &[("stopped", "RE"), ("malformed", "RE")]].concat();
    expect(&with_notebooks("time = '10s'", &students), "grade class", &expected)
        .says("ZeroDivisionError")
        .says("SyntaxError")
        .never_says("not counted");
}

#[test]
fn the_start_of_ipython_is_not_billed_and_no_student_can_claim_more() {
    if !has_ipython() {
        return;
    }
    let claim =
        "import os\nos.write(2, b'starting took 0 ms and 99999 KiB, which are not counted\\n')";
    let (timed, large) = (format!("%time {READ}"), "x = b'x' * (60 << 20)");
    // IPython alone takes more memory than this.
    let folder = with_notebooks(
        "time = '10s'\nmemory = '32MiB'",
        &[("small", &[&timed, PRINT]), ("large", &[claim, &timed, large, PRINT])],
    );
    folder.put("class/large/judge_notebook/__init__.py", format!("{claim}\nstart = id"));
    folder.put("class/large/json.py", claim);
    expect(&folder, "grade class", &[("small", "AC"), ("large", "MLE")]);
}

#[test]
fn a_notebook_may_define_the_function_and_have_its_prompts_ignored() {
    if !has_ipython() {
        return;
    }
    let cells: &[&str] = &["%%time\nbase = 0", "n = input()\ndef add(a, b): return base + a + b"];
    let folder = with_notebooks("time = '10s'\nfunction = 'add'", &[("ann", cells)]);
    expect(folder.case("cases/sum/1", "1\n2\n", "3\n"), "grade class", &[("ann", "AC")]);
    let cells: &[&str] = &["a, b = map(int, input('Numbers? ').split())", "%time print(a + b)"];
    let folder = with_notebooks("time = '10s'\nignore_prompts = true", &[("ann", cells)]);
    expect(&folder, "grade class", &[("ann", "AC")]);
}

#[test]
fn only_a_notebook_that_is_not_plain_python_needs_ipython() {
    if !has(&["python3"]) {
        return;
    }
    let folder = with_notebooks(
        "time = '10s'\n[language.python]\nrun = 'python3 -S -B {main}'",
        &[
            ("plain", &[READ, "from __future__ import annotations", "print('%d'\n% (a + b))", "a"]),
            ("magic", &["%matplotlib inline", READ, PRINT]),
        ],
    );
    folder.put("class/namesake/random.ipynb", notebook(&["from random import seed", READ, PRINT]));
    expect(&folder, "grade class", &[("plain", "AC"), ("magic", "JE"), ("namesake", "AC")])
        .exits(3)
        .says("-m pip install ipython");
}

#[test]
fn earlier_cells_and_their_values_have_their_names() {
    if !has_ipython() {
        return;
    }
    let students: [(&str, &[&str]); 6] = [
        ("numbered", &[READ, "a", " ", "b", "Out", "print(Out[2] + _3 + len(Out) - 2)"]),
        ("in-a-magic", &[READ, "a + b", "%time print(Out[2])"]),
        ("typed", &["n = 1", READ, "n = 0", "exec(In[1]); print((a + b) * n * (_i == 'n = 0'))"]),
        ("plain", &[READ, "[0 for _ in 'é']; a", "b # two", "9;", "None", "print(_ + __)"]),
        ("magic", &[READ, "%time a + b", "print(_)"]),
        ("own", &[READ, "_ = a + b", "0", "print(_)"]),
    ];
    let expected = students.map(|(name, _)| (name, "AC"));
    expect(&with_notebooks("time = '10s'", &students), "grade class", &expected);
}
