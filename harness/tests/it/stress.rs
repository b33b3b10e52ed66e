//! `judge stress`.

use crate::support::*;

/// Sums an array. The generator's has 300 numbers, up to a billion.
fn problem() -> Folder {
    let folder = Folder::new();
    let sum = |end: &str| {
        format!(
            "read n; read -a all; s=0; for x in ${{all[@]}}; do s=$((s + x)); done; echo $(({end}))"
        )
    };
    folder
        .case("1", "1\n5\n", "5\n")
        .put("submissions/accepted/sum.sh", sum("s"))
        .put("narrow.sh", sum("s << 32 >> 32"));
    folder.put("tools/generator.sh", "RANDOM=$1; echo 300; for ((i = 0; i < 300; i++)); do all+=($((RANDOM * 30000 + 1))); done; echo ${all[@]}");
    folder.put("tools/validator.sh", "read n; read -a all; read rest && exit 1; ((n > 0 && n == ${#all[@]})) || exit 1; for x in ${all[@]}; do ((1 <= x && x <= 10**9)) || exit 1; done");
    folder
}

#[test]
fn an_overflow_is_found_shrunk_and_saved() {
    let folder = problem();
    folder
        .judge("stress . -s narrow.sh --save found/overflow --shrink-for 10m")
        .exits(1)
        .says("301 tokens")
        .never_says("illegal");
    let input = folder.read("found/overflow.in");
    assert!(input.split_whitespace().count() <= 5, "{input}");
    assert_eq!(folder.read("found/overflow.ans"), "2147483648\n");
    folder.json("run -s narrow.sh -s submissions/accepted/sum.sh").gets("WA AC");
    folder.judge("stress . -s narrow.sh --save found/overflow").exits(2).says("--force");
}

#[test]
fn the_same_seed_finds_the_same_input_with_any_number_of_jobs() {
    let folder = Folder::new();
    folder
        .put("make.sh", "echo $(($1 * 7919 % 101)) $2")
        .put("right.sh", SUM_SH)
        .put("a.sh", "read a b; echo $((a % 10 == 3 ? 0 : a + b))");
    let found = |flags: &str| {
        folder
            .judge(&format!(
                "stress -s a.sh --generator make.sh --reference right.sh --for 5m {flags}"
            ))
            .exits(1)
            .says("may be illegal")
            .stdout
            .clone()
    };
    assert_eq!(found("--seed 5 -j 1"), found("--seed 5 -j 6"));
    assert_ne!(found("--seed 5 -j 1"), found("--seed 50 -j 1"));
}

#[test]
fn it_keeps_the_way_of_failing() {
    let folder = Folder::new();
    folder
        .put("tools/generator.sh", "echo 900")
        .put("right.sh", "echo 1")
        .put("a.sh", "read n; ((n < 500)) || exit 3; echo 0");
    let run = folder.json("stress -s a.sh --reference right.sh --shrink-for 5m");
    assert_eq!(run.gets("RE").result()["cases"][0]["detail"]["input"], "500");
}

#[test]
fn a_right_program_passes() {
    let folder = problem();
    folder
        .put("a.sh", folder.read("submissions/accepted/sum.sh"))
        .judge("stress . -s a.sh --for 300ms")
        .exits(0)
        .says("no failure");
    folder.put("a.sh", "if").json("stress . -s a.sh").gets("CE").exits(1);
}

#[test]
fn a_tool_that_fails_is_reported_as_itself() {
    for (file, role) in [
        ("tools/generator.sh", "the generator"),
        ("tools/validator.sh", "the validator"),
        ("submissions/accepted/sum.sh", "the reference"),
    ] {
        for source in ["kill -ABRT $$", "if"] {
            problem()
                .put(file, source)
                .judge("stress . -s narrow.sh")
                .exits(3)
                .says(role)
                .never_says("WA");
        }
    }
    problem()
        .put("tools/checker.sh", "exit 3")
        .judge("stress . -s narrow.sh")
        .exits(3)
        .says("the checker");
    problem()
        .put("tools/checker.sh", "exit 1")
        .judge("stress . -s narrow.sh")
        .exits(3)
        .says("the reference");
}

#[test]
fn a_slow_input_stays_clearly_slow() {
    if !has(&["gcc"]) {
        return;
    }
    let folder = Folder::new();
    folder
        .put("tools/generator.sh", "echo spin $((110 + 300 * ($1 > 1)))")
        .put("right.sh", "echo done");
    folder
        .put("a.c", include_str!("../programs/limits.c"))
        .put("tools/validator.sh", "grep -qx 'spin [0-9]*'");
    folder
        .judge(
            "stress -s a.c --reference right.sh --time 100ms --for 5m --shrink-for 3s --save slow",
        )
        .exits(1);
    assert!(
        folder.read("slow.in").trim().strip_prefix("spin ").unwrap().parse::<u32>().unwrap() >= 190
    );
}

#[test]
fn a_generator_that_ignores_its_seed_is_named() {
    let folder = Folder::new();
    folder.put("tools/generator.sh", "echo 3 4").put("right.sh", SUM_SH).put("a.sh", "echo 7");
    // However slow the machine, each of the four jobs starts a try.
    let run = folder.judge("stress -s a.sh --reference right.sh --for 1s -j 4");
    run.exits(0).says("on 1 input,").says("ignores its seed");
}

#[test]
fn with_no_validator_it_keeps_to_the_generators_format_and_saves_the_original() {
    let folder = Folder::new();
    let sums = |end: &str| {
        format!(
            "read n q; read -a all; while read l r; do s=0; for ((i = l - 1; i < {end}; i++)); do ((s += all[i])); done; echo $s; done"
        )
    };
    folder.put("right.sh", sums("r")).put("a.sh", sums("r && i < l + 1"));
    folder.put("tools/generator.sh", "RANDOM=$1; echo 12 6; for i in {1..12}; do all+=($((RANDOM % 40 + 10))); done; echo ${all[@]}
        for i in {1..6}; do l=$((RANDOM % 12 + 1)); echo $l $((l + RANDOM % (13 - l))); done");
    let run = folder.judge("stress -s a.sh --reference right.sh --shrink-for 5m --save found");
    run.exits(1).says("format learned from").says("before  12 6");
    assert_eq!(folder.read("found.in"), "3 1\n10 10 10\n1 3\n");
    assert!(folder.read("found-original.in").starts_with("12 6\n"));
}

#[test]
fn a_count_stays_at_the_least_that_the_stored_cases_show() {
    let folder = Folder::new();
    folder.put("right.sh", "echo 1").put("a.sh", "echo 0");
    folder.put("tools/generator.sh", "n=$((8 + $1 % 20)); echo $n; echo $(yes 50 | head -$n)");
    let shrunk = || {
        let run = folder.json("stress . -s a.sh --reference right.sh --shrink-for 5m");
        run.gets("WA").result()["cases"][0]["detail"]["input"].clone()
    };
    assert_eq!(shrunk(), "1\n50");
    folder.case("1", "2\n50 50\n", "1\n");
    assert_eq!(shrunk(), "2\n50 50");
}
