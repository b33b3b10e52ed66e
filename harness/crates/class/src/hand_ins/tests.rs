//! Seeded property tests of the parsers of names, which meet whatever students call their files.

use judge_model::Lms;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::matching::{NameMatch, name_match};
use super::*;

fn course<'a>(problems: &[&str], languages: &'a Languages) -> Course<'a> {
    let graded: Vec<_> = problems.iter().map(|name| name.to_string()).collect();
    Course {
        known: graded.clone(),
        graded,
        aliases: Vec::new(),
        output_only: Vec::new(),
        languages,
        language: None,
        own: Vec::new(),
        may_be_one_student: false,
    }
}

/// Names made of the pieces that the parsers look for, and of letters that are awkward to slice.
fn awkward_name() -> impl Strategy<Value = String> {
    let pieces = vec![
        "_",
        "-",
        ".",
        " ",
        "(",
        ")",
        "/",
        "\n",
        "0",
        "1",
        "41",
        "99999999999999999999999",
        "sum",
        "q1",
        "ex",
        "É",
        "e\u{301}",
        "İ",
        "ß",
        "学",
        "٣",
        "LATE_",
        "anon_",
        "_assignsubmission_file_",
        "_attempt_2031-01-30-09-00-00",
        "text.html",
        ".py",
        ".txt",
        ".ipynb",
        ".tar.gz",
        ".ZIP",
    ];
    prop::collection::vec(prop::sample::select(pieces), 0..9).prop_map(|pieces| pieces.concat())
}

fn word(letters: &'static str) -> impl Strategy<Value = String> {
    let letter = prop::sample::select(letters.chars().collect::<Vec<_>>());
    prop::collection::vec(letter, 1..9).prop_map(String::from_iter)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_name_is_read_into_parts_of_itself(name in awkward_name(), other in awkward_name()) {
        for found in [lms::of_moodle(&name), lms::of_canvas(&name), lms::of_blackboard(&name)].into_iter().flatten() {
            prop_assert!(name.ends_with(&found.file) && name.contains(&found.student) && name.contains(&found.id));
        }
        prop_assert!(name.starts_with(names::upload(names::stem(&name)).0));
        prop_assert!(other.starts_with(&name[..lms::title_length(&[&name, &other])]));
        let student = names::beside_problem(&name, [other].iter());
        prop_assert!(student.is_none_or(|student| !student.is_empty() && name.contains(student)));
    }

    #[test]
    fn a_downloads_name_gives_back_what_it_was_made_from(
        student in word("abé学"), id in 1..99_999u32, file in awkward_name(), late: bool,
    ) {
        let (file, id, flag) = (format!("a{file}"), id.to_string(), if late { "LATE_" } else { "" });
        let expected = |lms, student: &str, id: &str, late, sequence| {
            Some(lms::LmsName { lms, student: student.into(), id: id.into(), file: file.clone(), late, sequence })
        };
        prop_assert_eq!(
            lms::of_moodle(&format!("{student}_{id}_assignsubmission_file_{file}")),
            expected(Lms::Moodle, &student, &id, false, 0)
        );
        prop_assert_eq!(
            lms::of_canvas(&format!("{student}_{flag}{id}_907_{file}")),
            expected(Lms::Canvas, &student, &id, late, 907)
        );
        prop_assert_eq!(
            lms::of_canvas(&format!("{flag}anon_Ab3dE_907_{file}")),
            expected(Lms::Canvas, "anon_Ab3dE", "Ab3dE", late, 907)
        );
        prop_assert_eq!(
            lms::of_blackboard(&format!("Lab_1_{student}_poging_2031-01-30-09-00-00_{file}")),
            expected(Lms::Blackboard, &format!("Lab_1_{student}"), "", false, 20_310_130_090_000)
        );
    }

    #[test]
    fn no_file_is_for_two_problems(name in awkward_name()) {
        let languages = Languages::new();
        for problems in [["q1", "q11", "q1-2"], ["sum", "sum1", "sums"]] {
            let course = course(&problems, &languages);
            let named = problems.iter().filter(|problem| name_match(&name, problem, &course) == Some(NameMatch::Named));
            prop_assert!(named.count() <= 1);
        }
    }
}

#[test]
fn near_names_and_numbers_find_their_problem() {
    let languages = Languages::new();
    for (problems, file, expected) in [
        (["q1", "q11"], "q1-1.py", Some(("q1", NameMatch::Named))),
        (["ação", "b"], "ac\u{327}a\u{303}o.py", Some(("ação", NameMatch::Named))),
        (["ex01", "ex02"], "Exercise 2.py", Some(("ex02", NameMatch::SameNumber))),
        (["lab01", "lab02"], "lab1/main.c", Some(("lab01", NameMatch::SameNumber))),
        (["sum", "twice"], "ex2.py", Some(("twice", NameMatch::Position))),
        (["sum", "twice"], "twcie.py", Some(("twice", NameMatch::NearMiss))),
        (["part1", "part2"], "part3.py", None),
        (["cat", "car"], "cab.py", None),
        (["sum", "twice"], "ex3.py", None),
    ] {
        let course = course(&problems, &languages);
        let found = problems
            .iter()
            .filter_map(|problem| Some((*problem, name_match(file, problem, &course)?)));
        assert_eq!(Vec::from_iter(found), Vec::from_iter(expected), "{file}");
    }
}
