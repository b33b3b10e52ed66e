//! What all commands share: how they read TARGET and SUB, their switches, and their help.

use serde_json::{Value, json};

use crate::support::*;

/// Two problems. `wrong.sh` and the folder `mine` fail `p`, and neither has a problem's name.
fn project() -> Folder {
    let folder = Folder::new();
    folder.put("judge.toml", "").case("cases/p/1", "1 2\n", "3\n").case(
        "cases/q/1",
        "1 2\n",
        "0\n",
    );
    folder.put("cases/p/submissions/accepted/sum.sh", SUM_SH);
    folder.put("cases/p/tools/generator.sh", "echo 1 $(($1 % 5 + 1))");
    folder.put("wrong.sh", "echo 0").put("mine/main.sh", "echo 0").put("p_wrong.sh", "echo 0");
    folder
}

#[test]
fn each_command_takes_a_program_with_or_without_its_flag() {
    let folder = project();
    for (line, program) in [
        ("run p X", "wrong.sh"),
        ("run X p", "wrong.sh"),
        ("run p X", "mine"),
        ("run X", "p_wrong.sh"),
        ("debug p 1 X", "wrong.sh"),
        ("debug p 1 X", "mine"),
        ("stress p X --shrink-for 1ms", "wrong.sh"),
        ("stress X p --shrink-for 1ms", "wrong.sh"),
        ("stress X --shrink-for 1ms", "p_wrong.sh"),
        ("compare p X", "mine"),
        ("compare X p", "wrong.sh"),
        ("compare X", "p_wrong.sh"),
    ] {
        for typed in [program.to_owned(), format!("-s {program}")] {
            let run = folder.json(&line.replace('X', &typed));
            let report = run.report();
            let last = report["results"].as_array().unwrap().last().unwrap();
            let found = ["problem", "submission", "verdict"].map(|key| last[key].as_str().unwrap());
            assert_eq!(found, ["p", program, "WA"], "{line}: {run}");
        }
    }
}

#[test]
fn strengthen_takes_a_program_before_its_problem() {
    let folder = project();
    folder.put("three.sh", "echo 3");
    folder.judge("strengthen three.sh p --for 2s").exits(1).says("three.sh");
}

#[test]
fn add_records_an_answer_with_the_program_after_the_problem() {
    let folder = project();
    folder.put("typed", "5 6\n");
    for (words, case) in
        [("wrong.sh", "added/1"), ("named wrong.sh", "named"), ("flagged -s wrong.sh", "flagged")]
    {
        folder.judge(&format!("add p {words} --input typed")).exits(0);
        assert_eq!(folder.read(&format!("cases/p/{case}.ans")), "0\n");
    }
    folder.judge("add p solved --input typed").exits(0);
    assert_eq!(folder.read("cases/p/solved.ans"), "11\n");
}

#[test]
fn a_word_that_a_command_cannot_take_is_refused() {
    let folder = project();
    folder.judge("stress p q").exits(2).says("several problems");
    folder.judge("stress p wrong.sh p_wrong.sh").exits(2).says("several programs");
    folder.judge("debug p 1 wrong.sh --cmd cat").exits(2).says("several programs");
    folder.judge("debug p 1 gone.sh").exits(2).says("`gone.sh`");
    folder.judge("debug p 1 --class mine").exits(2).says("--class needs one SUB");
    folder.judge("verify wrong.sh").exits(2).says("wrong.sh is not a problem");
}

#[test]
fn verify_takes_a_validator_and_a_source_as_its_target() {
    let folder = project();
    folder.put("strict.sh", "echo too small >&2; exit 1");
    folder.judge("verify p").exits(0);
    folder.judge("verify p --validator strict.sh").exits(1).says("too small");
    assert_eq!(folder.json("verify p_wrong.sh").report()["problems"][0]["name"], "p");
}

#[test]
fn a_flag_or_a_request_turns_off_what_the_settings_turn_on() {
    for (key, on, flag, source, with_key, without) in [
        ("ignore_case", true, "ignore-case", "echo YES", "AC", "WA"),
        (
            "ignore_prompts",
            true,
            "ignore-prompts",
            "echo yes; echo Press Enter to exit",
            "AC",
            "WA",
        ),
        ("interactive", true, "interactive", "echo yes", "JE", "AC"),
        ("clean_input", false, "raw-input", "read n; [ $n = 1 ] && echo yes; true", "WA", "AC"),
    ] {
        let folder = Folder::new();
        folder.put("judge.toml", format!("problem.p.{key} = {on}")).case(
            "cases/p/1",
            "1\r\n",
            "yes\n",
        );
        folder.put("p.sh", source).json("run p").gets(with_key);
        folder.json(&format!("run --no-{flag} p")).gets(without);
        folder.json(&format!("run --{flag}=false p")).gets(without);
        folder.json(&format!("run --no-{flag} --{flag} p")).gets(with_key);

        let request =
            json!({"id": 1, "language": "shell", "source": source, "target": "p", key: !on});
        let run = folder.put("request", request.to_string()).judge("batch request");
        let answer: Value = serde_json::from_str(&run.stdout).unwrap();
        assert_eq!(answer["verdict"], without, "{key}: {run}");
    }
}

#[test]
fn the_sanitizers_can_be_turned_off_and_stay_off_in_an_again_command() {
    if !has(&["gcc"]) {
        return;
    }
    let folder = Folder::new();
    folder.put("judge.toml", "defaults.sanitize = true").case("cases/p/1", "1\n", "3\n");
    folder.put(
        "p.c",
        "#include <stdio.h>\nint main() { volatile int n = 2147483647; n += 1; puts(\"3\"); }",
    );
    folder.json("run p").gets("RE");
    folder.json("run p --no-sanitize").gets("AC");
    folder.judge("run p --cmd true --no-sanitize").says("--cmd true --no-sanitize");
}

#[test]
fn help_and_man_pages_leave_out_the_flags_that_do_not_suit_a_command() {
    let folder = project();
    folder.judge("manpages man").exits(0);
    for (command, shown, left_out) in [
        ("listen", "port", "interactor"),
        ("add", "time", "checker"),
        ("debug", "checker", "sanitize"),
        ("stress", "generator", "seeds"),
        ("verify", "validator", "language"),
        ("export", "checker", "language"),
        ("similar", "base", "sandbox"),
    ] {
        let page = folder.read(&format!("man/judge-{command}.1")).replace('\\', "");
        for text in [folder.judge(&format!("{command} --help")).stdout, page] {
            let has_flag = |name| text.contains(&format!("--{name}"));
            assert!(has_flag(shown) && !has_flag(left_out), "{text}");
        }
    }
    folder.judge("verify p --language shell").exits(0);
}
