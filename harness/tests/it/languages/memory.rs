//! What counts as running out of memory, in each runtime.

use crate::support::*;

/// What runtimes say when they have no more memory.
const PHRASES: &str = "java.lang.OutOfMemoryError MemoryError std::bad_alloc memory allocation of \
    runtime: out of memory JavaScript heap out of memory System.OutOfMemoryException NoMemoryError \
    Out_of_memory Out of memory Runtime error 203 cannot allocate";

/// The program reads a number of MiB, fills one block of that size, and prints `hello`. Given 0,
/// it prints `PHRASES` on standard error and exits with 1. `too_much` is a size that it can ask for
/// and never have.
#[track_caller]
fn check_with(tool: &str, file: &str, too_much: u64, source: &str) {
    if has(&[tool]) {
        let folder = Folder::new();
        for (at, mib) in [0, 180, too_much].into_iter().enumerate() {
            folder.case(&at.to_string(), format!("{mib}\n"), "hello\n");
        }
        let run = folder.grade(file, &source.replace("PHRASES", PHRASES), "--time 20s");
        assert_eq!(run.cases("verdict"), ["RE", "AC", "MLE"], "{run}");
    }
}

/// Asks for 16 TiB, which the kernel refuses before a page is touched.
#[track_caller]
fn check(tool: &str, file: &str, source: &str) {
    check_with(tool, file, 1 << 24, source);
}

#[test]
fn c() {
    let source = r#"#include <stdio.h>
#include <stdlib.h>
int main() { long n; scanf("%ld", &n); if (!n) { fputs("PHRASES", stderr); return 1; }
volatile char *p = malloc(n << 20); for (long i = 0; i < n << 20; i += 4096) p[i] = 1; puts("hello"); }"#;
    check("gcc", "a.c", source);
}

#[test]
fn cpp() {
    let source = r#"#include <cstdio>
int main() { long n; scanf("%ld", &n); if (!n) { fputs("PHRASES", stderr); return 1; }
volatile char *p = new char[n << 20]; for (long i = 0; i < n << 20; i += 4096) p[i] = 1; puts("hello"); }"#;
    check("g++", "a.cpp", source);
}

#[test]
fn rust() {
    let source = r#"fn main() { let n: usize = std::io::stdin().lines().next().unwrap().unwrap().parse().unwrap();
if n == 0 { eprintln!("PHRASES"); std::process::exit(1) }
std::hint::black_box(vec![1u8; n << 20]); println!("hello") }"#;
    check("rustc", "a.rs", source);
}

const PYTHON: &str = "import sys\nn = int(input())\nif not n: sys.exit('PHRASES')\nkept = b'x' * (n << 20)\nprint('hello')";

#[test]
fn python() {
    check("python3", "a.py", PYTHON);
}

#[test]
fn pypy() {
    check("pypy3", "a.pypy", PYTHON);
}

#[test]
fn java() {
    let source = r#"public class Main { public static void main(String[] args) {
int n = new java.util.Scanner(System.in).nextInt(); if (n == 0) throw new OutOfMemoryError("PHRASES");
long[] kept = new long[n << 17]; System.out.println(kept[5] == 0 ? "hello" : ""); } }"#;
    check_with("javac", "Main.java", 8192, source);
}

#[test]
fn a_java_program_may_catch_the_error_or_lose_a_thread_to_it() {
    let source = r#"public class Main { static long[] kept; public static void main(String[] args) throws Exception {
int way = new java.util.Scanner(System.in).nextInt();
if (way == 0) try { kept = new long[1 << 30]; } catch (OutOfMemoryError error) { System.out.println("hello"); }
if (way == 1) new Thread(() -> { kept = new long[1 << 30]; System.out.println("hello"); }).start();
if (way == 2) System.exit(3); } }"#;
    if has(&["javac"]) {
        let folder = Folder::new();
        folder.case("0", "0", "hello").case("1", "1", "hello").case("2", "2", "hello");
        let run = folder.grade("Main.java", source, "--time 20s");
        assert_eq!(run.cases("verdict"), ["AC", "MLE", "RE"], "{run}");
    }
}

#[test]
fn go() {
    let source = r#"package main
import ("fmt"; "os")
func main() { var n int; fmt.Scan(&n); if n == 0 { println("PHRASES"); os.Exit(1) }
kept := make([]byte, n<<20); for i := 0; i < len(kept); i += 4096 { kept[i] = 1 }; fmt.Println("hello") }"#;
    check("go", "a.go", source);
}

#[test]
fn javascript() {
    let source = "const n = +require('fs').readFileSync(0, 'utf8');\nif (!n) throw new Error('PHRASES');\n\
                  const kept = Array.from({ length: n / 180 }, () => Array(180 << 17).fill(1));\nconsole.log('hello');";
    check_with("node", "a.js", 1800, source);
}

#[test]
fn csharp() {
    let source = r#"using System; class Program { static void Main() { int n = int.Parse(Console.ReadLine());
if (n == 0) throw new OutOfMemoryException("PHRASES");
var kept = new decimal[n << 16]; for (int i = 0; i < kept.Length; i += 256) kept[i] = 1; Console.WriteLine("hello"); } }"#;
    check_with("mcs", "a.cs", 32_000, source);
}

#[test]
fn ruby() {
    check(
        "ruby",
        "a.rb",
        "n = gets.to_i\nabort 'PHRASES' if n == 0\nkept = 'x' * (n << 20)\nputs 'hello'",
    );
}

#[test]
fn haskell() {
    let source = "import qualified Data.ByteString as B\nmain = do\n  n <- readLn\n  \
                  putStrLn (if n == 0 then error \"PHRASES\" else if B.count 2 (B.replicate (n * 2^20) 1) == 0 then \"hello\" else \"\")";
    check("ghc", "a.hs", source);
}

#[test]
fn pascal() {
    let source = "var n: int64; kept: array of byte;\n\
                  begin readln(n); if n = 0 then begin writeln(stderr, 'PHRASES'); halt(1) end;\n\
                  setlength(kept, n shl 20); writeln('hello') end.";
    check("fpc", "a.pas", source);
}

#[test]
fn ocaml() {
    let source = "let () = let n = read_int () in if n = 0 then failwith \"PHRASES\";\n\
                  ignore (Sys.opaque_identity (Bytes.make (n lsl 20) 'x')); print_endline \"hello\"";
    check("ocamlopt", "a.ml", source);
}

#[test]
fn php() {
    let source = "<?php $n = (int) fgets(STDIN); if (!$n) { fputs(STDERR, 'PHRASES'); exit(1); }\n\
                  $kept = str_repeat('x', $n << 20); echo 'hello';";
    check("php", "a.php", source);
}

#[test]
fn phrases_decide_only_for_the_language_that_the_user_gave_them() {
    let folder = Folder::with_case();
    let source = format!("echo 'no heap left {PHRASES}' >&2; exit 1");
    folder.put(
        "judge.toml",
        "[language.odd]\nextensions = ['odd']\nrun = 'sh {main}'\nout_of_memory = ['no heap left']",
    );
    folder.grade("a.odd", &source, "").gets("MLE");
    folder.grade("a.sh", &source, "").gets("RE");
    folder.json("run --cmd 'echo MemoryError >&2; exit 1'").gets("RE");
}
