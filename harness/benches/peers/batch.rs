//! Many different Python programs, each on a few cases, as when a model's code is evaluated.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::measure::{Agreement, Bench, contender};

const PROGRAMS: usize = 1000;
const CASES: usize = 10;

/// It starts the interpreter itself, as the judge does, and not a version manager's wrapper.
const SHELL_LOOP: &str = r#"python=$(python3 -c 'import sys; print(sys.executable)')
for program in programs/*.py; do for input in sum/*.in; do
    "$python" "$program" < "$input" | cmp -s - "${input%.in}.ans" && echo AC
done; done | wc -l"#;

/// Each round has a new cache, since a real batch has not seen its programs before.
const BATCH: &str = r#"XDG_CACHE_HOME=$(mktemp -d -p "$PWD") "$@" requests.jsonl |
    grep -o '"verdict":"AC","cpu_ms"' | wc -l"#;

pub fn all(bench: &Bench) -> Result<()> {
    let mut cases = Vec::new();
    for at in 0..CASES {
        let (input, answer) = (format!("{at} {}\n", 7 * at), format!("{}\n", 8 * at));
        bench.put(&format!("sum/{at}.in"), &input)?;
        bench.put(&format!("sum/{at}.ans"), &answer)?;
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
    bench.put("batch.sh", BATCH)?;
    let judge = shlex::try_quote(env!("CARGO_BIN_EXE_judge"))?;
    let batch = |jobs| {
        contender(
            &format!("judge batch -j {jobs}"),
            format!("bash batch.sh {judge} batch -j {jobs}"),
        )
    };
    // Each contender prints how many cases passed, and the race checks that they agree.
    let passed = bench.run(&batch(2))?;
    ensure!(passed.trim_ascii() == (PROGRAMS * CASES).to_string().as_bytes(), "a case failed");
    bench.race(
        &format!("{PROGRAMS} different Python programs on {CASES} cases each"),
        1,
        Agreement::Output,
        &[contender("shell loop", "bash loop.sh"), batch(1), batch(2)],
    )
}
