//! Every language, run for real.

mod folders;
mod memory;
mod precompiled;
mod toolchains;

use crate::support::*;

/// The program reads a number of MiB, keeps that much alive, and prints `hello`.
#[track_caller]
fn check(tool: &str, file: &str, source: &str) {
    if has(&[tool]) {
        let folder = Folder::new();
        folder.case("1", "0\n", "hello\n").case("2", "1024\n", "hello\n");
        let run = folder.grade(file, source, "--memory 128MiB --time 20s");
        assert_eq!(run.cases("verdict"), ["AC", "MLE"], "{run}");
        assert!(run.report()["toolchains"].as_object().is_some_and(|versions| versions.len() == 1));
        folder.grade(file, "<?php this is ( not a program", "").gets("CE").exits(1);
    }
}

const PYTHON: &str = "kept = [b'x' * (2**20 + i) for i in range(int(input()))]\nprint('hello')";

#[test]
fn c() {
    let source = r#"#include <stdio.h>
#include <stdlib.h>
int main() { long n; scanf("%ld", &n); volatile char *p = malloc((n << 20) + 1); for (long i = 0; i < n << 20; i += 4096) p[i] = 1; puts("hello"); }"#;
    check("gcc", "a.c", source);
}

#[test]
fn cpp() {
    let source = r#"#include <cstdio>
#include <vector>
int main() { long n; scanf("%ld", &n); std::vector<long> v; while ((long) v.size() < n << 17) v.push_back(n); puts(v.empty() || v[7] ? "hello" : ""); }"#;
    check("g++", "a.cpp", source);
}

#[test]
fn rust() {
    let source = r#"fn main() { let n: usize = std::io::stdin().lines().next().unwrap().unwrap().parse().unwrap();
std::hint::black_box(vec![1u8; n << 20]); println!("hello") }"#;
    check("rustc", "a.rs", source);
}

#[test]
fn python() {
    check("python3", "a.py", PYTHON);
}

#[test]
fn pypy() {
    check("pypy3", "a.py", &format!("#!/usr/bin/env pypy3\nimport __pypy__\n{PYTHON}"));
    if has(&["pypy3"]) {
        Folder::with_case()
            .grade("a.py", "import __pypy__\nprint(3)", "--language pypy")
            .gets("AC");
    }
}

#[test]
fn java_whatever_the_file_is_called() {
    let source = r#"public class Main { public static void main(String[] args) {
byte[][] kept = new byte[new java.util.Scanner(System.in).nextInt()][1 << 20]; System.out.println(kept == null ? "" : "hello"); } }"#;
    check("javac", "alice.java", source);
}

#[test]
fn kotlin() {
    let source = r#"object Main { @JvmStatic fun main(args: Array<String>) { val kept = Array(readLine()!!.toInt()) { ByteArray(1 shl 20) }; if (kept.size >= 0) println("hello") } }"#;
    check("kotlinc", "a.kt", source);
}

#[test]
fn go() {
    let source = r#"package main
import ("bytes"; "fmt")
var kept [][]byte
func main() { var n int; fmt.Scan(&n); for len(kept) < n { kept = append(kept, bytes.Repeat([]byte{1}, 1<<20)) }; fmt.Println("hello") }"#;
    check("go", "a.go", source);
}

#[test]
fn javascript() {
    let source = "const kept = Array.from({ length: +require('fs').readFileSync(0, 'utf8') }, () => Array(1 << 17).fill(0.5));\nconsole.log('hello');";
    check("node", "a.js", source);
}

#[test]
fn shell() {
    check("bash", "a.sh", "read n; kept=$(head -c ${n}M /dev/zero | tr '\\0' x); echo hello");
}

#[test]
fn csharp() {
    let source = r#"using System; using System.Linq; using System.Numerics;
class Program { static void Main() { var kept = Enumerable.Range(0, (int) BigInteger.Parse(Console.ReadLine())).Select(_ => new byte[1 << 20]).ToList();
foreach (var block in kept) for (int i = 0; i < block.Length; i += 4096) block[i] = 1; Console.WriteLine("hello"); } }"#;
    check("mcs", "a.cs", source);
}

#[test]
fn ruby() {
    let source = "require 'set'\ndef deep(n) n == 0 ? 0 : deep(n - 1) + 1 end\ndeep(200_000)\n\
                  kept = Array.new(gets.to_i) { 'x' * 2**20 }\nputs 'hello'";
    check("ruby", "a.rb", source);
}

#[test]
fn haskell() {
    let source = "import qualified Data.ByteString as B\nmain = do\n  n <- readLn\n  \
                  putStrLn (if B.count 2 (B.replicate (n * 2^20) 1) == 0 then \"hello\" else \"\")";
    check("ghc", "a.hs", source);
}

#[test]
fn pascal() {
    let source = "uses math; var n: longint; kept: array of byte;\n\
                  begin readln(n); setlength(kept, max(1, n shl 20)); fillchar(kept[0], length(kept), 1); writeln('hello') end.";
    check("fpc", "a.pas", source);
    if has(&["fpc"]) {
        let folder = Folder::with_case();
        folder
            .grade("adder.pas", "unit Adder; interface const three = 3; implementation end.", "")
            .gets("CE");
        folder.grade("b.pas", "uses Adder; begin writeln(three) end.", "").gets("AC");
    }
}

#[test]
fn ocaml() {
    let source = "let kept = Queue.create ()\n\
                  let () = for _ = 1 to read_int () do Queue.add (Bytes.make (1 lsl 20) 'x') kept done; print_endline (Str.quote \"hello\")";
    check("ocamlopt", "queue.ml", source);
    if has(&["ocamlopt"]) {
        let folder = Folder::with_case();
        folder.put("s/main.ml", "let () = print_int Add.three").put("s/two.ml", "let n = 2");
        folder.put("s/add.ml", "let three = Two.n + 1").put("s/add.mli", "val three : int");
        folder.json("run -s s").gets("AC");
    }
}

#[test]
fn php() {
    let source = "<?php $kept = []; for ($n = (int) fgets(STDIN); $n > 0; $n--) $kept[] = str_repeat('x', 1 << 20);\n\
                  echo $unset; if (ctype_digit('1')) echo 'hello';";
    check("php", "a.php", source);
}

#[test]
fn typescript() {
    let source = "import * as fs from 'fs';\nimport { createInterface, Interface } from 'readline';\n\
                  let unused: Interface = createInterface && require('os') && process.stdin.fd;\n\
                  const length: number = +fs.readFileSync(0, 'utf8');\n\
                  const kept = Array.from({ length }, () => Array(1 << 17).fill(0.5));\nconsole.log('hello');";
    check("tsc", "a.ts", source);
}

#[test]
fn python2() {
    // A version manager may put a shim on PATH for a version that is not chosen.
    let version = std::process::Command::new("python2").arg("--version").output();
    if can(version.is_ok_and(|output| output.status.success()), "`python2` does not start") {
        let source = "#!/usr/bin/python2\nkept = ['x' * (2**20 + i) for i in xrange(input())]\nprint 'hello'";
        check("python2", "a.py", source);
    }
}

#[test]
fn folders_crates_executables_and_commands() {
    if !has(&["gcc", "python3", "cargo"]) {
        return;
    }
    let folder = Folder::new();
    folder.case("cases/1", "1 2\n", "3\n");
    folder.put(
        "c/main.c",
        "#include <stdio.h>\n#include \"add.h\"\nint main() { printf(\"%d\", add(1, 2)); }",
    );
    folder
        .put("c/add.h", "int add(int, int);")
        .put("c/add.c", "int add(int a, int b) { return a + b; }");
    folder
        .put("py/main.py", "from lib.add import add\nprint(add(1, 2))")
        .put("py/lib/add.py", "add = int.__add__");
    folder.put("crate/Cargo.toml", "[package]\nname = 'sum'\nversion = '0.1.0'\nedition = '2021'");
    folder
        .put("crate/src/main.rs", "fn main() { println!(\"3\") }")
        .put("run", "#!/usr/bin/awk -f\n{ print $1 + $2 }");
    folder
        .json("run cases -s c -s py -s crate -s run --cmd 'python3 -c \"print(3)\" | cat'")
        .gets("AC AC AC AC AC");
    assert!(!folder.path("crate/target").exists() && !folder.path("crate/Cargo.lock").exists());
}

#[test]
fn the_table_can_be_changed_and_extended() {
    let folder = Folder::with_case();
    let table = "[language.awk]\nextensions = ['awk']\nrun = 'awk -f {main}'\ntime_factor = 3\n\
                 [language.zig]\nextensions = ['zig']\nrun = 'no-such-zig {main}'";
    folder.put("judge.toml", table);
    assert_eq!(
        folder.grade("a.awk", "{ print $1 + $2 }", "").gets("AC").result()["limits"]["time_ms"],
        6000
    );
    folder.grade("a.zig", "", "").gets("JE").exits(3).says("no-such-zig");
    folder.put("judge.toml", "[language.typescript]\nextensions = ['ts']\nrun = 'sh {main}'");
    folder.grade("a.ts", SUM_SH, "").gets("AC");
    // Our `build`, `locate` and `hello` for Haskell would each break this row.
    folder.put("judge.toml", "[language.haskell]\nextensions = ['hs']\nrun = 'sh {main}'");
    folder.grade("a.hs", SUM_SH, "").gets("AC");
    folder.grade("a.hs", "exit 1", "").gets("RE");
}

#[test]
fn a_compiler_that_misbehaves_costs_only_its_program() {
    let folder = Folder::with_case();
    let table = "[language.odd]\nextensions = ['odd']\nbuild = 'bash {main}'\nbuild_time = '1s'\nbuild_memory = '32MiB'";
    folder.put("judge.toml", table).put("good.sh", SUM_SH).put("hangs.odd", "sleep 60");
    folder
        .put("eats.odd", "kept=$(head -c 500M /dev/zero | tr '\\0' x)")
        .put("talks.odd", "seq -f 'error %g' 100000; exit 1");
    let run = folder.json("run hangs.odd eats.odd talks.odd good.sh");
    let messages = column(&run.gets("CE CE CE AC").report()["results"], "message");
    assert!(messages[0].contains("hung") && messages[1].contains("limit"), "{messages:?}");
    assert!(messages[2].starts_with("error 1\n") && messages[2].len() < 2000);
}
