//! `judge export`, checked by reading each export back. `.ci/exports` asks the targets' own tools.

mod targets;

use crate::setter::planned;
use crate::support::*;

const FORMATS: [&str; 4] = ["kattis", "kattis-legacy", "cms", "cases"];
const CHECKER: &str = "cmp -s \"$2\" \"$3\" || { echo 'not the sum' >&2; exit 1; }";

/// The verdict and the score of each of the `programs`.
fn marks(folder: &Folder, target: &str, programs: &str) -> Vec<String> {
    let report = folder.json(&format!("run {target} {programs}")).report();
    let results = report["results"].as_array().unwrap().iter();
    results
        .map(|result| format!("{} {}", result["verdict"].as_str().unwrap(), result["score"]))
        .collect()
}

/// Exports `p` in each format, as a folder and as a zip by turns, and expects these marks of every copy.
fn reads_back(folder: &Folder, flags: &str, programs: &str, expected: &[&str]) {
    assert_eq!(marks(folder, &format!("p {flags}"), programs), expected);
    for (format, end) in FORMATS.into_iter().zip(["", ".zip", "", ".zip"]) {
        folder.judge(&format!("export p --format {format} --to {format}{end} {flags}")).exits(0);
        assert_eq!(marks(folder, &format!("{format}{end}"), programs), expected, "{format}");
        folder.judge(&format!("verify {format}{end}")).exits(0);
    }
}

#[test]
fn subtasks_a_checker_and_a_validator_survive_every_format() {
    let folder = Folder::new();
    planned(&folder)
        .put("p/tools/checker.sh", CHECKER)
        .put("p/statement.md", "# Sum & Co\n\nAdd.\n");
    folder.put("p/tools/invalid_input/small/ten.in", "10 1\n").put("zero.sh", "echo 0");
    let programs = "p/submissions/accepted/sum.sh p/submissions/wrong_answer/wraps.sh zero.sh";
    reads_back(&folder, "--time 1.25s", programs, &["AC 100", "WA 40", "WA 0"]);
    assert!(folder.read("kattis/problem.yaml").contains("'Sum & Co'"));
    // task-maker insists on a generator, and on subtasks that are given as patterns.
    assert!(folder.path("cms/gen/generator.sh").exists());
    assert!(folder.read("cms/task.yaml").contains("- [40, '(000|001|002|003|004)$']\n- [60, "));
    assert_eq!(folder.json("cms zero.sh").says("not the sum").result()["limits"]["time_ms"], 1250);

    // The exported validators still know each subtask's limits.
    for (format, input) in
        [("kattis", "data/secret/1-small/2-pair-1-3.in"), ("cms", "input/input1.txt")]
    {
        folder.put(&format!("{format}/{input}"), "10 -6\n");
        folder.judge(&format!("verify {format}")).exits(1).says("is invalid");
    }
}

#[test]
fn an_adapted_checker_needs_no_files_and_its_message_cannot_pass_for_a_score() {
    for (protocol, wrong) in [("testlib", "exit 1"), ("cms", "echo 0")] {
        let folder = Folder::new();
        let checker =
            format!("cmp -s \"$2\" \"$3\" && echo 1 && exit; echo 'got * |1' >&2; {wrong}");
        planned(&folder).put("p/tools/checker.sh", checker).put("zero.sh", "echo 0");
        let programs = "p/submissions/accepted/sum.sh zero.sh";
        reads_back(&folder, &format!("--protocol {protocol}"), programs, &["AC 100", "WA 0"]);
        folder.judge("cms zero.sh").says("got * |1");
        // task-maker runs a checker where nothing can be written.
        assert!(!folder.read("cms/check/checker.sh").contains("mktemp"));
    }
}

#[test]
fn a_comparison_that_the_target_lacks_becomes_a_checker() {
    if !has(&["g++"]) {
        return;
    }
    let folder = Folder::new();
    folder.case("p/1", "", "a b\nc\n").put("p/submissions/accepted/right.sh", "echo C; echo a  b");
    folder.put("joined.sh", "echo a b c");
    let programs = "p/submissions/accepted/right.sh joined.sh";
    reads_back(&folder, "--checker unordered --ignore-case", programs, &["AC 100", "WA 0"]);
}

#[test]
fn an_interactor_is_adapted() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    let interactor = "import sys\na, b = map(int, open(sys.argv[1]).read().split())\n\
        print(a, b, flush=True)\nsys.exit(int(input()) != a + b)";
    folder.put("p/1.in", "1 2\n").put("p/tools/interactor.py", interactor);
    folder.put("p/submissions/accepted/sum.sh", SUM_SH).put("zero.sh", "read line; echo 0");
    reads_back(&folder, "", "p/submissions/accepted/sum.sh zero.sh", &["AC 100", "WA 0"]);
}

#[test]
fn a_kattis_package_keeps_to_what_bapctools_takes() {
    let folder = Folder::new();
    let checker = format!("[ $# = 3 ] || exit 3\n{CHECKER}");
    planned(&folder).put("p/tools/checker.sh", checker).put("p/statement.md", "# Sum\n\n*Add.*");
    folder.judge("export p --format kattis --to out").exits(0);
    for file in ["output_validator/checker.sh", "input_validators/validator/validator.sh"] {
        assert!(folder.path(&format!("out/{file}")).is_file(), "{file}");
    }
    assert_eq!(
        folder.read("out/statement/problem.en.tex"),
        "\\problemname{Sum}\n\n\\emph{Add.}\n\n"
    );
    let strict = "output_validator_args: [case_sensitive, space_change_sensitive]";
    folder.put("out/data/sample/test_group.yaml", strict);
    assert_eq!(marks(&folder, "out", "p/submissions/accepted/sum.sh"), ["AC 100"]);
}

#[test]
fn a_grader_goes_with_the_problem_whatever_its_name() {
    if !has(&["gcc", "g++"]) {
        return;
    }
    let folder = Folder::new();
    let grader = "#include <stdio.h>\n#include \"add.h\"\n\
        int main() { int a, b; scanf(\"%d%d\", &a, &b); printf(\"%d\", add(a, b)); }";
    let adder = |sum| format!("#include \"add.h\"\nint add(int a, int b) {{ return {sum}; }}");
    folder.case("p/1", "1 2\n", "3\n").put("own/main.c", grader).put("own/add.h", "int add();");
    folder.put("p/submissions/accepted/right.c", adder("a + b")).put("wrong.c", adder("a"));
    // A program in a language that has no grader is a whole one.
    folder.put("p/submissions/accepted/whole.sh", SUM_SH);
    let programs = "p/submissions/accepted/right.c wrong.c";
    reads_back(&folder, "--grader own", programs, &["AC 100", "WA 0"]);
    assert!(folder.path("kattis/submissions/accepted/whole.sh").exists());

    folder.put("own/main.c", grader.replace("add.h", "add.c"));
    for format in ["kattis", "cms"] {
        let run = folder.judge(&format!("export p --grader own --format {format} --to out"));
        run.exits(2).says("main.c includes the submission as add.c");
    }
}

#[test]
fn a_kit_holds_nothing_secret() {
    let folder = Folder::new();
    planned(&folder)
        .put("p/tools/checker.sh", CHECKER)
        .put("p/statement.md", "Add.")
        .put("p/solution.md", "");
    folder.judge("export p --format cases --to kit --samples").exits(0).says("checker is secret");
    let files = walkdir::WalkDir::new(folder.path("kit")).sort_by_file_name().min_depth(1);
    let names: Vec<_> =
        files.into_iter().map(|file| file.unwrap().file_name().to_owned()).collect();
    assert_eq!(names, ["judge.toml", "sample", "1.ans", "1.in", "statement.md"]);
    assert_eq!(marks(&folder, "kit", "p/submissions/wrong_answer/wraps.sh"), ["AC 100"]);
}

#[test]
fn a_statements_notes_stay_out_of_a_kit_and_its_parts_go_in() {
    let folder = Folder::new();
    planned(&folder)
        .put("p/statement.md", "Add. <!-- secret -->")
        .put("p/problem.editorial.md", "secret");
    let holds_secret = |name: &str| {
        let mut files = walkdir::WalkDir::new(folder.path(name)).into_iter().flatten();
        files.any(|file| {
            std::fs::read_to_string(file.path()).is_ok_and(|text| {
                text.contains("a secret") || text.contains("secret -") || text == "secret"
            })
        })
    };
    for format in FORMATS {
        folder.judge(&format!("export p --format {format} --to {format} --samples")).exits(0);
        assert!(!holds_secret(format), "{format}");
    }
    assert!(holds_secret("p"));

    folder.put("p/statement/problem.tex", "\\input{part} % \\input{solution}");
    folder.put("p/statement/part.tex", "\\includegraphics{figure} % a secret");
    folder.put("p/statement/figure.png", "").put("p/statement/solution.tex", "secret");
    folder.judge("export p --format kattis --to latex --samples").exits(0);
    assert!(!holds_secret("latex") && folder.path("latex/statement/figure.png").exists());
}

#[test]
fn required_samples_count_and_hidden_cases_never_pass_for_samples() {
    let folder = Folder::new();
    for (at, group) in ["sample", "a", "b", "spare"].into_iter().enumerate() {
        folder.case(&format!("p/{group}/1"), format!("{at} 0\n"), format!("{at}\n"));
    }
    let subtask = |name, points, rest| {
        format!("[[problem.p.subtask]]\nname = '{name}'\npoints = {points}\n{rest}\n")
    };
    let settings = |subtasks: &[String]| format!("[problem.p]\npath = 'p'\n{}", subtasks.concat());
    let a = subtask("a", 40, "cases = 'a/*'");
    let b = subtask("b", 60, "cases = 'b/*'\nrequires = ['sample', 'a']");
    folder
        .put("judge.toml", settings(&[subtask("sample", 0, ""), a, b]))
        .put("p/submissions/accepted/sum.sh", SUM_SH);
    folder.put("misses_sample.sh", "read a b; [ $a = 0 ] || echo $a");
    reads_back(&folder, "", "misses_sample.sh", &["WA 40"]);

    folder.put("judge.toml", settings(&[subtask("a", 100, "cases = ['sample/*', 'a/*']")]));
    folder.judge("export p --format cms --to task").exits(0);
    let result = folder.json("task misses_sample.sh").result();
    let cases = result["cases"].as_array().unwrap();
    assert!(cases.len() == 4 && cases.iter().all(|case| case["sample"] != true), "{cases:?}");
}

#[test]
fn a_solutions_checks_are_comments_in_its_own_language() {
    let folder = Folder::with_case();
    let sources =
        [("php", "a.php", "<?php echo 3; ?>\n"), ("ocamlopt", "b.ml", "let () = print_int 3\n")];
    for (tool, name, source) in sources {
        if has(&[tool]) {
            folder.put(&format!("submissions/accepted/{name}"), source);
            folder.judge(&format!("export . --format cms --to .{tool}")).exits(0);
            folder.judge(&format!("verify .{tool}")).exits(0);
        }
    }
}

#[test]
fn nothing_is_overwritten_or_lost_in_silence() {
    let folder = Folder::new();
    planned(&folder).put("taken/mine", "").put("p/submissions/compile_error/broken.sh", "if");
    folder.judge("export p --format cases --to taken").exits(2).says("was kept");
    folder
        .judge("export p --format kattis --to out --input-file a.in")
        .exits(2)
        .says("named files");
    assert!(!folder.path("out").exists());
    let run = folder.judge("export p --format kattis --to out --memory 1500KiB");
    run.exits(0).says("left out p/submissions/compile_error").says("rounded up to 2 MiB");
    folder.put("p/2.in", "").judge("export p --format cms --to other").exits(3).says("no answer");
}
