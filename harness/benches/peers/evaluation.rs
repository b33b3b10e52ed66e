//! `judge batch` beside the harnesses that evaluate a model's code, none of which has a sandbox.

use anyhow::Result;
use serde_json::{Value, json};

use crate::measure::{Agreement, Bench, contender};

const CHECKS: usize = 7;
const CASES: usize = 15;

/// Each peer judges the requests in the file that it is given, and fails unless all pass.
const HUMAN_EVAL: &str = r#"import json, sys
from human_eval.execution import check_correctness

for request in map(json.loads, open(sys.argv[1])):
    problem = {"task_id": "", "prompt": "", "test": request["setup"], "entry_point": "total"}
    assert check_correctness(problem, request["source"], 3.0)["passed"]
"#;
const LIVE_CODE_BENCH: &str = r#"import json, sys
from lcb_runner.evaluation.compute_code_generation_metrics import check_correctness

for request in map(json.loads, open(sys.argv[1])):
    inputs, outputs = ([case[key] for case in request["cases"]] for key in ("input", "answer"))
    sample = {"input_output": json.dumps({"inputs": inputs, "outputs": outputs})}
    assert check_correctness(sample, request["source"], 6, debug=False)[0] == [True] * len(inputs)
"#;

/// Each round has a new cache, since a real batch has not seen its programs before.
const BATCH: &str = r#"passed=$(XDG_CACHE_HOME=$(mktemp -d -p "$PWD") "$1" batch -j 1 requests.jsonl |
    grep -o '"verdict":"AC","cpu_ms"' | wc -l)
[ "$passed" = "$2" ]"#;

pub fn all(bench: &Bench) -> Result<()> {
    let check = |at| format!("    assert candidate([{at}, 7], {at}) == {}\n", 2 * at + 7);
    let setup = format!("def check(candidate):\n{}", (0..CHECKS).map(check).collect::<String>());
    let functions = requests(300, |id| {
        let source = format!("def total(items, more{id}):\n    return sum(items) + more{id}\n");
        json!({"source": source, "setup": setup, "tests": ["check(total)"]})
    });
    race(bench, "functions with their tests", ("human-eval", HUMAN_EVAL), &functions, 1)?;

    let case =
        |at| json!({"input": format!("{at} {}\n", 7 * at), "answer": format!("{}\n", 8 * at)});
    let cases: Vec<_> = (0..CASES).map(case).collect();
    let plain = requests(100, |id| {
        let source = format!("a{id}, b = map(int, input().split())\nprint(a{id} + b)\n");
        json!({"source": source, "cases": cases})
    });
    let peer = ("LiveCodeBench", LIVE_CODE_BENCH);
    race(bench, "programs on standard input", peer, &plain, CASES)?;
    let with_numpy = requests(40, |id| {
        let source = format!(
            "import numpy\na{id} = numpy.array(input().split(), int)\nprint(a{id}.sum())\n"
        );
        json!({"source": source, "cases": cases})
    });
    race(bench, "programs that import numpy", peer, &with_numpy, CASES)
}

/// Every source differs, so that none is built once for many requests.
pub fn scale(bench: &Bench) -> Result<()> {
    println!("\nrequests of one case each");
    let mut first = None;
    for count in [10_000, 100_000] {
        let lines = requests(
            count,
            |id| json!({"source": format!("print({id})"), "cases": [{"input": "", "answer": id.to_string()}]}),
        );
        bench.put("requests.jsonl", lines.concat())?;
        let (seconds, memory) =
            bench.time_and_memory(&contender("", "judge batch requests.jsonl"))?;
        let ratio = seconds / *first.get_or_insert(seconds);
        println!("  {count:>7} {seconds:>9.1} s {ratio:>7.2}x   {memory}");
    }
    Ok(())
}

fn requests(count: usize, request: impl Fn(usize) -> Value) -> Vec<String> {
    let line = |id: usize| {
        let mut request = request(id);
        request["id"] = id.into();
        request["language"] = "python".into();
        format!("{request}\n")
    };
    (0..count).map(line).collect()
}

fn race(
    bench: &Bench,
    work: &str,
    (peer, script): (&str, &str),
    requests: &[String],
    cases_each: usize,
) -> Result<()> {
    bench.put("peer.py", script)?;
    let imports = contender("its imports alone", "python3 peer.py /dev/null");
    if bench.run(&imports).is_err() {
        println!("skipped {peer}: it is not installed");
        return Ok(());
    }
    bench.put("requests.jsonl", requests.concat())?;
    bench.put("batch.sh", BATCH)?;
    let judge = shlex::try_quote(env!("CARGO_BIN_EXE_judge"))?;
    let batch = format!("bash batch.sh {judge} {}", requests.len() * cases_each);
    let contenders = [
        contender(peer, "python3 peer.py requests.jsonl").on_one_core()?,
        contender("judge batch -j 1", batch).on_one_core()?,
        imports.on_one_core()?,
    ];
    bench.race(&format!("{} {work}", requests.len()), 3, Agreement::ExitCode, &contenders)
}
