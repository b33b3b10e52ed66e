use crate::testing::{cases, load, refusal, subtasks};

/// Each case of a folder with these files, as its name and its answer's file.
fn paired(names: &str) -> String {
    let files: Vec<_> = names.split(' ').map(|name| (name, name)).collect();
    let problem = load(&files).unwrap();
    let show = |case: &judge_model::Case| {
        let answer = case.answer.path().map(|path| path.strip_prefix(&problem.meta.root).unwrap());
        format!("{}={}", case.name, answer.unwrap_or("".as_ref()).display())
    };
    problem.tests.cases.iter().map(show).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_naming_scheme_pairs_an_input_with_its_answer() {
    for (files, expected) in [
        ("10.in 10.out 2.in 2.ans", "2=2.ans 10=10.out"),
        ("1.IN.txt 1.Out.txt", "1=1.Out.txt"),
        ("in/a.txt out/a.txt", "a=out/a.txt"),
        ("input/input0.txt output/output0.txt", "input0=output/output0.txt"),
        ("test_input.txt test_output.txt", "test_input=test_output.txt"),
        ("01 01.a 02", "01=01.a 02="),
        ("task.in.1a task.out.1a", "task.1a=task.out.1a"),
        ("I.1 O.1", "1=O.1"),
    ] {
        assert_eq!(paired(files), expected);
    }
}

#[test]
fn files_that_only_look_like_cases_are_skipped() {
    for other in
        ["1.out", "input.txt output.txt", "config.h.in", "lib.a", "README", "2.ans", "tools/2.in"]
    {
        assert_eq!(paired(&format!("1.in 1.ans {other}")), "1=1.ans", "{other}");
    }
    assert!(
        refusal(&[("1.in", ""), ("1.input", ""), ("1.ans", "")])
            .contains("could each be the input")
    );
}

#[test]
fn a_command_lines_parts_join_their_case_in_any_scheme() {
    for (files, expected) in [
        ("1.args 1.expected", "1=1.expected"),
        ("1.ARGS.txt 1.in 1.ans", "1=1.ans"),
        ("in/a.txt out/a.txt in/a.args", "a=out/a.txt"),
        ("input0.txt output0.txt input0.args", "input0=output0.txt"),
        ("1.files/2.in 1.files/2.ans 1.ans", "1=1.ans"),
        ("1.files/a 1.ans.files/2.ans", "1="),
    ] {
        assert_eq!(paired(files), expected);
    }
    let problem = load(&[("1.args", "\u{feff}a 'b c' \"\" $d*\r\n"), ("1.exit", "2\r\n")]).unwrap();
    let options = problem.tests.cases[0].options();
    assert_eq!(options.args, ["a", "b c", "", "$d*"]);
    assert!(options.exit_code == 2 && options.ignores_output);
}

#[test]
fn a_part_that_cannot_be_read_is_refused_by_name() {
    for (name, text, cause) in [
        ("1.args", "'a", "a quote is left open"),
        ("1.args", "a\0", "NUL"),
        ("1.exit", "256", "from 0 to 255"),
        ("1.exit", "", "from 0 to 255"),
        ("2.exit", "1", "belongs to no case"),
        ("1.files", "", "must be a folder"),
        ("1.out.files/a", "", "belongs to no case"),
        ("1.ans.files/.gitkeep", "", "is empty"),
        ("1.rc", "1", "NAME.exit"),
        ("1.exit_code", "1", "NAME.exit"),
        ("1.run", "", "NAME.args"),
        ("1.CMD.txt", "", "NAME.args"),
        ("7.cmd", "", "NAME.args"),
        ("1.err", "", "standard error"),
        ("1.pre", "", "NAME.files/"),
        ("1.stdin", "", "NAME.in"),
        ("1.out/a", "", "NAME.ans.files/"),
        ("t/cmd", "", "NAME.args"),
        ("args3.txt", "", "NAME.args"),
    ] {
        let cases = ["1.in", "1.ans", "t/input.txt", "t/output.txt", "input3.txt", "output3.txt"];
        let shown = refusal(&[&cases.map(|case| (case, ""))[..], &[(name, text)]].concat());
        let top = name.split('/').next().unwrap();
        assert!(shown.contains(cause) && shown.contains(top), "{name}: {shown}");
    }
    for other in ["run", "run.sh", "code.txt", "build.cmd", "job-1.out job-1.err", "app.rc"] {
        assert_eq!(paired(&format!("1.in 1.ans {other}")), "1=1.ans", "{other}");
    }
}

#[test]
fn a_plan_expands_its_lines_and_a_subtask_takes_in_what_it_includes() {
    let plan = "[[group]]\nname = 'z'\npoints = 30\ninclude = 'sample'\ncases.a = 'gen {1..2} n={x,y}'\n\
        [[group]]\nname = 'b'\npoints = 70\nrule = 'sum'\ninclude = 'z'\ncases.b = \"gen.py 'a b'\"";
    let problem = load(&[("plan.toml", plan), ("tools/gen.py", ""), ("sample/1.in", "")]).unwrap();
    assert_eq!(
        cases(&problem),
        ["sample/1", "z/a-1-x 1 n=x", "z/a-1-y 1 n=y", "z/a-2-x 2 n=x", "z/a-2-y 2 n=y", "b/b a b"]
    );
    assert_eq!(
        subtasks(&problem),
        ["z AllOrNothing 30 [0, 1, 2, 3, 4]", "b Sum 70 [0, 1, 2, 3, 4, 5]"]
    );
}

#[test]
fn a_mistake_in_a_plan_is_shown_on_its_line() {
    for (line, cause) in [
        ("cases.a = 'gen {2..1}'", "neither a rising range"),
        ("cases.a = 'gne'", "no program `gne`"),
        ("cases.a = 'gen {1..400} {1..400}'", "more than 100000 cases"),
        ("cases.'.a' = 'gen'", "cannot name a case"),
    ] {
        let shown = refusal(&[
            ("plan.toml", &format!("[[group]]\nname = 'g'\n{line}")),
            ("tools/gen.py", ""),
        ]);
        assert!(shown.contains(cause) && shown.contains("plan.toml:3"), "{shown}");
    }
}
