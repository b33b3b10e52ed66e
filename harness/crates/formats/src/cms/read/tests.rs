use judge_model::Verdict;

use crate::testing::{cases, folder, load, load_folder, refusal, subtasks};

const GEN: &str = "#ST: 0\n1\n#ST: 40\n#STNAME: small\n2 a # a note\n#ST: 60\n#STDEP: small\n3\n";

fn task<'a>(yaml: &'a str, list: &'a str) -> Vec<(&'a str, &'a str)> {
    vec![("task.yaml", yaml), ("gen/GEN", list), ("gen/generator.py", "")]
}

#[test]
fn gen_lists_the_cases_and_a_subtask_holds_those_it_depends_on() {
    let problem = load(&task("", GEN)).unwrap();
    assert_eq!(cases(&problem), ["000 1", "001 2 a", "002 3"]);
    assert_eq!(subtasks(&problem), ["1 Min 0 [0]", "small Min 40 [1]", "3 Min 60 [1, 2]"]);
    for (list, cause) in
        [("1\n#ST: 5", "before the first subtask"), ("#ST: 5\n#STDEP: x\n1", "no subtask")]
    {
        assert!(refusal(&task("", list)).contains(cause), "{list}");
    }
}

#[test]
fn a_case_is_a_sample_by_its_subtasks_name_or_by_being_published() {
    let samples = |list| {
        let mut files = task("", list);
        files.extend([("a.txt", "1"), ("b.txt", "2"), ("att/task.input0.txt", "1")]);
        Vec::from_iter(load(&files).unwrap().tests.cases.iter().map(|case| case.sample))
    };
    assert_eq!(samples("#ST: 0\n1\n#ST: 100\n2"), [false, false]);
    assert_eq!(samples("#ST: 0\n#STNAME: examples\n1\n#ST: 100\n2"), [true, false]);
    assert_eq!(samples("#ST: 0\n#COPY: a.txt\n#COPY: b.txt\n#ST: 100\n2"), [true, false, false]);
}

#[test]
fn score_parameters_choose_cases_by_count_by_pattern_or_by_name() {
    for parameters in
        ["[[30, 1], [70, 2]]", "[[30, '000'], [70, '00[12]']]", "[[30, [000]], [70, [001, 002]]]"]
    {
        let yaml = format!("n_input: 3\nscore_type: GroupMul\nscore_type_parameters: {parameters}");
        let problem = load(&task(&yaml, GEN)).unwrap();
        assert_eq!(subtasks(&problem), ["1 Product 30 [0]", "2 Product 70 [1, 2]"], "{parameters}");
    }
    let alone = load(&task("score_type: GroupMul", GEN)).unwrap();
    assert_eq!(subtasks(&alone)[1], "small Product 40 [1]");
    assert!(alone.notes.iter().any(|note| note.contains("CMS ignores it")));
}

#[test]
fn a_case_of_cases_gen_must_meet_its_subtasks_constraints() {
    let list = |size| {
        format!(
            ": GEN g gen/generator.py N\n: SUBTASK 100 all\n: CONSTRAINT 1 <= $N < 10\n{size}\n"
        )
    };
    let with =
        |list: &str| load(&[("task.yaml", ""), ("gen/cases.gen", list), ("gen/generator.py", "")]);
    assert_eq!(cases(&with(&list(9)).unwrap()), ["000 9"]);
    for size in [0, 10] {
        assert!(
            format!("{:#}", with(&list(size)).unwrap_err()).contains("line 4: the case breaks")
        );
    }
}

#[test]
fn a_check_is_about_the_subtasks_that_it_names() {
    let mut files = task("", GEN);
    files.push(("sol/slow.cpp", "/* @check-time-limit-exceeded: sm* */\nint main() {}"));
    let filed = load(&files).unwrap().jury.submissions;
    let [requirement] = &filed[0].expectation.requirements[..] else { panic!("one is stated") };
    assert_eq!(requirement.required, [Verdict::Tle]);
    assert!(requirement.covers("001") && !requirement.covers("002"));
}

#[test]
fn a_validator_or_solution_that_leads_out_of_the_task_is_left_out_by_name() {
    let cases_gen = ": GEN g gen/generator.py\n: VAL v gen/valida.py\n: SUBTASK 100\n1\n";
    for list in [("gen/GEN", GEN), ("gen/cases.gen", cases_gen)] {
        let top = folder(&[("task.yaml", ""), list, ("gen/generator.py", ""), ("sol/a.py", "")]);
        let outside = folder(&[("x.py", "")]);
        for name in ["gen/valida.py", "sol/b.py"] {
            std::os::unix::fs::symlink(outside.path().join("x.py"), top.path().join(name)).unwrap();
        }
        let problem = load_folder(top.path()).unwrap();
        assert_eq!((problem.tools.validators.len(), problem.jury.submissions.len()), (0, 1));
        let [validator, solution] = &problem.left_out[..] else { panic!("two are left out") };
        assert!(validator.contains("valida.py leads outside"), "{validator}");
        assert!(solution.contains("b.py leads outside"), "{solution}");
    }
}
