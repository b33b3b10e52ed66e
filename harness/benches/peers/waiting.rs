//! Where people wait for an interpreter or a compiler, or run short of memory.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::measure::{Agreement, Bench, contender, is_installed};
use crate::memory::launchers;

const INPUT_MB: usize = 500;

const SHELL_LOOP: &str = r#"for input in "$2"/*.in; do "$1" "$2.py" < "$input" | cmp -s - "${input%.in}.out" || exit; done"#;

const USUAL_IMPORTS: &str = "import bisect, heapq, itertools, math, re, sys
from collections import Counter, defaultdict, deque
from functools import lru_cache
from typing import List
print(sum(map(int, input().split())))
sys.exit(0)
";
const NUMPY: &str = "import sys
import numpy as np
print(np.array(input().split(), dtype=int).sum())
sys.exit(0)
";

pub fn python_cases(bench: &Bench) -> Result<()> {
    bench.put("loop.sh", SHELL_LOOP)?;
    // The peers start the interpreter itself, as the judge does, and not a version manager's wrapper.
    let python = bench.run(&contender("", "python3 -c 'import sys; print(sys.executable)'"))?;
    let python = shlex::try_quote(str::from_utf8(&python)?.trim())?;
    race_python(bench, &python, "usual", USUAL_IMPORTS, 1000)?;
    if bench.run(&contender("", "python3 -c 'import numpy'")).is_err() {
        println!("skipped numpy: it is not installed");
        return Ok(());
    }
    race_python(bench, &python, "with_numpy", NUMPY, 300)
}

fn race_python(bench: &Bench, python: &str, name: &str, source: &str, cases: usize) -> Result<()> {
    for at in 0..cases {
        bench.put(&format!("{name}/{at}.in"), format!("{at} {}\n", 7 * at))?;
        bench.put(&format!("{name}/{at}.out"), format!("{}\n", 8 * at))?;
    }
    bench.put(&format!("{name}.py"), source)?;
    let judge = |jobs| {
        let line = format!("judge run {name} -s {name}.py -j {jobs} --sandbox require");
        contender(&format!("judge -j {jobs}"), line)
    };
    let by_hand = contender("shell loop", format!("bash loop.sh {python} {name}"));
    let mut contenders = vec![by_hand.on_one_core()?, judge(1).on_one_core()?, judge(2)];
    if is_installed("oj") {
        let line = format!("oj test -c \"{python} {name}.py\" -d {name} -j 2");
        contenders.push(contender("oj -j 2", line));
    }
    bench.race(&format!("{cases} A+B cases of {name}.py"), 1, Agreement::ExitCode, &contenders)
}

/// The time that a process has spent on a core, in seconds.
fn cpu_seconds(process: u32) -> Option<f64> {
    let figures = fs::read_to_string(format!("/proc/{process}/schedstat")).ok()?;
    Some(figures.split(' ').next()?.parse::<f64>().ok()? / 1e9)
}

pub fn launcher_cpu(bench: &Bench) -> Result<()> {
    // The macro keeps a precompiled header out of it, so that the compiler runs for seconds.
    bench.put(
        "slow.cpp",
        "#define SLOW\n#include <bits/stdc++.h>\nint main() { std::regex(\"a\"); }\n",
    )?;
    bench.put("one/1.in", "")?;
    bench.put("one/1.ans", "")?;
    let mut used = None;
    let seconds = bench.watch(
        &contender("", "judge run one -s slow.cpp -j 1"),
        Duration::from_millis(50),
        |judge| {
            used = launchers(judge).filter_map(cpu_seconds).reduce(|sum, one| sum + one).or(used);
        },
    )?;
    let share = 100.0 * used.context("/proc showed no launcher")? / seconds;
    println!(
        "\nThe launcher's CPU time while it watches a compiler\n  {share:.1}% of {seconds:.1} s"
    );
    Ok(())
}

pub fn large_input(bench: &Bench) -> Result<()> {
    let input = "123456789\n".repeat(INPUT_MB * 100_000);
    for at in 0..4 {
        bench.put(&format!("large/{at}.in"), &input)?;
        bench.put(&format!("large/{at}.out"), format!("{}\n", INPUT_MB * 100_000))?;
    }
    let by_hand =
        "sh -c 'for input in large/*.in; do wc -l < $input | cmp - ${input%.in}.out || exit; done'";
    let judge =
        contender("judge -j 1", "judge run large --cmd 'wc -l' -j 1 --time 20s --sandbox require");
    let mut contenders =
        vec![contender("shell loop", by_hand).on_one_core()?, judge.clone().on_one_core()?];
    if is_installed("oj") {
        contenders.push(contender("oj", "oj test -c 'wc -l' -d large").on_one_core()?);
    }
    let title = format!("Four inputs of {INPUT_MB} MB");
    bench.race(&title, bench.rounds, Agreement::ExitCode, &contenders)?;
    println!("  memory: {}", bench.time_and_memory(&judge)?.1);
    Ok(())
}
