use judge_model::{Problem, Verdict};

use crate::testing::{cases, load, refusal, subtasks};

const CURRENT: &str = "problem_format_version: 2025-09\ntype: scoring";

/// A package with one sample, two cases in the group `a` and one in `b`.
fn with_cases<'a>(files: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    let inputs =
        ["data/sample/1.in", "data/secret/a/1.in", "data/secret/a/2.in", "data/secret/b/1.in"];
    [&inputs.map(|name| (name, "")), files].concat()
}

fn max_score(problem: &Problem) -> f64 {
    problem.tests.scoring.as_ref().unwrap().max_score
}

#[test]
fn accept_score_is_for_each_case_on_kattis_and_for_the_group_on_domjudge() {
    let mut files = with_cases(&[
        ("problem.yaml", "type: scoring"),
        ("data/testdata.yaml", "grader_flags: ignore_sample"),
        ("data/secret/a/testdata.yaml", "accept_score: 10"),
        ("data/secret/b/testdata.yaml", "accept_score: 30\ngrader_flags: min"),
    ]);
    let problem = load(&files).unwrap();
    assert_eq!(subtasks(&problem), ["secret/a Sum 20 [1, 2]", "secret/b Min 30 [3]"]);
    assert_eq!(max_score(&problem), 50.0);
    files.push(("domjudge-problem.ini", "timelimit = '2.5' ; seconds"));
    let problem = load(&files).unwrap();
    assert_eq!(subtasks(&problem), ["secret/a Sum 10 [1, 2]", "secret/b Min 30 [3]"]);
    assert_eq!(problem.rules.limits.time.millis(), 2500.0);
}

#[test]
fn current_groups_are_all_or_nothing_unless_they_say_otherwise() {
    let with_b = |settings| {
        with_cases(&[
            ("problem.yaml", CURRENT),
            ("data/secret/a/test_group.yaml", "max_score: 40\nscore_aggregation: sum"),
            ("data/secret/b/test_group.yaml", settings),
        ])
    };
    let problem = load(&with_b("max_score: 60\nrequire_pass: secret/a")).unwrap();
    assert_eq!(
        subtasks(&problem),
        ["sample AllOrNothing 0 [0]", "secret/a Sum 40 [1, 2]", "secret/b AllOrNothing 60 [3]"]
    );
    assert_eq!(problem.tests.subtasks()[2].group.requires, ["secret/a"]);
    for (settings, cause) in [
        ("max_score: 61", "more than its max_score"),
        ("hint: none", "needs a max_score"),
        ("max_score: 60\nrequire_pass: secret/b", "not an earlier group"),
    ] {
        assert!(refusal(&with_b(settings)).contains(cause), "{settings}");
    }
}

#[test]
fn a_case_that_is_listed_twice_is_refused() {
    let list = "data:\n  secret:\n    data:\n      a: g.py 1\n      a: g.py 2\n";
    let files =
        [("problem.yaml", ""), ("generators/generators.yaml", list), ("generators/g.py", "")];
    let refusal = refusal(&files);
    assert!(refusal.contains("generators.yaml") && refusal.contains("duplicate"), "{refusal}");
}

#[test]
fn listed_cases_are_numbered_through_the_whole_file() {
    let list = "data:\n  secret:\n    data:\n    - small:\n        data:\n        - ~: g.py 007\n        \
        - many: {generate: 'g.py {count}', count: 2}\n    - large:\n        include: [many]\n        data:\n        - big: g.py 9\n";
    let files =
        [("problem.yaml", ""), ("generators/generators.yaml", list), ("generators/g.py", "")];
    assert_eq!(
        cases(&load(&files).unwrap()),
        [
            "secret/1-small/1 007",
            "secret/1-small/2-many-1 1",
            "secret/1-small/3-many-2 2",
            "secret/2-large/2-many-1 1",
            "secret/2-large/3-many-2 2",
            "secret/2-large/4-big 9",
        ]
    );
}

#[test]
fn a_comment_gives_the_verdicts_outside_the_official_folders() {
    let source = "# @EXPECTED_RESULTS@: CORRECT, TIMELIMIT\n";
    let files = [("submissions/accepted/a.py", source), ("submissions/mixed/a.py", source)];
    let filed = load(&with_cases(&files)).unwrap().jury.submissions;
    assert_eq!(filed[0].expectation.verdicts, [Verdict::Ac]);
    assert_eq!(filed[1].expectation.verdicts, [Verdict::Ac, Verdict::Tle]);
}

#[test]
fn only_real_python_2_is_taken_for_it() {
    for (source, is_python_2) in [
        ("print x", true),
        ("if x: print x", true),
        ("n = raw_input()", true),
        ("#!/usr/bin/python2\nprint(1)", true),
        ("print(x) # ; print x", false),
        ("s = \"\"\"\nprint x\n\"\"\"", false),
        ("raw_input = input\nraw_input()", false),
    ] {
        let filed =
            load(&with_cases(&[("submissions/accepted/a.py", source)])).unwrap().jury.submissions;
        assert_eq!(
            filed[0].program.language.as_deref() == Some("python2"),
            is_python_2,
            "{source}"
        );
    }
}

#[test]
fn what_the_formats_own_tools_pass_over_never_refuses_a_package() {
    let problem = load(&[
        ("problem.yaml", "problem_format_version: 2025-09\nname: a\nname: b"),
        ("data/secret/1.in", ""),
        ("data/secret/1.ans", ""),
        ("data/secret/1 (copy).in", ""),
        ("data/secret/1 (copy).ans", ""),
        ("data/secret/draft.in", ""),
        ("data/secret/1.cmd", ""),
        ("data/secret/1.ans.files/log", ""),
        ("data/valid_output/1.in", ""),
        ("data/valid_output/1.yaml", "output_validator_args: [odd]"),
        ("output_validator/old copy.py", ""),
        ("submissions/accepted/a.py", ""),
        ("submissions/accepted/a (1).py", ""),
        ("submissions/submissions.yaml", "accepted/a.py: {permitted: [PV]}"),
    ])
    .unwrap();
    assert_eq!(cases(&problem), ["secret/1"]);
    assert!(problem.rules.tools().next().is_none());
    let [filed] = &problem.jury.submissions[..] else { panic!("one has a name that counts") };
    assert!(filed.expectation.is_accepted());
    let said = [problem.notes, problem.left_out].concat().join("\n");
    for name in
        ["1 (copy).in", "draft.in", "valid_output/1", "a (1).py", "PV", "1.cmd", "1.ans.files"]
    {
        assert!(said.contains(name), "{name} in {said}");
    }
}

#[test]
fn the_default_grader_passes_over_a_flag_that_it_does_not_know() {
    let flags = ("data/secret/a/testdata.yaml", "grader_flags: min no_errors mni");
    let problem = load(&with_cases(&[("problem.yaml", "type: scoring"), flags])).unwrap();
    assert!(subtasks(&problem).contains(&"secret/a Min 1 [1, 2]".to_owned()));
    let notes = problem.notes.join("\n");
    assert!(notes.contains("flag `mni`") && !notes.contains("flag `no_errors`"), "{notes}");
}

#[test]
fn a_group_with_no_bound_is_a_doubt_under_a_secret_that_has_one() {
    for (secret, doubts) in [("", 1), ("max_score: unbounded", 0)] {
        let problem = load(&with_cases(&[
            ("problem.yaml", CURRENT),
            ("data/secret/test_group.yaml", secret),
            ("data/secret/a/test_group.yaml", "score_aggregation: sum"),
            ("data/secret/b/test_group.yaml", "max_score: 60"),
        ]));
        assert_eq!(problem.unwrap().doubts.len(), doubts, "{secret}");
    }
}

#[test]
fn files_for_a_language_with_a_library_are_included_only_if_the_problem_asks_for_it() {
    for (yaml, folder) in [("", "default"), ("languages: [cppgmp]", "cppgmp")] {
        let files =
            [("problem.yaml", yaml), ("include/cppgmp/a.h", ""), ("include/default/a.h", "")];
        let included = load(&with_cases(&files)).unwrap().rules.included;
        assert!(included.folder_for("cpp").unwrap().ends_with(folder), "{yaml}");
    }
}

#[test]
fn a_generators_arguments_may_be_quoted() {
    let list = "data:\n  secret:\n    data:\n      a: |\n        g.py 't u' #. \"\"\n";
    let files =
        [("problem.yaml", ""), ("generators/generators.yaml", list), ("generators/g.py", "")];
    let problem = load(&files).unwrap();
    assert_eq!(problem.tests.cases[0].input.recipe().unwrap().args, ["t u", "#.", ""]);
}
