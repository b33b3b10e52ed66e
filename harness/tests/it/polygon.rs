//! Polygon packages.

use crate::support::*;

const XML: &str = r#"<?xml version="1.0" encoding="utf-8"?>
<problem short-name="sum">
  <judging input-file="" output-file="">
    <testset name="tests">
      <time-limit>1500</time-limit><memory-limit>134217728</memory-limit>
      <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests>
        <test method="manual" sample="true" group="easy" points="30"/>
        <test method="generated" cmd="gen 20 22" group="hard" points="35"/>
        <test method="generated" cmd="many" from-file="3" group="hard" points="35"/>
      </tests>
      <groups>
        <group name="easy" points="30" points-policy="complete-group"/>
        <group name="hard" points-policy="each-test"><dependencies><dependency group="easy"/></dependencies></group>
      </groups>
    </testset>
  </judging>
  <files><executables>
    <executable><source path="files/gen.sh"/></executable><executable><source path="files/many.sh"/></executable>
  </executables></files>
  <assets>
    <checker type="testlib"><source path="files/check.sh"/></checker>
    <validators><validator><source path="files/validate.sh"/></validator></validators>
    <solutions>
      <solution tag="wrong-answer"><source path="solutions/wrong.sh"/></solution>
      <solution tag="main"><source path="solutions/main.sh"/></solution>
      <solution tag="accepted"><source path="solutions/old.cob" type="pas.fpc"/></solution>
    </solutions>
  </assets>
</problem>"#;

/// A standard package: one stored input, and no answers.
fn package(xml: &str) -> Folder {
    let folder = Folder::new();
    folder.put("problem.xml", xml).put("tests/01", "1 2\r\n").put("files/check.sh", "cmp $2 $3");
    folder
        .put("files/gen.sh", "echo $(($1 + ${3:-0})) $2")
        .put("files/many.sh", "echo 2 1 > 03")
        .put("files/validate.sh", "[ $3 = --group ]");
    folder
        .put("solutions/main.sh", SUM_SH)
        .put("solutions/wrong.sh", "echo 3")
        .put("solutions/old.cob", "");
    folder
}

#[test]
fn a_standard_package_is_completed_in_the_cache() {
    let folder = package(XML);
    let run = folder.json("run");
    assert_eq!(run.gets("AC").cases("name"), ["01", "02", "03"]);
    assert_eq!(run.result()["limits"]["time_ms"], 1500);
    assert_eq!(std::fs::read_dir(folder.path("tests")).unwrap().count(), 1);
    folder.judge("verify").exits(0).says("3 inputs valid").says("2 of 2").says("old.cob");
}

#[test]
fn a_full_package_is_taken_as_it_is() {
    let folder = package(XML);
    folder.put("tests/02", "5 5\r\n").put("tests/02.a", "11\r\n");
    assert_eq!(folder.json("run").cases("verdict"), ["AC", "WA", "AC"]);
}

#[test]
fn groups_score_by_their_policy() {
    let results =
        package(XML).json("compare . --cmd 'echo 3' --cmd 'echo 42'").report()["results"].take();
    assert_eq!([0, 1, 2].map(|at| results[at]["score"].as_i64().unwrap()), [100, 65, 0]);
    let folder = package(XML);
    folder.put("files/check.sh", "cmp -s $2 $3 && exit; echo points 7 >&2; exit 7");
    assert_eq!(folder.json("run --cmd 'echo 3'").result()["score"], 72);
}

#[test]
fn stress_uses_the_packages_generator_lines() {
    package(XML).judge("stress . --cmd 'echo 42'").exits(1).says("gen.sh 20 22 1");
}

#[test]
fn what_cannot_be_judged_is_refused() {
    for (from, to, why) in [
        ("<judging ", "<judging run-count=\"3\" ", "run-count"),
        ("1500", "soon", "line 5"),
        ("<tests>", "<test-count>4</test-count><tests>", "test-count"),
        ("files/check.sh", "../../../../../../bin/sh", "outside"),
        ("</problem>", "", "problem.xml"),
    ] {
        let run = package(&XML.replace(from, to)).judge("run");
        run.exits(2).says(why);
    }
}

#[test]
fn points_with_nothing_to_be_out_of_are_the_score() {
    let folder = package(&XML.replace(" points=", " unused="));
    assert_eq!(folder.json("run").result()["score"], 100);
    folder.put("files/check.sh", "echo points $(cat $2) >&2; exit 7");
    let results = folder.json("run --cmd 'echo 1' --cmd 'echo 500'").gets("AC AC").report();
    assert_eq!([0, 1].map(|at| results["results"][at]["score"].as_i64().unwrap()), [3, 1500]);
}

#[test]
fn a_whole_group_earns_its_lowest_percentage() {
    let xml = XML.replace("<judging ", "<judging treat-points-from-checker-as-percent=\"true\" ");
    let folder = package(&xml.replace("each-test", "complete-group"));
    folder.put("files/check.sh", "grep -q 42 $3 && { echo points 50 >&2; exit 7; }; exit 0");
    assert_eq!(folder.json("run").result()["score"], 65);
}

#[test]
fn a_solution_must_get_its_tags_for_single_groups() {
    let tagged = |group: &str| {
        let tags =
            format!(r#"<extra-tags><extra-tag group="{group}" tag="accepted"/></extra-tags>"#);
        package(&XML.replace("wrong.sh\"/>", &format!("wrong.sh\"/>{tags}"))).judge("verify")
    };
    tagged("easy").says("2 of 2");
    tagged("hard").exits(1).says("got WA on 02, which permits AC");
}

#[test]
fn a_program_is_built_to_the_standard_of_its_type() {
    if has(&["g++"]) {
        let source = r#"main.cpp" type="cpp.g++14""#;
        let folder = package(&XML.replace("main.sh\"", source));
        folder
            .put("solutions/main.cpp", "static_assert(__cplusplus == 201402, \"\"); int main() {}");
        folder.json("run").gets("AC");
    }
}
