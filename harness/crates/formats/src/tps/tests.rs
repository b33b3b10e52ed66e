use crate::testing::{cases, load, refusal, subtasks};

#[test]
fn what_tps_passes_over_never_refuses_a_task() {
    let solutions = r#"{"a.py": {"verdict": "model_solution"}, "b.py": {"verdict": "model_solution"}, "c.py": 3,
        "d.py": {"verdict": "protocol_violation", "except": {"a": "correct"}}}"#;
    let mut files = vec![
        (
            "problem.json",
            r#"{"name": "p", "type": "Batch", "time_limit": 1, "memory_limit": 64, "has_grader": false}"#,
        ),
        ("subtasks.json", r#"{"subtasks": {"a": {"index": 0, "score": 100, "validators": [""]}}}"#),
        (
            "gen/data",
            "@testset t\ngen 1\n@testset t\ngen 2\n@subtask a\n@include t\n@subtask spare\ngen 3",
        ),
        ("solutions.json", solutions),
    ];
    let programs = ["checker/checker.cpp", "checker/checker.py", "gen/gen.cpp", "gen/gen.py"];
    let solutions = ["solution/a.py", "solution/b.py", "solution/c.py", "solution/d.py"];
    files.extend(programs.iter().chain(&solutions).map(|name| (*name, "")));
    let problem = load(&files).unwrap();
    assert_eq!(cases(&problem), ["t-01 2", "1-01 3"]);
    assert!(problem.rules.tools().all(|(_, tool)| tool.program.label.ends_with("checker.cpp")));
    assert!(problem.tests.cases[0].input.recipe().unwrap().program.label.ends_with("gen.py"));
    assert_eq!(problem.jury.submissions.len(), 3);
    let said = [problem.notes, problem.left_out].concat().join("\n");
    for name in ["c.py", "protocol_violation", "spare"] {
        assert!(said.contains(name), "{name} in {said}");
    }
}

#[test]
fn a_task_is_scored_by_its_subtasks_and_a_mistake_is_named_by_its_key() {
    let json = r#"{"name": "p", "type": "Batch", "time_limit": 1, "memory_limit": 64, "has_grader": false, "has_checker": false}"#;
    let listed =
        r#"{"subtasks": {"a": {"index": 1, "score": 100}, "b": {"index": 0, "score": 0}}}"#;
    let data = ("gen/data", "@subtask b\ngen 1\n@subtask a\n@include b\ngen 2");
    let problem = load(&[("problem.json", json), ("subtasks.json", listed), data]).unwrap();
    assert_eq!(subtasks(&problem), ["b Min 0 [0]", "a Min 100 [0, 1]"]);
    for (json, listed, key) in [
        (&*json.replace(": 1,", ": -1,"), listed, "time_limit: "),
        (json, &*listed.replace("100", "null"), "subtasks.a.score: "),
    ] {
        let shown = refusal(&[("problem.json", json), ("subtasks.json", listed), data]);
        assert!(shown.contains(key), "{shown}");
    }
}

#[test]
fn a_change_to_the_scripts_is_followed_or_named() {
    let json = r#"{"name": "p", "type": "Batch", "time_limit": 1, "memory_limit": 64, "has_grader": false, "has_checker": false}"#;
    let with = |file| {
        let (listed, solutions) = (r#"{"subtasks": {}}"#, r#"{"a.cpp": {"verdict": "correct"}}"#);
        let solution = [("solutions.json", solutions), ("solution/a.cpp", ""), file];
        load(
            &[
                &[("problem.json", json), ("subtasks.json", listed), ("gen/data", "")][..],
                &solution,
            ]
            .concat(),
        )
    };
    let flags =
        "x || CPP_STD_OPT=\"--std=gnu++20\"\nx || CPP_OPTS=\"-DEVAL ${CPP_STD_OPT} -O2 -DBIG\"";
    let problem = with(("scripts/internal/compile_solution.sh", flags)).unwrap();
    assert_eq!(problem.jury.submissions[0].program.standard.as_deref(), Some("gnu++20"));
    assert!(matches!(&problem.doubts[..], [doubt] if doubt.contains("-DBIG")));
    let problem = with(("scripts/templates/exec.cpp.sh", "ulimit -s 1")).unwrap();
    assert!(problem.notes[0].contains("exec.cpp.sh"));
    let managed = json.replace('}', r#", "has_manager": true}"#);
    for (file, named) in [
        (("scripts/templates/checker_result.sh", "score=1"), "checker_result.sh"),
        (("problem.json", &*managed), "has_manager"),
    ] {
        assert!(format!("{:#}", with(file).unwrap_err()).contains(named), "{named}");
    }
}
