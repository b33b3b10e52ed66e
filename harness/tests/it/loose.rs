//! Loose cases as people have them: in any naming scheme, saved any way, or zipped.

use crate::support::*;

#[test]
fn every_naming_scheme_pairs() {
    for (input, answer, name) in [
        ("test/sample-#.in", "test/sample-#.out", "test/sample-2"),
        ("#.IN", "#.Out", "2"),
        ("Big#.in", "big#.ANS", "Big2"),
        ("#.in.txt", "#.out.txt", "2"),
        ("I.#", "O.#", "2"),
        ("in/a#.txt", "out/a#.txt", "a2"),
        ("IN/no_answer_#", "Out/no_answer_#", "no_answer_2"),
        ("input00#.txt", "output00#.txt", "input002"),
        ("input/input#.txt", "output/output#.txt", "input2"),
        ("t#/test_input.txt", "t#/test_output.txt", "t2/test_input"),
        ("tests/0#", "tests/0#.a", "tests/02"),
        ("task.in.#a", "task.out.#a", "task.2a"),
        ("task.dummy.in.#", "task.dummy.out.#", "task.dummy.2"),
        ("task.in#", "task.ou#", "task.2"),
        ("a.IN#", "a.OUT#", "a.2"),
        ("task.g1-#.in", "task.g1-#.sol", "task.g1-2"),
        ("in/random_#.in", "out/random_#.out", "random_2"),
        ("in/#.a.txt", "out/#.a.txt", "2.a"),
        ("t#.txt", "t#.expected", "t2"),
        ("out/#.in", "out/#.ans", "out/2"),
    ] {
        let folder = Folder::new();
        for number in ["2", "10"] {
            folder
                .put(&input.replace('#', number), number)
                .put(&answer.replace('#', number), number);
        }
        folder
            .put("README.txt", "")
            .put("notes.txt", "")
            .put("input.py", "")
            .put("Makefile.in", "");
        let run = folder.json("run --cmd cat");
        assert_eq!(
            run.gets("AC").never_says("note:").cases("name"),
            [name, &name.replace('2', "10")],
            "{input}"
        );
    }
}

#[test]
fn samples_come_first_and_clutter_is_ignored() {
    let folder = Folder::new();
    for name in ["10", "2", "1", "sample/1", "__MACOSX/1", "._1", "it's é/a b"] {
        folder.case(name, "1 2", "3");
    }
    folder.put(".DS_Store", "").put(".1.in.swp", "").put("1.in~", "").put("my \"é\".sh", SUM_SH);
    assert_eq!(
        folder.json("run 'my \"é\".sh'").gets("AC").cases("name"),
        ["sample/1", "1", "2", "10", "it's é/a b"]
    );
}

#[test]
fn files_as_windows_saves_them_give_the_same_verdicts() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let folder = Folder::new();
    folder.case("crlf", "1 2\r\n", "3\r\n").case("bom", "\u{feff}1 2\n", "\u{feff}3\n");
    folder
        .case("wide", utf16("\u{feff}1 2\r\n"), utf16("\u{feff}3\r\n"))
        .put("same.sh", "cmp $2 $3");
    for flags in ["", "--checker lines", "--checker same.sh"] {
        folder.grade("a.sh", SUM_SH, flags).gets("AC");
    }
    assert!(!folder.json("run a.sh --raw-input").cases("verdict").contains(&"AC".into()));
    assert_eq!(folder.read("crlf.in"), "1 2\r\n");
    for checker in ["lines", "unordered"] {
        Folder::new()
            .case("mac", "1\r2\r", "1\r2\r")
            .json(&format!("run --cmd cat --checker {checker}"))
            .gets("AC");
    }
}

#[test]
fn what_does_not_pair_is_named() {
    Folder::with_case()
        .put("2.in", "1 2")
        .grade("a.sh", SUM_SH, "")
        .gets("JE")
        .exits(3)
        .says("2.in has no answer");
    Folder::new()
        .put("01", "1")
        .put("01.a", "1")
        .put("02", "1")
        .json("run --cmd cat")
        .gets("JE")
        .says("02 has no answer");
    Folder::with_case().put("2.ans", "3").grade("a.sh", SUM_SH, "").gets("AC").says("2.ans");
    Folder::with_case().put("1.out", "4").grade("a.sh", SUM_SH, "").gets("AC").says("1.out differ");
    Folder::with_case()
        .put("1.IN", "5 5")
        .grade("a.sh", SUM_SH, "")
        .exits(2)
        .says("1.IN")
        .says("1.in");
    Folder::with_case()
        .put("input.txt", "")
        .put("output.txt", "x")
        .grade("a.sh", SUM_SH, "")
        .gets("AC")
        .says("input.txt");
    Folder::with_case()
        .put("config.yaml", "")
        .put("checker.cpp", "")
        .grade("a.sh", SUM_SH, "")
        .says("Hydro")
        .says("--checker");
    Folder::new().put("first.question", "").judge("run --cmd cat").exits(2).says("first.question");
    Folder::new().put("a.in", "").put("a.out", "\x7fELF").json("run --cmd cat").gets("JE");
}

#[test]
fn named_files_work_and_are_suggested() {
    let (folder, source) =
        (Folder::with_case(), "read a b < 'cow.in'; echo $((a + b)) > 'cow.out'; echo debugging");
    folder.grade("a.sh", source, "").gets("WA").says("--input-file cow.in --output-file cow.out");
    folder.json("run a.sh --input-file cow.in --output-file cow.out").gets("AC");
}

#[test]
fn a_zip_is_read_in_place() {
    let folder = Folder::new();
    folder
        .put("a.sh", SUM_SH)
        .put("p.zip", zip(&[("p/1.in", b"1 2"), ("p/1.out", b"3"), ("__MACOSX/p/._1.in", b"")]));
    assert_eq!(folder.json("run p.zip -s a.sh").gets("AC").cases("name"), ["1"]);
    folder.put("bad.zip", "no zip").judge("run bad.zip -s a.sh").exits(2).says("bad.zip");
}

#[test]
fn nothing_reaches_outside_or_past_the_limits() {
    let (folder, outside) = (Folder::new(), Folder::with_case());
    let (secret, deep) =
        (format!("->{}", outside.path("1.in").display()), "d/".repeat(40) + "1.in");
    for (name, contents, why) in
        [("../1.in", "", "outside"), ("1.in", &secret, "not inside"), (&deep, "", "deeper")]
    {
        folder
            .put("p.zip", zip(&[(name, contents.as_bytes()), ("1.ans", b"3")]))
            .judge("run p.zip --cmd cat")
            .exits(2)
            .says(why);
    }
    // The stated size of each of three entries becomes 4 GiB.
    let mut huge = zip(&[("1.in", b"1"), ("2.in", b"1"), ("3.in", b"1")]);
    for at in memchr::memmem::find_iter(&huge.clone(), b"PK\x01\x02") {
        huge[at + 24..at + 28].copy_from_slice(&0xffff_fff0u32.to_le_bytes());
    }
    folder.put("p.zip", huge).judge("run p.zip --cmd cat").exits(2).says("8 GiB");

    Folder::new()
        .link("1.in", outside.path("1.in"))
        .put("1.ans", "")
        .judge("run --cmd cat")
        .exits(2)
        .says("outside");
    Folder::new().put(&deep, "").judge("run --cmd cat").exits(2).says("32 folders");
    Folder::with_case()
        .link("loop", ".")
        .link("more", outside.root())
        .grade("a.sh", SUM_SH, "")
        .gets("AC")
        .says("outside");
    Folder::with_case()
        .put("judge.toml", "#".repeat(2 << 20))
        .judge("run --cmd cat")
        .exits(2)
        .says("1 MiB");
}

#[test]
fn links_may_share_a_folder_but_not_multiply() {
    let folder = Folder::new();
    folder.case("d24/1", "1", "1");
    for at in 0..300 {
        folder.link(&format!("shared{at}"), "d24");
    }
    assert_eq!(folder.json("run --cmd cat").gets("AC").cases("name").len(), 301);
    for at in 0..24 {
        for name in ["a", "b"] {
            folder.link(&format!("d{at}/{name}"), format!("../d{}", at + 1));
        }
    }
    folder.judge("run --cmd cat").exits(2).says("more than 256 names");
}

#[test]
fn the_key_samples_alone_decides_what_feedback_and_a_kit_show() {
    let folder = Folder::new();
    for (name, answer) in [("sample/1", "1001"), ("open/1", "1002"), ("sample2", "1003")] {
        folder.case(&format!("cases/p/{name}"), "", answer);
    }
    folder.put("class/ann.sh", "echo 0").put("class/bob.sh", "echo 1").put("judge.toml", "");
    folder.judge("grade class --feedback out").says("p: feedback shows sample/1, sample2\n");
    folder.put("judge.toml", "[problem.p]\nsamples = 'open/*'");
    folder.judge("grade class --feedback out").says("p: feedback shows open/1\n");
    let page = folder.read("out/ann.txt");
    assert_eq!(["1001", "1002", "1003"].map(|answer| page.contains(answer)), [false, true, false]);
    folder.judge("export p --samples --format cases --to kit").says("it shows open/1\n");
    folder.judge("export p --format cases --to whole").exits(0);
    folder.judge("grade class whole --feedback again").says("feedback shows sample/open/1\n");
    folder.put("judge.toml", "[defaults]\nsamples = ['public']");
    folder.judge("grade class --feedback out").says("p: feedback shows no case");
    folder.put("judge.toml", "[problem.p]\nsamples = ['opn']");
    folder.judge("grade class --feedback out").exits(2).says("`samples`: no case matches `opn`");
}

#[test]
fn no_class_is_graded_on_a_guess_about_its_cases() {
    for (files, words, settled_by) in [
        (&["1.out"][..], "remove the one that is not", ""),
        (&["2.ans"], "add their inputs", ""),
        (&["input.txt", "output.txt"], "give them a number", ""),
        (&["checker.py"], "name a built-in checker", "--checker tokens"),
        (&["config.yaml"], "give the time limit", "--time 5s"),
    ] {
        let folder = Folder::new();
        folder.case("p/1", "1 2\n", "3\n").put("class/ann.sh", SUM_SH).put("class/bob.sh", "");
        for file in files {
            folder.put(&format!("p/{file}"), "4\n");
        }
        folder.judge("grade class p").exits(2).says("rest on a guess").says(words);
        folder.judge("run p -s class/ann.sh").exits(0).says(words);
        if !settled_by.is_empty() {
            folder.judge(&format!("grade class p {settled_by}")).exits(0);
        }
    }
}
