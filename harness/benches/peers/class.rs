//! A class with every kind of mistake in it, at two sizes.

use anyhow::{Result, ensure};

use crate::measure::{Bench, contender};

const CASES: usize = 20;

/// A file and its contents, in which `@` becomes the student's number so that no two are alike.
const WORK: [(&str, &str); 15] = [
    (
        "sum.c",
        "int scanf(), printf(); int main() { int a, b, unused = @; scanf(\"%d %d\", &a, &b); printf(\"%d\", a + b); }",
    ),
    ("sum.sh", "read a b; echo $((a + b)) # @"),
    ("src/Sum.sh", "read a b; echo $((b + a)) # @"),
    ("main.sh", "read a b; expr $a + $b; exit 0 # @"),
    ("sum.py", "print(sum(map(int, input().split())) % 100) # @"),
    ("sum.sh", "read a b; echo debugging @ >&2; echo $((a - b))"),
    ("sum.sh", "read a b; ((a == 7)) && while :; do :; done; echo $((a + b)) # @"),
    ("sum.sh", "read a b; ((a == 8)) && sleep 60; echo $((a + b)) # @"),
    ("sum.sh", "read a b; ((a == 9)) && exec head -c 1G /dev/zero; echo $((a + b)) # @"),
    (
        "sum.sh",
        "read a b; ((a == 10)) && exec dd if=/dev/zero of=/dev/null bs=1G count=1; echo $((a + b)) # @",
    ),
    ("sum.sh", "kill -SEGV $$ # @"),
    ("sum.c", "int main() { return missing@; }"),
    ("sum.docx", "@"),
    ("sum.zip", "damaged @"),
    (".keep", "@"),
];

pub fn all(bench: &Bench) -> Result<()> {
    for at in 0..CASES {
        bench.put(&format!("sum/{at}.in"), format!("{at} {}\n", 7 * at))?;
        bench.put(&format!("sum/{at}.ans"), format!("{}\n", 8 * at))?;
    }
    println!("\nA class on {CASES} cases, with all four reports and feedback");
    let mut first = None;
    for size in [300, 3000] {
        for (at, (file, contents)) in WORK.iter().cycle().take(size).enumerate() {
            bench.put(
                &format!("{size}/student {at}/{file}"),
                contents.replace('@', &(size + at).to_string()),
            )?;
        }
        let reports =
            "--json all.json --csv all.csv --junit all.xml --html all.html --feedback feedback";
        let line = format!(
            "judge grade {size} sum --time 200ms --memory 64MiB --output-limit 1MiB {reports}"
        );
        let (seconds, memory) = bench.time_and_memory(&contender("", line))?;
        let report: serde_json::Value =
            serde_json::from_slice(&std::fs::read(bench.path("all.json"))?)?;
        let mut verdicts = std::collections::BTreeMap::<_, usize>::new();
        for result in report["results"].as_array().into_iter().flatten() {
            *verdicts.entry(result["verdict"].as_str().unwrap_or_default()).or_default() += 1;
        }
        ensure!(verdicts.values().sum::<usize>() == size, "not everyone got a row");
        // The first four kinds of work are right.
        ensure!(verdicts.get("AC") == Some(&(size / WORK.len() * 4)), "wrong marks: {verdicts:?}");
        let failures = ["WA", "TLE", "OLE", "MLE", "RE", "CE"];
        ensure!(failures.iter().all(|one| verdicts.contains_key(one)), "wrong marks: {verdicts:?}");
        let ratio = seconds / *first.get_or_insert(seconds);
        println!("  {size:>4} students {seconds:>7.1} s {ratio:>6.2}x   {memory}   {verdicts:?}");
    }
    Ok(())
}
