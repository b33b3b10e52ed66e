//! The judge's own cost: for each case, for each byte of output, and as cases grow.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::measure::{Agreement, Bench, Contender, contender, is_installed, median, repository};

const BASH_LOOP: &str = r#"for input in "$1"/*.in; do timeout 2 ./sum < "$input" | diff -qw - "${input%.in}.ans" || exit; done"#;
const LINES: u64 = 5_000_000;

fn build(bench: &Bench, file: &str) -> Result<()> {
    bench.compile(
        &repository().join("harness/benches/programs").join(file),
        file.split('.').next().unwrap_or(file),
    )
}

pub fn sums(bench: &Bench, folder: &str, count: usize) -> Result<()> {
    for at in 0..count {
        bench.put(&format!("{folder}/{at}.in"), format!("{at} {}\n", 7 * at))?;
        bench.put(&format!("{folder}/{at}.ans"), format!("{}\n", 8 * at))?;
    }
    Ok(())
}

/// The same cases as oj and BAPCtools want them.
fn lay_out_for_peers(bench: &Bench, count: usize) -> Result<()> {
    sums(bench, "package/data/secret", count)?;
    bench.put("package/problem.yaml", "problem_format_version: 2025-09\nname: Sum\nuuid: 8ee7605a-1a53-4a3b-9e3e-1f4a1c1d0001\nlimits: {time_limit: 2}\n")?;
    bench.put("package/statement/problem.en.tex", "\\problemname{Sum}\n")?;
    bench.put(
        "package/submissions/accepted/sum.cpp",
        std::fs::read(repository().join("harness/benches/programs/sum.cpp"))?,
    )?;
    for at in 0..count {
        bench.put(&format!("oj/{at}.in"), std::fs::read(bench.path(&format!("many/{at}.in")))?)?;
        bench
            .put(&format!("oj/{at}.out"), std::fs::read(bench.path(&format!("many/{at}.ans")))?)?;
    }
    Ok(())
}

/// A judge that skips cases also exits 0, so each must notice when the answer of `case` is wrong.
fn expect_all_to_check(bench: &Bench, case: usize, judges: &[Contender]) -> Result<()> {
    let copies = [
        format!("many/{case}.ans"),
        format!("package/data/secret/{case}.ans"),
        format!("oj/{case}.out"),
    ];
    let right = std::fs::read(bench.path(&copies[0]))?;
    for copy in &copies {
        bench.put(copy, "-1\n")?;
    }
    for judge in judges {
        bench.expect_rejection(judge)?;
    }
    for copy in &copies {
        bench.put(copy, &right)?;
    }
    Ok(())
}

pub fn cases(bench: &Bench, other_judge: Option<&Path>) -> Result<()> {
    for file in ["floor.rs", "sum.cpp", "spin.cpp"] {
        build(bench, file)?;
    }
    sums(bench, "many", 1000)?;
    lay_out_for_peers(bench, 1000)?;
    bench.put("loop.sh", BASH_LOOP)?;
    let (has_oj, has_bt) = (is_installed("oj"), is_installed("bt"));
    for jobs in [1, 2] {
        let mut contenders = vec![
            contender("floor", format!("./floor ./sum many {jobs}")),
            contender("judge", format!("judge run many -s sum -j {jobs} --sandbox require")),
        ];
        if let Some(other) = other_judge {
            let other = shlex::try_quote(other.to_str().context("the path is not UTF-8")?)?;
            let line = format!("{other} run many -s sum -j {jobs} --sandbox require");
            contenders.push(contender("the other judge", line));
        }
        if jobs == 1 {
            contenders.push(contender("bash loop", "bash loop.sh many"));
        }
        if has_oj {
            contenders.push(contender("oj", format!("oj test -c ./sum -d oj -t 2 -j {jobs}")));
        }
        if has_bt {
            contenders.push(contender(
                "BAPCtools",
                format!("bt run --problem package --no-generate --no-bar -j {jobs}"),
            ));
        }
        expect_all_to_check(bench, 999, &contenders)?;
        bench.race(
            &format!("1,000 A+B cases, {jobs} at a time"),
            bench.rounds,
            Agreement::ExitCode,
            &contenders,
        )?;
    }

    sums(bench, "one", 1)?;
    bench.put("sum.cpp", std::fs::read(repository().join("harness/benches/programs/sum.cpp"))?)?;
    let contenders = [
        contender("floor", "./floor ./sum one 1"),
        contender("judge, build cached", "judge run one -s sum.cpp --sandbox require"),
    ];
    bench.race("One case, start to exit", bench.rounds * 10, Agreement::ExitCode, &contenders)?;

    let report = bench.run(&contender("", "judge run many -s sum -j 1 --json -"))?;
    let report: serde_json::Value = serde_json::from_slice(&report)?;
    let cases = report["results"][0]["cases"].as_array().context("there are no cases")?;
    let shown: Vec<_> = cases.iter().filter_map(|case| case["memory_kib"].as_f64()).collect();
    let most = shown.iter().copied().fold(0.0, f64::max);
    println!(
        "\nMemory shown for the static A+B\n  median {:.1} MiB, most {:.1} MiB",
        median(shown) / 1024.0,
        most / 1024.0
    );

    bench.put("clock/1.in", "")?;
    bench.put("clock/1.ans", "never")?;
    let ratio = |_| {
        let report: serde_json::Value = serde_json::from_slice(
            &bench.run(&contender("", "judge run clock -s spin --json -").exiting(1))?,
        )?;
        let case = &report["results"][0]["cases"][0];
        let own: f64 =
            case["detail"]["output"].as_str().context("it printed nothing")?.trim().parse()?;
        Ok(case["cpu_ms"].as_f64().context("there is no time")? / own)
    };
    let ratios: Vec<f64> = (0..bench.rounds).map(ratio).collect::<Result<_>>()?;
    let worst = ratios.iter().map(|ratio| (ratio - 1.0).abs()).fold(0.0, f64::max);
    println!(
        "\nCPU time reported, over a 500 ms program's own clock\n  median {:.4}, worst error {:.2}%",
        median(ratios),
        worst * 100.0
    );
    Ok(())
}

pub fn output(bench: &Bench) -> Result<()> {
    // `cat` is as fast as a program gets, which leaves the judge's share the largest.
    let text = |between: &str, end: &str| {
        let mut text = String::new();
        for at in 0..LINES {
            _ = write!(text, "{}{between}{}{end}", 100_000_000 + at * 31, 999_999_999 - at);
        }
        text
    };
    let right = text(" ", "\n");
    bench.put("cases/1.in", "")?;
    bench.put("cases/1.ans", &right)?;
    bench.put("right", &right)?;
    bench.put("wrong", format!("{}x\n", &right[..right.len() - 2]))?;
    bench.put("spaced", text("  ", " \n"))?;
    for (file, what, exit) in [
        ("right", "right", 0),
        ("wrong", "wrong in its last line", 1),
        ("spaced", "spaced differently throughout", 0),
    ] {
        // Given other spacing, `cmp` would stop at the first line, so it gets an equal copy.
        bench.put("copy", std::fs::read(bench.path(if exit == 0 { file } else { "right" }))?)?;
        let path = bench.path(file);
        let path = shlex::try_quote(path.to_str().context("the path is not UTF-8")?)?;
        bench.put("print.sh", format!("exec cat {path}\n"))?;
        let run = |name, program: String| {
            contender(name, format!("judge run cases {program} --sandbox require")).exiting(exit)
        };
        let judge = run("judge", format!("-s print.sh --allow-read {file}"));
        let contenders = [
            contender("program | cmp", format!("sh -c 'cat {file} | cmp -s - copy'")).exiting(exit),
            judge.clone(),
            // A file that a command names is a part of the program, so the judge also hashes it.
            run("judge, with --cmd", format!("--cmd 'cat {file}'")),
        ];
        let verdict = if exit == 0 { "AC" } else { "WA" };
        let report: serde_json::Value =
            serde_json::from_slice(&bench.run(&judge.clone().with("--json -"))?)?;
        ensure!(
            report["results"][0]["verdict"] == verdict,
            "output that is {what} must get {verdict}"
        );
        bench.race(
            &format!("100 MB of output, {what}"),
            bench.rounds,
            Agreement::ExitCode,
            &contenders,
        )?;
        println!("  memory: {}", bench.time_and_memory(&judge)?.1);
    }
    Ok(())
}

pub fn scale(bench: &Bench) -> Result<()> {
    build(bench, "sum.cpp")?;
    let judge = |count: usize| {
        contender(&format!("{count} cases"), format!("judge run {count} -s sum --sandbox require"))
    };
    for count in [1000, 10_000, 100_000] {
        sums(bench, &count.to_string(), count)?;
    }
    for count in [1000, 10_000] {
        bench.race(
            "Ten times the cases",
            3,
            Agreement::ExitCode,
            &[judge(count), judge(count * 10)],
        )?;
        println!(
            "  memory for {} cases: {}",
            count * 10,
            bench.time_and_memory(&judge(count * 10))?.1
        );
    }
    Ok(())
}
