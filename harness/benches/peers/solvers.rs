//! Each puzzle's tuned program beside its plain solver and a baseline, all built as a real judge
//! would build them. The tuned one goes first, so a ratio says how many times faster it is.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::measure::{Agreement, Bench, Contender, contender, repository};

/// Builds a source of the repository as `./NAME`, to be run on the file `input`.
fn build(bench: &Bench, name: &str, source: &str) -> Result<Contender> {
    bench.compile(&repository().join(source), name)?;
    Ok(contender(name, format!("./{name}")).reading("input"))
}

fn plain(bench: &Bench, puzzle: &str) -> Result<Contender> {
    build(bench, "plain", &format!("solvers/{puzzle}/src/main.rs"))
}

/// The tuned program and the plain solver. It also leaves `./generator`.
fn tuned_and_plain(bench: &Bench, puzzle: &str) -> Result<Vec<Contender>> {
    build(bench, "generator", &format!("cases/{puzzle}/tools/generator.rs"))?;
    let tuned = build(bench, "tuned", &format!("cases/{puzzle}/submissions/accepted/tuned.rs"))?;
    Ok(vec![tuned, plain(bench, puzzle)?])
}

fn generate(bench: &Bench, args: &str) -> Result<()> {
    bench.put("input", bench.run(&contender("", format!("./generator {args}")))?)
}

/// Races on the input that each of `inputs` generates, and returns the tuned program and the solver.
fn against_original(
    bench: &Bench,
    puzzle: &str,
    folder: &str,
    inputs: &[&str],
) -> Result<Vec<Contender>> {
    let ours = tuned_and_plain(bench, puzzle)?;
    let original =
        build(bench, "original", &format!("cases/{puzzle}/submissions/{folder}/original.cpp"))?;
    let contenders = [&ours[..], &[original]].concat();
    for args in inputs {
        generate(bench, args)?;
        bench.race(
            &format!("{puzzle}, generator {args}"),
            bench.rounds,
            Agreement::Output,
            &contenders,
        )?;
    }
    Ok(ours)
}

fn sudoku(bench: &Bench, peers: &[PathBuf], sets: &[PathBuf]) -> Result<()> {
    let mut contenders = tuned_and_plain(bench, "sudoku")?;
    generate(bench, "2 100 hard")?;
    bench.race("sudoku, generator 2 100 hard", bench.rounds, Agreement::Output, &contenders)?;
    ensure!(peers.is_empty() || !sets.is_empty(), "--sudoku-peer needs at least one --sudoku-set");
    if peers.is_empty() {
        println!("\nskipped the sudoku peers: name one with --sudoku-peer");
    }
    // The plain solver would take minutes over a set.
    contenders.truncate(1);
    for (at, peer) in peers.iter().enumerate() {
        std::fs::copy(peer, bench.path(&format!("peer{at}")))?;
        let name = peer.file_name().unwrap_or_default().to_string_lossy();
        contenders.push(contender(&name, format!("./peer{at}")).reading("input"));
    }
    for set in sets {
        let puzzles = std::fs::read_to_string(set)?.replace('.', "0");
        let rows: Vec<_> =
            puzzles.split_whitespace().flat_map(|puzzle| puzzle.as_bytes().chunks(9)).collect();
        bench.put(
            "input",
            [format!("{}\n", rows.len() / 9).as_bytes(), &rows.join(&b'\n'), b"\n"].concat(),
        )?;
        let title = format!("sudoku, {}", set.file_name().unwrap_or_default().display());
        bench.race(&title, bench.rounds, Agreement::Output, &contenders)?;
    }
    Ok(())
}

fn queens(bench: &Bench) -> Result<()> {
    build(bench, "tuned", "cases/queens/submissions/accepted/tuned.rs")?;
    let baseline = build(
        bench,
        "mirrored-bitboard",
        "cases/queens/submissions/accepted/mirrored_bitboard.cpp",
    )?;
    let plain = plain(bench, "queens")?;
    bench.put("input", "16 0\n")?;
    for simd in ["avx512", "avx2", "portable"] {
        let tuned = contender("tuned", format!("env QUEENS_SIMD={simd} ./tuned")).reading("input");
        // The program refuses an instruction set that the CPU lacks. Any other failure is a fault.
        match bench.run(&tuned) {
            Err(error) if error.to_string().contains("this CPU lacks") => {
                println!("\nskipped queens with {simd}: this CPU lacks it");
            }
            outcome => {
                outcome?;
                let contenders = [tuned, plain.clone(), baseline.clone()];
                bench.race(
                    &format!("queens, n = 16, {simd}"),
                    bench.rounds.min(3),
                    Agreement::Output,
                    &contenders,
                )?;
            }
        }
    }
    Ok(())
}

fn cake(bench: &Bench) -> Result<()> {
    let contenders = against_original(bench, "cake", "wrong_answer", &["1 10 hardest"])?;
    generate(bench, "1 1 domain")?;
    let answers = String::from_utf8(bench.run(&contenders[0])?)?;
    let title = format!(
        "cake, all {} legal cakes, of which {} tile",
        answers.lines().count(),
        answers.matches("KHOOOOB!").count()
    );
    bench.race(&title, bench.rounds.min(3), Agreement::Output, &contenders)
}

/// This solver is short as it is, and has no tuned version.
fn coins(bench: &Bench) -> Result<()> {
    let case = repository().join("cases/coins/large/most-table-work");
    bench.put("input", std::fs::read(case.with_extension("in"))?)?;
    let solver = plain(bench, "coins")?;
    ensure!(bench.run(&solver)? == std::fs::read(case.with_extension("ans"))?, "coins is wrong");
    bench.race("coins, large/most-table-work", bench.rounds, Agreement::Output, &[solver])
}

fn hanoi(bench: &Bench) -> Result<()> {
    let mut contenders = tuned_and_plain(bench, "hanoi")?;
    generate(bench, "1 100 tower")?;
    bench.put("moves", bench.run(&contenders[0])?)?;
    contenders.push(contender("cat", "cat moves"));
    bench.race("hanoi, 20 disks", bench.rounds, Agreement::Output, &contenders)
}

pub fn all(bench: &Bench, sudoku_peers: &[PathBuf], sudoku_sets: &[PathBuf]) -> Result<()> {
    sudoku(bench, sudoku_peers, sudoku_sets)?;
    queens(bench)?;
    cake(bench)?;
    against_original(bench, "bone", "accepted", &["1 100 open"])?;
    let boards = ["3 100", "2 100 distinct", "4 100 two-letters", "1 100 random"];
    against_original(bench, "boggle", "time_limit_exceeded", &boards)?;
    coins(bench)?;
    hanoi(bench)
}
