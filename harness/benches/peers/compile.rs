//! Waiting for g++: one program that is edited and run again, and a class of programs.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::harness::sums;
use crate::measure::{Agreement, Bench, contender, is_installed};

const CASES: usize = 10;
const CLASS: usize = 100;
const LOOP_PARTS: usize = 5;

/// A contestant's usual program. `@` becomes a number, so that no two are alike.
const SOURCE: &str = r#"#include <bits/stdc++.h>
using namespace std;

int main() {
    vector<long long> terms(2);
    for (auto &term : terms) cin >> term;
    sort(terms.begin(), terms.end());
    map<long long, int> counts{{@, 0}};
    for (auto term : terms) counts[term]++;
    long long sum = 0;
    for (auto [term, count] : counts) sum += term * count;
    cout << sum << "\n";
}
"#;

/// Each script builds the sources that it is given and checks them on every case.
const BY_HAND: &str = r#"for source; do
    g++ -O2 -std=gnu++23 -o a.out "$source" || exit
    for input in sum/*.in; do ./a.out < "$input" | diff -qw - "${input%.in}.ans" || exit; done
done"#;
const WITH_OJ: &str = r#"for source; do
    g++ -O2 -std=gnu++23 -o a.out "$source" && oj test -c ./a.out -d oj -t 2 || exit
done"#;
/// This script changes the source, and then runs its arguments.
const EDIT: &str = r#"echo "// $(date +%s%N)" >> a.cpp && exec "$@""#;
/// This script runs its arguments with an empty cache, and leaves nothing to go on in the background.
const COLD: &str = r#"XDG_CACHE_HOME=$PWD/cold "$@" && rm -r cold"#;

fn has_precompiled_header(bench: &Bench) -> bool {
    // An entry that is still being written has a name that starts with a dot.
    let is_finished =
        |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let files = walkdir::WalkDir::new(bench.path(".cache/judge")).into_iter();
    files
        .filter_entry(is_finished)
        .flatten()
        .any(|file| file.path().extension().is_some_and(|end| end == "gch"))
}

pub fn all(bench: &Bench) -> Result<()> {
    sums(bench, "sum", CASES)?;
    for at in 0..CASES {
        bench.put(&format!("oj/{at}.in"), std::fs::read(bench.path(&format!("sum/{at}.in")))?)?;
        bench.put(&format!("oj/{at}.out"), std::fs::read(bench.path(&format!("sum/{at}.ans")))?)?;
    }
    let scripts = [("hand.sh", BY_HAND), ("oj.sh", WITH_OJ), ("edit.sh", EDIT), ("cold.sh", COLD)];
    for (name, text) in scripts {
        bench.put(name, text)?;
    }
    let (judge, has_oj) = (shlex::try_quote(env!("CARGO_BIN_EXE_judge"))?, is_installed("oj"));
    edit_and_rerun(bench, &judge, has_oj)?;
    class(bench, &judge, has_oj)
}

fn edit_and_rerun(bench: &Bench, judge: &str, has_oj: bool) -> Result<()> {
    bench.put("a.cpp", SOURCE.replace('@', "0"))?;
    let run = format!("{judge} run sum -s a.cpp --sandbox require");
    let mut contenders = vec![
        contender("g++ and a loop", "bash edit.sh bash hand.sh a.cpp"),
        contender("judge", format!("bash edit.sh {run}")),
        contender("judge, first build", format!("bash edit.sh bash cold.sh {run}")),
    ];
    if has_oj {
        contenders.push(contender("g++ and oj", "bash edit.sh bash oj.sh a.cpp"));
    }
    // A person takes longer over an edit than the judge takes to make its header.
    bench.run(&contenders[1])?;
    let started = Instant::now();
    while !has_precompiled_header(bench) {
        ensure!(started.elapsed() < Duration::from_secs(600), "no header was precompiled");
        std::thread::sleep(Duration::from_secs(1));
    }
    bench.race(
        "Edit and rerun a bits/stdc++.h program",
        bench.rounds,
        Agreement::ExitCode,
        &contenders,
    )
}

/// The judge starts with an empty cache.
fn class(bench: &Bench, judge: &str, has_oj: bool) -> Result<()> {
    let names: Vec<_> = (0..CLASS).map(|at| format!("class/{at}.cpp")).collect();
    for (at, name) in names.iter().enumerate() {
        bench.put(name, SOURCE.replace('@', &at.to_string()))?;
    }
    let in_a_loop = |name, script| {
        contender(name, script).with(&names[..CLASS / LOOP_PARTS].join(" ")).sampling(LOOP_PARTS)
    };
    let grade = |jobs| {
        let line = format!("bash cold.sh {judge} grade class sum -j {jobs} --json -");
        contender(&format!("judge -j {jobs}"), line)
    };
    let mut contenders = vec![in_a_loop("g++ and a loop", "bash hand.sh"), grade(1), grade(2)];
    if has_oj {
        contenders.push(in_a_loop("g++ and oj", "bash oj.sh"));
    }
    let title = format!("A class of {CLASS} C++ programs on {CASES} cases");
    bench.race_once(&title, &contenders, |contender, printed| {
        // A loop stops at a failure, but `grade` exits with 0 whatever the marks are.
        if contender.name.starts_with("judge") {
            let report: serde_json::Value = serde_json::from_slice(printed)?;
            let results = report["results"].as_array().into_iter().flatten();
            ensure!(
                results.filter(|one| one["verdict"] == "AC").count() == CLASS,
                "not all passed"
            );
        }
        Ok(())
    })
}
