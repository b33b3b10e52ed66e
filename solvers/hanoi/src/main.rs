//! Towers of Hanoi from any legal position: the shortest way to bring every disk
//! to peg 3.
//!
//! The largest disk that is out of place must move exactly once, with all smaller
//! disks waiting on the third peg. Bringing them there, and then on top of it, is
//! the same puzzle with fewer disks.
//!
//! With `n` disks there are fewer than 2^n moves, and the cost is in printing them.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

const MAX_DISKS: usize = 20;
const GOAL: usize = 3;

/// The peg of each disk, smallest disk first. A blank line ends the list.
fn parse(input: &str) -> Result<Vec<usize>, String> {
    let mut pegs = Vec::new();
    let lines = input.trim_start_matches('\u{feff}').lines();
    for line in lines.take_while(|line| !line.trim().is_empty()) {
        for word in line.split_whitespace() {
            let disk = pegs.len() + 1;
            if disk > MAX_DISKS {
                return Err(format!("expected at most {MAX_DISKS} disks"));
            }
            match word.parse() {
                Ok(peg @ 1..=3) => pegs.push(peg),
                _ => return Err(format!("expected peg 1, 2 or 3 for disk {disk}")),
            }
        }
    }
    Ok(pegs)
}

/// Brings the disks that stand on `pegs` to `goal`. `step` counts the moves so far.
fn gather(pegs: &mut [usize], goal: usize, step: &mut u32, out: &mut impl Write) -> io::Result<()> {
    let Some((largest, smaller)) = pegs.split_last_mut() else {
        return Ok(());
    };
    if *largest != goal {
        let (disk, from) = (smaller.len() + 1, *largest);
        let third_peg = 6 - from - goal;
        gather(smaller, third_peg, step, out)?;
        *step += 1;
        writeln!(out, "Step {step}: move disk {disk} from {from} to {goal}")?;
        *largest = goal;
    }
    gather(smaller, goal, step, out)
}

fn solve(pegs: &[usize], out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    gather(&mut pegs.to_vec(), GOAL, &mut 0, &mut out)?;
    writeln!(out, "搬好了")?;
    out.flush()
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    // Reading stops at the blank line, so that disks can be typed at a terminal.
    let mut input = String::new();
    for line in io::stdin().lines() {
        let line = line?;
        if line.trim().is_empty() {
            break;
        }
        input += &(line + "\n");
    }
    Ok(solve(&parse(&input)?, io::stdout().lock())?)
}

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("hanoi: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests;
