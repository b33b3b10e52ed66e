//! Many different Python programs, each on a few cases, as when a model's code is evaluated.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::measure::{Bench, contender, is_installed};

const PROGRAMS: usize = 1000;
const CASES: usize = 10;
const LOOP_PARTS: usize = 10;

/// It starts the interpreter itself, as the judge does, and not a version manager's wrapper.
const SHELL_LOOP: &str = r#"python=$(python3 -c 'import sys; print(sys.executable)')
for program; do for input in sum/*.in; do
    "$python" "$program" < "$input" | cmp -s - "${input%.in}.out" && echo AC
done; done | wc -l"#;
const OJ_LOOP: &str = r#"python=$(python3 -c 'import sys; print(sys.executable)')
for program; do oj test -c "$python $program" -d sum; done 2>&1 | grep -c '] AC$'"#;

/// Each round has a new cache, since a real batch has not seen its programs before.
const BATCH: &str = r#"XDG_CACHE_HOME=$(mktemp -d -p "$PWD") "$@" requests.jsonl |
    grep -o '"verdict":"AC","cpu_ms"' | wc -l"#;

pub fn all(bench: &Bench) -> Result<()> {
    let mut cases = Vec::new();
    for at in 0..CASES {
        let (input, answer) = (format!("{at} {}\n", 7 * at), format!("{}\n", 8 * at));
        bench.put(&format!("sum/{at}.in"), &input)?;
        bench.put(&format!("sum/{at}.out"), &answer)?;
        cases.push(json!({"input": input, "answer": answer}));
    }
    let mut requests = String::new();
    for id in 0..PROGRAMS {
        let source = format!("a{id}, b = map(int, input().split())\nprint(a{id} + b)\n");
        bench.put(&format!("programs/{id}.py"), &source)?;
        let request = json!({"id": id, "language": "python", "source": source, "cases": cases});
        requests += &format!("{request}\n");
    }
    bench.put("requests.jsonl", requests)?;
    bench.put("loop.sh", SHELL_LOOP)?;
    bench.put("oj.sh", OJ_LOOP)?;
    bench.put("batch.sh", BATCH)?;
    let judge = shlex::try_quote(env!("CARGO_BIN_EXE_judge"))?;
    let batch = |jobs| {
        contender(
            &format!("judge batch -j {jobs}"),
            format!("bash batch.sh {judge} batch -j {jobs}"),
        )
    };
    let sample: Vec<_> = (0..PROGRAMS / LOOP_PARTS).map(|id| format!("programs/{id}.py")).collect();
    let in_a_loop =
        |name, script| contender(name, script).with(&sample.join(" ")).sampling(LOOP_PARTS);
    let mut contenders = vec![in_a_loop("shell loop", "bash loop.sh"), batch(1), batch(2)];
    if is_installed("oj") {
        contenders.push(in_a_loop("oj in a loop", "bash oj.sh"));
    }
    let title = format!("{PROGRAMS} different Python programs on {CASES} cases each");
    // Each contender prints how many cases passed.
    bench.race_once(&title, &contenders, |contender, printed| {
        let expected = (PROGRAMS * CASES / contender.parts).to_string();
        ensure!(printed.trim_ascii() == expected.as_bytes(), "a case failed");
        Ok(())
    })
}
