use judge_model::Problem;
use judge_model::Verdict::*;

use crate::testing::{cases, load, subtasks};

fn package(tests: &str, groups: &str, solution: &str) -> anyhow::Result<Problem> {
    let xml = format!(
        "<problem><judging><testset name='tests'><time-limit>1000</time-limit><memory-limit>268435456</memory-limit>
        <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
        <tests>{tests}</tests><groups>{groups}</groups></testset></judging>
        <files><executables><executable><source path='gen.cpp'/></executable></executables></files>
        <assets><solutions>{solution}</solutions></assets></problem>"
    );
    load(&[("problem.xml", &xml), ("gen.cpp", ""), ("a.cpp", "")])
}

const TESTS: &str = "<test group='b' points='5'/><test group='b' points='7'/><test group='a'/>";

#[test]
fn only_double_quotes_group_a_generators_arguments() {
    let problem = package(r#"<test cmd='gen "a  b" #1 \n'/>"#, "", "").unwrap();
    assert_eq!(cases(&problem), [r"01 a  b #1 \n"]);
}

#[test]
fn a_group_comes_after_those_that_it_depends_on() {
    let needs = |name| format!("<dependencies><dependency group='{name}'/></dependencies>");
    let groups = |of_a: &str| {
        format!(
            "<group name='a' points='30' points-policy='complete-group'>{of_a}</group><group name='b'>{}</group>",
            needs("a")
        )
    };
    let problem = package(TESTS, &groups(""), "").unwrap();
    assert_eq!(subtasks(&problem), ["a AllOrNothing 30 [2]", "b Sum 12 [0, 1]"]);
    assert!(
        format!("{:#}", package(TESTS, &groups(&needs("b")), "").unwrap_err()).contains("circle")
    );
}

#[test]
fn a_solution_must_get_the_verdicts_of_its_tags() {
    let on_group = "<extra-tags><extra-tag group='a' tag='runtime-error'/></extra-tags>";
    for (tag, extra, verdicts) in [
        ("main", "", Some(&[Ac][..])),
        ("wrong-answer", "", Some(&[Wa, Pe])),
        ("time-limit-exceeded-or-accepted", "", Some(&[Tle, Ac])),
        ("time-limit-exceeded", on_group, Some(&[Tle, Re])),
        ("do-not-run", "", None),
    ] {
        let solution = format!("<solution tag='{tag}'><source path='a.cpp'/>{extra}</solution>");
        let filed = package(TESTS, "", &solution).unwrap().jury.submissions;
        assert_eq!(filed.first().map(|filed| &filed.expectation.verdicts[..]), verdicts, "{tag}");
    }
}
