//! Cases that call a function: as assertions, and as JSON.

use anyhow::Result;
use serde_json::json;

use crate::measure::{Agreement, Bench, contender};

const ASSERTS: usize = 750;
/// Each contender judges this many programs, so that its start counts for little.
const PROGRAMS: usize = 20;
const CASES: usize = 1000;

/// Gives evalplus's executor the same programs and calls, and fails unless all pass.
const EVALPLUS: &str = r#"import json, sys
from evalplus.eval import PASS, untrusted_check

inputs = [[[at, at + 1, 7], at] for at in range(int(sys.argv[1]))]
expected = [3 * at + 8 for at in range(len(inputs))]
for line in open("requests.jsonl") if inputs else ():
    source, times = json.loads(line)["source"], [1.0] * len(inputs)
    assert untrusted_check("humaneval", source, inputs, "total", expected, 0, times)[0] == PASS
"#;
const ALL_ACCEPTED: &str =
    r#"[ "$("$@" | grep -o '"verdict":"AC","cpu_ms"' | wc -l)" = "$COUNT" ]"#;

pub fn asserts(bench: &Bench) -> Result<()> {
    let test = |at| format!("assert total([{at}, {}, 7], {at}) == {}", at + 1, 3 * at + 8);
    let tests: Vec<_> = (0..ASSERTS).map(test).collect();
    let mut requests = String::new();
    for id in 0..PROGRAMS {
        let source = format!("def total(items, more{id}):\n    return sum(items) + more{id}\n");
        let request = json!({"id": id, "language": "python", "source": source, "tests": tests});
        requests += &format!("{request}\n");
    }
    bench.put("requests.jsonl", requests)?;
    bench.put("accepted.sh", format!("COUNT={}\n{ALL_ACCEPTED}", ASSERTS * PROGRAMS))?;
    bench.put("peer.py", EVALPLUS)?;
    let judge = shlex::try_quote(env!("CARGO_BIN_EXE_judge"))?;
    let line = format!("bash accepted.sh {judge} batch requests.jsonl -j 1");
    let mut contenders = vec![contender("judge batch -j 1", line).on_one_core()?];
    let imports = contender("evalplus's imports alone", "python3 peer.py 0");
    if bench.run(&imports).is_ok() {
        let peer = contender("evalplus", format!("python3 peer.py {ASSERTS}"));
        contenders.insert(0, peer.on_one_core()?);
        contenders.push(imports.on_one_core()?);
    } else {
        println!("skipped evalplus: it is not installed");
    }
    let title = format!("{PROGRAMS} Python functions on {ASSERTS} asserts each");
    bench.race(&title, 3, Agreement::ExitCode, &contenders)
}

pub fn function_cases(bench: &Bench) -> Result<()> {
    for at in 0..CASES {
        bench.put(&format!("sum/{at}.in"), format!("{at}\n{}\n", 7 * at))?;
        bench.put(&format!("sum/{at}.out"), format!("{}\n", 8 * at))?;
    }
    bench.put("plain.py", "print(int(input()) + int(input()))\n")?;
    bench.put("function.py", "def add(a: int, b: int) -> int:\n    return a + b\n")?;
    let contenders = [
        contender("plain cases", "judge run sum -s plain.py -j 1").on_one_core()?,
        contender("function cases", "judge run sum -s function.py --function add -j 1")
            .on_one_core()?,
    ];
    bench.race(&format!("{CASES} A+B cases in Python"), 3, Agreement::ExitCode, &contenders)
}
