//! `--sanitize`.

use crate::support::*;

/// A right sum, with `fault` on its line 5.
fn sum_with(fault: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <stdlib.h>\nint main(void) {{\n  int a, b; scanf(\"%d %d\", &a, &b);\n  {fault}\n  printf(\"%d\\n\", a + b);\n}}\n"
    )
}

const OVERFLOW: &str = "volatile int big = 2147483647; big += b;";
/// It passes whenever fresh memory happens to be zero.
const UNSET: &str = "volatile int *fresh = malloc(1 << 20); if (fresh[999]) a = 0;";

#[test]
fn a_run_that_passes_by_luck_is_reported_with_its_line() {
    if !has(&["gcc", "valgrind"]) {
        return;
    }
    let folder = Folder::with_case();
    folder.grade("clean.c", &sum_with(""), "--sanitize").gets("AC");
    folder.grade("a.sh", SUM_SH, "--sanitize").gets("AC");
    for (fault, words) in [(OVERFLOW, "signed integer overflow"), (UNSET, "uninitialised")] {
        folder.grade("a.c", &sum_with(fault), "").gets("AC");
        folder.json("a.c --sanitize").exits(1).gets("RE").says(words).says("at a.c:5");
    }
    folder.json("compare . a.c clean.c --sanitize").gets("RE AC");
}

#[test]
fn stress_and_grade_use_it_too() {
    if !has(&["gcc"]) {
        return;
    }
    let folder = Folder::new();
    folder.case("p/1", "1 2", "3").put("a.c", sum_with(UNSET));
    folder.put("gen.sh", "echo 1 2").put("sum.sh", SUM_SH);
    let line = "stress p -s a.c --generator gen.sh --reference sum.sh --shrink-for 1ms --sanitize";
    folder.json(line).gets("RE").says("uninitialised");
    folder.put("class/ann/a.c", sum_with(OVERFLOW));
    folder.json("grade class p").gets("AC");
    folder.json("grade class p --sanitize").gets("RE").says("overflow");
}

#[test]
fn standard_error_can_neither_hide_a_finding_nor_make_one() {
    if !has(&["gcc", "valgrind", "rustc"]) {
        return;
    }
    let folder = Folder::with_case();
    let hide = r#"if (!freopen("error.txt", "w", stderr)) return 1;"#;
    let past_end = "volatile char *volatile few = malloc(4); few[4] = 1;";
    for (fault, words) in
        [(OVERFLOW, "add overflow"), (past_end, "heap-buffer-overflow"), (UNSET, "uninitialised")]
    {
        let source = sum_with(&format!("{hide} {fault}"));
        folder.grade("a.c", &source, "--sanitize").gets("RE").says(words).says("at a.c:5");
    }
    let pretend = r#"fputs("a.c:1:1: runtime error: uninitialised\n", stderr); return 97;"#;
    folder.grade("a.c", &sum_with(pretend), "--sanitize").gets("RE").never_says("sanitizer:");

    let quiet = "fn main() { std::panic::set_hook(Box::new(|_| ()));
        println!(\"{}\", std::hint::black_box(255u8) + 4) }";
    folder.grade("a.rs", quiet, "").gets("AC");
    folder.json("a.rs --sanitize").gets("RE").says("sanitizer:");
}
