//! Exports, used as the released DOMjudge and CMS use them.

use std::fs::File;
use std::process::Command;

use crate::support::*;

fn shell(folder: &Folder, script: &str) -> Run {
    Run::of(Command::new("sh").args(["-c", script]).current_dir(folder.root()))
}

/// Unpacks the zip's output validator with no folders, as DOMjudge does, and builds it in `built/`.
fn build_as_domjudge(folder: &Folder, zip: &str) {
    let mut zip = zip::ZipArchive::new(File::open(folder.path(zip)).unwrap()).unwrap();
    for index in 0..zip.len() {
        let mut entry = zip.by_index(index).unwrap();
        let path = entry.name().unwrap().into_owned();
        if path.starts_with("output_validator") && entry.is_file() {
            let name = format!("built/{}", path.rsplit('/').next().unwrap());
            folder.put(&name, std::io::read_to_string(&mut entry).unwrap());
        }
    }
    shell(folder, "mkdir feedback && cd built && chmod +x build run && ./build").exits(0);
}

#[test]
fn domjudge_can_start_a_validators_other_executables() {
    let folder = Folder::new();
    folder.put("p/problem.yaml", "validation: custom\nlimits: {time_limit: 1}");
    folder.case("p/data/secret/1", "1", "1");
    folder.put("p/output_validators/v/run", "#!/bin/sh\n\"$(dirname \"$0\")/rule\"");
    folder.put("p/output_validators/v/rule", "#!/bin/sh\nexit 42");
    shell(&folder, "chmod +x p/output_validators/v/*").exits(0);
    folder.judge("export p --format kattis-legacy --to out.zip").exits(0);
    build_as_domjudge(&folder, "out.zip");
    shell(&folder, "built/run in ans feedback < /dev/null").exits(42);
}

#[test]
fn domjudge_finds_the_flags_and_a_submission_of_several_files() {
    let folder = Folder::new();
    folder.put("p/problem.yaml", "limits: {time_limit: 1}");
    for group in ["sample", "secret"] {
        folder
            .put(&format!("p/data/{group}/1.in"), "")
            .put(&format!("p/data/{group}/1.ans"), "1\n");
    }
    folder.put("p/data/secret/testdata.yaml", "output_validator_flags: float_tolerance 0.5");
    folder
        .put("p/submissions/accepted/two/main.sh", "echo 1")
        .put("p/submissions/accepted/two/part.sh", "");
    folder
        .judge("export p --format kattis-legacy --to out")
        .exits(0)
        .says("samples are checked in the same way");
    let flags = "validator_flags: 'float_absolute_tolerance 5e-1 float_relative_tolerance 5e-1'";
    assert!(folder.read("out/problem.yaml").contains(flags));
    assert!(!folder.path("out/data/secret/testdata.yaml").exists());
    folder.judge("export p --format kattis-legacy --to out.zip").exits(0);
    let zip = zip::ZipArchive::new(File::open(folder.path("out.zip")).unwrap()).unwrap();
    assert!(zip.file_names().any(|name| name.unwrap() == "submissions/accepted/two/"));
}

#[test]
fn domjudge_can_run_an_interactor_that_has_folders_and_arguments() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    folder.put(
        "p/problem.yaml",
        "validation: custom interactive\nvalidator_flags: 7\nlimits: {time_limit: 1}",
    );
    folder.put("p/data/secret/1.in", "").put("p/data/secret/1.ans", "");
    let main = "import sys\nfrom rules.main import fits\nsys.exit(42 if fits(input(), sys.argv[4]) else 43)";
    folder.put("p/output_validators/v/main.py", main);
    folder.put("p/output_validators/v/rules/main.py", "def fits(a, b):\n    return a == b");
    folder.judge("export p --format kattis-legacy --to out.zip").exits(0);
    build_as_domjudge(&folder, "out.zip");
    shell(&folder, "echo 7 | built/run /dev/null /dev/null feedback").exits(42);
    shell(&folder, "echo 8 | built/run /dev/null /dev/null feedback").exits(43);
}

#[test]
fn a_cms_checker_shows_contestants_only_the_stock_words() {
    let folder = Folder::with_case();
    let checker = r"printf 'wrong answer: expected \033secret\377\n' >&2; exit 1";
    folder.put("tools/checker.sh", checker).judge("export . --format cms --to .out").exits(0);
    shell(&folder, ".out/check/checker /dev/null /dev/null /dev/null > score 2> said").exits(0);
    assert_eq!(folder.read("score"), "0\n");
    assert_eq!(
        folder.read("said"),
        "translate:wrong\nADMIN_MESSAGE: wrong answer: expected ?secret?\n"
    );
}

#[test]
fn an_adapted_checkers_points_are_out_of_the_full_score() {
    let folder = Folder::new();
    folder.case("p/1", "1\n", "8\n").put("p/submissions/accepted/a.sh", "echo 8");
    let subtask = "[[problem.p.subtask]]\nname = 'a'\npoints = 100\nrule = 'min'\ncases = ['1']";
    folder.put("judge.toml", format!("[problem.p]\npath = 'p'\n{subtask}"));
    let points = "read n < $2; case $n in [0-9]*) echo points $n >&2; exit 7;; esac; exit 1";
    for (name, start, shares) in [
        ("measured", "", [Some("0.0625"), Some("0.25"), None]),
        (
            "plain",
            "cmp -s $2 $3 && exit; grep -qx '0.5\\|2\\|50' $2 || exit 1;",
            [None, None, None],
        ),
    ] {
        folder.put("p/tools/checker.sh", format!("{start} {points}"));
        folder.judge(&format!("export p --format cms --to {name}")).exits(0);
        for (output, share) in ["0.5", "2", "50"].into_iter().zip(shares) {
            folder.put("output", format!("{output}\n"));
            let run =
                shell(&folder, &format!("{name}/check/checker p/1.in p/1.ans output > score"));
            run.exits(if share.is_some() { 0 } else { 1 });
            assert_eq!(folder.read("score").trim(), share.unwrap_or(""), "{name} {output}");
        }
    }
}

/// Each prints the input, and gives as many points out of 100 as it is told.
const INTERACTORS: [(&str, &str); 3] = [
    (
        "cpp",
        "#include <fstream>\n#include <iostream>\nint main(int, char **v) { int n; std::ifstream(v[1]) >> n;\n\
        std::cout << n << std::endl; std::cin >> n; std::cerr << \"points \" << n; return 7; }",
    ),
    (
        "py",
        "import sys\nprint(int(open(sys.argv[1]).read()), flush=True)\nprint('points', input(), file=sys.stderr)\nsys.exit(7)",
    ),
    (
        "rs",
        "fn main() { print!(\"{}\", std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap());\n\
        eprint!(\"points {}\", std::io::stdin().lines().next().unwrap().unwrap()); std::process::exit(7) }",
    ),
];

#[test]
fn a_cms_manager_starts_no_process_and_makes_no_file() {
    if !has(&["gcc", "g++", "python3", "rustc"]) {
        return;
    }
    let folder = Folder::new();
    let no_forks = "void abort(void);\nint fork() { abort(); }\nint vfork() { abort(); }\nint posix_spawn() { abort(); }";
    folder.put("no_forks.c", no_forks).put("p/1.in", "20\n");
    shell(&folder, "gcc -w -shared -fPIC no_forks.c -o no_forks.so && mkfifo from to").exits(0);
    for (end, source) in INTERACTORS {
        folder.put(&format!("talk.{end}"), source);
        folder
            .judge(&format!(
                "export p --format cms --interactor talk.{end} --full-score 100 --to {end}"
            ))
            .exits(0);
        assert!(folder.path(&format!("{end}/sol")).is_dir());
        folder.put(&format!("{end}/check/input.txt"), "20\n");
        let changed =
            || folder.path(&format!("{end}/check")).metadata().unwrap().modified().unwrap();
        let before = changed();
        let script = format!(
            "timeout 20 sh -c 'exec < to > from; read n; echo $((2 * n))' &\ncd {end}/check\n\
            timeout 20 env PATH=/usr/bin:/bin LD_PRELOAD=../../no_forks.so ./manager ../../from ../../to < input.txt > ../score 2> ../said"
        );
        shell(&folder, &script).exits(0);
        assert_eq!(folder.read(&format!("{end}/score")), "0.4\n", "{end}");
        assert_eq!(
            folder.read(&format!("{end}/said")),
            "translate:partial\nADMIN_MESSAGE: points 40\n"
        );
        assert_eq!(changed(), before, "{end}");
    }
    folder.put("talk.sh", "cat \"$1\"");
    folder
        .judge("export p --format cms --interactor talk.sh --to sh")
        .exits(2)
        .says("may start none");
}

#[test]
fn cms_gets_a_gen_file_only_for_a_hundred_whole_points() {
    let folder = Folder::new();
    folder
        .case("p/a/1", "1 2\n", "3\n")
        .put("p/tools/attachments/lib/x (1).h", "")
        .put("sum.sh", SUM_SH);
    for (points, list) in [(100.0, "GEN"), (50.0, "cases.gen"), (99.5, "cases.gen")] {
        folder.put(
            "p/plan.toml",
            format!("[[group]]\nname = 'a'\npoints = {points:?}\nrule = 'min'"),
        );
        folder
            .judge(&format!("export p --format cms --to {points}"))
            .exits(0)
            .says("is called lib-x__1_.h");
        assert_eq!(folder.path(&format!("{points}/gen/GEN")).exists(), list == "GEN");
        assert_eq!(folder.json(&format!("run {points} -s sum.sh")).result()["score"], points);
    }
}

#[test]
fn what_a_statement_loses_is_named() {
    let folder = Folder::with_case();
    let statement =
        "| a |\n|-|\n| $|x| < 9$ |\n| 1 | cut |\n\n![](gone.png) ![](a.svg) <b>bold</b>";
    folder.put("statement.md", statement).put("a.svg", "");
    let run = folder.judge("export . --format kattis --to .out");
    run.exits(0).says("`| 1 | cut |`").says("left out gone.png").says("image a.svg").says("HTML");
    assert!(folder.read(".out/statement/problem.en.tex").contains(r"$\vert{}x\vert{} < 9$"));
}

#[test]
fn pandoc_makes_the_pdf_with_the_samples_or_the_export_says_what_to_install() {
    let folder = Folder::new();
    folder.case("p/sample/1", "1 2\n", "3\n").case("p/secret/1", "4 5\n", "9\n");
    folder.put("p/statement.md", "# Sum\n\nAdd. <!-- hint -->");
    let export = |format: &str, to: &str| {
        Run::of(
            folder
                .command(&format!("export p --checker lines --format {format} --to {to}"))
                .env("PATH", folder.path("bin")),
        )
    };
    export("cms", "bare").exits(0).says("install pandoc");
    // This stands in for pandoc, and makes a "PDF" of the text that it is given.
    folder.put("bin/pandoc", "#!/bin/sh\necho [] > .log; { echo %PDF-; cat; } > .statement.pdf");
    folder.put("bin/typst", "#!/bin/sh\n");
    for (format, pdf) in [("cms", "statement/statement.pdf"), ("kattis-legacy", "problem.pdf")] {
        export(format, format).exits(0).never_says("not made");
        let text = folder.read(&format!("{format}/{pdf}"));
        assert!(
            text.contains("Add.")
                && text.contains("1 2")
                && !text.contains("4 5")
                && !text.contains("hint"),
            "{text}"
        );
    }
}

#[test]
fn a_domjudge_package_keeps_the_pdf_at_its_top() {
    let folder = Folder::new();
    folder.case("p/data/secret/1", "1 2\n", "3\n").put("p/problem.pdf", "%PDF-sum");
    folder.put("p/problem.yaml", "validator_flags: space_change_sensitive case_sensitive");
    for (format, pdf) in [("kattis-legacy", "problem.pdf"), ("kattis", "statement/problem.en.pdf")]
    {
        folder.judge(&format!("export p --format {format} --to {format}")).exits(0);
        assert_eq!(folder.read(&format!("{format}/{pdf}")), "%PDF-sum");
    }
}

#[test]
fn a_document_beside_the_statement_is_carried_over_or_named() {
    let folder = Folder::new();
    folder.case("p/data/secret/1", "1 2\n", "3\n").put("p/problem.yaml", "");
    folder.put("p/statement/problem.en.tex", r"\input{limits}").put("p/statement/limits.tex", "");
    folder.put("p/statement/italian.typ", "");
    let run = folder.judge("export p --format kattis --to to");
    run.exits(0).says("left out italian.typ of").never_says("limits.tex");
}

/// A package whose validator prints a word, and gives an output as many points as it says.
fn scored_package(settings: &str) -> Folder {
    let folder = Folder::new();
    folder.put("p/problem.yaml", format!("{settings}\nlimits: {{time_limit: 1}}"));
    folder.case("p/data/sample/1", "1", "1").case("p/data/secret/a/1", "1", "1");
    let validator = "import sys\npoints = input()\nprint(1, 'seen')
open(sys.argv[3] + '/score.txt', 'w').write(points)\nsys.exit(43 if points == '0' else 42)";
    folder.put("p/output_validators/v.py", validator).put("p/output_validator/v.py", validator);
    folder.put("none.sh", "echo 0").put("half.sh", "echo 50").put("all.sh", "echo 100");
    folder
}

#[test]
fn a_validators_points_never_become_full_marks() {
    if !has(&["python3"]) {
        return;
    }
    let folder = scored_package("problem_format_version: 2025-09\ntype: scoring");
    folder.put("p/data/secret/a/test_group.yaml", "max_score: 100\nscore_aggregation: min");
    for (format, half) in [("kattis", 50), ("cms", 50), ("kattis-legacy", 0)] {
        folder.judge(&format!("export p --format {format} --to {format}")).exits(0);
        for (program, score) in [("none.sh", 0), ("half.sh", half), ("all.sh", 100)] {
            let result = folder.json(&format!("run {format} {program}")).result();
            assert_eq!(result["score"], score, "{format} {program}: {result:#}");
            assert_ne!(result["verdict"], "JE", "{format} {program}: {result:#}");
        }
    }

    let folder = scored_package("type: scoring\nvalidation: custom score");
    folder.put("p/data/secret/a/testdata.yaml", "range: 0 100");
    for format in ["cms", "kattis-legacy"] {
        folder.judge(&format!("export p --format {format} --to out")).exits(2).says("gives points");
    }
}

#[test]
fn a_latex_title_is_kept_and_what_samples_show_is_named() {
    let folder = Folder::new();
    folder.put("p/problem.yaml", "limits: {time_limit: 1}").case("p/data/secret/1", "1", "1");
    folder.case("p/data/sample/1", "1", "1").put("p/data/sample/1.interaction", "<1");
    folder.put("p/problem_statement/problem.en.tex", "\\problemname{Ice Cream}\nEat.");
    folder
        .judge("export p --format kattis --to out")
        .exits(0)
        .says("left out data/sample/1.interaction");
    assert!(folder.read("out/problem.yaml").contains("Ice Cream"));
}
